//! The holes that a template language cuts in HTML: `{{ value }}`, `{#if value}`, `@for (..) {`.
//!
//! No grammar of HTML knows them, and one that meets `{a < b}` loses its way. So they are found first and masked.

use std::{ops::Range, sync::LazyLock};

use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_span::SourceType;
use regex::Regex;
use regraft_plan::pattern;

use super::Dialect;

/// What may open a hole, or text in which there is none.
static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"<!--|<(script|style)(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?>|[{}]|@let\s"#,
        r"|@(?:if|else(?:\s+if)?|for|empty|switch|case|default|defer|placeholder|loading|error)\s*[({]"
    ))
});

/// How many closing braces to try for a hole, whose first ones may be in strings or comments.
const MOST_BRACES: usize = 24;

/// HTML of the same length as a template, for the grammar.
pub(super) struct Masked {
    pub html: Vec<u8>,
    /// With their delimiters.
    pub holes: Vec<Range<usize>>,
    /// Where a hole opens that never closes.
    pub unclosed: Option<usize>,
}

pub(super) fn mask(text: &str, dialect: Dialect) -> Masked {
    // The grammar takes `<Link>` for `<link>`, and has no dots in names. Names are read from the file, not from it.
    let plain =
        |byte: u8| if byte.is_ascii_uppercase() || !byte.is_ascii() || b"._&\0".contains(&byte) { b'x' } else { byte };
    let mut masked = Masked { html: text.bytes().map(plain).collect(), holes: Vec::new(), unclosed: None };
    let mut from = 0;
    while let Some(found) = OPENER.captures_at(text, from) {
        let (opener, start) = (found.get_match().as_str(), found.get_match().start());
        from = found.get_match().end();
        let until = |closer: &str| text[from..].find(closer).map_or(text.len(), |at| from + at);
        if opener == "<!--" {
            from = until("-->");
        } else if let Some(name) = found.get(1) {
            masked.html[name.start()] = b'x';
            if !opener.ends_with("/>") {
                let end = until(&format!("</{}", name.as_str()));
                masked.html[from..end].fill(b' ');
                masked.html.get_mut(end + "</".len()).into_iter().for_each(|letter| *letter = b'x');
                from = end;
            }
        } else if opens_hole(&text[start..], dialect) {
            let Some(length) = hole_length(&text[start..], opener, dialect) else {
                masked.html[start..].fill(b' ');
                return Masked { unclosed: Some(start), ..masked };
            };
            from = start + length;
            masked.html[start..from].fill(b'x');
            // The slash of `<a b={c}/>` is no part of the value.
            if text[from..].starts_with("/>") {
                masked.html[from - 1] = b' ';
            }
            masked.holes.push(start..from);
        }
    }
    masked
}

fn opens_hole(rest: &str, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Angular => true,
        Dialect::Vue => rest.starts_with("{{"),
        Dialect::Astro | Dialect::Mdx | Dialect::Svelte => rest.starts_with('{'),
    }
}

fn hole_length(rest: &str, opener: &str, dialect: Dialect) -> Option<usize> {
    match dialect {
        Dialect::Angular | Dialect::Vue if rest.starts_with("{{") => Some(rest.find("}}")? + "}}".len()),
        Dialect::Angular if opener.starts_with("@let") => Some(outer(rest).find(|(_, c)| *c == ';')?.0 + 1),
        Dialect::Angular if opener.ends_with('(') => {
            let close = outer(rest).find(|(_, c)| *c == ')')?.0 + 1;
            let after = rest[close..].trim_start();
            Some(if after.starts_with('{') { rest.len() - after.len() + 1 } else { close })
        }
        Dialect::Angular | Dialect::Vue => Some(opener.len()),
        Dialect::Astro | Dialect::Mdx | Dialect::Svelte => Some(expression_length(&rest[1..], dialect)? + "{}".len()),
    }
}

/// The length of the code before the brace that closes it. Only a parser knows a brace in a string for what it is.
fn expression_length(code: &str, dialect: Dialect) -> Option<usize> {
    let balanced = closing_brace(code);
    if balanced.is_some_and(|length| !code[..length].contains(['"', '\'', '`', '/'])) {
        return balanced;
    }
    if dialect == Dialect::Svelte && code.trim_start().starts_with(['#', ':', '@', '/']) {
        return outer(code).find(|(_, c)| *c == '}').map(|(at, _)| at).or(balanced);
    }
    let language = if dialect == Dialect::Svelte { SourceType::ts() } else { SourceType::tsx() };
    let parses = |length: &usize| {
        let (allocator, code) = (Allocator::default(), format!("async () => [{}]", &code[..*length]));
        !Parser::new(&allocator, &code, language).parse().diagnostics.has_errors()
    };
    let later = code.match_indices('}').map(|(at, _)| at).take(MOST_BRACES);
    balanced.into_iter().chain(later).find(parses).or(balanced)
}

/// Where the brace that stands before `text` is closed.
pub(crate) fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth < 0
    })
}

/// The characters of `code` that are in no string.
pub(super) fn unquoted(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    code.char_indices().filter(move |&(_, c)| {
        let was_outside = quote.is_none();
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if c == '\\' => is_escaped = true,
            Some(open) => quote = (c != open).then_some(open),
            None => quote = matches!(c, '"' | '\'' | '`').then_some(c),
        }
        was_outside && quote.is_none()
    })
}

/// Those of them that are in no brackets, and the outermost brackets themselves.
pub(super) fn outer(code: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    unquoted(code).filter(move |(_, c)| {
        depth -= i32::from(matches!(c, ')' | ']' | '}'));
        let is_outer = depth <= 0;
        depth += i32::from(matches!(c, '(' | '[' | '{'));
        is_outer
    })
}

/// Each place in `range` where `word` stands alone, in no string and no brackets.
pub(super) fn keywords<'t>(
    text: &'t str,
    range: &Range<usize>,
    word: &'t str,
) -> impl Iterator<Item = Range<usize>> + use<'t> {
    let (code, start) = (&text[range.clone()], range.start);
    let stands_alone = move |at: &usize| {
        let after = code[*at..].strip_prefix(word);
        code[..*at].ends_with([' ', '\t', '\r', '\n', ')'])
            && after.is_some_and(|it| it.is_empty() || it.starts_with(char::is_whitespace))
    };
    outer(code).map(|(at, _)| at).filter(stands_alone).map(move |at| start + at..start + at + word.len())
}

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}

/// The first word of `range`, and the rest.
pub(super) fn first_word(text: &str, range: Range<usize>) -> (&str, Range<usize>) {
    let range = trimmed(text, range);
    let length = text[range.clone()].find([' ', '\t', '\r', '\n', '(', '{', '[']).unwrap_or(range.len());
    (&text[range.start..range.start + length], trimmed(text, range.start + length..range.end))
}
