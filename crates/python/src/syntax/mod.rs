//! What one file says by itself: its tree, its scopes and the names that it binds.

mod blocks;
mod collect;
mod flow;
mod imports;
pub(crate) mod marked;
mod module;
pub(crate) mod notebook;
mod outline;
mod parts;
mod precedence;
pub(crate) mod template;
mod token;
mod tuples;

pub(crate) use blocks::{comments, is_docstring, never_runs_on_import, suites, types_block, warns_of_deprecation};
pub(crate) use flow::flow_of;
pub(crate) use imports::{ImportEntry, ImportSource, all_imports, entries, is_import};
pub(crate) use module::{EXCERPT_SUFFIX, Module};
pub(crate) use outline::{Binder, BinderForm, Import, Outline, ScopeId};
pub(crate) use parts::{Nodes, Part, expressions};
pub(crate) use precedence::{is_loose, needs_parentheses};
use regraft_plan::{RelPath, Span};
use ruff_python_ast::{Expr, ExprName};
use ruff_text_size::{TextRange, TextSize};

pub(crate) use token::{Forward, Token};

pub(crate) fn span_of(path: &RelPath, range: TextRange) -> Span {
    Span::new(path, range.into())
}

/// Source files are far smaller than 4 GiB, so offsets fit.
pub(crate) fn range_of(span: &Span) -> TextRange {
    TextRange::new(TextSize::new(span.start as u32), TextSize::new(span.end as u32))
}

/// `c` of `a.b.c`, or a plain name.
pub(crate) fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

pub(crate) fn string_value(expression: &Expr) -> Option<&str> {
    expression.as_string_literal_expr().map(|string| string.value.to_str())
}

pub(crate) fn is_name_char(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// The offsets at which `text` has `word` with no other part of a name beside it.
pub(crate) fn word_offsets<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let stands_alone =
        |at: &usize| !text[..*at].ends_with(is_name_char) && !text[at + word.len()..].starts_with(is_name_char);
    memchr::memmem::find_iter(text.as_bytes(), word).filter(stands_alone)
}

/// `a` of `a.b.c`.
pub(crate) fn root(expression: &Expr) -> Option<&ExprName> {
    match expression {
        Expr::Attribute(attribute) => root(&attribute.value),
        other => other.as_name_expr(),
    }
}

/// The name after the `.` or the `:` at `offset`.
pub(crate) fn member_at(text: &str, offset: usize) -> Option<&str> {
    let rest = text[offset..].strip_prefix(['.', ':'])?;
    rest.split(|c| !is_name_char(c)).next().filter(|name| !name.is_empty())
}
