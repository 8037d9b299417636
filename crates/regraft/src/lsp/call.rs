//! The life of one request: the views that it works on, its answer, and what follows the answer.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use lsp_server::{ErrorCode, Request, RequestId, Response};
use regraft_plan::{Error, FailureKind, Monitor, Result};
use serde_json::{Value, json};
use url::Url;

use super::{
    attempt::Attempt,
    locked,
    protocol::{Documents, Severity, Task, Topic, one_line},
    server::LspServer,
    undo::Handed,
    view::{EditorView, Root},
};

/// One request's work.
pub struct LspCall<'a> {
    pub server: &'a LspServer,
    /// As they were when the request came, which is what its positions refer to.
    documents: Documents,
    task: Task<'a>,
    /// Shown once the progress has ended, because Helix then clears its status line.
    messages: RefCell<Vec<(Severity, String)>>,
    /// A change to take through the gates once the request is answered.
    unchecked: RefCell<Option<(Attempt, Arc<Handed>)>>,
}

impl<'a> LspCall<'a> {
    /// Work that no request asked for has no `id`.
    pub fn new(server: &'a LspServer, id: Option<RequestId>) -> Self {
        let (documents, task) = (server.documents(), server.tasks.start(id));
        Self { server, documents, task, messages: RefCell::default(), unchecked: RefCell::default() }
    }

    pub fn monitor(&self) -> &Monitor {
        &self.task.monitor
    }

    /// The project that holds `uri`, or else the workspace's.
    pub fn view_at(&self, uri: Option<&Url>) -> Result<EditorView> {
        self.view(&self.server.roots.find(uri)?)
    }

    pub fn view(&self, root: &Root) -> Result<EditorView> {
        self.view_of(root, self.documents.clone())
    }

    /// With what has been typed since the request came.
    pub fn view_now(&self, root: &Root) -> Result<EditorView> {
        self.view_of(root, self.server.documents())
    }

    fn view_of(&self, root: &Root, documents: Documents) -> Result<EditorView> {
        let project = self.server.projects.open(&root.real)?.monitored(self.monitor().clone());
        Ok(EditorView::new(project, root.clone(), documents, self.server.client.abilities.unit))
    }

    pub fn check_afterwards(&self, attempt: Attempt, handed: Arc<Handed>) {
        self.server.marks.set(Topic::Verdict, []);
        *self.unchecked.borrow_mut() = (!attempt.has_run_the_gates()).then_some((attempt, handed));
    }

    pub fn show(&self, severity: Severity, text: impl Into<String>) {
        self.messages.borrow_mut().push((severity, text.into()));
    }

    /// For the requests whose errors editors do not show.
    pub fn reporting(&self, outcome: Result<Value>) -> Value {
        outcome.unwrap_or_else(|error| {
            self.unchecked.take();
            if error.outcome != FailureKind::Interrupted {
                self.show(Severity::Error, explained(&error));
            }
            Value::Null
        })
    }

    pub fn serve(self, Request { id, method, params }: Request) {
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
        (FailureKind::Interrupted, _) => ErrorCode::RequestCanceled,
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
