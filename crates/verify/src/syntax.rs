//! Gate 1: each written file parses.

use rayon::prelude::*;
use regraft_code::Languages;
use regraft_plan::{Fault, Place, RelPath, Result};

use crate::{
    faults::Sides,
    formats::Format,
    report::{Finding, count},
};

pub(crate) fn check(languages: &Languages, sides: &Sides) -> Result<Finding> {
    let written: Vec<&RelPath> = sides.plan.written().collect();
    let outcomes: Vec<Checked> =
        written.par_iter().map(|path| unless_code(languages, sides, path)).collect::<Result<_>>()?;
    let (mut found, mut code) = (Vec::new(), Vec::new());
    for (path, outcome) in written.iter().zip(outcomes) {
        match outcome {
            Checked::Faults(faults) => found.extend(faults),
            Checked::LeftToLanguage => code.push(*path),
        }
    }
    for language in languages.iter() {
        let own: Vec<&RelPath> = code.iter().copied().filter(|path| language.owns(path)).collect();
        if !own.is_empty() {
            found.extend(language.check_syntax_of_all(&sides.after, &own)?);
        }
    }
    let new = sides.new_faults(found, |paths| {
        let old: Result<Vec<_>> = paths.iter().map(|path| faults_before(languages, sides, path)).collect();
        Ok(old?.concat())
    })?;
    Ok(if new.is_empty() {
        Finding::pass(count(written.len(), "file"))
    } else {
        Finding::faults("syntax", new, "correct the change so that the file parses")
    })
}

enum Checked {
    Faults(Vec<Fault>),
    LeftToLanguage,
}

fn unless_code(languages: &Languages, sides: &Sides, path: &RelPath) -> Result<Checked> {
    sides.after.monitor().check()?;
    if sides.after.file(path)?.is_some_and(|file| file.mode.is_link()) {
        return Ok(Checked::Faults(Vec::new()));
    }
    let earlier = sides.plan.old_path(path).map(|old| sides.before.try_text(&old)).transpose()?.flatten();
    Ok(Checked::Faults(match (sides.after.try_text(path)?, languages.of(path)) {
        (Some(_), Some(_)) => return Ok(Checked::LeftToLanguage),
        (Some(text), None) => Vec::from_iter(Format::of(path, earlier.as_deref()).and_then(|f| f.check(path, &text))),
        (None, Some(_)) if earlier.is_some() => vec![Fault {
            place: Place { path: path.clone(), line: 1, column: 1 },
            code: "not-text".into(),
            message: "the file is no longer text".into(),
        }],
        (None, _) => Vec::new(),
    }))
}

fn faults_before(languages: &Languages, sides: &Sides, path: &RelPath) -> Result<Vec<Fault>> {
    let Some(text) = sides.before.try_text(path)? else { return Ok(Vec::new()) };
    match languages.of(path) {
        Some(language) => language.check_syntax(sides.before, path),
        None => Ok(Vec::from_iter(Format::of(path, Some(&text)).and_then(|format| format.check(path, &text)))),
    }
}
