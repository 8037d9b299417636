//! Gathering the changes to one file's imports and exports, and writing them in the file's own manner.

use std::{ops::Range, sync::Arc};

use regraft_model::relocate::List;
use regraft_plan::{Draft, RelPath, Result, Text, lines};

use super::habits::Habits;
use crate::{
    semantic::{
        modules::links::{LinkEntry, LinkVerb, ModuleLink, Taken},
        project::JsProject,
    },
    syntax::{Parsed, tree::range},
};

/// What comments say that are about the next line alone.
const SUPPRESSIONS: [&str; 5] =
    ["@ts-expect-error", "@ts-ignore", "biome-ignore", "disable-next-line", "prettier-ignore"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ImportAddition {
    /// The link that it goes beside, by its index.
    pub beside: Option<usize>,
    pub verb: LinkVerb,
    pub specifier: Option<String>,
    pub entry: LinkEntry,
    /// Whether its statement is one of types alone. Otherwise a type is marked in the list.
    pub is_type: bool,
    /// Among new statements of its kind, lower ones come first.
    pub turn: usize,
    pub attributes: String,
    /// The lines of comments for tools that stand above it.
    pub remark: String,
}

impl ImportAddition {
    pub fn new(verb: LinkVerb, specifier: Option<String>, entry: LinkEntry) -> Self {
        Self {
            beside: None,
            is_type: entry.is_type,
            turn: usize::MAX,
            verb,
            specifier,
            entry,
            attributes: String::new(),
            remark: String::new(),
        }
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.entry.taken, Taken::Name(_))
            || self.entry.taken == Taken::Default && self.verb != LinkVerb::Import
    }
}

/// Imports come before re-exports, libraries before the project, and types last where the file has it so.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    is_export: bool,
    is_late_type: bool,
    is_own: bool,
}

pub(crate) struct Header {
    pub path: RelPath,
    pub text: Arc<Text>,
    pub links: Vec<ModuleLink>,
    pub habits: Habits,
    pub comments: Vec<Range<usize>>,
    /// Such as `'use strict'`.
    pub directives: Vec<Range<usize>>,
    /// The start of the first statement, with its comments.
    pub opening: usize,
    /// A name whose import another edit may remove, so that nothing is added to the list that holds it.
    pub leaving: Option<String>,
    removed: Vec<Range<usize>>,
    added: Vec<ImportAddition>,
}

impl Header {
    pub fn read(project: &JsProject, path: &RelPath) -> Result<Self> {
        let text = project.snapshot.text(path)?;
        project.parse(path, |parsed| Self::of(project, parsed, text))
    }

    pub fn of(project: &JsProject, parsed: &Parsed, text: Arc<Text>) -> Self {
        let program = parsed.program;
        let links: Vec<ModuleLink> =
            program.body.iter().filter_map(|statement| ModuleLink::read(parsed, statement)).collect();
        let comments = parsed.comments().to_vec();
        let opening = program.body.first().map_or(text.len(), |first| parsed.extent(first.node_id()).start);
        Self {
            habits: Habits::of(project, parsed, &links),
            directives: program.directives.iter().map(|directive| range(directive.span)).collect(),
            path: parsed.path.clone(),
            leaving: None,
            removed: Vec::new(),
            added: Vec::new(),
            text,
            links,
            comments,
            opening,
        }
    }

    /// Makes new imports open the file at the first statement that is not among `gone`.
    pub fn open_after(&mut self, gone: &[Range<usize>]) {
        for extent in gone {
            if extent.start == self.opening {
                self.opening = lines::blank_after(&self.text, extent.end).end;
            }
        }
    }

    pub fn import_verb(&self) -> LinkVerb {
        if self.habits.is_commonjs { LinkVerb::Require } else { LinkVerb::Import }
    }

    /// Each entry of an import, with its link and that link's index.
    pub fn imported(&self) -> impl Iterator<Item = (usize, &ModuleLink, &LinkEntry)> {
        let imports = self.links.iter().enumerate().filter(|(_, link)| link.is_import());
        imports.flat_map(|(index, link)| link.entries.iter().map(move |(entry, _)| (index, link, entry)))
    }

    /// The text of `link`, with the comments above it that silence a tool.
    pub fn extent(&self, link: &ModuleLink) -> Range<usize> {
        let silences =
            |comment: &&Range<usize>| SUPPRESSIONS.iter().any(|it| self.text[(*comment).clone()].contains(it));
        let comments: Vec<Range<usize>> = self.comments.iter().filter(silences).cloned().collect();
        lines::extent(&self.text, link.range.clone(), &comments)
    }

