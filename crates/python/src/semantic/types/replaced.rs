//! What else an attribute or a module's variable may hold than ty sees in its own class or module.
//!
//! ty types `self.codec` by the assignments in the class. But a subclass may set another codec, and any code may assign
//! to `view.codec`. Python asks nothing of that object's class, so its members are reached as well.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::assigned_value;
use crate::{
    semantic::{
        entities::{Class, Function, Value, Values, Variable},
        program::Program,
    },
    syntax::{Module, ScopeId, Token, word_offsets},
};

/// If more files assign to an attribute of the name, only the one that defines it is read.
const MOST_FILES: usize = 20;

impl<'a> Program<'a> {
    /// The project's objects and classes that `expression` may be besides `known`, and that derive from none of those.
    pub(super) fn replacements(&self, module: &'a Module, expression: &'a Expr, known: &[Value<'a>]) -> Vec<Value<'a>> {
        let known: Vec<Class> = known.iter().filter_map(own_class).collect();
        if known.is_empty() || self.memo.keeps_to_near_callers.get() {
            return Vec::new();
        }
        let is_stranger = |value: &Value<'a>| {
            own_class(value).is_some_and(|class| !self.ancestry(class).classes.iter().any(|base| known.contains(base)))
        };
        let variables = match expression {
            Expr::Call(call) => {
                return self.values(module, &call.func).classes().map(Value::Instance).filter(is_stranger).collect();
            }
            Expr::Attribute(member) => self.attribute(module, &member.value, &member.attr).variables,
            Expr::Name(name) => Vec::from_iter(self.variable(module, name).filter(|it| it.scope == ScopeId::MODULE)),
            _ => Vec::new(),
        };
        let holds_value = |it: &Variable<'a>| it.binders().any(|binder| assigned_value(it.module, binder).is_some());
        let variables = variables.into_iter().filter(|it| it.module.is_own() && holds_value(it));
        let others = variables.flat_map(|it| [self.set_by_subclasses(&it), self.set_from_outside(&it)]);
        others.collect::<Values>().items.into_iter().filter(is_stranger).collect()
    }

    /// The methods that may run in the place of `method`, and return something else.
    pub(super) fn overrides_of(&self, method: Function<'a>) -> Vec<Function<'a>> {
        let class = method.class().filter(|_| !self.memo.keeps_to_near_callers.get());
        let heirs = class.map(|class| self.subclasses(class).to_vec()).unwrap_or_default();
        heirs.iter().filter_map(|heir| Function::bound_to(&heir.own_member(method.name())?).last()).collect()
    }

    fn set_by_subclasses(&self, member: &Variable<'a>) -> Values<'a> {
        let heirs = Class::owning(member).map(|class| self.subclasses(class).to_vec()).unwrap_or_default();
        let overrides = heirs.into_iter().filter_map(|heir| heir.own_member(&member.name));
        overrides.map(|it| self.variable_values(it)).collect()
    }

    fn set_from_outside(&self, variable: &Variable<'a>) -> Values<'a> {
        let name = variable.name.as_str();
        let assigns = |text: &str| {
            word_offsets(text, name).any(|at| {
                let (before, after) = (&text[..at], text[at + name.len()..].trim_start_matches(' '));
                before.ends_with('.')
                    && !before.ends_with("self.")
                    && after.starts_with('=')
                    && !after.starts_with("==")
            })
        };
        let mut paths = if self.member_index().is_assigned(name) { self.paths_spelling(&[name]) } else { Vec::new() };
        paths.retain(|path| self.snapshot.text(path).is_ok_and(|text| assigns(&text)));
        if paths.len() > MOST_FILES {
            paths.retain(|path| variable.module.path.as_ref() == Some(path));
        }
        let modules = paths.iter().filter_map(|path| self.module(path).ok());
        let stores = modules.flat_map(|module| stores_in(module, name).map(move |store| (module, store)));
        let own = stores
            .filter(|(module, (target, _))| self.attribute(module, &target.value, name).variables.contains(variable));
        own.map(|(module, (_, value))| self.values(module, value)).collect()
    }
}

fn own_class<'a>(value: &Value<'a>) -> Option<Class<'a>> {
    match value {
        Value::Instance(class) | Value::Class(class) => Some(*class).filter(|it| it.module.is_own()),
        _ => None,
    }
}

/// Each `object.name = value` in the module.
fn stores_in<'a>(module: &'a Module, name: &str) -> impl Iterator<Item = (&'a ast::ExprAttribute, &'a Expr)> + use<'a> {
    let store = |at| match Token::at(module, at) {
        Token::Attribute(target) if target.ctx.is_store() => {
            let assignment = module.ancestors(target.range()).get(1)?.stmt_assign()?;
            Some((target, &*assignment.value))
        }
        _ => None,
    };
    module.occurrences(name, module.range()).filter_map(store).collect::<Vec<_>>().into_iter()
}
