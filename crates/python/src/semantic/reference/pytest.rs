//! pytest's conventions: a test's parameter asks for the fixture of its name, or is named by `parametrize`.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::map_callable};
use ruff_text_size::{Ranged, TextRange};

use super::Reach;
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Target, Variable},
        program::Program,
    },
    syntax::{BinderForm, Module, last_name, string_value},
};

impl<'a> Program<'a> {
    /// Whether the function is a fixture that goes by its own name.
    pub fn is_fixture(&self, function: &Function<'a>) -> bool {
        let is_renamed = |it: &Expr| it.as_call_expr().is_some_and(|it| it.arguments.find_keyword("name").is_some());
        self.fixture_decorator(function).is_some_and(|it| !is_renamed(it))
    }

    pub fn fixture_decorator(&self, function: &Function<'a>) -> Option<&'a Expr> {
        let mut decorators = function.node.decorator_list.iter().map(|decorator| &decorator.expression);
        decorators.find(|it| self.may_be(function.module, map_callable(it), Fact::Fixture))
    }

    /// Whether pytest fills in this parameter by its name.
    pub fn is_request(&self, parameter: &Variable<'a>) -> bool {
        Function::taking(parameter).is_some_and(|function| {
            let is_test = function.name().starts_with("test") && function.module.is_test();
            let is_required = function.node.parameters.find(&parameter.name).is_some_and(|it| it.default.is_none());
            let is_receiver = function.receiver().is_some_and(|it| it.name().id == parameter.name);
            (is_test || self.fixture_decorator(&function).is_some()) && is_required && !is_receiver
        })
    }

    pub fn requested_fixture(&self, parameter: &Variable<'a>) -> Option<Variable<'a>> {
        let function = self.is_request(parameter).then(|| Function::taking(parameter)).flatten()?;
        // A fixture that asks for its own name gets the one that it overrides.
        let own = function.variable();
        self.fixtures(parameter.module, function.node.name.range, &parameter.name)
            .into_iter()
            .find(|it| Some(it) != own.as_ref())
    }

    /// The project's fixtures of this name that a test at `at` sees, nearest first.
    pub fn fixtures(&self, module: &'a Module, at: TextRange, name: &str) -> Vec<Variable<'a>> {
        let classes = module.ancestors(at).into_iter().filter_map(AnyNodeRef::stmt_class_def);
        let classes = classes.filter_map(|class| Class::at(module, class.name.range));
        let folders = module.path.iter().flat_map(|path| path.ancestors());
        let conftests =
            folders.filter_map(|folder| folder.join("conftest.py").ok()).filter(|it| self.snapshot.lists(it));
        let modules = [module].into_iter().chain(conftests.filter_map(|path| self.module(&path).ok()));
        let named = classes
            .filter_map(|class| self.class_member(class, name))
            .chain(modules.filter_map(|it| self.global(it, name)));
        let origins =
            named.flat_map(|variable| self.origins(Target::Variable(variable))).filter_map(Target::into_variable);
        let defines = |variable: &Variable<'a>| Function::bound_to(variable).any(|function| self.is_fixture(&function));
        let mut found: Vec<Variable> = origins.filter(defines).collect();
        found.dedup();
        if found.is_empty() {
            // A plugin's fixtures are seen everywhere, and a base class's tests may use those of its subclasses.
            let spelling = self.spelling_any(&[&format!("def {name}")]).into_iter();
            let is_plugin = |it: &Module| {
                it.path.as_ref().is_some_and(|it| !it.stem().starts_with("test_") && it.stem() != "conftest")
            };
            found.extend(spelling.filter(|it| is_plugin(it)).filter_map(|it| self.global(it, name)).filter(defines));
            let heirs = Class::around(module, at).map(|class| self.subclasses(class)).unwrap_or_default();
            found.extend(heirs.iter().filter_map(|heir| heir.own_member(name)).filter(defines));
        }
        found
    }

    /// Whether a mark gives this parameter its values.
    pub fn is_parametrized(&self, function: Function<'a>, name: &str) -> bool {
        let module = function.module;
        let parameter = function.local(name);
        module.occurrences(name, module.range()).any(|range| {
            let call = module.ancestors(range).into_iter().find_map(AnyNodeRef::expr_call);
            call.is_some_and(|call| self.parametrized(module, call, range).variables.contains(&parameter))
        })
    }

    /// What the word at `range` is to a call of pytest's, if it is in the argument that holds names.
    pub(super) fn pytest_name(
        &self,
        module: &'a Module,
        call: &'a ast::ExprCall,
        range: TextRange,
    ) -> Option<Reach<'a>> {
        let name = &module.text()[range];
        let is_argument =
            call.arguments.args.iter().any(|it| it.range().contains_range(range) && string_value(it) == Some(name));
        match last_name(&call.func)? {
            "parametrize" => Some(self.parametrized(module, call, range)).filter(|reach| !reach.is_empty()),
            _ if is_argument && self.may_be(module, &call.func, Fact::NamesFixture) => {
                Some(Reach::from(self.fixtures(module, range, name).into_iter().next()).by("a fixture's name"))
            }
            _ => None,
        }
    }

    fn parametrized(&self, module: &'a Module, call: &'a ast::ExprCall, range: TextRange) -> Reach<'a> {
        let (name, arguments) = (&module.text()[range], &call.arguments);
        let mut lists =
            [arguments.find_argument_value("argnames", 0), arguments.find_argument_value("indirect", 2)].into_iter();
        if last_name(&call.func) != Some("parametrize")
            || !lists.any(|it| it.is_some_and(|it| it.range().contains_range(range)))
        {
            return Reach::default();
        }
        // A mark that decorates nothing is kept in a variable or made by a hook, for any test of the file.
        let ancestors = module.ancestors(call.range());
        let decorated = ancestors.windows(2).find(|pair| pair[0].is_decorator()).map(|pair| pair[1].range());
        let reached = decorated.unwrap_or(module.range());
        let binders = module.outline.binders.iter().filter(|it| it.name == name && it.form == BinderForm::Parameter);
        let parameters = binders.filter(|it| reached.contains_range(it.range)).map(|it| Variable::of(module, it));
        let is_decorated = |it: &Variable| Some(module.outline.scope(it.scope).range) == decorated;
        let mut variables: Vec<Variable> = parameters.filter(|it| is_decorated(it) || self.is_request(it)).collect();
        if variables.is_empty() {
            variables.extend(self.fixtures(module, range, name).into_iter().next());
        }
        Reach { variables, reaches_all: true, ..Reach::default() }.by("a name in `parametrize`")
    }
}
