//! Every test of the binary that a fixture cannot express. They are one program, so that they are linked once.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

mod cli;
mod extract;
mod gates;
mod layers;
mod marks;
mod rust;
mod specs;
mod transforms;
mod typescript;
