//! A change that waits in the editor's preview panel, from its plan to its undo.
//!
//! The server sends `regraft/review` with all that the panel shows. The panel answers with `regraft/step` requests.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use regraft_engine::{ErrorView, Goal, Reply, count};
use regraft_plan::{Error, Monitor, RelPath, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    attempt::Attempt,
    call::LspCall,
    edits::workspace_edit,
    locked,
    server::LspServer,
    ways::{WayStep, reword},
};

const OUTDATED: &[&str] = &["stale", "unknown-plan"];

#[derive(Default)]
pub struct Reviews(Mutex<OpenReviews>);

#[derive(Default)]
struct OpenReviews {
    by_id: BTreeMap<u64, Review>,
    last_id: u64,
}

#[derive(Clone)]
struct Review {
    /// The last attempt that gave a plan, or else the last of all.
    shown: Arc<Attempt>,
    /// Why the last step got no further, if `shown` does not say.
    setback: Option<ErrorView>,
    phase: ReviewPhase,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ReviewPhase {
    Open,
    Applied,
    Undone,
}

impl Reviews {
    pub fn close(&self, id: u64) {
        locked(&self.0).by_id.remove(&id);
    }

    /// Changes a review that is still open, and gives what its panel then shows.
    fn update(&self, id: u64, change: impl FnOnce(&mut Review)) -> Option<Value> {
        let mut open = locked(&self.0);
        let review = open.by_id.get_mut(&id)?;
        change(review);
        Some(review.page(id))
    }
}

impl Review {
    fn of(attempt: Attempt) -> Self {
        Self { shown: Arc::new(attempt), setback: None, phase: ReviewPhase::Open }
    }

    /// The old plan stays on show if `attempt` gave none because it was cancelled or out of date.
    fn after(&self, attempt: Attempt) -> Self {
        if attempt.plan().is_none() && (attempt.has_error(OUTDATED) || attempt.has_error(&["interrupted"])) {
            return Self { setback: attempt.reply.error, ..self.clone() };
        }
        Self::of(attempt)
    }

    fn set_back(self, error: Error) -> Self {
        Self { setback: Reply::from(error).error, ..self }
    }

    fn page(&self, id: u64) -> Value {
        let Attempt { view, intent, reply, .. } = &*self.shown;
        let error = self.setback.as_ref().or(reply.error.as_ref());
        let error = error.map(|error| ErrorView { hint: reword(&error.hint), ..error.clone() });
        let decisions = intent.decisions.iter().map(|(anchor, include)| {
            json!({"site": anchor.place(), "text": anchor.text.excerpt(anchor.start()), "include": include})
        });
        json!({
            "id": id,
            "root": view.uri(&RelPath::root()),
            "phase": self.phase,
            "summary": reply.summary,
            "plan": reply.plan,
            "gates": reply.gates,
            "error": error,
            "ways": self.shown.ways(),
            "decidable": self.shown.open_sites.keys().collect::<Vec<_>>(),
            "decisions": decisions.collect::<Vec<_>>(),
        })
    }
}

impl LspServer {
    pub fn review_was_undone(&self, id: u64) {
        if let Some(page) =
            self.reviews.update(id, |review| (review.phase, review.setback) = (ReviewPhase::Undone, None))
        {
            self.client.notify("regraft/review", page);
        }
    }
}

impl LspCall<'_> {
    /// Opens a panel on `attempt`.
    pub fn review(&self, attempt: Attempt) {
        let (review, mut open) = (Review::of(attempt), locked(&self.server.reviews.0));
        open.last_id += 1;
        let id = open.last_id;
        self.server.client.notify("regraft/review", review.page(id));
        open.by_id.insert(id, review);
    }

    /// Takes a step of the review `id`, and gives what its panel then shows.
    pub fn step(&self, id: u64, step: &WayStep) -> Result<Value> {
        let closed = || Error::refused("unknown-plan", "this preview is closed", "ask for the change again");
        let review = locked(&self.server.reviews.0).by_id.get(&id).cloned().ok_or_else(closed)?;
        let next = match (review.phase, step) {
            (ReviewPhase::Applied, WayStep::Undo) => match self.undo_review(id) {
                Ok(()) => Review { phase: ReviewPhase::Undone, setback: None, ..review },
                Err(error) => review.set_back(error),
            },
            (ReviewPhase::Open, _) | (ReviewPhase::Undone, WayStep::Again) => self.advance(id, &review, step)?,
            _ => review,
        };
        self.server.reviews.update(id, |review| *review = next).ok_or_else(closed)
    }

    fn advance(&self, id: u64, review: &Review, step: &WayStep) -> Result<Review> {
        let client = Arc::downgrade(&self.server.client);
        let monitor = Monitor::new(self.monitor().flag(), move |event| {
            client.upgrade().into_iter().for_each(|it| it.notify("regraft/event", json!({"id": id, "event": event})))
        });
        let (shown, mut intent) = (&review.shown, review.shown.intent_after(step));
        intent.options.skip_tests |= self.server.settings().skip_tests;
        let view = self.view(&shown.view.root)?.monitored(monitor);
        let attempt = match step {
            _ if step.applies() || *step == WayStep::Check => shown.continued(view, intent, Goal::Check),
            // Going on from the plan keeps what the tests have shown of other sites.
            WayStep::Decide { .. } => match shown.continued(view.clone(), intent.clone(), Goal::Preview) {
                outdated if outdated.has_error(OUTDATED) => Attempt::new(view, intent, Goal::Preview),
                attempt => attempt,
            },
            _ => Attempt::new(view, intent, Goal::Preview),
        };
        let is_ready = step.applies() && attempt.reply.error.is_none();
        let next = review.after(attempt);
        Ok(match is_ready.then(|| self.make(id, &next.shown)) {
            None => next,
            Some(Ok(())) => Review { phase: ReviewPhase::Applied, ..next },
            Some(Err(error)) => next.set_back(error),
        })
    }

    fn make(&self, id: u64, attempt: &Attempt) -> Result<()> {
        let added = attempt.reply.plan.as_ref().map_or(0, |plan| plan.added.len());
        if added > 0 {
            let message = format!("evidence added {} that the preview did not show", count(added, "edit"));
            return Err(Error::refused("plan-grew", message, "look at them, and apply again"));
        }
        let (handover, now) = self.handover(attempt)?;
        let edit = workspace_edit(&handover, &now, &self.server.client.abilities)?;
        self.server.handed.record(attempt, handover, Some(id));
        self.send_edit(&attempt.reply.summary, edit)
    }
}
