//! Where modules and items are after a move, and what a path must then be.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::RelPath;

use crate::semantic::{ItemPath, ModuleScope, NameRoute, PathStep, Routes, Stand, path_to};

#[derive(Default)]
pub(super) struct RustRelocation {
    /// Modules that move with all that is in them, and single items.
    pub moved: Vec<(ItemPath, ItemPath)>,
    pub cargo: Option<MovedText>,
}

/// Text that goes from one module to another.
pub(super) struct MovedText {
    pub file: RelPath,
    pub to: RelPath,
    pub extents: Vec<Range<usize>>,
    pub source: ItemPath,
    pub destination: ItemPath,
    /// The names that the source no longer has.
    pub lost: BTreeSet<String>,
    /// The names that the destination has afterwards.
    pub gained: BTreeSet<String>,
    /// The source goes on exporting the items.
    pub is_re_exported: bool,
}

/// What becomes of a path.
pub(super) struct Respelled<'s> {
    pub names: Vec<String>,
    /// What it passes afterwards, all of which must be visible.
    pub passes: Vec<ItemPath>,
    /// Its first name came by a glob and no longer does: the binding that it had.
    pub orphan: Option<NameRoute<'s>>,
    /// What its last followed segment is afterwards.
    pub target: Option<ItemPath>,
}

enum ImportFate {
    Kept,
    Renamed(String),
    Broken,
}

impl RustRelocation {
    pub fn place_of(&self, place: &ItemPath) -> ItemPath {
        let holds = |old: &ItemPath| {
            if old.is_module {
                place.is_within(old)
            } else {
                place.krate == old.krate && place.path.starts_with(&old.path) && !place.is_module
            }
        };
        match self.moved.iter().find(|(old, _)| holds(old)) {
            Some((old, new)) => ItemPath {
                krate: new.krate.clone(),
                path: [&new.path[..], &place.path[old.path.len()..]].concat(),
                is_module: place.is_module,
            },
            None => place.clone(),
        }
    }

    pub fn without_cargo(&self) -> Self {
        Self { moved: self.moved.clone(), cargo: None }
    }

    /// Whether something moves in the crate of `scope`, or into it.
    pub fn touches(&self, scope: &ModuleScope) -> bool {
        self.moved.iter().any(|(old, new)| old.krate == scope.place.krate || new.krate == scope.place.krate)
    }

