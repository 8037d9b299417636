//! Communities of definitions that use each other, by the Leiden algorithm.

use std::collections::BTreeMap;

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig, LeidenError};
use regraft_model::graph::Relation;
use regraft_plan::{Error, Result};

use super::nodes::GraphNodeId;

const SEED: u64 = 42;

/// How strongly a definition is tied to its type, or else to its file.
pub(super) const CONTAINMENT: f64 = 0.3;

pub(super) fn weight(relation: Relation) -> f64 {
    match relation {
        Relation::Call => 1.0,
        Relation::Inheritance => 0.8,
        Relation::Reference => 0.5,
        Relation::Import => 0.0,
    }
}

/// The community of each of `count` nodes. Of several ties between two nodes the strongest counts.
pub(super) fn communities(
    count: usize,
    ties: impl Iterator<Item = (GraphNodeId, GraphNodeId, f64)>,
) -> Result<Vec<usize>> {
    let mut strongest = BTreeMap::new();
    for (a, b, weight) in ties.filter(|(a, b, _)| a != b) {
        let known = strongest.entry((a.min(b), a.max(b))).or_insert(weight);
        *known = weight.max(*known);
    }
    let run = || -> Result<Vec<usize>, LeidenError> {
        let mut builder = GraphDataBuilder::new(count);
        for ((a, b), weight) in strongest {
            builder.add_edge(a, b, weight)?;
        }
        let found = Leiden::new(LeidenConfig::builder().seed(SEED).build()).run(&builder.build()?)?;
        Ok(found.partition.as_slice().to_vec())
    };
    run().map_err(|cause| Error::bug(format!("the search for communities failed: {cause}")))
}
