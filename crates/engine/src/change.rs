//! The way of every change: plan, verify, write.

use std::collections::BTreeSet;

use regraft_commit::stale;
use regraft_model::{Decisions, Radius};
use regraft_plan::{Error, FailureKind, Memory, Plan, RelPath, Result, Stamps};
use regraft_verify::{Gates, Report, Verdict, Verified, count};

use crate::{
    Goal, Operation, Options, Project, Reply, Status,
    blame::blame,
    config::{CONFIG_FILE, REFACTRON_FILE},
    evidence::EvidenceInquiry,
    planning::{Moment, Planned, Planning},
    previews::{Preview, Previews},
    reply::{radius, summary},
    untested::{free_form_files, unconfirmed},
};

/// How often a plan is verified again because the tree changed under its tests.
const MOST_REPEATS: usize = 2;

impl Project {
    /// Takes `operations`, as one change, as far as `goal`.
    pub fn change(&self, operations: &[Operation], goal: Goal, options: &Options) -> Reply {
        let run = || PendingChange::new(self, operations, goal, options)?.run(options.decisions()?, None);
        run().unwrap_or_else(Reply::from)
    }

    /// Takes a previewed plan as far as `goal`. It writes only edits that the preview showed, or that `options` choose.
    pub fn apply(&self, id: &str, goal: Goal, options: &Options) -> Reply {
        let run = || {
            let preview = Previews::open(&self.cache.project(self.root())).load(id)?;
            let options = options.over(&preview.options);
            let change = PendingChange::new(self, &preview.operations, goal, &options)?;
            preview.check_inputs(&change.planning.snapshot)?;
            preview.check_same(&change.planning.plan(&preview.decisions(&preview.options)?)?.plan)?;
            change.run(preview.decisions(&options)?, Some((id, &preview)))
        };
        run().unwrap_or_else(Reply::from)
    }

    /// Plans with evidence from the tests where sites need it, but leaves the gates to [`Project::apply`].
    pub fn preview_with_evidence(&self, operations: &[Operation], options: &Options) -> Reply {
        let preview = self.change(operations, Goal::Preview, options);
        match preview.plan.as_ref().filter(|plan| !plan.undecided.is_empty()) {
            Some(plan) => self.apply(&plan.id, Goal::Check, options),
            None => preview,
        }
    }

    /// The gates as `options` and the reach of `plan` set them.
    pub(crate) fn gates_for(&self, plan: &Plan, options: &Options) -> Gates<'_> {
        let mut gates = self.gates(options);
        gates.settings.critical = radius(plan) == Radius::Critical;
        gates.settings.runner_optional = plan.changes().keys().all(|path| !self.is_code(path) && is_document(path));
        gates
    }

    fn is_code(&self, path: &RelPath) -> bool {
        self.languages.iter().any(|language| language.is_affected_by(path))
    }
}

impl Moment {
    /// What [`Project::change`] gives for a preview.
    pub fn preview(&self, operations: &[Operation], options: &Options) -> Reply {
        let run =
            || PendingChange::of(self.planning(operations)?, Goal::Preview, options)?.run(options.decisions()?, None);
        run().unwrap_or_else(Reply::from)
    }
}

struct PendingChange<'a> {
    planning: Planning<'a>,
    goal: Goal,
    options: &'a Options,
    previews: Previews,
    /// The tree before planning, when it is to be written.
    stamps: Stamps,
    /// A warning for each time that the tree changed under the tests of this same plan.
    repeats: Vec<String>,
}

impl<'a> PendingChange<'a> {
    fn new(project: &'a Project, operations: &'a [Operation], goal: Goal, options: &'a Options) -> Result<Self> {
        // What is verified or written rests on the bytes on disk, never on their stamps.
        project.memory.iter().filter(|_| goal != Goal::Preview).for_each(Memory::clear);
        Self::of(Planning::new(project, operations, options)?, goal, options)
    }

    fn of(planning: Planning<'a>, goal: Goal, options: &'a Options) -> Result<Self> {
        let previews = Previews::open(&planning.project.cache.enter(planning.project.root())?);
        let stamps = if goal == Goal::Write { planning.snapshot.stamps() } else { Stamps::default() };
        Ok(Self { planning, goal, options, previews, stamps, repeats: Vec::new() })
    }