    /// Whether the imports of each kind are in alphabetical order.
    pub fn is_sorted(&self) -> bool {
        let rank = |link: &ModuleLink| self.rank(link.verb, link.specifier(), link.is_type);
        let imports: Vec<&ModuleLink> = self.links.iter().filter(|link| link.is_import()).collect();
        imports.windows(2).all(|pair| rank(pair[0]) != rank(pair[1]) || pair[0].specifier() <= pair[1].specifier())
    }

    pub fn added_specifiers(&self) -> impl Iterator<Item = &str> {
        self.added.iter().filter_map(|addition| addition.specifier.as_deref())
    }

    pub fn remove(&mut self, entry: &Range<usize>) {
        self.removed.push(entry.clone());
    }

    pub fn add(&mut self, addition: ImportAddition) {
        let LinkEntry { taken, given, is_type } = &addition.entry;
        let is_same =
            |it: &&mut ImportAddition| it.verb == addition.verb && it.entry.taken == *taken && it.entry.given == *given;
        match self.added.iter_mut().find(is_same) {
            Some(weaker) if weaker.entry.is_type && !is_type => *weaker = addition,
            Some(_) => {}
            None => self.added.push(addition),
        }
    }

    pub fn write(mut self, draft: &mut Draft) {
        self.added.sort();
        let mut joined: Vec<Vec<String>> = vec![Vec::new(); self.links.len()];
        let mut new = Vec::new();
        for addition in &self.added {
            match self.links.iter().position(|link| self.can_join(link, addition)) {
                Some(host) => joined[host].push(addition.listed(self.links[host].is_type)),
                None => new.push(addition),
            }
        }
        let mut respelled = Vec::new();
        for (index, link) in self.links.iter().enumerate() {
            let own: Vec<&ImportAddition> = new.iter().copied().filter(|it| it.beside == Some(index)).collect();
            match self.successor(link, &own) {
                Some(specifier) => {
                    respelled.push((index, specifier));
                    new.retain(|it| it.beside != Some(index));
                }
                None => self.edit(link, &joined[index], draft),
            }
        }
        self.respell(respelled, draft);
        self.insert(new, draft);
    }

    fn stays(&self, link: &ModuleLink) -> bool {
        link.verb == LinkVerb::Exports
            || link.entries.is_empty()
            || link.entries.iter().any(|(_, it)| !self.removed.contains(it))
    }

    fn can_join(&self, link: &ModuleLink, addition: &ImportAddition) -> bool {
        let has_list = link.braces.as_ref().is_some_and(|braces| {
            let mut listed = link.entries.iter().filter(|(_, range)| braces.contains(&range.start));
            listed.any(|(_, range)| link.verb == LinkVerb::Exports || !self.removed.contains(range))
        });
        let is_same = link.verb == addition.verb && link.specifier() == addition.specifier.as_deref();
        is_same
            && has_list
            && link.entries.iter().all(|(entry, _)| Some(&entry.given) != self.leaving.as_ref())
            && addition.is_listed()
            && (link.is_type == addition.is_type || link.is_type && addition.entry.is_type)
    }

    /// The one specifier that all of a link's entries go to as they are.
    fn successor(&self, link: &ModuleLink, own: &[&ImportAddition]) -> Option<String> {
        let specifier = own.first()?.specifier.clone()?;
        let is_kept = |it: &&ImportAddition| {
            it.verb == link.verb
                && it.specifier.as_ref() == Some(&specifier)
                && link.entries.iter().any(|(entry, _)| *entry == it.entry)
        };
        (!self.stays(link) && own.len() == link.entries.len() && own.iter().all(is_kept)).then_some(specifier)
    }

    fn edit(&self, link: &ModuleLink, added: &[String], draft: &mut Draft) {
        if !self.stays(link) {
            return draft.remove(&self.path, self.extent(link));
        }
        let braces = link.braces.clone().unwrap_or_default();
        let ranges = link.entries.iter().map(|(_, range)| range.clone());
        let (listed, lone): (Vec<_>, Vec<_>) = ranges.partition(|range| braces.contains(&range.start));
        let goes = |range: &Range<usize>| self.removed.contains(range);
        let is_emptied = !listed.is_empty() && listed.iter().all(goes) && added.is_empty();
        match lone.first() {
            Some(default) if is_emptied => return draft.remove(&self.path, default.end..braces.end),
            None if is_emptied => return draft.rewrite(&self.path, braces, "{}"),
            _ => {}
        }
        let outer = lone.iter().cloned().chain(link.braces.clone()).collect();
        List { path: &self.path, text: &self.text, entries: outer }.edit(goes, &[], draft);
        List { path: &self.path, text: &self.text, entries: listed }.edit(goes, added, draft);
    }

