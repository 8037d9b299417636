//! Getting a body's result to where the call's value went.

use std::ops::Range;

use regraft_model::{
    inline::{Anchor, AnchorKind, Assigning, CallSite, Callee, DefinedVariable, Purpose, StepKind, Unpacked},
    transform::Outcome,
};

use super::{
    body::{BodyPiece, BodyText, Sink, joined},
    naming::{Naming, words},
};

/// The code that stands for one call.
#[derive(Default)]
pub(super) struct Composed {
    pub statements: String,
    /// The statements are more than comments.
    pub has_code: bool,
    pub ending: BodyEnding,
}

#[derive(Default)]
pub(super) enum BodyEnding {
    /// This expression takes the call's place.
    Result(String),
    /// The body gives no value, although the call's statement wants one.
    #[default]
    Nothing,
    /// The statements do all that the call's statement did.
    Complete,
}

pub(super) struct Composer<'c> {
    pub callee: &'c Callee,
    pub site: &'c CallSite,
    /// The text of the call's file.
    pub caller: &'c str,
    /// The returned values that do nothing.
    pub idle: Vec<Range<usize>>,
    pub anchor: Option<&'c Anchor>,
    /// The arguments that are written into the body.
    pub arguments: Vec<&'c str>,
    /// The variables that the body returns are those that the call's statement assigns.
    pub is_merged: bool,
    pub binds_result: bool,
}

impl<'c> Composer<'c> {
    /// `first` are the statements that evaluate arguments.
    pub fn compose(&self, first: Vec<String>, text: &mut BodyText<'c>, naming: &mut Naming) -> Outcome<Composed> {
        let body = match self.callee.body.is_straight() || self.site.keeps_returns {
            true => self.straight(text, naming),
            false => self.branching(text, naming).or_else(|obstacle| self.labelled(text, naming).ok_or(obstacle))?,
        };
        let has_code = body.has_code || !first.is_empty();
        let composed = Composed { statements: joined(first.into_iter().chain([body.statements])), has_code, ..body };
        Ok(if self.binds_result { self.with_result_bound(composed, text, naming) } else { composed })
    }

    fn is_discarded(&self) -> bool {
        self.anchor.is_some() && matches!(self.site.purpose, Purpose::Discarded)
    }

    /// A body whose statements can be copied, but for a closing `return`.
    fn straight(&self, text: &BodyText<'c>, naming: &Naming) -> Composed {
        let (phrasing, mut pieces) = (naming.phrasing, text.pieces(&self.callee.body));
        let is_result = |last: &mut BodyPiece| match last.step.kind {
            StepKind::Return { .. } => true,
            StepKind::Plain | StepKind::Raise => false,
            _ => phrasing.blocks_have_values() && !text.code(&last.step.range).ends_with(';'),
        };
        let last = pieces.pop_if(is_result);
        let value = last.as_ref().and_then(|last| match &last.step.kind {
            StepKind::Return { value, .. } => value.as_ref(),
            _ => Some(&last.step.range),
        });
        let goes_on = last.is_some() || self.callee.body.falls_through();
        let (closing, ending) = match (&self.site.purpose, value) {
            _ if self.is_merged => (String::new(), BodyEnding::Complete),
            _ if self.is_discarded() => (text.result(value, Sink::Discard(&self.idle)), BodyEnding::Complete),
            (_, Some(value)) => (String::new(), BodyEnding::Result(text.code(value))),
            (Purpose::Returned { is_last }, None) if self.anchor.is_some() => {
                (if goes_on && !is_last { phrasing.give_back(None) } else { String::new() }, BodyEnding::Complete)
            }
            (_, None) => (String::new(), BodyEnding::Nothing),
        };
        let has_code = !pieces.is_empty() || !closing.is_empty();
        let closing = last.map_or_else(|| closing.clone(), |last| last.around(&closing));
        Composed { statements: joined([text.copied(&pieces), closing]), has_code, ending }
    }

