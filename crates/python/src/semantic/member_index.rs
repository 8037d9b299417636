//! The names of the project's properties, methods and assigned attributes, read from its text without parsing it.
//!
//! For a receiver of unknown type it says which files could hold a member of some name. It may list too many.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use regraft_plan::{RelPath, Text, pattern};
use ruff_python_ast::name::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::is_name_char;

static METHOD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[ \t]def +\w+"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.\w+ *(?:[-+*/|&%]?=[^=]|:[^=\n]+=)"));

#[derive(Default)]
pub(crate) struct PythonMemberIndex {
    methods: FxHashMap<Name, Vec<RelPath>>,
    /// The methods under a decorator, and the names that are assigned a `property(...)`.
    computed: FxHashMap<Name, Vec<RelPath>>,
    assigned: FxHashSet<Name>,
}

impl PythonMemberIndex {
    pub fn of(sources: &[(RelPath, Arc<Text>)]) -> Self {
        let found: Vec<_> = sources.par_iter().map(|(path, text)| (path, text.derived(FileMembers::read))).collect();
        let mut index = Self::default();
        for (path, file) in found {
            for (table, names) in [(&mut index.methods, &file.methods), (&mut index.computed, &file.computed)] {
                names.iter().for_each(|name| table.entry(name.clone()).or_default().push(path.clone()));
            }
            index.assigned.extend(file.assigned.iter().cloned());
        }
        index
    }

    pub fn files_with_method(&self, name: &str) -> &[RelPath] {
        self.methods.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn files_with_property(&self, name: &str) -> &[RelPath] {
        self.computed.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether something is assigned to `.name` of any object.
    pub fn is_assigned(&self, name: &str) -> bool {
        self.assigned.contains(name)
    }
}

/// One file's part of the index.
struct FileMembers {
    methods: Vec<Name>,
    computed: Vec<Name>,
    assigned: Vec<Name>,
}

impl FileMembers {
    fn read(text: &str) -> Self {
        let [mut methods, mut computed, mut assigned] = <[FxHashSet<&str>; 3]>::default();
        for found in METHOD.find_iter(text) {
            let name = found.as_str().rsplit(' ').next().unwrap_or_default();
            let above = text[..found.start()].trim_end().rsplit('\n').next().unwrap_or_default();
            methods.insert(name);
            computed.extend(above.trim_start().starts_with(['@', ')', '#']).then_some(name));
        }
        for (at, _) in text.match_indices("property(") {
            let line = text[..at].rsplit('\n').next().unwrap_or_default();
            computed.extend(line.trim_start().split(|c| !is_name_char(c)).next());
        }
        assigned
            .extend(ASSIGNMENT.find_iter(text).filter_map(|it| it.as_str()[1..].split(|c| !is_name_char(c)).next()));
        let owned = |names: FxHashSet<&str>| names.into_iter().map(Name::new).collect();
        Self { methods: owned(methods), computed: owned(computed), assigned: owned(assigned) }
    }
}
