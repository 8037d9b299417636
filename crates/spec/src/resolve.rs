//! Which document and unit an address means.

use regraft_plan::{Error, RelPath, Result};

use crate::{
    address::{self, Address},
    fqid::Fqid,
    outline::Anchor,
    project::Project,
    shelf::{Document, Shelf},
    slot::is_installed,
    tree::Tree,
};

/// The part of an address between the scheme and the anchor.
#[derive(Clone, Copy, Debug)]
pub struct Locator<'a> {
    pub namespace: &'a str,
    pub version: Option<&'a str>,
    pub doc_path: &'a str,
}

/// What a user's argument names.
pub(crate) struct Named<'a> {
    pub project: &'a Project,
    pub document: &'a Document,
    pub anchor: Option<&'a Anchor>,
}

impl Named<'_> {
    pub fn unit(&self) -> Result<&Anchor> {
        let no_anchor =
            || Error::invalid("bad-address", format!("{} is a document", self.uri()), "add the unit's #anchor");
        self.anchor.ok_or_else(no_anchor)
    }

    pub fn uri(&self) -> String {
        let anchor = self.anchor.map(|anchor| anchor.id.as_str());
        address::uri(&self.project.config.namespace, &self.document.doc_path, anchor)
    }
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
        !self.called(namespace).is_empty()
            || self
                .shelves(Locator { namespace, version: None, doc_path: "" }, from)
                .iter()
                .any(|shelf| !shelf.documents.is_empty())
    }

    /// The document that `locator` means in the file `from`. For an installed one, its source if that is on disk.
    pub(crate) fn resolve(&self, locator: Locator, anchor: Option<&str>, from: &RelPath) -> Option<&Document> {
        let doc_path = address::shorten(locator.doc_path);
        let found = self.shelves(locator, from).into_iter().find_map(|shelf| shelf.find(&doc_path, anchor))?;
        Some(if is_installed(&found.file) { self.original(&found.file).unwrap_or(found) } else { found })
    }

    /// Where the documents of a namespace are: in a project around `from`, in its externals, or in a package.
    fn shelves(&self, locator: Locator, from: &RelPath) -> Vec<&Shelf> {
        let fits = |version: &str| locator.version.is_none_or(|wanted| wanted == version);
        for project in self.around(from) {
            let own = (project.is_called(locator.namespace) && fits(project.version())).then(|| project.shelf());
            let external = if locator.version.is_none() { project.external(locator.namespace) } else { Vec::new() };
            let shelves: Vec<_> = own.into_iter().chain(external).filter(|shelf| !shelf.documents.is_empty()).collect();
            if own.is_some() || !shelves.is_empty() {
                return shelves;
            }
        }
        if let Some(project) = self.called(locator.namespace).into_iter().find(|project| fits(project.version())) {
            return vec![project.shelf()];
        }
        let Some((group, name)) = locator.namespace.split_once('/') else { return Vec::new() };
        let label = Fqid::new(group, name).label();
        let slots = self.slots().iter().filter(|slot| slot.label == label && slot.version.as_deref().is_none_or(fits));
        let newest = slots.max_by_key(|slot| slot.version.as_deref().and_then(|at| semver::Version::parse(at).ok()));
        newest.map(|slot| slot.shelf(&self.snapshot)).into_iter().collect()
    }

    /// The unit that a tag of `project` reaches. Tags compare whole strings, against own and external units only.
    pub(crate) fn tagged<'a>(&self, project: &'a Project, uri: &str) -> Result<Option<(&'a Document, &'a Anchor)>> {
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

    /// Splits a user's argument into the document, if it exists, and the anchor. A file's path serves as well.
    pub(crate) fn parse_argument<'a>(&self, argument: &'a str) -> Result<(Option<&Document>, Option<&'a str>)> {
        let outside = self.argument_place();
        if let Some(parsed) = Address::whole(argument) {
            let anchor = parsed.anchors.last().map(|anchor| &argument[anchor.clone()]);
            return Ok((self.resolve(self.locator(&argument[parsed.locator], &outside), anchor, &outside), anchor));
        }
        let (path, anchor) = argument.split_once('#').map_or((argument, None), |(path, anchor)| (path, Some(anchor)));
        let document = self.snapshot.user_path(path).ok().and_then(|file| self.original(&file));
        if document.is_some() && anchor.is_none_or(address::is_id) {
            return Ok((document, anchor));
        }
        let hint = "write spec://<namespace>/<doc-path>#<anchor>; an anchor is a letter, then letters, digits, - or _";
        Err(Error::invalid("bad-address", format!("`{argument}` is not a spec address"), hint))
    }

    /// A user's addresses mean what they would in a file at the root.
    pub(crate) fn argument_place(&self) -> RelPath {
        RelPath::new(crate::config::CONFIG).unwrap_or_default()
    }

    /// The document, or the anchor in it, that a user's argument names. It may be an installed one.
    pub(crate) fn look_up(&self, argument: &str) -> Result<(&Document, Option<&Anchor>)> {
        let (document, id) = self.parse_argument(argument)?;
        let Some(document) = document else {
            let all = self.projects.iter().flat_map(|project| {
                project.shelf().documents.iter().map(|doc| address::uri(&project.config.namespace, &doc.doc_path, id))
            });
            return Err(unknown(format!("no document has the address {argument}"), argument, all));
        };
        let outline = readable(document)?;
        let Some(id) = id else { return Ok((document, None)) };
        let ids = outline.anchors.iter().map(|anchor| anchor.id.clone());
        let anchor =
            outline.find(id).ok_or_else(|| unknown(format!("{} has no anchor `{id}`", document.file), id, ids))?;
        Ok((document, Some(anchor)))
    }

    /// As [`Tree::look_up`], for something that is about to be edited.
    pub(crate) fn named(&self, argument: &str) -> Result<Named<'_>> {
        let (document, anchor) = self.look_up(argument)?;
        let project = self.editable(document)?;
        let twins = document.outline()?.units().filter(|other| anchor.is_some_and(|anchor| anchor.id == other.id));
        if let twins @ [_, _, ..] = &twins.collect::<Vec<_>>()[..] {
            let message = format!("{argument} is defined more than once");
            let error = Error::refused("duplicate-anchor", message, "give each of these its own anchor first");
            return Err(twins.iter().fold(error, |error, twin| error.note(self.place(document, twin), "defined here")));
        }
        Ok(Named { project, document, anchor })
    }

    /// The project whose source `document` is.
    pub(crate) fn editable(&self, document: &Document) -> Result<&Project> {
        let is_source = document.is_in(&self.snapshot) && !self.is_generated(&document.file);
        self.owner(&document.file).filter(|_| is_source).ok_or_else(|| {
            let message = format!("{} is installed or generated, and its source is not on disk", document.file);
            Error::refused("not-on-disk", message, "make the change in the project that holds its source")
        })
    }

    pub(crate) fn place(&self, document: &Document, anchor: &Anchor) -> regraft_plan::Place {
        self.snapshot.place(&regraft_plan::Span::new(&document.file, anchor.name.clone()))
    }
}

/// The outline of a document that an operation cannot do without.
pub(crate) fn readable(document: &Document) -> Result<&crate::outline::Outline> {
    let (outline, file) = (document.outline()?, &document.file);
    let message = match outline.flaws.first() {
        _ if document.collides => format!("{file} has a twin in the other format, so neither is read"),
        Some(flaw) if outline.malformed => format!("{file}:{}: {}", flaw.line, flaw.message),
        _ => return Ok(outline),
    };
    Err(Error::invalid("malformed-document", message, "correct the document first"))
}

/// An error for something that is not there, with the nearest of `known` as a hint.
pub fn unknown(message: String, wanted: &str, known: impl Iterator<Item = String>) -> Error {
    let mut near: Vec<_> = known.map(|name| (strsim::levenshtein(wanted, &name), name)).collect();
    near.sort();
    near.dedup();
    let near: Vec<_> = near.into_iter().take(3).map(|(_, name)| name).collect();
    let hint =
        if near.is_empty() { "check the spelling".into() } else { format!("the nearest are {}", near.join(", ")) };
    Error::invalid("unknown-target", message, hint)
}
