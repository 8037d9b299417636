//! Showing TypeScript 7 a tsconfig that was written for an earlier version.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use oxc_resolver::TsConfig;
use regraft_lsp::Server;
use regraft_plan::{RelPath, Result, Text};
use serde_json::{Map, Value, json};

use crate::semantic::{modules::manifest::read_json, project::JsProject};

/// Version 7 ignores `baseUrl`, and every import that relied on it would lose its types. So the server is shown the
/// tsconfigs of `files` with the same mapping written as `paths`.
pub(super) fn show_without_base_url<'f>(
    server: &mut Server,
    project: &JsProject,
    files: impl Iterator<Item = &'f RelPath>,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    let configs = files.collect::<BTreeSet<_>>().into_iter().filter_map(|file| project.resolver.config(file));
    for config in configs.filter(|config| seen.insert(config.path().to_path_buf())) {
        if let Some((path, json)) = without_base_url(project, &config) {
            server.show(&path, Arc::new(Text::new(json.to_string())))?;
        }
    }
    Ok(())
}

fn without_base_url(project: &JsProject, config: &TsConfig) -> Option<(RelPath, Value)> {
    let base = config.compiler_options.base_url.as_ref()?;
    let path = RelPath::within(project.snapshot.root(), config.path())?;
    let from_base = |target: &Path| Value::from(config.directory().join(base).join(target).to_string_lossy());
    let mut paths = Map::from_iter([("*".to_string(), json!([from_base(Path::new("*"))]))]);
    for (alias, targets) in config.compiler_options.paths.iter().flat_map(|paths| paths.iter()) {
        paths.insert(alias.clone(), targets.iter().map(|target| from_base(target)).collect());
    }
    let mut json = read_json(&project.snapshot, &path)?;
    let options = json.as_object_mut()?.entry("compilerOptions").or_insert(json!({})).as_object_mut()?;
    options.extend([("baseUrl".to_string(), Value::Null), ("paths".to_string(), paths.into())]);
    Some((path, json))
}
