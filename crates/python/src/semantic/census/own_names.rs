//! Definitions whose name the program reads as it runs and makes something else of: a key, a command, a variable of the
//! environment. No site spells what it makes.

use std::sync::LazyLock;

use regex::Regex;
use regraft_model::{Site, is_test_path};
use regraft_plan::{Span, lines, pattern};
use ruff_python_ast::helpers::map_callable;

use super::CensusSurvey;
use crate::{
    knowledge::Store,
    semantic::{
        entities::{Class, Function, Value, Variable},
        types::assigned_value,
    },
    syntax::{Module, range_of, word_offsets},
};

/// `table[... f.__name__ ...] =`, or a variable that is made from that name and is the key.
static KEYED_BY_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[[^\]\n]*\.__name__[^\]\n]*\] *=[^=]|=[^\n]*\.__name__[^\n]*\n[^\n]*\[\w+\] *=[^=]"));
/// A field's `name` that is changed, or joined to other text, on the way to a key.
static FIELD_NAME_AS_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b\w+\.name\.(?:upper|lower|replace)\(|(?:\[|\.get\(|getenv\()[^\])\n]*\b\w+\.name\b"));
static COLUMN_AS_MEMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[gs]etattr\([^,\n]+, *\w+\.(?:name|key)\b"));

/// Whether the class has a call on the line of a `__name__`. A name that is only formatted or raised makes no key.
fn may_recase_a_name(class: &Class) -> bool {
    let text = class.module.text();
    class.module.occurrences("__name__", class.node.range).any(|name| {
        let start = lines::start(text, name.start().to_usize());
        let line = text[start..].lines().next().unwrap_or_default();
        let is_raised = || class.module.ancestors(name).iter().any(|node| node.is_stmt_raise());
        line.contains(".__name__") && line.contains('(') && !line.contains("__name__}") && !is_raised()
    })
}

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn name_made_into_key(&self, variable: &Variable<'a>, sites: &[Site]) -> Option<String> {
        // A string that spells the name itself is undecided already.
        let is_asked = sites.iter().any(|site| site.class.is_undecided());
        (self.filed_by_decorator(variable).filter(|_| !is_asked))
            .or_else(|| self.class_name_in_other_case(variable))
            .or_else(|| self.told_to_descriptor(variable))
            .or_else(|| self.among_listed_fields(variable))
            .or_else(|| self.taken_by_column_name(variable))
    }

    fn place_in(&self, module: &Module, offset: usize) -> Option<String> {
        Some(self.program.snapshot.disk_place(&Span::new(module.path.as_ref()?, offset..offset)).to_string())
    }

    fn filed_by_decorator(&self, variable: &Variable<'a>) -> Option<String> {
        let module = variable.module;
        let of_class = || Some(&variable.binders().find_map(|it| Class::at(module, it.range))?.node.decorator_list);
        let decorators = Function::bound_to(variable).next().map(|it| &it.node.decorator_list).or_else(of_class)?;
        let named = decorators.iter().flat_map(|it| self.program.values(module, map_callable(&it.expression)).items);
        named.into_iter().find_map(|value| match value {
            Value::Function(it) if it.module.is_own() && KEYED_BY_NAME.is_match(&it.module.text()[it.node.range]) => {
                Some(format!("`@{}` keeps it under a key that is made from its name", it.name()))
            }
            _ => None,
        })
    }

    /// `"order_line"` for `OrderLine`, where the class or a base reads a class's name.
    fn class_name_in_other_case(&self, variable: &Variable<'a>) -> Option<String> {
        let class = variable.binders().find_map(|binder| Class::at(variable.module, binder.range))?;
        self.program.ancestry(class).classes.iter().find(|base| base.module.is_own() && may_recase_a_name(base))?;
        let snake = heck::ToSnakeCase::to_snake_case(class.name());
        let forms = [snake.replace('_', "-"), snake.replace('_', ""), snake.to_uppercase(), snake];
        let quoted: Vec<String> = forms.iter().flat_map(|it| [format!("\"{it}\""), format!("'{it}'")]).collect();
        self.program.sources().iter().find_map(|(path, text)| {
            let at = quoted.iter().find_map(|it| text.find(it))?;
            let place = self.program.snapshot.disk_place(&Span::new(path, at..at));
            Some(format!("its class reads its own name, of which the string at {place} is another form"))
        })
    }

    /// A descriptor that only keeps its value in the object under that name has no use for it that others could see,
    /// unless the class spells the private name that it may make of it.
    fn told_to_descriptor(&self, member: &Variable<'a>) -> Option<String> {
        let (program, module) = (self.program, member.module);
        let calls = member.binders().filter_map(|binder| assigned_value(module, binder)?.as_call_expr());
        let makers = calls.filter_map(|call| program.named_class(module, &call.func)).filter(|_| member.is_member());
        let mut hooks = makers.filter_map(|class| Class::owning(&program.class_member(class, "__set_name__")?));
        let (private, class) = (format!("_{}", member.name), module.outline.scope(member.scope).range);
        let descriptor = hooks.find(|it| {
            let code = &it.module.text()[it.node.range];
            let only_stores = ["__dict__", "setattr(", "vars("].iter().any(|way| code.contains(way));
            it.module.is_own() && (!only_stores || module.occurrences(&private, class).next().is_some())
        })?;
        Some(format!("`{}` is told its name, and may use that as a key", descriptor.name()))
    }

    fn among_listed_fields(&self, field: &Variable<'a>) -> Option<String> {
        let program = self.program;
        let record = Class::owning(field).filter(|_| program.is_constructor_field(field))?;
        let ancestry = program.ancestry(record);
        let is_given_to = |function: Function| {
            let has_both =
                |line: &str| [record.name(), function.name()].iter().all(|it| word_offsets(line, it).next().is_some());
            program.spelling_any(&[record.name()]).iter().any(|module| module.text().lines().any(has_both))
        };
        let listing = program.sources().iter().filter(|(path, text)| !is_test_path(path) && text.contains("dataclass"));
        listing.filter(|(_, text)| text.contains("fields(")).find_map(|(path, text)| {
            let module = program.module(path).ok()?;
            let mut calls = word_offsets(text, "fields").filter(|at| text[*at..].starts_with("fields("));
            let found = calls.find(|at| {
                let range = range_of(&Span::new(path, *at..*at + 1));
                let (function, around) = (Function::around(module, range), module.ancestors(range));
                let statement = around.iter().find(|node| node.is_statement()).map(ruff_text_size::Ranged::range);
                let is_related = word_offsets(text, record.name()).next().is_some()
                    || Class::around(module, range).is_some_and(|it| ancestry.classes.contains(&it))
                    || function.is_some_and(is_given_to);
                is_related && statement.is_some_and(|it| FIELD_NAME_AS_KEY.is_match(&module.text()[it]))
            })?;
            Some(format!("the code at {} makes a key of each field's name", self.place_in(module, found)?))
        })
    }

    /// `getattr(row, column.name)` finds a field only as long as it is named like its column.
    fn taken_by_column_name(&self, field: &Variable<'a>) -> Option<String> {
        self.program.column_store(field).filter(|store| *store != Store::Django)?;
        self.program.spelling_any(&["__table__"]).into_iter().find_map(|module| {
            let place = self.place_in(module, COLUMN_AS_MEMBER.find(module.text())?.start())?;
            Some(format!("the code at {place} looks a field up by the name of its column"))
        })
    }
}
