//! Editing a saved index in place.
//!
//! An index may be stale, or written by another tool that words its warnings otherwise. Rebuilding it would bury a
//! small change under all of that. So the index is built before and after the change, and only the difference between
//! those two goes into the saved rows: a line number moves by as much as it moved, and all else stays as it was.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::tags::Verb;

struct Table {
    name: &'static str,
    /// What tells a row from the others, wherever in its file it is.
    identity: &'static [&'static str],
    order: &'static [&'static str],
}

const TABLES: [Table; 5] = [
    Table { name: "code_items", identity: &["symbol", "file", "item_kind"], order: &["symbol", "file", "line"] },
    Table {
        name: "edges",
        identity: &["from_symbol", "verb", "uri", "file"],
        order: &["from_symbol", "verb", "uri", "file", "line"],
    },
    Table { name: "spec_units", identity: &["uri", "file"], order: &["doc_path", "line"] },
    Table {
        name: "suspects",
        identity: &["uri", "from_symbol", "file"],
        order: &["uri", "from_symbol", "file", "line"],
    },
    Table { name: "warnings", identity: &["code", "file", "message"], order: &["file", "line", "code", "message"] },
];

/// What a row keeps when its identity changes: its place when it is renamed, its name when it moves, or its line.
const LIKENESSES: [&[&str]; 3] = [
    &["code", "file", "line"],
    &["code", "symbol", "from_symbol", "anchor", "verb", "message"],
    &["code", "anchor", "verb", "line"],
];

/// Whether `saved` is an index, and no mere placeholder for one.
pub fn has_tables(saved: &Value) -> bool {
    TABLES.iter().any(|table| saved[table.name].is_array())
}

/// Makes in `saved` the change from `old` to `new`. Those two may cover just some of the files.
pub fn carry(saved: &mut Value, old: &Value, new: &Value) {
    for table in TABLES.iter().filter(|table| old[table.name] != new[table.name]) {
        let (mut rows, mut gone, mut added) = (table.keyed(saved), table.keyed(old), table.keyed(new));
        let kept: Vec<RowKey> = gone.keys().filter(|key| added.contains_key(*key)).cloned().collect();
        let mut pairs: Vec<_> =
            kept.iter().filter_map(|key| gone.remove_entry(key).zip(added.remove_entry(key))).collect();
        for fields in LIKENESSES {
            pairs.extend(take_alike(&mut gone, &mut added, fields));
        }
        let mut changed = Vec::new();
        for ((old_key, (_, old)), (new_key, (_, new))) in pairs {
            changed.extend(rows.remove(&old_key).map(|(at, saved)| (new_key, (at, carried(&saved, &old, &new)))));
        }
        rows.retain(|key, _| !gone.contains_key(key));
        rows.extend(changed.into_iter().chain(added));
        let mut rows: Vec<(usize, Value)> = rows.into_values().collect();
        rows.sort_by_cached_key(|(at, row)| (table.position(row), *at));
        saved[table.name] = rows.into_iter().map(|(_, row)| row).collect();
    }
}

/// Gives each warning of `fresh` the words that `saved` has for the same thing.
pub fn keep_wording(fresh: &mut Value, saved: &Value) {
    let mut known: Vec<&Value> = saved["warnings"].as_array().into_iter().flatten().collect();
    for warning in fresh["warnings"].as_array_mut().into_iter().flatten() {
        let wanted = particulars(message(warning));
        let says_the_same = |other: &&Value| {
            (&other["code"], &other["file"]) == (&warning["code"], &warning["file"])
                && (!wanted.is_empty() || other["line"] == warning["line"])
                && wanted.is_subset(&particulars(message(other)))
        };
        let exact = known.iter().position(|other| other["message"] == warning["message"] && says_the_same(other));
        if let Some(at) = exact.or_else(|| known.iter().position(says_the_same)) {
            warning["message"] = known.remove(at)["message"].clone();
        }
    }
}

/// A row's identity, and how many earlier rows have the same.
type RowKey = (Vec<String>, usize);
/// Each row with its position.
type IndexRows = BTreeMap<RowKey, (usize, Value)>;
type KeyedRow = (RowKey, (usize, Value));

