//! Imports that are there only for what loading a module does.

use regraft_model::loading::{LoadPlace, LoadedModule};
use regraft_plan::{Draft, RelPath, Result};
use ruff_python_parser::parse_module;

use super::imports::{Imports, UNREAD};
use crate::{
    semantic::{address::address, program::Program},
    syntax::{ImportEntry, entries},
};

pub(crate) fn add_load(
    program: &Program,
    path: &RelPath,
    module: &LoadedModule,
    at: LoadPlace,
    draft: &mut Draft,
) -> Result<()> {
    let imports = Imports::of(program, path)?;
    let former = at.former.and_then(|text| parse_module(text).ok());
    let mut former = former.iter().flat_map(|parsed| parsed.suite()).flat_map(entries).map(|(entry, _)| entry);
    // What the old statement took from the module may be gone, so it serves only if it named the module itself.
    let names_it = |entry: &ImportEntry| match module {
        LoadedModule::Library(name) => entry.dotted() == *name,
        LoadedModule::Project(file) => program.address_of(imports.module, &entry.as_source()) == Some(address(file)),
    };
    let mut entry = match (former.find(names_it), module) {
        (Some(entry), _) => entry,
        (None, LoadedModule::Library(name)) => ImportEntry::module(name),
        (None, LoadedModule::Project(file)) => {
            ImportEntry::last_of(&program.spell_whole(path, &address(file), &program.style_of(path))?)
        }
    };
    if !imports.is_free(entry.bound()) {
        entry.alias = Some(format!("_{}", entry.dotted().trim_start_matches('.').replace('.', "_")));
    }
    let line = format!("{}{UNREAD}\n", entry.statement());
    match at.offset {
        Some(offset) => draft.insert_lines(path, offset, line),
        None => imports.append_to_top(line, draft),
    }
    Ok(())
}
