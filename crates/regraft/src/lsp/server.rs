//! The server's state and its loop. Notifications are handled in order, and each request has a thread of its own.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
    thread::{self, Scope},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use regraft_engine::WarmProjects;
use regraft_plan::{Error, Monitor, Outcome, Result, Text};
use serde_json::{Value, json};
use url::Url;

use super::{
    attempt::Attempt,
    dead_code::DeadCodeWatch,
    locked,
    protocol::{Client, Document, Documents, Marks, Severity, Task, Tasks, Topic, one_line, real_path},
    questions::Pending,
    review::Reviews,
    undo::{Handed, HandedChanges},
    view::{Root, RootFinder, View},
};

/// How often the loop looks for a signal and for work that has become due.
const TICK: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// An edit is given only after all gates have passed.
    pub wait_for_tests: bool,
    pub skip_tests: bool,
}

pub struct Server {
    pub client: Arc<Client>,
    pub projects: WarmProjects,
    pub marks: Marks,
    pub handed: HandedChanges,
    pub reviews: Reviews,
    pub dead_code: DeadCodeWatch,
    /// The last change that was refused, until the next one or the next edit.
    pub blocked: Mutex<Option<Arc<Attempt>>>,
    pub pending: Mutex<Option<Pending>>,
    roots: RootFinder,
    tasks: Tasks,
    documents: Mutex<Documents>,
    settings: Mutex<Settings>,
}

/// One request's work.
pub struct Call<'a> {
    pub server: &'a Server,
    /// As they were when the request came, which is what its positions refer to.
    documents: Documents,
    task: Task<'a>,
    /// Shown once the progress has ended, because Helix then clears its status line.
    messages: RefCell<Vec<(Severity, String)>>,
    /// A change to take through the gates once the request is answered.
    unchecked: RefCell<Option<(Attempt, Arc<Handed>)>>,
}

impl Server {
    pub fn new(client: Client, roots: RootFinder) -> Self {
        let client = Arc::new(client);
        let (marks, tasks) = (Marks::new(client.clone()), Tasks::new(client.clone()));
        let (projects, handed, reviews, dead_code, blocked, pending, documents, settings) = Default::default();
        Self {
            client,
            projects,
            marks,
            handed,
            reviews,
            dead_code,
            blocked,
            pending,
            roots,
            tasks,
            documents,
            settings,
        }
    }

    pub fn settings(&self) -> Settings {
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

    fn spawn<'s>(&'s self, scope: &'s Scope<'s, '_>, id: Option<RequestId>, work: impl FnOnce(Call) + Send + 's) {
        let (documents, task) = (locked(&self.documents).clone(), self.tasks.start(id.clone()));
        let call = Call { server: self, documents, task, messages: RefCell::default(), unchecked: RefCell::default() };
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
        let old = locked(&self.documents).put(Document { uri: uri.clone(), version, text: text.clone() });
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

impl Call<'_> {
    pub fn monitor(&self) -> &Monitor {
        &self.task.monitor
    }

    /// The project that holds `uri`, or else the workspace's.
    pub fn view_at(&self, uri: Option<&Url>) -> Result<View> {
        self.view(&self.server.roots.find(uri)?)
    }

    pub fn view(&self, root: &Root) -> Result<View> {
        self.view_of(root, self.documents.clone())
    }

    /// With what has been typed since the request came.
    pub fn view_now(&self, root: &Root) -> Result<View> {
        let documents = locked(&self.server.documents).clone();
        self.view_of(root, documents)
    }

    fn view_of(&self, root: &Root, documents: Documents) -> Result<View> {
        let project = self.server.projects.open(&root.real)?.monitored(self.monitor().clone());
        Ok(View::new(project, root.clone(), documents, self.server.client.abilities.unit))
    }

    pub fn check_afterwards(&self, attempt: Attempt, handed: Arc<Handed>) {
        self.server.marks.set(Topic::Verdict, []);
        let is_needed = !attempt.has_run_the_gates() && attempt.plan().is_some_and(|plan| !plan.is_empty());
        *self.unchecked.borrow_mut() = is_needed.then_some((attempt, handed));
    }

    pub fn show(&self, severity: Severity, text: impl Into<String>) {
        self.messages.borrow_mut().push((severity, text.into()));
    }

    /// For the requests whose errors editors do not show.
    pub fn reporting(&self, outcome: Result<Value>) -> Value {
        outcome.unwrap_or_else(|error| {
            self.unchecked.take();
            if error.outcome != Outcome::Interrupted {
                self.show(Severity::Error, explained(&error));
            }
            Value::Null
        })
    }

    fn serve(self, Request { id, method, params }: Request) {
        let answered = panic::catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)));
        let answered =
            answered.unwrap_or_else(|_| Err(Error::bug("Regraft panicked; the editor's log has the details")));
        let Self { server, task, messages, unchecked, .. } = self;
        drop(task);
        messages.into_inner().iter().for_each(|(severity, text)| server.client.show(*severity, text));
        // Started before the answer goes out, so that the editor's next request can already cancel it.
        let checking = unchecked.into_inner().map(|(attempt, handed)| {
            let task = server.tasks.start(None);
            *locked(&handed.checking) = Some(task.monitor.clone());
            (attempt, task)
        });
        server
            .client
            .send(answered.map_or_else(|error| failure(id.clone(), &error), |it| Response::new_ok(id.clone(), it)));
        if let Some((attempt, task)) = checking {
            server.give_verdict(&attempt, task);
        }
    }
}

pub fn explained(error: &Error) -> String {
    one_line(&format!("{}; {}", error.explanation(), error.hint))
}

fn failure(id: RequestId, error: &Error) -> Response {
    let code = match (error.outcome, error.code) {
        (Outcome::Interrupted, _) => ErrorCode::RequestCanceled,
        (_, "unknown-method") => ErrorCode::MethodNotFound,
        (_, "bad-params") => ErrorCode::InvalidParams,
        _ => ErrorCode::RequestFailed,
    };
    let mut response = Response::new_err(id, code as i32, explained(error));
    if let Err(failure) = &mut response.response_result {
        failure.data = Some(json!({"code": error.code}));
    }
    response
}
