//! Functions that belong in another file: the one whose community uses them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use regraft_model::{
    Kind, Languages,
    graph::{Relation, Standing},
};
use regraft_plan::{RelPath, Result, Snapshot};

use super::{
    Advice, Suggestion,
    communities::{CONTAINMENT, communities, weight},
    dead::GraphSurvey,
    liveness::Life,
    nodes::GraphNodeId,
    suggest::command,
};

pub(super) fn moves(snapshot: &Snapshot, languages: &Languages, survey: &GraphSurvey) -> Result<Vec<Suggestion>> {
    Ok(Mover::new(snapshot, languages, survey)?.moves().collect())
}

/// The live program, without its tests, as far as each use is known to name one definition.
struct Mover<'a> {
    snapshot: &'a Snapshot,
    survey: &'a GraphSurvey,
    /// For each node, the holder of each site that uses it.
    sites: BTreeMap<GraphNodeId, Vec<GraphNodeId>>,
    /// For each node, the files of what it uses.
    needs: HashMap<GraphNodeId, BTreeSet<&'a RelPath>>,
    /// For each file, the files of what it uses.
    file_needs: HashMap<&'a RelPath, BTreeSet<&'a RelPath>>,
    /// What something outside finds by its place, or a site only might reach.
    pinned: HashSet<GraphNodeId>,
    community: Vec<usize>,
    packages: Vec<(&'static str, RelPath)>,
}

impl<'a> Mover<'a> {
    fn new(snapshot: &'a Snapshot, languages: &Languages, survey: &'a GraphSurvey) -> Result<Self> {
        let (graph, nodes) = (&survey.graph, &survey.graph.nodes);
        let (sites, needs, file_needs, community, packages) = Default::default();
        let mut vague: HashSet<_> = graph.roots.iter().map(|(root, _)| root).collect();
        let mut mover =
            Self { snapshot, survey, sites, needs, file_needs, pinned: HashSet::new(), community, packages };
        let is_alive = |id: GraphNodeId| survey.lives[id] == Life::Alive;
        let mut ties = Vec::new();
        for edge in graph.edges.iter().filter(|edge| is_alive(edge.from) && edge.relation != Relation::Import) {
            match graph.named(edge) {
                Some(used) if used == edge.from => {}
                Some(used) => {
                    ties.push((edge.from, used, weight(edge.relation)));
                    mover.sites.entry(used).or_default().push(edge.from);
                    mover.needs.entry(edge.from).or_default().insert(&nodes.all[used].path);
                    mover.file_needs.entry(&edge.path).or_default().insert(&nodes.all[used].path);
                }
                None => _ = vague.insert(&edge.to),
            }
        }
        mover.pinned = vague.into_iter().flat_map(|destination| graph.reached(destination)).copied().collect();
        let holders = nodes.all.iter().enumerate().filter(|(id, _)| is_alive(*id));
        ties.extend(holders.filter_map(|(id, node)| Some((id, node.owner.or(nodes.top_of(&node.path))?, CONTAINMENT))));
        if !mover.sites.is_empty() {
            mover.community = communities(nodes.all.len(), ties.into_iter())?;
        }
        for language in languages.iter().filter(|it| nodes.all.iter().any(|node| node.language == it.name())) {
            mover.packages.extend(
                language
                    .capabilities()
                    .toolchain
                    .map_or(Ok(Vec::new()), |it| it.packages(snapshot))?
                    .into_iter()
                    .map(|it| (language.name(), it.folder)),
            );
        }
        Ok(mover)
    }

    fn moves(&self) -> impl Iterator<Item = Suggestion> {
        let all = &self.survey.graph.nodes.all;
        let mut sizes: HashMap<&RelPath, usize> = HashMap::new();
        all.iter().filter(|node| !node.is_file()).for_each(|node| *sizes.entry(&node.path).or_default() += 1);
        self.sites.iter().filter_map(move |(id, sites)| {
            let node = &all[*id];
            let is_free =
                node.kind() == Kind::Function && node.standing <= Standing::Importable && !self.pinned.contains(id);
            // A file with one definition was made for it.
            let to = self.home(*id, sites).filter(|_| is_free && sites.len() > 1 && sizes[&node.path] > 1)?;
            Some(self.suggestion(*id, sites, to))
        })
    }

    /// The file that holds most sites of `id`, if all of them are in its community and nothing ties it to its own file.
    fn home(&self, id: GraphNodeId, sites: &[GraphNodeId]) -> Option<&'a RelPath> {
        let all = &self.survey.graph.nodes.all;
        let (own, needs) = (&all[id].path, self.needs.get(&id).into_iter().flatten());
        let mut files: Vec<&RelPath> = sites.iter().map(|site| &all[*site].path).collect();
        files.sort();
        let to = files.chunk_by(|a, b| a == b).find(|same| same.len() * 2 > files.len())?[0];
        let is_loose = !files.contains(&own) && needs.clone().all(|needed| *needed != own);
        let is_one_community = sites.iter().all(|site| self.community[*site] == self.community[id]);
        let makes_cycle = || {
            files.iter().any(|user| *user != to && self.depends(to, user))
                || needs.clone().any(|needed| *needed != to && self.depends(needed, to))
        };
        let package = |path| self.package_of(all[id].language, path);
        let fits =
            || !self.snapshot.is_excluded(to) && package(own) == package(to) && own.extension() == to.extension();
        (is_loose && is_one_community && fits() && !makes_cycle()).then_some(to)
    }

    /// The folder of the innermost package around `path`.
    fn package_of(&self, language: &str, path: &RelPath) -> Option<&RelPath> {
        let around = self.packages.iter().filter(|(of, folder)| *of == language && path.starts_with(folder));
        around.map(|(_, folder)| folder).max_by_key(|folder| folder.as_str().len())
    }

    /// Whether code in `from` leads to code in `on`.
    fn depends(&self, from: &RelPath, on: &RelPath) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![from]);
        while let Some(file) = waiting.pop() {
            waiting.extend(self.file_needs.get(file).into_iter().flatten().filter(|next| seen.insert(**next)));
        }
        seen.contains(on)
    }

    fn suggestion(&self, id: GraphNodeId, sites: &[GraphNodeId], to: &RelPath) -> Suggestion {
        let all = &self.survey.graph.nodes.all;
        let symbol = all[id].symbol(self.snapshot);
        let there = sites.iter().filter(|site| all[**site].path == *to).count();
        Suggestion {
            advice: Advice::Move,
            description: format!("Move {} to {to}", symbol.target),
            reason: format!(
                "{there} of its {} uses are in {to}, all are in one community, and nothing ties it to {}{}",
                sites.len(),
                symbol.path,
                all[id].caveat()
            ),
            to: Some(to.clone()),
            score: there,
            command: command("move", [symbol.target.as_str(), to.as_str()].into_iter()),
            symbols: vec![symbol],
        }
    }
}
