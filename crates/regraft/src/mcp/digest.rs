//! The text of a reply: a few lines that say what happened, what blocks, and which call comes next.

use regraft_engine::{Reply, Status};
use regraft_plan::OutsideNameFate;
use serde_json::Value;

const MOST_ROWS: usize = 5;
const MOST_NAMES: usize = 10;
const MOST_LINE_CHARACTERS: usize = 600;

/// `page` is a reply as it is sent.
pub fn digest(page: &Value) -> String {
    let (plan, totals) = (&page["plan"], &page["page"]["totals"]);
    let mut lines = vec![format!("{}: {}", text(&page["status"]), text(&page["summary"]))];
    for gate in rows(&page["gates"]) {
        let is_plain = gate["result"] == "skipped" || gate["result"] == "pass" && gate["gate"] != "tests";
        if !is_plain || text(&gate["summary"]).contains("unchecked") {
            lines.push(format!("{} {}: {}", text(&gate["gate"]), text(&gate["result"]), text(&gate["summary"])));
        }
        lines.extend(rows(&gate["problems"]).take(MOST_ROWS).map(problem));
    }
    for site in rows(&plan["undecided"]).chain(rows(&page["undecided"])).take(MOST_ROWS) {
        lines.push(format!("undecided {}: {} ({})", text(&site["site"]), text(&site["text"]), text(&site["reason"])));
    }
    let fates =
        rows(&plan["outside_names"]).filter_map(|row| serde_json::from_value::<OutsideNameFate>(row.clone()).ok());
    lines.extend(fates.take(MOST_ROWS).map(|fate| format!("{}: {fate}", fate.site)));
    let warnings = rows(&plan["warnings"]).chain(rows(&page["warnings"])).take(MOST_ROWS);
    lines.extend(warnings.map(|warning| format!("warning: {}", text(warning))));
    // Some clients show a model only this text, so a list that answers a question is named here.
    for (name, list) in page.as_object().into_iter().flatten().filter(|(name, _)| *name != "warnings") {
        let names: Vec<&str> = rows(list).filter(|_| name != "gates").filter_map(label).take(MOST_NAMES).collect();
        if !names.is_empty() && name != "undecided" {
            lines.push(format!("{name} ({}): {}", totals[name], names.join(", ")));
        }
    }
    if let Some(error) = page.get("error") {
        let repeats_summary = error["message"] == page["summary"];
        lines.extend((!repeats_summary).then(|| format!("error: {}", text(&error["message"]))));
        lines.push(format!("hint: {}", text(&error["hint"])));
    }
    lines.extend(page["page"]["next_offset"].as_u64().map(|offset| format!("More rows are at `offset` {offset}.")));
    lines.extend(page["next"].as_str().map(String::from));
    lines.iter().map(|line| line.chars().take(MOST_LINE_CHARACTERS).collect()).collect::<Vec<String>>().join("\n")
}

fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn label(row: &Value) -> Option<&str> {
    row.as_str().or_else(|| ["target", "site", "id", "name", "summary"].iter().find_map(|key| row[key].as_str()))
}

fn problem(problem: &Value) -> String {
    let place = match (problem["test"].as_str(), problem["path"].as_str(), problem["line"].as_u64()) {
        (Some(test), ..) => format!("{test}: "),
        (None, Some(path), Some(line)) => format!("{path}:{line}: "),
        (None, Some(path), None) => format!("{path}: "),
        (None, None, _) => String::new(),
    };
    format!("  {place}{}", text(&problem["message"]).lines().next().unwrap_or_default())
}

/// The call to make after `reply`, which `tool` gave.
pub fn next_call<T>(tool: &str, reply: &Reply<T>) -> Option<String> {
    let id = reply.plan.as_ref().map_or("", |plan| &plan.id);
    let is_on_disk = ["undo", "verify"].contains(&tool);
    Some(match (reply.status, reply.error.as_ref().map(|error| error.code)) {
        (Status::Previewed | Status::Verified, _) if !is_on_disk => {
            format!("Call `apply` with id \"{id}\" within 600 seconds to write it.")
        }
        (Status::Applied, _) if !is_on_disk => "It is written; `undo` takes it back.".into(),
        (_, None) => return None,
        (_, Some("untested" | "mutant-survived")) => format!(
            "Add tests for the places that the tests gate lists, then call `{tool}` again. \
             `allow_untested` accepts them as they are; tell the user if you do."
        ),
        (Status::Rejected, _) if tool == "verify" => "Mend what the error names, then call `verify` again.".into(),
        (_, Some("presumed")) => format!(
            "Read the sites in `error.notes`, then call `apply` with id \"{id}\" and each in `include` or `exclude`."
        ),
        _ if is_on_disk => format!("Do as the hint says, then call `{tool}` again."),
        (_, Some("undecided")) => format!(
            "Read the undecided sites, then call `apply` with id \"{id}\" and each site in `include` or `exclude`. \
             Where a site reaches other definitions too, call `refactor` again with those in the operation's `with`."
        ),
        (_, Some("outside-name")) => {
            format!("Ask the user whether these names may change; if so, call `{tool}` with `change_outside_names`.")
        }
        (_, Some("plan-grew")) => format!("Read `plan.added`, then call `apply` with id \"{id}\"."),
        (_, Some("stale" | "unknown-plan")) => "Call `preview` or `refactor` again with the operations.".into(),
        (_, Some("ambiguous-target" | "unknown-target")) => {
            format!("Call `{tool}` again with a target that the error names.")
        }
        (Status::Rejected, _) if reply.plan.is_some() => {
            "Mend what the error names, or add a `patch` operation that does, then call `refactor` again.".into()
        }
        (_, Some("no-runner" | "no-tests" | "engine-missing")) => {
            format!("Call `doctor` to see what is missing, and ask the user to set it up; then call `{tool}` again.")
        }
        _ => format!("Do as the hint says, then call `{tool}` again."),
    })
}
