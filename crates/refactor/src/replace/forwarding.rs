//! The call of one function that stands for a call of another, where the two take their arguments differently.

use regraft_model::{
    Site,
    inline::{Callee, Formal},
    replace::{Named, StandInBody},
    signature::{Call, Passing, Slot},
};
use regraft_plan::Result;

use super::{
    original::Original,
    stand_in::{Expression, homes_beside},
};
use crate::{Planner, inline::calls_at, sequence::definition_at};

/// Takes out of `sites` the calls that would mean something else if only their name changed, and gives them with the
/// expression that they become. A parameter of `old` is that of `new` with its name, and the rest pair up in order.
pub(super) fn rearranged(
    planner: &Planner,
    old: &Original,
    new: &Named,
    sites: &mut Vec<Site>,
) -> Result<Option<(Expression, Vec<Site>)>> {
    let (Some(definition), Named::Project(name)) = (&old.definition, new) else { return Ok(None) };
    let (snapshot, language) = (planner.snapshot, planner.languages.require(&name.path)?.inlining()?);
    let (Ok(from), Ok(to)) = (language.callee(snapshot, &definition.span)?, language.callee(snapshot, name)?) else {
        return Ok(None);
    };
    let (source, target) = (snapshot.text(&from.name.path)?, snapshot.text(&name.path)?);
    let (olds, news) = (explicit(&from), explicit(&to));
    // An object is named after its class, as a parameter of the same method may well be.
    let namesake = |old: &Formal| match old.slot == Slot::Instance && to.takes_object() {
        true => None,
        false => news.iter().position(|new| new.name == old.name && new.slot != Slot::Instance),
    };
    let mut others = (0..news.len()).filter(|index| olds.iter().all(|old| namesake(old) != Some(*index)));
    let places: Option<Vec<usize>> = olds.iter().map(|old| namesake(old).or_else(|| others.next())).collect();
    let is_plain =
        |formal: &&Formal| formal.pattern.is_none() && !matches!(formal.slot, Slot::Rest | Slot::KeywordRest);
    let Some(places) = places.filter(|_| olds.iter().chain(&news).all(is_plain)) else {
        return Ok(None);
    };
    let default = |text: &str, formal: &Formal| formal.default.clone().map(|range| text[range].to_owned());
    let differs = |call: &Call| {
        let positions = call.arguments.iter().filter(|it| it.passing == Passing::Position).count()
            + usize::from(from.takes_object());
        from.takes_object() != to.takes_object()
            || olds.iter().zip(&places).enumerate().any(|(index, (old, place))| {
                let (new, by_keyword) =
                    (news[*place], call.arguments.iter().any(|it| it.passing == Passing::Keyword(old.name.clone())));
                match (index < positions, by_keyword) {
                    (true, _) => *place != index || new.slot == Slot::KeywordOnly,
                    (_, true) => new.name != old.name || new.slot == Slot::PositionalOnly,
                    _ => default(&source, old) != default(&target, new),
                }
            })
    };
    let differing: Vec<_> =
        calls_at(planner, sites)?.into_iter().flatten().filter(differs).map(|call| call.site).collect();
    let calls: Vec<Site> = sites.extract_if(.., |site| differing.contains(&site.span)).collect();
    let (Some(first), successor) = (calls.first(), definition_at(planner, name)?) else { return Ok(None) };

    let (mut arguments, mut has_gap) = (Vec::new(), false);
    for (index, new) in news.iter().enumerate() {
        let old = places.iter().position(|place| *place == index).map(|at| olds[at]);
        let value =
            old.map(|old| if old.slot == Slot::Instance { receiver_word(&source, old) } else { old.name.as_str() });
        has_gap |= value.is_none() || new.slot == Slot::KeywordOnly;
        arguments.extend(value.map(|value| if has_gap { format!("{}={value}", new.name) } else { value.to_owned() }));
    }
    let called = match to.takes_object() && !arguments.is_empty() {
        true => format!("{}.{}", arguments.remove(0), successor.name()),
        false => successor.names.join(language.phrasing(snapshot, &name.path)?.path_separator()),
    };
    let mut homes = homes_beside(planner, old)?;
    let root = language.definitions(snapshot, &name.path)?.into_iter().find(|it| it.names == successor.names[..1]);
    homes.extend(root.map(|root| (root.name().to_owned(), root.span)));
    let body = StandInBody::Expression(format!("{called}({})", arguments.join(", ")));
    Ok(old.header(planner, &first.span)?.map(|header| (Expression { header, body, homes }, calls)))
}

/// The parameters that a call fills, with the object first.
fn explicit(function: &Callee) -> Vec<&Formal> {
    function.parameters.iter().filter(|formal| formal.slot != Slot::Implied).collect()
}

/// How a method's body names its object.
pub(crate) fn receiver_word<'s>(source: &'s str, receiver: &Formal) -> &'s str {
    let declared = source[receiver.range.clone()].split(':').next().unwrap_or_default();
    declared.rsplit([' ', '&']).next().filter(|word| !word.is_empty()).unwrap_or("this")
}

/// The argument that passes a parameter on as it came.
pub(crate) fn passed_on(source: &str, formal: &Formal) -> String {
    match formal.slot {
        Slot::KeywordOnly => format!("{0}={0}", formal.name),
        Slot::Rest | Slot::KeywordRest => source[formal.range.clone()].split(':').next().unwrap_or_default().into(),
        _ => formal.name.clone(),
    }
}
