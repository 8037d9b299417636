//! Python's deprecated aliases.
//!
//! A function that is only called, or a method, gets a forwarder that warns. Anything else at the top level is served by the module's
//! `__getattr__`, which warns too and gives the very same object, so that `isinstance` and `except` go on working.

mod forwarders;
mod modules;
mod names;
mod served;

use regraft_model::{
    Definition,
    publishing::{Audience, Publishing, Renamed},
    relocate::{Moves, Transfer},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot};

use super::graph::public::PythonApi;
use crate::{
    edit::exports,
    semantic::{Python, names::is_exported},
};

impl Publishing for Python {
    fn audience(&self, snapshot: &Snapshot, symbol: &Definition) -> Result<Audience> {
        let (path, top) = (&symbol.span.path, symbol.names.first().map_or("", String::as_str));
        self.visit(snapshot, |program| {
            let is_hidden = |name: &String| name.starts_with('_') && !name.ends_with("__");
            if symbol.names.iter().any(is_hidden) && !exports::lists(program.module(path)?, symbol.name()) {
                return Ok(Audience::Module);
            }
            let api = PythonApi::of_published(program);
            let packages = path.ancestors().filter_map(|folder| folder.join("__init__.py").ok());
            for file in
                [path.clone()].into_iter().chain(packages).filter(|it| snapshot.lists(it) && api.is_open(program, it))
            {
                let module = program.module(&file)?;
                if is_exported(module, top) && program.global(module, top).is_some() {
                    return Ok(Audience::Public);
                }
            }
            Ok(Audience::Project)
        })
    }

    fn is_published_module(&self, snapshot: &Snapshot, path: &RelPath) -> Result<bool> {
        self.visit(snapshot, |program| Ok(PythonApi::of_published(program).is_open(program, path)))
    }

    fn keep_name(&self, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| names::keep(program, renamed, draft))
    }

    /// An import would load the destination along with the source, and could not warn.
    fn keeps_items_by_re_export(&self) -> bool {
        false
    }

    fn keep_items(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        let listed = self.visit(&transfer.snapshot, |program| {
            let source = program.module(&transfer.source)?;
            Ok(Vec::from_iter(transfer.names.iter().filter(|name| exports::lists(source, name))))
        })?;
        self.visit(draft.snapshot(), |program| modules::keep_items(program, transfer, &listed, draft))
    }

    fn keep_modules(&self, before: &Snapshot, moves: &Moves, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| modules::keep(program, before, moves, draft))
    }
}

/// The statement that warns whoever used `old`, at their own line. `warnings` is how the file spells that module.
fn warning(warnings: &str, old: &str, new: &str) -> String {
    format!("{warnings}.warn(\"{old} is deprecated; use {new}\", DeprecationWarning, stacklevel=2)")
}
