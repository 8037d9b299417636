//! What uses what in TypeScript and JavaScript.

use regraft_code::graph::Graphing;

use crate::TypeScript;

impl Graphing for TypeScript {}
