//! The report of a command that changes the project.

use std::collections::BTreeMap;

use regraft_engine::{Gate, GateReport, GateResult, Operation, PlanView, Problem, Reply, Status};
use regraft_plan::{Basis, ChangeKind, Edit, Mention, Skipped, Undecided};

use super::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};

/// Longer lists are cut; `--json` has them whole.
const MOST_ROWS: usize = 20;

pub fn change(reply: &Reply) -> Page {
    let mut page = Page::default();
    let Some(plan) = &reply.plan else {
        if reply.error.is_none() {
            page.line(BOLD, &reply.summary);
        }
        page.error(reply);
        return page;
    };
    if matches!(reply.status, Status::Previewed | Status::Verified) {
        plan.files.iter().for_each(|file| diff(&mut page, &file.diff));
        page.blank();
    }
    page.line(BOLD, &reply.summary);
    if reply.status == Status::Applied {
        files(&mut page, plan);
    }
    remarks(&mut page, plan);
    undecided(&mut page, &plan.undecided);
    // A terminal shows the end of a long report, so the verdict, what blocks and the next command come last.
    reply.gates.iter().for_each(|report| gate(&mut page, report));
    page.error(reply);
    ending(&mut page, reply, plan);
    page
}

/// The report of `verify`, whose user has the diff already and asked for no write.
pub fn verdict(reply: &Reply) -> Page {
    let mut page = Page::default();
    if let Some(plan) = &reply.plan {
        page.line(BOLD, &reply.summary).warnings(&plan.warnings);
    }
    reply.gates.iter().for_each(|report| gate(&mut page, report));
    page.error(reply);
    if reply.status == Status::Verified {
        page.line(GREEN.bold(), "Verified.");
    }
    page
}

fn diff(page: &mut Page, diff: &str) {
    let mut in_hunks = false;
    for line in diff.lines() {
        in_hunks |= line.starts_with("@@");
        let style = match line.chars().next() {
            _ if !in_hunks => BOLD,
            Some('@') => CYAN,
            Some('+') => GREEN,
            Some('-') => RED,
            _ => PLAIN,
        };
        page.line(style, line);
    }
}

fn files(page: &mut Page, plan: &PlanView) {
    let rows = plan.files.iter().map(|file| {
        let what = match (file.change, &file.from) {
            (ChangeKind::Move, Some(from)) => format!("moved from {from}"),
            (ChangeKind::Create, _) => "created".into(),
            (ChangeKind::Delete, _) => "deleted".into(),
            _ => String::new(),
        };
        (file.path.to_string(), what)
    });
    page.first_rows(rows, MOST_ROWS);
}

fn remarks(page: &mut Page, plan: &PlanView) {
    let mut bases = BTreeMap::new();
    plan.edits.iter().for_each(|edit| *bases.entry(edit.basis).or_insert(0) += 1);
    let label = |basis| match basis {
        Basis::Resolved => "resolved",
        Basis::Rule => "by rule",
        Basis::Observed => "observed",
        Basis::Chosen => "chosen",
    };
    if !plan.operations.is_empty() && !plan.files.is_empty() {
        let parts: Vec<String> = bases.into_iter().map(|(basis, count)| format!("{count} {}", label(basis))).collect();
        let edits = if parts.is_empty() { String::new() } else { format!("Edits: {}. ", parts.join(", ")) };
        page.line(DIM, format!("{edits}Blast radius: {}.", plan.radius.name()));
    }
    let added = |it: &Edit| (format!("{}:{}:{}", it.path, it.line, it.column), it.why.clone().unwrap_or_default());
    page.section("Added since the preview:", plan.added.iter().map(added), MOST_ROWS);
    let flag = if plan.operations.iter().any(Operation::is_rename) { ", and --mentions edits them" } else { "" };
    mention_count(page, &plan.mentions, flag);
    let skipped = |skipped: &Skipped| {
        let see = skipped.blocked_by.as_ref().map(|place| format!(" (see {place})")).unwrap_or_default();
        (skipped.site.to_string(), format!("{}: {}{see}", skipped.transform, skipped.reason))
    };
    page.section("Skipped:", plan.skipped.iter().map(skipped), MOST_ROWS);
    let fates = plan.outside_names.iter().map(|fate| (fate.site.to_string(), fate.to_string()));
    page.section("Outside names:", fates, usize::MAX);
    page.warnings(&plan.warnings);
}

