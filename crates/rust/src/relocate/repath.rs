//! Rewriting every path that a move breaks, and noting who must see what afterwards.

use std::collections::{BTreeMap, BTreeSet};

use regraft_code::relocate::Edits;
use regraft_plan::{RelPath, Result, Span};

use super::{
    change::{Change, Respelled, Stand, path_to},
    imports::{Import, Imports},
    leaves::{Leaf, Segment, names},
    paths::{self, Path, Setting},
    scopes::{Place, Scope, Scopes},
    traits,
    visibility::Demands,
};
use crate::modules::Placement;

pub(super) struct Repath<'s> {
    pub scopes: &'s Scopes<'s>,
    pub change: &'s Change,
    pub imports: Imports,
    pub demands: Demands,
}

impl<'s> Repath<'s> {
    pub fn new(scopes: &'s Scopes<'s>, change: &'s Change) -> Self {
        Self { scopes, change, imports: Imports::default(), demands: Demands::default() }
    }

    pub fn everywhere(&mut self, edits: &mut Edits) -> Result<()> {
        let (scopes, change) = (self.scopes, self.change);
        let source = change.cargo.as_ref().and_then(|cargo| scopes.at(&cargo.source).next());
        let candidates = source.map(|source| traits::in_scope(scopes, source)).unwrap_or_default();
        let is_concerned = |scope: &&Scope| {
            change.moved.iter().any(|(old, _)| old.krate == scope.place.krate || scope.source.text.contains(old.name()))
        };
        let mut seen = BTreeSet::new();
        for scope in
            scopes.all.iter().filter(is_concerned).filter(|it| seen.insert((&it.module.file, it.module.body.start)))
        {
            scopes.analysis.snapshot.monitor().check()?;
            let is_below =
                source.is_some_and(|source| scope.place.is_within(&source.place) && scope.place != source.place);
            let calls = if is_below { traits::calls(&scope.source, &candidates) } else { Vec::new() };
            let all = paths::of(&scope.source).into_iter().chain(calls);
            self.paths(scope, &scope.module.file, all.filter(|path| scope.holds(path.start())).collect(), edits);
            for item in scope.leaves.chunk_by(|a, b| a.item == b.item) {
                self.use_item(scope, item, edits);
            }
        }
        for (document, attribute) in scopes.analysis.modules()?.documents.iter().collect::<BTreeMap<_, _>>() {
            if let (Some(scope), Some(text)) =
                (scopes.of_file(&attribute.path), scopes.analysis.snapshot.try_text(document)?)
            {
                self.paths(scope, document, paths::in_prose(&text, 0..text.len()), edits);
            }
        }
        Ok(())
    }

    fn paths(&mut self, scope: &'s Scope<'s>, file: &RelPath, paths: Vec<Path>, edits: &mut Edits) {
        for path in paths.iter().filter(|path| !path.segments.is_empty()) {
            let (old, stand) = (names(&path.segments), self.change.stand(scope, path.start(), false));
            let is_doctest = path.setting == Setting::Example && self.scopes.library(scope, &old[0]).is_some();
            if path.setting == Setting::Example && !is_doctest && old[0] != "crate" {
                continue;
            }
            let new = self.change.respell(self.scopes, &stand, &old);
            let is_lone_module = old.len() == 1 && new.target.as_ref().is_some_and(|it| it.is_module);
            match (&path.setting, &new.orphan) {
                (Setting::Code, _)
                    if is_lone_module && !scope.source.text[path.segments[0].range.end..].starts_with("::") => {}
                (Setting::Code | Setting::Method, Some(_)) => self.adopt(&stand, &old[0], &new),
                (Setting::Method, None) => self.demand(&new, &stand.home),
                (Setting::Shortcut(end), _)
                    if old != new.names && !matches!(old[0].as_str(), "crate" | "super" | "self") =>
                {
                    edits.insert(file, *end, format!("({})", new.names.join("::")));
                }
                (setting, _) => {
                    match setting {
                        Setting::Code => self.demand(&new, &stand.home),
                        Setting::Example if is_doctest && old != new.names => self.demand(&new, &Place::default()),
                        _ => {}
                    }
                    let shared = if new.names.starts_with(&old[..path.shared]) { path.shared } else { 0 };
                    let changed = changed_head(&old, &new.names);
                    // An entry of a list in an example cannot leave it, so only what the list shares can change.
                    if shared > 0
                        || path.shared == 0
                        || changed < path.shared
                        || new.names.len() == old.len() && self.change.cargo.is_none()
                    {
                        replace_head(file, &path.segments[shared..], &new.names[shared..], edits);
                    } else {
                        edits.mention(&Span::new(file, path.segments[path.segments.len() - 1].range.clone()));
                    }
                }
            }
        }
    }

    /// Imports a name that a glob no longer brings.
    fn adopt(&mut self, stand: &Stand, name: &str, new: &Respelled) {
        let Some(binding) = &new.orphan else { return };
        let target = self.change.place_of(&binding.target);
        self.demand(new, &stand.home);
        if target.parent() != stand.home || target.name() != name {
            let path = path_to(self.scopes, &target, stand, "crate", false);
            let alias = name.rsplit(' ').next().filter(|name| *name != target.name());
            let import =
                Import { ending: alias.map(|name| format!(" as {name}")).unwrap_or_default(), ..Import::of(path) };
            self.imports.add_beside(&stand.scope.module.file, binding.globs[0], import);
        }
    }

