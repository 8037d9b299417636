//! What evaluating a piece of code does. Every operation and transform that drops, repeats or reorders code asks here.
//!
//! `walk` goes over the nodes that run at once, and passes over the bodies of functions. `calls` finds a callee in a
//! library's table, or has `bodies` look into the project's own function; any other call is unknown. `values` tells
//! strings and standard collections, whose methods are known, from everything else. `regions` sums up what runs between
//! two places.
//!
//! As minifiers do, it assumes that turning an object into a string or a number only reads it, and that no value is a
//! proxy. Reading a property is taken to run every getter of that name in the project.

mod bodies;
mod calls;
mod conversions;
mod evaluator;
mod regions;
mod values;
mod walk;

use evaluator::JsEvaluator;
use oxc_semantic::NodeId;
use regraft_model::effects::{Effects, Evaluating, Region};
use regraft_plan::{Result, Snapshot, Span};

use super::{TypeScript, project::JsProject};
use crate::syntax::Parsed;

impl Evaluating for TypeScript {
    fn effects(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Effects>> {
        let project = self.project(snapshot);
        project.each_span(spans, |parsed, span| {
            let nodes = parsed.nodes_in(span);
            let mut all = if nodes.is_empty() { Effects::unknown(span.clone()) } else { Effects::default() };
            nodes.into_iter().for_each(|node| all.add(project.effects(parsed, node)));
            all
        })
    }

    fn regions(&self, snapshot: &Snapshot, from: &Span, to: &[Span]) -> Result<Vec<Option<Region>>> {
        let project = self.project(snapshot);
        project.parse(&from.path, |parsed| regions::between(&project, parsed, from, to))
    }
}

impl JsProject {
    /// What evaluating `node` does, where it stands.
    pub fn effects(&self, parsed: &Parsed, node: NodeId) -> Effects {
        JsEvaluator::in_place(self, parsed, node).run(node)
    }

    /// What a top-level statement does to things outside its module. Loading other modules is left out.
    pub fn load_effects(&self, parsed: &Parsed, statement: NodeId) -> Effects {
        JsEvaluator::loading(self, parsed).run(statement)
    }
}
