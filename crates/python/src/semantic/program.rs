//! One visit to the project as a snapshot shows it: its modules, their names and ty's view of them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;
use regraft_model::effects::CallEffects;
use regraft_plan::{Error, Hash, RelPath, Result, Snapshot, Span, Text};
use ruff_db::{
    files::{File, system_path_to_file},
    parsed::parsed_module,
    source::source_text,
};
use ruff_text_size::TextRange;
use ty_module_resolver::{ImportingFile, ModuleName, resolve_module, resolve_real_module};
use ty_python_core::{ProgramFile, semantic_index};
use ty_python_semantic::{Db, SemanticModel};

use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Ancestry, Class, FunctionUses, Namespace, Values},
        frameworks::{ClassRelation, ModelRelation},
        member_index::PythonMemberIndex,
        project::{PythonLayout, is_python},
        ty::Database,
    },
    syntax::{EXCERPT_SUFFIX, Module, Outline},
};

pub(super) const FILES_PER_BATCH: usize = 64;

pub(crate) struct Program<'a> {
    pub db: &'a Database,
    pub snapshot: &'a Snapshot,
    modules: RefCell<HashMap<File, &'a Module>>,
    pub memo: PythonMemo<'a>,
}

/// What one visit has worked out beyond what ty keeps.
#[derive(Default)]
pub(crate) struct PythonMemo<'a> {
    pub values: RefCell<HashMap<(File, TextRange), Values<'a>>>,
    pub ancestries: RefCell<HashMap<Class<'a>, Rc<Ancestry<'a>>>>,
    pub subclasses: RefCell<HashMap<Class<'a>, Rc<[Class<'a>]>>>,
    pub uses: RefCell<HashMap<(File, TextRange), Rc<FunctionUses<'a>>>>,
    pub base_facts: RefCell<HashMap<Class<'a>, Rc<[Fact]>>>,
    pub models: RefCell<HashMap<Class<'a>, Option<Class<'a>>>>,
    pub named_models: RefCell<HashMap<(File, String), Option<Class<'a>>>>,
    pub relations: RefCell<HashMap<Class<'a>, Rc<[ModelRelation<'a>]>>>,
    pub carried: RefCell<HashMap<(File, TextRange), Option<ClassRelation<'a>>>>,
    pub has_models: OnceCell<bool>,
    /// The classes that are asked for their subclasses, and where.
    pub listed_bases: OnceCell<Vec<(Class<'a>, Span)>>,
    pub calls: CallEffects<(File, TextRange, Stance)>,
    /// For work on every file, where a search of the project for each parameter would be most of the time.
    pub keeps_to_near_callers: Cell<bool>,
    /// How many expressions are being followed at once.
    pub depth: Cell<usize>,
    module_names: RefCell<HashMap<RelPath, Vec<String>>>,
    imports: RefCell<HashMap<(File, u32, String), Option<Namespace<'a>>>>,
}

/// The circumstances in which the effects of some code are summed up.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stance {
    /// The module that is loading. What it does to its own names and objects is not shared.
    pub loading: Option<File>,
    /// Nothing else has the function's first argument yet, as in a constructor or a decorator.
    pub first_is_new: bool,
    /// The question is only whether the code can be left out.
    pub discards: bool,
    /// The question is only what the code changes or raises, so no types are asked for to tell what it reads or makes.
    pub seeks_acts: bool,
    /// Only what plainly happens counts.
    pub skips_unknown: bool,
}

/// Whether a file belongs to the project is an argument, because salsa cannot see a change of the ignore rules.
#[salsa::tracked(returns(ref), no_eq)]
fn load<'db>(db: &'db dyn Db, file: ProgramFile<'db>, path: Option<RelPath>) -> Module {
    let parsed = parsed_module(db, file.python_file(db)).load(db);
    let (file, outline) = (file.file(db), Outline::of(parsed.syntax()));
    let (location, source) = (file.path(db).to_string(), source_text(db, file));
    Module { file, location, path, source, parsed, outline, syntax_errors: OnceLock::new() }
}

impl<'a> Program<'a> {
    pub fn new(db: &'a Database, snapshot: &'a Snapshot) -> Self {
        Self { db, snapshot, modules: RefCell::default(), memo: PythonMemo::default() }
    }

