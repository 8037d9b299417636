//! The imports and exports of the two files between which items move.

use regraft_model::relocate::{ImportForm, Need, Time, Transfer};
use regraft_plan::{Draft, Result, lines};
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use super::{dotted, fixtures, scripts, users::PythonUsers};
use crate::{
    edit::{ImportSpot, Imports, check_name_is_free, create_packages, exports},
    semantic::{address::address, names::is_exported, program::Program, reads::has_lazy_annotations},
    syntax::{ImportEntry, ImportSource, all_imports, comments, entries, root, types_block},
};

/// Names whose value depends on the file that they are in.
const OF_THE_MODULE: [&str; 4] = ["__file__", "__name__", "__package__", "globals()"];

pub(super) fn write(program: &Program, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let (source, destination) = (Imports::of(program, &transfer.source)?, Imports::of(program, &transfer.destination)?);
    let mut both = PythonTransferFiles { program, transfer, source, destination };
    both.source.gone = transfer.cargo.clone();
    if transfer.is_new {
        check_name_is_free(program, both.source.module, &address(&transfer.destination), draft.snapshot())?;
        create_packages(program, &transfer.destination, &transfer.source, program.snapshot, draft);
        let notice = lines::notice(both.source.module.text(), &comments(both.source.module));
        draft.insert(&transfer.destination, 0, lines::paragraphs(&[notice]));
        both.destination.model = both.source.module;
    }
    both.supply_needs(draft)?;
    both.supply_returns(draft)?;
    both.keep_loading(draft)?;
    both.respell_inner_imports()?;
    both.move_exports(draft);
    let users = PythonUsers::new(program, transfer);
    users.repoint([&mut both.source, &mut both.destination], draft)?;
    if transfer.filled_at.is_none() {
        dotted::follow_items(program, &users, draft)?;
    }
    both.source.remove_unless_taken(&transfer.unused, &users.followers)?;
    transfer.displaced.iter().for_each(|import| both.destination.remove_import(import));
    both.source.write(draft);
    both.destination.write(draft);
    if transfer.is_new {
        exports::start(program.module(&transfer.source)?, &transfer.destination, &transfer.names, draft)?;
    }
    scripts::ask_of_second_copy(program, transfer, draft)?;
    dotted::follow_logger_of_items(program, transfer, draft)?;
    transfer.ask_of_own_folder(&["__file__", "__package__"], draft)?;
    transfer.warn_of_own_place(&OF_THE_MODULE, draft)
}

struct PythonTransferFiles<'p, 'a> {
    program: &'p Program<'a>,
    transfer: &'p Transfer,
    source: Imports<'p, 'a>,
    destination: Imports<'p, 'a>,
}

impl PythonTransferFiles<'_, '_> {
    fn supply_needs(&mut self, draft: &mut Draft) -> Result<()> {
        let transfer = self.transfer;
        for need in &transfer.needs {
            let is_unrun = self.is_only_for_types(need);
            for entry in self.entries_for(need)? {
                let mut olds = need.imports.iter().filter_map(|import| self.source.entry_at(import.entry.start));
                let old = olds.find(|(_, old, _)| old.member.is_some() || *old == entry);
                let remark = old.and_then(|(statement, ..)| self.source.type_remark(statement));
                self.destination.remarks.extend(remark.map(|remark| (entry.clone(), remark)));
                match (is_unrun, need.is_deferred) {
                    (true, _) => self.destination.add(entry, ImportSpot::Types),
                    (false, false) if is_unspelled(need) => self.destination.add_unread(entry),
                    (false, false) => self.destination.add(entry, ImportSpot::Top),
                    (false, true) => {
                        if self.source.defer(&entry, &need.reads, draft) {
                            self.destination.add(entry, ImportSpot::Types);
                        }
                    }
                }
            }
        }
        for name in fixtures::needed(self.program, self.source.module, transfer)? {
            let imports = transfer.from.imports.iter().filter(|import| import.name == name).cloned().collect();
            let need = Need { imports, ..Need::new(name, Vec::new()) };
            self.entries_for(&need)?.into_iter().for_each(|it| self.destination.add_unread(it));
        }
        self.supply_submodules()?;
        let has_annotations = transfer.carried_reads().any(|read| read.time == Time::Types);
        let (source, destination) = (self.source.module, self.destination.module);
        if has_lazy_annotations(source) && !has_lazy_annotations(destination) && (has_annotations || transfer.is_new) {
            self.destination
                .add(ImportEntry::member(ImportSource::new(0, "__future__"), "annotations"), ImportSpot::Top);
        }
        Ok(())
    }

