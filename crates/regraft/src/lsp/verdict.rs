//! Gates 2 and 3 on a change that the editor has already been given.
//!
//! The change is planned again on the tree as it was, this time with evidence from the tests. So the verdict also says
//! where the tests show that the edit was wrong about a site.

use std::{collections::BTreeSet, sync::Arc};

use regraft_engine::{GateResult, Goal, Options, Reply, Status, count};
use regraft_plan::{Edit, File, Place, Plan, RelPath, Text};
use serde_json::Value;

use super::{
    attempt::Attempt,
    locked,
    protocol::{Mark, Severity, Task, Topic},
    server::LspServer,
    view::EditorView,
};

impl LspServer {
    pub fn give_verdict(&self, attempt: &Attempt, task: Task) {
        let Some(made) = attempt.plan() else { return };
        // A later change cannot stand in for this one: what this one broke would be old faults to it.
        let _turn = locked(&self.turn_to_check);
        // The edit is made whatever was red before, so only new failures are of interest.
        let options = Options { leave_undecided: true, allow_failing_baseline: true, ..attempt.intent.options() };
        let project = attempt.view.project.before(made).monitored(task.monitor.clone());
        let reply = project.change(&attempt.operations, Goal::Check, &options);
        if task.monitor.check().is_err() {
            return;
        }
        drop(task);
        let marker = Marker { view: &attempt.view, made };
        let disputed = reply.plan.as_ref().map(|checked| marker.disputed(&checked.whole)).unwrap_or_default();
        let (severity, mut message) = wording(&made.title, &reply, disputed.len());
        if self.client.abilities.quirks.shows_one_message {
            message.extend(attempt.remarks().iter().map(|remark| format!("\n{remark}")));
        }
        let marks: Vec<Mark> = marker.failures(&reply).into_iter().chain(disputed).collect();
        if !marks.is_empty() {
            self.marks.set(Topic::Verdict, marks);
        }
        self.client.show(severity, &message);
    }
}

fn wording(title: &str, reply: &Reply, disputed: usize) -> (Severity, String) {
    let last = reply.gates.iter().rfind(|gate| gate.result != GateResult::Skipped);
    let passed = last.map(|gate| format!("{}: {}", gate.gate.name(), gate.summary)).unwrap_or_default();
    match &reply.error {
        Some(error) if reply.status == Status::Rejected => {
            (Severity::Error, format!("{title} fails its checks: {}. Undo it, or mend what is marked", error.message))
        }
        Some(error) => (Severity::Warning, format!("{title} is unproven: {}", error.message)),
        None if disputed > 0 => (
            Severity::Warning,
            format!("{title} passes only as marked: look at {} ({passed})", count(disputed, "site")),
        ),
        None => (Severity::Information, format!("{title} passes its checks ({passed})")),
    }
}

/// Puts marks into the text as it is once the plan is made.
struct Marker<'a> {
    view: &'a EditorView,
    made: &'a Plan,
}

impl Marker<'_> {
    fn failures(&self, reply: &Reply) -> Vec<Mark> {
        let mut marks = Vec::new();
        for problem in reply.gates.iter().filter(|gate| gate.result == GateResult::Fail).flat_map(|it| &it.problems) {
            let Some((path, text)) = problem.path.as_ref().and_then(|path| Some((path, self.after(path)?))) else {
                continue;
            };
            let line = problem.line.unwrap_or(1);
            let indented = text.line(line).chars().take_while(|c| c.is_whitespace()).count() + 1;
            let offset = text.offset(line, problem.column.unwrap_or(indented)).unwrap_or(0);
            let test = problem.test.as_ref().map(|test| format!("{test}: ")).unwrap_or_default();
            let message = format!("After “{}”: {test}{}", self.made.title, problem.message);
            marks.extend(self.mark(path, offset, Severity::Error, message));
        }
        let notes = reply.error.iter().flat_map(|error| &error.notes);
        marks.extend(notes.filter_map(|note| self.mark_site(&note.site, note.text.clone())));
        marks
    }

    /// The sites at which `checked`, the plan with evidence, differs or is still undecided.
    fn disputed(&self, checked: &Plan) -> Vec<Mark> {
        let place = |edit: &Edit| Place { path: edit.path.clone(), line: edit.line, column: edit.column };
        let edited = |plan: &Plan| plan.edits.iter().map(place).collect::<BTreeSet<_>>();
        let (made, needed) = (edited(self.made), edited(checked));
        let open: BTreeSet<&Place> = checked.undecided.iter().map(|it| &it.site).collect();
        let missed = checked.edits.iter().filter(|edit| !made.contains(&place(edit)));
        let missed = missed.map(|edit| (place(edit), format!("The tests show that this must be `{}`", edit.new)));
        let doubted = self.made.undecided.iter().map(|it| it.site.clone());
        let spared = made.iter().cloned().chain(doubted).filter(|site| !needed.contains(site) && !open.contains(site));
        let spared = spared.map(|site| (site, "The tests show that this must stay as it was".to_owned()));
        let undecided = checked.undecided.iter().map(|it| (it.site.clone(), format!("Undecided: {}", it.reason)));
        missed.chain(spared).chain(undecided).filter_map(|(site, message)| self.mark_site(&site, message)).collect()
    }

    /// `site` is a place in the tree before the plan.
    fn mark_site(&self, site: &Place, message: String) -> Option<Mark> {
        let before = self.side(&site.path, self.made.changes().get(&site.path).map(|change| &change.before))?;
        let (path, offset) = self.made.forward(&site.path, before.offset(site.line, site.column)?)?;
        self.mark(&path, offset, Severity::Warning, message)
    }

    fn mark(&self, path: &RelPath, offset: usize, severity: Severity, message: String) -> Option<Mark> {
        let text = self.after(path)?;
        let range = self.view.range_from(&text, text.floor_char_boundary(offset));
        Some(Mark { uri: self.view.uri(path), range, severity, message, data: Value::Null })
    }

    fn after(&self, path: &RelPath) -> Option<Arc<Text>> {
        self.side(path, self.made.changes().get(path).map(|change| &change.after))
    }

    fn side(&self, path: &RelPath, changed: Option<&Option<File>>) -> Option<Arc<Text>> {
        match changed {
            Some(file) => Text::decode(&file.as_ref()?.bytes).map(Arc::new),
            None => self.view.text(path),
        }
    }
}
