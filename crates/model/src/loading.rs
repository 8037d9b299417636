//! What loading a module does, in languages whose modules run.

use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{Language, effects::Effects};

pub trait Loading: Language {
    /// What loading each file does, in order, as far as imports and definitions go. It is asked of many files.
    fn load_steps(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadStep>>>;

    /// The top-level statements of each file that change or read shared state while it loads, in order. Imports are
    /// not among them, nor is code that runs only when the file is the main program.
    ///
    /// Defining the module's own names, and filling objects that the module itself has made, changes nothing shared:
    /// whoever reads them has loaded the module. Filling another module's object does, and so does the unknown.
    fn load_acts(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadAct>>>;

    /// Makes the file at `path` load `module` for its effects alone, by a statement among its imports that the
    /// language's linters will leave there.
    fn add_load(&self, path: &RelPath, module: &LoadedModule, at: LoadPlace, draft: &mut Draft) -> Result<()>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LoadedModule {
    Project(RelPath),
    /// A library's module, as an import names it.
    Library(String),
}

/// Where an import that only loads a module goes.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadPlace<'a> {
    /// The start of a line. With none, it goes after the last import at the top of the file.
    pub offset: Option<usize>,
    /// The text of the import statement that loaded the module from this file before. Its spelling is kept.
    pub former: Option<&'a str>,
}

/// One thing that a module does while it loads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadStep {
    /// A package that is loaded before this module can start.
    Within(RelPath),
    /// The statement `at` loads a module, unless that is loaded or under way. A library is listed only if it is not
    /// known to do nothing when it loads, and an import that only a type checker sees is not listed.
    Import {
        module: LoadedModule,
        at: Span,
    },
    Define(String),
    /// Fails if `module` is under way and defines `name` only later.
    Need {
        module: RelPath,
        name: String,
        at: Span,
    },
}

#[derive(Clone, Debug)]
pub struct LoadAct {
    /// The whole statement.
    pub at: Span,
    pub effects: Effects,
    /// Set if all that it does is file a definition with a framework, to the place that it takes there. Two such
    /// statements depend on their order only if they take the same place.
    pub registers_as: Option<String>,
}
