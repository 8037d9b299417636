//! The stubs that keep a retired address resolving. No reader follows a redirect, so each old anchor stays a unit.

use crate::{
    format::UnitExcerpt,
    outline::{SpecAnchor, UnitShape},
};

/// A stub for each of `anchors`, of which the first holds the others. `successor` gives an anchor's new address.
pub(crate) fn stubs(anchors: &[&SpecAnchor], successor: impl Fn(&SpecAnchor) -> String) -> UnitExcerpt {
    let notice = |anchor: &SpecAnchor| format!("<!-- RETIRED: superseded by {} -->", successor(anchor));
    let fact = |anchor: &&SpecAnchor| format!("- @fact:{} {} @status:spec/void", anchor.id, notice(anchor));
    let (section, facts) = match anchors {
        [first, rest @ ..] if matches!(first.shape, UnitShape::Section(_)) => {
            (Some(format!("# {} (retired) {{#{}}}\n\n{}", first.heading, first.id, notice(first))), rest)
        }
        all => (None, all),
    };
    let list = (!facts.is_empty()).then(|| facts.iter().map(fact).collect::<Vec<_>>().join("\n"));
    UnitExcerpt { markdown: section.into_iter().chain(list).collect::<Vec<_>>().join("\n\n"), xml: None }
}
