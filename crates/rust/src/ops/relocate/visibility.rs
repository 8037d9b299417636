//! Widening what a move would hide from its users, and no further than they need.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::SyntaxNode;
use regraft_plan::{Draft, Error, Result};

use super::{change::RustRelocation, members};
use crate::{
    semantic::{ItemPath, ModuleScope, Routes},
    syntax::{header_range, token_range, tokens, visibility_range},
};

/// The modules that must see each module or item, all as they are afterwards.
#[derive(Default)]
pub(super) struct Demands(BTreeMap<ItemPath, BTreeSet<ItemPath>>);

impl Demands {
    /// The default place stands for every other crate.
    pub fn add(&mut self, place: &ItemPath, user: &ItemPath) {
        self.0.entry(place.clone()).or_default().insert(user.clone());
    }

    /// The visibility that the declaration of `place` needs, given the one that it has.
    pub fn visibility(&self, place: &ItemPath, present: &str) -> String {
        enough(&place.parent(), present, self.0.get(place).into_iter().flatten())
    }

    /// Something of the crate `from` that code in `user` must see.
    pub fn any_of(&self, from: &ItemPath, user: &ItemPath) -> Option<&ItemPath> {
        self.0.iter().find(|(place, users)| place.krate == from.krate && users.contains(user)).map(|(place, _)| place)
    }

    fn size(&self) -> usize {
        self.0.values().map(BTreeSet::len).sum()
    }

    /// Widens members and items. The declarations of modules that move are written elsewhere.
    pub fn widen(&mut self, routes: &Routes, change: &RustRelocation, draft: &mut Draft) -> Result<()> {
        for member in members::hidden(routes, change) {
            let least = if holds_at(&member.home, &member.visibility) { &member.visibility } else { "" };
            set(member.scope, &member.node, &member.visibility, &enough(&member.home, least, &member.users), draft);
            self.expose_types(routes, change, member.scope, &member.node, &member.users);
        }
        let items = || {
            change
                .touched(routes)
                .flat_map(|scope| scope.declared().iter().map(move |it| (scope, it, scope.place_of(it))))
        };
        let mut size = 0;
        while std::mem::replace(&mut size, self.size()) != size {
            for (scope, item, old) in items() {
                let new = change.place_of(&old);
                if new != old || self.visibility(&new, &item.visibility) != item.visibility {
                    let users = self.0.get(&new).cloned().unwrap_or_default();
                    self.expose_types(routes, change, scope, &item.node, &users);
                }
            }
        }
        for (scope, item, old) in items() {
            let new = change.place_of(&old);
            let is_redeclared = change.cargo.is_none()
                && change.moved.iter().any(|(moved, _)| *moved == old)
                && new.parent() != old.parent();
            let present =
                if new != old && !holds_at(&new.parent(), &item.visibility) { "pub(crate)" } else { &item.visibility };
            let wanted = self.visibility(&new, present);
            if item.is_made() && wanted != item.visibility {
                let place = draft.snapshot().disk_place(&scope.source.span(&item.node));
                let message = format!("`{}` would be out of reach, and the macro at {place} defines it", item.name);
                return Err(Error::refused("unreachable-name", message, format!("make it `{wanted}` first")));
            }
            if !item.is_macro() && !is_redeclared {
                set(scope, &item.node, &item.visibility, &wanted, draft);
            }
        }
        Ok(())
    }

    /// Whoever uses an item must see the types of its signature.
    fn expose_types(
        &mut self,
        routes: &Routes,
        change: &RustRelocation,
        scope: &ModuleScope,
        item: &SyntaxNode,
        users: &BTreeSet<ItemPath>,
    ) {
        let header = header_range(item);
        let is_type = |it: &ra_ap_syntax::SyntaxToken| {
            header.contains(&token_range(it).start) && it.text().starts_with(char::is_uppercase)
        };
        for name in tokens(item).into_iter().filter(is_type) {
            let steps = routes.walk(scope, &[name.text().into()], token_range(&name).start);
            let home = change.home_of(scope, header.start);
            let own = users.iter().filter(|user| user.krate == scope.place.krate || user.krate == home.krate);
            own.for_each(|user| steps.iter().for_each(|step| self.add(&change.place_of(&step.place), user)));
        }
    }
}

/// Whether `visibility` can be written in `home`.
pub(super) fn holds_at(home: &ItemPath, visibility: &str) -> bool {
    !(visibility.contains("super") && home.path.is_empty())
        && home.reach(visibility).is_none_or(|reach| home.is_within(&reach))
}

/// `present` if all `users` see what `home` marks so, and else the narrowest visibility that they do see.
fn enough<'p>(home: &ItemPath, present: &str, users: impl IntoIterator<Item = &'p ItemPath> + Clone) -> String {
    let serves = |visibility: &&str| users.clone().into_iter().all(|user| user.sees(home, visibility));
    let wider = ["pub(super)", "pub(crate)"].into_iter().skip(usize::from(home.path.len() < 2));
    std::iter::once(present).chain(wider).find(serves).unwrap_or("pub").into()
}

fn set(scope: &ModuleScope, item: &SyntaxNode, present: &str, wanted: &str, draft: &mut Draft) {
    let (file, at) = (&scope.module.file, visibility_range(item));
    match present {
        _ if present == wanted => {}
        "" => draft.prefix(file, at.start, format!("{wanted} ")),
        _ if wanted.is_empty() => draft.remove(file, at.start..at.end + 1),
        _ => draft.rewrite(file, at, wanted),
    }
}
