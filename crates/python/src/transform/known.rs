//! What is certain of a value: that it is of a built-in type, or that it is a class.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Number};
use ruff_python_literal::format::FieldNamePart;
use ruff_python_stdlib::builtins::is_exception;
use ruff_text_size::Ranged;
use ty_python_semantic::{HasType, types::Type};

use super::{File, file::Nodes};
use crate::{
    names::{Target, Variable},
    syntax::{Binder, Form, Module, ScopeId, last_name},
    types::{Class, Function, Value, assigned_value},
};

/// How many assignments are followed back.
const MOST_STEPS: usize = 4;

const BUILTIN_CLASSES: &[&str] = &[
    "bool",
    "bytearray",
    "bytes",
    "complex",
    "dict",
    "float",
    "frozenset",
    "int",
    "list",
    "memoryview",
    "object",
    "property",
    "range",
    "set",
    "slice",
    "str",
    "tuple",
    "type",
];
/// Decorators of libraries that give back the class that they were given, or that mend `super()` in the new one.
const KEEPING_DECORATORS: &[&str] = &[
    "attr.",
    "attrs.",
    "dataclasses.dataclass",
    "django.test.",
    "django.utils.deconstruct.",
    "enum.",
    "functools.total_ordering",
    "mock.patch",
    "pytest.mark.",
    "six.python_2_unicode_compatible",
    "typing.",
    "typing_extensions.",
    "unittest.",
    "zope.interface.implementer",
];

/// A built-in type, where a value cannot be of any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basic {
    Str,
    Int,
    Bool,
    Float,
    None,
    Bytes,
    Tuple,
    /// A list, a set or a dictionary.
    Collection,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    /// Empty if nothing is known.
    types: Vec<Basic>,
    /// Whether it cannot be of a subclass either, such as an enum.
    pub is_exact: bool,
}

impl Known {
    pub fn is_among(&self, allowed: &[Basic]) -> bool {
        self.is_always(|basic| allowed.contains(&basic))
    }

    pub fn is_always(&self, test: impl Fn(Basic) -> bool) -> bool {
        !self.types.is_empty() && self.types.iter().copied().all(test)
    }
}

impl Basic {
    pub const SCALARS: &[Self] = &[Self::Str, Self::Int, Self::Bool, Self::Float, Self::None, Self::Bytes];

    fn named(class: &str) -> Option<Self> {
        Some(match class {
            "str" => Self::Str,
            "int" => Self::Int,
            "bool" => Self::Bool,
            "float" => Self::Float,
            "bytes" => Self::Bytes,
            "tuple" => Self::Tuple,
            "list" | "set" | "dict" | "frozenset" | "range" => Self::Collection,
            _ => return None,
        })
    }
}

