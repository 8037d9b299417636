//! What a name refers to: ty's scopes within a file, and imports between files.

use regraft_plan::RelPath;
use ruff_python_ast::{self as ast, ExprRef};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::{Ranged, TextRange, TextSize};
use ty_python_core::{scope::ScopeKind, semantic_index};
use ty_python_semantic::Db;

use crate::{
    semantic::{
        entities::{Namespace, Target, Variable},
        program::Program,
    },
    syntax::{Binder, BinderForm, Import, Module, ScopeId},
};

impl<'a> Program<'a> {
    /// The variable that a name in `module` reads or writes. `None` for a built-in or an undefined name.
    pub fn variable(&self, module: &'a Module, name: &ast::ExprName) -> Option<Variable<'a>> {
        match module.outline.binder_at(name.range) {
            Some(binder) => Some(Variable::of(module, binder)),
            None => self.lookup(module, name.into(), &name.id),
        }
    }

    /// What `name` would mean in the place of the expression `at`.
    pub fn lookup(&self, module: &'a Module, at: ExprRef, name: &str) -> Option<Variable<'a>> {
        let is_builtin = is_python_builtin(name, ast::PythonVersion::latest_ty().minor, false);
        // Indexing a file costs more than parsing it, and is needless for a name that has one possible meaning.
        let mut around = module.outline.scopes_around(at.start());
        let may_be_hidden = is_builtin && module.outline.binds(ScopeId::MODULE, name);
        if !may_be_hidden && !around.any(|(id, _)| module.outline.binds(id, name)) {
            return self.global(module, name);
        }
        let own = module.outline.scope_at(at.start());
        if module.outline.scope(own).kind == ScopeKind::Function && module.outline.binds(own, name) {
            return Some(Variable { module, scope: own, name: name.into() });
        }
        let index = semantic_index(self.db, self.db.program_file(module.file));
        let Some(innermost) = index.try_expression_scope_id(&at) else { return self.global(module, name) };
        for (id, scope) in index.visible_ancestor_scopes(innermost).filter(|(id, _)| !id.is_global()) {
            let Some(symbol) = index.place_table(id).symbol_by_name(name) else { continue };
            if symbol.is_global() {
                break;
            }
            let node = scope.node().node_index().map(|node| module.parsed.get_by_index(node).range());
            let own = node.and_then(|range| module.outline.scope_opened_by(scope.kind(), range));
            let Some(own) = own.filter(|own| symbol.is_local() && module.outline.binds(*own, name)) else { continue };
            let variable = Variable { module, scope: own, name: name.into() };
            if scope.kind() != ScopeKind::Class || is_bound_at(&variable, at.range()) {
                return Some(variable);
            }
        }
        let global = self.global(module, name)?;
        let too_early = innermost.is_global() && global.module == module && !is_bound_at(&global, at.range());
        (!(too_early && is_builtin)).then_some(global)
    }

    /// What `name` would mean if it were written at `offset`.
    pub fn visible(&self, module: &'a Module, offset: TextSize, name: &str) -> Option<Variable<'a>> {
        let scope = module.outline.visible(offset, name);
        scope.map(|scope| Variable { module, scope, name: name.into() }).or_else(|| self.starred(module, name))
    }

    /// The top-level `name` of `module`: its own, or one that a star import brings.
    pub fn global(&self, module: &'a Module, name: &str) -> Option<Variable<'a>> {
        self.global_within(module, name, &mut Vec::new())
    }

    fn global_within(&self, module: &'a Module, name: &str, seen: &mut Vec<&'a Module>) -> Option<Variable<'a>> {
        if module.outline.binds(ScopeId::MODULE, name) {
            return Some(Variable { module, scope: ScopeId::MODULE, name: name.into() });
        }
        self.starred_within(module, name, seen)
    }

    /// The `name` that the star imports of `module` bring, whether or not it binds that name as well.
    pub fn starred(&self, module: &'a Module, name: &str) -> Option<Variable<'a>> {
        self.starred_within(module, name, &mut Vec::new())
    }

    fn starred_within(&self, module: &'a Module, name: &str, seen: &mut Vec<&'a Module>) -> Option<Variable<'a>> {
        if seen.contains(&module) {
            return None;
        }
        seen.push(module);
        let imports = module.outline.star_imports.iter().rev();
        let sources = imports.filter_map(|import| self.import(module, import.level, &import.module));
        let mut sources = sources.flat_map(|namespace| namespace.modules).filter(|source| is_exported(source, name));
        sources.find_map(|source| self.global_within(source, name, seen))
    }

    /// What `namespace.name` is, without following the imports that bind it there.
    pub fn member(&self, namespace: &Namespace<'a>, name: &str) -> Option<Target<'a>> {
        let variable = namespace.modules.iter().find_map(|module| self.global(module, name));
        // A star import can bring back what its source imports from this very package.
        let is_echo = |variable: &Variable<'a>| {
            let is_from_here = |import: &Import| {
                let source = || self.import(variable.module, import.level, &import.module);
                import.member.as_deref() == Some(name) && source().is_some_and(|it| it.modules == namespace.modules)
            };
            !namespace.modules.contains(&variable.module)
                && variable.binders().all(|it| it.import().is_some_and(is_from_here))
        };
        let variable = variable.filter(|it| !is_echo(it) || self.submodule(namespace, name).is_none());
        variable.map(Target::Variable).or_else(|| self.submodule(namespace, name).map(Target::Module))
    }

    /// What one name of an import statement in `module` binds, one step away.
    pub fn imported(&self, module: &'a Module, import: &Import) -> Option<Target<'a>> {
        let Some(member) = &import.member else {
            let bound = if import.has_alias { &import.module } else { import.module.split('.').next()? };
            return self.import(module, 0, bound).map(Target::Module);
        };
        let namespace = self.import(module, import.level, &import.module)?;
        let own_submodule = namespace.modules.contains(&module).then(|| self.submodule(&namespace, member)).flatten();
        own_submodule.map(Target::Module).or_else(|| self.member(&namespace, member))
    }

    /// Follows imports and their aliases to the modules and the variables that something else binds.
    /// Conditional imports give several; one that does not resolve gives none.
    pub fn origins(&self, target: Target<'a>) -> Vec<Target<'a>> {
        let (mut seen, mut origins, mut next) = (vec![target], Vec::new(), 0);
        while let Some(target) = seen.get(next).cloned() {
            next += 1;
            let Target::Variable(variable) = &target else {
                origins.push(target);
                continue;
            };
            for imported in variable.binders().filter_map(|binder| self.imported(variable.module, binder.import()?)) {
                if !seen.contains(&imported) {
                    seen.push(imported);
                }
            }
            if variable.binders().any(|binder| binder.import().is_none()) {
                origins.push(target);
            }
        }
        origins
    }

    /// The module at `path`, as another would import it.
    pub fn namespace(&self, path: &RelPath) -> Option<Namespace<'a>> {
        self.import(self.module(path).ok()?, 1, if path.stem() == "__init__" { "" } else { path.stem() })
    }
}

/// Whether `from module import *` may bring `name`.
pub(crate) fn is_exported(module: &Module, name: &str) -> bool {
    let public = !name.starts_with('_');
    module.exports().map_or(public, |exports| {
        (exports.is_computed && public) || exports.names.iter().any(|listed| listed.value.to_str() == name)
    })
}

/// A class body and a module run from the top down, so a use can come before the binding and mean an outer name.
fn is_bound_at(variable: &Variable, at: TextRange) -> bool {
    let ancestors = variable.module.ancestors(at);
    let in_annotation = variable.module.is_in_annotation(at);
    let in_header = |binder: &Binder| {
        let mut inner = ancestors.iter().take_while(|node| node.range() != binder.extent);
        !inner.any(|node| node.is_statement())
    };
    variable.binders().any(|binder| match binder.form {
        BinderForm::Attribute | BinderForm::Declaration => false,
        // No method is a type, and a type may be named before it is defined.
        BinderForm::Function if in_annotation => false,
        BinderForm::Class | BinderForm::TypeAlias if in_annotation => true,
        _ => binder.extent.end() <= at.start() || (binder.range.end() <= at.start() && !in_header(binder)),
    })
}
