//! What a tool is, and how a reply of the engine becomes its answer.

use std::sync::Arc;

use regraft_engine::{Project, Reply};
use regraft_plan::{Error, Monitor, Result};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    Roots,
    digest::next_call,
    paging::{self, Window},
    replies::KeptReplies,
    schema,
    wording::reword_reply,
};

/// What whoever starts the server lets its callers do.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Permissions {
    /// Let callers give a test command, and change regraft.toml
    #[arg(long)]
    pub allow_commands: bool,
    /// Let callers write without running the tests
    #[arg(long)]
    pub allow_skip_tests: bool,
    /// Let callers work in any folder
    #[arg(long)]
    pub allow_any_root: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ToolEffect {
    Reads,
    /// It runs the tests, and writes nothing.
    Checks,
    Writes,
}

pub enum ToolAnswer {
    /// A page of one of the engine's replies.
    Page(Value),
    /// What a client of code-review-graph expects.
    Reply(Value),
    /// The same, for arguments that break the tool's schema.
    Misuse(String),
}

pub struct ToolCall<'a> {
    pub roots: &'a Roots,
    pub replies: &'a KeptReplies,
    pub permissions: Permissions,
    pub monitor: Monitor,
}

impl ToolCall<'_> {
    pub fn project(&self, root: Option<&str>) -> Result<Project> {
        Ok(self.roots.project(root, self.permissions)?.monitored(self.monitor.clone()))
    }
}

type Handler = Box<dyn Fn(Map<String, Value>, &ToolCall) -> ToolAnswer + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: ToolEffect,
    pub input: Map<String, Value>,
    handler: Handler,
}

impl Tool {
    /// A tool whose input schema is that of `A`, and whose output is any object.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &'static str,
        effect: ToolEffect,
        description: &'static str,
        run: impl Fn(A, &ToolCall) -> ToolAnswer + Send + Sync + 'static,
    ) -> Self {
        let input = schema::of::<A>();
        let known = names(&input);
        let handler = move |arguments: Map<String, Value>, call: &ToolCall| match parse(&arguments, &known) {
            Ok(arguments) => run(arguments, call),
            Err(error) => ToolAnswer::Misuse(format!("Error calling tool '{name}': {error}")),
        };
        Self { name, description, effect, input, handler: Box::new(handler) }
    }

    /// A tool that answers with a page of the engine's reply, as `--json` gives it.
    pub fn native<A: DeserializeOwned + JsonSchema + 'static, T: Serialize + 'static>(
        name: &'static str,
        effect: ToolEffect,
        description: &'static str,
        run: impl Fn(A, &Project, Permissions) -> Result<Reply<T>> + Send + Sync + 'static,
    ) -> Self {
        let mut input = schema::of::<Native<A>>();
        let known = names(&input);
        if let Some(Value::Object(properties)) = input.get_mut("properties").filter(|_| effect == ToolEffect::Reads) {
            properties.shift_remove("detail");
        }
        let act = move |arguments: &Map<String, Value>, call: &ToolCall| {
            let Native { arguments, root, .. }: Native<A> = parse(arguments, &known)?;
            Ok(as_value(name, &run(arguments, &call.project(root.as_deref())?, call.permissions)?, call))
        };
        let handler = move |mut arguments: Map<String, Value>, call: &ToolCall| {
            let failure = |error: Error| Arc::new(as_value(name, &Reply::from(error), call));
            let window = match parse::<Window>(&paging::take_window(&mut arguments), &paging::ARGUMENTS) {
                Ok(window) => window,
                Err(error) => return ToolAnswer::Page(Window::default().cut(&failure(error))),
            };
            if effect == ToolEffect::Reads {
                return ToolAnswer::Page(window.cut(&act(&arguments, call).map_or_else(failure, Arc::new)));
            }
            // A later page must not write or test again.
            let reply = if window.is_first() {
                let reply = act(&arguments, call).map_or_else(failure, Arc::new);
                call.replies.keep(name, arguments, reply.clone());
                reply
            } else {
                call.replies.find(name, &arguments).unwrap_or_else(|| failure(nothing_to_page(name)))
            };
            ToolAnswer::Page(window.cut_briefly(&reply))
        };
        Self { name, description, effect, input, handler: Box::new(handler) }
    }

    /// Leaves arguments out of the schema. They are still read, so that they can be refused with a reason.
    pub fn hiding(mut self, names: &[&str]) -> Self {
        if let Some(Value::Object(properties)) = self.input.get_mut("properties") {
            properties.retain(|name, _| !names.contains(&name.as_str()));
        }
        self
    }

    pub fn call(&self, arguments: Map<String, Value>, call: &ToolCall) -> ToolAnswer {
        (self.handler)(arguments, call)
    }
}

/// The arguments that every native tool takes besides its own.
#[derive(serde::Deserialize, JsonSchema)]
struct Native<A> {
    #[serde(flatten)]
    arguments: A,
    /// The project's folder, if not the server's.
    root: Option<String>,
    #[serde(flatten)]
    _window: Window,
}

fn names(input: &Map<String, Value>) -> Vec<String> {
    input["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

/// Serde cannot refuse unknown fields beside flattened ones, so the list of `known` ones does.
fn parse<A: DeserializeOwned>(arguments: &Map<String, Value>, known: &[impl AsRef<str>]) -> Result<A> {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let read =
        |arguments: Map<String, Value>| serde_json::from_value::<A>(arguments.into()).map_err(|it| it.to_string());
    let cause = match arguments.keys().find(|name| !known.contains(&name.as_str())) {
        Some(unknown) => format!("unknown argument `{unknown}`"),
        None => match read(arguments.clone()) {
            Ok(parsed) => return Ok(parsed),
            Err(cause) => cause,
        },
    };
    // Serde does not say which argument has the wrong type, but the complaint goes away with that argument.
    let without = |name: &String| {
        let mut others = arguments.clone();
        others.remove(name);
        read(others).err().unwrap_or_default()
    };
    let suspects = arguments.keys().filter(|name| cause.starts_with("invalid ") && without(name) != cause);
    let culprit = suspects.min_by_key(|name| without(name).starts_with("missing field"));
    let usage = cause.split_once(": ").and_then(|(op, _)| schema::usage(op));
    let hint = usage.unwrap_or_else(|| format!("the arguments are {}", known.join(", ")));
    Err(Error::invalid("usage", culprit.map_or_else(|| cause.clone(), |name| format!("`{name}`: {cause}")), hint))
}

fn nothing_to_page(tool: &str) -> Error {
    let message =
        format!("`offset` pages the reply of an earlier call of `{tool}` with these arguments, and none is kept");
    Error::invalid(
        "usage",
        message,
        "nothing was done; leave `offset` out to act, or call `history` to see what was written",
    )
}

fn as_value<T: Serialize>(tool: &str, reply: &Reply<T>, call: &ToolCall) -> Value {
    let mut value = serde_json::to_value(reply).unwrap_or_default();
    if let Some(next) = next_call(tool, reply) {
        value["next"] = next.into();
    }
    reword_reply(&mut value, call.permissions);
    value
}
