//! Building a file's outline in one walk of its tree.

use std::collections::HashMap;

use regraft_model::Kind;
use ruff_python_ast::{
    self as ast, ExceptHandler, Expr, Identifier, Pattern, Stmt,
    helpers::{map_callable, map_subscript},
    name::Name,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextLen, TextRange, TextSize};
use ty_python_core::scope::ScopeKind;

use super::{
    Forward, last_name,
    outline::{Binder, BinderForm, Import, Outline, PythonScope, ScopeId},
    tuples,
};

impl Outline {
    pub fn of(module: &ast::ModModule) -> Self {
        let mut collector = OutlineCollector {
            outline: Self::default(),
            scope: ScopeId::MODULE,
            statement: module.range,
            forwarded: HashMap::new(),
            receivers: Vec::new(),
            enums: Vec::new(),
        };
        collector.within(ScopeKind::Module, module.range, None, |collector| collector.visit_body(&module.body));
        collector.finish()
    }
}

struct OutlineCollector<'a> {
    outline: Outline,
    scope: ScopeId,
    statement: TextRange,
    forwarded: HashMap<(ScopeId, Name), Forward>,
    /// The parameters in view, innermost last, each with its class if it is a method's `self` or `cls`.
    receivers: Vec<(&'a str, Option<ScopeId>)>,
    enums: Vec<ScopeId>,
}

impl<'a> OutlineCollector<'a> {
    fn within(&mut self, kind: ScopeKind, range: TextRange, name: Option<&Identifier>, walk: impl FnOnce(&mut Self)) {
        let (outer, receivers) = (self.scope, self.receivers.len());
        let parent = (kind != ScopeKind::Module).then_some(outer);
        self.scope = ScopeId(self.outline.scopes.len());
        let name = name.map(|name| name.id.clone());
        self.outline.scopes.push(PythonScope {
            kind,
            range,
            body: range,
            outside: TextRange::default(),
            parent,
            name,
            node: None,
            names: Default::default(),
        });
        walk(self);
        self.scope = outer;
        self.receivers.truncate(receivers);
    }

    fn bind(&mut self, name: &Name, range: TextRange, form: BinderForm, kind: Kind) {
        let (name, extent, scope) = (name.clone(), self.statement, self.scope);
        self.outline.binders.push(Binder { name, range, extent, scope, form, kind });
    }

    fn assign(&mut self, name: &Name, range: TextRange) {
        self.bind(name, range, BinderForm::Assignment, Kind::Local);
    }

    /// Leaves the header of the scope that has just been opened, up to `start`, to the scope around it.
    fn body_starts(&mut self, start: Option<TextSize>) {
        let scope = &mut self.outline.scopes[self.scope.0];
        scope.body = TextRange::new(start.unwrap_or(scope.range.end()), scope.range.end());
    }

    fn in_class(&self) -> bool {
        self.outline.scope(self.scope).kind.is_class()
    }

    /// Type parameters have a scope of their own, around the one that `walk` opens.
    fn generic(&mut self, parameters: Option<&'a ast::TypeParams>, name: &Identifier, walk: impl FnOnce(&mut Self)) {
        let Some(parameters) = parameters else { return walk(self) };
        self.within(ScopeKind::TypeParams, self.statement, Some(name), |this| {
            for name in parameters.iter().map(ast::TypeParam::name) {
                this.bind(&name.id, name.range, BinderForm::TypeParameter, Kind::TypeParameter);
            }
            this.visit_type_params(parameters);
            walk(this);
        });
    }

