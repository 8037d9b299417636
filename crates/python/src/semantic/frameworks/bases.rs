//! What is known of a class from its bases, and of a method from the object that it is taken from.

use std::rc::Rc;

use ruff_python_ast::{
    Expr,
    helpers::{map_callable, map_subscript},
};

use super::declared;
use crate::{
    knowledge::{Fact, Schema, Service, Store},
    semantic::{
        entities::{Class, Function, Target, Value, Variable},
        program::Program,
    },
    syntax::Module,
};

impl<'a> Program<'a> {
    /// All that is known of the bases of `class`, installed or not. A library's class is its own base.
    pub fn base_facts(&self, class: Class<'a>) -> Rc<[Fact]> {
        if let Some(known) = self.memo.base_facts.borrow().get(&class) {
            return known.clone();
        }
        let mut found = Vec::new();
        for heir in &self.ancestry(class).classes {
            found.extend(library_name(*heir).into_iter().flat_map(|name| self.row(&name)));
            for base in heir.node.bases().iter().map(map_subscript).filter(|_| heir.module.is_own()) {
                found.extend(self.member_facts(heir.module, base));
                found.extend(self.maker(heir.module, base).into_iter().flat_map(|maker| self.row(&maker)));
            }
        }
        let found: Rc<[Fact]> = found.into();
        self.memo.base_facts.borrow_mut().insert(class, found.clone());
        found
    }

    pub fn store(&self, class: Class<'a>) -> Option<Store> {
        self.base_facts(class).iter().find_map(|fact| if let Fact::Stores(store) = fact { Some(*store) } else { None })
    }

    pub fn schema(&self, class: Class<'a>) -> Option<Schema> {
        let schema = |fact: &Fact| if let Fact::Serialises(schema) = fact { Some(*schema) } else { None };
        self.base_facts(class).iter().filter_map(schema).min()
    }

    pub fn serves(&self, class: Class<'a>, service: Service) -> bool {
        self.base_facts(class).contains(&Fact::Serves(service))
    }

    /// [`Program::facts`], and for `app.route` or `db.Model` what is known of that member of what `app` or `db` is.
    pub fn member_facts(&self, module: &'a Module, expression: &'a Expr) -> &'static [Fact] {
        let facts = self.facts(module, expression);
        let Some(member) = expression.as_attribute_expr().filter(|_| facts.is_empty()) else { return facts };
        let of = |owner: String| Some(self.row(&format!("{owner}.{}", member.attr))).filter(|row| !row.is_empty());
        let inferred = || {
            let values = self.values(module, &member.value).items;
            let classes =
                values.into_iter().filter_map(|it| if let Value::Instance(it) = it { Some(it) } else { None });
            classes.flat_map(|class| self.ancestry(class).classes.clone()).filter_map(library_name).find_map(of)
        };
        self.maker(module, &member.value).and_then(of).or_else(inferred).unwrap_or_default()
    }

    /// The same for a decorator or a callee, and where that cannot be traced, what is known of anything of its name.
    pub fn likely_member_facts(&self, module: &'a Module, expression: &'a Expr) -> &'static [Fact] {
        Some(self.member_facts(module, expression))
            .filter(|facts| !facts.is_empty())
            .unwrap_or_else(|| self.likely_facts(module, expression))
    }

    /// The package and the name of what made the value of a variable: `flask.Flask` for `app = flask.app.Flask()`.
    pub fn maker(&self, module: &'a Module, expression: &Expr) -> Option<String> {
        let variable = self.named_variable_of(module, expression)?;
        if let Some(group) = Function::bound_to(&variable).next() {
            let mut decorators = group.node.decorator_list.iter().map(|it| map_callable(&it.expression));
            let is_group = decorators.any(|it| group.module.outline.original_name(it) == Some("group"));
            return is_group.then(|| "click.Group".into());
        }
        let name = self.qualified_name(variable.module, &declared(&variable)?.call()?.func)?;
        Some(format!("{}.{}", name.split_once('.')?.0, name.rsplit_once('.')?.1))
    }

    /// The variable that a name, or an attribute of a module or a class, leads to past all imports. It infers nothing.
    pub fn named_variable_of(&self, module: &'a Module, expression: &Expr) -> Option<Variable<'a>> {
        let target = match expression {
            Expr::Name(name) => Target::Variable(self.variable(module, name)?),
            Expr::Attribute(member) => match self.named_values(module, &member.value)?.items.first()? {
                Value::Module(namespace) => self.member(namespace, &member.attr)?,
                Value::Class(class) => Target::Variable(self.class_member(*class, &member.attr)?),
                _ => return None,
            },
            _ => return None,
        };
        self.origins(target).into_iter().find_map(Target::into_variable)
    }

    pub fn named_class(&self, module: &'a Module, expression: &Expr) -> Option<Class<'a>> {
        class_of(&self.named_variable_of(module, expression)?)
    }

    /// The inner class `Meta`, which may be inherited.
    pub fn meta(&self, class: Class<'a>) -> Option<Class<'a>> {
        class_of(&self.class_member(class, "Meta")?)
    }

    /// What the project sets `name` to in the class or in its `Meta`, with the variable that it sets.
    pub fn option(&self, class: Class<'a>, name: &str) -> Option<(Variable<'a>, &'a Expr)> {
        let set_in = |holder: Class<'a>| {
            let variable = self.class_member(holder, name).filter(|it| it.module.is_own())?;
            let value = declared(&variable)?.value?;
            Some((variable, value))
        };
        self.meta(class).and_then(set_in).or_else(|| set_in(class))
    }

    /// Whether one of the project's files, tests apart, has one of `words`.
    pub fn source_spells(&self, words: &[&str]) -> bool {
        self.paths_spelling(words).iter().any(|path| !regraft_model::is_test_path(path))
    }
}

pub(super) fn class_of<'a>(variable: &Variable<'a>) -> Option<Class<'a>> {
    variable.binders().find_map(|binder| Class::at(variable.module, binder.range))
}

/// The package and the name of an installed class: `django.Model`.
pub(super) fn library_name(class: Class) -> Option<String> {
    let (_, installed) = class.module.location.rsplit_once("-packages/").filter(|_| !class.module.is_own())?;
    Some(format!("{}.{}", installed.split(['/', '.', '-']).next()?, class.name()))
}
