//! The tools that only read.

use regraft_engine::{History, Nothing, graph::DeadCodeFilter, specs::CheckFilter};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Tool, ToolEffect::Reads};

#[derive(Deserialize, JsonSchema)]
struct ToolTarget {
    /// A unique name, `path::Name` or `path:line:name`.
    target: String,
}

#[derive(Deserialize, JsonSchema)]
struct ToolSubject {
    /// A `spec://` address, or a symbol that carries tags.
    subject: String,
}

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::native(
            "references",
            Reads,
            "Every site of a symbol, with the undecided ones and the mentions apart.",
            |ToolTarget { target }, project, _| project.references(&target),
        ),
        Tool::native(
            "impact",
            Reads,
            "Who uses a symbol, directly or not, which tests reach it, and its blast radius.",
            |ToolTarget { target }, project, _| project.impact(&target),
        ),
        Tool::native(
            "dead_code",
            Reads,
            "Definitions that no entry point reaches. The `delete-symbol` operation takes their targets.",
            |filter: DeadCodeFilter, project, _| project.dead_code(&filter),
        ),
        Tool::native(
            "suggest",
            Reads,
            "Ranked removals, moves and extractions, with reasons.",
            |_: Nothing, project, _| project.suggest(),
        ),
        Tool::native(
            "spec_check",
            Reads,
            "Dangling edges, suspects, duplicates, orphans and a stale index.",
            |filter: CheckFilter, project, _| project.check_specs(&filter),
        ),
        Tool::native(
            "spec_explain",
            Reads,
            "A spec unit or a tagged symbol, with its edges.",
            |ToolSubject { subject }, project, _| project.explain_spec(&subject),
        ),
        Tool::native(
            "package_check",
            Reads,
            "Whether manifests, the lock, slots, hashes and boot files agree.",
            |filter: CheckFilter, project, _| project.check_packages(&filter),
        ),
        Tool::native(
            "transforms",
            Reads,
            "The transforms, with what each does and whether it runs by default.",
            |_: Nothing, project, _| Ok(project.transforms()),
        ),
        Tool::native("history", Reads, "The changes that were written, newest first.", |_: Nothing, project, _| {
            History::read(project.root())
        }),
        Tool::native(
            "doctor",
            Reads,
            "The languages, engines and test runners that were found.",
            |_: Nothing, project, _| project.doctor(),
        ),
    ]
}
