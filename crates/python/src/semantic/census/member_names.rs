//! Strings that may be a member's name on their way to a lookup whose object has no known type.

use regraft_plan::Place;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use super::{CensusEntry, CensusSurvey};
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Value},
        lookups::{Searched, looped_over},
    },
    syntax::{Nodes, last_name, string_value, word_offsets},
};

impl<'a> CensusSurvey<'_, 'a> {
    /// Says how the string of `entry`, which spells the name and no more, may reach such a lookup.
    pub(super) fn way_to_lookup(&self, entry: &CensusEntry<'a>, ancestors: &[AnyNodeRef<'a>]) -> Option<&'static str> {
        let call = ancestors.iter().find_map(|node| node.expr_call());
        let label = match ancestors.get(2)? {
            AnyNodeRef::Keyword(keyword) => keyword.arg.as_ref().map(ast::Identifier::as_str),
            AnyNodeRef::ExprDict(mapping) => {
                let item = mapping.items.iter().find(|it| it.value.range().contains_range(entry.range))?;
                item.key.as_ref().and_then(string_value)
            }
            AnyNodeRef::ParameterWithDefault(_) => {
                let function = Function::around(entry.module, entry.range)?;
                return self.looks_up_parameter(function).then_some("its function looks members up by text");
            }
            AnyNodeRef::ExprCompare(_) if self.lists_fields_nearby(entry) => {
                return Some("it may be compared with the names of an object's fields");
            }
            _ => None,
        };
        if label.is_some_and(|label| self.is_key_taken_from(label)) {
            return Some("it is kept where a lookup takes its name from");
        }
        let is_item = ancestors[2].is_expr_list() || ancestors[2].is_expr_tuple() || ancestors[2].is_expr_set();
        let holder = ancestors.get(2 + usize::from(is_item))?;
        let list = match holder {
            AnyNodeRef::StmtAssign(assignment) => assignment.targets.first().and_then(last_name),
            AnyNodeRef::StmtAnnAssign(assignment) => last_name(&assignment.target),
            _ => None,
        };
        if list.is_some_and(|list| is_item && self.are_keys_taken_from(list)) {
            return Some("it is in a list that a lookup takes its names from");
        }
        let is_argument = holder.is_arguments() || holder.is_keyword();
        let callees = self.program.values(entry.module, &call.filter(|_| is_argument)?.func).items;
        let takes_name = |callee: &Value<'a>| match callee {
            Value::Function(function) => self.looks_up_parameter(*function),
            _ => false,
        };
        callees.iter().any(takes_name).then_some("the function that is given it looks members up by text")
    }

    /// Whether the function around the string goes through the whole `__dict__` of some object.
    fn lists_fields_nearby(&self, entry: &CensusEntry<'a>) -> bool {
        let Some(function) = Function::around(entry.module, entry.range) else { return false };
        self.program.lookups_in(entry.module).iter().any(|(at, site)| {
            site.key.is_none()
                && matches!(site.namespace, Searched::Fields(_))
                && function.node.range.contains_range(at.range())
        })
    }

    /// Whether some lookup's name is `value.label` or `value["label"]`.
    fn is_key_taken_from(&self, label: &str) -> bool {
        let is_labelled = |key: &Expr| match key {
            Expr::Subscript(item) => string_value(&item.slice) == Some(label),
            _ => key.is_attribute_expr() && last_name(key) == Some(label),
        };
        let ends = [format!(".{label}"), format!("{label}\"]"), format!("{label}']")];
        let is_spelled = |line: &str| line.contains("attr(") && ends.iter().any(|end| line.contains(end));
        let modules = self.modules_that_look_up(|text| text.lines().any(is_spelled));
        let mut lookups = modules.into_iter().flat_map(|module| self.program.lookups_in(module));
        lookups.any(|(_, site)| site.key.is_some_and(is_labelled))
    }

    /// Whether some lookup's name is an item of a list that is called `list`.
    fn are_keys_taken_from(&self, list: &str) -> bool {
        self.modules_that_look_up(|text| word_offsets(text, list).next().is_some()).into_iter().any(|module| {
            let mut keys = self.program.lookups_in(module).into_iter().filter_map(|(_, site)| site.key?.as_name_expr());
            keys.any(|key| looped_over(module, key).is_some_and(|(_, items)| last_name(items) == Some(list)))
        })
    }

    /// Where a relative of the family's class sets one of its own members by a name that is no keyword of a call.
    pub(super) fn member_set_by_data(&self) -> Option<Place> {
        let relatives = self.relatives().into_iter();
        let mut setting = relatives.filter(|class| class.module.text()[class.node.range].contains("setattr("));
        setting.find_map(|Class { module, node, .. }| {
            let is_data = |key: &Expr| {
                let Some((_, items)) = key.as_name_expr().and_then(|key| looped_over(module, key)) else { return false };
                let rest = Function::around(module, key.range()).and_then(|it| it.node.parameters.kwarg.as_deref());
                let text = &module.text()[items.range()];
                text.ends_with(".items()") && rest.is_none_or(|rest| text != format!("{}.items()", rest.name))
            };
            let mut calls = Nodes::of(&node.body).expressions.into_iter().filter_map(Expr::as_call_expr);
            let call = calls.find(|call| {
                matches!(&call.arguments.args[..], [object, key, _] if self.program.is_receiver(module, object) && is_data(key))
                    && self.program.is(module, &call.func, Fact::WritesMember)
            })?;
            Some(self.program.snapshot.disk_place(&module.span(call.range())?))
        })
    }

    /// Whether `function` reads or writes a member whose name is one of its parameters, or an item of one.
    fn looks_up_parameter(&self, function: Function<'a>) -> bool {
        if !function.module.is_own() || !function.module.text()[function.node.range].contains("attr") {
            return false;
        }
        let is_parameter = |key: &Expr| {
            let items = key.as_name_expr().and_then(|it| looped_over(function.module, it)).map(|(_, items)| items);
            items.unwrap_or(key).as_name_expr().is_some_and(|it| function.node.parameters.includes(&it.id))
        };
        let mut calls = Nodes::of(&function.node.body).expressions.into_iter().filter_map(Expr::as_call_expr);
        calls.any(|call| {
            let is = |fact| self.program.is(function.module, &call.func, fact);
            let takes = |position: usize| call.arguments.args.get(position).is_some_and(is_parameter);
            takes(1) && (is(Fact::ReadsMember) || is(Fact::WritesMember)) || takes(0) && is(Fact::MakesGetter)
        })
    }
}
