//! The ways out of a selection, and how a function of it tells its caller which was taken.

use regraft_model::{
    extract::{FlowId, JumpKind, Leaving, Selection, Step},
    transform::{Obstacle, Outcome},
};

use super::{
    passing::Traffic,
    tracking::{Followed, Tracker},
};

pub(super) struct WaysOut {
    pub leaving: Leaving,
    pub exits: Vec<FlowId>,
    pub ends: Vec<FlowId>,
    pub propagates: bool,
    pub falls_through: bool,
}

pub(super) fn ways(selection: &Selection, traffic: &Traffic) -> Outcome<WaysOut> {
    let flow = selection.flow;
    let jump = |node: FlowId| match flow.nodes[node].step {
        Step::Jump(kind, target) if !selection.nodes().contains(&target) => Some((node, kind, target)),
        _ => None,
    };
    let all: Vec<_> = selection.running().filter_map(jump).collect();
    let falls_through = Tracker::new(selection, Followed::Awaits).alone().falls_through;
    let found = |leaving, exits, ends, propagates| Ok(WaysOut { leaving, exits, ends, propagates, falls_through });

    let (errors, jumps): (Vec<_>, Vec<_>) = all.iter().copied().partition(|it| it.1 == JumpKind::Propagate);
    let only_returns = !all.is_empty() && jumps.iter().all(|it| it.1 == JumpKind::Return);
    let gives_value = !errors.is_empty() && !falls_through
        || selection.has_value()
        || jumps.iter().any(|it| flow.value_of(it.0).is_some());
    let is_last = selection.ends_with(selection.function());
    if only_returns && traffic.outputs.is_empty() && gives_value && (!falls_through || is_last) {
        return found(Leaving::Returning, jumps.iter().map(|it| it.0).collect(), Vec::new(), false);
    }
    let is_end = |(node, _, target): &(FlowId, JumpKind, FlowId)| {
        flow.value_of(*node).is_none() && !selection.has_value() && selection.ends_with(*target)
    };
    let (ends, exits): (Vec<_>, Vec<_>) = jumps.into_iter().partition(is_end);
    let [ends, nodes] = [&ends, &exits].map(|jumps| jumps.iter().map(|it| it.0).collect::<Vec<_>>());
    let Some(&(first, kind, target)) = exits.first() else {
        return found(Leaving::Plainly, nodes, ends, !errors.is_empty());
    };

    let refuse = |node: FlowId, reason: &str| Err(Obstacle::at(flow.span(node), reason));
    if let Some(other) = exits.iter().find(|it| it.2 != target) {
        return refuse(other.0, "this leaves the range for another place than an earlier jump in it does");
    }
    if selection.has_value() && falls_through {
        return refuse(first, "this leaves code whose value is needed");
    }
    let is_constant = |node: &FlowId| {
        let is_literal = flow.value_of(*node).is_none_or(|value| flow.nodes[value].step == Step::Literal);
        is_literal && flow.value_of(*node).map(|it| flow.source(it)) == flow.value_of(first).map(|it| flow.source(it))
    };
    let leaving = match (nodes.iter().all(is_constant), traffic.outputs.is_empty()) {
        (true, _) if !falls_through && ends.is_empty() => Leaving::Jumping,
        (true, is_empty) if is_empty || traffic.returns_at_exits => Leaving::Flag,
        (true, _) => Leaving::OutputsOrNothing,
        (false, _) if kind != JumpKind::Return => return refuse(first, "this leaves a loop with a value"),
        (false, _) if traffic.returns_at_exits => {
            return refuse(first, "this returns a value, and code that runs after it needs variables of the range");
        }
        (false, true) => Leaving::ValueOrNothing,
        (false, false) => Leaving::ValueOrOutputs,
    };
    found(leaving, nodes, ends, !errors.is_empty())
}
