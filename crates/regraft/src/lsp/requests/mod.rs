//! The requests that the server answers.

mod code_actions;
mod renames;

use gen_lsp_types::{Position, Range};
use regraft_plan::{Error, RelPath, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use url::Url;

use super::{call::LspCall, edits::EditAnchor, protocol::Abilities, ways::WayStep};

const RUN: &str = "regraft.run";
const MARK_DEAD_CODE: &str = "regraft.markDeadCode";
const HIDE_DEAD_CODE: &str = "regraft.hideDeadCode";
const UNDO_LAST: &str = "regraft.undoLast";

/// The answer to `initialize`.
pub fn greeting(abilities: &Abilities) -> Value {
    let whole_text = 1;
    let kinds = ["quickfix", "refactor.extract", "refactor.inline", "refactor.move", "refactor.rewrite"];
    json!({
        "serverInfo": {"name": "regraft", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": abilities.unit_name,
            "textDocumentSync": {"openClose": true, "change": whole_text},
            "renameProvider": {"prepareProvider": true},
            "codeActionProvider": {"codeActionKinds": kinds, "resolveProvider": true},
            "executeCommandProvider": {"commands": [RUN, MARK_DEAD_CODE, HIDE_DEAD_CODE, UNDO_LAST]},
            "workspace": {"fileOperations": {"willRename": {"filters": [{"scheme": "file", "pattern": {"glob": "**"}}]}}},
        },
    })
}

#[derive(Deserialize)]
struct DocumentName {
    uri: Url,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PositionParams {
    text_document: DocumentName,
    position: Position,
}

impl PositionParams {
    fn range(&self) -> Range {
        Range { start: self.position, end: self.position }
    }
}

#[derive(Deserialize)]
struct StepParams {
    id: u64,
    step: WayStep,
}

impl LspCall<'_> {
    pub fn answer(&self, method: &str, params: Value) -> Result<Value> {
        match method {
            "textDocument/prepareRename" => self.prepare_rename(&read(params)?),
            "textDocument/rename" => self.rename(&read(params)?),
            "workspace/willRenameFiles" => Ok(self.reporting(self.will_rename(&read(params)?))),
            "textDocument/codeAction" => self.code_actions(&read(params)?),
            "codeAction/resolve" => self.resolve(params),
            "workspace/executeCommand" => Ok(self.reporting(self.execute(&params).map(|()| Value::Null))),
            "regraft/step" => read(params).and_then(|StepParams { id, step }| self.step(id, &step)),
            "regraft/impact" => self.impact(&read(params)?),
            "regraft/transforms" => Ok(json!(self.view_at(None)?.project.transforms())),
            _ => Err(Error::invalid("unknown-method", format!("there is no {method}"), "Regraft only refactors")),
        }
    }

    fn execute(&self, params: &Value) -> Result<()> {
        let argument = params["arguments"][0].clone();
        let view = || self.view_at(read::<Option<Url>>(argument["uri"].clone())?.as_ref());
        match params["command"].as_str().unwrap_or_default() {
            RUN => self.run(read(argument.clone())?),
            MARK_DEAD_CODE => self.mark_dead_code(&view()?),
            HIDE_DEAD_CODE => {
                self.server.hide_dead_code();
                Ok(())
            }
            UNDO_LAST => self.undo_last(&view()?),
            other => Err(Error::invalid("bad-params", format!("there is no command `{other}`"), "check its name")),
        }
    }

    fn impact(&self, params: &PositionParams) -> Result<Value> {
        let view = self.view_at(Some(&params.text_document.uri))?;
        let cursor = view.project.cursor(&view.span(&params.text_document.uri, params.range())?)?;
        let impact = view.project.impact(&EditAnchor::new(&cursor.selection, cursor.text).place().to_string())?;
        Ok(json!({"root": view.uri(&RelPath::root()), "impact": impact}))
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params).map_err(|cause| {
        Error::invalid("bad-params", format!("the request is malformed: {cause}"), "check the editor's set-up")
    })
}
