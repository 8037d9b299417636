//! A sketch as a tree of branches and pieces, each with digests by which it is compared.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    ops::Range,
    sync::{Arc, OnceLock},
};

use regraft_plan::{RelPath, Text};

use super::{
    Branch, MarkSpot, Marking, Piece, PieceKind, Witness,
    breaks::Break,
    sketch::MarkRegion,
    tokens::{SketchToken, digest, tokens},
};

/// The index of the branch that is the whole file.
pub(super) const FILE: usize = 0;

pub(super) struct CodeTree {
    pub path: RelPath,
    pub text: Arc<Text>,
    pub pieces: Vec<PieceNode>,
    pub branches: Vec<BranchNode>,
    pub logger: MarkSpot,
    pub doubts: Vec<(Range<usize>, &'static str)>,
    /// Sorted by their start.
    pub breaks: Vec<Break>,
    /// For each name of the file's top level, the module that defines it and its name there.
    pub homes: BTreeMap<String, (String, String)>,
    tokens: Vec<SketchToken>,
    words: OnceLock<HashSet<u64>>,
}

pub(super) struct PieceNode {
    pub piece: Piece,
    pub parent: usize,
    /// Its index among its parent's pieces.
    pub position: usize,
    pub branches: Vec<usize>,
    /// The digest of its tokens outside its branches.
    pub own: u64,
    /// The digest of all of it.
    pub whole: u64,
    /// The digest of its first token, which tells a loop from a condition.
    pub shape: u64,
}

pub(super) struct BranchNode {
    pub branch: Branch,
    pub owner: Option<usize>,
    pub pieces: Vec<usize>,
    pub guard: u64,
    pub whole: u64,
}

#[derive(Clone, Copy)]
enum SketchNodeId {
    Piece(usize),
    Branch(usize),
}

impl CodeTree {
    pub fn read(language: &dyn Marking, path: &RelPath, text: Arc<Text>) -> Option<Self> {
        let mut sketch = language.sketch(path, &text)?;
        sketch.breaks.sort_by_key(|it| it.range.start);
        let local = |word: &&str| ((*word).to_owned(), (path.to_string(), String::new()));
        sketch.imported.extend(sketch.local_words.iter().map(local));
        let mut tree = Self {
            path: path.clone(),
            text: text.clone(),
            pieces: Vec::new(),
            branches: Vec::new(),
            logger: sketch.logger,
            doubts: sketch.doubts,
            breaks: sketch.breaks,
            homes: sketch.imported,
            tokens: tokens(&text, sketch.lexemes),
            words: OnceLock::new(),
        };
        tree.nest(sketch.regions).into_iter().rev().for_each(|node| tree.sum_up(node));
        let top = tree.branches[FILE].pieces.iter().map(|&id| &tree.pieces[id].piece);
        let defined = top.filter(|piece| piece.is_live()).filter_map(|piece| piece.name.clone());
        let defined: Vec<_> = defined.map(|name| (name.clone(), (sketch.module.clone(), name))).collect();
        tree.homes.extend(defined);
        Some(tree)
    }

    /// Gives the nodes, each before those inside it.
    fn nest(&mut self, regions: Vec<MarkRegion>) -> Vec<SketchNodeId> {
        let mut nodes = Vec::new();
        for region in regions {
            nodes.push(match region {
                MarkRegion::Piece(piece) => {
                    let (range, branches) = (piece.range.clone(), Vec::new());
                    self.pieces.push(PieceNode {
                        piece,
                        parent: FILE,
                        position: 0,
                        branches,
                        own: 0,
                        whole: 0,
                        shape: 0,
                    });
                    (range, SketchNodeId::Piece(self.pieces.len() - 1))
                }
                MarkRegion::Branch(branch) => {
                    let range = branch.range.clone();
                    self.branches.push(BranchNode { branch, owner: None, pieces: Vec::new(), guard: 0, whole: 0 });
                    (range, SketchNodeId::Branch(self.branches.len() - 1))
                }
            });
        }
        nodes.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        // Each entry is the end of an enclosing node, with the innermost piece and branch at that node.
        let mut open: Vec<(usize, Option<usize>, usize)> = Vec::new();
        for (range, node) in &nodes {
            while open.pop_if(|(end, ..)| *end <= range.start).is_some() {}
            let (piece, branch) = open.last().map_or((None, FILE), |&(_, piece, branch)| (piece, branch));
            match *node {
                SketchNodeId::Piece(id) => {
                    (self.pieces[id].parent, self.pieces[id].position) = (branch, self.branches[branch].pieces.len());
                    self.branches[branch].pieces.push(id);
                    open.push((range.end, Some(id), branch));
                }
                SketchNodeId::Branch(id) => {
                    self.branches[id].owner = piece;
                    piece.into_iter().for_each(|piece| self.pieces[piece].branches.push(id));
                    open.push((range.end, piece, id));
                }
            }
        }
        // In the order of the language's walk, where a missing `else` comes after its `if`.
        self.pieces.iter_mut().for_each(|piece| piece.branches.sort_unstable());
        nodes.into_iter().map(|(_, node)| node).collect()
    }

