//! Finding the units of a change: what differs between two trees, and so must run.

use std::{collections::HashSet, ops::Range};

use super::{
    BranchWay, PieceKind, Witness,
    align::{Aligned, align},
    leftovers::Leftovers,
    tokens::digest,
    tree::{BranchNode, CodeTree, FILE, PieceNode},
};

/// A piece or a branch, by its index in a tree.
#[derive(Clone, Copy)]
pub(super) struct NodeRef<'a> {
    pub tree: &'a CodeTree,
    pub id: usize,
}

impl<'a> NodeRef<'a> {
    pub fn piece(self) -> &'a PieceNode {
        &self.tree.pieces[self.id]
    }

    pub fn branch(self) -> &'a BranchNode {
        &self.tree.branches[self.id]
    }

    pub fn at(self, id: usize) -> Self {
        Self { id, ..self }
    }

    pub fn branches(self) -> impl Iterator<Item = Self> {
        self.piece().branches.iter().map(move |&id| self.at(id))
    }

    pub fn pieces(self) -> impl Iterator<Item = Self> {
        self.branch().pieces.iter().map(move |&id| self.at(id))
    }
}

/// A place of the changed tree that the tests must reach.
pub(super) struct Demand<'a> {
    pub tree: &'a CodeTree,
    /// Empty for a gap or a branch's entry.
    pub range: Range<usize>,
    pub witness: &'a Witness,
    /// What a reader is told if the tests do not reach it.
    pub complaint: &'static str,
    /// The piece whose own text changed, and the part of it that differs.
    pub changed: Option<(usize, Range<usize>)>,
}

#[derive(Default)]
pub(super) struct Comparer<'a> {
    pub demands: Vec<Demand<'a>>,
    pub excused: usize,
    pub leftovers: Leftovers<'a>,
}

impl<'a> Comparer<'a> {
    /// One side is missing for a file that is created or deleted.
    pub fn files(&mut self, old: Option<&'a CodeTree>, new: Option<&'a CodeTree>) {
        let whole = |tree| NodeRef { tree, id: FILE };
        match (old.map(whole), new.map(whole)) {
            (Some(old), Some(new)) if old.branch().whole != new.branch().whole => self.branches(old, new),
            (None, Some(new)) => self.leftovers.fresh.extend(new.pieces()),
            (Some(old), None) => {
                // Gate 2 has shown that nothing imports it.
                self.excused += 1;
                old.pieces().for_each(|piece| self.leftovers.lose(piece));
            }
            _ => self.excused += 1,
        }
    }

    fn branches(&mut self, old: NodeRef<'a>, new: NodeRef<'a>) {
        let split =
            |branch: NodeRef<'a>| -> (Vec<_>, Vec<_>) { branch.pieces().partition(|it| it.piece().piece.is_import()) };
        let ((old_imports, old_pieces), (new_imports, new_pieces)) = (split(old), split(new));
        self.imports(&old_imports, &new_imports, new);
        let keys = |pieces: &[NodeRef]| -> Vec<_> {
            let keys = |it: &PieceNode| {
                let name = it.piece.name.as_ref().map(|name| digest((name, &it.piece.kind)));
                // A definition with another name may have moved, which only the whole change can tell.
                [Some(it.whole), name, Some(it.own), name.is_none().then_some(it.shape)]
            };
            pieces.iter().map(|it| keys(it.piece())).collect()
        };
        for aligned in align(&keys(&old_pieces), &keys(&new_pieces)) {
            match aligned {
                Aligned::Pair(a, b) => self.pieces(old_pieces[a], new_pieces[b]),
                Aligned::Rest(gone, fresh) => {
                    let position =
                        new_pieces.get(fresh.end).map_or(new.branch().pieces.len(), |it| it.piece().position);
                    let (gone, fresh) = (&old_pieces[gone], &new_pieces[fresh]);
                    let is_replaced = fresh.iter().any(|it| {
                        matches!(it.piece().piece.witness, Witness::Mark(_)) && it.piece().piece.kind == PieceKind::Code
                    });
                    if !gone.is_empty() && !is_replaced {
                        self.leftovers.gaps.push((gone.into(), new, position));
                    }
                    gone.iter().for_each(|piece| self.leftovers.lose(*piece));
                    self.leftovers.fresh.extend(fresh);
                }
            }
        }
    }

