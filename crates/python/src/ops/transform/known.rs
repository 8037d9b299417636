//! Which built-in types a value is certain to have.

use ruff_python_ast::{AnyNodeRef, Expr, Number};
use ruff_python_literal::format::FieldNamePart;
use ruff_text_size::Ranged;
use ty_python_semantic::{HasType, types::Type};

use super::PythonFile;
use crate::{
    semantic::{
        entities::{Class, Function, Target, Variable},
        types::assigned_value,
    },
    syntax::{Binder, BinderForm, Module, ScopeId, last_name},
};

/// How many assignments are followed back.
const MOST_STEPS: usize = 4;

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
    pub fn is_known(&self) -> bool {
        !self.types.is_empty()
    }

    pub fn is_among(&self, allowed: &[Basic]) -> bool {
        self.is_always(|basic| allowed.contains(&basic))
    }

    pub fn is_always(&self, test: impl Fn(Basic) -> bool) -> bool {
        self.is_known() && self.types.iter().copied().all(test)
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

impl<'a> PythonFile<'_, 'a> {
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
        let parameter = self.program.variable(self.module, expression.as_name_expr()?)?;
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
            Expr::Name(name) => {
                self.program.variable(module, name).is_none_or(|it| self.is_declared_variable(it, steps))
            }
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
                BinderForm::Class | BinderForm::Import(_) => true,
                BinderForm::Assignment if is_constant => source_of(module, binder).is_some_and(|value| {
                    let basic = Some(value).filter(|_| module == self.module).and_then(|value| self.evident(value));
                    basic.is_some_and(|it| Basic::SCALARS.contains(&it)) || self.is_declared(module, value, steps)
                }),
                _ => false,
            };
            !module.is_own() || variable.binders().any(|it| is_annotated(module, it)) || variable.binders().all(is_sure)
        })
    }
}

/// Functions whose result is typed by the items of their argument.
fn passes_items_on(name: &str) -> bool {
    matches!(name, "sum" | "min" | "max" | "next" | "iter" | "zip" | "reversed" | "abs" | "choice" | "cast")
}

fn is_annotated(module: &Module, binder: &Binder) -> bool {
    match binder.form {
        BinderForm::Function => {
            Function::at(module, binder.range).is_some_and(|function| function.node.returns.is_some())
        }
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
