//! Naming something of the standard library in code that Regraft writes.

use super::imports::{ImportSpot, Imports};
use crate::{
    semantic::{address::address, project::is_python},
    syntax::{Binder, ImportEntry, ImportSource, entries},
};

impl Imports<'_, '_> {
    /// How the file spells `member` of the standard `module`, which it imports by name if it can.
    pub fn standard_name(&mut self, module: &str, member: &str) -> String {
        let entry = ImportEntry::member(ImportSource::new(0, module), member);
        if let Some(name) = self.present(&entry) {
            return name;
        }
        // A star import would pass the name on, and might hide one of the importer's own with it.
        let would_leak = self.module.exports().is_none() && (self.path.stem() == "__init__" || self.is_star_imported());
        if self.present(&ImportEntry::module(module)).is_some() || would_leak || !self.is_unbound(member) {
            return format!("{}.{member}", self.standard_module(module));
        }
        self.add(entry, ImportSpot::Top);
        member.into()
    }

    /// How the file spells the standard `module`.
    pub fn standard_module(&mut self, module: &str) -> String {
        let entry = ImportEntry::module(module);
        self.present(&entry).unwrap_or_else(|| {
            let name = if self.is_unbound(module) { module.to_owned() } else { format!("_{module}") };
            self.add(entry.named(&name), ImportSpot::Top);
            name
        })
    }

    /// Whether a file of the project takes all of this one's names.
    pub fn is_star_imported(&self) -> bool {
        let (program, own) = (self.program, address(&self.path));
        let files = program.snapshot.containing_any(&[" import *"], is_python).unwrap_or_default();
        files.iter().filter_map(|path| program.module(path).ok()).any(|user| {
            let mut sources = user.outline.star_imports.iter().map(|it| ImportSource::new(it.level, &it.module));
            sources.any(|source| program.address_of(user, &source).as_ref() == Some(&own))
        })
    }

    /// The name that the top of the file gives to what `wanted` imports, if nothing else there has that name.
    fn present(&self, wanted: &ImportEntry) -> Option<String> {
        let is_only = |name: &str| self.module.outline.binders.iter().filter(|it| it.name == name).count() == 1;
        let mut all = self.module.body().iter().flat_map(entries).map(|(entry, _)| entry);
        let found = all.find(|it| it.source == wanted.source && it.member == wanted.member && is_only(it.bound()));
        found.map(|entry| entry.bound().into())
    }

    fn is_unbound(&self, name: &str) -> bool {
        // Another module's import of the same standard module is no rival.
        let is_same_module =
            |binder: &Binder| binder.import().is_some_and(|it| it.member.is_none() && it.module == name);
        self.is_free(name) && self.program.starred(self.module, name).is_none_or(|it| it.binders().all(is_same_module))
    }
}
