//! The documents of one namespace, each read when it is first needed.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use regraft_plan::{RelPath, Result, Snapshot, Text};

use crate::{format::Format, outline::SpecOutline};

pub struct Document {
    pub file: RelPath,
    pub doc_path: String,
    pub format: Format,
    /// It has a sibling in the other format, so the index skips both.
    pub collides: bool,
    snapshot: Snapshot,
    outline: OnceLock<Result<SpecOutline>>,
}

#[derive(Default)]
pub struct Shelf {
    /// Sorted by file.
    pub documents: Vec<Document>,
    /// Two files can shrink to one doc path.
    by_doc_path: BTreeMap<String, Vec<usize>>,
}

impl Document {
    pub fn text(&self) -> Result<Arc<Text>> {
        self.snapshot.text(&self.file)
    }

    /// An external root may lie outside the tree, and `file` is then no path in it.
    pub fn is_in(&self, snapshot: &Snapshot) -> bool {
        self.snapshot.shares_disk(snapshot)
    }

    pub fn outline(&self) -> Result<&SpecOutline> {
        let read = || {
            let text = self.snapshot.try_text(&self.file)?;
            Ok(text.map(|text| self.format.outline(&text)).unwrap_or_default())
        };
        self.outline.get_or_init(read).as_ref().map_err(Clone::clone)
    }
}

impl Shelf {
    /// Takes the documents among `files`.
    pub fn new(snapshot: &Snapshot, mut files: Vec<RelPath>, doc_path: impl Fn(&RelPath) -> String) -> Self {
        files.sort_unstable();
        files.dedup();
        let mut shelf = Self::default();
        for (file, format) in files.iter().filter_map(|file| Some((file, Format::of(file)?))) {
            let sibling = format.other().name(file.as_str());
            let collides = files.binary_search_by(|other| other.as_str().cmp(&sibling)).is_ok();
            let (doc_path, snapshot, outline) = (doc_path(file), snapshot.clone(), OnceLock::new());
            shelf.by_doc_path.entry(doc_path.clone()).or_default().push(shelf.documents.len());
            shelf.documents.push(Document { file: file.clone(), doc_path, format, collides, snapshot, outline });
        }
        shelf
    }

    pub fn at(&self, file: &RelPath) -> Option<&Document> {
        self.documents.binary_search_by(|document| document.file.cmp(file)).ok().map(|at| &self.documents[at])
    }

    /// The document with this doc path; of several, the first that has `anchor`.
    pub fn find(&self, doc_path: &str, anchor: Option<&str>) -> Option<&Document> {
        let mut found = self.by_doc_path.get(doc_path)?.iter().map(|&at| &self.documents[at]);
        let has_anchor = |document: &&Document| {
            anchor.is_some_and(|anchor| document.outline().is_ok_and(|outline| outline.find(anchor).is_some()))
        };
        if found.len() > 1 { found.clone().find(has_anchor).or_else(|| found.next()) } else { found.next() }
    }
}

/// The files below `folder`. Installed packages are often ignored by git, so an unlisted folder is walked.
pub fn files_in(snapshot: &Snapshot, folder: &RelPath) -> Vec<RelPath> {
    let listed = snapshot.files_under(folder);
    // The overlay lists what it writes even where git ignores the rest.
    let is_unlisted = listed.iter().all(|file| snapshot.overlay().changes().contains_key(file));
    if is_unlisted && folder.under(snapshot.root()).is_dir() {
        snapshot.everything_under(folder)
    } else {
        listed.to_vec()
    }
}
