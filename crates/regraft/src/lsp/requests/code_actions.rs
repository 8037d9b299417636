//! Listing the actions at a cursor, which plans nothing, and carrying out the one that the user picks.

use gen_lsp_types::Range;
use regraft_engine::{Cursor, Goal};
use regraft_plan::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{DocumentName, RUN, read};
use crate::lsp::{
    actions::{ACTIONS, Action, ActionScope},
    call::{LspCall, explained},
    dead_code,
    delivery::ways_at,
    edits::EditAnchor,
    intent::{ChosenAction, Intent, Subject},
    locked,
    protocol::{Severity, one_line},
    questions::Pending,
    view::EditorView,
    ways::WayStep,
};

/// The `triggerKind` of a request that the user did not make.
const AUTOMATIC: u8 = 2;
/// The kinds that say why when they offer nothing, with the title that they then have.
const EXPLAINED: [(&str, &str); 3] =
    [("refactor.extract", "Extract"), ("refactor.inline", "Inline"), ("refactor.move", "Move")];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ActionParams {
    text_document: DocumentName,
    range: Range,
    #[serde(default)]
    context: ActionContext,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ActionContext {
    diagnostics: Vec<Value>,
    only: Option<Vec<String>>,
    trigger_kind: Option<u8>,
}

/// The argument of the command that runs an action, and the data by which one is resolved.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    uri: Option<Url>,
    #[serde(flatten)]
    what: Ordered,
    /// Show it in the panel, however small it is.
    #[serde(default)]
    preview: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Ordered {
    Action {
        action: String,
        #[serde(default)]
        range: Range,
        /// Which of the action's offers.
        #[serde(default)]
        offer: usize,
        /// Of the document that `range` is in.
        version: Option<i32>,
    },
    Operation {
        operation: Value,
    },
    DeadCode {
        dead: String,
    },
    WayOn {
        step: WayStep,
    },
}

impl LspCall<'_> {
    pub(super) fn code_actions(&self, params: &ActionParams) -> Result<Value> {
        let (uri, context) = (&params.text_document.uri, &params.context);
        let is_automatic = context.trigger_kind == Some(AUTOMATIC);
        let listed = self.view_at(Some(uri)).and_then(|view| {
            let cursor = view.project.cursor(&view.span(uri, params.range)?)?;
            Ok([self.fixes(&cursor, params), self.refactorings(&view, &cursor, params, is_automatic)].concat())
        });
        // A broken configuration must not raise a message at every move of the cursor.
        let mut actions = if is_automatic { listed.unwrap_or_default() } else { listed? };
        if let Some(only) = &context.only {
            actions
                .retain(|action| only.iter().any(|kind| is_within(action["kind"].as_str().unwrap_or_default(), kind)));
        }
        Ok(actions.into())
    }

    /// The ways on from a blocked change, and the deletion of dead code that is marked here.
    fn fixes(&self, cursor: &Cursor, params: &ActionParams) -> Vec<Value> {
        let fix = |title: &str, what| {
            let order = Order { uri: Some(params.text_document.uri.clone()), what, preview: false };
            as_command(title, "quickfix", &order)
        };
        let blocked = locked(&self.server.blocked).clone();
        let line = params.range.start.line as usize + 1;
        let ways = blocked.map(|blocked| ways_at(&blocked, &cursor.selection.path, line)).unwrap_or_default();
        let dead = params.context.diagnostics.iter().filter_map(|mark| mark["data"]["dead"].as_str());
        let ways = ways.into_iter().map(|way| fix(&way.label, Ordered::WayOn { step: way.step }));
        ways.chain(dead.map(|dead| fix(&format!("Delete {dead}"), Ordered::DeadCode { dead: dead.into() }))).collect()
    }

    fn refactorings(
        &self,
        view: &EditorView,
        cursor: &Cursor,
        params: &ActionParams,
        is_automatic: bool,
    ) -> Vec<Value> {
        let abilities = &self.server.client.abilities;
        let is_listed = |action: &&&Action| match action.scope {
            ActionScope::Anywhere => true,
            ActionScope::OnRequest => !is_automatic,
            ActionScope::Panel => !is_automatic && abilities.has_panel,
        };
        let version = view.document(&cursor.selection.path).map(|document| document.version);
        let (mut found, mut reasons) = (Vec::new(), Vec::new());
        for action in ACTIONS.iter().filter(is_listed) {
            let offers = (action.offers)(cursor).unwrap_or_else(|reason| {
                reasons.push((action.kind, reason));
                Vec::new()
            });
            // Where the settings make an edit wait for the tests, a command keeps the editor from freezing meanwhile.
            let is_resolved = abilities.resolves_edits
                && !abilities.has_panel
                && !self.server.settings().wait_for_tests
                && self.needs_no_user(action.questions);
            for (offer, about) in offers.iter().enumerate() {
                let what = Ordered::Action { action: action.id.into(), range: params.range, offer, version };
                let order = Order { uri: Some(params.text_document.uri.clone()), what, preview: false };
                let title = action.title.replace("{}", &about.label);
                found.push(match is_resolved {
                    true => json!({"title": one_line(title.trim_end_matches('…')), "kind": action.kind, "data": order}),
                    false => as_command(&title, action.kind, &order),
                });
            }
        }
        for (kind, title) in EXPLAINED.into_iter().filter(|_| abilities.shows_disabled && !is_automatic) {
            let is_offered = found.iter().any(|it| is_within(it["kind"].as_str().unwrap_or_default(), kind));
            if let Some((_, reason)) = reasons.iter().find(|(own, _)| !is_offered && is_within(own, kind)) {
                found.push(json!({"title": title, "kind": kind, "disabled": {"reason": reason}}));
            }
        }
        found
    }

    pub(super) fn resolve(&self, mut action: Value) -> Result<Value> {
        if action["data"].is_null() {
            return Ok(action);
        }
        let edit = || {
            let order: Order = read(action["data"].clone())?;
            let view = self.view_at(order.uri.as_ref())?;
            let intent = self.intent_of(&view, order)?.ok_or_else(Error::interrupted)?;
            self.edit(self.attempt(view, intent))
        };
        action["edit"] = edit().inspect_err(|error| {
            if self.server.client.abilities.quirks.hides_resolve_errors {
                self.show(Severity::Error, explained(error));
            }
        })?;
        Ok(action)
    }

    pub(super) fn run(&self, order: Order) -> Result<()> {
        if let Ordered::WayOn { step } = &order.what {
            return self.go_on(step);
        }
        let (view, wants_preview) = (self.view_at(order.uri.as_ref())?, order.preview);
        let Some(intent) = self.intent_of(&view, order)? else { return Ok(()) };
        // The user may have typed while a question was open.
        let view = self.view_now(&view.root)?;
        if !self.server.client.abilities.has_panel {
            return self.apply(self.attempt(view, intent));
        }
        let is_rename = matches!(&intent.subject, Subject::Chosen(it) if it.action.scope == ActionScope::Panel);
        let attempt = self.attempt_to(Goal::Preview, view, intent);
        self.monitor().check()?;
        let is_small = attempt.unblocked().is_ok_and(|plan| plan.changes().len() <= 1 && plan.undecided.is_empty());
        if is_small && !wants_preview && !is_rename && !self.server.settings().wait_for_tests {
            return self.apply(attempt);
        }
        self.review(attempt);
        Ok(())
    }

    /// `None` while a question waits for its answer.
    fn intent_of(&self, view: &EditorView, Order { uri, what, .. }: Order) -> Result<Option<Intent>> {
        let subject = match (what, uri) {
            (Ordered::Operation { operation }, _) => Some(Subject::Given(vec![operation])),
            (Ordered::DeadCode { dead }, _) => Some(Subject::Given(vec![dead_code::deletion(view, &dead)?])),
            (Ordered::Action { action, range, offer, version }, Some(uri)) => {
                let selection = view.span(&uri, range)?;
                if version.is_some() && version != view.document(&selection.path).map(|document| document.version) {
                    return Err(Error::refused(
                        "stale",
                        "the file has changed since the action was offered",
                        "ask again",
                    ));
                }
                let pending = chosen(&action, &view.project.cursor(&selection)?, offer, range.start.line)?;
                self.ask(view, pending)?.map(Subject::Chosen)
            }
            _ => return Err(Error::invalid("bad-params", "the action names no file", "give its `uri`")),
        };
        Ok(subject.map(Intent::new))
    }
}

fn chosen(id: &str, cursor: &Cursor, offer: usize, line: u32) -> Result<Pending> {
    let unknown =
        || Error::invalid("bad-params", format!("there is no action `{id}` here"), "ask for the actions again");
    let action = *ACTIONS.iter().find(|action| action.id == id).ok_or_else(unknown)?;
    let offers =
        (action.offers)(cursor).map_err(|reason| Error::invalid("bad-target", reason, "move it, and ask again"))?;
    let offer = offers.into_iter().nth(offer).ok_or_else(unknown)?;
    let chosen =
        ChosenAction { action, anchor: EditAnchor::new(&offer.subject, cursor.text.clone()), answers: offer.answers };
    Ok(Pending { chosen, questions: action.questions, line, was_prompted: false })
}

fn as_command(title: &str, kind: &str, order: &Order) -> Value {
    let title = one_line(title);
    json!({"title": title, "kind": kind, "command": {"title": title, "command": RUN, "arguments": [order]}})
}

fn is_within(kind: &str, outer: &str) -> bool {
    kind.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || outer.is_empty())
}
