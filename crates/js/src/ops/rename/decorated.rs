//! The tables, columns and GraphQL names that a decorator or a base class makes of a definition's name.

use heck::ToSnakeCase;
use oxc_ast::{
    AstKind,
    ast::{CallExpression, Class, Decorator, Expression},
};
use oxc_span::GetSpan;
use regraft_model::lists;
use regraft_plan::{Draft, OutsideName, Span};

use crate::{
    knowledge::{JsBehaviour, JsQualifiedName, wire::DESCRIBING},
    semantic::project::JsProject,
    syntax::{Parsed, is_source, tree::key_of},
};

/// Keeps or lists the outside names of the class or the member at `span`. Says whether they settle its key in JSON.
pub(super) fn account(project: &JsProject, parsed: &Parsed, span: &Span, new: &str, draft: &mut Draft) -> bool {
    let item = parsed.parent(parsed.node_at(span).id()).kind();
    let decorators = match item {
        AstKind::Class(it) => &it.decorators,
        AstKind::MethodDefinition(it) => &it.decorators,
        AstKind::PropertyDefinition(it) => &it.decorators,
        _ => return false,
    };
    let old = &parsed.program.source_text[span.range()];
    let mut keeper = JsNameKeeper { project, parsed, decorators, span, old, new, draft };
    if let AstKind::Class(class) = item {
        keeper.base(class);
    }
    let (mut is_exposed, mut is_described) = (false, false);
    for decorator in decorators {
        let Some(name) = project.decorator_name(parsed, decorator) else { continue };
        is_described |= item.as_property_definition().is_some() && lists(DESCRIBING, &name.module);
        is_exposed |= name.module == "class-transformer" && name.has(JsBehaviour::NamesField);
        keeper.decorator(&name, call_of(decorator), item.as_method_definition().is_some());
    }
    if is_described && !is_exposed {
        keeper.change("JSON key");
    }
    is_exposed || is_described
}

struct JsNameKeeper<'k, 'a, 'd> {
    project: &'k JsProject,
    parsed: &'k Parsed<'a>,
    decorators: &'k [Decorator<'a>],
    span: &'k Span,
    old: &'k str,
    new: &'k str,
    draft: &'k mut Draft<'d>,
}

