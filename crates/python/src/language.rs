//! Python's answers to the questions of [`Language`].

use regraft_code::{Binding, Census, Definition, EngineStatus, Language, Package, Referent, Scope, Site, Workbench};
use regraft_plan::{Draft, Error, Fault, Note, RelPath, Result, Snapshot, Span};
use ruff_python_ast::PySourceType;
use ruff_python_parser::parse_unchecked_source;

use crate::{
    check,
    program::Program,
    project::{Layout, Settings, is_python},
    syntax::Outline,
    ty::Engine,
};

pub struct Python {
    engine: Engine,
}

impl Python {
    pub fn new(settings: Settings) -> Self {
        Self { engine: Engine::new(settings) }
    }

    /// Runs `work` on the project as `snapshot` shows it. `work` must not call back into this value.
    pub(crate) fn visit<T: Send>(
        &self,
        snapshot: &Snapshot,
        work: impl FnOnce(&Program) -> Result<T> + Send,
    ) -> Result<T> {
        self.engine.visit(snapshot, work)
    }

    pub(crate) fn layout(&self, snapshot: &Snapshot) -> Result<Layout> {
        Layout::discover(snapshot, self.engine.settings())
    }
}

impl Language for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn owns(&self, path: &RelPath) -> bool {
        is_python(path)
    }

    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        // Apart from the database, which would keep the tree of every file that a whole-project listing asks for.
        let parsed = parse_unchecked_source(&snapshot.text(path)?, PySourceType::from(path.as_str()));
        let outline = Outline::of(parsed.syntax());
        Ok(outline.binders.iter().map(|binder| outline.definition(path, binder)).collect())
    }

    fn definition_of(&self, _: &Snapshot, _: &Span) -> Result<Option<Definition>> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn bind(&self, _: &Snapshot, _: &[Definition], _: &mut [Site]) -> Result<Binding> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn check_name(&self, _: &Snapshot, _: &Definition, _: &str) -> Result<()> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn collisions(&self, _: &Snapshot, _: &Census, _: &str) -> Result<Vec<Note>> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn resolve(&self, _: &Snapshot, _: &[Span]) -> Result<Vec<Referent>> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn complete_rename(&self, _: &Census, _: &str, _: &mut Draft) -> Result<()> {
        Err(Error::bug("Python names cannot be bound yet"))
    }

    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| check::syntax_errors(program, path))
    }

    fn check_imports(&self, snapshot: &Snapshot, scope: Scope) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| check::unresolved_imports(program, scope))
    }

    fn compile(&self, snapshot: &Snapshot, scope: Scope, _: &dyn Workbench) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| check::type_errors(program, scope))
    }

    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>> {
        if !snapshot.files().iter().any(is_python) {
            return Ok(Vec::new());
        }
        Ok(self.layout(snapshot)?.describe(snapshot))
    }

    fn engines(&self, snapshot: &Snapshot) -> Vec<EngineStatus> {
        let ty = EngineStatus { name: "ty".into(), version: Some("0.0.10".into()), detail: "built in".into() };
        let (version, detail) = match self.layout(snapshot) {
            Err(error) => (None, error.message),
            Ok(layout) => match &layout.package_of(&RelPath::root()).environment {
                crate::project::Environment { interpreter: Some(path), version, .. } => {
                    (Some(version.map_or("unknown".into(), |it| it.to_string())), path.display().to_string())
                }
                _ => (None, "only tests need it: activate an environment, or set `python.environment`".into()),
            },
        };
        vec![ty, EngineStatus { name: "python".into(), version, detail }]
    }
}
