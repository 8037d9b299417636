//! Whether a class in one of the libraries that the project imports has a member of a given name.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use rayon::prelude::*;
use regraft_model::is_test_path;
use regraft_plan::lines;
use ruff_db::{
    files::FilePath,
    vendored::{FileType, VendoredPathBuf},
};
use ruff_python_ast::PySourceType;
use ruff_python_parser::parse_unchecked_source;

use super::CensusSurvey;
use crate::{
    semantic::program::Program,
    syntax::{Module, Outline, is_name_char, word_offsets},
};

/// Modules whose objects a program meets without importing them.
const ALWAYS: &[&str] = &["builtins", "typing", "types", "collections", "_collections_abc", "io", "re"];

/// Code outside the tests cannot meet what only the tests import, unless a test runs it and shows so.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Importers {
    Source,
    All,
}

#[derive(Default)]
pub(super) struct Libraries {
    files: RefCell<HashMap<Importers, Rc<LibraryFiles>>>,
    answers: RefCell<HashMap<(Importers, String), bool>>,
}

#[derive(Default)]
struct LibraryFiles {
    standard: Vec<String>,
    installed: Vec<PathBuf>,
}

impl<'a> CensusSurvey<'_, 'a> {
    pub(super) fn library_defines(&self, site: &Module, name: &str) -> bool {
        let importers = if site.is_test() { Importers::All } else { Importers::Source };
        let Some(from) = self.family.variables.first().map(|variable| variable.module) else { return false };
        let mut answers = self.libraries.answers.borrow_mut();
        *answers.entry((importers, name.into())).or_insert_with(|| {
            let files = self.library_files(from, importers);
            let is_in = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| defines(&text, name));
            files.standard.iter().any(|text| defines(text, name)) || files.installed.par_iter().any(is_in)
        })
    }

    /// Whether an installed library that the project imports has the word `name` after a line's start that `is_read`.
    pub(super) fn library_spells(&self, from: &Module, name: &str, is_read: impl Fn(&str) -> bool + Sync) -> bool {
        let reads = |text: String| word_offsets(&text, name).any(|at| is_read(lines::before(&text, at)));
        let is_in = |path: &PathBuf| fs::read_to_string(path).is_ok_and(reads);
        self.library_files(from, Importers::Source).installed.par_iter().any(is_in)
    }

    fn library_files(&self, from: &Module, importers: Importers) -> Rc<LibraryFiles> {
        let mut known = self.libraries.files.borrow_mut();
        known.entry(importers).or_insert_with(|| Rc::new(LibraryFiles::imported(self.program, from, importers))).clone()
    }
}

impl LibraryFiles {
    fn imported(program: &Program, from: &Module, importers: Importers) -> Self {
        let sources =
            program.sources().par_iter().filter(|(path, _)| importers == Importers::All || !is_test_path(path));
        let mut names: BTreeSet<&str> = sources.flat_map_iter(|(_, text)| imported_packages(text)).collect();
        names.extend(ALWAYS);
        // Many packages keep their classes in a private twin, as `io` does in `_io`.
        let names = names.into_iter().flat_map(|name| [name.to_owned(), format!("_{name}")]);
        let mut files = Self::default();
        for file in names.filter_map(|name| program.import_files(from, 0, &name)).flatten() {
            match file.path(program.db) {
                _ if ty_python_core::Db::should_check_file(program.db, file) => {}
                FilePath::Vendored(path) if file.is_package(program.db) => {
                    files.add_standard(path.parent().unwrap_or(path).to_path_buf())
                }
                FilePath::Vendored(path) => files.standard.extend(ty_vendored::file_system().read_to_string(path).ok()),
                FilePath::System(path) if file.is_package(program.db) => {
                    files.add_installed(path.parent().unwrap_or(path).as_std_path())
                }
                FilePath::System(path) => files.installed.push(path.as_std_path().into()),
                FilePath::SystemVirtual(_) => {}
            }
        }
        files
    }

    fn add_standard(&mut self, folder: VendoredPathBuf) {
        for entry in ty_vendored::file_system().read_directory(folder) {
            match entry.file_type() {
                FileType::Directory => self.add_standard(entry.into_path()),
                FileType::File => self.standard.extend(ty_vendored::file_system().read_to_string(entry.path()).ok()),
            }
        }
    }

    fn add_installed(&mut self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !path.ends_with("tests") && !path.ends_with("__pycache__") {
                    self.add_installed(&path);
                }
            } else if path.extension().is_some_and(|extension| extension == "py" || extension == "pyi") {
                self.installed.push(path);
            }
        }
    }
}

/// Read from the lines alone, as parsing every file would cost more than the census.
fn imported_packages(text: &str) -> impl Iterator<Item = &str> {
    let lines = word_offsets(text, "import").map(|at| {
        let start = lines::start(text, at);
        text[start..].lines().next().unwrap_or_default().trim_start()
    });
    let lists = lines.filter_map(|line| {
        line.strip_prefix("import ").or_else(|| line.strip_prefix("from ")?.split_whitespace().next())
    });
    let names =
        lists.flat_map(|list| list.split(',')).filter_map(|name| name.trim().split(|c| !is_name_char(c)).next());
    names.filter(|name| !name.is_empty())
}

fn defines(text: &str, name: &str) -> bool {
    let looks_bound = |at: usize| {
        text[..at].ends_with("def ") || text[at + name.len()..].trim_start_matches(' ').starts_with([':', '=', ','])
    };
    word_offsets(text, name).any(looks_bound) && {
        let outline = Outline::of(parse_unchecked_source(text, PySourceType::Python).syntax());
        outline.scopes().any(|(id, scope)| scope.kind.is_class() && outline.binds(id, name))
    }
}
