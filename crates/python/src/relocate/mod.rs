//! Moving Python's items and files.

impl regraft_code::relocate::Relocating for crate::Python {}
