//! Repointing the imports and re-exports that take moved items from their old module.

use regraft_plan::{Draft, RelPath, Result};

use super::{members::Members, users::JsUsers};
use crate::{
    edit::{
        header::{Header, ImportAddition},
        specifier::pointed_at,
    },
    semantic::modules::links::{LinkEntry, LinkVerb, ModuleLink, Taken},
    syntax::is_typed,
};

impl JsUsers<'_> {
    /// `ends` gather the links of the source and the destination.
    pub fn repoint(&self, ends: [&mut Header; 2], draft: &mut Draft) -> Result<()> {
        if self.exports.is_empty() {
            return Ok(());
        }
        // TypeScript sees the declarations, which stay with the source.
        let is_declared = self.transfer.keep_export && self.declarations().is_some();
        for path in self.files()?.iter().filter(|path| !(is_declared && is_typed(path))) {
            if !self.is_barred(path)? {
                let mut header = Header::read(self.project, path)?;
                self.repoint_in(&mut header, draft)?;
                self.write(header, draft);
            }
        }
        ends.into_iter().try_for_each(|header| self.repoint_in(header, draft))
    }

    /// Writes `header`, with a warning where a move between packages makes it reach into another by a path.
    pub fn write(&self, header: Header, draft: &mut Draft) {
        let (path, package) = (&header.path, |path: &RelPath| self.project.package_folder(path));
        if package(&self.transfer.source) != package(&self.transfer.destination) {
            let leaves = |specifier: &&str| pointed_at(path, specifier).is_some_and(|to| package(&to) != package(path));
            for specifier in header.added_specifiers().filter(leaves) {
                draft.warn(format!("{path} reaches into another package by the path `{specifier}`"));
            }
        }
        header.write(draft);
    }

    fn repoint_in(&self, header: &mut Header, draft: &mut Draft) -> Result<()> {
        let path = header.path.clone();
        for (index, link) in header.links.clone().iter().enumerate() {
            let Some(specifier) = link.specifier().filter(|specifier| self.is_source(&path, specifier)) else {
                continue;
            };
            let is_home = path == self.transfer.destination;
            let beside = |entry: LinkEntry| ImportAddition {
                beside: Some(index),
                is_type: link.is_type || entry.is_type && link.braces.is_none(),
                ..ImportAddition::new(link.verb, (!is_home).then(|| self.respell(&path, specifier)), entry)
            };
            for (entry, range) in &link.entries {
                if entry.taken == Taken::Star && !is_home {
                    self.lost_by_star(header, link)?.into_iter().for_each(|entry| header.add(beside(entry)));
                }
                let Some(departure) = entry.name().and_then(|name| self.departure(name)) else { continue };
                header.remove(range);
                if !is_home || link.verb == LinkVerb::Export && entry.given != departure.local {
                    header.add(beside(LinkEntry::named(&departure.local, &entry.given, entry.is_type)));
                }
            }
        }
        self.project
            .parse(&path, |parsed| Members { users: self, parsed, header, rewritten: Vec::new() }.repoint(draft))?
    }

    /// What `export *` passed on, and the file does not pass on in some other way.
    fn lost_by_star(&self, header: &Header, star: &ModuleLink) -> Result<Vec<LinkEntry>> {
        let module = self.project.module(&header.path)?;
        let is_for_destination = |link: &ModuleLink| {
            link.entries.iter().any(|(entry, _)| entry.taken == Taken::Star)
                && link.specifier().is_some_and(|it| self.project.names(&header.path, it, &self.transfer.destination))
        };
        let is_covered = header.links.iter().any(is_for_destination);
        let lost = self.exports.iter().filter(|it| {
            let is_own = module.exports.iter().any(|own| own.name == it.name);
            !(self.transfer.keep_export || it.name == "default" || is_own || is_covered && it.name == it.local)
        });
        Ok(lost.map(|it| LinkEntry::named(&it.local, &it.name, it.is_type || star.is_type)).collect())
    }
}
