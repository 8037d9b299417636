//! Longer names that a framework makes from a field's: `total__gt`, `owner_id`, `get_state_display`, `clean_seats`.

use std::ops::Range;

use regraft_model::{Binding, SiteClass};
use regraft_plan::{Result, Span};
use ruff_python_ast::Expr;
use ruff_text_size::TextRange;

use super::{super::CensusSurvey, Ruling, fields::FieldRules};
use crate::{
    knowledge::{Fact, Schema, Store},
    semantic::{
        entities::{Class, Function, Variable},
        frameworks::{FieldOwner, declared, is_migration},
        reference::SiteAccess,
    },
    syntax::{Module, Token, is_name_char, range_of},
};

/// An occurrence of some text inside a word.
pub(super) struct WordPart<'t> {
    pub range: Range<usize>,
    /// What the same step of a path has before it and after it. The steps of a word are parted by `__`.
    pub head: &'t str,
    pub tail: &'t str,
    /// Whether the word has other steps.
    pub is_in_path: bool,
}

impl<'t> WordPart<'t> {
    pub fn all(text: &'t str, needle: &'t str) -> impl Iterator<Item = Self> {
        text.match_indices(needle).map(move |(start, _)| {
            let (before, after) = (&text[..start], &text[start + needle.len()..]);
            let before = &before[before.trim_end_matches(is_name_char).len()..];
            let after = &after[..after.len() - after.trim_start_matches(is_name_char).len()];
            let head = before.rsplit_once("__").map_or(before, |(_, head)| head);
            let tail = after.split_once("__").map_or(after, |(tail, _)| tail);
            Self { range: start..start + needle.len(), head, tail, is_in_path: head != before || tail != after }
        })
    }

    /// The whole step.
    pub fn step(&self) -> Range<usize> {
        self.range.start - self.head.len()..self.range.end + self.tail.len()
    }

    pub fn is_whole_word(&self) -> bool {
        self.head.is_empty() && self.tail.is_empty() && !self.is_in_path
    }
}

impl<'a> CensusSurvey<'_, 'a> {
    /// The project's modules that hold `text` anywhere, old migrations apart.
    pub(super) fn modules_containing(&self, text: &str) -> Vec<&'a Module> {
        let paths = self.program.sources().iter().filter(|(_, source)| source.contains(text));
        paths.filter_map(|(path, _)| self.program.module(path).ok()).filter(|module| !is_migration(module)).collect()
    }

    /// The constructor of an attrs class takes the field `_limit` as `limit`.
    pub(super) fn add_private_keywords(&self, binding: &mut Binding) {
        let (program, keyword) = (self.program, self.family.name.trim_start_matches('_'));
        let is_attrs = |class: &Class<'a>| {
            let mut decorators =
                class.node.decorator_list.iter().map(|it| ruff_python_ast::helpers::map_callable(&it.expression));
            decorators.any(|it| program.qualified_name(class.module, it).is_some_and(|name| name.starts_with("attr")))
        };
        let is_taken = |member: &Variable<'a>| {
            declared(member).is_some_and(|it| it.keyword("alias").is_none() && it.keyword("init").is_none())
        };
        if keyword == self.family.name
            || !self.family.classes.iter().any(is_attrs)
            || !self.family.variables.iter().any(is_taken)
        {
            return;
        }
        for module in program.spelling_any(&[keyword]) {
            for at in module.occurrences(keyword, module.range()) {
                let Token::Keyword(call, _) = Token::at(module, at) else { continue };
                let evolved =
                    call.arguments.args.first().filter(|_| program.is(module, &call.func, Fact::ReplacesFields));
                let is_made = evolved.is_some() || program.values(module, &call.func).classes().next().is_some();
                let reach = program.attribute(module, evolved.unwrap_or(&call.func), &self.family.name);
                let unknown = || {
                    (evolved.is_some() && reach.gap.is_some())
                        .then(|| SiteClass::undecided("an untyped receiver", "the class of what is copied is unknown"))
                };
                let class = self
                    .reaches_family(&reach)
                    .then_some(SiteClass::Rule("the keyword of a private field"))
                    .or_else(unknown);
                if let Some((class, span)) = class.filter(|_| is_made).zip(module.span(at)) {
                    Ruling::from(class).add(span, binding);
                }
            }
        }
    }
}

impl<'a> FieldRules<'_, '_, 'a> {
    pub fn add_derived_sites(&self, binding: &mut Binding) -> Result<()> {
        let name = self.survey.family.name.as_str();
        for module in self.survey.modules_containing(name) {
            let Some(path) = &module.path else { continue };
            for part in WordPart::all(module.text(), name).filter(|part| !part.is_whole_word()) {
                if let Some(ruling) = self.on_part(module, range_of(&Span::new(path, part.step())), &part) {
                    ruling.add(Span::new(path, part.range), binding);
                }
            }
        }
        self.survey.program.snapshot.monitor().check()
    }

