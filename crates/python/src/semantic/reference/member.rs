//! What `receiver.name` reaches.

use regraft_plan::RelPath;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;
use ty_python_semantic::{HasType, definitions_for_attribute, types::Type};

use super::Reach;
use crate::{
    semantic::{
        entities::{Class, Function, Gap, Namespace, Target, Value, Values, Variable},
        program::Program,
    },
    syntax::{Import, Module, ScopeId},
};

impl<'a> Program<'a> {
    pub(super) fn attribute_of(&self, module: &'a Module, attribute: &'a ast::ExprAttribute) -> Reach<'a> {
        let reach = self.attribute(module, &attribute.value, &attribute.attr);
        if reach.gap.is_none() {
            return reach;
        }
        // ty does not tell a type variable's bound, but it does look members up in it.
        let model = self.model(module);
        if !matches!(attribute.value.inferred_type(&model), Some(Type::TypeVar(_) | Type::SubclassOf(_))) {
            return reach;
        }
        let definitions = definitions_for_attribute(&model, attribute).into_iter();
        let bound: Reach = definitions.map(|it| self.variable_at(it.focus_range(self.db)).into()).collect();
        if bound.is_empty() { reach } else { bound }
    }

    pub fn attribute(&self, module: &'a Module, receiver: &'a Expr, name: &str) -> Reach<'a> {
        if self.is_missing_library(module, receiver) {
            return Reach::default();
        }
        let values = self.values(module, receiver);
        let reach = self.member_of(&values, name);
        let is_super = matches!(values.items[..], [Value::Super(_)]);
        if reach.variables.is_empty()
            && let [class] = reach.lacking[..]
            && (is_super || self.is_receiver(module, receiver))
        {
            // A mixin or a base class may use what only the classes that derive from it have.
            let supplied =
                self.subclasses(class).iter().map(|it| self.class_member(*it, name).into()).collect::<Reach>();
            if !supplied.is_empty() {
                return Reach { reaches_all: true, ..supplied }.by("a member that the subclasses supply");
            }
        }
        reach
    }

    pub fn member_of(&self, owners: &Values<'a>, name: &str) -> Reach<'a> {
        if owners.items.is_empty() {
            return Reach::gap(Gap::Untyped);
        }
        let reaches = owners.items.iter().map(|owner| match owner {
            Value::Module(namespace) => self.module_member(namespace, name),
            Value::Class(class) | Value::Instance(class) => match self.class_member(*class, name) {
                None => self.lacking(*class),
                member => member.into(),
            },
            Value::Super(class) => match self.ancestry(*class).classes[1..].iter().find_map(|it| it.own_member(name)) {
                None => self.lacking(*class),
                member => member.into(),
            },
            Value::Function(function) if self.is_plain(*function) => Reach::default(),
            Value::Tuple(module, scope) => Variable::bound_in(module, *scope, name).into(),
            Value::Foreign => Reach::default(),
            Value::FromLibrary => Reach::gap(Gap::Library),
            Value::Function(_) | Value::Unknown => Reach::gap(Gap::Untyped),
        });
        reaches.collect::<Reach>().on(owners.ground)
    }

    fn module_member(&self, namespace: &Namespace<'a>, name: &str) -> Reach<'a> {
        let is_lazy = |module: &&Module| module.is_own() && module.outline.binds(ScopeId::MODULE, "__getattr__");
        match self.member(namespace, name) {
            None if namespace.modules.iter().any(is_lazy) => Reach::gap(Gap::Untyped),
            member => member.and_then(Target::into_variable).into(),
        }
    }

    fn lacking(&self, class: Class<'a>) -> Reach<'a> {
        let ancestry = self.ancestry(class);
        let forwards = ancestry.classes.iter().any(|base| {
            base.own_member("__getattr__").is_some()
                || (base.module.is_own() && base.own_member("__getattribute__").is_some())
        });
        let forwards = forwards && !matches!(class.module.standard_name(), Some("argparse" | "optparse"));
        let is_open =
            forwards || !ancestry.unknown.is_empty() || class.is_protocol() || self.derives_from(class, "type");
        let gap = if class.module.is_own() || class.is_protocol() { Gap::Untyped } else { Gap::Library };
        Reach { lacking: vec![class], gap: (is_open || self.is_stand_in(class)).then_some(gap), ..Reach::default() }
    }

    /// Whether an object of `class` has whatever members it is given when it is made.
    pub fn is_stand_in(&self, class: Class<'a>) -> bool {
        self.derives_from(class, "NonCallableMock") || self.derives_from(class, "SimpleNamespace")
    }

    /// Whether the expression is a name imported from a package that is neither the project's nor installed.
    fn is_missing_library(&self, module: &'a Module, expression: &Expr) -> bool {
        let is_missing = |import: &Import| {
            let package = import.module.split('.').next().unwrap_or_default();
            let is_named = |path: &RelPath| path.stem() == package || path.parts().any(|part| part == package);
            import.level == 0
                && self.import_files(module, 0, package).is_none()
                && !self.sources().iter().any(|(path, _)| is_named(path))
        };
        let variable = expression.as_name_expr().and_then(|name| self.variable(module, name));
        variable.is_some_and(|it| it.binders().all(|binder| binder.import().is_some_and(is_missing)))
    }

    /// Whether the expression is a method's `self` or `cls`.
    pub fn is_receiver(&self, module: &'a Module, expression: &Expr) -> bool {
        let variable = expression.as_name_expr().and_then(|name| self.variable(module, name));
        let receiver = variable.and_then(|variable| Function::taking(&variable)?.receiver());
        receiver.is_some_and(|receiver| receiver.name() == &module.text()[expression.range()])
    }
}
