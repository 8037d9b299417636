//! The [`Language`] for TypeScript and JavaScript.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use regraft_code::{Binding, Census, Definition, EngineStatus, Language, Package, Referent, Scope, Site, Workbench};
use regraft_plan::{Draft, Error, Fault, Note, RelPath, Result, Snapshot, Span};

use crate::{
    check,
    modules::manifest,
    project::Project,
    syntax::{definitions::definitions, is_source},
};

/// A command looks at the tree before, the tree after, and a few steps between.
const VIEWS_KEPT: usize = 4;

pub struct TypeScript {
    projects: Mutex<Vec<Arc<Project>>>,
}

impl TypeScript {
    /// `engines` is the cache folder that engines are installed in.
    pub fn new(_engines: PathBuf) -> Self {
        Self { projects: Mutex::default() }
    }

    pub(crate) fn project(&self, snapshot: &Snapshot) -> Arc<Project> {
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        projects.retain(|project| project.snapshot.shares_disk(snapshot));
        let same = |project: &&Arc<Project>| {
            let (known, wanted) = (project.snapshot.overlay(), snapshot.overlay());
            std::ptr::eq(known, wanted) || known.changes() == wanted.changes()
        };
        if let Some(project) = projects.iter().find(same) {
            return project.clone();
        }
        let project = Arc::new(Project::new(snapshot, projects.first().map(Arc::as_ref)));
        projects.insert(0, project.clone());
        projects.truncate(VIEWS_KEPT);
        project
    }
}

impl Language for TypeScript {
    fn name(&self) -> &'static str {
        "typescript"
    }

    fn owns(&self, path: &RelPath) -> bool {
        is_source(path)
    }

    fn continues_name(&self, c: char) -> bool {
        oxc_syntax::identifier::is_identifier_part(c)
    }

    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        self.project(snapshot).parse(path, definitions)
    }

    fn definition_of(&self, _snapshot: &Snapshot, _span: &Span) -> Result<Option<Definition>> {
        Err(Error::bug("TypeScript cannot bind names yet"))
    }

    fn bind(&self, _snapshot: &Snapshot, _symbols: &[Definition], _sites: &mut [Site]) -> Result<Binding> {
        Err(Error::bug("TypeScript cannot bind names yet"))
    }

    fn check_name(&self, _snapshot: &Snapshot, _symbol: &Definition, _name: &str) -> Result<()> {
        Ok(())
    }

    fn collisions(&self, _snapshot: &Snapshot, _census: &Census, _name: &str) -> Result<Vec<Note>> {
        Err(Error::bug("TypeScript cannot bind names yet"))
    }

    fn resolve(&self, _snapshot: &Snapshot, _spans: &[Span]) -> Result<Vec<Referent>> {
        Err(Error::bug("TypeScript cannot bind names yet"))
    }

    fn complete_rename(&self, _census: &Census, _name: &str, _draft: &mut Draft) -> Result<()> {
        Ok(())
    }

    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>> {
        check::syntax(&self.project(snapshot), path)
    }

    fn check_imports(&self, snapshot: &Snapshot, scope: Scope) -> Result<Vec<Fault>> {
        check::imports(&self.project(snapshot), scope)
    }

    fn compile(&self, _snapshot: &Snapshot, _scope: Scope, _bench: &dyn Workbench) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }

    fn is_affected_by(&self, path: &RelPath) -> bool {
        is_source(path) || check::is_settings(path)
    }

    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>> {
        Ok(manifest::packages(snapshot, &self.project(snapshot).resolver.manifests))
    }

    fn engines(&self, _snapshot: &Snapshot) -> Vec<EngineStatus> {
        Vec::new()
    }
}
