//! Names that something relies on without spelling them: a framework, or a lookup that builds the name.

use regraft_model::{Binding, Kind, Role, Site, SiteClass, UnseenUser, lists};
use regraft_plan::Note;
use ruff_python_ast::{AnyNodeRef, Decorator, ExprCall};
use ruff_text_size::Ranged;

use super::{CensusEntry, CensusSurvey};
use crate::{
    knowledge::{self, FOUND_BY_NAME, Fact, RUNNER_NAMES, Schema, Service},
    semantic::{
        entities::{Class, Function, Variable},
        frameworks::{declared, is_migration},
        reference::SiteAccess,
    },
    syntax::{Module, ScopeId, string_value},
};

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn note_conventions(&self, sites: &[Site], binding: &mut Binding) {
        let is_printed = |node: &AnyNodeRef| node.interpolated_element().is_some_and(|it| it.debug_text.is_some());
        let edited: Vec<&CensusEntry> =
            self.entries.iter().filter(|entry| sites[entry.index].class.reaches_family()).collect();
        let by_file = edited.chunk_by(|a, b| a.module == b.module).filter(|file| file[0].module.text().contains("=}"));
        if let Some(entry) = by_file.flatten().find(|it| it.module.ancestors(it.range).iter().any(is_printed)) {
            let place = self.program.snapshot.disk_place(&sites[entry.index].span);
            binding.warnings.push(format!("the f-string at {place} prints the name, so its output changes"));
        }
        let is_used = is_used(sites);
        for variable in self.family.variables.iter().filter(|it| it.binders().any(|binder| binder.kind != Kind::Import))
        {
            let Some(definition) = variable.span() else { continue };
            let built = self.built_name();
            let relied_on = built.as_ref().filter(|it| it.is_spelled || !is_used).map(|it| it.text.clone());
            if let Some(text) = self.looked_up(variable).or(relied_on) {
                binding.outside.push(Note { site: self.program.snapshot.disk_place(&definition), text });
                continue;
            }
            if let Some(base) = self.unseen_base(variable) {
                binding.unseen_users.push(UnseenUser::uninstalled_base(definition, base));
                continue;
            }
            let lookup = match built {
                Some(built) => Some(format!("it {}", built.text)),
                // A string that spells the name is undecided already.
                None if is_used || sites.iter().any(|site| site.class.is_undecided()) => None,
                None => {
                    self.data_lookup().map(|place| format!("nothing spells it, and the lookup at {place} may reach it"))
                }
            };
            let doubt = lookup.map(|reason| (UnseenUser::LOOKED_UP, reason)).or_else(|| self.risk(variable, sites));
            binding.unseen_users.extend(doubt.map(|(cause, reason)| UnseenUser { definition, cause, reason }));
        }
    }

    /// The base whose member `variable` may override, although its library is not installed.
    fn unseen_base(&self, variable: &Variable<'a>) -> Option<&'a str> {
        let is_mangled = variable.name.starts_with("__") && !variable.name.ends_with("__");
        self.program.uninstalled_base(Class::owning(variable).filter(|_| !is_mangled)?)
    }

    /// `settings.NAME` and `override_settings(NAME=...)`, which Django fills from the project's settings module.
    pub(super) fn django_setting(&self, entry: &CensusEntry<'a>) -> Option<SiteClass> {
        self.family.variables.iter().find(|variable| is_setting(variable))?;
        let owner = match entry.reference.access {
            SiteAccess::Keyword(call, _) => &*call.func,
            _ => entry.receiver()?,
        };
        let name = self.program.qualified_name(entry.module, owner)?;
        (name.starts_with("django.") && name.ends_with("settings")).then_some(SiteClass::Rule("a setting of Django"))
    }

    /// What certainly asks for `variable` by its name.
    fn looked_up(&self, variable: &Variable<'a>) -> Option<String> {
        let name = variable.name.as_str();
        let is_hook = variable.scope == ScopeId::MODULE
            && name.starts_with("pytest_")
            && Function::bound_to(variable).next().is_some();
        if is_hook || (variable.module.is_test() && lists(RUNNER_NAMES, name)) {
            return Some("is looked up by the test runner".into());
        }
        if let Some(text) = self.dispatched_on_class_name(variable) {
            return Some(text);
        }
        if let Some(class) = Class::owning(variable) {
            if let Some(base) =
                self.program.ancestry(class).unknown.first().filter(|_| self.overrides_unseen(class, variable))
            {
                return Some(format!("overrides a member of `{base}`, whose source is not here"));
            }
            if self.is_flask_setting() && self.library_reads(variable.module, name) {
                return Some("is a setting that a library reads".into());
            }
            if class.is_protocol() {
                return self.foreign_implementation(class);
            }
            return self.called_by_base(class, variable);
        }
        if variable.scope == ScopeId::MODULE {
            return self.found_in_module(variable);
        }
        let function = Function::taking(variable)?;
        let known = self.program.decorators_with(function, Fact::DeclaresOption);
        let decorators = function.node.decorator_list.iter().map(|decorator| &decorator.expression);
        let mut calls = decorators.filter(|it| !known.contains(it)).filter_map(|it| it.as_call_expr());
        if let Some(option) = calls.find_map(|call| option_passing(call, name)) {
            return Some(format!("is passed by the name of the option `{option}`"));
        }
        self.is_library_fixture(variable, function)
            .then(|| "asks for a fixture that the project does not define".into())
    }

    /// What a library does that finds `member` in the classes which derive from its own.
    fn called_by_base(&self, class: Class<'a>, member: &Variable<'a>) -> Option<String> {
        let (program, name) = (self.program, member.name.as_str());
        let heirs = program.lineage(class);
        let calls = |fact: &Fact| match fact {
            Fact::Dispatches(starts) => starts.split(' ').any(|it| name.starts_with(it)),
            Fact::Calls(names) => lists(names, name),
            _ => false,
        };
        let is_base = |base: &str, facts: &[Fact]| {
            let is_own = |heir: &Class<'a>| {
                facts.iter().all(|it| matches!(it, Fact::Dispatches(_)) || program.base_facts(*heir).contains(it))
            };
            heirs.iter().any(|heir| program.derives_from(*heir, base) && is_own(heir))
        };
        let base = knowledge::rows().find(|(_, base, facts)| facts.iter().any(calls) && is_base(base, facts));
        if let Some((_, base, _)) = base {
            return Some(format!("is called by `{base}`, which looks for that name"));
        }
        let is_served = |class: Class<'a>| program.base_facts(class).iter().any(|fact| fact.makes_use_of_fields());
        let is_option = |holder: Class<'a>| {
            matches!(holder.name(), "Meta" | "Config")
                && holder
                    .module
                    .ancestors(holder.node.range)
                    .into_iter()
                    .skip(1)
                    .find_map(AnyNodeRef::stmt_class_def)
                    .and_then(|it| Class::at(holder.module, it.name.range))
                    .is_some_and(is_served)
        };
        if is_option(class) || matches!(name, "Meta" | "Config" | "Media") && is_served(class) {
            return Some("is a setting that the class's library reads".into());
        }
        let computed = name.strip_prefix("get_").and_then(|field| declared(&program.class_member(class, field)?));
        if computed.is_some_and(|field| field.callee() == "SerializerMethodField") {
            return Some("is called for the serializer's field of that name".into());
        }
        let is_form_field = program.schema(class) == Some(Schema::DjangoForm) && program.is_schema_field(member);
        let model = (is_form_field || program.serves(class, Service::MakesRows)).then(|| program.model_of(class))?;
        model
            .filter(|model| program.class_member(*model, name).is_some_and(|it| !self.family.contains(&it)))
            .map(|model| format!("stands for the field of `{}`; rename that", model.name()))
    }

    /// What finds the top-level `variable` in its module by its name.
    fn found_in_module(&self, variable: &Variable<'a>) -> Option<String> {
        let (module, name) = (variable.module, variable.name.as_str());
        let folder = module.path.as_ref()?.parent();
        let is_djangos = match name {
            "Command" => folder.file_name() == "commands",
            "register" => folder.file_name() == "templatetags",
            _ => lists(FOUND_BY_NAME, name) && module.text().contains("django"),
        };
        if is_djangos || is_migration(module) && lists("Migration down_revision downgrade revision upgrade", name) {
            return Some("is looked up in its module by the framework".into());
        }
        (self.is_any_setting(variable) && self.library_reads(module, name))
            .then(|| "is a setting that a library reads".into())
    }

    fn library_reads(&self, from: &Module, setting: &str) -> bool {
        // One word in capitals is as likely to be a keyword of SQL.
        let is_distinct = setting.contains('_');
        self.library_spells(from, setting, |line| is_distinct || line.contains("config") || line.contains("settings"))
    }

    pub(super) fn is_any_setting(&self, variable: &Variable<'a>) -> bool {
        is_setting(variable) && self.program.source_spells(&["django"]) || self.is_flask_setting()
    }

    /// Whether the member says that it overrides one, although no known base has it.
    fn overrides_unseen(&self, class: Class<'a>, member: &Variable<'a>) -> bool {
        let says_so = |method: Function| {
            let calls_super = method.module.text()[method.node.range].contains(&format!("super().{}(", member.name));
            calls_super || method.decorators().any(|name| name == "override")
        };
        self.program.ancestry(class).classes[1..].iter().all(|base| base.own_member(&member.name).is_none())
            && Function::bound_to(member).any(says_so)
    }

    /// Decorators such as `mock.patch` and Hypothesis's `given` fill parameters in too.
    fn is_library_fixture(&self, parameter: &Variable<'a>, function: Function<'a>) -> bool {
        let is_filled = |decorator: &Decorator| {
            let text = &function.module.text()[decorator.range()];
            !text.contains("mark.") && !text.contains("fixture")
        };
        let class_decorators = function.class().into_iter().flat_map(|class| &class.node.decorator_list);
        self.program.is_request(parameter)
            && self.family.variables.iter().all(|it| Function::bound_to(it).next().is_none())
            && !self
                .entries
                .iter()
                .any(|it| it.reference.role == Role::String && self.reaches_family(&it.reference.reach))
            && !function.node.decorator_list.iter().chain(class_decorators).any(is_filled)
    }
}

/// The option among the strings of `call` that click and its kin pass as the parameter `name`.
pub(crate) fn option_passing<'c>(call: &'c ExprCall, name: &str) -> Option<&'c str> {
    let passes = |option: &&str| {
        let first = option.split('/').next().unwrap_or(option);
        first.starts_with('-') && first.trim_start_matches('-').replace('-', "_").to_lowercase() == name
    };
    call.arguments.args.iter().filter_map(string_value).find(passes)
}

pub(super) fn is_used(sites: &[Site]) -> bool {
    sites.iter().any(|site| site.class.reaches_family() && matches!(site.role, Role::Use | Role::String))
}

fn is_setting(variable: &Variable) -> bool {
    let in_settings = variable
        .module
        .path
        .as_ref()
        .is_some_and(|path| path.stem() == "settings" || path.parent().file_name() == "settings");
    in_settings && variable.scope == ScopeId::MODULE && !variable.name.contains(char::is_lowercase)
}