    fn sum_up(&mut self, node: SketchNodeId) {
        match node {
            SketchNodeId::Piece(id) => {
                let (node, tokens) = (&self.pieces[id], self.own_tokens(id));
                let own = match node.piece.kind {
                    PieceKind::Inert => digest(&self.text[node.piece.range.clone()]),
                    PieceKind::Import { .. } => digest((&node.piece.name, &node.piece.kind)),
                    PieceKind::Code | PieceKind::Function => digest_of(tokens.iter().copied()),
                };
                let inner: Vec<u64> = node.branches.iter().map(|&branch| self.branches[branch].whole).collect();
                let shape = digest((&node.piece.kind, tokens.first().map(|token| token.value)));
                let node = &mut self.pieces[id];
                (node.own, node.whole, node.shape) = (own, digest((own, inner)), shape);
            }
            SketchNodeId::Branch(id) => {
                let node = &self.branches[id];
                let guard = digest_of(self.tokens[self.within(&node.branch.guard)].iter());
                let inner: Vec<u64> = node.pieces.iter().map(|&piece| self.pieces[piece].whole).collect();
                let node = &mut self.branches[id];
                (node.guard, node.whole) = (guard, digest((node.branch.way, guard, inner)));
            }
        }
    }

    /// The indices of the tokens that lie in `range`.
    fn within(&self, range: &Range<usize>) -> Range<usize> {
        let is_before =
            |token: &SketchToken| (token.range.start, Reverse(token.range.end)) < (range.start, Reverse(range.end));
        let start = self.tokens.partition_point(is_before);
        start..self.tokens.partition_point(|token| token.range.start < range.end).max(start)
    }

    pub fn all_tokens(&self, piece: usize) -> &[SketchToken] {
        &self.tokens[self.within(&self.pieces[piece].piece.range)]
    }

    /// The tokens of a piece that lie in none of its branches.
    pub fn own_tokens(&self, piece: usize) -> Vec<&SketchToken> {
        let (node, mut own) = (&self.pieces[piece], Vec::new());
        let mut holes: Vec<_> = node.branches.iter().map(|&id| self.within(&self.branches[id].branch.range)).collect();
        holes.retain(|hole| !hole.is_empty());
        holes.sort_by_key(|hole| hole.start);
        let Range { mut start, end } = self.within(&node.piece.range);
        for hole in holes.into_iter().chain(std::iter::once(end..end)) {
            own.extend(self.tokens.get(start..hole.start).unwrap_or_default());
            start = hole.end;
        }
        own
    }

    /// Whether code that runs spells `name`. Imports, types and comments do not count.
    pub fn spells(&self, name: &str) -> bool {
        let words = || {
            let live = (0..self.pieces.len()).filter(|&id| self.pieces[id].piece.is_live());
            live.flat_map(|id| self.own_tokens(id)).map(|token| token.value).collect()
        };
        self.words.get_or_init(words).contains(&digest(name))
    }

    /// What shows that control reached the piece at `position` of `branch`, or that branch's end.
    pub fn witness_at(&self, branch: usize, position: usize) -> &Witness {
        let node = &self.branches[branch];
        let mut later = node.pieces[position..].iter().map(|&id| &self.pieces[id].piece.witness);
        match (later.find(|witness| matches!(witness, Witness::Mark(_))), &node.branch.end, node.owner) {
            (Some(mark), ..) => mark,
            (None, Witness::Next, Some(owner)) => self.witness_of(owner),
            (None, end, _) => end,
        }
    }

    pub fn witness_of(&self, piece: usize) -> &Witness {
        let node = &self.pieces[piece];
        match &node.piece.witness {
            Witness::Next => self.witness_at(node.parent, node.position + 1),
            witness => witness,
        }
    }

    /// The name of the class or the like that holds a piece.
    pub fn owner_name(&self, piece: usize) -> Option<&str> {
        self.pieces[self.branches[self.pieces[piece].parent].owner?].piece.name.as_deref()
    }
}

impl Piece {
    pub(super) fn is_live(&self) -> bool {
        matches!(self.kind, PieceKind::Code | PieceKind::Function)
    }

    pub(super) fn is_import(&self) -> bool {
        matches!(self.kind, PieceKind::Import { .. })
    }
}

/// Tokens in order with their depths give back their tree. Depths count from the first, so that code can be indented.
fn digest_of<'a>(tokens: impl Iterator<Item = &'a SketchToken>) -> u64 {
    let mut tokens = tokens.peekable();
    let base = tokens.peek().map_or(0, |token| token.depth);
    digest(tokens.map(|token| (token.value, token.depth.wrapping_sub(base))).collect::<Vec<_>>())
}
