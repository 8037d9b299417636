//! What runs between a statement and an expression later in its block.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, BinaryOp},
};
use regraft_model::effects::{Arrival, Region};
use regraft_plan::Span;

use super::{
    RustEvaluator,
    walk::{Access, EffectWalk},
};
use crate::{
    knowledge::MacroBehaviour,
    syntax::{Excerpt, exit_in, is_deferred, is_loop, running_in, suspension_in},
};

impl RustEvaluator<'_> {
    pub(super) fn region(&self, from: &Span, to: &Span) -> Option<Region> {
        let source = self.oracle.source(&from.path).filter(|_| from.path == to.path)?;
        let start = Excerpt::around(&source, &from.range())?.node.ancestors().find(|it| it.kind() == K::LET_STMT);
        let code = Excerpt::around(&source, &to.range())?;
        let start = start.filter(|it| code.span(it) == *from && from.end <= to.start)?;
        let block = start.parent().filter(|block| code.span(block).contains(to))?;
        self.way(&code, &block, from.end)
    }

    /// What runs between the start of `top` and the code `end` in it.
    pub fn approach(&self, top: &SyntaxNode, end: &Excerpt) -> Region {
        self.way(end, top, end.span(top).start).unwrap_or_else(Region::later)
    }

    /// What runs within `block` between the offset `from` and `code`.
    fn way(&self, code: &Excerpt, block: &SyntaxNode, from: usize) -> Option<Region> {
        let to = code.span(&code.node);
        let (mut passed, mut arrival) = (Vec::new(), Arrival::Once);
        for step in code.node.ancestors().take_while(|it| it != block) {
            let parent = step.parent()?;
            arrival = arrival.max(self.arrival(code, &parent, &step));
            // A format string reads its names after the arguments that follow it, and an assignment's target comes last.
            let runs_last = step.kind() == K::LITERAL || is_assignment(&parent);
            let earlier = parent.children().filter(|it| it != &step && (runs_last || code.span(it).start < to.start));
            match is_loop(&parent) && self.arrival(code, &parent, &step) == Arrival::Repeatedly {
                true => passed.push(parent),
                false => passed.extend(earlier.filter(|it| from <= code.span(it).start)),
            }
        }
        if arrival == Arrival::Later {
            passed.extend(block.children().filter(|it| from <= code.span(it).start));
        }

        let mut walk = EffectWalk::new(self, code);
        // The name of a function that is called later is no value that is computed earlier.
        passed.retain(|it| !(it.kind() == K::PATH_EXPR && it.parent().is_some_and(|it| it.kind() == K::CALL_EXPR)));
        for node in &passed {
            self.prepare(&code.with(node));
            let is_operand =
                node.parent().is_some_and(|it| it.kind() == K::ARG_LIST) && code.macro_taking(node).is_none();
            walk.node(node, if is_operand { Access::Take } else { Access::Read });
        }
        // What has been moved or lent may have been changed by the time of the expression.
        walk.effects.writes.append(&mut walk.lent);
        if passed.iter().any(|it| exit_in(it).is_some() || self.may_return(code, it)) {
            arrival = arrival.max(Arrival::AtMostOnce);
        }
        let suspends = passed.iter().find_map(suspension_in).map(|it| code.span(&it));
        let passed = passed.iter().map(|it| code.span(it).range()).collect();
        Some(Region { effects: walk.effects, arrival, suspends, handler: None, passed })
    }

    /// How often `child` runs each time that `parent` does.
    fn arrival(&self, code: &Excerpt, parent: &SyntaxNode, child: &SyntaxNode) -> Arrival {
        let is_first = parent.children().find(|it| ast::Expr::can_cast(it.kind())).as_ref() == Some(child);
        let is_lazy =
            || ast::BinExpr::cast(parent.clone()).is_some_and(|it| matches!(it.op_kind(), Some(BinaryOp::LogicOp(_))));
        let is_skipped = || {
            let row = code.macro_taking(child).map(|(_, name)| self.macro_row(&name));
            let index = parent.children().position(|it| it == *child).unwrap_or_default();
            row.is_some_and(|row| row.is_none_or(|row| index >= row.evaluates))
        };
        match parent.kind() {
            _ if is_deferred(parent) => Arrival::Later,
            K::FOR_EXPR if is_first => Arrival::Once,
            _ if is_loop(parent) => Arrival::Repeatedly,
            K::IF_EXPR | K::BIN_EXPR if is_first => Arrival::Once,
            K::IF_EXPR | K::MATCH_ARM | K::LET_ELSE => Arrival::AtMostOnce,
            _ if is_lazy() || is_skipped() || child.children().any(|it| it.kind() == K::ATTR) => Arrival::AtMostOnce,
            _ => Arrival::Once,
        }
    }

    /// Whether a macro in `node` may hold a `return`.
    pub fn may_return(&self, code: &Excerpt, node: &SyntaxNode) -> bool {
        running_in(node).any(|it| {
            let name = ast::CallExpr::cast(it.clone()).and_then(|call| code.macro_name(&call));
            let returns = |name| self.macro_row(&name).is_none_or(|row| row.behaviour == MacroBehaviour::Returns);
            it.kind() == K::MACRO_EXPR || name.is_some_and(returns)
        })
    }
}

fn is_assignment(node: &SyntaxNode) -> bool {
    ast::BinExpr::cast(node.clone()).is_some_and(|it| matches!(it.op_kind(), Some(BinaryOp::Assignment { .. })))
}
