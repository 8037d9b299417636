//! The keys and the posted names under which serializers, forms and views show a model's member.

use regraft_model::is_test_path;
use regraft_plan::{OutsideName, Span};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::PythonNameKeeper;
use crate::{
    edit::quoted,
    knowledge::Fact,
    semantic::{
        entities::{Class, Function, Variable},
        frameworks::{Exposure, FieldDeclaration, FieldListing, declared},
    },
    syntax::{Module, Nodes, string_value},
};

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    /// Gives whether a form or a serializer has the member.
    pub(super) fn keep_exposures(&mut self, member: &Variable<'a>) -> bool {
        let program = self.program;
        let is_key = declared(member).is_some_and(|field| program.relates(&field) == Some(Fact::RelatesToOne));
        let mut is_shown = false;
        for ending in [""].into_iter().chain(is_key.then_some("_id")) {
            let exposures = program.exposures(member, &format!("{}{ending}", self.old));
            for exposure in &exposures {
                let inherits = |form| {
                    program.ancestry(form).classes[1..].iter().any(|base| exposures.contains(&Exposure::Form(*base)))
                };
                match *exposure {
                    Exposure::Serializer(class, listing) => self.keep_key(class, listing, ending),
                    Exposure::Form(form) => self.keep_posted_name(form, !inherits(form)),
                    Exposure::Lookup(view) => self.keep_url_variable(view),
                    Exposure::Fixed(_, kind) => self.change(self.name(kind, |name| format!("{name}{ending}"))),
                }
                is_shown |= matches!(exposure, Exposure::Serializer(..) | Exposure::Form(_));
            }
        }
        let is_sent = |&(module, call): &(&'a Module, &'a ast::ExprCall)| {
            let body =
                Function::around(module, call.range()).map(|function| Nodes::of(&function.node.body).expressions);
            body.into_iter()
                .flatten()
                .filter_map(Expr::as_call_expr)
                .any(|it| program.is(module, &it.func, Fact::Sends))
        };
        if program.projections(member).iter().any(is_sent) {
            self.change(self.same_name("key"));
        }
        is_shown
    }

    fn keep_url_variable(&mut self, view: Class<'a>) {
        if self.program.option(view, "lookup_url_kwarg").is_none()
            && self.keep(self.same_name("variable of a URL"), "lookup_url_kwarg")
        {
            let line = format!("lookup_url_kwarg = {}", quoted(view.module, self.old));
            self.writer(view.module).open_class_with(view, &line);
        }
    }

    fn keep_key(&mut self, serializer: Class<'a>, listing: FieldListing, ending: &str) {
        let program = self.program;
        let (key, source) = (format!("{}{ending}", self.old), format!("{}{ending}", self.new.unwrap_or_default()));
        let name = self.name("key", |name| format!("{name}{ending}"));
        let own = program
            .class_member(serializer, &key)
            .filter(|it| program.is_schema_field(it))
            .and_then(|it| declared(&it));
        if own.is_some_and(|it| it.keyword("source").is_some() || it.callee() == "SerializerMethodField") {
            return;
        }
        let extras = program.option(serializer, "extra_kwargs").map(|(it, value)| (it.module, value.as_dict_expr()));
        let entry = extras.and_then(|(_, dict)| value_of(dict?, &key));
        if own.is_none() && entry.and_then(Expr::as_dict_expr).is_some_and(|it| value_of(it, "source").is_some()) {
            return;
        }
        let is_editable =
            own.is_some() || extras.is_none_or(|(_, dict)| dict.is_some()) && entry.is_none_or(Expr::is_dict_expr);
        let list = match listing {
            FieldListing::Named => Some(None),
            FieldListing::Implied => self.written_out(serializer).map(Some),
            FieldListing::Computed => None,
        };
        let (Some(list), Some(meta), true) = (list, program.meta(serializer), is_editable) else {
            return self.change(name);
        };
        if !self.keep(name, "source") {
            return;
        }
        if let Some((old, text)) = list {
            self.writer(old.module).replace(old.statement, text);
        }
        let module = extras.map_or(meta.module, |(module, _)| module);
        let pair = format!("{}: {}", quoted(module, "source"), quoted(module, &source));
        let item = format!("{}: {{{pair}}}", quoted(module, &key));
        match (own, extras, entry) {
            (Some(field), ..) => self.add_keywords(&field, &[("source", &source)]),
            (_, _, Some(Expr::Dict(options))) => self.writer(module).add_entry(options, &pair),
            (_, Some((_, Some(dict))), _) => self.writer(module).add_entry(dict, &item),
            _ => self.writer(module).end_class_with(meta, &[&format!("extra_kwargs = {{{item}}}")]),
        }
    }

    /// The `fields = "__all__"` or the `exclude` of a serializer, and the list of its keys that takes its place.
    fn written_out(&mut self, serializer: Class<'a>) -> Option<(FieldDeclaration<'a>, String)> {
        let program = self.program;
        let (setting, value) =
            program.option(serializer, "fields").or_else(|| program.option(serializer, "exclude"))?;
        let left_out = program.listed_strings(setting.module, value)?;
        let names = program.all_serialized_fields(serializer, program.model_of(serializer)?)?;
        let keys: Vec<String> = names
            .into_iter()
            .filter(|name| !left_out.contains(name))
            .map(|name| quoted(setting.module, name))
            .collect();
        let (old, text) = (declared(&setting)?, format!("fields = [{}]", keys.join(", ")));
        (*self.written_lists.entry(old.module.span(old.statement)?).or_insert_with(|| text.clone()) == text)
            .then_some((old, text))
    }

    /// A form asks `add_prefix` for the name under which each field is posted. `is_first` is false if a base does so.
    pub(super) fn keep_posted_name(&mut self, form: Class<'a>, is_first: bool) {
        let (program, name) = (self.program, self.same_name("posted name"));
        let method = program
            .class_member(form, "add_prefix")
            .filter(|it| it.module.is_own())
            .and_then(|it| Function::bound_to(&it).next());
        let table = method.and_then(|it| {
            Nodes::of(&it.node.body).expressions.into_iter().find_map(|it| it.as_attribute_expr()?.value.as_dict_expr())
        });
        let sends_errors = |text: &str| {
            text.lines().any(|it| {
                it.contains(".errors")
                    && ["JsonResponse(", "as_json", "get_json_data"].iter().any(|way| it.contains(way))
            })
        };
        if method.is_some() && table.is_none()
            || program.sources().iter().any(|(path, text)| !is_test_path(path) && sends_errors(text))
        {
            return self.change(name);
        }
        let module = method.map_or(form.module, |method| method.module);
        let (old, new) = (quoted(module, self.old), quoted(module, self.new.unwrap_or_default()));
        let key = table.and_then(|it| it.iter_keys().flatten().find(|key| string_value(key) == Some(self.old)));
        if let Some(key) = key.filter(|_| self.new.is_some()) {
            let word = TextRange::new(key.start() + TextSize::new(1), key.end() - TextSize::new(1));
            let new = self.new.unwrap_or_default().to_owned();
            return self.writer(module).replace(word, new);
        }
        if !self.keep(name, "add_prefix") {
            return;
        }
        let own =
            program.class_member(form, self.old).filter(|it| program.is_schema_field(it)).and_then(|it| declared(&it));
        if let Some(field) = own.filter(|field| field.keyword("label").is_none()) {
            self.add_keywords(&field, &[("label", &capitalised(&self.old.replace('_', " ").to_lowercase()))]);
        }
        let body = format!("\treturn super().add_prefix({{{new}: {old}}}.get(field_name, field_name))");
        match table {
            Some(table) => self.writer(module).add_entry(table, &format!("{new}: {old}")),
            None if is_first => {
                self.writer(module).end_class_with(form, &["", "def add_prefix(self, field_name):", &body])
            }
            None => {}
        }
    }

    /// For a name that a loop takes both as a member's and as a key of data.
    pub(super) fn give_up_key(&mut self, at: &Span) {
        self.change(self.new.into_iter().fold(OutsideName::new(at, "key", self.old), OutsideName::becoming));
    }
}

fn value_of<'a>(mapping: &'a ast::ExprDict, key: &str) -> Option<&'a Expr> {
    mapping.items.iter().find(|item| item.key.as_ref().and_then(string_value) == Some(key)).map(|item| &item.value)
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
