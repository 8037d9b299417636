//! Gate 1: each written file parses. One that no parser reads is named, and is not counted as passed.

use rayon::prelude::*;
use regraft_model::Languages;
use regraft_plan::{Fault, Place, RelPath, Result, Snapshot};

use crate::{
    faults::Sides,
    formats::DataFormat,
    grammars::Grammar,
    report::{GateFinding, count, some_of},
};

const MOST_NAMED: usize = 10;

pub(crate) fn check(languages: &Languages, sides: &Sides) -> Result<GateFinding> {
    let written: Vec<&RelPath> = sides.plan.written().collect();
    let outcomes: Vec<Checked> =
        written.par_iter().map(|path| unless_code(languages, sides, path)).collect::<Result<_>>()?;
    let (mut found, mut new, mut code, mut unchecked) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut read = 0;
    for (path, outcome) in written.into_iter().zip(outcomes) {
        read += usize::from(!matches!(outcome, Checked::Unread | Checked::OnlyMoved));
        match outcome {
            Checked::Faults(faults) => found.extend(faults),
            Checked::NewFaults(faults) => new.extend(faults),
            Checked::LeftToLanguage => code.push(path),
            Checked::Unread => unchecked.push(path),
            Checked::OnlyMoved => {}
        }
    }
    found.extend(in_code(languages, &sides.after, &code)?);
    new.extend(sides.new_faults(found, |paths| faults_before(languages, sides.before, paths))?);
    new.sort();
    Ok(if new.is_empty() {
        passed((read > 0 || unchecked.is_empty()).then(|| count(read, "file")), &unchecked)
    } else {
        GateFinding::faults("syntax", new, "correct the change so that the file parses")
    })
}

/// The finding of a gate that has no fault to report. `checked` says what it read, if it read anything.
pub(crate) fn passed(checked: Option<String>, unchecked: &[&RelPath]) -> GateFinding {
    let named = format!("unchecked: {}", some_of(unchecked, MOST_NAMED));
    match checked {
        Some(summary) if unchecked.is_empty() => GateFinding::pass(summary),
        Some(summary) => GateFinding::pass(format!("{summary}; {named}")),
        None => GateFinding::skipped(named),
    }
}

enum Checked {
    /// All that it has, old ones too.
    Faults(Vec<Fault>),
    NewFaults(Vec<Fault>),
    LeftToLanguage,
    Unread,
    /// It is no code, and has the bytes and the extension that it had.
    OnlyMoved,
}

fn unless_code(languages: &Languages, sides: &Sides, path: &RelPath) -> Result<Checked> {
    sides.after.monitor().check()?;
    let (file, old_path) = (sides.after.file(path)?, sides.plan.old_path(path));
    if file.as_ref().is_some_and(|file| file.mode.is_link()) {
        return Ok(Checked::Unread);
    }
    let old_file = old_path.as_ref().map(|old| sides.before.file(old)).transpose()?.flatten();
    let earlier = old_path.as_ref().map(|old| sides.before.try_text(old)).transpose()?.flatten();
    let is_code = languages.of(path).is_some();
    if !is_code && old_file == file && old_path.is_some_and(|old| old.extension() == path.extension()) {
        return Ok(Checked::OnlyMoved);
    }
    let text = match sides.after.text(path) {
        Ok(text) => text,
        Err(error) if is_code && earlier.is_some() => {
            let (place, message) = (Place { path: path.clone(), line: 1, column: 1 }, error.message);
            let message = format!("the file can no longer be read: {message}");
            return Ok(Checked::NewFaults(vec![Fault { place, code: error.code.into(), message }]));
        }
        Err(_) => return Ok(Checked::Unread),
    };
    if is_code {
        return Ok(Checked::LeftToLanguage);
    }
    if let Some(format) = DataFormat::of(path, earlier.as_deref()) {
        return Ok(Checked::Faults(Vec::from_iter(format.check(path, &text))));
    }
    let faults = Grammar::of(path).and_then(|grammar| grammar.new_faults(path, &text, earlier.as_deref()));
    Ok(faults.map_or(Checked::Unread, Checked::NewFaults))
}

fn faults_before(languages: &Languages, before: &Snapshot, paths: &[RelPath]) -> Result<Vec<Fault>> {
    let (mut found, mut code) = (Vec::new(), Vec::new());
    for path in paths {
        match (before.try_text(path)?, languages.of(path)) {
            (Some(_), Some(_)) => code.push(path),
            (Some(text), None) => found.extend(DataFormat::of(path, Some(&text)).and_then(|it| it.check(path, &text))),
            (None, _) => {}
        }
    }
    Ok([found, in_code(languages, before, &code)?].concat())
}

fn in_code(languages: &Languages, tree: &Snapshot, paths: &[&RelPath]) -> Result<Vec<Fault>> {
    let mut found = Vec::new();
    for language in languages.iter() {
        let own: Vec<&RelPath> = paths.iter().copied().filter(|path| language.owns(path)).collect();
        if !own.is_empty() {
            found.extend(language.check_syntax_of_all(tree, &own)?);
        }
    }
    Ok(found)
}
