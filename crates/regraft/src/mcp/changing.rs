//! The tools that plan, check and write changes.

use regraft_engine::{Goal, History, Operation, Options, Project, Reply};
use regraft_plan::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Permissions,
    tool::{Tool, ToolEffect},
};

pub fn tools(permissions: Permissions) -> Vec<Tool> {
    let hidden = [("test_cmd", permissions.allow_commands), ("skip_tests", permissions.allow_skip_tests)];
    let hidden: Vec<&str> = hidden.into_iter().filter(|(_, allowed)| !allowed).map(|(name, _)| name).collect();
    let tools = [
        Tool::native(
            "refactor",
            ToolEffect::Writes,
            "Make a change in one call: plan it, check syntax and imports, run the tests on a copy, and write all or \
             nothing. Several operations are one change, each seeing the result of the one before.",
            |arguments: Operations, project, permissions| {
                Ok(project.change(&arguments.operations, Goal::Write, &arguments.choices.options(permissions)?))
            },
        ),
        Tool::native(
            "preview",
            ToolEffect::Reads,
            "Give the diff and a plan id for `operations`, or for an earlier `id`. It runs no test.",
            |arguments: Either, project, permissions| arguments.take(project, Goal::Preview, permissions),
        ),
        Tool::native(
            "check",
            ToolEffect::Checks,
            "Run every gate on `operations` or on a plan's `id`, without writing.",
            |arguments: Either, project, permissions| arguments.take(project, Goal::Check, permissions),
        ),
        Tool::native(
            "apply",
            ToolEffect::Writes,
            "Check and write a previewed plan, within 600 seconds.",
            |arguments: Previewed, project, permissions| {
                Ok(project.apply(&arguments.id, Goal::Write, &arguments.choices.options(permissions)?))
            },
        ),
        Tool::native(
            "verify",
            ToolEffect::Checks,
            "Run every gate on the edits already on disk, and list the changed code that no test ran.",
            |arguments: WorkTree, project, permissions| {
                Ok(project.verify(arguments.revision.as_deref(), &arguments.tests.options(permissions)?))
            },
        ),
        Tool::native(
            "undo",
            ToolEffect::Writes,
            "Take back the last change, if syntax and imports then hold.",
            |arguments: Undoing, project, _| match arguments {
                Undoing { drop: true, .. } => History::drop_last(project.root(), project.monitor()),
                Undoing { skip_checks: true, .. } => History::undo(project.root(), project.monitor()),
                _ => History::undo_checked(project.root(), || Ok(project.clone())),
            },
        ),
    ];
    tools.into_iter().map(|tool| tool.hiding(&hidden)).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Undoing {
    skip_checks: bool,
    /// Let it stand instead, to reach older changes.
    drop: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Operations {
    operations: Vec<Operation>,
    #[serde(flatten)]
    choices: ToolChoices,
}

#[derive(Deserialize, JsonSchema)]
struct Previewed {
    id: String,
    #[serde(flatten)]
    choices: ToolChoices,
}

#[derive(Deserialize, JsonSchema)]
struct Either {
    #[serde(default)]
    operations: Vec<Operation>,
    id: Option<String>,
    #[serde(flatten)]
    choices: ToolChoices,
}

impl Either {
    fn take(self, project: &Project, goal: Goal, permissions: Permissions) -> Result<Reply> {
        let options = self.choices.options(permissions)?;
        match (self.id, &self.operations[..]) {
            (Some(id), []) => Ok(project.apply(&id, goal, &options)),
            (None, operations @ [_, ..]) => Ok(project.change(operations, goal, &options)),
            _ => {
                Err(Error::invalid("usage", "this tool takes either `operations` or `id`", "give exactly one of them"))
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct WorkTree {
    /// The git revision to compare with, if not `HEAD`.
    revision: Option<String>,
    #[serde(flatten)]
    tests: TestChoices,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolChoices {
    /// Undecided sites to edit: `path:line:column`, or a path glob.
    include: Vec<String>,
    /// Sites to leave as they are.
    exclude: Vec<String>,
    /// Write although undecided sites remain.
    leave_undecided: bool,
    /// Write without running the tests.
    skip_tests: bool,
    #[serde(flatten)]
    tests: TestChoices,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct TestChoices {
    /// Go on when tests already fail; only newly failing ones reject.
    allow_failing_baseline: bool,
    /// Accept changed code that the tests did not run. It stays listed.
    allow_untested: bool,
    /// Let columns, JSON keys and routes change.
    change_outside_names: bool,
    /// Break this many changed places, to see whether tests notice.
    mutants: Option<usize>,
    /// The tests' time limit, in seconds.
    #[schemars(range(min = 1))]
    timeout: Option<u64>,
    /// Run the tests with this shell command.
    test_cmd: Option<String>,
}

impl ToolChoices {
    pub fn options(self, permissions: Permissions) -> Result<Options> {
        let Self { include, exclude, leave_undecided, skip_tests, tests } = self;
        if skip_tests && !permissions.allow_skip_tests {
            return Err(forbidden("skip_tests", "--allow-skip-tests"));
        }
        Ok(Options { include, exclude, leave_undecided, skip_tests, ..tests.options(permissions)? })
    }
}

impl TestChoices {
    fn options(self, permissions: Permissions) -> Result<Options> {
        let Self { allow_failing_baseline, allow_untested, change_outside_names, mutants, timeout, test_cmd } = self;
        if test_cmd.is_some() && !permissions.allow_commands {
            return Err(forbidden("test_cmd", "--allow-commands"));
        }
        if test_cmd.as_ref().is_some_and(|command| command.trim().is_empty()) {
            let message = "an empty `test_cmd` would pass without running a test";
            return Err(Error::invalid("usage", message, "give a command, or leave it out"));
        }
        Ok(Options {
            test_cmd,
            timeout: timeout.map(|seconds| seconds.clamp(1, 1_000_000)),
            allow_failing_baseline,
            allow_untested,
            change_outside_names,
            mutants,
            protect_config: !permissions.allow_commands,
            ..Options::default()
        })
    }
}

fn forbidden(argument: &str, flag: &str) -> Error {
    let message = format!("this server does not let its callers use `{argument}`");
    Error::refused("not-allowed", message, format!("leave it out, or ask the user to start the server with {flag}"))
}
