//! Reading what tools leave on disk, where a file that is missing or odd is no error.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The lines of all files in `folder`.
pub(super) fn lines_in(folder: &Path) -> Vec<String> {
    let texts = files_in(folder).into_iter().filter_map(|file| read(&file));
    texts.flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect()
}

pub(super) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.sort();
    files
}

pub(super) fn texts(files: &[PathBuf], extension: &str) -> impl Iterator<Item = String> {
    files.iter().filter(move |file| file.extension().is_some_and(|it| it == extension)).filter_map(|file| read(file))
}

pub(super) fn read(file: &Path) -> Option<String> {
    fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
