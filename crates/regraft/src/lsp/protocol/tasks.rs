//! Work that shows its progress, and that the editor can cancel.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use lsp_server::RequestId;
use regraft_plan::{Event, Monitor};
use serde_json::{Value, json};

use super::{Client, one_line};
use crate::lsp::locked;

pub struct Tasks {
    client: Arc<Client>,
    running: Mutex<RunningTask>,
}

#[derive(Default)]
struct RunningTask {
    /// By their progress tokens.
    tasks: HashMap<String, (Option<RequestId>, Monitor)>,
    started: u64,
    is_closed: bool,
}

pub struct Task<'a> {
    pub monitor: Monitor,
    bar: Arc<ProgressBar>,
    tasks: &'a Tasks,
}

/// It appears at the first step, so a quick request shows nothing.
struct ProgressBar {
    client: Arc<Client>,
    token: String,
    has_begun: AtomicBool,
}

impl Tasks {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, running: Mutex::default() }
    }

    pub fn start(&self, request: Option<RequestId>) -> Task<'_> {
        let mut running = locked(&self.running);
        running.started += 1;
        let token = format!("regraft-{}", running.started);
        let bar = Arc::new(ProgressBar { client: self.client.clone(), token, has_begun: AtomicBool::new(false) });
        // The engines keep their last snapshot, and with it the monitor.
        let shown = Arc::downgrade(&bar);
        let report = move |event| shown.upgrade().into_iter().for_each(|bar| bar.report(&event));
        let monitor = Monitor::new(Arc::new(AtomicBool::new(running.is_closed)), report);
        running.tasks.insert(bar.token.clone(), (request, monitor.clone()));
        Task { monitor, bar, tasks: self }
    }

    pub fn cancel_request(&self, id: &RequestId) {
        let running = locked(&self.running);
        running.tasks.values().filter(|(request, _)| request.as_ref() == Some(id)).for_each(|(_, it)| it.cancel());
    }

    pub fn cancel_progress(&self, token: &str) {
        locked(&self.running).tasks.get(token).into_iter().for_each(|(_, monitor)| monitor.cancel());
    }

    /// Cancels all, and those that start later.
    pub fn close(&self) {
        let mut running = locked(&self.running);
        running.is_closed = true;
        running.tasks.values().for_each(|(_, monitor)| monitor.cancel());
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        locked(&self.tasks.running).tasks.remove(&self.bar.token);
        if self.bar.has_begun.load(Ordering::Relaxed) {
            self.bar.send(json!({"kind": "end"}));
        }
    }
}

impl ProgressBar {
    fn report(&self, event: &Event) {
        if !self.client.abilities.shows_progress {
            return;
        }
        let message = one_line(&event.to_string());
        if self.has_begun.swap(true, Ordering::Relaxed) {
            return self.send(json!({"kind": "report", "message": message}));
        }
        self.client.tell("window/workDoneProgress/create", json!({"token": self.token}));
        self.send(json!({"kind": "begin", "title": "Regraft", "cancellable": true, "message": message}));
    }

    fn send(&self, value: Value) {
        self.client.notify("$/progress", json!({"token": self.token, "value": value}));
    }
}
