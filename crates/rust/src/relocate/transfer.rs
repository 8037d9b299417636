//! The imports of the two modules between which items move, and the declaration of a new one.

use regraft_code::relocate::{Edits, ImportForm, Imported, Need, Transfer, lines};
use regraft_plan::{Error, Result};

use super::{
    anatomy::comments,
    change::{Cargo, Change, Stand, path_to},
    declare::{Declaration, Newcomer},
    imports::Import,
    repath::Repath,
    scopes::{Place, Scope, Scopes, visibility_range},
};
use crate::syntax::{Cfg, range};

pub(super) fn write(scopes: &Scopes, transfer: &Transfer, edits: &mut Edits) -> Result<()> {
    let source = scopes.of_file(&transfer.source).ok_or_else(|| scopes.analysis.layout.unbuilt(&transfer.source))?;
    let existing =
        scopes.all.iter().find(|it| it.module.file == transfer.destination && it.place.krate == source.place.krate);
    let newcomer = match (existing, scopes.of_file(&transfer.destination)) {
        (Some(_), _) => None,
        (None, None) => Some(Newcomer::at(scopes, source, &transfer.destination)?),
        (None, Some(other)) => {
            let message = format!(
                "{} is in the crate `{}`, and {} in `{}`",
                transfer.source, source.module.krate.name, transfer.destination, other.module.krate.name
            );
            return Err(Error::refused("other-crate", message, "choose a file of the same crate"));
        }
    };
    newcomer.iter().try_for_each(|it| it.check_name(scopes, None))?;
    let destination =
        newcomer.as_ref().map(|it| &it.place).or(existing.map(|it| &it.place)).cloned().unwrap_or_default();
    let change = change(source, &destination, transfer)?;
    let mut both = Both { transfer, source, destination, repath: Repath::new(scopes, &change) };
    existing.iter().try_for_each(|existing| both.keep_condition(existing, edits))?;
    both.supply_needs();
    both.supply_returns();
    both.repath.everywhere(edits)?;
    let least = both.keep_public();
    both.repath.demands.widen(scopes, &change, edits);
    if let Some(newcomer) = newcomer {
        let notice = lines::notice(&source.source.text, &comments(&source.source));
        let documentation = newcomer.documentation(scopes, &both.destination, &both.repath.demands, least);
        if transfer.is_new {
            edits.insert(
                &transfer.destination,
                0,
                if notice.is_empty() { documentation } else { format!("{notice}\n{documentation}") },
            );
        }
        let own = source.module.declaration.as_ref().filter(|it| it.path == *newcomer.parent_file());
        let after = own
            .map_or(if *newcomer.parent_file() == transfer.source { transfer.cargo[0].start } else { 0 }, |it| {
                it.start
            });
        let declaration = Declaration {
            above: newcomer.condition(&source.module.guard),
            visibility: least.into(),
            parents_visibility: least.into(),
            after,
        };
        newcomer.declare(scopes, &declaration, &both.repath.demands, edits)?;
    }
    both.repath.imports.write(scopes.analysis, edits)
}

fn change(source: &Scope, destination: &Place, transfer: &Transfer) -> Result<Change> {
    let items = source.declared.iter().filter(|it| transfer.names.contains(&it.name) && !it.has_own_file());
    let mut moved: Vec<(Place, Place)> = Vec::new();
    for item in items {
        let text = &source.source.text[range(&item.node)];
        let is_main = item.name == "main" && source.place.path.is_empty() && !source.module.krate.is_library();
        let reason = match () {
            () if is_main => Some(("is where the program starts", "move what it calls")),
            () if text.contains("#[proc_macro") => {
                Some(("is a procedural macro, which must be in its crate's root", "move what it calls"))
            }
            () => None,
        };
        if let Some((reason, hint)) = reason {
            return Err(Error::refused("bad-target", format!("`{}` {reason}", item.name), hint));
        }
        moved.push((source.place.child(&item.name, item.is_module()), destination.child(&item.name, item.is_module())));
    }
    let left = transfer.names.iter().filter(|name| !transfer.source_keeps(name));
    let bound =
        transfer.into.items.iter().flat_map(|item| &item.names).chain(transfer.into.imports.iter().map(|it| &it.name));
    let read = transfer.from.reads.iter().filter(|read| read.is_within(&transfer.cargo)).map(|read| &read.name);
    let cargo = Cargo {
        file: transfer.source.clone(),
        extents: transfer.cargo.clone(),
        source: source.place.clone(),
        destination: destination.clone(),
        lost: left.chain(transfer.unused.iter().map(|import| &import.name)).cloned().collect(),
        gained: transfer.names.iter().chain(bound).chain(read).cloned().collect(),
    };
    Ok(Change { moved, cargo: Some(cargo) })
}

struct Both<'s> {
    transfer: &'s Transfer,
    source: &'s Scope<'s>,
    destination: Place,
    repath: Repath<'s>,
}

