//! Definitions that something may know by their name or their dotted path, and the migrations that knew an older one.

use regraft_model::{Binding, Kind, Role, Site, SiteClass};
use ruff_python_ast::{Decorator, helpers::map_callable};
use ruff_text_size::Ranged;

use super::super::{CensusEntry, CensusSurvey, FamilyShape, strings::literal};
use crate::{
    knowledge::Fact,
    semantic::{
        decorators::is_harmless,
        entities::{Class, Function, Variable},
        frameworks::is_migration,
    },
    syntax::{Module, is_name_char},
};

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn note_holder(&self, sites: &mut [Site], binding: &mut Binding) {
        binding.held_by = self.family.variables.iter().filter(|it| !it.module.is_test()).find_map(|it| self.holder(it));
        let is_definition =
            |it: &Variable| it.binders().any(|it| matches!(it.kind, Kind::Class | Kind::Enum | Kind::Function));
        if self.family.shape != FamilyShape::Global || !self.family.variables.iter().any(is_definition) {
            return;
        }
        let strings = self.entries.iter().filter(|it| {
            it.module.path.is_some() && it.reference.role == Role::String && sites[it.index].class == SiteClass::Mention
        });
        let paths: Vec<&CensusEntry> = strings.filter(|entry| self.ends_dotted_path(entry)).collect();
        // A sentence in the program is a message, and stays one. A test that spells the same path then expects that.
        let is_message = |entry: &CensusEntry| {
            !entry.module.is_test()
                && literal(&entry.module.ancestors(entry.range)).is_none_or(|it| it.value.to_str().contains(' '))
        };
        let has_message = paths.iter().any(|entry| is_message(entry));
        for entry in paths.into_iter().filter(|it| !(is_message(it) || has_message && it.module.is_test())) {
            let reason = "it spells the definition's dotted path, as a `repr`, a log or a stored key would";
            sites[entry.index].class = SiteClass::undecided("a dotted path in a string", reason);
        }
    }

    /// Whether the names before the site, with or without the backslashes of a regular expression, lead to the family.
    fn ends_dotted_path(&self, entry: &CensusEntry<'a>) -> bool {
        let before = &entry.module.text()[..entry.range.start().into()];
        // The site may be one of the choices of a group, as in `plugins\.(Disk|Memory)`.
        let group = before.trim_end_matches(|c| is_name_char(c) || c == '|');
        let before = group.strip_suffix("(?:").or(group.strip_suffix('(')).unwrap_or(before);
        let written =
            before[before.trim_end_matches(|c| is_name_char(c) || matches!(c, '.' | '\\')).len()..].replace('\\', "");
        let owners = written
            .strip_suffix('.')
            .and_then(|path| self.program.absolute_values(entry.module, &path.split('.').collect::<Vec<_>>()));
        owners.is_some_and(|owners| self.reaches_family(&self.program.member_of(&owners, &self.family.name)))
    }

    /// The decorator or the base that is not known to be indifferent to the name of `variable`.
    fn holder(&self, variable: &Variable<'a>) -> Option<String> {
        let (program, module) = (self.program, variable.module);
        let by_decorator = |decorators: &'a [Decorator]| {
            let found = decorators.iter().find(|it| !self.is_indifferent(module, it))?;
            Some(format!("`@{}`", &module.text()[map_callable(&found.expression).range()]))
        };
        let by_class = |class: Class<'a>| {
            // What a known framework does with the classes that only serve it is in its rows.
            let is_known = program
                .base_facts(class)
                .iter()
                .any(|fact| matches!(fact, Fact::Serves(_)) || matches!(fact, Fact::Serialises(_)));
            let is_filed = !is_known && program.subclass_hooks(class).is_none_or(|hooks| !hooks.is_empty());
            by_decorator(&class.node.decorator_list)
                .or_else(|| is_filed.then(|| format!("a base of `{}`", class.name())))
        };
        let mut classes = variable.binders().filter_map(|binder| Class::at(module, binder.range));
        Function::bound_to(variable)
            .find_map(|it| by_decorator(&it.node.decorator_list))
            .or_else(|| classes.find_map(by_class))
    }

    fn is_indifferent(&self, module: &'a Module, decorator: &'a Decorator) -> bool {
        let (program, expression) = (self.program, &decorator.expression);
        let facts = program.member_facts(module, map_callable(expression));
        let reads_name = |own: &Function| {
            ["__name__", "__qualname__"].iter().any(|it| own.module.text()[own.node.range].contains(it))
        };
        is_harmless(program.decorator_facts(module, expression))
            || facts.iter().any(|fact| matches!(fact, Fact::Registers | Fact::KeepsClass | Fact::FillsFromRequest))
            || program.passes_arguments_on(module, expression)
                && program.own_decorators(module, expression).is_some_and(|all| !all.iter().any(reads_name))
    }

    /// An old migration names things as they were. Only what it imports must follow, or it would not load.
    pub(super) fn leave_migrations_alone(&self, sites: &mut [Site]) {
        for file in self.entries.chunk_by(|a, b| a.module == b.module).filter(|file| is_migration(file[0].module)) {
            let is_own = self
                .family
                .variables
                .iter()
                .any(|it| it.module == file[0].module && it.binders().any(|it| it.import().is_none()));
            for entry in file.iter().filter(|_| !is_own) {
                let site = &mut sites[entry.index];
                if site.class != SiteClass::Resolved {
                    (site.class, site.role) = (SiteClass::Other, Role::Prose);
                }
            }
        }
    }
}
