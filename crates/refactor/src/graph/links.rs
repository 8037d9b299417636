//! Joining the units of all languages, and the files that name code, into one graph.

use std::{collections::HashMap, ops::Range};

use rayon::prelude::*;
use regraft_model::{
    Language, Languages,
    graph::{GraphReach, Relation, Standing, Unit, Use},
    is_test_path,
};
use regraft_plan::{RelPath, Result, Snapshot};

use super::{
    groups::{GraphGroup, GroupId, GroupIndex, Hierarchy},
    naming::TextNaming,
    nodes::{GraphNodeId, GraphNodes},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LinkDestination {
    Node(GraphNodeId),
    Group(GroupId),
}

#[derive(Clone)]
pub(super) struct GraphEdge {
    pub from: GraphNodeId,
    pub to: LinkDestination,
    pub relation: Relation,
    /// The site, whose file is not that of `from` if it is in an annex.
    pub path: RelPath,
    pub at: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Graph {
    pub nodes: GraphNodes,
    pub groups: Vec<GraphGroup>,
    pub edges: Vec<GraphEdge>,
    /// What is used from outside the code, and on what grounds.
    pub roots: Vec<(LinkDestination, Standing)>,
    pub hierarchy: Hierarchy,
    pub warnings: Vec<String>,
}

impl Graph {
    pub fn build(snapshot: &Snapshot, languages: &Languages, covered: &[&dyn Language]) -> Result<Self> {
        let mut units = Vec::new();
        for language in covered {
            snapshot.monitor().step(format!("Reading the {} files", language.name()));
            let Some(graphing) = language.capabilities().graphing else { continue };
            units.extend(graphing.units(snapshot)?.into_iter().map(|unit| (language.name(), unit)));
        }
        snapshot.monitor().step("Building the graph");
        let mut warnings: Vec<String> = units.iter_mut().flat_map(|(_, unit)| unit.warnings.drain(..)).collect();
        for (_, unit) in units.iter_mut().filter(|(_, unit)| unit.is_broken) {
            unit.uses.extend(regraft_model::graph::names_in_code(&snapshot.text(&unit.path)?, 0));
            if !is_test_path(&unit.path) {
                warnings.push(format!("{} does not parse, so every name in it counts as used", unit.path));
            }
        }
        let nodes = GraphNodes::of(snapshot, &mut units);
        let (groups, edges, roots) = Default::default();
        let mut linker = Linker {
            nodes: &nodes,
            index: GroupIndex::new(&nodes, &units),
            known: HashMap::new(),
            groups,
            edges,
            roots,
        };
        for (language, unit) in &units {
            snapshot.monitor().check()?;
            linker.add_unit(language, unit);
        }
        linker.add_other_files(snapshot, languages)?;
        let Linker { groups, edges, roots, index: GroupIndex { hierarchy, .. }, .. } = linker;
        tracing::debug!("graph of {} nodes, {} groups and {} edges", nodes.all.len(), groups.len(), edges.len());
        Ok(Self { nodes, groups, edges, roots, hierarchy, warnings })
    }

    /// The nodes that `destination` may be.
    pub fn reached<'a>(&'a self, destination: &'a LinkDestination) -> &'a [GraphNodeId] {
        match destination {
            LinkDestination::Node(id) => std::slice::from_ref(id),
            LinkDestination::Group(id) => &self.groups[*id].nodes,
        }
    }

    /// What `edge` might reach, unless it is known to reach one node.
    pub fn reach_of(&self, edge: &GraphEdge) -> Option<&GraphReach> {
        match edge.to {
            LinkDestination::Node(_) => None,
            LinkDestination::Group(id) => Some(&self.groups[id].reach),
        }
    }

    /// The one node that `edge` can mean, if it names one.
    pub fn named(&self, edge: &GraphEdge) -> Option<GraphNodeId> {
        match (edge.to, self.reached(&edge.to)) {
            (LinkDestination::Group(id), _) if !self.groups[id].is_by_name() => None,
            (_, [only]) => Some(*only),
            _ => None,
        }
    }
}

struct Linker<'a> {
    nodes: &'a GraphNodes,
    index: GroupIndex<'a>,
    /// By language. `None` for a group that would be empty.
    known: HashMap<Option<&'static str>, HashMap<GraphReach, Option<GroupId>>>,
    groups: Vec<GraphGroup>,
    edges: Vec<GraphEdge>,
    roots: Vec<(LinkDestination, Standing)>,
}

impl Linker<'_> {
    fn add_unit(&mut self, language: &'static str, unit: &Unit) {
        for Use { at, reach, relation } in &unit.uses {
            if let Some(to) = self.destination(Some(language), reach)
                && let Some(from) = self.nodes.holding(&unit.path, at.start)
                && to != LinkDestination::Node(from)
            {
                self.edges.push(GraphEdge { from, to, relation: *relation, path: unit.path.clone(), at: at.clone() });
            }
        }
        let loaded = if self.index.is_imported(&unit.path) { &[][..] } else { &unit.if_unimported };
        let roots = unit.roots.iter().map(|(reach, standing)| (reach, *standing));
        for (reach, standing) in roots.chain(loaded.iter().map(|reach| (reach, Standing::Entry))) {
            self.add_root(Some(language), reach, if is_test_path(&unit.path) { Standing::Test } else { standing });
        }
    }

    /// Manifests, configuration, templates and documents name code by its name or by its file.
    fn add_other_files(&mut self, snapshot: &Snapshot, languages: &Languages) -> Result<()> {
        let read = |path: &RelPath| -> Result<Vec<(GraphReach, Standing)>> {
            snapshot.monitor().check()?;
            let Some(naming) = TextNaming::of(path).filter(|_| languages.of(path).is_none()) else {
                return Ok(Vec::new());
            };
            let Some(text) = snapshot.try_text(path)? else { return Ok(Vec::new()) };
            let (words, files) = naming.read(path, &text);
            let names = words.into_iter().filter(|(word, _)| self.index.defines(word));
            let files = files.into_iter().filter(|file| self.index.is_loaded_from_outside(file));
            let found = names.map(|(word, standing)| (GraphReach::Name(word.into()), standing));
            let found = found.chain(files.map(|file| (GraphReach::Exports(file), Standing::Entry)));
            Ok(found
                .map(|(reach, standing)| (reach, if is_test_path(path) { Standing::Test } else { standing }))
                .collect())
        };
        let found = snapshot.files().par_iter().map(read).collect::<Result<Vec<_>>>()?;
        found.iter().flatten().for_each(|(reach, standing)| self.add_root(None, reach, *standing));
        Ok(())
    }

    fn add_root(&mut self, language: Option<&'static str>, reach: &GraphReach, standing: Standing) {
        if let Some(destination) = self.destination(language, reach) {
            self.roots.push((destination, standing));
        }
    }

    fn destination(&mut self, language: Option<&'static str>, reach: &GraphReach) -> Option<LinkDestination> {
        if let GraphReach::Definition(token) = reach {
            let node = self.nodes.named_by(token).or_else(|| self.nodes.holding(&token.path, token.start));
            return node.map(LinkDestination::Node);
        }
        let known = self.known.entry(language).or_default();
        let group = known.get(reach).copied().unwrap_or_else(|| {
            let nodes = self.index.expand(language, reach);
            let id = (!nodes.is_empty()).then_some(self.groups.len());
            self.groups.extend(id.map(|_| GraphGroup { reach: reach.clone(), nodes }));
            known.insert(reach.clone(), id);
            id
        });
        group.map(LinkDestination::Group)
    }
}