    fn run(&self, decisions: Decisions, shown: Option<(&str, &Preview)>) -> Result<Reply> {
        let Planning { project, snapshot, operations, .. } = &self.planning;
        let mut inquiry = EvidenceInquiry::new(&self.planning, decisions)?;
        if inquiry.plan().is_empty() && inquiry.plan().undecided.is_empty() {
            return Ok(Reply::of_plan(Status::Unchanged, self.preview(&inquiry).id(), operations, inquiry.plan()));
        }
        self.check_allowed(inquiry.plan())?;
        let gates = self.gates(inquiry.planned());
        let Verdict { mut report, verified } = match self.goal {
            Goal::Preview => inquiry.preview(&gates)?,
            Goal::Check | Goal::Write => inquiry.verify(&gates, self.options.leave_undecided)?,
        };
        let plan = inquiry.plan();
        if self.goal != Goal::Preview {
            blame(operations, plan, snapshot, &gates, &mut report)?;
            project.cache.trim();
        }

        let preview = self.preview(&inquiry);
        let same = shown.filter(|(_, shown)| shown.check_same(plan).is_ok());
        let id = same.map_or_else(|| preview.id(), |(id, _)| id.to_ascii_lowercase());
        let added = shown.map(|(_, shown)| shown.unseen(plan)).unwrap_or_default();
        let blocked = self
            .blocker(&inquiry, &report)
            .or_else(|| (self.goal == Goal::Write && !added.is_empty()).then(|| grown(&id, added.len())));
        let outcome = match (blocked, self.goal, verified) {
            (Some(error), ..) => Err(error),
            (None, Goal::Preview, _) => Ok(Status::Previewed),
            _ if plan.is_empty() => Ok(Status::Unchanged),
            (None, Goal::Check, Some(_)) => Ok(Status::Verified),
            (None, Goal::Write, Some(verified)) => match self.write(&verified, &preview, &mut report) {
                Ok(Some(again)) => return again.run(preview.decisions(self.options)?, shown),
                written => written.map(|_| Status::Applied),
            },
            (None, _, None) => Err(Error::bug("the gates neither passed the plan nor blocked it")),
        };
        match outcome {
            Ok(Status::Applied) => {
                [id.as_str()].into_iter().chain(shown.map(|(id, _)| id)).for_each(|id| self.previews.remove(id))
            }
            Ok(_) => self.previews.save(&id, &preview)?,
            // Kept so that the user can go on from it; the error that blocked matters more than one in keeping it.
            Err(_) => _ = self.previews.save(&id, &preview),
        }

        let mut reply = Reply::of_plan(*outcome.as_ref().unwrap_or(&Status::Failed), id, operations, plan);
        reply.gates = report.gates;
        if let Some(view) = &mut reply.plan {
            view.added = added;
            view.warnings.extend(self.repeats.iter().cloned().chain(report.warnings));
        }
        Ok(reply.failing_if(outcome.err()))
    }

    fn preview(&self, inquiry: &EvidenceInquiry) -> Preview {
        Preview::of(self.planning.operations, self.options, inquiry.decisions(), inquiry.plan())
    }

    fn check_allowed(&self, plan: &Plan) -> Result<()> {
        let is_config = |path: &&RelPath| {
            let resolved = |name| RelPath::new(name).and_then(|path| self.planning.snapshot.resolve(&path)).ok();
            [CONFIG_FILE, REFACTRON_FILE]
                .into_iter()
                .any(|name| path.file_name().eq_ignore_ascii_case(name) || resolved(name).as_ref() == Some(*path))
        };
        if let Some(path) = plan.changes().keys().find(is_config).filter(|_| self.options.protect_config) {
            let message = format!("{path} sets the test command, so this caller may not change it");
            let hint = "leave that file out, and ask the user to edit it";
            return Err(Error::refused("protected-config", message, hint));
        }
        let project = self.planning.project;
        let is_for_disk = self.goal != Goal::Preview && project.unsaved.is_none();
        if is_for_disk { regraft_commit::check(project.root(), plan) } else { Ok(()) }
    }