impl<'a> File<'_, 'a> {
    /// Syntax answers first, so that ty infers only the scopes that need it.
    pub fn known(&self, expression: &'a Expr) -> Known {
        if let Some(basic) = self.evident(expression) {
            return Known { types: vec![basic], is_exact: true };
        }
        if !self.is_declared(self.module, expression, MOST_STEPS) {
            return self.known_from_calls(expression).unwrap_or_default();
        }
        let model = self.program.model(self.module);
        let db = self.program.db;
        let members = match expression.inferred_type(&model) {
            Some(Type::Union(union)) => union.elements(db).to_vec(),
            other => other.into_iter().collect(),
        };
        let basic = |ty: &Type<'a>| match ty {
            _ if ty.is_none(db) => Some(Basic::None),
            Type::LiteralValue(literal) if literal.is_enum() => None,
            Type::LiteralValue(_) | Type::NominalInstance(_) => {
                let name = ty.definition(db, &model.program_environment())?.focus_range(db)?;
                let is_builtin = name.file().path(db).as_str().ends_with("stdlib/builtins.pyi");
                Basic::named(&is_builtin.then(|| self.program.module_of(name.file()))?.text()[name.range()])
            }
            _ => None,
        };
        let is_exact = members.iter().all(|ty| matches!(ty, Type::LiteralValue(_)));
        Known { types: members.iter().map(basic).collect::<Option<_>>().unwrap_or_default(), is_exact }
    }

    /// For a parameter of a script's function, where each call passes something whose syntax shows its type.
    fn known_from_calls(&self, expression: &'a Expr) -> Option<Known> {
        let parameter = self.variable(self.module, expression.as_name_expr()?)?;
        if parameter.binders().count() != 1 || !self.has_only_own_callers(&parameter) {
            return None;
        }
        let passed = self.passed(&parameter)?.into_iter();
        let types = passed.map(|(module, value)| self.evident(value).filter(|_| module == self.module));
        Some(Known { types: types.collect::<Option<_>>()?, is_exact: true })
    }

    /// Whether the gate's type check would pass `value` followed by `accessors`, which it cannot see in a template.
    pub fn may_spell(&self, value: &'a Expr, accessors: &[FieldNamePart]) -> bool {
        if !accessors.iter().any(|accessor| matches!(accessor, FieldNamePart::Attribute(_))) {
            return true;
        }
        match (value.inferred_type(&self.program.model(self.module)), accessors) {
            (None | Some(Type::Dynamic(_)), _) => true,
            (Some(Type::Union(_)), _) => false,
            (_, [FieldNamePart::Attribute(name)]) => {
                let reach = self.program.attribute(self.module, value, name);
                !reach.variables.is_empty() && reach.lacking.is_empty()
            }
            _ => false,
        }
    }

    fn evident(&self, expression: &Expr) -> Option<Basic> {
        match expression {
            Expr::StringLiteral(_) | Expr::FString(_) => Some(Basic::Str),
            Expr::NumberLiteral(number) => match number.value {
                Number::Int(_) => Some(Basic::Int),
                Number::Float(_) => Some(Basic::Float),
                Number::Complex { .. } => None,
            },
            Expr::BooleanLiteral(_) => Some(Basic::Bool),
            Expr::NoneLiteral(_) => Some(Basic::None),
            Expr::Tuple(_) => Some(Basic::Tuple),
            Expr::List(_) | Expr::Set(_) | Expr::Dict(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => {
                Some(Basic::Collection)
            }
            Expr::Attribute(attribute) => {
                matches!(attribute.attr.as_str(), "__name__" | "__qualname__" | "__module__").then_some(Basic::Str)
            }
            Expr::If(choice) => self.evident(&choice.body).filter(|it| self.evident(&choice.orelse) == Some(*it)),
            Expr::BinOp(formatting) if formatting.op.is_mod() && formatting.left.is_string_literal_expr() => {
                Some(Basic::Str)
            }
            Expr::Call(call) => match &*call.func {
                Expr::Attribute(method) if matches!(method.attr.as_str(), "join" | "format") => {
                    method.value.is_string_literal_expr().then_some(Basic::Str)
                }
                Expr::Name(name) => {
                    let basic = match name.id.as_str() {
                        "repr" | "ascii" | "hex" | "chr" => Basic::Str,
                        "len" | "id" | "ord" | "hash" => Basic::Int,
                        "sorted" => Basic::Collection,
                        class => Basic::named(class)?,
                    };
                    self.means(&call.func, &name.id).then_some(basic)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether ty's type rests on literals and annotations. For an attribute or a collection with no annotation, ty
    /// goes by the values that it has seen stored there, and other code may store others.
    fn is_declared(&self, module: &'a Module, expression: &'a Expr, steps: usize) -> bool {
        let declared = |part: &'a Expr| self.is_declared(module, part, steps);
        match expression {
            Expr::Name(name) => self.variable(module, name).is_none_or(|it| self.is_declared_variable(it, steps)),
            Expr::Attribute(attribute) => {
                let is_self = matches!(last_name(&attribute.value), Some("self" | "cls"));
                let class = Class::around(module, attribute.range).filter(|_| is_self);
                let variables = match class {
                    Some(class) => self.program.class_member(class, &attribute.attr).into_iter().collect(),
                    None if declared(&attribute.value) => {
                        self.program.attribute(module, &attribute.value, &attribute.attr).variables
                    }
                    None => Vec::new(),
                };
                let is_typed =
                    |it: &Variable| !it.module.is_own() || it.binders().any(|binder| is_annotated(it.module, binder));
                !variables.is_empty() && variables.iter().all(is_typed)
            }
            Expr::Call(call) => declared(&call.func) && !last_name(&call.func).is_some_and(passes_items_on),
            Expr::Subscript(item) => declared(&item.value),
            Expr::BinOp(operation) => declared(&operation.left) && declared(&operation.right),
            Expr::UnaryOp(operation) => declared(&operation.operand),
            Expr::BoolOp(choice) => choice.values.iter().all(declared),
            Expr::If(choice) => declared(&choice.body) && declared(&choice.orelse),
            Expr::Tuple(tuple) => tuple.elts.iter().all(declared),
            Expr::Await(awaited) => declared(&awaited.value),
            other => other.is_literal_expr() || other.is_f_string_expr(),
        }
    }

    fn is_declared_variable(&self, variable: Variable<'a>, steps: usize) -> bool {
        let Some(steps) = steps.checked_sub(1) else { return false };
        let mut origins =
            self.program.origins(Target::Variable(variable)).into_iter().filter_map(Target::into_variable);
        origins.all(|variable| {
            let module = variable.module;
            let is_constant = module.outline.is_in_function(variable.scope)
                || !variable.name.contains(char::is_lowercase)
                || variable.scope == ScopeId::MODULE
                    && module == self.module
                    && self.is_script()
                    && self.reached(&variable.name).is_none();
            let is_sure = |binder: &Binder| match binder.form {
                Form::Class | Form::Import(_) => true,
                Form::Assignment if is_constant => source_of(module, binder).is_some_and(|value| {
                    let basic = Some(value).filter(|_| module == self.module).and_then(|value| self.evident(value));
                    basic.is_some_and(|it| Basic::SCALARS.contains(&it)) || self.is_declared(module, value, steps)
                }),
                _ => false,
            };
            !module.is_own() || variable.binders().any(|it| is_annotated(module, it)) || variable.binders().all(is_sure)
        })
    }

    /// Whether `expression` is a class when the program runs, and not only to a type checker.
    pub fn is_class(&self, module: &'a Module, expression: &'a Expr) -> bool {
        if let Expr::Name(name) = expression
            && self.program.variable(module, name).is_none()
        {
            return BUILTIN_CLASSES.contains(&name.id.as_str())
                || is_exception(&name.id, ast::PythonVersion::latest_ty().minor);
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
            Expr::Name(name) => self.variable(module, name).map(Target::Variable),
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
        class.node.decorator_list.iter().find(|decorator| {
            let call = decorator.expression.as_call_expr();
            let callee = call.map_or(&decorator.expression, |call| &call.func);
            let name = self.program.qualified_name(class.module, callee).unwrap_or_default();
            let may_have_slots = |it: &ast::Keyword| it.arg.as_ref().is_none_or(|name| name == "slots");
            if name == "dataclasses.dataclass"
                && call.is_some_and(|call| call.arguments.keywords.iter().any(may_have_slots))
            {
                return true;
            }
            let gives_back = |value: &Value<'a>| match (value, call) {
                (Value::Function(function), None) => returns_its_argument(*function),
                (Value::Function(factory), Some(_)) => self.makes_keeping_decorator(*factory),
                _ => false,
            };
            let values = || self.program.defined_values(self.target(class.module, callee)?);
            !KEEPING_DECORATORS.iter().any(|it| name.starts_with(it))
                && !values().is_some_and(|it| it.items.iter().all(gives_back))
        })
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

    fn makes_keeping_decorator(&self, factory: Function<'a>) -> bool {
        let returned = factory.results().returned;
        let is_keeping = |value: &&Expr| {
            let inner = value.as_name_expr().map(|name| factory.local(&name.id)).filter(|it| it.binders().count() == 1);
            inner.is_some_and(|inner| Function::bound_to(&inner).any(returns_its_argument))
        };
        !returned.is_empty() && returned.iter().all(is_keeping)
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

fn returns_its_argument(function: Function) -> bool {
    let Some(first) = function.positional().next().map(|parameter| &parameter.name().id) else { return false };
    let returned = function.results().returned;
    !returned.is_empty()
        && returned.iter().all(|value| value.as_name_expr().is_some_and(|name| name.id == *first))
        && function.local(first).binders().count() == 1
}

/// Functions whose result is typed by the items of their argument.
fn passes_items_on(name: &str) -> bool {
    matches!(name, "sum" | "min" | "max" | "next" | "iter" | "zip" | "reversed" | "abs" | "choice" | "cast")
}

fn is_annotated(module: &Module, binder: &Binder) -> bool {
    match binder.form {
        Form::Function => Function::at(module, binder.range).is_some_and(|function| function.node.returns.is_some()),
        _ => module.ancestors(binder.range).into_iter().take(3).any(|node| match node {
            AnyNodeRef::Parameter(parameter) => parameter.annotation.is_some(),
            AnyNodeRef::StmtAnnAssign(assignment) => assignment.target.end() == binder.range.end(),
            _ => false,
        }),
    }
}

/// The expression from which a binder takes its value. For the counter of `enumerate`, that is the callee.
fn source_of<'a>(module: &'a Module, binder: &Binder) -> Option<&'a Expr> {
    let iterated = |target: &Expr, iterable: &'a Expr| match iterable.as_call_expr() {
        Some(call) if last_name(&call.func) == Some("enumerate") => {
            let is_counter = target.as_tuple_expr()?.elts.first()?.range() == binder.range;
            if is_counter { Some(&*call.func) } else { call.arguments.args.first() }
        }
        _ => Some(iterable),
    };
    assigned_value(module, binder).or_else(|| {
        module.ancestors(binder.range).into_iter().take(3).find_map(|node| match node {
            AnyNodeRef::StmtAugAssign(update) => Some(&*update.value),
            AnyNodeRef::StmtFor(each) => iterated(&each.target, &each.iter),
            AnyNodeRef::Comprehension(each) => iterated(&each.target, &each.iter),
            _ => None,
        })
    })
}
