//! Functions: their decorators, their parameters and the expressions in them.

use ruff_python_ast::{
    self as ast, Expr, Stmt,
    helpers::map_callable,
    visitor::{self, Visitor},
};
use ruff_text_size::TextRange;

use super::{Class, Variable};
use crate::syntax::{BinderForm, Module, ScopeId};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function<'a> {
    pub module: &'a Module,
    pub scope: ScopeId,
    pub node: &'a ast::StmtFunctionDef,
}

/// What a function's own body returns and yields, leaving out the functions inside it.
#[derive(Default)]
pub(crate) struct FunctionResults<'a> {
    pub returned: Vec<&'a Expr>,
    pub yielded: Vec<&'a Expr>,
    pub is_generator: bool,
}

impl<'a> Function<'a> {
    /// The function whose name is the token at `name`.
    pub fn at(module: &'a Module, name: TextRange) -> Option<Self> {
        Self::around(module, name).filter(|function| function.node.name.range == name)
    }

    /// The innermost `def` that holds `range`, its decorators included.
    pub fn around(module: &'a Module, range: TextRange) -> Option<Self> {
        let mut around = module.definitions_around(range);
        around.find_map(|(scope, statement)| Some(Self { module, scope, node: statement.as_function_def_stmt()? }))
    }

    /// The `def` that has `variable` as a parameter.
    pub fn taking(variable: &Variable<'a>) -> Option<Self> {
        let binder = variable.binders().find(|binder| binder.form == BinderForm::Parameter)?;
        Self::around(variable.module, binder.range).filter(|function| function.scope == variable.scope)
    }

    /// The `def` statements that bind `variable`: overloads, accessors and conditional twins.
    pub fn bound_to(variable: &Variable<'a>) -> impl Iterator<Item = Self> + use<'a> {
        let (module, binders) = (variable.module, variable.binders());
        binders
            .filter(|binder| binder.form == BinderForm::Function)
            .filter_map(move |binder| Self::at(module, binder.range))
    }

    pub fn name(&self) -> &'a str {
        &self.node.name
    }

    /// A constructor is called by its class's name.
    pub fn called_as(&self) -> &'a str {
        self.class().filter(|_| self.is_constructor()).map_or(self.name(), |class| class.name())
    }

    pub fn variable(&self) -> Option<Variable<'a>> {
        self.module.outline.binder_at(self.node.name.range).map(|binder| Variable::of(self.module, binder))
    }

    pub fn class(&self) -> Option<Class<'a>> {
        Class::owning(&self.variable()?)
    }

    /// The last name of each decorator under any alias, and an empty one for a decorator that has none.
    pub fn decorators(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let outline = &self.module.outline;
        self.node
            .decorator_list
            .iter()
            .map(|it| outline.original_name(map_callable(&it.expression)).unwrap_or_default())
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.name(), "__init__" | "__new__")
    }

    /// `self` or `cls`.
    pub fn receiver(&self) -> Option<&'a ast::ParameterWithDefault> {
        let is_bound = self.class().is_some() && self.decorators().all(|name| name != "staticmethod");
        self.positional().next().filter(|_| is_bound)
    }

    pub fn positional(&self) -> impl Iterator<Item = &'a ast::ParameterWithDefault> + use<'a> {
        self.node.parameters.posonlyargs.iter().chain(&self.node.parameters.args)
    }

    pub fn local(&self, name: &str) -> Variable<'a> {
        Variable { module: self.module, scope: self.scope, name: name.into() }
    }

    /// The parameter that a keyword argument of this name would bind.
    pub fn keyword(&self, name: &str) -> Option<Variable<'a>> {
        let parameters = &self.node.parameters;
        parameters.args.iter().chain(&parameters.kwonlyargs).any(|it| it.name() == name).then(|| self.local(name))
    }

    /// Its `**kwargs`.
    pub fn rest(&self) -> Option<Variable<'a>> {
        self.node.parameters.kwarg.as_ref().map(|rest| self.local(&rest.name))
    }

    /// Whether `call` could be a call of it, bound or not, going by the number and the names of the arguments.
    pub fn could_take(&self, call: &ast::ExprCall) -> bool {
        let (parameters, arguments) = (&self.node.parameters, &call.arguments);
        let given = arguments.args.iter().filter(|argument| !argument.is_starred_expr()).count();
        let required = parameters.iter_non_variadic_params().filter(|parameter| parameter.default.is_none()).count();
        let mut keywords = arguments.keywords.iter().filter_map(|keyword| keyword.arg.as_ref());
        (parameters.vararg.is_some() || given <= self.positional().count())
            && (unpacks(call) || arguments.len() + usize::from(self.receiver().is_some()) >= required)
            && (parameters.kwarg.is_some() || keywords.all(|name| self.keyword(name).is_some()))
    }

    pub fn results(&self) -> FunctionResults<'a> {
        let mut results = FunctionResults::default();
        results.visit_body(&self.node.body);
        results
    }
}

/// Whether the call has a `*` or `**` argument.
pub(crate) fn unpacks(call: &ast::ExprCall) -> bool {
    call.arguments.args.iter().any(Expr::is_starred_expr) || call.arguments.keywords.iter().any(|it| it.arg.is_none())
}

impl<'a> Visitor<'a> for FunctionResults<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Return(returned) = statement {
            self.returned.extend(returned.value.as_deref());
        }
        if !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
            visitor::walk_stmt(self, statement);
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.is_generator |= matches!(expression, Expr::Yield(_) | Expr::YieldFrom(_));
        match expression {
            Expr::Yield(yielded) => self.yielded.extend(yielded.value.as_deref()),
            Expr::YieldFrom(_) => self.yielded.push(expression),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module == other.module && self.scope == other.scope
    }
}

impl Eq for Function<'_> {}

#[derive(Default)]
pub(crate) struct FunctionUses<'a> {
    pub calls: Vec<(&'a Module, &'a ast::ExprCall)>,
    /// Calls of a method of its name on untyped values.
    pub doubtful: Vec<(&'a Module, &'a ast::ExprCall)>,
    /// Whether something may call it that does not spell its name.
    pub escapes: bool,
}
