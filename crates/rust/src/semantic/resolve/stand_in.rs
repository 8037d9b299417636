//! Code that stands in for words which rust-analyzer does not see where they are.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ra_ap_syntax::{AstNode, SourceFile, SyntaxKind, SyntaxToken, T, ast};
use regraft_lsp::Snippet;
use regraft_plan::{RelPath, Result, Span};

use super::{Occurrence, Setting, Shape, link::PathLink, occurrence::example_body, view::ViewSplices};
use crate::{
    semantic::{Analysis, ModulePlacement},
    syntax::{Source, enclosing_call, is_quoted, range, token_range},
};

/// What a doctest sees, which the code of a `no_std` crate does not.
const PRELUDE: &str =
    "extern crate std; use std::{prelude::rust_2021::*, dbg, eprint, eprintln, format, print, println, vec};";

pub(super) struct StandIns<'a> {
    analysis: &'a Analysis,
    splices: ViewSplices,
    /// Code that uses a library from outside, by the library's root and name.
    clients: BTreeMap<(RelPath, String), Vec<Snippet>>,
    /// Expressions to put in place of a macro call.
    arguments: BTreeMap<Span, Vec<Snippet>>,
    added: BTreeSet<Span>,
}

impl<'a> StandIns<'a> {
    pub fn new(analysis: &'a Analysis, splices: ViewSplices) -> Self {
        Self { analysis, splices, clients: BTreeMap::new(), arguments: BTreeMap::new(), added: BTreeSet::new() }
    }

