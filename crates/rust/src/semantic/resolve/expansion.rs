//! Words in `macro_rules!` bodies, which mean something only where the macro is called.
//!
//! Each such word gets a number, rust-analyzer expands the calls, and the expansions take the calls' places. The
//! numbers then tell which word of a body each word of an expansion is.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::{SyntaxKind, T};
use regraft_lsp::Snippet;
use regraft_plan::{Result, Span};

use super::{Occurrence, OccurrenceReader, Setting, asker::Asker, view::ViewSplices};
use crate::{
    semantic::{Analysis, Answer, is_rust},
    syntax::{Cfg, World, call_at, macro_around, next_token, token_range, words},
};

const MARK: &str = "__regraft";
/// Enough calls of one macro to reach its rules and to show whether a word means several things.
const MOST_CALLS: usize = 40;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Invocation {
    whole: Span,
    name: Span,
    /// Whether several statements need braces to stand here.
    is_operand: bool,
}

impl Asker<'_> {
    /// Answers the questions that are in macro bodies, where `condition` holds.
    pub(super) fn expand(&mut self, condition: &Cfg, questions: &[&Occurrence], answers: &mut [Answer]) -> Result<()> {
        let mut worlds = BTreeMap::<World, (BTreeSet<usize>, BTreeSet<Invocation>)>::new();
        let (mut names, mut known) = (BTreeSet::new(), BTreeMap::new());
        for (index, Occurrence { span, setting, .. }) in questions.iter().enumerate() {
            let token = self.analysis.source(&questions[index].anchor.path)?.token_at(span.start);
            let Some(around) = token.filter(|_| matches!(setting, Setting::MacroBody)).and_then(|it| macro_around(&it))
            else {
                continue;
            };
            names.insert(self.analysis.word(span)?);
            let key = (around.name.text().to_owned(), self.analysis.guard(span)?.and(condition.clone()));
            if !known.contains_key(&key) {
                let mut calls = Vec::new();
                for call in invocations(self.analysis, &key.0, span)? {
                    let guard = self.analysis.guard(&call.name)?.and(key.1.clone());
                    calls.extend(self.world(&call.name.path, &guard)?.map(|world| (world, call)));
                }
                known.insert(key.clone(), calls);
            }
            for (world, call) in &known[&key] {
                let (members, calls) = worlds.entry(world.clone()).or_default();
                members.insert(index);
                calls.insert(call.clone());
            }
        }
        let marked = body_words(self.analysis, &names)?;
        for (world, (members, calls)) in worlds {
            let members: Vec<usize> = members.into_iter().filter(|&index| answers[index].is_empty()).collect();
            if !members.is_empty() {
                let splices = self.expansions(&world, &calls, &marked)?;
                let view = self.show(splices)?;
                self.locate(&view, &members, questions, answers)?;
            }
        }
        Ok(())
    }

    /// The project with each of `calls` replaced by its expansion.
    fn expansions(
        &mut self,
        world: &World,
        calls: &BTreeSet<Invocation>,
        marked: &[(Span, String)],
    ) -> Result<ViewSplices> {
        let mut splices = self.masks(world)?;
        let mut numbered = splices.clone();
        for (number, (span, _)) in marked.iter().enumerate() {
            numbered.replace(&Span { start: span.end, ..span.clone() }, Snippet::of(&format!("{MARK}{number}_")));
        }
        let view = self.show(numbered)?;
        let (calls, places): (Vec<&Invocation>, Vec<Span>) =
            calls.iter().filter_map(|call| Some((call, view.forward(&call.name).pop()?))).unzip();
        let params = places.iter().map(|place| self.analyzer.server.at(place)).collect::<Result<Vec<_>>>()?;
        tracing::debug!("expanding {} macro calls with {world:?}", calls.len());
        for (call, reply) in
            calls.into_iter().zip(self.analyzer.server.connection.try_batch("rust-analyzer/expandMacro", &params)?)
        {
            let text = reply.as_ref().ok().and_then(|reply| reply["expansion"].as_str());
            if let Some(text) = text.filter(|text| text.contains(MARK)) {
                splices.replace(&call.whole, unmarked(text, call, &self.analysis.word(&call.whole)?, marked));
            }
        }
        Ok(splices)
    }
}

