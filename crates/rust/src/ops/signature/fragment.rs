//! Parsing the call or the function that starts at a site, by itself.
//! That reads it alike in plain code, in a macro's body or arguments, and in an example in the documentation.

use std::ops::Range;

use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxNode, ast};
use regraft_plan::Span;

use crate::syntax::{as_code, range};

/// How the text at a site is to be read.
#[derive(Clone, Copy)]
pub(super) struct FragmentDialect {
    pub edition: Edition,
    pub in_docs: bool,
}

/// Maps the ranges of a fragment's tree back to the file.
pub(super) struct ListOffsets {
    /// Where the site's name ends, in the fragment and in the file.
    anchor: (usize, usize),
}

impl ListOffsets {
    pub fn at(&self, range: Range<usize>) -> Range<usize> {
        let map = |offset: usize| (offset + self.anchor.1).saturating_sub(self.anchor.0);
        map(range.start)..map(range.end)
    }

    pub fn range(&self, node: &impl AstNode) -> Range<usize> {
        self.at(range(node.syntax()))
    }
}

pub(super) fn arguments(text: &str, site: &Span, dialect: FragmentDialect) -> Option<(ast::ArgList, ListOffsets)> {
    const START: &str = "fn f() { f";
    parse(text, site, START, dialect, |root| {
        let mut calls = root.descendants().filter_map(ast::CallExpr::cast);
        let call = calls.find(|call| {
            range(call.syntax()).start == START.len() - 1 && matches!(call.expr(), Some(ast::Expr::PathExpr(_)))
        })?;
        ast::HasArgList::arg_list(&call).filter(|list| list.r_paren_token().is_some())
    })
}

pub(super) fn function(text: &str, site: &Span, dialect: FragmentDialect) -> Option<(ast::Fn, ListOffsets)> {
    parse(text, site, "fn f", dialect, |root| {
        let is_closed = |function: &ast::Fn| {
            function.semicolon_token().is_some()
                || function.body().and_then(|body| body.stmt_list()?.r_curly_token()).is_some()
        };
        root.descendants().find_map(ast::Fn::cast).filter(is_closed)
    })
}

/// Parses ever more of the text after `site`, until `find` has a whole node.
fn parse<N: AstNode>(
    text: &str,
    site: &Span,
    start: &str,
    dialect: FragmentDialect,
    find: impl Fn(&SyntaxNode) -> Option<N>,
) -> Option<(N, ListOffsets)> {
    let rest = &text[site.end..];
    let mut length = 512;
    loop {
        let window = &rest[..rest.floor_char_boundary(length)];
        let code = as_code(window, dialect.in_docs);
        let parse = SourceFile::parse(&format!("{start}{code}"), dialect.edition);
        if let Some(node) = find(&parse.syntax_node())
            .filter(|node| range(node.syntax()).end < start.len() + code.len() || length >= rest.len())
        {
            // Metavariables in a body may not parse as they stand; only the lists must.
            let is_list = |it: &SyntaxNode| ast::ArgList::can_cast(it.kind()) || ast::ParamList::can_cast(it.kind());
            let list = range(&node.syntax().descendants().find(is_list)?);
            let is_sound = !parse.errors().iter().any(|error| list.contains(&error.range().start().into()));
            return is_sound.then_some((node, ListOffsets { anchor: (start.len(), site.end) }));
        }
        if length >= rest.len() {
            return None;
        }
        length *= 8;
    }
}
