//! The `regraft` binary: the command line, output for terminals, the MCP server and the language server.

mod cli;
mod lsp;
mod mcp;
mod progress;
mod show;

use std::{process::ExitCode, thread};

/// Syntax trees are many small allocations, made on one thread and freed on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsers and type checkers recurse as deep as the code nests, which takes some 50 MB at the limit on nesting.
/// Stack that is not touched costs no memory, but it does count against `ulimit`.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
    let run = thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::run);
    ExitCode::from(run.map_or_else(|_| cli::run(), |thread| thread.join().unwrap_or(5)))
}