/// An expansion without its numbers. A word that has none came from the call's arguments.
fn unmarked(expansion: &str, call: &Invocation, call_text: &str, marked: &[(Span, String)]) -> Snippet {
    let in_call = |name: &str| {
        let start = call.whole.start + words(call_text, name).last()?;
        Some(Span::new(&call.whole.path, start..start + name.len()))
    };
    let mut snippet = Snippet::of(if call.is_operand { "({" } else { "" });
    let is_break = |c: char| !unicode_ident::is_xid_continue(c);
    for piece in expansion.split_inclusive(is_break) {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_break).len());
        let numbered = word.split_once(MARK).and_then(|(name, number)| {
            let (span, _) = marked.get(number.strip_suffix('_')?.parse::<usize>().ok()?).filter(|it| it.1 == name)?;
            Some((span.clone(), name))
        });
        let given =
            || marked.iter().find(|(_, name)| name == word).and_then(|_| in_call(word)).map(|span| (span, word));
        match numbered.or_else(given) {
            Some((origin, name)) => snippet.copy(origin, name),
            None => snippet.push(word),
        }
        snippet.push(rest);
    }
    snippet.push(if call.is_operand { "\n})" } else { "\n" });
    snippet
}

/// Every occurrence of `names` in a macro's body. One that is not asked about may be the definition of one that is.
fn body_words(analysis: &Analysis, names: &BTreeSet<String>) -> Result<Vec<(Span, String)>> {
    let (mut found, mut reader) = (Vec::new(), OccurrenceReader::new(analysis));
    for name in names {
        for path in analysis.snapshot.containing_any(&[name], is_rust)? {
            let text = analysis.snapshot.text(&path)?;
            for start in words(&text, name).filter(|_| text.contains("macro_rules")) {
                let span = Span::new(&path, start..start + name.len());
                if matches!(reader.read(&span)?.setting, Setting::MacroBody) {
                    found.push((span, name.clone()));
                }
            }
        }
    }
    Ok(found)
}

/// The calls outside any macro's body that lead to the macro `name`, those near `body` first.
fn invocations(analysis: &Analysis, name: &str, body: &Span) -> Result<Vec<Invocation>> {
    let (mut found, mut names, mut next) = (Vec::new(), vec![name.to_owned()], 0);
    while let Some(name) = names.get(next).cloned() {
        next += 1;
        for path in analysis.snapshot.containing_any(&[&name], is_rust)? {
            let source = analysis.source(&path)?;
            for call in source.tokens_spelling(&name).iter().filter_map(call_at) {
                if let Some(around) = macro_around(&call.name) {
                    names.extend(Some(around.name.text().to_owned()).filter(|outer| !names.contains(outer)));
                    continue;
                }
                let opened = source.opened_token_at(token_range(&call.name).start);
                let node = opened.and_then(|token| {
                    token
                        .parent_ancestors()
                        .find(|it| matches!(it.kind(), SyntaxKind::MACRO_CALL | SyntaxKind::TOKEN_TREE))
                });
                let mut kinds = node.iter().flat_map(|node| node.ancestors()).map(|node| node.kind());
                let is_operand = match (kinds.next(), kinds.next(), kinds.next()) {
                    (Some(SyntaxKind::TOKEN_TREE), ..) => true,
                    (_, Some(SyntaxKind::MACRO_EXPR), place) => {
                        !matches!(place, Some(SyntaxKind::EXPR_STMT | SyntaxKind::STMT_LIST))
                    }
                    _ => false,
                };
                let semicolon = call.arguments.last_token().and_then(|last| next_token(&last));
                let semicolon =
                    semicolon.filter(|it| it.kind() == T![;] && it.parent() == call.arguments.parent() && !is_operand);
                let end = semicolon.map_or(call.range.end, |semicolon| token_range(&semicolon).end);
                found.push(Invocation {
                    whole: Span::new(&path, call.range.start..end),
                    name: source.token_span(&call.name),
                    is_operand,
                });
            }
        }
    }
    found.sort_by_key(|call| call.whole.path != body.path);
    found.truncate(MOST_CALLS);
    Ok(found)
}
