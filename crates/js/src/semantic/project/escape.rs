//! Where a module's exports are passed around as one object, so that any `value.name` could be an export.

use std::collections::BTreeSet;

use super::{JsProject, Reached};
use crate::semantic::modules::Route;
use rayon::prelude::*;
use regraft_plan::{RelPath, Result, Span};

/// The expressions that hand on a module which offers `name` from one of `exporters`.
pub(crate) fn escapes(project: &JsProject, exporters: &BTreeSet<RelPath>, name: &str) -> Result<Vec<Span>> {
    let in_file = |path: &RelPath| -> Result<Vec<Span>> {
        let mut spans = Vec::new();
        for (route, span) in &project.module(path)?.escapes {
            if let Reached::Module(module) = project.follow(path, route)?
                && project.lookup(&module, name)?.found.iter().any(|export| exporters.contains(&export.span.path))
            {
                spans.push(span.clone());
            }
        }
        Ok(spans)
    };
    let mut spans = project.object_holders(exporters)?.par_iter().map(in_file).collect::<Result<Vec<_>>>()?.concat();
    let loads = project.glob_loads()?.iter().filter(|load| load.takes.is_none());
    spans.extend(loads.filter(|load| exporters.iter().any(|it| load.may_load(it))).map(|load| load.at.clone()));
    Ok(spans)
}

impl JsProject {
    /// `modules` and their importers, also through the files that pass one on whole.
    pub fn holders(&self, modules: &BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        self.holders_among(modules, |_| true)
    }

    /// The same without the importers that only take names, which then need not be parsed.
    pub fn object_holders(&self, modules: &BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        // A name that one of them exports may be another as a whole.
        let passes_on = modules.iter().any(|module| self.passes_on(module, modules).unwrap_or(true));
        self.holders_among(modules, |importer| passes_on || !self.takes_only_names(importer, modules))
    }

    /// `is_wanted` chooses among the files that import `modules` themselves.
    fn holders_among(
        &self,
        modules: &BTreeSet<RelPath>,
        is_wanted: impl Fn(&RelPath) -> bool + Sync,
    ) -> Result<BTreeSet<RelPath>> {
        let mut is_first = true;
        let (mut holders, mut passing) = (modules.clone(), modules.clone());
        let mut round = Vec::from_iter(modules.iter().cloned());
        while !round.is_empty() {
            let mut importers = self.importers_of_any(&round)?;
            if std::mem::take(&mut is_first) {
                importers = importers.into_par_iter().filter(|it| is_wanted(it)).collect();
            }
            let passer = |path: &RelPath| Ok(self.passes_on(path, &passing)?.then(|| path.clone()));
            round = importers.par_iter().map(passer).filter_map(Result::transpose).collect::<Result<_>>()?;
            round.retain(|path| passing.insert(path.clone()));
            holders.extend(importers);
        }
        Ok(holders)
    }

    /// The files that pass on the exports of `modules` with `export *`, however indirectly.
    pub fn barrels(&self, modules: &BTreeSet<RelPath>) -> Result<BTreeSet<RelPath>> {
        let mut barrels = BTreeSet::new();
        let mut round = Vec::from_iter(modules.iter().cloned());
        while !round.is_empty() {
            let inner = std::mem::take(&mut round);
            for importer in self.importers_of_any(&inner)? {
                for star in &self.module(&importer)?.stars {
                    let passes =
                        matches!(self.follow(&importer, star)?, Reached::Module(module) if inner.contains(&module));
                    if passes && barrels.insert(importer.clone()) {
                        round.push(importer.clone());
                    }
                }
            }
        }
        Ok(barrels)
    }

    /// Whether `path` exports one of `modules` whole, with `export *` or under a name.
    fn passes_on(&self, path: &RelPath, modules: &BTreeSet<RelPath>) -> Result<bool> {
        let table = self.module(path)?;
        let twins =
            std::cell::LazyCell::new(|| modules.iter().flat_map(|it| self.with_twins(it)).collect::<BTreeSet<_>>());
        let is_held = |reach| match reach {
            Reached::Module(module) => modules.contains(&module) || twins.contains(&module),
            _ => false,
        };
        for route in table.stars.iter().chain(table.exports.iter().filter_map(|export| export.route.as_ref())) {
            let source = Route { names: Vec::new(), ..route.clone() };
            if is_held(self.follow(path, &source)?) && is_held(self.follow(path, route)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
