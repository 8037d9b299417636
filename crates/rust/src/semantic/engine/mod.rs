//! Finding, installing and running rust-analyzer.

mod alone;
mod analyzer;
mod install;
mod pins;
mod surroundings;
mod toolchain;

pub(crate) use analyzer::Analyzer;
pub(crate) use install::install;
pub(crate) use surroundings::Load;
pub(crate) use toolchain::AnalyzerEngine;
