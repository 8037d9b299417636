//! Packages that lie inside another without being members of its workspace, and have tests of their own.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use regraft_model::{
    Package, is_test_path,
    testing::{is_sample, owner},
};
use regraft_plan::{RelPath, Result, Snapshot, pattern};

use super::suites::test_script;
use crate::{semantic::modules::manifest::PackageJson, syntax::is_source};

static UPWARD_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["'`](\.\.(?:/[^"'`\n]*)?)["'`]"#));

/// `members` and the loose packages.
pub(super) fn with_loose(tree: &Snapshot, members: Vec<Package>, manifests: &[PackageJson]) -> Result<Vec<Package>> {
    if members.is_empty() {
        return Ok(members);
    }
    let mut all = members;
    let known = all.len();
    for manifest in manifests {
        let name = manifest.name().map(String::from);
        let package = Package { folder: manifest.folder.clone(), name, ..Package::default() };
        let has_runner =
            test_script(&manifest.json).is_some() || ["jest", "vitest"].iter().any(|it| manifest.depends_on(it));
        let is_test_data = is_sample(&package) || is_test_path(&package.folder);
        if has_runner && !is_test_data && all.iter().all(|it| it.folder != package.folder) {
            all.push(package);
        }
    }
    // No workspace links them, so they reach each other by relative paths.
    let loose: Vec<RelPath> = all[known..].iter().map(|package| package.folder.clone()).collect();
    let mut uses = BTreeSet::new();
    let is_wanted = |path: &RelPath| {
        loose.iter().any(|it| path.starts_with(it)) && (is_source(path) || path.file_name() == "package.json")
    };
    for path in if loose.is_empty() { Vec::new() } else { tree.containing_any(&[".."], is_wanted)? } {
        let text = tree.text(&path)?.replace("file:", "").replace("link:", "");
        let reached = UPWARD_PATH.captures_iter(&text).filter_map(|found| path.parent().join(&found[1]).ok());
        let user = owner(&all, &path).map(|package| package.folder.clone());
        uses.extend(reached.filter_map(|target| Some((user.clone()?, owner(&all, &target)?.folder.clone()))));
    }
    for (user, used) in uses.into_iter().filter(|(user, used)| user != used) {
        all.iter_mut().filter(|package| package.folder == user).for_each(|it| it.depends_on.push(used.clone()));
    }
    Ok(all)
}
