//! `refactor_tool` and `apply_refactor_tool`, with the parameters and replies that code-review-graph's clients expect.

use std::time::{SystemTime, UNIX_EPOCH};

use regraft_engine::{
    CodeOperation, Goal, PlanView, Project, RenameSymbol, Reply,
    graph::{Advice, DeadCodeFilter, Kind},
};
use regraft_plan::{Basis, Error, RelPath};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    changing::ToolChoices,
    digest::next_call,
    paging::bounded,
    tool::{Tool, ToolAnswer, ToolCall, ToolEffect},
};

const MOST_ROWS: usize = 150;
const REFACTOR: &str = "refactor_tool";
const APPLY: &str = "apply_refactor_tool";

pub fn tools() -> Vec<Tool> {
    let preview = "For clients of code-review-graph: preview a rename, or list dead code or suggestions.";
    let write = "For those clients: check and write a rename that `refactor_tool` previewed.";
    vec![
        Tool::new(REFACTOR, ToolEffect::Reads, preview, |arguments, call| {
            refactor(&arguments, call).unwrap_or_else(|answer| answer)
        }),
        Tool::new(APPLY, ToolEffect::Writes, write, |arguments, call| {
            apply(&arguments, call).unwrap_or_else(|answer| answer)
        }),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Refactor {
    /// `rename`, `dead_code` or `suggest`.
    mode: String,
    old_name: Option<String>,
    new_name: Option<String>,
    /// `Function` or `Class`.
    kind: Option<String>,
    /// A part of the file's path.
    file_pattern: Option<String>,
    repo_root: Option<String>,
    max_results: i64,
    /// `standard` or `minimal`.
    detail_level: String,
}

impl Default for Refactor {
    fn default() -> Self {
        let (mode, detail_level) = ("rename".into(), "standard".into());
        Self {
            mode,
            old_name: None,
            new_name: None,
            kind: None,
            file_pattern: None,
            repo_root: None,
            max_results: 50,
            detail_level,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Apply {
    refactor_id: String,
    #[serde(default)]
    repo_root: Option<String>,
    #[serde(default)]
    dry_run: bool,
    #[serde(default = "default_diff_files")]
    max_diff_files: i64,
}

fn default_diff_files() -> i64 {
    25
}

/// An `Err` ends the call early, with that answer.
type GraphOutcome<T = ToolAnswer> = Result<T, ToolAnswer>;

fn refactor(arguments: &Refactor, call: &ToolCall) -> GraphOutcome {
    let rows = GraphRows {
        most: limit(REFACTOR, "max_results", arguments.max_results)?,
        minimal: arguments.detail_level == "minimal",
    };
    check_root(arguments.repo_root.as_deref(), call)
        .map_err(|text| ToolAnswer::Misuse(format!("Error calling tool '{REFACTOR}': {text}")))?;
    let project = call.project(arguments.repo_root.as_deref()).map_err(failure)?;
    let named = |name: &Option<String>| name.clone().filter(|name| !name.is_empty());
    match (arguments.mode.as_str(), named(&arguments.old_name), named(&arguments.new_name)) {
        ("rename", Some(old), Some(new)) => rename(&project, &old, &new, rows, call),
        ("rename", ..) => Err(error("rename mode requires both old_name and new_name.")),
        ("dead_code", ..) => dead_code(&project, arguments, rows),
        ("suggest", ..) => suggest(&project, rows),
        (mode, ..) => Err(error(format!("Invalid mode '{mode}'. Must be one of: dead_code, rename, suggest"))),
    }
}

fn rename(project: &Project, old: &str, new: &str, rows: GraphRows, call: &ToolCall) -> GraphOutcome {
    let rename = RenameSymbol { target: old.into(), to: new.into(), ..RenameSymbol::default() };
    let options = ToolChoices::default().options(call.permissions).map_err(failure)?;
    let reply = project.preview_with_evidence(&[CodeOperation::RenameSymbol(rename).into()], &options);
    if let Some(error) = reply.error.as_ref().filter(|error| error.code == "unknown-target") {
        let summary = format!("No node found matching '{old}'.");
        return Err(ToolAnswer::Reply(json!({"status": "not_found", "summary": summary, "hint": error.hint})));
    }
    let plan = reply.plan.as_ref().ok_or_else(|| blocked(REFACTOR, &reply))?;
    let edits = edit_rows(project, plan, old, new);
    let with = |confidence: &str| edits.iter().filter(|edit| edit["confidence"] == confidence).count();
    let mut fields = json!({
        "refactor_id": plan.id, "type": "rename", "old_name": old, "new_name": new,
        "created_at": SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(),
        "stats": {"high": with("high"), "medium": with("medium"), "low": with("low")},
    });
    if let Some(error) = &reply.error {
        let next = next_call(REFACTOR, &reply);
        fields["blocked"] = bounded(&json!({"reason": error.message, "undecided": plan.undecided, "next": next}));
    }
    let summary = |count: String| {
        format!("Rename preview: {old} -> {new}, {count}. Use apply_refactor_tool(refactor_id='{}') to apply.", plan.id)
    };
    Ok(rows.reply(fields, ("edits", edits), &["file", "line", "confidence"], "edit(s)", summary))
}

/// The definition first, then the other edits, then the undecided sites.
fn edit_rows(project: &Project, plan: &PlanView, target: &str, to: &str) -> Vec<Value> {
    let row = |path: &RelPath, line: usize, (old, new): (&str, &str), confidence: &str| {
        json!({
            "file": absolute(project, path), "line": line, "old": old, "new": new,
            "old_text": old, "new_text": new, "confidence": confidence,
        })
    };
    let definition = project.locate(target).ok();
    let mut edits: Vec<_> = plan.edits.iter().collect();
    edits.sort_by_key(|edit| {
        definition.as_ref().is_none_or(|at| (&at.path, at.line, at.column) != (&edit.path, edit.line, edit.column))
    });
    let decided = edits.iter().map(|edit| {
        row(&edit.path, edit.line, (&edit.old, &edit.new), if edit.basis == Basis::Rule { "medium" } else { "high" })
    });
    let name = plan.edits.iter().map(|edit| edit.old.as_str()).find(|name| target.ends_with(name)).unwrap_or(target);
    decided.chain(plan.undecided.iter().map(|open| row(&open.site.path, open.site.line, (name, to), "low"))).collect()
}

fn dead_code(project: &Project, arguments: &Refactor, rows: GraphRows) -> GraphOutcome {
    let found = project.dead_code(&DeadCodeFilter::default()).map_err(failure)?.data;
    // SQL's LIKE: `%` and `_` are wildcards, and case does not count.
    let like = arguments.file_pattern.iter().flat_map(|pattern| pattern.chars()).map(|c| match c {
        '%' => ".*".into(),
        '_' => ".".into(),
        c => regex::escape(&c.to_string()),
    });
    let like =
        regex::Regex::new(&format!("(?i){}", like.collect::<String>())).map_err(|cause| error(cause.to_string()))?;
    let listed = found.dead.iter().map(|unused| &unused.symbol).filter_map(|symbol| {
        let kind = match symbol.kind {
            Kind::Function | Kind::Method => "Function",
            Kind::Class | Kind::Interface | Kind::Enum => "Class",
            _ => return None,
        };
        let file = absolute(project, &symbol.path);
        let is_wanted = arguments.kind.as_ref().is_none_or(|wanted| wanted.is_empty() || wanted == kind);
        (is_wanted && like.is_match(&file)).then(|| {
            json!({
                "name": symbol.name.rsplit('.').next(), "qualified_name": qualified(project, &symbol.target),
                "kind": kind, "file": file, "file_path": file, "relative_path": symbol.path, "line": symbol.line,
                "language": symbol.language,
            })
        })
    });
    let minimal = ["name", "kind", "relative_path", "line"];
    Ok(rows.reply(json!({}), ("dead_code", listed.collect()), &minimal, "dead code symbol(s)", |count| {
        format!("Found {count}.")
    }))
}

fn suggest(project: &Project, rows: GraphRows) -> GraphOutcome {
    let found = project.suggest().map_err(failure)?.data;
    // The clients of this tool know only removals and moves.
    let listed = found.suggestions.iter().filter(|suggestion| suggestion.advice != Advice::Extract);
    let listed = listed.filter_map(|suggestion| Some((suggestion, suggestion.symbols.first()?)));
    let listed = listed.map(|(suggestion, symbol)| {
        let name = &symbol.name;
        let (kind, description) = match (&suggestion.advice, &suggestion.to) {
            (Advice::Move, Some(to)) => ("move", format!("Move '{name}' from '{}' to '{to}'", symbol.path)),
            _ => ("remove", format!("Remove unused {} '{name}'", noun(symbol.kind))),
        };
        let symbols = [qualified(project, &symbol.target)];
        json!({"type": kind, "description": description, "symbols": symbols, "rationale": suggestion.reason})
    });
    let minimal = ["type", "description", "symbols"];
    Ok(rows.reply(json!({}), ("suggestions", listed.collect()), &minimal, "refactoring suggestion(s)", |count| {
        format!("Generated {count}.")
    }))
}

fn apply(arguments: &Apply, call: &ToolCall) -> GraphOutcome {
    let most = limit(APPLY, "max_diff_files", arguments.max_diff_files)?;
    check_root(arguments.repo_root.as_deref(), call).map_err(error)?;
    let project = call.project(arguments.repo_root.as_deref()).map_err(failure)?;
    let (id, goal) = (&arguments.refactor_id, if arguments.dry_run { Goal::Preview } else { Goal::Write });
    let reply = project.apply(id, goal, &ToolChoices::default().options(call.permissions).map_err(failure)?);
    let plan = match (&reply.plan, reply.error.as_ref().map(|error| error.code)) {
        (_, Some("unknown-plan")) => return Err(error(format!("Refactor '{id}' not found or expired."))),
        (Some(plan), code) if code.is_none() || arguments.dry_run => plan,
        _ => return Err(blocked(APPLY, &reply)),
    };
    let files: Vec<String> = plan.files.iter().map(|file| absolute(&project, &file.path)).collect();
    let edits = plan.edits.len();
    if !arguments.dry_run {
        return Ok(ToolAnswer::Reply(
            json!({"status": "ok", "applied": edits, "files_modified": files, "edits_applied": edits}),
        ));
    }
    let diffs = diffs(plan, &files[..files.len().min(most)]);
    let mut reply = json!({
        "status": "ok", "dry_run": true, "applied": 0, "edits_applied": edits,
        "would_modify": files, "files_modified": [], "diffs": diffs,
    });
    if files.len() > most {
        (reply["diffs_total"], reply["diffs_truncated"]) = (files.len().into(), true.into());
    }
    Ok(ToolAnswer::Reply(reply))
}

fn diffs(plan: &PlanView, files: &[String]) -> Map<String, Value> {
    let diff = |(file, change): (&String, &regraft_plan::FileDiff)| {
        let hunks = change.diff.find("\n@@").map_or("\n", |at| &change.diff[at..]);
        (file.clone(), bounded(&format!("--- a/{file}\n+++ b/{file}{hunks}").into()))
    };
    files.iter().zip(&plan.files).map(diff).collect()
}

#[derive(Clone, Copy)]
struct GraphRows {
    most: usize,
    minimal: bool,
}

impl GraphRows {
    fn reply(
        self,
        mut fields: Value,
        (name, mut rows): (&str, Vec<Value>),
        minimal: &[&str],
        noun: &str,
        summary: impl Fn(String) -> String,
    ) -> ToolAnswer {
        let total = rows.len();
        let showing = if total > self.most { format!(", showing {} of {total}", self.most) } else { String::new() };
        rows.truncate(self.most);
        for row in rows.iter_mut().filter_map(Value::as_object_mut).filter(|_| self.minimal) {
            row.retain(|key, _| minimal.contains(&key.as_str()));
        }
        (fields["status"], fields["summary"]) = ("ok".into(), summary(format!("{total} {noun}{showing}")).into());
        (fields[name], fields["total"], fields["truncated"]) = (rows.into(), total.into(), (total > self.most).into());
        ToolAnswer::Reply(fields)
    }
}

fn limit(tool: &str, name: &str, given: i64) -> GraphOutcome<usize> {
    let misuse = || {
        ToolAnswer::Misuse(format!("Error calling tool '{tool}': {name} must be an integer greater than or equal to 1"))
    };
    usize::try_from(given).ok().filter(|&given| given >= 1).map(|given| given.min(MOST_ROWS)).ok_or_else(misuse)
}

fn check_root(given: Option<&str>, call: &ToolCall) -> Result<(), String> {
    let Some(given) = given else { return Ok(()) };
    let root = call.roots.locate(given).ok_or_else(|| format!("repo_root is not an existing directory: {given}"))?;
    if call.roots.was_given(&root)
        || [".git", ".svn", ".code-review-graph", "regraft.toml"].iter().any(|mark| root.join(mark).exists())
    {
        return Ok(());
    }
    Err(format!(
        "repo_root does not look like a project root (no .git, .svn, or .code-review-graph directory found): {given}"
    ))
}

fn noun(kind: Kind) -> String {
    match kind {
        Kind::Method => "function".into(),
        kind => json!(kind).as_str().unwrap_or_default().replace('-', " "),
    }
}

fn absolute(project: &Project, path: &RelPath) -> String {
    path.under(project.root()).display().to_string()
}

fn qualified(project: &Project, target: &str) -> String {
    project.root().join(target).display().to_string()
}

fn error(text: impl Into<String>) -> ToolAnswer {
    ToolAnswer::Reply(json!({"status": "error", "error": text.into()}))
}

fn failure(cause: Error) -> ToolAnswer {
    error(format!("{}. Hint: {}", cause.explanation(), cause.hint))
}

fn blocked(tool: &str, reply: &Reply) -> ToolAnswer {
    let text =
        reply.error.as_ref().map_or(reply.summary.clone(), |error| format!("{}. Hint: {}", error.message, error.hint));
    let mut fields = json!({"status": "error", "error": text, "gates": reply.gates, "next": next_call(tool, reply)});
    if let Some(plan) = &reply.plan {
        (fields["refactor_id"], fields["undecided"], fields["added"]) =
            (json!(plan.id), json!(plan.undecided), json!(plan.added));
    }
    ToolAnswer::Reply(bounded(&fields))
}
