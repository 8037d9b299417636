//! The definitions that a site might reach, where it is not known to reach one.

use std::collections::{BTreeSet, HashMap, HashSet};

use regraft_model::graph::{GraphReach, Relation, Unit};
use regraft_plan::{RelPath, Span};

use super::nodes::{GraphNodeId, GraphNodes, Node};

pub(super) type GroupId = usize;

#[derive(Clone)]
pub(super) struct GraphGroup {
    pub reach: GraphReach,
    pub nodes: Vec<GraphNodeId>,
}

impl GraphGroup {
    /// Whether its sites spell the name, so that an engine can be asked about them.
    pub fn is_by_name(&self) -> bool {
        matches!(
            self.reach,
            GraphReach::Member(_) | GraphReach::Overridden(_) | GraphReach::Inherited(..) | GraphReach::Name(_)
        )
    }
}

/// What is known of all units together, from which each group is worked out once.
pub(super) struct GroupIndex<'a> {
    nodes: &'a GraphNodes,
    units: HashMap<&'a RelPath, &'a Unit>,
    by_name: HashMap<&'a str, Vec<GraphNodeId>>,
    /// The keys of `by_name`, sorted.
    names: Vec<&'a str>,
    members: HashMap<GraphNodeId, Vec<GraphNodeId>>,
    imported: HashSet<&'a RelPath>,
    pub hierarchy: Hierarchy,
}