    fn parameters(&mut self, parameters: &'a ast::Parameters, mut class: Option<ScopeId>) {
        let statement = self.statement;
        for parameter in parameters {
            self.statement = parameter.range();
            self.bind(&parameter.name().id, parameter.name().range, BinderForm::Parameter, Kind::Parameter);
            self.receivers.push((parameter.name().as_str(), class.take().filter(|_| !parameter.is_variadic())));
        }
        self.statement = statement;
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let decorators = || function.decorator_list.iter().filter_map(|it| last_name(map_callable(&it.expression)));
        let is_property = |name: &str| name.ends_with("property") || matches!(name, "setter" | "getter" | "deleter");
        let kind = match self.in_class() {
            true if decorators().any(is_property) => Kind::Field,
            true => Kind::Method,
            false => Kind::Function,
        };
        self.bind(&function.name.id, function.name.range, BinderForm::Function, kind);
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|returns| self.visit_expr(returns));
        let class = (self.in_class() && decorators().all(|name| name != "staticmethod")).then_some(self.scope);
        self.generic(function.type_params.as_deref(), &function.name, |this| {
            let name = function.type_params.is_none().then_some(&function.name);
            this.within(ScopeKind::Function, function.range, name, |this| {
                this.outline.scopes[this.scope.0].node = Some(function.node_index.load());
                this.body_starts(function.body.first().map(Ranged::start));
                this.parameters(&function.parameters, class);
                this.visit_body(&function.body);
            });
        });
    }

    fn class(&mut self, class: &'a ast::StmtClassDef) {
        let bases = || class.bases().iter().filter_map(|base| last_name(map_subscript(base)));
        let kind = if bases().any(|name| name.ends_with("Enum") || name.ends_with("Flag")) {
            Kind::Enum
        } else if bases().any(|name| name == "Protocol") {
            Kind::Interface
        } else {
            Kind::Class
        };
        self.bind(&class.name.id, class.name.range, BinderForm::Class, kind);
        class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        class.arguments.iter().for_each(|arguments| self.visit_arguments(arguments));
        self.generic(class.type_params.as_deref(), &class.name, |this| {
            let name = class.type_params.is_none().then_some(&class.name);
            this.within(ScopeKind::Class, class.range, name, |this| {
                this.outline.scopes[this.scope.0].node = Some(class.node_index.load());
                this.enums.extend((kind == Kind::Enum).then_some(this.scope));
                this.body_starts(class.body.first().map(Ranged::start));
                class.bases().iter().for_each(|base| this.tuple_fields(tuples::fields(base)));
                this.visit_body(&class.body);
            });
        });
    }

    /// `Point = namedtuple("Point", "x y")` has a scope for its fields, in which no code runs.
    fn named_tuple(&mut self, assignment: &ast::StmtAssign) {
        let fields = tuples::fields(&assignment.value);
        if let ([Expr::Name(name)], false) = (&assignment.targets[..], fields.is_empty()) {
            let name = Identifier::new(name.id.clone(), name.range);
            self.within(ScopeKind::Class, assignment.range, Some(&name), |this| {
                this.body_starts(None);
                this.tuple_fields(fields);
            });
        }
    }

    fn tuple_fields(&mut self, fields: Vec<(Name, TextRange)>) {
        let statement = self.statement;
        for (name, token) in fields {
            self.statement = token;
            self.bind(&name, token, BinderForm::Declaration, Kind::Field);
        }
        self.statement = statement;
    }

    fn import(&mut self, alias: &ast::Alias, import: Import) {
        let first = alias.name.split('.').next().unwrap_or_default();
        match &alias.asname {
            _ if first == "*" => self.outline.star_imports.push(import),
            Some(name) if name.id != alias.name.id => {
                self.bind(&name.id, name.range, BinderForm::Import(import), Kind::Alias)
            }
            Some(name) => self.bind(&name.id, name.range, BinderForm::Import(import), Kind::Import),
            None => {
                let range = TextRange::at(alias.name.start(), first.text_len().min(alias.name.range.len()));
                self.bind(&Name::new(first), range, BinderForm::Import(import), Kind::Import);
            }
        }
    }

    fn comprehension(&mut self, range: TextRange, generators: &'a [ast::Comprehension], results: &[&'a Expr]) {
        generators.iter().take(1).for_each(|first| self.visit_expr(&first.iter));
        self.within(ScopeKind::Comprehension, range, None, |this| {
            this.outline.scopes[this.scope.0].outside =
                generators.first().map(|it| it.iter.range()).unwrap_or_default();
            for (index, generator) in generators.iter().enumerate() {
                let iterable = (index > 0).then_some(&generator.iter);
                let parts = iterable.into_iter().chain([&generator.target]).chain(&generator.ifs);
                parts.for_each(|part| this.visit_expr(part));
            }
            results.iter().for_each(|result| this.visit_expr(result));
        });
    }

    /// Runs `bind` as if in `scope`.
    fn bind_in(&mut self, scope: ScopeId, bind: impl FnOnce(&mut Self)) {
        let current = std::mem::replace(&mut self.scope, scope);
        bind(self);
        self.scope = current;
    }

    fn finish(mut self) -> Outline {
        let mut binders = std::mem::take(&mut self.outline.binders);
        binders.sort_by_key(|binder| binder.range.start());
        let homes: Vec<ScopeId> = binders.iter().map(|binder| self.home(binder, &binders)).collect();
        for (index, (binder, home)) in binders.iter_mut().zip(homes).enumerate() {
            binder.scope = home;
            let scope = &mut self.outline.scopes[home.0];
            scope.names.entry(binder.name.clone()).or_default().push(index);
            binder.kind = match (binder.kind, scope.kind) {
                (Kind::Local, ScopeKind::Module) => Kind::Variable,
                (Kind::Local, ScopeKind::Class) if self.enums.contains(&home) => Kind::Variant,
                (Kind::Local, ScopeKind::Class) => Kind::Field,
                (kind, _) => kind,
            };
        }
        Outline { binders, ..self.outline }.indexed()
    }

    fn home(&self, binder: &Binder, binders: &[Binder]) -> ScopeId {
        if self.forwarded.is_empty() || binder.form == BinderForm::Attribute {
            return binder.scope;
        }
        let forwarded = |scope: ScopeId| self.forwarded.get(&(scope, binder.name.clone()));
        let owns = |scope: &ScopeId| {
            self.outline.scope(*scope).kind.is_function_like()
                && forwarded(*scope).is_none()
                && binders.iter().any(|other| other.scope == *scope && other.name == binder.name)
        };
        match forwarded(binder.scope) {
            None => binder.scope,
            Some(Forward::Global) => ScopeId::MODULE,
            Some(Forward::Nonlocal) => self.outline.outward(binder.scope).find(owns).unwrap_or(binder.scope),
        }
    }
}

