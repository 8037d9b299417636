//! A build mirrors the sources, so a manifest's `dist/a.js` and `dist/a.d.ts` follow `src/a.ts`.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use regraft_model::relocate::Moves;
use regraft_plan::{Draft, RelPath, Result, Span, pattern};

use crate::{
    edit::specifier::stem,
    semantic::{modules::manifest::PackageJson, project::JsProject},
    syntax::is_source,
};

/// A string that may be a path, and the colon that makes it a key.
static RELATIVE_STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(\.[^"\n]*|[\w-]+/[^"\n]*)"(\s*:)?"#));

pub(super) fn follow(project: &JsProject, moves: &Moves, manifest: &PackageJson, draft: &mut Draft) -> Result<()> {
    let (path, sources) = (manifest.folder.join("package.json")?, manifest.folder.join("src")?);
    let text = project.snapshot.text(&path)?;
    let entries: BTreeSet<&str> = manifest.entries().into_iter().flatten().chain(bins(manifest)).collect();
    let module = |file: &RelPath| Some(file.parent().join(stem(file)).ok()?.below(&sources)?.to_string());
    let moved = moves.files.iter().filter(|(from, _)| is_source(from));
    let modules: Vec<(String, String)> = moved.filter_map(|(from, to)| module(from).zip(module(to))).collect();
    let respelled = |entry: &str| {
        let built = manifest.folder.join(entry).ok().filter(|built| !built.starts_with(&sources))?;
        let extension = &built.file_name()[built.file_name().find('.').unwrap_or(0)..];
        let written = entry.strip_suffix(extension)?;
        let beside = || (!project.snapshot.lists(&built)).then(|| written.trim_start_matches("./").to_string());
        let source = project.resolver.source_of(&built).and_then(|source| module(&source)).or_else(beside)?;
        let (old, new) = modules.iter().find(|(old, _)| *old == source)?;
        Some(format!("{}{new}{extension}", written.strip_suffix(old)?))
    };
    let values = RELATIVE_STRING.captures_iter(&text).filter(|it| it.get(2).is_none()).filter_map(|it| it.get(1));
    for value in values.filter(|value| entries.contains(value.as_str())) {
        if let Some(new) = respelled(value.as_str()) {
            draft.by_rule(&Span::new(&path, value.range()), new, "built from the moved file");
        }
    }
    Ok(())
}

fn bins(manifest: &PackageJson) -> Vec<&str> {
    let bin = &manifest.json["bin"];
    bin.as_object().into_iter().flat_map(|map| map.values()).chain([bin]).filter_map(|it| it.as_str()).collect()
}
