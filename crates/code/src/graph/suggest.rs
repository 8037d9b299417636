//! `suggest`: removals of dead code, and moves of a function to the file whose community uses it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
};

use regraft_plan::{RelPath, Result, Snapshot};

use super::{
    Advice, Relation, Standing, Suggestion, Suggestions, Symbol,
    communities::{CONTAINMENT, communities, weight},
    dead::Survey,
    liveness::{Audience, Life},
    nodes::NodeId,
};
use crate::{Kind, Languages};

/// Removals come first, the longest first; then moves, the most used first.
pub fn suggest(snapshot: &Snapshot, languages: &Languages, entry_points: &[String]) -> Result<Suggestions> {
    let survey = Survey::take(snapshot, languages, entry_points, Audience::Anyone)?;
    snapshot.monitor().step("Looking for communities");
    let mut suggestions = removals(snapshot, &survey);
    suggestions.extend(Mover::new(snapshot, languages, &survey)?.moves());
    suggestions.sort_by_key(|it| (it.advice == Advice::Move, Reverse(it.score)));
    Ok(Suggestions { suggestions })
}

/// Dead definitions that use each other go together, so that each command works by itself and in any order.
fn removals(snapshot: &Snapshot, survey: &Survey) -> Vec<Suggestion> {
    let mut left: BTreeSet<NodeId> = survey.findings(Life::Dead).collect();
    let mut neighbours: HashMap<NodeId, BTreeSet<NodeId>> = HashMap::new();
    for (used, users) in survey.users.iter().filter(|(used, _)| left.contains(used)) {
        neighbours.entry(*used).or_default().extend(users);
        users.iter().for_each(|user| _ = neighbours.entry(*user).or_default().insert(*used));
    }
    let mut found = Vec::new();
    while let Some(first) = left.pop_first() {
        let (mut together, mut next) = (vec![first], 0);
        while let Some(id) = together.get(next) {
            together.extend(neighbours.get(id).into_iter().flatten().filter(|other| left.remove(*other)));
            next += 1;
        }
        together.sort_by_key(|id| (survey.users.contains_key(id), *id));
        let symbols: Vec<Symbol> = together.iter().map(|id| survey.graph.nodes.all[*id].symbol(snapshot)).collect();
        found.push(removal(symbols, survey.reason(together[0])));
    }
    found
}

fn removal(symbols: Vec<Symbol>, reason: String) -> Suggestion {
    let others = match symbols.len() - 1 {
        0 => String::new(),
        1 => " and 1 dead definition tied to it".into(),
        more => format!(" and {more} dead definitions tied to it"),
    };
    Suggestion {
        advice: Advice::Remove,
        description: format!("Remove {}{others}", symbols[0].target),
        reason,
        to: None,
        score: symbols.iter().map(|symbol| symbol.end_line + 1 - symbol.start_line).sum(),
        command: command("delete", symbols.iter().map(|symbol| symbol.target.as_str())),
        symbols,
    }
}

fn command<'a>(verb: &str, arguments: impl Iterator<Item = &'a str>) -> String {
    arguments.fold(format!("regraft {verb}"), |line, argument| {
        // So that a file named `-a.py` is not read as a flag.
        let argument = if argument.starts_with('-') { format!("./{argument}") } else { argument.into() };
        format!("{line} {}", shlex::try_quote(&argument).unwrap_or_default())
    })
}

/// The live program, without its tests, as far as each use is known to name one definition.
struct Mover<'a> {
    snapshot: &'a Snapshot,
    survey: &'a Survey,
    /// For each node, the holder of each site that uses it.
    sites: BTreeMap<NodeId, Vec<NodeId>>,
    /// For each node, the files of what it uses.
    needs: HashMap<NodeId, BTreeSet<&'a RelPath>>,
    /// For each file, the files of what it uses.
    file_needs: HashMap<&'a RelPath, BTreeSet<&'a RelPath>>,
    /// What something outside finds by its place, or a site only might reach.
    pinned: HashSet<NodeId>,
    community: Vec<usize>,
    packages: Vec<(&'static str, RelPath)>,
}

impl<'a> Mover<'a> {
    fn new(snapshot: &'a Snapshot, languages: &Languages, survey: &'a Survey) -> Result<Self> {
        let (graph, nodes) = (&survey.graph, &survey.graph.nodes);
        let (sites, needs, file_needs, community, packages) = Default::default();
        let mut vague: HashSet<_> = graph.roots.iter().map(|(root, _)| root).collect();
        let mut mover =
            Self { snapshot, survey, sites, needs, file_needs, pinned: HashSet::new(), community, packages };
        let is_alive = |id: NodeId| survey.lives[id] == Life::Alive;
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
            mover.packages.extend(language.packages(snapshot)?.into_iter().map(|it| (language.name(), it.folder)));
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
                node.kind() == Kind::Function && node.standing == Standing::Ordinary && !self.pinned.contains(id);
            // A file with one definition was made for it.
            let to = self.home(*id, sites).filter(|_| is_free && sites.len() > 1 && sizes[&node.path] > 1)?;
            Some(self.suggestion(*id, sites, to))
        })
    }

    /// The file that holds most sites of `id`, if all of them are in its community and nothing ties it to its own file.
    fn home(&self, id: NodeId, sites: &[NodeId]) -> Option<&'a RelPath> {
        let all = &self.survey.graph.nodes.all;
        let (own, needs) = (&all[id].path, self.needs.get(&id).into_iter().flatten());
        let mut files: Vec<&RelPath> = sites.iter().map(|site| &all[*site].path).collect();
        files.sort();
        let to = files.chunk_by(|a, b| a == b).find(|same| same.len() * 2 > files.len())?[0];
        let is_loose = !files.contains(&own) && needs.clone().all(|needed| *needed != own);
        let is_one_community = sites.iter().all(|site| self.community[*site] == self.community[id]);
        let package = |path: &RelPath| {
            let holding =
                self.packages.iter().filter(|(language, it)| *language == all[id].language && path.starts_with(it));
            holding.map(|(_, folder)| folder.as_str().len()).max().map(|length| path.as_str()[..length].to_owned())
        };
        let makes_cycle = || {
            files.iter().any(|user| *user != to && self.depends(to, user))
                || needs.clone().any(|needed| *needed != to && self.depends(needed, to))
        };
        let fits =
            || !self.snapshot.is_excluded(to) && package(own) == package(to) && own.extension() == to.extension();
        (is_loose && is_one_community && fits() && !makes_cycle()).then_some(to)
    }

    /// Whether code in `from` leads to code in `on`.
    fn depends(&self, from: &RelPath, on: &RelPath) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![from]);
        while let Some(file) = waiting.pop() {
            waiting.extend(self.file_needs.get(file).into_iter().flatten().filter(|next| seen.insert(**next)));
        }
        seen.contains(on)
    }

    fn suggestion(&self, id: NodeId, sites: &[NodeId], to: &RelPath) -> Suggestion {
        let all = &self.survey.graph.nodes.all;
        let symbol = all[id].symbol(self.snapshot);
        let there = sites.iter().filter(|site| all[**site].path == *to).count();
        Suggestion {
            advice: Advice::Move,
            description: format!("Move {} to {to}", symbol.target),
            reason: format!(
                "{there} of its {} uses are in {to}, all are in one community, and nothing ties it to {}",
                sites.len(),
                symbol.path
            ),
            to: Some(to.clone()),
            score: there,
            command: command("move", [symbol.target.as_str(), to.as_str()].into_iter()),
            symbols: vec![symbol],
        }
    }
}
