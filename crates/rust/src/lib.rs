//! Rust: binding, imports and edits.
