//! The graph's nodes: one for each definition, and one for the top level of each file.

use std::{collections::HashMap, ops::Range};

use regraft_model::{
    Definition, Kind,
    graph::{GraphItem, Standing, Unit},
    is_test_path, lists,
};
use regraft_plan::{RelPath, Snapshot, Span};

use super::Symbol;

pub(super) type GraphNodeId = usize;

#[derive(Clone)]
pub(super) struct Node {
    pub path: RelPath,
    pub language: &'static str,
    /// Overloads, accessors and twins, in order. Empty for the top level of a file.
    pub definitions: Vec<Definition>,
    pub owner: Option<GraphNodeId>,
    pub standing: Standing,
    pub is_private: bool,
}

impl Node {
    pub fn is_file(&self) -> bool {
        self.definitions.is_empty()
    }

    pub fn name(&self) -> &str {
        self.definitions.first().map_or("", Definition::name)
    }

    pub fn kind(&self) -> Kind {
        self.definitions.first().map_or(Kind::Module, |first| first.kind)
    }

    pub fn is_member(&self) -> bool {
        self.owner.is_some() || self.kind().is_member()
    }

    pub fn is_test(&self) -> bool {
        self.standing >= Standing::TestSupport
    }

    /// What to add to any advice about it.
    pub fn caveat(&self) -> &'static str {
        if self.standing == Standing::Importable { "; it is not public API, but users can import it" } else { "" }
    }

    pub fn target(&self) -> String {
        self.definitions.first().map_or_else(|| self.path.to_string(), Definition::target)
    }

    pub fn symbol(&self, snapshot: &Snapshot) -> Symbol {
        let (Some(first), Some(last)) = (self.definitions.first(), self.definitions.last()) else {
            let length = snapshot.text(&self.path).map_or(0, |text| text.trim_end().len());
            let (span, extent) = (Span::new(&self.path, 0..0), Span::new(&self.path, 0..length));
            let whole = Definition { names: vec![self.path.file_name().into()], kind: Kind::Module, span, extent };
            return Symbol { target: self.target(), ..Symbol::of(snapshot, &whole, self.language) };
        };
        // Overloads follow each other. Twins that lie apart are given by the first alone.
        let adjoin = |pair: &[Definition]| {
            let gap = pair[0].extent.end..pair[1].extent.start;
            snapshot.text(&self.path).is_ok_and(|text| text.get(gap).is_some_and(|gap| gap.trim().is_empty()))
        };
        let end = if self.definitions.windows(2).all(adjoin) { last.extent.end } else { first.extent.end };
        let whole = Definition { extent: Span { end, ..first.extent.clone() }, ..first.clone() };
        Symbol::of(snapshot, &whole, self.language)
    }
}

impl Symbol {
    pub(super) fn of(snapshot: &Snapshot, definition: &Definition, language: &'static str) -> Self {
        let (place, extent) = (snapshot.place(&definition.span), &definition.extent);
        Self {
            target: definition.target(),
            name: definition.qualified_name(),
            kind: definition.kind,
            line: place.line,
            column: place.column,
            start_line: snapshot.place(extent).line,
            end_line: snapshot.place(&Span::new(&extent.path, extent.end..extent.end)).line,
            path: place.path,
            language: language.into(),
        }
    }
}

/// Where the nodes of one file are.
#[derive(Clone)]
struct NodeLayout {
    top: GraphNodeId,
    /// Sorted by start, and of two that start together the outer first.
    extents: Vec<Extent>,
}

