//! What syntax says a member belongs to. TypeScript does not follow prototypes, or untyped values at all.

use std::collections::{BTreeSet, HashMap};

use oxc_ast::{
    AstKind,
    ast::{AssignmentExpression, CallExpression, Expression, IdentifierReference},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_plan::{Result, Span};

use crate::{
    knowledge::JsBehaviour,
    semantic::{
        modules::Route,
        project::{JsProject, Reached},
    },
    syntax::{
        Parsed,
        component::INSTANCE,
        definitions::member_name,
        tree::{argument, bare, dotted, key_of, member_of},
    },
};

const PROTOTYPE: &str = "prototype";
/// Variables that name each other in a ring would otherwise be followed for ever.
const DEPTH: u8 = 16;

/// An object, as a way from a declaration: `this.cache` in a method of `Cart` is `Cart`, `prototype`, `cache`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner {
    pub root: Span,
    pub way: Vec<String>,
}

impl Owner {
    pub fn value(root: Span) -> Self {
        Self { root, way: Vec::new() }
    }

    pub fn then(mut self, name: &str) -> Self {
        self.way.push(name.into());
        self
    }

    pub fn instances(self) -> Self {
        self.then(PROTOTYPE)
    }

    /// The rest of the way from `outer` to this owner.
    pub fn below(&self, outer: &Self) -> Option<&[String]> {
        self.way.strip_prefix(&outer.way[..]).filter(|_| self.root == outer.root)
    }

    /// `Cart` for `Cart.prototype`.
    pub fn constructor(mut self) -> Option<Self> {
        self.way.pop_if(|last| last == PROTOTYPE).map(|_| self)
    }

    pub fn is_instance(&self) -> bool {
        self.way.last().is_some_and(|last| last == PROTOTYPE)
    }
}

