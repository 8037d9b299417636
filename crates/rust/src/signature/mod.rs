//! Changing the parameters of Rust functions.

impl regraft_code::signature::Signatures for crate::Rust {}
