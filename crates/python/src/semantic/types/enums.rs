//! What depends on a member of an enum without spelling its name.

use regraft_model::Kind;
use regraft_plan::Span;
use ruff_python_ast::{AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    semantic::{entities::Class, program::Program},
    syntax::{Module, expressions, last_name},
};

/// The attributes of an enum's class that list its members, Django's among them.
const LISTS: [&str; 7] = ["__members__", "_member_map_", "_member_names_", "choices", "labels", "names", "values"];

impl<'a> Program<'a> {
    /// Whether the statement at `range` defines a member of an enum, from which `auto()` counts on for the next one.
    pub fn numbers_next_variant(&self, module: &'a Module, range: TextRange) -> bool {
        let is_variant =
            |at: TextRange| module.outline.binders_within(at).first().is_some_and(|it| it.kind == Kind::Variant);
        let Some(class) = Class::around(module, range).filter(|_| is_variant(range)) else { return false };
        let members = class.node.body.iter().filter_map(Stmt::as_assign_stmt);
        let next = members.filter(|it| it.start() >= range.end()).find(|it| is_variant(it.range));
        let is_auto = next.and_then(|it| it.value.as_call_expr()).is_some_and(|it| last_name(&it.func) == Some("auto"));
        // In these `auto()` gives the member's name.
        is_auto && !["StrEnum", "TextChoices"].iter().any(|base| self.derives_from(class, base))
    }

    /// Where code may go through all the members of the enum `class`, or hands the class to code that might.
    pub fn listings_of_variants(&self, class: Class<'a>) -> Vec<Span> {
        let mut found = Vec::new();
        for module in self.spelling_any(&[class.name()]) {
            let is_spelled = |it: &&Expr| match last_name(it) {
                Some("cls") => module.file == class.module.file && class.node.range.contains_range(it.range()),
                name => name == Some(class.name()),
            };
            let spelled = expressions(module).into_iter().filter(is_spelled);
            let listing =
                spelled.filter(|it| may_list(module, it) && self.values(module, it).classes().any(|it| it == class));
            found.extend(listing.filter_map(|it| module.span(it.range())));
        }
        found
    }
}

/// Whether more is done with `class` than to name a type, or to get one member.
fn may_list(module: &Module, class: &Expr) -> bool {
    let parent = module.ancestors(class.range()).into_iter().find(|node| node.range() != class.range());
    let is_listed = match parent {
        Some(AnyNodeRef::ExprAttribute(member)) => LISTS.contains(&member.attr.as_str()),
        Some(AnyNodeRef::ExprCall(call)) if call.func.range() == class.range() => false,
        Some(AnyNodeRef::ExprSubscript(it)) => it.value.range() == class.range() && !it.slice.is_string_literal_expr(),
        Some(AnyNodeRef::PatternMatchClass(_)) => false,
        _ => true,
    };
    let call = module.ancestors(class.range()).into_iter().find_map(AnyNodeRef::expr_call);
    let is_tested = call.is_some_and(|it| matches!(last_name(&it.func), Some("isinstance" | "issubclass" | "cast")));
    is_listed && !is_tested && !module.is_in_annotation(class.range())
}
