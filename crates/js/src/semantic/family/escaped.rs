//! Names that are written with escapes, as `tot\u0061l` is `total`. A search for the word misses them.

use oxc_syntax::identifier::is_identifier_part;
use regraft_model::{Definition, Site};
use regraft_plan::{Note, Result, Span, pattern};

use crate::semantic::{bind::NameAnalysis, project::JsProject, server::NativeEngine};

/// The words that spell `name` with an escape, in the files that can refer to `symbol`.
pub(crate) fn escaped_words(project: &JsProject, symbol: &Definition, name: &str) -> Result<Vec<Span>> {
    let paths =
        if symbol.kind.is_local() { std::slice::from_ref(&symbol.span.path) } else { project.with_escapes()? };
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let ways = |c: char| {
        let code = u32::from(c);
        format!(r"(?:\x{{{code:x}}}|\\u(?i:{code:04x})|\\u\{{0*(?i:{code:x})\}}|\\x(?i:{code:02x}))")
    };
    let spelling = pattern(&name.chars().map(ways).collect::<String>());
    let mut words = Vec::new();
    for path in paths {
        let text = project.snapshot.text(path)?;
        let escaped = spelling.find_iter(&text).filter(|word| word.as_str() != name).map(|word| word.range());
        let whole = escaped
            .filter(|at| !text[..at.start].ends_with(is_identifier_part))
            .filter(|at| !text[at.end..].starts_with(is_identifier_part));
        words.extend(whole.map(|range| Span::new(path, range)));
    }
    Ok(words)
}

/// The escaped words that may reach the family of `symbols`. They are no sites, so no operation would edit them.
pub(crate) fn escaped_uses(
    project: &JsProject,
    engine: &NativeEngine,
    symbols: &[Definition],
    sites: &[Site],
) -> Result<Vec<Note>> {
    let name = symbols[0].name();
    let escaped = escaped_words(project, &symbols[0], name)?;
    if escaped.is_empty() {
        return Ok(Vec::new());
    }

    let mut all: Vec<Site> = escaped.iter().cloned().map(Site::unclassed).chain(sites.iter().cloned()).collect();
    all.sort_by(|a, b| a.span.cmp(&b.span));
    NameAnalysis::bound(project, engine, symbols, &all)?.classify(&mut all);
    all.retain(|site| (site.class.reaches_family() || site.class.is_undecided()) && escaped.contains(&site.span));
    let text = format!("this is `{name}` with an escape; write it plainly first");
    Ok(all.iter().map(|site| Note { site: project.snapshot.disk_place(&site.span), text: text.clone() }).collect())
}
