//! Adding an argument to a call, an entry to a mapping, or a statement to a class.

use regraft_plan::{Basis, Draft, lines};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::{
    semantic::entities::Class,
    syntax::{Module, is_docstring},
};

/// Writes into one file, giving `why` as the reason for each edit.
pub(crate) struct DeclarationWriter<'w, 'd> {
    pub module: &'w Module,
    pub draft: &'w mut Draft<'d>,
    pub why: &'static str,
}

/// `text` as a string, in the quotes that the file prefers.
pub(crate) fn quoted(module: &Module, text: &str) -> String {
    let count = |quote| module.text().matches(quote).count();
    if count('\'') > count('"') { format!("'{text}'") } else { format!("\"{text}\"") }
}

impl DeclarationWriter<'_, '_> {
    pub fn replace(&mut self, range: TextRange, text: String) {
        if let Some(span) = self.module.span(range) {
            self.draft.replace_because(&span, text, Basis::Rule, Some(self.why.into()));
        }
    }

    pub fn insert(&mut self, at: TextSize, text: String) {
        self.replace(TextRange::empty(at), text);
    }

    /// Puts `entry` into a list before the entry that starts at `next`, on a line of its own if that has one.
    pub fn add_before(&mut self, next: TextSize, entry: &str) {
        let lead = lines::before(self.module.text(), next.into());
        self.insert(next, if lead.trim().is_empty() { format!("{entry},\n{lead}") } else { format!("{entry}, ") });
    }

    pub fn add_first_argument(&mut self, call: &ast::ExprCall, argument: &str) {
        let inside = call.arguments.l_paren_range().end();
        let rest = &self.module.text()[inside.into()..];
        match call.arguments.is_empty() {
            true => self.insert(inside, argument.into()),
            false => self.add_before(inside + TextSize::of(&rest[..rest.len() - rest.trim_start().len()]), argument),
        }
    }

    /// Adds `entries` after the positional arguments of a call or the bases of a class.
    pub fn add_arguments(&mut self, arguments: &ast::Arguments, entries: &[String]) {
        let Some(last) = arguments.args.last().filter(|_| arguments.keywords.is_empty()) else {
            return match arguments.keywords.first() {
                Some(first) => entries.iter().for_each(|entry| self.add_before(first.start(), entry)),
                None => self.insert(arguments.l_paren_range().end(), entries.join(", ")),
            };
        };
        // After any parentheses of the argument's own, and before a trailing comma.
        let tail = &self.module.text()[TextRange::new(last.end(), arguments.r_paren_range().start())];
        let closed = tail.split([',', '#']).next().and_then(|it| it.rfind(')')).map_or(0, |at| at + 1);
        self.insert(last.end() + TextSize::of(&tail[..closed]), entries.iter().flat_map(|it| [", ", it]).collect());
    }

    /// The same for a decorator, which may not be a call yet.
    pub fn add_to_decorator(&mut self, decorator: &Expr, entries: &[String]) {
        match decorator {
            Expr::Call(call) => self.add_arguments(&call.arguments, entries),
            bare => self.insert(bare.end(), format!("({})", entries.join(", "))),
        }
    }

    pub fn add_entry(&mut self, mapping: &ast::ExprDict, entry: &str) {
        match mapping.items.first().and_then(|item| item.key.as_ref()) {
            Some(first) => self.add_before(first.start(), entry),
            None => self.insert(
                mapping.start() + TextSize::of('{'),
                format!("{entry}{}", if mapping.is_empty() { "" } else { ", " }),
            ),
        }
    }

    /// Adds a line to a class, before all but its docstring.
    pub fn open_class_with(&mut self, class: Class, line: &str) {
        let Some(first) = class.node.body.iter().find(|statement| !is_docstring(statement)) else {
            return self.end_class_with(class, &[line]);
        };
        let (indent, _) = self.indents(class);
        self.insert(first.start(), format!("{line}\n{indent}"));
    }

    /// Adds lines to the end of a class. A tab at the start of one stands for a level of indentation.
    pub fn end_class_with(&mut self, class: Class, added: &[&str]) {
        let (text, (indent, level)) = (self.module.text(), self.indents(class));
        let line = |line: &&str| {
            if line.is_empty() { "\n".into() } else { format!("{indent}{}\n", line.replace('\t', &level)) }
        };
        let end = lines::next(text, class.node.end().into());
        let lead = if text[..end].ends_with('\n') { "" } else { "\n" };
        self.insert(
            TextSize::of(&text[..end]),
            added.iter().map(line).fold(lead.to_owned(), |all, line: String| all + &line),
        );
    }

    /// The indentation of the class's body, and of one level. A body on the line of `class` gets a line of its own.
    fn indents(&mut self, class: Class) -> (String, String) {
        let (text, first) = (self.module.text(), class.node.body.first().map_or(class.node.end(), Ranged::start));
        let (outer, lead) = (lines::indent(text, class.node.name.start().into()), lines::before(text, first.into()));
        if lead.trim().is_empty() {
            return (lead.into(), lead.strip_prefix(outer).unwrap_or(lead).into());
        }
        let gap = TextRange::new(first - TextSize::of(&lead[lead.trim_end().len()..]), first);
        self.replace(gap, format!("\n{outer}    "));
        (format!("{outer}    "), "    ".into())
    }
}
