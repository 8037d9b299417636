//! What a rename needs besides the census: valid names, collisions, and the edits that are not sites.

mod collisions;
mod components;
mod decorated;
pub(crate) mod files;
pub(crate) mod locals;
mod names;
pub(crate) mod outside_names;
mod shorthand;

pub(crate) use collisions::collisions;
pub(crate) use names::{check_name, check_text};
use oxc_ast::ast::JSXElementName;
use regraft_model::{Census, Site};
use regraft_plan::{Draft, Error, Result};
pub(crate) use shorthand::shorten;

use crate::{
    semantic::{keys, lookups, project::JsProject},
    syntax::{Parsed, is_source},
};

pub(crate) fn complete(project: &JsProject, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
    let sites: Vec<&Site> = census.references().filter(|site| is_source(&site.span.path)).collect();
    let hides_tag = name.starts_with(|c: char| c.is_ascii_lowercase())
        && !census.name().starts_with(|c: char| c.is_ascii_lowercase());
    for sites in sites.chunk_by(|a, b| a.span.path == b.span.path) {
        let path = &sites[0].span.path;
        if hides_tag {
            project.parse(path, |parsed| check_tags(project, parsed, sites, name))??;
        }
    }
    components::check_spelling(project, census, name)?;
    list_built_names(project, census, draft)
}

/// A name that is put together, or that arrives as data, is no site, so nothing could follow the rename there.
fn list_built_names(project: &JsProject, census: &Census, draft: &mut Draft) -> Result<()> {
    if census.symbol().kind.is_local() {
        return Ok(());
    }
    for site in lookups::built(project, census.name(), &census.sites)? {
        let reason = format!("the name that is built here may be `{}`, and would not follow", census.name());
        draft.ask(&site.at, "a name that is built from parts", reason);
    }
    if let Some((definition, reason)) = keys::only_looked_up(project, census.name(), &census.sites)? {
        draft.ask(&definition, "only looked up by text", reason);
    }
    Ok(())
}

/// JSX reads a tag that starts with a small letter as an HTML element.
fn check_tags(project: &JsProject, parsed: &Parsed, sites: &[&Site], name: &str) -> Result<()> {
    let mut tags = parsed.nodes().iter().filter_map(|node| match &node.kind().as_jsx_opening_element()?.name {
        JSXElementName::IdentifierReference(tag) => Some(parsed.span(tag.span)),
        _ => None,
    });
    match tags.find(|tag| sites.iter().any(|site| site.span == *tag)) {
        Some(tag) => Err(Error::refused(
            "name-conflict",
            format!("JSX would read <{name}> as an HTML element"),
            "start the name with a capital",
        )
        .note(project.snapshot.disk_place(&tag), "used as a component here")),
        None => Ok(()),
    }
}
