//! Tokens in files that hold no script and no template: stylesheets, pages and data.

use regraft_model::{Role, lists};
use regraft_plan::{RelPath, Span, Text};

use super::token::{JsToken, Key, Otherwise};
use crate::{
    knowledge::frameworks::UNPARSED_MODULES,
    semantic::owner::Owner,
    syntax::{
        component::closing_brace,
        stylesheet::{ClassUse, classes, is_css_module},
    },
};

impl Key {
    /// A class of the CSS module at `path`.
    pub fn class_in(path: &RelPath) -> Self {
        Self::Of(Owner::value(Span::new(path, 0..0)))
    }
}

/// `spans` are all in one file, whose text is `text`.
pub(super) fn tokens(text: &Text, spans: &[Span], name: &str) -> Vec<JsToken> {
    match spans.first().filter(|span| is_css_module(&span.path)) {
        Some(_) => in_css_module(text, spans),
        None => spans.iter().map(|span| in_other_file(text, span, name)).collect(),
    }
}

fn in_css_module(text: &Text, spans: &[Span]) -> Vec<JsToken> {
    let classes = classes(text);
    let token = |span: &Span| {
        let (mut token, key) = (JsToken::prose(span), Some(Key::class_in(&span.path)));
        let class = classes.iter().find(|(range, _)| range.contains(&span.start));
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_composed = before.rsplit([';', '{']).next().is_some_and(|it| it.trim_start().starts_with("composes"));
        match class.map(|(range, role)| (*range == span.range(), *role)) {
            Some((true, ClassUse::Selector)) => {
                (token.role, token.label) = (Role::Definition, key);
                // Sass builds `.card-title` from `.card { &-title {} }`.
                let block = after.split_once('{').and_then(|(_, rest)| rest.get(..closing_brace(rest)?));
                if block.is_some_and(|block| block.contains("&-") || block.contains("&_")) {
                    token.outside = Some("other classes are named after this one, with `&`".into());
                }
            }
            Some((true, ClassUse::Composed)) => (token.role, token.label) = (Role::Use, key),
            Some(_) => (token.role, token.otherwise) = (Role::Use, Otherwise::Other),
            None if (before.ends_with('.') || is_composed) && !after.starts_with('-') => {
                (token.role, token.otherwise) = (Role::String, Otherwise::Styling);
            }
            None => {}
        }
        token
    };
    spans.iter().map(token).collect()
}

fn in_other_file(text: &Text, span: &Span, name: &str) -> JsToken {
    let mut token = JsToken::prose(span);
    // A module's members are taken by its name, as in `<Widgets.Swatch />`.
    let before = text[..span.start].strip_suffix('.').and_then(|it| it.rsplit(|c: char| !c.is_alphanumeric()).next());
    let imports_name = || {
        let clauses = text.match_indices("import ").filter_map(|(at, _)| text[at..].split_once(" from"));
        let takes = |names: &str| {
            names.contains(name) || before.is_some_and(|module| names.ends_with(&format!("* as {module}")))
        };
        clauses.map(|(names, _)| names).filter(|names| !names.contains(['"', '\'', ';'])).any(takes)
    };
    match span.path.extension() {
        extension if (lists(UNPARSED_MODULES, extension) || lists("html htm", extension)) && imports_name() => {
            (token.role, token.otherwise) = (Role::String, Otherwise::Opaque("imported by a file that is not parsed"));
        }
        "html" | "htm" | "ejs" | "hbs" | "pug" | "njk" => {
            (token.role, token.otherwise) = (Role::String, Otherwise::Page)
        }
        "snap" | "json" | "yml" | "yaml" => token.role = Role::String,
        _ => {}
    }
    token
}
