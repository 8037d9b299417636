//! The graph's view of TypeScript and JavaScript, from oxc's scopes and the tables of imports and exports.

mod entries;
mod items;
mod loading;
mod methods;
mod purity;
mod routes;
mod uses;

use oxc_ast::ast::Statement;
use rayon::prelude::*;
use regraft_code::graph::{Graphing, Reach, Standing, Unit};
use regraft_plan::{RelPath, Result, Snapshot};

use crate::{TypeScript, project::Project, syntax::is_source};
use entries::Entries;

impl Graphing for TypeScript {
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>> {
        let project = self.project(snapshot);
        let entries = Entries::find(&project)?;
        let sources = snapshot.files().par_iter().filter(|path| is_source(path));
        sources.filter_map(|path| unit(&project, &entries, path).transpose()).collect()
    }
}

fn unit(project: &Project, entries: &Entries, path: &RelPath) -> Result<Option<Unit>> {
    if project.snapshot.try_text(path)?.is_none() {
        return Ok(None);
    }
    project.parse(path, |parsed| {
        let module = project.module_of(parsed);
        // A script that runs by itself, outside a page, offers its globals only to files that spell them.
        let is_program = module.is_script
            && parsed.program.body.iter().any(|it| matches!(it, Statement::ExpressionStatement(_)))
            && parsed
                .scoping()
                .root_unresolved_references()
                .keys()
                .all(|it| !matches!(it.as_str(), "window" | "document"));
        let standing = entries.standing(project, path).filter(|it| *it == Standing::Public || !is_program);
        let unit = Unit {
            items: items::items(parsed, &module, entries.is_in_library(project, path)),
            roots: standing.map(|it| (Reach::Exports(path.clone()), it)).into_iter().collect(),
            is_broken: parsed.abandoned || !parsed.errors.is_empty(),
            ..Unit::new(path)
        };
        uses::read(project, parsed, &module, unit).map(Some)
    })?
}
