//! Adding the imports that rewritten sites need, and removing those that only they used.

use std::{collections::BTreeMap, ops::Range};

use regraft_code::transform::Obstacle;
use ruff_python_ast::{Alias, AnyNodeRef, Expr, Stmt, helpers::is_docstring_stmt, token::TokenKind};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{File, Outcome, require};
use crate::{
    names::Variable,
    syntax::{Binder, Import, ScopeId, Token, last_name},
};

#[derive(Default)]
pub(super) struct ImportChanges<'a> {
    changes: Vec<Change<'a>>,
    /// How many of them belong to sites that are rewritten.
    settled: usize,
}

#[derive(Clone, Copy)]
enum Change<'a> {
    /// `from module import name`, beside the import of `beside`, or else at the top.
    Add {
        module: &'static str,
        name: &'static str,
        beside: Option<&'a Binder>,
    },
    /// Remove it if no use is left.
    Release(&'a Binder),
    Remove(&'a Binder),
}

impl ImportChanges<'_> {
    pub fn conclude_site(&mut self, is_rewritten: bool) {
        if is_rewritten { self.settled = self.changes.len() } else { self.changes.truncate(self.settled) }
    }
}

/// What becomes of one import statement.
#[derive(Default)]
struct Revision {
    removed: Vec<TextRange>,
    /// Names by module.
    added: BTreeMap<&'static str, Vec<&'static str>>,
}

