//! From an intent to the edit that the editor makes, or to the obstacles that it is shown.

use std::sync::Arc;

use regraft_engine::{Goal, count};
use regraft_plan::{Error, FailureKind, Place, RelPath, Result};
use serde_json::{Value, json};

use super::{
    attempt::Attempt,
    call::LspCall,
    edits::{EditAnchor, EditHandover, workspace_edit},
    intent::Intent,
    locked,
    protocol::{Mark, Severity, Topic},
    view::EditorView,
    ways::{NextMove, WayStep},
};

/// How many sites a refusal names. All are marked.
const MOST_NAMED: usize = 5;
/// How many sites an editor may ask about in a row of prompts.
const MOST_ASKED: usize = 10;

impl LspCall<'_> {
    /// Plans `intent`, and takes it through every gate if the settings say so.
    pub fn attempt(&self, view: EditorView, intent: Intent) -> Attempt {
        self.attempt_to(if self.server.settings().wait_for_tests { Goal::Check } else { Goal::Preview }, view, intent)
    }

    pub fn attempt_to(&self, goal: Goal, view: EditorView, mut intent: Intent) -> Attempt {
        intent.options.skip_tests |= self.server.settings().skip_tests;
        Attempt::new(view, intent, goal)
    }

    /// The edit that a request is answered with.
    pub fn edit(&self, attempt: Attempt) -> Result<Value> {
        self.edit_ahead_of(attempt, &[])
    }

    /// The same, without the `moves` that the editor is about to make itself.
    pub fn edit_ahead_of(&self, attempt: Attempt, moves: &[(RelPath, RelPath)]) -> Result<Value> {
        self.server.forget_obstacles();
        let (handover, now) = match self.handover(&attempt) {
            Ok(found) => found,
            Err(error) if moves.is_empty() => return Err(self.blocked(attempt, error)),
            // Once the files have moved, there is no way on from here.
            Err(error) => return Err(error),
        };
        let rest = moves.iter().try_fold(handover.clone(), |rest, (from, to)| rest.ahead_of_move(from, to));
        let rest = rest.ok_or_else(|| {
            let hint = "undo the move, and make it with the action “Move this file to…”";
            Error::refused("unsupported", "the file has to go to another place than the editor puts it", hint)
        })?;
        let edit = workspace_edit(&rest, &now, &self.server.client.abilities)?;
        self.tell_of(&attempt);
        if rest.files.iter().any(|file| file.texts.is_some() || file.from != file.to) {
            let handed = self.server.handed.record(&attempt, handover, None);
            self.check_afterwards(attempt, handed);
        }
        Ok(edit)
    }

    /// Has the editor make the change.
    pub fn apply(&self, attempt: Attempt) -> Result<()> {
        let title = attempt.plan().map(|plan| plan.title.clone()).unwrap_or_default();
        self.send_edit(&title, self.edit(attempt)?)
    }

    pub fn send_edit(&self, label: &str, edit: Value) -> Result<()> {
        let answer =
            self.server.client.ask("workspace/applyEdit", json!({"label": label, "edit": edit}), self.monitor())?;
        if answer["applied"] == true {
            return Ok(());
        }
        let cause = answer["failureReason"].as_str().unwrap_or("a file has changed, or the edit was declined");
        Err(Error::refused("stale", format!("the editor did not make the change: {cause}"), "ask again"))
    }

    /// The change, and the view of this moment in which it still holds.
    pub fn handover(&self, attempt: &Attempt) -> Result<(EditHandover, EditorView)> {
        let mut handover = EditHandover::of(attempt.unblocked()?)?;
        if !attempt.undecided().is_empty() {
            let abilities = &self.server.client.abilities;
            let is_tiring = abilities.quirks.confirms_whole_lists && attempt.undecided().len() > MOST_ASKED;
            let can_ask = abilities.confirms_edits && !is_tiring;
            let asking = if can_ask { attempt.with_doubtful_edits(handover) } else { None };
            handover = asking.ok_or_else(|| undecided(attempt))?;
        }
        self.monitor().check()?;
        // The tests take long enough for a new use to be typed, in any file.
        if attempt.has_run_the_gates() {
            let now = self.view_now(&attempt.view.root)?;
            attempt.continued(now, attempt.intent.clone(), Goal::Preview).unblocked()?;
        }
        let now = self.view_now(&attempt.view.root)?;
        match handover.outdated(&now) {
            Some(path) => Err(Error::refused("stale", format!("{path} changed after the plan was made"), "ask again")),
            None => Ok((handover, now)),
        }
    }

    /// Says what the edit alone does not show.
    fn tell_of(&self, attempt: &Attempt) {
        let Some(plan) = attempt.plan() else { return };
        if plan.is_empty() && plan.undecided.is_empty() {
            let reason = plan.skipped.first().map(|it| format!("; {} is left: {}", it.site, it.reason));
            self.show(Severity::Information, attempt.reply.summary.clone() + &reason.unwrap_or_default());
        }
        let remarks = attempt.remarks();
        if !remarks.is_empty() {
            self.show(Severity::Warning, remarks.join("\n"));
        }
    }

    /// Shows the places and the ways on, and gives the error back.
    fn blocked(&self, attempt: Attempt, error: Error) -> Error {
        if error.outcome == FailureKind::Interrupted {
            return error;
        }
        let has_ways = !attempt.ways().is_empty();
        if self.server.client.abilities.has_panel {
            if has_ways {
                self.review(attempt);
            }
            return error;
        }
        self.server.marks.set(Topic::Obstacle, obstacles(&attempt));
        *locked(&self.server.blocked) = Some(Arc::new(attempt));
        if has_ways {
            Error { hint: format!("{}. The code actions now offer that", error.hint), ..error }
        } else {
            error
        }
    }

    /// Takes one of the ways on from the last change that was blocked.
    pub fn go_on(&self, step: &WayStep) -> Result<()> {
        let blocked = locked(&self.server.blocked).clone();
        let blocked = blocked.ok_or_else(|| Error::refused("stale", "no change is waiting", "ask for it again"))?;
        let (view, intent) = (self.view(&blocked.view.root)?, blocked.intent_after(step));
        self.apply(match step {
            WayStep::Apply => self.attempt_to(Goal::Check, view, intent),
            _ => self.attempt(view, intent),
        })
    }
}

