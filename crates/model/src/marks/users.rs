//! The code that stands for a constant or a type. Those never run, but code that spells their names does.

use std::collections::BTreeSet;

use regraft_plan::{Result, Snapshot};

use super::{BranchWay, MarkSpot, Marking, PieceKind, Witness, tokens::digest, tree::CodeTree};
use crate::is_test_path;

/// Each of these files is marked and so compiled again, and a name that many spell tells little.
const MOST_FILES: usize = 8;

/// The places of other files that spell `name`, with the trees of those files.
pub(super) fn users_elsewhere(
    language: &dyn Marking,
    after: &Snapshot,
    home: &CodeTree,
    name: &str,
) -> Result<Vec<(CodeTree, Vec<MarkSpot>)>> {
    let is_other = |path: &_| language.owns(path) && *path != home.path && !is_test_path(path);
    let mut found = Vec::new();
    for path in after.containing_any(&[name], is_other)?.into_iter().take(MOST_FILES) {
        let tree = CodeTree::read(language, &path, after.text(&path)?);
        // A file with a definition of its own means that one.
        let defines =
            |tree: &CodeTree| tree.pieces.iter().any(|it| it.piece.is_live() && it.piece.name.as_deref() == Some(name));
        found.extend(tree.filter(|tree| !defines(tree)).map(|tree| {
            let spots = users(&tree, name);
            (tree, spots)
        }));
    }
    Ok(found)
}

/// The places of one file that spell `name`, or the name of a constant that is made from it.
pub(super) fn users(tree: &CodeTree, name: &str) -> Vec<MarkSpot> {
    let (mut spots, mut seen, mut waiting) = (Vec::new(), BTreeSet::from([name]), vec![name]);
    while let Some(word) = waiting.pop().map(digest) {
        for (id, node) in tree.pieces.iter().enumerate().filter(|(_, node)| node.piece.is_live()) {
            if !tree.own_tokens(id).iter().any(|token| token.value == word) {
                continue;
            }
            let body = node.branches.iter().find(|&&branch| tree.branches[branch].branch.way == BranchWay::Body);
            let body = body.filter(|_| node.piece.kind == PieceKind::Function);
            match body.map_or_else(|| tree.witness_of(id), |&body| tree.witness_at(body, 0)) {
                Witness::Mark(spot) => spots.push(spot.clone()),
                Witness::Users => waiting.extend(node.piece.name.as_deref().filter(|name| seen.insert(name))),
                _ => {}
            }
        }
    }
    spots
}
