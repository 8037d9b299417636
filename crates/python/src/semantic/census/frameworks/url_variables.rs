//! A view's parameter as its routes and the links to them name it: `<int:pk>`, `reverse("detail", kwargs={"pk": 1})`.

use regraft_model::{Role, SiteClass, lists};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{
    super::{CensusEntry, CensusSurvey, FamilyShape},
    Ruling,
    validators::keyed_mapping,
};
use crate::{
    knowledge::{ARGUMENT_MAPPINGS, Fact},
    semantic::{entities::Function, frameworks::declared, reference::SiteAccess},
    syntax::{Module, last_name, string_value},
};

const VARIABLE: SiteClass = SiteClass::Rule("a variable of the view's URL");

pub(super) struct RouteRules<'s, 'p, 'a> {
    survey: &'s CensusSurvey<'p, 'a>,
    view: Function<'a>,
    /// The decorators and the calls that route to the view.
    routes: Vec<(&'a Module, &'a ast::ExprCall)>,
    /// The names of the routes that have the variable, each with its namespace if that is known.
    names: Vec<(Option<&'a str>, &'a str)>,
}

impl<'p, 'a> CensusSurvey<'p, 'a> {
    pub(super) fn routed(&self) -> Option<RouteRules<'_, 'p, 'a>> {
        let (program, view) =
            (self.program, self.family.takers().next().filter(|_| self.family.shape == FamilyShape::Parameter)?);
        let facts = [Fact::PassesUrlVariables, Fact::FillsFromRequest, Fact::DeclaresOption];
        let decorators =
            facts.into_iter().flat_map(|fact| program.decorators_with(view, fact)).filter_map(Expr::as_call_expr);
        let mut routes: Vec<_> = decorators.map(|call| (view.module, call)).collect();
        let takes_request = view.positional().take(2).any(|it| it.name().id == "request");
        if takes_request {
            routes.extend(program.calls_given(view, &["path", "re_path"]));
        }
        let name_of = |(module, call): &(&'a Module, &'a ast::ExprCall)| {
            let given = call
                .arguments
                .find_keyword("name")
                .or(call.arguments.find_keyword("endpoint"))
                .and_then(|it| string_value(&it.value));
            let namespace =
                match call.func.as_attribute_expr().and_then(|it| program.named_variable_of(module, &it.value)) {
                    Some(blueprint) => declared(&blueprint)
                        .and_then(|it| it.call().filter(|_| it.callee() == "Blueprint")?.arguments.args.first()),
                    None => program.global(module, "app_name").and_then(|it| declared(&it)?.value),
                };
            Some((namespace.and_then(string_value), given.or((!takes_request).then(|| view.name()))?))
        };
        let has_it =
            |(module, call): &&(&Module, &ast::ExprCall)| has_variable(module, call.range(), &self.family.name);
        let names = routes.iter().filter(has_it).filter_map(name_of).collect();
        (takes_request || !routes.is_empty()).then_some(RouteRules { survey: self, view, routes, names })
    }
}

fn is_variable(module: &Module, word: TextRange) -> bool {
    let (before, after) = (&module.text()[..word.start().into()], &module.text()[word.end().into()..]);
    before.ends_with(['<', ':']) && after.starts_with('>') || before.ends_with('{') && after.starts_with(['}', ':'])
}

fn has_variable(module: &Module, within: TextRange, name: &str) -> bool {
    module.occurrences(name, within).any(|word| is_variable(module, word))
}

impl<'a> RouteRules<'_, '_, 'a> {
    pub fn rule_on(&self, entry: &CensusEntry<'a>) -> Option<Ruling> {
        let (program, module, ancestors) = (self.survey.program, entry.module, entry.module.ancestors(entry.range));
        if !matches!(entry.reference.role, Role::String | Role::Keyword) || !entry.reference.reach.variables.is_empty()
        {
            return None;
        }
        let mapping = keyed_mapping(&ancestors).filter(|it| it.is_attribute_expr()).and_then(last_name);
        if !self.routes.is_empty() && mapping.is_some_and(|it| lists(ARGUMENT_MAPPINGS, it)) {
            let reason = "the framework keeps the function's arguments under their names";
            return Some(SiteClass::undecided("a key that may be the parameter", reason).into());
        }
        let call = ancestors
            .iter()
            .copied()
            .filter_map(AnyNodeRef::expr_call)
            .find(|it| last_name(&it.func) != Some("dict"))?;
        let facts = program.likely_member_facts(module, &call.func);
        let is_key = matches!(entry.reference.access, SiteAccess::Key(_, Some(_)) | SiteAccess::Keyword(..));
        let is_variable = is_variable(module, entry.range);
        if self.routes.iter().any(|(home, route)| *home == module && route.range() == call.range()) {
            let is_declared = facts.contains(&Fact::DeclaresOption)
                && call.arguments.args.iter().any(|it| {
                    it.range().contains_range(entry.range) && string_value(it) == Some(self.survey.family.name.as_str())
                });
            let is_default =
                is_key && !matches!(entry.reference.access, SiteAccess::Keyword(own, _) if own.range() == call.range());
            return match facts.contains(&Fact::FillsFromRequest) {
                true => is_variable.then(|| Ruling::outside(VARIABLE)),
                false if facts.contains(&Fact::DeclaresOption) => {
                    is_declared.then(|| SiteClass::Rule("the name that an option passes").into())
                }
                false => (is_variable || is_default).then(|| VARIABLE.into()),
            };
        }
        if is_key && (facts.contains(&Fact::Reverses) || last_name(&call.func) == Some("url_for")) {
            return Some(self.in_link(call.arguments.args.first().and_then(string_value)));
        }
        (is_variable && entry.reference.role == Role::String && self.may_lead_here(module, call, facts)).then(|| {
            SiteClass::undecided("a variable of a URL", "the route may lead to this view, and pass it by this name")
                .into()
        })
    }

    /// Whether a route that is not known to be the view's may be: through a wrapper, a class, or as a prefix.
    fn may_lead_here(&self, module: &'a Module, call: &ast::ExprCall, facts: &[Fact]) -> bool {
        let spells = |word| module.occurrences(word, call.range()).next().is_some();
        let lacks_it =
            self.routes.iter().all(|(module, route)| !has_variable(module, route.range(), &self.survey.family.name));
        let heirs = self.view.class().map(|class| self.survey.program.lineage(class)).unwrap_or_default();
        let is_view =
            if heirs.is_empty() { spells(self.view.name()) } else { heirs.iter().any(|it| spells(it.name())) };
        facts.contains(&Fact::Routes) && is_view || lacks_it && (spells("include") || spells("url_prefix"))
    }

    /// The ruling on the variable in a link to the route called `name`.
    pub fn in_link(&self, name: Option<&str>) -> Ruling {
        let is_fastapis = !self.survey.program.decorators_with(self.view, Fact::FillsFromRequest).is_empty();
        let class = match name.map(|it| it.rsplit_once(['.', ':']).unwrap_or(("", it))) {
            None => SiteClass::undecided("a link to an unknown route", "the route's name is not written here"),
            Some(_) if self.routes.is_empty() => {
                SiteClass::undecided("a link to an unknown route", "the routes of this view are unknown")
            }
            Some((space, name)) => {
                let is_it = |(own_space, own): &(Option<&str>, &str)| {
                    *own == name && own_space.is_none_or(|it| space.is_empty() || space.ends_with(it))
                };
                if self.names.iter().any(is_it) { VARIABLE } else { SiteClass::Other }
            }
        };
        Ruling { class, is_outside: is_fastapis }
    }
}
