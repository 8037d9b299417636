//! Deciding what a move of items between two files takes: what goes, what it needs, and what is left unused.

use std::{collections::BTreeSet, ops::Range};

use regraft_model::relocate::{
    Anatomy, ImportForm, Imported, Item, ModuleSystem, Need, Origin, Read, Time, Transfer, quoted,
};
use regraft_plan::{Error, RelPath, Result, Snapshot, Span};

use super::{filling, item::MovedItems};

pub(super) struct Request<'a> {
    pub source: &'a RelPath,
    pub destination: &'a RelPath,
    pub is_new: bool,
    pub keep_export: bool,
    pub keep_old: bool,
    pub cargo: MovedItems,
    pub system: ModuleSystem,
    pub renames_needs: bool,
}

pub(super) fn decide(snapshot: Snapshot, request: Request, from: Anatomy, into: Anatomy) -> Result<Transfer> {
    let Request {
        source,
        destination,
        is_new,
        keep_export,
        keep_old,
        cargo: MovedItems { names, mut statements, .. },
        system,
        renames_needs,
    } = request;
    let goes = |name: &String| names.contains(name);
    statements.extend(names.iter().flat_map(|name| filling::fillers(&from, name)).map(|it| it.extent.start));
    let moves =
        |item: &&Item| names.iter().any(|name| item.belongs_to(name)) || statements.contains(&item.extent.start);
    let (moving, staying): (Vec<&Item>, Vec<&Item>) = from.items.iter().partition(moves);
    let cargo: Vec<Range<usize>> = moving.iter().map(|item| item.extent.clone()).collect();
    let text = snapshot.text(source)?;
    let run = staying.iter().filter(|item| !item.is_trailer).map(|item| &item.extent);
    let changes = filling::changes(&from, &text, run);
    let filled_at = changes.iter().find(|read| goes(&read.name)).map(|read| read.range.clone());
    let stays = |read: &&Read| !goes(&read.name) && matches!(from.meaning(source, &read.name), Origin::Item(..));
    let enrols = filling::changes(&from, &text, cargo.iter()).iter().any(stays);
    let mut transfer = Transfer {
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
        keep_old,
        filled_at,
        enrols,
        returns_at: None,
        late_users: BTreeSet::new(),
        names,
        from,
        into,
        cargo,
    };
    check_whole_statements(&transfer)?;
    check_shared_variables(&transfer, system)?;
    make_room(&mut transfer)?;
    transfer.copies = find_copies(&transfer);
    find_needs(&mut transfer, renames_needs)?;
    Ok(transfer)
}

fn check_whole_statements(transfer: &Transfer) -> Result<()> {
    for item in transfer.carried_items() {
        let others: BTreeSet<&String> = item.names.iter().filter(|name| !transfer.names.contains(*name)).collect();
        if !others.is_empty() {
            let message = format!("{} and {} are defined by one statement", transfer.listed(), quoted(&others));
            let error = Error::refused("shared-statement", message, "move them together, or split the statement");
            return Err(error.note(transfer.place(&transfer.source, &item.extent), "this one"));
        }
    }
    Ok(())
}

/// An importer cannot assign to a variable, and with copying imports it does not see assignments either.
fn check_shared_variables(transfer: &Transfer, system: ModuleSystem) -> Result<()> {
    let is_apart = |read: &Read| transfer.carries(read.range.start) != transfer.names.contains(&read.name);
    for write in transfer.from.reads.iter().filter(|read| read.is_write && transfer.from.item(&read.name).is_some()) {
        let stale = transfer.from.reads_of(&write.name).find(|read| system == ModuleSystem::Copied && is_apart(read));
        let Some(apart) = Some(write).filter(|write| is_apart(write)).or(stale) else { continue };
        let name = &write.name;
        let message = format!("moving {} would part the variable `{name}` from code that shares it", transfer.listed());
        let hint = format!("move `{name}` together with all that uses it");
        let error = Error::refused("shared-variable", message, hint)
            .note(transfer.place(&transfer.source, &write.range), "it is assigned here");
        return Err(match apart.range == write.range {
            true => error,
            false => error.note(transfer.place(&transfer.source, &apart.range), "and this would read a copy"),
        });
    }
    Ok(())
}

/// The destination's imports of the moved items go, and anything else of their names is in the way.
fn make_room(transfer: &mut Transfer) -> Result<()> {
    for import in &transfer.into.imports {
        let Origin::Item(path, name) = &import.origin else { continue };
        if *path == transfer.source && transfer.names.contains(name) && import.form != ImportForm::Star {
            transfer.displaced.push(import.clone());
            let reads = transfer.into.reads_of(&import.name);
            transfer.respelled.extend(reads.map(|read| respelling(&transfer.destination, read, name)));
        }
    }
    for name in &transfer.names {
        if transfer.into.knows(name)
            && transfer.into.meaning(&transfer.destination, name) != transfer.from.meaning(&transfer.source, name)
        {
            return Err(conflict(transfer, name, transfer.from.item(name).map(|item| &item.extent), "this would move"));
        }
    }
    Ok(())
}

fn find_copies(transfer: &Transfer) -> Vec<Range<usize>> {
    let is_outside = |read: &Read| matches!(transfer.from.meaning(&transfer.source, &read.name), Origin::Outside(_));
    let is_wanted = |name: &String| {
        !transfer.into.binds(name)
            && !transfer.names.contains(name)
            && transfer.carried_reads().any(|read| read.name == *name)
    };
    let items = transfer.from.items.iter().filter(|item| item.is_interchangeable && item.names.iter().any(is_wanted));
    items
        .filter(|item| transfer.from.reads_in(&item.extent).iter().all(is_outside))
        .map(|item| item.extent.clone())
        .collect()
}

