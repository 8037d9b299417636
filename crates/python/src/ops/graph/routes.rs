//! What a file takes by its imports, and what it offers.

use regraft_model::{
    Kind,
    graph::{GraphReach, Relation, Standing},
};
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use super::uses::PythonUseReader;
use crate::{
    semantic::{
        entities::{Target, Variable},
        names::is_exported,
    },
    syntax::{BinderForm, Import, Module, ScopeId},
};

impl<'a> PythonUseReader<'_, 'a> {
    pub fn imports(&mut self) {
        let module = self.module;
        for (binder, import) in module.outline.binders.iter().filter_map(|binder| Some((binder, binder.import()?))) {
            let meaning = self.meaning(Target::Variable(Variable::of(module, binder)));
            let own = self.unit.path.clone();
            let reaches = meaning.definitions().chain(meaning.whole_modules()).chain(self.source_of(import));
            self.add(
                import.range,
                reaches.filter(|it| !matches!(it, GraphReach::Definition(it) if it.path == own)),
                Relation::Import,
            );
        }
        // Only among the leading imports is it plain which of several rivals a star brings.
        let is_leading = |statement: &&Stmt| matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Expr(_));
        let leading = module.body().iter().take_while(is_leading).last().map(Ranged::end).unwrap_or_default();
        for star in &module.outline.star_imports {
            let relation = if star.range.end() <= leading { Relation::Import } else { Relation::Reference };
            self.add(star.range, self.source_of(star), relation);
        }
    }

    pub fn source_of(&self, import: &Import) -> Vec<GraphReach> {
        self.modules_of(import).into_iter().filter_map(|module| module.path.clone()).map(GraphReach::Exports).collect()
    }

    fn modules_of(&self, import: &Import) -> Vec<&'a Module> {
        self.program.import(self.module, import.level, &import.module).into_iter().flat_map(|it| it.modules).collect()
    }

    pub fn exports(&mut self) {
        let module = self.module;
        let listed = module.exports();
        let is_open = self.context.api.is_open(self.program, &self.unit.path);
        let is_facade = is_open && self.unit.path.stem() == "__init__";
        let offers_all = listed.as_ref().map_or(is_facade, |all| all.is_computed);
        let top = module.outline.binders.iter().filter(|it| it.scope == ScopeId::MODULE && !it.name.starts_with('_'));
        for binder in top {
            let meaning = self.meaning(Target::Variable(Variable::of(module, binder)));
            self.unit.exports.extend(meaning.definitions());
            // `from a import b as b` is how a typed module says that it offers `b`.
            let is_repeated = binder.kind == Kind::Import && binder.import().is_some_and(|it| it.has_alias);
            if offers_all || is_repeated || is_facade && matches!(binder.form, BinderForm::Import(_)) {
                self.unit.roots.extend(meaning.definitions().map(|reach| (reach, Standing::Public)));
            }
        }
        for star in &module.outline.star_imports {
            self.unit.exports.extend(self.source_of(star));
            if offers_all || is_open && listed.is_none() {
                self.offer_starred(star);
            }
        }
        for name in listed.iter().flat_map(|all| &all.names) {
            let Some(variable) = self.program.global(module, name.value.to_str()) else { continue };
            let meaning = self.meaning(Target::Variable(variable));
            self.unit.exports.extend(meaning.definitions());
            self.unit
                .roots
                .extend(meaning.definitions().chain(meaning.whole_modules()).map(|it| (it, Standing::Public)));
        }
    }

    /// What a source's `__all__` lists is public already.
    fn offer_starred(&mut self, star: &Import) {
        let sources = self.modules_of(star).into_iter();
        let unlisted = sources.filter(|source| is_exported(source, "any")).filter_map(|it| it.path.clone());
        self.unit.roots.extend(unlisted.map(|path| (GraphReach::Exports(path), Standing::Public)));
    }
}
