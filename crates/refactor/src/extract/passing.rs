//! Which variables a new function takes, which it gives back, and which it can do neither with.

use std::collections::BTreeMap;

use regraft_model::{
    extract::{Destination, Flow, FlowId, PassedVariable, Selection, Start, Step, Timing, VariableId},
    transform::{Obstacle, Outcome},
};

use super::tracking::{
    CAPTURED, Crossings, EMPTY, FlowState, Followed, INCOMING, JUMPED, RAISED, RESULT, SET, Tracker, UNBOUND, UNREAD,
    VALUES, runs_later,
};

/// What becomes of the variables that a selection uses, each list in the order of their declarations.
#[derive(Default)]
pub(super) struct Traffic {
    pub inputs: Vec<PassedVariable>,
    pub outputs: Vec<PassedVariable>,
    pub locals: Vec<VariableId>,
    pub shared: Vec<VariableId>,
    /// An output is read where a jump leads, so the outputs are returned there too.
    pub returns_at_exits: bool,
}

/// `kept` are returned even if nothing reads them.
pub(super) fn traffic(selection: &Selection, destination: &Destination, kept: &[VariableId]) -> Outcome<Traffic> {
    let first = traffic_with(selection, destination, kept, false)?;
    if first.returns_at_exits { traffic_with(selection, destination, kept, true) } else { Ok(first) }
}

fn traffic_with(selection: &Selection, to: &Destination, kept: &[VariableId], at_exits: bool) -> Outcome<Traffic> {
    let mut traffic = Traffic::default();
    for uses in VariableUses::all(selection) {
        let (variable, scope) = (uses.variable, &selection.flow.variables[uses.variable].scope);
        if is_confined(selection, variable) || Some(variable) == to.receiver {
            continue;
        }
        let is_in_view = scope.as_ref().is_none_or(|scope| scope.start < to.at && to.at < scope.end);
        let is_changed = uses.is_assigned() || uses.is_declared();
        let crossing = match is_in_view && !(is_changed && uses.owner == selection.function()) {
            true => None,
            false => match uses.crossing(kept.contains(&variable), at_exits) {
                Err(_) if is_in_view && !uses.is_declared() => None,
                crossing => Some(crossing?),
            },
        };
        let Some(crossing) = crossing else {
            traffic.shared.extend(is_changed.then_some(variable));
            continue;
        };
        let passed = PassedVariable {
            variable,
            name: uses.name().into(),
            first_read: crossing.first_read,
            is_assigned: uses.is_assigned(),
            is_declared_inside: uses.is_declared() && uses.first(&uses.outside, Step::Declare).is_none(),
        };
        traffic.inputs.extend(crossing.is_input.then(|| passed.clone()));
        traffic.outputs.extend(crossing.is_output.then_some(passed));
        traffic.locals.extend((!crossing.is_input && !uses.is_declared()).then_some(variable));
        traffic.returns_at_exits |= crossing.is_needed_at_exit;
    }
    Ok(traffic)
}

#[derive(Default)]
struct VariableCrossing {
    is_input: bool,
    is_output: bool,
    is_needed_at_exit: bool,
    first_read: Option<FlowId>,
}

/// All that is done with one variable that the selection uses.
struct VariableUses<'a> {
    selection: &'a Selection<'a>,
    variable: VariableId,
    /// The function that it belongs to.
    owner: FlowId,
    inside: Vec<FlowId>,
    outside: Vec<FlowId>,
}

impl<'a> VariableUses<'a> {
    fn all(selection: &'a Selection<'a>) -> Vec<Self> {
        let flow = selection.flow;
        let mut all: BTreeMap<VariableId, Self> = BTreeMap::new();
        for node in selection.nodes() {
            let Some(variable) = flow.nodes[node].step.variable() else { continue };
            let owner = || owner(flow, variable, node);
            let new = || Self { selection, variable, owner: owner(), inside: Vec::new(), outside: Vec::new() };
            all.entry(variable).or_insert_with(new).inside.push(node);
        }
        for node in (0..flow.nodes.len()).filter(|node| !selection.nodes().contains(node)) {
            if let Some(uses) = flow.nodes[node].step.variable().and_then(|variable| all.get_mut(&variable)) {
                uses.outside.push(node);
            }
        }
        let mut all: Vec<Self> = all.into_values().collect();
        all.sort_by_key(|uses| flow.variables[uses.variable].token.start);
        all
    }

