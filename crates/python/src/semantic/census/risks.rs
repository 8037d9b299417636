//! What may rely on a name where neither the census nor the tests see it. Each leaves the definition undecided.

use regraft_model::{Lookup, Role, Site, UnseenUser, lists};
use ruff_python_ast::{Expr, helpers::map_callable};
use ruff_text_size::Ranged;

use super::{CensusSurvey, conventions::is_used};
use crate::{
    knowledge::{DUCK_METHODS, Fact, NAME_MAPPINGS, OPTION_PARSERS, STREAM_METHODS, Service},
    semantic::{
        entities::{Class, Function, Value, Variable},
        lookups::{PythonLookupSite, Searched},
        types::assigned_value,
    },
    syntax::{BinderForm, Module, ScopeId, expressions, last_name},
};

impl<'a> CensusSurvey<'_, 'a> {
    fn member_risk(&self, class: Class<'a>, member: &Variable<'a>) -> Option<(&'static str, String)> {
        let (program, name) = (self.program, member.name.as_str());
        let is_stream_method = |name: &&str| {
            lists(STREAM_METHODS, name)
                && class.own_member(name).is_some_and(|it| Function::bound_to(&it).next().is_some())
        };
        // One such method alone is a coincidence, unless it is all that `print` or a parser asks of a file.
        let is_like_file =
            matches!(name, "read" | "write") || class.member_names().filter(is_stream_method).count() > 1;
        if is_stream_method(&name) && is_like_file {
            return Some((
                "a method of a file or a mapping",
                "libraries call it on any object that they are given".into(),
            ));
        }
        let is_found_by = |view: &Class<'a>| {
            let is_generic =
                program.derives_from(*view, "SingleObjectMixin") && program.option(*view, "slug_field").is_none();
            is_generic && program.model_of(*view).is_some_and(|model| program.ancestry(model).classes.contains(&class))
        };
        if name == "slug" && program.classes_near(&[class.name()]).iter().any(is_found_by) {
            return Some((
                "read by a library",
                "a generic view looks its row up by `slug`; set its `slug_field` first".into(),
            ));
        }
        if self.is_filled_by_options(class) {
            return Some(("set by a library", "a parser of options may set it, by the name of an option".into()));
        }
        let base = program.ancestry(class).unknown.iter().copied().find(|base| !base.ends_with(')'))?;
        let is_known =
            !program.base_facts(class).is_empty() || program.column_store(member).is_some() || name.starts_with("__");
        (!is_known).then(|| {
            ("a base class is unknown", format!("it may override a member of `{base}`, whose source is not here"))
        })
    }

    /// Whether an object of `class` is given to a parser of options, which sets a member for each option.
    fn is_filled_by_options(&self, class: Class<'a>) -> bool {
        let program = self.program;
        let is_family = |value: &Value<'a>| match value {
            Value::Instance(it) | Value::Class(it) => program.ancestry(*it).classes.contains(&class),
            _ => false,
        };
        program.spelling_any(OPTION_PARSERS).into_iter().any(|module| {
            let calls = expressions(module).into_iter().filter_map(Expr::as_call_expr);
            let parsers = calls.filter(|call| last_name(&call.func).is_some_and(|it| OPTION_PARSERS.contains(&it)));
            let mut filled = parsers.filter_map(|call| call.arguments.find_argument_value("namespace", 1));
            filled.any(|it| program.values(module, it).items.iter().any(is_family))
        })
    }

    /// A library may look for a member that no base defines: in the classes that derive from its own, and in any class
    /// that it is given. The second is suspected where the project itself never calls a method.
    fn read_by_base(&self, class: Class<'a>, member: &Variable<'a>, is_used: bool) -> Option<(&'static str, String)> {
        let program = self.program;
        let is_librarys = |base: &Class| !base.module.is_own() && base.module.standard_name().is_none();
        let is_idle_method = !is_used && Function::bound_to(member).next().is_some() && {
            let uses = program.constructions(class);
            uses.escapes || !uses.calls.is_empty()
        };
        let is_handed = class.name() == "Meta"
            || is_idle_method
            || program.lineage(class).into_iter().any(|heir| program.ancestry(heir).classes.iter().any(is_librarys));
        let is_field = program.column_store(member).is_some() || program.is_schema_field(member);
        let is_in_body = member.binders().any(|binder| binder.form != BinderForm::Attribute);
        let is_read = |line: &str| {
            let is_asked_for = line.ends_with(['"', '\'']) && (line.contains("getattr(") || line.contains("hasattr("));
            is_asked_for || !is_used && line.ends_with(['.', '"', '\''])
        };
        (is_handed
            && is_in_body
            && !is_field
            && !member.module.is_test()
            && self.library_spells(member.module, &member.name, is_read))
        .then(|| {
            ("read by a library", "its class may be handed to a library, which looks for a member of this name".into())
        })
    }

    /// Why a library may pass `parameter` by its name, where no site shows it.
    fn passed_by_library(&self, parameter: &Variable<'a>, sites: &[Site]) -> Option<String> {
        let program = self.program;
        let function =
            Function::taking(parameter).filter(|it| it.keyword(&parameter.name).is_some() && !it.module.is_test())?;
        if sites
            .iter()
            .any(|site| site.role == Role::String && (site.class.reaches_family() || site.class.is_undecided()))
        {
            return None;
        }
        if function.name() == "__call__" && function.class().is_some_and(|class| class.is_protocol()) {
            return Some("the functions that stand in for this protocol take it by the same name".into());
        }
        // A callback takes `**kwargs` because what calls it passes names, and may come to pass more.
        let is_callback = function.decorators().any(|it| it == "receiver")
            || function.decorators().any(|it| it == "register")
                && !program.decorators_with(function, Fact::Registers).is_empty()
            || !program.calls_given(function, &["connect", "register"]).is_empty();
        if is_callback && function.rest().is_some() {
            return Some("a signal or a registry passes its arguments by name".into());
        }
        let names: Vec<&str> =
            function.node.parameters.iter_non_variadic_params().map(|it| it.name().as_str()).collect();
        let follows_request =
            names.iter().skip_while(|name| **name != "request").skip(1).any(|name| *name == parameter.name);
        let is_view = function.class().is_some_and(|class| program.serves(class, Service::View))
            || function.decorators().any(|it| it == "api_view");
        if is_view && follows_request && program.uses(function).calls.is_empty() {
            return Some("a route may pass it by name, as a router does".into());
        }
        let is_unknown = |callee: &&'a Expr| {
            let is_librarys = program
                .named_variable_of(function.module, callee)
                .is_none_or(|it| !it.module.is_own() && it.module.standard_name().is_none());
            is_librarys
                && program.member_facts(function.module, callee).is_empty()
                && program.decorator_facts(function.module, callee).is_empty()
                && last_name(callee) != Some("register")
        };
        let is_first = names.first() == Some(&parameter.name.as_str())
            && (function.receiver().is_some() || parameter.name == "request");
        let unknown = function
            .node
            .decorator_list
            .iter()
            .map(|it| map_callable(&it.expression))
            .find(is_unknown)
            .filter(|_| !is_first)?;
        Some(format!("`@{}` may pass it by name, or publish that", &function.module.text()[unknown.range()]))
    }

    /// Where a call of the function unpacks a mapping whose keys are the names of something else.
    fn passed_by_mapping(&self, parameter: &Variable<'a>) -> Option<String> {
        let (program, name) = (self.program, &parameter.name);
        let function = Function::taking(parameter).filter(|it| it.keyword(name).is_some())?;
        let has_names_as_keys = |module: &'a Module, mapping: &'a Expr| {
            let variable = mapping.as_name_expr().and_then(|it| program.variable(module, it));
            let assigned =
                variable.iter().flat_map(|it| it.binders().filter_map(|binder| assigned_value(it.module, binder)));
            assigned.chain([mapping]).any(|value| {
                let zips = value.as_call_expr().and_then(|it| it.arguments.args.first()).map(map_callable);
                last_name(map_callable(value)).is_some_and(|it| lists(NAME_MAPPINGS, it))
                    || zips.and_then(last_name) == Some("zip")
            })
        };
        let uses = program.uses(function);
        let calls = uses.calls.iter().filter(|(_, call)| call.arguments.find_keyword(name).is_none());
        let mut mappings = calls.flat_map(|&(module, call)| {
            call.arguments.keywords.iter().filter(|it| it.arg.is_none()).map(move |it| (module, &it.value))
        });
        let (module, mapping) = mappings.find(|&(module, mapping)| has_names_as_keys(module, mapping))?;
        let place = program.snapshot.disk_place(&module.span(mapping.range())?);
        Some(format!("the mapping at {place} may pass it, by a name that does not change with it"))
    }

    /// The standard library calls these on objects that derive from nothing of its own.
    fn called_by_standard(&self, class: Class<'a>, member: &Variable<'a>, is_used: bool) -> bool {
        let is_closed = || {
            let modules = self.program.spelling_any(&[class.name()]);
            member.name.ends_with("close") && modules.iter().any(|it| it.text().contains("closing("))
        };
        [STREAM_METHODS, DUCK_METHODS].iter().any(|it| lists(it, &member.name))
            && Function::bound_to(member).next().is_some()
            && (!is_used || is_closed())
    }

    /// What could rely on the name where neither the census nor the tests see it: a short cause, and the reason.
    pub(super) fn risk(&self, variable: &Variable<'a>, sites: &[Site]) -> Option<(&'static str, String)> {
        let is_used = is_used(sites);
        if !is_used && self.is_any_setting(variable) {
            return Some(("read by a library", "it is a setting that the project itself never reads".into()));
        }
        if let Some(place) = self.picked_from_listing(variable, is_used) {
            return Some((UnseenUser::LOOKED_UP, format!("the code at {place} may pick it from a list of names")));
        }
        if self.is_listed_by_name(variable) {
            return Some(("kept under its name", "its base or its metaclass keeps it under its name".into()));
        }
        if let Some(reason) = self.name_made_into_key(variable, sites) {
            return Some(("kept under its name", reason));
        }
        if let Some(reason) = self.declared_for_unknown_library(variable) {
            return Some(("declared for a library", reason));
        }
        if let Some(reason) = self.only_called_by_library(variable, sites).or_else(|| self.handed_to_library(variable))
        {
            return Some(("known to a library", reason));
        }
        if let Some(class) = Class::owning(variable) {
            if self.called_by_standard(class, variable, is_used) {
                return Some(("read by a library", "the standard library calls it on objects that it is given".into()));
            }
            return self.member_risk(class, variable).or_else(|| self.read_by_base(class, variable, is_used));
        }
        if let Some(reason) = self.passed_by_library(variable, sites) {
            return Some(("passed by a library", reason));
        }
        if let Some(reason) = self.passed_by_mapping(variable) {
            return Some(("passed by a mapping", reason));
        }
        let (module, scope) = (variable.module, variable.module.outline.scope(variable.scope));
        let lookups = (variable.scope != ScopeId::MODULE && module.text()[scope.range].contains("locals()"))
            .then(|| self.program.lookups_in(module))?;
        let takes_all = |(at, site): &(&Expr, PythonLookupSite)| {
            matches!(site.namespace, Searched::Locals)
                && site.names.contains(&Lookup::Any)
                && module.outline.function_at(at.start()) == variable.scope
        };
        lookups
            .iter()
            .any(takes_all)
            .then(|| (UnseenUser::LOOKED_UP, "its function hands on `locals()`, where its key would change".into()))
    }
}
