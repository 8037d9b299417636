//! Moving Rust items and modules.

impl regraft_code::relocate::Relocating for crate::Rust {}
