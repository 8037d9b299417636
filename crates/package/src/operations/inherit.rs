//! Merging the tables that the manifests of two packages both have.

use regraft_plan::{Draft, Result};
use regraft_spec::{Manifest, PackageReference};
use toml_edit::{Item, Value};

/// The tables whose `packages` are other packages.
const RELATIONS: [&str; 4] = ["obsoletes", "conflicts", "recommends", "suggests"];

/// Adds to the tables of `new` the entries that those of `old` have besides, except for required packages.
pub fn inherit_entries(draft: &mut Draft, old: &Manifest, new: &Manifest) -> Result<()> {
    let (theirs, mut clashes) = (old.file.editable(), Vec::new());
    // What the two said of each other, the merged package would say of itself.
    let is_itself = |text: &str| {
        let reference = PackageReference::parse(text);
        old.fqid.iter().any(|old| reference.fits(old))
            || reference.requirement.is_none() && new.fqid.iter().any(|new| reference.fits(new))
    };
    new.file.restructure(draft, |document| {
        for (name, item) in theirs.iter().filter(|(name, _)| *name != "package") {
            let Some(mut table) = item.as_table().cloned() else { continue };
            if name == "requires" {
                table.remove("packages");
            }
            if name == "boot_snippet" && document.contains_key(name) || table.is_empty() {
                continue;
            }
            let own = document.entry(name).or_insert(toml_edit::table());
            if own.is_table() {
                absorb(own, &Item::Table(table), name, &mut clashes);
            }
        }
        for name in RELATIONS {
            let table = document.get_mut(name).and_then(Item::as_table_like_mut);
            if let Some(list) = table.and_then(|table| table.get_mut("packages")).and_then(Item::as_array_mut) {
                list.retain(|entry| !entry.as_str().is_some_and(is_itself));
            }
        }
    })?;
    for key in clashes {
        draft.warn(format!("`{key}` of {} is not carried over", old.file.path));
    }
    Ok(())
}

/// Lists are joined. Where the two differ in another value, `own` keeps its own and the key goes to `clashes`.
fn absorb(own: &mut Item, theirs: &Item, path: &str, clashes: &mut Vec<String>) {
    let spelled = |item: &Item| item.as_value().map_or_else(|| item.to_string(), |value| bare(value).to_string());
    if own.is_none() {
        *own = theirs.clone();
    } else if let (Some(list), Some(more)) = (own.as_array_mut(), theirs.as_array()) {
        for value in more.iter().map(bare) {
            if list.iter().all(|known| bare(known).to_string() != value.to_string()) {
                list.push(value);
            }
        }
    } else if let (Some(table), Some(more)) = (own.as_table_mut(), theirs.as_table()) {
        for (key, item) in more.iter() {
            absorb(table.entry(key).or_insert(Item::None), item, &format!("{path}.{key}"), clashes);
        }
    } else if spelled(&*own) != spelled(theirs) {
        clashes.push(path.to_owned());
    }
}

/// `value` without the space and comments around it.
fn bare(value: &Value) -> Value {
    let mut value = value.clone();
    value.decor_mut().clear();
    value
}
