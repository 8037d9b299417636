//! Where a call stands, and what the body must not rely on there.

use oxc_ast::{
    AstKind,
    ast::{AssignmentTarget, Expression},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_model::{
    inline::{Anchor, AnchorKind, Assigning, CallSite, Callee, Manner, Purpose, SiteUse, Unpacked},
    signature::{Call, Receiver, Slot},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{RelPath, Result, Span};

use super::{
    steps::{JsStepReader, unpacked},
    variable::tells_its_file,
};
use crate::{
    semantic::{
        modules::{ImportKind, ResolvedTarget},
        project::JsProject,
        strictness::is_strict,
    },
    syntax::{
        Parsed, is_typed,
        tree::{bare, member_of, range},
    },
};

pub(super) fn sites(project: &JsProject, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
    let (home, path) = (&callee.name.path, &calls[0].site.path);
    let mut needs = project.parse(home, |parsed| BodyNeeds::read(project, parsed, callee, path))?;
    if let Some(mock) = if home == path { None } else { mock_of(project, home)? } {
        needs.obstacle = Some(Obstacle::at(mock, "this replaces the function's module in a test"));
    }
    project.parse(path, |parsed| {
        let reader = JsSiteReader { project, parsed, callee, needs: &needs };
        calls.iter().map(|call| reader.site(call)).collect()
    })
}

fn mock_of(project: &JsProject, module: &RelPath) -> Result<Option<Span>> {
    if let Some(known) = project.mocks.get(module) {
        return Ok(known);
    }
    let found = find_mock(project, module)?;
    Ok(project.mocks.get_or(module, || found))
}

fn find_mock(project: &JsProject, module: &RelPath) -> Result<Option<Span>> {
    for importer in project.importers(module)? {
        let table = project.module(&importer)?;
        let mut named = table.imports.iter().filter(|import| import.kind == ImportKind::Named);
        if let Some(mock) =
            named.find(|it| project.resolve(&importer, &it.specifier) == ResolvedTarget::File(module.clone()))
        {
            return Ok(Some(mock.span.clone()));
        }
    }
    Ok(None)
}

/// What a body asks of the places where it is written.
#[derive(Default)]
struct BodyNeeds {
    /// Why it cannot be written in the calls' file.
    obstacle: Option<Obstacle>,
    /// The start of its class.
    class: Option<u32>,
    has_super: bool,
    /// A `var` of it keeps its value from one round of a loop to the next, or a closure shares it.
    has_lasting_var: bool,
    /// It awaits, and returns nothing that could be a promise. So the `await` of its call adds nothing.
    awaits_for_itself: bool,
    returns_no_value: bool,
    /// Its one result is an object or an array, whose parts get their types from the declared result.
    returns_literal: bool,
}

impl BodyNeeds {
    fn read(project: &JsProject, parsed: &Parsed, callee: &Callee, user: &RelPath) -> Self {
        let Some(function) = parsed.value_at(&callee.name) else { return Self::default() };
        let body = || parsed.subtree(function).filter(|it| callee.body.range.contains(&range(it.kind().span()).start));
        let is_own = |node: &&AstNode| parsed.function_of(node.id()) == Some(function);
        let returns = JsStepReader { parsed, function }.returns_in(function);
        let expression = parsed.kind(function).as_arrow_function_expression().and_then(|it| it.get_expression());
        let mut results = returns.iter().filter_map(|it| it.argument.as_ref()).chain(expression).peekable();
        let returns_literal = matches!(
            results.clone().map(bare).collect::<Vec<_>>()[..],
            [Expression::ObjectExpression(_) | Expression::ArrayExpression(_)]
        );
        let has_closure = body().any(|it| it.kind().is_function_like());
        let mut variables = body().filter(is_own).filter_map(|it| it.kind().as_variable_declaration());
        let is_commonjs = project.module_of(parsed).is_commonjs;
        let is_changing = |node: &AstNode| {
            let name = node.kind().as_identifier_reference().filter(|it| parsed.is_write(it) || is_commonjs);
            let symbol = name.and_then(|name| parsed.symbol_of(name));
            symbol.is_some_and(|it| {
                parsed.scoping().symbol_is_mutated(it) && !callee.extent.contains(&parsed.symbol_span(it))
            })
        };
        let is_type = |node: &AstNode| {
            matches!(
                node.kind(),
                AstKind::TSTypeAnnotation(_)
                    | AstKind::TSAsExpression(_)
                    | AstKind::TSNonNullExpression(_)
                    | AstKind::TSSatisfiesExpression(_)
                    | AstKind::TSTypeParameterInstantiation(_)
            )
        };
        let obstacle = body().filter(|_| user != parsed.path).find_map(|node| {
            let reason = match node.kind() {
                kind if tells_its_file(parsed, kind) => "this depends on the file that it is in",
                _ if is_changing(node) => "only its own module can assign this variable, or see it change",
                _ if is_type(node) && !is_typed(user) => "JavaScript cannot hold this type",
                _ => return None,
            };
            Some(Obstacle::at(parsed.span(node.kind().span()), reason))
        });
        let has_jsx = || body().any(|it| matches!(it.kind(), AstKind::JSXElement(_) | AstKind::JSXFragment(_)));
        let obstacle = obstacle.or_else(|| {
            let is_foreign = user != parsed.path && has_jsx() && !project.compiles_jsx(user).unwrap_or_default();
            is_foreign.then(|| Obstacle::new("the project keeps JSX out of files like this one"))
        });
        let obstacle = obstacle.or_else(|| {
            let is_same_mode = user == parsed.path || project.parse(user, is_strict).ok()? == is_strict(parsed);
            let (at, reason) = if is_same_mode { None } else { project.tie_to_mode(parsed, body()).ok()? }?;
            Some(Obstacle::at(at, format!("only one of the two files is strict, and {reason}")))
        });
        Self {
            obstacle,
            class: parsed.nodes().ancestor_kinds(function).find_map(AstKind::as_class).map(|it| it.span.start),
            has_super: body().any(|it| matches!(it.kind(), AstKind::Super(_))),
            has_lasting_var: variables.any(|it| {
                it.kind.is_var()
                    && (has_closure
                        || it.declarations.iter().any(|it| it.init.is_none())
                        || !matches!(
                            parsed.parent(it.node_id()).kind(),
                            AstKind::FunctionBody(_) | AstKind::ForStatement(_)
                        ))
            }),
            returns_literal,
            returns_no_value: results.peek().is_none(),
            awaits_for_itself: body().filter(is_own).any(|it| it.kind().as_await_expression().is_some())
                && results.all(|it| is_settled(parsed, it)),
        }
    }
}

/// Whether `value` is certain to be no promise.
fn is_settled<'a>(parsed: &Parsed<'a>, value: &Expression<'a>) -> bool {
    let node = parsed.kind(parsed.node_of(value));
    let constant = node.as_identifier_reference().and_then(|name| parsed.constant(parsed.symbol_of(name)?));
    let kind = constant.map_or(node, |value| parsed.kind(parsed.node_of(value)));
    kind.is_literal()
        || matches!(
            kind,
            AstKind::ArrayExpression(_)
                | AstKind::AwaitExpression(_)
                | AstKind::BinaryExpression(_)
                | AstKind::ObjectExpression(_)
                | AstKind::TemplateLiteral(_)
                | AstKind::UnaryExpression(_)
        )
}

struct JsSiteReader<'r, 'a> {
    project: &'r JsProject,
    parsed: &'r Parsed<'a>,
    callee: &'r Callee,
    needs: &'r BodyNeeds,
}

impl<'a> JsSiteReader<'_, 'a> {
    fn site(&self, call: &Call) -> Outcome<CallSite> {
        let parsed = self.parsed;
        self.needs.obstacle.clone().map_or(Ok(()), Err)?;
        require(parsed.component.is_none_or(|it| it.in_script(call.site.start)), "this call is in a template")?;
        let first = call.arguments.first().map(|it| &parsed.program.source_text[it.range.clone()]);
        let passes_own_this =
            first == Some("this") && self.callee.receiver().is_some_and(|it| it.slot == Slot::Instance);
        require(call.receiver != Receiver::First || passes_own_this, "`call` gives the function another `this`")?;
        let mut around = parsed.nodes().ancestors(parsed.node_at(&call.site).id());
        let node = around.find(|up| range(up.kind().span()).end == call.inside.end + 1);
        let (node, function) = match node.map(|node| (node.id(), node.kind())) {
            Some((node, AstKind::CallExpression(it))) => (node, &it.callee),
            Some((node, AstKind::NewExpression(it))) if self.callee.is_stand_in => (node, &it.callee),
            _ => return Err(Obstacle::new("this does not simply call it")),
        };
        let is_optional = parsed.source(parsed.kind(node).span())
            [..call.inside.start - range(parsed.kind(node).span()).start]
            .contains("?.");
        require(!is_optional, "this call is skipped where a value is missing")?;
        let receiver = function.without_parentheses().as_member_expression().map(|member| member.object());
        let receiver = receiver.filter(|_| call.receiver != Receiver::First);
        self.check_class(node, receiver)?;
        let whole = self.whole(node)?;
        let statement = self.statement(whole);
        let purpose = statement.as_ref().map_or(Purpose::Operand, |(top, kind)| self.purpose(*top, *kind, whole));
        let is_last = statement.as_ref().is_ok_and(|(top, _)| self.ends_function(*top));
        let function = parsed.function_of(whole).unwrap_or(NodeId::ROOT);
        let is_inferred = matches!(
            &purpose,
            Purpose::Assigned { variables, manner: Assigning::Declares, .. } if variables.iter().all(|it| it.key.is_empty())
        );
        let keeps_type =
            self.callee.manner == Manner::Called && self.callee.result_type.is_some() && is_typed(parsed.path);
        Ok(CallSite {
            whole: parsed.span(parsed.kind(whole).span()),
            receiver: receiver.map(|it| parsed.span(it.span())),
            keeps_returns: match purpose {
                Purpose::Returned { .. } => true,
                Purpose::Discarded => is_last && self.needs.returns_no_value,
                _ => false,
            },
            purpose,
            anchor: statement.map(|(top, kind)| Anchor {
                range: if kind == AnchorKind::FunctionResult {
                    range(parsed.kind(top).span())
                } else {
                    parsed.own_range(top)
                },
                kind,
                approach: self.project.approaches(parsed, top, &[whole]).remove(0),
            }),
            scope: range(parsed.kind(function).span()),
            binds_result: is_inferred && keeps_type && self.needs.returns_literal,
            result_annotation: None,
            changes_result: false,
            edits: Vec::new(),
        })
    }

    fn check_class(&self, call: NodeId, receiver: Option<&Expression>) -> Outcome<()> {
        let parsed = self.parsed;
        require(!receiver.is_some_and(Expression::is_super), "`super` is not the object that the method gets")?;
        let Some(bound) = &self.callee.class_bound else { return Ok(()) };
        let mut classes = parsed.nodes().ancestor_kinds(call).filter_map(AstKind::as_class);
        let is_inside =
            *parsed.path == self.callee.name.path && classes.next().map(|it| it.span.start) == self.needs.class;
        match is_inside && (!self.needs.has_super || matches!(receiver, Some(Expression::ThisExpression(_)))) {
            true => Ok(()),
            false => Err(Obstacle::at(bound.clone(), "this works only in a method of its own class")),
        }
    }

    /// The call, or the `await` or `yield*` around it where that goes too.
    fn whole(&self, call: NodeId) -> Outcome<NodeId> {
        let user = self.parsed.user(call);
        match (self.callee.manner, user.kind()) {
            (Manner::Called, _) => Ok(call),
            (Manner::Awaited, AstKind::AwaitExpression(_)) => {
                Ok(if self.needs.awaits_for_itself { user.id() } else { call })
            }
            (Manner::Delegated, AstKind::YieldExpression(it)) if it.delegate => {
                let caller = self.parsed.function_of(call).and_then(|it| self.parsed.kind(it).as_function());
                require(caller.is_some_and(|it| !it.r#async), "an asynchronous generator awaits what it yields")
                    .map(|()| user.id())
            }
            (Manner::Awaited, _) => {
                Err(Obstacle::new("the call is not awaited at once, so it gives a promise and never throws"))
            }
            (Manner::Delegated, _) => Err(Obstacle::new("a generator's body runs here only under `yield*`")),
        }
    }

    /// The statement that holds `whole`, or the expression that is the body of its function.
    fn statement(&self, whole: NodeId) -> Outcome<(NodeId, AnchorKind)> {
        let parsed = self.parsed;
        require(
            !self.needs.has_lasting_var || !parsed.in_loop(whole),
            "its `var` would last from one round of this loop to the next",
        )?;
        let mut node = whole;
        loop {
            let (own, parent) = (parsed.kind(node), parsed.parent(node));
            let is_statement = match own {
                AstKind::VariableDeclaration(_) => !parent.kind().is_iteration_statement(),
                other => other.is_statement(),
            };
            match parent.kind() {
                AstKind::Program(_)
                | AstKind::BlockStatement(_)
                | AstKind::FunctionBody(_)
                | AstKind::StaticBlock(_)
                | AstKind::TSModuleBlock(_) => {
                    return Ok((node, AnchorKind::InBlock));
                }
                AstKind::SwitchCase(_) if is_statement => return Ok((node, AnchorKind::InBlock)),
                AstKind::ArrowFunctionExpression(it) if it.body.span() == own.span() => {
                    return Ok((node, AnchorKind::FunctionResult));
                }
                AstKind::LabeledStatement(_) | AstKind::ExportDeclaration(_) => {}
                AstKind::VariableDeclaration(it) => {
                    require(
                        it.declarations[0].span == own.span(),
                        "they cannot come between the variables of one declaration",
                    )?;
                }
                kind if kind.is_function_like() || kind.as_class().is_some() => {
                    return Err(Obstacle::new("no statement can stand here"));
                }
                _ if is_statement => return Ok((node, AnchorKind::Unbraced)),
                _ => {}
            }
            node = parent.id();
        }
    }

    fn ends_function(&self, statement: NodeId) -> bool {
        let body = self.parsed.parent(statement).kind().as_function_body();
        body.and_then(|body| body.statements.last()).is_some_and(|last| last.node_id() == statement)
    }

    fn purpose(&self, top: NodeId, kind: AnchorKind, whole: NodeId) -> Purpose {
        let parsed = self.parsed;
        let is_whole = |value: &Expression| value.without_parentheses().node_id() == whole;
        match parsed.kind(top) {
            _ if kind == AnchorKind::FunctionResult => {
                let arrow = parsed.parent(top).kind().as_arrow_function_expression();
                let is_result = arrow.and_then(|it| it.get_expression()).is_some_and(is_whole);
                if is_result { Purpose::Returned { is_last: true } } else { Purpose::Operand }
            }
            AstKind::ReturnStatement(it) if it.argument.as_ref().is_some_and(is_whole) => {
                Purpose::Returned { is_last: self.ends_function(top) }
            }
            AstKind::ExpressionStatement(it) if is_whole(&it.expression) => Purpose::Discarded,
            AstKind::ExpressionStatement(it)
                if let Expression::AssignmentExpression(assignment) = &it.expression
                    && let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left
                    && assignment.operator.is_assign()
                    && is_whole(&assignment.right) =>
            {
                let home = parsed.function_of(top);
                let is_private = parsed.symbol_of(name).is_some_and(|symbol| {
                    let nodes = parsed.scoping().get_resolved_references(symbol).map(|it| it.node_id());
                    nodes.chain([parsed.scoping().symbol_declaration(symbol)]).all(|it| parsed.function_of(it) == home)
                });
                let is_handled = parsed.nodes().ancestor_kinds(top).any(|up| up.as_try_statement().is_some());
                let variables = vec![Unpacked { key: String::new(), range: range(name.span), is_mutable: true }];
                Purpose::Assigned {
                    variables,
                    manner: Assigning::Overwrites,
                    are_unwatched: home.is_some() && is_private && !is_handled,
                }
            }
            AstKind::VariableDeclaration(it)
                if let [only] = &it.declarations[..]
                    && only.type_annotation.is_none()
                    && (it.kind.is_lexical() && !it.kind.is_using())
                    && only.init.as_ref().is_some_and(is_whole)
                    && let Some(variables) = unpacked(&only.id, !it.kind.is_const()) =>
            {
                Purpose::Assigned { variables, manner: Assigning::Declares, are_unwatched: true }
            }
            _ => Purpose::Operand,
        }
    }
}

pub(super) fn reference(parsed: &Parsed, site: &Span) -> SiteUse {
    let token = parsed.node_at(site);
    let parent = parsed.parent(token.id());
    let member = member_of(parent.kind()).filter(|(.., name)| parsed.span(*name) == *site);
    let read = |node: &AstNode, receiver: Option<oxc_span::Span>, is_type| match parsed.assigned_to(node.id()) {
        Some(_) if parsed.becomes_exports(node.id()) => SiteUse::Other,
        Some(_) => SiteUse::Replaces,
        None => SiteUse::Read {
            whole: parsed.span(node.kind().span()),
            receiver: receiver.map(|it| parsed.span(it)),
            is_type,
        },
    };
    match (token.kind(), parent.kind(), member) {
        (_, _, Some((object, ..))) => read(parent, Some(object.span()), false),
        (AstKind::IdentifierReference(name), ..) => read(token, None, !parsed.is_value(name)),
        (AstKind::IdentifierName(_), AstKind::TSQualifiedName(it), _) => read(parent, Some(it.left.span()), true),
        (AstKind::StringLiteral(_), AstKind::CallExpression(_), _) => SiteUse::Replaces,
        (AstKind::IdentifierName(_), AstKind::ObjectProperty(_), _) => SiteUse::Replaces,
        _ => SiteUse::Other,
    }
}
