//! A rust-analyzer that has loaded some of the project's workspaces.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use regraft_lsp::{Server, ServerLaunch};
use regraft_plan::{RelPath, Result};
use serde_json::{Value, json};

use super::{
    AnalyzerEngine, alone,
    surroundings::{EngineSurroundings, Load, feeds_build},
};
use crate::semantic::{Analysis, Features, Mirror, is_rust, offline};

/// Before its first answer it builds the project's procedural macros and runs its build scripts.
const PATIENCE: Duration = Duration::from_secs(900);

pub(crate) struct Analyzer {
    pub server: Server,
    load: Load,
    surroundings: EngineSurroundings,
    /// The standard library's sources.
    library: PathBuf,
}

impl Analyzer {
    /// Starts in `mirror`, which holds the analysed snapshot.
    pub fn start(engine: AnalyzerEngine, mirror: &Mirror, analysis: &Analysis, load: Load) -> Result<Self> {
        analysis.snapshot.monitor().step("Starting rust-analyzer");
        let surroundings = EngineSurroundings::find(analysis, mirror, &load)?;
        let mut command = offline(&engine.program, &mirror.root);
        command.env("CARGO_TARGET_DIR", &mirror.target).env("RUST_SRC_PATH", &engine.library);
        command.env("CARGO_BUILD_BUILD_DIR", &mirror.target);
        // It would start rustfmt for every macro that it is asked to expand.
        command.env("RUSTFMT", mirror.target.join("no-rustfmt"));
        let mut options = options(&engine, mirror, &load.workspaces, surroundings.features);
        if let Some(krate) = &load.alone {
            options["linkedProjects"] = json!([alone::project(krate, mirror, analysis, &surroundings)?]);
            options["cargo"] = json!({"sysroot": null, "buildScripts": {"enable": false}});
            options["procMacro"] = json!({"enable": false});
        }
        let launch = ServerLaunch {
            name: "rust-analyzer",
            command,
            root: mirror.root.clone(),
            capabilities: json!({
                "experimental": {
                    "serverStatusNotification": true,
                    // With these two a type comes with the definitions of its parts.
                    "hoverActions": true,
                    "commands": {"commands": ["rust-analyzer.gotoLocation"]},
                },
                "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
                // With this it computes diagnostics only when asked, which is never.
                "textDocument": {"diagnostic": {}},
            }),
            options,
            settings: Value::Null,
            language_id: |path| is_rust(path).then_some("rust"),
            patience: PATIENCE,
            stamps: mirror.stamps.clone(),
        };
        let server = Server::start(launch, &analysis.snapshot)?;
        let mut analyzer = Self { server, load, surroundings, library: engine.library };
        analyzer.settle()?;
        Ok(analyzer)
    }

    /// Brings it in step with `analysis`. False if it cannot serve `load` there. If it has loaded too little,
    /// `load` gains all that it had, so that two questions cannot make each other restart it.
    pub fn update(&mut self, mirror: &Mirror, analysis: &Analysis, load: &mut Load) -> Result<bool> {
        if self.load.layout != load.layout || !self.server.is_alive() {
            return Ok(false);
        }
        if !self.has_workspace() && self.load.alone != load.alone {
            return Ok(false);
        }
        if !load.workspaces.is_subset(&self.load.workspaces) || load.features > self.load.features {
            load.workspaces.append(&mut self.load.workspaces);
            load.features = load.features.max(self.load.features);
            load.alone = None;
            return Ok(false);
        }
        if self.server.shares_disk(&analysis.snapshot) {
            self.server.sync(&analysis.snapshot)?;
        } else if !self.catch_up(mirror, analysis)? {
            return Ok(false);
        }
        self.settle().map(|()| true)
    }

    /// Whether it has loaded more than one crate alone.
    pub fn has_workspace(&self) -> bool {
        self.load.alone.is_none()
    }

    /// The features that are on in a package.
    pub fn enabled(&self, package: &str) -> Option<&BTreeSet<String>> {
        self.surroundings.enabled(package)
    }

    /// The source folders of the dependencies and the standard library.
    pub fn libraries(&self) -> Vec<PathBuf> {
        let standard = ["core", "alloc", "std"].map(|name| self.library.join(name).join("src"));
        self.surroundings.dependencies.iter().flat_map(|it| it.sources.clone()).chain(standard).collect()
    }

    /// False if something changed on disk that it reads only when it starts.
    fn catch_up(&mut self, mirror: &Mirror, analysis: &Analysis) -> Result<bool> {
        // First, so that a cancellation while cargo runs leaves it as it was.
        let surroundings = EngineSurroundings::find(analysis, mirror, &self.load);
        analysis.snapshot.monitor().check()?;
        if !surroundings.is_ok_and(|now| now == self.surroundings) {
            return Ok(false);
        }
        for path in self.server.catch_up(&analysis.snapshot, mirror.stamps.clone())? {
            if feeds_build(analysis, &path)? || is_rust(&path) && analysis.snapshot.try_text(&path)?.is_none() {
                return Ok(false);
            }
            // It would read the file by itself too, but might answer first.
            if is_rust(&path) {
                self.server.open(&path)?;
            }
        }
        Ok(true)
    }

    /// Waits until it has read everything: before that, its answers are empty and no error.
    fn settle(&mut self) -> Result<()> {
        let connection = &mut self.server.connection;
        let status = connection.wait_for("experimental/serverStatus", |status| status["quiescent"] == true)?;
        tracing::debug!("rust-analyzer is ready: {status}");
        match status["message"].as_str().filter(|_| status["health"] == "error") {
            Some(message) => Err(connection.failure(&format!("cannot load the project: {message}"))),
            None => Ok(()),
        }
    }
}

fn options(engine: &AnalyzerEngine, mirror: &Mirror, workspaces: &BTreeSet<RelPath>, features: Features) -> Value {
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
        "hover": {"memoryLayout": {"enable": false}, "dropGlue": {"enable": false}, "links": {"enable": false}},
        "checkOnSave": false,
        "diagnostics": {"enable": false},
    })
}
