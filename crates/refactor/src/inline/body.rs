//! The text of a body in its new place, where a `return` no longer leaves it.
//!
//! An early `return` becomes a branch: what follows `if bad: return None` moves into an `else`. Each `return` is then
//! the last thing that its branch does, and can hand its value to a [`Sink`].
//!
//! Texts start at no indentation. A line end that must not be followed by a new margin, as in a string or an argument,
//! is held as a carriage return until [`settled`].

use std::ops::Range;

use regraft_model::{
    inline::{Body, BodyStep, Callee, Phrasing, StepKind, TextEdit, indented},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{lines, spliced};

/// What becomes of the value of a `return`.
#[derive(Clone, Copy)]
pub(super) enum Sink<'s> {
    /// It is the value of its block.
    Value,
    Assign(&'s str),
    /// It is evaluated, unless it is among these.
    Discard(&'s [Range<usize>]),
}

/// The callee's text with the edits that one call needs.
pub(crate) struct BodyText<'t> {
    callee: &'t Callee,
    source: &'t str,
    edits: Vec<TextEdit>,
    /// One level of indentation in the callee's file.
    indent: &'t str,
    phrasing: &'t dyn Phrasing,
}

/// A statement with the comments and blank lines before it, and the comments after it.
#[derive(Clone)]
pub(super) struct BodyPiece<'t> {
    pub lead: String,
    pub step: &'t BodyStep,
    pub trail: String,
}

pub(super) fn held(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r")
}

/// `text` as it is written where lines start with `margin`.
pub(crate) fn settled(text: &str, margin: &str) -> String {
    indented(text, margin).replace('\r', "\n")
}

/// The `parts` that are not empty, each on lines of its own.
pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
    parts.join("\n").trim_start_matches('\n').into()
}

impl<'t> BodyText<'t> {
    pub fn new(callee: &'t Callee, source: &'t str, indent: &'t str, phrasing: &'t dyn Phrasing) -> Self {
        let mut text = Self { callee, source, edits: Vec::new(), indent, phrasing };
        let line_ends =
            callee.verbatim.iter().flat_map(|string| string.clone().filter(|at| source.as_bytes()[*at] == b'\n'));
        text.add(line_ends.map(|at| (at - usize::from(source[..at].ends_with('\r'))..at + 1, "\n".to_owned())));
        text
    }

    pub fn add(&mut self, edits: impl IntoIterator<Item = TextEdit>) {
        self.add_lines(edits.into_iter().map(|(range, new)| (range, held(&new))));
    }

    /// Adds edits whose further lines are indented as the callee's own are.
    pub fn add_lines(&mut self, edits: impl IntoIterator<Item = TextEdit>) {
        self.edits.extend(edits);
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
    }

    /// The edited text of `range`.
    pub fn code(&self, range: &Range<usize>) -> String {
        self.unindented(&self.edited(range), lines::indent(self.source, range.start))
    }

    fn edited(&self, range: &Range<usize>) -> String {
        let inside = self.edits.iter().filter(|(at, _)| range.start <= at.start && at.end <= range.end);
        spliced(self.source, range.clone(), inside.map(|(at, new)| (at, new.as_str())))
    }

    /// `text` without `margin` on its further lines, and indented in the manner of the caller's file.
    fn unindented(&self, text: &str, margin: &str) -> String {
        let line = |line: &str| {
            let line = line.strip_prefix(margin).unwrap_or_else(|| line.trim_start_matches([' ', '\t']));
            let content = line.trim_start_matches(self.indent);
            let depth = (line.len() - content.len()).checked_div(self.indent.len()).unwrap_or_default();
            if content.trim().is_empty() { String::new() } else { self.phrasing.indent().repeat(depth) + content }
        };
        let text = text.replace("\r\n", "\n");
        let mut lines = text.split('\n');
        let first = lines.next().unwrap_or_default().to_owned();
        lines.fold(first, |all, next| all + "\n" + &line(next))
    }

