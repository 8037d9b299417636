//! The transforms, in the order in which they run.

mod callback_to_async_await;
mod class_to_dataclass;
mod datetime_utc_alias;
mod deprecated_api_requests_to_httpx;
mod format_to_fstring;
mod lru_cache_to_cache;
mod manual_typecheck_to_hints;
mod pep585_generics;
mod pep604_optional_union;
mod super_no_args;
mod yield_from_for_loop;

pub(super) const RULES: &[&super::PythonRule] = &[
    &callback_to_async_await::RULE,
    &format_to_fstring::RULE,
    &manual_typecheck_to_hints::RULE,
    &deprecated_api_requests_to_httpx::RULE,
    &class_to_dataclass::RULE,
    &super_no_args::RULE,
    &lru_cache_to_cache::RULE,
    &pep585_generics::RULE,
    &pep604_optional_union::RULE,
    &datetime_utc_alias::RULE,
    &yield_from_for_loop::RULE,
];
