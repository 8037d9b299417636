//! The project as it is on disk: listed once, with each file read once.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::SystemTime,
};

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::{
    Error, File, MAX_FILE_BYTES, Memory, Monitor, PathSet, RealPath, RelPath, Result, content::Content,
    encoding::searchable, file, listing::Listing, memo::Memo, platform::Folder,
};

/// A recipe or a long list of targets searches again and again, so past this many searches small files stay in memory.
const SEARCHES_FROM_DISK: usize = 6;
const MOST_KEPT_BYTES: usize = 256 << 10;

/// What a [`Snapshot`](crate::Snapshot) is made from.
pub struct Disk {
    pub(crate) root: PathBuf,
    pub(crate) folder: Folder,
    pub(crate) excluded: PathSet,
    hidden: Option<RelPath>,
    memory: Option<Memory>,
    listing: OnceLock<Arc<Listing>>,
    contents: Memo<RelPath, Option<Arc<Content>>>,
    searches: AtomicUsize,
    /// The files that hold each needle which all files were searched for.
    holders: Memo<String, Arc<[RelPath]>>,
    /// The files that a search or a reader passed over for their size.
    too_large: Memo<RelPath, ()>,
}

impl Disk {
    /// `exclude` holds globs of files that are read like any other but never edited.
    pub fn open(root: &Path, exclude: &[String]) -> Result<Self> {
        Ok(Self {
            root: root.real().map_err(|cause| Error::io("open", root, &cause))?,
            folder: Folder::open(root).map_err(|cause| Error::io("open", root, &cause))?,
            excluded: PathSet::new(exclude).map_err(|error| error.during("`exclude` in the configuration"))?,
            hidden: None,
            memory: None,
            listing: OnceLock::new(),
            contents: Memo::default(),
            searches: AtomicUsize::new(0),
            holders: Memo::default(),
            too_large: Memo::default(),
        })
    }

    /// Leaves one file out of the listing, as if it were ignored.
    pub fn hiding(self, hidden: Option<RelPath>) -> Self {
        Self { hidden, ..self }
    }

    /// Takes what has not changed from `memory`, and leaves there what it reads.
    pub fn remembering(self, memory: Option<Memory>) -> Self {
        Self { memory, ..self }
    }

    pub(crate) fn files(&self) -> &[RelPath] {
        &self.listing().files
    }

    pub(crate) fn listing(&self) -> &Listing {
        if let Some(known) = self.listing.get() {
            return known;
        }
        // Not inside the lock: a thread that waits for parallel work takes up other jobs, which may come here too.
        let mut listing = match &self.memory {
            Some(memory) => memory.listing(&self.root, &self.folder),
            None => Arc::new(Listing::of(&self.root)),
        };
        if let Some(hidden) = &self.hidden {
            Arc::make_mut(&mut listing).files.retain(|path| path != hidden);
        }
        self.listing.get_or_init(|| listing)
    }

    /// Whether `path` was passed over for its size.
    pub(crate) fn is_too_large(&self, path: &RelPath) -> bool {
        self.too_large.get(path).is_some()
    }

    /// All such files so far. After a search of all files, that is every listed one.
    pub(crate) fn too_large(&self) -> Vec<RelPath> {
        self.too_large.keys()
    }

    /// The file or link at `path`, listed or not, as it was when it was first asked for.
    pub(crate) fn content(&self, path: &RelPath) -> Result<Option<Arc<Content>>> {
        self.content_up_to(path, u64::MAX)
    }

    /// The same, but `None` for a file of over `most_bytes`, which is then not read.
    pub(crate) fn content_up_to(&self, path: &RelPath, most_bytes: u64) -> Result<Option<Arc<Content>>> {
        let content = match self.contents.get(path) {
            Some(known) => known,
            None => match self.read(path, most_bytes).map_err(|cause| Error::io("read", path.as_str(), &cause))? {
                Reading::TooLarge => None,
                Reading::Done(content) => self.contents.settle(path.clone(), content),
            },
        };
        if content.as_ref().is_some_and(|content| content.file.bytes.len() as u64 > most_bytes) {
            self.too_large.settle(path.clone(), ());
            return Ok(None);
        }
        Ok(content)
    }

    /// Searches all files for `needles` in one pass, and keeps the answers.
    pub(crate) fn look_ahead<const N: usize>(&self, needles: [&str; N], monitor: &Monitor) -> Result<()> {
        if needles.iter().all(|needle| self.holders.get(*needle).is_some()) {
            return Ok(());
        }
        let finders = needles.map(Finder::new);
        let held =
            |text: &[u8]| Some(finders.each_ref().map(|it| it.find(text).is_some())).filter(|it| it.contains(&true));
        let found = self.search(&needles, |_| true, held, monitor)?;
        for (index, needle) in needles.into_iter().enumerate() {
            let holders = found.iter().filter(|(_, held)| held[index]).map(|(path, _)| path.clone());
            self.holders.settle(needle.into(), holders.collect());
        }
        Ok(())
    }

