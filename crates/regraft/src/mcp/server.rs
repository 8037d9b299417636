//! The protocol's side of a call: listing, progress, cancellation.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use regraft_plan::Monitor;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use tokio::sync::{RwLock, mpsc};

use super::{
    Permissions, Roots, changing,
    digest::digest,
    reading,
    replies::KeptReplies,
    review_graph, schema,
    tool::{Tool, ToolAnswer, ToolCall, ToolEffect},
};

const INSTRUCTIONS: &str = "Use Regraft for mechanical changes (rename, move, change a signature, delete, modernise) \
instead of editing files one by one. `refactor` plans the change, checks syntax and imports, runs the project's tests on \
a copy, and writes all or nothing, in one call. Use `preview` and then `apply` to see the diff first. \
After editing files yourself, call `verify`. A reply's `next` names the call to make.";

/// Many clients give a call up when it reports nothing for a while, and the tests can take minutes.
const HEARTBEAT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct McpServer(Arc<Shared>);

struct Shared {
    roots: Roots,
    replies: KeptReplies,
    permissions: Permissions,
    tools: Vec<Tool>,
    closing: AtomicBool,
    /// Every call holds it for reading, so that taking it for writing waits for them all.
    calls: RwLock<()>,
}

impl McpServer {
    pub fn new(roots: Roots, permissions: Permissions) -> Self {
        let mut tools: Vec<Tool> =
            [changing::tools(permissions), reading::tools(), review_graph::tools()].into_iter().flatten().collect();
        let mut said = HashSet::new();
        tools.iter_mut().for_each(|tool| schema::without_repeats(&mut tool.input, &mut said));
        let (replies, closing, calls) = (KeptReplies::default(), AtomicBool::new(false), RwLock::new(()));
        Self(Arc::new(Shared { roots, replies, permissions, tools, closing, calls }))
    }

    /// Cancels the calls under way, waits for them, and stops the engines.
    pub async fn close(&self) {
        self.0.closing.store(true, Ordering::Relaxed);
        let _alone = self.0.calls.write().await;
        self.0.roots.close();
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("regraft", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.tools.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(index) = self.0.tools.iter().position(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let (sender, mut events) = mpsc::unbounded_channel();
        let cancelled = Arc::new(AtomicBool::new(false));
        let monitor = Monitor::new(cancelled.clone(), move |event| _ = sender.send(event));
        let (shared, arguments) = (self.0.clone(), request.arguments.unwrap_or_default());
        let mut work = tokio::task::spawn_blocking(move || {
            let _under_way = shared.calls.blocking_read();
            let Shared { roots, replies, permissions, tools, .. } = &*shared;
            tools[index].call(arguments, &ToolCall { roots, replies, permissions: *permissions, monitor })
        });
        let _cancel_if_dropped = Cancel(cancelled.clone());

        let (mut steps, mut step, began) = (0.0, "Planning".to_owned(), Instant::now());
        let answer = loop {
            let live = !cancelled.load(Ordering::Relaxed);
            let cancel = || {
                cancelled.store(true, Ordering::Relaxed);
                None
            };
            let news = tokio::select! {
                biased;
                () = context.ct.cancelled(), if live => cancel(),
                () = raised(&self.0.closing), if live => cancel(),
                Some(event) = events.recv() => {
                    step = event.to_string();
                    Some(step.clone())
                }
                answer = &mut work => break answer,
                () = tokio::time::sleep(HEARTBEAT) => Some(format!("{step} ({} s)", began.elapsed().as_secs())),
            };
            if let (Some(news), Some(token)) = (news.filter(|_| live), context.meta.get_progress_token()) {
                steps += 1.0;
                _ = context.peer.notify_progress(ProgressNotificationParam::new(token, steps).with_message(news)).await;
            }
        };
        Ok(match answer.map_err(|_| ErrorData::internal_error("Regraft panicked", None))? {
            ToolAnswer::Page(page) => {
                let text = vec![ContentBlock::text(digest(&page))];
                let mut result = if page.get("error").is_some() {
                    CallToolResult::error(text)
                } else {
                    CallToolResult::success(text)
                };
                result.structured_content = Some(page);
                result
            }
            ToolAnswer::Reply(reply) => CallToolResult::structured(reply),
            ToolAnswer::Misuse(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}

/// Stops the work of a call that nobody waits for any more.
struct Cancel(Arc<AtomicBool>);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Waits for a flag that a signal handler or another thread sets.
pub async fn raised(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

fn describe(tool: &Tool) -> model::Tool {
    let annotations = match tool.effect {
        ToolEffect::Writes => ToolAnnotations::new().destructive(true),
        ToolEffect::Reads | ToolEffect::Checks => ToolAnnotations::new().read_only(true),
    };
    model::Tool::new(tool.name, tool.description, tool.input.clone()).with_annotations(annotations)
}
