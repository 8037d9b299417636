use std::{
    ffi::OsStr,
    fs, io,
    os::unix::{
        ffi::OsStrExt,
        fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink},
    },
    path::Path,
    time::Duration,
};

pub(crate) fn permissions(metadata: &fs::Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub(crate) fn set_permissions(file: &fs::File, bits: u32) -> io::Result<()> {
    file.set_permissions(fs::Permissions::from_mode(bits))
}

pub(crate) fn create_private(path: &Path) -> io::Result<fs::File> {
    fs::File::options().write(true).create_new(true).mode(0o600).open(path)
}

pub(crate) fn link(target: &[u8], path: &Path) -> io::Result<()> {
    symlink(OsStr::from_bytes(target), path)
}

/// The status-change time, which moves even when a tool puts the modification time back.
pub(crate) fn changed_at(metadata: &fs::Metadata) -> Duration {
    Duration::new(metadata.ctime().try_into().unwrap_or(0), metadata.ctime_nsec().try_into().unwrap_or(0))
}

pub(crate) fn inode(metadata: &fs::Metadata) -> u64 {
    metadata.ino()
}
