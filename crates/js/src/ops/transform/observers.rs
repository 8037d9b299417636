//! Whether the project could tell an `async` function from the chain of promises that it replaces.

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use regraft_model::transform::Obstacle;

use super::{
    JsFile, Outcome,
    file::root_of,
    functions::{Callable, Returning, TransformedBody},
};
use crate::syntax::tree::{callee_name, dotted, key_of};

/// How many functions deep a call is followed.
const MOST_STEPS: usize = 4;
/// What opens code whose errors are caught as it runs.
const CATCHER: &str = r"(?:(?-u:\b)try\s*\{|[tT]hrows\(|expect\(\s*(?:\(\)|function))";

impl<'a> JsFile<'_, 'a> {
    /// Fails if `returning` may throw before it has its first promise, at `head`, and something may catch that.
    pub fn check_throws(&self, returning: Returning<'a>, head: &Expression<'a>) -> Outcome<()> {
        let function = returning.function;
        if function.is_async || head.is_call_like_expression() && !self.may_throw(function, head.span().end, MOST_STEPS)
        {
            return Ok(());
        }
        let own = self.pass.search(CATCHER).iter().find(|it| it.path == *self.parsed.path).cloned();
        let calling = |name: &str| self.pass.search(&format!(r"{CATCHER}[^}}]*(?-u:\b){}\(", regex::escape(name)));
        match own.or_else(|| calling(self.name_of(function.node)?).first().cloned()) {
            Some(catcher) => Err(Obstacle::at(catcher, "this may catch an error that would become a rejection")),
            None => Ok(()),
        }
    }

    /// Whether one block starts several chains without waiting, so that the order of their steps may show.
    pub fn has_races(&self, function: NodeId) -> bool {
        let starts = |(node, kind): (NodeId, AstKind<'a>)| {
            let name = callee_name(kind.as_call_expression()?);
            let statement = self.parsed.user(node);
            let is_async =
                matches!(name, "then" | "catch" | "finally" | "queueMicrotask") || self.name_of(function) == Some(name);
            (is_async && statement.kind().as_expression_statement().is_some())
                .then(|| self.parsed.parent(statement.id()).id())
        };
        let mut blocks: Vec<NodeId> = self.nodes().filter_map(starts).collect();
        blocks.sort_unstable();
        blocks.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn name_of(&self, function: NodeId) -> Option<&'a str> {
        let own = || Some(self.parsed.kind(function).as_function()?.id.as_ref()?.name.as_str());
        match self.parsed.user(function).kind() {
            AstKind::MethodDefinition(it) => Some(key_of(&it.key)?.0),
            AstKind::ObjectProperty(it) => Some(key_of(&it.key)?.0),
            AstKind::VariableDeclarator(it) => Some(it.id.get_binding_identifier()?.name.as_str()),
            AstKind::AssignmentExpression(it) => it.left.as_member_expression()?.static_property_name(),
            _ => own(),
        }
    }

    /// Whether the code of `function` that ends by `end` may throw.
    fn may_throw(&self, function: Callable<'a>, end: u32, steps: usize) -> bool {
        let start = match function.body {
            TransformedBody::Block(block) => block.span.start,
            TransformedBody::Value(value) => value.span().start,
        };
        let is_trusted = |callee: &Expression<'a>| {
            let root = root_of(callee);
            ["Promise", "console", "fetch"].iter().any(|name| self.is_global(root, name))
        };
        let is_safe = |callee: &Expression<'a>| {
            let symbol = callee.get_identifier_reference().and_then(|name| self.parsed.symbol_of(name));
            let called = symbol.and_then(|symbol| match self.parsed.constant(symbol) {
                Some(value) => self.callable(value),
                None => {
                    let node = self.parsed.scoping().symbol_declaration(symbol);
                    Callable::of(node, self.parsed.kind(node))
                }
            });
            called.is_some_and(|it| it.is_async || steps > 0 && !self.may_throw(it, it.span.end, steps - 1))
        };
        let mut own = self
            .within(Span::new(start, end))
            .filter(|(node, _)| self.parsed.function_of(*node) == Some(function.node));
        own.any(|(_, kind)| match kind {
            AstKind::CallExpression(it) => !is_trusted(&it.callee) && !is_safe(&it.callee),
            AstKind::NewExpression(it) => !is_trusted(&it.callee),
            AstKind::StaticMemberExpression(it) => !is_trusted(&it.object) && dotted(&it.object) != ["this"],
            other => matches!(
                other,
                AstKind::ThrowStatement(_)
                    | AstKind::ComputedMemberExpression(_)
                    | AstKind::ObjectPattern(_)
                    | AstKind::ArrayPattern(_)
            ),
        })
    }
}
