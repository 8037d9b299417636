//! Following an untyped value back to where it was made.

use regraft_model::{Kind, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use crate::{
    knowledge::{CARRIERS, Fact},
    semantic::{
        entities::{Certainty, Class, Function, Gap, Target, Value, Values, Variable, unpacks},
        program::Program,
    },
    syntax::{Binder, BinderForm, Module, string_value},
};

const ASSIGNED: Certainty = Certainty::Rule("the value assigned to its receiver");
const FIXTURE: Certainty = Certainty::Rule("the value of a fixture");
const RETURNED: Certainty = Certainty::Presumed("the value that a function returns");
const PASSED: Certainty = Certainty::Presumed("the value that every caller passes");
/// Code outside the class may assign to an attribute as well.
const STORED: Certainty = Certainty::Presumed("the value assigned to an attribute");

impl<'a> Program<'a> {
    pub(super) fn presumed_values(&self, module: &'a Module, expression: &'a Expr) -> Values<'a> {
        let of = |part: &'a Expr| self.values(module, part);
        match expression {
            Expr::Name(name) => match self.variable(module, name) {
                Some(variable) => self.variable_values(variable),
                None => Value::Unknown.into(),
            },
            Expr::Attribute(attribute) if attribute.attr.id == "__class__" => classes_of(of(&attribute.value)),
            Expr::Attribute(attribute) => {
                let reach = self.attribute(module, &attribute.value, &attribute.attr);
                if reach.variables.is_empty()
                    && let Some(computed) = self.computed_by(of(&attribute.value), "__getattr__")
                {
                    return computed;
                }
                let rest = match reach.gap {
                    Some(Gap::Library) => Some(Value::FromLibrary),
                    gap => (gap.is_some() || reach.variables.is_empty()).then_some(Value::Unknown),
                };
                let members = reach.variables.into_iter().map(|variable| self.variable_values(variable));
                members.chain(rest.map(Values::from)).collect::<Values>().on(reach.ground)
            }
            Expr::Call(call) => self.call_values(module, call),
            Expr::If(choice) => [of(&choice.body), of(&choice.orelse)].into_iter().collect(),
            Expr::BoolOp(choice) => choice.values.iter().map(of).collect(),
            Expr::Named(named) => of(&named.value),
            Expr::Await(awaited) => of(&awaited.value),
            Expr::NoneLiteral(_) => Values::default(),
            Expr::Subscript(item) if of(&item.value).items == [Value::FromLibrary] => Value::FromLibrary.into(),
            Expr::Subscript(item) => self.computed_by(of(&item.value), "__getitem__").unwrap_or(Value::Unknown.into()),
            _ => Value::Unknown.into(),
        }
    }

    /// What the project's special `method` returns, if `owners` is an instance of one class that has it.
    fn computed_by(&self, owners: Values<'a>, method: &str) -> Option<Values<'a>> {
        let [Value::Instance(class)] = owners.items[..] else { return None };
        let function = Function::bound_to(&self.class_member(class, method).filter(|it| it.module.is_own())?).last()?;
        Some(self.returned_values(function).on(owners.ground)).filter(|it| !it.items.is_empty())
    }

    pub fn variable_values(&self, variable: Variable<'a>) -> Values<'a> {
        let origins = self.origins(Target::Variable(variable));
        if origins.is_empty() {
            return Value::FromLibrary.into();
        }
        let values = origins.into_iter().map(|origin| match origin {
            Target::Module(namespace) => Value::Module(namespace).into(),
            Target::Variable(variable) if !variable.module.is_own() => library_value(variable.module),
            Target::Variable(variable) => {
                let binders =
                    variable.binders().filter(|it| it.import().is_none() && it.form != BinderForm::Declaration);
                let values: Values = binders.map(|binder| self.binder_values(&variable, binder)).collect();
                // Subclasses and callers fill in what a class leaves as `None`.
                let is_placeholder = variable.binders().any(|binder| {
                    variable.is_member()
                        && assigned_value(variable.module, binder).is_some_and(Expr::is_none_literal_expr)
                });
                let rest = (is_placeholder || values.items.is_empty()).then_some(Value::Unknown.into());
                [values].into_iter().chain(rest).collect()
            }
        });
        values.collect()
    }

    fn binder_values(&self, variable: &Variable<'a>, binder: &Binder) -> Values<'a> {
        let module = variable.module;
        let values = match binder.form {
            BinderForm::Class => Class::at(module, binder.range).map(|class| Value::Class(class).into()),
            BinderForm::Function => Function::at(module, binder.range).and_then(|function| match binder.kind {
                Kind::Field => Some(self.returned_values(function)),
                _ => self.is_plain(function).then(|| Value::Function(function).into()),
            }),
            BinderForm::Parameter => {
                Function::taking(variable).and_then(|function| self.parameter_values(function, variable))
            }
            _ if let Some((manager, method)) = entered_value(module, binder) => {
                Some(self.entered_values(module, manager, method))
            }
            _ => assigned_value(module, binder)
                .map(|value| self.values(module, value).on(if variable.is_member() { STORED } else { ASSIGNED })),
        };
        values.unwrap_or(Value::Unknown.into())
    }

    fn parameter_values(&self, function: Function<'a>, parameter: &Variable<'a>) -> Option<Values<'a>> {
        if function.receiver().is_some_and(|receiver| receiver.name().id == parameter.name) {
            let on_class = function.decorators().any(|name| name == "classmethod")
                || matches!(function.name(), "__new__" | "__init_subclass__" | "__class_getitem__");
            let class = function.class()?;
            return Some(if on_class { Value::Class(class) } else { Value::Instance(class) }.into());
        }
        if let Some(fixture) = self.requested_fixture(parameter) {
            if self.is_parametrized(function, &parameter.name) {
                return None;
            }
            let values = Function::bound_to(&fixture).map(|fixture| {
                let results = fixture.results();
                let given = if results.is_generator { results.yielded } else { results.returned };
                given.into_iter().map(|value| self.values(fixture.module, value)).collect::<Values>()
            });
            return Some(values.collect::<Values>().on(FIXTURE));
        }
        self.passed_values(function, &parameter.name).map(|values| values.on(PASSED))
    }

    /// What is passed for a parameter, if every use of the function is a call that we can read.
    fn passed_values(&self, function: Function<'a>, name: &str) -> Option<Values<'a>> {
        let parameter = function.node.parameters.find(name)?;
        let uses = self.uses(function);
        if uses.escapes || uses.calls.is_empty() || !uses.doubtful.is_empty() {
            return None;
        }
        let position =
            function.positional().skip(usize::from(function.receiver().is_some())).position(|it| it.name() == name);
        let passed = uses.calls.iter().map(|&(module, call)| {
            let on_class = |it: &'a ast::ExprAttribute| self.values(module, &it.value).classes().next().is_some();
            let is_unbound = function.receiver().is_some() && call.func.as_attribute_expr().is_some_and(on_class);
            match call.arguments.find_argument_value(name, position.unwrap_or(usize::MAX)) {
                _ if unpacks(call) || is_unbound => None,
                Some(argument) => Some(self.values(module, argument)),
                None => Some(self.values(function.module, parameter.default.as_deref()?)),
            }
        });
        passed.collect()
    }

    fn call_values(&self, module: &'a Module, call: &'a ast::ExprCall) -> Values<'a> {
        let first = call.arguments.args.first();
        if let [instance] = &call.arguments.args[..]
            && self.is_builtin(module, &call.func, "type")
        {
            return classes_of(self.values(module, instance));
        }
        let special = match () {
            () if self.is_builtin(module, &call.func, "super") => Class::around(module, call.range()).map(Value::Super),
            () if self.may_be(module, &call.func, Fact::ImportsByName)
                && !self.is_builtin(module, &call.func, "__import__") =>
            {
                first.and_then(string_value).and_then(|name| self.import(module, 0, name)).map(Value::Module)
            }
            _ => None,
        };
        if let Some(value) = special {
            return value.into();
        }
        if let Some(method) = call.func.as_attribute_expr().filter(|method| method.attr.id == "_replace") {
            return self.values(module, &method.value);
        }
        let callee = self.values(module, &call.func);
        let results = callee.items.iter().map(|callee| match callee {
            Value::Tuple(..) => callee.clone().into(),
            Value::Class(class) if class.module.is_own() => Values::from(Value::Instance(*class)).on(ASSIGNED),
            Value::Function(function) if function.module.is_own() && function.results().is_generator => {
                Value::Foreign.into()
            }
            Value::Function(function) if function.module.is_own() => {
                let overrides = self.overrides_of(*function).into_iter().map(|it| self.returned_values(it));
                // An override of which nothing is known is taken to keep to what the method returns.
                let mut all: Values = overrides.collect();
                all.items.retain(|it| *it != Value::Unknown);
                [self.returned_values(*function), all].into_iter().collect()
            }
            Value::Function(function) => library_value(function.module),
            Value::FromLibrary => Value::FromLibrary.into(),
            _ => Value::Unknown.into(),
        });
        results.collect::<Values>().on(callee.ground)
    }

    /// What `with manager as name` binds.
    fn entered_values(&self, module: &'a Module, manager: &'a Expr, method: &str) -> Values<'a> {
        if let Some(values) = manager.as_call_expr().and_then(|call| self.yielded_by_manager(module, call)) {
            return values;
        }
        let methods = self.attribute(module, manager, method);
        let own = methods.variables.iter().flat_map(Function::bound_to).map(|method| match method.module.is_own() {
            true => self.returned_values(method),
            false => Value::Unknown.into(),
        });
        let rest = (methods.gap.is_some() || methods.variables.is_empty()).then_some(Value::Unknown.into());
        own.chain(rest).collect::<Values>().on(methods.ground)
    }

    /// What the callee yields, if `contextmanager` is its only decorator.
    fn yielded_by_manager(&self, module: &'a Module, call: &'a ast::ExprCall) -> Option<Values<'a>> {
        let callee = self.variable(module, call.func.as_name_expr()?)?;
        let [Target::Variable(origin)] = &self.origins(Target::Variable(callee))[..] else { return None };
        let function = Function::bound_to(origin).next().filter(|_| origin.binders().count() == 1)?;
        let is_manager =
            matches!(function.decorators().collect::<Vec<_>>()[..], ["contextmanager" | "asynccontextmanager"]);
        let yielded = function.results().yielded;
        (is_manager && function.module.is_own() && !yielded.is_empty()).then(|| {
            yielded.into_iter().map(|value| self.values(function.module, value)).collect::<Values>().on(RETURNED)
        })
    }

    fn returned_values(&self, function: Function<'a>) -> Values<'a> {
        let results = function.results();
        let values: Values = results.returned.iter().map(|value| self.values(function.module, value)).collect();
        // A method that returns nothing is there to be overridden.
        if results.is_generator || values.items.is_empty() { Value::Unknown.into() } else { values.on(RETURNED) }
    }
}

fn classes_of(instances: Values) -> Values {
    let class = |value| if let Value::Instance(class) = value { Value::Class(class) } else { Value::Unknown };
    Values { items: instances.items.into_iter().map(class).collect(), ..instances }
}

fn library_value<'a>(module: &Module) -> Values<'a> {
    let standard = module.standard_name();
    if standard.is_some_and(|name| lists(CARRIERS, name)) { Value::Unknown } else { Value::FromLibrary }.into()
}

/// The manager whose value `with` gives to `binder`, and the method that supplies it.
fn entered_value<'a>(module: &'a Module, binder: &Binder) -> Option<(&'a Expr, &'static str)> {
    let around = module.ancestors(binder.range);
    let item = around.iter().find_map(|node| node.with_item())?;
    let method = if around.iter().find_map(|node| node.stmt_with())?.is_async { "__aenter__" } else { "__enter__" };
    (item.optional_vars.as_ref()?.range() == binder.range).then_some((&item.context_expr, method))
}

/// The expression that a plain assignment gives to `binder`.
pub(crate) fn assigned_value<'a>(module: &'a Module, binder: &Binder) -> Option<&'a Expr> {
    let is_target =
        |target: &Expr| target.end() == binder.range.end() && (target.is_name_expr() || target.is_attribute_expr());
    module.ancestors(binder.range).into_iter().find_map(|node| match node {
        AnyNodeRef::StmtAssign(assign) if assign.targets.iter().any(is_target) => Some(&*assign.value),
        AnyNodeRef::StmtAnnAssign(assign) if is_target(&assign.target) => assign.value.as_deref(),
        AnyNodeRef::ExprNamed(named) if is_target(&named.target) => Some(&*named.value),
        _ => None,
    })
}
