//! What the addresses that a user gives mean: the newest release of a package, unless they name another.

use regraft_plan::{Error, RelPath, Result};

use crate::{
    address::{self, Address},
    outline::{SpecAnchor, SpecOutline},
    project::SpecProject,
    resolve::Locator,
    shelf::Document,
    tree::Tree,
};

/// What a user's argument names.
pub(crate) struct NamedArgument<'a> {
    pub project: &'a SpecProject,
    pub document: &'a Document,
    pub anchor: Option<&'a SpecAnchor>,
}

impl NamedArgument<'_> {
    pub fn unit(&self) -> Result<&SpecAnchor> {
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
    /// Splits a user's argument into the document, if it exists, and the anchor. A file's path serves as well.
    /// `near` is the file that the command is about, if another argument has named one.
    pub(crate) fn parse_argument<'a>(
        &self,
        argument: &'a str,
        near: Option<&RelPath>,
    ) -> Result<(Option<&Document>, Option<&'a str>)> {
        let outside = self.argument_place();
        if let Some(parsed) = Address::whole(argument) {
            let anchor = parsed.anchors.last().map(|anchor| &argument[anchor.clone()]);
            let locator = self.locator(&argument[parsed.locator], &outside);
            let addressed = self.addressed(locator, near);
            let found = addressed.and_then(|project| project.shelf().find(&address::shorten(locator.doc_path), anchor));
            // An external root may give a document another address. It must not lead to another release.
            let mounted = self.resolve(locator, anchor, near.unwrap_or(&outside)).filter(|document| {
                let owner = self.owner(&document.file).filter(|_| !self.is_installed(&document.file));
                owner.zip(addressed).is_none_or(|(owner, it)| owner.root == it.root || owner.fqid() != it.fqid())
            });
            let is_of_package = |document: &Document| {
                let slot = self.slot_of(&document.file).and_then(|slot| slot.package.as_ref());
                slot.is_some() && slot == addressed.and_then(SpecProject::fqid)
            };
            return Ok((mounted.filter(|it| found.is_none() || !is_of_package(it)).or(found), anchor));
        }
        let (path, anchor) = argument.split_once('#').map_or((argument, None), |(path, anchor)| (path, Some(anchor)));
        let document = self.snapshot.user_path(path).ok().and_then(|file| self.original(&file));
        if document.is_some() && anchor.is_none_or(address::is_id) {
            return Ok((document, anchor));
        }
        let hint = "write spec://<namespace>/<doc-path>#<anchor>; an anchor is a letter, then letters, digits, - or _";
        Err(Error::invalid("bad-address", format!("`{argument}` is not a spec address"), hint))
    }

    /// The project that an argument names: the release that the file `near` means, or else the newest.
    pub(crate) fn addressed(&self, locator: Locator, near: Option<&RelPath>) -> Option<&SpecProject> {
        let fits = |project: &&SpecProject| {
            project.is_called(locator.namespace) && locator.version.is_none_or(|wanted| wanted == project.version())
        };
        let newest = self.called(locator.namespace).into_iter().find(fits)?;
        let around = self.around(near.unwrap_or(&self.argument_place())).find(fits);
        let meant = || self.meant(newest.fqid()?, near?).into_iter().find(fits);
        around.or_else(meant).or(Some(newest))
    }

    /// A user's addresses mean what they would in a file at the root.
    pub(crate) fn argument_place(&self) -> RelPath {
        RelPath::new(crate::config::CONFIG).unwrap_or_default()
    }

    /// The document, or the anchor in it, that a user's argument names. It may be an installed one.
    pub(crate) fn look_up(&self, argument: &str, near: Option<&RelPath>) -> Result<(&Document, Option<&SpecAnchor>)> {
        let (document, id) = self.parse_argument(argument, near)?;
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
    pub(crate) fn named(&self, argument: &str) -> Result<NamedArgument<'_>> {
        let (document, anchor) = self.look_up(argument, None)?;
        let project = self.editable(document)?;
        let twins = document.outline()?.units().filter(|other| anchor.is_some_and(|anchor| anchor.id == other.id));
        if let twins @ [_, _, ..] = &twins.collect::<Vec<_>>()[..] {
            let message = format!("{argument} is defined more than once");
            let error = Error::refused("duplicate-anchor", message, "give each of these its own anchor first");
            return Err(twins.iter().fold(error, |error, twin| error.note(self.place(document, twin), "defined here")));
        }
        Ok(NamedArgument { project, document, anchor })
    }

    /// The project whose source `document` is.
    pub(crate) fn editable(&self, document: &Document) -> Result<&SpecProject> {
        let is_source = document.is_in(&self.snapshot) && !self.is_generated(&document.file);
        self.owner(&document.file).filter(|_| is_source).ok_or_else(|| {
            let message = format!("{} is installed or generated, and its source is not on disk", document.file);
            Error::refused("not-on-disk", message, "make the change in the project that holds its source")
        })
    }

    pub(crate) fn place(&self, document: &Document, anchor: &SpecAnchor) -> regraft_plan::Place {
        self.snapshot.place(&regraft_plan::Span::new(&document.file, anchor.name.clone()))
    }
}

/// The outline of a document that an operation cannot do without.
pub(crate) fn readable(document: &Document) -> Result<&SpecOutline> {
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
