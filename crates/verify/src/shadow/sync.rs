//! Brings the shadow to what is wanted by writing only the difference, so that bytecode and builds stay warm.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use regraft_plan::{Error, File, Monitor, RelPath, Result};
use walkdir::WalkDir;

use super::{
    Disturbance,
    layout::ShadowLayout,
    ledger::{Ledger, LedgerStamp, Records},
    survey::{SurveyEntry, SurveySource, children, identity},
};
use crate::platform;

/// `planned` holds the keys of the plan's files.
pub(super) fn sync(
    layout: &ShadowLayout,
    wanted: &BTreeMap<&Path, &SurveyEntry>,
    planned: &[&Path],
    ledger: &mut Ledger,
    monitor: &Monitor,
) -> Result<()> {
    let mut placed = Records::default();
    let mut present = HashSet::new();
    let mut stale = Vec::new();
    scan(layout, |key, stamp| {
        let entry = wanted.get(key);
        let is_right = entry.is_some_and(|entry| match stamp {
            None => matches!(entry.source, SurveySource::Folder),
            Some(stamp) => ledger.placed.identity(key, stamp) == Some(entry.identity),
        });
        if !is_right {
            stale.push(layout.home.join(key));
            return false;
        }
        present.insert(key.to_owned());
        if let (Some(stamp), Some(entry)) = (stamp, entry) {
            placed.insert(key, stamp, entry.identity);
        }
        true
    });
    for path in &stale {
        remove(path).map_err(|cause| Error::io("remove", path, &cause))?;
    }

    let missing = wanted.iter().filter(|(key, _)| !present.contains(**key));
    let (folders, files): (Vec<_>, Vec<_>) =
        missing.partition(|(_, entry)| matches!(entry.source, SurveySource::Folder));
    if files.len() > 100 {
        monitor.step(format!("Copying {} files to the shadow", files.len()));
    }
    for path in folders.iter().map(|(key, _)| layout.home.join(key)) {
        fs::create_dir_all(&path).map_err(|cause| Error::io("create", &path, &cause))?;
    }
    let write = |(key, entry): &(&&Path, &&SurveyEntry)| {
        monitor.check()?;
        let path = layout.home.join(key);
        let written = forget_cached(layout, &path).and_then(|()| place(&entry.source, &path));
        written.map_err(|cause| Error::io("write", &path, &cause))
    };
    let stamps: Vec<Option<LedgerStamp>> = files.par_iter().map(write).collect::<Result<_>>()?;
    let has_placed_others = files.iter().any(|(key, _)| planned.binary_search(key).is_err());
    for ((key, entry), stamp) in files.into_iter().zip(stamps) {
        match stamp {
            Some(stamp) => placed.insert(key, stamp, entry.identity),
            None => ledger.drifted |= entry.is_input,
        }
    }
    // A build that goes by file times must not take the output that was just copied for newer than the change.
    for key in planned.iter().filter(|_| has_placed_others) {
        let Some(entry) = wanted.get(key).filter(|entry| matches!(entry.source, SurveySource::Bytes(_))) else {
            continue;
        };
        let path = layout.home.join(key);
        if let Some(stamp) = platform::touch(&path).ok().and_then(|()| LedgerStamp::at(&path)) {
            placed.insert(key, stamp, entry.identity);
        }
    }
    ledger.placed = placed;
    Ok(())
}

pub(super) fn disturbance(layout: &ShadowLayout, ledger: &Ledger) -> Disturbance {
    let mut disturbance = Disturbance::default();
    scan(layout, |key, stamp| {
        let record = ledger.placed.get(key);
        if stamp.is_none() || stamp == record.map(|(stamp, _)| stamp) {
            return true;
        }
        let path = layout.home.join(key);
        let content = || File::read(&path).ok().flatten().map(|file| identity(&file));
        if let Some(file) = RelPath::within(&layout.root, &path) {
            if record.is_some_and(|(_, placed)| content() != Some(placed)) {
                disturbance.rewritten.insert(file.clone());
            }
            disturbance.written.insert(file);
        }
        true
    });
    disturbance
}

/// Visits all but the warm caches, with no stamp for a folder. A folder is entered if `visit` gives true.
fn scan(layout: &ShadowLayout, mut visit: impl FnMut(&Path, Option<LedgerStamp>) -> bool) {
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for (path, metadata) in children(&layout.home.join(&folder)) {
            let key = folder.join(path.file_name().unwrap_or_default());
            if !metadata.is_dir() {
                visit(&key, Some(LedgerStamp::of(&metadata)));
            } else if !layout.habitats.all(|it| it.kept_warm).any(|end| key.ends_with(end)) && visit(&key, None) {
                if metadata.permissions().readonly() {
                    let _ = platform::open_up(&path);
                }
                folders.push(key);
            }
        }
    }
}

/// Gives the new file's stamp, or nothing if its source is no longer what was surveyed.
fn place(source: &SurveySource, path: &Path) -> io::Result<Option<LedgerStamp>> {
    match source {
        SurveySource::Folder => fs::create_dir_all(path)?,
        SurveySource::Link(target) => platform::link(target, path)?,
        SurveySource::Bytes(file) => drop(file.create(path)?),
        SurveySource::Copy(from, surveyed) => {
            let copied = reflink_copy::reflink_or_copy(from, path);
            if LedgerStamp::at(from) != Some(*surveyed) || copied.is_err() && fs::File::open(from).is_err() {
                return Ok(None);
            }
            if copied?.is_none() {
                // A clone may keep the old time, and build tools redo only what is newer than their last build.
                platform::touch(path)?;
                fs::set_permissions(path, fs::metadata(from)?.permissions())?;
            }
        }
    }
    Ok(LedgerStamp::at(path))
}

fn forget_cached(layout: &ShadowLayout, source: &Path) -> io::Result<()> {
    let scratch = layout.scratch();
    layout.habitats.iter().flat_map(|habitat| (habitat.cached_from)(source, &scratch)).try_for_each(|it| remove(&it))
}

/// Removes whatever is at `path`, even folders that a test made read-only. Links are not followed.
pub fn remove(path: &Path) -> io::Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            let folders = WalkDir::new(path).into_iter().flatten().filter(|found| found.file_type().is_dir());
            folders.for_each(|folder| drop(platform::open_up(folder.path())));
            fs::remove_dir_all(path)
        }),
        _ => platform::unlink(path),
    };
    removed.or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