    fn insert(&self, mut new: Vec<&ImportAddition>, draft: &mut Draft) {
        let rank = |it: &ImportAddition| self.rank(it.verb, it.specifier.as_deref(), it.is_type);
        new.sort_by_key(|it| (rank(it), it.beside, it.turn, it.specifier.clone(), it.is_type, it.is_listed()));
        let together = |a: &&ImportAddition, b: &&ImportAddition| {
            (a.verb, &a.specifier, a.is_type) == (b.verb, &b.specifier, b.is_type)
                && (a.is_listed() || a.entry.taken == Taken::Default && !a.is_type)
                && b.is_listed()
                && a.verb != LinkVerb::Assign
        };
        let (mut opening, mut closing, mut was_own) = (String::new(), String::new(), None);
        for group in new.chunk_by(together) {
            let statement = group[0].remark.clone() + &self.statement(group);
            match (self.place(group[0]), group[0].specifier.is_some()) {
                (Some((offset, indent)), _) if self.text[..offset].ends_with('\n') || offset == 0 => {
                    draft.insert(&self.path, offset, format!("{indent}{statement}\n"))
                }
                (Some((offset, indent)), _) => draft.insert(&self.path, offset, format!("\n{indent}{statement}")),
                (None, true) => {
                    let is_own = rank(group[0]).is_own;
                    let is_apart = was_own.replace(is_own) == Some(!is_own) && self.habits.has_groups;
                    opening += &format!("{}{statement}\n", if is_apart { "\n" } else { "" });
                }
                (None, false) => closing += &format!("{statement}\n"),
            }
        }
        if !opening.is_empty() {
            let gap = if self.opening < self.text.len() { "\n" } else { "" };
            draft.insert(&self.path, self.opening, opening + gap);
        }
        if !closing.is_empty() {
            draft.append(&self.path, format!("\n{closing}"));
        }
    }

    pub fn rank(&self, verb: LinkVerb, specifier: Option<&str>, is_type: bool) -> Rank {
        let imports = self.links.iter().filter(|link| link.is_import());
        let types_last = imports.map(|link| link.is_type).is_sorted();
        let is_own = specifier.is_none_or(|it| it.starts_with(['.', '~', '#']) || it.starts_with("@/"));
        Rank { is_export: verb >= LinkVerb::Export, is_late_type: is_type && types_last, is_own }
    }

    /// Where a new statement goes among the others, and its indentation.
    fn place(&self, addition: &ImportAddition) -> Option<(usize, &str)> {
        let after = |link: &ModuleLink| {
            let end = lines::whole(&self.text, &link.range).map_or(link.range.end, |lines| lines.end);
            (end, lines::indent(&self.text, link.range.start))
        };
        let before = |link: &ModuleLink| {
            let start = lines::whole(&self.text, &link.range).map(|_| self.extent(link).start);
            start.map_or_else(|| after(link), |start| (start, after(link).1))
        };
        if let Some(beside) = addition.beside {
            let sorted = addition.specifier.as_deref().and_then(|specifier| self.sorted_place(beside, specifier));
            return sorted.map(|offset| (offset, "")).or(self.links.get(beside).map(after));
        }
        let Some(specifier) = addition.specifier.as_deref() else {
            return self
                .links
                .iter()
                .rfind(|link| link.verb == addition.verb && link.verb == LinkVerb::Assign)
                .map(after);
        };
        let leading = self.leading_links();
        let rank = |link: &&ModuleLink| self.rank(link.verb, link.specifier(), link.is_type);
        let own = self.rank(addition.verb, Some(specifier), addition.is_type);
        let same: Vec<&ModuleLink> = leading.iter().filter(|link| rank(link) == own).collect();
        let is_sorted = same.len() > 1 && same.is_sorted_by_key(|link| link.specifier());
        let next = same.iter().find(|link| is_sorted && link.specifier() > Some(specifier));
        let lower = leading.iter().rfind(|link| rank(link) <= own);
        next.map(|link| before(link)).or(lower.map(after)).or(leading.first().map(before))
    }

    /// The start of the line after the imports that open the file, if any do.
    pub fn end_of_imports(&self) -> Option<usize> {
        self.leading_links().last().map(|link| lines::next(&self.text, link.range.end))
    }

    /// The imports and re-exports that open the file. A `require` further down would come too late.
    fn leading_links(&self) -> &[ModuleLink] {
        let mut end = self.opening;
        let is_leading = |link: &&ModuleLink| {
            let start = lines::extent(&self.text, link.range.clone(), &self.comments).start;
            let is_next = self.text.get(end..start).is_none_or(|between| between.trim().is_empty());
            end = lines::next(&self.text, link.range.end);
            link.specifier.is_some() && (is_next || link.verb == LinkVerb::Import)
        };
        &self.links[..self.links.iter().take_while(is_leading).count()]
    }
}
