//! Which document and unit an address means.

use regraft_plan::{RelPath, Result};

use crate::{
    address,
    fqid::Fqid,
    outline::SpecAnchor,
    project::SpecProject,
    shelf::{Document, Shelf},
    tree::{Tree, samples_around},
};

/// The part of an address between the scheme and the anchor.
#[derive(Clone, Copy, Debug)]
pub struct Locator<'a> {
    pub namespace: &'a str,
    pub version: Option<&'a str>,
    pub doc_path: &'a str,
}

impl Tree {
    /// Splits `text` as it is meant in the file `from`. A group has a dot, unless a project says otherwise.
    pub fn locator<'a>(&self, text: &'a str, from: &RelPath) -> Locator<'a> {
        let split = |segments: usize| {
            let at = text.match_indices('/').nth(segments - 1).map_or(text.len(), |(at, _)| at);
            let (name, doc_path) = (&text[..at], text.get(at + 1..).unwrap_or(""));
            let (namespace, version) = name.split_once('@').map_or((name, None), |(name, at)| (name, Some(at)));
            Locator { namespace, version, doc_path }
        };
        let (short, long) = (split(1), split(2));
        let (usual, other) = if short.namespace.contains('.') { (long, short) } else { (short, long) };
        if !self.knows(usual.namespace, from) && self.knows(other.namespace, from) { other } else { usual }
    }

    /// Whether the documents of `namespace` are at hand, as seen from the file `from`.
    pub(crate) fn knows(&self, namespace: &str, from: &RelPath) -> bool {
        !self.shelves(Locator { namespace, version: None, doc_path: "" }, from).is_empty()
    }

    /// The document that `locator` means in the file `from`. For an installed one, its source if that is on disk.
    pub(crate) fn resolve(&self, locator: Locator, anchor: Option<&str>, from: &RelPath) -> Option<&Document> {
        let doc_path = address::shorten(locator.doc_path);
        let mut found: Vec<&Document> =
            self.shelves(locator, from).into_iter().filter_map(|shelf| shelf.find(&doc_path, anchor)).collect();
        if let (Some(anchor), [_, _, ..]) = (anchor, &found[..]) {
            found.sort_by_key(|document| !document.outline().is_ok_and(|outline| outline.find(anchor).is_some()));
        }
        found.first().map(|&found| self.source_document(found))
    }

    /// Whether `locator` means no document but a folder of them.
    pub(crate) fn names_folder(&self, locator: Locator, from: &RelPath) -> bool {
        let (shelves, folder) = (self.shelves(locator, from), format!("{}/", locator.doc_path));
        shelves.iter().all(|shelf| shelf.find(locator.doc_path, None).is_none())
            && shelves.iter().flat_map(|shelf| &shelf.documents).any(|document| document.doc_path.starts_with(&folder))
    }

    /// The source of an installed document if that is on disk, and otherwise the document itself.
    pub(crate) fn source_document<'a>(&'a self, document: &'a Document) -> &'a Document {
        if self.is_installed(&document.file) { self.original(&document.file).unwrap_or(document) } else { document }
    }

    /// The project whose document the address that opens `text` means in the file `from`. `None` if it means none;
    /// `Some(None)` if that document has no source on disk.
    pub fn addressee(&self, text: &str, from: &RelPath) -> Option<Option<&SpecProject>> {
        let address = address::Address::all(text).next().filter(|address| address.range.start == 0)?;
        let anchor = address.anchors.last().map(|anchor| &text[anchor.clone()]);
        let document = self.resolve(self.locator(&text[address.locator], from), anchor, from)?;
        Some(self.editable(document).ok())
    }

    /// Where the documents of a namespace are: in a project around `from`, in its externals, or in a package.
    fn shelves(&self, locator: Locator, from: &RelPath) -> Vec<&Shelf> {
        let fits = |version: &str| locator.version.is_none_or(|wanted| wanted == version);
        let package = locator.namespace.split_once('/').map(|(group, name)| Fqid::new(group, name));
        for project in self.around(from) {
            let own = (project.is_called(locator.namespace) && fits(project.version())).then(|| project.shelf());
            let external = if locator.version.is_none() { project.external(locator.namespace) } else { Vec::new() };
            let shelves: Vec<_> =
                own.into_iter().chain(external.into_iter().filter(|shelf| !shelf.documents.is_empty())).collect();
            if !shelves.is_empty() {
                return shelves;
            }
            // The external roots of the project that holds a package's source are not that package's.
            let has_own_choice = |provider: &&SpecProject| {
                provider.fqid().is_some_and(|it| self.reaches(project, it) || self.is_superseded(project))
            };
            if self.providers(locator, from).iter().any(has_own_choice) && !self.is_member(project) {
                break;
            }
        }
        let mut sources = self.providers(locator, from);
        if let Some(package) = sources.first().and_then(|newest| newest.fqid()).filter(|_| locator.version.is_none()) {
            sources = self.meant(package, from);
        } else {
            sources.truncate(1);
        }
        if !sources.is_empty() {
            return sources.into_iter().map(SpecProject::shelf).collect();
        }
        let slots = self.slots().iter().filter(|slot| {
            package.as_ref().is_some_and(|package| slot.package.as_ref() == Some(package))
                && slot.version.as_deref().is_none_or(fits)
        });
        let nearest = slots.max_by_key(|slot| {
            let version = slot.version.as_deref().and_then(|version| semver::Version::parse(version).ok());
            (from.starts_with(&slot.owner).then(|| slot.owner.parts().count()), version)
        });
        nearest.map(|slot| slot.shelf(&self.snapshot)).into_iter().collect()
    }

    fn is_member(&self, project: &SpecProject) -> bool {
        self.around(&project.root).any(|outer| outer.has_member(&project.root))
    }

    /// The projects that answer to `locator`, the newest first. Samples answer only among themselves.
    fn providers(&self, locator: Locator, from: &RelPath) -> Vec<&SpecProject> {
        let mut projects = self.called(locator.namespace);
        projects.retain(|project| {
            locator.version.is_none_or(|wanted| wanted == project.version())
                && samples_around(&project.root).is_none_or(|samples| from.starts_with(&samples))
        });
        projects
    }

    /// The unit that a tag of `project` reaches. Tags compare whole strings, against own and external units only.
    pub(crate) fn tagged<'a>(
        &self,
        project: &'a SpecProject,
        uri: &str,
    ) -> Result<Option<(&'a Document, &'a SpecAnchor)>> {
        let Some((locator, anchor)) = uri.strip_prefix(address::SCHEME).and_then(|rest| rest.split_once('#')) else {
            return Ok(None);
        };
        let doc_path = |namespace: &str| locator.strip_prefix(namespace)?.strip_prefix('/');
        let own = doc_path(&project.config.namespace).and_then(|path| project.shelf().find(path, Some(anchor)));
        let own = own.filter(|document| project.exclusions(&document.file).is_empty());
        let external = project.config.external_specs.iter().filter_map(|entry| {
            let path = doc_path(&entry.namespace)?;
            project.external(&entry.namespace).into_iter().find_map(|shelf| shelf.find(path, Some(anchor)))
        });
        for document in own.into_iter().chain(external).filter(|document| !document.collides) {
            if let Some(unit) = document.outline()?.find(anchor).filter(|anchor| anchor.is_unit()) {
                return Ok(Some((document, unit)));
            }
        }
        Ok(None)
    }
}
