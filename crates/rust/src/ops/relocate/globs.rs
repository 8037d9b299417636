//! What depends on a glob import, or on an import that a glob passes down.

use ra_ap_syntax::{
    AstNode,
    ast::{self, HasName},
};
use regraft_model::{lists, relocate::Imported};
use regraft_plan::RelPath;

use super::{anatomy::all_paths, repath::Repath};
use crate::{
    edit::{Importer, NewImport},
    knowledge::PRELUDE,
    semantic::{ItemPath, ModuleScope, NameRoute, Routes, Stand, path_to},
    syntax::{UseLeaf, WrittenPath, names},
};

/// The globs that may bring the first name of `path`, which the module tree does not show: that of an enum with
/// such a variant, or else those of libraries.
pub(super) fn unseen<'s>(routes: &Routes, scope: &'s ModuleScope, path: &WrittenPath) -> Vec<&'s UseLeaf> {
    let first = &path.segments[0];
    let has_variant = |place: &ItemPath| {
        let mut variants =
            routes.declaration(place).flat_map(|(_, it)| it.node.descendants().filter_map(ast::Variant::cast));
        !place.is_module && variants.any(|variant| variant.name().is_some_and(|own| own.text() == first.name.as_str()))
    };
    let of_enums = leading_to(routes, scope, &has_variant, &mut Vec::new());
    let of_libraries = leading_to(routes, scope, &|place| place.krate.is_none(), &mut Vec::new());
    if of_enums.is_empty() && !of_libraries.is_empty() && needs_import(routes, scope, path) {
        of_libraries
    } else {
        of_enums
    }
}

/// Whether the first name of `path` is an item, and not the prelude's.
fn needs_import(routes: &Routes, scope: &ModuleScope, path: &WrittenPath) -> bool {
    let first = &path.segments[0];
    let is_in_prelude = lists(PRELUDE, &first.name);
    let word = Some(scope.word(first)).filter(|word| !word.range().is_empty());
    // A primitive type is described by its documentation alone.
    match word.and_then(|it| routes.oracle.describe(&it)).filter(|it| it.name() == first.name) {
        // The prelude has no alias, such as `io::Result`, and of these traits only the derives.
        Some(item) if is_in_prelude => {
            item.keyword == "type" || item.keyword == "trait" && lists("Debug Hash", &first.name)
        }
        Some(item) if !item.keyword.starts_with("macro") => true,
        // By convention, for a derive and for code that the engine does not see.
        _ => {
            let is_called = scope.source.text[first.range.end..].starts_with('(');
            !is_in_prelude && (first.name.starts_with(char::is_uppercase) || is_called)
        }
    }
}

/// The globs of `scope` that take all names from a place that is `wanted`, directly or through modules that are
/// not yet `seen`.
fn leading_to<'s>(
    routes: &Routes,
    scope: &'s ModuleScope,
    wanted: &dyn Fn(&ItemPath) -> bool,
    seen: &mut Vec<ItemPath>,
) -> Vec<&'s UseLeaf> {
    seen.push(scope.place.clone());
    let mut leads = |place: ItemPath| {
        let is_new = !seen.contains(&place);
        let passes_on = |inner: &ModuleScope| {
            leading_to(routes, inner, wanted, seen).iter().any(|glob| scope.place.sees(&inner.place, &glob.visibility))
        };
        wanted(&place) || is_new && routes.at(&place).any(passes_on)
    };
    scope.own_leaves().filter(|glob| glob.is_glob && routes.target(scope, glob).is_some_and(&mut leads)).collect()
}

fn passes(binding: &NameRoute, leaf: &UseLeaf) -> bool {
    binding.globs.iter().copied().chain(binding.import).any(|it| std::ptr::eq(it, leaf))
}

/// Removes an import that its own module no longer uses. The modules inside that got it by a glob import it
/// themselves; for one that spells a path to it, it stays.
pub(super) fn retire(routes: &Routes, file: &RelPath, import: &Imported, imports: &mut Importer) {
    let Some(own) = routes.of_file(file) else { return };
    let Some(leaf) = own.leaves().iter().find(|leaf| leaf.range == import.entry) else { return };
    let mut heirs = Vec::new();
    for scope in routes.within(&own.place).filter(|scope| scope.place != own.place) {
        for (path, _) in all_paths(routes, scope) {
            let steps = routes.walk(scope, &names(&path.segments), path.start());
            let mut bindings = steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.binding.as_ref()?)));
            match bindings.find(|(_, binding)| passes(binding, leaf)) {
                Some((0, NameRoute { globs, target, .. })) if !globs.is_empty() => {
                    let stand = Stand { scope, home: scope.place.clone(), offset: path.start(), is_import: true };
                    heirs.push((
                        scope,
                        globs[0],
                        NewImport::like(leaf, path_to(routes, target, &stand, "crate", false)),
                    ));
                }
                Some(_) => return,
                None => {}
            }
        }
    }
    heirs.into_iter().for_each(|(scope, glob, import)| imports.add_beside(&scope.module.file, glob, import));
    imports.remove(file, &import.entry);
}

impl<'s> Repath<'s> {
    /// Removes the private globs that brought only what has moved, or what only moved code used.
    pub fn drop_spent_globs(&mut self) {
        let (routes, change) = (self.routes, self.change);
        for scope in change.touched(routes) {
            let staying = scope.leaves().iter().filter(|leaf| change.home_of(scope, leaf.range.start) == scope.place);
            for glob in staying.filter(|leaf| leaf.is_glob && leaf.visibility.is_empty()) {
                let Some(from) = routes.target(scope, glob) else { continue };
                let is_concerned =
                    change.cargo.as_ref().is_some_and(|it| it.source == scope.place || it.source == from);
                if is_concerned && self.is_spent(scope, glob, &from) {
                    self.imports.remove(&scope.module.file, &glob.range);
                }
            }
        }
    }

    fn is_spent(&self, owner: &'s ModuleScope<'s>, glob: &UseLeaf, from: &ItemPath) -> bool {
        let routes = self.routes;
        // All that a library's module brings cannot be known, but an enum brings only capitalised names.
        let is_unknown = |place: &ItemPath| place.krate.is_none() && !place.name().starts_with(char::is_uppercase);
        if is_unknown(from)
            || routes.at(from).any(|it| !leading_to(routes, it, &is_unknown, &mut Vec::new()).is_empty())
        {
            return false;
        }
        let mut was_used = false;
        for scope in routes.within(&owner.place) {
            for (path, leaf) in all_paths(routes, scope) {
                let (old, at) = (names(&path.segments), leaf.map_or(path.start(), |leaf| leaf.range.start));
                let steps = routes.walk(scope, &old, at);
                let may_be_brought = || {
                    let globs = unseen(routes, scope, &path);
                    globs.iter().any(|it| scope.place != owner.place || std::ptr::eq(*it, glob))
                        || path.is_macro && routes.declaration(&from.child(&old[0], false)).next().is_some()
                        || glob.block.is_some() && old[0].starts_with(char::is_uppercase) && !from.is_module
                };
                if steps.iter().flat_map(|step| &step.binding).any(|it| passes(it, glob))
                    || steps.is_empty() && may_be_brought()
                {
                    let stand = self.change.stand(scope, at, leaf.is_some());
                    if stand.home == scope.place && self.change.respell(routes, &stand, &old).orphan.is_none() {
                        return false;
                    }
                    was_used = true;
                }
            }
        }
        was_used
    }
}
