//! Python's transforms.

impl regraft_code::transform::Transforming for crate::Python {}