    fn flow(&self) -> &'a Flow {
        self.selection.flow
    }

    fn name(&self) -> &'a str {
        self.flow().name(self.variable)
    }

    fn first(&self, nodes: &[FlowId], step: fn(VariableId) -> Step) -> Option<FlowId> {
        nodes.iter().copied().find(|node| self.flow().nodes[*node].step == step(self.variable))
    }

    fn is_assigned(&self) -> bool {
        self.first(&self.inside, Step::Write).or(self.first(&self.inside, Step::Unset)).is_some()
    }

    fn is_declared(&self) -> bool {
        self.first(&self.inside, Step::Declare).is_some()
    }

    /// Those of `nodes` that are in another function than the variable's own.
    fn in_closures(&self, nodes: &[FlowId]) -> Vec<FlowId> {
        nodes.iter().copied().filter(|node| self.flow().function_of(*node) != self.owner).collect()
    }

    /// Fails at `place`, if there is one. In `reason`, `{}` stands for the variable.
    fn forbid(&self, place: Option<FlowId>, reason: &str) -> Outcome<()> {
        let obstacle = |node| Obstacle::at(self.flow().span(node), reason.replace("{}", &format!("`{}`", self.name())));
        place.map_or(Ok(()), |node| Err(obstacle(node)))
    }

    fn track(&self) -> Tracker<'a> {
        Tracker::new(self.selection, Followed::Variable(self.variable))
    }

    fn crossing(&self, is_kept: bool, at_exits: bool) -> Outcome<VariableCrossing> {
        match self.flow().lends_variables {
            true => Ok(self.lent(is_kept)),
            false if self.owner == self.selection.function() => self.of_own(is_kept, at_exits),
            false => self.of_outer(),
        }
    }

    /// Where a function can assign its caller's variable, only one that has no value yet is returned.
    fn lent(&self, is_kept: bool) -> VariableCrossing {
        let is_own = self.owner == self.selection.function();
        let is_new = self.is_declared() || is_own && self.track().in_function().entry & VALUES == EMPTY;
        let is_output = is_new && (is_kept || !self.outside.is_empty());
        VariableCrossing { is_input: !is_new, is_output, ..VariableCrossing::default() }
    }

    /// A variable of a function further out can be passed if it cannot change while the copy is in use.
    fn of_outer(&self) -> Outcome<VariableCrossing> {
        let (flow, selection) = (self.flow(), self.selection);
        let written = self.first(&self.inside, Step::Write).or(self.first(&self.inside, Step::Unset));
        self.forbid(written, "this assigns {}, which belongs to an outer function")?;
        let writer = self.first(&self.in_closures(&self.outside), Step::Write);
        self.forbid(writer, "this may assign {} while the new function has a copy of it")?;

        let closure = flow
            .outward(selection.first)
            .find(|up| flow.nodes[*up].step.is_closure() && flow.function_of(*up) == self.owner);
        let closure = Selection::of(flow, closure.unwrap_or(selection.first), closure.unwrap_or(selection.first));
        let made = Tracker::new(&closure, Followed::Variable(self.variable)).trusting().in_function();
        let is_held = self.is_held();
        let suspends = selection.first_running(Step::Await).or(selection.first_running(Step::Yield)).is_some();
        let overwrite = made.overwrite.filter(|_| is_held || suspends);
        self.forbid(overwrite, "this may assign {} while the new function has a copy of it")?;
        let alone = self.track().alone();
        self.check_bound(made.entry, &alone)?;
        Ok(VariableCrossing { is_input: true, first_read: alone.first_read, ..VariableCrossing::default() })
    }

    /// Whether a closure that the selection makes has the variable, and may outlast it.
    fn is_held(&self) -> bool {
        self.inside.iter().any(|node| runs_later(self.flow(), *node, self.selection.first))
    }

    fn of_own(&self, is_kept: bool, at_exits: bool) -> Outcome<VariableCrossing> {
        let (flow, found) = (self.flow(), self.track().in_function());
        self.check_closures(&found)?;
        // Its declaration goes, so whatever still names it needs another.
        let is_orphaned = self.is_declared() && self.first(&self.outside, Step::Declare).is_none();
        let is_new = self.is_declared() && flow.variables[self.variable].start != Start::Empty;
        let early = self.outside.iter().copied().find(|node| is_new && *node < self.selection.first);
        self.forbid(early, "this uses {} ahead of its declaration in the range")?;

        let needs = |seen| {
            let is_output = is_kept || seen & (RESULT | JUMPED) != 0 || is_orphaned && !self.outside.is_empty();
            (is_output, is_output && (found.end | if at_exits { found.exit } else { 0 }) & INCOMING != 0)
        };
        let takes_value = found.first_read.is_some() || needs(found.seen).1;
        // What it takes may be what an earlier run of the selection assigned.
        let seen = found.seen | if takes_value && !is_new { found.entry } else { 0 };
        let (is_output, passes_through) = needs(seen);
        let is_input = !is_new && takes_value && found.entry & (SET | RESULT | JUMPED | RAISED) != 0;

        let written = self.first(&self.inside, Step::Write);
        let reason = "if an error follows this, the code that handles it reads the new value of {}";
        self.forbid(written.filter(|_| seen & RAISED != 0), reason)?;
        let deleted =
            self.first(&self.inside, Step::Unset).filter(|_| is_input && found.first_read.is_some() || is_output);
        self.forbid(deleted, "this deletes {}, which the caller would still have")?;
        let trusted = self.track().trusting().in_function();
        if is_input {
            self.check_bound(trusted.entry, &trusted)?;
        } else if passes_through && (is_new || found.entry & UNBOUND != 0) {
            let unassigned = (trusted.end | if at_exits { trusted.exit } else { 0 }) & INCOMING != 0;
            self.forbid(written.filter(|_| unassigned), "{} is needed later, and not every path assigns it")?;
        }
        Ok(VariableCrossing {
            is_input,
            is_output,
            is_needed_at_exit: seen & JUMPED != 0,
            first_read: found.first_read,
        })
    }

    /// A closure has the variable itself, and would not see what happens to a copy.
    fn check_closures(&self, found: &Crossings) -> Outcome<()> {
        let (flow, others) = (self.flow(), self.in_closures(&self.outside));
        let is_captured = found.entry & CAPTURED != 0 || others.iter().any(|node| self.may_run_early(*node));
        let is_held = self.is_held();
        let reader = others.first().copied().filter(|_| is_captured && self.is_assigned());
        self.forbid(reader, "this closure shares {} with the range, and would not see it change")?;
        let writer = self.first(&others, Step::Write).filter(|_| is_captured || is_held);
        self.forbid(writer, "this closure may assign {} while the new function has a copy of it")?;
        self.forbid(found.overwrite, "a closure that the range makes would not see this assignment of {}")?;
        let is_shared = !self.outside.is_empty() || flow.variables[self.variable].start == Start::Set;
        let inner_writer = self.first(&self.in_closures(&self.inside), Step::Write).filter(|_| is_shared);
        self.forbid(inner_writer, "this closure would assign only the new function's copy of {}")
    }

    /// Whether `node` is in a hoisted function that may be called before the selection ends.
    fn may_run_early(&self, node: FlowId) -> bool {
        let flow = self.flow();
        let hoisted = |node: FlowId| {
            let around = flow.outward(node).take_while(|up| *up != self.owner);
            around.filter(|up| flow.nodes[*up].step == Step::Closure(Timing::Hoisted)).last()
        };
        // Only a variable that the selection makes anew cannot be left over from an earlier round, or be exported.
        let is_new =
            self.is_declared() && flow.variables[self.variable].start == Start::Unbound && self.owner != Flow::FILE;
        let (mut waiting, mut seen) = (Vec::from_iter(hoisted(node)), Vec::new());
        while let Some(function) = waiting.pop() {
            seen.push(function);
            let extent = &flow.nodes[function].range;
            let inside = flow.variables.iter().enumerate().filter(|(_, it)| extent.contains(&it.token.start));
            let is_outer = |scope: &std::ops::Range<usize>| scope.start < extent.start;
            let name =
                inside.min_by_key(|(_, it)| it.token.start).filter(|(_, it)| it.scope.as_ref().is_some_and(is_outer));
            let Some((name, _)) = name.filter(|_| is_new) else { return true };
            for read in (0..flow.nodes.len()).filter(|it| flow.nodes[*it].step == Step::Read(name)) {
                if read < self.selection.nodes().end {
                    return true;
                }
                waiting.extend(hoisted(read).filter(|caller| !seen.contains(caller)));
            }
        }
        false
    }

    /// Passing a variable reads it. If it may have no value, that is harmless only where the first statement fails too.
    fn check_bound(&self, entry: FlowState, found: &Crossings) -> Outcome<()> {
        let is_in_first = |read: FlowId| self.flow().subtree(self.selection.first).contains(&read);
        let is_certain = (found.end | found.exit) & UNREAD == 0 && found.first_read.is_some_and(is_in_first);
        let place = self.inside.first().copied().filter(|_| entry & UNBOUND != 0 && !is_certain);
        self.forbid(place, "{} may have no value yet where the range starts, so it cannot be passed")
    }
}

/// The function to which `variable` belongs, given one of its uses.
pub(super) fn owner(flow: &Flow, variable: VariableId, used: FlowId) -> FlowId {
    let Some(scope) = &flow.variables[variable].scope else { return Flow::FILE };
    let holds = |up: &FlowId| {
        let node = &flow.nodes[*up];
        node.step.is_closure() && node.range.start <= scope.start && scope.end <= node.range.end
    };
    flow.outward(used).find(holds).unwrap_or(Flow::FILE)
}

/// Whether the selection holds the whole scope of `variable`.
pub(super) fn is_confined(selection: &Selection, variable: VariableId) -> bool {
    let (scope, range) = (selection.flow.variables[variable].scope.as_ref(), selection.range());
    scope.is_some_and(|scope| range.start <= scope.start && scope.end <= range.end)
}
