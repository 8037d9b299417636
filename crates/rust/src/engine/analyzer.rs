//! A rust-analyzer that has loaded some of the project's workspaces.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use regraft_lsp::{Launch, Server};
use regraft_plan::{Hash, RelPath, Result, Snapshot};
use serde_json::{Value, json};

use super::{Engine, Host};
use crate::{
    analysis::is_rust,
    cargo::{Dependencies, Mirror, offline},
};

/// Before its first answer it builds the project's procedural macros and runs its build scripts.
const PATIENCE: Duration = Duration::from_secs(900);

pub(crate) struct Analyzer {
    pub server: Server,
    /// The key of the layout that it loaded.
    pub layout: Hash,
    pub workspaces: BTreeSet<RelPath>,
    /// Whether every feature is on, and not only the default ones.
    pub all_features: bool,
    /// The source folders of the standard library and the dependencies.
    pub libraries: Vec<PathBuf>,
}

impl Analyzer {
    /// Loads `workspaces` from `mirror`, which holds `snapshot`. One whose dependencies are missing, such as a
    /// fuzzer's, is read without them, unless that goes for all.
    pub fn start(
        (engine, host): (&Engine, &Host),
        mirror: &Mirror,
        snapshot: &Snapshot,
        layout: Hash,
        workspaces: BTreeSet<RelPath>,
    ) -> Result<Self> {
        snapshot.monitor().step("Starting rust-analyzer");
        let mut libraries: Vec<PathBuf> =
            ["core", "alloc", "std"].map(|name| engine.library.join(name).join("src")).into();
        let find = |workspace| Dependencies::find(mirror, workspace, &host.triple, snapshot.monitor());
        let (found, missing): (Vec<_>, Vec<_>) = workspaces.iter().map(find).partition(Result::is_ok);
        if let (true, Some(Err(error))) = (found.is_empty(), missing.into_iter().next()) {
            return Err(error);
        }
        let all_features = found.iter().flatten().all(|dependencies| dependencies.all_features);
        libraries.extend(found.into_iter().flatten().flat_map(|dependencies| dependencies.sources));

        let mut command = offline(&engine.program, &mirror.root);
        command.env("CARGO_TARGET_DIR", &mirror.target).env("RUST_SRC_PATH", &engine.library);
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
            options: options(engine, mirror, &workspaces, all_features),
            settings: Value::Null,
            language_id: |path| is_rust(path).then_some("rust"),
            patience: PATIENCE,
        };
        let mut analyzer =
            Self { server: Server::start(launch, snapshot)?, layout, workspaces, all_features, libraries };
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

fn options(engine: &Engine, mirror: &Mirror, workspaces: &BTreeSet<RelPath>, all_features: bool) -> Value {
    let manifest = |folder: &RelPath| folder.under(&mirror.root).join("Cargo.toml").to_string_lossy().into_owned();
    json!({
        "linkedProjects": workspaces.iter().map(manifest).collect::<Vec<_>>(),
        "cargo": {
            // Without this it has rustup add rust-src to the user's toolchain.
            "sysrootSrc": engine.library.to_string_lossy(),
            "features": if all_features { json!("all") } else { json!([]) },
            "cfgs": ["debug_assertions"],
            "autoreload": false,
            "buildScripts": {"rebuildOnSave": false},
        },
        "cachePriming": {"enable": false},
        "checkOnSave": false,
        "diagnostics": {"enable": false},
    })
}
