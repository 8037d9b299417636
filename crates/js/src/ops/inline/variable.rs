//! The reasons of the language's own for which a variable's value cannot stand in the place of its name.

use oxc_ast::{
    AstKind,
    ast::{Expression, TSType, VariableDeclarator},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{
    inline::Assignment,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Result, Span};

use crate::{
    knowledge::node::OF_THE_MODULE,
    semantic::project::JsProject,
    syntax::{
        Parsed,
        precedence::ExpressionSlot,
        tree::{bare, dotted, member_of},
    },
};

pub(super) fn readings(project: &JsProject, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
    let value = project.parse(&assignment.value.path, |parsed| TiedValue::read(parsed, &assignment.value))?;
    project.each_span(sites, |parsed, site| value.reading(parsed, site, sites.len()))
}

pub(super) fn assignment(parsed: &Parsed, name: &Span) -> Outcome<Assignment> {
    let token = parsed.node_at(name);
    let (scoping, holder) = (parsed.scoping(), parsed.parent(token.id()));
    let symbol = token.kind().as_binding_identifier().and_then(|name| name.symbol_id.get());
    let (Some(symbol), Some(variable)) = (symbol, holder.kind().as_variable_declarator()) else {
        return Err(Obstacle::new("it is not declared by itself, with `const`, `let` or `var`"));
    };
    let writes = scoping.get_resolved_references(symbol).filter(|it| it.is_write()).map(|it| it.node_id());
    if let Some(again) = writes.chain(scoping.symbol_declarations(symbol).skip(1)).next() {
        return Err(Obstacle::at(parsed.span(parsed.kind(again).span()), "it is assigned or declared again here"));
    }
    let value = variable.init.as_ref().ok_or_else(|| Obstacle::new("its declaration gives it no value"))?;
    let declaration = parsed.parent(holder.id());
    let (keyword, block) = (declaration.kind().as_variable_declaration(), parsed.parent(declaration.id()).kind());
    require(keyword.is_some_and(|it| !it.kind.is_using()), "`using` disposes of its value when the block ends")?;
    require(
        !block.is_statement() || block.as_block_statement().is_some(),
        "it is declared in a loop's head or a lone branch",
    )?;
    let is_top = scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
    let is_certain = matches!(block, AstKind::Program(_) | AstKind::ExportDeclaration(_));
    require(!is_top || is_certain, "it is assigned only under a condition")?;
    let has_eval = scoping.scope_flags(scoping.symbol_scope_id(symbol)).contains_direct_eval();
    require(!has_eval, "`eval` may read or assign it")?;
    require(parsed.route(value).is_none() || bare(value).as_member_expression().is_some(), "it holds an import")?;
    Ok(Assignment {
        name: name.clone(),
        statement: parsed.span(parsed.item_span(holder.id())),
        value: parsed.span(value.without_parentheses().span()),
        spelling: typed_spelling(parsed, variable, value.without_parentheses())?,
    })
}

/// An annotation gives `[]` its elements, a callback its parameters and a literal its keys, so the value keeps it.
fn typed_spelling<'a>(
    parsed: &Parsed<'a>,
    variable: &VariableDeclarator,
    value: &Expression<'a>,
) -> Outcome<Option<String>> {
    let Some(annotation) = variable.type_annotation.as_ref().map(|it| &it.type_annotation) else { return Ok(None) };
    match annotation {
        TSType::TSStringKeyword(_) | TSType::TSNumberKeyword(_) | TSType::TSBooleanKeyword(_) => Ok(None),
        TSType::TSUnionType(_) => Err(Obstacle::new("its declared type is a union, which an assignment narrows")),
        _ => {
            let (text, annotation) = (parsed.source(value.span()), parsed.source(annotation.span()));
            Ok(Some(match ExpressionSlot::OPERAND.needs_parentheses(parsed, value) {
                true => format!("({text}) as {annotation}"),
                false => format!("{text} as {annotation}"),
            }))
        }
    }
}

/// What ties a value to the place where it stands.
struct TiedValue {
    span: Span,
    /// It reads `this`, `arguments`, `super` or `new.target` of this function or field. The file's is the root node.
    receiver: Option<NodeId>,
    /// It has an `await` or a `yield` of this function.
    suspends: Option<NodeId>,
    /// It reads something like `__dirname`, or has a relative specifier.
    knows_its_file: bool,
    /// Calling it would pass a receiver, or be a direct `eval`.
    is_member: bool,
    /// It is a function or a class that takes its `name` from the variable.
    is_nameless: bool,
    /// TypeScript narrows its type after a test, as it does the variable's.
    is_narrowed: bool,
}

