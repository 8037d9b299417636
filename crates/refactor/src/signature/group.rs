//! Making one parameter of several: a new type holds them, and each call builds a value of it.
//!
//! ```fixture
//! $ change-signature geo.py::label --group lat,lon --as Point --skip-tests
//! ? applied
//! -- geo.py --
//! def label(name: str, lat: float, lon: float = 0.0):
//!     return f"{name} {lat} {lon}"
//!
//!
//! print(label("Oslo", 59.9, lon=10.7))
//! -- after geo.py --
//! from dataclasses import dataclass
//!
//!
//! @dataclass
//! class Point:
//!     lat: float
//!     lon: float = 0.0
//!
//!
//! def label(name: str, point: Point):
//!     return f"{name} {point.lat} {point.lon}"
//!
//!
//! print(label("Oslo", Point(59.9, lon=10.7)))
//! ```

use std::{
    collections::BTreeSet,
    ops::{Range, RangeInclusive},
};

use heck::ToSnakeCase;
use regraft_model::{
    Definition, Kind, Language,
    grouping::{Group, GroupCall, GroupedValue, Grouping},
    placing::{Fragment, FragmentKind, Home, Spot},
    signature::{Call, Gaps, NewParameter, Parameter, Passing, Signature, SignatureForm, Slot},
    words_in,
};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, lines};

use super::{
    ChangeSignature, body,
    calls::{AddedValue, Convention},
    change::checked,
    docs,
    family::SignatureFamily,
    lists::{self, ListPiece, ListRewrite},
    shape::SignatureShape,
};
use crate::{Planner, leftovers, rebind::Claim};

pub(super) fn plan(change: &ChangeSignature, planner: &Planner, symbol: &Definition, mut draft: Draft) -> Result<Plan> {
    let (snapshot, type_name) = (planner.snapshot, change.type_name.as_deref().unwrap_or_default());
    let language = planner.languages.require(&symbol.span.path)?;
    let grouping = language.grouping()?;
    let as_type = Definition { names: vec![type_name.into()], kind: Kind::Class, ..symbol.clone() };
    language.renaming()?.check_name(snapshot, &as_type, type_name)?;

    let family = SignatureFamily::gather(planner, symbol, &mut draft)?;
    let target = family.target(symbol)?;
    check_name_is_free(&family, type_name)?;
    let parameter = parameter_name(&family, target, type_name)?;
    let shape = SignatureShape::with_group(target, &change.group, &parameter)?;
    let members = shape.removed().map(|index| &shape.old[index]).collect();
    let group = Group { type_name, parameter, target, members, family: &family.definitions };
    family.ask_of_values(&mut draft);

    let gathering = Gathering { family: &family, language: grouping, group: &group, shape: &shape };
    let mut rewrites = Vec::new();
    for signature in &family.definitions {
        rewrites.extend(gathering.definition(signature, &mut draft)?);
    }
    let convention = Convention::new(&family, &shape, target);
    for call in family.calls.iter().filter(|call| !convention.is_forwarding(call)) {
        rewrites.extend(gathering.call(&convention, call, &mut draft)?);
    }
    grouping.declare(&group, &mut draft)?;

    let gone = Vec::from_iter(rewrites.iter().flat_map(ListRewrite::dropped));
    lists::write(rewrites, &mut draft)?;
    let plan = import_type(planner, &**language, &group, draft.finish()?)?;
    // The members' names are bound anew, and the type has copies of the type parameters that it needs.
    let generics =
        language.definitions(snapshot, &target.name.path)?.into_iter().filter(|it| it.kind == Kind::TypeParameter);
    let members = family.definitions.iter().flat_map(|it| shape.removed_from(it)).map(|it| it.name.clone());
    let interchangeable = members.chain(generics.map(|it| it.name().to_owned())).collect();
    checked(planner, leftovers::tidy(planner, plan, &gone)?, &Claim { interchangeable, ..Claim::default() })
}

