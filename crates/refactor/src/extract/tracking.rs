//! Following one variable along every path through its function, to see which values cross the edges of a selection.
//!
//! The state at each point is the set of places that the variable's value may have come from. A read inside the
//! selection that sees [`INCOMING`] needs a parameter, and a read anywhere that sees [`RESULT`] needs a return value.
//! Loops are walked until their states stop growing, so a value that the next round reads is found like any other.

use std::collections::{BTreeMap, HashMap};

use regraft_model::extract::{Flow, FlowId, Selection, Start, Step, Timing, VariableId};

/// A set of the flags below. It is empty where no path leads.
pub(super) type FlowState = u16;

pub(super) const UNBOUND: FlowState = 1;
/// Declared, and not assigned.
pub(super) const EMPTY: FlowState = 1 << 1;
/// Assigned outside the selection.
pub(super) const SET: FlowState = 1 << 2;
/// Inside the selection: still what it was on entry.
pub(super) const INCOMING: FlowState = 1 << 3;
/// Inside the selection: assigned since.
const WRITTEN: FlowState = 1 << 4;
/// Assigned by the selection, which was then left at its end, by a jump, or by an error.
pub(super) const RESULT: FlowState = 1 << 5;
pub(super) const JUMPED: FlowState = 1 << 6;
pub(super) const RAISED: FlowState = 1 << 7;
pub(super) const VALUES: FlowState = (1 << 8) - 1;
/// A closure outside the selection has the variable.
pub(super) const CAPTURED: FlowState = 1 << 8;
/// A closure that the selection made has it; and the same once the selection has been left.
const HELD: FlowState = 1 << 9;
const HELD_SINCE: FlowState = 1 << 10;
/// Inside the selection: not read yet.
pub(super) const UNREAD: FlowState = 1 << 11;

/// What a walk found.
#[derive(Default)]
pub(super) struct Crossings {
    /// The state on entering the selection, at its end, and at the jumps of which a caller must be told.
    pub entry: FlowState,
    pub end: FlowState,
    pub exit: FlowState,
    /// Whether the end of the selection's last statement is reached.
    pub falls_through: bool,
    /// All that the reads outside the selection see.
    pub seen: FlowState,
    pub first_read: Option<FlowId>,
    /// An assignment that a closure from an earlier run of the selection would see.
    pub overwrite: Option<FlowId>,
}

#[derive(Clone, Copy)]
pub(super) enum Followed {
    Variable(VariableId),
    /// As if each `await` assigned a variable.
    Awaits,
}

pub(super) struct Tracker<'a> {
    selection: &'a Selection<'a>,
    followed: Followed,
    /// Takes a doubtful handler for none.
    is_trusting: bool,
    is_inside: bool,
    /// The states in which the code that is being walked raises, and jumps to the end of each node.
    raised: FlowState,
    jumps: BTreeMap<FlowId, FlowState>,
    loops: HashMap<FlowId, FlowState>,
    found: Crossings,
}

impl<'a> Tracker<'a> {
    pub fn new(selection: &'a Selection<'a>, followed: Followed) -> Self {
        let (jumps, loops, found) = Default::default();
        Self { selection, followed, is_trusting: false, is_inside: false, raised: 0, jumps, loops, found }
    }

    pub fn trusting(self) -> Self {
        Self { is_trusting: true, ..self }
    }

    /// Walks the selection alone.
    pub fn alone(mut self) -> Crossings {
        self.selected(SET);
        self.found
    }

    /// Walks the function that holds the selection.
    pub fn in_function(mut self) -> Crossings {
        let (flow, function) = (self.flow(), self.selection.function());
        let variable = if let Followed::Variable(it) = self.followed { Some(&flow.variables[it]) } else { None };
        let start = match variable.map(|it| it.start) {
            Some(Start::Unbound) => UNBOUND,
            Some(Start::Empty) => EMPTY,
            _ => SET,
        };
        self.in_turn(flow.children(function), start);
        self.found
    }

