//! A rust-analyzer that has loaded some of the project's workspaces.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::Duration,
};

use regraft_lsp::{Launch, Server};
use regraft_plan::{Hash, RelPath, Result, Snapshot};
use serde_json::{Value, json};

use super::{Engine, Host};
use crate::{
    analysis::is_rust,
    cargo::{Dependencies, Features, Mirror, offline},
};

/// Before its first answer it builds the project's procedural macros and runs its build scripts.
const PATIENCE: Duration = Duration::from_secs(900);

/// What an analyzer is asked to load.
pub(crate) struct Load {
    /// The key of the layout.
    pub layout: Hash,
    pub workspaces: BTreeSet<RelPath>,
    /// All of them bring in more libraries, which take time to read.
    pub features: Features,
}

pub(crate) struct Analyzer {
    pub server: Server,
    pub load: Load,
    /// The features that are on, by package name.
    pub enabled: BTreeMap<String, BTreeSet<String>>,
    /// The source folders of the standard library and the dependencies.
    pub libraries: Vec<PathBuf>,
}

impl Analyzer {
    /// Starts in `mirror`, which holds `snapshot`. A workspace whose dependencies are missing, such as a fuzzer's,
    /// is read without them, unless that goes for all.
    pub fn start(engine: &Engine, host: &Host, mirror: &Mirror, snapshot: &Snapshot, load: Load) -> Result<Self> {
        snapshot.monitor().step("Starting rust-analyzer");
        let mut found = dependencies(host, mirror, snapshot, &load.workspaces, load.features)?;
        let features = found.iter().map(|it| it.resolved).min().unwrap_or(Features::Default);
        if found.iter().any(|it| it.resolved != features) {
            found = dependencies(host, mirror, snapshot, &load.workspaces, features)?;
        }
        let standard = ["core", "alloc", "std"].map(|name| engine.library.join(name).join("src"));
        let libraries = found.iter().flat_map(|it| it.sources.clone()).chain(standard).collect();
        let enabled = found.into_iter().flat_map(|it| it.enabled).collect();

        let mut command = offline(&engine.program, &mirror.root);
        command.env("CARGO_TARGET_DIR", &mirror.target).env("RUST_SRC_PATH", &engine.library);
        // It would start rustfmt for every macro that it is asked to expand.
        command.env("RUSTFMT", mirror.target.join("no-rustfmt"));
        let launch = Launch {
            name: "rust-analyzer",
            command,
            root: mirror.root.clone(),
            capabilities: json!({
                "experimental": {"serverStatusNotification": true},
                "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
                // With this it computes diagnostics only when asked, which is never.
                "textDocument": {"diagnostic": {}},
            }),
            options: options(engine, mirror, &load.workspaces, features),
            settings: Value::Null,
            language_id: |path| is_rust(path).then_some("rust"),
            patience: PATIENCE,
        };
        let mut analyzer = Self { server: Server::start(launch, snapshot)?, load, enabled, libraries };
        analyzer.settle()?;
        Ok(analyzer)
    }

    /// Waits until it has read everything: before that, its answers are empty and no error.
    pub fn settle(&mut self) -> Result<()> {
        let connection = &mut self.server.connection;
        let status = connection.wait_for("experimental/serverStatus", |status| status["quiescent"] == true)?;
        tracing::debug!("rust-analyzer is ready: {status}");
        match status["message"].as_str().filter(|_| status["health"] == "error") {
            Some(message) => Err(connection.failure(&format!("cannot load the project: {message}"))),
            None => Ok(()),
        }
    }
}

fn dependencies(
    host: &Host,
    mirror: &Mirror,
    snapshot: &Snapshot,
    workspaces: &BTreeSet<RelPath>,
    features: Features,
) -> Result<Vec<Dependencies>> {
    let find = |workspace| Dependencies::find(mirror, workspace, features, &host.triple, snapshot.monitor());
    let (found, missing): (Vec<_>, Vec<_>) = workspaces.iter().map(find).partition(Result::is_ok);
    if found.is_empty() { missing } else { found }.into_iter().collect()
}

fn options(engine: &Engine, mirror: &Mirror, workspaces: &BTreeSet<RelPath>, features: Features) -> Value {
    let manifest = |folder: &RelPath| folder.under(&mirror.root).join("Cargo.toml").to_string_lossy().into_owned();
    json!({
        "linkedProjects": workspaces.iter().map(manifest).collect::<Vec<_>>(),
        "cargo": {
            // Without this it has rustup add rust-src to the user's toolchain.
            "sysrootSrc": engine.library.to_string_lossy(),
            "features": if features == Features::All { json!("all") } else { json!([]) },
            "cfgs": ["debug_assertions"],
            "autoreload": false,
            "buildScripts": {"rebuildOnSave": false},
        },
        "cachePriming": {"enable": false},
        "checkOnSave": false,
        "diagnostics": {"enable": false},
    })
}
