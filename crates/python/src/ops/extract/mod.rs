//! Python's part of `extract`.

mod annotations;
mod function;
mod homes;
mod results;
mod variable;

use std::ops::Range;

use regraft_model::{
    extract::{Destination, Extracting, Flow, NewFunction, NewVariable, Selection, VariableId, Written},
    transform::Outcome,
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};
use ruff_text_size::{TextRange, TextSize};

use crate::{
    semantic::Python,
    syntax::{flow_of, range_of},
};

impl Extracting for Python {
    fn flow(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Option<Flow>> {
        Ok(flow_of(path, snapshot.text(path)?))
    }

    fn destinations(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<Destination>>> {
        self.visit(snapshot, |program| Ok(homes::SelectionOrigin::of(program, selection)?.destinations()))
    }

    fn kept_alive(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<VariableId>>> {
        self.visit(snapshot, |program| Ok(Ok(homes::SelectionOrigin::of(program, selection)?.kept_alive())))
    }

    fn is_steady(&self, snapshot: &Snapshot, member: &Span) -> Result<bool> {
        self.visit(snapshot, |program| {
            Ok(variable::is_steady(program, program.module(&member.path)?, range_of(member)))
        })
    }

    fn write_function(&self, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.visit(draft.snapshot(), |program| {
            function::write(&homes::SelectionOrigin::of(program, function.selection)?, function, draft)
        })
    }

    fn write_variable(&self, variable: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.visit(draft.snapshot(), |program| {
            let origin = homes::SelectionOrigin::of(program, variable.value)?;
            Ok(origin.check_lookups().and_then(|()| variable::local(origin.module, variable)))
        })
    }

    fn write_constant(&self, constant: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>> {
        self.visit(draft.snapshot(), |program| {
            Ok(variable::constant(program.module(&constant.value.flow.path)?, constant))
        })
    }

    fn new_type_fault(&self, before: &Snapshot, after: &Snapshot, path: &RelPath) -> Result<Option<(Span, String)>> {
        let Some(old) = self.visit(before, |program| annotations::faults_if_typed(program, path))? else {
            return Ok(None);
        };
        let new = self.visit(after, |program| annotations::faults(program, path))?;
        let count = |all: &[annotations::TypeFault], rule: &str| all.iter().filter(|it| it.rule == rule).count();
        let mut added = new.iter().filter(|it| count(&new, &it.rule) > count(&old, &it.rule));
        let first = added.clone().find(|it| old.iter().all(|known| known.message != it.message)).or(added.next());
        Ok(first.map(|fault| (fault.place.clone(), fault.message.clone())))
    }
}

/// Source files are far smaller than 4 GiB, so offsets fit.
fn text_range(range: &Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}
