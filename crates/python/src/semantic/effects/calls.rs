//! What a call does: the row of a library's function, or the body of the project's.

use regraft_model::{effects::Raising, lists};
use ruff_python_ast::{self as ast, Expr, PythonVersion};
use ruff_python_stdlib::builtins::is_exception;
use ruff_text_size::{Ranged, TextRange};

use super::Evaluation;
use crate::{
    knowledge::{self, Fact, PLAIN_MODULES, UNTYPED},
    semantic::{
        decorators::is_harmless,
        entities::{Class, Function, Value, Variable},
        program::Stance,
        types::assigned_value,
    },
    syntax::{BinderForm, string_value},
};

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall) {
        let facts = self.call_facts(call);
        self.callee(&call.func);
        if is_described(facts) {
            return self.described_call(call, facts);
        }
        self.arguments(&call.arguments);
        match (&call.arguments.args[..], facts.contains(&Fact::ReadsMember)) {
            ([object, name, ..], true) if let Some(name) = string_value(name) => {
                self.member(object, name, call.range())
            }
            _ => self.apply(&call.func, call.range()),
        }
    }

    /// Finding what to call. A method is the same one later, unless something assigns or computes it.
    pub(super) fn callee(&mut self, callee: &'a Expr) {
        let is_fixed = |name: &str| {
            let index = self.program.member_index();
            !index.is_assigned(name) && index.files_with_property(name).is_empty()
        };
        match callee {
            Expr::Attribute(_) if self.program.qualified_name(self.module, callee).is_some() => {}
            Expr::Attribute(method) if is_fixed(&method.attr) => {
                self.expression(&method.value);
                self.raises(Raising::ByFault);
            }
            other => self.expression(other),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &'a ast::Arguments) {
        arguments.iter_source_order().for_each(|argument| self.expression(argument.value()));
        arguments.keywords.iter().filter(|it| it.arg.is_none()).for_each(|mapping| self.look_into(&mapping.value));
    }

    /// The row of the function, or of the method that its receiver's type has.
    pub(super) fn call_facts(&self, call: &'a ast::ExprCall) -> &'static [Fact] {
        let name = self.program.qualified_name(self.module, &call.func);
        let facts = name.as_deref().map_or(&[][..], |name| self.program.row(name));
        match &*call.func {
            _ if name.is_some_and(|name| is_exception(&name, PythonVersion::latest_ty().minor)) => {
                &[Fact::Constant, Fact::MakesObject]
            }
            Expr::Attribute(method) if facts.is_empty() => self.method_facts(&method.value, &method.attr),
            _ => facts,
        }
    }

    fn method_facts(&self, receiver: &'a Expr, name: &str) -> &'static [Fact] {
        let of_class = |class: &Class<'a>| {
            let owner = Class::owning(&self.program.class_member(*class, name)?)?;
            let row = |class: Class| {
                Some(knowledge::facts(&format!("{}.{}.{name}", class.module.standard_name()?, class.name())))
            };
            // A stub may leave a method to an abstract base.
            let is_library = owner.module.standard_name().is_some();
            self.program
                .ancestry(*class)
                .classes
                .iter()
                .filter_map(|it| row(*it))
                .find(|it| is_library && !it.is_empty())
        };
        let of_value = |value: &Value<'a>| match value {
            Value::Instance(class) => of_class(class),
            Value::Unknown | Value::FromLibrary if self.program.member_index().files_with_method(name).is_empty() => {
                Some(knowledge::facts(&format!("{UNTYPED}.{name}")))
            }
            _ => None,
        };
        let rows: Vec<_> = self.program.values(self.module, receiver).items.iter().map(of_value).collect();
        rows.first().copied().flatten().filter(|first| rows.iter().all(|row| *row == Some(first))).unwrap_or_default()
    }

    fn described_call(&mut self, call: &'a ast::ExprCall, facts: &[Fact]) {
        let (has, arguments) = (|fact| facts.contains(&fact), &call.arguments);
        let special =
            facts.iter().find_map(|fact| if let Fact::Invokes(methods) = fact { Some(*methods) } else { None });
        // `max(a, b)` compares its arguments, and `zip(a, b)` runs through both.
        let is_choice = special.is_some() && arguments.args.len() > 1;
        let iterated = match has(Fact::Iterates) && !is_choice {
            true if self.program.is_builtin(self.module, &call.func, "enumerate sum") => 1,
            true => arguments.args.len(),
            false => 0,
        };
        for (index, argument) in arguments.args.iter().enumerate() {
            match special {
                _ if index < iterated && !argument.is_starred_expr() => self.iterate(argument),
                _ if has(Fact::Constant) => self.expression(argument),
                methods => self.operand(argument, methods.unwrap_or_default()),
            }
        }
        for keyword in &arguments.keywords {
            match keyword.arg.as_deref() {
                _ if has(Fact::Constant) => self.expression(&keyword.value),
                Some("key" | "default" | "cls" | "object_hook") if !keyword.value.is_literal_expr() => {
                    self.callee(&keyword.value);
                    self.apply(&keyword.value, keyword.range);
                }
                _ => self.operand(&keyword.value, ""),
            }
        }
        let is_function = self.program.qualified_name(self.module, &call.func).is_some();
        let receiver = call.func.as_attribute_expr().filter(|_| !is_function).map(|method| &*method.value);
        match receiver {
            Some(receiver) if has(Fact::ChangesReceiver) => self.change(receiver),
            Some(receiver) => self.look_into(receiver),
            None => self.effects.writes_shared |= has(Fact::ChangesReceiver),
        }
        self.effects.reads_shared |= has(Fact::ReadsWorld) || has(Fact::Varies);
        // A clock must keep its turn among all else that runs, but nothing misses it if it is never read.
        let keeps_turn = has(Fact::Varies) && !self.stance.discards && self.stance.loading.is_none();
        self.effects.writes_shared |= has(Fact::ChangesWorld) || keeps_turn;
        self.effects.makes_object |= has(Fact::MakesObject);
        // With nothing but literals it would raise every time.
        let is_fixed = receiver.is_none() && arguments.iter_source_order().all(|it| it.value().is_literal_expr());
        self.raises(if has(Fact::MayRaise) && !is_fixed { Raising::May } else { Raising::ByFault });
    }

    /// What `callee` evaluates to is called, with arguments that are not known here.
    pub(super) fn apply(&mut self, callee: &'a Expr, at: TextRange) {
        let (program, module) = (self.program, self.module);
        let facts = program.facts(module, callee);
        if is_described(facts)
            && !facts.iter().any(|it| matches!(it, Fact::ChangesWorld | Fact::Varies | Fact::ChangesReceiver))
        {
            self.effects.reads_shared = true;
            return self.raises(if facts.contains(&Fact::MayRaise) { Raising::May } else { Raising::ByFault });
        }
        let definitions = match callee {
            Expr::Lambda(lambda) => return self.expression(&lambda.body),
            Expr::Name(name) => program.variable(module, name).map(|it| program.definitions_of(it)),
            Expr::Attribute(method) => self.methods(&method.value, &method.attr),
            _ => None,
        };
        let is_construction = callee.as_attribute_expr().is_some_and(|it| is_constructing(&it.attr));
        let Some(definitions) = definitions.filter(|found| is_construction || !found.is_empty()) else {
            return self.unknown(at);
        };
        for variable in &definitions {
            self.apply_definition(variable, at, is_construction && self.stance.first_is_new);
        }
    }

    fn apply_definition(&mut self, variable: &Variable<'a>, at: TextRange, first_is_new: bool) {
        for binder in variable.binders() {
            match (Function::at(variable.module, binder.range), Class::at(variable.module, binder.range)) {
                (Some(_), _) if is_plain_library(variable) && (first_is_new || variable.name == "__new__") => {}
                (Some(function), _) if binder.kind != regraft_model::Kind::Field => {
                    self.run(function, at, first_is_new)
                }
                (_, Some(class)) => self.construct(class, at),
                _ => self.unknown(at),
            }
        }
    }

    /// All that `receiver.name` can be, if that is known.
    fn methods(&self, receiver: &'a Expr, name: &str) -> Option<Vec<Variable<'a>>> {
        let reach = self.program.attribute(self.module, receiver, name);
        let mut found: Vec<Variable> =
            reach.variables.into_iter().flat_map(|it| self.program.definitions_of(it)).collect();
        for owner in self.program.values(self.module, receiver).items {
            match owner {
                Value::Instance(class) | Value::Class(class) if class.is_protocol() => return None,
                Value::Instance(class) | Value::Class(class) if !is_constructing(name) => {
                    found.extend(self.implementations(class, name))
                }
                _ => {}
            }
        }
        let is_replaced = !name.starts_with("__") && self.program.member_index().is_assigned(name);
        (reach.gap.is_none() && !is_replaced).then_some(found)
    }

    /// The body of `function` runs. With `first_is_new`, nothing else has its first argument yet.
    pub(super) fn run(&mut self, function: Function<'a>, at: TextRange, first_is_new: bool) {
        let runs_body =
            |facts: &[Fact]| is_harmless(facts) && !facts.contains(&Fact::Defers) && !facts.contains(&Fact::Filler);
        let is_stub = function.module.location.ends_with(".pyi");
        if !function.module.is_own() || is_stub || !self.program.decorations(function).all(runs_body) {
            return self.unknown(at);
        }
        if function.node.is_async || function.results().is_generator {
            self.effects.makes_object = true;
            return;
        }
        // `__new__` is given the class, which everyone has.
        let stance = Stance { first_is_new: first_is_new && function.name() != "__new__", ..self.stance };
        let key = (function.module.file, function.node.range, stance);
        let effects = self.program.memo.calls.of(&key, &self.span(at), || {
            let mut body =
                Evaluation { callee: Some(function), stance, ..Evaluation::new(self.program, function.module) };
            body.statements(&function.node.body);
            body.effects
        });
        if !(self.stance.skips_unknown && effects.unknown.is_some()) {
            self.effects.add(effects);
        }
    }

    pub(super) fn construct(&mut self, class: Class<'a>, at: TextRange) {
        let (program, ancestry) = (self.program, self.program.ancestry(class));
        let is_understood = |base: &Class<'a>| match base.module.standard_name() {
            Some(name) => lists(PLAIN_MODULES, name),
            None => {
                let mut decorators = base.node.decorator_list.iter();
                base.module.is_own()
                    && decorators.all(|it| is_harmless(program.decorator_facts(base.module, &it.expression)))
            }
        };
        let is_intercepted =
            program.metaclass(class).is_some_and(|it| it.module.is_own() && it.own_member("__call__").is_some());
        if !class.module.is_own()
            || !ancestry.unknown.is_empty()
            || !ancestry.classes.iter().all(is_understood)
            || is_intercepted
        {
            return self.unknown(at);
        }
        for hook in ["__new__", "__init__", "__post_init__", "__attrs_post_init__"] {
            program.class_member(class, hook).iter().for_each(|method| self.apply_definition(method, at, true));
        }
        for record in ancestry.classes.iter().filter(|base| base.module.is_own() && program.is_record(**base)) {
            self.fill_fields(*record, at);
        }
        self.effects.makes_object = true;
        self.raises(if program.derives_from(class, "Enum") { Raising::May } else { Raising::ByFault });
    }

    /// A record's constructor calls the factories, converters and validators of its fields.
    fn fill_fields(&mut self, record: Class<'a>, at: TextRange) {
        let fields = record
            .module
            .outline
            .binders
            .iter()
            .filter(|it| it.scope == record.scope && it.form == BinderForm::Assignment);
        let declarations = fields.filter_map(|field| assigned_value(record.module, field)?.as_call_expr());
        let mut filling = Evaluation { stance: self.stance, ..Evaluation::new(self.program, record.module) };
        for keyword in declarations.flat_map(|call| &call.arguments.keywords) {
            if keyword.arg.as_deref().is_some_and(|name| lists("converter default_factory factory validator", name)) {
                filling.apply(&keyword.value, keyword.range);
            }
        }
        match filling.effects.unknown {
            Some(_) => self.unknown(at),
            None => self.effects.add(filling.effects),
        }
    }
}

/// Whether the row says all that a call does.
fn is_described(facts: &[Fact]) -> bool {
    facts.iter().any(|it| matches!(it, Fact::Constant | Fact::Computes | Fact::ChangesReceiver | Fact::ChangesWorld))
}

fn is_plain_library(variable: &Variable) -> bool {
    variable.module.standard_name().is_some_and(|name| lists(PLAIN_MODULES, name))
}

fn is_constructing(method: &str) -> bool {
    matches!(method, "__init__" | "__init_subclass__" | "__new__")
}
