//! Keeping the entries for parameters in a function's documentation in step: Sphinx, Google, NumPy, JSDoc and rustdoc.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_model::signature::{Parameter, Signature};
use regraft_plan::{Basis, Draft, Result, Snapshot, Span, lines};

use super::lists::ListPiece;

/// A line that starts an entry: the comment's margin, then a tag or a bullet if the style has one, then the name.
static ENTRY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let tag = r"(?:(?<tag>:(?:param|parameter|arg|keyword|type) |@(?:param|arg|argument) )(?:\{.*?\}+ +)?[\[*]*|(?<bullet>[-*] `)|\*{1,2})?";
    Regex::new(&format!(r"^(?<margin>\s*(?:///|\* )?\s*){tag}(?<name>[\w$]+)(?<after> :|.|$)")).ok()
});

struct DocsEntry {
    parameter: usize,
    lines: Range<usize>,
    /// The same kind of entry for another name, with nothing said yet.
    head: (String, &'static str),
}

pub(super) fn follow(
    signature: &Signature,
    pieces: &[ListPiece],
    added: Option<&str>,
    draft: &mut Draft,
) -> Result<()> {
    let Some(docs) = &signature.docs else { return Ok(()) };
    let (path, text) = (&signature.name.path, draft.snapshot().text(&signature.name.path)?);
    let entries = entries(&text, docs.clone(), signature);
    let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return Ok(()) };

    let blank = |name: &str| format!("{}{name}{}\n", first.head.0, first.head.1);
    let (mut new, mut unlisted) = (String::new(), added);
    for piece in pieces {
        match (piece, unlisted) {
            (ListPiece::Old(index, ..), _) => new.extend(
                entries.iter().filter(|entry| entry.parameter == *index).map(|entry| &text[entry.lines.clone()]),
            ),
            (ListPiece::New(_), Some(name)) => {
                unlisted = None;
                new += &blank(name);
                draft.warn(format!("`{name}` has an empty entry in the documentation; describe it there"));
            }
            (ListPiece::New(_), None) => {}
        }
    }
    let mut replace = |range: Range<usize>, new: &str| {
        draft.replace_because(&Span::new(path, range), new, Basis::Rule, Some("the parameters' documentation".into()))
    };
    let is_block = entries.windows(2).all(|pair| pair[0].lines.end == pair[1].lines.start);
    let is_kept = |entry: &&DocsEntry| pieces.iter().any(|piece| piece.old() == Some(entry.parameter));
    if is_block {
        let heading = heading_start(&text, first.lines.start, docs.start).filter(|_| new.is_empty());
        replace(heading.unwrap_or(first.lines.start)..last.lines.end, &new);
    } else {
        // Other text stands between the entries, so they keep their order.
        entries.iter().filter(|entry| !is_kept(entry)).for_each(|entry| replace(entry.lines.clone(), ""));
        added.iter().for_each(|name| replace(last.lines.end..last.lines.end, &blank(name)));
    }
    Ok(())
}

/// Whether the documentation has an entry for one of `parameters`.
pub(super) fn describes(signature: &Signature, parameters: &[&Parameter], snapshot: &Snapshot) -> Result<bool> {
    let Some(docs) = &signature.docs else { return Ok(false) };
    let is_for_one =
        |entry: &DocsEntry| parameters.iter().any(|it| it.name == signature.parameters[entry.parameter].name);
    Ok(entries(&snapshot.text(&signature.name.path)?, docs.clone(), signature).iter().any(is_for_one))
}

/// Where the section's heading starts, if it is one that only introduces parameters.
fn heading_start(text: &str, entries: usize, docs: usize) -> Option<usize> {
    let above = text.get(docs..entries)?.trim_end().trim_end_matches(['-', '/']).trim_end();
    let heading =
        ["Args:", "Arguments:", "Parameters", "# Arguments"].into_iter().find(|heading| above.ends_with(heading))?;
    Some(lines::start(text, docs + above.len() - heading.len())).filter(|start| *start > docs)
}

fn entries(text: &str, docs: Range<usize>, signature: &Signature) -> Vec<DocsEntry> {
    let (mut found, mut open): (Vec<DocsEntry>, Option<usize>) = (Vec::new(), None);
    let (mut in_section, is_block_comment) = (false, text[docs.clone()].starts_with("/*"));
    let mut start = if text[docs.clone()].starts_with("///") {
        lines::start(text, docs.start)
    } else {
        lines::next(text, docs.start)
    };
    // The first and last lines of a string or a block comment hold its marks.
    while start < lines::start(text, docs.end) {
        let end = lines::next(text, start);
        let line = text[start..end].trim_end();
        let mark = if is_block_comment { "*" } else { "///" };
        let content = line.trim_start().strip_prefix(mark).unwrap_or(line).trim_start();
        let depth = line.len() - content.len();
        match (found.last_mut(), open) {
            (Some(entry), Some(own))
                if !content.is_empty() && (depth > own || entry.head.0.contains('@') && !content.starts_with('@')) =>
            {
                entry.lines.end = end
            }
            _ => {
                let entry = entry(line, start..end, signature, in_section);
                open = entry.as_ref().map(|_| depth);
                let is_heading =
                    ["Args", "Arguments", "Parameters", "Keyword Args"].contains(&content.trim_end_matches(':'));
                in_section = is_heading || in_section && (entry.is_some() || content.starts_with("---"));
                found.extend(entry);
            }
        }
        start = end;
    }
    found
}

fn entry(line: &str, lines: Range<usize>, signature: &Signature, in_section: bool) -> Option<DocsEntry> {
    let parts = ENTRY.as_ref()?.captures(line)?;
    let margin = parts["margin"].to_owned();
    let (name, head) = match (parts.name("tag").map(|tag| tag.as_str()), parts.name("bullet")) {
        // Sphinx may put a type before the name.
        (Some(tag), _) if tag.starts_with(':') => {
            (line[margin.len() + 1..].split(':').next()?.rsplit([' ', '*']).next()?, (format!("{margin}:param "), ":"))
        }
        (Some(_), _) => (&parts["name"], (format!("{margin}@param "), "")),
        (None, Some(bullet)) => (&parts["name"], (format!("{margin}{}", bullet.as_str()), "`")),
        (None, None) if in_section && &parts["after"] != "," => {
            (&parts["name"], (margin, if matches!(&parts["after"], " :" | "") { "" } else { ":" }))
        }
        (None, None) => return None,
    };
    Some(DocsEntry {
        parameter: signature.parameters.iter().position(|parameter| parameter.name == name)?,
        lines,
        head,
    })
}
