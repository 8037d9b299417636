//! The files whose exports something outside the code uses: a package's users, a tool or a framework.

use std::collections::HashSet;

use regraft_model::{graph::Standing, lists};
use regraft_plan::{RelPath, Result};

use crate::{
    knowledge::frameworks::{FRAMEWORKS, LOADED, MARKS, TOOL_FILES, USUAL},
    semantic::{
        modules::{ResolvedTarget, manifest::PackageJson},
        project::JsProject,
    },
    syntax::{is_source, is_typed},
};

#[derive(Default)]
pub(super) struct GraphEntries {
    public: HashSet<RelPath>,
    usual: HashSet<RelPath>,
    /// The folders of the packages that are published, and export something.
    libraries: HashSet<RelPath>,
}

impl GraphEntries {
    pub fn find(project: &JsProject) -> Result<Self> {
        let mut entries = Self::default();
        let manifests = &project.resolver.manifests;
        for folder in manifests.iter().map(|manifest| &manifest.folder).chain([&RelPath::root()]) {
            entries.usual.extend(USUAL.iter().filter_map(|name| file(project, folder, name)));
        }
        for manifest in manifests {
            let offered = offered(project, manifest);
            for path in offered.iter().filter(|_| manifest.json["private"] != true) {
                let module = project.module(path)?;
                if !module.exports.is_empty() || !module.stars.is_empty() {
                    entries.libraries.insert(manifest.folder.clone());
                }
            }
            entries.public.extend(offered);
        }
        Ok(entries)
    }

    pub fn is_in_library(&self, project: &JsProject, path: &RelPath) -> bool {
        project.resolver.manifests_of(path).any(|manifest| self.libraries.contains(&manifest.folder))
    }

    /// Whether the library ships the file as it is, and has no `exports` to keep its users out of it.
    pub fn is_importable(&self, project: &JsProject, path: &RelPath) -> bool {
        let is_open = |it: &PackageJson| self.libraries.contains(&it.folder) && it.json["exports"].is_null();
        !is_typed(path) && project.resolver.manifests_of(path).next().is_some_and(is_open)
    }

    pub fn standing(&self, project: &JsProject, path: &RelPath) -> Option<Standing> {
        if self.public.contains(path) {
            return Some(Standing::Public);
        }
        let mut words = path.stem().split('.');
        let is_found_by_name = path.parts().any(|part| part.starts_with('.'))
            || words.next().is_some_and(|first| TOOL_FILES.contains(&first))
            || words.any(|word| lists(MARKS, word));

        let is_entry = self.usual.contains(path)
            || is_found_by_name
            || project.with_twins(path).len() > 1
            || project.resolver.manifests_of(path).any(|manifest| is_routed(manifest, path));
        is_entry.then_some(Standing::Entry)
    }
}

/// The source files that the package's entries stand for.
pub(in crate::ops) fn offered(project: &JsProject, manifest: &PackageJson) -> Vec<RelPath> {
    manifest.entries().concat().into_iter().flat_map(|entry| files(project, &manifest.folder, entry)).collect()
}

/// Whether `path` is among them. It looks at the likeliest entries first, since a package may have hundreds.
pub(in crate::ops) fn is_offered(project: &JsProject, manifest: &PackageJson, path: &RelPath) -> bool {
    let mut entries = manifest.entries().concat();
    entries.sort_by_key(|entry| !entry.contains(path.stem()));
    entries.into_iter().any(|entry| files(project, &manifest.folder, entry).contains(path))
}

/// Whether a host would load the file by its place.
pub(super) fn is_hosted(path: &RelPath) -> bool {
    path.parent().parts().any(|part| LOADED.contains(&part))
}

fn is_routed(manifest: &PackageJson, path: &RelPath) -> bool {
    let below = path.below(&manifest.folder).unwrap_or_default();
    let names = below.split('/').map(|part| part.split('.').next().unwrap_or(part));
    let mut used = FRAMEWORKS.iter().filter(|(packages, _)| packages.split(' ').any(|name| manifest.depends_on(name)));
    used.any(|(_, loaded)| names.clone().take(2).any(|name| lists(loaded, name)))
}

fn file(project: &JsProject, folder: &RelPath, entry: &str) -> Option<RelPath> {
    match project.resolve(&folder.join("package.json").ok()?, &format!("./{entry}")) {
        ResolvedTarget::File(path) if is_source(&path) && project.snapshot.lists(&path) => Some(path),
        _ => None,
    }
}

/// The sources of what a manifest offers, which is often built output that is not there.
fn files(project: &JsProject, folder: &RelPath, entry: &str) -> Vec<RelPath> {
    let entry = entry.trim_start_matches("./");
    let Some((prefix, _)) = entry.split_once('*') else {
        let stem = entry.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
        let guesses = [entry.into(), format!("src/{stem}"), "src/index".into(), "lib/index".into()];
        let tried = if entry.ends_with(".json") || entry.ends_with(".css") { 0 } else { guesses.len() };
        return guesses.iter().take(tried).find_map(|guess| file(project, folder, guess)).into_iter().collect();
    };
    let parts: Vec<&str> = prefix.rsplit_once('/').map_or("", |(parts, _)| parts).split('/').collect();
    let in_source = (0..=parts.len()).map(|skip| format!("src/{}", parts[skip..].join("/")));
    let folders = std::iter::once(parts.join("/")).chain(in_source).filter_map(|below| folder.join(&below).ok());
    let sources =
        |below: RelPath| project.snapshot.files_under(&below).iter().filter(|it| is_source(it)).cloned().collect();
    folders.map(sources).find(|found: &Vec<RelPath>| !found.is_empty()).unwrap_or_default()
}