    pub fn layout(&self) -> &'a PythonLayout {
        self.db.layout()
    }

    /// The parsed file at `path`. It stays in memory, so ask only for files that matter.
    pub fn module(&self, path: &RelPath) -> Result<&'a Module> {
        Ok(self.module_of(self.file(path)?))
    }

    fn file(&self, path: &RelPath) -> Result<File> {
        self.snapshot.text(path)?;
        let file = system_path_to_file(self.db, self.db.system_path(path));
        file.map_err(|_| Error::bug(format!("the Python engine cannot see {path}")))
    }

    /// The modules of many files, parsed on all cores.
    pub fn modules(&self, paths: &[RelPath]) -> Result<Vec<&'a Module>> {
        self.in_parallel(paths, |program, path| program.module(path).map(drop))?;
        paths.iter().map(|path| self.module(path)).collect()
    }

    /// Has ty index these files on all cores, ahead of inference in them.
    pub fn index(&self, paths: &[RelPath]) -> Result<()> {
        let index = |program: &Program, path: &RelPath| {
            semantic_index(program.db, program.db.program_file(program.module(path)?.file));
            Ok(())
        };
        self.in_parallel(paths, index).map(drop)
    }

    /// The text of all the project's Python files, for questions that search it again and again.
    pub fn sources(&self) -> &'a [(RelPath, Arc<Text>)] {
        self.db.corpus.sources(self.snapshot)
    }

    pub fn member_index(&self) -> &'a PythonMemberIndex {
        self.db.corpus.members(self.snapshot)
    }

    /// The project's Python files that have one of `words` as a whole word.
    pub fn paths_spelling(&self, words: &[&str]) -> Vec<RelPath> {
        self.db.corpus.paths_spelling(self.snapshot, words)
    }

    pub fn spelling_any(&self, words: &[&str]) -> Vec<&'a Module> {
        self.paths_spelling(words).iter().filter_map(|path| self.module(path).ok()).collect()
    }

    /// `code` as a module of the project that lies beside `path`.
    pub fn excerpt(&self, path: &RelPath, code: String) -> Option<&'a Module> {
        let name = format!("_{}{EXCERPT_SUFFIX}", Hash::of(&code).short(24));
        let location = self.db.system_path(&path.parent()).join(name);
        self.db.add_excerpt(&location, code);
        system_path_to_file(self.db, &location).ok().map(|file| self.module_of(file))
    }

    /// Runs `work` with the whole budget of steps, for an answer that will be remembered.
    pub fn afresh<T>(&self, work: impl FnOnce() -> T) -> T {
        let depth = self.memo.depth.replace(0);
        let result = work();
        self.memo.depth.set(depth);
        result
    }

    /// Maps `items` in order, giving each thread a program of its own over the same database.
    pub fn in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Program, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let snapshot = self.snapshot;
        let each = |db: &mut Database, item: &I| {
            snapshot.monitor().check()?;
            work(&Program::new(db, snapshot), item)
        };
        items.par_iter().map_with(self.db.clone(), each).collect()
    }

    /// The same for work on every file. Neighbours ask about the same classes and functions, so they share a program.
    pub fn in_batches<T: Send>(
        &self,
        paths: &[RelPath],
        work: impl Fn(&Program, &RelPath) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let batches: Vec<&[RelPath]> = paths.chunks(FILES_PER_BATCH).collect();
        let done = self.in_parallel(&batches, |program, batch| {
            program.memo.keeps_to_near_callers.set(true);
            let each = |path| program.snapshot.monitor().check().and_then(|()| work(program, path));
            batch.iter().map(each).collect::<Result<Vec<T>>>()
        })?;
        Ok(done.into_iter().flatten().collect())
    }

    /// A file that is reached through a link is the module of the file that it points to.
    pub fn module_of(&self, file: File) -> &'a Module {
        if let Some(module) = self.modules.borrow().get(&file) {
            return module;
        }
        let location = file.path(self.db).as_system_path();
        let path = location.and_then(|path| RelPath::within(self.snapshot.root(), path.as_std_path()));
        let module = match path {
            Some(path) if self.snapshot.lists(&path) => load(self.db, self.db.program_file(file), Some(path)),
            path => {
                let real = path.and_then(|path| self.snapshot.resolve(&path).ok());
                let linked = real.filter(|real| self.snapshot.lists(real)).and_then(|real| self.module(&real).ok());
                linked.unwrap_or_else(|| load(self.db, self.db.program_file(file), None))
            }
        };
        self.modules.borrow_mut().insert(file, module);
        module
    }

    /// ty's types and definitions for the nodes of `module`.
    pub fn model(&self, module: &Module) -> SemanticModel<'a> {
        SemanticModel::new(self.db, self.db.program_file(module.file))
    }

    /// The module that `from` imports as `name`, after `level` dots.
    pub fn import(&self, from: &'a Module, level: u32, name: &str) -> Option<Namespace<'a>> {
        let key = (from.file, level, name.to_owned());
        if let Some(known) = self.memo.imports.borrow().get(&key) {
            return known.clone();
        }
        let namespace = self.import_files(from, level, name).map(|files| {
            let mut modules: Vec<&Module> = files.into_iter().map(|file| self.module_of(file)).collect();
            modules.dedup();
            Namespace { modules, from, level, name: name.into() }
        });
        self.memo.imports.borrow_mut().insert(key, namespace.clone());
        namespace
    }

    /// The same, without parsing what it finds: the source first, then the stub.
    pub fn import_files(&self, from: &Module, level: u32, name: &str) -> Option<Vec<File>> {
        if let (1.., Some(path)) = (level, &from.path)
            && let Some(files) = self.relative_files(path, level, name)
        {
            return Some(files);
        }
        let importing = ImportingFile::ResolverFile(self.db.program_file(from.file).resolver_file(self.db));
        let tail = Some(name).filter(|name| !name.is_empty());
        let name = ModuleName::from_identifier_parts(self.db, importing, tail, level).ok()?;
        let found = resolve_module(self.db, importing, &name)?;
        let is_own = |file: &File| ty_python_core::Db::should_check_file(self.db, *file);
        let stub = found.file(self.db).filter(|file| file.is_stub(self.db) && is_own(file));
        let source = stub.and_then(|_| resolve_real_module(self.db, importing, &name)?.file(self.db));
        Some(source.into_iter().chain(found.file(self.db)).collect())
    }

    /// By path, which also serves files that lie under no import root.
    fn relative_files(&self, from: &RelPath, level: u32, name: &str) -> Option<Vec<File>> {
        let base = from.ancestors().nth(level as usize - 1)?.join(&name.replace('.', "/")).ok()?;
        let files = |stem: String| -> Vec<File> {
            let paths = ["py", "pyi"].into_iter().filter_map(|end| RelPath::new(&format!("./{stem}.{end}")).ok());
            paths.filter_map(|path| system_path_to_file(self.db, self.db.system_path(&path)).ok()).collect()
        };
        let mut found = files(format!("{base}/__init__"));
        if found.is_empty() && !name.is_empty() {
            found = files(base.to_string());
        }
        (!found.is_empty() || self.snapshot.files_under(&base).iter().any(is_python)).then_some(found)
    }

    pub fn submodule(&self, package: &Namespace<'a>, name: &str) -> Option<Namespace<'a>> {
        let dotted = if package.name.is_empty() { name.into() } else { format!("{}.{name}", package.name) };
        self.import(package.from, package.level, &dotted)
    }

    /// The dotted names under which the file or folder at `path` can be imported, the likeliest first.
    /// It need not exist.
    pub fn module_names(&self, path: &RelPath) -> Vec<String> {
        self.memo.module_names.borrow_mut().entry(path.clone()).or_insert_with(|| self.find_module_names(path)).clone()
    }

    fn find_module_names(&self, path: &RelPath) -> Vec<String> {
        let is_package = |folder: &RelPath| folder.join("__init__.py").is_ok_and(|init| self.snapshot.is_file(&init));
        let package = self.layout().package_of(path);
        let mut roots: Vec<RelPath> = package.import_roots.clone();
        roots.sort_by_key(|root| std::cmp::Reverse(root.as_str().len()));
        // As for a script, or a test under pytest: the nearest folder that is not a package.
        roots.extend(path.ancestors().find(|folder| !is_package(folder)));
        let mut names = Vec::new();
        for below in roots.iter().filter_map(|root| path.below(root)) {
            let stem = if is_python(path) { below.rsplit_once('.').map_or(below, |(stem, _)| stem) } else { below };
            let name = stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".");
            if !stem.contains('.') && ModuleName::new(&name).is_some() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
