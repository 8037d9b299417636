//! Python's part of merging one module into another.

use regraft_model::{
    merging::{Merging, unmergeable},
    relocate::{ImportForm, Relocating},
};
use regraft_plan::{Draft, RelPath, Result, Span};

use crate::{
    edit::{ImportSpot, Imports, exports},
    semantic::{Python, address::address, program::Program},
    syntax::{ImportEntry, Module, ScopeId, all_imports, entries, expressions},
};

impl Merging for Python {
    fn describes_module(&self, name: &str) -> bool {
        name == "__all__"
    }

    fn pass_on_rest(&self, source: &RelPath, destination: &RelPath, draft: &mut Draft) -> Result<()> {
        let snapshot = draft.snapshot();
        let anatomies = self.anatomies(snapshot, &[source.clone(), destination.clone()])?;
        let [from, into] = &anatomies[..] else { return Ok(()) };
        let refuse = |range, problem: &str| Err(unmergeable(snapshot, &Span::new(source, range), problem));
        if source.stem() == "__init__" || snapshot.lists(&RelPath::new(&format!("{source}i"))?) {
            return refuse(0..0, "it is a package, or has a stub");
        }
        if let Some(main) = from.items.iter().find(|item| item.is_trailer) {
            return refuse(main.extent.clone(), "it can be run as a program");
        }
        let mut kept = from.imports.iter().filter(|it| it.form != ImportForm::Types && into.knows(&it.name));
        if let Some(clash) = kept.find(|it| it.origin != into.meaning(destination, &it.name)) {
            return refuse(clash.entry.clone(), &format!("this name means something else in {destination}"));
        }
        self.visit(snapshot, |program| carry_imports(program, source, destination, draft))
    }
}

/// The imports that are left in the source are those that other modules take from it.
fn carry_imports(program: &Program, source: &RelPath, destination: &RelPath, draft: &mut Draft) -> Result<()> {
    let (from, mut imports) = (program.module(source)?, Imports::of(program, destination)?);
    let into = imports.module;
    let mut listed = Vec::new();
    for (entry, _) in from.body().iter().flat_map(entries) {
        listed.extend(exports::lists(from, entry.bound()).then(|| entry.bound().to_owned()));
        let is_there = into.outline.binds(ScopeId::MODULE, entry.bound());
        if is_there || entry.source.module == "__future__" || names(program, from, &entry, destination) {
            continue;
        }
        let entry = program.respelled(from, entry, destination)?;
        if entry.is_star() { imports.add(entry, ImportSpot::Top) } else { imports.add_unread(entry) }
    }
    exports::add(into, destination, &Vec::from_iter(&listed), draft);
    stop_importing(from, source, &mut imports)?;
    imports.write(draft);
    Ok(())
}

/// The destination takes from their own homes the names that it took through the source, which is `from`.
fn stop_importing(from: &Module, source: &RelPath, imports: &mut Imports) -> Result<()> {
    let (program, into, destination) = (imports.program, imports.module, &imports.path.clone());
    for statement in all_imports(into) {
        let is_from_source = |entry: &ImportEntry| program.address_of(into, &entry.source) == Some(address(source));
        for (entry, range) in entries(statement) {
            let is_read = expressions(into).iter().filter_map(|it| it.as_name_expr()).any(|it| it.id == entry.bound());
            if !is_read && program.address_of(into, &entry.as_source()) == Some(address(source)) {
                imports.remove(range);
            }
            if entry.member.is_none() || !is_from_source(&entry) {
                continue;
            }
            let mut origins = from.body().iter().flat_map(entries).map(|(origin, _)| origin);
            match origins.find(|origin| Some(origin.bound()) == entry.member.as_deref()) {
                Some(origin) if names(program, from, &origin, destination) => imports.remove(range),
                Some(origin) if origin.is_plain_module() && entry.alias.is_none() => {
                    imports.replace(statement, range, origin)
                }
                Some(origin) if !origin.is_star() => imports.replace(
                    statement,
                    range,
                    program.respelled(from, origin, destination)?.named(entry.bound()),
                ),
                _ if entry.is_star() => imports.remove(range),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Whether the import `entry` of `user` is of the module `file`, or of a name in it.
fn names(program: &Program, user: &Module, entry: &ImportEntry, file: &RelPath) -> bool {
    [entry.source.clone(), entry.as_source()].iter().any(|it| program.address_of(user, it) == Some(address(file)))
}
