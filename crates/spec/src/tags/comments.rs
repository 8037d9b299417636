//! What the tags that are written in comments, TypeScript's and Go's, have in common.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_plan::{Text, pattern};

use super::{IndexItem, PublicItem, RevisionPin, Scan, Tag, Verb};
use crate::{
    address::{Address, SCHEME},
    outline::Flaw,
};

pub struct CommentTags<'a> {
    pub file: &'a str,
    pub text: &'a Text,
    /// The item kinds of a declaration and of the file.
    pub kinds: (&'static str, &'static str),
    pub scan: Scan,
}

impl CommentTags<'_> {
    /// Reads `<verb> <uri> [r=N] [reason]` at `range`. `name` is the declaration that the comment belongs to.
    pub fn read(&mut self, range: Range<usize>, name: Option<&str>) {
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]+)\s+(\S+)(\s+r=(\S*))?\s*(.*?)\s*$"));
        // Other tools have an `@implements` too.
        let Some(found) = TAG.captures(&self.text[range.clone()]).filter(|found| found[2].starts_with(SCHEME)) else {
            return;
        };
        let is_scope = &found[1] == "scope";
        let Some(verb) = Verb::parse(&found[1]).or(is_scope.then_some(Verb::Implements)) else { return };
        let at = |group| found.get(group).map(|part| range.start + part.start()..range.start + part.end());
        let (uri_range, line) = (at(2).unwrap_or_default(), self.text.position(range.start).0);
        let pin = found.get(4).map(|digits| digits.as_str().parse::<u32>().ok().filter(|&pin| pin > 0));
        let reason = found[5].strip_prefix("reason=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(&found[5]);
        let problem = match Address::whole(&found[2]) {
            address if address.as_ref().is_none_or(|address| address.anchors.len() != 1) => {
                Some("needs an address with one anchor")
            }
            _ if pin == Some(None) => Some("has a pin that is no revision"),
            _ if verb == Verb::Deviates && reason.is_empty() => Some("needs a reason"),
            _ => None,
        };
        if let Some(problem) = problem {
            self.scan.flaws.push(Flaw { code: "invalid-spec-tag", line, message: format!("the tag {problem}") });
            return self.scan.malformed.push(range);
        }
        let (symbol, kind) = match name.filter(|_| !is_scope) {
            Some(name) => (format!("{}::{name}", self.file), self.kinds.0),
            None => (self.file.to_owned(), self.kinds.1),
        };
        self.scan.has_scope |= is_scope;
        self.scan.items.push(IndexItem { symbol: symbol.clone(), kind, line, end_line: None, fingerprint: None });
        self.scan.tags.push(Tag {
            symbol,
            verb,
            uri: found[2].into(),
            pin_site: Some((uri_range.end, " r=")),
            uri_range,
            line,
            pin: pin.flatten(),
            pins: at(4).zip(at(3)).map(|(digits, range)| RevisionPin { digits, range }).into_iter().collect(),
            reason: Some(reason.to_owned()).filter(|reason| !reason.is_empty()),
        });
    }

    /// `exports` holds each exported name and where it stands.
    pub fn finish(mut self, exports: Vec<(&str, usize)>) -> Scan {
        for (name, offset) in exports {
            let symbol = format!("{}::{name}", self.file);
            let covered = self.scan.has_scope || self.scan.tags.iter().any(|tag| tag.symbol == symbol);
            self.scan.exports.push(PublicItem { symbol, offset, covered });
        }
        self.scan
    }
}
