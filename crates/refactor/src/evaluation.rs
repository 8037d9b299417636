//! Whether an expression may be evaluated somewhere else than where it stands. The rule is the same in every language.

use regraft_model::{
    Definition, Kind,
    effects::{Arrival, Effects, Raising, Region},
    inline::Assignment,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Result, Span};

use crate::Planner;

/// What becomes of the statement that evaluates the expression now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OriginalFate {
    Stays,
    Goes,
}

/// Whether evaluating the assigned value at each of `uses`, which are in order, is the same as reading the variable.
pub(crate) fn check_move(
    planner: &Planner,
    variable: &Definition,
    assignment: &Assignment,
    uses: &[Span],
    original: OriginalFate,
) -> Result<Outcome<()>> {
    let language = planner.languages.require(&variable.span.path)?.evaluating()?;
    let value = language.effects(planner.snapshot, std::slice::from_ref(&assignment.value))?.pop();
    let value = value.unwrap_or_else(|| Effects::unknown(assignment.value.clone()));
    let is_repeated = uses.len() > 1 || original == OriginalFate::Stays;
    let regions = language.regions(planner.snapshot, &assignment.statement, uses)?;
    for (index, (at, region)) in uses.iter().zip(regions).enumerate() {
        let checked = match region {
            None if variable.kind == Kind::Local => {
                Err(Obstacle::new("this use can be reached without the assignment"))
            }
            region => {
                let region = region.unwrap_or_else(|| at_any_time(&value));
                let takes_over = index == 0 && original == OriginalFate::Goes;
                check_use(&value, &region, is_repeated).and_then(|()| match original {
                    OriginalFate::Goes => check_acts(&value, &region, takes_over),
                    OriginalFate::Stays => Ok(()),
                })
            }
        };
        if let Err(obstacle) = checked {
            return Ok(Err(Obstacle { place: obstacle.place.or(Some(at.clone())), ..obstacle }));
        }
    }
    Ok(Ok(()))
}

/// Whether an argument that is evaluated once, where `regions` start, may be evaluated at the end of each instead.
pub(crate) fn check_substitution(value: &Effects, regions: &[Region]) -> Outcome<()> {
    require(value.writes.is_empty(), "the value assigns a variable, which other code may read")?;
    regions.iter().enumerate().try_for_each(|(index, region)| {
        require(!value.hands_over || region.arrival == Arrival::Once, "the value would not always be made")?;
        check_use(value, region, regions.len() > 1)?;
        check_acts(value, region, index == 0)
    })
}

/// Whether `code`, which runs at the end of `region`, may run at its start instead.
pub(crate) fn check_lifting(code: &Effects, region: &Region) -> Outcome<()> {
    let is_harmless = !code.acts() && code.raising == Raising::Never;
    match region.arrival {
        Arrival::Once => {}
        Arrival::AtMostOnce => require(is_harmless, "this does not run each time that its statement does")?,
        Arrival::Repeatedly | Arrival::Later => {
            return Err(Obstacle::new("this runs more often than its statement, or later"));
        }
    }
    let is_apart = region.handler.is_none() && region.effects.writes.is_empty() && code.commutes_with(&region.effects);
    match is_apart {
        true => Ok(()),
        false => {
            Err(Obstacle::at(region.effects.unknown.clone(), "they cannot run before the start of this statement"))
        }
    }
}

/// The way to a use in another file, or in a function that may be called whenever.
fn at_any_time(value: &Effects) -> Region {
    let effects = Effects { writes: value.reads.clone(), ..Effects::default() };
    Region { effects, arrival: Arrival::Later, ..Region::default() }
}

/// Whether the expression gives the same value at the end of `region` as at its start.
fn check_use(value: &Effects, region: &Region, is_repeated: bool) -> Outcome<()> {
    if is_repeated || region.arrival >= Arrival::Repeatedly {
        require(!value.changes_anything(), "the value may do something, and would be evaluated more than once")?;
        require(!value.makes_object, "each evaluation of the value makes another object, where now there is one")?;
    }
    require(
        value.reads.is_disjoint(&region.effects.writes),
        "a variable that the value reads is assigned before this use",
    )?;
    if !value.reads_shared {
        return Ok(());
    }
    if let Some(at) = &region.suspends {
        return Err(Obstacle::at(at.clone(), "other code can run here, and change what the value reads"));
    }
    require(region.arrival != Arrival::Later, "this use runs later, when what the value reads may have changed")?;
    match region.effects.writes_shared {
        true => {
            Err(Obstacle::at(region.effects.unknown.clone(), "code before the use may change what the value reads"))
        }
        false => Ok(()),
    }
}

/// Whether what the expression does and raises is the same there. One use takes over from the statement that goes.
fn check_acts(value: &Effects, region: &Region, takes_over: bool) -> Outcome<()> {
    if let Some(handler) = region.handler.clone().filter(|_| value.raising != Raising::Never) {
        return Err(Obstacle::at(handler, "this would handle an error of the value, which now passes it by"));
    }
    if !takes_over || !value.acts() {
        return Ok(());
    }
    require(region.arrival == Arrival::Once, "the value may do something or raise, and this use does not always run")?;
    match region.suspends.is_none() && value.commutes_with(&region.effects) {
        true => Ok(()),
        false => Err(Obstacle::at(
            region.suspends.clone().or(region.effects.unknown.clone()),
            "the value may do something or raise, and would then run after this code instead of before it",
        )),
    }
}
