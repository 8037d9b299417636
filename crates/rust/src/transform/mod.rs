//! Rust has no built-in transforms.

impl regraft_code::transform::Transforming for crate::Rust {}