    /// A body with early `return`s.
    fn branching(&self, text: &BodyText<'c>, naming: &mut Naming) -> Outcome<Composed> {
        let (phrasing, pieces) = (naming.phrasing, text.pieces(&self.callee.body));
        let code = |statements: String, ending| Composed { statements, has_code: true, ending };
        if self.is_discarded() {
            return Ok(code(text.rewritten(&pieces, Sink::Discard(&self.idle))?, BodyEnding::Complete));
        }
        if phrasing.blocks_have_values() {
            let (plain, rest) =
                pieces.split_at(pieces.iter().take_while(|it| matches!(it.step.kind, StepKind::Plain)).count());
            let mut rest = rest.to_vec();
            let comments = rest.first_mut().map(|first| std::mem::take(&mut first.lead)).unwrap_or_default();
            rest.iter_mut().take(1).for_each(|first| first.trail.clear());
            let ending = BodyEnding::Result(text.rewritten(&rest, Sink::Value)?);
            let statements = joined([text.copied(plain), comments.trim_end().into()]);
            return Ok(Composed { statements, has_code: !plain.is_empty(), ending });
        }
        if let Some(choice) = text.as_choice() {
            return Ok(Composed { ending: BodyEnding::Result(choice), ..Composed::default() });
        }
        let (name, is_declared, ending) = match self.lone_target().filter(|(target, _)| self.can_assign_early(target)) {
            Some((target, manner)) => {
                (self.name_of(target).into(), manner == Assigning::Overwrites, BodyEnding::Complete)
            }
            None => {
                let name = naming.unused(self.callee, "result");
                (name.clone(), false, BodyEnding::Result(name))
            }
        };
        let annotation = self.site.result_annotation.as_deref().filter(|_| matches!(ending, BodyEnding::Result(_)));
        let variable = DefinedVariable { pattern: &name, annotation, is_mutable: true };
        let declaration = if is_declared { String::new() } else { phrasing.define(&variable, None) };
        Ok(code(joined([declaration, text.rewritten(&pieces, Sink::Assign(&name))?]), ending))
    }

    /// Where a block can be left with a value, that serves for any `return`.
    fn labelled(&self, text: &mut BodyText<'c>, naming: &Naming) -> Option<Composed> {
        let name = text.code(&self.callee.name.range());
        let (label, leave) = naming.phrasing.label(if self.callee.is_stand_in { "value" } else { &name })?;
        text.add(self.callee.returns.iter().map(|keyword| (keyword.clone(), leave.clone())));
        let block = naming.phrasing.block(&text.copied(&text.pieces(&self.callee.body)));
        Some(Composed { ending: BodyEnding::Result(label + &block), ..Composed::default() })
    }

    fn with_result_bound(&self, composed: Composed, text: &BodyText, naming: &mut Naming) -> Composed {
        let BodyEnding::Result(value) = &composed.ending else { return composed };
        let target = self.lone_target().filter(|(_, manner)| *manner == Assigning::Declares).map(|(target, _)| target);
        let name = target.map_or_else(|| naming.unused(self.callee, "result"), |target| self.name_of(target).into());
        let annotation = self.callee.result_type.as_ref().map(|it| text.code(it));
        let is_mutable = target.map_or(self.site.changes_result, |target| target.is_mutable);
        let variable = DefinedVariable { pattern: &name, annotation: annotation.as_deref(), is_mutable };
        let statements = joined([composed.statements.clone(), naming.phrasing.define(&variable, Some(value))]);
        Composed {
            statements,
            has_code: true,
            ending: if target.is_some() { BodyEnding::Complete } else { BodyEnding::Result(name) },
        }
    }

    /// The one variable that the call's statement assigns, if other statements can do that instead.
    fn lone_target(&self) -> Option<(&Unpacked, Assigning)> {
        let Purpose::Assigned { variables, manner, .. } = &self.site.purpose else { return None };
        let [only] = &variables[..] else { return None };
        let can_replace = |anchor: &Anchor| anchor.kind != AnchorKind::Unbraced || *manner == Assigning::Overwrites;
        (only.key.is_empty() && self.anchor.is_some_and(can_replace)).then_some((only, *manner))
    }

    /// A `finally` runs after the `return`, and must not see the variable assigned.
    fn can_assign_early(&self, target: &Unpacked) -> bool {
        let has_compound = self.callee.body.all_steps().iter().any(|it| matches!(it.kind, StepKind::Compound { .. }));
        let is_unwatched = matches!(self.site.purpose, Purpose::Assigned { are_unwatched: true, .. });
        let is_read = self.arguments.iter().flat_map(|it| words(it)).any(|word| word == self.name_of(target));
        !has_compound || is_unwatched && !is_read
    }

    fn name_of(&self, target: &Unpacked) -> &str {
        &self.caller[target.range.clone()]
    }
}
