//! Whether an expression may be evaluated earlier than where it stands: before its statement, or when its file loads.

use regraft_model::{
    effects::{Arrival, Effects, Raising},
    extract::{Flow, FlowForm, FlowId, Selection, Step, VariableId},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Result, Span};

use super::{
    Extraction,
    passing::{is_confined, owner},
};

/// What runs between the start of a statement and an expression in it, or in a later statement of its block.
struct HoistingWay {
    earlier: Vec<FlowId>,
    arrival: Arrival,
}

impl HoistingWay {
    fn between(flow: &Flow, host: FlowId, goal: FlowId) -> Self {
        let (mut earlier, mut arrival) = (Vec::new(), Arrival::Once);
        for node in flow.outward(goal).take_while(|node| *node > host) {
            let parent = flow.nodes[node].parent;
            let here = match flow.nodes[parent].step {
                Step::Closure(_) => Arrival::Later,
                Step::Loop | Step::Endless => Arrival::Repeatedly,
                Step::Choice | Step::Cases | Step::Catch { .. } | Step::Finally => Arrival::AtMostOnce,
                _ => Arrival::Once,
            };
            let runs_first = |sibling: &FlowId| *sibling >= host && (*sibling < node || here == Arrival::Repeatedly);
            earlier.extend(flow.children(parent).filter(runs_first));
            arrival = arrival.max(here);
        }
        let leaves = |node: FlowId| matches!(flow.nodes[node].step, Step::Jump(..) | Step::Raise);
        // A way out counts as an effect too, but the value may do something that must not happen if it is taken.
        if earlier.iter().any(|node| flow.subtree(*node).any(|it| leaves(it) && flow.nodes[it].form != FlowForm::Part))
        {
            arrival = arrival.max(Arrival::AtMostOnce);
        }
        Self { earlier, arrival }
    }
}

/// Whether an expression is the first that a variable stands for, or one that takes the value of an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstOrRepeated {
    First,
    Again,
}

impl Extraction<'_> {
    pub fn effects(&self, flow: &Flow, nodes: &[FlowId]) -> Result<Effects> {
        let mut all = Effects::default();
        let mut spans: Vec<Span> = Vec::new();
        for node in nodes {
            self.gather(flow, *node, &mut spans, &mut all)?;
        }
        let found = self.language.evaluating()?.effects(self.planner.snapshot, &spans)?;
        found.into_iter().for_each(|effects| all.add(effects));
        Ok(all)
    }

    /// Collects the code in `node` that the language is asked about, and adds what the tree itself shows to `known`.
    fn gather(&self, flow: &Flow, node: FlowId, spans: &mut Vec<Span>, known: &mut Effects) -> Result<()> {
        let (form, step) = (flow.nodes[node].form, flow.nodes[node].step);
        let is_code = form == FlowForm::Expression || form.is_statement();
        match step {
            Step::Literal => return Ok(()),
            Step::Member if self.writer.is_steady(self.planner.snapshot, &flow.span(node))? => {
                known.raising = known.raising.max(Raising::ByFault);
            }
            _ if is_code => {
                spans.push(flow.span(node));
                return Ok(());
            }
            Step::Closure(_) => return Ok(()),
            Step::Inspect | Step::Member => known.reads_shared = true,
            Step::Read(variable) => {
                let is_write = |it: &FlowId| flow.nodes[*it].step == Step::Write(variable);
                let mut writers = (0..flow.nodes.len()).filter(is_write).map(|it| flow.function_of(it));
                known.reads_shared |= flow.variables[variable].scope.is_none()
                    || writers.any(|function| function != flow.function_of(node));
            }
            Step::Compute | Step::Await | Step::Yield => known.add(Effects::unknown(flow.span(node))),
            Step::Jump(..) => known.raising = Raising::May,
            _ => {}
        }
        flow.children(node).try_for_each(|child| self.gather(flow, child, spans, known))
    }

    /// Whether a variable that is declared before `host` can stand for `value`.
    pub fn check_hoisting(&self, value: &Selection, host: FlowId, occurrence: FirstOrRepeated) -> Result<Outcome<()>> {
        let (flow, way) = (value.flow, HoistingWay::between(value.flow, host, value.first));
        if let Err(obstacle) = check_variables(value, host, &way) {
            return Ok(Err(obstacle));
        }
        let is_in_place = way.arrival == Arrival::Once && occurrence == FirstOrRepeated::First;
        let is_inert =
            |node: &FlowId| flow.subtree(*node).all(|it| matches!(flow.nodes[it].step, Step::Literal | Step::Sequence));
        if is_in_place && way.earlier.iter().all(is_inert) {
            return Ok(Ok(()));
        }
        let own = self.effects(flow, &[value.first])?;
        if let Err(obstacle) = check_count(&own, way.arrival, occurrence) {
            return Ok(Err(obstacle));
        }
        for earlier in way.earlier {
            let other = self.effects(flow, &[earlier])?;
            let is_noticed = own.raising != Raising::Never && other.changes_anything() && value.handler().is_some();
            let is_harmless = match occurrence {
                FirstOrRepeated::First => own.commutes_with(&other) && !is_noticed,
                // The first has raised by now, if it was going to.
                FirstOrRepeated::Again => Effects { raising: Raising::Never, ..own.clone() }.commutes_with(&other),
            };
            let is_accepted = || is_in_place && self.planner.is_accepted(&flow.span(earlier));
            if !is_harmless && !is_accepted() {
                let reason = "this runs first now, and one of the two may change what the other does";
                return Ok(Err(Obstacle::at(flow.span(earlier), reason)));
            }
        }
        Ok(Ok(()))
    }

    /// Whether `value` can be evaluated once, when its file loads. Gives the last statement that this must follow.
    pub fn check_constant(&self, value: &Selection) -> Result<Outcome<Option<FlowId>>> {
        let flow = value.flow;
        let top = |node: FlowId| flow.outward(node).filter(|up| flow.nodes[*up].form.is_statement()).last();
        let mut follows = None;
        for (node, variable) in free_variables(value) {
            let refuse = |reason: &str| Ok(Err(Obstacle::at(flow.span(node), reason)));
            if flow.variables[variable].scope.is_some() {
                return refuse("this variable is not there when the file loads");
            }
            let last = (0..flow.nodes.len()).rfind(|it| flow.nodes[*it].step == Step::Write(variable)).and_then(top);
            if last >= top(value.first) {
                return refuse("this gets its value only further down in the file");
            }
            follows = follows.max(last);
        }
        let own = self.effects(flow, &[value.first])?;
        let is_guarded = || {
            let host = flow.outward(value.first).take_while(|up| *up != value.function()).last();
            HoistingWay::between(flow, host.unwrap_or(value.first), value.first).arrival != Arrival::Once
        };
        let may_fail =
            own.raising == Raising::May || own.raising == Raising::ByFault && follows.is_some() && is_guarded();
        let checked = require(!own.changes_anything(), "it may do something, which would happen only once")
            .and(require(!own.makes_object, "each evaluation makes another object, where there would be only one"))
            .and(require(!own.reads_shared && own.reads.is_empty(), "it reads something that may change"))
            .and(require(!may_fail, "it may raise, which would happen when the file loads"));
        Ok(checked.map(|()| follows).map_err(|obstacle| Obstacle { place: own.unknown, ..obstacle }))
    }
}

