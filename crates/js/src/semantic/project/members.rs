//! What the whole project does with the names of members, found by a search of its text.
//!
//! The search costs far less than parsing. It may find too much, which only makes an answer more careful.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;
use regraft_plan::{RelPath, Snapshot, Span, pattern};

use crate::{
    knowledge::ecmascript::{READING_METHODS, TEXT_METHODS},
    syntax::{is_declaration_file, is_source},
};

static ACCESSOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u:\b)([gs])et\s+[#"']?([^\s"'()\[\]{}.,;:=]+)["']?\s*\("#));
static DESCRIBED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"define\w*\([^,()]+,\s*["']([^"'\s]+)["']\s*,\s*(?:\{[^{}]*(?-u:\b)[gs]et(?-u:\b)|function|\()"#)
});
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.#?([A-Za-z_$][A-Za-z0-9_$]*) *=[^=>]"));
static EXTENDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"extends\s+(?:[\w$]+\.)*([\w$]+)"));

static STANDARD_METHOD: LazyLock<Regex> = LazyLock::new(|| {
    let names = format!("{TEXT_METHODS} {READING_METHODS}").replace(' ', "|");
    pattern(&format!(r"(?m)(?:^|[{{}},;])[ \t]*(?:[a-z]+ )*({names}) ?[(<:]"))
});

#[derive(Default)]
pub(crate) struct JsMemberIndex {
    /// The name tokens of getters, by their name.
    pub getters: HashMap<String, Vec<Span>>,
    pub setters: HashMap<String, Vec<Span>>,
    /// Those of the methods that are named like the standard ones of strings and arrays.
    pub namesakes: HashMap<String, Vec<Span>>,
    /// The names that something assigns to, as in `value.name = ..`.
    pub assigned: HashSet<String>,
    /// The names of the classes that others extend.
    pub extended: HashSet<String>,
}

impl JsMemberIndex {
    /// It starts no parallel work, so threads may wait for it.
    pub(super) fn read(snapshot: &Snapshot) -> Self {
        let mut index = Self::default();
        for path in snapshot.files().iter().filter(|path| is_source(path) && !is_declaration_file(path)) {
            if let Ok(Some(text)) = snapshot.try_text(path) {
                index.add(path, &text);
            }
        }
        index
    }

    fn add(&mut self, path: &RelPath, text: &str) {
        let accessors = ACCESSOR.captures_iter(text).filter_map(|found| Some((&found[1] == "g", found.get(2)?)));
        let described = DESCRIBED.captures_iter(text).filter_map(|found| Some((true, found.get(1)?)));
        for (is_getter, name) in accessors.chain(described) {
            let known = if is_getter { &mut self.getters } else { &mut self.setters };
            known.entry(name.as_str().into()).or_default().push(Span::new(path, name.range()));
        }
        for name in STANDARD_METHOD.captures_iter(text).filter_map(|found| found.get(1)) {
            self.namesakes.entry(name.as_str().into()).or_default().push(Span::new(path, name.range()));
        }
        self.assigned.extend(ASSIGNED.captures_iter(text).map(|found| found[1].to_string()));
        self.extended.extend(EXTENDED.captures_iter(text).map(|found| found[1].to_string()));
    }
}
