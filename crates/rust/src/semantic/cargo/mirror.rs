//! A copy of the project's packages in the cache, in which cargo and rust-analyzer may write a lock file and run
//! build scripts.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs, io,
    path::{Component, Path, PathBuf},
};

use regraft_plan::{Error, File, MAX_FILE_BYTES, Mode, RealPath, RelPath, Result, Snapshot, Stamps};

use super::is_manifest;

/// What cargo and rustup look for in the folders above a package.
const INHERITED: &[&str] = &[".cargo", "rust-toolchain", "rust-toolchain.toml"];
const NEVER_MIRRORED: &[&str] = &[".git", ".regraft", "node_modules"];
const LOCK_FILE: &str = "Cargo.lock";

pub(crate) struct Mirror {
    /// The counterpart of the project's root. It ends with the real root's whole path, so that `../x` can exist.
    pub root: PathBuf,
    /// Cargo's target folder for this mirror.
    pub target: PathBuf,
    /// The project's, from before it was copied, so that a file which is saved meanwhile counts as changed later.
    pub stamps: Stamps,
    holds: Option<Snapshot>,
    _lock: fs::File,
}

impl Mirror {
    /// Takes the first mirror in `cache` that no other process is using.
    pub fn claim(cache: &Path, project: &Path) -> Result<Self> {
        fs::create_dir_all(cache).map_err(|cause| Error::io("create", cache, &cause))?;
        let cache = cache.real().map_err(|cause| Error::io("open", cache, &cause))?;
        for slot in 0.. {
            let home = cache.join(format!("mirror-{slot}"));
            let path = home.with_extension("lock");
            let lock = fs::File::create(&path).map_err(|cause| Error::io("create", &path, &cause))?;
            match lock.try_lock() {
                Ok(()) => {
                    let names = project.components().filter(|part| matches!(part, Component::Normal(_)));
                    let root = home.join("tree").join(names.collect::<PathBuf>());
                    let (target, stamps) = (home.join("target"), Stamps::default());
                    return Ok(Self { root, target, stamps, holds: None, _lock: lock });
                }
                Err(fs::TryLockError::WouldBlock) => {}
                Err(fs::TryLockError::Error(cause)) => return Err(Error::io("lock", &path, &cause)),
            }
        }
        Err(Error::bug("every mirror is in use"))
    }

    /// The cache may be deleted at any time.
    pub fn exists(&self) -> bool {
        self.root.is_dir()
    }

    /// Makes the mirror hold `snapshot`. The packages' own files are copied, and all else is linked.
    pub fn sync(&mut self, snapshot: &Snapshot, reach: usize) -> Result<()> {
        let held = self.holds.take().filter(|held| held.shares_disk(snapshot));
        let updated = match held {
            Some(held) if held.files() == snapshot.files() => {
                let mut changed = held.overlay().changes().keys().chain(snapshot.overlay().changes().keys());
                let is_copied = |path: &RelPath| !path.ancestors().any(|up| up.under(&self.root).is_symlink());
                changed.try_for_each(|path| if is_copied(path) { self.copy(snapshot, path) } else { Ok(()) })
            }
            _ => {
                self.stamps = snapshot.stamps();
                self.fill(snapshot).and_then(|()| self.surround(snapshot.root(), reach))
            }
        };
        updated.map_err(|cause| Error::io("update", &self.root, &cause))?;
        self.holds = Some(snapshot.clone());
        Ok(())
    }

    fn fill(&self, snapshot: &Snapshot) -> io::Result<()> {
        let packages = snapshot.files().iter().filter(|path| is_manifest(path)).map(RelPath::parent);
        let sources = snapshot.files().iter().filter(|path| path.extension() == "rs");
        let files: BTreeSet<&RelPath> = packages.flat_map(|it| snapshot.files_under(&it)).chain(sources).collect();
        let folders: BTreeSet<RelPath> = files.iter().flat_map(|path| path.ancestors()).collect();
        for folder in &folders {
            let mirrored = folder.under(&self.root);
            if mirrored.is_symlink() || mirrored.is_file() {
                fs::remove_file(&mirrored)?;
            }
            fs::create_dir_all(&mirrored)?;
        }
        files.iter().try_for_each(|path| self.copy(snapshot, path))?;
        let is_done = |path: &RelPath| files.contains(path) || folders.contains(path);
        folders.iter().try_for_each(|folder| self.fill_rest(snapshot, folder, &is_done))
    }

    /// Mirrors the ignored files and the other folders in `folder`, and removes what the project no longer has.
    fn fill_rest(&self, snapshot: &Snapshot, folder: &RelPath, is_done: &impl Fn(&RelPath) -> bool) -> io::Result<()> {
        let names = names_in(&folder.under(snapshot.root())).into_iter().chain(names_in(&folder.under(&self.root)));
        for name in names.collect::<BTreeSet<_>>() {
            let Some(path) = name.to_str().and_then(|name| folder.join(name).ok()).filter(|path| !is_done(path)) else {
                continue;
            };
            let (real, mirrored) = (path.under(snapshot.root()), path.under(&self.root));
            if snapshot.is_file(&path) {
                self.copy(snapshot, &path)?;
            } else if snapshot.is_folder(&path)
                && !NEVER_MIRRORED.contains(&path.file_name())
                && !real.join("CACHEDIR.TAG").exists()
            {
                link(&real, &mirrored)?;
            } else if name != LOCK_FILE {
                remove(&mirrored)?;
            }
        }
        Ok(())
    }

    /// Links what the packages can see above the root.
    fn surround(&self, root: &Path, reach: usize) -> io::Result<()> {
        let ways = root.ancestors().zip(self.root.ancestors());
        for (height, (below, (real, mirrored))) in root.ancestors().zip(ways.skip(1)).enumerate() {
            let names = if height < reach { names_in(real) } else { INHERITED.iter().map(OsString::from).collect() };
            for name in names.iter().filter(|name| Some(name.as_os_str()) != below.file_name()) {
                match real.join(name) {
                    lock if name == LOCK_FILE => drop(fs::copy(lock, mirrored.join(name))?),
                    entry if entry.exists() => link(&entry, &mirrored.join(name))?,
                    _ => remove(&mirrored.join(name))?,
                }
            }
        }
        Ok(())
    }

    /// An unchanged file keeps its time, so that cargo does not run build scripts again.
    fn copy(&self, snapshot: &Snapshot, path: &RelPath) -> io::Result<()> {
        let (real, mirrored) = (path.under(snapshot.root()), path.under(&self.root));
        let file = match snapshot.overlay().changes().get(path) {
            Some(change) => change.after.clone(),
            None if fs::metadata(&real).is_ok_and(|it| it.len() > MAX_FILE_BYTES) => return link(&real, &mirrored),
            None => real.real().and_then(|real| File::read(&real)).ok().flatten(),
        };
        if File::read(&mirrored).ok().flatten() != file || mirrored.is_dir() {
            remove(&mirrored)?;
            file.map(|file| file.create(&mirrored)).transpose()?;
        }
        Ok(())
    }
}

fn names_in(folder: &Path) -> Vec<OsString> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn link(real: &Path, mirrored: &Path) -> io::Result<()> {
    if fs::read_link(mirrored).is_ok_and(|target| target == real) {
        return Ok(());
    }
    remove(mirrored)?;
    File::new(real.as_os_str().as_encoded_bytes(), Mode::LINK).create(mirrored).map(drop)
}
