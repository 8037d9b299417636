//! Places in the module tree, and who can see them.

use regraft_plan::RelPath;

use crate::semantic::RustModule;

/// A module, or an item directly in one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ItemPath {
    /// The root file of its crate. With none it is a library's, and the path starts with that library's name.
    pub krate: Option<RelPath>,
    pub path: Vec<String>,
    pub is_module: bool,
}

impl ItemPath {
    pub fn of(module: &RustModule) -> Self {
        Self { krate: Some(module.krate.root.clone()), path: module.path.clone(), is_module: true }
    }

    pub fn child(&self, name: &str, is_module: bool) -> Self {
        Self { krate: self.krate.clone(), path: [&self.path[..], &[name.into()]].concat(), is_module }
    }

    /// The module that is `depth` deep on the way to it.
    pub fn ancestor(&self, depth: usize) -> Self {
        Self { krate: self.krate.clone(), path: self.path.iter().take(depth).cloned().collect(), is_module: true }
    }

    pub fn parent(&self) -> Self {
        self.ancestor(self.path.len().saturating_sub(1))
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_within(&self, module: &Self) -> bool {
        self.krate == module.krate
            && self.path.starts_with(&module.path)
            && (self.is_module || self.path != module.path)
    }

    /// The module inside which something that this module marks `visibility` is seen. `None` for `pub`.
    pub fn reach(&self, visibility: &str) -> Option<Self> {
        let inner = visibility.trim_start_matches("pub").trim().trim_matches(['(', ')']).trim_start_matches("in ");
        let step = |at: Self, name: &str| match name.trim() {
            "crate" => at.ancestor(0),
            "super" => at.parent(),
            "self" | "" => at,
            name => at.child(name, true),
        };
        (visibility != "pub").then(|| inner.split("::").fold(self.clone(), step))
    }

    pub fn sees(&self, home: &Self, visibility: &str) -> bool {
        home.reach(visibility).is_none_or(|reach| self.is_within(&reach))
    }
}
