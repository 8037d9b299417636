//! The imports of deprecated names that nothing reads, or that only pass a name on. Each warns as it runs.

use regraft_plan::{Draft, Result};

use super::{forwarders::from_getattr, library::absolute};
use crate::{
    edit::Imports,
    semantic::program::Program,
    syntax::{Import, ImportEntry, ImportSource, Module},
};

pub(super) fn leave_deprecated(program: &Program, draft: &mut Draft) -> Result<()> {
    for (path, _) in program.sources() {
        let mut imports = Imports::of(program, path)?;
        let module = imports.module;
        for (binder, import) in module.outline.binders.iter().filter_map(|it| Some((it, it.import()?))) {
            let Some((source, name)) = successor(program, module, import) else { continue };
            let Some((statement, old, range)) = imports.entry_at(binder.range.start().into()) else { continue };
            let is_needed = path.stem() == "__init__"
                || module.occurrences(&binder.name, module.range()).count() > 1
                || imports.is_taken(&binder.name, false)?;
            let new = ImportEntry::member(source.unwrap_or(old.source), &name);
            match (is_needed, imports.is_free(&name)) {
                (true, _) => imports.replace(statement, range, new.named(&binder.name)),
                (false, true) => imports.replace(statement, range, new),
                (false, false) => imports.remove(range),
            }
        }
        imports.write(draft);
    }
    Ok(())
}

/// The name that a module's `__getattr__` gives in place of the imported one, with its module if that is another.
fn successor<'a>(program: &Program<'a>, module: &'a Module, import: &Import) -> Option<(Option<ImportSource>, String)> {
    let (member, old) = (import.member.as_ref()?, absolute(program, module, import)?);
    let (home, _) = old.rsplit_once('.')?;
    let namespace = program.import(module, import.level, &import.module)?;
    let source = namespace.modules.first().filter(|_| program.member(&namespace, member).is_none())?;
    let new = from_getattr(program, source, home, member)?;
    let (new_home, name) = new.rsplit_once('.')?;
    Some(((new_home != home).then(|| ImportSource::new(0, new_home)), name.into()))
}
