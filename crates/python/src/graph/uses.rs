//! What each name, attribute and import of a file reaches.

use std::{collections::HashMap, rc::Rc};

use regraft_code::graph::{Reach, Relation, Standing, Unit};
use ruff_python_ast::{
    self as ast, Expr, Pattern, Stmt,
    helpers::map_subscript,
    visitor::{self, Visitor},
};
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::{Ranged, TextRange};

use super::{Context, classes};
use crate::{
    names::{Target, Variable, is_exported},
    program::{Namespace, Program},
    syntax::{Binder, Form, Import, Module, ScopeId, last_name},
    types::Class,
};

/// Adds the uses and the exports to `unit`, which has its items.
pub(super) fn read<'a>(program: &Program<'a>, context: &Context, module: &'a Module, unit: &mut Unit) {
    let mut bindings: HashMap<&str, Bound> = HashMap::new();
    let mut sole_binders: HashMap<&str, Option<&Binder>> = HashMap::new();
    for binder in &module.outline.binders {
        sole_binders.entry(binder.name.as_str()).and_modify(|sole| *sole = None).or_insert(Some(binder));
        let is_local = binder.import().is_none() && module.outline.scope(binder.scope).kind.is_function_like();
        let bound = match () {
            () if binder.scope == ScopeId::MODULE => Bound::Globally,
            () if is_local && module.outline.star_imports.is_empty() => Bound::Locally,
            () => Bound::Variously,
        };
        let known = bindings.entry(binder.name.as_str()).or_insert(bound);
        if *known != bound {
            *known = Bound::Variously;
        }
    }
    let (meanings, held, function) = (HashMap::new(), Vec::new(), None);
    let mut reader = Reader {
        program,
        context,
        module,
        unit,
        bindings,
        sole_binders,
        meanings,
        held,
        function,
        in_annotation: false,
    };
    reader.imports();
    reader.exports();
    reader.visit_body(module.body());
    reader.type_comments();
    reader.taken_from_held_modules();
}

/// Where a file binds a name. Only one that is bound variously needs its scopes searched.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Globally,
    Locally,
    Variously,
}

/// What a name or an attribute stands for, through all imports.
#[derive(Default)]
pub(super) struct Meaning<'a> {
    pub variables: Vec<Variable<'a>>,
    pub modules: Vec<Namespace<'a>>,
    /// It may be a definition of the project under this name, by an import that cannot be followed for certain.
    pub doubt: Option<String>,
}

impl Meaning<'_> {
    pub fn definitions(&self) -> impl Iterator<Item = Reach> {
        let binders =
            self.variables.iter().filter_map(|it| it.module.span(it.binders().find(|it| it.import().is_none())?.range));
        binders.map(Reach::Definition).chain(self.doubt.clone().map(Reach::Name))
    }

    /// For a module that is held as a value.
    pub fn whole_modules(&self) -> impl Iterator<Item = Reach> {
        self.modules.iter().flat_map(|it| &it.modules).filter_map(|module| module.path.clone()).map(Reach::Exports)
    }
}

pub(super) struct Reader<'r, 'a> {
    pub program: &'r Program<'a>,
    pub context: &'r Context,
    pub module: &'a Module,
    pub unit: &'r mut Unit,
    bindings: HashMap<&'a str, Bound>,
    /// `None` for a name that the file binds more than once.
    pub sole_binders: HashMap<&'a str, Option<&'a Binder>>,
    meanings: HashMap<Variable<'a>, Rc<Meaning<'a>>>,
    /// The modules that a test file uses as values.
    held: Vec<Namespace<'a>>,
    pub function: Option<&'a ast::StmtFunctionDef>,
    pub in_annotation: bool,
}

