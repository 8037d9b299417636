//! The locals that syntax alone resolves, so that renaming one does not load the workspace.
//!
//! That is a parameter or a `let` whose word the function binds once, and otherwise spells only as a plain expression
//! in its scope. For anything else, such as a field of that name or an unknown macro, the engine is asked.

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use regraft_plan::{Result, Span};

use super::{Occurrence, OccurrenceReader, Setting, Shape};
use crate::{
    knowledge,
    semantic::{Analysis, Answer, RustTarget, is_rust},
    syntax::{Cfg, Source, enclosing_call, range, words},
};

/// The answer for each of `asked`, if all are about one such local.
pub(super) fn answers(analysis: &Analysis, asked: &[Occurrence]) -> Result<Option<Vec<Answer>>> {
    let Some(first) = asked.iter().find(|it| it.setting.is_evaluated()).filter(|it| is_rust(&it.span.path)) else {
        return Ok(None);
    };
    let (source, word) = (analysis.source(&first.span.path)?, analysis.word(&first.span)?);
    let function = source.token_at(first.span.start).and_then(|it| it.parent_ancestors().find_map(ast::Fn::cast));
    let Some(within) = function.map(|it| source.span(it.syntax())) else { return Ok(None) };
    let offsets = words(&source.text[within.range()], &word).map(|at| within.start + at);
    let spans: Vec<Span> = offsets.map(|at| Span::new(&source.path, at..at + word.len())).collect();
    let mut all = OccurrenceReader::new(analysis).read_all(&spans)?;
    all.retain(|it| it.setting.is_evaluated());

    let Some((binder, uses)) = all.split_first().filter(|_| word.starts_with(char::is_lowercase)) else {
        return Ok(None);
    };
    let is_item =
        source.definitions().iter().any(|it| it.name() == word && !it.kind.is_local() && !it.kind.is_member());
    let is_plain = scope_of(&source, binder)
        .is_some_and(|scope| uses.iter().all(|it| scope.contains(&it.span) && is_expression(&source, it)));
    let is_covered = |it: &Occurrence| !it.setting.is_evaluated() || spans.binary_search(&it.span).is_ok();
    if is_item || !is_plain || !asked.iter().all(is_covered) || analysis.guard(&binder.span)? != Cfg::ALWAYS {
        return Ok(None);
    }
    let answer = |it: &Occurrence| Answer {
        targets: Vec::from_iter(it.setting.is_evaluated().then(|| RustTarget::Project(binder.span.clone()))),
        ..Answer::default()
    };
    Ok(Some(asked.iter().map(answer).collect()))
}

/// The code that sees the variable, if `binder` is the whole pattern of a function's parameter or of a `let`.
fn scope_of(source: &Source, binder: &Occurrence) -> Option<Span> {
    let pattern = source.token_at(binder.span.start)?.parent_ancestors().nth(1).and_then(ast::IdentPat::cast)?;
    let holder = pattern.syntax().parent()?;
    let around = match holder.kind() {
        SyntaxKind::LET_STMT => holder.parent()?,
        SyntaxKind::PARAM => holder.parent()?.parent().filter(|it| it.kind() == SyntaxKind::FN)?,
        _ => return None,
    };
    // An item inside does not see the variable, and an import there may hide it.
    let is_item = |node: SyntaxNode| ast::Item::can_cast(node.kind()) && node.kind() != SyntaxKind::MACRO_CALL;
    let has_item = around.descendants().skip(1).any(is_item);
    (!has_item).then(|| Span::new(&source.path, range(&holder).end..range(&around).end))
}

fn is_expression(source: &Source, word: &Occurrence) -> bool {
    let Some(token) = source.token_at(word.span.start) else { return false };
    let formats = |name: &str| knowledge::standard_macro(name).is_some_and(|row| row.format.is_some());
    let node = source.unfolded().covering_element(token.text_range());
    let user = node.ancestors().nth(3).map(|it| it.kind());
    let is_lone = word.shape != Shape::Macro && user == Some(SyntaxKind::PATH_EXPR);
    matches!(word.setting, Setting::Code)
        && !matches!(word.shape, Shape::Shorthand { .. } | Shape::Key | Shape::Qualified)
        && enclosing_call(&token).all(|call| formats(call.name.text()))
        && (is_lone || word.shape == Shape::Capture)
}
