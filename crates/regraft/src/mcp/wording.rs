//! Saying in tools and parameters what the engine says in commands and flags.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use regraft_plan::pattern;
use serde_json::Value;

use super::Permissions;

/// Flags that are arguments of a tool, with `_` for `-`.
const ARGUMENTS: [&str; 12] = [
    "allow-failing-baseline",
    "allow-untested",
    "change-outside-names",
    "drop",
    "exclude",
    "include",
    "leave-undecided",
    "mutants",
    "skip-checks",
    "skip-tests",
    "test-cmd",
    "timeout",
];
/// Flags that are fields of an operation.
const FIELDS: &[&str] = &[
    "add",
    "all",
    "as",
    "default",
    "deprecated",
    "group",
    "keep",
    "keep-export",
    "keep-old",
    "keyword-only",
    "mentions",
    "merge",
    "order",
    "reaffirm",
    "remove",
    "through",
    "tombstone",
    "value",
    "with",
    "with-helpers",
];
const COMMANDS: &[(&str, &str)] = &[
    ("change-signature", "the `change-signature` operation"),
    ("delete", "the `delete-symbol` operation"),
    ("doctor", "the `doctor` tool"),
    ("extract", "the `extract` operation"),
    ("history", "the `history` tool"),
    ("inline", "the `inline` operation"),
    ("move", "the `move-item` operation"),
    ("move-file", "the `move-file` operation"),
    ("package check", "the `package_check` tool"),
    ("patch", "the `patch` operation"),
    ("rename", "the `rename-symbol` operation"),
    ("rewrite", "the `rewrite` operation"),
    ("spec check", "the `spec_check` tool"),
    ("spec index", "the `index-specs` operation"),
    ("transform --list", "the `transforms` tool"),
    ("undo", "the `undo` tool"),
];
/// The fields of a reply that are Regraft's own sentences. Others may hold the project's code.
const SENTENCES: [&str; 4] = ["hint", "reason", "summary", "warnings"];

static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"`regraft ([a-z -]+)`|`[^`]*`|--([a-z][a-z-]*)( SITE| N\b)?"));

/// Rewords the sentences in `reply`.
pub fn reword_reply(reply: &mut Value, permissions: Permissions) {
    match reply {
        Value::Array(rows) => rows.iter_mut().for_each(|row| reword_reply(row, permissions)),
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut() {
                let texts = match field {
                    _ if !SENTENCES.contains(&name.as_str()) => {
                        reword_reply(field, permissions);
                        continue;
                    }
                    Value::Array(texts) => texts,
                    text => std::slice::from_mut(text),
                };
                for text in texts {
                    if let Value::String(text) = text {
                        *text = reword(text, permissions);
                    }
                }
            }
        }
        _ => {}
    }
}

fn reword(text: &str, permissions: Permissions) -> String {
    if !text.contains("--") && !text.contains("`regraft ") {
        return text.into();
    }
    let reworded = |found: &Captures| {
        if let Some(command) = found.get(1) {
            return COMMANDS.iter().find(|(name, _)| *name == command.as_str()).map(|(_, tool)| (*tool).into());
        }
        let flag = found.get(2)?.as_str();
        let is_withheld =
            flag == "skip-tests" && !permissions.allow_skip_tests || flag == "test-cmd" && !permissions.allow_commands;
        let note = if is_withheld { " (which the user must first allow)" } else { "" };
        match flag {
            "path" => Some("the operation's `paths`".into()),
            _ if ARGUMENTS.contains(&flag) => Some(format!("`{}`{note}", flag.replace('-', "_"))),
            _ => FIELDS.contains(&flag).then(|| format!("the operation's `{flag}`")),
        }
    };
    FLAG.replace_all(text, |found: &Captures| reworded(found).unwrap_or_else(|| found[0].to_owned())).into()
}
