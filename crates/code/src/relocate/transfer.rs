//! Deciding what a move of items between two files takes: what goes, what it needs, and what is left unused.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::{Error, Place, RelPath, Result, Snapshot, Span};

use super::{Anatomy, Edits, ImportForm, Imported, Item, ModuleSystem, Origin, Read, Time, filling};

/// Items on their way from one file to another.
#[derive(Clone)]
pub struct Transfer {
    /// The project as it is, with an empty destination if that is new.
    pub snapshot: Snapshot,
    pub source: RelPath,
    pub destination: RelPath,
    pub is_new: bool,
    pub keep_export: bool,
    /// Where loading the source fills a moved value. Its users then go on taking it from the source.
    pub filled_at: Option<Range<usize>>,
    /// Loading the cargo changes a value that stays, so the source must go on loading it.
    pub enrols: bool,
    pub names: BTreeSet<String>,
    pub from: Anatomy,
    pub into: Anatomy,
    /// The extents that move, in order.
    pub cargo: Vec<Range<usize>>,
    /// The interchangeable items that the destination gets a copy of.
    pub(super) copies: Vec<Range<usize>>,
    /// What the destination must import for them.
    pub needs: Vec<Need>,
    /// The moved names that the source must import.
    pub returns: Vec<Need>,
    /// The source's imports that only the cargo used.
    pub unused: Vec<Imported>,
    /// The destination's imports that give way: of what arrives, or of a type that is now needed as a value.
    pub displaced: Vec<Imported>,
    /// Reads that are spelled otherwise afterwards, as the alias of what is now in the same file.
    pub(super) respelled: Vec<(Span, String)>,
}

#[derive(Clone, Debug)]
pub struct Need {
    pub name: String,
    /// The source's imports of it. With none, the other of the two files defines it.
    pub imports: Vec<Imported>,
    pub reads: Vec<Read>,
    /// It is imported where it is read, because an import at the top would fail.
    pub is_deferred: bool,
}

impl Need {
    /// For a name that the other of the two files defines.
    pub fn new(name: &str, reads: Vec<Read>) -> Self {
        Self { name: name.into(), imports: Vec::new(), reads, is_deferred: false }
    }

    /// The most demanding of its reads.
    pub fn time(&self) -> Time {
        self.reads.iter().map(|read| read.time).min().unwrap_or(Time::Later)
    }
}

pub(super) struct Request<'a> {
    pub source: &'a RelPath,
    pub destination: &'a RelPath,
    pub is_new: bool,
    pub keep_export: bool,
    pub names: BTreeSet<String>,
    pub system: ModuleSystem,
}

impl Transfer {
    pub(super) fn decide(snapshot: Snapshot, request: Request, from: Anatomy, into: Anatomy) -> Result<Self> {
        let Request { source, destination, is_new, keep_export, names, system } = request;
        let goes = |name: &String| names.contains(name);
        let fillers: Vec<usize> =
            names.iter().flat_map(|name| filling::fillers(&from, name)).map(|it| it.extent.start).collect();
        let moves =
            |item: &&Item| names.iter().any(|name| item.belongs_to(name)) || fillers.contains(&item.extent.start);
        let (moving, staying): (Vec<&Item>, Vec<&Item>) = from.items.iter().partition(moves);
        let cargo: Vec<Range<usize>> = moving.iter().map(|item| item.extent.clone()).collect();
        let text = snapshot.text(source)?;
        let run = staying.iter().filter(|item| !item.is_trailer).map(|item| &item.extent);
        let changes = filling::changes(&from, &text, run);
        let filled_at = changes.iter().find(|read| goes(&read.name)).map(|read| read.range.clone());
        let stays = |read: &&Read| !goes(&read.name) && matches!(from.meaning(source, &read.name), Origin::Item(..));
        let enrols = filling::changes(&from, &text, cargo.iter()).iter().any(stays);
        let mut transfer = Self {
            unused: from.imports_only_for(&cargo),
            source: source.clone(),
            destination: destination.clone(),
            copies: Vec::new(),
            needs: Vec::new(),
            returns: Vec::new(),
            displaced: Vec::new(),
            respelled: Vec::new(),
            snapshot,
            is_new,
            keep_export: keep_export || filled_at.is_some(),
            filled_at,
            enrols,
            names,
            from,
            into,
            cargo,
        };
        transfer.check_whole_statements()?;
        transfer.check_shared_variables(system)?;
        transfer.make_room()?;
        transfer.copies = transfer.find_copies();
        transfer.find_needs()?;
        Ok(transfer)
    }

    pub fn carries(&self, offset: usize) -> bool {
        self.cargo.iter().any(|extent| extent.contains(&offset))
    }

    pub(super) fn carried_items(&self) -> impl Iterator<Item = &Item> {
        self.from.items.iter().filter(|item| self.cargo.contains(&item.extent))
    }

