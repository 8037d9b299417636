//! `move-file`: moves a file or a folder, and makes all that names it follow.
//!
//! ```fixture
//! $ move-file text.js lib/words.js --skip-tests
//! ? applied
//! -- text.js --
//! export const shout = (word) => word.toUpperCase();
//! -- gone text.js --
//! -- main.js --
//! import { shout } from "./text.js";
//! -- after main.js --
//! import { shout } from "./lib/words.js";
//! -- after lib/words.js --
//! export const shout = (word) => word.toUpperCase();
//! ```

use regraft_model::relocate::{ImportOrder, Moves};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot};

use super::{MoveFile, links, merge, paths};
use crate::{
    Planner, keep_old,
    loading::CycleCheck,
    rebind::{self, Claim},
};

impl MoveFile {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let snapshot = planner.snapshot;
        let (from, to) = self.ends(snapshot)?;
        let title = format!("Move {from} to {to}");
        if from == to {
            return planner.draft(title).finish();
        }
        let mut moves = Moves::default();
        moves.add(snapshot, &from, &to)?;
        if moves.files.is_empty() {
            return Err(Error::invalid("no-such-file", format!("{from} holds no file"), "check the path"));
        }
        let is_taken = snapshot.is_file(&to) && to.other_spelling(snapshot.root()).as_ref() != Some(&from);
        let mut plan = match is_taken {
            true => merge::plan(planner, &moves, &from, &to)?,
            false => relocate(planner, &mut moves, &title)?,
        };
        if self.keep_old {
            return keep_old::modules(planner, &moves, plan);
        }
        plan.warnings.extend(keep_old::notice_of_modules(planner, &moves)?);
        Ok(plan)
    }

    /// As with `mv`, a folder that exists, or a path that ends with `/`, takes the file in under its own name.
    fn ends(&self, snapshot: &Snapshot) -> Result<(RelPath, RelPath)> {
        let (from, to) = (snapshot.user_path(&self.from)?, snapshot.user_path(&self.to)?);
        let is_file = snapshot.file(&from)?.is_some();
        if from.is_root() {
            return Err(Error::invalid("bad-target", "the project root cannot move", "name a file or a folder in it"));
        }
        if !is_file && !snapshot.is_folder(&from) {
            let message = format!("there is no file or folder {from}");
            return Err(Error::invalid("no-such-file", message, "give paths from the project root"));
        }
        if to.other_spelling(snapshot.root()).as_ref() == Some(&from) {
            let message = format!("this disk takes {from} and {to} for one folder");
            let refusal = Error::refused("path-exists", message, "move it to a third name first, and from there");
            return if is_file { Ok((from, to)) } else { Err(refusal) };
        }
        let into = from != to && (snapshot.is_folder(&to) || is_file && self.to.ends_with('/'));
        let to = if into { to.join(from.file_name())? } else { to };
        if from != to && snapshot.file(&to)?.is_some() && !(self.merge && is_file) {
            let hint = "choose another path, or join two modules with --merge";
            return Err(Error::refused("path-exists", format!("{to} already exists"), hint));
        }
        Ok((from, to))
    }
}

/// Adds to `moves` the files that go along, and plans them all.
fn relocate(planner: &Planner, moves: &mut Moves, title: &str) -> Result<Plan> {
    for language in moves.files.keys().filter_map(|path| planner.languages.of(path)) {
        language.relocating()?;
    }
    for language in planner.languages.iter().filter_map(|language| language.capabilities().relocating) {
        language.complete_moves(planner.snapshot, moves)?;
    }
    let ahead = planner.snapshot.with(&carry(planner, moves, title)?.finish()?);
    follow(planner, moves, &ahead, title).or_else(|error| match error.code {
        "import-cycle" => follow(planner, &Moves { order: ImportOrder::Kept, ..moves.clone() }, &ahead, title),
        _ => Err(error),
    })
}

/// The moves themselves, and the paths in files of no language.
fn carry<'a>(planner: &Planner<'a>, moves: &Moves, title: &str) -> Result<Draft<'a>> {
    let mut edits = planner.draft(title);
    for (from, to) in &moves.files {
        edits.move_file(from, to);
    }
    links::follow(moves, &mut edits)?;
    moves.deleted.iter().for_each(|path| edits.delete_file(path));
    for folder in &moves.abandoned {
        edits.warn(format!("{folder} is installed or built, and stays behind: make it again in the new place"));
    }
    paths::follow(moves, |path| planner.languages.of(path).is_none(), paths::PathHost::Data, &mut edits)?;
    Ok(edits)
}

fn follow(planner: &Planner, moves: &Moves, ahead: &Snapshot, title: &str) -> Result<Plan> {
    let mut edits = carry(planner, moves, title)?;
    for language in planner.languages.iter().filter_map(|language| language.capabilities().relocating) {
        language.follow_moves(moves, ahead, &mut edits)?;
    }
    paths::follow(moves, |path| planner.languages.of(path).is_some(), paths::PathHost::Code, &mut edits)?;
    let plan = edits.finish()?;
    for language in planner.languages.iter() {
        if let Some(cycles) = CycleCheck::of(&**language, planner.snapshot, &plan, None)?
            && let Some(failure) = cycles.new_failure()?
        {
            let hint = "choose a place whose package does not import the users of this file";
            return Err(failure.error("the move", hint.into()));
        }
    }
    rebind::check_move(planner, &plan, &Claim::default())?;
    Ok(plan)
}
