//! Code that goes through all the members of an object or all the names of a module, or keeps classes by their names.

use regraft_model::Lookup;
use regraft_plan::Place;
use ruff_python_ast::Expr;
use ruff_python_stdlib::str::is_cased_uppercase;
use ruff_text_size::Ranged;

use super::CensusSurvey;
use crate::{
    semantic::{
        entities::{Class, Function, Variable},
        lookups::Searched,
    },
    syntax::{BinderForm, Module, Nodes, last_name, string_value},
};

impl<'a> CensusSurvey<'_, 'a> {
    /// Where `dir`, `getmembers` or `globals` lists `variable`, and the code may pick it from the list: because nothing
    /// else uses it, or because that code tests for a form that its name has.
    pub(super) fn picked_from_listing(&self, variable: &Variable<'a>, is_used: bool) -> Option<Place> {
        let is_constant = is_cased_uppercase(&variable.name) && !variable.module.outline.is_in_function(variable.scope);
        variable.binders().find(|it| is_constant || matches!(it.form, BinderForm::Function | BinderForm::Class))?;
        let (program, name) = (self.program, variable.name.as_str());
        let relatives = self.relatives();
        let modules = match is_used {
            true => [variable.module].into_iter().chain(relatives.iter().map(|it| it.module)).collect(),
            false => self.modules_with_lookups(&relatives, true),
        };
        modules.into_iter().find_map(|module| {
            let (listing, _) = program.lookups_in(module).into_iter().find(|(at, site)| {
                site.key.is_none()
                    && site.names.contains(&Lookup::Any)
                    && matches!(site.namespace, Searched::Members(_) | Searched::Globals)
                    && (!is_used || tests_for_part(module, at, name))
                    && self.aim(module, site, &relatives) == Some(true)
            })?;
            Some(program.snapshot.disk_place(&module.span(listing.range())?))
        })
    }

    /// Whether a base of the class `variable`, or its metaclass, reads the name of each class as that is defined.
    pub(super) fn is_listed_by_name(&self, variable: &Variable<'a>) -> bool {
        let program = self.program;
        let Some(class) = variable.binders().find_map(|binder| Class::at(variable.module, binder.range)) else {
            return false;
        };
        let ancestry = program.ancestry(class);
        let hooks = ancestry.classes[1..].iter().filter_map(|base| base.own_member("__init_subclass__"));
        let of_metaclass =
            program.metaclass(class).into_iter().flat_map(|it| ["__new__", "__init__"].map(|name| it.own_member(name)));
        let hooks = hooks.chain(of_metaclass.flatten()).filter(|it| it.module.is_own());
        hooks.flat_map(|it| Function::bound_to(&it)).any(|hook| {
            let mut keys = Nodes::of(&hook.node.body).expressions.into_iter().filter_map(Expr::as_subscript_expr);
            let is_name = |key: &Expr| {
                let text = &hook.module.text()[key.range()];
                text.contains(".__name__") || text.split('.').next() == Some("name")
            };
            keys.any(|item| item.ctx.is_store() && is_name(&item.slice))
        })
    }
}

/// Whether the statement that holds `listing` asks if a text starts, ends or is in capitals as `name` does. A private mark is no such part.
fn tests_for_part(module: &Module, listing: &Expr, name: &str) -> bool {
    let Some(statement) = module.ancestors(listing.range()).into_iter().find(|it| it.is_statement()) else {
        return false;
    };
    let calls = Nodes::of(module.body()).expressions.into_iter().filter_map(Expr::as_call_expr);
    calls.filter(|call| statement.range().contains_range(call.range())).any(|call| {
        let part = call.arguments.args.first().and_then(string_value).filter(|it| it.contains(char::is_alphanumeric));
        match last_name(&call.func) {
            Some("startswith") => part.is_some_and(|part| name.starts_with(part)),
            Some("endswith") => part.is_some_and(|part| name.ends_with(part)),
            Some("isupper") => is_cased_uppercase(name),
            _ => false,
        }
    })
}
