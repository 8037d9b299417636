//! The text of the boot files. Their opening comments are vibe's prose, and are kept as they are.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{RelPath, Result, Snapshot};
use regraft_spec::{Citation, CitationForm, Format, Fqid, TomlFile, quoted, spliced};

use super::{
    INDEX,
    sequence::{BootEntry, Installation, Lane},
};

/// What opens each package's part of the static text.
const MARKER: &str = "<!-- vibe:static ";
const TABLE: &str = "<!-- RENAMED ANCHORS";
const FINGERPRINT: &str = "# vibe:fp ";
const NOTICE: &str = "Generated from the installed packages. Do not edit.";

pub struct Boot {
    pub folder: RelPath,
    /// The folder that its paths start from.
    pub base: RelPath,
    /// The index and, if anything is linked statically, the static text.
    pub files: Vec<(RelPath, String)>,
}

impl Boot {
    pub(super) fn render(
        installation: &Installation,
        folder: &RelPath,
        entries: &[BootEntry],
        fingerprint: Option<String>,
    ) -> Result<Self> {
        let (snapshot, index) = (&installation.tree.snapshot, folder.join(INDEX)?);
        let saved = saved_text(snapshot, &index)?;
        if let Ok(Some(file)) = TomlFile::read(snapshot, &index) {
            file.require_schema(file.root().get("schema"), 1)?;
        }
        // A slot names its own static text from its root; a member may name paths from its own root or the workspace's.
        let (tree, owner) = (installation.tree, &installation.owner.root);
        let slot = tree.slot_of(&index).map(|slot| &slot.root);
        let home = slot.or(tree.project_of(&index).map(|project| &project.root)).unwrap_or(owner);
        let base = if fingerprint.is_none() && names_paths_from_home(&saved) { home } else { owner };

        let lane = static_file(installation, folder)?;
        let has_lane = entries.iter().any(|entry| matches!(entry.lane, Lane::Static(_) | Lane::Elided(_)));
        let mut text = opening_comments(&saved);
        text.extend(fingerprint.map(|fingerprint| format!("{FINGERPRINT}{fingerprint}\n\n")));
        text += "schema = 1\n";
        text.extend(has_lane.then(|| format!("static = {}\n", quoted(&lane.relative_to(home)))));
        text.extend(entries.iter().filter_map(|entry| listing(entry, base)));

        let mut files = vec![(index, text)];
        if has_lane {
            files.push((lane.clone(), static_text(snapshot, &lane, entries, base)?));
        }
        for (path, text) in &mut files {
            if let Some(saved) = snapshot.try_text(path)? {
                *text = saved.with_newlines(text).into();
            }
        }
        Ok(Self { folder: folder.clone(), base: base.clone(), files })
    }
}

/// What a boot file makes an agent read. Layout, comments and the table of anchors do not change that.
pub fn gist(text: &str) -> String {
    let first_part = text.find(MARKER);
    let lines = text[first_part.unwrap_or(0)..].lines();
    let lines = lines.filter(|line| first_part.is_some() || !line.starts_with('#') || line.starts_with(FINGERPRINT));
    lines.flat_map(str::split_whitespace).collect()
}

fn names_paths_from_home(index: &str) -> bool {
    index.contains("\"../") || index.contains("path = \"spec/") && !index.contains("\"vibedeps/")
}

fn opening_comments(index: &str) -> String {
    if index.is_empty() {
        return format!("# {NOTICE}\n\n");
    }
    let is_comment = |line: &&str| line.is_empty() || line.starts_with('#') && !line.starts_with(FINGERPRINT);
    index.lines().take_while(is_comment).flat_map(|line| [line, "\n"]).collect()
}

fn saved_text(snapshot: &Snapshot, file: &RelPath) -> Result<String> {
    Ok(snapshot.try_text(file)?.map(|text| text.replace("\r\n", "\n")).unwrap_or_default())
}

