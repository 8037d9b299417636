//! A file's [`Flow`]: the order in which its code runs, and what that does to its variables.
//!
//! It is made from syntax alone. A name is a variable if a pattern before it in scope binds it, and a macro is taken
//! for the standard library's one of its name. Whoever writes code from it checks the macros with the engine.

mod expressions;

use std::{ops::Range, sync::Arc};

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, HasName},
};
use regraft_model::extract::{Flow, FlowForm, FlowId, FlowVariable, Start, Step, Timing, VariableId};

use crate::syntax::{Excerpt, Source, is_deferred, range, token_range, unraw};

/// `None` if the file does not parse.
pub(crate) fn flow_of(source: &Source) -> Option<Flow> {
    if !source.faults().is_empty() {
        return None;
    }
    let (code, mut flow) = (Excerpt::of(source), Flow::new(&source.path, Arc::clone(&source.text)));
    flow.lends_variables = true;
    for token in source.tree().syntax().descendants_with_tokens().filter_map(|it| it.into_token()) {
        match token.kind() {
            K::COMMENT => flow.comments.push(token_range(&token)),
            K::STRING | K::BYTE_STRING | K::C_STRING | K::CHAR | K::BYTE => flow.strings.push(token_range(&token)),
            _ => {}
        }
    }
    let mut lowering = RustLowering { flow, code: &code, in_scope: Vec::new(), targets: Vec::new() };
    lowering.statements(&code.node);
    lowering.flow.close(Flow::FILE);
    Some(lowering.flow)
}

struct RustLowering<'c> {
    flow: Flow,
    code: &'c Excerpt,
    /// The variables that can be named, the innermost last.
    in_scope: Vec<VariableId>,
    /// The open loops and labelled blocks, the innermost last.
    targets: Vec<LoopTarget>,
}

struct LoopTarget {
    label: Option<String>,
    /// Where `break` leads, and in a loop where `continue` does.
    end: FlowId,
    round: Option<FlowId>,
}

impl RustLowering<'_> {
    fn variable(&self, name: &str) -> Option<VariableId> {
        self.in_scope.iter().copied().rfind(|it| self.flow.name(*it).trim_start_matches("r#") == unraw(name))
    }

    fn introduce(&mut self, name: &SyntaxNode, scope: Range<usize>, start: Start) -> VariableId {
        self.flow.variables.push(FlowVariable {
            name: name.to_string(),
            token: range(name),
            scope: Some(scope),
            start,
        });
        self.in_scope.push(self.flow.variables.len() - 1);
        self.flow.variables.len() - 1
    }

    /// Declares the names in `pattern`, which live to the end of `scope`.
    fn bind(&mut self, pattern: Option<ast::Pat>, scope: &SyntaxNode, has_value: bool) {
        let outer = self.in_scope.len();
        for binding in bindings(pattern) {
            let Some(name) = binding.name() else { continue };
            // The alternatives of one pattern bind the same variables.
            let known = self.variable(name.text()).filter(|it| self.in_scope[outer..].contains(it));
            let within = range(name.syntax()).start..range(scope).end;
            let variable = known.unwrap_or_else(|| self.introduce(name.syntax(), within, Start::Unbound));
            let declaration = self.flow.leaf(range(name.syntax()), FlowForm::Part, Step::Declare(variable));
            self.flow.nodes[declaration].pinned = expressions::shorthand_pin(binding.syntax());
            if has_value {
                self.flow.leaf(range(name.syntax()), FlowForm::Part, Step::Write(variable));
            }
        }
    }

    fn parameters(&mut self, function: &SyntaxNode) {
        let Some(list) = function.children().find_map(ast::ParamList::cast) else { return };
        let names = list.params().flat_map(|it| bindings(it.pat())).filter_map(|it| it.name());
        for name in list.self_param().and_then(|it| it.name()).into_iter().chain(names) {
            self.introduce(name.syntax(), range(function), Start::Set);
        }
    }

    /// The statements of a block, or the items of a file.
    fn statements(&mut self, list: &SyntaxNode) {
        let (block, outer) = (self.flow.open(range(list), FlowForm::Block, Step::Sequence), self.in_scope.len());
        for statement in list.children().filter(|it| it.kind() != K::ATTR) {
            let is_value = ast::Expr::can_cast(statement.kind()) && gives_value(&statement);
            let form = if is_value { FlowForm::Tail } else { FlowForm::Statement };
            let node = self.flow.open(own_range(&statement), form, Step::Sequence);
            match ast::Stmt::cast(statement.clone()) {
                Some(ast::Stmt::LetStmt(it)) => self.flow.nodes[node].step = self.declaration(&it, list),
                Some(ast::Stmt::ExprStmt(it)) => it.expr().iter().for_each(|it| self.expression(it.syntax())),
                Some(ast::Stmt::Item(_)) => self.item(&statement),
                None => self.expression(&statement),
            }
            self.flow.close(node);
        }
        self.in_scope.truncate(outer);
        self.flow.close(block);
    }

    fn declaration(&mut self, statement: &ast::LetStmt, list: &SyntaxNode) -> Step {
        statement.initializer().iter().for_each(|value| self.expression(value.syntax()));
        if let Some(otherwise) = statement.let_else().and_then(|it| it.block_expr()) {
            let failed = self.flow.open_optional();
            self.body(otherwise.syntax());
            self.flow.mark(Step::Raise);
            self.flow.close(failed);
        }
        self.bind(statement.pat(), list, statement.initializer().is_some());
        let is_plain =
            matches!(statement.pat(), Some(ast::Pat::IdentPat(it)) if it.ref_token().is_none() && it.pat().is_none());
        if is_plain && statement.let_else().is_none() { Step::Assign } else { Step::Compute }
    }

    /// An item sees none of the variables around it.
    fn item(&mut self, item: &SyntaxNode) {
        let outer = (std::mem::take(&mut self.in_scope), std::mem::take(&mut self.targets));
        match item.kind() {
            K::FN => {
                let function = self.flow.open(range(item), FlowForm::Part, Step::Closure(Timing::Hoisted));
                self.parameters(item);
                item.children().filter(|it| it.kind() == K::BLOCK_EXPR).for_each(|body| self.body(&body));
                self.flow.close(function);
            }
            K::CONST | K::STATIC => {
                item.children().filter_map(ast::Expr::cast).for_each(|it| self.expression(it.syntax()))
            }
            K::IMPL | K::TRAIT | K::MODULE | K::ASSOC_ITEM_LIST | K::ITEM_LIST => {
                item.children().for_each(|it| self.item(&it))
            }
            _ => {}
        }
        (self.in_scope, self.targets) = outer;
    }

    /// A block that is part of the syntax around it, so that nothing else can stand in its place.
    fn body(&mut self, block: &SyntaxNode) {
        block.children().filter(|it| it.kind() == K::STMT_LIST).for_each(|list| self.statements(&list));
    }
}

