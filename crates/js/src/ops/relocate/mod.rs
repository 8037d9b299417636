//! The syntax of TypeScript and JavaScript for moving items and files.

mod addresses;
mod boundaries;
mod built;

mod follow;

mod globs;
mod members;
mod mocks;
mod own_exports;

mod patterns;

mod repoint;
mod split;
mod transfer;
mod users;

use std::collections::BTreeSet;

use oxc_ast::ast::Statement;
use rayon::prelude::*;
use regraft_model::relocate::{Anatomy, Imported, ModuleSystem, Moves, Relocating, Transfer};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Text};

use crate::{
    edit::header,
    semantic::{TypeScript, anatomy},
    syntax::{is_typed, parse},
};

impl Relocating for TypeScript {
    fn module_system(&self, snapshot: &Snapshot, path: &RelPath) -> ModuleSystem {
        match header::Header::read(&self.project(snapshot), path) {
            Ok(header) if header.habits.is_commonjs => ModuleSystem::Copied,
            _ => ModuleSystem::Linked,
        }
    }

    fn anatomies(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Anatomy>> {
        let project = self.project(snapshot);
        paths.par_iter().map(|path| project.parse(path, |parsed| anatomy::of(&project, parsed))?).collect()
    }

    fn remove_imports(&self, path: &RelPath, imports: &[Imported], draft: &mut Draft) -> Result<()> {
        let mut header = header::Header::read(&self.project(draft.snapshot()), path)?;
        imports.iter().for_each(|import| header.remove(&import.entry));
        header.write(draft);
        Ok(())
    }

    fn keep_module(&self, path: &RelPath, was: &str, draft: &mut Draft) -> Result<()> {
        let links =
            |it: &Statement| it.is_module_declaration() || matches!(it, Statement::TSImportEqualsDeclaration(_));
        let is_module = |text: &str| parse(path, text, |parsed| parsed.program.body.iter().any(links));
        let text = draft.text(path)?;
        if is_typed(path) && !is_module(&text) && is_module(was) {
            let end = if was.lines().any(|line| line.ends_with(';')) { ";" } else { "" };
            match text.trim().is_empty() {
                true => draft.write_text(path, &format!("export {{}}{end}{}", Text::new(was).newline()))?,
                false => draft.append(path, format!("\nexport {{}}{end}\n")),
            }
        }
        Ok(())
    }

    fn split_statements(&self, path: &RelPath, names: &BTreeSet<String>, draft: &mut Draft) -> Result<()> {
        self.project(draft.snapshot()).parse(path, |parsed| split::declarations(parsed, names, draft))
    }

    fn reason_to_keep_export(&self, transfer: &Transfer) -> Result<Option<String>> {
        users::JsUsers::new(&self.project(&transfer.snapshot), transfer)?.reason_to_keep_export()
    }

    fn write_transfer(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        transfer::write(&self.project(&transfer.snapshot), transfer, draft)
    }

    fn complete_moves(&self, snapshot: &Snapshot, moves: &mut Moves) -> Result<()> {
        follow::complete(snapshot, moves)?;
        boundaries::check_moves(&self.project(snapshot), moves)
    }

    fn follow_moves(&self, moves: &Moves, ahead: &Snapshot, draft: &mut Draft) -> Result<()> {
        let (before, after) = (self.project(draft.snapshot()), self.project(ahead));
        addresses::follow_routes(&before, &after, moves, draft)?;
        addresses::follow_tags(&before, &after, moves, draft)?;
        globs::ask(&before, moves, draft)?;
        follow::write(&before, &after, moves, draft)
    }
}
