//! The fields of manifests, locks and index settings that hold a package's name without its group.

use regraft_plan::{Draft, Result};
use regraft_spec::{Fqid, PackageReference, PathMoves, SpecProject, TomlFile, Tree};

use super::{
    manifests,
    releases::{Releases, Stated},
    steps::Steps,
};
use crate::lock::Lock;

/// Whether the package's bare name is a namespace of its documents, and of no others.
pub fn has_nickname(tree: &Tree, package: &Fqid) -> bool {
    let name = package.name();
    let own = tree.called(name).into_iter().map(|project| project.fqid() == Some(package));
    let external = tree.projects.iter().flat_map(|project| {
        let into = manifests::externals_into(project, tree, &tree.versions(package));
        let entries = project.config.external_specs.iter().enumerate();
        // A root that holds no source on disk says nothing of who has the name.
        let has_source = |root: &str| {
            let file = project.root.join(root).and_then(|root| root.join("any"));
            file.is_ok_and(|file| {
                !tree.is_installed(&file) || tree.slot_of(&file).is_some_and(|it| tree.source_of(it).is_some())
            })
        };
        let named = entries.filter(move |(_, entry)| entry.namespace == name);
        named
            .filter_map(move |(at, entry)| Some(into.contains(&at)).filter(|&is_own| is_own || has_source(&entry.root)))
    });
    let uses: Vec<bool> = own.chain(external).collect();
    !uses.is_empty() && !uses.contains(&false)
}

pub struct NameFields<'a> {
    pub from: &'a Releases<'a>,
    pub to: &'a Fqid,
    pub moves: &'a PathMoves,
    pub has_nickname: bool,
}

impl NameFields<'_> {
    pub fn rename(&self, tree: &Tree, draft: &mut Draft) -> Result<()> {
        for former in &self.from.tree.projects {
            let Some(project) = tree.project_at(&self.moves.apply(&former.root)) else { continue };
            if let Some(manifest) = project.manifest.as_ref().filter(|_| self.from.has(former))
                && let Some(identity) = manifest.identity()
            {
                manifest.file.set(draft, identity["name"].span(), self.to.name());
                manifest.file.set(draft, identity["group"].span(), self.to.group());
            }
            if let Some(config) = project.config_file.as_ref().filter(|_| self.has_nickname) {
                self.nicknames(draft, former, config);
            }
            if let Some(lock) = Lock::of(&tree.snapshot, project)? {
                self.row(draft, &lock);
            }
        }
        Ok(())
    }

    fn nicknames(&self, draft: &mut Draft, former: &SpecProject, config: &TomlFile) {
        let externals = manifests::externals_into(former, self.from.tree, &self.from.sources).into_iter();
        let externals = externals.filter_map(|at| config.root().get("external_specs")?.get(at)?.get("namespace"));
        let own = config.root().get("namespace").filter(|_| self.from.has(former));
        for namespace in own.into_iter().chain(externals).filter(|it| it.as_str() == Some(self.from.package.name())) {
            config.set(draft, namespace.span(), self.to.name());
        }
    }

    fn row(&self, draft: &mut Draft, lock: &Lock) {
        let Some(row) = lock.row(self.from.package) else { return };
        let Some(source) = self.from.sources.iter().find(|source| source.version() == row.version) else { return };
        lock.file.set(draft, row.span("name"), self.to.name());
        lock.file.set(draft, row.span("group"), self.to.group());
        let url = row.text("source_url").filter(|_| !source.root.is_root());
        if let Some(start) = url.and_then(|url| url.strip_suffix(&format!("/{}", source.root))) {
            lock.file.set(draft, row.span("source_url"), &format!("{start}/{}", self.moves.apply(&source.root)));
        }
    }
}

/// In each project's `files`, gives each reference without a group that means `from` the name `name`, as long as no
/// other package is called so.
pub fn short_references(from: &Releases, steps: &Steps, draft: &mut Draft, name: &str, files: &[&str]) -> Result<()> {
    let mut others = from.tree.projects.iter().filter_map(SpecProject::package).filter(|other| *other != from.package);
    if others.any(|other| other.name() == from.package.name()) {
        return Ok(());
    }
    let (tree, lists) = (steps.tree(), ["one_of", "packages", "pkgref", "root_dependencies", "dependencies"]);
    for path in tree.projects.iter().flat_map(|project| files.iter().map(|file| project.root.join(file))) {
        let Some(file) = TomlFile::read(&tree.snapshot, &path?)? else { continue };
        for word in file.words().iter().filter(|word| lists.iter().any(|list| word.is_under(&[list]))) {
            let (reference, origin) = (PackageReference::parse(&word.text), steps.origin(&file.path));
            let version = word.text.find('@').and_then(|at| from.stated(&origin, &word.text[at..]));
            if reference.group.is_none()
                && reference.fits(from.package)
                && version.map_or_else(|| from.are_meant_in(&origin), |stated| stated == Stated::Taken)
            {
                file.set(draft, Some(word.span.range()), &PackageReference { name, ..reference }.to_string());
            }
        }
    }
    Ok(())
}
