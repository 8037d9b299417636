//! What a keyword argument reaches: a parameter or a field, through any `**kwargs` on the way.

use regraft_model::Kind;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};
use ty_python_semantic::types::ide_support::definitions_for_keyword_argument;

use super::Reach;
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Certainty, Class, Function, Gap, Target, Value, Variable},
        program::Program,
        types::assigned_value,
    },
    syntax::{BinderForm, Module, Token, string_value},
};

/// How many functions deep a keyword is followed.
const MOST_HOPS: usize = 6;
const FORWARDED: &str = "a keyword that `**kwargs` passes on";

/// One keyword on its way from a call.
#[derive(Clone, Copy)]
struct Journey<'p, 'a> {
    program: &'p Program<'a>,
    name: &'p str,
    hops: usize,
}

impl<'a> Program<'a> {
    pub(super) fn keyword(&self, module: &'a Module, call: &'a ast::ExprCall, keyword: &ast::Keyword) -> Reach<'a> {
        let name = keyword.arg.as_ref().map_or("", |name| name.as_str());
        let journey = Journey { program: self, name, hops: 0 };
        if self.is_builtin(module, &call.func, "dict") {
            return journey.through_value(module, call.range());
        }
        let reach = journey.through_call(module, call);
        if !reach.variables.is_empty() || (reach.gap.is_none() && reach.lacking.is_empty()) {
            return reach;
        }
        // ty knows lambdas, and the constructors that libraries make for their classes.
        let definitions = definitions_for_keyword_argument(&self.model(module), keyword, call).into_iter();
        let variables = definitions.map(|it| self.variable_at(it.focus_range(self.db)).filter(|it| it.name == name));
        let inferred: Reach = variables.map(Reach::from).collect();
        if inferred.is_empty() { reach } else { inferred }
    }

    pub(super) fn class_keyword(&self, module: &'a Module, node: &ast::StmtClassDef, name: &str) -> Reach<'a> {
        let Some(class) = Class::at(module, node.name.range) else { return Reach::default() };
        let hook =
            self.ancestry(class).classes[1..].iter().filter_map(|it| it.own_member("__init_subclass__")).collect();
        let meta = self.metaclass(class).into_iter();
        let meta = meta.flat_map(|meta| ["__prepare__", "__new__", "__init__"].map(|it| self.class_member(meta, it)));
        let takers: Vec<Variable> = [hook, meta.flatten().collect::<Vec<_>>()].concat();
        takers.iter().flat_map(Function::bound_to).map(|function| function.keyword(name).into()).collect()
    }

    /// What the key `name` reaches when the mapping that `mapping` makes or names is unpacked into calls.
    pub(super) fn unpacked(&self, module: &'a Module, mapping: TextRange, name: &str) -> Reach<'a> {
        Journey { program: self, name, hops: 0 }.through_value(module, mapping)
    }

    /// Whether the constructor of the class that owns `member` takes it as a keyword.
    pub fn is_constructor_field(&self, member: &Variable<'a>) -> bool {
        let journey = Journey { program: self, name: &member.name, hops: 0 };
        Class::owning(member).is_some_and(|class| journey.through_constructor(class, 0).variables.contains(member))
    }
}

impl<'a> Journey<'_, 'a> {
    fn through_call(self, module: &'a Module, call: &'a ast::ExprCall) -> Reach<'a> {
        let (program, first) = (self.program, call.arguments.args.first());
        let method = call.func.as_attribute_expr();
        if let Some(model) = program.has_models().then(|| program.queried_by_keywords(module, call)).flatten() {
            return Reach::from(program.class_member(model, self.name)).by("a field in a query of its model");
        }
        let facts = program.facts(module, &call.func);
        match first {
            Some(function) if facts.contains(&Fact::BindsKeywords) => {
                return self.through_callee(module, function).by("a keyword of `partial`");
            }
            Some(_) if facts.contains(&Fact::MakesGetter) => return Reach::gap(Gap::Untyped),
            Some(record) if facts.contains(&Fact::ReplacesFields) => {
                return program.attribute(module, record, self.name).by("a field that is replaced");
            }
            Some(target) if program.may_be(module, &call.func, Fact::PatchesKeywords) => {
                return program.patched(module, target, self.name);
            }
            _ => {}
        }
        let reach = self.through_callee(module, &call.func);
        match method {
            _ if !reach.variables.is_empty() => reach,
            Some(method) if program.is_queueing(module, method) => {
                self.through_callee(module, &method.value).by("a keyword that is queued for the task")
            }
            Some(method) if method.attr.id == "_replace" => program.attribute(module, &method.value, self.name),
            Some(method) if method.attr.id == "format" && method.value.is_string_literal_expr() => Reach::default(),
            Some(method) if method.attr.id == "update" => self.through_value(module, method.value.range()),
            _ if reach.gap.is_some() => self.through_argument(module, call, false).unwrap_or(reach),
            _ => reach,
        }
    }

    /// A callee that is given a function and keywords that it has no use for, as in `executor.submit(work, size=1)`.
    /// With `is_in_mapping` they come as one argument, as in `Thread(target=work, kwargs={"size": 1})`.
    fn through_argument(self, module: &'a Module, call: &'a ast::ExprCall, is_in_mapping: bool) -> Option<Reach<'a>> {
        let decorated = Function::around(module, call.range())
            .filter(|function| function.node.decorator_list.iter().any(|it| it.expression.range() == call.range()));
        let keywords = call.arguments.keywords.iter().map(|it| &it.value);
        let arguments = call.arguments.args.iter().take(2).chain(keywords.filter(|_| is_in_mapping));
        let named = arguments.filter(|it| it.is_name_expr() || it.is_attribute_expr());
        let given = named.flat_map(|argument| self.program.values(module, argument).items).filter_map(|it| match it {
            Value::Function(function) => function.keyword(self.name),
            Value::Class(class) => self.through_constructor(class, 0).variables.pop(),
            _ => None,
        });
        let parameter = given.chain(decorated.and_then(|it| it.keyword(self.name))).find(|it| it.module.is_own())?;
        let reach = Reach { gap: Some(Gap::Untyped), ..Some(parameter).into() };
        Some(reach.on(Certainty::Presumed("a keyword that is given along with the function")))
    }

    fn through_callee(self, module: &'a Module, callee: &'a Expr) -> Reach<'a> {
        let program = self.program;
        let named = match callee {
            Expr::Name(name) => program.variable(module, name).into(),
            Expr::Attribute(method) if method.attr.id == "__init__" => {
                if let [Value::Super(class)] = program.values(module, &method.value).items[..] {
                    return self.through_constructor(class, 1);
                }
                program.attribute_of(module, method)
            }
            Expr::Attribute(attribute) => program.attribute_of(module, attribute),
            _ => Reach::default(),
        };
        // By name first, because a decorator can hide a function's type but seldom changes its keywords.
        let origins = named.variables.iter().flat_map(|it| program.origins(Target::Variable(it.clone())));
        let origins: Vec<Variable> = origins.filter_map(Target::into_variable).collect();
        let is_def = |it: &Variable| {
            it.binders().any(|binder| binder.form == BinderForm::Function && binder.kind != Kind::Field)
        };
        if !origins.is_empty() && origins.iter().all(is_def) {
            let reach: Reach = origins.iter().map(|variable| self.through_overloads(variable)).collect();
            return Reach { gap: reach.gap.max(named.gap), ..reach }.on(named.ground);
        }
        if let [variable] = &origins[..]
            && let Some(function) = self.bound_function(variable)
        {
            let reach = Self { hops: self.hops + 1, ..self }.through_callee(variable.module, function);
            return Reach { gap: reach.gap.max(named.gap), ..reach }.on(named.ground).by("a keyword of `partial`");
        }
        let is_class = |it: &Variable| it.binders().any(|binder| binder.form == BinderForm::Class);
        let values = program.values(module, callee);
        let reaches = values.items.iter().map(|value| match value {
            Value::Function(function) => self.through_function(*function),
            Value::Class(class) if origins.iter().any(is_class) => self.through_constructor(*class, 0),
            Value::Class(class) => self.through_lineage(*class),
            Value::Instance(class) => match program.class_member(*class, "__call__") {
                Some(method) => match self.through_overloads(&method) {
                    // A library's object that takes any keyword, as a `partial` does, may wrap a function of ours.
                    reach if reach.gap == Some(Gap::Library) => Reach::gap(Gap::Untyped),
                    // Any function may stand in for a protocol that is called.
                    reach if class.is_protocol() => Reach { gap: Some(Gap::Untyped), ..reach },
                    reach => reach,
                },
                None => Reach::gap(Gap::Untyped),
            },
            Value::Tuple(module, scope) => Variable::bound_in(module, *scope, self.name).into(),
            Value::Module(_) | Value::Foreign => Reach::default(),
            Value::FromLibrary => Reach::gap(Gap::Library),
            Value::Super(_) | Value::Unknown => Reach::gap(Gap::Untyped),
        });
        reaches.collect::<Reach>().on(values.ground)
    }

    /// The function of the `partial` or the `partialmethod` that is all that `variable` is ever assigned.
    fn bound_function(self, variable: &Variable<'a>) -> Option<&'a Expr> {
        let [binder] = variable.binders().collect::<Vec<_>>()[..] else { return None };
        let call = assigned_value(variable.module, binder)?.as_call_expr()?;
        let is_bound = self.hops < MOST_HOPS && self.program.is(variable.module, &call.func, Fact::BindsKeywords);
        call.arguments.args.first().filter(|_| is_bound)
    }

    fn through_overloads(self, variable: &Variable<'a>) -> Reach<'a> {
        let functions: Vec<Function> = Function::bound_to(variable).collect();
        let explicit: Reach = functions.iter().map(|function| function.keyword(self.name).into()).collect();
        match functions.last() {
            _ if !explicit.is_empty() => explicit,
            Some(implementation) => self.through_function(*implementation),
            None => Reach::gap(Gap::Untyped),
        }
    }

    fn through_function(self, function: Function<'a>) -> Reach<'a> {
        match (function.keyword(self.name), function.rest()) {
            (Some(parameter), _) => Some(parameter).into(),
            (None, Some(_)) if !function.module.is_own() => Reach::gap(Gap::Library),
            (None, Some(rest)) => {
                let reach = self.through_variable(&rest);
                if reach.is_empty() { Reach::gap(Gap::Absorbed) } else { reach }
            }
            (None, None) if self.program.is_plain(function) => Reach::default(),
            (None, None) => Reach::gap(Gap::Untyped),
        }
    }

    /// `cls(name=...)` may make any subclass, so their constructors must agree on the keyword.
    fn through_lineage(self, class: Class<'a>) -> Reach<'a> {
        let heirs = if class.module.is_own() { self.program.subclasses(class).to_vec() } else { Vec::new() };
        let constructors =
            heirs.into_iter().flat_map(|heir| ["__init__", "__new__"].map(|it| heir.own_member(it))).flatten();
        let parameters = constructors.flat_map(|it| Function::bound_to(&it)).map(|it| it.keyword(self.name).into());
        parameters.chain([self.through_constructor(class, 0)]).collect()
    }

    /// `skip` is 1 for `super().__init__`.
    fn through_constructor(self, class: Class<'a>, skip: usize) -> Reach<'a> {
        let ancestry = self.program.ancestry(class);
        let bases = &ancestry.classes[skip..];
        let own =
            |name: &'static str| bases.iter().filter(|it| it.module.is_own()).find_map(move |it| it.own_member(name));
        let maker =
            bases.iter().find(|base| self.program.gets_constructor(**base) || base.own_member("__init__").is_some());
        let initialiser = maker.and_then(|base| base.own_member("__init__"));
        let takers = initialiser.iter().cloned().chain(own("__new__"));
        let reach: Reach = takers.map(|method| self.through_overloads(&method)).collect();
        if !reach.variables.is_empty() {
            return reach;
        }
        let declared = |member: &Variable| {
            member.binders().any(|binder| matches!(binder.form, BinderForm::Assignment | BinderForm::Declaration))
        };
        let field = self.program.class_member(class, self.name).filter(declared).filter(|it| it.module.is_own());
        let is_written = initialiser.as_ref().is_some_and(|method| method.module.is_own());
        match field {
            Some(field) if initialiser.is_none() && maker.is_some() => Some(field).into(),
            Some(field) if !is_written && (reach.gap.is_some() || !ancestry.unknown.is_empty()) => {
                Reach::from(Some(field)).by("a field that the constructor takes")
            }
            Some(field) if reach.gap == Some(Gap::Untyped) => Reach { gap: reach.gap, ..Some(field).into() }
                .on(Certainty::Presumed("a field that the constructor may set")),
            _ if skip > 0 || !ancestry.unknown.is_empty() => Reach { gap: reach.gap.or(Some(Gap::Absorbed)), ..reach },
            _ => Reach { lacking: vec![class], ..reach },
        }
    }

    /// Follows the mapping that the expression at `range` makes or names.
    fn through_value(self, module: &'a Module, range: TextRange) -> Reach<'a> {
        let ancestors = module.ancestors(range);
        let variable = |name: &ast::ExprName| self.program.variable(module, name).filter(is_private);
        let followed = match ancestors[..] {
            [AnyNodeRef::ExprName(name), ..] => variable(name).map(|it| self.through_variable(&it)),
            [_, AnyNodeRef::StmtAssign(assign), ..] if let [Expr::Name(name)] = &assign.targets[..] => {
                variable(name).map(|it| self.through_variable(&it))
            }
            [_, AnyNodeRef::StmtAnnAssign(assign), ..] if let Expr::Name(name) = &*assign.target => {
                variable(name).map(|it| self.through_variable(&it))
            }
            _ => self.through_use(module, &ancestors),
        };
        followed.unwrap_or(Reach::gap(Gap::Untyped))
    }

    fn through_variable(self, mapping: &Variable<'a>) -> Reach<'a> {
        let module = mapping.module;
        let uses = module.occurrences(&mapping.name, module.outline.scope(mapping.scope).range).filter(|range| {
            matches!(Token::at(module, *range), Token::Name(name) if self.program.variable(module, name).as_ref() == Some(mapping))
        });
        uses.map(|range| self.through_use(module, &module.ancestors(range)).unwrap_or(Reach::gap(Gap::Untyped)))
            .collect()
    }

    /// `None` if the mapping, which is the first of `ancestors`, goes somewhere that we cannot follow.
    fn through_use(self, module: &'a Module, ancestors: &[AnyNodeRef<'a>]) -> Option<Reach<'a>> {
        let by_literal = |key: Option<&Expr>| key.and_then(string_value).map(|_| Reach::default());
        match *ancestors {
            [_, AnyNodeRef::Keyword(ast::Keyword { arg: None, .. }), _, AnyNodeRef::ExprCall(call), ..] => {
                let further = Self { hops: self.hops + 1, ..self };
                (self.hops < MOST_HOPS).then(|| further.through_call(module, call).by(FORWARDED))
            }
            [_, AnyNodeRef::Keyword(ast::Keyword { arg: Some(name), .. }), _, AnyNodeRef::ExprCall(call), ..]
                if name.contains("kw") =>
            {
                self.through_argument(module, call, true)
            }
            [_, AnyNodeRef::ExprAttribute(method), AnyNodeRef::ExprCall(call), ..] => match method.attr.as_str() {
                "get" | "pop" | "setdefault" => by_literal(call.arguments.args.first()),
                "update" => Some(Reach::default()),
                _ => None,
            },
            [_, AnyNodeRef::ExprSubscript(item), ..] => by_literal(Some(&item.slice)),
            [_, AnyNodeRef::ExprCompare(test), ..] => by_literal(Some(&test.left)),
            [_, AnyNodeRef::StmtIf(_) | AnyNodeRef::ExprUnaryOp(_), ..] => Some(Reach::default()),
            _ => None,
        }
    }
}

/// Whether all of a mapping's uses are in its own scope: a caller may also hold one that it passed.
fn is_private(variable: &Variable) -> bool {
    let is_passed = Function::taking(variable).is_some_and(|function| function.rest().as_ref() != Some(variable));
    !variable.is_member() && !is_passed && variable.binders().all(|binder| binder.import().is_none())
}
