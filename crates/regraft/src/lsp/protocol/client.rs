//! Sending to the editor, and waiting for its answers.

use std::{
    collections::HashMap,
    sync::{
        Mutex,
        atomic::{AtomicI32, Ordering},
    },
    time::Duration,
};

use crossbeam_channel::{Sender, bounded};
use lsp_server::{Message, Notification, Request, RequestId, Response};
use regraft_plan::{Error, Monitor, Result};
use serde_json::{Value, json};

use super::Abilities;
use crate::{lsp::locked, show::harmless};

/// How often a wait looks for a cancellation.
const TICK: Duration = Duration::from_millis(50);

/// Messages and diagnostics share these numbers.
#[derive(Clone, Copy)]
pub enum Severity {
    Error = 1,
    Warning = 2,
    Information = 3,
}

pub struct Client {
    pub abilities: Abilities,
    sender: Sender<Message>,
    last_id: AtomicI32,
    awaited: Mutex<HashMap<RequestId, Sender<Response>>>,
}

impl Client {
    pub fn new(sender: Sender<Message>, abilities: Abilities) -> Self {
        Self { abilities, sender, last_id: AtomicI32::new(0), awaited: Mutex::default() }
    }

    /// An editor that is gone shows where its messages are read.
    pub fn send(&self, message: impl Into<Message>) {
        _ = self.sender.send(message.into());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Notification { method: method.into(), params });
    }

    pub fn show(&self, severity: Severity, text: &str) {
        self.notify("window/showMessage", json!({"type": severity as u8, "message": one_line(text)}));
    }

    /// A request whose answer does not matter. Helix gives none while it waits for one of ours.
    pub fn tell(&self, method: &str, params: Value) {
        self.send(Request { id: self.next_id(), method: method.into(), params });
    }

    pub fn ask(&self, method: &str, params: Value, monitor: &Monitor) -> Result<Value> {
        let (id, (sender, receiver)) = (self.next_id(), bounded(1));
        locked(&self.awaited).insert(id.clone(), sender);
        self.send(Request { id: id.clone(), method: method.into(), params });
        let response = loop {
            match receiver.recv_timeout(TICK) {
                Ok(response) => break response,
                Err(_) => monitor.check().inspect_err(|_| _ = locked(&self.awaited).remove(&id))?,
            }
        };
        response.response_result.map_err(|error| {
            Error::failed("editor", format!("the editor failed on {method}: {}", error.message), "look at its log")
        })
    }

    pub fn receive(&self, response: Response) {
        if let Some(waiting) = locked(&self.awaited).remove(&response.id) {
            _ = waiting.send(response);
        }
    }

    fn next_id(&self) -> RequestId {
        self.last_id.fetch_add(1, Ordering::Relaxed).into()
    }
}

/// Text that suits a status line. VS Code would turn a Markdown link in it into a command, so links are broken up.
pub fn one_line(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    harmless(&lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ")).replace("](", "] (")
}