    /// The listed files, binary ones too, that pass `wanted` and hold one of `needles`. One may be given twice.
    pub(crate) fn holders(
        &self,
        needles: &[&str],
        wanted: impl Fn(&RelPath) -> bool + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<RelPath>> {
        if let Some(known) = needles.iter().map(|needle| self.holders.get(*needle)).collect::<Option<Vec<_>>>() {
            return Ok(known.iter().flat_map(|paths| paths.iter()).filter(|path| wanted(path)).cloned().collect());
        }
        let finders: Vec<Finder> = needles.iter().map(Finder::new).collect();
        let held = |text: &[u8]| finders.iter().find_map(|finder| finder.find(text));
        Ok(self.search(needles, wanted, held, monitor)?.into_iter().map(|(path, _)| path).collect())
    }

    /// What `find` sees in each wanted file, which it is given in a form that spells `needles` as UTF-8 does.
    fn search<T: Send>(
        &self,
        needles: &[&str],
        wanted: impl Fn(&RelPath) -> bool + Sync,
        find: impl Fn(&[u8]) -> Option<T> + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<(RelPath, T)>> {
        let are_ascii = needles.iter().all(|needle| needle.is_ascii());
        let find = |bytes: &[u8]| match bytes {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => find(&searchable(bytes)),
            _ if are_ascii => find(bytes),
            _ => find(&searchable(bytes)),
        };
        let keeps = self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_FROM_DISK;
        let search = |buffer: &mut Vec<u8>, path: &RelPath| -> Result<Option<(RelPath, T)>> {
            monitor.check()?;
            // A file that cannot be read might use the name, so passing over it could miss a site silently.
            let found = self.peek(path, buffer, keeps, find).map_err(|cause| Error {
                hint: "make it readable, or list it in .gitignore".into(),
                ..Error::io("read", path.as_str(), &cause)
            })?;
            Ok(found.map(|found| (path.clone(), found)))
        };
        let files = self.files().par_iter().filter(|path| wanted(path));
        files.map_init(Vec::new, search).filter_map(Result::transpose).collect()
    }

    /// Shows `look` the bytes of a listed file. Most files of a search are needed no further, so they share `buffer`.
    fn peek<T>(
        &self,
        path: &RelPath,
        buffer: &mut Vec<u8>,
        keeps: bool,
        look: impl Fn(&[u8]) -> Option<T>,
    ) -> io::Result<Option<T>> {
        if let Some(known) = self.contents.get(path) {
            return Ok(known.and_then(|content| look(&content.file.bytes)));
        }
        if !keeps && self.memory.is_none() {
            return Ok(self.read_into(buffer, path)?.and_then(look));
        }
        let Reading::Done(Some(content)) = self.read(path, MAX_FILE_BYTES)? else { return Ok(None) };
        let found = look(&content.file.bytes);
        if found.is_some() || keeps && content.file.bytes.len() <= MOST_KEPT_BYTES {
            self.contents.settle(path.clone(), Some(content));
        }
        Ok(found)
    }

    fn read(&self, path: &RelPath, most_bytes: u64) -> io::Result<Reading> {
        let began = SystemTime::now();
        let stamped = self.memory.as_ref().and_then(|memory| Some((memory, self.folder.stamp(path.as_str())?)));
        if let Some(content) = stamped.and_then(|(memory, stamp)| memory.recall(path, stamp)) {
            return Ok(Reading::Done(Some(content)));
        }
        let place = path.under(&self.root);
        let content = match file::metadata(&place)? {
            Some(metadata) if metadata.len() > most_bytes => {
                self.too_large.settle(path.clone(), ());
                return Ok(Reading::TooLarge);
            }
            Some(metadata) => File::read_as(&place, &metadata)?.map(Content::new),
            None => None,
        };
        // The stamp is not a link's own.
        let is_small_file = |file: &File| !file.mode.is_link() && file.bytes.len() as u64 <= MAX_FILE_BYTES;
        if let (Some((memory, stamp)), Some(content)) = (stamped, &content)
            && stamp.had_settled_by(began)
            && is_small_file(&content.file)
        {
            memory.keep(path, stamp, content);
        }
        Ok(Reading::Done(content))
    }

    /// `None` if the file is gone, or over [`MAX_FILE_BYTES`].
    fn read_into<'b>(&self, buffer: &'b mut Vec<u8>, path: &RelPath) -> io::Result<Option<&'b [u8]>> {
        const FIRST_BYTES: usize = 256 << 10;
        let mut file = match fs::File::open(path.under(&self.root)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        // Asking for the size is one more call to the system, so only a file that fills the buffer is asked.
        buffer.resize(FIRST_BYTES, 0);
        let mut filled = 0;
        while filled < FIRST_BYTES {
            match file.read(&mut buffer[filled..]) {
                Ok(0) => return Ok(Some(&buffer[..filled])),
                Ok(count) => filled += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        if file.metadata()?.len() > MAX_FILE_BYTES {
            self.too_large.settle(path.clone(), ());
            return Ok(None);
        }
        file.take(MAX_FILE_BYTES).read_to_end(buffer)?;
        Ok(Some(buffer))
    }
}

enum Reading {
    Done(Option<Arc<Content>>),
    TooLarge,
}