    /// Makes the word something that rust-analyzer reads just as rustc or rustdoc does. False if that cannot be done.
    pub fn exact(&mut self, question: &Occurrence) -> Result<bool> {
        let Occurrence { span, anchor, .. } = question;
        match &question.setting {
            Setting::DocLink { link, inner } => {
                self.splices.replace(anchor, link.comment(span, &self.analysis.word(span)?, *inner));
            }
            Setting::AttributePath(link) => {
                self.splices.replace(anchor, link.comment(span, &self.analysis.word(span)?, false));
            }
            Setting::Example(example) if self.added.insert(example.lines[0].clone()) => {
                return self.client(anchor, example_body(example, &self.analysis.snapshot.text(&span.path)?));
            }
            Setting::Code | Setting::Example(_) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// For a word that had no answer, reads what is around it as plain code. False if nothing is left to try.
    pub fn approximate(&mut self, question: &Occurrence) -> Result<bool> {
        let span = &question.span;
        let source = self.analysis.source(&question.anchor.path)?;
        match &question.setting {
            Setting::DocLink { link, .. } | Setting::AttributePath(link) => self.link_in_module(question, link),
            Setting::Code if self.analysis.module_at(span)?.is_none() => {
                let whole = Span::new(&span.path, 0..source.text.len());
                let mut file = Snippet::default();
                file.copy(whole.clone(), &source.text);
                Ok(!self.added.insert(whole) || self.client(span, file)?)
            }
            Setting::Code => {
                Ok(source.token_at(span.start).and_then(|it| self.argument(&source, &it, question)).is_some())
            }
            Setting::MacroBody => {
                let (before, after) = (&source.text[..span.start], &source.text[span.end..]);
                // A plain lower-case word may be a variable of the macro's own.
                let is_path = matches!(question.shape, Shape::Qualified | Shape::Macro)
                    || matches!(question.shape, Shape::Bare | Shape::Token)
                        && (after.starts_with(['(', ':']) || source.text[span.start..].starts_with(char::is_uppercase));
                let link = PathLink::in_code(before, after).filter(|_| is_path);
                link.map_or(Ok(false), |link| self.link_in_module(question, &link))
            }
            _ => Ok(false),
        }
    }

    pub fn finish(mut self) -> Result<ViewSplices> {
        for ((root, name), clients) in self.clients {
            // Only at the root does the crate's name reach every module, but there it must not hide an item.
            let is_taken = self.analysis.source(&root)?.definitions().iter().any(|it| it.names == [name.as_str()]);
            let alias = format!("extern crate self as {name};");
            let (at_root, in_client) = if is_taken { ("", &*alias) } else { (&*alias, "") };
            let mut added = Snippet::of(&format!("\n{at_root}\n"));
            for (number, client) in clients.into_iter().enumerate() {
                let macros = if client.text.contains("#[macro_use]") { "use crate::*;" } else { "" };
                added.push(&format!("mod regraft_client_{number} {{\n"));
                added.append(client);
                added.push(&format!("\n{PRELUDE} {in_client} {macros} }}\n"));
            }
            let end = self.analysis.snapshot.text(&root)?.len();
            self.splices.replace(&Span::new(&root, end..end), added);
        }
        for (call, arguments) in self.arguments {
            let mut block = Snippet::of("({");
            for argument in arguments {
                block.append(argument);
                block.push(";\n");
            }
            block.push("})");
            self.splices.replace(&call, block);
        }
        Ok(self.splices)
    }

    /// Adds `code` as a module of the package's library, which it knows by its crate name as another crate would.
    fn client(&mut self, anchor: &Span, mut code: Snippet) -> Result<bool> {
        let Some(package) = self.analysis.package_of(&anchor.path)? else { return Ok(false) };
        let Some(krate) = package.library().or(package.crates.first()).map(Arc::clone) else { return Ok(false) };
        let root = SourceFile::parse(&code.text, package.edition).syntax_node();
        let count = |kind| root.descendants_with_tokens().filter(|element| element.kind() == kind).count();
        if count(T!['{']) != count(T!['}']) {
            return Ok(false);
        }
        // No crate can load itself, and the failed item would hide the name.
        let own = format!("extern crate {};", krate.name);
        code.text = code.text.replace(&own, &format!("{:1$}", "use {};", own.len()));
        self.clients.entry((krate.root.clone(), krate.name.clone())).or_default().push(code);
        Ok(true)
    }

    fn link_in_module(&mut self, question: &Occurrence, link: &PathLink) -> Result<bool> {
        let Some(module) = self.analysis.module_at(&question.anchor)? else { return Ok(false) };
        let end = module.body.end - usize::from(module.placement == ModulePlacement::Inline);
        let mut item = link.comment(&question.span, &self.analysis.word(&question.span)?, false);
        item.push(&format!("struct RegraftLink{};\n", question.span.start));
        self.splices.replace(&Span::new(&module.file, end..end), item);
        Ok(true)
    }

    /// Takes a word out of a macro call that drops its arguments, or whose macro is unknown.
    fn argument(&mut self, source: &Source, token: &SyntaxToken, question: &Occurrence) -> Option<()> {
        let calls: Vec<_> = enclosing_call(token).collect();
        if is_quoted(token, "quote") || is_quoted(token, "stringify") {
            return None;
        }
        let outermost = calls.last()?;
        let whole = source.span(ast::MacroCall::cast(outermost.arguments.parent()?)?.syntax());
        let opened = source.opened();
        if source.opened_token_at(token_range(&outermost.name).start)?.kind() == SyntaxKind::WHITESPACE {
            if self.added.insert(whole.clone()) {
                let mut items = Snippet::default();
                items.copy(whole.clone(), opened.to_string().get(whole.range())?);
                self.splices.replace(&whole, items);
            }
            return Some(());
        }
        outermost.arguments.ancestors().nth(2).filter(|node| node.kind() == SyntaxKind::MACRO_EXPR)?;
        let piece = match question.shape {
            Shape::Key => return None,
            Shape::Capture => question.span.clone(),
            _ => {
                let is_separator = |it: &SyntaxToken| matches!(it.kind(), T![,] | T![;] | T![=]) && !is_operator(it);
                let tree = &calls[0].arguments;
                let marks = tree.children_with_tokens().filter_map(|it| it.into_token()).filter(is_separator);
                let (before, after): (Vec<_>, Vec<_>) =
                    marks.map(|it| token_range(&it)).partition(|it| it.start < question.span.start);
                let start = before.last().map_or(range(tree).start + 1, |mark| mark.end);
                let end = after.first().map_or(range(tree).end - 1, |mark| mark.start);
                let text = source.text.get(start..end)?.trim_start_matches([' ', '\t', '\r', '\n', '%', '?', '>']);
                Span::new(&source.path, end - text.len()..end)
            }
        };
        let mut argument = Snippet::default();
        argument.copy(piece.clone(), &source.text[piece.range()]);
        self.arguments.entry(Span::new(&source.path, outermost.range.clone())).or_default().push(argument);
        Some(())
    }
}

/// Whether this `=` is half of an operator such as `==` or `<=`, which a token tree leaves in pieces.
fn is_operator(token: &SyntaxToken) -> bool {
    let joins = |other: Option<SyntaxToken>, kinds: &[SyntaxKind]| other.is_some_and(|it| kinds.contains(&it.kind()));
    token.kind() == T![=]
        && (joins(token.next_token(), &[T![=]]) || joins(token.prev_token(), &[T![=], T![<], T![>], T![!], T![.]]))
}
