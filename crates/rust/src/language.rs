//! The [`Language`] trait for Rust.

use regraft_model::{
    Binding, Capabilities, Census, Definition, EngineStatus, Kind, Language, Package, Referent, Renaming, Scope, Site,
    Toolchain, Workbench,
};
use regraft_plan::{Draft, Fault, Note, Plan, RelPath, Result, Snapshot, Span};

use crate::{
    check,
    ops::rename,
    semantic::{self, AnalyzerEngine, Answer, Oracle, Rust, is_manifest, is_rust},
    syntax::{Excerpt, scoped_names},
};

impl Language for Rust {
    fn name(&self) -> &'static str {
        "rust"
    }

    fn owns(&self, path: &RelPath) -> bool {
        is_rust(path)
    }

    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        Ok(self.analysis(snapshot)?.source(path)?.definitions().to_vec())
    }

    fn outline(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        Ok(self.parsed(snapshot, path)?.definitions().to_vec())
    }

    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>> {
        let analysis = self.analysis(snapshot)?;
        let (name, answers) = (analysis.word(span)?, self.answers(&analysis, std::slice::from_ref(span))?);
        let Some(found) = answers.iter().flat_map(Answer::in_project).next().filter(|it| is_rust(&it.path)) else {
            return Ok(None);
        };
        if analysis.word(found)? != name {
            let is_alias = |it: &&Definition| it.kind == Kind::Alias && it.name() == name;
            return Ok(analysis.source(&span.path)?.definitions().iter().find(is_alias).cloned());
        }
        // Syntax does not show what a macro makes of its tokens.
        let by_macro =
            || Definition { names: vec![name], kind: Kind::Variable, span: found.clone(), extent: found.clone() };
        Ok(Some(analysis.source(&found.path)?.definition_at(found).cloned().unwrap_or_else(by_macro)))
    }

    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding> {
        rename::bind(self, &*self.analysis(snapshot)?, symbols, sites)
    }

    fn scoped_names(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Span>> {
        Ok(scoped_names(&Excerpt::of(&*self.parsed(snapshot, path)?)))
    }

    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>> {
        semantic::referents(self, &*self.analysis(snapshot)?, spans)
    }

    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>> {
        Ok(self.analysis(snapshot)?.source(path)?.faults())
    }

    /// Only the files of modules: what a `use` names is known to the compiler alone.
    fn check_imports(&self, snapshot: &Snapshot, _scope: Scope) -> Result<Vec<Fault>> {
        let analysis = self.analysis(snapshot)?;
        let fault = |name: &Span| {
            let message = format!("file not found for module `{}`", analysis.word(name)?);
            Ok(Fault { place: snapshot.place(name), code: "E0583".into(), message })
        };
        analysis.modules()?.missing.iter().map(fault).collect()
    }

    fn is_affected_by(&self, path: &RelPath) -> bool {
        is_rust(path) || is_manifest(path) || path.file_name() == "Cargo.lock" || path.parent().file_name() == ".cargo"
    }

    fn capabilities(&self) -> Capabilities<'_> {
        Capabilities {
            renaming: Some(self),
            library_renaming: Some(self),
            marking: Some(self),
            toolchain: Some(self),
            testing: Some(self),
            evaluating: Some(self),
            placing: Some(self),
            inlining: Some(self),
            replacing: Some(self),
            moving_members: Some(self),
            extracting: Some(self),
            relocating: Some(self),
            signatures: Some(self),
            grouping: Some(self),
            merging: Some(self),
            publishing: Some(self),
            graphing: Some(self),
            ..Capabilities::default()
        }
    }
}

impl Renaming for Rust {
    fn check_name(&self, snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()> {
        rename::check_name(&*self.analysis(snapshot)?, symbol, name)
    }

    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>> {
        let analysis = self.analysis(snapshot)?;
        Ok([rename::collisions(&analysis, census, name)?, rename::captures(self, &analysis, census, name)?].concat())
    }

    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
        let analysis = self.analysis(draft.snapshot())?;
        rename::complete(&Oracle::new(self, &analysis), census, name, draft)
    }

    fn complete_deletion(&self, census: &Census, draft: &mut Draft) -> Result<()> {
        rename::give_up_outside_name(&*self.analysis(draft.snapshot())?, &census.symbol().span, draft)
    }

    fn tidy_rename(&self, snapshot: &Snapshot, census: &Census, name: &str, plan: Plan) -> Result<Plan> {
        rename::shorten(&*self.analysis(snapshot)?, census, name, plan)
    }
}

impl Toolchain for Rust {
    fn compile(&self, snapshot: &Snapshot, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        check::compile(self, &*self.analysis(snapshot)?, scope, bench)
    }

    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>> {
        let package = |found: &semantic::CargoPackage| Package {
            folder: found.folder.clone(),
            name: Some(found.name.clone()),
            depends_on: found.uses.iter().map(|(folder, _)| folder.clone()).filter(|it| *it != found.folder).collect(),
            ..Package::default()
        };
        Ok(self.analysis(snapshot)?.layout.packages.iter().map(package).collect())
    }

    fn engines(&self, snapshot: &Snapshot) -> Vec<EngineStatus> {
        vec![AnalyzerEngine::status(snapshot, &self.engines)]
    }

    fn install_engine(&self, snapshot: &Snapshot) -> Result<()> {
        semantic::install(&self.engines, snapshot.monitor())
    }
}
