//! Following the rows of a model through queries, relations, loops and the attributes that a framework fills in.

use regraft_model::{Kind, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{bases::class_of, declared};
use crate::{
    knowledge::{Fact, Schema, Service, django, sqlalchemy},
    semantic::{
        entities::{Certainty, Class, Function, Target, Value, Values, Variable},
        lookups::looped_over,
        program::Program,
        types::assigned_value,
    },
    syntax::{Binder, BinderForm, Module, last_name, string_value},
};

/// What an expression has to do with a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassRelation<'a> {
    /// The model itself.
    Model(Class<'a>),
    /// An instance. In a template it may be of any class.
    Row(Class<'a>),
    /// A manager, a query or a list.
    Rows(Class<'a>),
    /// A mapping whose keys are the fields of the class, or of its model.
    Keyed(Class<'a>),
    /// A query that gives such mappings, as `values()` does.
    KeyedRows(Class<'a>),
    /// A form or a serializer of this class, or the one that a view of this class makes.
    Form(Class<'a>),
    /// What a template's `regroup` gives, and one item of that.
    Groups(Class<'a>),
    Group(Class<'a>),
}

impl<'a> ClassRelation<'a> {
    /// The model that a query which starts from it is a query of.
    pub fn model(self) -> Option<Class<'a>> {
        if let Self::Model(model) | Self::Rows(model) | Self::KeyedRows(model) = self { Some(model) } else { None }
    }

    pub fn class(self) -> Class<'a> {
        let (Self::Model(class)
        | Self::Row(class)
        | Self::Rows(class)
        | Self::Keyed(class)
        | Self::KeyedRows(class)
        | Self::Form(class)
        | Self::Groups(class)
        | Self::Group(class)) = self;
        class
    }

    /// What a loop over it gives.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::Rows(class) => Some(Self::Row(class)),
            Self::KeyedRows(class) => Some(Self::Keyed(class)),
            Self::Groups(class) => Some(Self::Group(class)),
            _ => None,
        }
    }
}

/// The one thing that all of `found` are.
pub(super) fn agreed<'a>(found: impl IntoIterator<Item = Option<ClassRelation<'a>>>) -> Option<ClassRelation<'a>> {
    let mut found = found.into_iter();
    let first = found.next()??;
    found.all(|other| other == Some(first)).then_some(first)
}

impl<'a> Program<'a> {
    /// Whether rows are worth following. Work on every file cannot afford a search for each model's relations.
    pub fn has_models(&self) -> bool {
        let has_models = || self.source_spells(&["django", "flask_sqlalchemy", "sqlalchemy", "sqlmodel"]);
        !self.memo.keeps_to_near_callers.get() && *self.memo.has_models.get_or_init(has_models)
    }

    /// The row or the model that `expression` is, where ty does not know.
    pub fn row_values(&self, module: &'a Module, expression: &'a Expr) -> Option<Values<'a>> {
        if !self.has_models() {
            return None;
        }
        let value = match self.traced(module, expression)? {
            ClassRelation::Row(model) => Value::Instance(model),
            ClassRelation::Model(model) => Value::Class(model),
            _ => return None,
        };
        Some(Values::from(value).on(Certainty::Rule("a row of its model")))
    }

    /// Whether `value` is what ty takes a relation for: the field that declares it, which no row ever shows.
    pub fn is_relation_field(&self, value: &Value<'a>) -> bool {
        let relates = |fact: &Fact| matches!(fact, Fact::RelatesToOne | Fact::RelatesToMany);
        // This is asked of every value, so the bases are read only where the name suggests it.
        let may_be_field = |class: &Class| ["Field", "Key", "Relation"].iter().any(|end| class.name().ends_with(end));
        matches!(value, Value::Instance(class) if may_be_field(class) && self.base_facts(*class).iter().any(relates))
    }

    pub fn carried(&self, module: &'a Module, expression: &'a Expr) -> Option<ClassRelation<'a>> {
        self.traced(module, expression).or_else(|| {
            agreed(self.values(module, expression).items.into_iter().map(|value| match value {
                Value::Instance(class) => self.instance_of(class),
                Value::Class(class) => self.is_model(class).then_some(ClassRelation::Model(class)),
                _ => None,
            }))
        })
    }

    fn instance_of(&self, class: Class<'a>) -> Option<ClassRelation<'a>> {
        match self.schema(class) {
            _ if self.is_model(class) => Some(ClassRelation::Row(class)),
            Some(Schema::DjangoForm | Schema::RestFramework | Schema::Wtforms) => Some(ClassRelation::Form(class)),
            _ if self.serves(class, Service::Queries) => self.model_of(class).map(ClassRelation::Rows),
            _ if self.serves(class, Service::MakesRows) => self.model_of(class).map(ClassRelation::Row),
            _ => None,
        }
    }

    fn traced(&self, module: &'a Module, expression: &'a Expr) -> Option<ClassRelation<'a>> {
        let key = (module.file, expression.range());
        if let Some(known) = self.memo.carried.borrow().get(&key) {
            return *known;
        }
        self.memo.carried.borrow_mut().insert(key, None);
        let found = match expression {
            Expr::Name(name) => self.variable(module, name).and_then(|variable| self.carried_by(&variable)),
            Expr::Attribute(member) => self.traced_member(module, expression, member),
            Expr::Call(call) => self.traced_call(module, call),
            Expr::Await(awaited) => self.carried(module, &awaited.value),
            Expr::Named(named) => self.carried(module, &named.value),
            Expr::If(choice) => self.agreed_of(module, [&*choice.body, &*choice.orelse]),
            Expr::BinOp(union) => self.carried(module, &union.left).filter(|it| it.item().is_some()),
            Expr::Subscript(item) if item.slice.is_slice_expr() => self.carried(module, &item.value),
            Expr::Subscript(item) => self.carried(module, &item.value).and_then(ClassRelation::item),
            _ => None,
        };
        self.memo.carried.borrow_mut().insert(key, found);
        found
    }

    fn agreed_of(&self, module: &'a Module, values: impl IntoIterator<Item = &'a Expr>) -> Option<ClassRelation<'a>> {
        agreed(values.into_iter().filter(|it| !it.is_none_literal_expr()).map(|it| self.carried(module, it)))
    }

    /// What the variable holds, or what the function returns.
    pub fn carried_by(&self, variable: &Variable<'a>) -> Option<ClassRelation<'a>> {
        let variable = self.origins(Target::Variable(variable.clone())).into_iter().next()?.into_variable()?;
        if let Some(class) = class_of(&variable) {
            return self.is_model(class).then_some(ClassRelation::Model(class));
        }
        let module = variable.module;
        // `rows = rows.filter(...)` says nothing new, and `rows = None` nothing at all.
        let says_something = |binder: &&Binder| {
            binder.form != BinderForm::Declaration
                && assigned_value(module, binder)
                    .is_none_or(|it| !it.is_none_literal_expr() && !narrows(it, &variable.name))
        };
        let binders = variable.binders().filter(|_| module.is_own()).filter(says_something);
        agreed(binders.map(|binder| self.bound_by(&variable, binder)))
    }

    fn bound_by(&self, variable: &Variable<'a>, binder: &Binder) -> Option<ClassRelation<'a>> {
        let module = variable.module;
        match (&binder.form, assigned_value(module, binder)) {
            (BinderForm::Function, _) => self.agreed_of(module, Function::at(module, binder.range)?.results().returned),
            (BinderForm::Parameter, _) => match Function::taking(variable) {
                Some(function) => self.passed_by_framework(function, &variable.name),
                // A lambda in a factory is given the row that is being made.
                None => {
                    let factory = Class::around(module, binder.range).filter(|it| self.serves(*it, Service::MakesRows));
                    self.model_of(factory?).map(ClassRelation::Row)
                }
            },
            (_, Some(value)) => self.carried(module, value),
            _ => match module.ancestors(binder.range)[..] {
                [_, AnyNodeRef::ExprTuple(pair), AnyNodeRef::StmtAssign(assign), ..] => {
                    let method = assign.value.as_call_expr()?.func.as_attribute_expr()?;
                    let is_row = method.attr.ends_with("_or_create") && pair.elts.first()?.range() == binder.range;
                    self.carried(module, &method.value)?.item().filter(|_| is_row)
                }
                [AnyNodeRef::ExprName(name), ..] => {
                    let (_, rows) = looped_over(module, name).filter(|(target, _)| target.range() == binder.range)?;
                    self.carried(module, rows)?.item()
                }
                _ => None,
            },
        }
    }

    /// A parameter that the framework fills in, known by the name that its documentation gives it.
    fn passed_by_framework(&self, function: Function<'a>, name: &str) -> Option<ClassRelation<'a>> {
        let Some(class) = function.class() else {
            let mut calls = function.node.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
            let sender = calls.find_map(|call| call.arguments.find_keyword("sender")).filter(|_| name == "instance")?;
            return self.carried(function.module, &sender.value)?.model().map(ClassRelation::Row);
        };
        if function.receiver().is_some_and(|receiver| receiver.name().id == name) {
            let is_on_class = function.decorators().any(|decorator| decorator == "classmethod");
            return if is_on_class {
                self.is_model(class).then_some(ClassRelation::Model(class))
            } else {
                self.instance_of(class)
            };
        }
        let is_serializer = self.schema(class) == Some(Schema::RestFramework);
        let works_on_rows =
            is_serializer || [Service::Admin, Service::View].into_iter().any(|it| self.serves(class, it));
        let own_form = |option| self.option(class, option).and_then(|(it, value)| self.named_class(it.module, value));
        match name {
            _ if !works_on_rows => None,
            "instance" | "obj" => self.model_of(class).map(ClassRelation::Row),
            "queryset" => self.model_of(class).map(ClassRelation::Rows),
            "form" => Some(ClassRelation::Form(own_form("form_class").or_else(|| own_form("form")).unwrap_or(class))),
            "serializer" => Some(ClassRelation::Form(own_form("serializer_class").unwrap_or(class))),
            "validated_data" if is_serializer => Some(ClassRelation::Keyed(class)),
            _ if is_serializer && function.name() == "validate" => Some(ClassRelation::Keyed(class)),
            _ => None,
        }
    }

    fn traced_member(
        &self,
        module: &'a Module,
        whole: &Expr,
        member: &'a ast::ExprAttribute,
    ) -> Option<ClassRelation<'a>> {
        let name = member.attr.as_str();
        if name == "user" && last_name(&member.value) == Some("request") {
            return self.user_model(module).map(ClassRelation::Row);
        }
        if let Some(through) = self.carried(module, &member.value).and_then(|owner| self.step(owner, name)) {
            return Some(through);
        }
        let Some(class) = self.own_class(module, &member.value) else {
            return self.carried_by(&self.named_variable_of(module, whole)?);
        };
        let own = self.class_member(class, name).filter(|it| it.module.is_own());
        let by_convention = || match name {
            _ if self.is_model(class) => None,
            "instance" | "object" => self.model_of(class).map(ClassRelation::Row),
            "object_list" | "queryset" => self.model_of(class).map(ClassRelation::Rows),
            "model" => self.model_of(class).map(ClassRelation::Model),
            // A mixin of forms is no form itself.
            _ => (lists(django::FORM_MAPPINGS, name) && self.schema_of_lineage(class).is_some())
                .then_some(ClassRelation::Keyed(class)),
        };
        own.and_then(|member| self.carried_by(&member)).or_else(by_convention)
    }

    /// The class whose `self`, `cls` or `super()` the expression is.
    fn own_class(&self, module: &'a Module, expression: &Expr) -> Option<Class<'a>> {
        let is_super = expression.as_call_expr().is_some_and(|call| last_name(&call.func) == Some("super"));
        (is_super || self.is_receiver(module, expression)).then(|| Class::around(module, expression.range()))?
    }

    /// What the member `name` of `owner` is, or gives when it is called. A template makes no difference of the two.
    pub fn step(&self, owner: ClassRelation<'a>, name: &str) -> Option<ClassRelation<'a>> {
        match owner {
            ClassRelation::Model(model) => {
                let field = self.class_member(model, name).and_then(|member| declared(&member));
                let is_manager =
                    field.is_some_and(|it| it.call().is_some() && it.text().to_lowercase().contains("manager("));
                (lists(django::MANAGERS, name) || is_manager).then_some(ClassRelation::Rows(model))
            }
            ClassRelation::Row(class) => {
                self.is_model(class).then(|| self.through_relation(class, name, false)).flatten().or_else(|| {
                    self.carried_by(
                        &self.class_member(class, name).filter(|it| it.binders().all(|it| it.kind != Kind::Class))?,
                    )
                })
            }
            ClassRelation::Rows(model) if name == "values" => Some(ClassRelation::KeyedRows(model)),
            ClassRelation::Rows(_) | ClassRelation::KeyedRows(_)
                if lists(django::KEEPS_QUERY, name) || name == "values_list" =>
            {
                Some(owner)
            }
            ClassRelation::Rows(_) | ClassRelation::KeyedRows(_)
                if lists(django::ENDS_QUERY, name) || name.parse::<usize>().is_ok() =>
            {
                owner.item()
            }
            ClassRelation::Rows(model) => {
                let managers = self.classes_near(&[name]).into_iter().filter(|it| self.serves(*it, Service::Queries));
                let methods =
                    managers.filter(|it| self.model_of(*it) == Some(model)).filter_map(|it| it.own_member(name));
                agreed(methods.map(|method| self.carried_by(&method)))
            }
            ClassRelation::Form(form) if matches!(name, "instance" | "save") => {
                self.model_of(form).map(ClassRelation::Row)
            }
            ClassRelation::Form(form) => lists(django::FORM_MAPPINGS, name).then_some(ClassRelation::Keyed(form)),
            ClassRelation::Group(class) => (name == "list").then_some(ClassRelation::Rows(class)),
            ClassRelation::Keyed(_) | ClassRelation::KeyedRows(_) | ClassRelation::Groups(_) => None,
        }
    }

    fn traced_call(&self, module: &'a Module, call: &'a ast::ExprCall) -> Option<ClassRelation<'a>> {
        if let Some(class) = self.named_class(module, &call.func).and_then(|class| self.instance_of(class)) {
            return Some(class);
        }
        let name = module.outline.original_name(&call.func)?;
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        if let Some(owner) = receiver.and_then(|it| self.carried(module, it)) {
            let made = self.step(owner, name);
            if made.is_some() || !matches!(owner, ClassRelation::Form(_)) {
                return made;
            }
        }
        let given = || self.carried(module, call.arguments.args.first()?);
        let is = |lists_of: [&str; 2]| lists_of.iter().any(|list| lists(list, name));
        let own = receiver.and_then(|it| self.own_class(module, it));
        let by_convention = match name {
            "get_user_model" => self.user_model(module).map(ClassRelation::Model),
            "get_model" => {
                let parts: Option<Vec<&str>> = call.arguments.args.iter().map(string_value).collect();
                self.model_named(module, &parts?.join(".")).map(ClassRelation::Model)
            }
            "get_object" => own.and_then(|class| self.model_of(class)).map(ClassRelation::Row),
            "get_queryset" => own.and_then(|class| self.model_of(class)).map(ClassRelation::Rows),
            "get_form" | "get_serializer" => own.map(ClassRelation::Form),
            "clean" | "validate" => {
                own.filter(|class| self.schema_of_lineage(*class).is_some()).map(ClassRelation::Keyed)
            }
            _ if is([django::GIVES_ROW, sqlalchemy::GIVES_ROW]) => {
                given().and_then(ClassRelation::model).map(ClassRelation::Row)
            }
            _ if is([django::GIVES_ROWS, sqlalchemy::GIVES_ROWS]) || lists(sqlalchemy::STARTS_QUERY, name) => {
                match given() {
                    Some(ClassRelation::Model(model)) => Some(ClassRelation::Rows(model)),
                    given => given.filter(|it| it.item().is_some()),
                }
            }
            _ => None,
        };
        by_convention.or_else(|| match self.traced(module, &call.func)? {
            ClassRelation::Model(model) if self.is_called_class(module, call.func.range()) => {
                Some(ClassRelation::Row(model))
            }
            returned => Some(returned),
        })
    }

    /// Whether the callee at `range` is a variable that holds a model, and not a function that returns one.
    fn is_called_class(&self, module: &'a Module, range: TextRange) -> bool {
        let variable = module.expression_at(range).and_then(|callee| self.named_variable_of(module, callee));
        variable.is_none_or(|it| Function::bound_to(&it).next().is_none())
    }
}

/// Whether `value` is the variable `name` with methods called on it that keep a query what it is.
fn narrows(value: &Expr, name: &str) -> bool {
    match value {
        Expr::Name(root) => root.id == name,
        Expr::Subscript(item) => item.slice.is_slice_expr() && narrows(&item.value, name),
        Expr::Call(call) => call
            .func
            .as_attribute_expr()
            .is_some_and(|it| lists(django::KEEPS_QUERY, &it.attr) && narrows(&it.value, name)),
        _ => false,
    }
}
