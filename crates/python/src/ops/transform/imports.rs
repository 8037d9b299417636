//! Adding the imports that rewritten sites need, and removing those that only they used.

use regraft_model::transform::Obstacle;
use regraft_plan::Span;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Outcome, PythonFile, require};
use crate::{
    edit::{ImportSpot, Imports},
    knowledge::Fact,
    semantic::entities::Variable,
    syntax::{Binder, Import, ImportEntry, ImportSource, ScopeId, Token},
};

#[derive(Default)]
pub(super) struct ImportChanges<'a> {
    changes: Vec<ImportChange<'a>>,
    /// How many of them belong to sites that are rewritten.
    settled: usize,
}

#[derive(Clone, Copy)]
enum ImportChange<'a> {
    /// `from module import name`, beside the import of `beside`, or else at the top.
    Add {
        module: &'static str,
        name: &'static str,
        beside: Option<&'a Binder>,
    },
    /// Remove it if no use is left.
    Release(&'a Binder),
    Remove(&'a Binder),
}

impl ImportChanges<'_> {
    pub fn conclude_site(&mut self, is_rewritten: bool) {
        if is_rewritten { self.settled = self.changes.len() } else { self.changes.truncate(self.settled) }
    }
}

impl<'a> PythonFile<'_, 'a> {
    /// The import that binds the first name of `expression`.
    pub fn import_of(&self, expression: &Expr) -> Option<&'a Binder> {
        match expression {
            Expr::Attribute(attribute) => self.import_of(&attribute.value),
            Expr::Name(name) => self.program.variable(self.module, name)?.binders().find(|it| it.import().is_some()),
            _ => None,
        }
    }

    /// Says that the site no longer uses the import behind `expression`.
    pub fn release(&mut self, expression: &Expr) {
        self.imports.changes.extend(self.import_of(expression).map(ImportChange::Release));
    }

    /// `module.name`, spelled in the way that `old`, which it replaces, spells another member of that module.
    pub fn sibling(&mut self, old: &Expr, module: &'static str, name: &'static str) -> Outcome<String> {
        let binder = self.import_of(old).filter(|binder| binder.scope == ScopeId::MODULE);
        if let Some((binder, place)) = binder.and_then(|binder| Some((binder, self.reached(&binder.name)?))) {
            return Err(Obstacle::at(place, format!("another file imports or patches this one's `{}`", binder.name)));
        }
        let is_patch = |at: &TextRange| {
            let mut calls = self.around(*at).filter_map(AnyNodeRef::expr_call);
            matches!(Token::at(self.module, *at), Token::String(_) | Token::Fragment)
                && calls.next().is_some_and(|call| {
                    [Fact::PatchesPath, Fact::WritesMember]
                        .into_iter()
                        .any(|it| self.program.may_be(self.module, &call.func, it))
                })
        };
        if let Some(at) = binder.and_then(|it| self.module.occurrences(&it.name, self.module.range()).find(is_patch)) {
            return Err(self.blocked(at, "this may patch what it replaces"));
        }
        if let Expr::Attribute(attribute) = old {
            return Ok(format!("{}.{name}", self.text(&*attribute.value)));
        }
        self.import(old, module, name)?;
        self.release(old);
        Ok(name.into())
    }

    /// Makes `name` mean `module.name` in the place of `at`, importing it beside what `at` imports.
    pub fn import(&mut self, at: &Expr, module: &'static str, name: &'static str) -> Outcome<()> {
        let bound = self.program.lookup(self.module, at.into(), name);
        self.provide(bound, at.start(), module, name, self.import_of(at))
    }

    /// Makes the module's `name` mean `module.name` by the time that `offset` is reached.
    pub fn import_at_top_level(&mut self, module: &'static str, name: &'static str, offset: TextSize) -> Outcome<()> {
        let mut binders = self.module.outline.binders.iter();
        if let Some(inner) = binders.find(|binder| binder.name == name && binder.scope != ScopeId::MODULE) {
            return Err(taken(self.span(inner.range), name));
        }
        self.provide(self.program.global(self.module, name), offset, module, name, None)
    }

    /// `bound` is what `name` means at `offset` now.
    fn provide(
        &mut self,
        bound: Option<Variable<'a>>,
        offset: TextSize,
        module: &'static str,
        name: &'static str,
        beside: Option<&'a Binder>,
    ) -> Outcome<()> {
        if let Some(variable) = bound {
            let is_it = |it: &Import| it.level == 0 && it.module == module && it.member.as_deref() == Some(name);
            let is_ready = |binder: &Binder| binder.range.end() < offset && self.is_unconditional(binder, beside);
            let is_usable = variable.module == self.module
                && variable.binders().all(|binder| binder.import().is_some_and(is_it))
                && variable.binders().any(is_ready);
            return if is_usable { Ok(()) } else { Err(taken(variable.span(), name)) };
        }
        let scope = beside.map_or(ScopeId::MODULE, |binder| binder.scope);
        if let Some(binder) = self.module.outline.binders_of(scope, name).next() {
            return Err(taken(self.span(binder.range), name));
        }
        if let Some(place) = self.reached(name) {
            return Err(Obstacle::at(
                place,
                format!("importing `{name}` here would change what it means in another file"),
            ));
        }
        self.add_import(module, name, beside)
    }

    /// Takes the name that `binder` imports from `module` instead.
    pub fn move_import(&mut self, binder: &'a Binder, module: &'static str, name: &'static str) -> Outcome<()> {
        self.imports.changes.push(ImportChange::Remove(binder));
        self.add_import(module, name, Some(binder))
    }

    fn add_import(&mut self, module: &'static str, name: &'static str, beside: Option<&'a Binder>) -> Outcome<()> {
        if let Some(binder) = beside {
            let count = self.module.outline.binders_of(binder.scope, &binder.name).count();
            require(count == 1, "what it replaces is imported in several places")?;
            require(self.starts_line(binder.extent.start()), "its import does not have a line of its own")?;
        }
        self.imports.changes.push(ImportChange::Add { module, name, beside });
        Ok(())
    }

    fn is_unconditional(&self, binder: &Binder, beside: Option<&Binder>) -> bool {
        let block = |binder: &Binder| self.around(binder.extent).find(|up| up.is_statement()).map(|up| up.range());
        block(binder).is_none_or(|block| beside.is_some_and(|it| block.contains_range(it.range)))
    }

    /// Turns the changes that rewritten sites asked for into edits.
    pub fn settle_imports(&mut self) {
        let mut imports = Imports::in_module(self.program, self.module, self.path);
        imports.keeps_comments = true;
        let mut judged = Vec::new();
        for change in std::mem::take(&mut self.imports.changes) {
            match change {
                ImportChange::Add { module, name, beside } => {
                    let spot = beside.map_or(ImportSpot::Top, |binder| ImportSpot::Beside(binder.extent));
                    imports.add(ImportEntry::member(ImportSource::new(0, module), name), spot);
                }
                ImportChange::Release(binder) | ImportChange::Remove(binder) if !judged.contains(&binder.range) => {
                    judged.push(binder.range);
                    if matches!(change, ImportChange::Remove(_)) || !self.is_still_needed(binder) {
                        imports.removed.extend(imports.entry_at(binder.range.start().into()).map(|(.., range)| range));
                    }
                }
                _ => {}
            }
        }
        self.findings.support_with(|draft| imports.write(draft));
    }

    fn is_still_needed(&self, binder: &'a Binder) -> bool {
        let line = TextRange::new(binder.extent.start(), self.line_end(binder.extent.end()));
        let is_re_export = binder.import().is_some_and(|it| it.has_alias && it.member.as_ref() == Some(&binder.name));
        is_re_export
            || self.text(line).contains("noqa")
            || self.uses_of(binder).any(|range| !self.findings.replaces(&self.span(range)))
            || binder.scope == ScopeId::MODULE && self.reached(&binder.name).is_some()
    }

    /// The words that may use the name that `binder` binds: in code, `__all__`, doctests and quoted or commented types.
    pub fn uses_of(&self, binder: &'a Binder) -> impl Iterator<Item = TextRange> {
        self.module.occurrences(&binder.name, self.module.range()).filter(|range| {
            match Token::at(self.module, *range) {
                Token::Name(_) | Token::Forwarded(_) => true,
                Token::String(string) => {
                    let is_code = |value: &str| !value.contains(' ') || value.contains(['[', '|', '(']);
                    is_code(string.value.to_str())
                }
                Token::Docstring(string) => string.value.to_str().contains(">>>"),
                Token::Comment => {
                    self.text(TextRange::new(self.line_start(range.start()), range.start())).contains("type:")
                }
                _ => false,
            }
        })
    }
}

fn taken(by: impl Into<Option<Span>>, name: &str) -> Obstacle {
    Obstacle::at(by, format!("`{name}` is already taken"))
}
