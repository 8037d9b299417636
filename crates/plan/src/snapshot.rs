//! A read-only view of the project, optionally with a plan laid over it.

use std::{
    fs,
    path::{Path, PathBuf},
    slice,
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::{
    Change, Disk, Error, File, Hash, Monitor, Place, Plan, RealPath, RelPath, Result, Span, Stamps, Text, UnreadCause,
    Unsaved, content::Content, memo::Memo, path::outside_root, walk,
};

/// Larger files are data: they are not searched, parsed or edited as text.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Cheap to clone. A file is read once, so it looks the same for as long as the snapshot lives.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) disk: Arc<Disk>,
    /// An editor's unsaved text. It stands in for the disk, below every plan.
    unsaved: Arc<Overlay>,
    /// That text with the plans over it.
    overlay: Arc<Overlay>,
    monitor: Monitor,
    pub(crate) is_code: Arc<dyn Fn(&RelPath) -> bool + Send + Sync>,
}

#[derive(Default)]
struct Overlay {
    plan: Plan,
    listing: OnceLock<Vec<RelPath>>,
    contents: Memo<RelPath, Arc<Content>>,
}

impl From<Disk> for Snapshot {
    fn from(disk: Disk) -> Self {
        Self {
            disk: Arc::new(disk),
            unsaved: Arc::default(),
            overlay: Arc::default(),
            monitor: Monitor::default(),
            is_code: Arc::new(|_| false),
        }
    }
}

impl Snapshot {
    /// The same as [`Disk::open`].
    pub fn open(root: &Path, exclude: &[String]) -> Result<Self> {
        Disk::open(root, exclude).map(Self::from)
    }

