//! What each Rust item uses.

impl regraft_code::graph::Graphing for crate::Rust {}
