//! Which files make up each crate, as its `mod` items say.

use std::{collections::HashMap, ops::Range, sync::Arc};

use ra_ap_syntax::{
    AstNode, SyntaxNode,
    ast::{self, HasAttrs, HasName},
};
use rayon::prelude::*;
use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::{
    semantic::{CargoLayout, Crate},
    syntax::{Cfg, Source, range, string_after, unraw},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModulePlacement {
    Root,
    /// `mod name { ... }`
    Inline,
    /// In `name.rs` or `name/mod.rs`.
    ByName,
    /// In the file that `#[path]` names.
    ByAttribute,
    /// No module of its own: a file that `include!` adds to one.
    Included,
}

#[derive(Clone, Debug)]
pub(crate) struct RustModule {
    pub krate: Arc<Crate>,
    /// The names from the crate's root down; empty for the root.
    pub path: Vec<String>,
    pub file: RelPath,
    /// Where its items are in `file`.
    pub body: Range<usize>,
    pub placement: ModulePlacement,
    /// The name in its `mod` item.
    pub declaration: Option<Span>,
    /// Where the files of its `mod name;` items are.
    pub folder: RelPath,
    /// The condition under which it is compiled.
    pub guard: Cfg,
}

impl RustModule {
    pub fn span(&self) -> Span {
        Span::new(&self.file, self.body.clone())
    }
}

type Parser<'a> = &'a (dyn Fn(&RelPath) -> Result<Arc<Source>> + Sync);

#[derive(Default)]
pub(crate) struct Modules {
    /// By crate, libraries first, and a parent before its children. A file that crates share is here once for each.
    pub all: Vec<RustModule>,
    /// The names of `mod name;` items that have no file.
    pub missing: Vec<Span>,
    /// Files that `#[doc = include_str!(...)]` makes documentation, each with that attribute.
    pub documents: HashMap<RelPath, Span>,
    by_file: HashMap<RelPath, Vec<usize>>,
}

impl Modules {
    pub fn collect(snapshot: &Snapshot, layout: &CargoLayout, parse: Parser) -> Result<Self> {
        let mut crates: Vec<&Arc<Crate>> = layout.crates().collect();
        crates.sort_by_key(|krate| !krate.is_library());
        let parts = crates
            .into_par_iter()
            .map(|krate| ModuleCollector::run(snapshot, parse, krate))
            .collect::<Result<Vec<_>>>()?;
        let mut modules = Self::default();
        for part in parts {
            modules.all.extend(part.all);
            modules.missing.extend(part.missing);
            for (file, attribute) in part.documents {
                modules.documents.entry(file).or_insert(attribute);
            }
        }
        modules.missing.sort();
        modules.missing.dedup();
        for (index, module) in modules.all.iter().enumerate() {
            modules.by_file.entry(module.file.clone()).or_default().push(index);
        }
        Ok(modules)
    }

    /// The modules that are this whole file. None, if no crate compiles it.
    pub fn of_file(&self, path: &RelPath) -> impl Iterator<Item = &RustModule> {
        self.in_file(path).filter(|module| module.placement != ModulePlacement::Inline)
    }

    pub fn around(&self, span: &Span) -> Option<&RustModule> {
        let holds = |module: &&RustModule| module.body.start <= span.start && span.end <= module.body.end;
        self.in_file(&span.path).filter(holds).min_by_key(|module| module.body.len())
    }

    /// The modules that the `mod` item with this name declares.
    pub fn declared_by<'a>(&'a self, name: &'a Span) -> impl Iterator<Item = &'a RustModule> {
        self.all.iter().filter(move |module| module.declaration.as_ref() == Some(name))
    }

    fn in_file(&self, path: &RelPath) -> impl Iterator<Item = &RustModule> {
        self.by_file.get(path).into_iter().flatten().map(|&index| &self.all[index])
    }
}

struct ModuleCollector<'a> {
    snapshot: &'a Snapshot,
    parse: Parser<'a>,
    found: Modules,
    /// The files being read, since `#[path]` can make a cycle.
    stack: Vec<RelPath>,
}

