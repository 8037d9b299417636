//! `relocate-boot-snippet`.

use regraft_plan::{Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{Decide, Format, Needs, PathMoves, SpecProject, Tree, move_documents};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{steps::Steps, target};
use crate::{content, references::snippet_file};

/// Move a vibevm package's boot snippet to another file of that package.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RelocateBootSnippet {
    /// The package, as `group/name` or as the path of its slot.
    pub slot: String,
    /// The new file, from the package's root, such as `spec/boot/20-billing.md`.
    pub to: String,
}

impl RelocateBootSnippet {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let (package, manifest, name) = target::package(&tree, &self.slot)?;
        let no_snippet =
            || Error::refused("no-snippet", format!("{name} has no boot snippet"), "check its [boot_snippet]");
        let from = snippet_file(&tree, package, manifest).ok_or_else(no_snippet)?;
        let to = self.destination(&tree, package, &from)?;
        let mut steps = Steps::new(&tree, format!("Move the boot snippet of {name} to {}", package.relative(&to)));
        if from == to {
            return steps.finish(&Needs::default());
        }
        let (moved, needs) = move_documents(&tree, String::new(), &PathMoves([(from, to.clone())].into()), decide)?;
        steps.add(moved)?;
        steps.edit_manifest(&package.root, |_, draft, package, manifest| {
            manifest.file.set(draft, manifest.file.root()["boot_snippet"]["source"].span(), package.relative(&to));
            Ok(())
        })?;
        steps.finish(&needs)
    }

    fn destination(&self, tree: &Tree, package: &SpecProject, from: &RelPath) -> Result<RelPath> {
        let given = RelPath::new(&self.to)?;
        let slot = tree.slot_of(&given).filter(|slot| slot.is_copy_of(package));
        let inside = given.below(slot.map_or(&package.root, |slot| &slot.root)).unwrap_or(given.as_str());
        let folder = if self.to.contains('/') { package.root.clone() } else { from.parent() };
        let to = folder.join(inside)?;
        match (Format::of(from), Format::of(&to)) {
            _ if content::is_boot_output(package.relative(&to)) => {
                Err(Error::refused("reserved-path", format!("{inside} is a generated file"), "choose another name"))
            }
            // A slot shows the snippet in the installed format, which need not be the source's.
            (Some(format), Some(_)) => folder.join(&format.name(inside)),
            (None, None) => Ok(to),
            _ => Err(Error::invalid(
                "bad-path",
                format!("{inside} is not a document"),
                format!("end it in .{}", from.extension()),
            )),
        }
    }
}
