//! Expanding the calls of one file: from a call and its arguments to the edits that replace it.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use regraft_model::{
    effects::Effects,
    inline::{
        Anchor, AnchorKind, CallSite, Callee, DefinedVariable, Formal, GivenValue, Inlining, Passed, Phrasing,
        Renamable,
    },
    placing::{OuterName, Placing},
    signature::{Argument, Call, Gaps},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Draft, Result, Span, Text};

use super::{
    arguments::{self, ArgumentSource, GivenArgument, value_of},
    body::{BodyText, settled},
    layout,
    naming::{self, NamesAround, Naming, words},
    passing::{self, Actual, Fate, Repeating},
    refusal_at,
    results::Composer,
    writing::{Expansion, ExpansionWriter},
};
use crate::{Planner, evaluation};

/// Which of the types that a call gave its values the expansion must spell out.
#[derive(Clone, Copy, Default)]
pub(super) struct SpelledTypes {
    pub arguments: bool,
    pub result: bool,
}

pub(super) struct Expander<'e> {
    planner: &'e Planner<'e>,
    pub language: &'e dyn Inlining,
    placing: &'e dyn Placing,
    gaps: Gaps,
    callee: &'e Callee,
    /// The text of the callee's file, and one level of its indentation.
    source: Arc<Text>,
    source_indent: String,
    /// Sorted by their ends.
    calls: &'e [Call],
    text: Arc<Text>,
    phrasing: Box<dyn Phrasing>,
    effects: BTreeMap<Span, Effects>,
}

impl<'e> Expander<'e> {
    pub fn new(planner: &'e Planner<'e>, callee: &'e Callee, calls: &'e [Call]) -> Result<Self> {
        let (snapshot, path) = (planner.snapshot, &calls[0].site.path);
        let language = planner.languages.require(path)?;
        Ok(Self {
            planner,
            language: language.inlining()?,
            placing: language.placing()?,
            gaps: language.signatures()?.gaps(),
            callee,
            source: snapshot.text(&callee.name.path)?,
            source_indent: language.inlining()?.phrasing(snapshot, &callee.name.path)?.indent().into(),
            calls,
            text: snapshot.text(path)?,
            phrasing: language.inlining()?.phrasing(snapshot, path)?,
            effects: BTreeMap::new(),
        })
    }

    /// Asks at once for the effects of all that the expansions may move.
    pub fn ask_effects(&mut self, sites: &[CallSite]) -> Result<()> {
        let callee = self.callee;
        let arguments = self.calls.iter().flat_map(|call| &call.arguments).map(|it| self.value_span(it));
        let wholes = sites.iter().map(|site| site.whole.clone()).filter(|_| !self.is_one_expression());
        let defaults = callee.parameters.iter().filter_map(|formal| formal.default.as_ref());
        let own =
            defaults.chain(callee.body.all_steps().into_iter().filter_map(|it| it.value())).map(|it| callee.span(it));
        let spans: Vec<Span> =
            arguments.chain(sites.iter().filter_map(|it| it.receiver.clone())).chain(wholes).chain(own).collect();
        let language = self.planner.languages.require(&callee.name.path)?.evaluating()?;
        self.effects = spans.iter().cloned().zip(language.effects(self.planner.snapshot, &spans)?).collect();
        Ok(())
    }

