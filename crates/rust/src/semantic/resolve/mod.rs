//! What a word refers to, wherever it stands.
//!
//! rust-analyzer answers only for code that is compiled. For all else it is shown a view of the project in which the
//! word is such code: with other `cfg` settings, with a macro call expanded, with a doctest added as a function.

mod asker;
mod describe;
mod expansion;
mod link;
mod locals;
mod occurrence;
mod one_crate;
mod stand_in;
mod view;

use std::{collections::HashMap, sync::Mutex};

pub(crate) use occurrence::{Occurrence, OccurrenceReader, Setting, Shape};
use regraft_plan::{Result, Span};

use crate::{
    semantic::{Analysis, Answer, Configuration, Description, Features, Rust, RustTarget, Type, locked},
    syntax::Cfg,
};
use asker::Asker;

/// Each is asked under `cfg` settings that compile it. Ask for many at once.
impl Rust {
    /// Go-to-definition for whole words.
    pub(crate) fn answers(&self, analysis: &Analysis, spans: &[Span]) -> Result<Vec<Answer>> {
        remembered(&analysis.replies.answers, spans, |new| {
            let words = OccurrenceReader::new(analysis).read_all(new)?;
            if let Some(found) = locals::answers(analysis, &words)? {
                return Ok(found);
            }
            one_crate::answers(self, analysis, &words)?
                .map_or_else(|| self.ask(analysis, &words, |asker, all| asker.answer(all)), Ok)
        })
    }

    /// What words refer to where `condition` holds too. Empty for one to which that makes no difference,
    /// or which is not compiled then.
    pub(crate) fn answers_if(&self, analysis: &Analysis, condition: &Cfg, spans: &[Span]) -> Result<Vec<Answer>> {
        let words = OccurrenceReader::new(analysis).read_all(spans)?;
        self.ask(analysis, &words, |asker, all| asker.answer_if(condition, all))
    }

    pub(crate) fn descriptions(&self, analysis: &Analysis, words: &[Span]) -> Result<Vec<Option<Description>>> {
        remembered(&analysis.replies.descriptions, words, |new| {
            self.ask(analysis, &OccurrenceReader::new(analysis).read_all(new)?, |asker, all| asker.describe(all))
        })
    }

    /// The types of expressions, and of the names that patterns bind.
    pub(crate) fn types(&self, analysis: &Analysis, spans: &[Span]) -> Result<Vec<Option<Type>>> {
        remembered(&analysis.replies.types, spans, |new| {
            let mut reader = OccurrenceReader::new(analysis);
            let expressions = new.iter().map(|span| reader.read_expression(span)).collect::<Result<Vec<_>>>()?;
            self.ask(analysis, &expressions, |asker, all| asker.types(all))
        })
    }

    /// Where the `impl` blocks and derives of the types with these names are.
    pub(crate) fn implementations(&self, analysis: &Analysis, names: &[Span]) -> Result<Vec<Option<Vec<RustTarget>>>> {
        remembered(&analysis.replies.implementations, names, |new| {
            self.ask(analysis, &OccurrenceReader::new(analysis).read_all(new)?, |asker, all| asker.implementations(all))
        })
    }

    /// The code that the macro calls with these names expand to. Only those of the usual build are expanded, since
    /// each other `cfg` would cost the engine a new analysis.
    pub(crate) fn expansions(&self, analysis: &Analysis, names: &[Span]) -> Result<Vec<Option<String>>> {
        remembered(&analysis.replies.expansions, names, |new| {
            let mut calls = OccurrenceReader::new(analysis).read_all(new)?;
            for call in &mut calls {
                let (guard, host) = (analysis.guard(&call.span)?, &analysis.host()?.settings);
                let build =
                    analysis.package_of(&call.span.path)?.and_then(|it| Configuration::reaching(it, &guard, host));
                if !build.is_some_and(|it| it.is_usual()) {
                    call.setting = Setting::NotAName;
                }
            }
            self.ask(analysis, &calls, |asker, all| asker.expanded(all))
        })
    }

    fn ask<T: Default>(
        &self,
        analysis: &Analysis,
        occurrences: &[Occurrence],
        how: impl FnOnce(&mut Asker, &[&Occurrence]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut questions = Vec::new();
        for occurrence in occurrences {
            if occurrence.setting.is_evaluated() && analysis.package_of(&occurrence.anchor.path)?.is_some() {
                questions.push(occurrence);
            }
        }
        if questions.is_empty() {
            return Ok(occurrences.iter().map(|_| T::default()).collect());
        }
        let paths = questions.iter().map(|question| &question.anchor.path);
        let features = features_for(analysis, &questions)?;
        let found = self
            .with_analyzer(analysis, paths, features, |analyzer| how(&mut Asker { analysis, analyzer }, &questions))?;
        let mut found = questions.iter().zip(found).peekable();
        let answer =
            |it: &Occurrence| found.next_if(|(question, _)| question.span == it.span).map(|(_, answer)| answer);
        Ok(occurrences.iter().map(answer).map(Option::unwrap_or_default).collect())
    }
}

/// The reply for each span, of which `ask` gets only those that are not `known`.
fn remembered<T: Clone + Default>(
    known: &Mutex<HashMap<Span, T>>,
    spans: &[Span],
    ask: impl FnOnce(&[Span]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let new: Vec<Span> = spans.iter().filter(|span| !locked(known).contains_key(span)).cloned().collect();
    let found = ask(&new)?;
    let mut known = locked(known);
    known.extend(new.into_iter().zip(found));
    Ok(spans.iter().map(|span| known.get(span).cloned().unwrap_or_default()).collect())
}

/// All features if a question stands in code that needs an optional dependency; other features are cheaper to mask.
fn features_for(analysis: &Analysis, questions: &[&Occurrence]) -> Result<Features> {
    for Occurrence { anchor, .. } in questions {
        let (Some(package), guard) = (analysis.package_of(&anchor.path)?, analysis.guard(anchor)?) else { continue };
        let defaults = package.enabled(["default"]);
        let world = guard.world(&|atom| atom.feature().map(|name| defaults.contains(name))).unwrap_or_default();
        let added = package.enabled(world.iter().filter(|(_, on)| **on).filter_map(|(atom, _)| atom.feature()));
        let mut implied = added.difference(&defaults).flat_map(|feature| &package.features[*feature]);
        if implied.any(|entry| entry.starts_with("dep:") || entry.contains('/')) {
            return Ok(Features::All);
        }
    }
    Ok(Features::Default)
}
