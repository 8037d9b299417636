//! `impact`: who uses a definition, who uses those, and so on.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use regraft_model::{
    Census, Decisions, Definition, Kind, Radius, Referent, Role, Site,
    graph::{GraphReach, Relation, Standing},
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

use super::{
    GraphSource, Impact, Symbol, User,
    links::{Graph, GraphEdge, LinkDestination},
    nodes::GraphNodeId,
};
use crate::{CensusCache, Planner};

/// The direct users are those of the census. Further ones come from the graph, and where that knows only a name,
/// the language's engine is asked what the site reaches.
pub fn impact(source: &GraphSource, target: &str) -> Result<Impact> {
    let (snapshot, decisions, cache) = (source.snapshot, Decisions::default(), CensusCache::default());
    let census = Planner::new(snapshot, source.languages, &decisions, &cache).census(target)?;
    let mut graph = source.graph(|language| language.name() == census.language.name())?;
    for site in census.sites.iter().filter(|site| is_use(site)) {
        if graph.nodes.top_of(&site.span.path).is_none() {
            Arc::make_mut(&mut graph).nodes.add_file(&site.span.path, census.language.name());
        }
    }
    snapshot.monitor().step("Following the users");
    let symbol = Symbol::of(snapshot, census.symbol(), census.language.name());
    let users = Search::new(snapshot, &graph, &census).run()?;
    let user = |(id, step): &(GraphNodeId, ImpactStep)| User {
        symbol: graph.nodes.all[*id].symbol(snapshot),
        depth: step.depth,
        uses: step.uses.map_or_else(|| symbol.target.clone(), |used| graph.nodes.all[used].target()),
        relation: step.relation,
        undecided: step.undecided,
        test: graph.nodes.all[*id].is_test(),
    };
    let (direct, transitive): (Vec<User>, Vec<User>) = users.iter().map(user).partition(|user| user.depth == 1);
    let own = || census.binding.family.iter().map(|span| &span.path).chain([&symbol.path]);
    let files: BTreeSet<&RelPath> =
        direct.iter().chain(&transitive).map(|user| &user.symbol.path).chain(own()).collect();
    let in_program = direct.iter().chain(&transitive).filter(|user| !user.test).map(|user| &user.symbol.path);
    Ok(Impact {
        public: is_public(&graph, census.symbol()),
        radius: Radius::of(in_program.chain(own())),
        files: files.into_iter().cloned().collect(),
        tests: tests(&graph, &users),
        symbol,
        direct,
        transitive,
    })
}

fn is_use(site: &Site) -> bool {
    (site.class.reaches_family() || site.class.is_undecided()) && !matches!(site.role, Role::Definition | Role::Prose)
}

/// A parameter or a field that is no node is as public as what holds it.
fn is_public(graph: &Graph, symbol: &Definition) -> bool {
    let is_node = graph.nodes.named_by(&symbol.span).is_some();
    let is_part = (symbol.kind.is_member() || symbol.kind == Kind::Parameter) && !symbol.name().starts_with('_');
    (is_node || is_part)
        && graph.nodes.holding(&symbol.span.path, symbol.span.start).is_some_and(|id| graph.public()[id])
}

/// Tests that have no name of their own, as callbacks have none, are given by their file.
fn tests(graph: &Graph, users: &[(GraphNodeId, ImpactStep)]) -> Vec<String> {
    let is_test = |(id, step): &&(GraphNodeId, ImpactStep)| {
        let node = &graph.nodes.all[*id];
        node.standing == Standing::Test || node.is_test() && node.is_file() && step.relation != Relation::Import
    };
    let tests: BTreeSet<String> = users.iter().filter(is_test).map(|(id, _)| graph.nodes.all[*id].target()).collect();
    tests.into_iter().collect()
}

/// How a user was reached. Of two ways the lesser is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ImpactStep {
    depth: usize,
    undecided: bool,
    relation: Relation,
    /// `None` for the target itself.
    uses: Option<GraphNodeId>,
}

type ImpactLevel = BTreeMap<GraphNodeId, ImpactStep>;

