//! What a name means under any alias, as a dotted name, and so what is known of it.

use regraft_model::lists;
use ruff_python_ast::{Expr, ExprName, PythonVersion, helpers::map_callable};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;

use super::{program::Program, types::assigned_value};
use crate::{
    knowledge::{self, Fact},
    semantic::entities::{Target, Variable},
    syntax::{Binder, BinderForm, Import, Module, ScopeId, last_name},
};

/// How many imports and assignments a name is followed through.
const MOST_STEPS: usize = 12;

enum NameOrigin<'a> {
    /// As the library's users spell it.
    Library(String),
    /// A function or a class of the project, with the members that are taken from it.
    Own(Variable<'a>, String),
    Module(Target<'a>),
}

impl<'a> Program<'a> {
    /// The dotted name of what a library or the project defines, such as `functools.partial`, past all imports and
    /// plain aliases. A built-in has its plain name.
    pub fn qualified_name(&self, module: &'a Module, expression: &Expr) -> Option<String> {
        self.spelled(self.named(module, expression, MOST_STEPS)?)
    }

    /// The name of the library's definition that `variable` imports.
    pub fn library_name(&self, variable: &Variable<'a>) -> Option<String> {
        match self.named_variable(variable, MOST_STEPS)? {
            NameOrigin::Library(name) => Some(name),
            _ => None,
        }
    }

    /// What is known of a qualified name: what the project declares, or else Regraft's own row.
    pub fn row(&self, name: &str) -> &'static [Fact] {
        self.layout().treatments.get(name).map_or_else(|| knowledge::facts(name), |declared| declared.facts())
    }

    /// What is known for certain of `expression`. Ask this where a wrong yes would do harm.
    pub fn facts(&self, module: &'a Module, expression: &Expr) -> &'static [Fact] {
        self.qualified_name(module, expression).map_or(&[], |name| self.row(&name))
    }

    pub fn is(&self, module: &'a Module, expression: &Expr, fact: Fact) -> bool {
        self.facts(module, expression).contains(&fact)
    }

    /// The same, and for what cannot be traced, such as `mocker.spy`, what is known of anything of its name.
    /// Ask this where a wrong no would do harm.
    pub fn likely_facts(&self, module: &'a Module, expression: &Expr) -> &'static [Fact] {
        match self.named(module, expression, MOST_STEPS) {
            Some(NameOrigin::Library(name)) if !knowledge::covers(&name) && self.row(&name).is_empty() => {
                knowledge::facts_of_namesakes(name.rsplit('.').next().unwrap_or_default())
            }
            Some(NameOrigin::Own(_, members)) if members.ends_with("__") => {
                knowledge::facts_of_namesakes(members.rsplit('.').next().unwrap_or_default())
            }
            Some(named) => self.spelled(named).map_or(&[], |name| self.row(&name)),
            None => last_name(expression).map_or(&[], knowledge::facts_of_namesakes),
        }
    }

    pub fn may_be(&self, module: &'a Module, expression: &Expr, fact: Fact) -> bool {
        self.likely_facts(module, expression).contains(&fact)
    }

    /// Whether `expression` is one of the built-ins in `names`, which has spaces between them.
    pub fn is_builtin(&self, module: &'a Module, expression: &Expr, names: &str) -> bool {
        let is_listed = |name: String| lists(names, name.strip_prefix("builtins.").unwrap_or(&name));
        self.qualified_name(module, expression).is_some_and(is_listed)
    }

    /// What is known of a decorator, called or not. An accessor such as `@size.setter` is a property.
    pub fn decorator_facts(&self, module: &'a Module, decorator: &Expr) -> &'static [Fact] {
        match decorator {
            Expr::Attribute(accessor) if matches!(accessor.attr.as_str(), "setter" | "getter" | "deleter") => {
                &[Fact::Property]
            }
            _ => self.facts(module, map_callable(decorator)),
        }
    }

    fn spelled(&self, named: NameOrigin<'a>) -> Option<String> {
        match named {
            NameOrigin::Library(name) => Some(name),
            NameOrigin::Own(variable, members) => {
                let home = self.module_names(variable.module.path.as_ref()?).into_iter().next()?;
                Some(format!("{home}.{}{members}", variable.name))
            }
            NameOrigin::Module(_) => None,
        }
    }

    fn named(&self, module: &'a Module, expression: &Expr, steps: usize) -> Option<NameOrigin<'a>> {
        match expression {
            Expr::Name(name) => self.named_root(module, name, steps),
            Expr::Attribute(attribute) => match self.named(module, &attribute.value, steps)? {
                NameOrigin::Library(owner) => Some(NameOrigin::Library(format!("{owner}.{}", attribute.attr))),
                NameOrigin::Own(owner, members) => {
                    Some(NameOrigin::Own(owner, format!("{members}.{}", attribute.attr)))
                }
                NameOrigin::Module(Target::Module(owner)) => {
                    self.named_target(self.member(&owner, &attribute.attr)?, steps)
                }
                NameOrigin::Module(Target::Variable(_)) => None,
            },
            _ => None,
        }
    }

    fn named_root(&self, module: &'a Module, name: &ExprName, steps: usize) -> Option<NameOrigin<'a>> {
        let Some(variable) = module.outline.visible(name.range.start(), &name.id) else {
            let is_builtin = is_python_builtin(&name.id, PythonVersion::latest_ty().minor, false);
            let builtin = || is_builtin.then(|| NameOrigin::Library(name.id.to_string()));
            return match self.starred(module, &name.id) {
                Some(starred) if starred.module.is_own() => self.named_variable(&starred, steps),
                Some(_) => self.starred_from_library(module, &name.id).map(NameOrigin::Library),
                None => builtin(),
            };
        };
        self.named_variable(&Variable { module, scope: variable, name: name.id.clone() }, steps)
    }

    /// `os.path.join`, for a `join` that `from os.path import *` brings.
    pub fn starred_from_library(&self, module: &'a Module, name: &str) -> Option<String> {
        module.outline.star_imports.iter().rev().find_map(|star| {
            let source = *self.import(module, star.level, &star.module)?.modules.first()?;
            let gives = !source.is_own() && self.global(source, name).is_some();
            gives.then(|| format!("{}.{name}", star.module))
        })
    }

    fn named_target(&self, target: Target<'a>, steps: usize) -> Option<NameOrigin<'a>> {
        match &target {
            Target::Variable(variable) => self.named_variable(variable, steps),
            Target::Module(_) => Some(NameOrigin::Module(target)),
        }
    }

    fn named_variable(&self, variable: &Variable<'a>, steps: usize) -> Option<NameOrigin<'a>> {
        let (module, steps) = (variable.module, steps.checked_sub(1)?);
        let is_plain = |binder: &Binder| module.body().iter().any(|it| it.range() == binder.extent);
        let Some((binder, import)) = variable.binders().find_map(|it| Some((it, it.import()?))) else {
            return match variable.binders().collect::<Vec<_>>()[..] {
                [.., last] if matches!(last.form, BinderForm::Function | BinderForm::Class) => {
                    Some(NameOrigin::Own(variable.clone(), String::new()))
                }
                [only] if variable.scope == ScopeId::MODULE => self.named(module, assigned_value(module, only)?, steps),
                _ => None,
            };
        };
        // What another branch defines is a stand-in for the import. What follows it in the same block replaces it.
        if variable.binders().any(|other| other.import().is_none() && is_plain(binder) && is_plain(other)) {
            return None;
        }
        match self.is_own_import(module, import) {
            true => self.named_target(self.imported(module, import)?, steps),
            false => Some(NameOrigin::Library(imported_name(import))),
        }
    }

    /// Whether the import is of one of the project's modules. It parses no library to find out.
    pub fn is_own_import(&self, module: &Module, import: &Import) -> bool {
        let is_own = |file: &_| ty_python_core::Db::should_check_file(self.db, *file) && self.module_of(*file).is_own();
        let files = || self.import_files(module, 0, &import.module);
        import.level > 0 || files().is_some_and(|files| files.iter().all(is_own))
    }
}

/// The dotted name of what the import binds: `a` for `import a.b`.
fn imported_name(import: &Import) -> String {
    match &import.member {
        Some(member) => format!("{}.{member}", import.module),
        None if import.has_alias => import.module.clone(),
        None => import.module.split('.').next().unwrap_or_default().into(),
    }
}
