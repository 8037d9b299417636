//! The users that reach a function through a module without spelling its name: by `default`, or by another key.

use std::collections::BTreeSet;

use oxc_ast::AstKind;
use oxc_span::GetSpan;
use regraft_model::{Census, Definition, signature::Usage};
use regraft_plan::{RelPath, Result};

use super::usages;
use crate::{
    semantic::{modules::Route, project::JsProject},
    syntax::{Parsed, definitions::definition_at, is_source, tree::member_of},
};

/// The variables that are bound to the symbol by an import.
pub(super) fn aliases(project: &JsProject, census: &Census) -> Result<Vec<Definition>> {
    in_users(project, census, |parsed, is_ours| {
        let ours = parsed.scoping().symbol_ids().filter(|symbol| {
            parsed.symbol_route(*symbol).is_some_and(|route| route.specifier.is_some() && is_ours(&route))
        });
        ours.filter_map(|symbol| definition_at(parsed, &parsed.symbol_span(symbol))).collect()
    })
}

/// What is done with `module.key` and with `require(..)` itself.
pub(super) fn expressions(project: &JsProject, census: &Census) -> Result<Vec<Usage>> {
    in_users(project, census, |parsed, is_ours| {
        let mut found = Vec::new();
        for node in parsed.nodes().iter() {
            let token = match member_of(node.kind()) {
                Some((_, name, token)) if name != census.name() && name != "exports" => token,
                None if matches!(node.kind(), AstKind::CallExpression(_)) => node.kind().span(),
                _ => continue,
            };
            let is_taken_apart =
                parsed.user(node.id()).kind().as_variable_declarator().is_some_and(|it| !it.id.is_binding_identifier());
            if parsed.assigned_to(node.id()).is_none()
                && !is_taken_apart
                && parsed.route_at(node.id()).is_some_and(|route| is_ours(&route))
            {
                found.extend(usages::used(project, parsed, &parsed.span(token), false, node));
            }
        }
        found
    })
}

fn in_users<T>(
    project: &JsProject,
    census: &Census,
    read: impl Fn(&Parsed, &dyn Fn(&Route) -> bool) -> Vec<T>,
) -> Result<Vec<T>> {
    let mut found = Vec::new();
    for path in users(project, census)? {
        let is_ours = |route: &Route| {
            let origin = project.origin(&path, route).ok().flatten();
            origin.is_some_and(|origin| census.binding.family.contains(&origin))
        };
        found.extend(project.parse(&path, |parsed| read(parsed, &is_ours))?);
    }
    Ok(found)
}

/// The files that spell the symbol, and those that import one which may export it namelessly, through barrels too.
fn users(project: &JsProject, census: &Census) -> Result<BTreeSet<RelPath>> {
    let homes: BTreeSet<RelPath> = census.references().map(|site| site.span.path.clone()).filter(is_source).collect();
    let mut exporters = BTreeSet::new();
    for home in &homes {
        let module = project.module(home)?;
        if module.is_commonjs || module.exports.iter().any(|export| export.name == "default") {
            exporters.insert(home.clone());
        }
    }
    Ok(&homes | &project.holders(&exporters)?)
}
