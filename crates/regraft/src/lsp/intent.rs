//! What the user asked for, in a form that still means the same after the files have changed.

use regraft_engine::{Operation, Options};
use regraft_plan::{Error, Result};
use serde_json::{Map, Value};

use super::{actions::Action, edits::EditAnchor, view::EditorView};

#[derive(Clone)]
pub struct Intent {
    pub subject: Subject,
    /// Fields that the user has since added to the operation, such as `with`.
    pub fields: Map<String, Value>,
    /// The sites that the user included or excluded.
    pub decisions: Vec<(EditAnchor, bool)>,
    pub options: Options,
}

#[derive(Clone)]
pub enum Subject {
    Chosen(ChosenAction),
    /// Operations that name no position.
    Given(Vec<Value>),
}

/// An action that the user picked, with the answers so far.
#[derive(Clone)]
pub struct ChosenAction {
    pub action: &'static Action,
    pub anchor: EditAnchor,
    pub answers: Vec<String>,
}

impl Intent {
    pub fn new(subject: Subject) -> Self {
        Self { subject, fields: Map::new(), decisions: Vec::new(), options: Options::default() }
    }

    /// Finds the decided sites in `view`. One whose code was edited is open again.
    pub fn followed(mut self, view: &EditorView) -> Self {
        self.decisions =
            self.decisions.iter().filter_map(|(site, include)| Some((site.follow(view)?, *include))).collect();
        self
    }

    pub fn operations(&self, view: &EditorView) -> Result<Vec<Operation>> {
        let operations = match &self.subject {
            Subject::Given(operations) => operations.clone(),
            Subject::Chosen(ChosenAction { action, anchor, answers }) => {
                let now = anchor.follow(view).ok_or_else(|| {
                    let message = format!("the code that was at {} has been edited or removed", anchor.place());
                    Error::refused("target-gone", message, "put the cursor on it, and ask again")
                })?;
                vec![(action.operation)(&now, answers)]
            }
        };
        let read = |mut operation: Value| {
            operation.as_object_mut().into_iter().for_each(|fields| fields.extend(self.fields.clone()));
            serde_json::from_value(operation)
                .map_err(|cause| Error::invalid("usage", cause.to_string(), "`regraft schema recipe` has the fields"))
        };
        operations.into_iter().map(read).collect()
    }

    pub fn options(&self) -> Options {
        let sites = |wanted: bool| {
            self.decisions
                .iter()
                .filter(|(_, include)| *include == wanted)
                .map(|(it, _)| it.place().to_string())
                .collect()
        };
        Options { include: sites(true), exclude: sites(false), ..self.options.clone() }
    }
}
