//! Python's transforms. Each is one file in `rules`; the other files answer what several of them ask.

mod annotation;
mod callers;
mod classes;

mod file;

mod imports;
mod known;
mod reach;
mod rules;
mod template;

use regraft_model::transform::{About, Findings, Outcome, Pass, Transforming, require};
use regraft_plan::Result;

use crate::{semantic::Python, syntax::span_of};
use file::PythonFile;
use reach::Reaches;
use rules::RULES;

struct PythonRule {
    about: About,
    find: for<'a> fn(&mut PythonFile<'_, 'a>),
}

impl Transforming for Python {
    fn transforms(&self) -> Vec<&'static About> {
        RULES.iter().map(|rule| &rule.about).collect()
    }

    fn examine(&self, pass: &Pass) -> Result<Vec<Findings>> {
        let reaches = Reaches::default();
        self.visit(pass.snapshot, |program| {
            program.in_batches(&pass.files, |program, path| {
                let module = program.module(path)?;
                let error = module.parsed.errors().first().map(|error| span_of(path, error.location));
                pass.examine(path, error, |about, findings| {
                    let Some(rule) = RULES.iter().find(|rule| rule.about.id == about.id) else { return };
                    let (reaches, imports) = (&reaches, Default::default());
                    let mut file = PythonFile { program, module, path, pass, reaches, findings, imports };
                    (rule.find)(&mut file);
                    file.settle_imports();
                })
            })
        })
    }
}
