//! Values that are plainly of one class, and those that get into the hands of a library.

use regraft_model::{
    graph::{GraphReach, Relation},
    lists,
};
use regraft_plan::Span;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::{names::Meaning, uses::PythonUseReader};
use crate::{
    knowledge::{DUCK_TYPED, Fact},
    semantic::{
        entities::{Class, Target, Value, Variable},
        types::assigned_value,
    },
    syntax::{BinderForm, Module, ScopeId, last_name},
};

/// How many attributes, calls and assignments a value is followed back.
const MOST_STEPS: usize = 8;

impl<'a> PythonUseReader<'_, 'a> {
    /// The name of the class that makes `value`, if that is `C()` or a variable that only ever holds one `C()`.
    pub(super) fn exact_class(&mut self, value: &'a Expr) -> Option<Span> {
        let module = self.module;
        let made = match value {
            _ if module.is_test() => return None,
            Expr::Name(name) => {
                let binder = self.names.sole_binder(&name.id)?;
                // Other modules may assign to a module's variable, but nothing imports a program.
                let is_closed = match module.outline.scope(binder.scope) {
                    _ if binder.scope == ScopeId::MODULE => self.unit.is_program,
                    scope => scope.kind.is_function_like() && scope.range.contains_range(name.range),
                };
                (is_closed && binder.form == BinderForm::Assignment).then(|| assigned_value(module, binder))??
            }
            other => other,
        };
        let meaning = self.name(made.as_call_expr()?.func.as_name_expr()?);
        let ([variable], None) = (&meaning.variables[..], &meaning.doubt) else { return None };
        let [binder] = variable.binders().collect::<Vec<_>>()[..] else { return None };
        let class = Class::at(variable.module, binder.range).filter(|it| it.module.is_own())?;
        let ancestry = self.program.ancestry(class);
        let is_plain = |it: &Class<'a>| {
            !it.module.is_own()
                || self.program.only_wrap(it.module, &it.node.decorator_list)
                    && it.node.keywords().is_empty()
                    && ["__new__", "__getattribute__"].iter().all(|hook| it.own_member(hook).is_none())
        };
        (ancestry.unknown.is_empty() && ancestry.classes.iter().all(is_plain)).then(|| variable.span())?
    }

    /// Whoever is handed a class, and any library that is handed an instance, may call its methods by names of its own.
    pub(super) fn handed_over(&mut self, callee: &Meaning<'a>, call: &'a ast::ExprCall, argument: &'a Expr) {
        let given = self.value(argument, Relation::Reference);
        if self.module.is_test() || callee.variables.iter().any(|it| it.module.is_own()) {
            return;
        }
        let classes = given.variables.iter().filter(|it| it.binders().any(|binder| binder.form == BinderForm::Class));
        self.add(argument.range(), classes.filter_map(Variable::span).map(GraphReach::Interface), Relation::Reference);
        if self.program.is(self.module, &call.func, Fact::CallsMethods) {
            let every =
                |reach| if let GraphReach::Interface(class) = reach { GraphReach::Members(class) } else { reach };
            self.add(argument.range(), self.interfaces(argument, 0).into_iter().map(every), Relation::Reference);
        } else if !argument.is_literal_expr() && self.is_foreign(&call.func, 0) {
            self.add(argument.range(), self.interfaces(argument, 0), Relation::Reference);
        }
    }

    /// `session.adapter = Adapter()` hands the value over as a call does.
    pub(super) fn stored_in_library(&mut self, assign: &'a ast::StmtAssign) {
        let holder = |target: &'a Expr| match target {
            Expr::Attribute(ast::ExprAttribute { value, .. }) | Expr::Subscript(ast::ExprSubscript { value, .. }) => {
                Some(&**value)
            }
            _ => None,
        };
        let mut holders = assign.targets.iter().filter_map(holder);
        if !self.module.is_test() && holders.any(|holder| self.is_foreign(holder, 0)) {
            self.add(assign.value.range(), self.interfaces(&assign.value, 0), Relation::Reference);
        }
    }

    /// Those of the instances that `value` is or, as a collection that is written out, holds.
    fn interfaces(&self, value: &'a Expr, depth: usize) -> Vec<GraphReach> {
        let mut parts: Vec<&Expr> = Vec::new();
        let mut found = Vec::new();
        match value {
            _ if depth == MOST_STEPS => {}
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => parts.extend(elts),
            Expr::Dict(mapping) => parts.extend(mapping.iter_values()),
            Expr::Starred(starred) => parts.push(&starred.value),
            Expr::Name(_) | Expr::Attribute(_) | Expr::Call(_) => {
                for held in self.program.values(self.module, value).items {
                    let Value::Instance(class) = held else { continue };
                    found.extend(class.module.span(class.node.name.range).map(GraphReach::Interface));
                }
                parts.extend(self.variable_of(value).iter().flat_map(|it| self.assigned_here(it)));
            }
            _ => {}
        }
        found.extend(parts.into_iter().flat_map(|part| self.interfaces(part, depth + 1)));
        found
    }

    /// Whether `value` comes from a library that may call any method, or from something that such a library made.
    fn is_foreign(&self, value: &'a Expr, depth: usize) -> bool {
        let is_known =
            |module: &Module| module.is_own() || module.standard_name().is_some_and(|name| !lists(DUCK_TYPED, name));
        match (self.variable_of(value), value) {
            _ if depth == MOST_STEPS => false,
            (Some(variable), _) => {
                let mut imports = variable.binders().filter_map(|binder| binder.import());
                let is_imported = imports.any(|import| match self.program.imported(variable.module, import) {
                    None => true,
                    Some(Target::Variable(it)) => !is_known(it.module),
                    Some(Target::Module(it)) => it.modules.iter().any(|it| !is_known(it)),
                });
                let is_made = |made: &&'a Expr| made.is_call_expr() && self.is_foreign(made, depth + 1);
                is_imported || self.assigned_here(&variable).iter().any(is_made)
            }
            (None, Expr::Attribute(attribute)) => self.is_foreign(&attribute.value, depth + 1),
            (None, Expr::Call(call)) => self.is_foreign(&call.func, depth + 1),
            (None, _) => false,
        }
    }

    /// The variable that a name, or an attribute of `self`, is.
    fn variable_of(&self, value: &'a Expr) -> Option<Variable<'a>> {
        match value {
            Expr::Name(name) if name.id != "self" => self.program.variable(self.module, name),
            Expr::Attribute(attribute) if last_name(&attribute.value) == Some("self") => {
                Class::around(self.module, attribute.range)?.own_member(&attribute.attr)
            }
            _ => None,
        }
    }

    /// The values that this file gives to `variable`.
    fn assigned_here(&self, variable: &Variable<'a>) -> Vec<&'a Expr> {
        let binders = variable.binders().filter(|_| variable.module == self.module);
        binders.filter_map(|binder| assigned_value(self.module, binder)).collect()
    }
}
