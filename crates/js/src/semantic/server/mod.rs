//! TypeScript 7's native binary: finding it, asking it as a language server, and running it as a compiler.

mod inquiry;
mod install;
pub(crate) mod probing;
mod settings;
pub(crate) mod version;
mod view;

use std::{
    path::PathBuf,
    process::Command,
    sync::{Mutex, PoisonError},
    time::Duration,
};

pub(crate) use inquiry::{Inquiry, ServerAnswer, ServerQuestion};
use regraft_lsp::{Inputs, Server, ServerLaunch, Unlisted, is_sound_after};
use regraft_plan::{RelPath, Result, Snapshot, Span};
use serde_json::json;

use crate::semantic::project::JsProject;

/// Loading a very large project is one request, during which the server says nothing.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) struct NativeEngine {
    /// The cache folder for engines.
    cache: PathBuf,
    running: Mutex<Option<RunningServer>>,
}

struct RunningServer {
    server: Server,
    /// Taking this walks `node_modules`, so the first server goes without: most processes run only one command.
    unlisted: Option<Unlisted>,
}

impl NativeEngine {
    pub fn new(cache: PathBuf) -> Self {
        Self { cache, running: Mutex::default() }
    }

    /// Lets `ask` put `questions` to the server, which is started at the first use and kept. It is not re-entrant.
    pub fn inquire<T>(
        &self,
        project: &JsProject,
        questions: &[ServerQuestion],
        ask: impl FnOnce(&mut Inquiry) -> Result<T>,
    ) -> Result<T> {
        let files = questions.iter().map(ServerQuestion::path);
        self.serve(project, files, |server| ask(&mut Inquiry::open(server, project, questions)?))
    }

    /// Lends the server, in step with `project` and ready to be asked about `files`.
    pub fn serve<'f, T>(
        &self,
        project: &JsProject,
        files: impl Iterator<Item = &'f RelPath>,
        ask: impl FnOnce(&mut Server) -> Result<T>,
    ) -> Result<T> {
        let mut kept = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let mut running = self.in_step(kept.take_if(|it| it.server.is_alive()), &project.snapshot)?;
        let shown = settings::show_without_base_url(&mut running.server, project, files);
        let answer = shown.and_then(|()| ask(&mut running.server));
        *kept = is_sound_after(&answer).then_some(running);
        answer
    }

    /// `kept` if it can be made to see `snapshot`, or else a new server.
    fn in_step(&self, kept: Option<RunningServer>, snapshot: &Snapshot) -> Result<RunningServer> {
        let Some(mut kept) = kept else { return Ok(RunningServer { server: self.start(snapshot)?, unlisted: None }) };
        if kept.server.shares_disk(snapshot) {
            kept.server.sync(snapshot)?;
            return Ok(kept);
        }
        let unlisted = Some(Unlisted::take(snapshot, &inputs(snapshot)));
        if unlisted == kept.unlisted {
            kept.server.catch_up(snapshot, snapshot.stamps())?;
            return Ok(kept);
        }
        drop(kept);
        Ok(RunningServer { server: self.start(snapshot)?, unlisted })
    }

    /// Where TypeScript says that each name is declared.
    pub fn definitions(&self, project: &JsProject, spans: &[Span]) -> Result<Vec<Vec<ServerAnswer>>> {
        let questions: Vec<ServerQuestion> = spans.iter().map(ServerQuestion::at).collect();
        self.inquire(project, &questions, |inquiry| inquiry.definitions(&Vec::from_iter(0..spans.len())))
    }

    fn start(&self, snapshot: &Snapshot) -> Result<Server> {
        let mut command = Command::new(self.require(snapshot)?);
        command.args(["--lsp", "--stdio"]);
        snapshot.monitor().step("Starting TypeScript");
        // Type acquisition would run npm.
        let settings = json!({
            "disableAutomaticTypeAcquisition": true,
            "tsserver": {"automaticTypeAcquisition": {"enabled": false}},
            "maximumHoverLength": 2000,
            "suggest": {"autoImports": false},
        });
        let launch = ServerLaunch {
            name: "TypeScript",
            command,
            root: snapshot.root().into(),
            capabilities: json!({
                "workspace": {"configuration": true},
                "textDocument": {"definition": {"linkSupport": true}},
            }),
            options: json!({"disablePushDiagnostics": true, "userPreferences": settings}),
            settings: json!({"js/ts": settings, "typescript": settings, "javascript": settings}),
            language_id,
            patience: PATIENCE,
            stamps: snapshot.stamps(),
        };
        Server::start(launch, snapshot)
    }
}

fn inputs(snapshot: &Snapshot) -> Inputs {
    Inputs {
        extensions: &["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "json"],
        manifest: "package.json",
        beside: snapshot.root().ancestors().skip(1).map(|folder| folder.join("node_modules")).collect(),
    }
}

fn language_id(path: &RelPath) -> Option<&'static str> {
    match path.extension() {
        "ts" | "mts" | "cts" => Some("typescript"),
        "tsx" => Some("typescriptreact"),
        "js" | "mjs" | "cjs" => Some("javascript"),
        "jsx" => Some("javascriptreact"),
        "json" => Some("json"),
        _ => None,
    }
}