/// The ways on from `blocked` for a cursor on `line` of `path`.
pub fn ways_at(blocked: &Attempt, path: &RelPath, line: usize) -> Vec<NextMove> {
    let mut ways = Vec::new();
    let here = blocked.open_sites.keys().filter(|site| site.path == *path && site.line == line);
    for site in here.filter(|_| blocked.open_sites.len() > 1) {
        for (verb, include) in [("Include", true), ("Exclude", false)] {
            ways.push(NextMove {
                label: format!("{verb} {site}"),
                step: WayStep::Decide { sites: vec![site.clone()], include },
            });
        }
    }
    if !blocked.undecided().is_empty() && !blocked.has_run_the_gates() {
        ways.push(NextMove { label: "Let the tests decide".into(), step: WayStep::Apply });
    }
    ways.extend(blocked.ways());
    ways
}

fn undecided(attempt: &Attempt) -> Error {
    let all = attempt.undecided();
    let named: Vec<String> = all.iter().take(MOST_NAMED).map(|it| format!("{} `{}`", it.site, it.text)).collect();
    let more = if all.len() > MOST_NAMED { ", ..." } else { "" };
    let message = format!("{} left to decide: {}{more}", count(all.len(), "site"), named.join(", "));
    Error::unproven("undecided", message, "include or exclude each, or let the tests decide")
}

fn obstacles(attempt: &Attempt) -> Vec<Mark> {
    let undecided = attempt.undecided().iter().map(|it| (&it.site, format!("Undecided: {}", it.reason)));
    let notes = attempt.reply.error.iter().flat_map(|error| {
        let cause = error.message.lines().next().unwrap_or_default();
        error.notes.iter().map(move |note| (&note.site, format!("{cause}: {}", note.text)))
    });
    let view = &attempt.view;
    let mark = |(site, message): (&Place, String)| {
        let anchor = attempt.open_sites.get(site).cloned().or_else(|| EditAnchor::at(site, view.text(&site.path)?))?;
        let range = view.range_from(&anchor.text, anchor.start());
        Some(Mark { uri: view.uri(&site.path), range, severity: Severity::Warning, message, data: Value::Null })
    };
    undecided.chain(notes).filter_map(mark).collect()
}