impl ModuleCollector<'_> {
    fn run(snapshot: &Snapshot, parse: Parser, krate: &Arc<Crate>) -> Result<Modules> {
        let mut collector = ModuleCollector { snapshot, parse, found: Modules::default(), stack: Vec::new() };
        collector.file(RustModule {
            krate: Arc::clone(krate),
            path: Vec::new(),
            file: krate.root.clone(),
            body: 0..0,
            placement: ModulePlacement::Root,
            declaration: None,
            folder: krate.root.parent(),
            guard: Cfg::All(krate.required_features.iter().map(|name| Cfg::feature(name)).collect()),
        })?;
        Ok(collector.found)
    }

    fn file(&mut self, mut module: RustModule) -> Result<()> {
        if self.stack.contains(&module.file) || self.snapshot.try_text(&module.file)?.is_none() {
            return Ok(());
        }
        let source = (self.parse)(&module.file)?;
        module.body = 0..source.text.len();
        self.found.all.push(module.clone());
        self.stack.push(module.file.clone());
        self.documents(&source);
        self.items(&source, &source.opened(), &module)?;
        self.stack.pop();
        Ok(())
    }

    fn items(&mut self, source: &Source, list: &SyntaxNode, parent: &RustModule) -> Result<()> {
        for item in list.children() {
            if let Some(declaration) = ast::Module::cast(item.clone()) {
                self.declaration(source, &declaration, parent)?;
            } else if let Some((file, at)) = ast::MacroCall::cast(item).and_then(|call| included(source, &call)) {
                let guard = parent.guard.clone().and(source.guard_at(at));
                let (folder, placement) = (file.parent(), ModulePlacement::Included);
                self.file(RustModule { file, placement, declaration: None, folder, guard, ..parent.clone() })?;
            }
        }
        Ok(())
    }

    fn declaration(&mut self, source: &Source, item: &ast::Module, parent: &RustModule) -> Result<()> {
        let Some(name) = item.name() else { return Ok(()) };
        let (span, word) = (source.name_span(name.syntax()), unraw(name.text()));
        let mut module = RustModule {
            path: [&parent.path[..], &[word.into()]].concat(),
            declaration: Some(span.clone()),
            folder: parent.folder.join(word)?,
            guard: parent.guard.clone().and(source.guard_at(span.start)),
            ..parent.clone()
        };
        let base =
            if parent.placement == ModulePlacement::Inline { parent.folder.clone() } else { parent.file.parent() };
        let attributes: Vec<(String, Cfg)> = item.attrs().filter_map(|attr| path_attribute(source, &attr)).collect();
        if let Some(list) = item.item_list() {
            let named = attributes.first().and_then(|(path, _)| base.join(path).ok());
            module.folder = named.unwrap_or(module.folder);
            module = RustModule { body: range(list.syntax()), placement: ModulePlacement::Inline, ..module };
            self.found.all.push(module.clone());
            return self.items(source, list.syntax(), &module);
        }
        for (path, condition) in &attributes {
            // A file outside the root is none of the project's.
            let Ok(file) = base.join(path) else { continue };
            if !self.snapshot.is_file(&file) {
                self.found.missing.push(span.clone());
            }
            let (folder, guard) = (file.parent(), module.guard.clone().and(condition.clone()));
            self.file(RustModule { file, folder, guard, placement: ModulePlacement::ByAttribute, ..module.clone() })?;
        }
        if item.attrs().any(|attr| attr.simple_name().is_some_and(|name| name == "path")) {
            return Ok(());
        }
        let candidates = [parent.folder.join(&format!("{word}.rs"))?, module.folder.join("mod.rs")?];
        match candidates.into_iter().find(|file| self.snapshot.is_file(file)) {
            Some(file) => {
                let unless = attributes.into_iter().map(|(_, condition)| condition.negated());
                let guard = unless.fold(module.guard.clone(), Cfg::and);
                self.file(RustModule { file, guard, placement: ModulePlacement::ByName, ..module })?;
            }
            None if attributes.is_empty() => self.found.missing.push(span),
            None => {}
        }
        Ok(())
    }

    fn documents(&mut self, source: &Source) {
        for token in source.tokens_spelling("include_str") {
            let attribute = token.parent_ancestors().find_map(ast::Attr::cast);
            let file = attribute.as_ref().and_then(|attr| {
                let (_, rest) = source.text[range(attr.syntax())].split_once("doc")?;
                let is_value = rest.trim_start().starts_with('=');
                let file = string_after(attr.syntax(), "include_str").filter(|_| is_value)?;
                source.path.parent().join(&file.0).ok()
            });
            if let (Some(file), Some(attribute)) = (file, attribute) {
                self.found.documents.insert(file, source.span(attribute.syntax()));
            }
        }
    }
}

/// The value of `#[path = "..."]`, and the condition of a `cfg_attr` around it.
fn path_attribute(source: &Source, attribute: &ast::Attr) -> Option<(String, Cfg)> {
    let is_path = |meta: &ast::Meta| meta.simple_name().is_some_and(|name| name == "path");
    let meta = attribute.skip_cfg_attrs().into_iter().find(is_path)?;
    let (path, at) = string_after(meta.syntax(), "path")?;
    Some((path, source.guard_within(range(attribute.syntax()), at)))
}

/// The file of `include!("...")`, and where the call is.
fn included(source: &Source, call: &ast::MacroCall) -> Option<(RelPath, usize)> {
    let arguments = call.token_tree().filter(|tree| tree.syntax().first_child().is_none())?;
    let (path, _) = string_after(call.syntax(), "include")?;
    Some((source.path.parent().join(&path).ok()?, range(arguments.syntax()).start))
}
