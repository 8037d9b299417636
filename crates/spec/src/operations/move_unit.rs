//! `move-unit`.

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    destination,
    rename_address::{define, require_free},
};
use crate::{
    arguments::{NamedArgument, readable},
    format::{Format, UnitExcerpt},
    outline::{SpecAnchor, UnitShape},
    relocation::Relocation,
    rewriter::{Decide, Rewriter},
    tombstone,
    tree::Tree,
    wiring::WiringSpelling,
};

/// Move a section or fact, with all that is nested in it, to another spec document. Every tag and citation follows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveUnit {
    /// The address of the unit.
    pub from: String,
    /// The address of the document, which is created if it is missing. An anchor that the document has names the
    /// section to move the unit into; any other anchor becomes the unit's new name.
    pub to: String,
    /// Leave a stub, so that the old addresses still resolve.
    #[serde(default)]
    pub tombstone: bool,
}

impl MoveUnit {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = Tree::require(snapshot)?;
        let from = tree.named(&self.from)?;
        plan(&tree, &from, &UnitTarget::of(&tree, &from, &self.to)?, self.tombstone, decide)
    }
}

/// Where a unit goes.
pub struct UnitTarget<'a> {
    pub file: RelPath,
    /// The section that it goes into.
    pub parent: Option<&'a str>,
    /// Its new anchor.
    pub id: Option<&'a str>,
}

impl<'a> UnitTarget<'a> {
    pub fn of(tree: &Tree, from: &NamedArgument, argument: &'a str) -> Result<Self> {
        let (document, anchor) = tree.parse_argument(argument, Some(&from.document.file))?;
        let Some(document) = document else {
            let (project, doc_path) = destination::locate(tree, argument, &from.document.file)?;
            let file = destination::file_for(project, doc_path, from.document.format, None)?;
            return Ok(Self { file, parent: None, id: anchor });
        };
        tree.editable(document)?;
        let (outline, file) = (readable(document)?, document.file.clone());
        let is_section = |id: &&str| outline.find(id).is_some_and(|found| matches!(found.shape, UnitShape::Section(_)));
        let parent = anchor.filter(is_section);
        Ok(Self { file, parent, id: anchor.filter(|_| parent.is_none()) })
    }
}

pub fn plan(tree: &Tree, from: &NamedArgument, target: &UnitTarget, tombstone: bool, decide: Decide) -> Result<Plan> {
    let (unit, document) = (from.unit()?, from.document);
    let outline = document.outline()?;
    let moved: Vec<&SpecAnchor> = outline.anchors.iter().filter(|anchor| unit.holds(anchor)).collect();
    let new_id = |anchor: &SpecAnchor| target.id.filter(|_| anchor.name == unit.name).unwrap_or(&anchor.id).to_owned();
    let is_within = target.file == document.file;
    check(tree, from, target, &moved)?;

    let successor = tree.spell(&target.file, &document.file, WiringSpelling::Public);
    let mut rewriter = Rewriter::new(tree, format!("Move {} to {successor}", from.uri()), decide);
    rewriter.draft.renames(from.uri(), format!("{successor}#{}", new_id(unit)));
    if let Some(id) = target.id {
        define(&mut rewriter.draft, document, unit, id)?;
    }
    if !is_within {
        let text = document.text()?;
        for label in parted_labels(&text, unit) {
            rewriter.draft.warn(format!(
                "{}: `{label}` is used on one side of the move and defined on the other; copy its definition",
                document.file
            ));
        }
    }
    let needs = relocation(from, target, &moved, &new_id)?.follow(&mut rewriter)?;
    let mut plan = rewriter.finish()?;

    // The text is cut only now, so that it takes along the edits to the citations in it.
    let position = outline.anchors.iter().take_while(|anchor| anchor.name != unit.name).count();
    let (excerpt, removal) = cut(&tree.snapshot.with(&plan), &document.file, position)?;
    plan = plan.then(removal);
    let pasted = paste(&tree.snapshot.with(&plan), &target.file, target.parent, &excerpt)?;
    plan = plan.then(pasted);

    let retired: Vec<&SpecAnchor> =
        moved.iter().copied().filter(|anchor| !is_within || new_id(anchor) != anchor.id).collect();
    if tombstone && !retired.is_empty() {
        let stubs = tombstone::stubs(&retired, |anchor| format!("{successor}#{}", new_id(anchor)));
        let parent = outline.parent(unit).map(|parent| parent.id.as_str());
        let pasted = paste(&tree.snapshot.with(&plan), &document.file, parent, &stubs)?;
        plan = plan.then(pasted);
    }
    let arrived = format_of(&target.file)?.outline(&tree.snapshot.with(&plan).text(&target.file)?);
    if let Some(lost) =
        moved.iter().find(|it| arrived.find(&new_id(it)).is_none_or(|new| it.is_unit() && !new.is_unit()))
    {
        let cause =
            arrived.flaws.first().filter(|_| arrived.malformed).map_or("is a fence left open?", |flaw| &flaw.message);
        return Err(cannot_hold(&target.file, &format!("`{}` would be no unit there: {cause}", lost.id)));
    }
    Relocation::complete(tree, plan, &needs)
}

