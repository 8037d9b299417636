//! The extractions that `suggest` offers: of blocks that are repeated, and of a part of a very long function.

use std::{cmp::Reverse, collections::HashMap};

use rayon::prelude::*;
use regraft_model::{
    Definition, Language, Languages,
    extract::{Extracting, Flow, FlowForm, FlowId, Leaving, Selection},
    is_test_path,
};
use regraft_plan::{Hash, Result, Snapshot, Span};

use super::{
    equal::CodeLikeness,
    function::shape,
    range::{run_from, spelled},
};

/// A repeated block has at least this many lines and nodes, and is looked for in runs of up to so many statements.
const LEAST_REPEATED_LINES: usize = 5;
const LEAST_REPEATED_NODES: usize = 30;
const LONGEST_RUN: usize = 12;
/// A function is very long from this many lines on, and a part of it is worth a name from so many.
const LONG_FUNCTION: usize = 60;
const LEAST_PART: usize = 8;
const MOST_INPUTS: usize = 5;
const MOST_OUTPUTS: usize = 2;
/// For each language and each of the two kinds. Trying a range costs more than finding it.
const MOST_OFFERED: usize = 20;

pub(crate) struct ExtractionCandidate {
    /// The function that it is in.
    pub holder: Definition,
    /// The range as an argument.
    pub range: String,
    /// A name that its file does not use.
    pub name: String,
    pub lines: usize,
    /// Where its copies are. With none, it is a part of a long function.
    pub copies: Vec<Span>,
    pub function_lines: usize,
}

pub(crate) fn candidates(snapshot: &Snapshot, languages: &Languages) -> Result<Vec<ExtractionCandidate>> {
    let mut found = Vec::new();
    for language in languages.iter() {
        let Some(writer) = language.capabilities().extracting else { continue };
        let is_source = |path: &&_| language.owns(path) && !is_test_path(path) && !snapshot.is_excluded(path);
        let paths: Vec<_> = snapshot.files().iter().filter(is_source).collect();
        // A file that cannot be read has been reported by the survey.
        let flows: Vec<Flow> = paths.par_iter().filter_map(|path| writer.flow(snapshot, path).ok().flatten()).collect();
        let finder = CandidateFinder { snapshot, language: &**language, writer };
        found.extend(finder.repeated(&flows)?);
        found.extend(finder.parts(&flows)?);
    }
    Ok(found)
}

struct CandidateFinder<'a> {
    snapshot: &'a Snapshot,
    language: &'a dyn Language,
    writer: &'a dyn Extracting,
}

