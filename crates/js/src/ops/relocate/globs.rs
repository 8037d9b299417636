//! Files that code loads by a pattern, and that therefore have no import which could follow them.

use regraft_model::relocate::Moves;
use regraft_plan::{Draft, RelPath, Result};

use crate::semantic::project::JsProject;

/// Asks about each load by a pattern that a moved file fits before or afterwards.
pub(super) fn ask(project: &JsProject, moves: &Moves, draft: &mut Draft) -> Result<()> {
    for load in project.glob_loads()? {
        // A pattern follows its folder, if all that it fits moves with that.
        let in_moved_folder = |path: &RelPath| moves.folders.keys().any(|folder| path.starts_with(folder));
        let mut fitting = project.snapshot.files().iter().filter(|path| load.may_load(path));
        if !moves.folders.is_empty() && fitting.all(in_moved_folder) {
            continue;
        }
        let mut others = moves.files.iter().filter(|(from, _)| **from != load.at.path);
        if let Some((from, _)) = others.find(|(from, to)| load.may_load(from) || load.may_load(to)) {
            let reason =
                format!("it loads files by a pattern, so it may lose or gain {from}, or know it by another path");
            draft.ask(&load.at, "a file that a pattern loads", reason);
        }
    }
    Ok(())
}
