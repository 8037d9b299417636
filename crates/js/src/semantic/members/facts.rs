//! What syntax says of each site that names a member, and how to put it to TypeScript.

use std::collections::{BTreeSet, HashMap};

use oxc_ast::{
    AstKind,
    ast::{Expression, JSXElementName, TSAccessibility, TSType},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::Role;
use regraft_plan::{Result, Span};

use super::{
    flow::{handed_over, read_by_built_ins},
    instances::is_library_instance,
    libraries::is_declarations,
};
use crate::{
    knowledge::{GLOBAL, JsBehaviour, JsQualifiedName},
    semantic::{
        bind::JsToken,
        modules::{
            ResolvedTarget,
            reflection::{LookupSubject, expected, subject, takes_name},
        },
        owner::{Base, Owner, Owners},
        project::{JsProject, Reached},
        server::ServerQuestion,
    },
    syntax::{
        Parsed,
        component::PASSING,
        tree::{argument, bare, callee_name, dotted, member_of},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AccessForm {
    /// In a class, an interface, an enum, a namespace or a type, or assigned to `this` or to a prototype.
    Declared {
        optional: bool,
    },
    /// In the type of a cast, which says nothing of where the member comes from.
    Asserted,
    /// A key of an object literal, or an attribute in JSX.
    Literal,
    /// A key of a literal that a test compares a value with.
    Expected,
    /// Assigned to some other value.
    Written,
    Read,
    /// In JSDoc or in a type, where a name that does not resolve is only text.
    Quoted,
}

/// Where a receiver comes from, or where a literal goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ReceiverSource {
    Project,
    /// What a library's function returns or is given, or parsed data.
    Foreign,
    /// A library's module or a built-in itself.
    Library,
}

#[derive(Clone, Debug)]
pub(super) struct MemberFact {
    /// The index of its site.
    pub site: usize,
    pub form: AccessForm,
    pub owner: Option<Owner>,
    pub source: ReceiverSource,
    pub question: ServerQuestion,
    /// It is declared `private` or `protected`.
    pub hidden: bool,
    /// It is declared in an enum, which no object can stand in for.
    pub in_enum: bool,
    /// It is a method or an optional member of a type, which only describes what something else has.
    pub is_expectation: bool,
    /// Its literal leaves the program as data.
    pub is_sent: bool,
    /// Where a library that has no types is given the variable that holds its literal.
    pub handed_at: Option<Span>,
    /// Whether its literal, or the variable that holds that, is an argument of any call.
    pub is_argument: bool,
    /// Set by the engine: whether types tie it to any declaration but itself.
    pub typed: bool,
}

#[derive(Default)]
pub(crate) struct Facts {
    pub(super) members: Vec<MemberFact>,
    /// The names that are declared or used on each owner.
    pub shapes: HashMap<Owner, BTreeSet<String>>,
    pub(super) bases: Vec<(Owner, Base)>,
    pub(super) handed_over: Vec<(Owner, Span)>,
    /// The objects from which a built-in reads the member.
    pub(super) read_by_built_ins: Vec<Owner>,
}

impl Facts {
    /// `tokens` are those of this file, and the first has the index `first`.
    pub fn read(project: &JsProject, parsed: &Parsed, name: &str, first: usize, tokens: &[JsToken]) -> Result<Self> {
        let owners = Owners::new(project, parsed);
        let reader = FactReader { project, parsed, owners, name };
        let members =
            tokens.iter().zip(first..).filter_map(|(token, site)| Some(reader.fact(site, token, token.member?)));
        Ok(Self {
            members: members.collect(),
            shapes: owners.shapes(),
            bases: owners.bases()?,
            handed_over: handed_over(parsed, owners),
            read_by_built_ins: read_by_built_ins(parsed, owners, name),
        })
    }

    /// The sites that give a member a value or a declaration.
    pub fn makers(&self) -> impl Iterator<Item = usize> {
        let makes = |fact: &&MemberFact| {
            matches!(fact.form, AccessForm::Declared { .. } | AccessForm::Literal | AccessForm::Written)
        };
        self.members.iter().filter(makes).map(|fact| fact.site)
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.members.extend(other.members);
        self.bases.extend(other.bases);
        self.handed_over.extend(other.handed_over);
        self.read_by_built_ins.extend(other.read_by_built_ins);
        other.shapes.into_iter().for_each(|(owner, names)| self.shapes.entry(owner).or_default().extend(names));
        self
    }
}

struct FactReader<'p, 'a> {
    project: &'p JsProject,
    parsed: &'p Parsed<'a>,
    owners: Owners<'p, 'a>,
    name: &'p str,
}

impl<'a> FactReader<'_, 'a> {
    fn fact(&self, site: usize, token: &JsToken, node: NodeId) -> MemberFact {
        let (parsed, kind) = (self.parsed, self.parsed.kind(node));
        let mut fact = MemberFact {
            site,
            form: AccessForm::Read,
            owner: self.owners.of_member(node).map(|(owner, _)| owner),
            source: ReceiverSource::Project,
            question: ServerQuestion::at(&token.span),
            hidden: is_hidden(kind),
            in_enum: kind.as_ts_enum_member().is_some(),
            is_expectation: is_expectation(kind),
            is_sent: false,
            handed_at: None,
            is_argument: false,
            typed: false,
        };
        if token.value.is_some() && token.label.is_some() && token.shorthand.is_none() {
            // At a shorthand TypeScript answers for the variable too.
            fact.question.additions.push((token.span.end, format!(": {}", self.name)));
        }
        match kind {
            _ if token.role == Role::Prose => fact.form = AccessForm::Quoted,
            _ if token.is_offered => fact.form = AccessForm::Declared { optional: true },
            AstKind::StringLiteral(_) | AstKind::TemplateLiteral(_) => self.looked_up(&mut fact, node),
            AstKind::StaticMemberExpression(_) | AstKind::ComputedMemberExpression(_) => self.access(&mut fact, node),
            AstKind::ObjectProperty(_) => self.literal(&mut fact, parsed.parent(node).id()),
            AstKind::JSXAttribute(_) => {
                (fact.form, fact.source) = (AccessForm::Literal, self.element(parsed.parent(node).id()))
            }
            AstKind::BindingProperty(_) => fact.source = self.source(parsed.parent(node).id()),
            AstKind::IdentifierReference(_) | AstKind::TSQualifiedName(_) => fact.form = AccessForm::Quoted,
            AstKind::TSPropertySignature(_) | AstKind::TSMethodSignature(_) if is_in_cast(parsed, node) => {
                fact.form = AccessForm::Asserted
            }
            AstKind::TSPropertySignature(member) => fact.form = AccessForm::Declared { optional: member.optional },
            AstKind::TSMethodSignature(member) => fact.form = AccessForm::Declared { optional: member.optional },
            AstKind::PropertyDefinition(member) => fact.form = AccessForm::Declared { optional: member.optional },
            _ if token.role == Role::Definition => fact.form = AccessForm::Declared { optional: false },
            _ => {}
        }
        fact
    }

    fn access(&self, fact: &mut MemberFact, node: NodeId) {
        let parsed = self.parsed;
        let Some((receiver, _, token)) = member_of(parsed.kind(node)) else { return };
        fact.source = self.source(parsed.node_of(receiver));
        if parsed.assigned_to(node).is_some() {
            let on_class =
                (parsed.is_this(receiver) || dotted(receiver).last() == Some(&"prototype")) && fact.owner.is_some();
            let declares = on_class && !parsed.program.source_type.is_typescript();
            fact.form = if declares { AccessForm::Declared { optional: false } } else { AccessForm::Written };
        }
        if let Expression::ParenthesizedExpression(inner) = receiver
            && let Expression::TSAsExpression(cast) = &inner.expression
            && matches!(cast.type_annotation, TSType::TSAnyKeyword(_))
        {
            let value = parsed.source(bare(receiver).span());
            fact.question.ask_in(cast.span.start as usize, &format!("({value})."), &format!("{}, ", self.name));
        } else if parsed.kind(node).span().end == token.end && self.is_called(node) {
            // At a callee TypeScript answers with the signature that is called, which may be anywhere.
            fact.question.additions.push((token.end as usize, "!".into()));
        }
    }

    fn is_called(&self, node: NodeId) -> bool {
        let span = self.parsed.kind(node).span();
        match self.parsed.parent(node).kind() {
            AstKind::CallExpression(call) => call.callee.span() == span,
            AstKind::NewExpression(call) => call.callee.span() == span,
            AstKind::TaggedTemplateExpression(_) | AstKind::Decorator(_) => true,
            _ => false,
        }
    }

    /// TypeScript does not resolve such a string, so it is shown an access of the member beside it.
    fn looked_up(&self, fact: &mut MemberFact, string: NodeId) {
        let (parsed, name) = (self.parsed, self.name);
        let span = parsed.kind(string).span();
        match subject(parsed, string) {
            Some(LookupSubject::Value(value)) => {
                (fact.owner, fact.source) = (self.owners.of_value(value), self.source(parsed.node_of(value)));
                let call = parsed.user(string).kind().as_call_expression();
                if call.is_some_and(|call| takes_name(parsed, call, JsBehaviour::Defines)) {
                    let declares = fact.owner.as_ref().is_some_and(Owner::is_instance)
                        && !parsed.program.source_type.is_typescript();
                    fact.form = if declares { AccessForm::Declared { optional: false } } else { AccessForm::Written };
                }
                let value = parsed.source(bare(value).span());
                fact.question.ask_in(span.start as usize, &format!("(({value})."), &format!("{name}, "));
            }
            Some(LookupSubject::Type(object)) => {
                fact.form = AccessForm::Quoted;
                let object = parsed.source(object.span());
                fact.question.ask_in(span.start as usize, &format!("(never & ({object})[\""), &format!("{name}\"] | "));
            }
            None => return,
        }
        fact.question.additions.push((span.end as usize, ")".into()));
    }

    fn literal(&self, fact: &mut MemberFact, object: NodeId) {
        fact.form = AccessForm::Literal;
        if fact.owner.as_ref().is_some_and(Owner::is_instance) && !self.parsed.program.source_type.is_typescript() {
            fact.form = AccessForm::Declared { optional: false };
        } else if compared_with(self.parsed, object).is_some() {
            fact.form = AccessForm::Expected;
        } else if let Some(callee) = callee_given(self.parsed, outermost_literal(self.parsed, object)) {
            let is_nested = outermost_literal(self.parsed, object) != object;
            let has = |behaviour| {
                self.project.name_at(self.parsed, self.parsed.node_of(callee)).is_some_and(|it| it.has(behaviour))
            };
            let is_handed_back = has(JsBehaviour::Keeps) || is_nested && has(JsBehaviour::KeepsOptions);
            fact.is_argument = !only_builds(callee) && !is_handed_back;
            if fact.is_argument && self.source(self.parsed.node_of(callee)) != ReceiverSource::Project {
                (fact.source, fact.is_sent) = (ReceiverSource::Foreign, has(JsBehaviour::Crosses));
            }
        } else {
            let callees = self.callees_given_variable(outermost_literal(self.parsed, object));
            fact.is_argument = callees.iter().any(|(_, callee)| !only_builds(callee));
            let handed = callees.iter().find(|(_, callee)| self.is_blind_library(callee));
            fact.handed_at = handed.map(|(argument, _)| self.parsed.span(self.parsed.kind(*argument).span()));
        }
    }

    /// The arguments that name the variable which holds `literal`, each with the function that it is given to.
    fn callees_given_variable(&self, literal: NodeId) -> Vec<(NodeId, &'a Expression<'a>)> {
        let parsed = self.parsed;
        let variable = parsed.user(literal).kind().as_variable_declarator();
        let symbol = variable.and_then(|it| it.id.get_binding_identifier()?.symbol_id.get());
        let uses =
            symbol.into_iter().flat_map(|it| parsed.scoping().get_resolved_references(it)).map(|it| it.node_id());
        uses.filter_map(|node| Some((node, callee_given(parsed, outermost_literal(parsed, node))?))).collect()
    }

    /// Whether `callee` is a library's, and nothing tells what it reads.
    fn is_blind_library(&self, callee: &Expression<'a>) -> bool {
        let name = self.project.name_at(self.parsed, self.parsed.node_of(callee));
        let Some(name) = name.filter(|it| !matches!(it.module.as_str(), "" | GLOBAL)) else { return false };
        let target = self.project.resolve(self.parsed.path, &name.module);
        let has_types = matches!(target, ResolvedTarget::Library(Some(file)) if is_declarations(&file));
        let is_for_tests = JsQualifiedName::exported(&name.module, &[]).has(JsBehaviour::RunsTests);
        !has_types && !is_for_tests && name.behaviours().all(|it| it == JsBehaviour::LoadsQuietly)
    }

    /// Who reads the attributes of a JSX element.
    fn element(&self, opening: NodeId) -> ReceiverSource {
        match self.parsed.kind(opening).as_jsx_opening_element().map(|element| &element.name) {
            Some(JSXElementName::Identifier(_) | JSXElementName::NamespacedName(_)) => ReceiverSource::Library,
            Some(component) if self.source(component.node_id()) != ReceiverSource::Project => ReceiverSource::Foreign,
            _ => ReceiverSource::Project,
        }
    }

    fn source(&self, value: NodeId) -> ReceiverSource {
        let parsed = self.parsed;
        let reach = |route| self.project.follow(parsed.path, &route).ok();
        let is_library = |route: Option<_>| matches!(route.and_then(reach), Some(Reached::Library(_)));
        let origin = parsed.source_of_value(value);
        if is_library(parsed.route_at(value)) || is_library_instance(self.project, parsed, value) {
            return ReceiverSource::Library;
        }
        if origin.as_call_expression().is_some_and(|call| callee_name(call) == "json") {
            return ReceiverSource::Foreign;
        }
        if origin.as_call_expression().is_some_and(|call| parsed.behaves(&call.callee, JsBehaviour::Keeps)) {
            return ReceiverSource::Project;
        }
        let Some(start) = self.owners.start_of(value) else { return ReceiverSource::Project };
        match parsed.symbol_of(start) {
            Some(symbol) if is_library(parsed.symbol_route(symbol)) => ReceiverSource::Foreign,
            Some(_) => ReceiverSource::Project,
            None if origin.span() == start.span && start.name.starts_with(char::is_uppercase) => {
                ReceiverSource::Library
            }
            None if PASSING.contains(&start.name.as_str()) => ReceiverSource::Project,
            None => match start.name.as_str() {
                "console" | "process" | "document" | "navigator" | "performance" => ReceiverSource::Library,
                "Object" | "Promise" | "Array" | "Reflect" | "require" | "module" | "exports" | "arguments" => {
                    ReceiverSource::Project
                }
                _ => ReceiverSource::Foreign,
            },
        }
    }
}

/// Whether `callee` only puts what it is given into another value.
fn only_builds(callee: &Expression) -> bool {
    matches!(dotted(callee)[..], ["Object" | "Promise", ..] | ["Map" | "Set" | "WeakMap"])
}

fn is_hidden(member: AstKind) -> bool {
    let accessibility = match member {
        AstKind::MethodDefinition(member) => member.accessibility,
        AstKind::PropertyDefinition(member) => member.accessibility,
        AstKind::FormalParameter(member) => member.accessibility,
        _ => None,
    };
    accessibility.is_some_and(|accessibility| accessibility != TSAccessibility::Public)
}

fn is_expectation(member: AstKind) -> bool {
    match member {
        AstKind::TSMethodSignature(_) => true,
        AstKind::TSPropertySignature(it) => {
            it.optional
                || it.type_annotation.as_ref().is_some_and(|it| matches!(it.type_annotation, TSType::TSFunctionType(_)))
        }
        _ => false,
    }
}

fn is_in_cast(parsed: &Parsed, member: NodeId) -> bool {
    let is_type = |kind: &AstKind| {
        matches!(kind, AstKind::TSTypeLiteral(_) | AstKind::TSIntersectionType(_) | AstKind::TSUnionType(_))
    };
    parsed.nodes().ancestor_kinds(member).find(|up| !is_type(up)).is_some_and(|up| up.as_ts_as_expression().is_some())
}

/// The function or the class of the call or the `new` that takes the value at `node`.
fn callee_given<'a>(parsed: &Parsed<'a>, node: NodeId) -> Option<&'a Expression<'a>> {
    match parsed.user(node).kind() {
        AstKind::CallExpression(call) => Some(&call.callee),
        AstKind::NewExpression(new) => Some(&new.callee),
        _ => None,
    }
}