    /// `None` if the call must wait for another.
    pub fn expand(
        &self,
        (call, site): (&'e Call, &CallSite),
        typed: SpelledTypes,
        around: &mut NamesAround,
        draft: &mut Draft,
    ) -> Result<Option<Expansion>> {
        if self.has_call_before(call, site.whole.start) || draft.is_claimed(&site.whole) {
            return Ok(None);
        }
        let (callee, phrasing, mut homes) = (self.callee, &*self.phrasing, Vec::new());
        let refuse = |obstacle| refusal_at(self.planner, &call.site, obstacle);
        let mut actuals = Vec::new();
        for given in arguments::bind(callee, call, site, self.gaps).map_err(refuse)? {
            actuals.push(self.actual(given, site, typed.arguments, &mut homes, draft)?.map_err(refuse)?);
        }
        let binds_result = site.binds_result || typed.result && callee.result_type.is_some();
        passing::decide(&mut actuals, Repeating::Avoid);
        if self.anchor(site, &actuals, binds_result).is_err() {
            passing::decide(&mut actuals, Repeating::Allow);
        }
        let anchor = self.anchor(site, &actuals, binds_result);
        let has_statements = actuals.iter().any(Actual::runs_first) || !self.is_one_expression() || binds_result;
        if has_statements && site.anchor.as_ref().is_ok_and(|it| self.has_call_before(call, it.range.start)) {
            return Ok(None);
        }

        let is_plain_statement =
            anchor.as_ref().is_ok_and(|it| matches!(it.kind, AnchorKind::InBlock | AnchorKind::FillsBlock));
        let merged = naming::merged(callee, [&self.source, &self.text], &site.purpose, &actuals);
        let merged = merged.filter(|_| is_plain_statement && !binds_result).unwrap_or_default();
        let is_merged = |actual: &Actual| actual.formal.is_some_and(|formal| merged.contains_key(&formal.name));
        actuals.iter_mut().filter(|it| is_merged(it)).for_each(|it| it.fate = Fate::Bound);

        let mut copied = vec![callee.body.range.clone()];
        copied.extend(callee.result_type.clone().filter(|_| binds_result));
        for actual in actuals.iter().filter(|it| it.fate == Fate::Bound && !is_merged(it)) {
            copied.extend(actual.formal.and_then(|formal| formal.pattern.clone()));
            copied.extend(annotation(actual).cloned());
        }
        let (mut text, mut incoming) = self.reached(&copied, site, &mut homes, draft)?;
        // Where the variables are kept apart from all the caller's, that covers what their values read.
        let is_written_in = |it: &&Actual| it.fate == Fate::Substituted || it.runs_first() && anchor.is_err();
        incoming.extend(actuals.iter().filter(is_written_in).flat_map(|it| words(&it.passed.text)));
        incoming.extend(site.purpose.assigned().iter().map(|it| self.text[it.range.clone()].to_owned()));
        incoming.extend(naming::outer_words(callee, &self.source));
        let mut unseen = Default::default();
        let around = if anchor.is_ok() && has_statements { around.within(&site.scope)? } else { &mut unseen };
        let mut naming = Naming { phrasing, around, incoming: incoming.into_iter().collect(), chosen: merged.clone() };
        text.add(naming.choose(callee, &self.source, &actuals).map_err(refuse)?);
        let substituted = actuals.iter().filter(|it| it.fate == Fate::Substituted);
        text.add(substituted.filter_map(|it| it.passed.substitutions.clone()).flatten());

        let first = actuals.iter().filter(|it| it.runs_first() && !is_merged(it));
        let first: Vec<String> = first.map(|actual| self.first_statement(actual, &text, &naming)).collect();
        let composer = Composer {
            callee,
            site,
            caller: &self.text,
            idle: self.idle_results(&actuals),
            anchor: anchor.as_ref().ok().copied(),
            arguments: actuals
                .iter()
                .filter(|it| it.fate == Fate::Substituted)
                .map(|it| it.passed.text.as_str())
                .collect(),
            is_merged: !merged.is_empty(),
            binds_result,
        };
        let mut composed = composer.compose(first, &mut text, &mut naming).map_err(refuse)?;
        let has_comments = layout::keep(call, &self.text, &mut composed);
        let variables: Vec<String> = naming.chosen.into_values().collect();
        around.extend(variables.iter().cloned());
        let writer = ExpansionWriter { placing: self.placing, phrasing, text: &self.text, site };
        if has_comments && !anchor.as_ref().is_ok_and(|anchor| writer.starts_line(anchor)) {
            return Err(refuse(Obstacle::new("a comment among its arguments would be lost")));
        }
        let edits = writer.edits(composed, anchor, draft)?.map_err(refuse)?;
        Ok(Some(Expansion { site: call.site.clone(), whole: site.whole.clone(), edits, homes, variables }))
    }

    /// The statement that evaluates an argument before the body.
    fn first_statement(&self, actual: &Actual, text: &BodyText, naming: &Naming) -> String {
        let value = layout::as_value(&actual.passed.text);
        let Some(formal) = actual.formal.filter(|_| actual.fate == Fate::Bound) else {
            return self.phrasing.evaluate(&value);
        };
        let pattern =
            formal.pattern.as_ref().map(|it| text.code(it)).or_else(|| naming.chosen.get(&formal.name).cloned());
        let (pattern, annotation) = (pattern.unwrap_or_default(), annotation(actual).map(|it| text.code(it)));
        let variable =
            DefinedVariable { pattern: &pattern, annotation: annotation.as_deref(), is_mutable: formal.is_assigned };
        self.phrasing.define(&variable, Some(&value))
    }

    /// Whether a call that is still to be expanded ends between `offset` and the end of `call`.
    fn has_call_before(&self, call: &Call, offset: usize) -> bool {
        let earlier = &self.calls[..self.calls.partition_point(|other| other.inside.end < call.inside.end)];
        earlier.last().is_some_and(|other| other.site.start >= offset)
    }

    fn is_one_expression(&self) -> bool {
        self.callee.body.split_result().0.is_empty()
    }

    fn value_span(&self, argument: &Argument) -> Span {
        Span::new(&self.calls[0].site.path, value_of(&self.text, argument))
    }

    fn effects_of(&self, span: &Span) -> Effects {
        self.effects.get(span).cloned().unwrap_or_else(|| Effects::unknown(span.clone()))
    }

    /// The statement before which the expansion's own statements may run.
    fn anchor<'s>(&self, site: &'s CallSite, actuals: &[Actual], binds_result: bool) -> Outcome<&'s Anchor> {
        let anchor = site.anchor.as_ref().map_err(Obstacle::clone)?;
        let mut lifted = Effects::default();
        match self.is_one_expression() && !binds_result {
            true => actuals.iter().filter(|it| it.runs_first()).for_each(|it| lifted.add(it.effects.clone())),
            false => lifted = self.effects_of(&site.whole),
        }
        evaluation::check_lifting(&lifted, &anchor.approach).map(|()| anchor)
    }

    /// The returned values that need not be evaluated if nothing wants them.
    fn idle_results(&self, actuals: &[Actual]) -> Vec<Range<usize>> {
        let matters = |effects: &Effects| effects.acts() || effects.hands_over;
        let acting = actuals.iter().filter(|it| it.fate == Fate::Substituted && matters(&it.effects));
        let acting: Vec<usize> = acting.flat_map(Actual::uses).map(|at| at.token.range.start).collect();
        let is_idle = |value: &&Range<usize>| {
            !matters(&self.effects_of(&self.callee.span(value))) && !acting.iter().any(|at| value.contains(at))
        };
        self.callee.body.all_steps().into_iter().filter_map(|step| step.value()).filter(is_idle).cloned().collect()
    }

    /// The callee's text with the outer names in `ranges` spelled as the call's place needs, and the words that this adds.
    fn reached(
        &self,
        ranges: &[Range<usize>],
        site: &CallSite,
        homes: &mut Vec<Span>,
        draft: &mut Draft,
    ) -> Result<(BodyText<'_>, Vec<String>)> {
        let is_copied = |name: &&OuterName| {
            ranges.iter().any(|range| range.contains(&name.range.start))
                && !site.edits.iter().any(|(range, _)| range.contains(&name.range.start))
        };
        let names: Vec<&OuterName> = self.callee.outer_names.iter().filter(is_copied).collect();
        let mut text = BodyText::new(self.callee, &self.source, &self.source_indent, &*self.phrasing);
        let spellings = names.iter().map(|it| it.range.clone()).zip(self.placing.reach(&names, &site.whole, draft)?);
        let edits: Vec<_> = spellings.filter(|(range, new)| self.source[range.clone()] != *new).collect();
        let added = edits.iter().flat_map(|(_, new)| words(new)).collect();
        // A dropped qualifier is not copied, and its word may mean another thing here, as `datetime` often does.
        let loses_qualifier = |name: &OuterName| {
            edits.iter().any(|(range, new)| *range == name.range && self.source[range.clone()].ends_with(new.as_str()))
        };
        homes.extend(names.iter().filter(|name| !loses_qualifier(name)).map(|name| name.home.clone()));
        text.add(edits.into_iter().chain(site.edits.iter().cloned()));
        Ok((text, added))
    }

    fn actual(
        &self,
        GivenArgument { formal, source }: GivenArgument<'e>,
        site: &CallSite,
        needs_type: bool,
        homes: &mut Vec<Span>,
        draft: &mut Draft,
    ) -> Result<Outcome<Actual<'e>>> {
        let is_read = formal.is_some_and(|it| !it.uses.is_empty() || it.pattern.is_some() || it.is_assigned);
        let written = |argument: &Argument| match &self.text[argument.range.clone()] {
            text if argument.must_be_alone => format!("({text})"),
            text => text.to_owned(),
        };
        let mut value = GivenValue { text: String::new(), span: None, is_receiver: false, needs_type };
        let (mut effects, mut gathered) = (Effects::default(), Vec::new());
        match &source {
            ArgumentSource::Receiver(span) => {
                (value.text, value.span, value.is_receiver) =
                    (self.text[span.range()].into(), Some(span.clone()), true);
                effects = self.effects_of(span);
            }
            ArgumentSource::Written(argument) => {
                let span = self.value_span(argument);
                effects = self.effects_of(&span);
                effects.makes_object |= argument.must_be_alone;
                value.text = if argument.must_be_alone { written(argument) } else { self.text[span.range()].into() };
                value.span = Some(span);
            }
            ArgumentSource::Rest(arguments) => {
                arguments.iter().for_each(|argument| effects.add(self.effects_of(&self.value_span(argument))));
                gathered = arguments.iter().map(|argument| written(argument)).collect();
            }
            ArgumentSource::Missing(nothing) => value.text = (*nothing).into(),
            ArgumentSource::Default(default) => {
                effects = match self.default_effects(default, is_read) {
                    Ok(effects) => effects,
                    Err(obstacle) => return Ok(Err(obstacle)),
                };
                if is_read || effects.acts() {
                    let (text, _) = self.reached(std::slice::from_ref(default), site, homes, draft)?;
                    value.text = settled(&text.code(default), "");
                }
            }
        }
        let unread =
            Passed { text: value.text.clone(), needs_annotation: false, substitutions: None, is_steady: false };
        let passed = match (formal, &source) {
            (Some(formal), ArgumentSource::Rest(_)) => Ok(self.gathered(formal, &gathered)),
            (Some(formal), _) if is_read || effects.hands_over => {
                self.language.pass(self.planner.snapshot, self.callee, formal, &value)?
            }
            _ => Ok(unread),
        };
        Ok(passed.map(|passed| Actual { formal, passed, effects, fate: Fate::Bound }))
    }

    /// What evaluating a default at the call does.
    fn default_effects(&self, default: &Range<usize>, is_read: bool) -> Outcome<Effects> {
        let (span, effects) = (self.callee.span(default), self.effects_of(&self.callee.span(default)));
        let mut tokens = self.callee.parameters.iter().flat_map(|formal| &formal.uses).map(|at| &at.token);
        let mut locals = self.callee.locals.iter().flat_map(|local| &local.tokens);
        let is_inside = |token: &Renamable| default.contains(&token.range.start);
        if tokens.any(is_inside) || locals.any(is_inside) {
            return Err(Obstacle::at(span, "this default reads another parameter"));
        }
        // A language that passes by keyword evaluates a default once, when the function is defined.
        let is_fixed = effects.can_repeat() && !effects.acts() && !effects.reads_shared && effects.reads.is_empty();
        match self.gaps {
            Gaps::Keyword if !is_read => Ok(Effects::default()),
            Gaps::Keyword if !is_fixed || self.source[default.clone()] == *"..." => {
                Err(Obstacle::at(span, "this default is evaluated once for all calls, and could not be written at one"))
            }
            _ => Ok(effects),
        }
    }

    /// A rest parameter's arguments are written as they are where it is only passed on, and else collected.
    fn gathered(&self, formal: &Formal, arguments: &[String]) -> Passed {
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let edit =
            |spread: &Option<Range<usize>>| Some(passing::spread_edit(&self.source, spread.as_ref()?, &arguments));
        let substitutions = formal.uses.iter().map(|at| edit(&at.spread)).collect();
        let text = self.phrasing.collection(formal.slot, &arguments);
        // Where arguments pass by keyword, the annotation is that of one item.
        let needs_annotation = arguments.is_empty() && self.gaps != Gaps::Keyword;
        Passed { text, needs_annotation, substitutions, is_steady: false }
    }
}

fn annotation<'c>(actual: &Actual<'c>) -> Option<&'c Range<usize>> {
    actual.formal?.annotation.as_ref().filter(|_| actual.passed.needs_annotation)
}
