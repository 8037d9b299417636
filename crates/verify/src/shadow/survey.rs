//! What the shadow should hold: the project with its ignored files, and links to what is installed or lies around it.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use regraft_model::testing::PackageFolder;
use regraft_plan::{File, Hash, MAX_FILE_BYTES, Mode, Monitor, RealPath, Result};

use super::{
    git,
    layout::{ShadowLayout, inherited_config},
    ledger::{Ledger, LedgerStamp, Records},
};

/// The state of other tools, which no test reads.
const LEFT_OUT: &[&str] = &[".regraft", ".hg", ".svn", ".jj"];
/// Copied, but no test depends on it.
const DESKTOP_STATE: &str = ".DS_Store";
/// A folder with more entries than this is a dumping ground, not a set of sibling projects.
const MOST_SIBLINGS: usize = 500;

#[derive(Clone)]
pub(super) enum SurveySource {
    Folder,
    Link(PathBuf),
    Copy(PathBuf, LedgerStamp),
    Bytes(File),
}

#[derive(Clone)]
pub(super) struct SurveyEntry {
    pub source: SurveySource,
    /// Equal for entries with the same content and mode.
    pub identity: Hash,
    /// Whether the outcome of the tests is taken to depend on it.
    pub is_input: bool,
}

impl SurveyEntry {
    pub fn folder() -> Self {
        Self { source: SurveySource::Folder, identity: Hash::of(""), is_input: false }
    }

    pub fn bytes(file: File) -> Self {
        Self { identity: identity(&file), source: SurveySource::Bytes(file), is_input: true }
    }

    /// A copy that is known by its stamp, unread.
    pub fn copy(path: &Path, stamp: LedgerStamp) -> Self {
        Self { source: SurveySource::Copy(path.into(), stamp), identity: stamp.hash(), is_input: true }
    }

    /// A file of a plan, to be written at `real`.
    pub fn planned(layout: &ShadowLayout, real: &Path, file: &File) -> Self {
        if file.mode.is_link() {
            Self::link(layout.retarget(real, Path::new(String::from_utf8_lossy(&file.bytes).as_ref())))
        } else {
            Self::bytes(file.clone())
        }
    }

    pub fn incidental(self) -> Self {
        Self { is_input: false, ..self }
    }

    fn link(target: PathBuf) -> Self {
        Self {
            identity: Hash::of(target.as_os_str().as_encoded_bytes()),
            source: SurveySource::Link(target),
            is_input: true,
        }
    }
}

pub(super) fn identity(file: &File) -> Hash {
    Hash::of_parts([&file.mode.0.to_le_bytes()[..], &file.bytes])
}

pub(super) struct Survey {
    /// By path from the layout's top.
    pub entries: BTreeMap<PathBuf, SurveyEntry>,
    /// The entry of any folder that a plan adds.
    pub folder: SurveyEntry,
    /// The project holds an installed environment.
    pub has_environment: bool,
}

impl Survey {
    pub fn take(layout: &ShadowLayout, ledger: &mut Ledger, monitor: &Monitor) -> Result<Self> {
        let mut walk = SurveyWalk { layout, entries: BTreeMap::new(), unread: Vec::new(), has_environment: false };
        layout.real.ancestors().skip(1).take_while(|up| up.starts_with(&layout.top)).for_each(|up| walk.above(up));
        let mut folders = vec![layout.real.clone()];
        while let Some(folder) = folders.pop() {
            monitor.check()?;
            folders.extend(walk.project_folder(&folder));
        }
        walk.read_contents(ledger, monitor)?;
        Ok(Self { entries: walk.entries, folder: SurveyEntry::folder(), has_environment: walk.has_environment })
    }
}

struct SurveyWalk<'a> {
    layout: &'a ShadowLayout,
    entries: BTreeMap<PathBuf, SurveyEntry>,
    /// Files to be known by their content, which outlasts a checkout that changes their stamps.
    unread: Vec<(PathBuf, LedgerStamp)>,
    has_environment: bool,
}

