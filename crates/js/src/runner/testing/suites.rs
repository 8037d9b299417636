//! Finding a package's test script, vitest, jest or `node --test`.

use std::sync::LazyLock;

use regex::Regex;
use regraft_model::{
    Package,
    testing::{Ground, Suite, is_sample, nested, own_files, quote, with_enclosing},
};
use regraft_plan::{RelPath, Result, pattern};
use serde_json::Value;

use super::{manager, manifest_in, upward};
use crate::syntax::is_source;

static TEST_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([._-](test|spec)|(^|/)(test|test-[^/]*|(__tests__|tests?)/.*))\.[cm]?[jt]sx?$"));
pub(super) static NODE_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s--test($|[\s;&|])"));

pub(super) fn find(
    language: &'static str,
    ground: &Ground,
    all: &[Package],
    chosen: &[&Package],
) -> Result<Vec<Suite>> {
    let mut found: Vec<(&Package, SuiteStart)> = with_enclosing(all, chosen)
        .filter(|package| !is_sample(package))
        .filter_map(|package| Some((package, start(ground, all, package)?)))
        .collect();
    // A root with no tests of its own only runs its members', and those that matter are run directly.
    let folders: Vec<RelPath> = found.iter().map(|(package, _)| package.folder.clone()).collect();
    found.retain(|(package, _)| {
        let inside = || chosen.iter().filter(|it| it.folder.starts_with(&package.folder));
        let is_needed = |it: &&Package| !folders.contains(&it.folder) && has_tests(ground, all, it);
        let has_member_suite = nested(all, package).any(|inner| folders.contains(&inner.folder));
        !has_member_suite
            || has_tests(ground, all, package)
            || inside().any(|it| it.folder == package.folder || is_needed(it))
    });

    let mut suites = Vec::new();
    for (package, (name, command)) in found {
        let folder = &package.folder;
        let command = command.map_or_else(|| manager::running(ground, folder, "test"), Ok)?;
        suites.push(Suite {
            tools: (ground.ask)(folder, "node --version", &[])?.unwrap_or_default(),
            selects: matches!(name, "vitest" | "jest"),
            reads: is_source,
            ..Suite::new(folder, name, Some(language), vec![command])
        });
    }
    Ok(suites)
}

/// The runner's name, and its command unless the test script starts it.
type SuiteStart = (&'static str, Option<String>);

/// The test script of a `package.json`, unless it is the one that `npm init` writes.
pub(super) fn test_script(manifest: &Value) -> Option<&str> {
    manifest["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))
}

fn has_tests(ground: &Ground, all: &[Package], package: &Package) -> bool {
    own_files(ground.tree, all, package).any(|file| TEST_FILE.is_match(file.as_str()))
}

fn start(ground: &Ground, all: &[Package], package: &Package) -> Option<SuiteStart> {
    let folder = &package.folder;
    let manifest = manifest_in(ground.tree, folder);
    let found = |name, command: &str| Some((name, Some(command.to_owned())));

    if let Some(script) = test_script(&manifest) {
        let name = ["vitest", "jest", "mocha"].into_iter().find(|name| script.split_whitespace().any(|it| it == *name));
        let name = name.unwrap_or(if NODE_TEST.is_match(script) { "node --test" } else { "test script" });
        let lacks_tests = !ground.tree.files_under(folder).iter().any(|file| TEST_FILE.is_match(file.as_str()));
        return if matches!(name, "vitest" | "jest") && lacks_tests { None } else { Some((name, None)) };
    }
    let files = ground.tree.files_under(folder);
    let tests: Vec<&RelPath> = files.iter().filter(|file| TEST_FILE.is_match(file.as_str())).collect();
    let importing = |module: &str| -> Vec<&RelPath> {
        let spellings = [format!("'{module}'"), format!("\"{module}\"")];
        let imports = |text: &str| spellings.iter().any(|it| text.contains(it));
        let own = own_files(ground.tree, all, package).filter(|file| tests.binary_search(file).is_ok());
        own.filter(|file| ground.tree.try_text(file).ok().flatten().is_some_and(|text| imports(&text))).collect()
    };
    let declares = |tool: &str| {
        ["devDependencies", "dependencies"].iter().any(|table| manifest[table][tool].is_string())
            || manifest[tool].is_object()
            || files.iter().any(|it| it.parent() == *folder && it.file_name().starts_with(&format!("{tool}.config.")))
    };
    let is_root = !all.iter().any(|outer| outer.folder != *folder && folder.starts_with(&outer.folder));
    let installed = |tool: &str| {
        !tests.is_empty() && upward(folder).any(|up| ground.has(&up, &format!("node_modules/.bin/{tool}")))
    };
    if installed("vitest") && (declares("vitest") || is_root && !importing("vitest").is_empty()) {
        return found("vitest", "vitest run");
    }
    if installed("jest") && declares("jest") {
        return found("jest", "jest");
    }
    let native: Vec<String> =
        importing("node:test").iter().map(|it| quote(&format!("./{}", it.relative_to(folder)))).collect();
    if native.is_empty() { None } else { found("node --test", &format!("node --test {}", native.join(" "))) }
}
