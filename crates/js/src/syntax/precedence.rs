//! How tightly an expression binds, and what its place demands of one that is written there.

use oxc_ast::{
    AstKind,
    ast::{BinaryOperator, Expression, LogicalOperator, Statement},
};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use oxc_syntax::precedence::{GetPrecedence, Precedence};

use super::{Parsed, tree::dotted};

/// The place of one expression.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExpressionSlot {
    /// That of the loosest operator that can stand here.
    loosest: Precedence,
    rule: SlotRule,
    opens: Opens,
    /// The character before it.
    follows: Option<char>,
    /// It lies in the first clause of a `for`, where `in` would start another kind of loop.
    in_loop_head: bool,
    /// It is a key as well, as in `{ name }`.
    pub is_shorthand: bool,
    /// It is the result of a call, and is called in turn. A member in its place would pass its object as `this`.
    pub is_called_result: bool,
}

/// What the grammar demands besides precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SlotRule {
    None,
    /// Before `.`, `[` or `(`, which would continue a number or an optional chain.
    Continued,
    /// After `new`, which would take the first list of arguments for its own.
    Constructed,
    /// Beside `??`, which does not mix with `||` and `&&`.
    Coalesced,
    Decorator,
}

/// What starts with the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Opens {
    Nothing,
    ArrowBody,
    DefaultExport,
    Statement,
    /// A statement after one that has no semicolon.
    StatementAfterOpenOne,
}

impl ExpressionSlot {
    /// As an argument, or any other entry of a list.
    pub const ENTRY: Self = Self {
        loosest: Precedence::Yield,
        rule: SlotRule::None,
        opens: Opens::Nothing,
        follows: None,
        in_loop_head: false,
        is_shorthand: false,
        is_called_result: false,
    };
    /// After `await`.
    pub const OPERAND: Self = Self { loosest: Precedence::Prefix, ..Self::ENTRY };

    /// Whether `value`, which is a node of `parsed`, would be read otherwise here without parentheses.
    pub fn needs_parentheses<'a>(&self, parsed: &Parsed<'a>, value: &Expression<'a>) -> bool {
        let text = parsed.source(value.span());
        let first: Vec<AstKind> = parsed
            .subtree(value.node_id())
            .map(|node| node.kind())
            .filter(|kind| kind.span().start == value.span().start)
            .collect();
        let opens_block = text.starts_with('{');
        let opens_declaration = first.iter().any(|kind| matches!(kind, AstKind::Function(_) | AstKind::Class(_)));
        let is_misread = match self.opens {
            Opens::Nothing => false,
            Opens::ArrowBody => opens_block,
            Opens::DefaultExport => opens_declaration,
            Opens::Statement | Opens::StatementAfterOpenOne => opens_block || opens_declaration,
        };
        let is_chain = matches!(value, Expression::ChainExpression(_));
        let breaks_rule = match self.rule {
            SlotRule::None => false,
            SlotRule::Continued => is_chain || value.is_number_literal() || value.is_function(),
            SlotRule::Constructed => {
                is_chain
                    || first.iter().any(|it| matches!(it, AstKind::CallExpression(_) | AstKind::ImportExpression(_)))
            }
            SlotRule::Coalesced => {
                matches!(value, Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce)
            }
            SlotRule::Decorator => dotted(value)[0].is_empty() && !text.starts_with('('),
        };
        let has_in = || {
            let mut inside = parsed.subtree(value.node_id());
            inside.any(|node| node.kind().as_binary_expression().is_some_and(|it| it.operator.is_in()))
        };
        let joins_sign = self.follows.is_some_and(|sign| matches!(sign, '+' | '-' | '/') && text.starts_with(sign));
        precedence(value, text) < self.loosest
            || is_misread
            || breaks_rule
            || joins_sign
            || self.in_loop_head && has_in()
    }

    /// Whether `text` here would be read as the rest of the statement before.
    pub fn continues_statement(&self, text: &str) -> bool {
        self.opens == Opens::StatementAfterOpenOne && text.starts_with(['(', '[', '`', '+', '-', '/', '<'])
    }
}

