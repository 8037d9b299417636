//! Keeping the old path of moved items and modules.

use std::collections::BTreeMap;

use regraft_model::relocate::{Moves, Transfer};
use regraft_plan::{Draft, RelPath, Result, Snapshot, lines};
use ruff_text_size::Ranged;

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
    syntax::{ImportEntry, ImportSource, ScopeId},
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
        import: Some(ImportEntry::member(way.clone(), name)),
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
        let mut conditions = program.module(to)?.body().iter().filter_map(|it| it.as_if_stmt());
        let text = program.snapshot.text(to)?;
        let is_program = conditions.any(|it| text[it.test.range()].contains("__main__"));
        draft.insert(from, 0, ForwardingModule { path: from, old, new, is_inside, is_program }.text());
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
            let import = ImportEntry::last_of(&ImportSource::new(0, &dotted));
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

/// The file at the old place of a module.
struct ForwardingModule<'a> {
    path: &'a RelPath,
    old: String,
    new: String,
    /// It is in a package that has moved, and leaves the warning to that.
    is_inside: bool,
    /// `python -m` can run it.
    is_program: bool,
}

impl ForwardingModule<'_> {
    fn text(&self) -> String {
        let Self { path, old, new, .. } = self;
        let star = format!("from {new} import *  # noqa: F403");
        if path.extension() == "pyi" {
            return star + "\n";
        }
        // Under private names, which the star import cannot replace.
        let wanted = [("runpy", self.is_program), ("sys", true), ("warnings", !self.is_inside)];
        let imports =
            wanted.iter().filter(|(_, is_used)| *is_used).map(|(name, _)| format!("import {name} as _{name}\n"));
        let warn = if self.is_inside { String::new() } else { warning("_warnings", old, new) };
        let moved = format!("_sys.modules[\"{new}\"]");
        let alias = match (path.stem(), self.is_program) {
            // A package must stay itself, or the old names of its modules would load their new files a second time.
            ("__init__", _) => format!("\ndef __getattr__(name):\n    return getattr({moved}, name)"),
            (_, true) => format!(
                "if __name__ == \"__main__\":\n    del {moved}\n    _runpy.run_module(\"{new}\", run_name=\"__main__\")\nelse:\n    _sys.modules[__name__] = {moved}"
            ),
            (_, false) => format!("_sys.modules[__name__] = {moved}"),
        };
        let docstring = format!("\"\"\"Deprecated: use `{new}`.\"\"\"");
        let text = lines::paragraphs(&[&docstring, &String::from_iter(imports), &star, &warn, &alias]);
        format!("{}\n", text.trim_end())
    }
}
