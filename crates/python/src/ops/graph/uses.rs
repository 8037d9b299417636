//! What each name and attribute of a file reaches.

use std::rc::Rc;

use regraft_model::graph::{GraphReach, Relation, Unit};
use ruff_python_ast::{
    self as ast, Expr, Pattern, Stmt,
    helpers::map_subscript,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextRange};

use super::{
    Context, classes,
    names::{FileNames, Meaning},
};
use crate::{
    semantic::{
        entities::{Class, Namespace, Variable},
        program::Program,
    },
    syntax::{BinderForm, Module, last_name},
};

/// Adds the uses and the exports to `unit`, which has its items.
pub(super) fn read<'a>(program: &Program<'a>, context: &Context, module: &'a Module, unit: &mut Unit) {
    let (names, held) = (FileNames::of(module), Vec::new());
    let mut reader =
        PythonUseReader { program, context, module, unit, names, held, function: None, in_annotation: false };
    reader.imports();
    reader.exports();
    reader.visit_body(module.body());
    reader.type_comments();
    reader.taken_from_held_modules();
}

pub(super) struct PythonUseReader<'r, 'a> {
    pub program: &'r Program<'a>,
    pub context: &'r Context,
    pub module: &'a Module,
    pub unit: &'r mut Unit,
    pub names: FileNames<'a>,
    /// The modules that a test file uses as values.
    held: Vec<Namespace<'a>>,
    pub function: Option<&'a ast::StmtFunctionDef>,
    pub in_annotation: bool,
}

impl<'a> PythonUseReader<'_, 'a> {
    pub fn add(&mut self, at: TextRange, reaches: impl IntoIterator<Item = GraphReach>, relation: Relation) {
        reaches.into_iter().for_each(|reach| self.unit.add_use(at.into(), reach, relation));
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

    /// As [`PythonUseReader::chain`], where the value goes on to somewhere unknown.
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
        let spelled = self.unit.uses.iter().filter(|it| !held.is_empty() && matches!(it.reach, GraphReach::Member(_)));
        for found in spelled.cloned().collect::<Vec<_>>() {
            let GraphReach::Member(name) = &found.reach else { continue };
            let targets: Vec<_> = held.iter().filter_map(|namespace| self.program.member(namespace, name)).collect();
            for target in targets {
                let meaning = self.meaning(target);
                meaning.definitions().for_each(|reach| self.unit.add_use(found.at.clone(), reach, found.relation));
            }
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
            self.add(attribute.range, self.members_of_class(&attribute.value), Relation::Reference);
        }
        if let Some(class) = self.exact_class(&attribute.value).filter(|_| !name.starts_with('_')) {
            self.add(attribute.attr.range, [GraphReach::Inherited(class, name.into())], relation);
        } else if meaning.doubt.is_none() && (receiver.modules.is_empty() || !receiver.variables.is_empty()) {
            let reach = match &*attribute.value {
                Expr::Name(own) if matches!(own.id.as_str(), "self" | "cls") => GraphReach::Member,
                Expr::Call(call) if last_name(&call.func) == Some("super") => GraphReach::Overridden,
                _ if self.context.loads_modules => GraphReach::Name,
                _ => GraphReach::Member,
            };
            let unmangled = name.strip_prefix('_').and_then(|rest| rest.get(rest.find("__").filter(|at| *at > 0)?..));
            self.add(attribute.attr.range, [name].into_iter().chain(unmangled).map(|it| reach(it.into())), relation);
        }
        Rc::new(meaning)
    }

    fn other(&mut self, expression: &'a Expr) {
        self.lookup(expression);
        match expression {
            Expr::Call(call) => self.call(call),
            _ => {
                self.text(expression);
                visitor::walk_expr(self, expression);
            }
        }
    }

    fn fixture_requests(&mut self, function: &ast::StmtFunctionDef) {
        for name in function.parameters.iter().map(|it| it.name()) {
            if self.context.fixtures.contains(name.as_str()) && self.module.is_test() {
                self.add(name.range, [GraphReach::Name(name.to_string())], Relation::Reference);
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

/// Whether it is `__all__ = [..]` with only strings, which are read as exports and not as uses.
fn is_plain_export_list(assign: &ast::StmtAssign) -> bool {
    let (Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. })) = &*assign.value else {
        return false;
    };
    assign.targets.iter().any(|it| it.as_name_expr().is_some_and(|it| it.id == "__all__"))
        && elts.iter().all(Expr::is_string_literal_expr)
}

/// Calling a class runs these.
fn constructors(variable: &Variable) -> Vec<GraphReach> {
    let classes = variable
        .binders()
        .filter(|it| it.form == BinderForm::Class && variable.module.is_own() && !variable.module.is_test());
    let classes = classes.filter_map(|binder| Class::at(variable.module, binder.range));
    classes.filter_map(|class| class.own_member("__init__")?.span()).map(GraphReach::Definition).collect()
}

impl<'a> Visitor<'a> for PythonUseReader<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::ClassDef(class) => self.class(class),
            Stmt::FunctionDef(function) => {
                self.fixture_requests(function);
                let outer = self.function.replace(function);
                visitor::walk_stmt(self, statement);
                self.function = outer;
            }
            // It reads what a star import brought, and then binds the name here.
            Stmt::AugAssign(update) if update.target.is_name_expr() && !self.module.outline.star_imports.is_empty() => {
                let name = last_name(&update.target).map(|name| GraphReach::Name(name.into()));
                self.add(update.target.range(), name, Relation::Reference);
                self.visit_expr(&update.value);
            }
            Stmt::Expr(alone) if alone.value.is_string_literal_expr() => self.docstring(alone.range),
            Stmt::Assign(assign) if is_plain_export_list(assign) => {}
            Stmt::Assign(assign) => {
                visitor::walk_stmt(self, statement);
                self.stored_in_library(assign);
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
            self.add(keyword.attr.range, [GraphReach::Member(keyword.attr.to_string())], Relation::Reference);
        }
        visitor::walk_pattern(self, pattern);
    }
}
