//! `dead-code`: the definitions that no entry point reaches.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use regraft_model::graph::{GraphReach, Relation, Standing};
use regraft_plan::{Result, Snapshot, Span};

use super::{
    DeadCode, DeadCodeFilter, GraphSource, Unused,
    links::{Graph, LinkDestination},
    liveness::{GraphAudience, Life},
    nodes::{GraphNodeId, Node},
    selector::GraphSelector,
};

pub fn dead_code(source: &GraphSource, filter: &DeadCodeFilter) -> Result<DeadCode> {
    let snapshot = source.snapshot;
    let paths = GraphSelector::all(&filter.paths, "the path filter")?;
    let audience = if filter.include_public { GraphAudience::ProjectOnly } else { GraphAudience::Anyone };
    let survey = GraphSurvey::take(source, audience)?;
    let all = &survey.graph.nodes.all;
    let rows = |life: Life| {
        let passes = |id: &GraphNodeId| {
            (filter.kinds.is_empty() || filter.kinds.contains(&all[*id].kind()))
                && (paths.is_empty() || paths.iter().any(|path| path.holds(&all[*id])))
        };
        let row = |id: GraphNodeId| Unused { symbol: all[id].symbol(snapshot), reason: survey.reason(id) };
        let mut rows: Vec<Unused> = survey.findings(life).filter(passes).map(row).collect();
        rows.sort_by(|a, b| (&a.symbol.path, a.symbol.line).cmp(&(&b.symbol.path, b.symbol.line)));
        rows
    };
    let idle = paths.iter().filter(|path| !all.iter().any(|node| path.holds(node)));
    let idle = idle.map(|path| format!("no source file matches `{}`", path.text));
    let warnings = survey.graph.warnings.iter().cloned().chain(idle).chain(survey.blind_spot(snapshot)).collect();
    Ok(DeadCode { dead: rows(Life::Dead), test_only: rows(Life::TestOnly), warnings })
}

/// The whole project's graph, and what lives in it.
pub(super) struct GraphSurvey {
    pub graph: Arc<Graph>,
    pub lives: Vec<Life>,
    /// For each node that is not alive, those that use or might use it, as [`GraphSurvey::reported_as`] gives them.
    pub users: HashMap<GraphNodeId, BTreeSet<GraphNodeId>>,
}

impl GraphSurvey {
    pub fn take(source: &GraphSource, audience: GraphAudience) -> Result<Self> {
        let graph = source.graph(|_| true)?;
        let mut survey = Self { lives: graph.lives(audience), graph, users: HashMap::new() };
        survey.users = survey.users_of_findings();
        Ok(survey)
    }

    fn users_of_findings(&self) -> HashMap<GraphNodeId, BTreeSet<GraphNodeId>> {
        let is_finding = |id: &&GraphNodeId| self.is_reportable(**id) && self.reported_as(**id) == **id;
        let mut findings: HashMap<LinkDestination, Vec<GraphNodeId>> = HashMap::new();
        let mut users: HashMap<GraphNodeId, BTreeSet<GraphNodeId>> = HashMap::new();
        for edge in self.graph.edges.iter().filter(|edge| edge.relation != Relation::Import) {
            let used = findings.entry(edge.to).or_insert_with(|| match edge.to {
                LinkDestination::Node(id) => [self.reported_as(id)].iter().filter(is_finding).copied().collect(),
                LinkDestination::Group(_) => self.graph.reached(&edge.to).iter().filter(is_finding).copied().collect(),
            });
            for id in used.iter().filter(|id| **id != self.reported_as(edge.from)) {
                users.entry(*id).or_default().insert(self.reported_as(edge.from));
            }
        }
        users
    }

    fn is_reportable(&self, id: GraphNodeId) -> bool {
        self.lives[id] != Life::Alive && self.graph.nodes.all[id].standing < Standing::Hook
    }

    /// A member that shares the fate of its type is reported as that type.
    pub fn reported_as(&self, id: GraphNodeId) -> GraphNodeId {
        let nodes = &self.graph.nodes;
        let shares = |owner: &GraphNodeId| self.lives[*owner] == self.lives[id] && !nodes.all[*owner].is_test();
        if self.lives[id] == Life::Alive { id } else { nodes.with_owners(id).take_while(shares).last().unwrap_or(id) }
    }

    pub fn findings(&self, life: Life) -> impl Iterator<Item = GraphNodeId> {
        (0..self.lives.len())
            .filter(move |id| self.lives[*id] == life && self.is_reportable(*id) && self.reported_as(*id) == *id)
    }

    pub fn reason(&self, id: GraphNodeId) -> String {
        let (all, life) = (&self.graph.nodes.all, self.lives[id]);
        let users = self.users.get(&id).into_iter().flatten().filter(|user| self.lives[**user] == life);
        let mut users: Vec<&Node> = users.map(|user| &all[*user]).collect();
        users.sort_by_key(|user| !user.is_test());
        let reason = match users.split_first() {
            None if life == Life::Dead => "nothing else uses it".into(),
            None => "only examples or the tests' data name it".into(),
            Some((first, rest)) => {
                let who = match life {
                    Life::Dead => "only dead code uses it:",
                    _ if first.is_test() => "only tests reach it:",
                    _ => "only tests reach it, through",
                };
                let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
                format!("{who} {}{more}", first.target())
            }
        };
        reason + all[id].caveat()
    }

    /// Says why no method is reported, if one site keeps them all.
    fn blind_spot(&self, snapshot: &Snapshot) -> Option<String> {
        let mut live = self.graph.edges.iter().filter(|edge| self.lives[edge.from] == Life::Alive);
        let edge = live.find(|edge| self.graph.reach_of(edge) == Some(&GraphReach::AnyMember))?;
        let place = snapshot.place(&Span::new(&edge.path, edge.at.clone()));
        Some(format!("{place} calls a method by a computed name, so any method that is not private counts as used"))
    }
}
