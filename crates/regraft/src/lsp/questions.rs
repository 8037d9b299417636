//! Asking the user for a name or a path.
//!
//! The protocol has no request for text. An editor that says it can gets our own, `regraft/input`. In any other, the
//! question waits for the one prompt that all editors have: the next rename on that line takes its answer.

use std::sync::Arc;

use regraft_plan::{Error, RelPath, Result};
use serde_json::json;

use super::{
    actions::{ActionNeed, ActionQuestion},
    call::LspCall,
    intent::ChosenAction,
    locked,
    protocol::Severity,
    view::EditorView,
};

/// An action that has questions left.
pub struct Pending {
    pub chosen: ChosenAction,
    pub questions: &'static [ActionQuestion],
    /// The line that the cursor was on, counted from 0.
    pub line: u32,
    /// Whether a rename prompt has been opened for it. A second one means that the user left the first.
    pub was_prompted: bool,
}

impl Pending {
    fn is_at(&self, view: &EditorView, path: &RelPath, line: u32) -> bool {
        let anchor = &self.chosen.anchor;
        let is_same = |text: Arc<regraft_plan::Text>| text.as_str() == anchor.text.as_str();
        anchor.path == *path && self.line == line && view.text(path).is_some_and(is_same)
    }

    fn answer(&mut self, answer: &str) -> Result<()> {
        if answer.trim().is_empty() && self.questions[0].need != ActionNeed::Optional {
            return Err(Error::interrupted());
        }
        self.chosen.answers.push(answer.trim().into());
        self.questions = &self.questions[1..];
        Ok(())
    }
}

impl LspCall<'_> {
    /// Whether `questions` can be settled without the user.
    pub fn needs_no_user(&self, questions: &[ActionQuestion]) -> bool {
        questions.iter().all(|it| it.need == ActionNeed::Placeholder && !self.server.client.abilities.takes_input)
    }

    /// The action with all its answers, or `None` if a question now waits for a rename.
    pub fn ask(&self, view: &EditorView, mut pending: Pending) -> Result<Option<ChosenAction>> {
        let client = &self.server.client;
        while let Some(question) = pending.questions.first() {
            let prefill = (question.prefill)(view, &pending.chosen.anchor)?;
            if client.abilities.takes_input {
                let answer = client.ask(
                    "regraft/input",
                    json!({"prompt": question.prompt, "value": prefill}),
                    self.monitor(),
                )?;
                pending.answer(answer.as_str().ok_or_else(Error::interrupted)?)?;
            } else if question.need == ActionNeed::Placeholder {
                pending.answer(&prefill)?;
            } else {
                *locked(&self.server.pending) = Some(Pending { was_prompted: false, ..pending });
                self.show(Severity::Information, format!("Press your rename key and type: {}", question.prompt));
                return Ok(None);
            }
        }
        Ok(Some(pending.chosen))
    }

    /// What a rename prompt starts with, if a question waits for it.
    pub fn prompt_for_question(&self, view: &EditorView, path: &RelPath, line: u32) -> Result<Option<String>> {
        let waiting = locked(&self.server.pending).take();
        let Some(pending) = waiting.filter(|it| !it.was_prompted && it.is_at(view, path, line)) else {
            return Ok(None);
        };
        let prefill = (pending.questions[0].prefill)(view, &pending.chosen.anchor)?;
        *locked(&self.server.pending) = Some(Pending { was_prompted: true, ..pending });
        Ok(Some(prefill))
    }

    /// The action whose question a rename to `text` answers, if one waits.
    pub fn answer_question(&self, view: &EditorView, path: &RelPath, line: u32, text: &str) -> Result<Option<Pending>> {
        let waiting = locked(&self.server.pending).take().filter(|it| it.is_at(view, path, line));
        waiting.map(|mut pending| pending.answer(text).map(|()| pending)).transpose()
    }
}