    pub fn touched<'s>(&self, routes: &'s Routes<'s>) -> impl Iterator<Item = &'s ModuleScope<'s>> {
        routes.all.iter().filter(|scope| self.touches(scope))
    }

    /// Whether a path in `scope` can break: it moves, spells what does, or has names that it does not spell.
    pub fn may_reach(&self, scope: &ModuleScope) -> bool {
        let lost = self.cargo.iter().flat_map(|cargo| &cargo.lost).map(String::as_str);
        let mut names = self.moved.iter().map(|(old, _)| old.name()).chain(lost);
        self.moved.iter().any(|(old, _)| scope.place.is_within(old))
            || scope.leaves().iter().any(|leaf| leaf.is_glob)
            || names.any(|name| scope.source.text.contains(name))
    }

    /// Whether what `scope` needs without spelling it can be lost, which only a name that it has now can be.
    pub fn may_reach_unspelled(&self, routes: &Routes, scope: &ModuleScope) -> bool {
        let has = |name: &String| routes.has_name(scope, name);
        match &self.cargo {
            Some(cargo) => {
                scope.place == cargo.source
                    || cargo.lost.iter().any(has)
                    || self.moved.iter().any(|(old, _)| has(&old.name().into()))
            }
            None => false,
        }
    }

    /// The module that the text at `offset` is in afterwards.
    pub fn home_of(&self, scope: &ModuleScope, offset: usize) -> ItemPath {
        match &self.cargo {
            Some(cargo)
                if cargo.source == scope.place
                    && cargo.file == scope.module.file
                    && cargo.extents.iter().any(|it| it.contains(&offset)) =>
            {
                cargo.destination.clone()
            }
            _ => self.place_of(&scope.place),
        }
    }

    pub fn stand<'s>(&self, scope: &'s ModuleScope<'s>, offset: usize, is_import: bool) -> Stand<'s> {
        Stand { scope, home: self.home_of(scope, offset), offset, is_import }
    }

    pub fn respell<'s>(&self, routes: &'s Routes<'s>, stand: &Stand<'s>, names: &[String]) -> Respelled<'s> {
        let steps = routes.walk(stand.scope, names, stand.offset);
        let mut new = Respelled { names: names.to_vec(), passes: Vec::new(), orphan: None, target: None };
        let mut last_broken = None;
        let is_rooted = stand.is_import && names.first().is_some_and(|first| stand.scope.imports_from_root(first));
        let mut at = if is_rooted { stand.home.ancestor(0) } else { stand.home.clone() };
        for (index, (step, name)) in steps.iter().zip(names).enumerate() {
            let place = self.place_of(&step.place);
            match self.fate(step, name, &at, stand, index == 0) {
                ImportFate::Kept => {}
                ImportFate::Renamed(name) => new.names[index] = name,
                ImportFate::Broken => last_broken = Some(index),
            }
            if last_broken == Some(index) {
                new.passes = (1..place.path.len()).map(|depth| place.ancestor(depth)).collect();
            }
            let is_direct = |it: &NameRoute| it.import.is_none() || self.place_of(&it.holder) == place.parent();
            let is_direct = step.binding.as_ref().is_some_and(is_direct);
            new.passes.extend((is_direct || last_broken == Some(index)).then(|| place.clone()));
            at = place;
        }
        if let Some(index) = last_broken {
            new.orphan = steps[0].binding.clone().filter(|it| index == 0 && !it.globs.is_empty());
            let is_extern =
                steps[0].binding.is_none() && !matches!(names[0].as_str(), "crate" | "$crate" | "self" | "super");
            let head = path_to(routes, &self.place_of(&steps[index].place), stand, &names[0], is_extern);
            new.names.splice(..=index, head);
        }
        new.target = Some(at).filter(|_| !steps.is_empty() && steps.len() == names.len());
        new
    }

    /// Whether `name` still leads from `at` to where it led.
    fn fate(&self, step: &PathStep, name: &str, at: &ItemPath, stand: &Stand, is_first: bool) -> ImportFate {
        let (place, user) = (self.place_of(&step.place), &stand.home);
        let Some(binding) = &step.binding else {
            let is_right = match name {
                "self" => place == *at,
                "super" => !at.path.is_empty() && place == at.parent(),
                _ => !stand.enters(&place),
            };
            return if is_right { ImportFate::Kept } else { ImportFate::Broken };
        };
        let is_in_block = binding.is_in_block();
        if let Some(cargo) = self.cargo.as_ref().filter(|_| is_first && !is_in_block) {
            if *at == cargo.destination && cargo.gained.contains(name)
                || *at == cargo.source && binding.holder == cargo.source && !cargo.lost.contains(name)
            {
                return ImportFate::Kept;
            } else if *at == cargo.destination && binding.holder != cargo.destination {
                return ImportFate::Broken;
            }
        }
        let holder = self.place_of(&binding.holder);
        let left = self.cargo.as_ref().filter(|it| it.source == binding.holder);
        let is_lost = left.is_some_and(|it| it.lost.contains(name));
        // A glob that re-exports gets a named re-export beside it.
        let is_patched = binding.import.is_none()
            && !place.is_module
            && binding.globs.last().is_some_and(|glob| !glob.visibility.is_empty());
        // The source imports what it still uses, and globs of it see that import.
        let is_imported_back =
            !binding.globs.is_empty() && !is_lost && left.is_some_and(|it| user.is_within(&it.source));
        let is_there = match binding.import {
            None if is_imported_back => true,
            None => place.parent() == *if binding.globs.is_empty() { at } else { &holder } || is_patched,
            Some(_) => is_in_block && binding.globs.is_empty() || !is_lost && user.sees(&holder, binding.visibility),
        };
        let is_aliased = binding.import.is_some_and(|leaf| leaf.alias.is_some()) || step.place.name() != name;
        match is_there {
            false => ImportFate::Broken,
            true if is_aliased || place.name() == name => ImportFate::Kept,
            true => ImportFate::Renamed(place.name().into()),
        }
    }
}