/// By convention a capital marks a constant or a variant.
fn bindings(pattern: Option<ast::Pat>) -> Vec<ast::IdentPat> {
    let all = pattern.iter().flat_map(|it| it.syntax().descendants()).filter_map(ast::IdentPat::cast);
    all.filter(|it| it.name().is_some_and(|name| !name.text().starts_with(char::is_uppercase))).collect()
}

/// Without the comments that the parser attaches to it.
fn own_range(node: &SyntaxNode) -> Range<usize> {
    let first = node.descendants_with_tokens().filter_map(|it| it.into_token()).find(|it| !it.kind().is_trivia());
    first.map_or(range(node).start, |it| token_range(&it).start)..range(node).end
}

/// Whether the last expression of a block may have another value than `()`.
fn gives_value(tail: &SyntaxNode) -> bool {
    let has_no_else = |it: &ast::IfExpr| {
        let next =
            |it: &ast::IfExpr| if let ast::ElseBranch::IfExpr(next) = it.else_branch()? { Some(next) } else { None };
        std::iter::successors(Some(it.clone()), next).any(|it| it.else_branch().is_none())
    };
    let is_unit = |node: &SyntaxNode| match ast::Expr::cast(node.clone()) {
        Some(ast::Expr::IfExpr(it)) => has_no_else(&it),
        Some(ast::Expr::BinExpr(it)) => matches!(it.op_kind(), Some(ast::BinaryOp::Assignment { .. })),
        _ => matches!(node.kind(), K::FOR_EXPR | K::WHILE_EXPR),
    };
    if is_unit(tail) || matches!(tail.kind(), K::RETURN_EXPR | K::BREAK_EXPR | K::CONTINUE_EXPR) {
        return false;
    }
    // The value is handed up through blocks and branches, to whatever decides its type.
    let hands_up = |it: &SyntaxNode| {
        let is_branching = matches!(
            it.kind(),
            K::STMT_LIST | K::BLOCK_EXPR | K::IF_EXPR | K::MATCH_ARM | K::MATCH_ARM_LIST | K::MATCH_EXPR
        );
        is_branching && !is_unit(it) && !is_deferred(it)
    };
    let Some(user) = tail.ancestors().skip(1).find(|it| !hands_up(it)) else { return true };
    match user.kind() {
        K::FN => user.children().any(|it| it.kind() == K::RET_TYPE),
        K::EXPR_STMT => user.last_token().is_some_and(|it| it.kind() == K::SEMICOLON),
        K::LET_ELSE | K::LOOP_EXPR => false,
        K::BIN_EXPR => true,
        _ => {
            !is_unit(&user)
                || user.last_child().is_some_and(|body| range(tail).start < range(&body).start)
                    && user.kind() != K::IF_EXPR
        }
    }
}
