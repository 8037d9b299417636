//! Gate 2: what resolved before still does, and what is new does too.

use regraft_model::Scope;
use regraft_plan::{Fault, RelPath, Result};

use crate::{
    Gates,
    bench::Bench,
    faults::Sides,
    grammars::Grammar,
    report::GateFinding,
    shadow::{LazyShadow, ShadowState},
    surface, syntax,
};

/// The compilers and the frameworks run only when there is a `shadow` for them.
pub(crate) fn check(gates: &Gates, sides: &Sides, shadow: Option<&LazyShadow>) -> Result<GateFinding> {
    let Sides { plan, before, after } = sides;
    let affected = || gates.languages.iter().filter(|it| plan.changes().keys().any(|path| it.is_affected_by(path)));
    let whole = Scope { plan, before, after, only: None };

    let mut faults: Vec<Fault> = Vec::new();
    let mut said = vec!["imports resolve".to_owned()];
    for language in affected() {
        let found = language.check_imports(after, whole)?;
        faults.extend(
            sides.new_faults(found, |only| language.check_imports(before, Scope { only: Some(only), ..whole }))?,
        );
    }
    if let Some(shadow) = shadow.filter(|_| faults.is_empty()) {
        for language in affected() {
            before.monitor().step(format!("Compiling the {} code", language.name()));
            let Some(language) = language.capabilities().toolchain else { continue };
            let bench = Bench::new(shadow, ShadowState::After(plan));
            let found = language.compile(after, whole, &bench)?;
            said.extend(bench.remarks.take());
            faults.extend(sides.new_faults(found, |only| {
                language.compile(
                    before,
                    Scope { only: Some(only), ..whole },
                    &Bench::new(shadow, ShadowState::Before(plan)),
                )
            })?);
        }
    }
    for references in gates.references {
        faults.extend(references.new_faults(before, after, plan)?);
    }
    Ok(if faults.is_empty() {
        let is_foreign =
            |path: &&RelPath| Grammar::of(path).is_some_and(Grammar::is_code) && gates.languages.of(path).is_none();
        let unchecked: Vec<&RelPath> = plan.changes().keys().filter(is_foreign).collect();
        let summary = (unchecked.len() < plan.changes().len().max(1)).then(|| said.join("; "));
        let passed = syntax::passed(summary, &unchecked);
        match shadow {
            Some(shadow) => surface::check(gates, sides, shadow, passed)?,
            None => passed,
        }
    } else {
        GateFinding::faults("imports", faults, "update these places in the same change, or keep what they refer to")
    })
}
