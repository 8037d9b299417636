//! The text of all the project's Python files, and what is worked out from it once for all threads.
//!
//! A rename asks which files spell a handful of words, and a search of the text answers that soonest. Work on every
//! file asks it of thousands of words, so after some searches all words are indexed.

use std::sync::{
    Arc, OnceLock, PoisonError, RwLock,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use regraft_plan::{RelPath, Snapshot, Text};
use ruff_db::files::File;
use ruff_text_size::TextRange;
use rustc_hash::FxHashMap;

use super::{member_index::PythonMemberIndex, project::is_python};
use crate::syntax::{is_name_char, word_offsets};

/// About as many searches as take the time of indexing.
const SEARCHES_BEFORE_INDEX: usize = 100;

/// A class, by its file and the token of its name.
pub(crate) type ClassKey = (File, TextRange);

/// It belongs to one snapshot, which every call must be given.
#[derive(Default)]
pub(crate) struct Corpus {
    sources: OnceLock<Vec<(RelPath, Arc<Text>)>>,
    members: OnceLock<PythonMemberIndex>,
    searches: AtomicUsize,
    /// For each word, the positions among the sources of the files that spell it.
    words: OnceLock<FxHashMap<Box<str>, Vec<usize>>>,
    subclasses: RwLock<FxHashMap<ClassKey, Arc<[ClassKey]>>>,
}

impl Corpus {
    /// The census has already failed on any file that cannot be read.
    pub fn sources(&self, snapshot: &Snapshot) -> &[(RelPath, Arc<Text>)] {
        let read = |path: &RelPath| Some((path.clone(), snapshot.try_text(path).ok()??));
        in_parallel_once(&self.sources, || {
            snapshot.files().par_iter().filter(|it| is_python(it)).filter_map(read).collect()
        })
        .as_slice()
    }

    pub fn members(&self, snapshot: &Snapshot) -> &PythonMemberIndex {
        in_parallel_once(&self.members, || PythonMemberIndex::of(self.sources(snapshot)))
    }

    /// The files that have one of `phrases`, with no other part of a name beside it.
    pub fn paths_spelling(&self, snapshot: &Snapshot, phrases: &[&str]) -> Vec<RelPath> {
        let sources = self.sources(snapshot);
        let spells = |at: &usize, phrase: &str| word_offsets(&sources[*at].1, phrase).next().is_some();
        let mut found: Vec<usize> = Vec::new();
        if self.searches.fetch_add(phrases.len(), Ordering::Relaxed) + phrases.len() <= SEARCHES_BEFORE_INDEX {
            found.par_extend((0..sources.len()).into_par_iter().filter(|at| phrases.iter().any(|it| spells(at, it))));
        } else {
            let index = self.words.get_or_init(|| index_words(sources));
            for phrase in phrases {
                let word = words(phrase).last().unwrap_or_default();
                found.extend(index.get(word).into_iter().flatten().filter(|at| word == *phrase || spells(at, phrase)));
            }
            found.sort_unstable();
            found.dedup();
        }
        found.into_iter().map(|at| sources[at].0.clone()).collect()
    }

    pub fn subclasses(&self, class: ClassKey, find: impl FnOnce() -> Arc<[ClassKey]>) -> Arc<[ClassKey]> {
        let known = self.subclasses.read().unwrap_or_else(PoisonError::into_inner).get(&class).cloned();
        known.unwrap_or_else(|| {
            let found = find();
            self.subclasses.write().unwrap_or_else(PoisonError::into_inner).entry(class).or_insert(found).clone()
        })
    }
}

/// Makes the value outside the cell: a thread that waits for parallel work may take up a job that asks for it too.
fn in_parallel_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c)).filter(|word| !word.is_empty())
}

fn index_words(sources: &[(RelPath, Arc<Text>)]) -> FxHashMap<Box<str>, Vec<usize>> {
    let mut index: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, (_, text)) in sources.iter().enumerate() {
        for word in words(text) {
            let files = index.entry(word).or_default();
            if files.last() != Some(&at) {
                files.push(at);
            }
        }
    }
    index.into_iter().map(|(word, files)| (word.into(), files)).collect()
}