fn precedence(value: &Expression, text: &str) -> Precedence {
    match value {
        Expression::SequenceExpression(_)
        | Expression::AssignmentExpression(_)
        | Expression::YieldExpression(_)
        | Expression::ConditionalExpression(_)
        | Expression::LogicalExpression(_)
        | Expression::BinaryExpression(_)
        | Expression::UnaryExpression(_)
        | Expression::UpdateExpression(_)
        | Expression::AwaitExpression(_) => value.precedence(),
        Expression::ArrowFunctionExpression(_) => Precedence::Assign,
        // A type would run on into an operator such as `&` or `<`, so these bind more loosely than the grammar says.
        Expression::TSAsExpression(_)
        | Expression::TSSatisfiesExpression(_)
        | Expression::TSInstantiationExpression(_) => Precedence::Conditional,
        Expression::PrivateInExpression(_) => Precedence::Compare,
        Expression::TSTypeAssertion(_) | Expression::JSXElement(_) | Expression::JSXFragment(_) => Precedence::Prefix,
        Expression::NewExpression(new) if new.callee.span().end == new.span.end || !text.ends_with(')') => {
            Precedence::New
        }
        _ => Precedence::Member,
    }
}

/// The precedence just above that of a binary operator.
fn tighter(than: Precedence) -> Precedence {
    use Precedence::*;
    let ladder = [
        LogicalOr,
        LogicalAnd,
        BitwiseOr,
        BitwiseXor,
        BitwiseAnd,
        Equals,
        Compare,
        Shift,
        Add,
        Multiply,
        Exponentiation,
    ];
    ladder.into_iter().find(|step| *step > than).unwrap_or(Prefix)
}

impl Parsed<'_> {
    /// The place of `node`, if that is an expression.
    pub fn slot(&self, node: NodeId) -> Option<ExpressionSlot> {
        let (span, parent) = (self.kind(node).span(), self.parent(node).kind());
        if !self.is_expression(node) {
            return None;
        }
        let (loosest, rule) = demand(parent, span);
        let mut outer = self.nodes().ancestor_kinds(node).skip_while(|up| up.span().start == span.start);
        let is_constructed = rule == SlotRule::Continued
            && outer
                .next()
                .and_then(|up| up.as_new_expression())
                .is_some_and(|it| it.callee.span().start == span.start);
        let is_open = |up: &AstKind| !matches!(up, AstKind::ParenthesizedExpression(_) | AstKind::CallExpression(_));
        let mut around = self.nodes().ancestor_kinds(node).take_while(is_open);
        let loop_head = around.find_map(|up| up.as_for_statement()).and_then(|it| it.init.as_ref());
        Some(ExpressionSlot {
            loosest,
            rule: if is_constructed { SlotRule::Constructed } else { rule },
            opens: self.opened_by(node),
            follows: self.source(Span::new(0, span.start)).chars().next_back(),
            in_loop_head: loop_head.is_some_and(|head| head.span().contains_inclusive(span)),
            is_shorthand: parent.as_object_property().is_some_and(|property| property.shorthand),
            is_called_result: matches!(self.kind(node), AstKind::CallExpression(_) | AstKind::AwaitExpression(_))
                && self.is_callee(node),
        })
    }

    pub fn is_expression(&self, node: NodeId) -> bool {
        use AstKind::*;
        match self.kind(node) {
            IdentifierReference(name) => self.is_value(name),
            Function(function) => function.is_expression() && self.parent(node).kind().as_method_definition().is_none(),
            Class(class) => class.is_expression(),
            TemplateLiteral(template) => {
                self.parent(node).kind().as_tagged_template_expression().is_none_or(|it| it.quasi.span != template.span)
            }
            kind => {
                kind.is_literal()
                    || kind.as_member_expression_kind().is_some()
                    || matches!(
                        kind,
                        ArrayExpression(_)
                            | ArrowFunctionExpression(_)
                            | AssignmentExpression(_)
                            | AwaitExpression(_)
                            | BinaryExpression(_)
                            | CallExpression(_)
                            | ChainExpression(_)
                            | ConditionalExpression(_)
                            | ImportExpression(_)
                            | ImportMeta(_)
                            | JSXElement(_)
                            | JSXFragment(_)
                            | LogicalExpression(_)
                            | NewExpression(_)
                            | NewTarget(_)
                            | ObjectExpression(_)
                            | ParenthesizedExpression(_)
                            | PrivateInExpression(_)
                            | SequenceExpression(_)
                            | TSAsExpression(_)
                            | TSInstantiationExpression(_)
                            | TSNonNullExpression(_)
                            | TSSatisfiesExpression(_)
                            | TSTypeAssertion(_)
                            | TaggedTemplateExpression(_)
                            | ThisExpression(_)
                            | UnaryExpression(_)
                            | UpdateExpression(_)
                            | YieldExpression(_)
                    )
            }
        }
    }

    fn opened_by(&self, node: NodeId) -> Opens {
        let start = self.kind(node).span().start;
        let holds = |up: &NodeId| {
            self.kind(*up).span().start != start || matches!(self.kind(*up), AstKind::ExpressionStatement(_))
        };
        let Some(holder) = self.nodes().ancestor_ids(node).find(holds) else { return Opens::Nothing };
        match self.kind(holder) {
            AstKind::ExpressionStatement(_) if self.follows_open_statement(holder) => Opens::StatementAfterOpenOne,
            AstKind::ExpressionStatement(_) => Opens::Statement,
            AstKind::ArrowFunctionExpression(arrow) if arrow.body.span().start == start => Opens::ArrowBody,
            AstKind::ExportDefaultDeclaration(_) => Opens::DefaultExport,
            _ => Opens::Nothing,
        }
    }

    fn follows_open_statement(&self, statement: NodeId) -> bool {
        let siblings: &[Statement] = match self.parent(statement).kind() {
            AstKind::Program(block) => &block.body,
            AstKind::BlockStatement(block) => &block.body,
            AstKind::FunctionBody(block) => &block.statements,
            AstKind::StaticBlock(block) => &block.body,
            AstKind::TSModuleBlock(block) => &block.body,
            AstKind::SwitchCase(case) => &case.consequent,
            _ => &[],
        };
        let start = self.kind(statement).span().start;
        let Some(before) = siblings[..siblings.partition_point(|it| it.span().start < start)].last() else {
            return false;
        };
        let is_block = !matches!(before, Statement::ExpressionStatement(_) | Statement::VariableDeclaration(_))
            && !before.is_module_declaration()
            && self.source(before.span()).ends_with('}');
        !is_block && !self.source(before.span()).ends_with(';')
    }
}

