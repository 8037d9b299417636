use std::{
    fs, io,
    os::unix::fs::{MetadataExt, fchown},
    path::Path,
};

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    match fs::File::open(folder)?.sync_all() {
        // Some network and FUSE file systems cannot sync a folder at all.
        Err(cause) if matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        result => result,
    }
}

/// Gives `file` the owner of `model` where that is allowed, so that root does not take over a user's files.
pub(crate) fn keep_owner(file: &fs::File, model: &Path) {
    let (Ok(old), Ok(new)) = (fs::symlink_metadata(model), file.metadata()) else { return };
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
        // A change of owner clears the set-id bits.
        _ = file.set_permissions(new.permissions());
    }
}

/// The journal holds the content of files that others may not be allowed to read.
pub(crate) fn make_private(file: &fs::File) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
}
