//! Which module a new file is, and writing the `mod` items that make it so.

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use regraft_plan::{Draft, Error, RelPath, Result, lines};

use super::visibility::Demands;
use crate::{
    edit::prefixed,
    semantic::{ItemPath, ModulePlacement, ModuleScope, Routes},
    syntax::{Cfg, comments, extent, name_of, range, visibility_of, visibility_range},
};

/// The folder that holds the files of the modules that `file` declares, unless it is a crate's root.
pub(super) fn folder_of(file: &RelPath) -> Result<RelPath> {
    if file.file_name() == "mod.rs" { Ok(file.parent()) } else { file.parent().join(file.stem()) }
}

/// A module that is not declared yet.
pub(super) struct Newcomer<'s> {
    /// The nearest module above it that exists.
    pub parent: &'s ModuleScope<'s>,
    pub place: ItemPath,
}

/// The parts of a `mod` item besides its name.
#[derive(Default)]
pub(super) struct ModItem {
    /// Its lines of comments and attributes.
    pub above: String,
    pub visibility: String,
    /// The least that the modules which are made above it get.
    pub parents_visibility: String,
    /// It must come after the macros that are defined before this offset of its parent's file.
    pub after: usize,
    /// The very line of that file to stand before, where the order of macros decides it.
    pub at: Option<usize>,
}

impl<'s> Newcomer<'s> {
    /// The module that `file` would be in the crate of `like`.
    pub fn at(routes: &'s Routes<'s>, like: &ModuleScope, file: &RelPath) -> Result<Self> {
        let folder = folder_of(file)?;
        let is_above = |it: &&ModuleScope| {
            it.place.krate == like.place.krate
                && it.module.placement != ModulePlacement::Included
                && folder.parent().starts_with(&it.module.folder)
        };
        let parent =
            routes.all.iter().filter(is_above).min_by_key(|it| std::cmp::Reverse(it.module.folder.as_str().len()));
        let is_same_package =
            routes.oracle.analysis.layout.package_of(file).is_some_and(|it| it.folder == like.module.krate.package);
        let Some(parent) = parent.filter(|_| is_same_package) else {
            let message = format!("{file} would not be in the crate `{}`", like.module.krate.name);
            let hint = format!("choose a file under {}", like.module.krate.root.parent());
            return Err(Error::refused("other-crate", message, hint));
        };
        let mut place = parent.place.clone();
        for name in folder.below(&parent.module.folder).unwrap_or_default().split('/') {
            if SyntaxKind::from_keyword(name, like.source.edition).is_some()
                || name.starts_with(char::is_numeric)
                || !name.chars().all(unicode_ident::is_xid_continue)
            {
                let message = format!("{file} cannot be a module, because `{name}` is not a Rust name");
                let hint = "use letters, digits and underscores, and no keyword";
                return Err(Error::invalid("bad-destination", message, hint));
            }
            place = place.child(name, true);
        }
        Ok(Self { parent, place })
    }

    /// Modules share their names with types and with imported modules.
    pub fn check_name(&self, routes: &Routes, own: Option<&ItemPath>) -> Result<()> {
        let name = &self.place.path[self.parent.place.path.len()];
        let steps = routes.walk(self.parent, &["self".into(), name.clone(), "_".into()], usize::MAX);
        let is_bound = steps
            .get(1)
            .is_some_and(|it| it.binding.as_ref().is_some_and(|it| it.globs.is_empty()) && Some(&it.place) != own);
        let is_library = steps.len() < 2
            && self.parent.leaves().iter().any(|leaf| leaf.segments.first().is_some_and(|first| first.name == *name));
        if is_bound || is_library {
            let message =
                format!("{} cannot declare a module `{name}`, because it uses that name already", self.parent_file());
            return Err(Error::refused("name-conflict", message, "choose another name"));
        }
        Ok(())
    }

    /// The attribute that keeps code under `guard` when it is declared here.
    pub fn condition(&self, guard: &Cfg) -> String {
        if *guard == self.parent.module.guard || *guard == Cfg::ALWAYS {
            String::new()
        } else {
            format!("#[cfg({guard})]\n")
        }
    }

    pub fn parent_file(&self) -> &RelPath {
        &self.parent.module.file
    }

