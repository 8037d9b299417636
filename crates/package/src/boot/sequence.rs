//! Which boot texts a project reads, in which order, and which of them are linked statically.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Hash, RelPath, Result};
use regraft_spec::{
    BOOT_OUTPUTS, BootSnippet, Format, Fqid, Manifest, ManifestLink, PackageSlot, Requirement, SpecProject, Tree,
};

use crate::lock::Lock;

/// Deeper than any real chain of packages; it ends a cycle.
const MAX_DEPTH: usize = 24;

/// The slots of one project.
pub struct Installation<'a> {
    pub tree: &'a Tree,
    pub owner: &'a SpecProject,
    pub units: BTreeMap<Fqid, BootUnit<'a>>,
}

pub struct BootUnit<'a> {
    pub slot: &'a PackageSlot,
    manifest: Manifest,
}

#[derive(Clone, Debug)]
pub struct BootEntry {
    pub path: RelPath,
    pub lane: Lane,
    band: Band,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lane {
    /// Listed in the index, with the condition under which it is read.
    Listed(Option<String>),
    Static(Fqid),
    /// A package whose static text is that of its dependencies, which the lane has already.
    Elided(Fqid),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Band {
    Foundation,
    Own,
    Dependency,
    Override,
}

impl<'a> Installation<'a> {
    pub fn read(tree: &'a Tree, owner: &'a SpecProject) -> Result<Self> {
        let (lock, mut units) = (Lock::of(&tree.snapshot, owner)?, BTreeMap::new());
        for slot in tree.slots().iter().filter(|slot| slot.owner == owner.root) {
            let Some(manifest) = Manifest::read(&tree.snapshot, &slot.root)? else { continue };
            let Some(package) = slot.package.clone().or_else(|| manifest.fqid.clone()) else { continue };
            if lock.as_ref().and_then(|lock| lock.row(&package)).is_none_or(|row| row.version == manifest.version) {
                units.insert(package, BootUnit { slot, manifest });
            }
        }
        // Slots that were installed before their packages changed group still require each other by the old names.
        let former_name = |(package, unit): (&Fqid, &BootUnit)| Some((unit.manifest.fqid.clone()?, package.clone()));
        let names: BTreeMap<Fqid, Fqid> = units.iter().filter_map(former_name).collect();
        for requirement in units.values_mut().flat_map(|unit| &mut unit.manifest.requires) {
            requirement.fqid = names.get(&requirement.fqid).unwrap_or(&requirement.fqid).clone();
        }
        Ok(Self { tree, owner, units })
    }

    pub fn project_sequence(
        &self,
        project: &SpecProject,
        manifest: &Manifest,
        folder: &RelPath,
    ) -> Result<Vec<BootEntry>> {
        let own_files = |folder: RelPath| {
            let is_own = |file: &&RelPath| {
                file.parent() == folder && Format::of(file).is_some() && !BOOT_OUTPUTS.contains(&file.file_name())
            };
            self.tree.snapshot.files_under(&folder).iter().filter(is_own).cloned().collect::<Vec<_>>()
        };
        let mut files = Vec::new();
        for workspace in self.tree.projects.iter().filter(|outer| outer.has_member(&project.root)) {
            let inherited = own_files(workspace.root.join(project.relative(folder))?);
            files.extend(inherited.into_iter().filter(|file| file.stem() == "00-core"));
        }
        files.extend(own_files(folder.clone()));
        let own = files.into_iter().map(|path| {
            let band = match path.stem() {
                "00-core" => Band::Foundation,
                "90-user" => Band::Override,
                _ => Band::Own,
            };
            BootEntry { path, lane: Lane::Listed(None), band }
        });
        let (overrides, mut entries): (Vec<_>, Vec<_>) = own.partition(|entry| entry.band == Band::Override);
        entries.extend(self.dependencies(manifest).into_iter().chain(overrides));
        entries.sort_by_key(|entry| entry.band);
        Ok(entries)
    }

    pub fn slot_sequence(&self, package: &Fqid, unit: &BootUnit) -> Vec<BootEntry> {
        let mut entries = self.dependencies(&unit.manifest);
        entries.extend(self.snippet_path(unit).map(|path| BootEntry {
            path,
            lane: Lane::Static(package.clone()),
            band: unit.band(),
        }));
        entries.sort_by_key(|entry| entry.band);
        entries
    }

    /// Whether `unit` has a static dependency, and so boot files of its own.
    pub fn links_statically(&self, unit: &BootUnit) -> bool {
        self.edges(&unit.manifest).any(|(requirement, target)| target.is_static(requirement.link, &unit.manifest))
    }

    pub fn fingerprint(&self, package: &Fqid, depth: usize) -> String {
        let Some(unit) = self.units.get(package).filter(|_| depth < MAX_DEPTH) else { return String::new() };
        let own = self.snippet_path(unit).map_or("-".into(), |path| path.relative_to(&self.owner.root));
        let gated = u8::from(unit.condition().is_some());
        let mut lines =
            vec![format!("unit:{package}"), format!("own:{own}@{}", unit.manifest.version), format!("gated:{gated}")];
        let edges: BTreeMap<_, _> = self.edges(&unit.manifest).map(|edge| (&edge.0.fqid, edge)).collect();
        for (package, (requirement, target)) in edges {
            let identity = match target.is_static(requirement.link, &unit.manifest) {
                true => format!("static-fp:{}", self.fingerprint(package, depth + 1)),
                false => format!("dyn-id:{}", target.manifest.version),
            };
            lines.push(format!("edge:{}->{package} {identity}", target.link(requirement.link, &unit.manifest).name()));
        }
        Hash::of(lines.join("\n")).to_string()
    }

    /// The entries of all that `consumer` needs: prerequisites first, and of those that are ready the smallest.
    fn dependencies(&self, consumer: &Manifest) -> Vec<BootEntry> {
        let mut waiting = self.closure(consumer.requires.iter());
        let manifests =
            || std::iter::once(consumer).chain(waiting.iter().map(|package| &self.units[*package].manifest));
        let declared: Vec<&Requirement> = manifests().flat_map(|manifest| &manifest.requires).collect();
        let forced =
            self.closure(declared.iter().copied().filter(|it| it.link == Some(ManifestLink::StaticTransitive)));
        let mut entries = Vec::new();
        loop {
            let is_ready =
                |package: &&&Fqid| self.units[**package].manifest.requires.iter().all(|it| !waiting.contains(&it.fqid));
            let Some(package) = waiting.iter().find(is_ready).or(waiting.first()).copied() else { return entries };
            waiting.remove(package);
            let link = declared.iter().filter(|it| it.fqid == *package).find_map(|it| it.link);
            let link = if forced.contains(package) { Some(ManifestLink::Static) } else { link };
            entries.extend(self.entry(package, self.units[package].is_static(link, consumer)));
        }
    }

    fn entry(&self, package: &Fqid, is_static: bool) -> Option<BootEntry> {
        let unit = &self.units[package];
        let folder = super::folder(self.tree, &unit.slot.root).filter(|_| self.links_statically(unit));
        let mut compiled =
            folder.iter().flat_map(|folder| BOOT_OUTPUTS[1..].iter().filter_map(|name| folder.join(name).ok()));
        let (path, lane) = match (self.snippet_path(unit), compiled.find(|file| self.tree.snapshot.is_file(file))) {
            (Some(snippet), _) if is_static => (snippet, Lane::Static(package.clone())),
            (None, Some(compiled)) if is_static => (compiled, Lane::Elided(package.clone())),
            (snippet, compiled) => (compiled.or(snippet)?, Lane::Listed(unit.condition().map(String::from))),
        };
        Some(BootEntry { path, lane, band: unit.band() })
    }

    fn closure<'r>(&self, roots: impl Iterator<Item = &'r Requirement>) -> BTreeSet<&Fqid> {
        let installed = |requirement: &Requirement| self.units.get_key_value(&requirement.fqid);
        let (mut open, mut reached): (Vec<_>, _) = (roots.filter_map(installed).collect(), BTreeSet::new());
        while let Some((package, unit)) = open.pop() {
            if reached.insert(package) {
                open.extend(unit.manifest.requires.iter().filter_map(installed));
            }
        }
        reached
    }

    fn edges<'s>(&'s self, manifest: &'s Manifest) -> impl Iterator<Item = (&'s Requirement, &'s BootUnit<'a>)> {
        manifest.requires.iter().filter_map(|requirement| Some((requirement, self.units.get(&requirement.fqid)?)))
    }

    fn snippet_path(&self, unit: &BootUnit) -> Option<RelPath> {
        let snippet = unit.snippet()?;
        snippet.file(&self.tree.snapshot, &unit.slot.root).or_else(|| unit.slot.root.join(&snippet.source).ok())
    }
}

impl BootUnit<'_> {
    fn snippet(&self) -> Option<&BootSnippet> {
        self.manifest.snippet.as_ref()
    }

    fn condition(&self) -> Option<&str> {
        self.snippet()?.when.as_deref()
    }

    fn link(&self, declared: Option<ManifestLink>, consumer: &Manifest) -> ManifestLink {
        declared
            .or(self.snippet().and_then(|snippet| snippet.link))
            .or(consumer.default_link)
            .unwrap_or(ManifestLink::Dynamic)
    }

    fn is_static(&self, declared: Option<ManifestLink>, consumer: &Manifest) -> bool {
        self.condition().is_none() && self.link(declared, consumer) != ManifestLink::Dynamic
    }

    fn band(&self) -> Band {
        match self.snippet().and_then(|snippet| snippet.category.as_deref()) {
            Some("foundation") => Band::Foundation,
            Some("user-override") => Band::Override,
            _ => Band::Dependency,
        }
    }
}
