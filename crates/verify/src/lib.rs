//! The three gates, the shadow that they run in, and baselines. Each language brings its own test runners.
//!
//! [`Gates::verify`] is the only source of a [`Verified`]. Nothing here writes to the project.

mod bench;
mod changed;
mod faults;
mod formats;
mod gates;
mod grammars;
mod habitats;
mod imports;
mod matching;
mod platform;
mod report;
mod runners;
mod secrets;
mod settings;
mod shadow;
mod spawn;
mod surface;
mod syntax;
mod testing;

pub use changed::{Changed, Mutants};
pub use gates::{Gates, ReferenceCheck, Runner, Verdict, Verified};
pub use report::{Gate, GateReport, GateResult, Pointer, Problem, Report, count};
pub use settings::Settings;
pub use shadow::remove;
