//! The manifests that depend on the renamed crate.

use std::collections::BTreeSet;

use regraft_model::libraries::LibraryRename;
use regraft_plan::{Draft, Error, RelPath, Result};
use toml_edit::Item;

use super::{
    identifier,
    manifest::{CargoManifest, DependencyEntry},
};

pub struct Dependents<'a> {
    manifests: &'a [CargoManifest],
    own: &'a CargoManifest,
    rename: &'a LibraryRename<'a>,
    /// Each dependency on the crate, with the entry that says where it is: itself, or the workspace's.
    uses: Vec<(DependencyEntry<'a>, DependencyEntry<'a>)>,
}

impl<'a> Dependents<'a> {
    pub fn find(manifests: &'a [CargoManifest], own: &'a CargoManifest, rename: &'a LibraryRename<'a>) -> Self {
        let mut found = Self { manifests, own, rename, uses: Vec::new() };
        let all = manifests.iter().flat_map(CargoManifest::dependencies).filter_map(|it| Some((it, found.origin(it)?)));
        found.uses = all.filter(|(used, origin)| found.is_renamed(found.folder(used, origin))).collect();
        found
    }

    /// Drafts the manifests, and gives those whose code knows the crate by its own name.
    pub fn rename(&self, draft: &mut Draft) -> Result<Vec<&'a CargoManifest>> {
        let (to, mut users) = (self.rename.to, Vec::<&CargoManifest>::new());
        let shared = self.manifests.iter().flat_map(|it| it.shared().into_iter().chain(it.patches()));
        let mut origins: Vec<DependencyEntry> = shared.filter(|it| self.is_renamed(it.folder())).collect();
        origins.extend(self.uses.iter().map(|(_, origin)| *origin));
        let mut seen = BTreeSet::new();
        for origin in origins.into_iter().filter(|origin| seen.insert(std::ptr::from_ref(origin.item))) {
            let inheritors = self.uses.iter().filter(|(_, other)| std::ptr::eq(other.item, origin.item));
            let uses: Vec<DependencyEntry> = inheritors.map(|(used, _)| *used).collect();
            if let Some(package) = origin.item.get("package") {
                origin.manifest.set(draft, package.span(), to);
            } else if uses.iter().any(|used| self.names_a_feature(used)) {
                origin.alias(draft, to);
            } else {
                origin.rename_key(draft, to);
                for used in uses {
                    require_free(&used, to)?;
                    used.rename_key(draft, to);
                    rename_in_features(draft, &used, to);
                    users.extend(users.iter().all(|it| it.path != used.manifest.path).then_some(used.manifest));
                }
            }
        }
        Ok(users)
    }

    /// The folders whose lock has the crate: those of its workspace and of all that depend on it, directly or not.
    pub fn workspaces(&self) -> BTreeSet<RelPath> {
        let mut reached: BTreeSet<&RelPath> = self.uses.iter().map(|(used, _)| &used.manifest.folder).collect();
        reached.insert(&self.own.folder);
        let all = self.manifests.iter().flat_map(CargoManifest::dependencies);
        let edges: Vec<_> = all.filter_map(|it| Some((&it.manifest.folder, self.origin(it)?.folder()?))).collect();
        while let Some((user, _)) = edges.iter().find(|(user, used)| reached.contains(used) && !reached.contains(user))
        {
            reached.insert(user);
        }
        let members = self.manifests.iter().filter(|manifest| reached.contains(&manifest.folder));
        members.map(|manifest| self.workspace(manifest).folder.clone()).collect()
    }

    fn is_renamed(&self, folder: Option<RelPath>) -> bool {
        folder.is_some_and(|folder| folder == self.own.folder || self.rename.copies.contains(&folder))
    }

    fn origin(&self, used: DependencyEntry<'a>) -> Option<DependencyEntry<'a>> {
        if !used.is("workspace") {
            return Some(used);
        }
        self.workspace(used.manifest).shared().into_iter().find(|shared| shared.key == used.key)
    }

    /// Where a dependency is found: at its path, or at that of a patch for it.
    fn folder(&self, used: &DependencyEntry<'a>, origin: &DependencyEntry<'a>) -> Option<RelPath> {
        let name = origin.text("package").unwrap_or(origin.key);
        origin.folder().or_else(|| {
            let patches = self.workspace(used.manifest).patches();
            patches.iter().find(|patch| patch.text("package").unwrap_or(patch.key) == name)?.folder()
        })
    }

    fn workspace(&self, member: &'a CargoManifest) -> &'a CargoManifest {
        let named = member.root().get("package").and_then(|package| package.get("workspace")).and_then(Item::as_str);
        let folders = named.and_then(|path| member.folder.join(path).ok()).into_iter().chain(member.path.ancestors());
        let mut candidates = folders.filter_map(|folder| self.manifests.iter().find(|it| it.folder == folder));
        candidates.find(|manifest| manifest.root().get("workspace").is_some()).unwrap_or(member)
    }

    /// An optional dependency that no feature names with `dep:` is a feature itself, and others turn it on by its key.
    /// Every entry of that key in the manifest then keeps it, so that the code has one name for the crate.
    fn names_a_feature(&self, used: &DependencyEntry) -> bool {
        let is_optional = |(other, _): &(DependencyEntry, DependencyEntry)| {
            other.manifest.path == used.manifest.path && other.key == used.key && other.is("optional")
        };
        self.uses.iter().any(is_optional)
            && used.manifest.feature_values().iter().all(|(value, _)| value.strip_prefix("dep:") != Some(used.key))
    }
}

fn require_free(used: &DependencyEntry, name: &str) -> Result<()> {
    if used.manifest.dependencies().iter().all(|other| identifier(other.key) != identifier(name)) {
        return Ok(());
    }
    let message = format!("{} already has a dependency called `{name}`", used.manifest.path);
    Err(Error::refused("name-conflict", message, "choose another name, or give that dependency another key first"))
}

/// `dep:pay`, `pay/cards` and `pay?/cards`.
fn rename_in_features(draft: &mut Draft, used: &DependencyEntry, name: &str) {
    for (value, at) in used.manifest.feature_values() {
        let rest = value.strip_prefix(used.key).filter(|rest| rest.starts_with(['/', '?']));
        if let Some(rest) = rest {
            used.manifest.set(draft, at, &format!("{name}{rest}"));
        } else if value.strip_prefix("dep:") == Some(used.key) {
            used.manifest.set(draft, at, &format!("dep:{name}"));
        }
    }
}
