//! The part of merging one module into another that is TypeScript's and JavaScript's.

use regraft_model::merging::{Merging, unmergeable};
use regraft_plan::{Draft, RelPath, Result, Span, spliced};

use crate::{
    edit::{header::Header, imports::as_seen_from},
    semantic::{
        TypeScript,
        modules::links::{LinkVerb, ModuleLink, Taken},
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
        for export in &project.module(source)?.exports {
            let is_there = theirs.exports.iter().any(|it| it.name == export.name);
            let is_emptied_object = export.name == "default" && from.habits.is_commonjs;
            match is_passed_on(&export.span) {
                true if is_there => return refuse(&export.span, &format!("{destination} exports this name too")),
                false if !is_there && !is_emptied_object => {
                    return refuse(&export.span, "it exports this, and does not define it");
                }
                _ => {}
            }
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
