//! Django and Jinja templates, as the tags that they hold.
//!
//! The two languages share their tokens, which MiniJinja's lexer reads, but not their grammars: any Django library can
//! add a tag with one of its own. So a tag stays a list of tokens, and those who ask look for the few shapes that bind
//! a name.

use std::ops::Range;

use minijinja::{
    machinery::{Token, tokenize},
    syntax::SyntaxConfig,
};
use regraft_plan::RelPath;

const EXTENSIONS: &[&str] = &["html", "htm", "jinja", "jinja2", "j2", "tmpl", "tpl", "mako", "xml", "txt"];

pub(crate) fn may_be_template(path: &RelPath) -> bool {
    EXTENSIONS.contains(&path.extension()) || path.parts().any(|part| part == "templates") && path.extension() != "py"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TemplateLexeme<'t> {
    Name(&'t str),
    /// What stands between the quotes.
    Text(&'t str),
    /// An operator, a bracket or a number.
    Mark(&'t str),
}

/// `{{ ... }}` or `{% ... %}`.
#[derive(Debug, Default)]
pub(crate) struct TemplateTag<'t> {
    /// The first word of `{% ... %}`, and empty for `{{ ... }}`.
    pub command: &'t str,
    /// What follows that word.
    pub lexemes: Vec<TemplateLexeme<'t>>,
    pub ranges: Vec<Range<usize>>,
}

pub(crate) struct PythonTemplate<'t> {
    pub tags: Vec<TemplateTag<'t>>,
    /// The offset from which the text could not be read.
    pub unread: usize,
}

impl<'t> PythonTemplate<'t> {
    pub fn of(text: &'t str) -> Self {
        let (mut tags, mut open, mut read) = (Vec::new(), TemplateTag::default(), 0);
        let mut wants_command = false;
        for token in tokenize(text, false, SyntaxConfig::default()) {
            let Ok((token, span)) = token else { return Self { tags, unread: read } };
            let range = span.start_offset as usize..span.end_offset as usize;
            let written = text.get(range.clone()).unwrap_or_default();
            let lexeme = match token {
                Token::TemplateData(_) | Token::VariableStart => None,
                Token::BlockStart => {
                    wants_command = true;
                    None
                }
                Token::VariableEnd | Token::BlockEnd => {
                    tags.push(std::mem::take(&mut open));
                    read = range.end;
                    None
                }
                Token::Ident(command) if wants_command => {
                    (open.command, wants_command) = (command, false);
                    None
                }
                Token::Ident(name) => Some(TemplateLexeme::Name(name)),
                Token::Str(_) | Token::String(_) => Some(TemplateLexeme::Text(written.trim_matches(['"', '\'']))),
                _ => Some(TemplateLexeme::Mark(written)),
            };
            if let Some(lexeme) = lexeme {
                open.lexemes.push(lexeme);
                open.ranges.push(range);
            }
        }
        Self { tags, unread: text.len() }
    }

    /// The tag and the lexeme that hold `offset`, by their indices.
    pub fn at(&self, offset: usize) -> Option<(usize, usize)> {
        let mut tags = self.tags.iter().enumerate();
        tags.find_map(|(index, tag)| Some((index, tag.ranges.iter().position(|range| range.contains(&offset))?)))
    }

    /// The tags before the one at `index` whose names are in view there, the nearest first.
    pub fn in_view(&self, index: usize) -> Vec<usize> {
        let mut open: Vec<usize> = Vec::new();
        for (at, tag) in self.tags[..index].iter().enumerate() {
            match tag.command.strip_prefix("end") {
                Some(ended @ ("for" | "with" | "macro" | "call" | "blocktrans" | "blocktranslate")) => {
                    open.truncate(open.iter().rposition(|it| self.tags[*it].command == ended).unwrap_or(open.len()));
                }
                None if !tag.command.is_empty() => open.push(at),
                _ => {}
            }
        }
        open.reverse();
        open
    }
}

impl<'t> TemplateTag<'t> {
    /// The names of `a.b().c`, which starts at `start`.
    pub fn path_from(&self, start: usize) -> Vec<&'t str> {
        let (mut path, mut at) = (Vec::new(), start);
        while let Some(TemplateLexeme::Name(step) | TemplateLexeme::Mark(step)) = self.lexemes.get(at) {
            path.push(*step);
            at += if self.lexemes[at + 1..].starts_with(&[TemplateLexeme::Mark("("), TemplateLexeme::Mark(")")]) {
                3
            } else {
                1
            };
            if self.lexemes.get(at) != Some(&TemplateLexeme::Mark(".")) {
                break;
            }
            at += 1;
        }
        path
    }

    /// The names that lead up to the member at `index`. Empty if it is taken from something else, or is no member.
    pub fn path_before(&self, index: usize) -> Vec<&'t str> {
        let (mut path, mut rest) = (Vec::new(), &self.lexemes[..index]);
        // Jinja reads `post["title"]` as it does `post.title`.
        let opens =
            |is_last: bool| if is_last && matches!(self.lexemes[index], TemplateLexeme::Text(_)) { "[" } else { "." };
        while let Some(before) = rest.strip_suffix(&[TemplateLexeme::Mark(opens(path.is_empty()))]) {
            let before = before.strip_suffix(&[TemplateLexeme::Mark("("), TemplateLexeme::Mark(")")]).unwrap_or(before);
            let (step, earlier) = match before.split_last() {
                Some((TemplateLexeme::Name(step), earlier)) => (step, earlier),
                Some((TemplateLexeme::Mark(step), earlier)) if step.parse::<usize>().is_ok() => (step, earlier),
                _ => return Vec::new(),
            };
            path.push(*step);
            rest = earlier;
        }
        path.reverse();
        path
    }

    pub fn follows(&self, index: usize, lexeme: TemplateLexeme) -> bool {
        index.checked_sub(1).is_some_and(|before| self.lexemes[before] == lexeme)
    }

    pub fn position(&self, lexeme: TemplateLexeme) -> Option<usize> {
        self.lexemes.iter().position(|it| *it == lexeme)
    }

    /// The route of `{% url "name" %}` or of `url_for("name")` that the lexeme at `index` belongs to, by its own index.
    pub fn route_of(&self, index: usize) -> Option<usize> {
        if self.command == "url" {
            return Some(0);
        }
        let call = self.lexemes[..index].iter().rposition(|it| *it == TemplateLexeme::Name("url_for"))?;
        let count = |mark| self.lexemes[call..index].iter().filter(|it| **it == TemplateLexeme::Mark(mark)).count();
        (count("(") == count(")") + 1).then_some(call + 2)
    }
}
