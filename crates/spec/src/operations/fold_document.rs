//! Making one document a section of another.

use regraft_plan::{Error, Plan, RelPath, Result};

use super::{MoveUnit, RenameAddress};
use crate::{
    outline::{SpecAnchor, UnitShape},
    rewriter::Decide,
    tree::Tree,
};

/// Moves all of the document `from` to the end of `into`, as the section `name`. An anchor that both have gets `name`
/// as a prefix.
pub fn fold_document(tree: &Tree, from: &RelPath, into: &RelPath, name: &str, decide: Decide) -> Result<Plan> {
    let cannot = |cause: &str| {
        let hint = "fold one into the other by hand, and remove its [boot_snippet]";
        Error::refused("two-snippets", format!("{from} cannot become a section of {into}: {cause}"), hint)
    };
    let (Some(document), Some(other)) = (tree.document(from), tree.document(into)) else {
        return Err(cannot("one of them is outside the spec roots"));
    };
    let (text, outline, taken) = (document.text()?, document.outline()?, other.outline()?);
    let is_all = |title: &&SpecAnchor| {
        document.format == crate::Format::Xml
            || text[..title.range.start].trim().is_empty() && text[title.range.end..].trim().is_empty()
    };
    let title = outline.anchors.first().filter(|first| first.shape == UnitShape::Section(1)).filter(is_all);
    let title = title.ok_or_else(|| cannot("it is not all under one title with an anchor"))?;
    let free = |mut id: String| {
        while taken.find(&id).is_some() || outline.find(&id).is_some() {
            id.insert_str(0, &format!("{name}-"));
        }
        id
    };
    let mut plan = Plan::default();
    for anchor in outline.anchors.iter().skip(1).filter(|anchor| taken.find(&anchor.id).is_some()) {
        let to = format!("#{}", free(anchor.id.clone()));
        let rename = RenameAddress { from: format!("{from}#{}", anchor.id), to, tombstone: false };
        let renamed = rename.plan(&tree.snapshot.with(&plan), decide)?;
        plan = plan.then(renamed);
    }
    let to = format!("{into}#{}", free(name.into()));
    let moved = MoveUnit { from: format!("{from}#{}", title.id), to, tombstone: false };
    let moved = moved.plan(&tree.snapshot.with(&plan), decide)?;
    let mut plan = plan.then(moved);
    plan.title.clear();
    Ok(plan)
}
