//! Names that the standard library and the dependencies define.

use std::{fs, path::PathBuf};

use rayon::prelude::*;
use regex::bytes::Regex;
use regraft_model::{Census, Definition, Kind};
use regraft_plan::{Draft, Error, Note, Result, Span};
use walkdir::{DirEntry, WalkDir};

use crate::semantic::{Analysis, Features, Rust, RustTarget};

/// Whether a library of the workspace that holds `symbol` may define `name`, judged by its text.
pub(super) fn define(rust: &Rust, analysis: &Analysis, symbol: &Definition, name: &str) -> Result<bool> {
    let folders = rust.with_analyzer(analysis, [&symbol.span.path], Features::Default, |it| Ok(it.libraries()))?;
    let keywords = "pub|fn|const|static|type|struct|enum|trait|mod";
    let pattern = format!(r"({keywords}) (r#)?{}[ ;:<(]", regex::escape(name));
    let pattern = Regex::new(&pattern).map_err(|cause| Error::bug(cause.to_string()))?;
    let files = folders.iter().flat_map(WalkDir::new).flatten().map(DirEntry::into_path);
    let sources: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect();
    Ok(sources.par_iter().any(|path| fs::read(path).is_ok_and(|bytes| pattern.is_match(&bytes))))
}

/// The calls of a method that would reach a library's method under the new name, as `rc.clone()` reaches `Rc`'s.
/// The rebind check sees that only if the project already spells the name.
pub(crate) fn captures(rust: &Rust, analysis: &Analysis, census: &Census, name: &str) -> Result<Vec<Note>> {
    if census.symbol().kind != Kind::Method || !define(rust, analysis, census.symbol(), name)? {
        return Ok(Vec::new());
    }
    let mut draft = Draft::new(&analysis.snapshot, "");
    census.references().for_each(|site| draft.replace(&site.span, name));
    let plan = draft.finish()?;
    let moved = |old: &Span| {
        let (path, start) = plan.forward(&old.path, old.start)?;
        Some((old.clone(), Span::new(&path, start..start + name.len())))
    };
    let (old, new): (Vec<Span>, Vec<Span>) = census.references().filter_map(|site| moved(&site.span)).unzip();
    let answers = rust.answers(&*rust.analysis(&analysis.snapshot.with(&plan))?, &new)?;
    let is_outside = |target: &RustTarget| matches!(target, RustTarget::Outside { .. });
    let captured = old.iter().zip(answers).filter(|(_, answer)| answer.targets.iter().any(is_outside));
    let text = format!("this would reach a library's `{name}`");
    Ok(captured.map(|(span, _)| Note { site: analysis.snapshot.disk_place(span), text: text.clone() }).collect())
}
