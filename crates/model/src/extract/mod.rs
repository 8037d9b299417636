//! What `extract` asks of a language.
//!
//! The language gives facts: the [`Flow`] of a file, and the places where a new function could stand. The operation
//! decides from them what is passed, what is returned and how the code is left, and the language then writes that down.

mod flow;
mod function;
mod layout;

use std::ops::Range;

pub use flow::{Flow, FlowForm, FlowId, FlowNode, FlowVariable, JumpKind, Pin, Start, Step, Timing, VariableId};
pub use function::{Awaiting, Destination, Ending, FunctionHome, Leaving, NewFunction, PassedVariable};
pub use layout::{Braces, TextEdits};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{Language, transform::Outcome};

pub trait Extracting: Language {
    /// From syntax alone, so that an editor can ask at every move of the cursor. `None` if the file does not parse.
    fn flow(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Option<Flow>>;

    /// Where a function of the selected code could stand, the best place first. It starts no server. The obstacle is
    /// what ties the code to the function that it is in, such as a look at that function's variables by name.
    fn destinations(&self, snapshot: &Snapshot, selection: &Selection) -> Result<Outcome<Vec<Destination>>>;

    /// The variables that the selection assigns and that must outlive it although nothing in the file may read them:
    /// those that do something when they go, as a lock's guard does, and those that other files can read.
    fn kept_alive(&self, _: &Snapshot, _: &Selection) -> Result<Outcome<Vec<VariableId>>> {
        Ok(Ok(Vec::new()))
    }

    /// Whether the [`Step::Member`] at `member` gives the same whatever code runs first: it is a method, or a field
    /// that only constructors assign.
    fn is_steady(&self, _: &Snapshot, _member: &Span) -> Result<bool> {
        Ok(false)
    }

    /// Each of these three adds the imports that it needs to `draft`, and leaves the rest to the caller.
    fn write_function(&self, function: &NewFunction, draft: &mut Draft) -> Result<Outcome<Written>>;

    fn write_variable(&self, variable: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>>;

    /// For a constant, [`NewVariable::host`] is the last top-level statement that it must follow, if there is one.
    fn write_constant(&self, constant: &NewVariable, draft: &mut Draft) -> Result<Outcome<Written>>;

    /// The first place at which a type checker would find a fault in the file in `after` that it did not find in `before`, with
    /// its message. It is for a language whose gates let such faults pass.
    fn new_type_fault(&self, _before: &Snapshot, _after: &Snapshot, _: &RelPath) -> Result<Option<(Span, String)>> {
        Ok(None)
    }
}

/// One expression, or statements in a row.
#[derive(Clone)]
pub struct Selection<'a> {
    pub flow: &'a Flow,
    pub first: FlowId,
    pub last: FlowId,
    /// The text that is replaced: with the parentheses of an expression, or the comments that go with statements.
    pub extent: Range<usize>,
}

impl<'a> Selection<'a> {
    pub fn of(flow: &'a Flow, first: FlowId, last: FlowId) -> Self {
        Self { flow, first, last, extent: flow.nodes[first].enclosed.start..flow.nodes[last].enclosed.end }
    }

    pub fn nodes(&self) -> Range<FlowId> {
        self.first..self.flow.nodes[self.last].end
    }

    /// The nodes that run when it does, and not in a closure that it makes.
    pub fn running(&self) -> impl Iterator<Item = FlowId> {
        self.nodes().filter(|node| self.flow.function_of(*node) < self.first)
    }

    pub fn first_running(&self, step: Step) -> Option<FlowId> {
        self.running().find(|node| self.flow.nodes[*node].step == step)
    }

    /// The text of its code alone.
    pub fn range(&self) -> Range<usize> {
        self.flow.nodes[self.first].range.start..self.flow.nodes[self.last].range.end
    }

    pub fn span(&self) -> Span {
        Span::new(&self.flow.path, self.range())
    }

    pub fn is_expression(&self) -> bool {
        self.flow.nodes[self.first].form == FlowForm::Expression
    }

    /// Whether the code around it takes a value from it.
    pub fn has_value(&self) -> bool {
        self.is_expression() || self.flow.nodes[self.last].form == FlowForm::Tail
    }

    /// The function that it is in, or the file.
    pub fn function(&self) -> FlowId {
        self.flow.function_of(self.first)
    }

    /// Whether nothing runs between its end and the end of `target`.
    pub fn ends_with(&self, target: FlowId) -> bool {
        let flow = self.flow;
        flow.outward(self.last).take_while(|node| *node != target).all(|node| {
            let parent = flow.nodes[node].parent;
            let is_last = flow.nodes[node].end == flow.nodes[parent].end;
            match flow.nodes[parent].step {
                Step::Choice => true,
                Step::Sequence => is_last,
                Step::Closure(_) => is_last && parent == target,
                _ => false,
            }
        })
    }

    /// The innermost node of its own function that handles what it raises, or runs as that passes.
    pub fn handler(&self) -> Option<FlowId> {
        let (flow, function) = (self.flow, self.function());
        let is_guarded = |node: &FlowId| {
            let parent = flow.nodes[*node].parent;
            *node == parent + 1 && matches!(flow.nodes[parent].step, Step::Catch { .. } | Step::Finally)
        };
        flow.outward(self.first).take_while(|up| *up != function).find(is_guarded).map(|node| flow.nodes[node].parent)
    }
}

/// A variable or a constant that is to be written.
pub struct NewVariable<'a> {
    pub name: &'a str,
    pub value: &'a Selection<'a>,
    /// What it is declared before.
    pub host: Option<FlowId>,
    /// Code in other modules will use it.
    pub is_shared: bool,
}

/// The text of an extraction.
pub struct Written {
    /// What defines the new name.
    pub edits: TextEdits,
    /// What replaces the selection. Parentheses around an expression are the caller's job.
    pub replacement: String,
    /// The types and whatever else another use must agree in, without the names of variables.
    pub signature: String,
}

/// In a function that gives a `Result<Outcome<_>>`, what `?` is for the outcome: its value, or a return of its obstacle.
#[macro_export]
macro_rules! unless_refused {
    ($outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(obstacle) => return Ok(Err(obstacle)),
        }
    };
}