fn static_file(installation: &Installation, folder: &RelPath) -> Result<RelPath> {
    let format =
        installation.owner.manifest.as_ref().and_then(|manifest| manifest.spec_format).unwrap_or(Format::Markdown);
    let [usual, other] = [format, format.other()].map(|format| folder.join(&format!("STATIC.{}", format.extension())));
    let (usual, other, snapshot) = (usual?, other?, &installation.tree.snapshot);
    Ok(if !snapshot.is_file(&usual) && snapshot.is_file(&other) { other } else { usual })
}

fn listing(entry: &BootEntry, base: &RelPath) -> Option<String> {
    let Lane::Listed(condition) = &entry.lane else { return None };
    let kind = condition.as_ref().map_or("\"static\"".into(), |when| format!("\"dynamic\"\nwhen = {}", quoted(when)));
    Some(format!("\n[[entry]]\npath = {}\nkind = {kind}\n", quoted(&entry.path.relative_to(base))))
}

fn static_text(snapshot: &Snapshot, file: &RelPath, entries: &[BootEntry], base: &RelPath) -> Result<String> {
    let (mut heirs, mut parts) = (BTreeMap::<String, BTreeSet<String>>::new(), String::new());
    for entry in entries {
        let path = entry.path.relative_to(base);
        match &entry.lane {
            Lane::Listed(_) => {}
            Lane::Elided(package) => {
                let note = "zone elided: emitted member-by-member in this lane (once-each, B-006)";
                parts += &format!("{MARKER}{package} — {path}; {note} -->\n\n");
            }
            Lane::Static(package) => {
                let (text, anchors) = qualified(snapshot, &entry.path, package)?;
                for anchor in anchors {
                    let heir = format!("{}--{anchor} ({package})", package.slug());
                    heirs.entry(anchor).or_default().insert(heir);
                }
                let text = Format::of(file).and_then(|format| Format::Markdown.convert(&text, format)).unwrap_or(text);
                parts += &format!("{MARKER}{package} — {path} -->\n\n{}\n\n", text.trim_end());
            }
        }
    }
    let saved = saved_text(snapshot, file)?;
    let mut text =
        saved.find(TABLE).or(saved.find(MARKER)).map_or(format!("<!-- {NOTICE} -->\n\n"), |end| saved[..end].into());
    if !heirs.is_empty() {
        text += &format!("{TABLE} (short → qualified heirs):\n");
        text.extend(
            heirs.into_iter().map(|(short, heirs)| format!("  {short} → {}\n", Vec::from_iter(heirs).join(", "))),
        );
        text += "-->\n\n";
    }
    Ok(text + &parts)
}

/// A snippet as Markdown with the package's slug before each anchor, and those anchors.
fn qualified(snapshot: &Snapshot, file: &RelPath, package: &Fqid) -> Result<(String, Vec<String>)> {
    let saved = saved_text(snapshot, file)?;
    let text = Format::of(file).and_then(|format| format.convert(&saved, Format::Markdown)).unwrap_or(saved);
    let outline = Format::Markdown.outline(&text);
    // vibe leaves the facts of table cells as they are.
    let anchors: Vec<_> =
        outline.anchors.iter().filter(|it| !text[it.range.clone()].trim_start().starts_with('|')).collect();
    let local = Citation::all(&text, file).into_iter().filter(|citation| match &citation.form {
        CitationForm::Link { path } => path.is_empty(),
        form => matches!(form, CitationForm::Local | CitationForm::Dispute),
    });
    let is_own = |at: &std::ops::Range<usize>| {
        anchors.iter().any(|anchor| anchor.id == text[at.clone()])
            && !outline.fences.iter().any(|fence| fence.contains(&at.start))
    };
    let names = anchors.iter().map(|anchor| anchor.name.clone()).chain(local.flat_map(|it| it.anchors).filter(is_own));
    let splices = names.map(|name| (name.start..name.start, format!("{}--", package.slug()))).collect();
    Ok((spliced(&text, splices), anchors.iter().map(|anchor| anchor.id.clone()).collect()))
}
