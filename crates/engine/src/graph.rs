//! The commands that read the code graph.
