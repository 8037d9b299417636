//! The transforms for TypeScript and JavaScript. Each is one file in `rules`; the other files answer what several ask.

mod conversion;
mod edition;
mod file;
mod functions;
mod kinds;
mod observers;
mod program;
mod rules;
mod strictness;
mod symbols;
mod timing;
mod typed;

use file::JsFile;
use rayon::prelude::*;
use regraft_model::transform::{About, Findings, Outcome, Pass, Transforming, require};
use regraft_plan::{RelPath, Result, Span};
use rules::RULES;
use typed::JsTypes;

use crate::{
    semantic::{TypeScript, project::JsProject},
    syntax::is_declaration_file,
};

struct JsRule {
    about: About,
    find: fn(&mut JsFile),
}

impl Transforming for TypeScript {
    fn transforms(&self) -> Vec<&'static About> {
        RULES.iter().map(|rule| &rule.about).collect()
    }

    /// Files whose syntax leaves types open are examined again, once TypeScript has answered for them all.
    fn examine(&self, pass: &Pass) -> Result<Vec<Findings>> {
        let project = self.project(pass.snapshot);
        let mut types = JsTypes::default();
        let first: Vec<Findings> =
            pass.files.par_iter().map(|path| examine(&project, pass, &types, path)).collect::<Result<_>>()?;
        let answered = types.ask(&self.engine, &project)?;
        let again = |(path, findings): (&RelPath, Findings)| match answered.contains(path) {
            true => examine(&project, pass, &types, path),
            false => Ok(findings),
        };
        pass.files.par_iter().zip(first).map(again).collect()
    }
}

fn examine(project: &JsProject, pass: &Pass, types: &JsTypes, path: &RelPath) -> Result<Findings> {
    project.parse(path, |parsed| {
        let error = parsed.errors.first().map(|(at, _)| Span::new(path, *at..*at));
        pass.examine(path, error, |about, findings| {
            if let Some(rule) = RULES.iter().find(|rule| rule.about.id == about.id && !is_declaration_file(path)) {
                (rule.find)(&mut JsFile { project, parsed, pass, types, findings, facts: Default::default() });
            }
        })
    })?
}
