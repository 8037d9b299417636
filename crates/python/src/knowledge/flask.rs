//! Flask, and its extension for SQLAlchemy.

use super::fact::{Fact, Fact::*, KnowledgeRows, NameForm, OutsideNaming, Store};

const METHODS: &str = "add_url_rule delete get patch post put route";
const ROUTE: &[Fact] =
    &[Publishes(OutsideNaming::by_keyword("endpoint", NameForm::Same, "endpoint")), PassesUrlVariables, Registers];
const IN_TEMPLATES: &[Fact] = &[Publishes(OutsideNaming::by_first("name in templates", NameForm::Same)), Registers];

pub(super) const ROWS: KnowledgeRows = &[
    ("flask", "Flask", &[KeepsRegistrations]),
    ("flask_sqlalchemy", "SQLAlchemy", &[KeepsRegistrations]),
    ("flask", "Blueprint", &[Constant, MakesObject]),
    ("flask.Blueprint", METHODS, ROUTE),
    ("flask.Flask", METHODS, ROUTE),
    ("flask.Blueprint", "app_template_filter app_template_global app_template_test", IN_TEMPLATES),
    ("flask.Flask", "template_filter template_global template_test", IN_TEMPLATES),
    ("flask.*", "MethodView", &[Calls("delete get head options patch post put")]),
    ("flask.*", "jsonify", &[Sends]),
    ("flask.*", "url_for", &[Reverses]),
    ("flask_sqlalchemy.*", "Model", &[Stores(Store::FlaskSqlAlchemy), Registers]),
    ("flask_sqlalchemy.SQLAlchemy", "relationship", &[RelatesToOne]),
];
