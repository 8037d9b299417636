//! A project for rust-analyzer that is one crate and nothing else.

use std::fs;

use regraft_plan::{Error, Result};
use serde_json::{Value, json};

use super::surroundings::EngineSurroundings;
use crate::{
    semantic::{Analysis, Crate, Mirror},
    syntax::Atom,
};

const STANDARD_MACROS: &str = include_str!("../../../inject/standard_macros.rs");

/// In the form of a `rust-project.json`, with the `cfg` settings that the crate has in its workspace.
pub(super) fn project(
    krate: &Crate,
    mirror: &Mirror,
    analysis: &Analysis,
    surroundings: &EngineSurroundings,
) -> Result<Value> {
    let folder = mirror.target.join("standard-macros");
    let standard = folder.join("lib.rs");
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&standard, STANDARD_MACROS));
    written.map_err(|cause| Error::io("write", &standard, &cause))?;

    let package = analysis.layout.package_of(&krate.package);
    let features = package.and_then(|it| surroundings.enabled(&it.name)).into_iter().flatten();
    let setting = |Atom { key, value }: &Atom| value.as_ref().map_or(key.clone(), |value| format!("{key}=\"{value}\""));
    let mut settings: Vec<String> =
        analysis.host()?.settings.iter().filter(|it| it.key != "true").map(setting).collect();
    settings.extend(features.map(|name| format!("feature=\"{name}\"")));
    let libraries = ["core", "alloc", "std"].map(|name| json!({"crate": 0, "name": name}));
    Ok(json!({"crates": [
        {"root_module": standard.to_string_lossy(), "edition": "2021", "deps": []},
        {
            "display_name": krate.name,
            "root_module": krate.root.under(&mirror.root).to_string_lossy(),
            "edition": analysis.edition(&krate.root).to_string(),
            "deps": libraries,
            "cfg": settings,
        },
    ]}))
}