    pub(super) fn pieces(&self, body: &'t Body) -> Vec<BodyPiece<'t>> {
        let mut pieces: Vec<BodyPiece> = Vec::new();
        let mut end = body.range.start;
        for step in &body.steps {
            let gap =
                self.unindented(&self.source[end..step.range.start], lines::indent(self.source, step.range.start));
            let lead = match (pieces.last_mut(), gap.split_once('\n')) {
                (Some(last), Some((trail, lead))) => {
                    last.trail = trail.trim_start_matches(';').trim_end().into();
                    lead
                }
                _ => gap.trim_start_matches([' ', '\t', '\n', ';']),
            };
            pieces.push(BodyPiece { lead: lead.into(), step, trail: String::new() });
            end = step.range.end;
        }
        if let Some(last) = pieces.last_mut() {
            let rest = self.source[end..body.range.end.max(end)].trim_start_matches(';').trim_end();
            last.trail = self.unindented(rest, lines::indent(self.source, last.step.range.start));
        }
        pieces
    }

    /// `pieces` as they are, with any `return` in them.
    pub(super) fn copied(&self, pieces: &[BodyPiece]) -> String {
        joined(pieces.iter().map(|piece| piece.around(&self.code(&piece.step.range))))
    }

    /// `pieces` without a `return`.
    pub(super) fn rewritten(&self, pieces: &[BodyPiece<'t>], sink: Sink) -> Outcome<String> {
        let plain = pieces.iter().take_while(|piece| matches!(piece.step.kind, StepKind::Plain)).count();
        let last = match pieces.get(plain) {
            None => self.result(None, sink),
            Some(piece) => piece.around(&match &piece.step.kind {
                StepKind::Plain | StepKind::Raise => self.code(&piece.step.range),
                StepKind::Return { value, .. } => self.result(value.as_ref(), sink),
                StepKind::Branch { .. } => self.branches(pieces[plain..].to_vec(), sink)?,
                StepKind::Compound { arms, closing }
                    if plain + 1 == pieces.len() || !arms.iter().any(Body::falls_through) =>
                {
                    self.compound(piece.step, arms, closing, sink)?
                }
                StepKind::Compound { .. } | StepKind::Tangled => return Err(self.tangled(piece.step)),
            }),
        };
        Ok(joined([self.copied(&pieces[..plain]), last]))
    }

    pub(super) fn result(&self, value: Option<&Range<usize>>, sink: Sink) -> String {
        let code = value.map(|value| self.code(value));
        match sink {
            Sink::Value => code.unwrap_or_default(),
            Sink::Assign(name) if code.as_deref() == Some(name) => String::new(),
            Sink::Assign(name) => self.phrasing.assign(name, code.as_deref().unwrap_or(self.phrasing.nothing())),
            Sink::Discard(idle) if value.is_some_and(|value| idle.contains(value)) => String::new(),
            Sink::Discard(_) => code.map(|code| self.phrasing.evaluate(&code)).unwrap_or_default(),
        }
    }

    /// The `if` that opens `pieces`, with the rest of them in the one arm that goes on.
    fn branches(&self, mut pieces: Vec<BodyPiece<'t>>, sink: Sink) -> Outcome<String> {
        let mut written: Vec<(String, String)> = Vec::new();
        while let Some((first, rest)) = pieces.split_first()
            && let StepKind::Branch { arms, otherwise } = &first.step.kind
        {
            let bodies = arms.iter().map(|(_, arm)| Some(arm)).chain([otherwise.as_ref()]);
            let open: Vec<Option<&Body>> = bodies.filter(|arm| arm.is_none_or(Body::falls_through)).collect();
            if !rest.is_empty() && (open.len() > 1 || open.iter().flatten().any(|arm| self.has_own_variables(arm))) {
                return Err(self.tangled(first.step));
            }
            let continued = |arm: Option<&'t Body>| {
                let mut own = arm.map(|arm| self.pieces(arm)).unwrap_or_default();
                own.extend(rest.iter().filter(|_| arm.is_none_or(Body::falls_through)).cloned());
                own
            };
            // The comments above a later `if` have no place in a chain but inside its arm.
            let mut comments = if written.is_empty() { String::new() } else { first.lead.trim().into() };
            for (test, arm) in arms {
                let code = self.rewritten(&continued(Some(arm)), sink)?;
                written.push((self.code(test), joined([std::mem::take(&mut comments), code])));
            }
            pieces = continued(otherwise.as_ref());
        }
        let mut otherwise = self.rewritten(&pieces, sink)?;
        if let Some((test, arm)) = written.last_mut().filter(|(_, arm)| arm.is_empty() && !otherwise.is_empty())
            && let Some(negated) = self.phrasing.negated(test)
        {
            (*test, *arm) = (negated, std::mem::take(&mut otherwise));
        }
        Ok(self.phrasing.branches(&written, &otherwise))
    }

    /// Whether the arm binds a name that could capture one of the code that joins it.
    fn has_own_variables(&self, arm: &Body) -> bool {
        let is_inside = |range: &Range<usize>| arm.range.contains(&range.start);
        let is_block_scoped = self.phrasing.filler().is_empty();
        is_block_scoped && self.callee.locals.iter().any(|local| local.tokens.iter().any(|it| is_inside(&it.range)))
    }

    fn compound(&self, step: &BodyStep, arms: &'t [Body], closing: &str, sink: Sink) -> Outcome<String> {
        let margin = lines::indent(self.source, step.range.start);
        let (mut text, mut end) = (String::new(), step.range.start);
        for arm in arms.iter().filter(|arm| !arm.steps.is_empty()) {
            let own = &self.source[arm.range.clone()];
            let start = arm.range.end - own.trim_start().len();
            let raises = matches!(arm.steps.last(), Some(BodyStep { kind: StepKind::Raise, .. }));
            let written = joined([self.rewritten(&self.pieces(arm), sink)?, if raises { "" } else { closing }.into()]);
            text += &self.unindented(&self.edited(&(end..start)), margin);
            // A line that holds only its margin has just been emptied.
            let depth = self.unindented(&format!("\n{}.", lines::indent(self.source, start)), margin);
            let depth = depth.trim_matches(['\n', '.']);
            text += if text.ends_with('\n') { depth } else { "" };
            text += &indented(if written.is_empty() { self.phrasing.filler() } else { &written }, depth);
            end = arm.range.start + own.trim_end().len();
        }
        if let (Sink::Assign(_), true) = (sink, arms.iter().any(|arm| arm.steps.is_empty())) {
            return Err(self.tangled(step));
        }
        Ok(text + &self.unindented(&self.edited(&(end..step.range.end.max(end))), margin))
    }

    /// The body as one conditional expression, if it is one test and two results, with no comment.
    pub(super) fn as_choice(&self) -> Option<String> {
        const LONGEST: usize = 72;
        let pieces = self.pieces(&self.callee.body);
        let (first, rest) = pieces.split_first().filter(|(first, _)| first.has_no_comment())?;
        let StepKind::Branch { arms, otherwise } = &first.step.kind else { return None };
        let [(test, yes)] = &arms[..] else { return None };
        let value = |pieces: &[BodyPiece]| match pieces {
            [only] if only.has_no_comment() => Some(self.code(only.step.value()?)),
            _ => None,
        };
        let no = otherwise.as_ref().map_or_else(|| value(rest), |no| value(&self.pieces(no)))?;
        let choice = self.phrasing.choice(&self.code(test), &value(&self.pieces(yes))?, &no)?;
        (choice.len() <= LONGEST && !choice.contains(['\n', '\r'])).then_some(choice)
    }

    fn tangled(&self, step: &BodyStep) -> Obstacle {
        let reason = "this returns early in a way that only a call can, unless the caller returns the result at once";
        Obstacle::at(self.callee.span(&step.range), reason)
    }
}

impl BodyPiece<'_> {
    /// `code` between the piece's comments.
    pub fn around(&self, code: &str) -> String {
        match code {
            "" => joined([self.lead.trim_end().to_owned(), self.trail.trim_start().to_owned()]),
            _ => format!("{}{code}{}", self.lead, self.trail),
        }
    }

    fn has_no_comment(&self) -> bool {
        self.lead.trim().is_empty() && self.trail.is_empty()
    }
}