    /// Imports are a set. One matters only where it changes the meaning of a name in code that has not changed.
    fn imports(&mut self, old: &[NodeRef<'a>], new: &[NodeRef<'a>], branch: NodeRef<'a>) {
        let digests = |imports: &[NodeRef]| -> HashSet<u64> { imports.iter().map(|it| it.piece().own).collect() };
        let name = |import: &NodeRef<'a>| import.piece().piece.name.as_deref().unwrap_or_default();
        let (had, has) = (digests(old), digests(new));
        let (was_bound, is_bound): (HashSet<_>, HashSet<_>) =
            (old.iter().map(name).collect(), new.iter().map(name).collect());
        for import in new.iter().filter(|it| !had.contains(&it.piece().own)) {
            let is_exported = matches!(import.piece().piece.kind, PieceKind::Import { is_exported: true, .. });
            let was_spelled = self.leftovers.earlier(import.tree).is_some_and(|tree| tree.spells(name(import)));
            if is_exported && was_bound.contains(name(import)) || was_spelled && import.tree.spells(name(import)) {
                self.demand_piece(*import, None);
            } else {
                self.excused += 1;
            }
        }
        for import in old.iter().filter(|it| !has.contains(&it.piece().own) && !is_bound.contains(name(it))) {
            if branch.tree.spells(name(import)) && !branch.tree.homes.contains_key(name(import)) {
                self.leftovers.gaps.push((vec![*import], branch, 0));
            } else {
                self.excused += 1;
            }
        }
    }

    pub fn pieces(&mut self, old: NodeRef<'a>, new: NodeRef<'a>) {
        let text = |it: NodeRef<'a>| &it.tree.text[it.piece().piece.range.clone()];
        if old.piece().whole == new.piece().whole || !new.piece().piece.is_live() {
            self.excused += usize::from(text(old) != text(new));
            return;
        }
        if old.piece().own != new.piece().own {
            self.demand_piece(new, Some(old));
        }
        self.insides(old, new);
    }

    pub fn insides(&mut self, old: NodeRef<'a>, new: NodeRef<'a>) {
        let (before, after): (Vec<_>, Vec<_>) = (old.branches().collect(), new.branches().collect());
        let keys = |branches: &[NodeRef]| -> Vec<_> {
            let keys = |it: &BranchNode| [it.whole, digest((it.branch.way, it.guard)), digest(it.branch.way)].map(Some);
            branches.iter().map(|it| keys(it.branch())).collect()
        };
        for aligned in align(&keys(&before), &keys(&after)) {
            match aligned {
                Aligned::Pair(a, b) if before[a].branch().whole == after[b].branch().whole => {}
                Aligned::Pair(a, b) => {
                    if before[a].branch().guard != after[b].branch().guard {
                        self.demand_entry(after[b]);
                    }
                    self.branches(before[a], after[b]);
                }
                Aligned::Rest(gone, fresh) => {
                    if !gone.is_empty() && old.piece().own == new.piece().own {
                        self.demand_piece(new, None);
                    }
                    before[gone].iter().flat_map(|it| it.pieces()).for_each(|piece| self.leftovers.lose(piece));
                    after[fresh].iter().for_each(|branch| self.add_branch(*branch));
                }
            }
        }
    }

    pub fn add_branch(&mut self, branch: NodeRef<'a>) {
        self.demand_entry(branch);
        self.leftovers.fresh.extend(branch.pieces());
    }

    pub fn demand_piece(&mut self, new: NodeRef<'a>, old: Option<NodeRef<'a>>) {
        let (tree, piece) = (new.tree, &new.piece().piece);
        let changed = Some((new.id, old.and_then(|old| difference(old, new)).unwrap_or(piece.range.clone())));
        let body = new.branches().find(|it| it.branch().branch.way == BranchWay::Body);
        self.demands.push(match body.filter(|_| piece.kind == PieceKind::Function) {
            Some(body) => {
                let (range, witness) =
                    (piece.range.start..body.branch().branch.range.start, tree.witness_at(body.id, 0));
                Demand { tree, range, witness, complaint: "no test calls it", changed }
            }
            None => {
                let (range, witness) = (piece.range.clone(), tree.witness_of(new.id));
                Demand { tree, range, witness, complaint: "no test runs it", changed }
            }
        });
    }

    fn demand_entry(&mut self, new: NodeRef<'a>) {
        let (tree, branch) = (new.tree, &new.branch().branch);
        let complaint = match branch.way {
            BranchWay::Always => return,
            BranchWay::Body => "no test calls it",
            BranchWay::Then => "no test makes this condition true",
            BranchWay::Else => "no test makes this condition false",
            BranchWay::Arm => "no test takes this branch",
        };
        let start = if branch.guard.is_empty() { branch.range.start } else { branch.guard.start };
        self.demands.push(Demand {
            tree,
            range: start..start,
            witness: tree.witness_at(new.id, 0),
            complaint,
            changed: None,
        });
    }
}

/// The range from the first to the last of a piece's own tokens that its earlier version lacks.
fn difference(old: NodeRef, new: NodeRef) -> Option<Range<usize>> {
    let (old, new) = (old.tree.own_tokens(old.id), new.tree.own_tokens(new.id));
    let head = old.iter().zip(&new).take_while(|(a, b)| a.value == b.value).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a.value == b.value).count();
    let differing = &new[head..new.len() - tail];
    Some(differing.first()?.range.start..differing.last()?.range.end)
}
