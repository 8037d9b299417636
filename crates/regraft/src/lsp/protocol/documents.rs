//! The files that the editor has open. Its text of them counts, and not the disk's.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use regraft_plan::{RealPath, Text};
use url::Url;

#[derive(Clone)]
pub struct OpenDocument {
    pub uri: Url,
    pub version: i32,
    pub text: Arc<Text>,
}

/// By their real paths. A request keeps the clone that it was given when it came.
#[derive(Clone, Default)]
pub struct Documents(BTreeMap<PathBuf, OpenDocument>);

impl Documents {
    /// Gives the one that it replaces. A document that is no file is left out.
    pub fn put(&mut self, document: OpenDocument) -> Option<OpenDocument> {
        self.0.insert(real_path(&document.uri)?, document)
    }

    pub fn close(&mut self, uri: &Url) {
        self.0.retain(|_, document| document.uri != *uri);
    }

    pub fn at(&self, real_path: &Path) -> Option<&OpenDocument> {
        self.0.get(real_path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PathBuf, &OpenDocument)> {
        self.0.iter()
    }
}

/// The path of a `file:` URI with its links resolved. It need not exist.
pub fn real_path(uri: &Url) -> Option<PathBuf> {
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
    let real = |known: &Path| Some(known.real().ok()?.join(path.strip_prefix(known).ok()?));
    Some(path.ancestors().find_map(real)?.components().collect())
}
