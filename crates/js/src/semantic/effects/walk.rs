//! The effects of each kind of node.

use oxc_ast::{
    AstKind,
    ast::{Decorator, Expression, PropertyKey},
};
use oxc_semantic::NodeId;
use regraft_model::effects::{Effects, Raising};

use super::{evaluator::JsEvaluator, values::Standard};
use crate::{
    knowledge::{JsBehaviour, packages::EAGER_JSX},
    semantic::project::{Reached, Way},
    syntax::tree::{key_of, member_of},
};

impl<'a> JsEvaluator<'_, 'a> {
    pub fn run(mut self, node: NodeId) -> Effects {
        self.walk(node);
        self.effects
    }

    /// Adds the effects of `top` and of all in it that runs with it.
    pub fn walk(&mut self, top: NodeId) {
        let (mut index, end) = (top.index(), self.parsed.after(top));
        while index < end {
            let node = NodeId::new(index);
            index = if self.is_deferred(node) { self.parsed.after(node) } else { index + 1 };
            self.visit(node);
        }
    }

    /// Whether what is inside `node` runs later or never. What does run now is left to [`Self::visit`].
    fn is_deferred(&self, node: NodeId) -> bool {
        match self.parsed.kind(node) {
            AstKind::PropertyDefinition(field) => !field.r#static,
            AstKind::AccessorProperty(field) => !field.r#static,
            AstKind::VariableDeclaration(variables) => variables.declare,
            kind => {
                kind.is_function_like()
                    || matches!(
                        kind,
                        AstKind::Decorator(_)
                            | AstKind::ExportNamedDeclaration(_)
                            | AstKind::ImportDeclaration(_)
                            | AstKind::TSInterfaceDeclaration(_)
                            | AstKind::TSTypeAliasDeclaration(_)
                            | AstKind::TSTypeAnnotation(_)
                    )
            }
        }
    }

    fn visit(&mut self, node: NodeId) {
        let parsed = self.parsed;
        match parsed.kind(node) {
            AstKind::IdentifierReference(name) if parsed.is_value(name) && parsed.assigned_to(node).is_none() => {
                self.read_variable(name);
            }
            AstKind::StaticMemberExpression(it) => self.read_member(node, &it.object, Some(&it.property.name)),
            AstKind::PrivateFieldExpression(it) => self.read_member(node, &it.object, Some(&it.field.name)),
            kind @ AstKind::ComputedMemberExpression(it) => {
                self.read_member(node, &it.object, member_of(kind).map(|(_, name, _)| name));
            }
            AstKind::BindingProperty(it) => self.take_apart(node, key_of(&it.key).map(|(name, _)| name)),
            AstKind::AssignmentTargetPropertyProperty(it) => self.take_apart(node, key_of(&it.name).map(|it| it.0)),
            AstKind::AssignmentTargetPropertyIdentifier(it) => self.take_apart(node, Some(&it.binding.name)),
            AstKind::ArrayPattern(_) | AstKind::ArrayAssignmentTarget(_) => match self.value_of_pattern(node) {
                Some(value) => self.apply(parsed.node_of(value), &Way::Iterate),
                None => self.unknown(node),
            },

            AstKind::AssignmentExpression(it) => {
                self.convert_plain_objects(
                    (!it.operator.is_assign() && !it.operator.is_logical()).then_some(&it.right),
                );
                self.write(it.left.node_id());
            }
            AstKind::UpdateExpression(it) => self.write(it.argument.node_id()),
            AstKind::UnaryExpression(it) if it.operator.is_delete() => self.write(parsed.node_of(&it.argument)),
            AstKind::ForInStatement(each) => {
                self.look_into(&each.right);
                self.write(each.left.node_id());
            }
            AstKind::ForOfStatement(each) if !each.r#await => {
                self.apply(parsed.node_of(&each.right), &Way::Iterate);
                self.write(each.left.node_id());
            }

            AstKind::CallExpression(call) => self.call(node, &call.callee, &call.arguments, call.pure),
            AstKind::NewExpression(call) => {
                self.call(node, &call.callee, &call.arguments, call.pure);
                self.makes_object(node);
            }
            AstKind::TaggedTemplateExpression(call) => self.call(node, &call.tag, &[], false),
            AstKind::Decorator(decorator) => self.decorate(decorator),
            AstKind::SpreadElement(it) if parsed.parent(node).kind().as_object_expression().is_some() => {
                self.read_all(&it.argument);
            }
            AstKind::SpreadElement(it) => self.apply(parsed.node_of(&it.argument), &Way::Iterate),
            AstKind::JSXSpreadAttribute(it) => self.read_all(&it.argument),

            AstKind::BinaryExpression(it) if it.operator.is_in() => self.look_into(&it.right),
            AstKind::BinaryExpression(it) => self.convert_operands(it),
            AstKind::UnaryExpression(it) if it.operator.is_arithmetic() || it.operator.is_bitwise() => {
                self.convert([&it.argument]);
            }
            AstKind::TemplateLiteral(it) => self.convert(&it.expressions),

            AstKind::PropertyDefinition(it) if !it.r#static => self.declare_member(&it.decorators, &it.key),
            AstKind::AccessorProperty(it) if !it.r#static => self.declare_member(&it.decorators, &it.key),
            AstKind::MethodDefinition(it) => {
                it.value.params.items.iter().flat_map(|it| &it.decorators).for_each(|it| self.decorate(it));
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => self.make_element(node),
            AstKind::Function(function) if function.is_declaration() => {}
            AstKind::ArrayExpression(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::Class(_)
            | AstKind::Function(_)
            | AstKind::ObjectExpression(_)
            | AstKind::RegExpLiteral(_) => self.makes_object(node),

            AstKind::ThrowStatement(_) => self.effects.raising = Raising::May,
            AstKind::VariableDeclaration(it) if it.kind.is_using() => self.unknown(node),
            AstKind::AwaitExpression(_)
            | AstKind::ForOfStatement(_)
            | AstKind::ImportExpression(_)
            | AstKind::V8IntrinsicExpression(_)
            | AstKind::WithStatement(_)
            | AstKind::YieldExpression(_) => self.unknown(node),
            _ => {}
        }
    }

    fn read_member(&mut self, node: NodeId, object: &Expression<'a>, name: Option<&str>) {
        let parsed = self.parsed;
        let is_assigned = || name.is_some_and(|name| self.project.members().assigned.contains(name));
        if parsed.assigned_to(node).is_some()
            || self.is_fixed_member(node, object, name) && (self.is_loading() || !is_assigned())
        {
            return;
        }
        let is_method = name.is_some() && parsed.is_callee(node) && !is_assigned();
        self.may_fail();
        if !is_method {
            self.look_into(object);
        }
        let is_outside = parsed.global_name(object).is_some() || self.standard(parsed.node_of(object)).is_some();
        match name {
            Some(name) if !is_outside => self.run_accessors(self.project.members().getters.get(name), node),
            Some(_) => {}
            None => self.read_all(object),
        }
    }

    /// A prototype, a member of an enum, an export of an ES module, or a constant that a table lists.
    fn is_fixed_member(&self, node: NodeId, object: &Expression<'a>, name: Option<&str>) -> bool {
        let parsed = self.parsed;
        let is_enum = |symbol| parsed.scoping().symbol_flags(symbol).is_enum();
        // Tests replace the members of globals and libraries for a while, and keep the old value in a variable.
        let is_replaceable =
            !self.is_loading() && !parsed.is_callee(node) && name.is_none_or(|name| name.contains(char::is_lowercase));
        let is_imported = match self.project.reached(parsed, parsed.node_of(object)) {
            Some(Reached::Module(path)) => {
                self.project.module(&path).is_ok_and(|it| !it.is_commonjs) && !self.may_change_elsewhere(node)
            }
            Some(Reached::Item(token)) => self.project.module(&token.path).is_ok_and(|it| it.enums.contains(&token)),
            Some(Reached::Library(_)) => {
                !is_replaceable
                    && parsed.qualified_name(object).is_some_and(|it| it.path.is_empty() && it.module != "process")
            }
            _ => false,
        };
        is_imported
            || name == Some("prototype")
            || parsed.global_name(object).is_some_and(|name| name == "Symbol")
            || matches!(object, Expression::ImportMeta(_))
            || object.get_identifier_reference().and_then(|it| parsed.symbol_of(it)).is_some_and(is_enum)
            || !is_replaceable && self.project.name_at(parsed, node).is_some_and(|it| it.has(JsBehaviour::Constant))
    }

    /// Reading any or all properties of `object` runs the getters that it plainly has.
    pub fn read_all(&mut self, object: &Expression<'a>) {
        self.look_into(object);
        let Some(literal) = self.parsed.source_of_value(self.parsed.node_of(object)).as_object_expression() else {
            return;
        };
        for getter in literal.properties.iter().filter_map(|it| it.as_property()).filter(|it| it.kind.is_accessor()) {
            self.apply(getter.value.node_id(), &Way::Call);
        }
    }

    /// One property of an object pattern.
    fn take_apart(&mut self, property: NodeId, name: Option<&str>) {
        let value = self.value_of_pattern(self.parsed.parent(property).id());
        if value.is_some_and(|value| self.is_loading() && self.parsed.route(value).is_some()) {
            return;
        }
        self.may_fail();
        match value {
            Some(value) => self.look_into(value),
            None => self.effects.reads_shared = true,
        }
        self.run_accessors(name.and_then(|name| self.project.members().getters.get(name)), property);
    }

    fn value_of_pattern(&self, pattern: NodeId) -> Option<&'a Expression<'a>> {
        match self.parsed.parent(pattern).kind() {
            AstKind::VariableDeclarator(variable) => variable.init.as_ref(),
            _ => self.parsed.assigned_to(pattern),
        }
    }

    /// Records that what `value` holds is read.
    pub fn look_into(&mut self, value: &Expression<'a>) {
        let node = self.parsed.node_of(value);
        self.effects.reads_shared |= self.standard(node) != Some(Standard::Primitive) && !self.owns(node);
    }

    /// `target` is a variable, a member, a pattern of those, or the declaration in a loop's head.
    fn write(&mut self, target: NodeId) {
        let parsed = self.parsed;
        let (object, name) = match parsed.kind(target) {
            AstKind::IdentifierReference(name) => return self.write_variable(name),
            AstKind::VariableDeclaration(_) => return,
            AstKind::StaticMemberExpression(it) => (&it.object, Some(it.property.name.as_str())),
            AstKind::PrivateFieldExpression(it) => (&it.object, Some(it.field.name.as_str())),
            AstKind::ComputedMemberExpression(it) => (&it.object, None),
            _ => {
                for node in parsed.subtree(target) {
                    match node.kind() {
                        AstKind::IdentifierReference(name) if parsed.is_write(name) => self.write_variable(name),
                        kind => self.effects.writes_shared |= kind.as_member_expression_kind().is_some(),
                    }
                }
                return;
            }
        };
        self.effects.writes_shared |= !self.owns(parsed.node_of(object));
        self.run_accessors(name.and_then(|name| self.project.members().setters.get(name)), target);
    }

    fn declare_member(&mut self, decorators: &[Decorator<'a>], key: &PropertyKey<'a>) {
        decorators.iter().for_each(|decorator| self.decorate(decorator));
        self.walk(key.node_id());
    }

    fn decorate(&mut self, decorator: &Decorator<'a>) {
        match &decorator.expression {
            _ if !self.project.is_harmless(self.parsed, decorator) => self.unknown(decorator.node_id()),
            Expression::CallExpression(call) => call.arguments.iter().for_each(|it| self.walk(it.node_id())),
            _ => {}
        }
    }

    /// React's JSX only describes a tree. A factory of the project's own may build it, and is called like any function.
    fn make_element(&mut self, node: NodeId) {
        let (parsed, manifest) = (self.parsed, self.project.resolver.manifests_of(self.parsed.path).next());
        self.makes_object(node);
        if manifest.is_some_and(|manifest| EAGER_JSX.split(' ').any(|name| manifest.depends_on(name))) {
            return self.unknown(node);
        }
        let [factory, _] = self.project.jsx_factories(parsed);
        let Some(symbol) = parsed.scoping().get_root_binding(factory.as_str().into()) else { return };
        let definition = match parsed.symbol_route(symbol) {
            Some(route) if route.specifier.as_ref().is_some_and(|it| !it.starts_with('.')) => return,
            Some(route) => self.project.origin(parsed.path, &route).ok().flatten(),
            None => Some(parsed.symbol_span(symbol)),
        };
        self.effects.reads_shared = true;
        match definition {
            Some(definition) => self.enter(definition, &Way::Call, node),
            None => self.unknown(node),
        }
    }
}