impl SurveyWalk<'_> {
    fn add(&mut self, real: &Path, entry: SurveyEntry) {
        let key = self.layout.key(real);
        let by_product =
            key.iter().any(|part| part == DESKTOP_STATE || self.layout.habitats.lists(|it| it.by_products, part));
        self.entries.insert(key.into(), if by_product { entry.incidental() } else { entry });
    }

    /// Adds a folder and what is directly in it. Gives the folders to go on with.
    fn project_folder(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.add(folder, SurveyEntry::folder());
        let (layout, mut deeper) = (self.layout, Vec::new());
        let habitats = &layout.habitats;
        for (path, metadata) in children(folder) {
            let name = path.file_name().unwrap_or_default();
            if name == ".git" {
                self.repository(&path);
            } else if let Some(kind) = habitats.package_folder(name).filter(|_| self.is_installed(&path, &metadata)) {
                self.package_folder(kind, &path);
            } else if !metadata.is_dir() {
                self.leaf(&path, &metadata);
            } else if habitats.marks(|it| it.environment_marks, &path) {
                self.has_environment = true;
                self.add(&path, SurveyEntry::link(path.clone()));
            } else if !is_left_out(layout, &path) {
                deeper.push(path);
            }
        }
        deeper
    }

    /// A linked folder of packages is opened up too, unless the shadow has its own counterpart of the link's target.
    fn is_installed(&self, path: &Path, metadata: &fs::Metadata) -> bool {
        metadata.is_dir() || path.real().is_ok_and(|it| it.is_dir() && !it.starts_with(&self.layout.real))
    }

    fn leaf(&mut self, path: &Path, metadata: &fs::Metadata) {
        if metadata.is_symlink() {
            if let Ok(target) = fs::read_link(path) {
                self.add(path, SurveyEntry::link(self.layout.retarget(path, &target)));
            }
        } else if metadata.is_file() {
            // A copy, not a hard link: a test that appends to a fixture would write through to the user's file.
            self.add(path, SurveyEntry::copy(path, LedgerStamp::of(metadata)));
            if metadata.len() <= MAX_FILE_BYTES {
                self.unread.push((path.into(), LedgerStamp::of(metadata)));
            }
        }
    }

    /// A real folder with a link for each installed package, so that workspace links and caches are the shadow's own.
    fn package_folder(&mut self, kind: &PackageFolder, folder: &Path) {
        self.add(folder, SurveyEntry::folder());
        for (path, metadata) in children(folder) {
            let name = path.file_name().unwrap_or_default();
            if !metadata.is_dir() {
                self.leaf(&path, &metadata);
            } else if name.to_str().is_some_and(kind.is_group) {
                self.package_folder(kind, &path);
            } else if !is_among(name, kind.caches) {
                // Installing another version replaces the folder, which changes its stamp.
                let identity =
                    Hash::of_parts([LedgerStamp::of(&metadata).hash(), SurveyEntry::link(path.clone()).identity]);
                self.add(&path, SurveyEntry { identity, ..SurveyEntry::link(path.clone()) });
            }
        }
    }

    fn repository(&mut self, dot_git: &Path) {
        git::entries(dot_git).into_iter().for_each(|(path, entry)| self.add(&path, entry.incidental()));
    }

    /// A folder above the root: its configuration is copied, and what tests may reach by `../` is linked.
    fn above(&mut self, folder: &Path) {
        let layout = self.layout;
        self.add(folder, SurveyEntry::folder());
        let in_repository = folder.starts_with(&layout.repository);
        let entries = children(folder);
        let has_siblings = in_repository || layout.real.parent() == Some(folder) && entries.len() <= MOST_SIBLINGS;
        let seen_anyway = layout.home.starts_with(folder) && !in_repository;
        for (path, metadata) in entries {
            let name = path.file_name().unwrap_or_default();
            if [&layout.real, &layout.cache, &layout.home].iter().any(|own| own.starts_with(&path)) {
                continue;
            }
            let is_config = inherited_config(&layout.habitats).any(|known| name == known);
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            if is_config && seen_anyway && (metadata.is_dir() || is_hidden) {
                continue;
            } else if name == ".git" && in_repository {
                self.repository(&path);
            } else if let Some(kind) = layout.habitats.package_folder(name) {
                self.package_folder(kind, &path);
            } else if !metadata.is_dir() && (in_repository || is_config) {
                self.leaf(&path, &metadata);
            } else if is_config || in_repository || has_siblings && !is_hidden {
                self.add(&path, SurveyEntry::link(path.clone()).incidental());
            }
        }
    }

    fn read_contents(&mut self, ledger: &mut Ledger, monitor: &Monitor) -> Result<()> {
        let layout = self.layout;
        let read = |(path, stamp): &(PathBuf, LedgerStamp)| {
            monitor.check()?;
            let known = ledger.real.identity(layout.key(path), *stamp).map(|identity| (identity, true));
            Ok(known.or_else(|| {
                let settled = stamp.is_settled();
                Some((identity(&File::read(path).ok()??), settled))
            }))
        };
        let identities: Vec<Option<(Hash, bool)>> = self.unread.par_iter().map(read).collect::<Result<_>>()?;
        ledger.real = Records::default();
        for ((path, stamp), found) in self.unread.iter().zip(identities) {
            let key = layout.key(path);
            match (found, self.entries.get_mut(key)) {
                (Some((identity, settled)), Some(entry)) => {
                    entry.identity = identity;
                    if settled {
                        ledger.real.insert(key, *stamp, identity);
                    }
                }
                // The user's own test run could not read it either.
                _ => drop(self.entries.remove(key)),
            }
        }
        Ok(())
    }
}

pub(super) fn children(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect()
}

fn is_among(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|known| name == *known)
}

pub(super) fn plain(text: impl Into<Vec<u8>>) -> SurveyEntry {
    SurveyEntry::bytes(File::new(text.into(), Mode::PLAIN))
}

/// A build cache is known by the mark that its tool leaves, never by its name: a source folder may be called `build`.
fn is_left_out(layout: &ShadowLayout, folder: &Path) -> bool {
    let (habitats, name) = (&layout.habitats, folder.file_name().unwrap_or_default());
    let is_build_cache = || folder.join("CACHEDIR.TAG").is_file() || habitats.marks(|it| it.build_marks, folder);
    is_among(name, LEFT_OUT) || habitats.lists(|it| it.left_out, name) || folder == layout.cache || is_build_cache()
}

/// Whether `folder` holds what a tool has installed, built or recorded, and nothing that the user wrote.
pub(super) fn is_tools_own(layout: &ShadowLayout, folder: &Path) -> bool {
    let (habitats, name) = (&layout.habitats, folder.file_name().unwrap_or_default());
    name == ".git"
        || habitats.package_folder(name).is_some()
        || habitats.marks(|it| it.environment_marks, folder)
        || is_left_out(layout, folder)
}
