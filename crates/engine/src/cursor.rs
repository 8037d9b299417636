//! What is at an editor's cursor. It is asked at every move, so it reads one file and starts no engine.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use regex::Regex;
use regraft_model::{
    Decisions, Definition, Kind, Language, Role, Site, SiteClass, Spelling, signature::Usage, transform::About, word_at,
};
use regraft_plan::{RelPath, Result, Snapshot, Span, Text, lines};
use regraft_refactor::{CensusCache, ExtractAs, Planner, extractable, transform::catalogue};

use crate::Project;

pub struct Cursor {
    /// Without the white space around it.
    pub selection: Span,
    /// Empty for a folder, or a file that is no text.
    pub text: Arc<Text>,
    /// The name at the cursor, unless more than that is selected.
    pub name: Option<NameAtCursor>,
    /// What the selection could be extracted as.
    pub extractions: Vec<ExtractAs>,
    /// The transforms that may have a site on the selected lines.
    pub transforms: Vec<&'static About>,
}

pub struct NameAtCursor {
    pub span: Span,
    /// What the file defines under that name: right there, or else nearest to it.
    pub definition: Option<Definition>,
    /// The name of the function, if this is one of its parameters.
    pub function: Option<Span>,
    /// Whether it follows a value or a path, as a member does.
    pub is_qualified: bool,
}

impl NameAtCursor {
    /// The definition whose own name this is.
    pub fn defined_here(&self) -> Option<&Definition> {
        self.definition.as_ref().filter(|it| it.span.contains(&self.span) && it.kind != Kind::Import)
    }

    /// Whether it can be one of `kinds`, as far as the file alone tells.
    pub fn may_be(&self, kinds: &[Kind]) -> bool {
        match (self.defined_here(), &self.definition) {
            (Some(here), _) => kinds.contains(&here.kind),
            _ if self.is_qualified => true,
            (None, Some(near)) => kinds.contains(&near.kind) || matches!(near.kind, Kind::Import | Kind::Alias),
            (None, None) => false,
        }
    }
}

impl Project {
    pub fn cursor(&self, selection: &Span) -> Result<Cursor> {
        let snapshot = self.snapshot()?;
        let Some(text) = snapshot.try_text(&selection.path)? else {
            let (selection, text) = (Span::new(&selection.path, 0..0), Arc::new(Text::new("")));
            return Ok(Cursor { selection, text, name: None, extractions: Vec::new(), transforms: Vec::new() });
        };
        let selection = trimmed(&text, selection);
        let (name, transforms) = match self.languages.of(&selection.path) {
            Some(language) => {
                (name_at(&snapshot, &**language, &selection)?, self.transforms_at(&**language, &text, &selection))
            }
            None => (None, Vec::new()),
        };
        let extractions = extractable(&snapshot, &self.languages, &selection)?;
        Ok(Cursor { selection, text, name, extractions, transforms })
    }

    /// Whether `path` is one of the project's files, or a folder with some.
    pub fn has_files_at(&self, path: &RelPath) -> Result<bool> {
        let snapshot = self.snapshot()?;
        Ok(snapshot.lists(path) || !snapshot.files_under(path).is_empty())
    }

    /// The names of a function's parameters, without its receiver.
    pub fn parameters(&self, target: &str) -> Result<Vec<String>> {
        let (snapshot, decisions, cache) = (self.snapshot()?, Decisions::default(), CensusCache::default());
        let span = Planner::new(&snapshot, &self.languages, &decisions, &cache).definition(target)?.span;
        let site = Site { span, class: SiteClass::Resolved, role: Role::Definition, spelling: Spelling::default() };
        let usages =
            self.languages.require(&site.span.path)?.signatures()?.usages(&snapshot, &site.span.path, &[&site])?;
        Ok(match usages.first() {
            Some(Usage::Definition(signature)) => signature.named().map(|(_, it)| it.name.clone()).collect(),
            _ => Vec::new(),
        })
    }

    fn transforms_at(&self, language: &dyn Language, text: &str, selection: &Span) -> Vec<&'static About> {
        static TRIGGERS: OnceLock<HashMap<&str, Regex>> = OnceLock::new();
        let all = catalogue(&self.languages);
        let compile = |(_, about): &(&str, &About)| Some((about.trigger, Regex::new(about.trigger).ok()?));
        let triggers = TRIGGERS.get_or_init(|| all.iter().filter_map(compile).collect());
        let selected = &text[lines::start(text, selection.start)..lines::next(text, selection.end)];
        let own = all.iter().filter(|(name, _)| *name == language.name()).map(|(_, about)| *about);
        own.filter(|about| triggers.get(about.trigger).is_some_and(|trigger| trigger.is_match(selected))).collect()
    }
}

fn trimmed(text: &Text, selection: &Span) -> Span {
    let (from, to) = (text.floor_char_boundary(selection.start), text.floor_char_boundary(selection.end));
    let selected = &text[from..to.max(from)];
    let start = if selected.trim().is_empty() { from } else { from + selected.len() - selected.trim_start().len() };
    Span::new(&selection.path, start..start + selected.trim().len())
}

fn name_at(snapshot: &Snapshot, language: &dyn Language, selection: &Span) -> Result<Option<NameAtCursor>> {
    let (path, text) = (&selection.path, snapshot.text(&selection.path)?);
    let Some(span) = word_at(snapshot, language, path, selection.start)?.filter(|word| word.contains(selection)) else {
        return Ok(None);
    };
    let all = language.outline(snapshot, path)?;
    let namesakes = all.iter().filter(|it| it.span.contains(&span) || it.name() == &text[span.range()]);
    let definition = namesakes.min_by_key(|it| it.span.start.abs_diff(span.start)).cloned();
    let parameter = definition.as_ref().filter(|it| it.kind == Kind::Parameter && it.span.contains(&span));
    let function = parameter.and_then(|parameter| {
        let is_owner = |it: &&Definition| {
            it.extent.contains(&span) && parameter.names.split_last().map(|it| it.1) == Some(&it.names)
        };
        all.iter().rfind(is_owner).map(|it| it.span.clone())
    });
    let is_qualified = text[..span.start].ends_with('.') || text[..span.start].ends_with("::");
    Ok(Some(NameAtCursor { span, definition, function, is_qualified }))
}
