//! A folder with a `specmap.toml` or a `vibe.toml`: a project, a workspace member or a package's source.

use std::sync::OnceLock;

use globset::{Glob, GlobSet};
use regraft_plan::{RelPath, Result, Snapshot, path_glob};

use crate::{
    address,
    config::{CONFIG, SpecConfig},
    fqid::Fqid,
    manifest::{Manifest, Requirement},
    selection::Closure,
    shelf::{Shelf, files_in},
    slot::LOCK,
    toml_file::TomlFile,
};

pub struct SpecProject {
    pub root: RelPath,
    pub manifest: Option<Manifest>,
    /// Its `specmap.toml`, if it has one; otherwise `config` holds the defaults.
    pub config_file: Option<TomlFile>,
    pub config: SpecConfig,
    snapshot: Snapshot,
    excluded: GlobSet,
    shelf: OnceLock<Shelf>,
    externals: Vec<OnceLock<Shelf>>,
    locked: OnceLock<Vec<Locked>>,
    pub(crate) closure: OnceLock<Closure>,
}

/// A row of a lock, as far as it says which release is installed.
pub(crate) struct Locked {
    pub fqid: Fqid,
    pub kind: String,
    pub version: String,
}

impl SpecProject {
    pub(crate) fn read(snapshot: &Snapshot, root: &RelPath) -> Result<Self> {
        let (manifest, config_file) = (Manifest::read(snapshot, root)?, TomlFile::read(snapshot, &root.join(CONFIG)?)?);
        let (config, excluded) = match &config_file {
            Some(file) => {
                let config: SpecConfig = file.decode()?;
                let globs: Result<Vec<_>, _> = config.spec_exclude.iter().map(|glob| Glob::new(glob)).collect();
                let at = file.root().get("spec_exclude").and_then(toml_edit::Item::span);
                (config, globs.and_then(GlobSet::new).map_err(|cause| file.error(at, &cause.to_string()))?)
            }
            None => {
                let fqid = manifest.as_ref().and_then(|manifest| manifest.fqid.as_ref());
                let name = || manifest.as_ref()?.identity()?.get("name")?.as_str();
                (SpecConfig::implied(fqid.map(Fqid::as_str).or_else(name).unwrap_or("").into()), GlobSet::empty())
            }
        };
        let externals = config.external_specs.iter().map(|_| OnceLock::new()).collect();
        let (root, snapshot, shelf) = (root.clone(), snapshot.clone(), OnceLock::new());
        let (locked, closure) = Default::default();
        Ok(Self { root, manifest, config_file, config, snapshot, excluded, shelf, externals, locked, closure })
    }

    pub fn fqid(&self) -> Option<&Fqid> {
        self.manifest.as_ref()?.fqid.as_ref()
    }

    /// Its identity, if it can be installed.
    pub fn package(&self) -> Option<&Fqid> {
        self.fqid().filter(|_| self.kind().is_some())
    }

    pub fn kind(&self) -> Option<&str> {
        self.manifest.as_ref()?.kind.as_deref()
    }

    pub fn version(&self) -> &str {
        self.manifest.as_ref().map_or("", |manifest| &manifest.version)
    }

    pub fn requirements(&self) -> &[Requirement] {
        self.manifest.as_ref().map_or(&[], |manifest| &manifest.requires)
    }

    /// The rows of its own lock. One that cannot be read has none here; the package tier reports it.
    pub(crate) fn locked(&self) -> &[Locked] {
        self.locked.get_or_init(|| {
            let lock = self.root.join(LOCK).and_then(|lock| TomlFile::read(&self.snapshot, &lock)).ok().flatten();
            let rows = lock.iter().filter_map(|lock| lock.root().get("package")?.as_array_of_tables()).flatten();
            let locked = |row: &toml_edit::Table| {
                let text = |key: &str| row.get(key)?.as_str();
                let fqid = Fqid::new(text("group")?, text("name")?);
                Some(Locked { fqid, kind: text("kind").unwrap_or("").into(), version: text("version")?.into() })
            };
            rows.filter_map(locked).collect()
        })
    }

    pub fn locked_version(&self, package: &Fqid) -> Option<&str> {
        self.locked().iter().find(|row| row.fqid == *package).map(|row| row.version.as_str())
    }

    /// The namespace by which other projects cite it.
    pub fn public_name(&self) -> &str {
        self.fqid().map_or(&self.config.namespace, Fqid::as_str)
    }

    pub fn is_called(&self, namespace: &str) -> bool {
        self.config.namespace == namespace || self.public_name() == namespace
    }

    /// Whether its `[workspace]` lists the project at `root`.
    pub fn has_member(&self, root: &RelPath) -> bool {
        let Some(inside) = root.below(&self.root).filter(|inside| !inside.is_empty()) else { return false };
        let members = self.manifest.iter().flat_map(|manifest| &manifest.members);
        members.filter_map(|member| path_glob(member.trim_end_matches('/'))).any(|glob| glob.is_match(inside))
    }

    /// `file` from this project's root.
    pub fn relative<'a>(&self, file: &'a RelPath) -> &'a str {
        file.below(&self.root).unwrap_or(file.as_str())
    }

    pub fn doc_path(&self, file: &RelPath) -> String {
        address::doc_path(self.relative(file))
    }

    /// The configured paths that are inside the tree.
    pub fn paths<'a>(&'a self, paths: &'a [String]) -> impl Iterator<Item = RelPath> + 'a {
        paths.iter().filter_map(|path| self.root.join(path).ok())
    }

    /// Whether a document at `file` would be one of this project's.
    pub fn shelves(&self, file: &RelPath) -> bool {
        self.paths(&self.config.spec_roots).any(|root| file.starts_with(&root))
            || self.paths(&self.config.root_spec_docs).any(|extra| extra == *file)
    }

    /// Its own documents, with those that the index leaves out.
    pub fn shelf(&self) -> &Shelf {
        self.shelf.get_or_init(|| {
            let walked = self.paths(&self.config.spec_roots).flat_map(|root| files_in(&self.snapshot, &root));
            let extra = self.paths(&self.config.root_spec_docs).filter(|file| self.snapshot.is_file(file));
            Shelf::new(&self.snapshot, walked.chain(extra).collect(), |file| self.doc_path(file))
        })
    }

    /// The positions in `spec_exclude` of the globs that cover `file`.
    pub(crate) fn exclusions(&self, file: &RelPath) -> Vec<usize> {
        self.excluded.matches(self.relative(file))
    }

    /// The documents that its `external_specs` put under `namespace`.
    pub(crate) fn external<'a>(&'a self, namespace: &str) -> Vec<&'a Shelf> {
        let entries = self.config.external_specs.iter().zip(&self.externals);
        let named = entries.filter(|(entry, _)| entry.namespace == namespace);
        named.map(|(entry, shelf)| shelf.get_or_init(|| self.external_shelf(&entry.root).unwrap_or_default())).collect()
    }

    fn external_shelf(&self, root: &str) -> Option<Shelf> {
        let Ok(folder) = self.root.join(root) else {
            let outside = self.root.under(self.snapshot.root()).join(root);
            let snapshot = Snapshot::open(&outside, &[]).ok()?;
            return Some(Shelf::new(&snapshot, snapshot.files().to_vec(), |file| address::doc_path(file.as_str())));
        };
        let doc_path = |file: &RelPath| address::doc_path(file.below(&folder).unwrap_or(""));
        Some(Shelf::new(&self.snapshot, files_in(&self.snapshot, &folder), doc_path))
    }
}
