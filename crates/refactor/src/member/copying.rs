//! Writing a function in its new place and form.

use std::ops::Range;

use regraft_model::{
    Definition,
    inline::{ParameterUse, TextEdit},
    members::{MemberForm, Redeclared, Redeclaring},
    placing::OuterName,
    transform::{Obstacle, Outcome},
    unless_refused,
};
use regraft_plan::{Error, Result, Span};

use super::shape::{MemberShape, ObjectHolder};
use crate::{
    Planner,
    inline::{BodyText, renamed, settled},
    rebind::{self, Claim},
    replace::signature_of,
    sequence::Sequence,
};

/// Adds the copy to `steps`, which have none yet, and gives its definition.
pub(super) fn write(
    planner: &Planner,
    steps: &mut Sequence,
    symbol: &Definition,
    shape: &MemberShape,
) -> Result<Outcome<Definition>> {
    let MemberShape { function, source, lodging, form, .. } = shape;
    let (snapshot, language) = (planner.snapshot, planner.languages.require(&lodging.path)?);
    let (members, placing, mut draft) = (language.moving_members()?, language.placing()?, planner.draft(""));
    let end = snapshot.text(&lodging.path)?.trim_end().len();
    let spot = lodging
        .class
        .clone()
        .filter(|it| it.path == lodging.path)
        .unwrap_or_else(|| Span::new(&lodging.path, end..end));

    let former = function.receiver().filter(|_| *form != MemberForm::Unchanged && !shape.former_uses().is_empty());
    let is_read = |name: &String| {
        function.outer_names.iter().any(|it| source[it.range.clone()].split(['.', ':']).next() == Some(name))
    };
    let former = former.map(|it| if is_read(&it.name) { format!("{}_", it.name) } else { it.name.clone() });
    // A block of methods in another file names its type too.
    let classes = [
        shape.owner.as_ref().map(|it| &it.span).filter(|_| former.is_some()),
        lodging.class.as_ref().filter(|it| it.path != lodging.path),
    ];
    let is_typed = function.parameters.iter().any(|it| it.annotation.is_some())
        || members.has_open_types()
        || function.result_type.is_some();
    let classes: Vec<OuterName> =
        classes.into_iter().flatten().filter(|_| is_typed).map(|it| OuterName::at(it.clone(), true)).collect();
    let class = placing.reach(&Vec::from_iter(&classes), &spot, &mut draft)?.into_iter().next().unwrap_or_default();
    let holder = match &shape.holder {
        Some(ObjectHolder::Parameter(index)) => Some(&function.parameters[*index]),
        Some(ObjectHolder::Field { .. }) => function.receiver(),
        None => None,
    };
    let request = Redeclaring {
        form: *form,
        lodging,
        former: former.as_deref().map(|name| (name, class.as_str())),
        holder: holder.map_or("", |it| &source[it.range.clone()]),
    };
    let Redeclared { mut edits, leading, receiver } = unless_refused!(members.redeclare(snapshot, function, &request)?);

    let mut dropped: Vec<Range<usize>> = edits.iter().map(|(range, _)| range.clone()).collect();
    if *form != MemberForm::Unchanged {
        edits.extend(
            shape
                .former_uses()
                .into_iter()
                .flat_map(|at| renamed(source, &at.token, former.as_deref().unwrap_or_default())),
        );
        edits.extend(unless_refused!(object_edits(shape, receiver)));
        let gone: Vec<Range<usize>> =
            function.receiver().into_iter().chain(holder).map(|it| it.range.clone()).collect();
        edits.retain(|(range, _)| !gone.iter().any(|gone| gone.start < range.start && range.end <= gone.end));
        edits.extend(list_edits(planner, symbol, source, leading, &gone)?);
        dropped.extend(gone);
    }
    // Its calls of itself are rewritten with all the others.
    let is_copied = |it: &&OuterName| {
        !dropped.iter().any(|range| range.contains(&it.range.start)) && source[it.range.clone()] != *symbol.name()
    };
    let names: Vec<&OuterName> = function.outer_names.iter().filter(is_copied).collect();
    edits.extend(names.iter().map(|it| it.range.clone()).zip(placing.reach(&names, &spot, &mut draft)?));

    let inlining = language.inlining()?;
    let (own, phrasing) =
        (inlining.phrasing(snapshot, &symbol.span.path)?, inlining.phrasing(snapshot, &lodging.path)?);
    let mut text = BodyText::new(function, source, own.indent(), &*phrasing);
    text.add_lines(edits);
    let whole = text.code(&extent(planner, symbol, source)?.unwrap_or(function.extent.range()));
    members.lodge(&|margin| settled(&whole, margin), lodging, &mut draft)?;
    let plan = draft.finish()?;
    let variables = function.parameters.iter().map(|it| &it.name).chain(function.locals.iter().map(|it| &it.name));
    let claim = Claim {
        copies: names.iter().map(|it| (it.home.clone(), lodging.path.clone())).collect(),
        interchangeable: variables.cloned().chain(former).chain([symbol.name().into(), receiver.into()]).collect(),
        ..Claim::default()
    };
    rebind::check(planner, &plan, &claim)?;
    let is_new = |it: &Definition| {
        it.name() == symbol.name()
            && !it.kind.is_local()
            && plan.backward(&it.span.path, it.span.start).is_none_or(|(_, at)| {
                !snapshot.text(&lodging.path).is_ok_and(|text| text[at..].starts_with(symbol.name()))
            })
    };
    let copy = language.definitions(&snapshot.with(&plan), &lodging.path)?.into_iter().find(is_new);
    steps.add(plan);
    copy.map(Ok).ok_or_else(|| Error::bug("the copy of a member cannot be found"))
}

