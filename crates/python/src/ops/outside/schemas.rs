//! The keys of Pydantic, msgspec and marshmallow, and the fields of forms and serializers that have no model.

use regraft_model::{Census, Role};
use regraft_plan::OutsideName;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{PythonNameKeeper, exposed::capitalised};
use crate::{
    edit::quoted,
    knowledge::Schema,
    semantic::{
        entities::{Class, Value},
        frameworks::FieldDeclaration,
    },
    syntax::{expressions, last_name, string_value},
};

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    pub(super) fn keep_schema_field(
        &mut self,
        class: Class<'a>,
        field: &FieldDeclaration<'a>,
        schema: Schema,
        census: &Census,
    ) {
        let (program, old, key) = (self.program, self.old, self.same_name("key"));
        let lacks = |keyword| field.keyword(keyword).is_none();
        match schema {
            Schema::Pydantic => self.keep_pydantic_field(class, field),
            Schema::Settings => self.keep_setting(class, field, census),
            Schema::Msgspec if !lacks("name") || self.is_configured(class, "array_like") => {}
            Schema::Msgspec if self.is_configured(class, "rename=") => self.change(key),
            Schema::Msgspec => {
                self.declare_with(field, key, ("msgspec", "field"), &format!("name={}", quoted(field.module, old)))
            }
            Schema::Marshmallow => {
                let keeps_key = lacks("data_key") && self.keep(key, "data_key");
                let keywords = [
                    keeps_key.then_some(("data_key", old)),
                    (lacks("attribute") && self.new.is_some()).then_some(("attribute", old)),
                ];
                self.add_keywords(field, &Vec::from_iter(keywords.into_iter().flatten()));
            }
            Schema::RestFramework => {
                self.change(key);
                if lacks("source") && field.callee() != "SerializerMethodField" && self.new.is_some() {
                    self.add_keywords(field, &[("source", old)]);
                }
            }
            Schema::DjangoForm if program.is_unpacked("cleaned_data") => self.change(key),
            Schema::DjangoForm => self.keep_posted_name(class, true),
            Schema::Wtforms if program.source_spells(&["populate_obj"]) || program.is_unpacked("data") => {
                self.change(key)
            }
            Schema::Wtforms if lacks("name") && self.keep(self.same_name("posted name"), "name") => {
                let label = old.split('_').map(capitalised).collect::<Vec<_>>().join(" ");
                let has_label =
                    field.call().is_some_and(|call| call.arguments.find_argument_value("label", 0).is_some());
                self.add_keywords(field, &[("name", old), ("label", &label)][..if has_label { 1 } else { 2 }]);
            }
            Schema::Wtforms => {}
            // The row of an SQLModel is also a Pydantic model, which an alias does not serve well, but it may never be sent.
            Schema::Fixed
                if program.is_model(class)
                    && (program.relates(field).is_some()
                        || !program.source_spells(&["fastapi", "model_dump", "model_dump_json", "model_validate"])) => {
            }
            Schema::Fixed => self.change(key),
        }
    }

    /// Gives `field` the `argument` that keeps `name`, in a call of the library's `maker`, which is added if need be.
    pub(super) fn declare_with(
        &mut self,
        field: &FieldDeclaration<'a>,
        name: OutsideName,
        (home, maker): (&str, &str),
        argument: &str,
    ) {
        let means = argument.split_once('=').map_or(maker, |(keyword, _)| keyword);
        if !self.keep(name.clone(), means) {
            return;
        }
        if let Some(call) = field.call().filter(|_| field.callee() == maker) {
            return self.writer(field.module).add_arguments(&call.arguments, &[argument.into()]);
        }
        let Some(maker) = self.imported(field.module, home, maker) else { return self.change(name) };
        let mut writer = self.writer(field.module);
        let Some(default) = field.value else {
            return writer.insert(field.statement.end(), format!(" = {maker}({argument})"));
        };
        // The parentheses around a default are not part of its range, but of the statement's.
        let before =
            field.module.text()[..default.start().into()].trim_end_matches(|c: char| c == '(' || c.is_whitespace());
        writer.insert(TextSize::of(before), format!(" {maker}({argument}, default="));
        let gap = &field.module.text()[before.len()..];
        let blank = TextSize::of(&gap[..gap.len() - gap.trim_start_matches(' ').len()]);
        writer.replace(TextRange::at(TextSize::of(before), blank), String::new());
        writer.insert(field.statement.end(), ")".into());
    }

    /// The project's classes that share fields and settings with `class`.
    fn relatives(&self, class: Class<'a>) -> Vec<Class<'a>> {
        let heirs = self.program.lineage(class).into_iter();
        heirs.flat_map(|heir| self.program.ancestry(heir).classes.clone()).filter(|it| it.module.is_own()).collect()
    }

    fn is_configured(&self, class: Class<'a>, setting: &str) -> bool {
        self.relatives(class).iter().any(|it| it.module.text()[it.node.range].contains(setting))
    }

    /// Whether the project, tests apart, makes a call that `is_it` of one of `methods` on what may be a `class`.
    fn is_called(&self, class: Class<'a>, methods: &[&str], is_it: impl Fn(&ast::ExprCall) -> bool) -> bool {
        let (program, heirs) = (self.program, self.program.lineage(class));
        program.spelling_any(methods).into_iter().filter(|module| !module.is_test()).any(|module| {
            let calls = expressions(module).into_iter().filter_map(Expr::as_call_expr);
            let mut calls =
                calls.filter(|call| last_name(&call.func).is_some_and(|it| methods.contains(&it)) && is_it(call));
            calls.any(|call| {
                let receiver =
                    call.func.as_attribute_expr().map(|method| &*method.value).or(call.arguments.args.first());
                let may_be = |value: &Value<'a>| match value {
                    Value::Instance(class) => heirs.contains(class),
                    other => *other == Value::Unknown && call.func.is_attribute_expr(),
                };
                receiver.is_some_and(|it| program.values(module, it).items.iter().any(may_be))
            })
        })
    }

    /// An alias alone changes what the constructor takes, and not what a dump gives. So the calls of the constructor
    /// stay as they are, and the class is told to dump by alias.
    fn keep_pydantic_field(&mut self, class: Class<'a>, field: &FieldDeclaration<'a>) {
        let (key, dumps_by_alias) = (self.same_name("key"), self.is_configured(class, "serialize_by_alias"));
        if field.text().contains("alias") || self.is_configured(class, "alias_generator") {
            let is_by_name = |call: &ast::ExprCall| call.arguments.find_keyword("by_alias").is_none();
            let is_partly_named = field.keyword("alias").is_none()
                && !field.text().contains("(alias=")
                && !field.text().contains("validation_alias");
            return match is_partly_named
                || !dumps_by_alias && self.is_called(class, &["model_dump", "model_dump_json"], is_by_name)
            {
                true => self.change(key),
                false => self.stated("key", field.string("alias").unwrap_or(self.old)),
            };
        }
        let config = self.program.import(field.module, 0, "pydantic.config").and_then(|it| it.modules.first().copied());
        let is_supported = config.is_some_and(|it| it.text().contains("serialize_by_alias"));
        // A dump that is fed back in under the names of the fields would no longer fit.
        let is_computed =
            |value: Option<&Expr>| value.is_some_and(|it| !it.is_dict_expr() && !it.is_string_literal_expr());
        let is_fed_back = self.is_called(class, &["model_copy"], |call| {
            is_computed(call.arguments.find_keyword("update").map(|it| &it.value))
        }) || self.is_called(class, &["setattr"], |call| is_computed(call.arguments.args.get(1)));
        let by_name = |call: &ast::ExprCall| {
            call.arguments
                .find_keyword("by_alias")
                .is_some_and(|it| it.value.as_boolean_literal_expr().is_none_or(|it| !it.value))
        };
        let has_other_alias = !dumps_by_alias && self.is_configured(class, "alias=");
        if !is_supported
            || is_fed_back
            || has_other_alias
            || self.is_called(class, &["model_dump", "model_dump_json"], by_name)
        {
            return self.change(key);
        }
        self.declare_with(field, key, ("pydantic", "Field"), &format!("alias={}", quoted(field.module, self.old)));
        let is_kept = self.new.is_some() && !self.draft.may_change_outside_names();
        if let Some(bases) = class.node.arguments.as_ref().filter(|_| is_kept && !dumps_by_alias) {
            self.writer(class.module).add_arguments(bases, &["serialize_by_alias=True".into()]);
        }
    }

    /// An alias takes the place of the prefix too, and is then all that the constructor takes.
    fn keep_setting(&mut self, class: Class<'a>, field: &FieldDeclaration<'a>, census: &Census) {
        if !self.is_configured(class, "env_prefix") {
            return self.keep_pydantic_field(class, field);
        }
        if field.text().contains("alias") {
            return self.stated("environment variable", field.string("validation_alias").unwrap_or(self.old));
        }
        let mut prefixes = Vec::new();
        for holder in self.relatives(class) {
            for at in holder.module.occurrences("env_prefix", holder.node.range) {
                let value =
                    holder.module.ancestors(at).into_iter().find_map(|node| {
                        node.keyword().map(|it| &it.value).or(node.stmt_assign().map(|it| &*it.value))
                    });
                prefixes.push(value.and_then(string_value));
            }
        }
        prefixes.dedup();
        let is_exact = self.is_configured(class, "case_sensitive");
        let variable = |name: &str| {
            let joined = format!("{}{name}", prefixes.first().copied().flatten().unwrap_or_default());
            if is_exact { joined } else { joined.to_uppercase() }
        };
        let is_passed = census
            .sites
            .iter()
            .any(|site| site.role == Role::Keyword && census.binding.outside_sites.contains(&site.span));
        let name = self.name("environment variable", variable);
        if !matches!(prefixes[..], [Some(_)])
            || is_passed
            || self.is_called(class, &["model_dump", "model_dump_json"], |_| true)
        {
            return self.change(name);
        }
        self.declare_with(
            field,
            name,
            ("pydantic", "Field"),
            &format!("validation_alias={}", quoted(field.module, &variable(self.old))),
        );
    }
}