#[derive(Clone)]
struct Extent {
    range: Range<usize>,
    node: GraphNodeId,
    /// The index of the extent around it.
    outer: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct GraphNodes {
    pub all: Vec<Node>,
    files: HashMap<RelPath, NodeLayout>,
    tokens: HashMap<Span, GraphNodeId>,
}

impl GraphNodes {
    /// Takes the items out of `units`.
    pub fn of(snapshot: &Snapshot, units: &mut [(&'static str, Unit)]) -> Self {
        let (mut nodes, mut owners) = (Self::default(), Vec::new());
        for (language, unit) in units.iter_mut() {
            nodes.add_unit(snapshot, language, unit, &mut owners);
        }
        for (member, owner) in owners {
            nodes.all[member].owner = nodes.tokens.get(&owner).copied().filter(|owner| *owner != member);
        }
        for (_, unit) in units {
            let annexes = unit.annexes.drain(..);
            let annexes = annexes.filter_map(|(range, of)| Some((range, *nodes.tokens.get(&of)?)));
            if let Some(layout) = nodes.files.get_mut(&unit.path) {
                layout.extents.extend(annexes.map(|(range, node)| Extent { range, node, outer: None }));
                layout.nest();
            }
        }
        nodes
    }

    fn add_unit(
        &mut self,
        snapshot: &Snapshot,
        language: &'static str,
        unit: &mut Unit,
        owners: &mut Vec<(GraphNodeId, Span)>,
    ) {
        let least = match () {
            () if is_test_path(&unit.path) => Standing::TestSupport,
            () if unit.is_broken || is_kept_whole(snapshot, &unit.path) => Standing::Entry,
            () => Standing::Ordinary,
        };
        let (top, mut named, mut extents) = (self.add_file(&unit.path, language), HashMap::new(), Vec::new());
        for GraphItem { definition, owner, standing, is_private } in unit.items.drain(..) {
            let id = *named.entry(definition.names.clone()).or_insert_with(|| {
                let (path, definitions) = (unit.path.clone(), Vec::new());
                self.all.push(Node { path, language, definitions, owner: None, standing: least, is_private });
                self.all.len() - 1
            });
            self.tokens.insert(definition.span.clone(), id);
            extents.push(Extent { range: definition.extent.range(), node: id, outer: None });
            owners.extend(owner.map(|owner| (id, owner)));
            let node = &mut self.all[id];
            // A definition that the program has too is not the tests' own, whatever its twin for the tests is.
            let twin_decides =
                least == Standing::Ordinary && !node.is_file() && node.is_test() != (standing >= Standing::TestSupport);
            node.standing = if twin_decides { Standing::Entry } else { node.standing.max(standing) };
            node.is_private &= is_private;
            node.definitions.push(definition);
        }
        self.files.insert(unit.path.clone(), NodeLayout { top, extents });
    }

    /// Adds the top level of a file.
    pub fn add_file(&mut self, path: &RelPath, language: &'static str) -> GraphNodeId {
        let standing = if is_test_path(path) { Standing::TestSupport } else { Standing::Entry };
        let (top, definitions) = (self.all.len(), Vec::new());
        self.all.push(Node { path: path.clone(), language, definitions, owner: None, standing, is_private: true });
        self.files.insert(path.clone(), NodeLayout { top, extents: Vec::new() });
        top
    }

    pub fn top_of(&self, path: &RelPath) -> Option<GraphNodeId> {
        self.files.get(path).map(|layout| layout.top)
    }

    /// The node that has `token` as a name.
    pub fn named_by(&self, token: &Span) -> Option<GraphNodeId> {
        self.tokens.get(token).copied()
    }

    /// The innermost node around `offset`.
    pub fn holding(&self, path: &RelPath, offset: usize) -> Option<GraphNodeId> {
        let NodeLayout { top, extents } = self.files.get(path)?;
        let last = extents.partition_point(|extent| extent.range.start <= offset).checked_sub(1);
        let mut outward = std::iter::successors(last, |index| extents[*index].outer).map(|index| &extents[index]);
        Some(outward.find(|extent| offset < extent.range.end).map_or(*top, |extent| extent.node))
    }

    /// `id`, its owner, and that one's.
    pub fn with_owners(&self, id: GraphNodeId) -> impl Iterator<Item = GraphNodeId> {
        std::iter::successors(Some(id), |id| self.all[*id].owner).take(self.all.len())
    }
}

impl NodeLayout {
    fn nest(&mut self) {
        self.extents.sort_by_key(|extent| (extent.range.start, std::cmp::Reverse(extent.range.end)));
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (index, extent) in self.extents.iter_mut().enumerate() {
            while open.pop_if(|(_, end)| *end <= extent.range.start).is_some() {}
            extent.outer = open.last().map(|(outer, _)| *outer);
            open.push((index, extent.range.end));
        }
    }
}

/// Whether the file is written for readers or tools, or by someone else, so that nothing in it is ours to remove.
fn is_kept_whole(snapshot: &Snapshot, path: &RelPath) -> bool {
    const FOLDERS: &str = "examples example samples demo docs doc fixtures __fixtures__ testdata benchmarks bench \
        benches vendor _vendor vendored third_party generated __generated__ migrations";
    const MARKS: [&str; 5] =
        ["@generated", "do not edit", "auto-generated", "autogenerated", "automatically generated"];
    let is_generated = |text: &str| {
        text.lines().take(5).map(str::to_lowercase).any(|line| MARKS.iter().any(|mark| line.contains(mark)))
    };
    snapshot.is_excluded(path)
        || path.parent().parts().any(|part| lists(FOLDERS, part))
        || path.stem().ends_with(".min")
        || snapshot.text(path).is_ok_and(|text| is_generated(&text))
}