    /// Whether Django gives a row a member that is the field's name between `head` and `tail`.
    pub fn is_made_member(&self, head: &str, tail: &str) -> bool {
        let program = self.survey.program;
        let mut fields = self.survey.family.variables.iter().filter_map(declared);
        self.store == Some(Store::Django)
            && match (head, tail) {
                ("", "_id") => fields.any(|field| program.relates(&field) == Some(Fact::RelatesToOne)),
                ("get_", "_display") | ("get_next_by_" | "get_previous_by_", "") => true,
                _ => false,
            }
    }

    fn on_part(&self, module: &'a Module, step: TextRange, part: &WordPart) -> Option<Ruling> {
        if let Some(method) = Function::at(module, step) {
            return self.on_hook(method.class()?, part);
        }
        let is_step = part.head.is_empty() && part.tail.is_empty();
        if !(is_step && self.is_in_model || self.is_made_member(part.head, part.tail)) {
            return None;
        }
        let program = self.survey.program;
        match (self.owner(module, step), Token::at(module, step)) {
            (Some(FieldOwner::Serializer(class)), _) if program.class_member(class, &module.text()[step]).is_some() => {
                None
            }
            (Some(owner), _) => Some(self.by_owner(owner)),
            (None, Token::String(_) | Token::Fragment | Token::Keyword(..)) if part.is_in_path => {
                self.on_loose_path(module, part)
            }
            (None, _) if is_step => None,
            (None, _) => match program.reference(module, step).access {
                SiteAccess::Attribute(member) => self.on_made_member(module, &member.value, step),
                SiteAccess::Reflected(Some(object)) => self.on_made_member(module, object, step),
                _ => None,
            },
        }
    }

    /// A method that a form or a serializer calls for the field.
    fn on_hook(&self, class: Class<'a>, part: &WordPart) -> Option<Ruling> {
        let owner = match (self.survey.program.schema_of_lineage(class), part.head, part.tail) {
            (Some(Schema::DjangoForm), "clean_", "") | (Some(Schema::Wtforms), "filter_" | "validate_", "") => {
                FieldOwner::Class(class)
            }
            (Some(Schema::RestFramework), "validate_", "") => FieldOwner::Serializer(class),
            (Some(Schema::RestFramework), "get_", "") if self.is_member_of(class) && self.is_method_field() => {
                FieldOwner::Serializer(class)
            }
            (_, head, tail) if head == "get_" && self.is_made_member(head, tail) => FieldOwner::Class(class),
            _ => return None,
        };
        Some(self.by_owner(owner))
    }

    fn is_method_field(&self) -> bool {
        self.survey.family.variables.iter().filter_map(declared).any(|field| field.callee() == "SerializerMethodField")
    }

    /// A path such as `total__gt`, in no place that is known to take one.
    fn on_loose_path(&self, module: &'a Module, part: &WordPart) -> Option<Ruling> {
        let text = module.text();
        let before = text[..part.range.start].trim_end_matches(is_name_char);
        // A path in a URL's query or in a sentence is not the code's.
        let is_alone = before.ends_with(['"', '\'', '-', '}', '('])
            || text[part.range.end..].trim_start_matches(is_name_char).starts_with('=')
                && !before.ends_with(['?', '&']);
        let is_special = text[before.len()..].starts_with("__") && !before.ends_with('}');
        (is_alone && !is_special).then(|| self.by_owner(FieldOwner::Unknown))
    }

    /// `receiver.owner_id`, which is the family's if `receiver.owner` is.
    fn on_made_member(&self, module: &'a Module, receiver: &'a Expr, word: TextRange) -> Option<Ruling> {
        let (survey, written) = (self.survey, &module.text()[word]);
        let reach = survey.program.attribute(module, receiver, &survey.family.name);
        if survey.reaches_family(&reach) {
            return Some(SiteClass::Rule("a member that Django makes for the field").into());
        }
        let own = survey.program.attribute(module, receiver, written);
        (reach.gap.is_some() && own.variables.is_empty()).then(|| self.on_untyped_made_member(module, written).into())
    }

    pub fn on_untyped_made_member(&self, near: &Module, written: &str) -> SiteClass {
        let survey = self.survey;
        let has_rival = survey
            .program
            .classes_near(&[written])
            .iter()
            .any(|class| class.own_member(written).is_some() && !self.is_member_of(*class));
        match self.is_only_field() && !has_rival && !survey.library_defines(near, written) {
            true => SiteClass::Presumed("a member that Django makes for a field that no other model has"),
            false => SiteClass::undecided("an untyped receiver", format!("it is unknown whose `{written}` this is")),
        }
    }
}
