//! The imports of the two modules between which items move, and the declaration of a new one.

use ra_ap_syntax::{Edition, SyntaxKind};
use regraft_model::relocate::{ImportForm, Imported, Need, Origin, Read, Transfer};
use regraft_plan::{Draft, Error, Result, Span, lines};

use super::{
    change::{MovedText, RustRelocation},
    declare::{ModItem, Newcomer, documentation},
    includes,
    macros::Landing,
    repath::Repath,
};
use crate::{
    edit::NewImport,
    ops::own_place,
    semantic::{Crate, ItemPath, ModuleScope, Routes, Stand, path_to},
    syntax::{Atom, Cfg, comments, range, visibility_range},
};

pub(super) fn write(routes: &Routes, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let source =
        routes.of_file(&transfer.source).ok_or_else(|| routes.oracle.analysis.layout.unbuilt(&transfer.source))?;
    let (existing, newcomer) = landing(routes, source, transfer)?;
    let destination =
        newcomer.as_ref().map(|it| &it.place).or(existing.map(|it| &it.place)).cloned().unwrap_or_default();
    let change = change(source, &destination, transfer)?;
    let repath = Repath::new(routes, &change);
    let mut both = BothModules { transfer, source, destination, repath, condition: Cfg::ALWAYS };
    existing.iter().try_for_each(|existing| both.keep_condition(existing, draft))?;
    both.supply_needs();
    both.supply_returns();
    both.repath.everywhere(draft)?;
    both.repath.drop_spent_globs();
    includes::follow(&source.source, transfer, draft);
    let moved: Vec<Span> = transfer.cargo.iter().map(|item| Span::new(&transfer.source, item.clone())).collect();
    own_place::give_up(routes.oracle, &moved, draft)?;
    let least = both.keep_public();
    let mut declaration = newcomer.as_ref().map(|it| both.declaration(it, least)).unwrap_or_default();
    let new = newcomer.as_ref().map(|it| Landing::New(it, &mut declaration));
    if let Some(mut landing) = new.or(existing.map(Landing::Existing)) {
        both.repath.supply_macros(source, &mut landing, draft);
    }
    both.repath.demands.widen(routes, &change, draft)?;
    both.check_crates()?;
    if let Some(newcomer) = newcomer {
        if transfer.is_new {
            draft.insert(&transfer.destination, 0, both.header(least));
        }
        newcomer.declare(routes, &declaration, &both.repath.demands, draft)?;
    }
    both.repath.imports.write(routes.oracle.analysis, draft)
}

/// The destination's module, or else the one that it will be: in the source's crate, or in a library that it uses.
fn landing<'s>(
    routes: &'s Routes<'s>,
    source: &'s ModuleScope<'s>,
    transfer: &Transfer,
) -> Result<(Option<&'s ModuleScope<'s>>, Option<Newcomer<'s>>)> {
    let (layout, file) = (&routes.oracle.analysis.layout, &transfer.destination);
    let is_used = |krate: &Crate| {
        let own = layout.package_of(&source.module.krate.root);
        krate.is_library()
            && own
                .is_some_and(|it| it.folder == krate.package || it.uses.iter().any(|(used, _)| *used == krate.package))
    };
    let same = routes.all.iter().find(|it| it.module.file == *file && it.place.krate == source.place.krate);
    match same.or_else(|| routes.of_file(file)) {
        Some(found) if same.is_some() || is_used(&found.module.krate) => Ok((Some(found), None)),
        Some(other) => {
            let (from, to) = (&source.module.krate.name, &other.module.krate.name);
            let message = format!("{file} is in the crate `{to}`, which {} in `{from}` cannot use", transfer.source);
            Err(Error::refused("other-crate", message, "choose a file of the same crate, or of a library that it uses"))
        }
        None => {
            let other = layout.package_of(file).filter(|it| it.folder != source.module.krate.package);
            let root =
                other.and_then(|it| it.library()).filter(|it| is_used(it)).and_then(|it| routes.of_file(&it.root));
            let newcomer = Newcomer::at(routes, root.unwrap_or(source), file)?;
            newcomer.check_name(routes, None)?;
            Ok((None, Some(newcomer)))
        }
    }
}