/// What `parent` demands of its child at `span`.
fn demand(parent: AstKind, span: Span) -> (Precedence, SlotRule) {
    let is = |child: &Expression| child.span() == span;
    let continued = (Precedence::Call, SlotRule::Continued);
    let loosest = match parent {
        AstKind::StaticMemberExpression(_) | AstKind::PrivateFieldExpression(_) => return continued,
        AstKind::TSNonNullExpression(_) | AstKind::TSInstantiationExpression(_) => return continued,
        AstKind::ComputedMemberExpression(it) if is(&it.object) => return continued,
        AstKind::CallExpression(it) if is(&it.callee) => return continued,
        AstKind::TaggedTemplateExpression(_) => return continued,
        AstKind::NewExpression(it) if is(&it.callee) => return (Precedence::Member, SlotRule::Constructed),
        AstKind::Decorator(_) => return (Precedence::Call, SlotRule::Decorator),
        AstKind::LogicalExpression(it) => {
            let loosest = if is(&it.left) { it.precedence() } else { tighter(it.precedence()) };
            return (loosest, if it.operator.is_coalesce() { SlotRule::Coalesced } else { SlotRule::None });
        }
        AstKind::BinaryExpression(it) => match (it.operator == BinaryOperator::Exponential, is(&it.left)) {
            (true, true) => Precedence::Postfix,
            (true, false) | (false, true) => it.precedence(),
            (false, false) => tighter(it.precedence()),
        },
        AstKind::Class(_) | AstKind::UpdateExpression(_) => Precedence::Call,
        AstKind::UnaryExpression(_) | AstKind::AwaitExpression(_) | AstKind::TSTypeAssertion(_) => Precedence::Prefix,
        AstKind::TSAsExpression(_) | AstKind::TSSatisfiesExpression(_) | AstKind::PrivateInExpression(_) => {
            Precedence::Shift
        }
        AstKind::ConditionalExpression(it) if is(&it.test) => Precedence::NullishCoalescing,
        AstKind::ParenthesizedExpression(_)
        | AstKind::ExpressionStatement(_)
        | AstKind::ReturnStatement(_)
        | AstKind::IfStatement(_) => Precedence::Lowest,
        _ => ExpressionSlot::ENTRY.loosest,
    };
    (loosest, SlotRule::None)
}
