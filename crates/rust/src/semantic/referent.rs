//! What a word refers to, as the rebind check compares it.

use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use regraft_model::Referent;
use regraft_plan::{Result, Span};

use super::{Analysis, Rust, RustTarget, is_rust};
use crate::syntax::{Cfg, words};

pub(crate) fn referents(rust: &Rust, analysis: &Analysis, spans: &[Span]) -> Result<Vec<Referent>> {
    let mut found = Vec::new();
    for (span, answer) in spans.iter().zip(rust.answers(analysis, spans)?) {
        found.push(match answer.targets.into_iter().next() {
            Some(RustTarget::Project(name)) => Referent::Project(name),
            Some(RustTarget::Outside { path, line }) => Referent::Outside(format!("{}:{line}", path.display())),
            None if is_surely_unbound(analysis, span)? => Referent::Missing,
            None => Referent::Unknown,
        });
    }
    Ok(found)
}

/// The engine also has no answer where it cannot expand a macro or find a library. So this holds only of a lone name in
/// plain code, in a file where nothing could bring that name unseen.
fn is_surely_unbound(analysis: &Analysis, span: &Span) -> Result<bool> {
    if !is_rust(&span.path) || analysis.module_at(span)?.is_none() || analysis.guard(span)? != Cfg::ALWAYS {
        return Ok(false);
    }
    let (source, word) = (analysis.source(&span.path)?, analysis.word(span)?);
    let path = source.token_at(span.start).and_then(|it| it.parent_ancestors().nth(2)).and_then(ast::Path::cast);
    let is_lone = path.is_some_and(|path| {
        let user = path.syntax().parent().map(|it| it.kind());
        path.qualifier().is_none() && matches!(user, Some(SyntaxKind::PATH_EXPR | SyntaxKind::PATH_TYPE))
    });
    let may_bring = |node: ra_ap_syntax::SyntaxNode| match node.kind() {
        SyntaxKind::USE_TREE => ast::UseTree::cast(node).is_some_and(|it| it.star_token().is_some()),
        SyntaxKind::MACRO_CALL => node.parent().is_some_and(|it| it.kind() != SyntaxKind::MACRO_EXPR),
        SyntaxKind::TOKEN_TREE | SyntaxKind::USE => {
            words(&node.to_string(), &word).next().is_some() && !source.span(&node).contains(span)
        }
        _ => false,
    };
    Ok(is_lone
        && !source.definitions().iter().any(|it| it.name() == word && !it.kind.is_local() && !it.kind.is_member())
        && !source.tree().syntax().descendants().any(may_bring))
}
