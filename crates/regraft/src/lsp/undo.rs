//! The changes that the editor was given, and taking back the last one of all, whoever made it.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex},
};

use regraft_engine::History;
use regraft_plan::{Error, Monitor, RelPath, Result, Text};
use serde_json::json;

use super::{
    attempt::Attempt,
    call::LspCall,
    edits::{EditHandover, workspace_edit},
    locked,
    protocol::{Severity, Topic, one_line},
    server::LspServer,
    view::{EditorView, Root},
};

const MOST_KEPT: usize = 10;

pub struct Handed {
    title: String,
    root: Root,
    handover: EditHandover,
    /// The review that it came from.
    review: Option<u64>,
    /// The number of the journal's newest entry at the time.
    journal: u64,
    /// Of the gates that run on it in the background.
    pub checking: Mutex<Option<Monitor>>,
}

/// Newest first.
#[derive(Default)]
pub struct HandedChanges(Mutex<VecDeque<Arc<Handed>>>);

impl HandedChanges {
    pub fn record(&self, attempt: &Attempt, handover: EditHandover, review: Option<u64>) -> Arc<Handed> {
        let (root, title) = (attempt.view.root.clone(), attempt.reply.summary.clone());
        let journal = History::newest_number(&root.real);
        let handed = Arc::new(Handed { title, root, handover, review, journal, checking: Mutex::default() });
        let mut all = locked(&self.0);
        all.push_front(handed.clone());
        all.truncate(MOST_KEPT);
        handed
    }

    /// Whether the editor moves `from` to `to` because one of our edits tells it to.
    pub fn is_being_made(&self, view: &EditorView, from: &RelPath, to: &RelPath) -> bool {
        let Some(last) = self.all().into_iter().find(|it| it.root.real == view.root.real) else { return false };
        // Text is edited before files move. If it has not been, the user dropped our edit and moves the file by hand.
        let has_edits = last.handover.files.iter().any(|file| file.from.is_some() && file.texts.is_some());
        last.handover.moves(from, to) && (!has_edits || last.handover.outdated(view).is_some())
    }

    fn all(&self) -> Vec<Arc<Handed>> {
        locked(&self.0).iter().cloned().collect()
    }
}

impl Handed {
    /// Whether the file at `path` has just gone from its text after this change back to the one before.
    fn is_undone_by(&self, path: &Path, old: &Text, new: &Text) -> bool {
        let path = RelPath::within(&self.root.real, path);
        let own = self.handover.files.iter().filter(|file| path.is_some() && file.to == path);
        own.filter_map(|file| file.texts.as_ref()).any(|[before, after]| {
            before.as_str() != after.as_str() && old.as_str() == after.as_str() && new.as_str() == before.as_str()
        })
    }
}

impl LspServer {
    /// Notices the editor's own undo.
    pub fn watch_for_undo(&self, path: &Path, old: &Text, new: &Text) {
        if let Some(undone) = self.handed.all().into_iter().find(|it| it.is_undone_by(path, old, new)) {
            self.note_undone(&undone);
        }
    }

    fn note_undone(&self, handed: &Handed) {
        locked(&handed.checking).iter().for_each(Monitor::cancel);
        self.marks.set(Topic::Verdict, []);
        handed.review.into_iter().for_each(|id| self.review_was_undone(id));
    }
}

impl LspCall<'_> {
    /// Takes back the newest change that stands, once the user has agreed to that very one.
    pub fn undo_last(&self, view: &EditorView) -> Result<()> {
        let stands = |it: &Arc<Handed>| it.root.real == view.root.real && it.handover.outdated(view).is_some();
        let handed = self.server.handed.all().into_iter().find(stands);
        let history = History::read(&view.root.real)?.data.history;
        let written = history.into_iter().find(|entry| entry.undoes.is_none() && !entry.undone && !entry.dropped);
        match (written, handed) {
            (Some(entry), handed) if handed.as_ref().is_none_or(|it| it.journal < entry.number) => {
                self.confirm_undo(&entry.summary)?;
                self.undo_written(&self.view_now(&view.root)?, entry.number, &entry.files)
            }
            (_, Some(handed)) => self.confirm_undo(&handed.title).and_then(|()| self.take_back(&handed)),
            (_, None) => Err(nothing_to_undo()),
        }
    }

    pub fn undo_review(&self, id: u64) -> Result<()> {
        let handed = self.server.handed.all().into_iter().find(|it| it.review == Some(id));
        self.take_back(&*handed.ok_or_else(nothing_to_undo)?)
    }

    fn confirm_undo(&self, title: &str) -> Result<()> {
        let message = one_line(&format!("Undo “{title}”?"));
        let question = json!({"type": Severity::Warning as u8, "message": message, "actions": [{"title": "Undo"}]});
        let answer = self.server.client.ask("window/showMessageRequest", question, self.monitor())?;
        if answer.is_null() { Err(Error::interrupted()) } else { Ok(()) }
    }

    fn take_back(&self, handed: &Handed) -> Result<()> {
        let (view, back) = (self.view_now(&handed.root)?, handed.handover.reversed());
        if let Some(path) = back.outdated(&view) {
            return Err(edited_since(path, &handed.title));
        }
        let edit = workspace_edit(&back, &view, &self.server.client.abilities)?;
        // As the newest change, so that its moves are known for ours.
        let all = &self.server.handed.0;
        let (title, root) = (format!("Undo “{}”", handed.title), handed.root.clone());
        let undo =
            Arc::new(Handed { title, root, handover: back, review: None, journal: 0, checking: Mutex::default() });
        locked(all).push_front(undo.clone());
        let sent = self.send_edit(&undo.title, edit);
        locked(all).retain(|it| !(Arc::ptr_eq(it, &undo) || sent.is_ok() && std::ptr::eq(&**it, handed)));
        sent.map(|()| self.server.note_undone(handed))
    }

    /// A change that the command line or an agent wrote is taken back on disk, as `regraft undo` does.
    fn undo_written(&self, view: &EditorView, number: u64, files: &[RelPath]) -> Result<()> {
        let text = |text: Option<Arc<Text>>| text.map(|it| it.as_str().to_owned());
        if let Some(path) = files.iter().find(|path| text(view.text(path)) != text(view.saved_text(path))) {
            return Err(edited_since(path, "that change"));
        }
        let root = &view.root.real;
        if History::read(root)?.data.history.iter().any(|it| it.number > number && it.undoes.is_none() && !it.undone) {
            return Err(Error::refused("stale", "another change was written meanwhile", "ask again"));
        }
        let saved = || Ok(self.server.projects.open(root)?.monitored(self.monitor().clone()));
        let reply = History::undo_checked(root, saved)?;
        match reply.error {
            Some(error) => Err(Error::refused(error.code, error.message, "`regraft undo` says how to go on")),
            None => {
                self.show(Severity::Information, reply.summary);
                Ok(())
            }
        }
    }
}

fn edited_since(path: &RelPath, title: &str) -> Error {
    let message = format!("{path} was edited after “{title}”, and undoing would lose that");
    Error::refused("edited-since", message, "take that edit back first, with the editor's own undo")
}

fn nothing_to_undo() -> Error {
    Error::refused("nothing-to-undo", "there is no change to undo", "the editor's own undo may still have it")
}
