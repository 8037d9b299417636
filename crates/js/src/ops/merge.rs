//! The part of merging one module into another that is TypeScript's and JavaScript's.

use regraft_model::{
    merging::{Merging, unmergeable},
    relocate::Anatomy,
};
use regraft_plan::{Draft, RelPath, Result, Span, spliced};

use crate::{
    edit::{header::Header, imports::as_seen_from},
    semantic::{
        TypeScript, anatomy,
        modules::{
            Export, Route,
            links::{LinkVerb, ModuleLink, Taken},
        },
        project::JsProject,
    },
};

impl Merging for TypeScript {
    fn pass_on_rest(&self, source: &RelPath, destination: &RelPath, draft: &mut Draft) -> Result<()> {
        let project = self.project(draft.snapshot());
        let (from, into) = (Header::read(&project, source)?, Header::read(&project, destination)?);
        let refuse = |at: &Span, problem: &str| Err(unmergeable(&project.snapshot, at, problem));
        if let Some(twin) = project.with_twins(source).into_iter().find(|twin| twin != source) {
            return refuse(&Span::new(source, 0..0), &format!("{twin} stands for it too"));
        }
        let is_re_export = |link: &&ModuleLink| link.verb == LinkVerb::Export && link.specifier.is_some();
        let is_passed_on =
            |at: &Span| from.links.iter().filter(is_re_export).any(|link| link.range.contains(&at.start));
        let theirs = project.module(destination)?;
        let ours = project.module(source)?;
        let twins = project.parse(source, |parsed| anatomy::of(&project, parsed))??;
        for export in &ours.exports {
            let there = theirs.exports.iter().find(|it| it.name == export.name);
            let value = &from.text[export.span.range()];
            let is_emptied_object = export.name == "default" && from.habits.is_commonjs && value == "Object.freeze({})";
            match (is_passed_on(&export.span), there) {
                (true, None) => {}
                (false, None) if is_emptied_object => {}
                (false, Some(there)) if is_same(&project, &twins, export, there)? => {}
                (_, Some(_)) => return refuse(&export.span, &format!("{destination} exports this name too")),
                (false, None) if export.name == "default" => {
                    return refuse(&export.span, "its users take this as the module's own value");
                }
                (false, None) => return refuse(&export.span, "it exports this, and does not define it"),
            }
        }
        let is_elsewhere =
            |star: &Route| star.specifier.as_ref().is_none_or(|it| !project.names(source, it, destination));
        if ours.is_commonjs && ours.stars.iter().any(is_elsewhere) {
            return refuse(&Span::new(source, 0..0), "it passes on the exports of another module");
        }
        for link in from.links.iter().filter(is_re_export) {
            let Some((specifier, at)) =
                link.specifier.as_ref().filter(|(it, _)| !project.names(source, it, destination))
            else {
                continue;
            };
            let respelled = as_seen_from(&project, destination, source, specifier, draft);
            let statement = spliced(&from.text, link.range.clone(), [(at, respelled.as_str())].into_iter());
            draft.append(destination, format!("\n{statement}\n"));
        }
        // The destination takes over what the source loads, and has all that it exported.
        for link in
            into.links.iter().filter(|link| link.specifier().is_some_and(|it| project.names(destination, it, source)))
        {
            match link.entries.iter().find(|(entry, _)| entry.taken != Taken::Star) {
                Some((_, at)) => return refuse(&Span::new(destination, at.clone()), "this needs the two to be apart"),
                None => draft.remove(destination, into.extent(link)),
            }
        }
        Ok(())
    }
}

/// Whether two exports of one name give the same thing. An item that is still in the source has its twin there.
fn is_same(project: &JsProject, source: &Anatomy, ours: &Export, theirs: &Export) -> Result<bool> {
    let local = |export: &Export| export.local.as_ref().map_or(&export.name, |(name, _)| name).clone();
    let reach = |export: &Export| match &export.route {
        Some(route) => project.origin(&export.span.path, route),
        None => project.origin(&export.span.path, &Route::default().then(&export.name)),
    };
    let is_twin = local(ours) == local(theirs) && source.item(&local(ours)).is_some();
    let is_same_import =
        ours.route.as_ref().is_some_and(|it| it.specifier.as_ref().is_some_and(|it| !it.starts_with('.')))
            && ours.route == theirs.route;
    let origin = reach(ours)?;
    Ok(is_twin || is_same_import || origin.is_some() && origin == reach(theirs)?)
}
