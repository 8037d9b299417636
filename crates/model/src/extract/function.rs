//! A function that is to be written, with all that has been decided about it.

use std::ops::Range;

use regraft_plan::lines;

use super::{Flow, FlowId, Selection, Step, TextEdits, VariableId};

/// A place where a new function could stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub home: FunctionHome,
    /// An offset there. The variables whose scope holds it need not be passed.
    pub at: usize,
    /// The part of the file that can call it. `None` if other files can too.
    pub reach: Option<Range<usize>>,
    /// The variable that a method is called on.
    pub receiver: Option<VariableId>,
    /// Each `await` lets other code run, even if its value is ready.
    pub awaiting: Option<Awaiting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaiting {
    TakesATurn,
    /// The same, in a file that shows that it relies on how many turns pass.
    CountsTurns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionHome {
    Free,
    Method,
    /// A closure, just before the code that it comes from.
    Nested,
}

pub struct NewFunction<'a> {
    pub name: &'a str,
    pub selection: &'a Selection<'a>,
    pub destination: Destination,
    pub inputs: Vec<PassedVariable>,
    pub outputs: Vec<PassedVariable>,
    /// Variables that it assigns and that are neither passed to it nor declared in it, so it needs its own.
    pub locals: Vec<VariableId>,
    /// Variables that it assigns where they are, since it can see them.
    pub shared: Vec<VariableId>,
    pub leaving: Leaving,
    /// The jumps of which the caller must be told.
    pub exits: Vec<FlowId>,
    /// The jumps that lead to where the selection ends anyway.
    pub ends: Vec<FlowId>,
    /// It passes errors on, which its caller must do too.
    pub propagates: bool,
    /// Whether its last statement can be followed by another.
    pub falls_through: bool,
    /// The value of its last statement, if that only assigns the one output and can be returned as it is.
    pub result: Option<FlowId>,
    /// Code in other modules will call it.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub struct PassedVariable {
    pub variable: VariableId,
    /// Its name in the function, which differs from the variable's at another copy of the code.
    pub name: String,
    /// The first read in the selection of the value that it comes in with.
    pub first_read: Option<FlowId>,
    pub is_assigned: bool,
    /// No declaration of it is left outside the selection.
    pub is_declared_inside: bool,
}

/// How the function tells its caller which way its code was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    /// There is only one way, and the caller goes on.
    Plainly,
    /// Its `return` statements stay as they are, and the caller returns what it gives.
    Returning,
    /// There is only one way, and the caller makes the jump.
    Jumping,
    /// It gives whether the caller must make the jump, and then the outputs.
    Flag,
    /// It gives the outputs, or nothing if the caller must make the jump.
    OutputsOrNothing,
    /// It gives the value that the caller must return, or nothing.
    ValueOrNothing,
    /// It gives that value or the outputs, and which of the two it is.
    ValueOrOutputs,
}

/// One way out of the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The caller goes on after the call.
    Through,
    Exit,
}

impl Leaving {
    /// Whether the function hands over the values of the jumps. Otherwise all are the same, and the caller writes it.
    pub fn carries_values(self) -> bool {
        matches!(self, Self::ValueOrNothing | Self::ValueOrOutputs)
    }
}

impl<'a> NewFunction<'a> {
    /// Stands for the value of a jump in the text that [`NewFunction::rewritten_jumps`] is given.
    pub const VALUE: &'static str = "\0";

    pub fn flow(&self) -> &'a Flow {
        self.selection.flow
    }

    pub fn awaits(&self) -> bool {
        self.selection.first_running(Step::Await).is_some()
    }

    pub fn yields(&self) -> bool {
        self.selection.first_running(Step::Yield).is_some()
    }

    /// The margin of the call.
    pub fn margin(&self) -> &'a str {
        lines::indent(&self.flow().text, self.selection.extent.start)
    }

    /// The caller's names for `passed`.
    pub fn callers_names(&self, passed: &[PassedVariable]) -> Vec<String> {
        passed.iter().map(|it| self.flow().name(it.variable).to_owned()).collect()
    }

    /// The jump that the caller makes, without its semicolon.
    pub fn jump(&self) -> &'a str {
        self.exits.first().map_or("", |exit| self.flow().source(*exit).trim_end_matches(';').trim_end())
    }

    /// The expressions whose values the exits return.
    pub fn exit_values(&self) -> impl Iterator<Item = Option<FlowId>> {
        self.exits.iter().map(|exit| self.flow().value_of(*exit))
    }

    /// A name for a variable of the caller's that only serves this call.
    pub fn temporary(&self, wanted: &str) -> String {
        let flow = self.flow();
        let outermost = flow.outward(self.selection.first).filter(|up| flow.nodes[*up].step.is_closure());
        let around = outermost.take_while(|up| *up != Flow::FILE).last().unwrap_or(Flow::FILE);
        let name = flow.unused_name(wanted, flow.nodes[around].range.clone());
        if name == self.name { format!("{name}_") } else { name }
    }

    /// The edits that make each jump the statement that `statement` gives, and the last assignment a `return` if its
    /// value is the result. `statement` is told the jump's value, if that is handed over, and writes it as
    /// [`NewFunction::VALUE`].
    pub fn rewritten_jumps(&self, statement: impl Fn(Ending, Option<FlowId>) -> String) -> TextEdits {
        let flow = self.flow();
        let ends = self.ends.iter().map(|end| (*end, Ending::Through, None));
        let exits = self.exits.iter().zip(self.exit_values()).filter(|_| self.leaving != Leaving::Returning);
        let exits = exits.map(|(exit, value)| (*exit, Ending::Exit, value.filter(|_| self.leaving.carries_values())));
        let result = self.result.map(|value| (self.selection.last, Ending::Through, Some(value)));
        let mut edits = Vec::new();
        for (jump, ending, value) in ends.chain(exits).chain(result) {
            let (whole, text) = (flow.nodes[jump].range.clone(), statement(ending, value));
            if let Some(needless) = self.as_last_statement(jump).filter(|_| text.trim_end_matches(';') == "return") {
                edits.push((needless, String::new()));
                continue;
            }
            match value.map(|value| &flow.nodes[value].enclosed).zip(text.split_once(Self::VALUE)) {
                Some((value, (before, after))) => {
                    edits.extend([(whole.start..value.start, before.into()), (value.end..whole.end, after.into())]);
                }
                None => edits.push((whole, text)),
            }
        }
        edits
    }

    /// The text from the statement before `jump` to its end, if it is the last of several and has no comment.
    fn as_last_statement(&self, jump: FlowId) -> Option<Range<usize>> {
        let (flow, last) = (self.flow(), self.selection.last);
        let before = flow.children(flow.nodes[last].parent).take_while(|it| *it < last).last()?;
        let text = flow.nodes[before].range.end..self.selection.extent.end;
        let is_last = flow.nodes[jump].range.start == flow.nodes[last].range.start && before >= self.selection.first;
        (is_last && !flow.comments.iter().any(|comment| text.contains(&comment.start))).then_some(text)
    }

    /// Whether a last statement must be added that gives the function's result.
    pub fn needs_ending(&self) -> bool {
        let gives_nothing = self.outputs.is_empty() && matches!(self.leaving, Leaving::Plainly | Leaving::Returning);
        self.falls_through && self.result.is_none() && !self.selection.has_value() && !gives_nothing
    }
}