/// The files that will name the type must not use that name for anything else.
fn check_name_is_free(family: &SignatureFamily, type_name: &str) -> Result<()> {
    let SignatureFamily { planner, language, .. } = family;
    let sites = family.definitions.iter().map(|it| &it.name).chain(family.calls.iter().map(|it| &it.site));
    for path in sites.map(|site| &site.path).filter(|path| language.owns(path)).collect::<BTreeSet<_>>() {
        let words = words_in(planner.snapshot, *language, type_name, path)?;
        if words.is_empty() {
            continue;
        }
        let bound = language.definitions(planner.snapshot, path)?.into_iter().filter(|it| !it.kind.is_member());
        let mut names = bound.map(|it| it.span).chain(language.scoped_names(planner.snapshot, path)?);
        if let Some(taken) = names.find(|name| words.contains(name)) {
            let message = format!("{path} would need the type `{type_name}`, and uses that name already");
            let error = Error::refused("name-conflict", message, "choose another name for the type");
            return Err(error.note(planner.snapshot.disk_place(&taken), "here"));
        }
    }
    Ok(())
}

/// The type's name in snake case, with underscores added until it is a name that no definition spells.
fn parameter_name(family: &SignatureFamily, target: &Signature, type_name: &str) -> Result<String> {
    let (snapshot, language) = (family.planner.snapshot, family.language);
    let mut taken = BTreeSet::from([type_name.to_owned()]);
    for signature in &family.definitions {
        let text = snapshot.text(&signature.name.path)?;
        let inner = language.definitions(snapshot, &signature.name.path).unwrap_or_default();
        let inner = inner.iter().filter(|it| signature.extent.contains(&it.span.start)).map(|it| it.span.range());
        taken.extend(signature.names.iter().cloned().chain(inner).map(|name| text[name].to_owned()));
    }
    let mut name = type_name.to_snake_case();
    if language.new_parameter(&format!("{name}: {type_name}"), target).is_none() {
        name.push_str("_value");
    }
    while taken.contains(&name) {
        name.push('_');
    }
    Ok(name)
}

struct Gathering<'a> {
    family: &'a SignatureFamily<'a>,
    language: &'a dyn Grouping,
    group: &'a Group<'a>,
    shape: &'a SignatureShape,
}

impl Gathering<'_> {
    /// `None` for a definition that names none of the members, as one that takes `*args` does.
    fn definition(&self, signature: &Signature, draft: &mut Draft) -> Result<Option<ListRewrite>> {
        let Self { family, group, shape, .. } = self;
        let (snapshot, own) = (draft.snapshot(), shape.removed_from(signature));
        if own.is_empty() {
            return Ok(None);
        }
        let may_be_short = matches!(family.language.gaps(), Gaps::Filler(_)) && !signature.has(&[Slot::Rest]);
        if own.len() < group.members.len() && !may_be_short {
            return Err(group.refusal(snapshot, &signature.name, "a definition of the family has only some of them"));
        }
        let is_plain = |it: &Parameter| it.name != "_" && it.name.chars().all(|c| family.language.continues_name(c));
        if let Some(odd) = group.members.iter().find(|it| !is_plain(it)) {
            return Err(group.refusal(snapshot, &group.target.span(&odd.range), "one has no name of its own"));
        }
        if let Some(field) = own.iter().find(|it| it.slot == Slot::Field) {
            return Err(group.refusal(snapshot, &signature.span(&field.range), "one also defines a field"));
        }
        body::ask_of_observers(family, shape, signature, true, draft);
        if docs::describes(signature, &own, snapshot)? {
            let place = snapshot.disk_place(&signature.name);
            draft.warn(format!("the documentation at {place} describes what are now fields of `{}`", group.type_name));
        }
        let reception = self.language.receive(snapshot, group, signature, &own)?;
        let added = shape.added.clone().map(|added| NewParameter { text: reception.parameter, ..added });
        let rewrite = shape.rewrite(snapshot, signature, added, family.basis(&signature.name))?;
        let edits = if signature.form == SignatureForm::Declaration { Vec::new() } else { reception.edits };
        Ok(Some(ListRewrite { edits, ..rewrite }))
    }

    fn call(&self, convention: &Convention, call: &Call, draft: &mut Draft) -> Result<Option<ListRewrite>> {
        let text = draft.text(&call.site.path)?;
        let found = self.shape.removed().enumerate();
        let mut gathered: Vec<(usize, usize)> =
            found.filter_map(|(member, index)| Some((convention.argument_for(call, index)?, member))).collect();
        gathered.sort_unstable();
        if gathered.is_empty() && self.group.is_optional() {
            return convention.rewrite(call, None, draft);
        }
        let given = gathered.iter().map(|&(at, member)| GroupedValue {
            member,
            text: &text[call.arguments[at].range.clone()],
            is_named: call.arguments[at].passing != Passing::Position,
        });
        let is_example = self.family.is_example(&call.site) || !self.language.owns(&call.site.path);
        let asked = GroupCall { site: &call.site, is_example, given: given.collect() };
        let Some(literal) = self.language.literal(draft.snapshot(), self.group, &asked)? else {
            self.family.ask(&call.site, "an example that lacks the new type", "change it by hand afterwards", draft);
            return Ok(None);
        };
        let labelled = gathered.iter().zip(literal.labels.clone());
        let mut pieces: Vec<ListPiece> =
            labelled.map(|((at, _), label)| ListPiece::Old(*at, label, String::new())).collect();
        if pieces.is_empty() {
            pieces.push(ListPiece::New(String::new()));
        }
        pieces.iter_mut().take(1).for_each(|first| first.prepend(&literal.opening));
        pieces.iter_mut().rev().take(1).for_each(|last| last.append(literal.closing));
        let mut rewrite = convention.rewrite(call, Some(&AddedValue { pieces, by_keyword: false }), draft)?;
        if let (Some(list), [(first, _), .., (last, _)]) = (&mut rewrite, &gathered[..])
            && last - first + 1 == gathered.len()
        {
            nest(list, *first..=*last, [&literal.labels[0], literal.closing], &text);
        }
        Ok(rewrite)
    }
}

