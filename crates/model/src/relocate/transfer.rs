//! What a move of items between two files takes: what goes, what it needs, and what is left unused.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::{Draft, Place, RelPath, Result, Snapshot, Span};

use super::{Anatomy, Imported, Item, Origin, Read, Time};

/// Items on their way from one file to another.
#[derive(Clone)]
pub struct Transfer {
    /// The project as it is, with an empty destination if that is new.
    pub snapshot: Snapshot,
    pub source: RelPath,
    pub destination: RelPath,
    pub is_new: bool,
    pub keep_export: bool,
    /// The old path is only kept for a time, so its users need the new one as well.
    pub keep_old: bool,
    /// Where loading the source fills a moved value. Its users then go on taking it from the source.
    pub filled_at: Option<Range<usize>>,
    /// Loading the cargo changes a value that stays, so the source must go on loading it.
    pub enrols: bool,
    /// Where the source imports the destination, if that is not among its other imports: where the cargo stood.
    pub returns_at: Option<usize>,
    /// The users that the destination loads. They import the items only where they read them, if they can.
    pub late_users: BTreeSet<RelPath>,
    pub names: BTreeSet<String>,
    pub from: Anatomy,
    pub into: Anatomy,
    /// The extents that move, in order.
    pub cargo: Vec<Range<usize>>,
    /// The interchangeable items that the destination gets a copy of.
    pub copies: Vec<Range<usize>>,
    /// What the destination must import for them.
    pub needs: Vec<Need>,
    /// The moved names that the source must import.
    pub returns: Vec<Need>,
    /// The source's imports that only the cargo used.
    pub unused: Vec<Imported>,
    /// The destination's imports that give way: of what arrives, or of a type that is now needed as a value.
    pub displaced: Vec<Imported>,
    /// Reads that are spelled otherwise afterwards, as the alias of what is now in the same file.
    pub respelled: Vec<(Span, String)>,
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

impl Transfer {
    pub fn carries(&self, offset: usize) -> bool {
        self.cargo.iter().any(|extent| extent.contains(&offset))
    }

    pub fn carried_items(&self) -> impl Iterator<Item = &Item> {
        self.from.items.iter().filter(|item| self.cargo.contains(&item.extent))
    }

    pub fn carried_reads(&self) -> impl Iterator<Item = &Read> {
        self.from.reads.iter().filter(|read| read.is_within(&self.cargo))
    }

    /// Whether the destination has an import of `name` that stays.
    pub fn destination_imports(&self, name: &str) -> bool {
        self.into.import(name).is_some_and(|import| !self.displaced.contains(import))
    }

    /// Whether the cargo spells `name` as a whole word, and not as a member. `text` is the source's.
    pub fn spells_bare(&self, text: &str, name: &str) -> bool {
        self.first_bare(text, name).is_some()
    }

    fn first_bare(&self, text: &str, name: &str) -> Option<usize> {
        let is_word = unicode_ident::is_xid_continue;
        let is_cut_off = |at: usize| name.ends_with(is_word) && text[at + name.len()..].starts_with(is_word);
        let is_bare = |at: usize| !text[..at].ends_with(|c| c == '.' || is_word(c)) && !is_cut_off(at);
        text.match_indices(name).map(|(at, _)| at).find(|at| self.carries(*at) && is_bare(*at))
    }

    /// Asks about each of `words`, by which code finds its own folder, if the cargo spells it and goes to another.
    pub fn ask_of_own_folder(&self, words: &[&str], draft: &mut Draft) -> Result<()> {
        let text = self.snapshot.text(&self.source)?;
        for word in words.iter().filter(|_| self.source.parent() != self.destination.parent()) {
            let Some(at) = self.first_bare(&text, word) else { continue };
            let reason =
                format!("what it builds from its own place would start from the folder of {}", self.destination);
            draft.ask(&Span::new(&self.source, at..at + word.len()), "code that reads its own place", reason);
        }
        Ok(())
    }

    /// Warns of each of `names`, whose values depend on the file that they are in, that the cargo spells.
    pub fn warn_of_own_place(&self, names: &[&str], draft: &mut Draft) -> Result<()> {
        let text = self.snapshot.text(&self.source)?;
        for name in names.iter().filter(|name| self.spells_bare(&text, name)) {
            draft.warn(format!("the moved code reads `{name}`, which is now that of {}", self.destination));
        }
        Ok(())
    }

    /// Whether the source still has `name` afterwards, by an import at its top.
    pub fn source_keeps(&self, name: &str) -> bool {
        self.keep_export || self.returns.iter().any(|need| need.name == name && !need.is_deferred)
    }

    pub fn deferred_names(&self) -> Vec<String> {
        self.needs.iter().chain(&self.returns).filter(|it| it.is_deferred).map(|it| it.name.clone()).collect()
    }

    /// `origin` once the items have moved.
    pub fn moved(&self, origin: Origin) -> Origin {
        match origin {
            Origin::Item(path, name)
                if path == self.source && name.split("::").take(1).any(|top| self.names.contains(top)) =>
            {
                Origin::Item(self.destination.clone(), name)
            }
            origin => origin,
        }
    }

    pub fn place(&self, path: &RelPath, range: &Range<usize>) -> Place {
        self.snapshot.disk_place(&Span::new(path, range.clone()))
    }

    pub fn listed(&self) -> String {
        quoted(&self.names)
    }

    /// Whether the destination's own `name` serves the cargo as well as the source's.
    pub fn has_twin(&self, name: &str) -> bool {
        let text = |path: &RelPath, anatomy: &Anatomy| {
            let item = anatomy.item(name).filter(|item| item.is_interchangeable)?;
            Some(self.snapshot.text(path).ok()?[item.extent.clone()].trim().lines().last()?.to_string())
        };
        self.from.item(name).is_some_and(|item| self.copies.contains(&item.extent))
            || text(&self.source, &self.from).is_some_and(|own| Some(own) == text(&self.destination, &self.into))
    }
}

pub fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