fn check(tree: &Tree, from: &NamedArgument, target: &UnitTarget, moved: &[&SpecAnchor]) -> Result<()> {
    let (unit, is_within) = (from.unit()?, target.file == from.document.file);
    let line = from.document.text()?.line(unit.line).trim_start().to_owned();
    if unit.shape == UnitShape::Marker && (line.starts_with('|') || line.starts_with("<td")) {
        let message = format!("{} is a cell of a table", from.uri());
        return Err(Error::refused("not-movable", message, "move the section around it"));
    }
    if is_within
        && (unit.shape == UnitShape::Section(1) || moved.iter().any(|anchor| Some(anchor.id.as_str()) == target.parent))
    {
        let message = format!("{} cannot move into itself", from.uri());
        return Err(Error::refused("not-movable", message, "name a section outside it"));
    }
    if let Some(id) = target.id.filter(|id| moved.iter().skip(1).any(|anchor| anchor.id == *id)) {
        require_free(tree, &from.document.file, id)?;
    }
    let kept =
        moved.iter().skip(usize::from(target.id.is_some())).filter(|_| !is_within).map(|anchor| anchor.id.as_str());
    target.id.into_iter().chain(kept).try_for_each(|id| require_free(tree, &target.file, id))
}

/// The labels of reference links and footnotes that lose their definition when `unit` leaves `text`.
fn parted_labels<'a>(text: &'a str, unit: &SpecAnchor) -> Vec<&'a str> {
    let parted = crate::markdown::lines(text).into_iter().filter_map(|line| {
        let label = line.text.get(..line.text.find("]: ")? + 1).filter(|label| label.starts_with('['))?;
        let is_carried = unit.range.contains(&line.start);
        text.match_indices(label).any(|(at, _)| unit.range.contains(&at) != is_carried).then_some(label)
    });
    parted.collect()
}

fn relocation(
    from: &NamedArgument,
    target: &UnitTarget,
    moved: &[&SpecAnchor],
    new_id: &dyn Fn(&SpecAnchor) -> String,
) -> Result<Relocation> {
    let (unit, file, text, outline) =
        (from.unit()?, &from.document.file, from.document.text()?, from.document.outline()?);
    let lines = text.position(unit.range.start).0..=text.position(unit.range.end.saturating_sub(1)).0;
    let slugs = outline.sections.iter().filter(|section| lines.contains(&section.line)).map(|section| section.slug());
    let slugs = slugs.filter(|slug| outline.find(slug).is_none()).map(|slug| (Some(slug.clone()), slug));
    let anchors = moved.iter().map(|anchor| (Some(anchor.id.clone()), new_id(anchor)));
    // When the title goes nothing stays, and whoever cited the document now cites the section.
    let whole = text[..unit.range.start].trim().is_empty() && text[unit.range.end..].trim().is_empty();
    let whole = (whole || unit.shape == UnitShape::Section(1) && from.document.format == Format::Xml)
        .then(|| (None, new_id(unit)));
    let units =
        slugs.chain(anchors).chain(whole).map(|(old, new)| ((file.clone(), old), (target.file.clone(), Some(new))));
    let carried = Some((Span::new(file, unit.range.clone()), target.file.clone()));
    Ok(Relocation { units: units.collect(), carried, ..Relocation::default() })
}

/// Takes the anchor at `position` out of `file`. A document that is left empty goes.
fn cut(snapshot: &Snapshot, file: &RelPath, position: usize) -> Result<(UnitExcerpt, Plan)> {
    let (format, text) = (format_of(file)?, snapshot.text(file)?);
    let (excerpt, range) =
        format.outline(&text).anchors.get(position).and_then(|unit| format.cut(&text, unit)).ok_or_else(|| {
            Error::refused(
                "not-movable",
                format!("the unit cannot be taken out of its list in {file}"),
                "move the section around it",
            )
        })?;
    let mut draft = Draft::new(snapshot, "");
    if range == (0..text.len()) {
        draft.delete_file(file);
    } else {
        draft.replace(&Span::new(file, range), "");
    }
    Ok((excerpt, draft.finish()?))
}

/// Adds `excerpt` to the section `parent` of `file`. A missing document is created.
pub fn paste(snapshot: &Snapshot, file: &RelPath, parent: Option<&str>, excerpt: &UnitExcerpt) -> Result<Plan> {
    let (format, saved) = (format_of(file)?, snapshot.try_text(file)?);
    let text = match &saved {
        Some(saved) => saved.as_str().to_owned(),
        None => blank_document(file, format, excerpt),
    };
    let outline = format.outline(&text);
    let splice = format.paste(&text, parent.and_then(|id| outline.find(id)), excerpt);
    let splice = splice.ok_or_else(|| cannot_hold(file, "its sections would be nested too deeply"))?;
    let mut draft = Draft::new(snapshot, "");
    match saved {
        Some(_) => draft.replace(&Span::new(file, splice.0), splice.1),
        None => draft.write_text(file, &crate::format::spliced(&text, vec![splice]))?,
    }
    draft.finish()
}

fn blank_document(file: &RelPath, format: Format, excerpt: &UnitExcerpt) -> String {
    let anchor = if Format::Markdown.outline(&excerpt.markdown).find("root").is_some() { "" } else { " {#root}" };
    let markdown = format!("# {}{anchor}\n", file.stem());
    Format::Markdown.convert(&markdown, format).unwrap_or(markdown)
}

fn format_of(file: &RelPath) -> Result<Format> {
    Format::of(file).ok_or_else(|| Error::bug(format!("{file} is not a document")))
}

fn cannot_hold(file: &RelPath, cause: &str) -> Error {
    Error::refused("not-movable", format!("{file} cannot hold the unit: {cause}"), "choose another place for it")
}
