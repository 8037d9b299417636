use std::{fs, io, path::Path};

/// NTFS journals its folders, and they cannot be opened for a sync.
pub(crate) fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn keep_owner(_file: &fs::File, _model: &Path) {}

pub(crate) fn make_private(_file: &fs::File) -> io::Result<()> {
    Ok(())
}