fn change(source: &ModuleScope, destination: &ItemPath, transfer: &Transfer) -> Result<RustRelocation> {
    let items = source.declared().iter().filter(|it| transfer.names.contains(&it.name) && !it.has_own_file());
    let mut moved: Vec<(ItemPath, ItemPath)> = Vec::new();
    for item in items {
        let refuse =
            |reason| Err(Error::refused("bad-target", format!("`{}` {reason}", item.name), "move what it calls"));
        if item.name == "main" && source.place.path.is_empty() && !source.module.krate.is_library() {
            return refuse("is where the program starts");
        }
        if source.source.text[range(&item.node)].contains("#[proc_macro") {
            return refuse("is a procedural macro, which must be in its crate's root");
        }
        let old = source.place_of(item);
        // An exported macro is in the crate's root, wherever its text is.
        let new = if item.has_attribute("macro_export") {
            old.clone()
        } else {
            destination.child(&item.name, item.is_module())
        };
        moved.push((old, new));
    }
    let left = transfer.names.iter().filter(|name| !transfer.source_keeps(name));
    let bound =
        transfer.into.items.iter().flat_map(|item| &item.names).chain(transfer.into.imports.iter().map(|it| &it.name));
    let read = transfer.carried_reads().map(|read| &read.name);
    let cargo = MovedText {
        is_re_exported: transfer.keep_export,
        file: transfer.source.clone(),
        to: transfer.destination.clone(),
        extents: transfer.cargo.clone(),
        source: source.place.clone(),
        destination: destination.clone(),
        lost: left.chain(transfer.unused.iter().map(|import| &import.name)).cloned().collect(),
        gained: transfer.names.iter().chain(bound).chain(read).cloned().collect(),
    };
    Ok(RustRelocation { moved, cargo: Some(cargo) })
}

struct BothModules<'s> {
    transfer: &'s Transfer,
    source: &'s ModuleScope<'s>,
    destination: ItemPath,
    repath: Repath<'s>,
    /// What the source's module demands of a build, and the destination's does not.
    condition: Cfg,
}

impl<'s> BothModules<'s> {
    fn supply_needs(&mut self) {
        let (transfer, source) = (self.transfer, self.source);
        let mut items: Vec<_> = source.own_leaves().filter(|it| it.visibility.is_empty()).map(|it| &it.item).collect();
        items.dedup();
        self.repath.imports.are_grouped =
            items.windows(2).any(|pair| source.source.text[pair[0].end..pair[1].start].matches('\n').count() > 1);
        transfer.unused.iter().for_each(|import| self.repath.imports.remove(&transfer.source, &import.entry));
        for alias in transfer.displaced.iter().filter(|it| it.form == ImportForm::Plain) {
            let Origin::Item(_, name) = &alias.origin else { continue };
            if *name != alias.name {
                self.repath.imports.remove(&transfer.destination, &alias.entry);
            }
        }
        for need in &transfer.needs {
            let is_imported = transfer.into.import(&need.name).is_some_and(|it| it.form != ImportForm::Star);
            if is_imported || self.is_re_exported_there(&need.name) {
                continue;
            }
            let is_declared = source.declared().iter().any(|it| it.name == need.name);
            // A name can be both defined and imported, under different conditions or in different namespaces.
            let is_leaf =
                |import: &&Imported| import.name == need.name && !(is_declared && import.form == ImportForm::Star);
            let mut imports: Vec<NewImport> =
                transfer.from.imports.iter().filter(is_leaf).filter_map(|it| self.carried(it, need)).collect();
            imports.extend(
                is_declared.then(|| self.import_of(&source.place, &need.name, &self.destination.clone(), Some(need))),
            );
            for mut import in imports {
                import.attributes.extend(self.condition.attribute());
                self.repath.imports.add(&transfer.destination, import);
            }
        }
        // What the destination has by a glob, or as its own, is reached by the same paths as before.
        for read in transfer.carried_reads() {
            let steps = self.repath.routes.walk(source, std::slice::from_ref(&read.name), read.range.start);
            for step in steps {
                self.repath.demands.add(&self.repath.change.place_of(&step.place), &self.destination);
            }
        }
    }

