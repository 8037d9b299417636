//! Rules for keywords and mapping keys whose destination the code does not show.

use regraft_model::{SiteClass, lists};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{CensusEntry, CensusSurvey, FamilyShape};
use crate::{
    knowledge::{BINDING_METHODS, Fact, SIGNATURE_READERS},
    semantic::{
        entities::{Class, Function, Gap, Variable},
        types::call_of,
    },
    syntax::{BinderForm, Module, Token, last_name, string_value},
};

/// How a keyword can come to the family besides being written in a call of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum KeywordExposure {
    Closed,
    /// It is handled as a value, or a function passes its own `**kwargs` on to it.
    Indirect,
    /// A mapping is unpacked into a call of it.
    Unpacked,
}

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn open_keyword(&self, entry: &CensusEntry<'a>, call: &'a ast::ExprCall, gap: Gap) -> SiteClass {
        let may_be = |fact| self.program.may_be(entry.module, &call.func, fact);
        // `methodcaller("scale", factor=2)` passes its keywords to the method that it names.
        let named = call.arguments.args.first().and_then(string_value).filter(|_| may_be(Fact::MakesGetter));
        let callee = named.or(last_name(&call.func)).unwrap_or_default();
        if self.family.shape == FamilyShape::Member
            && may_be(Fact::StandIn)
            && (entry.module.is_test() || self.is_given_a_namespace())
        {
            return SiteClass::undecided("a mock", "the object that it makes may stand in for the family");
        }
        if lists(BINDING_METHODS, callee) && self.is_inspected() {
            return SiteClass::undecided("a keyword that is bound", "it may be matched with the function's signature");
        }
        if self.is_called(callee) {
            return self.on_namesake(entry, callee);
        }
        if callee.starts_with("assert_") || callee == "call" {
            return self.in_mock_assertion(entry, call);
        }
        let others = call.arguments.keywords.iter().filter_map(|keyword| Some(keyword.arg.as_ref()?.as_str()));
        if matches!(callee, "dict" | "update") {
            return self.in_mapping(entry, others.collect(), gap).unwrap_or(SiteClass::Other);
        }
        let is_family = |given: &'a Expr| {
            let named = self.program.named_variable_of(entry.module, given);
            named.is_some_and(|it| self.family.takers().any(|taker| taker.variable().as_ref() == Some(&it)))
        };
        if call.arguments.args.iter().any(is_family) {
            let reason = format!("`{callee}` is given the function, and may pass the keyword on to it");
            return SiteClass::undecided("a keyword to an unknown callee", reason);
        }
        let is_possible = self.exposure() != KeywordExposure::Closed
            && (gap == Gap::Untyped || self.is_stored_as(callee))
            && self.takes_all(others.collect());
        if !is_possible || self.only_others_are_called(call) || self.stands_apart(entry.module) {
            return SiteClass::Other;
        }
        let reason = format!(
            "what `{}` does with the keyword is unknown",
            if callee.is_empty() { "the callee" } else { callee }
        );
        SiteClass::undecided("a keyword to an unknown callee", reason)
    }

    pub(super) fn open_key(&self, entry: &CensusEntry<'a>, literal: Option<&'a ast::ExprDict>, gap: Gap) -> SiteClass {
        let others = literal.into_iter().flat_map(|it| it.iter_keys().flatten()).filter_map(string_value);
        self.in_mapping(entry, others.collect(), gap).unwrap_or_else(|| self.plain_string(entry))
    }

    fn in_mapping(&self, entry: &CensusEntry<'a>, keys: Vec<&str>, gap: Gap) -> Option<SiteClass> {
        let is_typed_dict = self.family.classes.iter().any(|class| self.program.derives_from(*class, "TypedDict"));
        if gap == Gap::Absorbed || self.stands_apart(entry.module) {
            return None;
        }
        match self.exposure() {
            _ if is_typed_dict => self
                .takes_all(keys)
                .then(|| SiteClass::undecided("an untyped mapping", "it may be the family's `TypedDict`")),
            KeywordExposure::Unpacked if self.takes_all(keys) => Some(SiteClass::undecided(
                "a key that may become a keyword",
                "a mapping is unpacked into a call of the family",
            )),
            _ => None,
        }
    }

    /// The classes whose constructors take the family as a field.
    fn records(&self) -> impl Iterator<Item = Class<'a>> {
        let fields = self.family.variables.iter().filter(|it| self.program.is_constructor_field(it));
        fields.filter_map(Class::owning)
    }

    fn is_called(&self, callee: &str) -> bool {
        let classes = self.records().map(|class| class.name());
        self.family.takers().flat_map(|it| [it.called_as(), it.name()]).chain(classes).any(|name| name == callee)
    }

    /// A call of something that has the name of the family's function, on an untyped receiver.
    fn on_namesake(&self, entry: &CensusEntry<'a>, callee: &str) -> SiteClass {
        let parameters =
            self.entries.iter().flat_map(|it| &it.reference.reach.variables).filter(|it| !self.family.contains(it));
        let has_rival = parameters.filter_map(Function::taking).any(|function| function.name() == callee);
        if has_rival || self.library_defines(entry.module, callee) {
            SiteClass::undecided("an untyped receiver", format!("it is unknown which `{callee}` is called"))
        } else {
            SiteClass::Presumed("a keyword that no other function of that name takes")
        }
    }

    /// `mock.assert_called_with(name=...)` follows the function that the mock replaces.
    fn in_mock_assertion(&self, entry: &CensusEntry<'a>, call: &ast::ExprCall) -> SiteClass {
        let module = entry.module;
        let test = Function::around(module, call.range()).map_or(module.range(), |test| test.node.range);
        let is_replaced = |function: Function| {
            module
                .occurrences(function.called_as(), test)
                .any(|at| call_of(module, expression_ending(module, at)).is_none())
        };
        match self.family.takers().any(is_replaced) {
            true => SiteClass::Presumed("a keyword that a mock of the function expects"),
            false => SiteClass::Other,
        }
    }

    /// Whether the callee is a method whose every definition in the project keeps the keyword to itself.
    fn only_others_are_called(&self, call: &ast::ExprCall) -> bool {
        let Expr::Attribute(method) = &*call.func else { return false };
        let modules = self.program.spelling_any(&[&method.attr]);
        let members: Vec<Variable> =
            modules.iter().copied().flat_map(Class::all_in).filter_map(|it| it.own_member(&method.attr)).collect();
        let keeps = |function: Function| function.keyword(&self.family.name).is_some() || function.rest().is_none();
        let is_assigned = |module: &&'a Module| {
            let is_target = |at| matches!(Token::at(module, at), Token::Attribute(it) if !it.ctx.is_load());
            module.occurrences(&method.attr, module.range()).any(is_target)
        };
        !modules.iter().any(is_assigned)
            && !self.is_stored_as(&method.attr)
            && members.iter().all(|it| {
                it.binders().all(|binder| binder.form == BinderForm::Function) && Function::bound_to(it).all(keeps)
            })
    }

    /// Whether the family's function is given by the keyword `name`, which may make it a member of that name.
    fn is_stored_as(&self, name: &str) -> bool {
        let is_family = |module: &'a Module, at: TextRange| match Token::at(module, at) {
            Token::Keyword(_, keyword) => last_name(&keyword.value).is_some_and(|it| self.is_called(it)),
            _ => false,
        };
        let spells_family =
            |module: &&'a Module| module.occurrences(name, module.range()).any(|at| is_family(module, at));
        !name.is_empty() && self.program.spelling_any(&[name]).iter().any(spells_family)
    }

    /// Whether code may ask for the names of the parameters of the family's function.
    pub(super) fn is_inspected(&self) -> bool {
        let is_given = |function| !self.program.calls_given(function, SIGNATURE_READERS).is_empty();
        self.family.shape == FamilyShape::Parameter
            && (self.family.takers().any(is_given)
                || self.exposure() != KeywordExposure::Closed
                    && !self.program.paths_spelling(SIGNATURE_READERS).is_empty())
    }

    /// Whether the family's function or record has a place for each of these keywords.
    fn takes_all(&self, keywords: Vec<&str>) -> bool {
        let function_takes =
            |it: Function| it.rest().is_some() || keywords.iter().all(|name| it.keyword(name).is_some());
        let class_takes = |it: Class<'a>| keywords.iter().all(|name| self.program.class_member(it, name).is_some());
        self.family.takers().any(function_takes)
            || self.records().flat_map(|it| self.program.lineage(it)).any(class_takes)
    }

    pub fn is_reached_by_keywords(&self) -> bool {
        self.exposure() != KeywordExposure::Closed
    }

    pub(super) fn exposure(&self) -> KeywordExposure {
        *self.exposure.get_or_init(|| {
            let requests = |function: &Function<'a>| self.program.is_request(&function.local(&self.family.name));
            // Python passes the arguments of an operator by position.
            let is_operator =
                |it: &Function| it.name().ends_with("__") && !it.is_constructor() && it.name() != "__call__";
            let functions = self
                .family
                .takers()
                .filter(|it| self.family.shape == FamilyShape::Parameter && !requests(it) && !is_operator(it));
            let uses = functions
                .map(|it| self.program.uses(it))
                .chain(self.records().map(|it| self.program.constructions(it)));
            let exposures = uses.map(|uses| {
                let calls = uses.calls.iter().chain(&uses.doubtful).map(|(module, call)| self.unpacking(module, call));
                calls.chain(uses.escapes.then_some(KeywordExposure::Indirect)).max().unwrap_or(KeywordExposure::Closed)
            });
            let is_lambda = self.family.shape == FamilyShape::Parameter && self.family.takers().next().is_none();
            exposures.chain(is_lambda.then_some(KeywordExposure::Indirect)).max().unwrap_or(KeywordExposure::Closed)
        })
    }

    fn unpacking(&self, module: &'a Module, call: &ast::ExprCall) -> KeywordExposure {
        let mappings = call.arguments.keywords.iter().filter(|keyword| keyword.arg.is_none());
        let exposures = mappings.map(|mapping| {
            let variable = mapping.value.as_name_expr().and_then(|name| self.program.variable(module, name));
            let is_rest = variable.is_some_and(|it| Function::taking(&it).and_then(|it| it.rest()) == Some(it));
            if is_rest { KeywordExposure::Indirect } else { KeywordExposure::Unpacked }
        });
        exposures.max().unwrap_or(KeywordExposure::Closed)
    }
}

/// The name or the attribute whose last word is at `word`.
fn expression_ending(module: &Module, word: TextRange) -> TextRange {
    let attribute = module.ancestors(word).into_iter().find_map(|node| node.expr_attribute());
    attribute.filter(|it| it.attr.range == word).map_or(word, |it| it.range)
}
