//! A field's name as a key of the values that a validator of its model is given: `info.data["password"]`.

use regraft_model::SiteClass;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use super::{
    super::{CensusEntry, CensusSurvey, strings::literal},
    Ruling,
};
use crate::{knowledge::Fact, semantic::entities::Function, syntax::last_name};

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn in_validator(&self, entry: &CensusEntry<'a>, class: &SiteClass) -> Option<Ruling> {
        let (module, around) = (entry.module, entry.module.ancestors(entry.range));
        literal(&around).filter(|it| it.value.to_str() == self.family.name && !class.reaches_family())?;
        let method =
            Function::around(module, entry.range).filter(|it| it.node.parameters.end() < entry.range.start())?;
        method.class().filter(|class| self.is_member_of(*class))?;
        let decorator = *self.program.decorators_with(method, Fact::CalledByOthers).first()?;
        let mapping = keyed_mapping(&around)?;
        let is_of_one_field = !self.program.decorators_with(method, Fact::NamesField).is_empty();
        let is_raw = ["before", "wrap", "pre=True"].iter().any(|it| module.text()[decorator.range()].contains(it));
        Some(match last_name(mapping) {
            Some("data" | "values") if is_of_one_field => SiteClass::Rule("a field that a validator is given").into(),
            // The input has not been matched with the fields yet, so its keys are the outside names.
            _ if is_raw && !is_of_one_field => Ruling::maybe_outside(),
            _ => SiteClass::undecided("a name that arrives as data", "a validator may be given the field by it").into(),
        })
    }
}

/// The `mapping` of `mapping["key"]`, `mapping.get("key")` or `"key" in mapping`, given the nodes around the key.
pub(in super::super) fn keyed_mapping<'a>(around: &[AnyNodeRef<'a>]) -> Option<&'a Expr> {
    match around.get(2..)? {
        [AnyNodeRef::ExprSubscript(item), ..] => Some(&item.value),
        [AnyNodeRef::ExprCompare(test), ..] if test.ops.iter().all(|it| it.is_in() || it.is_not_in()) => {
            test.comparators.first()
        }
        [AnyNodeRef::Arguments(_), AnyNodeRef::ExprCall(call), ..] => {
            let method = call.func.as_attribute_expr()?;
            matches!(method.attr.as_str(), "get" | "pop" | "setdefault").then_some(&*method.value)
        }
        _ => None,
    }
}
