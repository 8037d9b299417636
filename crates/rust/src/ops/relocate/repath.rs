//! Rewriting every path that a move breaks, and noting who must see what afterwards.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Draft, RelPath, Result};

use super::{
    change::{MovedText, Respelled, RustRelocation},
    visibility::Demands,
};
use crate::{
    edit::{Importer, NewImport},
    semantic::{ItemPath, ModuleScope, Routes, Stand, is_textual, path_to},
    syntax::{PathSetting, Segment, UseLeaf, WrittenPath, names, prose},
};

pub(super) struct Repath<'s> {
    pub routes: &'s Routes<'s>,
    pub change: &'s RustRelocation,
    pub imports: Importer,
    pub demands: Demands,
}

impl<'s> Repath<'s> {
    pub fn new(routes: &'s Routes<'s>, change: &'s RustRelocation) -> Self {
        Self { routes, change, imports: Importer::default(), demands: Demands::default() }
    }

    pub fn everywhere(&mut self, draft: &mut Draft) -> Result<()> {
        let (routes, change) = (self.routes, self.change);
        let is_concerned = |scope: &&ModuleScope| {
            change.touches(scope) || change.moved.iter().any(|(old, _)| scope.source.text.contains(old.name()))
        };
        let mut seen = BTreeSet::new();
        for scope in
            routes.all.iter().filter(is_concerned).filter(|it| seen.insert((&it.module.file, it.module.body.start)))
        {
            routes.oracle.analysis.snapshot.monitor().check()?;
            if change.may_reach(scope) {
                self.paths(scope, &scope.module.file, routes.spelled(scope), draft);
            }
            if change.may_reach(scope) && change.may_reach_unspelled(routes, scope) {
                self.paths(scope, &scope.module.file, routes.implied(scope), draft);
            }
            for item in scope.leaves().chunk_by(|a, b| a.item == b.item) {
                self.use_item(scope, item, draft);
            }
        }
        for (document, attribute) in routes.oracle.analysis.modules()?.documents.iter().collect::<BTreeMap<_, _>>() {
            if let (Some(scope), Some(text)) =
                (routes.of_file(&attribute.path), routes.oracle.analysis.snapshot.try_text(document)?)
            {
                self.paths(scope, document, &prose::paths(&text, 0..text.len()), draft);
            }
        }
        Ok(())
    }

    fn paths(&mut self, scope: &'s ModuleScope<'s>, file: &RelPath, paths: &[WrittenPath], draft: &mut Draft) {
        for list in paths.chunk_by(|a, b| a.shared > 0 && a.start() == b.start()) {
            match &list[0] {
                path if path.setting == PathSetting::Example => self.example(scope, file, list, draft),
                path if is_textual(self.routes, scope, path) => {}
                path if path.setting == PathSetting::MacroBody => self.in_macro_body(scope, path, draft),
                path => self.path(scope, file, path, draft),
            }
        }
    }

    fn path(&mut self, scope: &'s ModuleScope<'s>, file: &RelPath, path: &WrittenPath, draft: &mut Draft) {
        let (old, stand) = (names(&path.segments), self.change.stand(scope, path.start(), false));
        let new = self.change.respell(self.routes, &stand, &old);
        if path.setting == PathSetting::Code {
            self.adopt_twins(&stand, &old);
        }
        let is_lone_module = old.len() == 1 && new.target.as_ref().is_some_and(|it| it.is_module);
        match (&path.setting, &new.orphan) {
            (PathSetting::Code, _)
                if is_lone_module && !scope.source.text[path.segments[0].range.end..].starts_with("::") => {}
            (PathSetting::Code | PathSetting::Implied, Some(_)) => self.adopt(&stand, &old[0], &new),
            (PathSetting::Implied, None) => self.demand(&new, &stand.home),
            (PathSetting::Shortcut(end), _)
                if old != new.names && self.routes.walk(scope, &old, path.start()).len() == 1 =>
            {
                draft.insert(file, *end, format!("({})", new.names.join("::")));
            }
            (setting, _) => {
                if *setting == PathSetting::Code {
                    self.demand(&new, &stand.home);
                }
                replace_head(file, &path.segments, &new.names, draft);
            }
        }
    }

    /// The callers of a macro supply the first name of a path in its body, so only the way through modules can change.
    fn in_macro_body(&mut self, scope: &'s ModuleScope<'s>, path: &WrittenPath, draft: &mut Draft) {
        let old = names(&path.segments);
        if self.routes.walk(scope, &old, path.start()).len() > 1 {
            let stand =
                Stand { scope, home: self.change.place_of(&scope.place), offset: path.start(), is_import: false };
            let new = self.change.without_cargo().respell(self.routes, &stand, &old);
            self.demand(&new, &stand.home);
            replace_head(&scope.module.file, &path.segments, &new.names, draft);
        }
    }