    /// `kit.units.metres` works only once something has loaded `kit.units`, which importing `kit` does not do.
    fn supply_submodules(&mut self) -> Result<()> {
        let (program, transfer) = (self.program, self.transfer);
        let reached = program
            .submodules_reached(self.source.module)
            .into_iter()
            .filter(|(at, _)| transfer.carries(at.start().into()));
        for (chain, submodule) in reached {
            let is_loaded = |entry: &ImportEntry| program.loads(self.destination.module, entry, &submodule);
            let mut present = self.destination.module.body().iter().flat_map(entries).map(|(entry, _)| entry);
            let is_brought = self.destination.added.iter().any(|it| is_loaded(&it.entry));
            let is_deferred =
                transfer.needs.iter().any(|it| it.is_deferred && root(chain).is_some_and(|root| root.id == it.name));
            if is_brought || is_deferred || present.any(|entry| is_loaded(&entry)) {
                continue;
            }
            let spelled = &self.source.module.text()[chain.range()];
            match program.namespace_address(&submodule) {
                _ if submodule.level == 0 && submodule.name == spelled => {
                    self.destination.add(ImportEntry::module(spelled), ImportSpot::Top)
                }
                Some(address) => {
                    let source = program.spell(&transfer.destination, &address, &program.style_of(&transfer.source))?;
                    self.destination
                        .add_unread(ImportEntry::last_of(&source).named(&format!("_{}", address.file_name())));
                }
                None => self.destination.add_unread(
                    ImportEntry::module(&submodule.name).named(&format!("_{}", submodule.name.replace('.', "_"))),
                ),
            }
        }
        Ok(())
    }

    /// Whether the source has the name only under `if TYPE_CHECKING:`.
    fn is_only_for_types(&self, need: &Need) -> bool {
        let mut blocks = self.source.module.body().iter().filter(|statement| types_block(statement).is_some());
        let item = self.transfer.from.item(&need.name);
        need.imports.iter().any(|import| import.form == ImportForm::Types)
            || item.is_some_and(|item| blocks.any(|block| item.extent.contains(&block.start().into())))
    }

    /// The destination as the source spells it.
    fn way_back(&self) -> Result<ImportSource> {
        let Transfer { source, destination, .. } = self.transfer;
        self.program.spell(source, &address(destination), &self.program.style_of(source))
    }

    /// The imports that give the destination a name.
    fn entries_for(&self, need: &Need) -> Result<Vec<ImportEntry>> {
        let transfer = self.transfer;
        if need.imports.is_empty() {
            let style = self.program.style_of(if transfer.is_new { &transfer.source } else { &transfer.destination });
            let source = self.program.spell(&transfer.destination, &address(&transfer.source), &style)?;
            return Ok(vec![ImportEntry::member(source, &need.name)]);
        }
        let mut found = Vec::new();
        for (_, entry, _) in need.imports.iter().filter_map(|import| self.source.entry_at(import.entry.start)) {
            let is_by_own_name = entry.is_star() || entry.member.as_ref() == Some(&need.name);
            let entry = if is_by_own_name {
                ImportEntry { is_lazy: entry.is_lazy, ..ImportEntry::member(entry.source, &need.name) }
            } else {
                entry
            };
            found.push(self.as_seen_by_destination(entry)?);
        }
        let text = self.source.module.text();
        let is_used = |entry: &ImportEntry| {
            need.reads.iter().any(|read| text[read.range.start..].starts_with(&entry.source.module))
        };
        if found.iter().any(is_used) {
            found.retain(is_used);
        }

        found.retain(|entry| {
            entry.member.is_none() && entry.source.module.contains('.') || !transfer.destination_imports(entry.bound())
        });
        Ok(found)
    }

