//! Whether a name is a class when the program runs, and still the one that its `class` statement made.

use regraft_model::lists;
use ruff_python_ast::{self as ast, Expr};
use ruff_python_stdlib::builtins::is_exception;

use super::PythonFile;
use crate::{
    semantic::entities::{Class, Function, Target, Value},
    syntax::{Module, Nodes, last_name},
};

const BUILTIN_CLASSES: &str = "bool bytearray bytes complex dict float frozenset int list memoryview object property range set slice str tuple type";

impl<'a> PythonFile<'_, 'a> {
    /// Whether `expression` is a class when the program runs, and not only to a type checker.
    pub fn is_class(&self, module: &'a Module, expression: &'a Expr) -> bool {
        if let Expr::Name(name) = expression
            && self.program.variable(module, name).is_none()
        {
            return lists(BUILTIN_CLASSES, &name.id) || is_exception(&name.id, ast::PythonVersion::latest_ty().minor);
        }
        let is_real = |value: &Value<'a>| {
            let Value::Class(class) = value else { return false };
            let name = self.program.qualified_name(module, expression).unwrap_or_default();
            !is_stubbed_factory(*class, &name) && (!class.module.is_own() || self.replacing_decorator(*class).is_none())
        };
        let values = self.target(module, expression).and_then(|target| self.program.defined_values(target));
        values.is_some_and(|values| values.items.iter().all(is_real))
    }

    /// What a name, or a name in a module, refers to.
    pub fn target(&self, module: &'a Module, expression: &Expr) -> Option<Target<'a>> {
        match expression {
            Expr::Name(name) => self.program.variable(module, name).map(Target::Variable),
            Expr::Attribute(attribute) => {
                match &self.program.defined_values(self.target(module, &attribute.value)?)?.items[..] {
                    [Value::Module(namespace)] => self.program.member(namespace, &attribute.attr),
                    [Value::Class(class)] => class.own_member(&attribute.attr).map(Target::Variable),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The first decorator that may bind the class's name to something else.
    pub fn replacing_decorator(&self, class: Class<'a>) -> Option<&'a ast::Decorator> {
        class.node.decorator_list.iter().find(|it| !self.program.keeps_class(class.module, &it.expression))
    }

    /// Whether making the class may drop the cell through which `super()` finds it.
    pub fn may_lose_class_cell(&self, class: Class<'a>) -> bool {
        let drops_cell = |new: Function<'a>| {
            let Some(namespace) = new.positional().nth(3).map(|parameter| parameter.name()) else { return false };
            let passes_on = |call: &ast::ExprCall| {
                matches!(last_name(&call.func), Some("__new__" | "type"))
                    && call.arguments.args.last().and_then(last_name) == Some(namespace)
            };
            let mut calls = Nodes::of(&new.node.body).expressions.into_iter().filter_map(Expr::as_call_expr);
            !new.module.text()[new.node.range].contains("__classcell__")
                && (new.local(namespace).binders().count() > 1 || !calls.any(passes_on))
        };
        // The bases are searched only in a project that could have such a metaclass.
        let metaclass = || self.program.metaclass(class).filter(|it| it.module.is_own());
        class.has_base_named("NamedTuple")
            || !self.pass.search(r"metaclass\s*=").is_empty()
                && metaclass()
                    .and_then(|it| it.own_member("__new__"))
                    .is_some_and(|it| Function::bound_to(&it).any(drops_cell))
    }
}

/// The standard library's stubs give some functions as the class that they make. `name` is how the code reaches it.
fn is_stubbed_factory(class: Class, name: &str) -> bool {
    match class.module.standard_name() {
        Some("multiprocessing") => name.matches('.').count() < 2 && class.name() != "Process",
        Some("threading" | "_thread") => class.name().to_lowercase().contains("lock"),
        Some("select" | "hashlib" | "_csv") => class.name().starts_with(char::is_lowercase),
        Some("typing" | "typing_extensions") => class.name() == "NamedTuple",
        _ => false,
    }
}
