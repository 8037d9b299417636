//! `regraft mcp`: the engine as tools for coding agents, over standard input and output.

mod changing;
mod digest;
mod paging;
mod reading;
mod replies;
mod review_graph;
mod roots;
mod schema;
mod server;
mod tool;
mod wording;

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use regraft_plan::{Error, Result};
use rmcp::ServiceExt;

pub use roots::Roots;
pub use tool::Permissions;

/// How long calls under way get to end their tests and roll back, once the client has gone.
const GRACE: Duration = Duration::from_secs(10);

/// Serves until the client closes the stream or `stop` is set.
pub fn serve(roots: Roots, permissions: Permissions, stop: Arc<AtomicBool>) -> Result<()> {
    let failed =
        |cause: String| Error::failed("mcp", format!("the MCP server failed: {cause}"), "start it from an MCP client");
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder
        .worker_threads(1)
        .thread_stack_size(crate::STACK_BYTES)
        .enable_time()
        .build()
        .map_err(|cause| failed(cause.to_string()))?;
    let server = server::McpServer::new(roots, permissions);
    let served = runtime.block_on(async {
        let session = async {
            let running = server.clone().serve(rmcp::transport::stdio()).await.map_err(|cause| cause.to_string())?;
            running.waiting().await.map(drop).map_err(|cause| cause.to_string())
        };
        let served = tokio::select! {
            served = session => served,
            () = server::raised(&stop) => Ok(()),
        };
        _ = tokio::time::timeout(GRACE, server.close()).await;
        served
    });
    // A read of standard input cannot be cancelled, so the runtime is not waited for.
    runtime.shutdown_background();
    served.map_err(failed)
}
