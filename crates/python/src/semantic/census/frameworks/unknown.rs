//! Models and schemas that are declared for a library which has no rows. It may store or publish any of their names.

use regraft_model::Kind;
use ruff_python_ast::{Decorator, Expr, Stmt, helpers::map_callable};
use ruff_text_size::Ranged;

use super::super::CensusSurvey;
use crate::{
    knowledge,
    semantic::entities::{Class, Function, Variable},
    syntax::{BinderForm, Module},
};

impl<'a> CensusSurvey<'_, 'a> {
    /// Why an unknown library may make a table, a column or a key of the name of `variable`.
    pub(in super::super) fn declared_for_unknown_library(&self, variable: &Variable<'a>) -> Option<String> {
        let module = Some(variable.module).filter(|it| !it.is_test())?;
        let own_class = variable.binders().find_map(|binder| Class::at(module, binder.range));
        let class = own_class.or_else(|| Class::owning(variable))?;
        let (library, fields) = self.declaration(class)?;
        let is_declared = match Function::bound_to(variable).next() {
            // A hook is named after its field, as `resolve_title` is.
            Some(method) => {
                self.unknown_decorator(module, &method.node.decorator_list).is_some_and(|it| it == library)
                    || method.name().split_once('_').is_some_and(|(_, rest)| fields.contains(&rest))
            }
            None => own_class.is_some() || fields.contains(&variable.name.as_str()),
        };
        is_declared.then(|| format!("`{library}` may store or publish it under its name"))
    }

    /// The unknown library for which `class` is declared, and the fields that it gets. Either it decorates a class of
    /// annotated fields, or it makes the fields of a class whose base or metaclass may take note of them.
    fn declaration(&self, class: Class<'a>) -> Option<(String, Vec<&'a str>)> {
        let (program, module) = (self.program, class.module);
        let name_in = |statement: &'a Stmt| {
            let binder = module.outline.binders_within(statement.range()).first()?;
            let is_field = matches!(binder.form, BinderForm::Assignment | BinderForm::Declaration);
            (is_field && binder.kind != Kind::Variant).then_some(binder.name.as_str())
        };
        if let Some(library) = self.unknown_decorator(module, &class.node.decorator_list) {
            let fields: Vec<&str> =
                class.node.body.iter().filter(|it| it.is_ann_assign_stmt()).filter_map(name_in).collect();
            let methods = class.node.body.iter().filter_map(Stmt::as_function_def_stmt);
            let mut decorators = methods.filter_map(|it| self.unknown_decorator(module, &it.decorator_list));
            return (!fields.is_empty() || decorators.any(|it| it == library)).then_some((library, fields));
        }
        let maker = |statement: &'a Stmt| {
            let value = match statement {
                Stmt::Assign(it) => &*it.value,
                Stmt::AnnAssign(it) => it.value.as_deref()?,
                _ => return None,
            };
            Some((self.unknown_library(module, &value.as_call_expr()?.func)?, name_in(statement)?))
        };
        let (libraries, fields): (Vec<String>, Vec<&str>) = class.node.body.iter().filter_map(maker).unzip();
        let library = libraries.into_iter().next()?;
        let is_noted = program.base_facts(class).is_empty() && program.subclass_hooks(class).is_none();
        is_noted.then_some((library, fields))
    }

    fn unknown_decorator(&self, module: &'a Module, decorators: &'a [Decorator]) -> Option<String> {
        decorators.iter().find_map(|it| self.unknown_library(module, map_callable(&it.expression)))
    }

    /// The package that `callee` is from, unless it is the standard library or one that Regraft has rows for.
    pub(super) fn unknown_library(&self, module: &'a Module, callee: &'a Expr) -> Option<String> {
        let name = self.program.qualified_name(module, callee).filter(|name| self.program.row(name).is_empty())?;
        let is_own = self.program.named_variable_of(module, callee).is_some_and(|it| it.module.is_own());
        name.split('.').next().filter(|_| !is_own && !knowledge::covers(&name)).map(String::from)
    }
}