fn find_needs(transfer: &mut Transfer, renames_needs: bool) -> Result<()> {
    let arrives = |read: &Read| read.is_within(&transfer.cargo) || read.is_within(&transfer.copies);
    let (inside, outside): (Vec<Read>, Vec<Read>) = transfer.from.reads.iter().cloned().partition(arrives);
    for name in &transfer.names {
        let reads: Vec<Read> = outside.iter().filter(|read| read.name == *name).cloned().collect();
        if !reads.is_empty() {
            transfer.returns.push(Need::new(name, reads));
        }
    }
    let wanted: BTreeSet<&String> =
        inside.iter().map(|read| &read.name).filter(|name| !transfer.names.contains(*name)).collect();
    for name in wanted {
        let imports = transfer.from.imports.iter().filter(|it| it.name == *name && transfer.from.item(name).is_none());
        let reads = inside.iter().filter(|read| read.name == *name).cloned().collect();
        let need = Need { imports: imports.cloned().collect(), ..Need::new(name, reads) };
        match supply(transfer, need.clone()) {
            Err(conflict) if renames_needs => {
                if !supply_by_own_name(transfer, &need)? {
                    return Err(conflict);
                }
            }
            supplied => supplied?,
        }
    }
    Ok(())
}

fn supply(transfer: &mut Transfer, need: Need) -> Result<()> {
    let (name, meaning) = (&need.name, transfer.from.meaning(&transfer.source, &need.name));
    match &meaning {
        Origin::Item(path, own) if *path == transfer.destination && transfer.into.item(own).is_some() => {
            transfer.respelled.extend(need.reads.iter().map(|read| respelling(&transfer.source, read, own)));
            return Ok(());
        }
        Origin::Module(path) if *path == transfer.destination && drop_qualifiers(transfer, &need)? => return Ok(()),
        _ => {}
    }
    if transfer.has_twin(name) {
        return Ok(());
    }
    let is_builtin = need.imports.is_empty() && transfer.from.item(name).is_none();

    if transfer.into.knows(name) && transfer.into.meaning(&transfer.destination, name) != meaning {
        let first = need.reads.first().map(|read| &read.range);
        return Err(conflict(transfer, name, first, "the moved code reads this one"));
    }
    match transfer.into.import(name) {
        Some(weak) if weak.form == ImportForm::Types && need.time() < Time::Types => {
            transfer.displaced.push(weak.clone());
        }
        // `import a.b` and `import a.c` bind one name, and both are needed.
        Some(_) if !matches!(meaning, Origin::Module(_) | Origin::Outside(_)) => return Ok(()),
        _ if is_builtin => return Ok(()),
        _ => {}
    }
    transfer.needs.push(need);
    Ok(())
}

/// Where two files give one alias to different things, as with `_`, the moved code uses the name behind its alias.
/// Says whether it can.
fn supply_by_own_name(transfer: &mut Transfer, need: &Need) -> Result<bool> {
    let [Imported { origin: Origin::Item(_, own) | Origin::Outside(own), entry, .. }] = &need.imports[..] else {
        return Ok(false);
    };
    let (text, own) = (transfer.snapshot.text(&transfer.source)?, own.rsplit('.').next().unwrap_or(own));
    let is_alias = text[entry.clone()].split_whitespace().eq([own, "as", &need.name]);
    let is_spelled = need.reads.iter().all(|read| !read.range.is_empty());
    if !is_alias || !is_spelled || transfer.into.knows(own) || transfer.spells_bare(&text, own) {
        return Ok(false);
    }
    transfer.respelled.extend(need.reads.iter().map(|read| respelling(&transfer.source, read, own)));
    transfer.needs.push(Need { name: own.into(), ..need.clone() });
    Ok(true)
}

/// Turns `destination.name` into `name`, if every read is of that form and no such name is spelled already.
fn drop_qualifiers(transfer: &mut Transfer, need: &Need) -> Result<bool> {
    let text = transfer.snapshot.text(&transfer.source)?;
    let plain = |read: &Read| {
        let member = read.member.clone()?;
        let name = &text[member.clone()];

        (transfer.into.item(name).is_some() && !transfer.spells_bare(&text, name))
            .then(|| (Span::new(&transfer.source, read.range.start..member.end), name.to_string()))
    };
    let all: Option<Vec<_>> = need.reads.iter().map(plain).collect();
    Ok(all.map(|all| transfer.respelled.extend(all)).is_some())
}

fn conflict(transfer: &Transfer, name: &str, ours: Option<&Range<usize>>, role: &str) -> Error {
    let destination = &transfer.destination;
    let message = format!("{} cannot move to {destination}, where `{name}` means something else", transfer.listed());
    let mut error = Error::refused("name-conflict", message, format!("rename one `{name}`, or choose another file"));
    if let Some(ours) = ours {
        error = error.note(transfer.place(&transfer.source, ours), role);
    }
    let bound = transfer.into.item(name).map(|it| &it.extent).or(transfer.into.import(name).map(|it| &it.entry));
    match bound.or(transfer.into.reads_of(name).map(|read| &read.range).next()) {
        Some(theirs) => error.note(transfer.place(destination, theirs), format!("and this is the `{name}` there")),
        None => error,
    }
}

fn respelling(path: &RelPath, read: &Read, name: &str) -> (Span, String) {
    let text = if read.is_shorthand && read.name != name { format!("{}: {name}", read.name) } else { name.into() };
    (Span::new(path, read.range.clone()), text)
}
