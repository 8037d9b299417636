//! The function that holds an expression while a change is planned. One step writes it, and the last takes it back.

use std::collections::BTreeMap;

use regraft_model::{
    Kind, Site,
    replace::{FunctionHeader, STAND_IN, StandIn, StandInBody},
    words_in,
};
use regraft_plan::{Error, Result, Span};

use super::original::Original;
use crate::{
    Planner,
    inline::{InlinedFunction, expand},
    sequence::{Sequence, follow},
};

/// What is to stand in the place of the uses.
pub(crate) struct Expression {
    pub header: FunctionHeader,
    pub body: StandInBody,
    /// The definitions that some of its names mean, by their tokens in the tree before the first step.
    pub homes: BTreeMap<String, Span>,
}

impl Expression {
    /// The user writes as if in the original's own file, and may also name what the project defines only once.
    pub fn of_user(planner: &Planner, old: &Original, text: &str, calls: &[Site]) -> Result<Self> {
        let header = match calls.first() {
            Some(call) => old.header(planner, &call.span)?.ok_or_else(|| {
                let hint = "spell them after its name, as in 'lodash::isNil(value)'";
                Error::invalid("unknown-parameters", "nothing shows the parameters of the function to replace", hint)
            })?,
            None => old.header(planner, &old.beside)?.unwrap_or_default(),
        };
        Ok(Self { header, body: StandInBody::Expression(text.into()), homes: homes_beside(planner, old)? })
    }
}

/// What the file of a project's original binds at its top level.
pub(crate) fn homes_beside(planner: &Planner, old: &Original) -> Result<BTreeMap<String, Span>> {
    let Some(definition) = &old.definition else { return Ok(BTreeMap::new()) };
    let all = planner.languages.require(&definition.span.path)?.definitions(planner.snapshot, &definition.span.path)?;
    let top = all.into_iter().filter(|it| it.names.len() == 1 && !it.kind.is_local());
    Ok(top.rev().map(|it| (it.name().to_owned(), it.span)).collect())
}

/// Adds to `steps` the expansion of `calls`, which are sites of the tree before the first step.
pub(crate) fn expand_calls(
    steps: &mut Sequence,
    old: &Original,
    expression: &Expression,
    calls: Vec<Site>,
) -> Result<()> {
    with_stand_in(steps, old, expression, calls, expand)
}

/// Runs `work` on `sites` between the step that writes the stand-in and the step that takes it back.
pub(super) fn with_stand_in(
    steps: &mut Sequence,
    old: &Original,
    expression: &Expression,
    sites: Vec<Site>,
    work: impl FnOnce(&mut Sequence, InlinedFunction, Vec<Site>) -> Result<()>,
) -> Result<()> {
    let planner = steps.planner();
    let language = planner.languages.require(&old.beside.path)?.clone();
    // A use of a library's name may have been rewritten by now, and only its file matters.
    let beside = if old.definition.is_some() { steps.follow(&old.beside)? } else { Span::new(&old.beside.path, 0..0) };
    let original =
        old.definition.as_ref().map(|_| language.inlining()?.callee(planner.snapshot, &beside)).transpose()?;
    let object_name = original.and_then(|it| Some(it.ok()?.receiver()?.name.clone()));
    let known: Vec<String> = expression.homes.keys().cloned().collect();
    let request = StandIn {
        header: &expression.header,
        body: &expression.body,
        beside: &beside,
        is_beside_original: old.definition.is_some(),
        known: &known,
    };
    let mut draft = planner.draft("");
    let written = language.replacing()?.write_stand_in(&request, &mut draft)?;
    let (is_own_file, plan) = (!planner.snapshot.is_file(&written.path), draft.finish()?);
    let mut homes: BTreeMap<String, Span> =
        expression.homes.iter().filter_map(|(name, home)| Some((name.clone(), steps.follow(home).ok()?))).collect();
    for name in &written.unbound {
        let only = planner
            .definition(name)
            .ok()
            .filter(|it| it.names.len() == 1 && it.kind != Kind::Import && language.owns(&it.span.path));
        homes.extend(only.map(|definition| (name.clone(), definition.span)));
    }
    let homes = homes.into_iter().map(|(name, home)| Ok((name, follow(&plan, &home)?))).collect::<Result<_>>()?;
    let faults_before = if is_own_file { 0 } else { language.check_syntax(planner.snapshot, &written.path)?.len() };
    steps.add_unlisted(plan);

    let planner = steps.planner();
    if let Some(fault) = language.check_syntax(planner.snapshot, &written.path)?.into_iter().nth(faults_before) {
        let message = format!("the replacement is not one expression of {}: {}", language.name(), fault.message);
        return Err(Error::invalid("bad-expression", message, "write it as it would stand after `return`"));
    }
    let name = words_in(planner.snapshot, &*language, STAND_IN, &written.path)?.pop();
    let name = name.ok_or_else(|| Error::bug("the stand-in has no name"))?;
    let mut inner = Sequence::new(&planner);
    work(&mut inner, InlinedFunction { name, is_stand_in: true, homes, object_name }, steps.follow_sites(sites)?)?;
    // Its last byte, since an insertion may follow it.
    let ends =
        [written.range.start, written.range.end - 1].map(|at| inner.follow(&Span::new(&written.path, at..at + 1)));
    let work = inner.finish();
    steps.add(work);

    let planner = steps.planner();
    let mut draft = planner.draft("");
    match ends {
        _ if is_own_file => draft.delete_file(&written.path),
        [first, last] => draft.replace(&Span::new(&written.path, first?.start..last?.end), ""),
    }
    let plan = draft.finish()?;
    steps.add_unlisted(plan);
    Ok(())
}
