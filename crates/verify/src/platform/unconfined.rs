//! Systems on which a process's writes cannot be confined.

use std::{io, path::PathBuf};

pub(crate) fn can_confine() -> bool {
    false
}

pub(crate) fn confined<T>(_: &[PathBuf], _: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}
