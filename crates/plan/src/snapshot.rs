//! A read-only view of the project, optionally with a plan laid over it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock, PoisonError, RwLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::{
    Error, File, Monitor, PathSet, Place, Plan, RelPath, Result, Span, Stamps, Text, nesting, path::outside_root, walk,
};

/// Larger files are data: they are not searched, parsed or edited as text.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// A recipe or a long list of targets searches again and again, so past this many searches small files stay in memory.
const SEARCHES_FROM_DISK: usize = 6;
const MOST_KEPT_BYTES: usize = 256 << 10;

/// Cheap to clone. A file is read once, so it looks the same for as long as the snapshot lives.
#[derive(Clone)]
pub struct Snapshot {
    disk: Arc<Disk>,
    overlay: Arc<Overlay>,
    monitor: Monitor,
    is_code: Arc<dyn Fn(&RelPath) -> bool + Send + Sync>,
}

struct Disk {
    root: PathBuf,
    excluded: PathSet,
    hidden: OnceLock<RelPath>,
    listing: OnceLock<Vec<RelPath>>,
    searches: AtomicUsize,
    files: Memo<Option<File>>,
    texts: Memo<Option<Arc<Text>>>,
}

#[derive(Default)]
struct Overlay {
    plan: Plan,
    listing: OnceLock<Vec<RelPath>>,
    texts: Memo<Option<Arc<Text>>>,
}

#[derive(Default)]
struct Memo<T>(RwLock<HashMap<RelPath, T>>);

impl<T: Clone> Memo<T> {
    fn get(&self, path: &RelPath) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    fn get_or(&self, path: &RelPath, load: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.get(path) {
            return Ok(known);
        }
        let loaded = load()?;
        Ok(self.0.write().unwrap_or_else(PoisonError::into_inner).entry(path.clone()).or_insert(loaded).clone())
    }
}

impl Snapshot {
    /// `exclude` holds globs of files that are read like any other but never edited.
    pub fn open(root: &Path, exclude: &[String]) -> Result<Self> {
        let root = root.canonicalize().map_err(|cause| Error::io("open", root, &cause))?;
        let excluded = PathSet::new(exclude).map_err(|error| error.during("`exclude` in the configuration"))?;
        let disk = Disk {
            root,
            excluded,
            hidden: OnceLock::new(),
            listing: OnceLock::new(),
            searches: AtomicUsize::new(0),
            files: Memo::default(),
            texts: Memo::default(),
        };
        Ok(Self {
            disk: Arc::new(disk),
            overlay: Arc::default(),
            monitor: Monitor::default(),
            is_code: Arc::new(|_| false),
        })
    }

    pub fn monitored(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Leaves one file out of the listing, as if it were ignored. For a snapshot that was just opened.
    pub fn hiding(self, path: Option<&RelPath>) -> Self {
        path.into_iter().for_each(|path| _ = self.disk.hidden.set(path.clone()));
        self
    }

    /// Says which files will be parsed, so that reading one that nests too deep is an error.
    pub fn with_code(self, is_code: impl Fn(&RelPath) -> bool + Send + Sync + 'static) -> Self {
        Self { is_code: Arc::new(is_code), ..self }
    }

    /// This view as it would be after `plan`, which was made from it.
    pub fn with(&self, plan: &Plan) -> Self {
        let plan = self.overlay.plan.effect().then(plan.effect());
        Self { overlay: Arc::new(Overlay { plan, ..Overlay::default() }), ..self.clone() }
    }

    /// This view with no plan laid over it.
    pub fn on_disk(&self) -> Self {
        Self { overlay: Arc::default(), ..self.clone() }
    }

    /// How this view differs from the disk. An engine that reads the disk itself must be told these changes.
    pub fn overlay(&self) -> &Plan {
        &self.overlay.plan
    }

    /// Whether both were derived from one [`Snapshot::open`]. If not, files on disk may have changed between them.
    pub fn shares_disk(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.disk, &other.disk)
    }

