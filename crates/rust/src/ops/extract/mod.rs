//! Rust's part of `extract`.
//!
//! rust-analyzer gives the types and says what each name and macro is. Its own `extract_function` is not used: it moves
//! what it could borrow, which drops a guard early, and misses writes through an index and a `return` in a macro.

mod access;
mod function;
mod homes;
mod lifetimes;
mod macros;
mod ownership;
mod results;
mod spelling;
mod variable;

use regraft_model::{
    extract::{Destination, Extracting, Flow, NewFunction, NewVariable, Selection, VariableId, Written},
    transform::Outcome,
};
use regraft_plan::{Draft, RelPath, Result, Snapshot};

use crate::semantic::{Oracle, Rust, RustEvaluator, flow_of};
use access::TypedCode;
use homes::Enclosure;

impl Extracting for Rust {
    fn flow(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Option<Flow>> {
        Ok(flow_of(&*self.parsed(snapshot, path)?))
    }

    fn destinations(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<Destination>>> {
        let enclosure = Enclosure::of(&*self.parsed(snapshot, &selection.flow.path)?, selection);
        Ok(enclosure.destination().map(|only| vec![only]))
    }

    fn kept_alive(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<VariableId>>> {
        self.with_types(snapshot, selection, |code| Ok(ownership::kept_alive(code)))
    }

    fn write_function(&self, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.with_types(draft.snapshot(), function.selection, |code| function::write(code, function, draft))
    }

    fn write_variable(&self, variable: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.with_types(draft.snapshot(), variable.value, |code| variable::local(code, variable, draft))
    }

    fn write_constant(&self, constant: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.with_types(draft.snapshot(), constant.value, |code| variable::constant(code, constant, draft))
    }
}

impl Rust {
    fn with_types<T>(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
        ask: impl FnOnce(&TypedCode) -> Result<T>,
    ) -> Result<T> {
        let analysis = self.analysis(snapshot)?;
        let oracle = Oracle::new(self, &analysis);
        let mut around = Enclosure::of(&*self.parsed(snapshot, &selection.flow.path)?, selection);
        around.edition = analysis.edition(&selection.flow.path);
        oracle.vouch(ask(&TypedCode { around, evaluator: RustEvaluator::new(&oracle) }))?
    }
}
