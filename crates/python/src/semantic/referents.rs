//! The definition that a word reaches, past all imports: for the rebind check, and for finding a target.

use regraft_model::{Definition, Kind, Referent};
use regraft_plan::{RelPath, Result, Span};
use ruff_python_ast::PySourceType;
use ruff_python_parser::parse_unchecked_source;
use ruff_python_stdlib::builtins::{is_python_builtin, python_magic_globals};
use ruff_text_size::TextRange;

use super::{
    program::{FILES_PER_BATCH, Program},
    reference::SiteAccess,
};
use crate::{
    semantic::entities::{Certainty, Gap, Target, Variable},
    syntax::{Module, Nodes, Token, range_of, span_of},
};

/// Names that exist in some scopes or on some systems, and that Ruff does not list.
const IMPLICIT: &[&str] = &["__class__", "__module__", "__path__", "__qualname__", "reveal_type"];

/// It parses the file apart from the database, which would have to turn from one tree to the other for each file.
pub(crate) fn scoped_names(path: &RelPath, text: &str) -> Vec<Span> {
    let parsed = parse_unchecked_source(text, PySourceType::from(path.as_str()));
    let names = Nodes::of(parsed.suite()).expressions.into_iter().filter_map(|it| it.as_name_expr());
    let mut spans: Vec<Span> = names.filter(|it| !it.ctx.is_store()).map(|it| span_of(path, it.range)).collect();
    spans.sort();
    spans.dedup();
    spans
}

pub(crate) fn resolve(program: &Program, spans: &[Span]) -> Result<Vec<Referent>> {
    let in_file = |program: &Program, spans: &&[Span]| {
        let module = program.module(&spans[0].path)?;
        let referent = |span| program.snapshot.monitor().check().map(|()| program.referent_at(module, range_of(span)));
        spans.iter().map(referent).collect::<Result<Vec<Referent>>>()
    };
    let files: Vec<&[Span]> = spans.chunk_by(|a, b| a.path == b.path).collect();
    // The files of a batch share what has been worked out, as they mostly ask about the same definitions.
    let batches: Vec<&[&[Span]]> = files.chunks(FILES_PER_BATCH).collect();
    let in_batch = |program: &Program, batch: &&[&[Span]]| batch.iter().map(|it| in_file(program, it)).collect();
    let found: Vec<Vec<Vec<Referent>>> = program.in_parallel(&batches, in_batch)?;
    Ok(found.into_iter().flatten().flatten().collect())
}

impl<'a> Program<'a> {
    fn referent_at(&self, module: &'a Module, range: TextRange) -> Referent {
        let reference = self.reference(module, range);
        let (reach, name) = (&reference.reach, &module.text()[range]);
        let outside = || Referent::Outside(name.into());
        match (reach.variables.first(), reference.access) {
            _ if matches!(reach.ground, Certainty::Presumed(_)) => Referent::Unknown,
            (variable, SiteAccess::Direct) if matches!(Token::at(module, range), Token::Name(_)) => {
                self.referent_in(module, name, variable)
            }
            (Some(variable), _) => self.referent_of(variable),
            (None, SiteAccess::Keyword(..)) if reach.gap.is_some_and(|gap| gap != Gap::Library) => outside(),
            (None, SiteAccess::Attribute(attribute)) if attribute.ctx.is_store() && !reach.lacking.is_empty() => {
                outside()
            }
            _ => Referent::Unknown,
        }
    }

    /// What `name` refers to in `module`, where the scopes give it `variable`.
    pub fn referent_in(&self, module: &'a Module, name: &str, variable: Option<&Variable<'a>>) -> Referent {
        let mut stars = module.outline.star_imports.iter();
        let is_builtin = is_python_builtin(name, u8::MAX, false) || python_magic_globals(u8::MAX).any(|it| it == name);
        let is_package = module.path.as_ref().is_some_and(|path| path.stem() == "__init__");
        match variable {
            Some(variable) if variable.module.is_own() => self.referent_of(variable),
            Some(_) => self.starred_from_library(module, name).map_or(Referent::Unknown, Referent::Outside),
            None if is_builtin || IMPLICIT.contains(&name) => Referent::Outside(name.into()),
            None if stars.any(|it| self.import_files(module, it.level, &it.module).is_none()) => {
                Referent::Outside(name.into())
            }
            // A package has the submodules that have been loaded.
            None if is_package && self.import_files(module, 1, name).is_some() => Referent::Unknown,
            None => Referent::Missing,
        }
    }

    fn referent_of(&self, variable: &Variable<'a>) -> Referent {
        let mut trail = vec![variable.clone()];
        while let Some(last) = trail.last() {
            let is_imported = last.module.is_own() && last.binders().all(|binder| binder.import().is_some());
            let Some(import) = last.binders().find_map(|binder| binder.import()).filter(|_| is_imported) else {
                return last.span().map_or_else(|| Referent::Outside(last.name.to_string()), Referent::Project);
            };
            if !self.is_own_import(last.module, import) {
                return self.library_name(last).map_or(Referent::Unknown, Referent::Outside);
            }
            match self.imported(last.module, import) {
                Some(Target::Variable(next)) if next.module.is_own() && !trail.contains(&next) => trail.push(next),
                Some(Target::Module(namespace)) => {
                    let start = namespace.modules.first().and_then(|module| module.span(TextRange::default()));
                    return start.map_or(Referent::Unknown, Referent::Project);
                }
                _ => break,
            }
        }
        Referent::Unknown
    }

    /// The variables that define what `variable` imports, or itself. None if it may be a module, or does not resolve.
    pub fn definitions_of(&self, variable: Variable<'a>) -> Vec<Variable<'a>> {
        let origins = self.origins(Target::Variable(variable)).into_iter().map(Target::into_variable);
        origins.collect::<Option<_>>().unwrap_or_default()
    }
}

pub(crate) fn definition_of(program: &Program, span: &Span) -> Result<Option<Definition>> {
    let module = program.module(&span.path)?;
    let Some(variable) = program.reference(module, range_of(span)).reach.variables.into_iter().next() else {
        return Ok(None);
    };
    // An alias is a definition of its own, so only imports under the same name are followed.
    let mut trail = vec![variable];
    while let Some(last) = trail.last() {
        if let Some(binder) = last.binders().find(|binder| binder.kind != Kind::Import) {
            return Ok(last.module.path.as_ref().map(|path| last.module.outline.definition(path, binder)));
        }
        let imported = last
            .binders()
            .filter_map(|it| program.imported(last.module, it.import()?))
            .filter_map(Target::into_variable);
        match imported.filter(|it| !trail.contains(it)).max_by_key(|it| it.module.is_own()) {
            Some(next) => trail.push(next),
            None => break,
        }
    }
    Ok(None)
}
