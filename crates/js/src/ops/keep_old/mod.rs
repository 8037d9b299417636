//! The deprecated aliases of TypeScript and JavaScript, which a `@deprecated` comment marks.

mod exports;
mod members;
mod modules;

use regraft_model::{
    Definition,
    publishing::{Audience, Publishing, Renamed},
    relocate::{Moves, Transfer},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot};

use super::graph::entries::{is_offered, offered};
use crate::semantic::{TypeScript, modules::manifest::PackageJson, project::JsProject};

impl Publishing for TypeScript {
    fn audience(&self, snapshot: &Snapshot, symbol: &Definition) -> Result<Audience> {
        let (project, path) = (self.project(snapshot), &symbol.span.path);
        let (module, top) = (project.module(path)?, symbol.names.first().map_or("", String::as_str));
        let mut exports = module.exports.iter();
        let Some(export) = exports.find(|it| it.local.as_ref().map_or(&it.name, |(local, _)| local) == top) else {
            return Ok(if module.is_script { Audience::Project } else { Audience::Module });
        };
        // Only the name of a default export is not its users' concern.
        if export.name != top && symbol.names.len() == 1
            || project.parse(path, |parsed| members::is_private(parsed, symbol))?
        {
            return Ok(Audience::Project);
        }
        let Some(package) = published_package(&project, path) else { return Ok(Audience::Project) };
        if is_offered(&project, package, path) {
            return Ok(Audience::Public);
        }
        // A package may offer hundreds of files. One that passes the name on spells it, or else is a barrel.
        for entry in offered(&project, package) {
            let text = snapshot.text(&entry)?;
            if (text.contains(top) || entry.stem() == "index") && !project.lookup(&entry, top)?.found.is_empty() {
                return Ok(Audience::Public);
            }
        }
        Ok(Audience::Project)
    }

    fn is_published_module(&self, snapshot: &Snapshot, path: &RelPath) -> Result<bool> {
        let project = self.project(snapshot);
        Ok(published_package(&project, path).is_some_and(|package| is_offered(&project, package, path)))
    }

    fn keep_name(&self, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
        let project = self.project(draft.snapshot());
        exports::keep(&self.project(renamed.before), &project, renamed, draft)?;
        members::keep(&project, renamed, draft)
    }

    fn keep_items(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        modules::mark_re_exports(&self.project(draft.snapshot()), transfer, draft)
    }

    fn keep_modules(&self, before: &Snapshot, moves: &Moves, draft: &mut Draft) -> Result<()> {
        modules::keep(&self.project(before), &self.project(draft.snapshot()), moves, draft)
    }
}

/// The package around `path`, if it can be published.
fn published_package<'p>(project: &'p JsProject, path: &RelPath) -> Option<&'p PackageJson> {
    let manifest = project.resolver.manifests_of(path).next();
    manifest.filter(|it| it.name().is_some() && it.json["version"].is_string() && it.json["private"] != true)
}

/// The comment above an alias of `new`, with its line end.
fn deprecation(indent: &str, new: &str) -> String {
    format!("{indent}/** @deprecated Use {{@link {new}}}. */\n")
}