impl<'a> Reader<'_, 'a> {
    pub fn add(&mut self, at: TextRange, reaches: impl IntoIterator<Item = Reach>, relation: Relation) {
        reaches.into_iter().for_each(|reach| self.unit.add_use(at.into(), reach, relation));
    }

    pub fn meaning(&mut self, target: Target<'a>) -> Rc<Meaning<'a>> {
        let variable = match target {
            Target::Module(namespace) => return Rc::new(Meaning { modules: vec![namespace], ..Meaning::default() }),
            Target::Variable(variable) => variable,
        };
        if let Some(known) = self.meanings.get(&variable) {
            return known.clone();
        }
        let mut meaning = Meaning { doubt: self.doubt(&variable, 0), ..Meaning::default() };
        for origin in self.program.origins(Target::Variable(variable.clone())) {
            match origin {
                Target::Variable(variable) => meaning.variables.push(variable),
                Target::Module(namespace) => meaning.modules.push(namespace),
            }
        }
        self.meanings.entry(variable).or_insert(Rc::new(meaning)).clone()
    }

    /// The name under which an import on the way from `variable` may reach the project unseen: one that does not
    /// resolve, as after a change to `sys.path`, or one that a file beside a script would take over.
    fn doubt(&self, variable: &Variable<'a>, depth: usize) -> Option<String> {
        const MOST_STEPS: usize = 8;
        let path = variable.module.path.as_ref().filter(|_| depth < MOST_STEPS)?;
        let is_beside =
            |name: &str| path.parent().join(&format!("{name}.py")).is_ok_and(|it| self.program.snapshot.lists(&it));
        variable.binders().filter_map(|binder| binder.import()).find_map(|import| {
            let stem = import.module.rsplit('.').next().unwrap_or_default();
            let name = import.member.as_ref().map_or(stem, |member| member.as_str()).to_owned();
            let is_rivalled = || {
                let found = self.program.import(variable.module, 0, &import.module);
                let is_that_file = |it: &&Module| it.path.as_ref().is_some_and(|it| it.parent() == path.parent());
                !found.is_some_and(|it| it.modules.iter().any(is_that_file))
            };
            match self.program.imported(variable.module, import) {
                None => (import.level > 0 || self.context.stems.contains(stem)).then_some(name),
                Some(_)
                    if import.level == 0 && is_beside(&import.module) && !is_beside("__init__") && is_rivalled() =>
                {
                    Some(name)
                }
                Some(Target::Variable(next)) => self.doubt(&next, depth + 1),
                Some(Target::Module(_)) => None,
            }
        })
    }

    fn imports(&mut self) {
        let module = self.module;
        for (binder, import) in module.outline.binders.iter().filter_map(|binder| Some((binder, binder.import()?))) {
            let meaning = self.meaning(Target::Variable(Variable::of(module, binder)));
            let own = self.unit.path.clone();
            let reaches = meaning.definitions().chain(meaning.whole_modules()).chain(self.source_of(import));
            self.add(
                import.range,
                reaches.filter(|it| !matches!(it, Reach::Definition(it) if it.path == own)),
                Relation::Import,
            );
        }
        // Only among the leading imports is it plain which of several rivals a star brings.
        let is_leading = |statement: &&Stmt| matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Expr(_));
        let leading = module.body().iter().take_while(is_leading).last().map(Ranged::end).unwrap_or_default();
        for star in &module.outline.star_imports {
            let relation = if star.range.end() <= leading { Relation::Import } else { Relation::Reference };
            self.add(star.range, self.source_of(star), relation);
        }
    }

    pub fn source_of(&self, import: &Import) -> Vec<Reach> {
        let modules =
            self.program.import(self.module, import.level, &import.module).into_iter().flat_map(|it| it.modules);
        modules.filter_map(|module| module.path.clone()).map(Reach::Exports).collect()
    }

    fn exports(&mut self) {
        let module = self.module;
        let listed = module.exports();
        let is_facade = self.unit.path.stem() == "__init__" && self.context.api.is_open(self.program, &self.unit.path);
        let offers_all = is_facade && listed.as_ref().is_none_or(|it| it.is_computed)
            || listed.as_ref().is_some_and(|it| it.is_computed);
        let top = module.outline.binders.iter().filter(|it| it.scope == ScopeId::MODULE && !it.name.starts_with('_'));
        for binder in top {
            let meaning = self.meaning(Target::Variable(Variable::of(module, binder)));
            self.unit.exports.extend(meaning.definitions());
            // `from a import b as b` is how a typed module says that it offers `b`.
            let is_repeated =
                binder.kind == regraft_code::Kind::Import && binder.import().is_some_and(|it| it.has_alias);
            if offers_all || is_repeated || is_facade && matches!(binder.form, Form::Import(_)) {
                self.unit.roots.extend(meaning.definitions().map(|reach| (reach, Standing::Public)));
            }
        }
        for star in &module.outline.star_imports {
            let sources = self.source_of(star);
            let is_offered = offers_all || self.context.api.is_open(self.program, &self.unit.path) && listed.is_none();
            self.offer_starred(star, is_offered);
            self.unit.exports.extend(sources);
        }
        for name in listed.iter().flat_map(|all| &all.names) {
            let Some(variable) = self.program.global(module, name.value.to_str()) else { continue };
            let meaning = self.meaning(Target::Variable(variable));
            self.unit.exports.extend(meaning.definitions());
            self.unit
                .roots
                .extend(meaning.definitions().chain(meaning.whole_modules()).map(|it| (it, Standing::Public)));
        }
    }

    /// What a source's `__all__` lists is public already.
    fn offer_starred(&mut self, star: &Import, is_offered: bool) {
        let sources = self.program.import(self.module, star.level, &star.module).into_iter().flat_map(|it| it.modules);
        let unlisted =
            sources.filter(|source| is_offered && is_exported(source, "any")).filter_map(|it| it.path.clone());
        self.unit.roots.extend(unlisted.map(|path| (Reach::Exports(path), Standing::Public)));
    }

    /// Records the uses of a chain such as `a.b.c`, and gives what it stands for. A module among that has not been
    /// counted as used.
    pub fn chain(&mut self, expression: &'a Expr, relation: Relation) -> Rc<Meaning<'a>> {
        let (at, meaning) = match expression {
            Expr::Name(name) if !name.ctx.is_store() => (name.range, self.name(name)),
            Expr::Attribute(attribute) => (attribute.attr.range, self.attribute(attribute, relation)),
            other => {
                self.other(other);
                return Rc::default();
            }
        };
        self.add(at, meaning.definitions(), relation);
        if relation == Relation::Call {
            let constructors = meaning.variables.iter().flat_map(constructors);
            self.add(at, constructors, relation);
        }
        meaning
    }

    /// As [`Reader::chain`], where the value goes on to somewhere unknown.
    pub fn value(&mut self, expression: &'a Expr, relation: Relation) -> Rc<Meaning<'a>> {
        let meaning = self.chain(expression, relation);
        if self.unit.path.stem().starts_with("test_") {
            self.held.extend(meaning.modules.iter().cloned());
        } else {
            self.add(expression.range(), meaning.whole_modules(), Relation::Reference);
        }
        meaning
    }

    /// A module that a test passes around stays in its file, so the test takes from it only what the file spells.
    fn taken_from_held_modules(&mut self) {
        let mut held = std::mem::take(&mut self.held);
        held.retain(|namespace| namespace.modules.iter().any(|module| module.is_own()));
        held.dedup();
        let spelled = self.unit.uses.iter().filter(|it| !held.is_empty() && matches!(it.reach, Reach::Member(_)));
        for found in spelled.cloned().collect::<Vec<_>>() {
            let Reach::Member(name) = &found.reach else { continue };
            let targets: Vec<_> = held.iter().filter_map(|namespace| self.program.member(namespace, name)).collect();
            for target in targets {
                let meaning = self.meaning(target);
                meaning.definitions().for_each(|reach| self.unit.add_use(found.at.clone(), reach, found.relation));
            }
        }
    }

    pub fn name(&mut self, name: &'a ast::ExprName) -> Rc<Meaning<'a>> {
        let is_builtin = || is_python_builtin(&name.id, ast::PythonVersion::latest_ty().minor, false);
        let variable = match self.bindings.get(name.id.as_str()) {
            Some(Bound::Locally) => return Rc::default(),
            Some(Bound::Globally) => self.program.global(self.module, &name.id),
            None if self.module.outline.star_imports.is_empty() => None,
            _ => self.program.variable(self.module, name),
        };
        match variable {
            Some(it) if it.binders().all(|it| it.import().is_none()) && it.module.outline.is_in_function(it.scope) => {
                Rc::default()
            }
            Some(variable) => self.meaning(Target::Variable(variable)),
            None => Rc::new(Meaning { doubt: (!is_builtin()).then(|| name.id.to_string()), ..Meaning::default() }),
        }
    }

    fn attribute(&mut self, attribute: &'a ast::ExprAttribute, relation: Relation) -> Rc<Meaning<'a>> {
        let (receiver, name) = (self.chain(&attribute.value, Relation::Reference), attribute.attr.as_str());
        let mut meaning = Meaning { doubt: receiver.doubt.as_ref().map(|_| name.into()), ..Meaning::default() };
        for namespace in &receiver.modules {
            match self.program.member(namespace, name).map(|target| self.meaning(target)) {
                Some(found) => {
                    meaning.variables.extend(found.variables.iter().cloned());
                    meaning.modules.extend(found.modules.iter().cloned());
                    meaning.doubt = meaning.doubt.or(found.doubt.clone());
                }
                // A module's `__getattr__` may load it from anywhere.
                None if namespace.modules.iter().any(|it| it.is_own()) => meaning.doubt = Some(name.into()),
                None => {}
            }
        }
        if name == "__dict__" {
            self.add(attribute.range, receiver.whole_modules(), Relation::Reference);
        }
        if let Some(class) = self.exact_class(&attribute.value).filter(|_| !name.starts_with('_')) {
            self.add(attribute.attr.range, [Reach::Inherited(class, name.into())], relation);
        } else if meaning.doubt.is_none() && (receiver.modules.is_empty() || !receiver.variables.is_empty()) {
            let is_self = attribute.value.as_name_expr().is_some_and(|it| matches!(it.id.as_str(), "self" | "cls"));
            let reach = if self.context.loads_modules && !is_self { Reach::Name } else { Reach::Member };
            let unmangled = name.strip_prefix('_').and_then(|rest| rest.get(rest.find("__").filter(|at| *at > 0)?..));
            self.add(attribute.attr.range, [name].into_iter().chain(unmangled).map(|it| reach(it.into())), relation);
        }
        Rc::new(meaning)
    }

    fn other(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Call(call) => self.call(call),
            Expr::Subscript(item)
                if item.value.as_call_expr().is_some_and(|it| last_name(&it.func) == Some("globals")) =>
            {
                self.global_by_key(item);
            }
            _ => {
                self.text(expression);
                visitor::walk_expr(self, expression);
            }
        }
    }

    fn class(&mut self, node: &'a ast::StmtClassDef) {
        node.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        node.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        for base in node.bases() {
            self.value(map_subscript(base), Relation::Inheritance);
            base.as_subscript_expr().into_iter().for_each(|generic| self.visit_annotation(&generic.slice));
        }
        node.keywords().iter().for_each(|keyword| self.visit_keyword(keyword));
        if node.arguments.is_some() || !node.decorator_list.is_empty() {
            let hooks = Class::at(self.module, node.name.range).map(|class| classes::hooks(self.program, class));
            self.add(node.name.range, hooks.into_iter().flatten(), Relation::Reference);
        }
        self.visit_body(&node.body);
    }
}

/// Calling a class runs these.
fn constructors(variable: &Variable) -> Vec<Reach> {
    let classes = variable
        .binders()
        .filter(|it| it.form == Form::Class && variable.module.is_own() && !variable.module.is_test());
    let classes = classes.filter_map(|binder| Class::at(variable.module, binder.range));
    classes.filter_map(|class| class.own_member("__init__")?.span()).map(Reach::Definition).collect()
}

impl<'a> Visitor<'a> for Reader<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::ClassDef(class) => self.class(class),
            Stmt::FunctionDef(function) => {
                let names = function
                    .parameters
                    .iter()
                    .map(|it| it.name())
                    .filter(|it| self.context.fixtures.contains(it.as_str()));
                let requests: Vec<_> = names.filter(|_| self.module.is_test()).collect();
                requests
                    .into_iter()
                    .for_each(|name| self.add(name.range, [Reach::Name(name.to_string())], Relation::Reference));
                let outer = self.function.replace(function);
                visitor::walk_stmt(self, statement);
                self.function = outer;
            }
            // It reads what a star import brought, and then binds the name here.
            Stmt::AugAssign(update) if update.target.is_name_expr() && !self.module.outline.star_imports.is_empty() => {
                let name = last_name(&update.target).map(|name| Reach::Name(name.into()));
                self.add(update.target.range(), name, Relation::Reference);
                self.visit_expr(&update.value);
            }
            Stmt::Expr(alone) if alone.value.is_string_literal_expr() => self.docstring(alone.range),
            Stmt::Assign(assign)
                if assign.targets.iter().any(|it| it.as_name_expr().is_some_and(|it| it.id == "__all__")) =>
            {
                let is_plain = matches!(&*assign.value, Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) if elts.iter().all(Expr::is_string_literal_expr));
                if !is_plain {
                    self.visit_expr(&assign.value);
                }
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.value(expression, Relation::Reference);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let outer = std::mem::replace(&mut self.in_annotation, true);
        self.visit_expr(annotation);
        self.in_annotation = outer;
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        for keyword in pattern.as_match_class().iter().flat_map(|class| &class.arguments.keywords) {
            self.add(keyword.attr.range, [Reach::Member(keyword.attr.to_string())], Relation::Reference);
        }
        visitor::walk_pattern(self, pattern);
    }
}