    /// Declares the module, and makes the modules that are missing above it.
    pub fn declare(&self, routes: &Routes, declaration: &ModItem, demands: &Demands, draft: &mut Draft) -> Result<()> {
        let depth = self.parent.place.path.len();
        let item = |depth: usize| {
            let place = self.place.ancestor(depth);
            let (above, least) = if place == self.place {
                (&declaration.above[..], &declaration.visibility)
            } else {
                let passes_macros = declaration.above.contains("#[macro_use]");
                (if passes_macros { "#[macro_use]\n" } else { "" }, &declaration.parents_visibility)
            };
            format!("{above}{}mod {};\n", prefixed(&demands.visibility(&place, least)), place.name())
        };
        match declaration.at.filter(|_| self.parent.module.placement != ModulePlacement::Inline) {
            Some(at) => draft.insert(self.parent_file(), at, item(depth + 1)),
            None => self.insert(&self.place.path[depth], &item(depth + 1), declaration.after, draft),
        }
        let in_crate = routes.all.iter().filter(|it| it.place.krate == self.place.krate);
        let in_crate = in_crate.filter(|it| it.module.placement == ModulePlacement::ByName);
        let parents = in_crate.filter(|it| !routes.oracle.analysis.snapshot.files_under(&it.module.folder).is_empty());
        let uses_mod_rs =
            parents.map(|it| if it.module.file.file_name() == "mod.rs" { 1 } else { -1 }).sum::<i32>() > 0;
        for missing in depth + 1..self.place.path.len() {
            let folder = self.parent.module.folder.join(&self.place.path[depth..missing].join("/"))?;
            let file = if uses_mod_rs { folder.join("mod.rs")? } else { RelPath::new(&format!("{folder}.rs"))? };
            if routes.oracle.analysis.snapshot.is_file(&file) {
                let message = format!("{file} exists, but no `mod` item declares it");
                return Err(Error::refused("path-exists", message, "declare it first, or choose another folder"));
            }
            draft.create(&file);
            let least = &declaration.parents_visibility;
            let documentation = documentation(routes, &self.place.ancestor(missing), demands, least);
            draft.insert(&file, 0, documentation + &item(missing + 1));
        }
        Ok(())
    }

    fn insert(&self, name: &str, item: &str, after: usize, draft: &mut Draft) {
        let (source, list) = (&self.parent.source, &self.parent.list);
        let (text, comments) = (&source.text, comments(source));
        let lines_of = |node: &SyntaxNode| extent(source, node, &comments);
        let gives_macros = |it: &SyntaxNode| {
            text[range(it).start..visibility_range(it).start].contains("macro_use")
                || it.kind() == SyntaxKind::MACRO_RULES && range(it).start < after
        };
        let earliest = list.children().filter(gives_macros).last().map_or(0, |it| lines_of(&it).end);
        let is_public = item.lines().last().is_some_and(|line| line.starts_with("pub "));
        // Those inside a macro such as `cfg_if!` are under its condition.
        let is_plain = |it: &ast::Module| {
            self.parent.module.placement == ModulePlacement::Inline
                || source.tree().syntax().children().any(|own| range(&own) == range(it.syntax()))
        };
        let modules =
            list.children().filter_map(ast::Module::cast).filter(|it| it.item_list().is_none() && is_plain(it));
        let mut peers: Vec<SyntaxNode> = modules.map(|it| it.syntax().clone()).collect();
        peers.retain(|peer| lines_of(peer).start >= earliest);
        let is_alike = |peer: &SyntaxNode| (visibility_of(peer) == "pub") == is_public;
        if peers.iter().any(is_alike) {
            peers.retain(is_alike);
        }
        let next = peers.iter().find(|peer| name_of(peer).as_deref() > Some(name)).map(|peer| lines_of(peer).start);
        let items = || list.children().filter(|it| ast::Item::can_cast(it.kind()));
        let first = items().find(|it| it.kind() != SyntaxKind::EXTERN_CRATE && range(it).start >= earliest);
        let indent = items().next().map_or("", |it| lines::indent(text, range(&it).start));
        let item: String = item.lines().map(|line| format!("{indent}{}\n", line.trim_start())).collect();
        match (next.or(peers.last().map(|peer| lines_of(peer).end)), first) {
            (Some(offset), _) => draft.insert_lines(&source.path, offset, item),
            (None, Some(first)) => draft.insert(&source.path, lines_of(&first).start, item + "\n"),
            (None, None) if self.parent.module.placement == ModulePlacement::Inline => {
                draft.insert(&source.path, range(list).end - 1, item)
            }
            (None, None) => draft.append(&source.path, if text.trim().is_empty() { item } else { format!("\n{item}") }),
        }
    }
}

/// A first line for a public module of a crate that demands documentation.
pub(super) fn documentation(routes: &Routes, module: &ItemPath, demands: &Demands, least: &str) -> String {
    let is_demanded = routes.at(&module.ancestor(0)).any(|root| root.source.text.contains("missing_docs"));
    if is_demanded && demands.visibility(module, least) == "pub" {
        format!("//! The `{}` module.\n\n", module.name())
    } else {
        String::new()
    }
}
