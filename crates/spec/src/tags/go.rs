//! `//spec:` directives in Go. Formatted Go starts every top-level declaration in column one.

use std::sync::LazyLock;

use regex::Regex;
use regraft_plan::{Text, pattern};

use super::{Scan, comments::CommentTags};
use crate::markdown::lines;

pub fn scan(file: &str, text: &Text) -> Scan {
    let mut tags = CommentTags { file, text, kinds: ("decl", "package"), scan: Scan::default() };
    let (mut pending, mut exports, mut in_group, mut in_raw_string) = (Vec::new(), Vec::new(), false, false);
    for line in lines(text) {
        let code = line.text.trim_start();
        if code.starts_with("//") && !in_raw_string {
            let directive = code.strip_prefix("//spec:");
            pending
                .extend(directive.map(|rest| line.start + line.text.len() - rest.len()..line.start + line.text.len()));
            continue;
        }
        let declared = declared(line.text, in_group).filter(|_| !in_raw_string);
        in_raw_string ^= line.text.matches('`').count() % 2 == 1;
        in_group = ["const (", "var (", "type ("].contains(&line.text) || in_group && line.text != ")";
        // A directive above a group belongs to the group's first name.
        if declared.is_some() || !in_group {
            pending.drain(..).for_each(|range| tags.read(range, declared.map(|(name, _)| name)));
        }
        let exported = declared.filter(|(name, _)| name.starts_with(char::is_uppercase));
        exports.extend(exported.map(|(name, offset)| (name, line.start + offset)));
    }
    pending.into_iter().for_each(|range| tags.read(range, None));
    tags.finish(exports)
}

fn declared(line: &str, in_group: bool) -> Option<(&str, usize)> {
    static SINGLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:func\s*\([^)]*\)\s*|(?:func|type|const|var)\s+)(\w+)"));
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\t(\w+)"));
    let name = if in_group { &GROUPED } else { &SINGLE }.captures(line)?.get(1)?;
    Some((name.as_str(), name.start()))
}
