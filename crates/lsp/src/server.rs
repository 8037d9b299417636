//! A running server, kept in step with snapshots.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

use gen_lsp_types::{Definition, DefinitionResponse, Range};
use regraft_plan::{Error, FailureKind, RelPath, Result, Snapshot, Span, Stamps, Text};
use serde_json::{Value, json};
use url::Url;

use crate::{Connection, Location, position::ColumnUnit};

/// How to start a server.
pub struct ServerLaunch {
    /// For messages, such as `rust-analyzer`.
    pub name: &'static str,
    pub command: Command,
    /// The folder that the server takes for the project: the snapshot's root, or a mirror of it.
    pub root: PathBuf,
    /// An object. The position encodings are added to it.
    pub capabilities: Value,
    pub options: Value,
    /// The answers to `workspace/configuration`, by section.
    pub settings: Value,
    /// The `languageId` of a file that the server takes as an open document.
    pub language_id: fn(&RelPath) -> Option<&'static str>,
    /// How long the server may go without answering before it counts as hung.
    pub patience: Duration,
    /// The project's stamps from no later than when `root` was filled.
    pub stamps: Stamps,
}

pub struct Server {
    pub connection: Connection,
    root: PathBuf,
    encoding: ColumnUnit,
    language_id: fn(&RelPath) -> Option<&'static str>,
    snapshot: Snapshot,
    stamps: Stamps,
    documents: BTreeMap<RelPath, Arc<Text>>,
    version: i32,
}

impl Server {
    /// Starts and initialises a server, in step with `snapshot`.
    pub fn start(launch: ServerLaunch, snapshot: &Snapshot) -> Result<Self> {
        let ServerLaunch {
            name,
            mut command,
            root,
            mut capabilities,
            options,
            settings,
            language_id,
            patience,
            stamps,
        } = launch;
        command.current_dir(&root);
        let mut connection = Connection::spawn(name, command, settings, patience, snapshot.monitor().clone())?;
        capabilities["general"]["positionEncodings"] = json!(["utf-8", "utf-16"]);
        let uri = file_uri(&root)?;
        let params = json!({
            "processId": std::process::id(),
            "clientInfo": {"name": "regraft"},
            "rootUri": uri,
            "workspaceFolders": [{"uri": uri, "name": "project"}],
            "capabilities": capabilities,
            "initializationOptions": options,
        });
        let reply = connection.request("initialize", params)?;
        connection.notify("initialized", json!({}));
        let encoding =
            if reply["capabilities"]["positionEncoding"] == "utf-8" { ColumnUnit::Utf8 } else { ColumnUnit::Utf16 };
        let documents = BTreeMap::new();
        let mut server =
            Self { connection, root, encoding, language_id, snapshot: snapshot.clone(), stamps, documents, version: 0 };
        server.sync(snapshot)?;
        Ok(server)
    }

    /// Whether the server has seen the disk as `snapshot` does. If not, it must catch up or be replaced.
    pub fn shares_disk(&self, snapshot: &Snapshot) -> bool {
        self.snapshot.shares_disk(snapshot)
    }

    /// False once its process has ended, as when the system killed it for its memory.
    pub fn is_alive(&mut self) -> bool {
        self.connection.is_alive()
    }

    /// Tells the server of the listed files that changed on disk, and gives them. `stamps` are as in [`ServerLaunch`].
    pub fn catch_up(&mut self, snapshot: &Snapshot, stamps: Stamps) -> Result<Vec<RelPath>> {
        let changed = self.stamps.changed(&stamps);
        self.stamps = stamps;
        self.announce(&changed, &snapshot.saved())?;
        self.sync(snapshot)?;
        Ok(changed)
    }

