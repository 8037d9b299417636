//! Reachability from the entry points, first without the tests and then with them.

use std::collections::HashMap;

use regraft_model::graph::{Relation, Standing};
use regraft_plan::Result;

use super::{
    links::{Graph, LinkDestination},
    nodes::GraphNodeId,
    selector::GraphSelector,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Life {
    Dead,
    TestOnly,
    Alive,
}

/// Whether anything outside the project may use its public API.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GraphAudience {
    Anyone,
    ProjectOnly,
}

impl Graph {
    /// Makes entry points of what `[dead-code] entry-points` lists. A type brings its members that are not private.
    pub fn add_entry_points(&mut self, entry_points: &[String]) -> Result<()> {
        for selector in GraphSelector::all(entry_points, "`entry-points` in regraft.toml")? {
            let all = &self.nodes.all;
            let named: Vec<bool> = all.iter().map(|node| selector.holds(node) || selector.names(node)).collect();
            let is_chosen =
                |id: &GraphNodeId| named[*id] || !all[*id].is_private && all[*id].owner.is_some_and(|it| named[it]);
            self.roots.extend((0..all.len()).filter(is_chosen).map(|id| (LinkDestination::Node(id), Standing::Entry)));
            if !named.contains(&true) {
                self.warnings.push(format!("the entry point `{}` in regraft.toml matches nothing", selector.text));
            }
        }
        Ok(())
    }

    /// The life of each node.
    pub fn lives(&self, audience: GraphAudience) -> Vec<Life> {
        let mut walk = LivenessWalk::new(self);
        walk.spread(Life::Alive, |standing| match standing {
            Standing::Public => audience == GraphAudience::Anyone,
            other => matches!(other, Standing::Hook | Standing::Entry),
        });
        walk.spread(Life::TestOnly, |standing| standing >= Standing::TestSupport);
        walk.lives
    }

    /// Whether code outside the project can name each node.
    pub fn public(&self) -> Vec<bool> {
        let all = &self.nodes.all;
        let mut public: Vec<bool> =
            all.iter().map(|node| node.standing == Standing::Public && node.owner.is_none()).collect();
        for (root, _) in self.roots.iter().filter(|(_, standing)| *standing == Standing::Public) {
            self.reached(root).iter().filter(|id| !all[**id].is_file()).for_each(|id| public[*id] = true);
        }
        let through_owner =
            |id| self.nodes.with_owners(id).find(|id| public[*id] || all[*id].is_private).is_some_and(|id| public[id]);
        (0..all.len()).map(through_owner).collect()
    }
}

struct LivenessWalk<'a> {
    graph: &'a Graph,
    outgoing: Vec<Vec<LinkDestination>>,
    /// The members that are not hooks themselves, by name.
    methods: HashMap<&'a str, Vec<GraphNodeId>>,
    lives: Vec<Life>,
    seen_groups: Vec<bool>,
    /// For each type that is not alive yet, the members that will be as soon as it is.
    waiting: HashMap<GraphNodeId, Vec<GraphNodeId>>,
    queue: Vec<GraphNodeId>,
}

impl<'a> LivenessWalk<'a> {
    fn new(graph: &'a Graph) -> Self {
        let count = graph.nodes.all.len();
        let (mut outgoing, mut methods) = (vec![Vec::new(); count], HashMap::<_, Vec<_>>::new());
        for edge in graph.edges.iter().filter(|edge| edge.relation != Relation::Import) {
            outgoing[edge.from].push(edge.to);
        }
        for (id, node) in graph.nodes.all.iter().enumerate() {
            if node.is_member() && node.standing <= Standing::Public {
                methods.entry(node.name()).or_default().push(id);
            }
        }
        let (lives, seen_groups) = (vec![Life::Dead; count], vec![false; graph.groups.len()]);
        Self { graph, outgoing, methods, lives, seen_groups, waiting: HashMap::new(), queue: Vec::new() }
    }

    /// Gives `life` to all that is still dead and that the chosen standings lead to.
    fn spread(&mut self, life: Life, is_root: impl Fn(Standing) -> bool) {
        let graph = self.graph;
        for (id, node) in graph.nodes.all.iter().enumerate().filter(|(_, node)| is_root(node.standing)) {
            if node.standing < Standing::Entry { self.want(id) } else { self.queue.push(id) }
        }
        graph.roots.iter().filter(|(_, standing)| is_root(*standing)).for_each(|(root, _)| self.follow(*root));
        while let Some(id) = self.queue.pop() {
            let node = &graph.nodes.all[id];
            // What the program only might reach in the tests is not the program's.
            if self.lives[id] != Life::Dead || life == Life::Alive && node.is_test() {
                continue;
            }
            self.lives[id] = life;
            self.queue.extend(node.owner.into_iter().chain(self.waiting.remove(&id).into_iter().flatten()));
            std::mem::take(&mut self.outgoing[id]).into_iter().for_each(|next| self.follow(next));
            if node.standing == Standing::Hook {
                self.want_overrides(id);
            }
        }
    }

    /// Whatever calls a hook calls its overrides.
    fn want_overrides(&mut self, hook: GraphNodeId) {
        let all = &self.graph.nodes.all;
        let (Some(owner), Some(namesakes)) = (all[hook].owner, self.methods.get(all[hook].name())) else { return };
        let kin = self.graph.hierarchy.kin(owner);
        let overrides = namesakes.iter().copied().filter(|id| all[*id].owner.is_some_and(|it| kin.contains(&it)));
        overrides.collect::<Vec<_>>().into_iter().for_each(|id| self.want(id));
    }

    fn follow(&mut self, destination: LinkDestination) {
        match destination {
            LinkDestination::Node(id) => self.queue.push(id),
            LinkDestination::Group(group) if !std::mem::replace(&mut self.seen_groups[group], true) => {
                self.graph.groups[group].nodes.iter().for_each(|id| self.want(*id));
            }
            LinkDestination::Group(_) => {}
        }
    }

    /// A site that only might reach a member does not bring its type to life.
    fn want(&mut self, id: GraphNodeId) {
        match self.graph.nodes.all[id].owner.filter(|owner| self.lives[*owner] == Life::Dead) {
            Some(owner) => self.waiting.entry(owner).or_default().push(id),
            None => self.queue.push(id),
        }
    }
}
