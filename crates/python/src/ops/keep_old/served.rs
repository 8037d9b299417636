//! Old names that a module's `__getattr__` serves.

use regraft_plan::{Draft, Error, Result, lines};
use ruff_text_size::{Ranged, TextRange};

use super::warning;
use crate::{
    edit::{Imports, exports, indent_unit},
    syntax::{ImportEntry, ScopeId, is_docstring, span_of},
};

pub(super) struct Served {
    pub old: String,
    /// What the warning tells the user to write.
    pub advice: String,
    /// The name of the value, which `import` binds if the module does not have it.
    pub value: String,
    pub import: Option<ImportEntry>,
    /// Whether `__all__` listed the old name.
    pub was_listed: bool,
}

/// Adds a branch for each of `names` to the `__getattr__` of the file, which gets one if it has none.
pub(super) fn serve(names: &[Served], imports: &mut Imports, draft: &mut Draft) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let (module, path, unit) = (imports.module, imports.path.clone(), indent_unit(imports.module));
    let warnings = imports.standard_module("warnings");
    let branches = |asked: &str, indent: &str| -> String {
        let branch = |it: &Served| {
            let import = it.import.iter().map(ImportEntry::statement);
            let body = import.chain([warning(&warnings, &it.old, &it.advice), format!("return {}", it.value)]);
            let body: String = body.map(|line| format!("{indent}{unit}{line}\n")).collect();
            format!("{indent}if {asked} == \"{}\":\n{body}", it.old)
        };
        names.iter().map(branch).collect()
    };
    let mut functions = module.body().iter().filter_map(|it| it.as_function_def_stmt());
    let present = functions.find(|it| &it.name == "__getattr__").and_then(|function| {
        let first = function.body.iter().find(|it| !is_docstring(it))?;
        Some((function.parameters.iter().next()?.name(), lines::whole(module.text(), &first.range().into())?.start))
    });
    match (present, module.outline.binders_of(ScopeId::MODULE, "__getattr__").next()) {
        (Some((asked, _)), _) if names.iter().any(|it| it.value == asked.as_str()) => {
            return Err(in_the_way(imports, asked.range));
        }
        (Some((asked, offset)), _) => {
            draft.insert(&path, offset, branches(asked, lines::indent(module.text(), offset)))
        }
        (None, Some(other)) => return Err(in_the_way(imports, other.range)),
        (None, None) => {
            let asked = if names.iter().any(|it| it.value == "name") { "attribute" } else { "name" };
            let head = format!("def __getattr__({asked}: str) -> {}:\n", imports.standard_name("typing", "Any"));
            let miss =
                format!("{unit}raise AttributeError(f\"module {{__name__!r}} has no attribute {{{asked}!r}}\")\n");
            let ends = module.text()[module.text().trim_end().len()..].matches('\n').count().max(1);
            let gap = "\n".repeat(3_usize.saturating_sub(ends));
            draft.append(&path, format!("{gap}{head}{}{miss}", branches(asked, &unit)));
        }
    }
    list(names, imports, draft);
    Ok(())
}

/// A star import takes only what `__all__` lists, and takes all of it. So one in the project would warn on loading.
fn list(names: &[Served], imports: &Imports, draft: &mut Draft) {
    let (module, path) = (imports.module, &imports.path);
    if module.exports().is_some() && !imports.is_star_imported() {
        let listed: Vec<&String> = names.iter().filter(|it| it.was_listed).map(|it| &it.old).collect();
        return exports::add(module, path, &listed, draft);
    }
    let was_starred = |it: &&Served| it.was_listed || module.exports().is_none() && !it.old.starts_with('_');
    for Served { old, .. } in names.iter().filter(was_starred) {
        draft.warn(format!("{path} gives `{old}` to those who name it, but no longer to a star import"));
    }
}

fn in_the_way(imports: &Imports, at: TextRange) -> Error {
    let (path, snapshot) = (&imports.path, imports.program.snapshot);
    let message = format!("the old name cannot be added to the `__getattr__` of {path}");
    Error::refused("no-alias", message, "make the change without --keep-old, and add the old name there by hand")
        .note(snapshot.disk_place(&span_of(path, at)), "it is defined here")
}
