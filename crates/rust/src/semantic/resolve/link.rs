//! Paths that are written as text: in doc links, and in the strings of attributes.

use ra_ap_syntax::{SyntaxToken, T};
use regraft_lsp::Snippet;
use regraft_model::lists;
use regraft_plan::Span;

use crate::{knowledge::PATH_KEYS, syntax::previous_token};

/// A path up to the word that is asked about.
#[derive(Clone, Debug)]
pub(crate) struct PathLink {
    /// All before the word: a disambiguator such as `fn@`, and the qualifier.
    prefix: String,
    /// `()` or `!`.
    suffix: &'static str,
}

impl PathLink {
    /// For a word in the text, label or destination of a link. `after` is what follows the word where it stands.
    pub(super) fn to(destination: &str, word: &str, after: &str) -> Option<Self> {
        let destination = without_generics(destination.split('#').next()?.trim().trim_matches('`'));
        let (disambiguator, path) = destination.split_at(destination.find('@').map_or(0, |at| at + 1));
        let suffix = ["()", "!"].into_iter().find(|suffix| path.ends_with(suffix)).unwrap_or_default();
        let segments: Vec<&str> = path.trim_start_matches('&').trim_end_matches(['(', ')', '!']).split("::").collect();
        if !segments.iter().all(|segment| segment.chars().all(unicode_ident::is_xid_continue)) {
            return None;
        }
        let is_word = |segment: &&str| *segment == word;
        let index = if after.starts_with("::") {
            segments.iter().position(is_word)
        } else {
            segments.iter().rposition(is_word)
        }?;
        let qualifier: String = segments[..index].iter().map(|segment| format!("{segment}::")).collect();
        Some(if index + 1 == segments.len() {
            Self { prefix: format!("{disambiguator}{qualifier}"), suffix }
        } else {
            Self { prefix: format!("type@{qualifier}"), suffix: "" }
        })
    }

    /// For a word that stands between `before` and `after` in code or in a string that holds code.
    pub(super) fn in_code(before: &str, after: &str) -> Option<Self> {
        let is_in_path = |c: char| c == ':' || c == '$' || unicode_ident::is_xid_continue(c);
        let written = &before[before.trim_end_matches(is_in_path).len()..];
        let qualifier = if written.ends_with("::") { written.replace("$crate", "crate") } else { String::new() };
        if qualifier.contains('$') || before.ends_with('.') || qualifier == "::" && before.ends_with(">::") {
            return None;
        }
        Some(match after.chars().next() {
            Some(':') if after.starts_with("::") => Self { prefix: format!("type@{qualifier}"), suffix: "" },
            Some('!') if !after.starts_with("!=") => Self { prefix: qualifier, suffix: "!" },
            _ => Self { prefix: qualifier, suffix: "" },
        })
    }

    /// For a word in the string of an attribute, if that string is a path, as in `#[serde(with = "a::b")]`.
    pub(super) fn in_attribute(string: &SyntaxToken, before: &str, after: &str) -> Option<Self> {
        let key = previous_token(&previous_token(string).filter(|equals| equals.kind() == T![=])?)?;
        let (key, text) = (key.text(), string.text());
        let holds_path = lists(PATH_KEYS, key) || key.ends_with("_with") || key.ends_with("_if");
        let is_prose = matches!(key, "note" | "reason" | "expected" | "message" | "label") || text.contains(' ');
        let link = Self::in_code(before, after).filter(|_| holds_path || text.contains("::") && !is_prose)?;
        let names_module = key == "with" && !link.prefix.contains('@');
        Some(if names_module { Self { prefix: format!("type@{}", link.prefix), ..link } } else { link })
    }

    /// A doc comment that links to this path, to go before an item's own.
    pub(super) fn comment(&self, span: &Span, word: &str, inner: bool) -> Snippet {
        let mark = if inner { "//!" } else { "///" };
        let mut snippet = Snippet::of(&format!("\n{mark} [link]({}", self.prefix));
        snippet.copy(span.clone(), word);
        snippet.push(&format!("{})\n{mark}\n", self.suffix));
        snippet
    }
}

fn without_generics(path: &str) -> String {
    let mut depth = 0_usize;
    let outside = |c: &char| {
        depth += usize::from(*c == '<');
        let keep = depth == 0;
        depth = depth.saturating_sub(usize::from(*c == '>'));
        keep
    };
    path.chars().filter(outside).collect::<String>().replace("::::", "::")
}
