//! Keeping each `macro_rules!` in view of its callers, which depends on its place in the text.

use std::collections::BTreeSet;

use ra_ap_syntax::Edition;
use regraft_plan::{Draft, lines};

use super::{
    change::MovedText,
    declare::{ModItem, Newcomer},
    repath::Repath,
};
use crate::{
    edit::NewImport,
    semantic::{FoundMacro, ItemPath, ModuleScope, Routes, is_textual, macro_definition},
    syntax::{PathSetting, WrittenPath, comments, extent, range, visibility_range},
};

/// The offset in each module, from `scope` outwards, at which the text of `offset` stands.
/// With `as_macro` it ends where no `#[macro_use]` passes macros on.
fn outwards<'s>(
    routes: &'s Routes<'s>,
    scope: &'s ModuleScope<'s>,
    offset: usize,
    as_macro: bool,
) -> Vec<(&'s ItemPath, usize)> {
    let step = |(scope, _): &(&'s ModuleScope<'s>, usize)| {
        let (parent, item) = routes.declaration_of(scope)?;
        let is_open = !as_macro || item.has_attribute("macro_use") || scope.source.text.contains("#![macro_use]");
        is_open.then(|| (parent, range(&item.node).start))
    };
    std::iter::successors(Some((scope, offset)), step).map(|(scope, offset)| (&scope.place, offset)).collect()
}

/// Where the moved items go: into a module that exists, or one that is to be declared.
pub(super) enum Landing<'s, 'd> {
    Existing(&'s ModuleScope<'s>),
    New(&'d Newcomer<'s>, &'d mut ModItem),
}

impl<'s> Repath<'s> {
    /// Keeps in view each macro that moved code calls, and each moved macro for the code that stays.
    pub fn supply_macros(&mut self, source: &'s ModuleScope<'s>, landing: &mut Landing<'s, '_>, draft: &mut Draft) {
        let (routes, change) = (self.routes, self.change);
        let Some(cargo) = &change.cargo else { return };
        let is_moved = |(home, item): FoundMacro| change.home_of(home, range(&item.node).end - 1) != home.place;
        let moves_any = source.declared().iter().any(|item| item.is_macro() && is_moved((source, item)));
        let may_call =
            |it: &&ModuleScope| std::ptr::eq(*it, source) || moves_any && it.place.krate == source.place.krate;
        for scope in routes.all.iter().filter(may_call) {
            let mut seen = BTreeSet::new();
            let is_call = |it: &&WrittenPath| it.setting != PathSetting::MacroBody && is_textual(routes, scope, it);
            for call in routes.paths(scope).filter(is_call) {
                let (name, is_carried) = (&call.segments[0].name, change.home_of(scope, call.start()) != scope.place);
                let Some(found) = macro_definition(routes, scope, name).filter(|_| seen.insert((name, is_carried)))
                else {
                    continue;
                };
                match (is_carried, is_moved(found)) {
                    (true, false) => self.bring_macro(found, source, cargo, landing, draft),
                    (false, true) => self.follow_macro(found, scope, cargo, landing, draft),
                    _ => {}
                }
            }
        }
    }

    /// Lets the destination call a macro that stays where it is.
    fn bring_macro(
        &mut self,
        (home, item): FoundMacro<'s>,
        source: &'s ModuleScope<'s>,
        cargo: &MovedText,
        landing: &mut Landing<'s, '_>,
        draft: &mut Draft,
    ) {
        let defined = outwards(self.routes, home, range(&item.node).start, true);
        let reached = |user: &'s ModuleScope<'s>| {
            let used = outwards(self.routes, user, usize::MAX, false);
            defined.iter().find(|(place, at)| used.iter().any(|(own, from)| own == place && at < from))
        };
        let user = match landing {
            Landing::Existing(scope) => *scope,
            Landing::New(newcomer, _) => newcomer.parent,
        };
        match (reached(user), landing) {
            (Some((place, at)), Landing::New(_, declaration)) if **place == user.place => {
                declaration.after = declaration.after.max(at + 1);
            }
            (Some(_), _) => {}
            // A macro of the standard library, with a namesake somewhere in the project.
            (None, _) if reached(source).is_none() && source.leaves().iter().all(|leaf| !leaf.is_glob) => {}
            (None, landing) => match self.path_of_macro((home, item), &home.place, draft) {
                Some(path) if path.len() == 2 && cargo.destination.path.is_empty() => {}
                Some(path) => {
                    self.imports.add(&cargo.to, NewImport::of(path));
                    self.demand_modules(&home.place, &cargo.destination);
                }
                None => {
                    let Some((parent, module)) = self.routes.declaration_of(home) else { return };
                    let at = visibility_range(&module.node).start;
                    let indent = lines::indent(&parent.source.text, at);
                    draft.prefix(&parent.module.file, at, format!("#[macro_use]\n{indent}"));
                    if let (Landing::New(_, declaration), true) = (landing, parent.place == user.place) {
                        declaration.at = Some(extent(&parent.source, &module.node, &[]).end);
                    }
                }
            },
        }
    }

    /// Lets `user` go on calling a macro that moves.
    fn follow_macro(
        &mut self,
        (home, item): FoundMacro<'s>,
        user: &ModuleScope,
        cargo: &MovedText,
        landing: &mut Landing<'s, '_>,
        draft: &mut Draft,
    ) {
        match (self.path_of_macro((home, item), &cargo.destination, draft), landing) {
            (Some(path), _) if path[1..path.len() - 1] == user.place.path => {}
            (Some(path), _) => {
                self.imports.add_to(user, NewImport::of(path));
                self.demand_modules(&cargo.destination, &user.place);
            }
            (None, Landing::New(newcomer, declaration)) if declaration.at.is_none() => {
                let declared =
                    self.routes.declaration_of(home).filter(|(parent, _)| parent.place == newcomer.parent.place);
                let (holder, first) = declared.unwrap_or((home, item));
                declaration.above += "#[macro_use]\n";
                declaration.at = (holder.place == newcomer.parent.place)
                    .then(|| extent(&holder.source, &first.node, &comments(&holder.source)).start);
            }
            (None, _) => {}
        }
    }

    /// The path that imports a macro of `module`, which a `use` after it provides. The 2015 edition has no such `use`.
    fn path_of_macro(&self, (home, item): FoundMacro, module: &ItemPath, draft: &mut Draft) -> Option<Vec<String>> {
        if item.has_attribute("macro_export") {
            return Some(vec!["crate".into(), item.name.clone()]);
        }
        if home.source.edition == Edition::Edition2015 {
            return None;
        }
        if home.leaves().iter().all(|leaf| leaf.name().as_ref() != Some(&item.name)) {
            let (text, end) = (&home.source.text, range(&item.node).end);
            let (indent, guard) = (lines::indent(text, end), home.source.guard_within(range(&item.node), end - 1));
            let condition = guard.attribute().map(|it| format!("{indent}{it}\n")).unwrap_or_default();
            let line = format!("{}\n{condition}{indent}pub(crate) use {};", &text[end - 1..end], item.name);
            draft.rewrite(&home.module.file, end - 1..end, line);
        }
        Some([&["crate".into()], &module.path[..], std::slice::from_ref(&item.name)].concat())
    }

    fn demand_modules(&mut self, module: &ItemPath, user: &ItemPath) {
        (1..=module.path.len()).for_each(|depth| self.demands.add(&module.ancestor(depth), user));
    }
}