fn outermost_literal(parsed: &Parsed, mut node: NodeId) -> NodeId {
    loop {
        let user = parsed.user(node);
        match user.kind() {
            AstKind::ObjectProperty(_)
            | AstKind::ObjectExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::SpreadElement(_) => node = user.id(),
            AstKind::CallExpression(call) if callee_name(call).ends_with("Containing") => node = user.id(),
            _ => return node,
        }
    }
}

/// The value that an assertion compares the literal at `object` with.
pub(crate) fn compared_with<'a>(parsed: &Parsed<'a>, object: NodeId) -> Option<&'a Expression<'a>> {
    let literal = outermost_literal(parsed, object);
    let call = parsed.user(literal).kind().as_call_expression()?;
    let is_literal = |value: &Expression<'a>| parsed.node_of(value) == literal;
    let by_chain = member_of(parsed.kind(parsed.node_of(&call.callee))).and_then(|(chain, ..)| expected(parsed, chain));
    by_chain.or_else(|| {
        let name = callee_name(call).to_lowercase();
        let compares = ["equal", "equals", "same", "eql", "match", "like", "hasstrict", "include"]
            .iter()
            .any(|end| name.ends_with(end));
        let (first, second) = (argument(call, 0)?, argument(call, 1)?);
        compares.then_some(if is_literal(first) { second } else { first })
    })
}
