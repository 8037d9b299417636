//! Rewrites by ast-grep patterns and rules.
