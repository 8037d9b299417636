//! The transforms, in the order in which they run.

mod commonjs_to_esm;
mod implicit_any;
mod indexof_to_includes;
mod object_assign_to_spread;
mod promise_chains_to_async;
mod promise_constructor_to_async;
mod string_concat_to_template_literal;
mod var_to_const_let;
mod vue_set_delete_to_assignment;

pub(super) const RULES: &[&super::JsRule] = &[
    &var_to_const_let::RULE,
    &promise_chains_to_async::RULE,
    &implicit_any::RULE,
    &commonjs_to_esm::RULE,
    &promise_constructor_to_async::RULE,
    &indexof_to_includes::RULE,
    &object_assign_to_spread::RULE,
    &string_concat_to_template_literal::RULE,
    &vue_set_delete_to_assignment::RULE,
];