impl CandidateFinder<'_> {
    fn repeated(&self, flows: &[Flow]) -> Result<Vec<ExtractionCandidate>> {
        let is_large = |run: &Selection| {
            run.nodes().len() >= LEAST_REPEATED_NODES
                && lines(run) >= LEAST_REPEATED_LINES
                && run.function() != Flow::FILE
        };
        let digests: Vec<(Hash, Selection)> = flows
            .par_iter()
            .flat_map_iter(|flow| runs(flow, 0..flow.nodes.len(), LONGEST_RUN).filter(is_large))
            .map(|run| (CodeLikeness::of(&run).digest, run))
            .collect();
        let mut groups: HashMap<Hash, Vec<Selection>> = HashMap::new();
        digests.into_iter().for_each(|(digest, run)| groups.entry(digest).or_default().push(run));
        let mut groups: Vec<Vec<Selection>> = groups.into_values().filter(|group| group.len() > 1).collect();
        groups.sort_by_cached_key(|group| (Reverse(lines(&group[0]) * (group.len() - 1)), group[0].span()));

        let (mut found, mut taken) = (Vec::new(), Vec::<Span>::new());
        for group in groups {
            let mut spans: Vec<Span> = group.iter().map(Selection::span).collect();
            spans.dedup_by(|later, earlier| overlap(later, earlier));
            let is_new = spans.len() > 1 && !spans.iter().any(|span| taken.iter().any(|it| overlap(it, span)));
            if is_new && found.len() < MOST_OFFERED && self.cost(&group[0])?.is_some() {
                found.extend(
                    self.candidate(&group[0]).map(|it| ExtractionCandidate { copies: spans[1..].to_vec(), ..it }),
                );
                taken.extend(spans);
            }
        }
        Ok(found)
    }

    fn parts(&self, flows: &[Flow]) -> Result<Vec<ExtractionCandidate>> {
        let is_function = |flow: &Flow, node: FlowId| flow.nodes[node].step.is_closure();
        let mut long: Vec<Selection> = flows
            .iter()
            .flat_map(|flow| {
                (1..flow.nodes.len()).filter(|it| is_function(flow, *it)).map(|it| Selection::of(flow, it, it))
            })
            .filter(|function| lines(function) >= LONG_FUNCTION)
            .collect();
        long.sort_by_cached_key(|function| Reverse(lines(function)));
        let mut found = Vec::new();
        for function in long.iter().take(MOST_OFFERED) {
            let total = lines(function);
            let is_part = |run: &Selection| {
                run.function() == function.first && (LEAST_PART..=total * 2 / 3).contains(&lines(run))
            };
            let mut parts: Vec<Selection> =
                runs(function.flow, function.nodes(), LONGEST_RUN).filter(is_part).collect();
            // Those nearest to a third of the function are tried.
            parts.sort_by_cached_key(|part| lines(part).abs_diff(total / 3));
            let mut best: Option<(usize, &Selection)> = None;
            for part in parts.iter().take(MOST_OFFERED) {
                let cost = self.cost(part)?.filter(|cost| best.is_none_or(|(least, _)| *cost < least));
                best = cost.map(|cost| (cost, part)).or(best);
            }
            found.extend(best.and_then(|(_, part)| self.candidate(part)));
        }
        Ok(found)
    }

    /// How much has to be passed to and from a function of `run`. `None` if there can be none, or it would be clumsy.
    fn cost(&self, run: &Selection) -> Result<Option<usize>> {
        self.snapshot.monitor().check()?;
        let destinations = self.writer.destinations(self.snapshot, run)?.map(|all| all.into_iter().take(1).collect());
        let Ok(function) = destinations.and_then(|best| shape("", run, best, &[])) else { return Ok(None) };
        let is_simple = matches!(function.leaving, Leaving::Plainly | Leaving::Returning)
            && function.inputs.len() <= MOST_INPUTS
            && function.outputs.len() <= MOST_OUTPUTS
            && !function.awaits();
        Ok(is_simple.then_some(function.inputs.len() + 2 * function.outputs.len()))
    }

    fn candidate(&self, run: &Selection) -> Option<ExtractionCandidate> {
        let (flow, function) = (run.flow, run.function());
        let all = self.language.definitions(self.snapshot, &flow.path).unwrap_or_default();
        let holder = all.into_iter().rfind(|it| !it.kind.is_local() && it.extent.contains(&run.span()))?;
        let stem = holder.name().trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        let is_camel = stem.contains(char::is_uppercase) || self.language.continues_name('$');
        Some(ExtractionCandidate {
            holder,
            range: spelled(&flow.path, &flow.text, &run.range()),
            name: flow.unused_name(&format!("{stem}{}", if is_camel { "Part" } else { "_part" }), 0..flow.text.len()),
            lines: lines(run),
            copies: Vec::new(),
            function_lines: lines(&Selection::of(flow, function, function)),
        })
    }
}

/// Each run of up to `longest` statements that starts among `nodes`.
fn runs(flow: &Flow, nodes: std::ops::Range<FlowId>, longest: usize) -> impl Iterator<Item = Selection<'_>> {
    let starts = nodes.filter(|node| flow.nodes[*node].form == FlowForm::Statement && !flow.stands_alone(*node));
    starts.flat_map(move |first| run_from(flow, first).take(longest).map(move |last| Selection::of(flow, first, last)))
}

fn lines(selection: &Selection) -> usize {
    let (text, range) = (&selection.flow.text, selection.range());
    text.position(range.end).0 + 1 - text.position(range.start).0
}

fn overlap(one: &Span, other: &Span) -> bool {
    one.path == other.path && one.start < other.end && other.start < one.end
}
