//! `suggest`: removals of dead code, moves of a function to the file whose community uses it, and extractions.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use regraft_plan::{Result, Snapshot};

use super::{
    Advice, GraphSource, Suggestion, Suggestions, Symbol,
    dead::GraphSurvey,
    extractions,
    liveness::{GraphAudience, Life},
    misplaced,
    nodes::GraphNodeId,
};

/// Removals come first, the longest first; then moves, the most used first; then extractions, by their lines.
pub fn suggest(source: &GraphSource) -> Result<Suggestions> {
    let GraphSource { snapshot, languages, .. } = *source;
    let survey = GraphSurvey::take(source, GraphAudience::Anyone)?;
    snapshot.monitor().step("Looking for communities");
    let mut suggestions = removals(snapshot, &survey);
    suggestions.extend(misplaced::moves(snapshot, languages, &survey)?);
    suggestions.extend(extractions::suggestions(snapshot, languages)?);
    suggestions.sort_by_key(|it| (it.advice, Reverse(it.score)));
    Ok(Suggestions { suggestions })
}

/// Dead definitions that use each other go together, so that each command works by itself and in any order.
fn removals(snapshot: &Snapshot, survey: &GraphSurvey) -> Vec<Suggestion> {
    let mut left: BTreeSet<GraphNodeId> = survey.findings(Life::Dead).collect();
    let mut neighbours: HashMap<GraphNodeId, BTreeSet<GraphNodeId>> = HashMap::new();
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

pub(super) fn command<'a>(verb: &str, arguments: impl Iterator<Item = &'a str>) -> String {
    arguments.fold(format!("regraft {verb}"), |line, argument| {
        // So that a file named `-a.py` is not read as a flag.
        let argument = if argument.starts_with('-') { format!("./{argument}") } else { argument.into() };
        format!("{line} {}", shlex::try_quote(&argument).unwrap_or_default())
    })
}
