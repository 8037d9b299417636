//! The transforms for TypeScript and JavaScript.

use regraft_code::transform::Transforming;

use crate::TypeScript;

impl Transforming for TypeScript {}