fn offer(level: &mut ImpactLevel, user: GraphNodeId, step: ImpactStep) {
    let rank = |step: &ImpactStep| (step.relation == Relation::Import, *step);
    level.entry(user).and_modify(|known| *known = std::cmp::min_by_key(*known, step, rank)).or_insert(step);
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    graph: &'a Graph,
    census: &'a Census,
    incoming: HashMap<LinkDestination, Vec<&'a GraphEdge>>,
    /// The groups by name that each node is in.
    namesakes: HashMap<GraphNodeId, Vec<LinkDestination>>,
    answers: HashMap<Span, Referent>,
    /// The nodes whose own users are followed.
    followed: HashSet<GraphNodeId>,
}

impl<'a> Search<'a> {
    fn new(snapshot: &'a Snapshot, graph: &'a Graph, census: &'a Census) -> Self {
        let (mut incoming, mut namesakes) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        graph.edges.iter().for_each(|edge| incoming.entry(edge.to).or_default().push(edge));
        for (index, group) in graph.groups.iter().enumerate().filter(|(_, group)| group.is_by_name()) {
            group.nodes.iter().for_each(|id| namesakes.entry(*id).or_default().push(LinkDestination::Group(index)));
        }
        Self { snapshot, graph, census, incoming, namesakes, answers: HashMap::new(), followed: HashSet::new() }
    }

    /// All users, nearest first.
    fn run(mut self) -> Result<Vec<(GraphNodeId, ImpactStep)>> {
        let family = self.census.binding.family.iter().chain([&self.census.symbol().span]);
        self.followed = family.filter_map(|token| self.graph.nodes.named_by(token)).collect();
        let (mut level, mut users) = (self.direct_users(), ImpactLevel::new());
        loop {
            level.retain(|id, _| !self.followed.contains(id));
            if level.is_empty() {
                break;
            }
            level.iter().for_each(|(id, step)| offer(&mut users, *id, *step));
            level.retain(|_, step| step.relation != Relation::Import);
            self.followed.extend(level.keys());
            self.snapshot.monitor().check()?;
            level = self.users_of(&level)?;
        }
        let mut users: Vec<_> = users.into_iter().collect();
        users.sort_by_key(|(id, step)| (step.depth, *id));
        Ok(users)
    }

    fn direct_users(&self) -> ImpactLevel {
        let (nodes, symbol, mut level) = (&self.graph.nodes, self.census.symbol(), ImpactLevel::new());
        let step = |relation, undecided| ImpactStep { depth: 1, undecided, relation, uses: None };
        let mut relations = HashMap::new();
        for id in &self.followed {
            // These find the uses under another name too, which are no sites of this one.
            self.edges_to(LinkDestination::Node(*id))
                .for_each(|edge| offer(&mut level, edge.from, step(edge.relation, false)));
            let edges = self.edges_to(LinkDestination::Node(*id)).chain(self.edges_by_name(*id));
            relations.extend(edges.map(|edge| ((&edge.path, edge.at.start), edge.relation)));
            self.caller_of_hook(*id)
                .into_iter()
                .for_each(|owner| offer(&mut level, owner, step(Relation::Reference, true)));
        }
        for site in self.census.sites.iter().filter(|site| is_use(site)) {
            let by_role = if site.role == Role::Import { Relation::Import } else { Relation::Reference };
            let relation = relations.get(&(&site.span.path, site.span.start)).copied().unwrap_or(by_role);
            let holder = nodes.holding(&site.span.path, site.span.start);
            holder.into_iter().for_each(|user| offer(&mut level, user, step(relation, site.class.is_undecided())));
        }
        if symbol.kind == Kind::Parameter {
            let function = nodes.holding(&symbol.span.path, symbol.span.start);
            function.into_iter().for_each(|user| offer(&mut level, user, step(Relation::Reference, false)));
        }
        level
    }