    /// Imports what moves, for the builds in which a glob brought the first name of the path from there.
    fn adopt_twins(&mut self, stand: &Stand<'s>, path: &[String]) {
        let first = self.routes.walk(stand.scope, path, stand.offset).into_iter().next();
        for twin in first.iter().flat_map(|step| step.twins()) {
            let (target, is_private) =
                (self.change.place_of(&twin.target), |glob: &&UseLeaf| glob.visibility.is_empty());
            if self.change.cargo.is_some()
                && target != twin.target
                && twin.import.is_none()
                && twin.globs.last().is_some_and(is_private)
            {
                let passes =
                    (1..target.path.len()).map(|depth| target.ancestor(depth)).chain([target.clone()]).collect();
                let orphan = Respelled { names: Vec::new(), passes, orphan: Some(twin.clone()), target: None };
                self.adopt(stand, &path[0], &orphan);
            }
        }
    }

    /// Imports a name that a glob no longer brings.
    fn adopt(&mut self, stand: &Stand, name: &str, new: &Respelled) {
        let Some(binding) = &new.orphan else { return };
        let target = self.change.place_of(&binding.target);
        self.demand(new, &stand.home);
        // What moves gets its imports in the destination.
        let is_carried = stand.home != self.change.place_of(&stand.scope.place);
        if !is_carried && (target.parent() != stand.home || target.name() != name) {
            let importing = Stand { is_import: true, home: stand.home.clone(), ..*stand };
            let path = path_to(self.routes, &target, &importing, "crate", false);
            let alias = name.rsplit(' ').next().filter(|name| *name != target.name());
            let ending = alias.map(|name| format!(" as {name}")).unwrap_or_default();
            let conditions = binding.globs[1..].iter().copied().chain(binding.import).flat_map(UseLeaf::conditions);
            let attributes = binding.globs[0].attributes.iter().chain(conditions).cloned().collect();
            let import = NewImport { ending, attributes, ..NewImport::of(path) };
            self.imports.add_beside(&stand.scope.module.file, binding.globs[0], import);
        }
    }

    pub fn demand(&mut self, new: &Respelled, user: &ItemPath) {
        new.passes.iter().for_each(|place| self.demands.add(place, user));
    }

    fn use_item(&mut self, scope: &'s ModuleScope<'s>, leaves: &'s [UseLeaf], draft: &mut Draft) {
        let file = &scope.module.file;
        let mut changed: Vec<(&UseLeaf, Vec<String>)> = Vec::new();
        for leaf in leaves.iter().filter(|leaf| !leaf.segments.is_empty()) {
            if self.imports.is_removed(file, &leaf.range) {
                continue;
            }
            let stand = self.change.stand(scope, leaf.range.start, true);
            let new = self.change.respell(self.routes, &stand, &leaf.names());
            self.demand(&new, &stand.home);
            // What is re-exported must be as visible as the re-export.
            if let (Some(target), Some(reach)) = (&new.target, stand.home.reach(&leaf.visibility)) {
                self.demands.add(target, &reach);
            }
            let is_home = new.target.as_ref().is_some_and(|it| it.parent() == stand.home)
                && leaf.alias.is_none()
                && !leaf.is_glob;
            let was_home = self.routes.target(scope, leaf).is_some_and(|it| it.parent() == scope.place);
            if self.is_superseded(scope, leaf) {
                self.imports.remove(file, &leaf.range);
            } else if is_home && !was_home && leaf.block.is_none() {
                self.imports.remove(file, &leaf.range);
                let reach = stand.home.reach(&leaf.visibility).unwrap_or_default();
                new.target.iter().for_each(|it| self.demands.add(it, &reach));
            } else {
                changed.push((leaf, new.names));
            }
            self.patch_glob(&stand, leaf);
        }
        let trunk = leaves.iter().map(UseLeaf::shared).min().unwrap_or(0);
        let head = |(leaf, new): &(&UseLeaf, Vec<String>)| {
            new[..new.len().saturating_sub(leaf.segments.len() - trunk)].to_vec()
        };
        let is_one_edit = changed
            .iter()
            .all(|it| it.1.ends_with(&it.0.names()[trunk..]) && head(it) == head(&changed[0]) && !head(it).is_empty());
        match changed.first() {
            Some(first) if trunk > 0 && is_one_edit => {
                replace_head(file, &first.0.segments[..trunk], &head(first), draft)
            }
            _ => changed.into_iter().for_each(|(leaf, new)| self.leaf(file, leaves, leaf, new, draft)),
        }
    }

