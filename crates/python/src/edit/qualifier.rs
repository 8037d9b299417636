//! Expressions that stand for a module, and how a file can name another module in their place.

use regraft_plan::{RelPath, Result};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::imports::{ImportSpot, Imports};
use crate::{
    semantic::{
        address::AddressStyle,
        entities::{Target, Variable},
    },
    syntax::{BinderForm, ImportEntry, ScopeId, entries, expressions, root},
};

impl<'a> Imports<'_, 'a> {
    /// The import that binds `name`.
    pub fn binding(&self, name: &ast::ExprName) -> Option<(&'a Stmt, ImportEntry, TextRange)> {
        let variable = self.program.variable(self.module, name).filter(|it| it.module == self.module)?;
        self.entry_at(variable.binders().find(|binder| binder.import().is_some())?.range.start().into())
    }

    /// Whether `name` can be bound without meeting a name that the file has.
    pub fn is_free(&self, name: &str) -> bool {
        let is_read = |it: &&Expr| it.as_name_expr().is_some_and(|it| it.id == name);
        !self.module.outline.binders.iter().any(|it| it.name == name && it.form != BinderForm::Attribute)
            && !expressions(self.module).iter().any(is_read)
    }

    /// An expression for the module at `address` to stand in for `old`, imported in the same manner.
    /// The file will be at `from`.
    pub fn qualifier(&mut self, old: &Expr, from: &RelPath, address: &RelPath) -> Result<String> {
        if let Some(bound) = self.bound_module(old.start(), address) {
            return Ok(bound);
        }
        self.import_like(root(old).and_then(|root| self.binding(root)), from, address)
    }

    /// Imports the module at `address` in the manner of `binding`, and gives the expression for it.
    pub fn import_like(
        &mut self,
        binding: Option<(&'a Stmt, ImportEntry, TextRange)>,
        from: &RelPath,
        address: &RelPath,
    ) -> Result<String> {
        let spot = binding.as_ref().map_or(ImportSpot::Top, |(statement, ..)| ImportSpot::Beside(statement.range()));
        let style = binding.as_ref().and_then(|(_, it, _)| {
            Some(AddressStyle::of(&it.source, &self.program.address_of(self.module, &it.source)?))
        });
        let source =
            self.program.spell_whole(from, address, &style.unwrap_or_else(|| self.program.style_of(&self.path)))?;
        if let Some((_, plain, _)) = binding.filter(|(_, entry, _)| entry.is_plain_module()) {
            let dotted = ImportEntry::module(&source.module);
            if dotted.bound() == plain.bound() || self.is_free(dotted.bound()) {
                self.add(dotted, spot);
                return Ok(source.module);
            }
        }
        let entry = ImportEntry::last_of(&source);
        let mut name = entry.bound().to_string();
        while !self.is_free(&name) {
            name.push_str("_module");
        }
        self.add(entry.named(&name), spot);
        Ok(name)
    }

    /// A name that the top of the file binds to the module at `address`, and that is in view at `place`.
    pub fn bound_module(&self, place: TextSize, address: &RelPath) -> Option<String> {
        let mut top = self.module.body().iter().flat_map(entries).filter(|(_, range)| range.end() < place);
        top.find_map(|(entry, _)| {
            let variable = Variable { module: self.module, scope: ScopeId::MODULE, name: entry.bound().into() };
            let in_view = self.program.visible(self.module, place, entry.bound())? == variable;
            let bound = self.program.namespace_address(&self.program.as_module(Target::Variable(variable))?)?;
            (in_view && bound == *address).then(|| entry.bound().into())
        })
    }

    /// Removes the import of `name` if its every use lies in `rewritten`.
    pub fn remove_if_spent(&mut self, name: &ast::ExprName, rewritten: &[TextRange]) {
        let Some((_, entry, range)) = self.binding(name) else { return };
        let variable = self.program.variable(self.module, name);
        let is_left = |expression: &&Expr| match expression {
            _ if rewritten.iter().any(|range| range.contains_range(expression.range())) => false,
            Expr::Name(other) => other.id == name.id && self.program.variable(self.module, other) == variable,
            Expr::StringLiteral(it) => {
                it.value.to_str() == name.id
                    || it.value.to_str().contains(&format!("{}.", name.id))
                        && !it.value.to_str().contains(&format!(".{}.", name.id))
            }
            _ => false,
        };
        let is_passed_on = self.path.stem() == "__init__" || entry.is_doubled();
        if !is_passed_on && !expressions(self.module).iter().any(is_left) {
            self.remove(range);
        }
    }
}
