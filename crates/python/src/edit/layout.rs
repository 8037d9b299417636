//! Where a new import goes: into a statement for its module, or to the place that isort would give it.

use std::{cmp::Reverse, ops::Range};

use regraft_model::relocate::{ImportOrder, sorted_place};
use regraft_plan::{Draft, lines};
use ruff_python_ast::Stmt;
use ruff_python_codegen::Stylist;
use ruff_python_stdlib::sys::is_known_standard_library;
use ruff_text_size::{Ranged, TextRange};

use super::imports::{Addition, ImportSpot, Imports};
use crate::syntax::{
    ImportEntry, ImportSource, Module, comments, entries, is_docstring, is_import, suites, types_block,
};

const WIDTH: usize = 88;

/// What placing did to existing statements, by their ranges.
#[derive(Default)]
pub(crate) struct Placed {
    pub joined: Vec<(TextRange, String)>,
    /// Edited where they stand, and not to be touched again.
    pub rewritten: Vec<TextRange>,
    /// Their block has a new or rewritten statement.
    pub beside: Vec<TextRange>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ImportSection {
    Future,
    Standard,
    Library,
    Project,
    Relative,
}

/// isort's order of statements.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    section: ImportSection,
    is_from: bool,
    level: Reverse<u32>,
    module: String,
    /// Names that start with a small letter come last.
    member: (bool, String),
}

/// Import statements in a row, or the place for some.
#[derive(Clone, Copy)]
struct ImportRun<'a> {
    suite: &'a [Stmt],
    start: usize,
    end: usize,
}

impl<'a> ImportRun<'a> {
    fn around(suite: &'a [Stmt], index: usize) -> Self {
        let start = index - suite[..index].iter().rev().take_while(|it| is_import(it)).count();
        Self { suite, start, end: index + suite[index..].iter().take_while(|it| is_import(it)).count() }
    }

    fn opening(suite: &'a [Stmt]) -> Self {
        let is_dunder = |it: &Stmt| {
            it.as_assign_stmt().is_some_and(|it| {
                it.targets.iter().all(|it| it.as_name_expr().is_some_and(|it| it.id.starts_with("__")))
            })
        };
        let first = suite.iter().position(|it| !is_docstring(it) && !is_dunder(it)).filter(|at| is_import(&suite[*at]));
        Self::around(suite, first.unwrap_or_else(|| usize::from(suite.first().is_some_and(is_docstring))))
    }

    fn statements(&self) -> &'a [Stmt] {
        &self.suite[self.start..self.end]
    }

    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.suite, other.suite) && self.start == other.start
    }
}