    /// A leaf changes where it stands if that suits its group, and else leaves it.
    fn leaf(&mut self, file: &RelPath, group: &[UseLeaf], leaf: &UseLeaf, new: Vec<String>, draft: &mut Draft) {
        let (old, shared) = (leaf.names(), leaf.shared());
        let is_nested = group.iter().any(|it| it.segments.len() > it.shared() + 1 || it.shared() != shared);
        let fits = new.len() > shared
            && old.len() > shared
            && new.starts_with(&old[..shared])
            && (shared == 0 || is_nested || new.len() == old.len());
        if fits {
            replace_head(file, &leaf.segments[shared..], &new[shared..], draft);
        } else if new != old {
            self.imports.remove(file, &leaf.range);
            self.imports.add_beside(file, leaf, NewImport::like(leaf, new));
        }
    }

    /// Whether `leaf` privately imports what the named re-export beside a glob is going to bring.
    fn is_superseded(&self, scope: &ModuleScope, leaf: &UseLeaf) -> bool {
        let is_plain = leaf.visibility.is_empty() && leaf.block.is_none() && leaf.alias.is_none() && !leaf.is_glob;
        let target = self.routes.target(scope, leaf).filter(|_| is_plain);
        let mut patched = scope.leaves().iter().flat_map(|glob| self.patches(scope, glob));
        target.is_some_and(|target| patched.any(|(old, ..)| *old == target))
    }

    /// The items that leave a glob which re-exports the source: the old and new place, and the visibility of each.
    fn patches(&self, scope: &ModuleScope, glob: &UseLeaf) -> Vec<(&'s ItemPath, &'s ItemPath, String)> {
        let cargo = self.change.cargo.as_ref().filter(|_| glob.is_glob && !glob.visibility.is_empty());
        let is_concerned = |cargo: &&MovedText| {
            self.routes.target(scope, glob).as_ref() == Some(&cargo.source)
                && scope.place != cargo.destination
                && !cargo.is_re_exported
        };
        let Some(cargo) = cargo.filter(is_concerned) else { return Vec::new() };
        let is_shadowed = |old: &ItemPath| {
            let hides =
                |leaf: &UseLeaf| !leaf.visibility.is_empty() || self.routes.target(scope, leaf).as_ref() != Some(old);
            scope.declared().iter().any(|it| it.name == old.name())
                || scope.own_leaves().any(|leaf| leaf.name().as_deref() == Some(old.name()) && hides(leaf))
        };
        let patch = |(old, new): &'s (ItemPath, ItemPath)| {
            let mut items = self.routes.declaration(old).map(|(_, item)| item);
            let item = items.find(|it| !it.is_macro() && scope.place.sees(&cargo.source, &it.visibility))?;
            let visibility =
                if item.visibility == "pub" || glob.visibility != "pub" { &glob.visibility } else { "pub(crate)" };
            (!is_shadowed(old)).then(|| (old, new, visibility.into()))
        };
        self.change.moved.iter().filter_map(patch).collect()
    }

    /// A glob that re-exports the source gets a named re-export for each item that leaves it.
    fn patch_glob(&mut self, stand: &Stand, leaf: &UseLeaf) {
        for (_, new, visibility) in self.patches(stand.scope, leaf) {
            let path = path_to(self.routes, new, stand, &leaf.segments[0].name, false);
            let import =
                NewImport { visibility: visibility.clone(), ending: String::new(), ..NewImport::like(leaf, path) };
            self.imports.add_beside(&stand.scope.module.file, leaf, import);
            (1..new.path.len()).for_each(|depth| self.demands.add(&new.ancestor(depth), &stand.home));
            self.demands.add(new, &stand.home.reach(&visibility).unwrap_or_default());
        }
    }
}

pub(super) fn replace_head(file: &RelPath, segments: &[Segment], new: &[String], draft: &mut Draft) {
    let old = names(segments);
    if old == new || old.is_empty() {
        return;
    }
    // At least one segment on each side is replaced, so that no `::` is left over or missing.
    let alike = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let kept = alike.min(old.len() - 1).min(new.len().saturating_sub(1));
    let head = segments[0].range.start..segments[old.len() - kept - 1].range.end;
    draft.rewrite(file, head, new[..new.len() - kept].join("::"));
}
