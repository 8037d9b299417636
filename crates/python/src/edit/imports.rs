//! Gathering the changes to one file's imports, so that each statement is edited once.

use std::{cell::LazyCell, ops::Range};

use regraft_model::relocate::{ImportOrder, Imported, List};
use regraft_plan::{Draft, RelPath, Result, lines, pattern};
use ruff_python_ast::{Expr, ExprName, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::exports;
use crate::{
    semantic::{address::address, program::Program, reads},
    syntax::{
        ImportEntry, ImportSource, Module, ScopeId, all_imports, comments, entries, expressions, is_import, root,
        suites, types_block,
    },
};

/// Keeps a linter from removing an import whose name no code reads.
pub(super) const UNREAD: &str = "  # noqa: F401";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImportSpot {
    /// Among the imports that open the file.
    Top,
    /// Under `if TYPE_CHECKING:`.
    Types,
    /// Among the imports around this statement.
    Beside(TextRange),
    /// At the start of the block whose first statement this is.
    Opening(TextRange),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Addition {
    pub entry: ImportEntry,
    pub spot: ImportSpot,
    /// The entry that it stands in for.
    pub replaces: Option<TextRange>,
}

pub(crate) struct Imports<'p, 'a> {
    pub program: &'p Program<'a>,
    pub module: &'a Module,
    pub path: RelPath,
    /// The file whose habits new statements follow.
    pub model: &'a Module,
    pub order: ImportOrder,
    /// Whether the comments beside a removed entry stay. In a move they go along with it.
    pub keeps_comments: bool,
    /// Text that leaves the file.
    pub gone: Vec<Range<usize>>,
    pub removed: Vec<TextRange>,
    /// A statement that another part of the change may remove, so that nothing may join it.
    pub leaving: Option<TextRange>,
    pub added: Vec<Addition>,
    /// The comments that added entries bring along.
    pub remarks: Vec<(ImportEntry, &'a str)>,
}

impl<'p, 'a> Imports<'p, 'a> {
    pub fn of(program: &'p Program<'a>, path: &RelPath) -> Result<Self> {
        Ok(Self::in_module(program, program.module(path)?, path))
    }

    pub fn in_module(program: &'p Program<'a>, module: &'a Module, path: &RelPath) -> Self {
        let (path, order) = (path.clone(), ImportOrder::Sorted);
        Self {
            program,
            module,
            path,
            model: module,
            order,
            gone: Vec::new(),
            removed: Vec::new(),
            leaving: None,
            keeps_comments: false,
            added: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub fn remove(&mut self, entry: TextRange) {
        self.removed.push(entry);
    }

    pub fn add(&mut self, mut entry: ImportEntry, spot: ImportSpot) {
        entry.is_lazy = match spot {
            ImportSpot::Beside(range) => self.is_lazy(range),
            ImportSpot::Top => entry.is_lazy,
            ImportSpot::Types | ImportSpot::Opening(_) => false,
        };
        let addition = Addition { entry, spot, replaces: None };
        if !self.added.contains(&addition) {
            self.added.push(addition);
        }
    }

    /// Adds an import at the top that no code spells a use of, with what keeps a linter from removing it.
    pub fn add_unread(&mut self, entry: ImportEntry) {
        self.remarks.push((entry.clone(), UNREAD));
        self.add(entry, ImportSpot::Top);
    }

    pub fn remove_import(&mut self, import: &Imported) {
        self.removed.extend(self.entry_at(import.entry.start).map(|(_, _, range)| range));
    }

    /// Puts `new` in the place of the entry at `range` of `statement`.
    pub fn replace(&mut self, statement: &Stmt, range: TextRange, new: ImportEntry) {
        let new = ImportEntry { is_lazy: self.is_lazy(statement.range()), ..new };
        self.remove(range);
        let (text, end) = (self.module.text(), range.end().into());
        let rest = text[end..lines::next(text, end)].trim_start_matches(',').trim_end();
        if rest.trim_start().starts_with('#') && range.end() < statement.end() {
            self.remarks.push((new.clone(), rest));
        }
        self.added.push(Addition { entry: new, spot: ImportSpot::Beside(statement.range()), replaces: Some(range) });
    }

    fn is_lazy(&self, statement: TextRange) -> bool {
        let found = self.module.body().iter().find(|it| it.range() == statement);
        found.is_some_and(|it| entries(it).iter().any(|(entry, _)| entry.is_lazy))
    }

    /// The statement and the entry at `offset`.
    pub fn entry_at(&self, offset: usize) -> Option<(&'a Stmt, ImportEntry, TextRange)> {
        let holds = |range: TextRange| Range::<usize>::from(range).contains(&offset);
        let statement = all_imports(self.module).into_iter().find(|statement| holds(statement.range()))?;
        let (entry, range) = entries(statement).into_iter().find(|(_, range)| holds(*range))?;
        Some((statement, entry, range))
    }

    /// Removes imports that the file no longer reads, unless another file takes them from it.
    /// Dotted paths to the names in `repointed` are being changed, so they do not count.
    pub fn remove_unless_taken(&mut self, unused: &[Imported], repointed: &[String]) -> Result<()> {
        for import in unused {
            if !self.loads_what_is_reached(import) && !self.is_taken(&import.name, repointed.contains(&import.name))? {
                self.remove_import(import);
            }
        }
        Ok(())
    }

    /// Whether code that stays reaches, through its package, a submodule that only this import loads.
    fn loads_what_is_reached(&self, import: &Imported) -> bool {
        let (program, module) = (self.program, self.module);
        let Some((_, entry, range)) = self.entry_at(import.entry.start) else { return false };
        let stays = |chain: &Expr| {
            let is_gone = self.gone.iter().any(|gone| gone.contains(&chain.start().into()));
            !is_gone && root(chain).is_some_and(|root| root.id != import.name)
        };
        let mut reached = program.submodules_reached(module).into_iter().filter(|(chain, _)| stays(chain));
        reached.any(|(_, submodule)| {
            let mut others =
                module.body().iter().flat_map(entries).filter(|(_, it)| *it != range && !self.removed.contains(it));
            program.loads(module, &entry, &submodule)
                && !others.any(|(other, _)| program.loads(module, &other, &submodule))
        })
    }

    /// Whether another file takes `name` from this one.
    pub fn is_taken(&self, name: &str, is_repointed: bool) -> Result<bool> {
        let (home, own, program) = (&self.path, address(&self.path), self.program);
        let dotted = LazyCell::new(|| pattern(&format!(r"\b{}\.{name}\b", regex::escape(own.file_name()))));
        // The package at the root has no name that its users would spell.
        let word = if own.file_name().is_empty() { name } else { own.file_name() };
        for path in program.paths_spelling(&[word]).into_iter().filter(|path| path != home) {
            let text = program.snapshot.text(&path)?;
            if !text.contains(name) {
                continue;
            }
            let user = program.module(&path)?;
            let takes = |(entry, _): &(ImportEntry, TextRange)| {
                let by_star = || entry.is_star() && !user.outline.binds(ScopeId::MODULE, name);
                (entry.member.as_deref() == Some(name)
                    || by_star() && reads::of(program, user).iter().any(|it| it.name == name))
                    && program.address_of(user, &entry.source).as_ref() == Some(&own)
            };
            let is_member = |it: &Expr| {
                let member = it.as_attribute_expr().filter(|member| &member.attr == name && member.ctx.is_load());
                let holder = member.and_then(|member| program.module_value(user, &member.value));
                holder.and_then(|holder| program.namespace_address(&holder)).as_ref() == Some(&own)
            };
            if !is_repointed && dotted.is_match(&text)
                || expressions(user).into_iter().any(is_member)
                || all_imports(user).into_iter().flat_map(entries).any(|it| takes(&it))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The comment by which a type checker is told to pass over `statement`.
    pub fn type_remark(&self, statement: &Stmt) -> Option<&'a str> {
        let (text, end) = (self.module.text(), statement.end().into());
        let rest = text[end..lines::next(text, end)].trim_end();
        (rest.trim_start().starts_with('#') && rest.contains(": ignore")).then_some(rest)
    }

    pub fn survives(&self, statement: &Stmt) -> bool {
        !is_import(statement) || entries(statement).iter().any(|(_, range)| !self.removed.contains(range))
    }

    pub fn write(mut self, draft: &mut Draft) {
        if self.removed.is_empty() && self.added.is_empty() {
            return;
        }
        self.prepare_types_block();
        let mut placed = self.place(draft);
        let text = self.module.text();
        for suite in suites(self.module) {
            let goes = |statement: &Stmt| !self.survives(statement) && !placed.beside.contains(&statement.range());
            if suite.is_empty() || !suite.iter().all(goes) {
                continue;
            }
            let owner =
                self.module.body().iter().find(|it| types_block(it).is_some_and(|block| std::ptr::eq(block, suite)));
            match owner {
                Some(block) => draft.remove(&self.path, lines::extent(text, block.range().into(), &[])),
                None if !std::ptr::eq(suite, self.module.body()) => {
                    draft.rewrite(&self.path, suite[0].range().into(), "pass");
                    placed.rewritten.push(suite[0].range());
                }
                None => {}
            }
        }
        for statement in all_imports(self.module).into_iter().filter(|it| !placed.rewritten.contains(&it.range())) {
            let joining = placed.joined.iter().filter(|(range, _)| *range == statement.range());
            let added: Vec<String> = joining.map(|(_, entry)| entry.clone()).collect();
            if self.keeps_comments {
                self.keep_comments(statement, draft);
            }
            if !self.survives(statement) && added.is_empty() {
                draft.remove(&self.path, lines::extent(text, statement.range().into(), &[]));
                continue;
            }
            let entries = entries(statement).into_iter().map(|(_, range)| range.into()).collect();
            let goes = |entry: &Range<usize>| self.removed.iter().any(|it| Range::<usize>::from(*it) == *entry);
            List { path: &self.path, text, entries }.edit(goes, &added, draft);
        }
    }

    /// Writes again the comments on the lines of `statement` that go.
    fn keep_comments(&self, statement: &Stmt, draft: &mut Draft) {
        let text = self.module.text();
        let inside = self.removed.iter().copied().filter(|entry| statement.range().contains_range(*entry));
        let gone = if self.survives(statement) { inside.collect() } else { vec![statement.range()] };
        for lines in gone.into_iter().filter_map(|range| lines::whole(text, &range.into())) {
            for comment in comments(self.module).into_iter().filter(|comment| lines.contains(&comment.start)) {
                draft.insert(
                    &self.path,
                    lines.start,
                    format!("{}{}\n", lines::indent(text, lines.start), &text[comment]),
                );
            }
        }
    }

    /// A block for type checkers needs `TYPE_CHECKING`, and one that goes may have been its last user.
    fn prepare_types_block(&mut self) {
        let block = self.module.body().iter().find(|statement| types_block(statement).is_some());
        let is_wanted = self.added.iter().any(|it| match it.spot {
            ImportSpot::Beside(range) => block.is_some_and(|block| block.range().contains_range(range)),
            spot => spot == ImportSpot::Types,
        });
        match block {
            None if is_wanted && self.types_guard().is_none() => {
                self.add(ImportEntry::member(ImportSource::new(0, "typing"), "TYPE_CHECKING"), ImportSpot::Top);
            }
            Some(block) if !is_wanted && types_block(block).into_iter().flatten().all(|it| !self.survives(it)) => {
                let (extent, reads) = (block.range().into(), reads::of(self.program, self.module));
                let gone = [&self.gone[..], std::slice::from_ref(&extent)].concat();
                let guard = block.as_if_stmt().and_then(|it| root(&it.test));
                let is_spent = |name: &&ExprName| reads.iter().all(|it| it.name != name.id || it.is_within(&gone));
                let import = guard.filter(is_spent).and_then(|name| self.binding(name));
                self.removed.extend(
                    import
                        .filter(|(_, it, _)| !it.is_doubled() && !exports::lists(self.module, it.bound()))
                        .map(|(.., range)| range),
                );
            }
            _ => {}
        }
    }

    /// How the file can spell `TYPE_CHECKING` with the imports that it will have.
    pub fn types_guard(&self) -> Option<String> {
        let kept = self.module.body().iter().flat_map(entries).filter(|(_, range)| !self.removed.contains(range));
        let added = self.added.iter().filter(|it| it.spot == ImportSpot::Top).map(|it| it.entry.clone());
        let mut typing = kept.map(|(entry, _)| entry).chain(added).filter(|entry| entry.source.module == "typing");
        typing.find_map(|entry| match entry.member.as_deref() {
            None => Some(format!("{}.TYPE_CHECKING", entry.bound())),
            Some("TYPE_CHECKING") => Some(entry.bound().into()),
            Some(_) => None,
        })
    }
}
