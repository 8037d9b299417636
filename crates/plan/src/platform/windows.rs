use std::{
    fs, io,
    os::windows::fs::symlink_file,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

pub(crate) fn permissions(metadata: &fs::Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

pub(crate) fn set_permissions(file: &fs::File, bits: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(bits & 0o222 == 0);
    file.set_permissions(permissions)
}

pub(crate) fn create_private(path: &Path) -> io::Result<fs::File> {
    fs::File::create_new(path)
}

pub(crate) fn link(target: &[u8], path: &Path) -> io::Result<()> {
    symlink_file(String::from_utf8_lossy(target).as_ref(), path)
}

pub(crate) fn changed_at(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

/// Stable Rust cannot tell one file from another here.
pub(crate) fn inode(_: &fs::Metadata) -> u64 {
    0
}
