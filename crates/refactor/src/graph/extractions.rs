//! The extractions that `suggest` offers, in words.

use regraft_model::Languages;
use regraft_plan::{Result, Snapshot};

use super::{Advice, Suggestion, Symbol, suggest::command};
use crate::extract::{ExtractionCandidate, candidates};

pub(super) fn suggestions(snapshot: &Snapshot, languages: &Languages) -> Result<Vec<Suggestion>> {
    let suggestion = |candidate: ExtractionCandidate| {
        let ExtractionCandidate { range, name, lines, copies, holder, function_lines, .. } = candidate;
        let language = languages.require(&holder.span.path)?.name();
        let places: Vec<String> = copies.iter().map(|copy| snapshot.place(copy).to_string()).collect();
        let reason = match &places[..] {
            [] => format!("the function has {function_lines} lines, and this part needs little from the rest"),
            _ => format!("the same code, up to its variables, is at {}", places.join(", ")),
        };
        let all = if copies.is_empty() { "" } else { " --all" };
        Ok(Suggestion {
            advice: Advice::Extract,
            description: format!("Extract {lines} lines of {}", holder.target()),
            reason,
            symbols: vec![Symbol::of(snapshot, &holder, language)],
            to: None,
            score: lines * (copies.len() + 1),
            command: command("extract", [range.as_str(), &name].into_iter()) + all,
        })
    };
    candidates(snapshot, languages)?.into_iter().map(suggestion).collect()
}
