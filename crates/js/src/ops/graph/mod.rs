//! The graph's view of TypeScript and JavaScript, from oxc's scopes and the tables of imports and exports.

pub(super) mod entries;
mod items;
mod loading;
mod methods;

mod reader;
mod routes;
mod uses;

use oxc_ast::ast::Statement;
use rayon::prelude::*;

use entries::{GraphEntries, is_hosted};
use regraft_model::{
    graph::{GraphItem, GraphReach, Graphing, Standing, Unit},
    lists,
};
use regraft_plan::{RelPath, Result, Snapshot};

use crate::{
    knowledge::frameworks::UNPARSED_MODULES,
    semantic::{TypeScript, project::JsProject},
    syntax::{Parsed, is_source},
};

impl Graphing for TypeScript {
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>> {
        let project = self.project(snapshot);
        let entries = GraphEntries::find(&project)?;
        let sources = snapshot.files().par_iter().filter(|path| is_source(path));
        let mut units: Vec<Unit> =
            sources.filter_map(|path| unit(&project, &entries, path).transpose()).collect::<Result<_>>()?;
        for page in snapshot.files().iter().filter(|path| lists(UNPARSED_MODULES, path.extension())) {
            let imported = project.imported(page)?;
            for unit in units.iter_mut().filter(|unit| imported.contains(&unit.path)) {
                unit.roots.push((GraphReach::Exports(unit.path.clone()), Standing::Entry));
            }
        }
        Ok(units)
    }
}

fn unit(project: &JsProject, entries: &GraphEntries, path: &RelPath) -> Result<Option<Unit>> {
    if project.snapshot.try_text(path)?.is_none() {
        return Ok(None);
    }
    project.parse_with_templates(path, |parsed| {
        let module = project.module_of(parsed);
        let is_program = module.is_script && runs_outside_a_page(parsed);
        let whole = || GraphReach::Exports(path.clone());
        let standing = entries.standing(project, path).filter(|it| *it == Standing::Public || !is_program);
        let unit = Unit {
            items: items::items(project, parsed, &module, entries.is_in_library(project, path)),
            roots: standing.map(|it| (whole(), it)).into_iter().collect(),
            if_unimported: (is_hosted(path) && !is_program).then(whole).into_iter().collect(),
            is_broken: parsed.abandoned || !parsed.errors.is_empty(),
            ..Unit::new(path)
        };
        let mut unit = uses::read(project, parsed, &module, unit)?;
        if entries.is_importable(project, path) {
            let is_exported =
                |item: &&mut GraphItem| unit.exports.contains(&GraphReach::Definition(item.definition.span.clone()));
            for item in unit.items.iter_mut().filter(is_exported) {
                item.standing = item.standing.max(Standing::Importable);
            }
        }
        Ok(Some(unit))
    })?
}

/// Such a script offers its globals only to files that spell them.
fn runs_outside_a_page(script: &Parsed) -> bool {
    let mut globals = script.scoping().root_unresolved_references().keys();
    script.program.body.iter().any(|it| matches!(it, Statement::ExpressionStatement(_)))
        && globals.all(|it| !matches!(it.as_str(), "window" | "document"))
}