impl<'a> Imports<'_, 'a> {
    pub fn place(&self, draft: &mut Draft) -> Placed {
        let mut runs: Vec<(ImportRun, Vec<&Addition>)> = Vec::new();
        let mut guarded = Vec::new();
        for addition in &self.added {
            match self.run_at(addition.spot) {
                None => guarded.push(addition),
                Some(run) => match runs.iter_mut().find(|(other, _)| other.is(&run)) {
                    Some((_, additions)) => additions.push(addition),
                    None => runs.push((run, vec![addition])),
                },
            }
        }
        let top = ImportRun::opening(self.module.body());
        let mut block = String::new();
        if !guarded.is_empty() {
            let unit = indent_unit(self.model);
            let guard = self.types_guard().unwrap_or_default();
            block = format!("\nif {guard}:\n{}", sections(self.statements(&guarded, &unit)));
        }
        if !runs.iter().any(|(run, _)| run.is(&top)) {
            runs.push((top, Vec::new()));
        }
        let mut placed = Placed::default();
        for (run, additions) in runs {
            self.fill(run, additions, if run.is(&top) { &block } else { "" }, &mut placed, draft);
        }
        placed
    }

    /// Writes `line` after the imports that open the file, whatever their order.
    pub fn append_to_top(&self, line: String, draft: &mut Draft) {
        let top = ImportRun::opening(self.module.body());
        match top.statements().last() {
            Some(last) => draft.insert_lines(&self.path, self.lines_of(last).end, line),
            None => self.open(top, line, draft),
        }
    }

    fn run_at(&self, spot: ImportSpot) -> Option<ImportRun<'a>> {
        let find = |range: TextRange| {
            let index = |suite: &[Stmt]| suite.iter().position(|statement| statement.range() == range);
            suites(self.module).into_iter().find_map(|suite| Some((suite, index(suite)?)))
        };
        match spot {
            ImportSpot::Top => Some(ImportRun::opening(self.module.body())),
            ImportSpot::Types => self.module.body().iter().find_map(types_block).map(ImportRun::opening),
            ImportSpot::Beside(range) => find(range).map(|(suite, index)| ImportRun::around(suite, index)),
            ImportSpot::Opening(range) => find(range).map(|(suite, _)| ImportRun::opening(suite)),
        }
    }

    fn fill(&self, run: ImportRun, mut additions: Vec<&Addition>, block: &str, placed: &mut Placed, draft: &mut Draft) {
        let (text, existing) = (self.module.text(), run.statements());
        let kept = existing.iter().flat_map(entries).filter(|(_, range)| !self.removed.contains(range));
        let kept: Vec<ImportEntry> = kept.map(|(entry, _)| entry).collect();
        let is_ordered = self.is_ordered(existing);
        additions.retain(|it| !kept.contains(&it.entry) && !self.join(existing, it, placed));
        placed.beside.extend(existing.first().filter(|_| !additions.is_empty()).map(Ranged::range));
        let indent = run.suite.first().map_or("", |first| lines::indent(text, first.start().into()));
        let mut new = Vec::new();
        for statement in existing {
            let own: Vec<&Addition> =
                additions.extract_if(.., |it| it.spot == ImportSpot::Beside(statement.range())).collect();
            let lines = lines::whole(text, &statement.range().into());
            let is_remarked = self.lines_of(statement).start < lines.as_ref().map_or(0, |lines| lines.start);
            match (self.successor(statement, &own), lines) {
                (Some(successor), Some(lines)) if is_ordered && !is_remarked => {
                    let rest = &text[usize::from(statement.end())..lines.end];
                    new.push((self.key(&own[0].entry), format!("{indent}{successor}{}\n", rest.trim_end())));
                }
                (Some(successor), _) => {
                    draft.rewrite(&self.path, statement.range().into(), successor);
                    placed.rewritten.push(statement.range());
                }
                (None, Some(lines)) => {
                    let rest = text[usize::from(statement.end())..lines.end].trim_end();
                    let pragma = if rest.contains("noqa") || rest.contains("ignore") { rest } else { "" };
                    let written = self.statements(&own, indent).into_iter();
                    let written = written.map(|(key, it)| (key, format!("{}{pragma}\n", it.trim_end())));
                    match is_ordered {
                        true => new.extend(written),
                        false => written.for_each(|(_, it)| draft.insert_lines(&self.path, lines.end, it)),
                    }
                }
                (None, None) => {
                    let written = own.iter().map(|it| it.entry.statement() + "; ");
                    draft.insert(&self.path, statement.start().into(), written.collect::<String>());
                }
            }
        }
        new.extend(self.statements(&additions, indent));
        let stays = |statement: &&Stmt| self.survives(statement) || placed.rewritten.contains(&statement.range());
        self.insert_sorted(run, &existing.iter().filter(stays).collect::<Vec<_>>(), new, block, draft);
    }

    /// Adds the name to a statement that imports from its module already, if this file lists names together.
    fn join(&self, existing: &[Stmt], addition: &Addition, placed: &mut Placed) -> bool {
        let is_for = |statement: &&Stmt| {
            let same =
                |(entry, _): &(ImportEntry, TextRange)| entry.head() == addition.entry.head() && !entry.is_star();
            self.survives(statement) && self.leaving != Some(statement.range()) && entries(statement).iter().all(same)
        };
        let can_join = addition.entry.member.is_some() && !addition.entry.is_star() && !self.lists_singly();
        let host = existing.iter().find(is_for).filter(|_| can_join);
        placed.joined.extend(host.map(|host| (host.range(), addition.entry.text())));
        host.is_some()
    }

    /// The text of a statement all of whose names go to one other module, in its own layout.
    fn successor(&self, statement: &Stmt, own: &[&Addition]) -> Option<String> {
        let (old, head) = (entries(statement), own.first()?.entry.head());
        let is_same_kind = statement.is_import_from_stmt() == own[0].entry.member.is_some();
        if old.len() != own.len() || !is_same_kind || own.iter().any(|it| it.entry.head() != head) {
            return None;
        }
        let text = self.module.text();
        let keyword = text[TextRange::new(statement.start(), old.first()?.1.start())].rfind("import")?;
        let mut copied = usize::from(statement.start()) + keyword + "import".len();
        let mut successor = head.trim_end().to_string();
        for (_, range) in old {
            successor.push_str(&text[copied..range.start().into()]);
            successor.push_str(&own.iter().find(|it| it.replaces == Some(range))?.entry.text());
            copied = range.end().into();
        }
        Some(successor + &text[copied..statement.end().into()])
    }

    fn insert_sorted(
        &self,
        run: ImportRun,
        kept: &[&Stmt],
        mut new: Vec<(SortKey, String)>,
        block: &str,
        draft: &mut Draft,
    ) {
        new.sort();
        if kept.is_empty() {
            return self.open(run, sections(new) + block, draft);
        }
        let keyed: Vec<(SortKey, Range<usize>)> =
            kept.iter().filter_map(|it| Some((self.key_of(it)?, self.lines_of(it)))).collect();
        for group in new.chunk_by(|a, b| a.0.section == b.0.section) {
            let section = group[0].0.section;
            let same: Vec<_> = keyed.iter().filter(|(key, _)| key.section == section).collect();
            let lower = keyed.iter().rev().find(|(key, _)| key.section < section);
            let all = joined(group);
            match (same.last(), lower) {
                (Some((_, last)), _) => {
                    for (key, text) in group {
                        let next =
                            same.iter().find(|(other, _)| other > key).filter(|_| same.is_sorted_by_key(|it| &it.0));
                        draft.insert_lines(&self.path, next.map_or(last.end, |(_, lines)| lines.start), text);
                    }
                }
                (None, Some((_, lines))) => draft.insert_lines(&self.path, lines.end, format!("\n{all}")),
                (None, None) => draft.insert_lines(&self.path, keyed[0].1.start, format!("{all}\n")),
            }
        }
        if let Some((_, last)) = keyed.last().filter(|_| !block.is_empty()) {
            draft.insert_lines(&self.path, last.end, block);
        }
    }

    /// Writes the only imports of a run.
    fn open(&self, run: ImportRun, imports: String, draft: &mut Draft) {
        let text = self.module.text();
        let is_top = std::ptr::eq(run.suite, self.module.body());
        let is_gone = |it: &&Stmt| is_top && self.gone.iter().any(|gone| gone.contains(&it.start().into()));
        let next = run.suite[run.end..].iter().find(|it| !is_gone(it)).map(|next| (next, self.lines_of(next).start));
        let is_definition = |it: &Stmt| is_top && (it.is_function_def_stmt() || it.is_class_def_stmt());
        let gap = next.map_or(0, |(next, _)| if is_definition(next) { 2 } else { 1 });
        let (offset, lead) = match (run.statements().first(), run.suite[..run.start].last()) {
            _ if imports.is_empty() => return,
            (Some(first), _) => {
                return draft.insert_lines(&self.path, lines::start(text, first.start().into()), imports);
            }
            (None, Some(docstring)) => (self.lines_of(docstring).end, if is_top { "\n" } else { "" }),
            (None, None) => (next.map_or(text.len(), |(_, start)| start), ""),
        };
        let blank = text[lines::blank_after(text, offset)].matches('\n').count();
        draft.insert_lines(&self.path, offset, format!("{lead}{imports}{}", "\n".repeat(gap - blank.min(gap))));
    }

    /// Whole lines for `additions`, with the names from one module in one statement.
    fn statements(&self, additions: &[&Addition], indent: &str) -> Vec<(SortKey, String)> {
        let mut all: Vec<&ImportEntry> = additions.iter().map(|it| &it.entry).collect();
        all.sort_by_cached_key(|entry| self.key(entry));
        all.dedup();
        let singly = self.lists_singly();
        let together =
            |a: &&ImportEntry, b: &&ImportEntry| !singly && a.member.is_some() && a.head() == b.head() && !a.is_star();
        let statement = |group: &[&ImportEntry]| {
            let mut names: Vec<String> = Vec::new();
            for name in group.iter().map(|entry| entry.text()) {
                names.insert(sorted_place(&names.iter().map(String::as_str).collect::<Vec<_>>(), &name), name);
            }
            let (head, unit) = (group[0].head(), indent_unit(self.model));
            let remarks = self.remarks.iter().filter(|(entry, _)| group.contains(&entry));
            let mut remarks: Vec<&str> = remarks.map(|(_, remark)| *remark).collect();
            remarks.dedup();
            let remark = remarks.concat();
            let line = format!("{indent}{head}{}", names.join(", "));
            if line.len() <= WIDTH || names.len() == 1 {
                return (self.key(group[0]), format!("{line}{remark}\n"));
            }
            let rows: String = names.iter().map(|name| format!("{indent}{unit}{name},\n")).collect();
            (self.key(group[0]), format!("{indent}{head}({remark}\n{rows}{indent})\n"))
        };
        all.chunk_by(together).map(statement).collect()
    }

    fn is_ordered(&self, existing: &[Stmt]) -> bool {
        let keys: Vec<SortKey> = existing.iter().filter_map(|it| self.key_of(it)).collect();
        let has_star = existing.iter().flat_map(entries).any(|(entry, _)| entry.is_star());
        self.order == ImportOrder::Sorted
            && !has_star
            && keys.is_sorted_by_key(|key| (key.section, key.is_from, key.level, &key.module))
    }

    /// Whether the file gives each name a statement of its own.
    fn lists_singly(&self) -> bool {
        let from: Vec<_> = self.model.body().iter().filter_map(Stmt::as_import_from_stmt).collect();
        from.iter().all(|it| it.names.len() == 1)
            && from.windows(2).any(|pair| ImportSource::of(pair[0]) == ImportSource::of(pair[1]))
    }

    fn lines_of(&self, statement: &Stmt) -> Range<usize> {
        let (text, range) = (self.module.text(), Range::<usize>::from(statement.range()));
        let extent = lines::extent(text, range.clone(), &comments(self.module));
        lines::start(text, extent.start)..lines::next(text, range.end)
    }

    fn key_of(&self, statement: &Stmt) -> Option<SortKey> {
        entries(statement).first().map(|(entry, _)| self.key(entry))
    }

    fn key(&self, entry: &ImportEntry) -> SortKey {
        let ImportSource { level, module } = &entry.source;
        let top = module.split('.').next().unwrap_or_default();
        let is_installed = || self.program.address_of(self.model, &ImportSource::new(0, top)).is_none();
        let is_new = || {
            self.added.iter().any(|it| it.entry == *entry && it.spot != ImportSpot::Top && it.spot != ImportSpot::Types)
        };
        let section = match top {
            _ if *level > 0 => ImportSection::Relative,
            "__future__" => ImportSection::Future,
            _ if is_known_standard_library(12, top) && is_installed() => ImportSection::Standard,
            _ if is_installed() && !is_new() => ImportSection::Library,
            _ => ImportSection::Project,
        };
        let member = entry.member.as_deref().unwrap_or_default();
        let member = (member.starts_with(char::is_lowercase), member.to_lowercase());
        SortKey {
            section,
            is_from: entry.member.is_some(),
            level: Reverse(*level),
            module: module.to_lowercase(),
            member,
        }
    }
}

/// The statements in order, with a blank line between their sections.
fn sections(mut statements: Vec<(SortKey, String)>) -> String {
    statements.sort();
    let groups = statements.chunk_by(|a, b| a.0.section == b.0.section);
    groups.map(joined).collect::<Vec<_>>().join("\n")
}

fn joined(statements: &[(SortKey, String)]) -> String {
    statements.iter().map(|(_, text)| text.as_str()).collect()
}

/// One level of indentation, as the file writes it.
pub(crate) fn indent_unit(module: &Module) -> String {
    Stylist::from_tokens(module.parsed.tokens(), module.text()).indentation().to_string()
}
