//! The part of gate 2 that asks an application's framework: what it showed the world before, it still does.
//!
//! No test of the project sees its stored rows, its clients or its queue, but the framework knows which tables, routes
//! and tasks it offers them. Each application is loaded in the shadow on both sides of the plan. A name that is lost, a
//! new complaint of the framework's own checks, or an application that no longer loads rejects the change. A name that
//! is gained breaks nobody.

use regraft_model::Surface;
use regraft_plan::{Error, FailureKind, Result};

use crate::{
    Gates, Problem,
    bench::Bench,
    faults::Sides,
    matching::CommonSpelling,
    report::{GateFinding, count, some_of},
    shadow::{LazyShadow, ShadowState},
};

/// Lost names past this many are only counted when the user allows them.
const MOST_LISTED: usize = 20;

#[derive(Default)]
struct Differences {
    lost: Vec<Problem>,
    faults: Vec<Problem>,
    /// The applications that did not load before the change, each with the reason.
    unread: Vec<String>,
    compared: usize,
}

/// `passed` is what the rest of the gate found.
pub(crate) fn check(gates: &Gates, sides: &Sides, shadow: &LazyShadow, passed: GateFinding) -> Result<GateFinding> {
    let Differences { lost, faults, unread, compared } = differences(gates, sides, shadow)?;
    if !faults.is_empty() {
        let hint = "update what the framework names in the same change";
        return Ok(rejection("framework", count(faults.len(), "new fault"), faults, hint));
    }
    if !lost.is_empty() && !gates.settings.change_outside_names {
        let hint = "keep these names, or allow their change with --change-outside-names";
        return Ok(rejection("surface", format!("{} lost", count(lost.len(), "outside name")), lost, hint));
    }
    let mut finding = passed;
    if compared > 0 && lost.is_empty() {
        finding.summary += "; the application keeps its outside names";
    } else if compared > 0 {
        finding.summary += &format!("; the application loses {}", count(lost.len(), "outside name"));
        finding.warnings.push(some_of(lost.iter().map(|problem| &problem.message), MOST_LISTED));
    }
    finding.summary.extend(unread.iter().map(|why| format!("; unchecked: {why}")));
    Ok(finding)
}

fn differences(gates: &Gates, sides: &Sides, shadow: &LazyShadow) -> Result<Differences> {
    let Sides { plan, before, after } = sides;
    let mut found = Differences::default();
    for language in gates.languages.iter().filter(|it| plan.changes().keys().any(|path| it.is_affected_by(path))) {
        let Some(frameworks) = language.capabilities().frameworks else { continue };
        let surfaces = frameworks.surfaces(before, &Bench::new(shadow, ShadowState::Before(plan)))?;
        let (old, unread): (Vec<Surface>, Vec<Surface>) = surfaces.into_iter().partition(|it| it.failure.is_none());
        let why = |it: Surface| format!("{} does not load ({})", it.application, it.failure.unwrap_or_default());
        found.unread.extend(unread.into_iter().map(why));
        if !old.is_empty() {
            let new = frameworks.surfaces(after, &Bench::new(shadow, ShadowState::After(plan)))?;
            found.compare(sides, &old, &new);
        }
    }
    Ok(found)
}

impl Differences {
    fn compare(&mut self, sides: &Sides, old: &[Surface], new: &[Surface]) {
        let respelling = CommonSpelling::of(sides.plan);
        for was in old {
            self.compared += 1;
            let path = sides.plan.new_path(&was.application);
            let problem = |message| Problem { message, path: path.clone(), ..Problem::default() };
            let same = new.iter().find(|it| Some(&it.application) == path.as_ref());
            if let Some(failure) = same.and_then(|it| it.failure.as_ref()) {
                self.faults.push(problem(format!("the application no longer loads: {failure}")));
                continue;
            }
            // An application whose own statement moved to another file is found there.
            let heirs: Vec<&Surface> = same.map_or_else(|| new.iter().collect(), |it| vec![it]);
            let lost = was.names.iter().filter(|name| !heirs.iter().any(|it| it.names.contains(*name)));
            self.lost.extend(lost.map(|(kind, name)| problem(format!("the {kind} `{name}` is gone"))));
            let known: Vec<String> = was.complaints.iter().map(|it| respelling.apply(it)).collect();
            let complaints = same.into_iter().flat_map(|it| &it.complaints);
            self.faults.extend(complaints.filter(|it| !known.contains(&respelling.apply(it))).cloned().map(problem));
        }
    }
}

fn rejection(code: &'static str, summary: String, problems: Vec<Problem>, hint: &str) -> GateFinding {
    let message = some_of(problems.iter().map(|problem| &problem.message), 1);
    GateFinding::blocked(summary, Error::new(FailureKind::Rejected, code, message, hint), problems)
}
