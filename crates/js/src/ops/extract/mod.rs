//! The language's part of `extract`.

mod annotations;
mod function;
mod homes;
mod results;
mod variable;

use regraft_model::{
    extract::{Destination, Extracting, Flow, NewFunction, NewVariable, Selection, VariableId, Written},
    transform::Outcome,
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{
    semantic::TypeScript,
    syntax::{flow::flow_of, parse},
};
use homes::Surroundings;

impl Extracting for TypeScript {
    fn flow(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Option<Flow>> {
        let text = snapshot.text(path)?;
        Ok(parse(path, &text, |parsed| flow_of(parsed, text.clone())))
    }

    fn destinations(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<Destination>>> {
        self.project(snapshot).parse(&selection.flow.path, |parsed| Surroundings::of(parsed, selection).destinations())
    }

    fn kept_alive(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<VariableId>>> {
        let project = self.project(snapshot);
        project.parse(&selection.flow.path, |parsed| {
            Ok(Surroundings::of(parsed, selection).seen_elsewhere(project.module_of(parsed).is_script))
        })
    }

    fn is_steady(&self, snapshot: &Snapshot, member: &Span) -> Result<bool> {
        variable::is_steady(&self.project(snapshot), member)
    }

    fn write_function(&self, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>> {
        let project = self.project(draft.snapshot());
        project.parse(&function.flow().path, |parsed| {
            function::write(self, &Surroundings::of(parsed, function.selection), function, draft)
        })?
    }

    fn write_variable(&self, variable: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        let project = self.project(draft.snapshot());
        project.parse(&variable.value.flow.path, |parsed| {
            variable::local(self, &Surroundings::of(parsed, variable.value), variable, draft)
        })?
    }

    fn write_constant(&self, constant: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        let project = self.project(draft.snapshot());
        project.parse(&constant.value.flow.path, |parsed| {
            variable::constant(&project, &Surroundings::of(parsed, constant.value), constant)
        })
    }
}