    fn users_of(&mut self, level: &ImpactLevel) -> Result<ImpactLevel> {
        self.ask_about(level)?;
        let mut next = ImpactLevel::new();
        for (id, before) in level.iter().filter(|(id, _)| !self.graph.nodes.all[**id].is_file()) {
            let mut add = |user: GraphNodeId, relation, undecided: bool| {
                let undecided = undecided || before.undecided;
                offer(&mut next, user, ImpactStep { depth: before.depth + 1, undecided, relation, uses: Some(*id) });
            };
            self.edges_to(LinkDestination::Node(*id)).for_each(|edge| add(edge.from, edge.relation, false));
            let kin = self.graph.nodes.all[*id].owner.map(|owner| self.graph.hierarchy.kin(owner)).unwrap_or_default();
            for edge in self.open_edges(*id) {
                self.judge(edge, *id, &kin).into_iter().for_each(|undecided| add(edge.from, edge.relation, undecided));
            }
            self.caller_of_hook(*id).into_iter().for_each(|owner| add(owner, Relation::Reference, true));
        }
        Ok(next)
    }

    /// Asks the engine, in one batch, about the sites that spell the name of a node of `level`.
    fn ask_about(&mut self, level: &ImpactLevel) -> Result<()> {
        let spelled = |edge: &GraphEdge, id: GraphNodeId| {
            let text = self.snapshot.text(&edge.path);
            text.is_ok_and(|text| text.get(edge.at.clone()) == Some(self.graph.nodes.all[id].name()))
        };
        let edges = level.keys().flat_map(|id| self.open_edges(*id).filter(|edge| spelled(edge, *id)));
        let new: BTreeSet<Span> = edges.map(site_of).filter(|site| !self.answers.contains_key(site)).collect();
        let sites = Vec::from_iter(new);
        if !sites.is_empty() {
            let answers = self.census.language.resolve(self.snapshot, &sites)?;
            self.answers.extend(sites.into_iter().zip(answers));
        }
        Ok(())
    }

    /// Whether the use of `id` that `edge` may be is undecided; `None` if it is no use. A site that the engine cannot
    /// place counts only where nothing unrelated has the name, or one `.get` would tie the whole project together.
    fn judge(&self, edge: &GraphEdge, id: GraphNodeId, kin: &BTreeSet<GraphNodeId>) -> Option<bool> {
        let nodes = &self.graph.nodes;
        let is_family =
            |other: &GraphNodeId| *other == id || nodes.all[*other].owner.is_some_and(|it| kin.contains(&it));
        let site = site_of(edge);
        let is_through_super = matches!(self.graph.reach_of(edge), Some(GraphReach::Overridden(_)));
        match self.answers.get(&site) {
            Some(Referent::Outside(_)) => None,
            Some(Referent::Project(token)) if is_through_super => (nodes.named_by(token) == Some(id)).then_some(false),
            Some(Referent::Project(token)) if *token != site => {
                let holder = nodes.holding(&token.path, token.start)?;
                let mut around = nodes.with_owners(holder).flat_map(|it| &nodes.all[it].definitions);
                let is_abstract = around.any(|it| matches!(it.kind, Kind::Interface | Kind::Module));
                let is_same = nodes.all[holder].name() == nodes.all[id].name() && is_family(&holder);
                if is_same || kin.contains(&holder) {
                    Some(false)
                } else {
                    (is_abstract && nodes.all[id].is_member()).then_some(true)
                }
            }
            _ => self.graph.reached(&edge.to).iter().all(is_family).then_some(true),
        }
    }

    /// Whoever uses a type may set off its hooks.
    fn caller_of_hook(&self, id: GraphNodeId) -> Option<GraphNodeId> {
        let node = &self.graph.nodes.all[id];
        node.owner.filter(|_| node.standing == Standing::Hook)
    }

    fn edges_to(&self, destination: LinkDestination) -> impl Iterator<Item = &'a GraphEdge> {
        self.incoming.get(&destination).into_iter().flatten().copied()
    }

    fn edges_by_name(&self, id: GraphNodeId) -> impl Iterator<Item = &'a GraphEdge> {
        self.namesakes.get(&id).into_iter().flatten().flat_map(|group| self.edges_to(*group))
    }

    /// Those that could still bring a new user.
    fn open_edges(&self, id: GraphNodeId) -> impl Iterator<Item = &'a GraphEdge> {
        self.edges_by_name(id).filter(|edge| !self.followed.contains(&edge.from))
    }
}

fn site_of(edge: &GraphEdge) -> Span {
    Span::new(&edge.path, edge.at.clone())
}