/// The lines of the definition with its comments, from its first word to its last.
fn extent(planner: &Planner, symbol: &Definition, source: &str) -> Result<Option<Range<usize>>> {
    let language = planner.languages.require(&symbol.span.path)?.signatures()?;
    let holders = language.holders(planner.snapshot, &symbol.span.path, std::slice::from_ref(&symbol.span))?;
    Ok(holders.concat().first().map(|holder| {
        let text = &source[holder.range.clone()];
        holder.range.end - text.trim_start().len()..holder.range.start + text.trim_end().len()
    }))
}

/// The edits that name the new object by `receiver`.
fn object_edits(shape: &MemberShape, receiver: &str) -> Outcome<Vec<TextEdit>> {
    let function = &shape.function;
    match &shape.holder {
        None => Ok(Vec::new()),
        Some(ObjectHolder::Field { reads, .. }) => {
            Ok(reads.iter().map(|read| (read.clone(), receiver.to_owned())).collect())
        }
        Some(ObjectHolder::Parameter(index)) => {
            let uses = &function.parameters[*index].uses;
            // `this` is a keyword, which an inner function has for itself.
            let is_inner = |at: &&ParameterUse| {
                at.takes_only_name || shape.source[function.body.range.start..at.token.range.start].contains("function")
            };
            match uses.iter().find(is_inner).filter(|_| receiver == "this") {
                Some(at) => Err(Obstacle::at(function.span(&at.token.range), "`this` may mean something else here")),
                None => Ok(uses.iter().flat_map(|at| renamed(&shape.source, &at.token, receiver)).collect()),
            }
        }
    }
}

/// The edits that open the list of parameters with `leading`, and take the entries at `gone` out of it.
fn list_edits(
    planner: &Planner,
    symbol: &Definition,
    source: &str,
    leading: Vec<String>,
    gone: &[Range<usize>],
) -> Result<Vec<TextEdit>> {
    let Some(signature) = signature_of(planner, symbol)? else { return Ok(Vec::new()) };
    let all: Vec<&Range<usize>> = signature.parameters.iter().map(|it| &it.range).collect();
    let goes = |entry: &Range<usize>| gone.iter().any(|gone| gone.start <= entry.start && entry.end <= gone.end);
    let (Some(first), Some(last)) = (all.first(), all.last()) else {
        return Ok(vec![(signature.inside, leading.join(", "))]);
    };
    let Some(kept) = all.iter().position(|entry| !goes(entry)) else {
        return Ok(vec![(
            if leading.is_empty() { signature.inside.clone() } else { first.start..last.end },
            leading.join(", "),
        )]);
    };
    let separator = match source[signature.inside.start..first.start].contains('\n')
        && all.len() > 1
        && source[first.end..all[1].start].trim() == ","
    {
        true => source[first.end..all[1].start].to_owned(),
        false => ", ".into(),
    };
    let opening = (first.start..all[kept].start, leading.iter().map(|entry| format!("{entry}{separator}")).collect());
    let later =
        all.windows(2).skip(kept).filter(|pair| goes(pair[1])).map(|pair| (pair[0].end..pair[1].end, String::new()));
    Ok(std::iter::once(opening).chain(later).collect())
}