    pub fn carried_reads(&self) -> impl Iterator<Item = &Read> {
        self.from.reads.iter().filter(|read| read.is_within(&self.cargo))
    }

    /// Whether the destination has an import of `name` that stays.
    pub fn destination_imports(&self, name: &str) -> bool {
        self.into.import(name).is_some_and(|import| !self.displaced.contains(import))
    }

    /// Warns of each of `names`, whose values depend on the file that they are in, that the cargo spells.
    pub fn warn_of_own_place(&self, names: &[&str], edits: &mut Edits) -> Result<()> {
        let text = self.snapshot.text(&self.source)?;
        let is_read = |at: usize| self.carries(at) && !text[..at].ends_with(|c: char| c == '.' || is_word(c));
        for name in names.iter().filter(|name| text.match_indices(**name).any(|(at, _)| is_read(at))) {
            edits.draft.warn(format!("the moved code reads `{name}`, which is now that of {}", self.destination));
        }
        Ok(())
    }

    /// Whether the source still has `name` afterwards, by an import at its top.
    pub fn source_keeps(&self, name: &str) -> bool {
        self.keep_export || self.returns.iter().any(|need| need.name == name && !need.is_deferred)
    }

    pub(super) fn deferred_names(&self) -> Vec<String> {
        self.needs.iter().chain(&self.returns).filter(|it| it.is_deferred).map(|it| it.name.clone()).collect()
    }

    /// `origin` once the items have moved.
    pub(super) fn moved(&self, origin: Origin) -> Origin {
        match origin {
            Origin::Item(path, name)
                if path == self.source && name.split("::").take(1).any(|top| self.names.contains(top)) =>
            {
                Origin::Item(self.destination.clone(), name)
            }
            origin => origin,
        }
    }

    pub(super) fn place(&self, path: &RelPath, range: &Range<usize>) -> Place {
        self.snapshot.disk_place(&Span::new(path, range.clone()))
    }

    pub(super) fn listed(&self) -> String {
        quoted(&self.names)
    }

    fn check_whole_statements(&self) -> Result<()> {
        for item in self.carried_items() {
            let others: BTreeSet<&String> = item.names.iter().filter(|name| !self.names.contains(*name)).collect();
            if !others.is_empty() {
                let message = format!("{} and {} are defined by one statement", self.listed(), quoted(&others));
                let error = Error::refused("shared-statement", message, "move them together, or split the statement");
                return Err(error.note(self.place(&self.source, &item.extent), "this one"));
            }
        }
        Ok(())
    }

    /// An importer cannot assign to a variable, and with copying imports it does not see assignments either.
    fn check_shared_variables(&self, system: ModuleSystem) -> Result<()> {
        let is_apart = |read: &Read| self.carries(read.range.start) != self.names.contains(&read.name);
        for write in self.from.reads.iter().filter(|read| read.is_write && self.from.item(&read.name).is_some()) {
            let stale = self.from.reads_of(&write.name).find(|read| system == ModuleSystem::Copied && is_apart(read));
            let Some(apart) = Some(write).filter(|write| is_apart(write)).or(stale) else { continue };
            let name = &write.name;
            let message = format!("moving {} would part the variable `{name}` from code that shares it", self.listed());
            let hint = format!("move `{name}` together with all that uses it");
            let error = Error::refused("shared-variable", message, hint)
                .note(self.place(&self.source, &write.range), "it is assigned here");
            return Err(match apart.range == write.range {
                true => error,
                false => error.note(self.place(&self.source, &apart.range), "and this would read a copy"),
            });
        }
        Ok(())
    }

    /// The destination's imports of the moved items go, and anything else of their names is in the way.
    fn make_room(&mut self) -> Result<()> {
        for import in &self.into.imports {
            let Origin::Item(path, name) = &import.origin else { continue };
            if *path == self.source && self.names.contains(name) && import.form != ImportForm::Star {
                self.displaced.push(import.clone());
                let reads = self.into.reads_of(&import.name);
                self.respelled.extend(reads.map(|read| respelling(&self.destination, read, name)));
            }
        }
        for name in &self.names {
            if self.into.knows(name)
                && self.into.meaning(&self.destination, name) != self.from.meaning(&self.source, name)
            {
                return Err(self.conflict(name, self.from.item(name).map(|item| &item.extent), "this would move"));
            }
        }
        Ok(())
    }

    fn find_copies(&self) -> Vec<Range<usize>> {
        let is_outside = |read: &Read| matches!(self.from.meaning(&self.source, &read.name), Origin::Outside(_));
        let is_wanted = |name: &String| {
            !self.into.binds(name) && !self.names.contains(name) && self.carried_reads().any(|read| read.name == *name)
        };
        let items = self.from.items.iter().filter(|item| item.is_interchangeable && item.names.iter().any(is_wanted));
        items
            .filter(|item| self.from.reads_in(&item.extent).iter().all(is_outside))
            .map(|item| item.extent.clone())
            .collect()
    }