    pub fn demand(&mut self, new: &Respelled, user: &Place) {
        new.passes.iter().for_each(|place| self.demands.add(place, user));
    }

    fn use_item(&mut self, scope: &'s Scope<'s>, leaves: &'s [Leaf], edits: &mut Edits) {
        let file = &scope.module.file;
        let mut changed: Vec<(&Leaf, Vec<String>)> = Vec::new();
        for leaf in leaves.iter().filter(|leaf| !leaf.segments.is_empty()) {
            if self.imports.is_removed(file, &leaf.range) {
                continue;
            }
            let stand = self.change.stand(scope, leaf.range.start, true);
            let new = self.change.respell(self.scopes, &stand, &leaf.names());
            self.demand(&new, &stand.home);
            // What is re-exported must be as visible as the re-export.
            if let (Some(target), Some(reach)) = (&new.target, stand.home.reach(&leaf.visibility)) {
                self.demands.add(target, &reach);
            }
            let is_home = new.target.as_ref().is_some_and(|it| it.parent() == stand.home)
                && leaf.alias.is_none()
                && !leaf.is_glob;
            let was_home = self.scopes.target(scope, leaf).is_some_and(|it| it.parent() == scope.place);
            if is_home && !was_home && leaf.block.is_none() {
                self.imports.remove(file, &leaf.range);
                new.target
                    .iter()
                    .for_each(|it| self.demands.add(it, &stand.home.reach(&leaf.visibility).unwrap_or_default()));
            } else {
                changed.push((leaf, new.names));
            }
            self.patch_glob(&stand, leaf);
        }
        let trunk = leaves.iter().map(Leaf::shared).min().unwrap_or(0);
        let head =
            |(leaf, new): &(&Leaf, Vec<String>)| new[..new.len().saturating_sub(leaf.segments.len() - trunk)].to_vec();
        let is_one_edit = changed
            .iter()
            .all(|it| it.1.ends_with(&it.0.names()[trunk..]) && head(it) == head(&changed[0]) && !head(it).is_empty());
        match changed.first() {
            Some(first) if trunk > 0 && is_one_edit => {
                replace_head(file, &first.0.segments[..trunk], &head(first), edits)
            }
            _ => changed.into_iter().for_each(|(leaf, new)| self.leaf(file, leaves, leaf, new, edits)),
        }
    }

    /// A leaf changes where it stands if that suits its group, and else leaves it.
    fn leaf(&mut self, file: &RelPath, group: &[Leaf], leaf: &Leaf, new: Vec<String>, edits: &mut Edits) {
        let (old, shared) = (leaf.names(), leaf.shared());
        let is_nested = group.iter().any(|it| it.segments.len() > it.shared() + 1 || it.shared() != shared);
        let fits = new.len() > shared
            && old.len() > shared
            && new.starts_with(&old[..shared])
            && (shared == 0 || is_nested || new.len() == old.len());
        if fits {
            replace_head(file, &leaf.segments[shared..], &new[shared..], edits);
        } else if new != old {
            self.imports.remove(file, &leaf.range);
            self.imports.add_beside(file, leaf, Import::like(leaf, new));
        }
    }

    /// A glob that re-exports the source gets a named re-export for each item that leaves it.
    fn patch_glob(&mut self, stand: &Stand, leaf: &Leaf) {
        let Some(cargo) = self.change.cargo.as_ref().filter(|_| leaf.is_glob && !leaf.visibility.is_empty()) else {
            return;
        };
        if self.scopes.target(stand.scope, leaf).as_ref() != Some(&cargo.source) || stand.home == cargo.destination {
            return;
        }
        for (old, new) in &self.change.moved {
            let Some((_, item)) =
                self.scopes.declaration(old).find(|(_, it)| stand.home.sees(&cargo.source, &it.visibility))
            else {
                continue;
            };
            let visibility =
                if item.visibility == "pub" || leaf.visibility != "pub" { &leaf.visibility } else { "pub(crate)" };
            let path = path_to(self.scopes, new, stand, &leaf.segments[0].name, false);
            let import = Import { visibility: visibility.into(), ending: String::new(), ..Import::like(leaf, path) };
            self.imports.add_beside(&stand.scope.module.file, leaf, import);
            (1..new.path.len()).for_each(|depth| self.demands.add(&new.ancestor(depth), &stand.home));
            self.demands.add(new, &stand.home.reach(visibility).unwrap_or_default());
        }
    }

    /// Whether other crates can spell the path to `module`.
    pub fn is_public(&self, module: &Place) -> bool {
        let is_library = self
            .scopes
            .at(&module.ancestor(0))
            .any(|it| it.module.placement == Placement::Root && it.module.krate.is_library());
        is_library
            && (1..=module.path.len())
                .all(|depth| self.scopes.declaration(&module.ancestor(depth)).any(|(_, it)| it.visibility == "pub"))
    }
}

/// How many segments at the start of `old` differ from `new`.
fn changed_head(old: &[String], new: &[String]) -> usize {
    old.len() - old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count()
}

fn replace_head(file: &RelPath, segments: &[Segment], new: &[String], edits: &mut Edits) {
    let old = names(segments);
    if old == new || old.is_empty() {
        return;
    }
    // At least one segment on each side is replaced, so that no `::` is left over or missing.
    let kept = (old.len() - changed_head(&old, new)).min(old.len() - 1).min(new.len().saturating_sub(1));
    edits.replace(
        file,
        segments[0].range.start..segments[old.len() - kept - 1].range.end,
        new[..new.len() - kept].join("::"),
    );
}