    fn flow(&self) -> &'a Flow {
        self.selection.flow
    }

    fn follows(&self, variable: VariableId) -> bool {
        matches!(self.followed, Followed::Variable(followed) if followed == variable)
    }

    fn in_turn(&mut self, nodes: impl Iterator<Item = FlowId>, state: FlowState) -> FlowState {
        nodes.fold(state, |state, node| self.walk(node, state))
    }

    fn walk(&mut self, node: FlowId, state: FlowState) -> FlowState {
        if state == 0 {
            return 0;
        }
        if !self.is_inside && self.selection.nodes().contains(&node) {
            return if node == self.selection.first { self.selected(state) } else { state };
        }
        if self.flow().nodes[node].form.is_statement() {
            self.raised |= state;
        }
        self.step(node, state) | self.jumps.remove(&node).unwrap_or(0)
    }

    fn step(&mut self, node: FlowId, state: FlowState) -> FlowState {
        let flow = self.flow();
        let mut children = flow.children(node);
        match flow.nodes[node].step {
            Step::Sequence | Step::Assign | Step::Literal => self.in_turn(children, state),
            Step::Choice => children.fold(0, |any, child| any | self.walk(child, state)),
            Step::Cases => children.fold(0, |before, child| self.walk(child, before | state)),
            Step::Loop | Step::Endless => self.repeat(node, state),
            Step::Catch { is_doubtful } => {
                let outer = std::mem::take(&mut self.raised);
                let done = self.in_turn(children.next().into_iter(), state);
                let raised = self.raised | done;
                self.raised = raised | outer;
                let done = self.in_turn(children.next().into_iter(), done);
                done | if is_doubtful && self.is_trusting { 0 } else { self.in_turn(children, raised) }
            }
            Step::Finally => self.finally(node, state),
            Step::Closure(_) => self.closure(node, state),
            Step::Read(it) if self.follows(it) => self.read(node, state),
            Step::Write(it) if self.follows(it) => self.assign(node, state),
            Step::Declare(it) if self.follows(it) && flow.variables[it].start != Start::Empty => {
                // It is a new variable each time, unless a closure was made that names it ahead of its declaration.
                // One that an earlier run of the selection made has the variable of that run.
                let closures = match self.is_inside {
                    true => CAPTURED | HELD,
                    false if state & VALUES == UNBOUND => CAPTURED | HELD | HELD_SINCE,
                    false => 0,
                };
                EMPTY | state & (UNREAD | closures)
            }
            Step::Unset(it) if self.follows(it) => UNBOUND | state & !VALUES,
            Step::Known(it) if self.follows(it) && state & VALUES != UNBOUND => state & !UNBOUND,
            Step::Read(_) | Step::Write(_) | Step::Declare(_) | Step::Unset(_) | Step::Known(_) => state,
            Step::Jump(_, target) => {
                let state = self.in_turn(children, state);
                *self.jumps.entry(target).or_default() |= state;
                0
            }
            step @ (Step::Compute | Step::Member | Step::Inspect | Step::Raise | Step::Await | Step::Yield) => {
                let state = self.in_turn(children, state);
                self.raised |= state;
                match (step, self.followed) {
                    (Step::Raise, _) => 0,
                    (Step::Await, Followed::Awaits) if state != 0 => self.assign(node, state),
                    _ => state,
                }
            }
        }
    }

    fn read(&mut self, node: FlowId, state: FlowState) -> FlowState {
        if !self.is_inside {
            self.found.seen |= state;
        } else if state & INCOMING != 0 {
            self.found.first_read.get_or_insert(node);
        }
        state & !UNREAD
    }

    fn assign(&mut self, node: FlowId, state: FlowState) -> FlowState {
        if state & HELD_SINCE != 0 {
            self.found.overwrite.get_or_insert(node);
        }
        state & !VALUES | if self.is_inside { WRITTEN } else { SET }
    }

    /// Making a closure counts as a read of what it uses, though not as one that is sure to happen.
    fn closure(&mut self, node: FlowId, state: FlowState) -> FlowState {
        let flow = self.flow();
        let is_use = |inner: &FlowId| flow.nodes[*inner].step.variable().is_some_and(|it| self.follows(it));
        let Some(first) = flow.subtree(node).find(is_use) else { return state };
        let is_later = flow.subtree(node).filter(is_use).any(|used| runs_later(flow, used, node));
        self.read(first, state);
        match (is_later, self.is_inside) {
            (false, _) => state,
            (_, true) => state | HELD,
            (_, false) => state | CAPTURED,
        }
    }

    fn repeat(&mut self, node: FlowId, state: FlowState) -> FlowState {
        // What earlier rounds of an outer loop found is kept, so that nested loops are not walked exponentially often.
        let mut start = state | self.loops.get(&node).copied().unwrap_or(0);
        loop {
            self.raised |= start;
            let mut children = self.flow().children(node);
            let tested = self.in_turn(children.next().into_iter(), start);
            let again = start | self.in_turn(children, tested);
            if again == start {
                self.loops.insert(node, start);
                return if self.flow().nodes[node].step == Step::Loop { tested } else { 0 };
            }
            start = again;
        }
    }

    fn finally(&mut self, node: FlowId, state: FlowState) -> FlowState {
        let (body, last) = (node + 1, self.flow().nodes[node + 1].end);
        let (outer_raised, outer_jumps) = (std::mem::take(&mut self.raised), std::mem::take(&mut self.jumps));
        let done = self.walk(body, state);
        let raised = std::mem::replace(&mut self.raised, outer_raised);
        for (target, state) in std::mem::replace(&mut self.jumps, outer_jumps) {
            let state = self.walk(last, state);
            *self.jumps.entry(target).or_default() |= state;
        }
        let raised = self.walk(last, raised);
        self.raised |= raised;
        self.walk(last, done)
    }

    fn selected(&mut self, state: FlowState) -> FlowState {
        let (selection, flow) = (self.selection, self.flow());
        self.found.entry |= state;
        let (outer_raised, outer_jumps) = (std::mem::take(&mut self.raised), std::mem::take(&mut self.jumps));
        self.is_inside = true;
        let run = flow.children(flow.nodes[selection.first].parent).filter(|it| selection.nodes().contains(it));
        let end = self.in_turn(run, INCOMING | UNREAD | state & (CAPTURED | HELD_SINCE));
        self.is_inside = false;

        let left = |inside: FlowState, mark: FlowState| {
            let follows = |flag: FlowState, then: FlowState| if inside & flag != 0 { then } else { 0 };
            inside & (UNBOUND | EMPTY | CAPTURED | HELD_SINCE)
                | follows(INCOMING, state & VALUES)
                | follows(WRITTEN, mark)
                | follows(HELD, HELD_SINCE)
        };
        self.raised = outer_raised | left(self.raised, RAISED);
        for (target, inside) in std::mem::replace(&mut self.jumps, outer_jumps) {
            let is_end = selection.ends_with(target);
            *if is_end { &mut self.found.end } else { &mut self.found.exit } |= inside;
            *self.jumps.entry(target).or_default() |= left(inside, if is_end { RESULT } else { JUMPED });
        }
        self.found.end |= end;
        self.found.falls_through |= end != 0;
        left(end, RESULT)
    }
}

/// Whether `node` lies in a closure that may outlast the code which makes it, looking no further out than `from`.
pub(super) fn runs_later(flow: &Flow, node: FlowId, from: FlowId) -> bool {
    let mut around = flow.outward(node).take_while(|up| *up >= from);
    around.any(|up| matches!(flow.nodes[up].step, Step::Closure(Timing::Later | Timing::Hoisted)))
}
