//! Reading and assigning variables, and reading and changing the objects that they hold.

use regraft_model::{Kind, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;
use ty_python_core::scope::ScopeKind;

use super::Evaluation;
use crate::{
    knowledge::{Fact, IMMUTABLE},
    semantic::{
        entities::{Target, Value, Variable},
        program::Program,
        types::assigned_value,
    },
    syntax::{Binder, BinderForm, Module, ScopeId, Token},
};

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn read(&mut self, name: &ast::ExprName) {
        if let Some(variable) = self.program.variable(self.module, name).filter(|it| !self.is_private(it)) {
            self.read_variable(&variable);
        }
    }

    pub(super) fn read_variable(&mut self, variable: &Variable<'a>) {
        let is_assigned_elsewhere = variable.scope == ScopeId::MODULE
            && variable.binders().any(|binder| binder.form == BinderForm::Assignment)
            && self.program.member_index().is_assigned(&variable.name);
        let is_fixed = is_bound_once(variable);
        let is_watched = self.callee.is_none() && variable.module == self.module && !is_assigned_from_inside(variable);
        self.effects.reads.extend(variable.span().filter(|_| !is_fixed));
        self.effects.reads_shared |= is_assigned_elsewhere || !is_fixed && !is_watched;
    }

    pub(super) fn assign(&mut self, name: &ast::ExprName) {
        if let Some(variable) = self.program.variable(self.module, name) {
            self.assign_variable(&variable);
        }
    }

    pub(super) fn assign_variable(&mut self, variable: &Variable<'a>) {
        if self.is_private(variable) {
            return;
        }
        self.effects.writes.extend(variable.span());
        self.effects.writes_shared |=
            self.callee.is_some() || !is_bound_once(variable) && is_seen_by_functions(variable);
    }

    /// Whether the variable lives only within the code that is being summed up.
    fn is_private(&self, variable: &Variable<'a>) -> bool {
        let kind = variable.module.outline.scope(variable.scope).kind;
        matches!(kind, ScopeKind::Comprehension | ScopeKind::Class)
            || self.callee.is_some_and(|callee| callee.module == variable.module && callee.scope == variable.scope)
            || variable.scope == ScopeId::MODULE && self.stance.loading == Some(variable.module.file)
    }

    /// The contents of `value` are looked at.
    pub(super) fn look_into(&mut self, value: &'a Expr) {
        let is_shared = || !self.is_own_object(value) && !self.program.is_immutable(self.module, value);
        self.effects.reads_shared = self.effects.reads_shared || self.stance.seeks_acts || is_shared();
    }

    pub(super) fn change(&mut self, object: &'a Expr) {
        self.effects.writes_shared |= !self.is_own_object(object);
    }

    /// Whether the code that is being summed up made `object`, so that nothing else has it yet.
    fn is_own_object(&self, object: &'a Expr) -> bool {
        match object {
            Expr::Name(name) => self.program.variable(self.module, name).is_some_and(|variable| {
                self.is_private(&variable) && variable.binders().all(|binder| self.makes(&variable, binder))
            }),
            Expr::Attribute(ast::ExprAttribute { value, .. }) | Expr::Subscript(ast::ExprSubscript { value, .. }) => {
                self.callee.is_none() && self.stance.loading.is_some() && self.is_own_object(value)
            }
            other => self.is_new(self.module, other),
        }
    }

    fn makes(&self, variable: &Variable<'a>, binder: &Binder) -> bool {
        let first = self.callee.and_then(|callee| callee.positional().next());
        match binder.form {
            BinderForm::Function | BinderForm::Class | BinderForm::Declaration => true,
            BinderForm::Parameter => {
                self.stance.first_is_new && first.is_some_and(|it| it.name().range == binder.range)
            }
            _ => assigned_value(variable.module, binder).is_some_and(|value| self.is_new(variable.module, value)),
        }
    }

    fn is_new(&self, module: &'a Module, value: &Expr) -> bool {
        match value {
            Expr::Call(call) => {
                let is_own_class = |value: &Value| matches!(value, Value::Class(class) if class.module.is_own());
                call.func.as_attribute_expr().is_some_and(|method| method.attr.id == "__new__")
                    || self.program.is(module, &call.func, Fact::MakesObject)
                    || self.program.named_values(module, &call.func).is_some_and(|it| it.items.iter().all(is_own_class))
            }
            Expr::List(_) | Expr::Set(_) | Expr::Dict(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => {
                true
            }
            _ => false,
        }
    }
}

impl<'a> Program<'a> {
    /// Whether nothing can change what `value` holds.
    pub fn is_immutable(&self, module: &'a Module, value: &'a Expr) -> bool {
        let is_fixed = |value: &Value<'a>| match value {
            Value::Instance(class) if class.module.standard_name().is_some() => lists(IMMUTABLE, class.name()),
            Value::Instance(class) => self.derives_from(*class, "Enum"),
            Value::Class(_) | Value::Function(_) | Value::Tuple(..) | Value::Foreign => true,
            _ => false,
        };
        match value {
            Expr::Tuple(tuple) => tuple.iter().all(|item| self.is_immutable(module, item)),
            Expr::FString(_) | Expr::Compare(_) | Expr::Lambda(_) => true,
            _ if value.is_literal_expr() => true,
            _ => {
                let values = self.values(module, value);
                !values.items.is_empty() && values.items.iter().all(is_fixed) || self.is_constant_tuple(module, value)
            }
        }
    }

    fn is_constant_tuple(&self, module: &'a Module, value: &Expr) -> bool {
        let variable = value.as_name_expr().and_then(|name| self.variable(module, name));
        let origins = variable.map(|it| self.origins(Target::Variable(it))).unwrap_or_default();
        let [Target::Variable(origin)] = &origins[..] else { return false };
        let is_literals = |value: &Expr| value.as_tuple_expr().is_some_and(|it| it.iter().all(Expr::is_literal_expr));
        origin.binders().all(|binder| assigned_value(origin.module, binder).is_some_and(is_literals))
    }
}