impl<'s> Both<'s> {
    fn supply_needs(&mut self) {
        let (transfer, source) = (self.transfer, self.source);
        let mut items: Vec<_> = source
            .leaves
            .iter()
            .filter(|it| it.block.is_none() && it.visibility.is_empty())
            .map(|it| &it.item)
            .collect();
        items.dedup();
        self.repath.imports.are_grouped =
            items.windows(2).any(|pair| source.source.text[pair[0].end..pair[1].start].matches('\n').count() > 1);
        transfer.unused.iter().for_each(|import| self.repath.imports.remove(&transfer.source, &import.entry));
        for need in transfer
            .needs
            .iter()
            .filter(|need| transfer.into.import(&need.name).is_none_or(|it| it.form == ImportForm::Star))
        {
            let imports: Vec<Import> =
                match need.imports.is_empty() || source.declared.iter().any(|it| it.name == need.name) {
                    true => vec![self.import_of(&source.place, &need.name, &self.destination.clone(), Some(need))],
                    false => need.imports.iter().filter_map(|import| self.carried(import)).collect(),
                };
            imports.into_iter().for_each(|import| self.repath.imports.add(&transfer.destination, import));
        }
        // What the destination has by a glob, or as its own, is reached by the same paths as before.
        for read in transfer.from.reads.iter().filter(|read| read.is_within(&transfer.cargo)) {
            let steps = self.repath.scopes.walk(source, std::slice::from_ref(&read.name), read.range.start);
            steps
                .iter()
                .for_each(|step| self.repath.demands.add(&self.repath.change.place_of(&step.place), &self.destination));
        }
    }

    /// One of the source's imports, as the destination must write it.
    fn carried(&mut self, import: &Imported) -> Option<Import> {
        let leaf = self.source.leaves.iter().find(|leaf| leaf.range == import.entry)?;
        let stand =
            Stand { scope: self.source, home: self.destination.clone(), offset: leaf.range.start, is_import: true };
        let mut names = leaf.names();
        let is_known = self.repath.scopes.target(self.source, leaf).is_some_and(|it| it.is_module);
        names.extend((leaf.is_glob && is_known).then(|| import.name.clone()));
        // The destination has none of the source's names until this is written.
        let change = Change { moved: self.repath.change.moved.clone(), cargo: None };
        let new = change.respell(self.repath.scopes, &stand, &names);
        self.repath.demand(&new, &self.destination);
        let ending = if leaf.is_glob && is_known { String::new() } else { leaf.ending() };
        let attributes = leaf.attributes.iter().filter(|it| !it.starts_with("#[doc")).cloned().collect();
        Some(Import { path: new.names, ending, visibility: String::new(), attributes })
    }

    /// The import by which `user` gets the item `name` of `home`.
    fn import_of(&mut self, home: &Place, name: &str, user: &Place, need: Option<&Need>) -> Import {
        let source = self.source;
        let twins: Vec<_> = source.declared.iter().filter(|it| it.name == name).collect();
        let place = home.child(name, twins.iter().all(|it| it.is_module()));
        (1..place.path.len()).for_each(|depth| self.repath.demands.add(&place.ancestor(depth), user));
        self.repath.demands.add(&place, user);
        let starts = || {
            source
                .leaves
                .iter()
                .filter(|it| it.block.is_none())
                .filter_map(|it| it.segments.first())
                .map(|it| it.name.as_str())
        };
        let first =
            ["crate", "super", "self"].into_iter().find(|first| starts().any(|it| it == *first)).unwrap_or("crate");
        let stand = Stand { scope: source, home: user.clone(), offset: 0, is_import: true };
        let mut guards: Vec<Cfg> =
            need.iter().flat_map(|it| &it.reads).map(|read| source.source.guard_at(read.range.start)).collect();
        guards.dedup();
        let guard = match (&guards[..], &twins[..]) {
            ([all], _) if *all != Cfg::ALWAYS => all.clone(),
            (_, [only]) => source.source.guard_at(visibility_range(&only.node).start),
            _ => Cfg::ALWAYS,
        };
        let attributes = (guard != Cfg::ALWAYS).then(|| format!("#[cfg({guard})]")).into_iter().collect();
        Import { attributes, ..Import::of(path_to(self.repath.scopes, &place, &stand, first, false)) }
    }

    fn supply_returns(&mut self) {
        let (transfer, source, destination) = (self.transfer, self.source, self.destination.clone());
        for name in transfer.names.iter().filter(|name| transfer.source_keeps(name)) {
            let need = transfer.returns.iter().find(|need| need.name == *name).filter(|_| !transfer.keep_export);
            let mut import = self.import_of(&destination, name, &source.place, need);
            if let Some(item) = source.declared.iter().find(|it| it.name == *name && transfer.keep_export) {
                import.visibility = item.visibility.clone();
                let reach = source.place.reach(&item.visibility).unwrap_or_default();
                self.repath.demands.add(&destination.child(name, item.is_module()), &reach);
            }
            self.repath.imports.add(&transfer.source, import);
        }
    }

    /// What other crates could reach by its path must still have one. Gives the least visibility of a new module.
    fn keep_public(&mut self) -> &'static str {
        let is_public =
            self.source.declared.iter().any(|it| self.transfer.names.contains(&it.name) && it.visibility == "pub");
        if is_public && !self.transfer.keep_export && self.repath.is_public(&self.source.place) { "pub" } else { "" }
    }

    /// Items keep the condition that their old module put on them, and cannot take on another.
    fn keep_condition(&self, destination: &Scope, edits: &mut Edits) -> Result<()> {
        let (old, new) = (&self.source.module.guard, &destination.module.guard);
        if old == new {
            return Ok(());
        }
        if *new != Cfg::ALWAYS {
            let message = format!(
                "{} is compiled only under `cfg({new})`, and {} is not",
                self.transfer.destination, self.transfer.source
            );
            return Err(Error::refused("condition", message, "choose a module under the same condition"));
        }
        for item in self.source.list.children().filter(|it| self.transfer.carries(range(it).end - 1)) {
            edits.prefix(&self.transfer.source, visibility_range(&item).start, format!("#[cfg({old})]\n"));
        }
        Ok(())
    }
}
