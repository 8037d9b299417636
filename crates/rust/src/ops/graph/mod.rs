//! The graph's view of Rust. Sites reach by name, and rust-analyzer decides those whose name could mean several things.

mod attributes;
mod items;
pub(super) mod public;
mod uses;

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;

use items::RustTypes;
use public::RustApi;
use regraft_model::{
    Kind,
    graph::{GraphItem, GraphReach, Graphing, Standing, Unit},
};
use regraft_plan::{FailureKind, RelPath, Result, Snapshot, Span};

use crate::{
    semantic::{Analysis, Answer, Rust, is_rust},
    syntax::{Atom, Cfg, Source},
};

impl Graphing for Rust {
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>> {
        let analysis = self.analysis(snapshot)?;
        let is_text = |path: &&RelPath| is_rust(path) && snapshot.try_text(path).is_ok_and(|text| text.is_some());
        let paths = snapshot.files().par_iter().filter(is_text);
        let sources: Vec<Arc<Source>> = paths.map(|path| analysis.source(path)).collect::<Result<_>>()?;
        let (api, types) = (RustApi::find(&analysis)?, RustTypes::of(&sources));
        let mut units: Vec<Unit> =
            sources.par_iter().map(|source| items::read(&analysis, &api, &types, source)).collect::<Result<_>>()?;
        let names = RustNames::of(&analysis, &types, &units)?;
        let contested: Vec<Vec<usize>> = (units.par_iter_mut().zip(&sources))
            .map(|(unit, source)| uses::read(&analysis, &api, &names, source, unit))
            .collect::<Result<_>>()?;
        self.settle(&analysis, &types, &mut units, &contested)?;
        Ok(units)
    }
}

impl Rust {
    /// Replaces the `contested` uses of each unit by what the engine says that they reach.
    fn settle(
        &self,
        analysis: &Analysis,
        types: &RustTypes,
        units: &mut [Unit],
        contested: &[Vec<usize>],
    ) -> Result<()> {
        let site = |unit: &Unit, index: &usize| Span::new(&unit.path, unit.uses[*index].at.clone());
        let sites = units.iter().zip(contested).flat_map(|(unit, all)| all.iter().map(move |index| site(unit, index)));
        let mut answers = match self.answers(analysis, &sites.collect::<Vec<_>>()) {
            Ok(answers) => answers.into_iter(),
            Err(error) if error.outcome == FailureKind::Unproven => {
                let warning =
                    format!("Rust definitions that share a name with a used one count as used: {}", error.message);
                units.iter_mut().take(1).for_each(|unit| unit.warnings.push(warning.clone()));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        // A call that names a trait's item runs an implementation, which only the name can tell.
        let is_final = |answer: &Answer| {
            answer.targets.len() == 1 && !answer.presumed && !answer.in_project().any(|it| types.is_in_trait(it))
        };
        for (unit, contested) in units.iter_mut().zip(contested) {
            let settled: HashMap<usize, Answer> =
                contested.iter().copied().zip(answers.by_ref()).filter(|(_, answer)| is_final(answer)).collect();
            let mut indices = 0..;
            unit.uses.retain_mut(|found| {
                let Some(answer) = indices.next().and_then(|index| settled.get(&index)) else { return true };
                answer.in_project().next().map(|token| found.reach = GraphReach::Definition(token.clone())).is_some()
            });
        }
        Ok(())
    }
}

/// What the items of one name have in common.
#[derive(Clone, Copy, Default)]
struct Namesakes {
    count: usize,
    has_non_member: bool,
    /// One of them is alive only if it is used.
    has_ordinary: bool,
    /// One of them has a twin that the engine would not see at the same time.
    has_conditional: bool,
}

struct RustNames(HashMap<String, Namesakes>);

impl RustNames {
    fn of(analysis: &Analysis, types: &RustTypes, units: &[Unit]) -> Result<Self> {
        let mut names: HashMap<String, Namesakes> = HashMap::new();
        for GraphItem { definition, standing, .. } in units.iter().flat_map(|unit| &unit.items) {
            let known = names.entry(definition.name().into()).or_default();
            known.count += usize::from(definition.kind != Kind::Field || *standing != Standing::Hook);
            known.has_non_member |= !definition.kind.is_member();
            if *standing == Standing::Ordinary {
                known.has_ordinary |= !types.is_in_trait(&definition.span);
                known.has_conditional |= !is_usual(&analysis.guard(&definition.span)?);
            }
        }
        Ok(Self(names))
    }
}

/// Whether the engine sees the code as it starts.
fn is_usual(guard: &Cfg) -> bool {
    match guard {
        Cfg::All(parts) => parts.iter().all(is_usual),
        other => is_for_tests(other),
    }
}

fn is_for_tests(guard: &Cfg) -> bool {
    match guard {
        Cfg::Atom(atom) => *atom == Atom::flag("test"),
        Cfg::All(parts) => parts.iter().any(is_for_tests),
        _ => false,
    }
}
