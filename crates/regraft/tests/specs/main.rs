//! The spec and package tiers, on generated projects. Single cases are in `fixtures/specs`.

mod generated;
mod properties;
mod saved_files;
