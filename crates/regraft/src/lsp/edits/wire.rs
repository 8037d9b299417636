//! A handover as a `WorkspaceEdit`.

use std::ops::Range;

use regraft_plan::{Error, RelPath, Result, Text};
use serde_json::{Map, Value, json};

use super::{
    EditHandover,
    difference::{self, TextReplacement},
    handover::EditorFileChange,
};
use crate::lsp::{
    protocol::{Abilities, one_line},
    view::EditorView,
};

/// Text is edited first, where it is, so that each document still has the version that the plan was made on.
pub fn workspace_edit(handover: &EditHandover, view: &EditorView, abilities: &Abilities) -> Result<Value> {
    let mut writer = EditWriter { view, abilities, changes: Vec::new(), annotations: Map::new() };
    handover.files.iter().for_each(|file| writer.edit_text(file));
    let texts = writer.changes.len();
    handover.files.iter().for_each(|file| writer.handle_file(file));
    if writer.changes.len() > texts && !abilities.handles_files {
        let message = "the change makes, moves or deletes a file, which this editor cannot do";
        return Err(Error::refused("unsupported", message, "make it on the command line"));
    }
    if !abilities.takes_versions {
        let by_uri =
            |change: &Value| Some((change["textDocument"]["uri"].as_str()?.to_owned(), change["edits"].clone()));
        return Ok(json!({"changes": writer.changes.iter().filter_map(by_uri).collect::<Map<_, _>>()}));
    }
    let mut edit = json!({"documentChanges": writer.changes});
    if !writer.annotations.is_empty() {
        edit["changeAnnotations"] = writer.annotations.into();
    }
    Ok(edit)
}

struct EditWriter<'a> {
    view: &'a EditorView,
    abilities: &'a Abilities,
    changes: Vec<Value>,
    annotations: Map<String, Value>,
}

impl EditWriter<'_> {
    fn edit_text(&mut self, file: &EditorFileChange) {
        let (Some(path), Some(_), Some([before, after])) = (&file.from, &file.to, &file.texts) else { return };
        let (sure, mut apart) = (file.edits(), Vec::new());
        let mut edits: Vec<(usize, Value)> =
            sure.iter().map(|edit| (edit.range.start, self.text_edit(before, &edit.range, &edit.text))).collect();
        for (TextReplacement { range, text }, site) in &file.doubtful {
            let label = one_line(&format!("Undecided: {} in `{}`", site.site, site.text));
            let annotation = json!({"label": label, "description": one_line(&site.reason), "needsConfirmation": true});
            self.annotations.insert(site.site.to_string(), annotation);
            let later = difference::follow(&sure, range).filter(|_| self.abilities.quirks.confirms_whole_lists);
            let mut edit = match &later {
                Some(range) => self.text_edit(after, range, text),
                None => self.text_edit(before, range, text),
            };
            edit["annotationId"] = site.site.to_string().into();
            if later.is_some() { apart.push(edit) } else { edits.push((range.start, edit)) }
        }
        edits.sort_by_key(|(start, _)| *start);
        let mut version = self.view.document(path).map(|document| document.version);
        // From the end, so that none moves those that are still to be asked about.
        let lists = [edits.into_iter().map(|(_, edit)| edit).collect()].into_iter();
        for edits in lists.chain(apart.into_iter().rev().map(|edit| vec![edit])).filter(|it| !it.is_empty()) {
            self.edit_document(path, version.take(), edits);
        }
    }

    fn handle_file(&mut self, file: &EditorFileChange) {
        let uri = |path| self.view.uri(path);
        match (&file.from, &file.to, &file.texts) {
            (Some(from), None, _) => self.changes.push(json!({"kind": "delete", "uri": uri(from)})),
            (Some(from), Some(to), _) if from != to => {
                let mut rename = json!({"kind": "rename", "oldUri": uri(from), "newUri": uri(to)});
                if self.abilities.quirks.renames_into_existing_folders && !self.view.is_on_disk(&to.parent()) {
                    self.changes.push(json!({"kind": "create", "uri": uri(to)}));
                    rename["options"] = json!({"overwrite": true});
                }
                self.changes.push(rename);
            }
            (None, Some(to), Some([empty, text])) => {
                self.changes.push(json!({"kind": "create", "uri": uri(to)}));
                if !text.is_empty() {
                    self.edit_document(to, None, vec![self.text_edit(empty, &(0..0), text)]);
                }
            }
            _ => {}
        }
    }

    fn edit_document(&mut self, path: &RelPath, version: Option<i32>, edits: Vec<Value>) {
        self.changes.push(json!({"textDocument": {"uri": self.view.uri(path), "version": version}, "edits": edits}));
    }

    fn text_edit(&self, old: &Text, bytes: &Range<usize>, new: &str) -> Value {
        let mut range = self.view.range(old, bytes);
        if old.is_empty() && self.abilities.quirks.pads_empty_files {
            range.end.line = 1;
        }
        json!({"range": range, "newText": new})
    }
}
