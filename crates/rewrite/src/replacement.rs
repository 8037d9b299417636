//! What a match becomes, with the parentheses that keep each of its parts whole.
//!
//! ast-grep fills a template as text, so `double($X)` to `$X * 2` would turn `double(1 + 2)` into `1 + 2 * 2`. Here the
//! template is first written with a plain name for each captured expression. The language's `place()` then says whether
//! that needs parentheses where the match was, and whether each capture needs them where its name stands.

use std::ops::Range;

use regex::Regex;
use regraft_model::placing::{Fragment, Home, Placing, Spot};
use regraft_plan::{Draft, Result, Snapshot, Span};

/// Noncharacters, which no text holds. A filled template has `OPEN NAME SPLIT text CLOSE` for each `$NAME`.
const OPEN: char = '\u{fdd0}';
const SPLIT: char = '\u{fdd1}';
const CLOSE: char = '\u{fdd2}';
const STAND_IN: &str = "regraft_capture";

/// `template`, with marks around each metavariable that stands for one node.
pub(crate) fn marked(template: &str) -> String {
    let variable = Regex::new(r"(\$+)([A-Z_][A-Z0-9_]*)").expect("the pattern is written here");
    let mark = |found: &regex::Captures| match found[1].len() {
        1 | 2 => format!("{OPEN}{}{SPLIT}{}{CLOSE}", &found[2], &found[0]),
        _ => found[0].into(),
    };
    variable.replace_all(template, mark).into()
}

pub(crate) struct Replacement<'a> {
    pub span: Span,
    pub rule: &'a str,
    parts: Vec<ReplacementPart>,
}

struct ReplacementPart {
    text: String,
    /// Where the text was matched, if it is a captured expression.
    capture: Option<Span>,
}

impl<'a> Replacement<'a> {
    /// `filled` is a [`marked`] template that ast-grep has filled, and `matched` finds a metavariable's node.
    pub fn new(span: Span, rule: &'a str, filled: &str, matched: impl Fn(&str) -> Option<Range<usize>>) -> Self {
        let part = |piece: &str| match piece.split_once(SPLIT) {
            Some((name, text)) => {
                ReplacementPart { text: text.into(), capture: matched(name).map(|it| Span::new(&span.path, it)) }
            }
            None => ReplacementPart { text: piece.into(), capture: None },
        };
        Self { parts: filled.split([OPEN, CLOSE]).map(part).collect(), span, rule }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    pub fn captures(&self) -> impl Iterator<Item = &Span> {
        self.parts.iter().filter_map(|part| part.capture.as_ref())
    }

    fn skeleton(parts: &[ReplacementPart]) -> String {
        parts.iter().map(|part| if part.capture.is_some() { STAND_IN } else { &part.text }).collect()
    }
}

/// Adds the parentheses that the replacements need. They are all in one language, and none overlaps another.
pub(crate) fn parenthesise(language: &dyn Placing, snapshot: &Snapshot, all: &mut [&mut Replacement]) -> Result<()> {
    let captures: Vec<Span> = all.iter().flat_map(|it| it.captures()).cloned().collect();
    let mut verdicts = language.are_expressions(snapshot, &captures)?.into_iter();
    let mut skeletons = Draft::new(snapshot, "");
    for Replacement { span, parts, .. } in all.iter_mut().map(|it| &mut **it) {
        for part in parts.iter_mut().filter(|part| part.capture.is_some()) {
            let is_expression = verdicts.next() == Some(true);
            part.capture.take_if(|_| !is_expression);
        }
        if needs_parentheses(language, snapshot, &Replacement::skeleton(parts), span)? {
            parts.insert(0, ReplacementPart { text: "(".into(), capture: None });
            parts.push(ReplacementPart { text: ")".into(), capture: None });
        }
        skeletons.replace(span, Replacement::skeleton(parts));
    }

    let skeletons = skeletons.finish()?;
    let tree = snapshot.with(&skeletons);
    for Replacement { span, parts, .. } in all.iter_mut().map(|it| &mut **it) {
        let Some((path, start)) = skeletons.forward(&span.path, span.start) else { continue };
        let file = snapshot.text(&path)?;
        for index in 0..parts.len() {
            let at = start + file.with_newlines(&Replacement::skeleton(&parts[..index])).len();
            let (part, stand_in) = (&mut parts[index], Span::new(&path, at..at + STAND_IN.len()));
            if part.capture.is_some() && needs_parentheses(language, &tree, &part.text, &stand_in)? {
                part.text = format!("({})", part.text);
            }
        }
    }
    Ok(())
}

/// The template is the user's, so of all that `place()` would do, only its parentheses are taken.
fn needs_parentheses(language: &dyn Placing, tree: &Snapshot, text: &str, at: &Span) -> Result<bool> {
    let fragment = Fragment::expression(text, Home::Anywhere);
    let placed = language.place(&fragment, &Spot::Replacing(at.clone()), &mut Draft::new(tree, ""))?;
    let opening = |text: &str| text.len() - text.trim_start_matches('(').len();
    Ok(opening(&placed) > opening(text))
}
