//! Finding code that is equal up to the names of its variables, its layout and its comments.

use std::{mem::discriminant, ops::Range};

use regraft_model::extract::{Flow, FlowForm, FlowId, Pin, Selection, VariableId};
use regraft_plan::Hash;

use super::range::run_from;

/// What two pieces of code share if they are equal.
pub(super) struct CodeLikeness {
    pub digest: Hash,
    /// The variables of functions, in the order in which it first names them. Equal code has its own in their places.
    pub variables: Vec<VariableId>,
}

impl CodeLikeness {
    pub fn of(selection: &Selection) -> Self {
        let flow = selection.flow;
        let local = |node: FlowId| {
            let variable = flow.nodes[node].step.variable().filter(|it| flow.variables[*it].scope.is_some())?;
            (flow.source(node).trim_start_matches("r#") == flow.name(variable)).then_some((node, variable))
        };
        let mut names: Vec<(FlowId, VariableId)> = selection.nodes().filter_map(local).collect();
        names.sort_by_key(|(node, _)| flow.nodes[*node].range.start);
        names.dedup_by_key(|(node, _)| flow.nodes[*node].range.start);

        let (mut text, mut variables, mut copied) = (String::new(), Vec::new(), selection.range().start);
        for (node, variable) in names {
            let node = &flow.nodes[node];
            let is_spelled = matches!(node.pinned, Some(Pin::Spelling | Pin::Throughout(_)));
            push_code(flow, copied..if is_spelled { node.range.end } else { node.range.start }, &mut text);
            if !variables.contains(&variable) {
                variables.push(variable);
            }
            text.push_str(&format!("\0{}\0", variables.iter().take_while(|it| **it != variable).count()));
            copied = node.range.end;
        }
        push_code(flow, copied..selection.range().end, &mut text);
        // Where white space gives the code its shape, the text without it does not tell all.
        let shape = selection.nodes().map(|node| format!("{} ", flow.nodes[node].end - node)).collect();
        Self { digest: Hash::of_parts([text, shape]), variables }
    }
}

/// Adds the text of `range` without its comments, and without white space other than in strings.
fn push_code(flow: &Flow, range: Range<usize>, into: &mut String) {
    let holds = |ranges: &[Range<usize>], at: usize| {
        ranges.get(ranges.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at)
    };
    let counts = |(at, c): &(usize, char)| match c.is_whitespace() {
        true => holds(&flow.strings, range.start + at),
        false => !holds(&flow.comments, range.start + at),
    };
    into.extend(flow.text[range.clone()].char_indices().filter(counts).map(|(_, c)| c));
}

/// The code in `flow` that is equal to `original`, in order. None overlaps it or another.
pub(super) fn copies<'a>(original: &Selection, flow: &'a Flow) -> Vec<(Selection<'a>, CodeLikeness)> {
    let (digest, model) = (CodeLikeness::of(original).digest, &original.flow.nodes[original.first]);
    let count = run_from(original.flow, original.first).take_while(|node| *node <= original.last).count();
    let mut found: Vec<(Selection, CodeLikeness)> = Vec::new();
    for first in 0..flow.nodes.len() {
        let node = &flow.nodes[first];
        if node.form != model.form || discriminant(&node.step) != discriminant(&model.step) {
            continue;
        }
        let last = if node.form == FlowForm::Expression { Some(first) } else { run_from(flow, first).nth(count - 1) };
        let Some(copy) = last.map(|last| Selection::of(flow, first, last)) else { continue };
        let overlaps = |other: &Selection| {
            other.flow.path == flow.path && other.first < copy.nodes().end && first < other.nodes().end
        };
        let is_apart = !overlaps(original) && !found.last().is_some_and(|(other, _)| overlaps(other));
        if is_apart && copy.nodes().len() == original.nodes().len() {
            let likeness = CodeLikeness::of(&copy);
            found.extend((likeness.digest == digest).then_some((copy, likeness)));
        }
    }
    found
}
