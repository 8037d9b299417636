//! The three gates, the shadow that they run in, test runners and baselines.

mod gates;
mod report;
mod settings;

pub use gates::{Gates, ReferenceCheck, Runner, Verdict, Verified};
pub use report::{Gate, GateReport, GateResult, Pointer, Problem, Report};
pub use settings::Settings;