    pub fn monitored(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Says which files will be parsed, so that one which nests too deep counts as no text.
    pub fn with_code(self, is_code: impl Fn(&RelPath) -> bool + Send + Sync + 'static) -> Self {
        Self { is_code: Arc::new(is_code), ..self }
    }

    /// The tree as an editor has it. Places, and the side before a plan, then refer to that text.
    pub fn with_unsaved(self, unsaved: &Unsaved) -> Result<Self> {
        let overlay = Arc::new(Overlay { plan: unsaved.overlay(&self)?, ..Overlay::default() });
        Ok(Self { unsaved: overlay.clone(), overlay, ..self })
    }

    /// This view as it would be after `plan`, which was made from it.
    pub fn with(&self, plan: &Plan) -> Self {
        let mut plan = self.overlay.plan.effect().then(plan.effect());
        // A file that the plans bring back to its unsaved text still differs from the disk.
        for (path, change) in self.unsaved().changes() {
            plan.changes.entry(path.clone()).or_insert_with(|| change.clone());
        }
        Self { overlay: Arc::new(Overlay { plan, ..Overlay::default() }), ..self.clone() }
    }

    /// This view with no plan laid over it. Unsaved text stays.
    pub fn on_disk(&self) -> Self {
        Self { overlay: self.unsaved.clone(), ..self.clone() }
    }

    /// The files as another program finds them, without a plan or unsaved text.
    pub fn saved(&self) -> Self {
        Self { unsaved: Arc::default(), overlay: Arc::default(), ..self.clone() }
    }

    /// The part of [`Snapshot::overlay`] that no plan made.
    pub fn unsaved(&self) -> &Plan {
        &self.unsaved.plan
    }

    /// Whether a plan changes anything in this view.
    pub fn has_plan(&self) -> bool {
        self.overlay().changes() != self.unsaved().changes()
    }

    /// How this view differs from the disk. An engine that reads the disk itself must be told these changes.
    pub fn overlay(&self) -> &Plan {
        &self.overlay.plan
    }

    /// Whether both were derived from one [`Disk`]. If not, files on disk may have changed between them.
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

    /// The project's regular files, sorted: all but ignored files, environments, tool folders and other repositories.
    pub fn files(&self) -> &[RelPath] {
        let on_disk = self.disk.files();
        if self.overlay().is_empty() {
            return on_disk;
        }
        self.overlay.listing.get_or_init(|| {
            let changes = self.overlay().changes();
            let is_listed = |change: &Change| change.after.as_ref().is_some_and(|file| !file.mode.is_link());
            let (mut files, mut rest) = (Vec::with_capacity(on_disk.len()), on_disk);
            for (path, change) in changes {
                let (before, from) = rest.split_at(rest.partition_point(|other| other < path));
                files.extend_from_slice(before);
                files.extend(is_listed(change).then(|| path.clone()));
                rest = from.strip_prefix(slice::from_ref(path)).unwrap_or(from);
            }
            files.extend_from_slice(rest);
            files
        })
    }

    /// The project's symbolic links, to files and to folders, sorted.
    pub fn links(&self) -> Vec<RelPath> {
        let changes = self.overlay().changes();
        let kept = self.disk.listing().links.iter().filter(|path| !changes.contains_key(*path));
        let written = changes.iter().filter(|(_, it)| it.after.as_ref().is_some_and(|file| file.mode.is_link()));
        let mut links: Vec<RelPath> = kept.chain(written.map(|(path, _)| path)).cloned().collect();
        links.sort_unstable();
        links
    }

    /// The files that git tracks and that a sparse checkout keeps off the disk.
    pub fn outside_checkout(&self) -> &[RelPath] {
        &self.disk.listing().outside_checkout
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
        let mut below = self.overlay().changes_under(path);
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
                    .find_map(|folder| Some(folder.real().ok()?.join(absolute.strip_prefix(folder).ok()?)));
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
        let real = existing.under(self.root()).real().ok().and_then(|real| RelPath::within(self.root(), &real));
        real.ok_or_else(|| outside_root(path.as_str()))?.join(path.below(&existing).unwrap_or(""))
    }

    /// The file or link at `path`, listed or not.
    pub fn file(&self, path: &RelPath) -> Result<Option<File>> {
        match self.overlay().changes().get(path) {
            Some(change) => Ok(change.after.clone()),
            None => Ok(self.disk.content(path)?.map(|content| content.file.clone())),
        }
    }

    /// The text at `path`, or `None` if it is missing or has an [`UnreadCause`]. A link is followed.
    pub fn try_text(&self, path: &RelPath) -> Result<Option<Arc<Text>>> {
        Ok(self.reading(path)?.and_then(Result::ok))
    }

    pub fn text(&self, path: &RelPath) -> Result<Arc<Text>> {
        match self.reading(path)? {
            Some(reading) => reading.map_err(|obstacle| obstacle.error(path)),
            None => {
                let message = format!("there is no file {path}");
                Err(Error::invalid("no-such-file", message, "give paths from the project root"))
            }
        }
    }

    /// The text at `path`, or why the file there gives none.
    pub(crate) fn reading(&self, path: &RelPath) -> Result<Option<Result<Arc<Text>, UnreadCause>>> {
        let content = match self.overlay().changes().get(path) {
            Some(change) => change.after.as_ref().map(|file| {
                let known = self.overlay.contents.get(path);
                known.unwrap_or_else(|| self.overlay.contents.settle(path.clone(), Content::new(file.clone())))
            }),
            None => self.disk.content_up_to(path, MAX_FILE_BYTES)?,
        };
        match content {
            Some(link) if link.file.mode.is_link() => match self.resolve(path) {
                Ok(real) if real != *path => self.reading(&real),
                _ => Ok(self.is_file(path).then_some(Err(UnreadCause::Linked))),
            },
            Some(content) => Ok(Some(content.text(|| (self.is_code)(path)))),
            None if self.overlay().changes().contains_key(path) => Ok(None),
            None => Ok(self.disk.is_too_large(path).then_some(Err(UnreadCause::TooLarge))),
        }
    }

    /// Searches every file for all of `needles` at once, so that later searches for any of them read nothing.
    pub fn look_ahead<const N: usize>(&self, needles: [&str; N]) -> Result<()> {
        self.disk.look_ahead(needles, &self.monitor)
    }

    /// The listed text files that hold `needle`, in order.
    pub fn containing(&self, needle: &str) -> Result<Vec<RelPath>> {
        self.containing_any(&[needle], |_| true)
    }

    /// The listed text files that pass `wanted` and hold one of `needles`, in order.
    pub fn containing_any(&self, needles: &[&str], wanted: impl Fn(&RelPath) -> bool + Sync) -> Result<Vec<RelPath>> {
        let changes = self.overlay().changes();
        let mut paths =
            self.disk.holders(needles, |path| !changes.contains_key(path) && wanted(path), &self.monitor)?;
        paths.extend(changes.keys().filter(|path| self.lists(path) && wanted(path)).cloned());
        paths.sort();
        paths.dedup();
        let finders: Vec<Finder> = needles.iter().map(Finder::new).collect();
        let holds = |text: Arc<Text>| finders.iter().any(|finder| finder.find(text.as_bytes()).is_some());
        let confirm = |path: RelPath| Ok(self.try_text(&path)?.is_some_and(holds).then_some(path));
        paths.into_par_iter().map(confirm).filter_map(Result::transpose).collect()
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

    /// Differs once a listed file, the overlay or one of `others` has changed. `None` if a file changed so lately that
    /// another save might not show.
    pub fn stamp_of_all(&self, others: &[PathBuf]) -> Option<Hash> {
        let now = SystemTime::now();
        let paths =
            self.files().par_iter().map(|path| Path::new(path.as_str())).chain(others.par_iter().map(|it| &**it));
        let row = |path: &Path| match self.disk.folder.stamp(path) {
            Some(stamp) if !stamp.had_settled_by(now) => None,
            stamp => Some(format!("{path:?} {stamp:?}")),
        };
        let mut rows = paths.map(row).collect::<Option<Vec<String>>>()?;
        rows.push(self.overlay().fingerprint().to_string());
        Some(Hash::of_parts(rows))
    }

    /// The listed files' sizes and change times on disk, now.
    pub fn stamps(&self) -> Stamps {
        Stamps::take(&self.disk.folder, self.disk.files())
    }
}