    /// Whether a glob of the destination passes `name` on, which an import of it would hide from other modules.
    fn is_re_exported_there(&self, name: &String) -> bool {
        let routes = self.repath.routes;
        let binding = |scope| routes.walk(scope, std::slice::from_ref(name), usize::MAX).pop()?.binding;
        let both = routes.at(&self.destination).next().and_then(binding).zip(binding(self.source));
        both.is_some_and(|(there, here)| {
            there.target == here.target
                && there.globs.first().is_some_and(|glob| !glob.visibility.is_empty())
                && !(there.holder == self.source.place && there.import.is_some_and(|leaf| leaf.visibility.is_empty()))
        })
    }

    /// One of the source's imports, as the destination must write it.
    fn carried(&mut self, import: &Imported, need: &Need) -> Option<NewImport> {
        let leaf = self.source.leaves().iter().find(|leaf| leaf.range == import.entry)?;
        let stand =
            Stand { scope: self.source, home: self.destination.clone(), offset: leaf.range.start, is_import: true };
        let mut names = leaf.names();
        let is_known = leaf.is_glob && import.origin != Origin::Outside(import.name.clone());
        let (name, alias) = import.name.split_once(' ').map_or((&*import.name, ""), |(name, _)| (name, " as _"));
        names.extend(is_known.then(|| import.name.clone()));
        // The destination has none of the source's names until this is written.
        let mut new = self.repath.change.without_cargo().respell(self.repath.routes, &stand, &names);
        new.names.iter_mut().filter(|it| **it == import.name).for_each(|it| *it = name.into());
        self.repath.demand(&new, &self.destination);
        let ending = if is_known { alias.into() } else { leaf.ending() };
        let mut attributes: Vec<String> =
            leaf.attributes.iter().filter(|it| !it.starts_with("#[doc")).cloned().collect();
        if attributes.is_empty() && ending != "::*" {
            attributes.extend(self.guard_of_reads(need).attribute());
        }
        Some(NewImport { path: new.names, ending, visibility: String::new(), attributes })
    }

    /// The import by which `user` gets the item `name` of `home`.
    fn import_of(&mut self, home: &ItemPath, name: &str, user: &ItemPath, need: Option<&Need>) -> NewImport {
        let source = self.source;
        let twins: Vec<_> = source.declared().iter().filter(|it| it.name == name).collect();
        let place = home.child(name, twins.iter().all(|it| it.is_module()));
        (1..place.path.len()).for_each(|depth| self.repath.demands.add(&place.ancestor(depth), user));
        self.repath.demands.add(&place, user);
        let starts = || source.own_leaves().filter_map(|it| it.segments.first()).map(|it| it.name.as_str());
        let usual = if source.source.edition == Edition::Edition2015 { "" } else { "crate" };
        let first =
            ["crate", "super", "self"].into_iter().find(|first| starts().any(|it| it == *first)).unwrap_or(usual);
        let stand = Stand { scope: source, home: user.clone(), offset: 0, is_import: true };
        let defined = twins.iter().map(|it| source.source.guard_at(visibility_range(&it.node).start)).collect();
        let (defined, read) = (Cfg::any(defined), need.map_or(Cfg::ALWAYS, |need| self.guard_of_reads(need)));
        let guard = if read.implies(&defined) {
            read
        } else if defined.implies(&read) {
            defined
        } else {
            read.and(defined)
        };
        let attributes = guard.attribute().into_iter().collect();
        NewImport { attributes, ..NewImport::of(path_to(self.repath.routes, &place, &stand, first, false)) }
    }

    /// The condition that all the reads share, without which their import would be unused.
    fn guard_of_reads(&self, need: &Need) -> Cfg {
        let guard = |read: &Read| {
            let mut around = self.source.declared().iter().filter(|it| range(&it.node).contains(&read.range.start));
            let is_test = around.any(|it| it.has_attribute("*::test"));
            let test = if is_test { Cfg::Atom(Atom::flag("test")) } else { Cfg::ALWAYS };
            self.source.source.guard_at(read.range.start).and(test)
        };
        let mut guards = need.reads.iter().map(guard);
        let first = guards.next().unwrap_or(Cfg::ALWAYS);
        if guards.all(|other| other.implies(&first)) { first } else { Cfg::ALWAYS }
    }

