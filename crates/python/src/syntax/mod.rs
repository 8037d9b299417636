//! What one file says by itself: its tree, its scopes and the names that it binds.

mod collect;
mod module;
mod outline;

pub(crate) use module::Module;
pub(crate) use outline::{Binder, Form, Import, Outline, ScopeId};
use regex::Regex;
use regraft_plan::{RelPath, Span};
use ruff_python_ast::Expr;
use ruff_text_size::{TextRange, TextSize};

pub(crate) fn span_of(path: &RelPath, range: TextRange) -> Span {
    Span::new(path, range.into())
}

/// Source files are far smaller than 4 GiB, so offsets fit.
pub(crate) fn range_of(span: &Span) -> TextRange {
    TextRange::new(TextSize::new(span.start as u32), TextSize::new(span.end as u32))
}

/// For patterns that are written in the source, with any names in them escaped.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// `c` of `a.b.c`, or a plain name.
pub(crate) fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}