    fn find_needs(&mut self) -> Result<()> {
        let arrives = |read: &Read| read.is_within(&self.cargo) || read.is_within(&self.copies);
        let (inside, outside): (Vec<Read>, Vec<Read>) = self.from.reads.iter().cloned().partition(arrives);
        for name in &self.names {
            let reads: Vec<Read> = outside.iter().filter(|read| read.name == *name).cloned().collect();
            if !reads.is_empty() {
                self.returns.push(Need::new(name, reads));
            }
        }
        let wanted: BTreeSet<&String> =
            inside.iter().map(|read| &read.name).filter(|name| !self.names.contains(*name)).collect();
        for name in wanted {
            let imports = self.from.imports.iter().filter(|it| it.name == *name && self.from.item(name).is_none());
            let reads = inside.iter().filter(|read| read.name == *name).cloned().collect();
            self.supply(Need { imports: imports.cloned().collect(), ..Need::new(name, reads) })?;
        }
        Ok(())
    }

    fn supply(&mut self, need: Need) -> Result<()> {
        let (name, meaning) = (&need.name, self.from.meaning(&self.source, &need.name));
        match &meaning {
            Origin::Item(path, own) if *path == self.destination && self.into.item(own).is_some() => {
                self.respelled.extend(need.reads.iter().map(|read| respelling(&self.source, read, own)));
                return Ok(());
            }
            Origin::Module(path) if *path == self.destination && self.drop_qualifiers(&need)? => return Ok(()),
            _ => {}
        }
        if self.has_twin(name) {
            return Ok(());
        }
        let is_builtin = need.imports.is_empty() && self.from.item(name).is_none();

        if self.into.knows(name) && self.into.meaning(&self.destination, name) != meaning {
            let first = need.reads.first().map(|read| &read.range);
            return Err(self.conflict(name, first, "the moved code reads this one"));
        }
        match self.into.import(name) {
            Some(weak) if weak.form == ImportForm::Types && need.time() < Time::Types => {
                self.displaced.push(weak.clone());
            }
            // `import a.b` and `import a.c` bind one name, and both are needed.
            Some(_) if !matches!(meaning, Origin::Module(_) | Origin::Outside(_)) => return Ok(()),
            _ if is_builtin => return Ok(()),
            _ => {}
        }
        self.needs.push(need);
        Ok(())
    }

    /// Whether the destination's own `name` serves the cargo as well as the source's.
    pub(super) fn has_twin(&self, name: &str) -> bool {
        let text = |path: &RelPath, anatomy: &Anatomy| {
            let item = anatomy.item(name).filter(|item| item.is_interchangeable)?;
            Some(self.snapshot.text(path).ok()?[item.extent.clone()].trim().lines().last()?.to_string())
        };
        self.from.item(name).is_some_and(|item| self.copies.contains(&item.extent))
            || text(&self.source, &self.from).is_some_and(|own| Some(own) == text(&self.destination, &self.into))
    }

    /// Turns `destination.name` into `name`, if every read is of that form and no such name is spelled already.
    fn drop_qualifiers(&mut self, need: &Need) -> Result<bool> {
        let text = self.snapshot.text(&self.source)?;
        let plain = |read: &Read| {
            let member = read.member.clone()?;
            let name = &text[member.clone()];

            let is_part = |at: usize| text[..at].ends_with(is_word) || text[at + name.len()..].starts_with(is_word);
            let is_free = |(at, _): (usize, &str)| !self.carries(at) || text[..at].ends_with(['.', ':']) || is_part(at);
            (self.into.item(name).is_some() && text.match_indices(name).all(is_free))
                .then(|| (Span::new(&self.source, read.range.start..member.end), name.to_string()))
        };
        let all: Option<Vec<_>> = need.reads.iter().map(plain).collect();
        Ok(all.map(|all| self.respelled.extend(all)).is_some())
    }

    fn conflict(&self, name: &str, ours: Option<&Range<usize>>, role: &str) -> Error {
        let destination = &self.destination;
        let message = format!("{} cannot move to {destination}, where `{name}` means something else", self.listed());
        let mut error =
            Error::refused("name-conflict", message, format!("rename one `{name}`, or choose another file"));
        if let Some(ours) = ours {
            error = error.note(self.place(&self.source, ours), role);
        }
        let bound = self.into.item(name).map(|it| &it.extent).or(self.into.import(name).map(|it| &it.entry));
        match bound.or(self.into.reads_of(name).map(|read| &read.range).next()) {
            Some(theirs) => error.note(self.place(destination, theirs), format!("and this is the `{name}` there")),
            None => error,
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn respelling(path: &RelPath, read: &Read, name: &str) -> (Span, String) {
    let text = if read.is_shorthand && read.name != name { format!("{}: {name}", read.name) } else { name.into() };
    (Span::new(path, read.range.clone()), text)
}

pub(super) fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