    /// Absolute, with links resolved.
    pub fn root(&self) -> &Path {
        &self.disk.root
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// The project's regular files, sorted: all but ignored files, environments and tool folders.
    pub fn files(&self) -> &[RelPath] {
        let on_disk = self.disk_listing();
        if self.overlay().is_empty() {
            return on_disk;
        }
        self.overlay.listing.get_or_init(|| {
            let changes = self.overlay().changes();
            let kept = on_disk.iter().filter(|path| !changes.contains_key(*path));
            let written = changes.iter().filter(|(_, change)| change.after.as_ref().is_some_and(|f| !f.mode.is_link()));
            let mut files: Vec<RelPath> = kept.chain(written.map(|(path, _)| path)).cloned().collect();
            files.sort_unstable();
            files
        })
    }

    /// Whether `path` is among [`Snapshot::files`].
    pub fn lists(&self, path: &RelPath) -> bool {
        self.files().binary_search(path).is_ok()
    }

    /// The part of [`Snapshot::files`] below `folder`.
    pub fn files_under(&self, folder: &RelPath) -> &[RelPath] {
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let from = &self.files()[self.files().partition_point(|path| path.as_str() < prefix.as_str())..];
        &from[..from.partition_point(|path| path.as_str().starts_with(&prefix))]
    }

    /// Every file and link below `folder`, ignored ones too, sorted.
    pub fn everything_under(&self, folder: &RelPath) -> Vec<RelPath> {
        let changes = self.overlay().changes();
        let mut paths = walk::everything_under(self.root(), folder);
        paths.retain(|path| !changes.contains_key(path));
        let written = changes.iter().filter(|(path, change)| change.after.is_some() && path.starts_with(folder));
        paths.extend(written.map(|(path, _)| path.clone()));
        paths.sort_unstable();
        paths
    }

    /// Whether a file is there, listed or not. Links are followed.
    pub fn is_file(&self, path: &RelPath) -> bool {
        match self.overlay().changes().get(path) {
            Some(change) => change.after.is_some(),
            None => path.under(self.root()).is_file(),
        }
    }

    /// Whether a folder is there. One that the overlay empties is gone, as it will be after the write.
    pub fn is_folder(&self, path: &RelPath) -> bool {
        let mut below = self.overlay().changes().iter().filter(|(file, _)| *file != path && file.starts_with(path));
        match below.clone().next() {
            None => path.under(self.root()).is_dir(),
            Some(_) => {
                path.is_root() || below.any(|(_, change)| change.after.is_some()) || !self.files_under(path).is_empty()
            }
        }
    }

    pub fn is_excluded(&self, path: &RelPath) -> bool {
        self.disk.excluded.contains(path)
    }

    /// A path as a user gave it, relative to the root or absolute, with the links among its folders resolved.
    pub fn user_path(&self, given: &str) -> Result<RelPath> {
        let path = match Path::new(given) {
            absolute if absolute.is_absolute() => {
                let real = absolute
                    .ancestors()
                    .skip(1)
                    .find_map(|folder| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?)));
                real.and_then(|real| RelPath::within(self.root(), &real)).ok_or_else(|| outside_root(given))?
            }
            _ => RelPath::new(given)?,
        };
        self.resolve(&path.parent()).map_err(|_| outside_root(given))?.join(path.file_name())
    }

    /// `path` with every link resolved, the last too. It need not exist, but must stay inside the root.
    pub fn resolve(&self, path: &RelPath) -> Result<RelPath> {
        let mut known = std::iter::once(path.clone()).chain(path.ancestors());
        let existing = known.find(|path| fs::symlink_metadata(path.under(self.root())).is_ok()).unwrap_or_default();
        let real = existing.under(self.root()).canonicalize().ok().and_then(|real| RelPath::within(self.root(), &real));
        real.ok_or_else(|| outside_root(path.as_str()))?.join(path.below(&existing).unwrap_or(""))
    }

    /// The file or link at `path`, listed or not.
    pub fn file(&self, path: &RelPath) -> Result<Option<File>> {
        match self.overlay().changes().get(path) {
            Some(change) => Ok(change.after.clone()),
            None => self.disk.files.get_or(path, || self.read(path)),
        }
    }

    /// The text at `path`, or `None` if it is missing, binary or over [`MAX_FILE_BYTES`]. A link is followed.
    pub fn try_text(&self, path: &RelPath) -> Result<Option<Arc<Text>>> {
        let overlaid = self.overlay().changes().contains_key(path);
        let memo = if overlaid { &self.overlay.texts } else { &self.disk.texts };
        if let Some(known) = memo.get(path) {
            return Ok(known);
        }
        if !overlaid && self.is_huge(path) {
            return Ok(None);
        }
        match self.file(path)? {
            Some(link) if link.mode.is_link() => match self.resolve(path) {
                Ok(real) if real != *path => self.try_text(&real),
                _ => Ok(None),
            },
            file => memo.get_or(path, || {
                let text = file.and_then(|file| Text::decode(&file.bytes));
                text.iter().filter(|_| (self.is_code)(path)).try_for_each(|text| nesting::check(path, text))?;
                Ok(text.map(Arc::new))
            }),
        }
    }

    pub fn text(&self, path: &RelPath) -> Result<Arc<Text>> {
        self.try_text(path)?.ok_or_else(|| {
            if self.is_file(path) {
                let message = format!("{path} is binary, or larger than {} MiB", MAX_FILE_BYTES >> 20);
                Error::invalid("not-text", message, "name a source file")
            } else {
                Error::invalid("no-such-file", format!("there is no file {path}"), "give paths from the project root")
            }
        })
    }

    /// The listed text files that hold `needle`, in order.
    pub fn containing(&self, needle: &str) -> Result<Vec<RelPath>> {
        self.containing_any(&[needle], |_| true)
    }

    /// The listed text files that pass `wanted` and hold one of `needles`, in order.
    pub fn containing_any(&self, needles: &[&str], wanted: impl Fn(&RelPath) -> bool + Sync) -> Result<Vec<RelPath>> {
        let finders: Vec<Finder> = needles.iter().map(Finder::new).collect();
        let holds = |bytes: &[u8]| finders.iter().any(|finder| finder.find(bytes).is_some());
        let plain = needles.iter().all(|needle| needle.is_ascii());
        let keeps_all = self.disk.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_FROM_DISK;
        let search = |path: &RelPath| -> Result<bool> {
            self.monitor.check()?;
            if !self.overlay().changes().contains_key(path) && self.disk.files.get(path).is_none() {
                let Some(bytes) = self.searchable_bytes(path)? else { return Ok(false) };
                let found = if plain && !matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
                    holds(&bytes)
                } else {
                    Text::decode(&bytes).is_some_and(|text| holds(text.as_bytes()))
                };
                if !found && (!keeps_all || bytes.len() > MOST_KEPT_BYTES) {
                    return Ok(false);
                }
            }
            Ok(self.try_text(path)?.is_some_and(|text| holds(text.as_bytes())))
        };
        let candidates = self.files().par_iter().filter(|path| wanted(path));
        candidates.filter_map(|path| search(path).map(|found| found.then(|| path.clone())).transpose()).collect()
    }

    /// Where `span` starts in this view.
    pub fn place(&self, span: &Span) -> Place {
        let (line, column) = self.try_text(&span.path).ok().flatten().map_or((1, 1), |text| text.position(span.start));
        Place { path: span.path.clone(), line, column }
    }

    /// Where `span` starts in the tree as it is on disk, which is how users and decisions name a site.
    /// Text that only the overlay has keeps its place in this view.
    pub fn disk_place(&self, span: &Span) -> Place {
        match self.overlay().backward(&span.path, span.start) {
            Some((path, start)) if !self.overlay().is_empty() => self.on_disk().place(&Span::new(&path, start..start)),
            _ => self.place(span),
        }
    }

    /// The trimmed line that holds `span`.
    pub fn excerpt(&self, span: &Span) -> String {
        self.try_text(&span.path).ok().flatten().map(|text| text.excerpt(span.start)).unwrap_or_default()
    }

    /// The listed files' sizes and change times on disk, now.
    pub fn stamps(&self) -> Stamps {
        Stamps::take(self.root(), self.disk_listing())
    }

    fn disk_listing(&self) -> &[RelPath] {
        self.disk.listing.get_or_init(|| {
            let mut files = walk::project_files(self.root());
            files.retain(|path| self.disk.hidden.get() != Some(path));
            files
        })
    }

    fn read(&self, path: &RelPath) -> Result<Option<File>> {
        File::read(&path.under(self.root())).map_err(|cause| Error::io("read", path.as_str(), &cause))
    }

    fn is_huge(&self, path: &RelPath) -> bool {
        fs::metadata(path.under(self.root())).is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES)
    }

    fn searchable_bytes(&self, path: &RelPath) -> Result<Option<Vec<u8>>> {
        use std::io::{ErrorKind, Read};
        let read = fs::File::open(path.under(self.root())).and_then(|file| {
            let size = file.metadata()?.len();
            if size > MAX_FILE_BYTES {
                return Ok(None);
            }
            let mut bytes = Vec::with_capacity(size as usize + 1);
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map(|_| Some(bytes))
        });
        read.or_else(|cause| match cause.kind() {
            ErrorKind::NotFound => Ok(None),
            // A file that cannot be read might use the name, so passing over it could miss a site silently.
            _ => Err(Error {
                hint: "make it readable, or list it in .gitignore".into(),
                ..Error::io("read", path.as_str(), &cause)
            }),
        })
    }
}