    fn supply_returns(&mut self) {
        let (transfer, source, destination) = (self.transfer, self.source, self.destination.clone());
        let is_macro = |name: &str| source.declared().iter().all(|it| it.name != name || it.is_macro());
        for name in transfer.names.iter().filter(|name| transfer.source_keeps(name) && !is_macro(name)) {
            // The modules inside the source see its imports, under conditions of their own.
            let mut below = self.repath.routes.within(&source.place).filter(|it| it.place != source.place);
            let is_shared =
                transfer.keep_export || below.any(|it| it.source.text[it.module.body.clone()].contains(name));
            let need = transfer.returns.iter().find(|need| need.name == *name).filter(|_| !is_shared);
            let mut import = self.import_of(&destination, name, &source.place, need);
            if let Some(item) = source.declared().iter().find(|it| it.name == *name && transfer.keep_export) {
                import.visibility = item.visibility.clone();
                let reach = source.place.reach(&item.visibility).unwrap_or_default();
                self.repath.demands.add(&destination.child(name, item.is_module()), &reach);
            }
            self.repath.imports.add(&transfer.source, import);
        }
    }

    /// What other crates could reach by its path must still have one. Gives the least visibility of a new module.
    fn keep_public(&self) -> &'static str {
        let (transfer, source) = (self.transfer, self.source);
        let is_public = source.declared().iter().any(|it| transfer.names.contains(&it.name) && it.visibility == "pub");
        let needs_new_path = transfer.keep_old || !transfer.keep_export;
        if is_public && needs_new_path && self.repath.routes.is_public(&source.place) { "pub" } else { "" }
    }

    /// Items keep the condition that their old module put on them, and cannot take on another.
    fn keep_condition(&mut self, destination: &ModuleScope, draft: &mut Draft) -> Result<()> {
        let (transfer, source) = (self.transfer, self.source);
        let (old, new) = (&source.module.guard, &destination.module.guard);
        if !new.implies(old) {
            self.condition = old.clone();
        }
        for item in source.list.children().filter(|it| transfer.carries(range(it).end - 1)) {
            let at = visibility_range(&item).start;
            if !old.clone().and(source.source.guard_at(at)).implies(new) {
                let message = format!(
                    "{} is compiled only under `cfg({new})`, and {} is not",
                    transfer.destination, transfer.source
                );
                return Err(Error::refused("condition", message, "choose a module under the same condition"));
            }
            self.condition.attribute().into_iter().for_each(|it| draft.prefix(&transfer.source, at, it + "\n"));
        }
        Ok(())
    }

    /// A library cannot use what stays in the crate that uses it.
    fn check_crates(&self) -> Result<()> {
        let needed = self.repath.demands.any_of(&self.source.place, &self.destination);
        let Some(needed) = needed.filter(|it| it.krate != self.destination.krate) else { return Ok(()) };
        let (name, transfer) = (needed.path.join("::"), self.transfer);
        let message = format!("the moved code needs `{name}`, which the crate of {} cannot use", transfer.destination);
        Err(Error::refused("other-crate", message, format!("move `{}` as well", needed.name())))
    }

    fn declaration(&self, newcomer: &Newcomer, least: &str) -> ModItem {
        let own = self.source.module.declaration.as_ref().filter(|it| it.path == *newcomer.parent_file());
        ModItem {
            above: newcomer.condition(&self.source.module.guard),
            visibility: least.into(),
            parents_visibility: least.into(),
            after: own.map_or(0, |it| it.start),
            at: None,
        }
    }

    /// What a new file starts with: the source's licence, documentation if that is demanded, and the lints that the
    /// source's module allows.
    fn header(&self, least: &str) -> String {
        let source = &self.source.source;
        let notice = lines::notice(&source.text, &comments(source));
        let documentation = documentation(self.repath.routes, &self.destination, &self.repath.demands, least);
        let attributes =
            self.source.list.children().filter(|it| it.kind() == SyntaxKind::ATTR).map(|it| format!("{it}\n"));
        let is_inherited = self.destination.is_within(&self.source.place);
        let allowed: String = attributes.filter(|it| it.starts_with("#![allow(") && !is_inherited).collect();
        lines::paragraphs(&[notice, &documentation, &allowed])
    }
}