pub(super) fn mention_count(page: &mut Page, mentions: &[Mention], more: &str) {
    if !mentions.is_empty() {
        page.line(DIM, format!("Mentions in prose and strings: {}. --list-mentions shows them{more}.", mentions.len()));
    }
}

pub fn mention_list(mentions: &[Mention]) -> Page {
    let mut page = Page::default();
    page.section("Mentions:", mentions.iter().map(|it| (it.site.to_string(), it.text.clone())), usize::MAX);
    page
}

fn gate(page: &mut Page, report: &GateReport) {
    let number = match report.gate {
        Gate::Syntax => 1,
        Gate::Imports => 2,
        Gate::Tests => 3,
    };
    let style = match report.result {
        GateResult::Pass => GREEN,
        GateResult::Fail => RED,
        GateResult::Unproven | GateResult::Skipped => YELLOW,
    };
    // One style for the whole line, so that it can be searched for even with colours on.
    let result = report.result.name().to_uppercase();
    page.line(style, format!("[gate {number} / {}] {result} {}", report.gate.name(), report.summary).trim_end());
    report.problems.iter().take(MOST_ROWS).for_each(|found| problem(page, found));
    page.more(report.problems.len().saturating_sub(MOST_ROWS));
    let unmeasured = report.changed.as_ref().map_or(&[][..], |changed| &changed.unmeasured);
    page.first_rows(unmeasured.iter().map(|path| (path.to_string(), "unmeasured".into())), MOST_ROWS);
}

fn problem(page: &mut Page, problem: &Problem) {
    let numbers = problem.line.iter().chain(&problem.column).map(|number| format!(":{number}")).collect::<String>();
    match (&problem.test, &problem.path) {
        (Some(test), _) => page
            .line(PLAIN, format!("  {test}"))
            .line(DIM, format!("    {}", problem.message.lines().next().unwrap_or_default())),
        (None, Some(path)) => {
            page.text(CYAN, format!("  {path}{numbers}")).line(PLAIN, format!("  {}", problem.message))
        }
        (None, None) => page.line(PLAIN, format!("  {}", problem.message.trim_end().replace('\n', "\n  "))),
    };
}

pub(super) fn undecided(page: &mut Page, sites: &[Undecided]) {
    let mut by_cause: BTreeMap<&str, Vec<&Undecided>> = BTreeMap::new();
    sites.iter().for_each(|site| by_cause.entry(&site.cause).or_default().push(site));
    for (cause, sites) in by_cause {
        page.line(YELLOW.bold(), format!("Undecided, {cause} ({}):", sites.len()));
        sites.iter().take(MOST_ROWS).for_each(|site| undecided_site(page, site));
        page.more(sites.len().saturating_sub(MOST_ROWS));
    }
}

pub fn undecided_site(page: &mut Page, site: &Undecided) {
    page.text(CYAN, format!("  {}", site.site)).line(DIM, format!("  {}", site.reason));
    page.line(PLAIN, format!("      {}", site.text));
}

fn ending(page: &mut Page, reply: &Reply, plan: &PlanView) {
    let id = &plan.id;
    match reply.status {
        Status::Applied if plan.operations.is_empty() => page.line(GREEN.bold(), "Undone."),
        Status::Applied => page.line(GREEN.bold(), "Applied. `regraft undo` takes it back."),
        Status::Previewed if !plan.undecided.is_empty() => page.line(
            PLAIN,
            format!("Nothing was written. `regraft apply {id} --check` lets the tests settle what they can."),
        ),
        Status::Previewed | Status::Verified => {
            page.line(PLAIN, format!("Nothing was written. `regraft apply {id}` writes plan {id} within 10 minutes."))
        }
        Status::Unchanged | Status::Ok => page,
        _ if reply.error.as_ref().is_some_and(|error| error.code == "rollback-failed") => page,
        _ => page.line(RED.bold(), "Refactor aborted. Your tree is untouched."),
    };
}
