//! A function, a method or an arrow, as the inliner needs to know it.

use std::ops::Range;

use heck::ToLowerCamelCase;
use oxc_ast::{
    AstKind,
    ast::{BindingPattern, Class, ClassElement, FormalParameters, TSAccessibility, TSTypeAnnotation},
};
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::{
    inline::{Callee, Formal, LocalName, Manner, ParameterUse, Renamable},
    placing::OuterName,
    signature::Slot,
    transform::{Obstacle, Outcome},
};
use regraft_plan::Span;

use super::steps::JsStepReader;
use crate::{
    semantic::project::{JsProject, factories_of},
    syntax::{
        Parsed,
        tree::{key_of, range},
    },
};

pub(super) fn read(project: &JsProject, parsed: &Parsed, name: &Span) -> Outcome<Callee> {
    let no_function = || Obstacle::new("it is not one function with a body, or is assigned again");
    let function = parsed.value_at(name).ok_or_else(no_function)?;
    let (list, result, top, is_async, is_generator) = match parsed.kind(function) {
        AstKind::Function(it) => {
            (&it.params, &it.return_type, it.body.as_ref().ok_or_else(no_function)?.node_id(), it.r#async, it.generator)
        }
        AstKind::ArrowFunctionExpression(it) => {
            let body = parsed.children(function).last().ok_or_else(no_function)?;
            (&it.params, &it.return_type, body.id(), it.r#async, false)
        }
        _ => return Err(no_function()),
    };
    let (reader, steps) = (JsCalleeReader { project, parsed, function, top }, JsStepReader { parsed, function });
    let holder = parsed.user(function);
    let is_held = matches!(
        holder.kind(),
        AstKind::MethodDefinition(_)
            | AstKind::ObjectProperty(_)
            | AstKind::VariableDeclarator(_)
            | AstKind::AssignmentExpression(_)
    );
    let item = if is_held { holder.id() } else { function };
    let is_long = |node: &&AstNode| {
        matches!(node.kind(), AstKind::TemplateLiteral(_) | AstKind::StringLiteral(_))
            && parsed.source(node.kind().span()).contains('\n')
    };
    let mut verbatim: Vec<Range<usize>> =
        parsed.subtree(function).filter(is_long).map(|it| range(it.kind().span())).collect();
    verbatim.dedup_by(|inner, outer| inner.start < outer.end);
    Ok(Callee {
        name: name.clone(),
        extent: parsed.span(parsed.item_span(item)),
        manner: match (is_async, is_generator) {
            (_, true) => Manner::Delegated,
            (true, false) => Manner::Awaited,
            (false, false) => Manner::Called,
        },
        parameters: reader.parameters(list),
        result_type: reader.annotation(result.as_deref()),
        body: steps.body(top),
        locals: reader.locals(list),
        outer_names: reader.outer_names(item),
        verbatim,
        returns: steps
            .returns_in(top)
            .iter()
            .map(|it| range(it.span).start..range(it.span).start + "return".len())
            .collect(),
        class_bound: reader.class_bound().map(|span| parsed.span(span)),
        obstacle: reader
            .obstacle()
            .or((is_async && is_generator).then(|| Obstacle::new("it is an asynchronous generator"))),
        is_stand_in: false,
    })
}

struct JsCalleeReader<'r, 'a> {
    project: &'r JsProject,
    parsed: &'r Parsed<'a>,
    function: NodeId,
    /// Its body.
    top: NodeId,
}

impl<'r, 'a> JsCalleeReader<'r, 'a> {
    fn is_own(&self, symbol: SymbolId) -> bool {
        let declaration = self.parsed.scoping().symbol_declaration(symbol);
        declaration != self.function
            && (self.function.index()..self.parsed.after(self.function)).contains(&declaration.index())
    }

    /// The nodes that see the function's own `this`, or for an arrow that of the code around it.
    fn with_its_this(&self) -> impl Iterator<Item = &'r AstNode<'a>> {
        let (parsed, scope_of) = (self.parsed, |node| self.parsed.this_scope(node).map(AstNode::id));
        let own = scope_of(self.top);
        parsed.subtree(self.function).skip(1).filter(move |node| scope_of(node.id()) == own)
    }

    fn class(&self) -> Option<&'a Class<'a>> {
        let method = self.parsed.parent(self.function);
        method.kind().as_method_definition()?;
        self.parsed.nodes().ancestor_kinds(method.id()).find_map(AstKind::as_class)
    }

    fn receiver(&self, list: &FormalParameters) -> Option<Formal> {
        let parsed = self.parsed;
        parsed.kind(self.function).as_function()?;
        let is_static = match parsed.user(self.function).kind() {
            AstKind::MethodDefinition(method) => method.r#static,
            _ => true,
        };
        let tokens: Vec<NodeId> =
            self.with_its_this().filter(|it| it.kind().as_this_expression().is_some()).map(AstNode::id).collect();
        // What is only kept in an object is called without it as often as with it.
        if tokens.is_empty() && self.class().is_none() {
            return None;
        }
        let class = self.class().and_then(|class| class.id.as_ref()).filter(|_| !is_static);
        let start = list.span.start as usize + 1;
        Some(Formal {
            name: class.map_or("owner".into(), |name| name.name.as_str().to_lower_camel_case()),
            slot: if is_static && self.class().is_some() { Slot::Implied } else { Slot::Instance },
            range: start..start,
            pattern: None,
            annotation: None,
            default: None,
            is_assigned: false,
            uses: self.uses(&tokens),
        })
    }

    fn parameters(&self, list: &FormalParameters<'a>) -> Vec<Formal> {
        let plain = list.items.iter().map(|item| Formal {
            range: range(item.span),
            annotation: self.annotation(item.type_annotation.as_deref()).filter(|_| !item.optional),
            default: item.initializer.as_ref().map(|it| range(it.span())),
            ..self.formal(&item.pattern, Slot::Positional)
        });
        let rest = list.rest.as_deref().map(|rest| Formal {
            range: range(rest.span),
            annotation: self.annotation(rest.type_annotation.as_deref()),
            ..self.formal(&rest.rest.argument, Slot::Rest)
        });
        self.receiver(list).into_iter().chain(plain).chain(rest).collect()
    }

    fn formal(&self, pattern: &BindingPattern<'a>, slot: Slot) -> Formal {
        let (scoping, symbol) = (self.parsed.scoping(), plain_symbol(pattern));
        let tokens: Vec<NodeId> =
            symbol.into_iter().flat_map(|it| scoping.get_resolved_references(it)).map(|it| it.node_id()).collect();
        Formal {
            name: self.parsed.source(pattern.span()).into(),
            slot,
            range: range(pattern.span()),
            pattern: symbol.is_none().then(|| range(pattern.span())),
            annotation: None,
            default: None,
            is_assigned: symbol.is_some_and(|symbol| scoping.symbol_is_mutated(symbol)),
            uses: self.uses(&tokens),
        }
    }

    fn uses(&self, tokens: &[NodeId]) -> Vec<ParameterUse> {
        let parsed = self.parsed;
        let describe = |(node, approach): (&NodeId, _)| {
            let (parent, is_type) = (parsed.parent(*node), parsed.slot(*node).is_none());
            let is_tag = matches!(
                parent.kind(),
                AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_) | AstKind::JSXMemberExpression(_)
            );
            let is_argument =
                matches!(parsed.parent(parent.id()).kind(), AstKind::CallExpression(_) | AstKind::NewExpression(_));
            ParameterUse {
                token: self.token(*node),
                approach,
                // A member that is called gets its object for `this`.
                takes_only_name: is_tag || is_type || parsed.is_callee(*node),
                spread: parent.kind().as_spread_element().filter(|_| is_argument).map(|it| range(it.span)),
            }
        };
        tokens.iter().zip(self.project.approaches(parsed, self.top, tokens)).map(describe).collect()
    }

    fn token(&self, node: NodeId) -> Renamable {
        let (parsed, own) = (self.parsed, range(self.parsed.kind(node).span()));
        let holder = parsed.nodes().ancestor_kinds(node).find(|up| up.as_assignment_pattern().is_none());
        let is_shorthand = holder.filter(|it| range(it.span()).start == own.start).is_some_and(|holder| match holder {
            AstKind::ObjectProperty(it) => it.shorthand,
            AstKind::BindingProperty(it) => it.shorthand,
            other => matches!(other, AstKind::AssignmentTargetPropertyIdentifier(_)),
        });
        Renamable { key_at: is_shorthand.then_some(own.start), range: own }
    }

    fn annotation(&self, written: Option<&TSTypeAnnotation<'a>>) -> Option<Range<usize>> {
        let is_generic = |node: &AstNode| match node.kind() {
            AstKind::IdentifierReference(name) => {
                self.parsed.symbol_of(name).is_some_and(|it| self.parsed.scoping().symbol_flags(it).is_type_parameter())
            }
            kind => matches!(kind, AstKind::TSThisType(_) | AstKind::TSTypePredicate(_)),
        };
        written
            .filter(|it| !self.parsed.subtree(it.node_id()).any(is_generic))
            .map(|it| range(it.type_annotation.span()))
    }

    fn locals(&self, list: &FormalParameters<'a>) -> Vec<LocalName> {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let patterns = list.items.iter().map(|it| &it.pattern).chain(list.rest.iter().map(|it| &it.rest.argument));
        let parameters: Vec<SymbolId> = patterns.filter_map(plain_symbol).collect();
        let mut found = Vec::new();
        for node in parsed.subtree(self.function) {
            let symbol = match node.kind() {
                AstKind::BindingIdentifier(name) => name.symbol_id.get(),
                AstKind::IdentifierReference(name) => parsed.symbol_of(name),
                _ => None,
            };
            let is_variable = |it: &SymbolId| {
                self.is_own(*it) && !parameters.contains(it) && !scoping.symbol_flags(*it).is_type_parameter()
            };
            let Some(symbol) = symbol.filter(is_variable) else { continue };
            let local = LocalName {
                name: scoping.symbol_name(symbol).into(),
                tokens: vec![self.token(node.id())],
                is_outermost: scoping.get_node_id(scoping.symbol_scope_id(symbol)) == self.function,
                can_be_renamed: !matches!(
                    parsed.kind(scoping.symbol_declaration(symbol)),
                    AstKind::Function(_) | AstKind::Class(_)
                ),
            };
            local.add_to(&mut found);
        }
        found
    }

    fn outer_names(&self, item: NodeId) -> Vec<OuterName> {
        let (parsed, factories) = (self.parsed, self.project.jsx_factories(self.parsed));
        let mut found = Vec::new();
        for node in parsed.subtree(item) {
            let name = node
                .kind()
                .as_identifier_reference()
                .filter(|name| !parsed.symbol_of(name).is_some_and(|it| self.is_own(it)));
            found.extend(name.map(|name| OuterName::at(parsed.span(name.span), !parsed.is_value(name))));
            let start = node.kind().span().start as usize;
            let unspelled = factories_of(node.kind(), &factories)
                .iter()
                .filter_map(|it| parsed.scoping().get_root_binding(it.as_str().into()));
            found.extend(unspelled.map(|it| OuterName {
                range: start..start,
                home: parsed.symbol_span(it),
                is_type: false,
            }));
        }
        found
    }

    fn class_bound(&self) -> Option<oxc_span::Span> {
        let is_hidden = |access: Option<TSAccessibility>| access.is_some_and(|it| it != TSAccessibility::Public);
        let mut hidden: Vec<&str> = Vec::new();
        for member in self.class().into_iter().flat_map(|class| &class.body.body) {
            hidden.extend(
                member.property_key().and_then(key_of).filter(|_| is_hidden(member.accessibility())).map(|it| it.0),
            );
            if let ClassElement::MethodDefinition(method) = member {
                let fields = method.value.params.items.iter().filter(|it| is_hidden(it.accessibility));
                hidden.extend(fields.map(|it| self.parsed.source(it.pattern.span())));
            }
        }
        let is_bound = |kind: &AstKind| match kind {
            AstKind::StaticMemberExpression(it) => hidden.contains(&it.property.name.as_str()),
            other => matches!(other, AstKind::Super(_) | AstKind::PrivateIdentifier(_)),
        };
        self.parsed.subtree(self.top).map(|it| it.kind()).find(is_bound).map(|it| it.span())
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let has_receiver = parsed.kind(self.function).as_function().is_some();
        let is_global = |kind: AstKind, word: &str| {
            kind.as_identifier_reference().is_some_and(|it| it.name == word && parsed.symbol_of(it).is_none())
        };
        let of_the_call = self.with_its_this().find_map(|node| {
            let reason = match node.kind() {
                AstKind::ThisExpression(_) if !has_receiver => "this is not the `this` of the caller",
                kind if is_global(kind, "arguments") || matches!(kind, AstKind::NewTarget(_)) => {
                    "this tells of the call itself"
                }
                _ => return None,
            };
            Some((node, reason))
        });
        let is_parameter_type = |it: SymbolId| {
            let is_inner = parsed.kind(self.top).span().contains_inclusive(scoping.symbol_span(it));
            scoping.symbol_flags(it).is_type_parameter() && self.is_own(it) && !is_inner
        };
        let in_body = parsed.subtree(self.top).find_map(|node| {
            let reason = match node.kind() {
                kind if is_global(kind, "eval") => "`eval` sees the variables around it",
                AstKind::VariableDeclaration(it) if it.kind.is_using() => "this is disposed of when the function ends",
                AstKind::IdentifierReference(it) if parsed.symbol_of(it).is_some_and(is_parameter_type) => {
                    "this names a type parameter"
                }
                AstKind::BindingIdentifier(it)
                    if it.symbol_id.get().is_some_and(|it| {
                        parsed.kind(scoping.symbol_declaration(it)).as_formal_parameter().is_some()
                            && !scoping.symbol_redeclarations(it).is_empty()
                    }) =>
                {
                    "this declares a parameter again"
                }
                _ => return None,
            };
            Some((node, reason))
        });
        let decorator =
            parsed.children(parsed.parent(self.function).id()).find(|it| it.kind().as_decorator().is_some());
        let decorated = decorator.map(|it| (it, "it is decorated, so a call may do more than run its body"));
        decorated
            .or(of_the_call)
            .or(in_body)
            .map(|(node, reason)| Obstacle::at(parsed.span(node.kind().span()), reason))
    }
}

fn plain_symbol(pattern: &BindingPattern) -> Option<SymbolId> {
    if let BindingPattern::BindingIdentifier(name) = pattern { name.symbol_id.get() } else { None }
}
