//! The one error type: what went wrong, where, and what to try next.

use std::{fmt, io, path::Path};

use serde::Serialize;

use crate::Place;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How a command that did not succeed ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// A gate failed.
    Rejected,
    /// The request is malformed, or names something unknown.
    Invalid,
    /// A precondition does not hold.
    Refused,
    /// No verdict is possible.
    Unproven,
    /// I/O or an engine failed.
    Failed,
    Interrupted,
}

/// A place that an error involves, and the part it plays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Note {
    pub site: Place,
    pub text: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub outcome: FailureKind,
    /// A stable kebab-case name for scripts.
    pub code: &'static str,
    pub message: String,
    pub hint: String,
    pub notes: Vec<Note>,
}

impl Error {
    pub fn new(outcome: FailureKind, code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { outcome, code, message: message.into(), hint: hint.into(), notes: Vec::new() }
    }

    pub fn invalid(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(FailureKind::Invalid, code, message, hint)
    }

    pub fn refused(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(FailureKind::Refused, code, message, hint)
    }

    pub fn unproven(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(FailureKind::Unproven, code, message, hint)
    }

    pub fn failed(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(FailureKind::Failed, code, message, hint)
    }

    pub fn interrupted() -> Self {
        Self::new(FailureKind::Interrupted, "interrupted", "interrupted", "run the command again")
    }

    /// A failed file operation. `verb` completes "cannot ...", as in `read` or `create`.
    pub fn io(verb: &str, path: impl AsRef<Path>, cause: &io::Error) -> Self {
        let hint = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space and try again",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check the permissions of the file and its folder"
            }
            io::ErrorKind::NotFound => "check the path",
            _ => "check the file and the disk, then try again",
        };
        Self::failed("io", format!("cannot {verb} {}: {cause}", path.as_ref().display()), hint)
    }

    /// A fault of Regraft itself.
    pub fn bug(message: impl Into<String>) -> Self {
        Self::failed("internal", message, "this is a bug in Regraft; please report it with the command that you ran")
    }

    pub fn note(mut self, site: Place, text: impl Into<String>) -> Self {
        self.notes.push(Note { site, text: text.into() });
        self
    }

    /// Says what was under way, as in "step 2 (move-file)".
    pub fn during(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// The message with one aligned line for each note.
    pub fn explanation(&self) -> String {
        let width = self.notes.iter().map(|note| note.site.to_string().chars().count()).max().unwrap_or(0);
        let notes = self.notes.iter().map(|note| format!("\n  {:width$}  {}", note.site.to_string(), note.text));
        std::iter::once(self.message.clone()).chain(notes).collect()
    }
}
