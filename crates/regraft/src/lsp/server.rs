//! The server's state and its loop. Notifications are handled in order, and each request has a thread of its own.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
    thread::{self, Scope},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use regraft_engine::WarmProjects;
use regraft_plan::{Monitor, Text};
use serde_json::Value;
use url::Url;

use super::{
    attempt::Attempt,
    call::LspCall,
    dead_code::DeadCodeWatch,
    locked,
    protocol::{Client, Documents, EditorMarks, OpenDocument, Tasks, Topic, real_path},
    questions::Pending,
    review::Reviews,
    undo::HandedChanges,
    view::RootFinder,
};

/// How often the loop looks for a signal and for work that has become due.
const TICK: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default)]
pub struct LspSettings {
    /// An edit is given only after all gates have passed.
    pub wait_for_tests: bool,
    pub skip_tests: bool,
}

pub struct LspServer {
    pub client: Arc<Client>,
    pub projects: WarmProjects,
    pub marks: EditorMarks,
    pub handed: HandedChanges,
    pub reviews: Reviews,
    pub dead_code: DeadCodeWatch,
    /// The last change that was refused, until the next one or the next edit.
    pub blocked: Mutex<Option<Arc<Attempt>>>,
    pub pending: Mutex<Option<Pending>>,
    /// Held while the gates run in the background.
    pub turn_to_check: Mutex<()>,
    pub roots: RootFinder,
    pub tasks: Tasks,
    documents: Mutex<Documents>,
    settings: Mutex<LspSettings>,
}

impl LspServer {
    pub fn new(client: Client, roots: RootFinder) -> Self {
        let client = Arc::new(client);
        Self {
            projects: WarmProjects::default(),
            marks: EditorMarks::new(client.clone()),
            handed: HandedChanges::default(),
            reviews: Reviews::default(),
            dead_code: DeadCodeWatch::default(),
            blocked: Mutex::default(),
            pending: Mutex::default(),
            turn_to_check: Mutex::default(),
            roots,
            tasks: Tasks::new(client.clone()),
            documents: Mutex::default(),
            settings: Mutex::default(),
            client,
        }
    }

    pub fn documents(&self) -> Documents {
        locked(&self.documents).clone()
    }

    pub fn settings(&self) -> LspSettings {
        *locked(&self.settings)
    }

    /// Takes the settings that `given` names, at its top or under `regraft`.
    pub fn configure(&self, given: &Value) {
        let (given, mut settings) = (given.get("regraft").unwrap_or(given), locked(&self.settings));
        settings.wait_for_tests = given["waitForTests"].as_bool().unwrap_or(settings.wait_for_tests);
        settings.skip_tests = given["skipTests"].as_bool().unwrap_or(settings.skip_tests);
    }

    /// Returns once all work has ended, and the engines with it.
    pub fn run(&self, messages: &Receiver<Message>, signals: &Monitor) {
        let shutdown = thread::scope(|scope| {
            let shutdown = self.listen(scope, messages, signals);
            self.tasks.close();
            shutdown
        });
        self.projects.close();
        if let Some(id) = shutdown {
            self.client.send(Response::new_ok(id, ()));
            // All that may still come is `exit`, at which the reader ends.
            while signals.check().is_ok() && !matches!(messages.recv_timeout(TICK), Err(RecvTimeoutError::Disconnected))
            {
            }
        }
    }

    /// Gives the id of the `shutdown` request, if that is what ended it.
    fn listen<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        messages: &Receiver<Message>,
        signals: &Monitor,
    ) -> Option<RequestId> {
        while signals.check().is_ok() {
            match messages.recv_timeout(TICK) {
                Ok(Message::Request(request)) if request.method == "shutdown" => return Some(request.id),
                Ok(Message::Request(request)) => {
                    self.spawn(scope, Some(request.id.clone()), |call| call.serve(request))
                }
                Ok(Message::Response(response)) => self.client.receive(response),
                Ok(Message::Notification(notification)) => _ = self.note(&notification),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if let Some(root) = self.dead_code.take_due() {
                self.spawn(scope, None, move |call| _ = call.view(&root).and_then(|view| call.find_dead_code(&view)));
            }
        }
        None
    }

    fn spawn<'s>(&'s self, scope: &'s Scope<'s, '_>, id: Option<RequestId>, work: impl FnOnce(LspCall) + Send + 's) {
        let call = LspCall::new(self, id.clone());
        let work = move || _ = panic::catch_unwind(AssertUnwindSafe(|| work(call)));
        let started = thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work);
        if let (Err(cause), Some(id)) = (started, id) {
            self.client.send(Response::new_err(id, ErrorCode::InternalError as i32, format!("no thread: {cause}")));
        }
    }

    /// `None` for a notification that is malformed, which the protocol gives no way to answer.
    fn note(&self, Notification { method, params }: &Notification) -> Option<()> {
        let uri_in = |object: &Value| object["uri"].as_str()?.parse::<Url>().ok();
        let document = &params["textDocument"];
        match method.as_str() {
            "textDocument/didOpen" => self.put(uri_in(document)?, &document["version"], &document["text"])?,
            "textDocument/didChange" => {
                let whole = params["contentChanges"].as_array()?.last()?;
                self.put(uri_in(document)?, &document["version"], &whole["text"])?;
            }
            "textDocument/didClose" => {
                locked(&self.documents).close(&uri_in(document)?);
                self.dead_code.note_change();
            }
            "workspace/didChangeWatchedFiles" => {
                // The editor moves the marks of an open document along with its text, and those of no other file.
                let is_closed = |uri: &Url| real_path(uri).is_none_or(|it| locked(&self.documents).at(&it).is_none());
                for uri in params["changes"].as_array()?.iter().filter_map(uri_in).filter(is_closed) {
                    self.marks.clear_file(Topic::DeadCode, &uri);
                }
                self.dead_code.note_change();
            }
            "workspace/didChangeConfiguration" => self.configure(&params["settings"]),
            "$/cancelRequest" => self.tasks.cancel_request(&serde_json::from_value(params["id"].clone()).ok()?),
            "window/workDoneProgress/cancel" => self.tasks.cancel_progress(params["token"].as_str()?),
            "regraft/closeReview" => self.reviews.close(params["id"].as_u64()?),
            _ => {}
        }
        Some(())
    }

    fn put(&self, uri: Url, version: &Value, text: &Value) -> Option<()> {
        let (version, text) = (i32::try_from(version.as_i64()?).ok()?, Arc::new(Text::new(text.as_str()?)));
        let old = locked(&self.documents).put(OpenDocument { uri: uri.clone(), version, text: text.clone() });
        self.dead_code.note_change();
        if let Some(old) = old.filter(|old| old.text.as_str() != text.as_str()) {
            self.forget_obstacles();
            self.marks.clear_file(Topic::Verdict, &uri);
            self.watch_for_undo(&real_path(&uri)?, &old.text, &text);
        }
        Some(())
    }

    pub fn forget_obstacles(&self) {
        if locked(&self.blocked).take().is_some() {
            self.marks.set(Topic::Obstacle, []);
        }
    }
}
