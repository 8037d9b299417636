//! One project as the editor has it at one moment, and the way between its paths and the editor's URIs.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use gen_lsp_types::{Position, Range};
use regraft_engine::Project;
use regraft_lsp::ColumnUnit;
use regraft_plan::{Error, Monitor, RealPath, RelPath, Result, Span, Text, Unsaved};
use serde_json::Value;
use url::Url;

use super::protocol::{Documents, OpenDocument, real_path};

#[derive(Clone)]
pub struct Root {
    pub real: PathBuf,
    /// As the editor writes it, which may be through a link. By another path it would open a second buffer.
    spelled: PathBuf,
}

pub struct RootFinder {
    given: Option<PathBuf>,
    /// The editor's workspace folders.
    folders: Vec<Url>,
}

impl RootFinder {
    /// `params` are those of `initialize`.
    pub fn new(given: Option<&Path>, params: &Value) -> Self {
        let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = listed.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        let here = env::current_dir().ok().and_then(|here| Url::from_file_path(here).ok());
        Self { given: given.map(PathBuf::from), folders: folders.chain(here).collect() }
    }

    /// The root that the command line would find from `uri`. Where nothing marks one, it is the workspace folder.
    pub fn find(&self, uri: Option<&Url>) -> Result<Root> {
        let uri = uri.or(self.folders.first()).ok_or_else(|| not_a_file("the workspace"))?;
        let path = real_path(uri).ok_or_else(|| not_a_file(uri.as_str()))?;
        let workspace = || self.folders.iter().filter_map(real_path).find(|folder| path.starts_with(folder));
        let nearest = || path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path).into();
        let marked = self.given.as_deref().or_else(|| Project::marked_root(&path)).map(PathBuf::from);
        let real = marked.or_else(workspace).unwrap_or_else(nearest);
        let written = uri.to_file_path().unwrap_or_default();
        let spelled = written.ancestors().find(|folder| folder.real().is_ok_and(|it| it == real));
        Ok(Root { spelled: spelled.unwrap_or(&real).into(), real })
    }
}

fn not_a_file(what: &str) -> Error {
    Error::invalid("no-such-file", format!("{what} is not a file of the project"), "save it in the project first")
}

#[derive(Clone)]
pub struct EditorView {
    pub project: Project,
    pub root: Root,
    documents: Documents,
    unit: ColumnUnit,
}

impl EditorView {
    pub fn new(project: Project, root: Root, documents: Documents, unit: ColumnUnit) -> Self {
        let inside =
            |(path, open): (&PathBuf, &OpenDocument)| Some((RelPath::within(&root.real, path)?, open.text.clone()));
        let project = project.with_unsaved(Unsaved::of(documents.iter().filter_map(inside)));
        Self { project, root, documents, unit }
    }

    pub fn monitored(self, monitor: Monitor) -> Self {
        Self { project: self.project.monitored(monitor), ..self }
    }

    pub fn path(&self, uri: &Url) -> Result<RelPath> {
        real_path(uri).and_then(|path| RelPath::within(&self.root.real, &path)).ok_or_else(|| not_a_file(uri.as_str()))
    }

    pub fn uri(&self, path: &RelPath) -> Url {
        match self.document(path) {
            Some(document) => document.uri.clone(),
            None => Url::from_file_path(path.under(&self.root.spelled)).expect("a root is absolute"),
        }
    }

    pub fn document(&self, path: &RelPath) -> Option<&OpenDocument> {
        self.documents.at(&path.under(&self.root.real))
    }

    /// The editor's text, or else what the disk holds now.
    pub fn text(&self, path: &RelPath) -> Option<Arc<Text>> {
        self.document(path).map(|document| document.text.clone()).or_else(|| self.saved_text(path))
    }

    pub fn saved_text(&self, path: &RelPath) -> Option<Arc<Text>> {
        Text::decode(&fs::read(path.under(&self.root.real)).ok()?).map(Arc::new)
    }

    pub fn is_on_disk(&self, path: &RelPath) -> bool {
        path.under(&self.root.real).symlink_metadata().is_ok()
    }

    pub fn span(&self, uri: &Url, range: Range) -> Result<Span> {
        let path = self.path(uri)?;
        let offset = |text: &Text, position: Position| self.unit.offset(text, position);
        Ok(Span::new(&path, self.text(&path).map_or(0..0, |text| offset(&text, range.start)..offset(&text, range.end))))
    }

    pub fn range(&self, text: &Text, bytes: &std::ops::Range<usize>) -> Range {
        Range { start: self.unit.position(text, bytes.start), end: self.unit.position(text, bytes.end) }
    }

    /// The word that starts at `offset`, or else the rest of the line.
    pub fn range_from(&self, text: &Text, offset: usize) -> Range {
        let line = text[offset..].lines().next().unwrap_or_default();
        let word = line.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty());
        self.range(text, &(offset..offset + word.unwrap_or(line).len()))
    }
}
