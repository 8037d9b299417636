//! What a file would do differently as an ES module, which runs in strict mode.

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use regraft_model::transform::Obstacle;
use regraft_plan::{RelPath, Span};

use super::Outcome;
use crate::{
    semantic::strictness,
    syntax::{Parsed, is_typed, parse},
};

/// Outside strict mode, a write to a locked property does nothing. In it, it throws.
#[derive(Default)]
pub(super) struct Locking {
    pub locks: bool,
    /// The first write to a property, in a file that is not strict yet.
    pub silent_write: Option<Span>,
}

pub(super) fn check(parsed: &Parsed) -> Outcome<Locking> {
    let is_strict = is_typed(parsed.path) || parsed.program.has_use_strict_directive();
    if let Ok(module) = RelPath::new("module.mjs")
        && parsed.path.extension() == "js"
        && let Some((at, message)) = parse(&module, parsed.program.source_text, |it| it.errors.first().cloned())
        && !parsed.nodes().iter().any(|node| matches!(node.kind(), AstKind::JSXElement(_) | AstKind::JSXFragment(_)))
    {
        return Err(Obstacle::at(Span::new(parsed.path, at..at), format!("an ES module cannot have this: {message}")));
    }
    let mut locking = Locking::default();
    for node in parsed.nodes().iter() {
        if let Some(reason) = difference(parsed, node, is_strict) {
            return Err(Obstacle::at(parsed.span(node.kind().span()), reason));
        }
        locking.locks |= strictness::locks(node.kind());
        if !is_strict && strictness::may_fail_silently(node.kind()) {
            locking.silent_write.get_or_insert_with(|| parsed.span(node.kind().span()));
        }
    }
    Ok(locking)
}

fn difference(parsed: &Parsed, node: &AstNode, is_strict: bool) -> Option<&'static str> {
    let scope = || parsed.this_scope(node.id());
    Some(match node.kind() {
        AstKind::ThisExpression(_) if scope().is_none() => "`this` is `undefined` in an ES module",
        AstKind::ReturnStatement(_) if !parsed.in_function(node.id()) => "an ES module cannot return",
        AstKind::StaticMemberExpression(it) if it.property.name == "nextTick" && !parsed.in_function(node.id()) => {
            "in an ES module, promises are settled before this tick"
        }
        _ if is_strict => return None,
        _ => return strictness::difference(parsed, node),
    })
}
