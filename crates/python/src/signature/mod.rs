//! Changing a Python function's parameters.

impl regraft_code::signature::Signatures for crate::Python {}
