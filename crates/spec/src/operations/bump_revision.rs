//! `bump-revision`.

use regraft_plan::{Draft, Error, Plan, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    address,
    outline::{SpecAnchor, UnitShape},
    tree::Tree,
};

/// Raise the revision of a spec unit. Tags that are pinned to an older one become suspect, and are listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct BumpRevision {
    /// The address of a section or fact that opens with a kind line, such as `req r1`.
    pub uri: String,
    /// The new revision, such as `r2`.
    pub to: String,
    /// Move the pins to the new revision as well: their code still holds.
    #[serde(default)]
    pub reaffirm: bool,
}

impl BumpRevision {
    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let not_revision =
            || Error::invalid("bad-revision", format!("`{}` is not a revision", self.to), "write it as r2");
        let revision = address::revision(&self.to).ok_or_else(not_revision)?;
        let tree = Tree::require(snapshot)?;
        let named = tree.named(&self.uri)?;
        let (anchor, uri) = (named.unit()?, named.uri());
        let Some(kind_line) = &anchor.kind_line else {
            let hint = match anchor.shape {
                UnitShape::Section(_) => "open the section with a kind line, such as `req r1`",
                UnitShape::Fact | UnitShape::Marker => "open the fact with one, or name the section around it",
            };
            let error = Error::refused("unmarked-unit", format!("{uri} has no revision"), hint);
            return Err(error.note(tree.place(named.document, anchor), "defined here"));
        };
        if revision < kind_line.revision {
            let message = format!("{uri} is already at r{}", kind_line.revision);
            return Err(Error::refused("revision-lower", message, "a revision only rises; name a higher one"));
        }
        let mut draft = Draft::new(snapshot, format!("Bump {uri} to r{revision}"));
        draft.replace(&Span::new(&named.document.file, kind_line.digits.clone()), revision.to_string());
        // A fact that opens a section carries the revision for both, and either may be cited.
        let carries =
            |other: &&SpecAnchor| other.kind_line.as_ref().is_some_and(|line| line.digits == kind_line.digits);
        let carriers: Vec<&String> =
            named.document.outline()?.anchors.iter().filter(carries).map(|it| &it.id).collect();
        for id in &carriers {
            let uri = address::uri(&named.project.config.namespace, &named.document.doc_path, Some(id));
            draft.renames(format!("{uri}~r{}", kind_line.revision), format!("{uri}~r{revision}"));
        }
        for edge in tree.edges_into(named.document)? {
            let reaches =
                edge.reach.as_ref().and_then(|it| it.anchor.as_ref()).is_some_and(|id| carriers.contains(&id));
            let Some(pin) = edge.pin.filter(|&pin| reaches && pin < revision) else { continue };
            if self.reaffirm {
                let digits = edge.pin_digits.iter().map(|digits| Span::new(&edge.span.path, digits.clone()));
                digits.for_each(|digits| draft.replace(&digits, revision.to_string()));
            } else {
                let place = snapshot.disk_place(&edge.span);
                draft.warn(format!("{place}: {} is suspect: it pins r{pin}", edge.source()));
                draft.depend_on(&edge.span.path);
            }
        }
        draft.finish()
    }
}
