//! Python's part of the code graph.

impl regraft_code::graph::Graphing for crate::Python {}
