//! The user's compiler.

use std::{collections::BTreeSet, env, path::PathBuf};

use regraft_lsp::{engine_missing, run};
use regraft_plan::{Result, Snapshot};

use super::offline;
use crate::syntax::Atom;

/// What the project's compiler says of itself.
#[derive(Clone, PartialEq)]
pub(crate) struct CompilerHost {
    version: String,
    pub sysroot: PathBuf,
    pub triple: String,
    /// The `cfg` settings of a test build here, without features.
    pub settings: BTreeSet<Atom>,
}

impl CompilerHost {
    pub fn ask(snapshot: &Snapshot) -> Result<Self> {
        let rustc = |arguments: &[&str]| {
            let program = env::var_os("RUSTC").unwrap_or("rustc".into());
            run(offline(program, snapshot.root()).args(arguments), snapshot.monitor())?.map_err(|cause| {
                let hint = "install the Rust toolchain that the project builds with";
                engine_missing(format!("rustc does not work here: {cause}"), hint)
            })
        };
        let (version, printed) = (rustc(&["-vV"])?, rustc(&["--print=sysroot", "--print=cfg"])?);
        let triple = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default().into();
        let mut lines = printed.lines();
        let sysroot = lines.next().unwrap_or_default().into();
        let atom = |line: &str| match line.split_once('=') {
            Some((key, value)) => Atom { key: key.into(), value: Some(value.trim_matches('"').into()) },
            None => Atom::flag(line),
        };
        Ok(Self { version, sysroot, triple, settings: lines.chain(["test", "true"]).map(atom).collect() })
    }
}
