//! Moving items and files.

use regraft_code::relocate::Relocating;

use crate::TypeScript;

impl Relocating for TypeScript {}