    fn gates(&self, planned: &Planned) -> Gates<'a> {
        let Planning { project, operations, .. } = self.planning;
        let mut gates = project.gates_for(&planned.plan, self.options);
        if operations.iter().all(|operation| matches!(operation, Operation::Spec(_))) {
            gates.settings.runner_optional = !planned.plan.changes().keys().any(|path| project.is_code(path));
        }
        gates.settings.must_run = free_form_files(operations, planned);
        gates
    }

    fn blocker(&self, inquiry: &EvidenceInquiry, report: &Report) -> Option<Error> {
        let plan = inquiry.plan();
        let open = !plan.undecided.is_empty() && !self.options.leave_undecided;
        match &report.blocked {
            // With no verdict from the tests, that is the first thing to mend: evidence would settle sites.
            Some(error) if !open || error.outcome != FailureKind::Rejected => Some(error.clone()),
            None if self.goal == Goal::Preview || !open && self.options.allow_untested => None,
            None if !open => unconfirmed(inquiry.planned(), report),
            _ => Some(undecided(plan, inquiry.decisions(), self.planning.operations)),
        }
    }

    /// Writes the plan, unless the tree has changed under its tests. Then it gives the change to verify again.
    fn write(&self, verified: &Verified, preview: &Preview, report: &mut Report) -> Result<Option<Self>> {
        let (Planning { project, operations, .. }, plan) = (&self.planning, verified.plan());
        // Two plans that each pass alone may fail together, so none is written between the look and the write.
        let _turn = project.cache.turn_to_write(project.root(), &project.monitor)?;
        regraft_commit::check(project.root(), plan)?;
        let mut again = Self::new(project, operations, self.goal, self.options)?;
        let saved = self.stamps.changed(&again.stamps);
        if let Some(first) = saved.first() {
            again.check_still_holds(preview, first)?;
            let others =
                if saved.len() > 1 { format!(" and {}", count(saved.len() - 1, "other file")) } else { String::new() };
            if self.repeats.len() < MOST_REPEATS {
                let warning = format!("{first}{others} changed meanwhile, so the change was verified again");
                again.repeats = self.repeats.iter().cloned().chain([warning]).collect();
                return Ok(Some(again));
            }
            if let Some(code) = saved.iter().find(|path| project.is_code(path)) {
                return Err(stale(format!("{code} keeps changing while the tests run")));
            }
            // A log that something keeps writing must not block every change.
            report.warnings.push(format!("{first}{others} changed yet again; the tests ran without that save"));
        }
        let operations = serde_json::to_value(operations).map_err(|cause| Error::bug(cause.to_string()))?;
        project.monitor.step("Writing");
        regraft_commit::commit(verified, project.root(), &summary(plan), operations, &project.monitor).map(|_| None)
    }

    /// Fails if a save of `saved` has made the plan stale: planning again gives other edits, or an import breaks.
    fn check_still_holds(&self, preview: &Preview, saved: &RelPath) -> Result<()> {
        let outdated = |error: Error| match error.outcome {
            FailureKind::Interrupted => error,
            _ => stale(format!("{saved} was saved meanwhile: {error}")),
        };
        let planned = self.planning.plan(&preview.decisions(self.options)?).map_err(outdated)?;
        preview.check_same(&planned.plan).map_err(outdated)?;
        self.gates(&planned).preview(&planned.plan, &self.planning.snapshot)?.blocked.map(outdated).map_or(Ok(()), Err)
    }
}

/// Whether `path` is prose, or belongs to the spec and package tiers.
fn is_document(path: &RelPath) -> bool {
    const MANIFESTS: &[&str] = &["vibe.toml", "vibe.lock", ".vibe-derived.toml", "specmap.toml", "specmap.json"];
    ["md", "rst", "xml"].contains(&path.extension())
        || MANIFESTS.iter().any(|name| path.file_name().ends_with(name))
        || path.parent().file_name() == "vibefacts"
}

fn grown(id: &str, added: usize) -> Error {
    let message =
        format!("evidence added {} that the preview did not show, so nothing was written", count(added, "edit"));
    Error::refused("plan-grew", message, format!("review the added edits, then apply the new plan, {id}"))
}

fn undecided(plan: &Plan, decisions: &Decisions, operations: &[Operation]) -> Error {
    const NAMED: usize = 5;
    let sites: Vec<String> = plan.undecided.iter().take(NAMED).map(|undecided| undecided.site.to_string()).collect();
    let more = if plan.undecided.len() > NAMED { ", ..." } else { "" };
    let mut message = format!("{} left to decide: {}{more}", count(plan.undecided.len(), "site"), sites.join(", "));
    let rivals = plan.undecided.iter().flat_map(|undecided| decisions.rivals_at(&undecided.site));
    let rivals = Vec::from_iter(rivals.map(String::as_str).collect::<BTreeSet<_>>());
    if !rivals.is_empty() {
        message += &format!("; the same code also reaches {}", rivals.join(", "));
    }
    let hint = if rivals.is_empty() || !operations.iter().any(Operation::is_rename) {
        "decide each with --include SITE or --exclude SITE, or write without them by --leave-undecided".into()
    } else if rivals.iter().all(|rival| rival.contains("::")) {
        format!("rename them together, by adding --with {}", rivals.join(" --with "))
    } else {
        "not all of those are the project's to rename: keep the name, or tell the types apart at those sites".into()
    };
    Error::unproven("undecided", message, hint)
}
