//! Regular expressions that are written in Regraft's own source.

use regex::Regex;

/// Any user's text in `source` must be escaped.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
