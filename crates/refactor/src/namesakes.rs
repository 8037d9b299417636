//! `rename --files`: renames a component together with the files that are named after it.
//!
//! ```fixture
//! $ rename Card Tile --files --skip-tests
//! ? applied
//! -- Card.jsx --
//! import "./Card.css";
//! export const Card = () => <p />;
//! -- Card.css --
//! p { margin: 0; }
//! -- gone Card.jsx --
//! -- gone Card.css --
//! -- after Tile.jsx --
//! import "./Tile.css";
//! export const Tile = () => <p />;
//! -- after Tile.css --
//! p { margin: 0; }
//! ```

use regraft_plan::{Error, Plan, RelPath, Result};

use crate::{Planner, relocate::MoveFile, rename::RenameSymbol};

/// The file that `target` is, if it is no more than the path of a source file.
pub(crate) fn file_target(planner: &Planner, target: &str) -> Option<RelPath> {
    let path = planner.snapshot.user_path(target).ok()?;
    (planner.snapshot.lists(&path) && planner.languages.of(&path).is_some()).then_some(path)
}

pub(crate) fn plan(rename: &RenameSymbol, planner: &Planner) -> Result<Plan> {
    let snapshot = planner.snapshot;
    let (home, old, symbols) = match file_target(planner, &rename.target) {
        Some(path) => {
            let names = planner.languages.require(&path)?.renaming()?.names_of_file(snapshot, &path)?;
            let (old, symbols) = names.ok_or_else(|| not_named_after(&path, "a component"))?;
            (path, old, symbols)
        }
        None => {
            let symbols = rename.symbols(planner)?;
            (symbols[0].span.path.clone(), symbols[0].name().to_owned(), symbols)
        }
    };
    if rename.keep_old {
        return Err(Error::invalid(
            "usage",
            "--keep-old does not go with renaming files",
            "rename the symbol and move the file in two steps, each with --keep-old",
        ));
    }
    if rename.to.contains(['.', '/']) {
        let message = format!("`{}` is a path, and no name", rename.to);
        return Err(Error::invalid("bad-name", message, "give the new name alone, or use `regraft move-file`"));
    }
    let moves = planner.languages.require(&home)?.renaming()?.files_named_after(snapshot, &home, &old, &rename.to)?;
    if moves.is_empty() {
        return Err(not_named_after(&home, &format!("`{old}`")));
    }
    let mut plan = if symbols.is_empty() { Plan::default() } else { rename.plan_for(planner, symbols)? };
    for (from, to) in moves {
        plan = planner.extend(plan, |planner| {
            // A file that is found by another's name has gone along with that one.
            if !planner.snapshot.is_file(&from) && !planner.snapshot.is_folder(&from) {
                return Ok(Plan::default());
            }
            if from != to && planner.snapshot.is_folder(&to) {
                return Err(Error::refused("path-exists", format!("{to} already exists"), "choose another name"));
            }
            MoveFile { from: from.to_string(), to: to.to_string(), ..MoveFile::default() }.plan(planner)
        })?;
    }
    plan.title = format!("Rename {old} to {}, with its files", rename.to);
    Ok(plan)
}

fn not_named_after(path: &RelPath, what: &str) -> Error {
    let hint = "rename a symbol by PATH::NAME without --files, and move a file with `regraft move-file`";
    Error::invalid("bad-target", format!("{path} is not named after {what}"), hint)
}
