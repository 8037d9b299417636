//! `retarget-edge`.

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    address::{self, Address},
    edge::Edge,
    explain::tagged_edges,
    outline::SpecAnchor,
    shelf::Document,
    tags::Tag,
    tree::Tree,
    wiring::{WiringSpelling, add_external, add_external_root},
};

/// Point one code item's tag at another spec unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RetargetEdge {
    /// The tagged item as the index names it, such as `till::back::refund`, or the end of that name.
    pub symbol: String,
    /// The address that the tag has now. It may dangle.
    pub from: String,
    /// The address of the new unit. A pinned tag is pinned to that unit's revision, or to the `~rN` given here.
    pub to: String,
}

impl RetargetEdge {
    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let tree = Tree::require(snapshot)?;
        let given = Address::whole(&self.to).and_then(|address| address.pin).map(|(pin, _)| pin);
        let mut draft = Draft::new(snapshot, format!("Retarget {} to {}", self.symbol, self.to));
        for edge in self.edges(&tree)? {
            let (Some(tag), file) = (&edge.tag, &edge.span.path) else { continue };
            let (document, unit) = self.unit(&tree, file)?;
            let uri = self.address_in(&tree, &mut draft, &edge, (document, unit))?;
            let pin = given.or(tag.pin.and(unit.revision()));
            if let (Some(old), None) = (tag.pin, pin) {
                let place = snapshot.disk_place(&edge.span);
                draft.warn(format!(
                    "{place}: the pin r{old} is dropped, because {uri} has no revision; end the address in ~r{old} to keep it"
                ));
            }
            draft.replace(&edge.span, uri);
            repin(&mut draft, file, tag, pin);
        }
        draft.finish()
    }

    /// The new unit, in the release that the tag's `file` uses.
    fn unit<'a>(&self, tree: &'a Tree, file: &RelPath) -> Result<(&'a Document, &'a SpecAnchor)> {
        let (document, unit) = tree.look_up(&self.to, Some(file))?;
        let unit = unit.filter(|unit| unit.is_unit()).ok_or_else(|| {
            let message = format!("{} is no unit that a tag can cite", self.to);
            Error::invalid("not-a-unit", message, "name a section or a fact")
        })?;
        Ok((document, unit))
    }

    /// The item's tags that have the old address.
    fn edges(&self, tree: &Tree) -> Result<Vec<Edge>> {
        let all = tagged_edges(tree, &self.symbol)?;
        let written = Address::whole(&self.from).map_or(self.from.as_str(), |address| &self.from[address.unpinned()]);
        let is_meant = |edge: &&Edge| {
            let meant = tree.look_up(&self.from, Some(&edge.span.path)).ok();
            let meant = meant.and_then(|(document, anchor)| Some((&document.file, &anchor?.id)));
            let reached = edge.reach.as_ref().and_then(|reach| Some((&reach.file, reach.anchor.as_ref()?)));
            edge.written == written || edge.written == self.from || reached.is_some() && reached == meant
        };
        let edges: Vec<Edge> = all.iter().filter(is_meant).cloned().collect();
        if edges.is_empty() {
            let message = format!("`{}` has no tag for {}", self.symbol, self.from);
            let error = Error::invalid("unknown-edge", message, "name one of the addresses that it cites");
            return Err(all
                .iter()
                .fold(error, |error, edge| error.note(tree.snapshot.place(&edge.span), &edge.written)));
        }
        Ok(edges)
    }

    /// The address under which the tag of `edge` reaches the new unit. It adds an external root if one is missing.
    fn address_in(&self, tree: &Tree, draft: &mut Draft, edge: &Edge, to: (&Document, &SpecAnchor)) -> Result<String> {
        let ((document, unit), given, file) = (to, Address::whole(&self.to), &edge.span.path);
        let written = given.as_ref().map(|address| &self.to[address.unpinned()]);
        let scanner = tree.scanner(file).map(|(project, _)| project);
        if let Some(written) = written
            && scanner.map_or(Ok(true), |project| tree.tagged(project, written).map(|found| found.is_some()))?
        {
            return Ok(written.into());
        }
        // A project whose index does not see a namespace may want it so; the tag then stays in that namespace.
        if let Some(written) = written.filter(|_| edge.is_unmounted) {
            let namespace = |uri: &str| tree.locator(&uri[address::SCHEME.len()..], file).namespace.to_owned();
            if namespace(written) == namespace(&edge.written) {
                return Ok(written.into());
            }
        }
        if let (true, Some(project), Some(slot), Some(given)) =
            (tree.is_installed(&document.file), scanner, tree.slot_of(&document.file), &given)
        {
            let namespace = tree.locator(&self.to[given.locator.clone()], file).namespace;
            add_external_root(draft, project, namespace, &slot.root.join("spec")?)?;
            return Ok(address::uri(namespace, &document.doc_path, Some(&unit.id)));
        }
        let owner = tree.editable(document)?;
        if let Some(project) =
            scanner.filter(|it| it.root != owner.root && tree.mounts(it, &document.file).next().is_none())
        {
            add_external(tree, draft, project, owner)?;
        }
        Ok(format!("{}#{}", tree.spell(&document.file, file, WiringSpelling::Public), unit.id))
    }
}

fn repin(draft: &mut Draft, file: &RelPath, tag: &Tag, pin: Option<u32>) {
    match (pin, tag.pin_site) {
        (None, _) => tag.pins.iter().for_each(|old| draft.replace(&Span::new(file, old.range.clone()), "")),
        (Some(pin), Some((offset, before))) if tag.pins.is_empty() => {
            draft.insert(file, offset, format!("{before}{pin}"))
        }
        (Some(_), None) => draft.warn(format!("{file}: a schema's tag cannot be pinned")),
        (Some(pin), _) => {
            tag.pins.iter().for_each(|old| draft.replace(&Span::new(file, old.digits.clone()), pin.to_string()))
        }
    }
}