/// What an owner inherits from.
#[derive(Clone, Debug)]
pub(crate) enum Base {
    Project(Owner),
    Library(LibraryClass),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LibraryClass {
    /// Empty for a global.
    pub specifier: String,
    /// As the library exports it, or else as the file calls it.
    pub name: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Owners<'p, 'a> {
    project: &'p JsProject,
    parsed: &'p Parsed<'a>,
    depth: u8,
}

impl<'p, 'a> Owners<'p, 'a> {
    pub fn new(project: &'p JsProject, parsed: &'p Parsed<'a>) -> Self {
        Self { project, parsed, depth: DEPTH }
    }

    /// The owner and name of the member that `node` declares, reads or writes.
    pub fn of_member(self, node: NodeId) -> Option<(Owner, &'a str)> {
        let (kind, parent) = (self.parsed.kind(node), self.parsed.parent(node).id());
        let (owner, name) = match kind {
            AstKind::BindingProperty(property) => (self.of_pattern(parent), key_of(&property.key)?.0),
            AstKind::ObjectProperty(property) => (self.of_literal(parent), key_of(&property.key)?.0),
            AstKind::FormalParameter(parameter) if parameter.has_modifier() => {
                (self.of_this(node)?, parameter.pattern.get_binding_identifier()?.name.as_str())
            }
            AstKind::JSXAttribute(attribute) => (self.anonymous(parent), attribute.name.as_identifier()?.name.as_str()),
            _ => match member_of(kind) {
                Some((receiver, name, _)) => (self.of_value(receiver)?, name),
                None => {
                    let (name, _) = member_name(kind)?;
                    (self.of_declared(node), name)
                }
            },
        };
        Some((owner, name))
    }

    /// The names that this file uses on each owner.
    pub fn shapes(self) -> HashMap<Owner, BTreeSet<String>> {
        let mut shapes: HashMap<Owner, BTreeSet<String>> = HashMap::new();
        for (owner, name) in self.parsed.nodes().iter().filter_map(|node| self.of_member(node.id())) {
            shapes.entry(owner).or_default().insert(name.into());
        }
        shapes
    }

    pub fn of_value(self, value: &Expression<'a>) -> Option<Owner> {
        self.of_node(self.parsed.node_of(value))
    }

    pub fn of_node(self, node: NodeId) -> Option<Owner> {
        let next = Self { depth: self.depth.checked_sub(1)?, ..self };
        if let Some(route) = self.parsed.route_at(node)
            && let Ok(Some(origin)) = self.project.origin(self.parsed.path, &route)
        {
            return Some(Owner::value(origin));
        }
        match self.parsed.kind(node) {
            AstKind::ThisExpression(_) | AstKind::Super(_) => next.of_this(node),
            AstKind::IdentifierReference(name) if name.name == INSTANCE => {
                self.project.instance_at(self.parsed, name.span.start as usize)
            }
            AstKind::IdentifierReference(name) => Some(next.of_symbol(self.parsed.symbol_of(name)?)),
            AstKind::NewExpression(new) => next.of_constructor(&new.callee),
            // By custom a function with a capital makes an instance even without `new`.
            AstKind::CallExpression(call) if !self.parsed.program.source_type.is_typescript() => dotted(&call.callee)
                .last()?
                .starts_with(char::is_uppercase)
                .then(|| next.of_constructor(&call.callee))?,
            kind => member_of(kind).and_then(|(receiver, name, _)| Some(next.of_value(receiver)?.then(name))),
        }
    }

    fn of_constructor(self, constructor: &Expression<'a>) -> Option<Owner> {
        self.of_value(constructor).map(Owner::instances)
    }

    fn of_symbol(self, symbol: SymbolId) -> Owner {
        let scoping = self.parsed.scoping();
        let mut writes = scoping.get_resolved_references(symbol).filter(|reference| reference.is_write());
        let assigned = || {
            let variable = self.parsed.kind(scoping.symbol_declaration(symbol)).as_variable_declarator()?;
            let only = writes.next().filter(|_| variable.init.is_none() && writes.next().is_none())?;
            self.parsed.assigned_to(only.node_id()).filter(|value| matches!(bare(value), Expression::NewExpression(_)))
        };
        let value = self.parsed.constant(symbol).or_else(assigned);
        value.and_then(|value| self.of_value(value)).unwrap_or_else(|| Owner::value(self.parsed.symbol_span(symbol)))
    }

    fn anonymous(self, node: NodeId) -> Owner {
        Owner::value(self.parsed.span(self.parsed.kind(node).span()))
    }

    /// What holds the value at `node`: a variable, a member, or the target of an assignment.
    fn holder(self, node: NodeId) -> Option<Owner> {
        let next = Self { depth: self.depth.checked_sub(1)?, ..self };
        let user = self.parsed.user(node);
        match user.kind() {
            AstKind::VariableDeclarator(variable) => {
                Some(Owner::value(self.parsed.symbol_span(variable.id.get_binding_identifier()?.symbol_id.get()?)))
            }
            AstKind::AssignmentExpression(assignment) => next.of_node(assignment.left.node_id()),
            AstKind::ObjectProperty(_) | AstKind::PropertyDefinition(_) => {
                next.of_member(user.id()).map(|(owner, name)| owner.then(name))
            }
            AstKind::CallExpression(call) => match self.parsed.global_name(&call.callee)?.as_str() {
                "Object.assign" | "Object.defineProperties" => {
                    argument(call, 0).and_then(|onto| next.of_value(onto)).or_else(|| next.holder(user.id()))
                }
                "Object.freeze" | "Object.create" => next.holder(user.id()),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn of_literal(self, object: NodeId) -> Owner {
        self.holder(object).unwrap_or_else(|| self.anonymous(object))
    }

    fn of_pattern(self, pattern: NodeId) -> Owner {
        let variable = self.parsed.parent(pattern).kind().as_variable_declarator();
        variable.and_then(|variable| self.of_value(variable.init.as_ref()?)).unwrap_or_else(|| self.anonymous(pattern))
    }

    /// A function, a class or an interface as a value.
    pub fn of_item(self, item: NodeId) -> Owner {
        let id = match self.parsed.kind(item) {
            AstKind::Function(function) => function.id.as_ref(),
            AstKind::Class(class) => class.id.as_ref(),
            AstKind::TSInterfaceDeclaration(interface) => Some(&interface.id),
            AstKind::TSEnumDeclaration(variants) => Some(&variants.id),
            _ => None,
        };
        let named = id.and_then(|id| id.symbol_id.get()).map(|symbol| Owner::value(self.parsed.symbol_span(symbol)));
        let held = matches!(self.parsed.user(item).kind(), AstKind::VariableDeclarator(_)) || named.is_none();
        held.then(|| self.holder(item)).flatten().or(named).unwrap_or_else(|| self.anonymous(item))
    }

    /// The owner of a member of a class, an interface, an enum or a type literal.
    fn of_declared(self, member: NodeId) -> Owner {
        let body = self.parsed.parent(member);
        let on_item = match self.parsed.kind(member) {
            _ if matches!(body.kind(), AstKind::TSTypeLiteral(_)) => return self.anonymous(body.id()),
            AstKind::MethodDefinition(method) => method.r#static,
            AstKind::PropertyDefinition(field) => field.r#static,
            AstKind::AccessorProperty(field) => field.r#static,
            AstKind::StaticBlock(_) | AstKind::TSEnumMember(_) => true,
            _ => false,
        };
        let item = self.of_item(self.parsed.parent(body.id()).id());
        if on_item { item } else { item.instances() }
    }

    fn of_this(self, node: NodeId) -> Option<Owner> {
        let scope = self.parsed.this_scope(node)?;
        let user = self.parsed.user(scope.id());
        let AstKind::Function(function) = scope.kind() else { return Some(self.of_declared(scope.id())) };
        match user.kind() {
            AstKind::MethodDefinition(_) => Some(self.of_declared(user.id())),
            AstKind::ObjectProperty(_) => {
                let object = self.parsed.parent(user.id()).id();
                self.described(object).or_else(|| Some(self.of_literal(object)))
            }
            AstKind::AssignmentExpression(assignment) => {
                self.given_as_method(assignment).unwrap_or_else(|| Some(self.of_item(scope.id()).instances()))
            }
            kind => {
                let variable = kind.as_variable_declarator().and_then(|variable| variable.id.get_binding_identifier());
                let id = variable.or(function.id.as_ref())?;
                match id.name.starts_with(char::is_uppercase) {
                    true => Some(self.of_item(scope.id()).instances()),
                    false => self.of_method_symbol(id.symbol_id.get()?),
                }
            }
        }
    }

    /// The owner of the member that `assignment` sets, unless that names a constructor.
    fn given_as_method(self, assignment: &AssignmentExpression<'a>) -> Option<Option<Owner>> {
        let target = assignment.left.as_member_expression()?;
        let name = target.static_property_name().unwrap_or_default();
        (!name.starts_with(char::is_uppercase) && name != "exports").then(|| self.of_value(target.object()))
    }

    /// The one owner that a function is given to as a method, if it is used in no other way.
    fn of_method_symbol(self, function: SymbolId) -> Option<Owner> {
        // Each use is followed, so the depth must fall quickly.
        let next = Self { depth: self.depth.checked_sub(1)? / 2, ..self };
        let mut owners = self.parsed.scoping().get_resolved_references(function).map(|reference| {
            let user = self.parsed.user(reference.node_id());
            match user.kind() {
                AstKind::AssignmentExpression(assignment) => next.given_as_method(assignment)?,
                AstKind::ObjectProperty(_) => Some(next.of_literal(self.parsed.parent(user.id()).id())),
                _ => None,
            }
        });
        let owner = owners.next()??;
        owners.all(|other| other.as_ref() == Some(&owner)).then_some(owner)
    }

    /// The object whose property the descriptor at `object` defines.
    fn described(self, object: NodeId) -> Option<Owner> {
        let call = self.parsed.user(object).kind().as_call_expression()?;
        self.parsed.behaves(&call.callee, JsBehaviour::Defines).then(|| self.of_value(argument(call, 0)?))?
    }

    /// Each constructor or class of this file that has a base, with that base.
    pub fn bases(self) -> Result<Vec<(Owner, Base)>> {
        let mut bases = Vec::new();
        for node in self.parsed.nodes().iter() {
            let pair = match node.kind() {
                AstKind::Class(class) => {
                    class.heritage.as_ref().map(|base| (self.of_item(node.id()), &base.expression))
                }
                AstKind::CallExpression(call) => self.inheriting_call(node.id(), call),
                AstKind::NewExpression(new) => {
                    self.holder(node.id()).and_then(Owner::constructor).map(|heir| (heir, &new.callee))
                }
                _ => None,
            };
            let Some((heir, base)) = pair else { continue };
            let route = self.parsed.route(base);
            let reach = route.as_ref().map(|route| self.project.follow(self.parsed.path, route)).transpose()?;
            match self.of_value(base).filter(|_| !matches!(reach, Some(Reached::Library(_)))) {
                Some(base) => bases.push((heir, Base::Project(base.clone().constructor().unwrap_or(base)))),
                None => {
                    let Route { specifier, names } = route.unwrap_or_default();
                    let mut names = dotted(base).into_iter().chain(names.iter().map(String::as_str));
                    let name = names.rfind(|name| !matches!(*name, PROTOTYPE | "default")).unwrap_or_default().into();
                    bases.push((heir, Base::Library(LibraryClass { specifier: specifier.unwrap_or_default(), name })));
                }
            }
        }
        Ok(bases)
    }

    fn inheriting_call(self, node: NodeId, call: &'a CallExpression<'a>) -> Option<(Owner, &'a Expression<'a>)> {
        let heir = argument(call, 0)?;
        if call.arguments.len() == 2 && self.parsed.behaves(&call.callee, JsBehaviour::Inherits) {
            let heir = self.of_value(heir)?;
            let takes_class = !self.parsed.qualified_name(&call.callee)?.path.ends_with("setPrototypeOf");
            return Some((heir.clone().constructor().or(takes_class.then_some(heir))?, argument(call, 1)?));
        }
        (self.parsed.global_name(&call.callee)? == "Object.create")
            .then(|| Some((self.holder(node)?.constructor()?, heir)))?
    }

    /// The name at the start of `a.b().c`, through variables that never change.
    pub fn start_of(self, value: NodeId) -> Option<&'a IdentifierReference<'a>> {
        let next = Self { depth: self.depth.checked_sub(1)?, ..self };
        let inner = match self.parsed.source_of_value(value) {
            AstKind::IdentifierReference(name) => return Some(name),
            AstKind::CallExpression(call) => &call.callee,
            AstKind::NewExpression(new) => &new.callee,
            AstKind::StaticMemberExpression(member) => &member.object,
            AstKind::ComputedMemberExpression(member) => &member.object,
            _ => return None,
        };
        next.start_of(self.parsed.node_of(inner))
    }
}
