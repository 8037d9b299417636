//! Deciding all about a new function but its text.

use regraft_model::{
    effects::Effects,
    extract::{Awaiting, Destination, FlowId, Leaving, NewFunction, Selection, Step, VariableId},
    transform::{Obstacle, Outcome},
};
use regraft_plan::Result;

use super::{
    Extraction, check_pins,
    leaving::ways,
    passing::{Traffic, traffic},
    tracking::{Followed, INCOMING, Tracker},
};

/// The function of `selection` at the first of `destinations` where there can be one. It needs no engine.
pub(super) fn shape<'a>(
    name: &'a str,
    selection: &'a Selection<'a>,
    destinations: Vec<Destination>,
    kept: &[VariableId],
) -> Outcome<NewFunction<'a>> {
    check_pins(selection)?;
    if Tracker::new(selection, Followed::Awaits).in_function().entry == 0 {
        return Err(Obstacle::new("this code never runs"));
    }
    let mut attempts = destinations.into_iter().map(|destination| shape_at(name, selection, destination, kept));
    let best = attempts.next().unwrap_or_else(|| Err(Obstacle::new("there is no place for a function of this code")));
    best.or_else(|obstacle| attempts.find_map(Result::ok).ok_or(obstacle))
}

fn shape_at<'a>(
    name: &'a str,
    selection: &'a Selection<'a>,
    destination: Destination,
    kept: &[VariableId],
) -> Outcome<NewFunction<'a>> {
    let traffic = traffic(selection, &destination, kept)?;
    if let Some(output) = traffic.outputs.first().filter(|_| selection.has_value()) {
        return Err(Obstacle::new(format!(
            "it both gives a value and assigns `{}`, which is needed later",
            output.name
        )));
    }
    let ways = ways(selection, &traffic)?;
    let is_plain = ways.leaving == Leaving::Plainly && ways.ends.is_empty();
    let result = result(selection, &traffic).filter(|_| is_plain);
    let Traffic { inputs, outputs, mut locals, shared, .. } = traffic;
    locals.retain(|variable| result.is_none() || *variable != outputs[0].variable);
    Ok(NewFunction {
        name,
        selection,
        destination,
        inputs,
        outputs,
        locals,
        shared,
        leaving: ways.leaving,
        exits: ways.exits,
        ends: ways.ends,
        propagates: ways.propagates,
        falls_through: ways.falls_through,
        result,
        is_shared: false,
    })
}

/// The value of the last statement, if all that this does is to assign the only output.
fn result(selection: &Selection, traffic: &Traffic) -> Option<FlowId> {
    let (flow, [output]) = (selection.flow, &traffic.outputs[..]) else { return None };
    let value = flow.value_of(selection.last).filter(|_| flow.nodes[selection.last].step == Step::Assign)?;
    let targets = flow.nodes[value].end..flow.nodes[selection.last].end;
    let is_output = |node: &FlowId| flow.nodes[*node].step.variable() == Some(output.variable);
    let is_input = traffic.inputs.iter().any(|input| input.variable == output.variable);
    let reads_input = |node: &FlowId| is_input && flow.function_of(*node) < selection.first;
    let is_use = |node: &FlowId| !targets.contains(node) && !reads_input(node);
    let is_used = selection.nodes().filter(is_use).any(|node| is_output(&node));
    // A function takes its name from the variable that it is assigned to.
    (targets.clone().all(|node| is_output(&node)) && !is_used && !flow.nodes[value].step.is_closure()).then_some(value)
}

impl Extraction<'_> {
    /// `also` are returned besides what the code after `selection` needs.
    pub fn decide<'s>(&'s self, selection: &'s Selection<'s>, also: &[VariableId]) -> Result<Outcome<NewFunction<'s>>> {
        let snapshot = self.planner.snapshot;
        let destinations = match self.writer.destinations(snapshot, selection)? {
            Ok(destinations) => destinations,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let kept = self.writer.kept_alive(snapshot, selection)?.map(|kept| [&kept, also].concat());
        match kept.and_then(|kept| shape(self.name, selection, destinations, &kept)) {
            Ok(function) => Ok(self.check_timing(&function)?.map(|()| function)),
            refused => Ok(refused),
        }
    }

    /// Where awaiting the new function lets other code run, it parts the end of the selection from what follows.
    /// That is like a slower answer to the last `await`, unless the code on both sides touches shared state.
    fn check_timing(&self, function: &NewFunction) -> Result<Outcome<()>> {
        let (selection, flow) = (function.selection, function.flow());
        let last_await = selection.running().filter(|node| flow.nodes[*node].step == Step::Await).last();
        let (Some(awaiting), Some(last_await)) = (function.destination.awaiting, last_await) else { return Ok(Ok(())) };
        if self.planner.is_accepted(&flow.span(last_await)) || selection.ends_with(selection.function()) {
            return Ok(Ok(()));
        }
        // All that may run between the end of `from` and the end of the nodes from `within` on.
        let following = |from: FlowId, within: FlowId| -> Vec<FlowId> {
            let later = |node: FlowId| {
                let parent = flow.nodes[node].parent;
                let repeats = matches!(flow.nodes[parent].step, Step::Loop | Step::Endless);
                flow.children(parent).filter(move |sibling| *sibling > node || repeats)
            };
            flow.outward(from).take_while(|node| *node >= within).flat_map(later).collect()
        };
        let touches = |effects: Effects| effects.reads_shared || effects.writes_shared;
        if !touches(self.effects(flow, &following(selection.last, selection.function() + 1))?) {
            return Ok(Ok(()));
        }
        let paths = Tracker::new(selection, Followed::Awaits).alone();
        let host = flow.host_of(last_await).filter(|host| *host >= selection.first).unwrap_or(selection.first);
        let mut rest = following(host, selection.first);
        rest.retain(|node| selection.nodes().contains(node));
        let is_bare = host == last_await || flow.nodes[last_await].parent == host;
        let reason = match awaiting {
            _ if (paths.end | paths.exit) & INCOMING != 0 => "this does not always run, but the call would always wait",
            Awaiting::CountsTurns => "the code after the range would run a turn later, and this file counts turns",
            Awaiting::TakesATurn if !is_bare || touches(self.effects(flow, &rest)?) => {
                "other code could run between what follows this in the range, and what follows the range"
            }
            Awaiting::TakesATurn => return Ok(Ok(())),
        };
        Ok(Err(Obstacle::at(flow.span(last_await), format!("{reason}; accept that with --include"))))
    }
}
