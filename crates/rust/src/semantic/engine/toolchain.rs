//! Finding a rust-analyzer with the standard library's sources.

use std::path::{Path, PathBuf};

use regraft_lsp::{engine_missing, path_from_variable, run};
use regraft_model::EngineStatus;
use regraft_plan::{RealPath, Result, Snapshot};

use super::install::{LIBRARY, installed};
use crate::semantic::{CompilerHost, offline};

const HINT: &str = "run `regraft engines install rust`";

pub(crate) struct AnalyzerEngine {
    pub program: PathBuf,
    version: String,
    /// The standard library's sources, without which the server gives partial answers and no warning.
    pub library: PathBuf,
}

impl AnalyzerEngine {
    /// The one that the environment names; else the pinned one in the cache, the toolchain's, or one on `PATH`.
    pub fn find(snapshot: &Snapshot, host: &CompilerHost, engines: &Path) -> Result<Self> {
        let homes: Vec<PathBuf> = installed(engines).into_iter().chain([host.sysroot.clone()]).collect();
        let programs = match path_from_variable("REGRAFT_RUST_ANALYZER") {
            Some(program) => vec![program],
            None => homes.iter().map(|home| home.join("bin/rust-analyzer")).chain(["rust-analyzer".into()]).collect(),
        };
        for program in &programs {
            // Being there is not enough: rustup leaves a proxy of this name even with nothing behind it.
            if let Ok(version) = run(offline(program, snapshot.root()).arg("--version"), snapshot.monitor())? {
                let version = version.split_whitespace().nth(1).unwrap_or_default().into();
                return Ok(Self { program: program.clone(), version, library: library(&homes)? });
            }
        }
        let message = match &programs[..] {
            [named] => format!("REGRAFT_RUST_ANALYZER names {}, which does not run", named.display()),
            _ => "rust-analyzer is missing".into(),
        };
        Err(engine_missing(message, HINT))
    }

    pub fn status(snapshot: &Snapshot, engines: &Path) -> EngineStatus {
        let (version, detail) = match CompilerHost::ask(snapshot).and_then(|host| Self::find(snapshot, &host, engines))
        {
            Ok(engine) => (Some(engine.version), engine.program.display().to_string()),
            Err(error) => (None, format!("{}; {}", error.message, error.hint)),
        };
        EngineStatus { name: "rust-analyzer".into(), version, detail }
    }
}

fn library(homes: &[PathBuf]) -> Result<PathBuf> {
    let mut folders =
        path_from_variable("RUST_SRC_PATH").into_iter().chain(homes.iter().map(|home| home.join(LIBRARY)));
    let found = folders.find(|folder| folder.join("core/src/lib.rs").is_file()).and_then(|it| it.real().ok());
    found.ok_or_else(|| engine_missing("the standard library's sources (rust-src) are missing", HINT))
}
