//! Packages of the project that are installed as copies, as pnpm and Yarn do with a `file:` dependency.

use std::path::PathBuf;

use regraft_model::{
    Package,
    testing::{BuildStep, Ground, Suite},
};
use regraft_plan::{RealPath, RelPath};
use serde_json::json;

use super::manifest_in;

const DEPENDENCIES: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
/// A dependency that is given otherwise is a release from a registry, even if the project has a package of that name.
const LOCAL_PROTOCOLS: [&str; 3] = ["file:", "workspace:", "."];

/// Has the suite start by copying those packages anew, from the shadow's source. `inject/regraft-copies.cjs` does it.
pub(super) fn refresh_in(suite: &mut Suite, ground: &Ground, all: &[Package]) {
    let copies = installed_copies(ground, all);
    if !copies.is_empty() {
        let command = r#"node "$REGRAFT_SUPPORT/regraft-copies.cjs""#.into();
        suite.builds.push(BuildStep { folder: RelPath::root(), command });
    }
    for InstalledCopy { name, folder, source, link } in copies {
        let link = link.as_ref().map_or("", RelPath::as_str);
        let copy = json!({"name": name, "old": folder.to_string_lossy(), "source": source.as_str(), "link": link});
        suite.settings.push(("copy", copy.to_string()));
    }
}

#[derive(PartialEq)]
struct InstalledCopy {
    name: String,
    folder: PathBuf,
    source: RelPath,
    /// The entry of a `node_modules` that leads to it; `None` if only another copy uses it.
    link: Option<RelPath>,
}

fn installed_copies(ground: &Ground, all: &[Package]) -> Vec<InstalledCopy> {
    let (root, mut copies) = (ground.tree.root(), Vec::<InstalledCopy>::new());
    // Each is a package of the project, with a place from which it looks for its dependencies.
    let mut users: Vec<(RelPath, PathBuf)> = all.iter().map(|it| (it.folder.clone(), it.folder.under(root))).collect();
    while let Some((user, place)) = users.pop() {
        let is_source = place == user.under(root);
        for LocalDependency { name, source, .. } in local_dependencies(ground, all, &user) {
            let mut entries = place.ancestors().map(|folder| folder.join("node_modules").join(&name));
            let Some((folder, entry)) = entries.find_map(|it| Some((it.real().ok()?, it))) else { continue };
            let link = RelPath::within(root, &entry).filter(|_| is_source);
            let copy = InstalledCopy { name, folder, source, link };
            if copy.folder.iter().any(|part| part == "node_modules") && !copies.contains(&copy) {
                users.push((copy.source.clone(), copy.folder.clone()));
                copies.push(copy);
            }
        }
    }
    copies
}

pub(super) struct LocalDependency {
    pub name: String,
    pub source: RelPath,
    /// It is given by its path, and not as a member of a workspace.
    pub is_by_path: bool,
}

/// The project's packages that the one in `user` depends on.
pub(super) fn local_dependencies(ground: &Ground, all: &[Package], user: &RelPath) -> Vec<LocalDependency> {
    let manifest = manifest_in(ground.tree, user);
    let listed = DEPENDENCIES.iter().filter_map(|list| manifest[list].as_object()).flatten();
    let local = listed.filter_map(|(name, version)| {
        let version = version.as_str().filter(|it| LOCAL_PROTOCOLS.iter().any(|start| it.starts_with(start)))?;
        let is_by_path = !version.starts_with("workspace:");
        let source = if is_by_path {
            user.join(version.trim_start_matches("file:")).ok().filter(|it| ground.has(it, "package.json"))?
        } else {
            all.iter().find(|it| it.name.as_ref() == Some(name))?.folder.clone()
        };
        Some(LocalDependency { name: name.clone(), source, is_by_path })
    });
    local.collect()
}
