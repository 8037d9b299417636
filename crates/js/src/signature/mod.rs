//! Changing a function's parameters.

use regraft_code::signature::Signatures;

use crate::TypeScript;

impl Signatures for TypeScript {}