    fn as_seen_by_destination(&self, entry: ImportEntry) -> Result<ImportEntry> {
        self.program.respelled(self.source.module, entry, &self.transfer.destination)
    }

    fn supply_returns(&mut self, draft: &mut Draft) -> Result<()> {
        let transfer = self.transfer;

        for name in &transfer.names {
            let need = transfer.returns.iter().find(|need| need.name == *name);
            let is_fixture = fixtures::is_lost(self.program, self.source.module, transfer, name);
            if need.is_none() && !transfer.keep_export && !is_fixture {
                continue;
            }
            let entry = ImportEntry::member(self.way_back()?, name);
            match need {
                _ if let Some(offset) = transfer.returns_at => {
                    let excuse = if need.is_some_and(|it| !is_unspelled(it)) { "E402" } else { "E402, F401" };
                    draft.insert(&transfer.source, offset, format!("{}  # noqa: {excuse}\n", entry.statement()))
                }
                Some(need) if need.is_deferred => {
                    if self.source.defer(&entry, &need.reads, draft) {
                        self.source.add(entry, ImportSpot::Types);
                    }
                }
                Some(need) if is_unspelled(need) => self.source.add_unread(entry),
                None if is_fixture => self.source.add_unread(entry),
                // Linters and type checkers take `name as name` for a re-export.
                None if !exports::lists(self.source.module, name) => {
                    self.source.add(ImportEntry { alias: Some(name.clone()), ..entry }, ImportSpot::Top)
                }
                _ => self.source.add(entry, ImportSpot::Top),
            }
        }
        Ok(())
    }

    /// Where the cargo registered itself, the source now loads it. At the top that would be too early.
    fn keep_loading(&self, draft: &mut Draft) -> Result<()> {
        let Transfer { source, destination, names, cargo, enrols, returns_at, .. } = self.transfer;
        let is_loaded = names.iter().any(|name| self.transfer.source_keeps(name));
        let Some(place) = cargo.last().filter(|_| (*enrols || returns_at.is_some()) && !is_loaded) else {
            return Ok(());
        };
        let mut entry = ImportEntry::last_of(&self.program.spell_whole(
            source,
            &address(destination),
            &self.program.style_of(source),
        )?);
        if !self.source.is_free(entry.bound()) {
            entry.alias = Some(format!("_{}", entry.bound()));
        }
        draft.insert(source, place.end, entry.statement() + "  # noqa: E402, F401\n");
        if *enrols {
            draft.warn(format!("what moves registers itself as it loads, so {source} imports {destination}"));
        }
        Ok(())
    }

    /// Imports inside the cargo start from another folder, and those from the destination have nothing left to do.
    fn respell_inner_imports(&mut self) -> Result<()> {
        let (module, transfer) = (self.source.module, self.transfer);
        let inner = |statement: &&Stmt| transfer.carries(statement.start().into());
        for statement in all_imports(module).into_iter().filter(inner) {
            for (entry, range) in entries(statement) {
                let is_home = self.program.address_of(module, &entry.source) == Some(address(&transfer.destination));
                let is_item = |name: &String| transfer.into.item(name).is_some();
                let new = self.as_seen_by_destination(entry.clone())?;
                if is_home && entry.alias.is_none() && entry.member.as_ref().is_some_and(is_item) {
                    self.source.remove(range);
                } else if new != entry {
                    self.source.replace(statement, range, new);
                }
            }
        }
        Ok(())
    }

    fn move_exports(&self, draft: &mut Draft) {
        let (transfer, source) = (self.transfer, self.source.module);
        let public: Vec<&String> = transfer.names.iter().filter(|name| is_exported(source, name)).collect();
        exports::add(self.destination.module, &transfer.destination, &public, draft);
        exports::remove(source, &transfer.source, |name| transfer.names.contains(name) && !transfer.keep_export, draft);
    }
}

fn is_unspelled(need: &Need) -> bool {
    need.reads.iter().all(|read| read.range.is_empty())
}