/// Where the gathered arguments stay in their places, each on a line of its own, gives their brackets lines too.
/// `label` is that of the first.
fn nest(list: &mut ListRewrite, gathered: RangeInclusive<usize>, [label, closing]: [&str; 2], text: &str) {
    let (first, last) = (*gathered.start(), *gathered.end());
    let margin = lines::indent(text, list.entries[first].start);
    let has_own_line = |entry: &Range<usize>| {
        text[lines::start(text, entry.start)..entry.start] == *margin
            && !text[entry.clone()].contains('\n')
            && lines::next(text, entry.end) <= list.inside.end
    };
    let stays = list.pieces.iter().map(ListPiece::old).eq((0..list.entries.len()).map(Some));
    let step = margin.strip_prefix(lines::indent(text, list.inside.start)).filter(|step| !step.is_empty());
    let Some(step) = step.filter(|_| stays && list.entries[first..].iter().all(has_own_line)) else { return };
    for index in gathered {
        let ListPiece::Old(_, before, after) = &mut list.pieces[index] else { continue };
        *before = match before.strip_suffix(label).filter(|_| index == first) {
            Some(opening) => format!("{}\n{margin}{step}{label}", opening.trim_end()),
            None => format!("{step}{before}"),
        };
        after.truncate(after.len() - if index == last { closing.len() } else { 0 });
    }
    let end = list.entries[last].end;
    let rest = text[end..lines::next(text, end)].trim_end_matches(['\r', '\n']);
    let comma = if rest.trim_start().starts_with(',') { "," } else { "" };
    // It takes the line's end along, since an insertion there could count as part of the argument.
    let line_end = end + rest.len()..lines::next(text, end);
    list.edits.push((line_end, format!("\n{margin}{}{comma}\n", closing.trim_start())));
}

/// `plan`, followed by the imports or qualifiers that the type needs wherever the plan has written its name.
fn import_type(planner: &Planner, language: &dyn Language, group: &Group, plan: Plan) -> Result<Plan> {
    let (after, type_name) = (planner.snapshot.with(&plan), group.type_name);
    let mut definitions = language.definitions(&after, &group.target.name.path)?.into_iter();
    let Some(home) = definitions.find(|it| it.name() == type_name && !it.kind.is_member()) else { return Ok(plan) };
    // As a parameter's type, so that a language which imports types apart does so.
    let fragment =
        Fragment { text: format!("_: {type_name}"), kind: FragmentKind::Parameter, home: Home::Beside(home.span) };
    let mut draft = Draft::new(&after, "");
    let paths: Vec<&RelPath> = plan.written().filter(|path| language.owns(path)).collect();
    for path in paths {
        let text = after.text(path)?;
        for name in language.scoped_names(&after, path)?.iter().filter(|name| text[name.range()] == *type_name) {
            let placed = language.placing()?.place(&fragment, &Spot::Entry(path.clone(), name.start), &mut draft)?;
            draft.replace(name, placed.trim_start_matches("_: "));
        }
    }
    Ok(plan.then(draft.finish()?))
}
