//! Keeping the old path of moved items and modules.

use std::collections::BTreeMap;

use regraft_model::relocate::{Moves, Transfer};
use regraft_plan::{Draft, RelPath, Result, Snapshot};

use super::{
    served::{Served, serve},
    warning,
};
use crate::{
    edit::{Imports, exports},
    semantic::{
        address::{address, file_at},
        program::Program,
        project::is_python,
    },
    syntax::{Entry, ScopeId, Source},
};

/// `listed` are the moved names that the source's `__all__` had.
pub(super) fn keep_items(program: &Program, transfer: &Transfer, listed: &[&String], draft: &mut Draft) -> Result<()> {
    let Transfer { source, destination, .. } = transfer;
    let mut imports = Imports::of(program, source)?;
    let (way, dotted) = (
        program.spell(source, &address(destination), &program.style_of(source))?,
        program.dotted(&address(destination), None)?,
    );
    // What the source imports for its own use is there for others too.
    let (bound, gone): (Vec<&String>, Vec<&String>) =
        transfer.names.iter().partition(|name| transfer.source_keeps(name));
    let served = |name: &String| Served {
        old: name.clone(),
        advice: format!("{dotted}.{name}"),
        value: name.clone(),
        import: Some(Entry::member(way.clone(), name)),
        was_listed: listed.contains(&name),
    };
    exports::add(imports.module, source, &Vec::from_iter(bound.into_iter().filter(|it| listed.contains(it))), draft);
    serve(&Vec::from_iter(gone.into_iter().map(served)), &mut imports, draft)?;
    imports.write(draft);
    Ok(())
}

pub(super) fn keep(program: &Program, before: &Snapshot, moves: &Moves, draft: &mut Draft) -> Result<()> {
    for (from, to) in moves.files.iter().filter(|(from, to)| is_python(from) && is_python(to) && before.lists(from)) {
        if address(from) == address(to) || program.snapshot.is_file(from) {
            continue;
        }
        let root = program.root_of(to);
        let (old, new) = (program.dotted(&address(from), Some(&root))?, program.dotted(&address(to), Some(&root))?);
        let is_inside = moves.tops().all(|(top, _)| address(from) != address(top) && address(from) != *top);
        draft.create(from);
        draft.insert(from, 0, stand_in(from, &old, &new, is_inside));
    }
    let mut by_package: BTreeMap<RelPath, Vec<Served>> = BTreeMap::new();
    for (from, to) in moves.tops() {
        let [old, new] = [from, to].map(|path| if is_python(path) { address(path) } else { path.clone() });
        let package = file_at(program.snapshot, &old.parent())
            .filter(|_| old != new && file_at(before, &old).is_some() && from.extension() != "pyi");
        let Some(package) = package else { continue };
        // Importing a submodule makes it an attribute of its package, and the package now imports the new one.
        let module = program.module(&package)?;
        if !module.body().is_empty() && !module.outline.binds(ScopeId::MODULE, old.file_name()) {
            let dotted = program.dotted(&new, None)?;
            let import = Entry::last_of(&Source::new(0, &dotted));
            let served = Served {
                old: old.file_name().into(),
                advice: dotted,
                value: import.bound().into(),
                import: Some(import),
                was_listed: false,
            };
            by_package.entry(package).or_default().push(served);
        }
    }
    for (package, names) in by_package {
        let mut imports = Imports::of(program, &package)?;
        serve(&names, &mut imports, draft)?;
        imports.write(draft);
    }
    Ok(())
}

/// The text of the file at `path`, the old place of the module that is now `new`.
/// One that `is_inside` a moved package leaves the warning to that package.
fn stand_in(path: &RelPath, old: &str, new: &str, is_inside: bool) -> String {
    let star = format!("from {new} import *  # noqa: F403\n");
    if path.extension() == "pyi" {
        return star;
    }
    // Under private names, which the star import cannot replace.
    let (import, warn) = match is_inside {
        true => ("", String::new()),
        false => ("import warnings as _warnings\n", format!("{}\n", warning("_warnings", old, new))),
    };
    // A package must stay itself, or the old names of its modules would load their new files a second time.
    let alias = match path.stem() {
        "__init__" => format!("\n\ndef __getattr__(name):\n    return getattr(_sys.modules[\"{new}\"], name)\n"),
        _ => format!("_sys.modules[__name__] = _sys.modules[\"{new}\"]\n"),
    };
    format!("\"\"\"Deprecated: use `{new}`.\"\"\"\n\nimport sys as _sys\n{import}\n{star}\n{warn}{alias}")
        .replace("\n\n\n\n", "\n\n\n")
}