/// Whether the variable keeps the first value that it gets, for as long as its scope lives.
pub(crate) fn is_bound_once(variable: &Variable) -> bool {
    let (module, scope) = (variable.module, variable.module.outline.scope(variable.scope).range);
    let is_repeated = |binder: &Binder| {
        let mut around = module
            .ancestors(binder.range)
            .into_iter()
            .take_while(|up| up.range() != scope || variable.scope == ScopeId::MODULE);
        around.any(|up| matches!(up, AnyNodeRef::StmtFor(_) | AnyNodeRef::StmtWhile(_)))
    };
    let is_deleted = || {
        let mut words = module.occurrences(&variable.name, scope);
        module.text()[scope].contains("del ")
            && words.any(|at| matches!(Token::at(module, at), Token::Name(it) if it.ctx.is_del()))
    };
    let binders: Vec<&Binder> = variable.binders().filter(|binder| binder.form != BinderForm::Declaration).collect();
    // Overloads and conditional imports are several statements for one meaning.
    let is_definition =
        |binder: &&Binder| binder.import().is_some() || matches!(binder.kind, Kind::Function | Kind::Class);
    let is_single = binders.len() <= 1 || variable.scope == ScopeId::MODULE && binders.iter().all(is_definition);
    !module.is_own()
        || is_single && !binders.into_iter().any(is_repeated) && !is_assigned_from_inside(variable) && !is_deleted()
}

/// Whether an inner function assigns it, through `global` or `nonlocal`.
fn is_assigned_from_inside(variable: &Variable) -> bool {
    let outline = &variable.module.outline;
    let mut assignments = variable.binders().filter(|binder| binder.form != BinderForm::Parameter);
    assignments.any(|binder| outline.function_at(binder.range.start()) != variable.scope)
}

pub(crate) fn is_seen_by_functions(variable: &Variable) -> bool {
    let (module, outline) = (variable.module, &variable.module.outline);
    let mut words = module.occurrences(&variable.name, outline.scope(variable.scope).range);
    variable.scope == ScopeId::MODULE
        || words.any(|at| {
            outline.function_at(at.start()) != variable.scope && matches!(Token::at(module, at), Token::Name(_))
        })
}
