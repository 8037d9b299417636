//! The rows as the manual and the tests read them.

use std::collections::BTreeMap;

use super::{Fact, Schema, Store, rows};

/// Each name that has a row, with its module.
pub fn known_names() -> Vec<(&'static str, &'static str)> {
    rows().map(|(module, name, _)| (module, name)).collect()
}

/// The manual's table of what makes an outside name, and of what a rename does about it, in Markdown.
pub fn outside_name_table() -> String {
    let mut lines: BTreeMap<(&str, (String, String)), Vec<String>> = BTreeMap::new();
    for (module, name, facts) in rows() {
        let package = module.split('.').next().unwrap_or(module);
        for said in facts.iter().filter_map(described) {
            let names = lines.entry((package, said)).or_default();
            let name = format!("`{name}`");
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    let line = |((package, (held, kept)), names): ((&str, (String, String)), Vec<String>)| {
        format!("| {package} | {} | {held} | {kept} |\n", names.join(", "))
    };
    let head = "| Library | Through | Outside name | A rename |\n| --- | --- | --- | --- |\n".to_owned();
    lines.into_iter().map(line).fold(head, |table, line| table + &line)
}

/// The outside name that `fact` stands for, and what a rename does.
fn described(fact: &Fact) -> Option<(String, String)> {
    const REFUSED: &str = "is refused";
    let (held, kept) = match fact {
        Fact::Publishes(naming) => {
            let kept = naming.keyword.map_or(REFUSED.into(), |keyword| format!("adds `{keyword}=`"));
            return Some((naming.kind.into(), kept));
        }
        Fact::Stores(Store::Django) => ("table, column", "adds `db_table`, `db_column` and a migration"),
        Fact::Stores(Store::SqlAlchemy) => ("column", "names the column"),
        Fact::Stores(Store::FlaskSqlAlchemy | Store::SqlModel) => {
            ("table, column", "adds `__tablename__`, names the column")
        }
        Fact::Serialises(Schema::Fixed) => ("key", REFUSED),
        Fact::Serialises(Schema::Settings) => ("environment variable", "adds an alias"),
        Fact::Serialises(Schema::Pydantic) => ("key", "adds `alias=` and `serialize_by_alias`"),
        Fact::Serialises(Schema::Msgspec) => ("key", "adds `name=`"),
        Fact::Serialises(Schema::Marshmallow) => ("key", "adds `data_key=` and `attribute=`"),
        Fact::Serialises(Schema::RestFramework) => ("key", "of a model's field adds `source`; of its own is refused"),
        Fact::Serialises(Schema::DjangoForm) => ("posted name", "adds `add_prefix`"),
        Fact::Serialises(Schema::Wtforms) => ("posted name", "adds `name=`"),
        Fact::FillsFromRequest => ("request parameter", "adds `alias=`"),
        Fact::DeclaresOption => ("option", "names the parameter"),
        Fact::PublishesParameters => ("parameter", REFUSED),
        Fact::Sends | Fact::ListsFields => ("key of a record", REFUSED),
        Fact::Pickles => ("pickled class or field", REFUSED),
        Fact::Enqueues => ("queued path", REFUSED),
        _ => return None,
    };
    Some((held.into(), kept.into()))
}