    /// Makes the server see the overlay of `snapshot`, which is sent as open documents, a deleted file as an empty one.
    /// An overlaid file that has no `languageId`, such as a manifest, cannot be sent.
    pub fn sync(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.snapshot = snapshot.clone();
        self.connection.monitor = snapshot.monitor().clone();
        let overlaid = snapshot.overlay().changes();
        let open: Vec<RelPath> = self.documents.keys().filter(|path| !overlaid.contains_key(*path)).cloned().collect();
        for path in open.iter().chain(overlaid.keys()) {
            match snapshot.try_text(path)? {
                Some(text) => self.show(path, text)?,
                None if overlaid.contains_key(path) => self.show(path, Arc::new(Text::new("")))?,
                None => {
                    self.documents.remove(path);
                    self.connection.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)?}}));
                }
            }
        }
        Ok(())
    }

    /// Opens a file as the snapshot has it, unless it is open already.
    pub fn open(&mut self, path: &RelPath) -> Result<()> {
        if self.documents.contains_key(path) { Ok(()) } else { self.show(path, self.snapshot.text(path)?) }
    }

    /// Has the server see `text` at `path`, which need not exist, until the next [`Server::sync`].
    /// Spans in that file then refer to `text`.
    pub fn show(&mut self, path: &RelPath, text: Arc<Text>) -> Result<()> {
        let Some(language) = (self.language_id)(path) else { return Ok(()) };
        let uri = self.uri(path)?;
        self.version += 1;
        match self.documents.insert(path.clone(), Arc::clone(&text)) {
            Some(old) if old.as_str() == text.as_str() => {}
            Some(_) => {
                let document = json!({"uri": uri, "version": self.version});
                let params = json!({"textDocument": document, "contentChanges": [{"text": text.as_str()}]});
                self.connection.notify("textDocument/didChange", params);
            }
            None => {
                let document =
                    json!({"uri": uri, "languageId": language, "version": self.version, "text": text.as_str()});
                self.connection.notify("textDocument/didOpen", json!({"textDocument": document}));
            }
        }
        Ok(())
    }

    /// Asks `method`, such as `textDocument/definition`, at the start of each span. Their files are opened.
    pub fn locate(&mut self, method: &str, spans: &[Span]) -> Result<Vec<Vec<Location>>> {
        let mut params = spans.iter().map(|span| self.at(span)).collect::<Result<Vec<_>>>()?;
        if method == "textDocument/references" {
            params.iter_mut().for_each(|params| params["context"] = json!({"includeDeclaration": true}));
        }
        self.connection.batch(method, &params)?.into_iter().map(|answer| self.locations(answer)).collect()
    }

    /// The `textDocument` and `position` parameters for the start of `span`. Its file is opened.
    pub fn at(&mut self, span: &Span) -> Result<Value> {
        self.open(&span.path)?;
        let text = self.text(&span.path)?.ok_or_else(|| Error::bug(format!("{} is not text", span.path)))?;
        let position = self.encoding.position(&text, span.start);
        Ok(json!({"textDocument": {"uri": self.uri(&span.path)?}, "position": position}))
    }

    /// Reads an answer that is `null`, a location, or a list of locations or links.
    pub fn locations(&self, answer: Value) -> Result<Vec<Location>> {
        let answer: Option<DefinitionResponse> = serde_json::from_value(answer)
            .map_err(|cause| self.connection.failure(&format!("gave an answer that is no location: {cause}")))?;
        match answer {
            None => Ok(Vec::new()),
            Some(DefinitionResponse::Definition(Definition::Location(one))) => {
                Ok(vec![self.location(&one.uri, one.range)?])
            }
            Some(DefinitionResponse::Definition(Definition::LocationList(many))) => {
                many.iter().map(|one| self.location(&one.uri, one.range)).collect()
            }
            Some(DefinitionResponse::DefinitionLinkList(links)) => {
                links.iter().map(|link| self.location(&link.target_uri, link.target_selection_range)).collect()
            }
        }
    }

    fn location(&self, uri: &Url, range: Range) -> Result<Location> {
        let file = uri.to_file_path().unwrap_or_else(|()| uri.as_str().into());
        if let Some(path) = RelPath::within(&self.root, &file)
            && let Some(text) = self.text(&path)?
        {
            let [start, end] = [range.start, range.end].map(|position| self.encoding.offset(&text, position));
            return Ok(Location::Project(Span::new(&path, start..end)));
        }
        Ok(Location::Outside { path: file, line: range.start.line as usize + 1 })
    }

    fn uri(&self, path: &RelPath) -> Result<Url> {
        file_uri(&path.under(&self.root))
    }

    fn text(&self, path: &RelPath) -> Result<Option<Arc<Text>>> {
        self.documents.get(path).map_or_else(|| self.snapshot.try_text(path), |text| Ok(Some(Arc::clone(text))))
    }

    fn announce(&mut self, changed: &[RelPath], disk: &Snapshot) -> Result<()> {
        let before = self.snapshot.saved();
        let event = |path: &RelPath| {
            let (created, modified, deleted) = (1, 2, 3);
            let kind = match (before.lists(path), disk.lists(path)) {
                (_, false) => deleted,
                (false, true) => created,
                (true, true) => modified,
            };
            Ok(json!({"uri": self.uri(path)?, "type": kind}))
        };
        let changes = changed.iter().map(event).collect::<Result<Vec<_>>>()?;
        if !changes.is_empty() {
            self.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
        }
        Ok(())
    }
}

/// Whether a server can be asked again. After a failure its state is unknown, but the answers that a cancellation
/// leaves behind are only passed over.
pub fn is_sound_after<T>(answer: &Result<T>) -> bool {
    answer.as_ref().err().is_none_or(|error| error.outcome == FailureKind::Interrupted)
}

fn file_uri(path: &Path) -> Result<Url> {
    Url::from_file_path(path).map_err(|()| Error::bug(format!("{} is not absolute", path.display())))
}
