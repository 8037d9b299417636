//! Whether JavaScript, or a library that some files import, has a member of some name.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use rayon::prelude::*;
use regex::Regex;
use regraft_model::lists;
use regraft_plan::{Monitor, RelPath, Result, pattern};
use walkdir::WalkDir;

use crate::{
    knowledge::{
        JsBehaviour, JsQualifiedName,
        ecmascript::OF_ERRORS,
        node::{OF_EMITTERS, OF_STREAMS, STREAMS},
        react::OF_COMPONENTS,
    },
    semantic::{modules::ResolvedTarget, owner::LibraryClass, project::JsProject, server::NativeEngine},
};

/// Whether a value in one of `files` could have a member `name` that the project does not define.
pub(super) fn define(
    name: &str,
    project: &JsProject,
    files: &BTreeSet<RelPath>,
    engine: &NativeEngine,
) -> Result<bool> {
    if files.is_empty() {
        return Ok(false);
    }
    let mut in_browser = false;
    for file in files {
        let text = project.snapshot.text(file)?;
        in_browser |= ["document.", "window.", "HTML", "fetch(", "URL("].iter().any(|sign| text.contains(sign));
    }
    let mut sources = imported(project, files)?;
    let standard = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("lib.es") && !name.contains("intl") && !name.contains("temporal")
            || in_browser && name == "lib.dom.d.ts"
    };
    sources.extend(engine.standard_library(&project.snapshot).into_iter().filter(standard));
    Ok(lists(OF_EMITTERS, name) || lists(OF_STREAMS, name) || any_defines(&sources, name))
}

/// Whether `base`, which `file` takes from outside the project, could have or call a member `name`.
/// `None` if its library is not installed, and nothing else tells.
pub(super) fn base_has(base: &LibraryClass, name: &str, project: &JsProject, file: &RelPath) -> Result<Option<bool>> {
    let is_known = match base.name.as_str() {
        error if error.ends_with("Error") => return Ok(Some(lists(OF_ERRORS, name))),
        class if class == "EventEmitter" || base.specifier.trim_start_matches("node:") == "events" => {
            lists(OF_EMITTERS, name)
        }
        stream if lists(STREAMS, stream) => lists(OF_EMITTERS, name) || lists(OF_STREAMS, name),
        "Component" | "PureComponent" => {
            lists(OF_COMPONENTS, name) || ["component", "getDerivedState"].iter().any(|start| name.starts_with(start))
        }
        _ => false,
    };
    if is_known {
        return Ok(Some(true));
    }
    let is_installed = !base.specifier.is_empty()
        && matches!(project.resolve(file, &base.specifier), ResolvedTarget::Library(Some(_)));
    if !is_installed && let Some(answer) = node_has(base, name, project.snapshot.monitor()) {
        return Ok(Some(answer));
    }
    // All that React's classes have is listed above.
    if is_missing(base, project, file) && base.specifier != "react" {
        return Ok(None);
    }
    Ok(Some(any_defines(&imported(project, &BTreeSet::from([file.clone()]))?, name)))
}

/// Whether `file` imports `base` from a module that has no file.
pub(super) fn is_missing(base: &LibraryClass, project: &JsProject, file: &RelPath) -> bool {
    !base.specifier.is_empty()
        && matches!(project.resolve(file, &base.specifier), ResolvedTarget::Library(None) | ResolvedTarget::Missing)
}

/// Node's own answer, since its types are often not installed. `None` if there is no Node, or it has no such class.
fn node_has(base: &LibraryClass, name: &str, monitor: &Monitor) -> Option<bool> {
    let mut node = Command::new(which::which("node").ok()?);
    node.args([
        "--eval",
        include_str!("../../../inject/regraft-inherits.cjs"),
        "--",
        &base.specifier,
        &base.name,
        name,
    ]);
    regraft_lsp::run(node.env_remove("NODE_OPTIONS"), monitor).ok()?.ok()?.parse().ok()
}

fn any_defines(sources: &[PathBuf], name: &str) -> bool {
    let name = regex::escape(name);
    let declared = pattern(&format!(r"(?m)^\s*(?:(?:readonly|static|get|protected|abstract) )*{name}\??[(:<]"));
    let defined = pattern(&format!(
        r"(?m)(?:this|prototype|exports)\.{name}\s*=[^=]|^\s+(?:async |get )?{name} ?\([^()]*\) ?\{{"
    ));
    sources.par_iter().any(|source| {
        let shape: &Regex = if is_declarations(source) { &declared } else { &defined };
        fs::read_to_string(source).is_ok_and(|text| shape.is_match(&text))
    })
}

pub(super) fn is_declarations(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(".d"))
}

/// The files that describe the libraries which `files` import.
fn imported(project: &JsProject, files: &BTreeSet<RelPath>) -> Result<Vec<PathBuf>> {
    let (mut packages, mut built_in) = (BTreeSet::new(), BTreeSet::new());
    for file in files {
        let table = project.module(file)?;
        let libraries = table
            .imports
            .iter()
            .filter(|import| !JsQualifiedName::exported(&import.specifier, &[]).has(JsBehaviour::RunsTests));
        for import in libraries {
            match project.resolve(file, &import.specifier) {
                ResolvedTarget::Library(Some(entry)) => packages.extend(package_folder(&entry)),
                ResolvedTarget::Library(None) => {
                    _ = built_in.insert(import.specifier.trim_start_matches("node:").to_owned())
                }
                _ => {}
            }
        }
    }
    let node_types = project.snapshot.root().join("node_modules/@types/node");
    let built_in = built_in.into_iter().map(|module| node_types.join(format!("{module}.d.ts")));
    Ok(packages.iter().flat_map(|folder| package_files(folder)).chain(built_in).collect())
}

fn package_folder(entry: &Path) -> Option<PathBuf> {
    let is_top = |folder: &&Path| {
        folder
            .parent()
            .and_then(Path::file_name)
            .is_some_and(|name| name == "node_modules" || name.to_string_lossy().starts_with('@'))
    };
    entry.ancestors().find(is_top).map(Path::to_path_buf)
}

/// A package's declarations, or its code if it has none.
fn package_files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "node_modules").flatten();
    let is_code = |file: &PathBuf| {
        file.extension().is_some_and(|end| ["js", "cjs", "mjs", "ts", "cts", "mts"].iter().any(|code| end == *code))
    };
    let (declarations, code): (Vec<_>, _) =
        entries.map(|entry| entry.into_path()).filter(is_code).partition(|file| is_declarations(file));
    if declarations.is_empty() { code } else { declarations }
}
