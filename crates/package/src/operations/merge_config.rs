//! Joining the `specmap.toml` files of two packages.

use regraft_plan::{Draft, Result};
use regraft_spec::{CONFIG, SpecProject, quoted};
use toml_edit::{DocumentMut, Item, Value};

/// The lists of `specmap.toml`, with what each holds when it is not given.
const LISTS: [(&str, &[&str]); 6] = [
    ("scan_roots", &["crates/*"]),
    ("spec_roots", &["spec"]),
    ("root_spec_docs", &[]),
    ("schema_roots", &[]),
    ("spec_exclude", &[]),
    ("exempt", &[]),
];

/// Makes the index of `new` cover what that of `old` did.
pub fn merge_config(draft: &mut Draft, old: &SpecProject, new: &SpecProject) -> Result<()> {
    let Some(config) = &old.config_file else { return Ok(()) };
    let theirs = config.editable();
    let Some(own) = &new.config_file else {
        let namespace = config.root()["namespace"].span().unwrap_or_default();
        let text = regraft_spec::spliced(&config.text, vec![(namespace, quoted(new.public_name()))]);
        return draft.write_text(&new.root.join(CONFIG)?, &text);
    };
    own.restructure(draft, |document| {
        for (key, default) in LISTS {
            let list = |document: &DocumentMut| match document.get(key) {
                None => default.iter().map(|&entry| entry.to_owned()).collect(),
                given => crate::lock::strings(given),
            };
            let own = list(document);
            let more: Vec<String> = list(&theirs).into_iter().filter(|entry| !own.contains(entry)).collect();
            if !more.is_empty() {
                document[key] = toml_edit::value(Value::from_iter(own.iter().chain(&more)));
            }
        }
        ["dispositioned", "external_specs"].into_iter().for_each(|key| merge_rows(document, &theirs, key));
    })
}

fn merge_rows(document: &mut DocumentMut, theirs: &DocumentMut, key: &str) {
    let rows = |document: &DocumentMut| {
        document.get(key).cloned().and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default()
    };
    let (mut own, name) =
        (rows(document), |row: &toml_edit::Table| row.iter().next().and_then(|(_, it)| it.as_str()).map(String::from));
    let more: Vec<_> =
        rows(theirs).into_iter().filter(|row| own.iter().all(|known| name(known) != name(row))).collect();
    if !more.is_empty() {
        own.extend(
            more.into_iter()
                .map(|row| toml_edit::Table::from_iter(row.iter().map(|(key, value)| (key, value.clone())))),
        );
        document.insert(key, Item::ArrayOfTables(own));
    }
}