impl<'a> Visitor<'a> for OutlineCollector<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = std::mem::replace(&mut self.statement, statement.range());
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Import(import) => {
                for alias in &import.names {
                    let (module, range, has_alias) = (alias.name.to_string(), alias.name.range, alias.asname.is_some());
                    self.import(alias, Import { level: 0, module, member: None, range, has_alias });
                }
            }
            Stmt::ImportFrom(import) => {
                for alias in &import.names {
                    let module = import.module.as_ref().map(ToString::to_string).unwrap_or_default();
                    let (member, range, has_alias) =
                        (Some(alias.name.id.clone()), alias.name.range, alias.asname.is_some());
                    self.import(alias, Import { level: import.level, module, member, range, has_alias });
                }
            }
            Stmt::Assign(assignment) => {
                visitor::walk_stmt(self, statement);
                self.named_tuple(assignment);
            }
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                let forward = if statement.is_global_stmt() { Forward::Global } else { Forward::Nonlocal };
                self.forwarded.extend(names.iter().map(|name| ((self.scope, name.id.clone()), forward)));
            }
            Stmt::TypeAlias(alias) => {
                if let Expr::Name(name) = &*alias.name {
                    self.bind(&name.id, name.range, BinderForm::TypeAlias, Kind::TypeAlias);
                    let name = Identifier::new(name.id.clone(), name.range);
                    self.generic(alias.type_params.as_deref(), &name, |this| this.visit_expr(&alias.value));
                }
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, annotation, value, .. })
                if let Expr::Name(name) = &**target =>
            {
                let form = if value.is_some() { BinderForm::Assignment } else { BinderForm::Declaration };
                let kind = if last_name(annotation) == Some("TypeAlias") { Kind::TypeAlias } else { Kind::Local };
                self.bind(&name.id, name.range, form, kind);
                [annotation].into_iter().chain(value).for_each(|part| self.visit_expr(part));
            }
            _ => visitor::walk_stmt(self, statement),
        }
        self.statement = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => self.assign(&name.id, name.range),
            Expr::Attribute(ast::ExprAttribute { value, attr, ctx, .. })
                if ctx.is_store()
                    && let Expr::Name(receiver) = &**value =>
            {
                // `__new__` and other class methods call the object that they make `self` too.
                let named = |wanted: &str| self.receivers.iter().rfind(|(name, _)| *name == wanted);
                let parameter = named(&receiver.id).or_else(|| named("cls").filter(|_| receiver.id == "self"));
                if let Some(class) = parameter.and_then(|(_, class)| *class) {
                    self.bind_in(class, |this| this.bind(&attr.id, attr.range, BinderForm::Attribute, Kind::Field));
                }
            }
            Expr::Named(named) => {
                let is_comprehension = |id: &ScopeId| self.outline.scope(*id).kind == ScopeKind::Comprehension;
                let home = self.outline.outward(self.scope).find(|id| !is_comprehension(id));
                self.bind_in(home.unwrap_or(ScopeId::MODULE), |this| this.visit_expr(&named.target));
                self.visit_expr(&named.value);
            }
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|parameters| self.visit_parameters(parameters));
                self.within(ScopeKind::Lambda, lambda.range, None, |this| {
                    lambda.parameters.iter().for_each(|parameters| this.parameters(parameters, None));
                    this.body_starts(Some(lambda.body.start()));
                    this.visit_expr(&lambda.body);
                });
            }
            Expr::ListComp(list) => self.comprehension(list.range, &list.generators, &[&list.elt]),
            Expr::SetComp(set) => self.comprehension(set.range, &set.generators, &[&set.elt]),
            Expr::Generator(generator) => self.comprehension(generator.range, &generator.generators, &[&generator.elt]),
            Expr::DictComp(dict) => {
                let results: Vec<&Expr> = dict.key.as_deref().into_iter().chain([&*dict.value]).collect();
                self.comprehension(dict.range, &dict.generators, &results);
            }
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.assign(&name.id, name.range));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.assign(&name.id, name.range);
        }
        visitor::walk_pattern(self, pattern);
    }
}
