//! Python's transforms. Each is one file in `rules`; the other files answer what several of them ask.

mod annotation;
mod callers;
mod effects;
mod file;
mod imports;
mod known;
mod reach;
mod rules;
mod template;

use file::File;
use reach::Reaches;
use regraft_code::transform::{About, Findings, Obstacle, Pass, Transforming};
use regraft_plan::{Result, Span};
use rules::RULES;

use crate::Python;

/// All of a site's edits, or why it is left alone.
type Outcome<T = Vec<(Span, String)>> = std::result::Result<T, Obstacle>;

struct Rule {
    about: About,
    find: for<'a> fn(&mut File<'_, 'a>),
}

impl Transforming for Python {
    fn transforms(&self) -> Vec<&'static About> {
        RULES.iter().map(|rule| &rule.about).collect()
    }

    fn examine(&self, pass: &Pass) -> Result<Vec<Findings>> {
        let reaches = Reaches::default();
        self.visit(pass.snapshot, |program| {
            program.in_parallel(&pass.files, |program, path| {
                let module = program.module(path)?;
                pass.examine(path, |about, findings| {
                    let mut file = File::new(program, module, path, pass, &reaches, findings);
                    match (module.parsed.errors().first(), RULES.iter().find(|rule| rule.about.id == about.id)) {
                        (Some(error), _) => {
                            _ = file.site(error.location, Err(Obstacle::new("the file does not parse")))
                        }
                        (None, Some(rule)) => (rule.find)(&mut file),
                        (None, None) => {}
                    }
                    file.settle_imports();
                    Ok(())
                })
            })
        })
    }
}

/// `Ok` if `holds`, and otherwise the reason to leave the site alone.
fn require(holds: bool, reason: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Obstacle::new(reason)) }
}
