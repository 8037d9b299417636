//! Django's REST framework, and the filters that are used with it.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming, Schema, Service};

const URL_PATH: OutsideNaming = OutsideNaming::by_keyword("URL path", NameForm::Same, "url_path");
const URL_NAME: OutsideNaming = OutsideNaming::by_keyword("route name", NameForm::Dashed, "url_name");

pub(super) const ROWS: KnowledgeRows = &[
    ("rest_framework.*", "Serializer", &[Serialises(Schema::RestFramework), Dispatches("validate_")]),
    ("rest_framework.*", "ViewSetMixin", &[Calls("create destroy list partial_update retrieve update")]),
    ("rest_framework.*", "action", &[Publishes(URL_PATH), Publishes(URL_NAME)]),
    ("rest_framework.*", "Response", &[Sends]),
    ("rest_framework.*", "reverse", &[Reverses]),
    ("django_filters.*", "BaseFilterSet", &[Serves(Service::Filters), Serialises(Schema::Fixed)]),
];
