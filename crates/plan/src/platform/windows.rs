use std::{
    fs, io,
    os::windows::fs::{MetadataExt, symlink_file},
    path::Path,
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

pub(crate) fn changed_at(metadata: &fs::Metadata) -> i128 {
    metadata.last_write_time().into()
}
