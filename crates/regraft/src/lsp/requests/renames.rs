//! Renaming a symbol, and following a file that the editor renames.

use regraft_engine::Goal;
use regraft_plan::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::PositionParams;
use crate::lsp::{
    actions::RENAME,
    call::LspCall,
    edits::EditAnchor,
    intent::{ChosenAction, Intent, Subject},
    view::EditorView,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RenameParams {
    #[serde(flatten)]
    at: PositionParams,
    new_name: String,
}

#[derive(Deserialize)]
pub(super) struct FileRenames {
    files: Vec<FileRename>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileRename {
    old_uri: Url,
    new_uri: Url,
}

impl LspCall<'_> {
    pub(super) fn prepare_rename(&self, at: &PositionParams) -> Result<Value> {
        let view = self.view_at(Some(&at.text_document.uri))?;
        if let Some(prefill) = self.prompt_for_question(&view, &view.path(&at.text_document.uri)?, at.position.line)? {
            return Ok(json!({"range": at.range(), "placeholder": prefill}));
        }
        let Some(name) = name_at(&view, at)? else { return Ok(Value::Null) };
        // So that a keyword or a library's name is refused before the user has typed a new one.
        view.project.locate(&name.place().to_string())?;
        let range = view.range(&name.text, &(name.start()..name.start() + name.code().len()));
        Ok(json!({"range": range, "placeholder": name.code()}))
    }

    pub(super) fn rename(&self, RenameParams { at, new_name }: &RenameParams) -> Result<Value> {
        let view = self.view_at(Some(&at.text_document.uri))?;
        let path = view.path(&at.text_document.uri)?;
        let chosen = match self.answer_question(&view, &path, at.position.line, new_name)? {
            Some(pending) => self.ask(&view, pending)?,
            None => {
                let no_name = || Error::invalid("unknown-target", "there is no name here", "put the cursor on one");
                let anchor = name_at(&view, at)?.ok_or_else(no_name)?;
                Some(ChosenAction { action: &RENAME, anchor, answers: vec![new_name.trim().into()] })
            }
        };
        let Some(chosen) = chosen else { return Ok(json!({"changes": {}})) };
        let intent = Intent::new(Subject::Chosen(chosen));
        self.edit(self.attempt(view, intent))
    }

    /// The editor moves the files whatever the answer is, so an error says what that leaves behind.
    pub(super) fn will_rename(&self, renames: &FileRenames) -> Result<Value> {
        let Some(first) = renames.files.first() else { return Ok(Value::Null) };
        let view = self.view_at(Some(&first.old_uri))?;
        let ends = |file: &FileRename| Some((view.path(&file.old_uri).ok()?, view.path(&file.new_uri).ok()?));
        let mut moves: Vec<_> = renames.files.iter().filter_map(ends).collect();
        moves.retain(|(from, to)| {
            view.project.has_files_at(from).unwrap_or(true)
                && view.is_on_disk(from)
                && !self.server.handed.is_being_made(&view, from, to)
        });
        if moves.is_empty() {
            return Ok(Value::Null);
        }
        let operations = moves.iter().map(|(from, to)| json!({"op": "move-file", "from": from, "to": to})).collect();
        let intent = Intent::new(Subject::Given(operations));
        // Editors wait only a few seconds for this answer, so it never waits for the tests.
        self.edit_ahead_of(self.attempt_to(Goal::Preview, view, intent), &moves).map_err(|error| {
            let hint = "move it back, and use the action “Move this file to…”".into();
            Error { hint, ..error.during("what names the moved file was not updated") }
        })
    }
}

fn name_at(view: &EditorView, at: &PositionParams) -> Result<Option<EditAnchor>> {
    let cursor = view.project.cursor(&view.span(&at.text_document.uri, at.range())?)?;
    Ok(cursor.name.map(|name| EditAnchor::new(&name.span, cursor.text)))
}
