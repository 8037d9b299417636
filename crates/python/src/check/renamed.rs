//! Sparing ty the files that a rename cannot have broken.
//!
//! Where only one name's spelling changes, a type can change only through a word that spells it, old or new, and
//! no longer resolves. Looking up those words costs far less than inferring every expression around them.

use std::collections::BTreeMap;

use regraft_code::{Kind, Scope};
use regraft_plan::{RelPath, Result, Text};
use ruff_python_ast::{Expr, name::Name};
use ruff_text_size::TextRange;
use ty_python_semantic::{HasType, types::Type};

use super::{respelling::Respelling, types::called_as};
use crate::{
    names::Variable,
    program::Program,
    project::is_python,
    reference::may_be_type,
    syntax::{Module, Token},
};

/// A plan that renames one name, and does nothing else to Python's files.
pub(super) struct Renamed<'p> {
    old: &'p str,
    new: &'p str,
    files: BTreeMap<&'p RelPath, Respelling>,
}

impl<'p> Renamed<'p> {
    pub fn of(program: &Program, scope: Scope<'p>) -> Result<Option<Self>> {
        let ([(old, new)], None) = (&scope.plan.renames[..], scope.only) else { return Ok(None) };
        let changes: Vec<_> = scope.plan.changes().iter().filter(|(path, _)| is_python(path)).collect();
        let files = program.in_parallel(&changes, |program, &(path, change)| {
            let earlier = change.before.as_ref().and_then(|file| Text::decode(&file.bytes));
            let found = earlier.zip(program.module(path).ok()).and_then(|(text, now)| Respelling::of(&text, now));
            Ok(found.filter(|it| it.old == *old && it.new == *new).map(|it| (path, it)))
        })?;
        Ok(files.into_iter().collect::<Option<_>>().map(|files| Self { old, new, files }))
    }

    /// The names by which other files use a renamed member, or call what takes a renamed parameter or field.
    pub fn reshaped(&self, program: &Program) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        for (path, respelling) in &self.files {
            let module = program.module(path)?;
            for binder in module.outline.binders.iter().filter(|binder| respelling.is_at(binder.range)) {
                if Variable::of(module, binder).is_member() {
                    names.push(self.old.into());
                } else if binder.kind == Kind::Parameter {
                    names.extend(called_as(module.outline.names_of(binder.scope).into_iter().rev().map(Name::new)));
                }
            }
        }
        Ok(names)
    }

    /// Whether it is certain that `module` has no fault which it did not have before.
    pub fn still_resolves<'a>(&self, program: &Program<'a>, path: &RelPath, module: &'a Module) -> bool {
        let is_respelled = |word| self.files.get(path).is_some_and(|respelling| respelling.is_at(word));
        // Code that spelled the new name already may have been captured.
        let mut namesakes = module.occurrences(self.new, module.range()).filter(|word| !is_respelled(*word));
        let mut words = [self.old, self.new].into_iter().flat_map(|name| module.occurrences(name, module.range()));
        namesakes.all(|word| Token::at(module, word).is_prose()) && words.all(|word| resolves(program, module, word))
    }
}

/// Whether `word` gives ty nothing to report: it reaches a definition, or ty does not know where to look for one.
fn resolves<'a>(program: &Program<'a>, module: &'a Module, word: TextRange) -> bool {
    let is_found = || {
        let reach = program.reference(module, word).reach;
        !reach.variables.is_empty() && reach.lacking.is_empty() && reach.gap.is_none()
    };
    let is_untyped = |value: &Expr| {
        program.named_values(module, value).is_none()
            && matches!(value.inferred_type(&program.model(module)), Some(Type::Dynamic(_)))
    };
    match Token::at(module, word) {
        Token::Attribute(attribute) => is_untyped(&attribute.value) || is_found(),
        Token::Keyword(call, _) => is_untyped(&call.func) || is_found(),
        Token::String(string) => !may_be_type(module, string) || is_found(),
        Token::Comment | Token::Docstring(_) | Token::Fragment => true,
        _ => is_found(),
    }
}