impl TiedValue {
    fn read(parsed: &Parsed, span: &Span) -> Self {
        let top = parsed.nodes_in(span).first().copied().unwrap_or(NodeId::ROOT);
        let (own_receiver, own_function) = (receiver_of(parsed, top), function_of(parsed, top));
        let (mut receiver, mut suspends, mut knows_its_file) = (None, None, false);
        for node in parsed.subtree(top) {
            let global = node.kind().as_identifier_reference().filter(|it| parsed.symbol_of(it).is_none());
            let global = global.map(|it| it.name.as_str());
            let takes_receiver = global == Some("arguments")
                || matches!(node.kind(), AstKind::ThisExpression(_) | AstKind::Super(_) | AstKind::NewTarget(_));
            if takes_receiver && receiver_of(parsed, node.id()) == own_receiver {
                receiver = Some(own_receiver);
            }
            let waits = matches!(node.kind(), AstKind::AwaitExpression(_) | AstKind::YieldExpression(_));
            if waits && function_of(parsed, node.id()) == own_function {
                suspends = Some(own_function);
            }
            knows_its_file |= tells_its_file(parsed, node.kind());
        }
        let variable = parsed.nodes().ancestor_kinds(top).find_map(|up| up.as_variable_declarator());
        let value = variable.and_then(|it| it.init.as_ref()).map(bare);
        Self {
            span: span.clone(),
            receiver,
            suspends,
            knows_its_file,
            is_member: value.is_some_and(|it| {
                it.is_member_expression() || matches!(it, Expression::ChainExpression(_)) || it.is_specific_id("eval")
            }),
            is_nameless: value.is_some_and(Expression::is_anonymous_function_definition),
            is_narrowed: !parsed.program.source_type.is_typescript()
                || value.is_some_and(|it| {
                    !dotted(it)[0].is_empty()
                        || it.is_literal()
                        || matches!(it, Expression::BinaryExpression(_) | Expression::UnaryExpression(_))
                }),
        }
    }

    /// The expression that the value replaces at `site`, which is one of `count`.
    fn reading(&self, parsed: &Parsed, site: &Span, count: usize) -> Outcome<Span> {
        let token = parsed.node_at(site);
        let parent = parsed.parent(token.id());
        let is_qualified = member_of(parent.kind()).is_some_and(|(.., name)| parsed.span(name) == *site);
        let node = if is_qualified { parent } else { token };
        let is_name = is_qualified || node.kind().as_identifier_reference().is_some_and(|it| parsed.is_value(it));
        require(is_name, "this is a type, a key or a text, where no value can stand")?;
        require(parsed.store_read_at(token.id()).is_none(), "this reads the store's value, and not the store")?;
        let in_template = parsed.component.is_some_and(|component| !component.in_script(site.start));
        require(!in_template, "this use is in a template")?;

        let (id, is_home) = (node.id(), site.path == self.span.path);
        let user = parsed.user(id).kind();
        let is_tag = matches!(
            user,
            AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_) | AstKind::JSXMemberExpression(_)
        );
        require(!is_tag, "JSX takes only a name as a tag")?;
        let is_changed = match user {
            AstKind::AssignmentExpression(it) => it.left.span() == node.kind().span(),
            AstKind::UnaryExpression(it) => it.operator.is_delete(),
            other => matches!(other, AstKind::UpdateExpression(_)),
        };
        require(!is_changed, "it is changed here")?;
        require(
            !parsed.nodes().ancestor_kinds(id).any(|up| up.as_with_statement().is_some()),
            "`with` may hide names here",
        )?;
        require(is_home || !self.knows_its_file, "the value depends on the file that it is in")?;
        require(
            self.receiver.is_none_or(|own| is_home && own == receiver_of(parsed, id)),
            "`this` and `arguments` are those of another function here",
        )?;
        require(
            self.suspends.is_none_or(|own| is_home && own == function_of(parsed, id)),
            "the value's `await` or `yield` would belong to another function here",
        )?;
        if parsed.is_callee(id) {
            require(is_qualified || !self.is_member, "the call would gain a `this`")?;
            require(!is_qualified, "the call would lose its `this`")?;
        }
        let reads_name =
            member_of(user).is_some_and(|(_, name, _)| name == "name") || user.as_new_expression().is_some();
        require(!self.is_nameless || !reads_name, "the value takes its `name` from the variable")?;
        let is_tested = match user {
            AstKind::IfStatement(_) | AstKind::LogicalExpression(_) | AstKind::SwitchStatement(_) => true,
            AstKind::ConditionalExpression(it) => it.test.span().contains_inclusive(node.kind().span()),
            AstKind::UnaryExpression(it) => it.operator.is_not() || it.operator.is_typeof(),
            AstKind::BinaryExpression(it) => it.operator.is_equality() || it.operator.is_relational(),
            _ => false,
        };
        require(
            self.is_narrowed || !is_tested || count == 1,
            "this test narrows the variable's type for its other uses, and would not narrow the value's",
        )?;
        Ok(parsed.span(node.kind().span()))
    }
}

/// Whether the node reads something like `__dirname`, or may have a relative specifier.
pub(super) fn tells_its_file(parsed: &Parsed, kind: AstKind) -> bool {
    let global = kind.as_identifier_reference().filter(|it| parsed.symbol_of(it).is_none());
    matches!(kind, AstKind::ImportMeta(_) | AstKind::ImportExpression(_))
        || global.is_some_and(|it| OF_THE_MODULE.contains(&it.name.as_str()))
}

fn receiver_of(parsed: &Parsed, node: NodeId) -> NodeId {
    parsed.this_scope(node).map_or(NodeId::ROOT, |scope| scope.id())
}

fn function_of(parsed: &Parsed, node: NodeId) -> NodeId {
    parsed.function_of(node).unwrap_or(NodeId::ROOT)
}