impl JsNameKeeper<'_, '_, '_> {
    /// A model of Sequelize gets its options in a call of `init`, somewhere in its file.
    fn base(&mut self, class: &Class) {
        let base = class.heritage.as_ref().and_then(|it| self.project.name_at(self.parsed, it.expression.node_id()));
        for behaviour in base.iter().flat_map(JsQualifiedName::behaviours) {
            if let JsBehaviour::StoresName(option) = behaviour
                && !self.parsed.program.source_text.contains(option)
            {
                self.change_unless_given(option);
            }
        }
    }

    fn decorator(&mut self, name: &JsQualifiedName, call: Option<&CallExpression>, is_on_method: bool) {
        let names_first =
            call.and_then(|it| it.arguments.first()?.as_expression()).is_some_and(|it| it.is_string_literal());
        let is_named = call.is_some_and(|call| self.has_option(call, "fieldName name"));
        let is_one_word = !self.old.contains(char::is_uppercase);
        for behaviour in name.behaviours() {
            match (behaviour, call) {
                (JsBehaviour::StoresName(""), _) => self.change("stored name"),
                (JsBehaviour::StoresName(options), _) => {
                    let mut calls = self.decorators.iter().filter_map(call_of);
                    if !calls.any(|call| self.has_option(call, options)) {
                        self.change_unless_given(options);
                    }
                }
                _ if is_named => {}
                (JsBehaviour::NamesField, _) if is_on_method && names_first => {}
                // The libraries disagree on how a resolver that states no type takes a name.
                (JsBehaviour::NamesField, Some(call)) if is_on_method && call.arguments.is_empty() => {
                    self.change("JSON key")
                }
                (JsBehaviour::NamesField, Some(call)) => self.keep_by_option("JSON key", call),
                (JsBehaviour::NamesColumn { is_snake_by_default }, Some(call)) => {
                    match is_one_word || !is_snake_by_default && !self.has_naming_strategy() {
                        true => self.keep_by_option("column", call),
                        false => self.change_unless_given("name"),
                    }
                }
                (JsBehaviour::NamesType | JsBehaviour::NamesTable, _) if names_first => {}
                (JsBehaviour::NamesType, Some(call)) => self.keep_by_argument("type name", self.old, call),
                (JsBehaviour::NamesTable, Some(call)) => match self.is_plain_words() && !self.has_naming_strategy() {
                    true => self.keep_by_argument("table", &self.old.to_snake_case(), call),
                    false => self.change_unless_given("name"),
                },
                _ => {}
            }
        }
    }

    /// Whether the old name has no digit and no run of capitals, on which libraries differ when they change its case.
    fn is_plain_words(&self) -> bool {
        let mut words = self.old.split(|c: char| c.is_ascii_uppercase()).skip(1);
        words.all(|word| !word.is_empty()) && self.old.chars().all(|c| c.is_ascii_alphabetic())
    }

    fn has_naming_strategy(&self) -> bool {
        !self.project.snapshot.containing_any(&["amingStrategy"], is_source).is_ok_and(|files| files.is_empty())
    }

    fn has_option(&self, call: &CallExpression, options: &str) -> bool {
        let objects = call.arguments.iter().filter_map(|it| self.parsed.kind(it.node_id()).as_object_expression());
        let mut keys = objects.flat_map(|it| &it.properties).filter_map(|it| key_of(&it.as_property()?.key));
        keys.any(|(key, _)| lists(options, key))
    }

    fn change(&mut self, kind: &str) {
        self.draft.change_outside_name(OutsideName::new(self.span, kind, self.old).becoming(self.new));
    }

    fn change_unless_given(&mut self, options: &str) {
        let options = options.replace(' ', "` or `");
        let kind = format!("stored name (no option `{options}` states it) made from");
        self.draft.change_outside_name(OutsideName::new(self.span, kind, self.old));
    }

    fn keep_by_option(&mut self, kind: &str, call: &CallExpression) {
        let option = format!("name: {}", self.quoted(self.old));
        let last = call.arguments.last();
        let (offset, text) = match last.and_then(|it| self.parsed.kind(it.node_id()).as_object_expression()) {
            Some(options) => match options.properties.first() {
                Some(first) => (first.span().start, format!("{option}, ")),
                None => (options.span.start + 1, format!(" {option} ")),
            },
            None => match last {
                Some(last) => (last.span().end, format!(", {{ {option} }}")),
                None => (call.span.end - 1, format!("{{ {option} }}")),
            },
        };
        if self.draft.keep_outside_name(OutsideName::new(self.span, kind, self.old).becoming(self.new), "name:") {
            self.draft.insert(&self.span.path, offset as usize, text);
        }
    }

    fn keep_by_argument(&mut self, kind: &str, name: &str, call: &CallExpression) {
        let literal = self.quoted(name);
        let (offset, text) = match call.arguments.first() {
            None => (call.span.end - 1, literal.clone()),
            Some(first) if first.as_expression().is_some_and(|it| matches!(it, Expression::ObjectExpression(_))) => {
                (first.span().start, format!("{literal}, "))
            }
            // Anything else may be the name, or options that lack it.
            Some(_) => return self.change(kind),
        };
        if self.draft.keep_outside_name(OutsideName::new(self.span, kind, name), &literal) {
            self.draft.insert(&self.span.path, offset as usize, text);
        }
    }

    fn quoted(&self, text: &str) -> String {
        let source = self.parsed.program.source_text;
        let quote = if source.matches('\'').count() > source.matches('"').count() { '\'' } else { '"' };
        format!("{quote}{text}{quote}")
    }
}

fn call_of<'d, 'a>(decorator: &'d Decorator<'a>) -> Option<&'d CallExpression<'a>> {
    match &decorator.expression {
        Expression::CallExpression(call) => Some(call),
        _ => None,
    }
}
