//! Whether another file reaches a top-level name of this one: by import, as an attribute, or to patch it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use regraft_plan::{RelPath, Span, pattern};
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::TextRange;

use super::PythonFile;
use crate::{
    semantic::{
        entities::{Namespace, Value},
        names::is_exported,
        program::Program,
    },
    syntax::{Import, Module, ScopeId, Token, is_name_char},
};

/// For each name that was asked about, the files in which it is reached, each with the first place that does so.
#[derive(Default)]
pub(super) struct Reaches(Mutex<HashMap<String, Arc<HashMap<RelPath, Span>>>>);

impl PythonFile<'_, '_> {
    /// A place in another file that uses this module's `name`, or would if the module had one.
    pub fn reached(&self, name: &str) -> Option<Span> {
        let known = || self.reaches.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = known().get(name).cloned();
        let index = cached.unwrap_or_else(|| Arc::new(self.index_reaches(name)));
        known().insert(name.into(), index.clone());
        index.get(self.path).cloned()
    }

    fn index_reaches(&self, name: &str) -> HashMap<RelPath, Span> {
        let mut index = HashMap::new();
        let word = regex::escape(name);
        // A file that spells the name only as a variable of its own cannot reach it, unless a star import binds that.
        let reaching =
            pattern(&format!(r#"[."']{word}(?-u:\b)|import(?:[^\n(]|\\\r?\n|\([^)]*)*(?:(?-u:\b){word}(?-u:\b)|\*)"#));
        let users = self.pass.search(&word);
        let spells = |path: &RelPath| self.pass.snapshot.text(path).is_ok_and(|text| reaching.is_match(&text));
        for user in users.iter().filter(|it| spells(&it.path)).filter_map(|it| self.program.module(&it.path).ok()) {
            for range in user.occurrences(name, user.range()) {
                let sources = with_stars(self.program, sources(self.program, user, range), name);
                for source in sources.into_iter().filter(|source| *source != user) {
                    if let (Some(path), Some(span)) = (&source.path, user.span(range)) {
                        index.entry(path.clone()).or_insert(span);
                    }
                }
            }
        }
        index
    }
}

/// The modules in which the word at `range` is looked up.
fn sources<'a>(program: &Program<'a>, user: &'a Module, range: TextRange) -> Vec<&'a Module> {
    let name = &user.text()[range];
    let named = |level: u32, module: &str| -> Vec<&'a Module> {
        // Libraries are not parsed for this.
        let files = program.import_files(user, level, module).into_iter().flatten();
        let own = files.filter(|file| ty_python_core::Db::should_check_file(program.db, *file));
        own.map(|file| program.module_of(file)).collect()
    };
    let imported =
        |import: &Import| if import.member.is_some() { named(import.level, &import.module) } else { Vec::new() };
    match Token::at(user, range) {
        Token::Binder(binder) => binder.import().map(imported).unwrap_or_default(),
        Token::Imported(import) => imported(import),
        Token::Attribute(attribute) => modules_of(program, user, &attribute.value),
        Token::Name(_) if is_starred(user, name) => vec![user],
        Token::String(string) if string.value.to_str() == name => {
            let call = user.ancestors(range).into_iter().find_map(AnyNodeRef::expr_call);
            let owner = call.and_then(|call| call.arguments.args.first());
            let listed = is_starred(user, name).then_some(user);
            owner.into_iter().flat_map(|owner| modules_of(program, user, owner)).chain(listed).collect()
        }
        Token::String(_) | Token::Fragment => {
            let before = user.text()[..range.start().to_usize()].strip_suffix('.').unwrap_or_default();
            let dotted = before.rsplit(|c| !is_name_char(c) && c != '.').next().unwrap_or_default();
            named(0, dotted)
        }
        _ => Vec::new(),
    }
}

/// Whether a star import has the last word on the module's `name`.
fn is_starred(module: &Module, name: &str) -> bool {
    let last = module.outline.binders_of(ScopeId::MODULE, name).last().map(|binder| binder.range.start());
    module.outline.star_imports.iter().any(|star| Some(star.range.start()) > last)
}

fn modules_of<'a>(program: &Program<'a>, user: &'a Module, expression: &Expr) -> Vec<&'a Module> {
    namespaces(program, user, expression).into_iter().flat_map(|namespace| namespace.modules).collect()
}

/// The modules that a dotted name stands for, going by imports alone.
fn namespaces<'a>(program: &Program<'a>, user: &'a Module, expression: &Expr) -> Vec<Namespace<'a>> {
    let targets: Vec<_> = match expression {
        Expr::Name(name) => {
            let imports = user.outline.binders.iter().filter(|it| it.name == name.id).filter_map(|it| it.import());
            imports.filter_map(|import| program.imported(user, import)).collect()
        }
        Expr::Attribute(attribute) => {
            let owners = namespaces(program, user, &attribute.value);
            owners.iter().filter_map(|owner| program.member(owner, &attribute.attr)).collect()
        }
        _ => Vec::new(),
    };
    let values = targets.into_iter().filter_map(|target| program.defined_values(target)).flat_map(|it| it.items);
    values.filter_map(|value| if let Value::Module(namespace) = value { Some(namespace) } else { None }).collect()
}

/// `modules`, and the project's modules from which their star imports would bring `name`.
fn with_stars<'a>(program: &Program<'a>, mut modules: Vec<&'a Module>, name: &str) -> Vec<&'a Module> {
    let mut next = 0;
    while let Some(&module) = modules.get(next) {
        next += 1;
        let stars = module.outline.star_imports.iter().filter(|_| module.is_own() && is_starred(module, name));
        for source in
            stars.filter_map(|star| program.import(module, star.level, &star.module)).flat_map(|it| it.modules)
        {
            if is_exported(source, name) && !modules.contains(&source) {
                modules.push(source);
            }
        }
    }
    modules
}