impl<'a> GroupIndex<'a> {
    pub fn new(nodes: &'a GraphNodes, units: &'a [(&'static str, Unit)]) -> Self {
        let (by_name, names, members, imported, hierarchy) = Default::default();
        let by_path = units.iter().map(|(_, unit)| (&unit.path, unit)).collect();
        let mut index = Self { nodes, units: by_path, by_name, names, members, imported, hierarchy };
        for (id, node) in nodes.all.iter().enumerate().filter(|(_, node)| !node.is_file()) {
            index.by_name.entry(node.name()).or_default().push(id);
            node.owner.into_iter().for_each(|owner| index.members.entry(owner).or_default().push(id));
        }
        index.names = index.by_name.keys().copied().collect();
        index.names.sort_unstable();
        units.iter().for_each(|(_, unit)| index.read_uses(unit));
        index
    }

    fn read_uses(&mut self, unit: &'a Unit) {
        let is_test = regraft_model::is_test_path(&unit.path);
        for found in &unit.uses {
            let (GraphReach::Definition(Span { path, .. }) | GraphReach::Exports(path)) = &found.reach else {
                continue;
            };
            if !is_test && *path != unit.path {
                self.imported.insert(path);
            }
            if let (Relation::Inheritance, GraphReach::Definition(base)) = (found.relation, &found.reach)
                && let (Some(base), Some(heir)) =
                    (self.nodes.named_by(base), self.nodes.holding(&unit.path, found.at.start))
                && !self.nodes.all[heir].is_file()
            {
                self.hierarchy.bases.entry(heir).or_default().push(base);
                self.hierarchy.heirs.entry(base).or_default().push(heir);
            }
        }
    }

    /// Whether code other than tests imports `path`.
    pub fn is_imported(&self, path: &RelPath) -> bool {
        self.imported.contains(path)
    }

    /// Whether `path` is a source file that only something outside could load.
    pub fn is_loaded_from_outside(&self, path: &RelPath) -> bool {
        self.units.get(path).is_some_and(|unit| !unit.is_program) && !self.is_imported(path)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Sorted. A site in no `language`, as in a template, reaches into all.
    pub fn expand(&self, language: Option<&str>, reach: &GraphReach) -> Vec<GraphNodeId> {
        let mut found = BTreeSet::new();
        self.gather(language, reach, &mut HashSet::new(), &mut found);
        found.into_iter().collect()
    }

    fn gather(
        &self,
        language: Option<&str>,
        reach: &GraphReach,
        seen: &mut HashSet<RelPath>,
        found: &mut BTreeSet<GraphNodeId>,
    ) {
        let node = |id: &GraphNodeId| &self.nodes.all[*id];
        let speaks = |node: &Node| language.is_none_or(|language| language == node.language);
        let named = |name: &str| self.by_name.get(name).into_iter().flatten().filter(|id| speaks(node(id)));
        let any = || (0..self.nodes.all.len()).filter(|id| speaks(node(id)));
        match reach {
            GraphReach::Definition(token) => found.extend(self.nodes.holding(&token.path, token.start)),
            GraphReach::Member(name) | GraphReach::Overridden(name) => {
                found.extend(named(name).filter(|id| node(id).is_member()))
            }
            GraphReach::Inherited(token, name) => {
                let ancestry = Hierarchy::closure(&self.hierarchy.bases, self.nodes.named_by(token));
                let is_inherited = |id: &&GraphNodeId| node(id).owner.is_some_and(|owner| ancestry.contains(&owner));
                match named(name).find(is_inherited) {
                    Some(_) => found.extend(named(name).filter(is_inherited)),
                    None => self.gather(language, &GraphReach::Member(name.clone()), seen, found),
                }
            }
            GraphReach::Name(name) => found.extend(named(name)),
            GraphReach::Pattern { prefix, suffix } if prefix.is_empty() && suffix.is_empty() => found.extend(any()),
            GraphReach::Pattern { prefix, suffix } => {
                let from_prefix = self.names[self.names.partition_point(|name| *name < prefix.as_str())..].iter();
                let names = from_prefix.take_while(|name| name.starts_with(prefix.as_str()));
                found.extend(
                    names.filter(|name| name[prefix.len()..].ends_with(suffix.as_str())).flat_map(|it| named(it)),
                );
            }
            GraphReach::Members(token) | GraphReach::Interface(token) => {
                let kin = self.nodes.named_by(token).map(|id| self.hierarchy.kin(id)).unwrap_or_default();
                found.extend(
                    self.members_of(kin).filter(|id| matches!(reach, GraphReach::Members(_)) || !node(id).is_private),
                );
            }
            GraphReach::AnyMember => found.extend(any().filter(|id| node(id).is_member() && !node(id).is_private)),
            GraphReach::Exports(path) => self.gather_exports(path, seen, found),
            GraphReach::Unimported => {
                let files = any().filter(|id| node(id).is_file()).map(|id| &self.nodes.all[id].path);
                for path in files.filter(|path| self.is_loaded_from_outside(path)) {
                    self.gather_exports(path, seen, found);
                }
            }
        }
    }

    fn gather_exports(&self, path: &RelPath, seen: &mut HashSet<RelPath>, found: &mut BTreeSet<GraphNodeId>) {
        let (Some(unit), Some(top)) = (self.units.get(path), self.nodes.top_of(path)) else { return };
        if !seen.insert(path.clone()) {
            return;
        }
        for export in &unit.exports {
            self.gather(Some(self.nodes.all[top].language), export, seen, found);
            if let GraphReach::Definition(token) = export
                && let Some(id) = self.nodes.named_by(token)
            {
                let ancestry = Hierarchy::closure(&self.hierarchy.bases, [id]);
                found.extend(self.members_of(ancestry).filter(|id| !self.nodes.all[*id].is_private));
            }
        }
    }

    fn members_of(&self, types: BTreeSet<GraphNodeId>) -> impl Iterator<Item = GraphNodeId> {
        types.into_iter().filter_map(|id| self.members.get(&id)).flatten().copied()
    }
}

#[derive(Clone, Default)]
pub(super) struct Hierarchy {
    bases: HashMap<GraphNodeId, Vec<GraphNodeId>>,
    heirs: HashMap<GraphNodeId, Vec<GraphNodeId>>,
}

impl Hierarchy {
    /// The types whose members an instance of `id` may have: its descendants, and all their ancestors.
    pub fn kin(&self, id: GraphNodeId) -> BTreeSet<GraphNodeId> {
        Self::closure(&self.bases, Self::closure(&self.heirs, [id]))
    }

    fn closure(
        steps: &HashMap<GraphNodeId, Vec<GraphNodeId>>,
        from: impl IntoIterator<Item = GraphNodeId>,
    ) -> BTreeSet<GraphNodeId> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(steps.get(&id).into_iter().flatten());
            }
        }
        found
    }
}
