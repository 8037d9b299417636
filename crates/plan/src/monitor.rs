//! Progress out and cancellation in, for whoever runs a command.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use serde::Serialize;

use crate::{Error, Result};

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// What is under way, such as "Running the baseline".
    Step {
        message: String,
    },
    GateStarted {
        gate: &'static str,
    },
    GateEnded {
        gate: &'static str,
        result: &'static str,
        summary: String,
    },
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step { message } => out.write_str(message),
            Self::GateStarted { gate } => write!(out, "Checking {gate}"),
            Self::GateEnded { gate, result, summary } => write!(out, "{gate}: {result}, {summary}"),
        }
    }
}

#[derive(Clone)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Monitor {
    pub fn new(cancelled: Arc<AtomicBool>, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { cancelled, listener: Arc::new(listener) }
    }

    pub fn report(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn step(&self, message: impl Into<String>) {
        self.report(Event::Step { message: message.into() });
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Set once the user has cancelled.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    /// Fails once the user has cancelled. Anything that waits calls this several times a second.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new(Arc::default(), |_| {})
    }
}
