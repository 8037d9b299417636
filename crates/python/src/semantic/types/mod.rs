//! What an expression can be: ty's types, and where ty has none, what the code around it shows.

mod class;
mod enums;

mod presume;
mod replaced;
mod uses;

use std::sync::LazyLock;

pub(crate) use presume::assigned_value;
use regex::Regex;
use regraft_plan::pattern;
use ruff_db::files::FileRange;
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;
use ty_python_semantic::{
    HasType, ProgramEnvironment,
    types::{Type, TypeDefinition},
};

use crate::{
    semantic::{
        entities::{Certainty, Class, Function, Target, Value, Values, Variable},
        program::Program,
    },
    syntax::{BinderForm, Module},
};

pub(crate) use uses::call_of;

/// How many expressions deep the rules follow a value.
const MOST_STEPS: usize = 10;
static TYPE_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"is_?[a-zA-Z_]+\(|type\(|match |__class__ *(is|==|!=)"));

impl<'a> Program<'a> {
    pub fn values(&self, module: &'a Module, expression: &'a Expr) -> Values<'a> {
        let key = (module.file, expression.range());
        if let Some(known) = self.memo.values.borrow().get(&key) {
            return known.clone();
        }
        if self.memo.depth.get() >= MOST_STEPS {
            return Value::Unknown.into();
        }
        // A value that is made from itself adds nothing to itself.
        self.memo.values.borrow_mut().insert(key, Values::default());
        self.memo.depth.update(|depth| depth + 1);
        let values = self.named_values(module, expression).unwrap_or_else(|| self.inferred_values(module, expression));
        self.memo.depth.update(|depth| depth - 1);
        self.memo.values.borrow_mut().insert(key, values.clone());
        values
    }

    fn inferred_values(&self, module: &'a Module, expression: &'a Expr) -> Values<'a> {
        let model = self.model(module);
        let inferred = if self.is_bare_parameter(module, expression) { None } else { expression.inferred_type(&model) };
        let inferred = inferred.unwrap_or(Type::unknown());
        let mut items = self.values_of_type(module, &model.program_environment(), inferred);
        if expression.is_attribute_expr() || expression.is_name_expr() {
            items.iter_mut().filter(|value| self.is_relation_field(value)).for_each(|value| *value = Value::Unknown);
        }
        // A variable that ty has only seen as `None` is set somewhere that it does not look.
        let is_complete = !items.contains(&Value::Unknown) && (!items.is_empty() || expression.is_none_literal_expr());
        // For a relationship ty may have the library's object that declares it, and not the row that it leads to.
        let is_librarys = |it: &Value| matches!(it, Value::Instance(class) if !class.module.is_own() && class.module.standard_name().is_none());
        let may_be_row = !is_complete || expression.is_attribute_expr() && items.iter().all(is_librarys);
        if let Some(row) = may_be_row.then(|| self.row_values(module, expression)).flatten() {
            return row;
        }
        items.extend(self.replacements(module, expression, &items));
        if is_complete {
            return Values { items, ground: Certainty::Engine };
        }
        items.retain(|value| *value != Value::Unknown);
        let presumed = self.presumed_values(module, expression);
        let adds_nothing = presumed.items.iter().all(|value| items.contains(value) || *value == Value::Unknown);
        let ground = if adds_nothing { Certainty::Engine } else { presumed.ground };
        [Values { items, ground }, Values { ground, ..presumed }].into_iter().collect()
    }

    /// Whether it is a parameter of which ty has nothing to tell: one with no annotation or default, in a function that
    /// neither assigns it nor tests a type. Asking ty would have it index the file and infer the whole function.
    fn is_bare_parameter(&self, module: &'a Module, expression: &Expr) -> bool {
        let Some(variable) = expression.as_name_expr().and_then(|name| self.variable(module, name)) else {
            return false;
        };
        let Some(function) = Function::taking(&variable).filter(|_| variable.binders().count() == 1) else {
            return false;
        };
        let code = &variable.module.text()[function.node.range];
        function
            .node
            .parameters
            .find(&variable.name)
            .is_some_and(|it| it.annotation().is_none() && it.default.is_none())
            && (!module.is_test() || function.receiver().is_some_and(|it| it.name().id == variable.name))
            && !TYPE_TEST.is_match(code)
    }

    /// Modules, classes and functions that are reached by their names alone. This needs no inference, and it also
    /// sees into the branches that ty skips as meant for another Python version.
    pub fn named_values(&self, module: &'a Module, expression: &Expr) -> Option<Values<'a>> {
        match expression {
            Expr::Name(name) => self.defined_values(Target::Variable(self.variable(module, name)?)),
            Expr::Attribute(attribute) => {
                let members = self.named_values(module, &attribute.value)?.items.into_iter().map(|owner| match owner {
                    Value::Module(namespace) => self.defined_values(self.member(&namespace, &attribute.attr)?),
                    _ => None,
                });
                members.collect()
            }
            _ => None,
        }
    }

    /// `None` unless only `import`, `class` and plain `def` statements bind the target.
    pub fn defined_values(&self, target: Target<'a>) -> Option<Values<'a>> {
        let mut items = Vec::new();
        for origin in self.origins(target) {
            let variable = match origin {
                Target::Module(namespace) => {
                    items.push(Value::Module(namespace));
                    continue;
                }
                Target::Variable(variable) => variable,
            };
            for binder in variable.binders().filter(|binder| binder.import().is_none()) {
                items.push(match binder.form {
                    BinderForm::Class => Value::Class(Class::at(variable.module, binder.range)?),
                    BinderForm::Function => {
                        Value::Function(Function::at(variable.module, binder.range).filter(|it| self.is_plain(*it))?)
                    }
                    _ => return None,
                });
            }
        }
        (!items.is_empty()).then_some(Values { items, ground: Certainty::Engine })
    }

    fn values_of_type(&self, from: &'a Module, environment: &ProgramEnvironment<'a>, ty: Type<'a>) -> Vec<Value<'a>> {
        let of = |ty: Type<'a>| self.values_of_type(from, environment, ty);
        match ty {
            Type::Union(union) => union.elements(self.db).iter().copied().flat_map(of).collect(),
            Type::Intersection(intersection) => {
                let parts = intersection.iter_positive(self.db).flat_map(of);
                let known: Vec<Value> = parts.filter(|value| *value != Value::Unknown).collect();
                if known.is_empty() { vec![Value::Unknown] } else { known }
            }
            Type::PropertyInstance(_) | Type::KnownBoundMethod(_) | Type::KnownInstance(_) | Type::SpecialForm(_) => {
                vec![Value::Foreign]
            }
            _ if ty.is_none(self.db) => Vec::new(),
            _ => vec![self.value_of_type(from, environment, ty).unwrap_or(Value::Unknown)],
        }
    }

    fn value_of_type(&self, from: &'a Module, environment: &ProgramEnvironment<'a>, ty: Type<'a>) -> Option<Value<'a>> {
        let definition = ty.definition(self.db, environment)?;
        let token = || definition.focus_range(self.db).map(|token| (self.module_of(token.file()), token.range()));
        match &definition {
            TypeDefinition::Module(module) => self.import(from, 0, module.name(self.db)).map(Value::Module),
            TypeDefinition::Function(_) => {
                token().and_then(|(module, name)| Function::at(module, name)).map(Value::Function)
            }
            TypeDefinition::DynamicClass(_) => {
                let tuple = token().and_then(|(module, name)| {
                    Some(Value::Tuple(module, module.outline.named_tuple_at(name.start())?))
                });
                Some(tuple.unwrap_or(Value::Foreign))
            }
            TypeDefinition::EnumMember(_) => {
                Class::owning(&self.variable_at(definition.focus_range(self.db)?)?).map(Value::Instance)
            }
            TypeDefinition::StaticClass(_) if !matches!(ty, Type::BoundSuper(_)) => {
                let class = token().and_then(|(module, name)| Class::at(module, name))?;
                let says_nothing =
                    !class.module.is_own() && matches!(class.name(), "object" | "type" | "ModuleType" | "super");
                match ty {
                    Type::ClassLiteral(_) | Type::GenericAlias(_) => Some(Value::Class(class)),
                    _ if says_nothing => None,
                    Type::SubclassOf(_) => Some(Value::Class(class)),
                    _ => Some(Value::Instance(class)),
                }
            }
            _ => None,
        }
    }

    /// The variable of one of ty's definitions, whose range ends with its name.
    pub fn variable_at(&self, definition: FileRange) -> Option<Variable<'a>> {
        let module = self.module_of(definition.file());
        let binder = module.outline.binders.iter().find(|binder| binder.range.end() == definition.end())?;
        Some(Variable::of(module, binder))
    }
}
