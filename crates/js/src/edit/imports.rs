//! Giving one file a name of another, and making a file load a module.

use regraft_model::loading::{LoadPlace, LoadedModule};
use regraft_plan::{Draft, RelPath, Result};

use super::{
    exports,
    header::{Header, ImportAddition},
    specifier::{pointed_at, relative},
};
use crate::{
    semantic::{
        modules::{ImportKind, ModuleTable, links::LinkEntry},
        project::JsProject,
    },
    syntax::{is_source, parse},
};

/// The import by which `user` gets what `name` means at the top of `home`. If `home` imports the name itself, that
/// import is copied. If it defines it, it is made to export it.
pub(crate) fn import_of(
    project: &JsProject,
    home: &mut Header,
    name: &str,
    user: &RelPath,
    is_type: bool,
    draft: &mut Draft,
) -> Result<ImportAddition> {
    let Some((index, link, entry)) = home.imported().find(|(.., entry)| entry.given == name) else {
        let exported = exports::from_source(project, home, name, draft)?;
        let specifier = project.specifier(user, &home.path, &project.habit(&home.path)?);
        return Ok(ImportAddition::new(
            home.import_verb(),
            Some(specifier),
            LinkEntry::named(&exported, name, is_type),
        ));
    };
    let specifier = link.specifier().map(|specifier| as_seen_from(project, user, &home.path, specifier, draft));
    Ok(ImportAddition {
        is_type: link.is_type,
        turn: if home.is_sorted() { usize::MAX } else { index },
        attributes: link.attributes.clone(),
        remark: home.text[home.extent(link).start..link.range.start].trim_start().into(),
        ..ImportAddition::new(link.verb, specifier, entry.clone())
    })
}

/// How `user` must write a `specifier` of `home`.
pub(crate) fn as_seen_from(
    project: &JsProject,
    user: &RelPath,
    home: &RelPath,
    specifier: &str,
    draft: &mut Draft,
) -> String {
    match project.sample(home, specifier) {
        Some(sample) if !project.names(user, specifier, &sample.target) => {
            project.specifier(user, &sample.target, &sample)
        }
        // What is not built or generated yet must still be looked for in the same place.
        None if let Some(missing) = pointed_at(home, specifier) => {
            let new = relative(user, &missing);
            draft.renames(specifier, &new);
            new
        }
        _ => specifier.into(),
    }
}

/// Writes `import "module"` or `require("module")`.
pub(crate) fn add_load(
    project: &JsProject,
    path: &RelPath,
    module: &LoadedModule,
    at: LoadPlace,
    draft: &mut Draft,
) -> Result<()> {
    let header = Header::read(project, path)?;
    let former = at.former.map(|statement| parse(path, statement, ModuleTable::read).imports).unwrap_or_default();
    let specifier = match module {
        LoadedModule::Library(specifier) => specifier.clone(),
        LoadedModule::Project(target) => match former.iter().find(|it| project.names(path, &it.specifier, target)) {
            Some(import) => import.specifier.clone(),
            None => project.specifier(path, target, &project.habit(path)?),
        },
    };
    // A file that has no string shows no habits, so the module that it loads speaks for the project.
    let habits = match module {
        LoadedModule::Project(target) if is_source(target) && !header.text.contains(['"', '\'']) => {
            Header::read(project, target)?.habits
        }
        _ => header.habits.clone(),
    };
    let (quote, end) = match at.former {
        Some(statement) => {
            (if statement.contains('"') { '"' } else { '\'' }, if statement.ends_with(';') { ";" } else { "" })
        }
        None => (habits.quote, habits.end),
    };
    let was_required = former.iter().any(|import| import.kind == ImportKind::Require);
    let line = match header.habits.is_commonjs || was_required {
        true => format!("require({quote}{specifier}{quote}){end}\n"),
        false => format!("import {quote}{specifier}{quote}{end}\n"),
    };
    match at.offset.or_else(|| header.end_of_imports()) {
        Some(offset) => draft.insert_lines(path, offset, line),
        None if header.opening < header.text.len() => draft.insert_lines(path, header.opening, line + "\n"),
        None => draft.insert_lines(path, header.opening, line),
    }
    Ok(())
}
