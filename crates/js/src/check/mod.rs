//! The checks that start nothing: syntax, and whether imports and imported names resolve.

mod checkers;
mod compile;

use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft_model::Scope;
use regraft_plan::{Fault, RelPath, Result, Span};

use crate::{
    semantic::{
        modules::{ImportKind, ResolvedTarget},
        project::JsProject,
    },
    syntax::{is_settings, is_source},
};

/// Every object has these, whatever its module exports.
const INHERITED: [&str; 4] = ["default", "hasOwnProperty", "toString", "constructor"];

pub(crate) fn syntax(project: &JsProject, path: &RelPath) -> Result<Vec<Fault>> {
    if project.snapshot.try_text(path)?.is_none() {
        return Ok(Vec::new());
    }
    let errors = project.module(path)?.errors.clone().into_iter();
    Ok(errors.map(|(at, message)| fault(project, &Span::new(path, at..at), "syntax", message)).collect())
}

pub(crate) fn imports(project: &JsProject, scope: Scope) -> Result<Vec<Fault>> {
    let files = match scope.only {
        Some(only) => only.to_vec(),
        None => affected(project, scope)?,
    };
    let sources = files.par_iter().filter(|path| is_source(path) && project.snapshot.is_file(path));
    Ok(sources.map(|path| file_faults(project, path)).collect::<Result<Vec<_>>>()?.concat())
}

/// The plan's files and those whose imports it could break.
fn affected(project: &JsProject, scope: Scope) -> Result<Vec<RelPath>> {
    let changes = scope.plan.changes();
    // A file that comes or goes, or a changed manifest, can change what any specifier means.
    if changes.iter().any(|(path, change)| change.before.is_none() || change.after.is_none() || is_settings(path)) {
        return Ok(project.snapshot.files().to_vec());
    }
    let mut lost = BTreeSet::new();
    for (path, change) in changes.iter().filter(|(path, _)| is_source(path)) {
        let Some(file) = &change.before else { continue };
        let (before, after) = (project.former_module(path, file)?, project.module(path)?);
        if before.stars != after.stars || before.is_open != after.is_open {
            return Ok(project.snapshot.files().to_vec());
        }
        let kept: BTreeSet<&String> = after.exports.iter().map(|export| &export.name).collect();
        lost.extend(before.exports.iter().map(|export| export.name.clone()).filter(|name| !kept.contains(name)));
    }
    // A default import does not spell its name.
    let needles: Vec<&str> =
        lost.iter().map(String::as_str).chain(lost.contains("default").then_some("import")).collect();
    let users = if needles.is_empty() { Vec::new() } else { project.snapshot.containing_any(&needles, is_source)? };
    Ok(users.into_iter().chain(changes.keys().cloned()).collect::<BTreeSet<_>>().into_iter().collect())
}

fn file_faults(project: &JsProject, path: &RelPath) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    for import in &project.module(path)?.imports {
        let specifier = &import.specifier;
        match project.resolve(path, specifier) {
            // `declare module "name"` and a virtual mock make the module that they name.
            ResolvedTarget::Missing
                if matches!(import.kind, ImportKind::Type | ImportKind::Named) && !specifier.starts_with('.') => {}
            ResolvedTarget::Missing => {
                faults.push(fault(project, &import.span, "unresolved-import", format!("cannot find `{specifier}`")));
            }
            ResolvedTarget::File(module) if is_source(&module) => {
                for (name, span) in &import.names {
                    let lookup = project.lookup(&module, name)?;
                    let inherited = INHERITED.contains(&name.as_str()) && project.module(&module)?.is_commonjs;
                    if lookup.found.is_empty() && !lookup.is_open && !inherited {
                        faults.push(fault(
                            project,
                            span,
                            "unresolved-name",
                            format!("`{specifier}` exports no `{name}`"),
                        ));
                    }
                }
            }
            ResolvedTarget::File(_) | ResolvedTarget::Library(_) => {}
        }
    }
    Ok(faults)
}

fn fault(project: &JsProject, span: &Span, code: &str, message: String) -> Fault {
    Fault { place: project.snapshot.place(span), code: code.into(), message }
}