impl<'a> File<'_, 'a> {
    /// The import that binds the first name of `expression`.
    pub fn import_of(&self, expression: &Expr) -> Option<&'a Binder> {
        match expression {
            Expr::Attribute(attribute) => self.import_of(&attribute.value),
            Expr::Name(name) => self.program.variable(self.module, name)?.binders().find(|it| it.import().is_some()),
            _ => None,
        }
    }

    /// Says that the site no longer uses the import behind `expression`.
    pub fn release(&mut self, expression: &Expr) {
        self.imports.changes.extend(self.import_of(expression).map(Change::Release));
    }

    /// `module.name`, spelled in the way that `old`, which it replaces, spells another member of that module.
    pub fn sibling(&mut self, old: &Expr, module: &'static str, name: &'static str) -> Outcome<String> {
        let binder = self.import_of(old).filter(|binder| binder.scope == ScopeId::MODULE);
        if let Some((binder, place)) = binder.and_then(|binder| Some((binder, self.reached(&binder.name)?))) {
            return Err(Obstacle::at(place, format!("another file imports or patches this one's `{}`", binder.name)));
        }
        let is_patch = |at: &TextRange| {
            let mut calls = self.around(*at).filter_map(AnyNodeRef::expr_call);
            matches!(Token::at(self.module, *at), Token::String(_) | Token::Fragment)
                && calls
                    .next()
                    .is_some_and(|call| matches!(last_name(&call.func), Some("patch" | "object" | "setattr")))
        };
        if let Some(at) = binder.and_then(|it| self.module.occurrences(&it.name, self.module.range()).find(is_patch)) {
            return Err(self.blocked(at, "this may patch what it replaces"));
        }
        if let Expr::Attribute(attribute) = old {
            return Ok(format!("{}.{name}", self.text(&*attribute.value)));
        }
        self.import(old, module, name)?;
        self.release(old);
        Ok(name.into())
    }

    /// Makes `name` mean `module.name` in the place of `at`, importing it beside what `at` imports.
    pub fn import(&mut self, at: &Expr, module: &'static str, name: &'static str) -> Outcome<()> {
        let bound = self.program.lookup(self.module, at.into(), name);
        self.provide(bound, at.start(), module, name, self.import_of(at))
    }

    /// Makes the module's `name` mean `module.name` by the time that `offset` is reached.
    pub fn import_at_top_level(&mut self, module: &'static str, name: &'static str, offset: TextSize) -> Outcome<()> {
        let mut binders = self.module.outline.binders.iter();
        if let Some(inner) = binders.find(|binder| binder.name == name && binder.scope != ScopeId::MODULE) {
            return Err(self.blocked(inner.range, format!("`{name}` is already taken")));
        }
        self.provide(self.program.global(self.module, name), offset, module, name, None)
    }

    /// `bound` is what `name` means at `offset` now.
    fn provide(
        &mut self,
        bound: Option<Variable<'a>>,
        offset: TextSize,
        module: &'static str,
        name: &'static str,
        beside: Option<&'a Binder>,
    ) -> Outcome<()> {
        if let Some(variable) = bound {
            let is_it = |it: &Import| it.level == 0 && it.module == module && it.member.as_deref() == Some(name);
            let is_ready = |binder: &Binder| binder.range.end() < offset && self.is_unconditional(binder, beside);
            let is_usable = variable.module == self.module
                && variable.binders().all(|binder| binder.import().is_some_and(is_it))
                && variable.binders().any(is_ready);
            return if is_usable {
                Ok(())
            } else {
                Err(Obstacle::at(variable.span(), format!("`{name}` is already taken")))
            };
        }
        let scope = beside.map_or(ScopeId::MODULE, |binder| binder.scope);
        if let Some(binder) = self.module.outline.binders_of(scope, name).next() {
            return Err(self.blocked(binder.range, format!("`{name}` is already taken")));
        }
        if let Some(place) = self.reached(name) {
            return Err(Obstacle::at(
                place,
                format!("importing `{name}` here would change what it means in another file"),
            ));
        }
        self.add_import(module, name, beside)
    }

    /// Takes the name that `binder` imports from `module` instead.
    pub fn move_import(&mut self, binder: &'a Binder, module: &'static str, name: &'static str) -> Outcome<()> {
        self.imports.changes.push(Change::Remove(binder));
        self.add_import(module, name, Some(binder))
    }

    fn add_import(&mut self, module: &'static str, name: &'static str, beside: Option<&'a Binder>) -> Outcome<()> {
        if let Some(binder) = beside {
            let count = self.module.outline.binders_of(binder.scope, &binder.name).count();
            require(count == 1, "what it replaces is imported in several places")?;
            require(self.starts_line(binder.extent.start()), "its import does not have a line of its own")?;
        }
        self.imports.changes.push(Change::Add { module, name, beside });
        Ok(())
    }

    fn is_unconditional(&self, binder: &Binder, beside: Option<&Binder>) -> bool {
        let block = |binder: &Binder| self.around(binder.extent).find(|up| up.is_statement()).map(|up| up.range());
        block(binder).is_none_or(|block| beside.is_some_and(|it| block.contains_range(it.range)))
    }

    /// Turns the changes that rewritten sites asked for into edits.
    pub fn settle_imports(&mut self) {
        let mut revisions: BTreeMap<Option<TextSize>, Revision> = BTreeMap::new();
        let mut judged = Vec::new();
        for change in std::mem::take(&mut self.imports.changes) {
            match change {
                Change::Add { module, name, beside } => {
                    let revision = revisions.entry(beside.map(|binder| binder.extent.start())).or_default();
                    let names = revision.added.entry(module).or_default();
                    names.extend(Some(name).filter(|name| !names.contains(name)));
                    names.sort_unstable();
                }
                Change::Release(binder) | Change::Remove(binder) if !judged.contains(&binder.range) => {
                    judged.push(binder.range);
                    if matches!(change, Change::Remove(_)) || !self.is_still_needed(binder) {
                        revisions.entry(Some(binder.extent.start())).or_default().removed.push(binder.range);
                    }
                }
                _ => {}
            }
        }
        if revisions.is_empty() {
            return;
        }
        let statements = self.nodes().statements;
        let is_import = |statement: &&&Stmt| statement.is_import_stmt() || statement.is_import_from_stmt();
        let edits = revisions.iter().flat_map(|(start, revision)| {
            match statements.iter().filter(is_import).find(|statement| Some(statement.start()) == *start) {
                Some(statement) => self.revise(statement, revision),
                None => vec![self.import_at_top(&lines(&revision.added, "\n"))],
            }
        });
        let mut edits: Vec<(TextRange, String)> = edits.collect();
        edits.sort_by_key(|(range, _)| (range.start(), range.end()));
        let mut done = TextSize::default();
        for (range, text) in edits {
            // Two statements that go may both claim the blank lines between them.
            let range = TextRange::new(range.start().max(done), range.end().max(done));
            done = range.end();
            self.findings.support(self.span(range), &text);
        }
    }

    fn is_still_needed(&self, binder: &'a Binder) -> bool {
        let line = TextRange::new(binder.extent.start(), self.line_end(binder.extent.end()));
        let is_re_export = binder.import().is_some_and(|it| it.has_alias && it.member.as_ref() == Some(&binder.name));
        is_re_export
            || self.text(line).contains("noqa")
            || self.uses_of(binder).any(|range| !self.findings.replaces(&self.span(range)))
            || binder.scope == ScopeId::MODULE && self.reached(&binder.name).is_some()
    }

    /// The words that may use the name that `binder` binds: in code, `__all__`, doctests and quoted or commented types.
    pub fn uses_of(&self, binder: &'a Binder) -> impl Iterator<Item = TextRange> {
        self.module.occurrences(&binder.name, self.module.range()).filter(|range| {
            match Token::at(self.module, *range) {
                Token::Name(_) | Token::Forwarded(_) => true,
                Token::String(string) => {
                    let is_code = |value: &str| !value.contains(' ') || value.contains(['[', '|', '(']);
                    is_code(string.value.to_str())
                }
                Token::Docstring(string) => string.value.to_str().contains(">>>"),
                Token::Comment => {
                    self.text(TextRange::new(self.line_start(range.start()), range.start())).contains("type:")
                }
                _ => false,
            }
        })
    }

    fn revise(&self, statement: &Stmt, revision: &Revision) -> Vec<(TextRange, String)> {
        let (aliases, module) = match statement {
            Stmt::ImportFrom(import) => (&import.names[..], import.module.as_deref()),
            Stmt::Import(import) => (&import.names[..], None),
            _ => return Vec::new(),
        };
        let goes = |alias: &Alias| revision.removed.iter().any(|name| alias.range.contains_range(*name));
        let separator = format!("\n{}", self.indentation(statement.start()));
        let mut added = revision.added.clone();
        if aliases.iter().all(goes) {
            return vec![match added.is_empty() {
                true => self.remove_statement(statement),
                false => (statement.range(), self.comments_of(statement, &separator) + &lines(&added, &separator)),
            }];
        }
        let mut edits = Vec::new();
        let mut start = 0;
        for run in aliases.chunk_by(|a, b| goes(a) == goes(b)) {
            if goes(&run[0]) {
                edits.extend(self.remove_aliases(statement, aliases, start..start + run.len()));
            }
            start += run.len();
        }
        let kept: Vec<&Alias> = aliases.iter().filter(|alias| !goes(alias)).collect();
        let joining = module.and_then(|module| added.remove(module)).unwrap_or_default();
        edits.extend(joining.into_iter().filter_map(|name| self.insert_alias(statement, &kept, name)));
        if !added.is_empty() {
            edits.push((TextRange::empty(statement.start()), lines(&added, &separator) + &separator));
        }
        edits
    }

    fn insert_alias(&self, statement: &Stmt, kept: &[&Alias], name: &str) -> Option<(TextRange, String)> {
        let is_enclosed = self.text(statement).ends_with(')');
        let gap = |alias: &Alias| match self.starts_line(alias.start()) && is_enclosed {
            true => format!(",\n{}", self.indentation(alias.start())),
            false => ", ".into(),
        };
        Some(match kept.iter().find(|alias| alias.name.as_str() > name) {
            Some(next) => (TextRange::empty(next.start()), format!("{name}{}", gap(next))),
            None => kept.last().map(|last| (TextRange::empty(last.end()), format!("{}{name}", gap(last))))?,
        })
    }

    /// Removes the aliases at `run`, which are not all of them.
    fn remove_aliases(&self, statement: &Stmt, aliases: &[Alias], run: Range<usize>) -> Vec<(TextRange, String)> {
        let gone = aliases[run.start].range.cover(aliases[run.end - 1].range);
        let with_previous = run.start.checked_sub(1).map(|at| gone.cover_offset(aliases[at].end()));
        let with_next = aliases.get(run.end).map(|next| gone.cover_offset(next.start()));
        let in_line = with_next.filter(|range| !self.text(*range).contains('\n'));
        let range = in_line.or(with_previous).or(with_next).unwrap_or(gone);
        if !self.has_comment(statement.range()) {
            return vec![(range, String::new())];
        }
        // Comments lie within parentheses, where a comma may trail.
        let each = aliases[run].iter().map(|alias| {
            let rest = self.text(TextRange::new(alias.end(), self.line_end(alias.end())));
            let after = rest.trim_start().strip_prefix(',').unwrap_or(rest).trim_start();
            match after.is_empty() && self.starts_line(alias.start()) {
                true => TextRange::new(self.line_start(alias.start()), self.next_line(alias.end())),
                false => TextRange::new(alias.start(), self.line_end(alias.end()) - TextSize::of(after)),
            }
        });
        each.map(|range| (range, String::new())).collect()
    }

    fn remove_statement(&self, statement: &Stmt) -> (TextRange, String) {
        let rest = self.text(TextRange::new(statement.end(), self.line_end(statement.end()))).trim_start();
        let comments = self.comments_of(statement, &format!("\n{}", self.indentation(statement.start())));
        if !self.starts_line(statement.start()) || rest.starts_with(';') || self.may_empty_block(statement) {
            return (statement.range(), comments + "pass");
        }
        if !rest.is_empty() || !comments.is_empty() {
            return (TextRange::new(statement.start(), self.line_end(statement.end()) - TextSize::of(rest)), comments);
        }
        let (start, end) = (self.line_start(statement.start()), self.next_line(statement.end()));
        let (before, after) = (self.text(TextRange::up_to(start)), &self.module.text()[end.to_usize()..]);
        let blank_after = TextSize::of(after) - TextSize::of(after.trim_start_matches(['\r', '\n']));
        let range = match before.trim_end_matches(['\r', '\n']) {
            "" => TextRange::new(start, end + blank_after),
            code if blank_after > TextSize::default() => TextRange::new(self.next_line(TextSize::of(code)), end),
            _ => TextRange::new(start, end),
        };
        (range, String::new())
    }

    /// Whether it opens a block that has nothing but imports, all of which may go.
    fn may_empty_block(&self, statement: &Stmt) -> bool {
        let before = self.tokens(TextRange::up_to(statement.start())).iter().rfind(|it| !it.kind().is_trivia());
        let after = self.tokens(TextRange::new(statement.end(), self.module.range().end()));
        let mut after = after.iter().map(|token| token.kind()).filter(|kind| !kind.is_trivia()).skip(1);
        before.is_some_and(|token| token.kind() == TokenKind::Indent)
            && after.next().is_none_or(|kind| matches!(kind, TokenKind::Dedent | TokenKind::From | TokenKind::Import))
    }

    /// The comments inside `statement`, each followed by `separator`.
    fn comments_of(&self, statement: &Stmt, separator: &str) -> String {
        let comments = self.tokens(statement.range()).iter().filter(|token| token.kind().is_comment());
        comments.map(|comment| format!("{}{separator}", self.text(comment.range()))).collect()
    }

    /// After the docstring and the imports that open the file, or else after the comments that do.
    fn import_at_top(&self, lines: &str) -> (TextRange, String) {
        let opens = |it: &&Stmt| it.is_import_stmt() || it.is_import_from_stmt() || is_docstring_stmt(it);
        let (offset, text) = match self.module.body().iter().take_while(opens).last() {
            Some(last) if is_docstring_stmt(last) => (self.next_line(last.end()), format!("\n{lines}\n")),
            Some(last) => (self.next_line(last.end()), format!("{lines}\n")),
            None => {
                let first = self.module.body().first().map(Ranged::start).unwrap_or_default();
                (self.line_start(first), format!("{lines}\n\n\n"))
            }
        };
        (TextRange::empty(offset), text)
    }
}

fn lines(names: &BTreeMap<&str, Vec<&str>>, separator: &str) -> String {
    let line = |(module, names): (&&str, &Vec<&str>)| format!("from {module} import {}", names.join(", "));
    names.iter().map(line).collect::<Vec<_>>().join(separator)
}