impl Table {
    fn keyed(&self, index: &Value) -> IndexRows {
        let mut seen: BTreeMap<Vec<String>, usize> = BTreeMap::new();
        let rows = index[self.name].as_array().into_iter().flatten().enumerate().map(|(at, row)| {
            let identity = values(row, self.identity);
            let count = seen.entry(identity.clone()).or_default();
            *count += 1;
            ((identity, *count), (at, row.clone()))
        });
        rows.collect()
    }

    fn position(&self, row: &Value) -> Vec<(u64, String)> {
        let field = |name: &&str| match (*name, &row[*name]) {
            ("verb", Value::String(verb)) => (Verb::parse(verb).map_or(u64::MAX, |verb| verb as u64), String::new()),
            (_, value) => (value.as_u64().unwrap_or(0), value.as_str().unwrap_or("").to_owned()),
        };
        self.order.iter().map(field).collect()
    }
}

/// Of a message only the quoted names count, since tools differ in the words between them.
fn values(row: &Value, fields: &[&str]) -> Vec<String> {
    let value = |name: &&str| match (*name, &row[*name]) {
        ("message", _) => quoted_names(message(row)).collect::<Vec<_>>().join("`"),
        (_, Value::String(text)) => text.clone(),
        (_, other) => other.to_string(),
    };
    fields.iter().map(value).collect()
}

/// Takes out of both the rows that agree in `fields`.
fn take_alike(gone: &mut IndexRows, added: &mut IndexRows, fields: &[&str]) -> Vec<(KeyedRow, KeyedRow)> {
    let mut waiting: BTreeMap<Vec<String>, Vec<RowKey>> = BTreeMap::new();
    for (key, (_, row)) in added.iter().rev() {
        waiting.entry(values(row, fields)).or_default().push(key.clone());
    }
    let partner = |(key, (_, row)): (&RowKey, &(usize, Value))| {
        Some((key.clone(), waiting.get_mut(&values(row, fields))?.pop()?))
    };
    let keys: Vec<(RowKey, RowKey)> = gone.iter().filter_map(partner).collect();
    keys.iter().filter_map(|(old, new)| gone.remove_entry(old).zip(added.remove_entry(new))).collect()
}

fn carried(saved: &Value, old: &Value, new: &Value) -> Value {
    let mut row = Map::new();
    for (name, value) in new.as_object().into_iter().flatten() {
        let (had, was) = (&saved[name], &old[name]);
        let value = match (name.as_str(), had.as_i64().zip(was.as_i64()).zip(value.as_i64())) {
            _ if had == was => value.clone(),
            _ if was == value => had.clone(),
            ("line" | "end_line", Some(((had, was), now))) => (had + now - was).max(0).into(),
            // A stale hash is what shows that its unit changed without a new revision.
            ("content_hash" | "fingerprint", _) => had.clone(),
            ("message", _) => reworded(message(saved), message(old), message(new)).into(),
            _ => value.clone(),
        };
        row.extend((!value.is_null()).then(|| (name.clone(), value)));
    }
    let unknown = |(name, _): &(&String, &Value)| old[name.as_str()].is_null() && new[name.as_str()].is_null();
    row.extend(saved.as_object().into_iter().flatten().filter(unknown).map(|(name, it)| (name.clone(), it.clone())));
    row.into()
}

/// `saved` with the names and numbers in which `new` differs from `old`.
fn reworded(saved: &str, old: &str, new: &str) -> String {
    let words = |text| str::split(text, ' ').map(|word| word.trim_end_matches(',')).collect::<Vec<_>>();
    let (old_words, new_words) = (words(old), words(new));
    let differing: Vec<_> = old_words.iter().zip(&new_words).filter(|(old, new)| old != new).collect();
    if old_words.len() != new_words.len() || differing.iter().any(|(old, _)| !saved.contains(**old)) {
        return new.into();
    }
    differing.into_iter().fold(saved.to_owned(), |text, (old, new)| text.replacen(old, new, 1))
}

fn message(warning: &Value) -> &str {
    warning["message"].as_str().unwrap_or("")
}

fn quoted_names(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// The names, numbers and verbs in a message.
fn particulars(message: &str) -> BTreeSet<String> {
    let words = message.split('`').step_by(2).flat_map(|prose| prose.split(|c: char| !c.is_alphanumeric()));
    let telling = words.filter(|word| word.contains(|c: char| c.is_ascii_digit()) || Verb::parse(word).is_some());
    quoted_names(message).chain(telling).map(String::from).collect()
}
