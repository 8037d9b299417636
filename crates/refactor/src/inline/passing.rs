//! Whether an argument is written in the place of its parameter, or evaluated first.
//!
//! A call evaluates its arguments once each, in order, and then runs the body. An argument that is written into the body
//! is evaluated there instead: after the arguments that follow it, and after a part of the body. So the arguments are
//! judged from the last to the first, each against all that would then run before it.

use std::ops::Range;

use regraft_model::{
    effects::{Arrival, Effects, Region},
    inline::{Formal, ParameterUse, Passed, TextEdit},
};

use crate::evaluation;

pub(super) struct Actual<'c> {
    pub formal: Option<&'c Formal>,
    pub passed: Passed,
    pub effects: Effects,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Substituted,
    /// A variable gets it.
    Bound,
    /// Nothing reads it, but it must run.
    Evaluated,
    Dropped,
}

/// What to do with a long argument that could be written several times.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeating {
    Avoid,
    Allow,
}

impl Actual<'_> {
    pub fn uses(&self) -> &[ParameterUse] {
        self.formal.map_or(&[], |formal| &formal.uses)
    }

    /// Whether it takes a statement of its own.
    pub fn runs_first(&self) -> bool {
        matches!(self.fate, Fate::Bound | Fate::Evaluated)
    }
}

/// Sets the fate of each of `actuals`, which are in the order of evaluation.
pub(super) fn decide(actuals: &mut [Actual], repeating: Repeating) {
    for index in (0..actuals.len()).rev() {
        actuals[index].fate = fate(actuals, index, repeating);
    }
}

fn fate(actuals: &[Actual], index: usize, repeating: Repeating) -> Fate {
    let actual @ Actual { formal, passed, effects, .. } = &actuals[index];
    if formal.is_some_and(|it| it.pattern.is_some() || it.is_assigned) {
        return Fate::Bound;
    }
    if actual.uses().is_empty() {
        return match (effects.hands_over && formal.is_some(), effects.acts()) {
            (true, _) => Fate::Bound,
            (false, true) => Fate::Evaluated,
            (false, false) => Fate::Dropped,
        };
    }
    let is_spread = actual.uses().iter().all(|it| it.spread.is_some());
    let is_wordy = repeating == Repeating::Avoid && actual.uses().len() > 1 && !is_spread && !is_short(&passed.text);
    let can_move = || {
        let regions: Vec<Region> = actual.uses().iter().map(|it| way_to(it, actuals, index)).collect();
        evaluation::check_substitution(effects, &regions).is_ok()
    };
    match passed.substitutions.is_some() && !is_wordy && (passed.is_steady || can_move()) {
        true => Fate::Substituted,
        false => Fate::Bound,
    }
}

/// All that would run between the turn of the argument at `index` and its use `at`.
fn way_to(at: &ParameterUse, actuals: &[Actual], index: usize) -> Region {
    let mut region = at.approach.clone();
    let comes_after =
        |other: &ParameterUse| other.approach.passes(&at.token.range) && !at.approach.passes(&other.token.range);
    for later in &actuals[index + 1..] {
        if later.runs_first() || !later.uses().iter().all(comes_after) {
            region.effects.add(later.effects.clone());
        }
    }
    // What the body writes through a parameter belongs to the variables that its argument names.
    for other in actuals {
        let is_written = |it: &Formal| at.approach.effects.writes.iter().any(|name| it.range.contains(&name.start));
        if other.formal.is_some_and(is_written) {
            region.effects.writes.extend(other.effects.reads.iter().cloned());
        }
    }
    if region.arrival == Arrival::Later {
        region.effects.writes.extend(actuals[index].effects.reads.iter().cloned());
    }
    region
}

/// Whether a person would write it twice rather than name it: it is a name, a field or a small literal.
fn is_short(text: &str) -> bool {
    let plain = text.trim_start_matches("&mut ");
    text.len() <= 32 && !plain.contains(['(', '\n']) && (!plain.contains(' ') || plain.starts_with(['"', '\'']))
}

/// The edit that writes `arguments` in the place of a spread. Where there are none, a comma goes with it.
pub(super) fn spread_edit(source: &str, spread: &Range<usize>, arguments: &[&str]) -> TextEdit {
    let (before, after) = (source[..spread.start].trim_end(), source[spread.end..].trim_start());
    let range = match (arguments, before.strip_suffix(','), after.strip_prefix(',')) {
        ([], Some(before), _) => before.len()..spread.end,
        ([], None, Some(after)) => spread.start..source.len() - after.trim_start().len(),
        _ => spread.clone(),
    };
    (range, arguments.join(", "))
}
