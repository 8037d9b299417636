//! Following a name through re-exports to what defines it.

use std::collections::HashSet;

use super::JsProject;
use crate::{
    semantic::modules::{Export, ResolvedTarget, Route},
    syntax::is_source,
};
use regraft_plan::{RelPath, Result, Span};

/// What a route leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reached {
    /// The exports of a file of the project.
    Module(RelPath),
    /// A value or type of the project, by the name token of its definition.
    Item(Span),
    /// A member of such a value, which only types can tell.
    Member,
    /// What a library, or a file that is not code, offers by this route.
    Library(Route),
    /// A module or a name that is not there.
    Missing,
}

/// What a module offers under a name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Offer {
    /// Several for overloads, for a type and a value, for twins, and for `export *` that clash.
    pub found: Vec<Export>,
    /// The name could also come from code that the tables do not cover.
    pub is_open: bool,
}

/// The module and name pairs under way. Re-exports may form rings.
type ExportTrail = Vec<(RelPath, String)>;

impl JsProject {
    /// The entries for `name` in a module and its twins, or else in what they pass on with `export *`.
    pub fn lookup(&self, module: &RelPath, name: &str) -> Result<Offer> {
        self.lookup_on(module, name, &mut ExportTrail::new())
    }

    /// What `route`, written in the file `from`, leads to in the end: through aliases too.
    pub fn follow(&self, from: &RelPath, route: &Route) -> Result<Reached> {
        self.follow_on(from, route, &mut ExportTrail::new())
    }

    /// The declaration of the value that `route` leads to. For a module that is the value of `module.exports`.
    pub fn origin(&self, from: &RelPath, route: &Route) -> Result<Option<Span>> {
        Ok(match self.follow(from, route)? {
            Reached::Item(span) => Some(span),
            Reached::Module(module) if self.module(&module)?.is_commonjs => {
                self.lookup(&module, "default")?.found.into_iter().find_map(|export| Some(export.local?.1))
            }
            _ => None,
        })
    }

    fn lookup_on(&self, module: &RelPath, name: &str, trail: &mut ExportTrail) -> Result<Offer> {
        let key = (module.clone(), name.to_string());
        if let Some(known) = self.lookups.get(&key) {
            return Ok(known);
        }
        let lookup = self.search(module, name, trail)?;
        Ok(self.lookups.get_or(&key, || lookup))
    }

    fn search(&self, module: &RelPath, name: &str, trail: &mut ExportTrail) -> Result<Offer> {
        let mut lookup = Offer::default();
        let mut seen = HashSet::new();
        let mut waiting = self.with_twins(module);
        waiting.reverse();
        while let Some(path) = waiting.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let table = self.module(&path)?;
            let before = lookup.found.len();
            lookup.found.extend(table.exports.iter().filter(|export| export.name == name).cloned());
            lookup.is_open |= table.is_open;
            if lookup.found.len() > before || name == "default" && !table.is_commonjs {
                continue;
            }
            for star in table.stars.iter().rev() {
                match self.follow_on(&path, star, trail)? {
                    Reached::Module(inner) => waiting.extend(self.with_twins(&inner)),
                    _ => lookup.is_open = true,
                }
            }
        }
        Ok(lookup)
    }

    fn follow_on(&self, from: &RelPath, route: &Route, trail: &mut ExportTrail) -> Result<Reached> {
        let mut reach = match route.specifier.as_ref().map(|specifier| self.resolve(from, specifier)) {
            None => Reached::Module(from.clone()),
            Some(ResolvedTarget::File(path)) if is_source(&path) => Reached::Module(path),
            Some(ResolvedTarget::File(_) | ResolvedTarget::Library(_)) => {
                Reached::Library(Route { names: Vec::new(), ..route.clone() })
            }
            Some(ResolvedTarget::Missing) => Reached::Missing,
        };
        for name in &route.names {
            reach = match reach {
                Reached::Module(module) => self.step(module, name, trail)?,
                Reached::Item(_) => Reached::Member,
                Reached::Library(route) => Reached::Library(route.then(name)),
                end => end,
            };
        }
        Ok(reach)
    }

    fn step(&self, module: RelPath, name: &str, trail: &mut ExportTrail) -> Result<Reached> {
        // The default import of a CommonJS module is all of `module.exports`.
        if name == "default" && self.module(&module)?.is_commonjs {
            return Ok(Reached::Module(module));
        }
        let step = (module, name.to_string());
        if trail.contains(&step) {
            return Ok(Reached::Missing);
        }
        trail.push(step.clone());
        let lookup = self.lookup_on(&step.0, name, trail)?;
        let reach = match lookup.found.first() {
            Some(export) => {
                let own = Reached::Item(export.local.as_ref().map_or(&export.span, |(_, span)| span).clone());
                match export.route.as_ref().map(|route| self.follow_on(&export.span.path, route, trail)).transpose()? {
                    None | Some(Reached::Member) => own,
                    Some(reach) => reach,
                }
            }
            None if lookup.is_open => Reached::Member,
            None => Reached::Missing,
        };
        trail.pop();
        Ok(reach)
    }
}