/// The uses in `value` of variables that it does not bind itself.
fn free_variables<'a>(value: &'a Selection) -> impl Iterator<Item = (FlowId, VariableId)> + 'a {
    let variable = |node: FlowId| value.flow.nodes[node].step.variable().filter(|it| !is_confined(value, *it));
    value.nodes().filter_map(move |node| Some((node, variable(node)?)))
}

/// The variables of `value` must be there before `host`, and keep their values on the way.
fn check_variables(value: &Selection, host: FlowId, way: &HoistingWay) -> Outcome<()> {
    let (flow, start) = (value.flow, value.flow.nodes[host].range.start);
    let earlier = || way.earlier.iter().flat_map(|node| flow.subtree(*node));
    for (node, variable) in free_variables(value) {
        let is_read = flow.nodes[node].step == Step::Read(variable);
        let conflicts = |other: &FlowId| match flow.nodes[*other].step {
            Step::Read(it) => it == variable && !is_read,
            step => step.variable() == Some(variable),
        };
        let scope = flow.variables[variable].scope.as_ref();
        let is_inner = scope.is_some_and(|scope| scope.start > start) || owner(flow, variable, node) >= host;
        if let Some(place) = is_inner.then_some(node).or_else(|| earlier().find(conflicts)) {
            let reason = format!("`{}` does not have this value yet before the statement", flow.name(variable));
            return Err(Obstacle::at(flow.span(place), reason));
        }
    }
    Ok(())
}

fn check_count(value: &Effects, arrival: Arrival, occurrence: FirstOrRepeated) -> Outcome<()> {
    let how = match arrival {
        Arrival::Once => "",
        Arrival::AtMostOnce => "it is evaluated only under a condition",
        Arrival::Repeatedly => "it is evaluated again and again",
        Arrival::Later => "it is evaluated later, in a function",
    };
    let is_moved = arrival != Arrival::Once && occurrence == FirstOrRepeated::First;
    let is_harmless = !value.acts() && value.raising == Raising::Never && !value.hands_over;
    require(!is_moved || is_harmless, &format!("{how}, and may raise or do something"))?;
    let is_repeated = arrival >= Arrival::Repeatedly || occurrence == FirstOrRepeated::Again;
    require(!is_repeated || value.can_repeat(), "each evaluation does something or makes another object")?;
    let may_change = value.reads_shared || !value.reads.is_empty();
    require(arrival != Arrival::Later || !may_change, &format!("{how}, when what it reads may have changed"))
}
