//! The exports that leave a module, and the files that may take them from it.

use std::{collections::BTreeSet, ops::Range};

use oxc_syntax::identifier::is_identifier_part;
use regraft_model::relocate::Transfer;
use regraft_plan::{RelPath, Result};

use crate::{
    edit::{header::Header, specifier::Sample},
    semantic::{lookups, project::JsProject},
    syntax::{is_declaration_file, is_source, is_typed},
};

/// An export of the source that goes away.
pub(super) struct Departure {
    pub name: String,
    /// The item's own name, by which the destination exports it.
    pub local: String,
    pub is_type: bool,
    /// Its entry in a list of exports, unless the item's own statement exports it.
    pub entry: Option<Range<usize>>,
}

pub(super) struct JsUsers<'p> {
    pub project: &'p JsProject,
    pub transfer: &'p Transfer,
    pub exports: Vec<Departure>,
}

impl<'p> JsUsers<'p> {
    pub fn new(project: &'p JsProject, transfer: &'p Transfer) -> Result<Self> {
        let header = Header::read(project, &transfer.source)?;
        let mut exports: Vec<Departure> = Vec::new();
        for export in &project.module(&transfer.source)?.exports {
            let mut lists = header.links.iter().filter(|link| link.specifier.is_none()).flat_map(|link| &link.entries);
            let listed = lists.find(|(entry, range)| range.contains(&export.span.start) && entry.name().is_some());
            let carried = || {
                let item = transfer.from.items.iter().find(|item| item.extent.contains(&export.span.start))?;
                item.names.iter().find(|name| export.name == **name || export.name == "default").map(String::as_str)
            };
            let local =
                listed.map_or_else(carried, |(entry, _)| entry.name()).filter(|it| transfer.names.contains(*it));
            if let Some(local) = local.filter(|_| exports.iter().all(|known| known.name != export.name)) {
                let entry = listed.map(|(_, range)| range.clone());
                exports.push(Departure {
                    name: export.name.clone(),
                    local: local.into(),
                    is_type: names_a_type(project, &transfer.source, local)?,
                    entry,
                });
            }
        }
        Ok(Self { project, transfer, exports })
    }

    pub fn departure(&self, name: &str) -> Option<&Departure> {
        self.exports.iter().find(|export| export.name == name)
    }

    /// How `from` names the destination, given how it names the source.
    pub fn respell(&self, from: &RelPath, specifier: &str) -> String {
        let sample = Sample { specifier: specifier.into(), target: self.transfer.source.clone() };
        let sample = self.project.sample(from, specifier).unwrap_or(sample);
        self.project.specifier(from, &self.transfer.destination, &sample)
    }

    pub fn is_source(&self, from: &RelPath, specifier: &str) -> bool {
        self.project.names(from, specifier, &self.transfer.source)
    }

    pub fn reason_to_keep_export(&self) -> Result<Option<String>> {
        if let Some(twin) = self.declarations() {
            let text = self.project.snapshot.text(&twin)?;
            let declared = |it: &&Departure| {
                text.split(|c| !is_identifier_part(c)).any(|word| word == it.local || word == it.name)
            };
            if let Some(export) = self.exports.iter().find(declared) {
                return Ok(Some(format!("{twin} declares `{}`", export.local)));
            }
        }
        let is_auto_imported = |path: &RelPath| self.project.is_auto_imported(path);
        if !self.exports.is_empty()
            && is_auto_imported(&self.transfer.source)
            && !is_auto_imported(&self.transfer.destination)
        {
            return Ok(Some("Nuxt gives its exports to files that do not import them".into()));
        }
        let source = BTreeSet::from([self.transfer.source.clone()]);
        for export in &self.exports {
            if let Some(site) = lookups::of_exports(self.project, &export.name, &source)?.first() {
                return Ok(Some(format!(
                    "{} may look `{}` up there",
                    self.project.snapshot.disk_place(&site.at),
                    export.name
                )));
            }
        }
        for path in self.files()? {
            if self.is_barred(&path)? && self.may_take_a_departure(&path)? {
                return Ok(Some(format!(
                    "{path} is in another package, and has no name for {}",
                    self.transfer.destination
                )));
            }
        }
        Ok(None)
    }

    /// The file that gives a JavaScript source its types.
    pub fn declarations(&self) -> Option<RelPath> {
        let source = &self.transfer.source;
        self.project.with_twins(source).into_iter().find(|twin| is_declaration_file(twin) && !is_typed(source))
    }

    /// Whether `path` names the source through its package, which does not offer the destination.
    pub fn is_barred(&self, path: &RelPath) -> Result<bool> {
        if self.project.package_folder(path) == self.project.package_folder(&self.transfer.destination) {
            return Ok(false);
        }
        let turns_relative = |specifier: &str| {
            !specifier.starts_with('.')
                && self.is_source(path, specifier)
                && self.respell(path, specifier).starts_with('.')
        };
        Ok(self.project.module(path)?.imports.iter().any(|import| turns_relative(&import.specifier)))
    }

    pub fn may_take_a_departure(&self, path: &RelPath) -> Result<bool> {
        let (text, module) = (self.project.snapshot.text(path)?, self.project.module(path)?);
        let passes_on = module.stars.iter().flat_map(|star| &star.specifier).any(|it| self.is_source(path, it));
        Ok(passes_on || self.exports.iter().any(|export| export.name == "default" || text.contains(&export.name)))
    }

    /// The files, besides the two, that may take a departure from the source.
    pub fn files(&self) -> Result<BTreeSet<RelPath>> {
        let Transfer { source, destination, filled_at, .. } = self.transfer;
        if self.exports.is_empty() || filled_at.is_some() {
            return Ok(BTreeSet::new());
        }
        let names: Vec<&str> = self.exports.iter().map(|it| it.name.as_str()).filter(|it| *it != "default").collect();
        let all = [self.project.importers(source)?, self.project.snapshot.containing_any(&names, is_source)?].concat();
        Ok(all.into_iter().filter(|path| path != source && path != destination).collect())
    }
}

/// Whether the file's top-level `name` is a type and no value.
pub(super) fn names_a_type(project: &JsProject, path: &RelPath, name: &str) -> Result<bool> {
    project.parse(path, |parsed| {
        let symbol = parsed.scoping().get_root_binding(name.into());
        symbol.is_some_and(|symbol| !parsed.scoping().symbol_flags(symbol).is_value())
    })
}
