//! The [`Language`] for TypeScript and JavaScript.

use rayon::prelude::*;
use regraft_model::{
    Binding, Capabilities, Census, Definition, EngineStatus, Language, Observation, Package, Probe, Referent, Renaming,
    Scope, Site, Toolchain, Watching, Workbench,
    loading::{LoadAct, LoadPlace, LoadStep, Loading, Module},
    whole_words,
};
use regraft_plan::{Draft, Fault, Note, Plan, RelPath, Result, Snapshot, Span};

use crate::{
    check,
    edit::imports,
    ops::rename,
    runner::probe,
    semantic::{
        TypeScript, bind::Analysis, family::escaped::escaped_uses, loading, lookups, modules::manifest, referents,
    },
    syntax::{definitions::definitions, is_settings, is_source},
};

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

    fn outline(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        Ok(crate::syntax::parse(path, &snapshot.text(path)?, definitions))
    }

    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>> {
        let words = whole_words(snapshot, self, &snapshot.text(&span.path)?[span.range()], is_source)?;
        referents::definition_of(&self.project(snapshot), &self.engine, span, &words)
    }

    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding> {
        let project = self.project(snapshot);
        let analysis = Analysis::bound(&project, &self.engine, symbols, sites)?;
        let mut binding = Binding { warnings: rename::outside_names::warnings(&analysis), ..analysis.classify(sites) };
        if !symbols[0].kind.is_local() {
            lookups::doubt_strings(&project, symbols[0].name(), sites)?;
        }
        binding.outside.extend(escaped_uses(&project, &self.engine, symbols, sites)?);
        Ok(binding)
    }

    fn scoped_names(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Span>> {
        self.project(snapshot).parse(path, referents::scoped_names)
    }

    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>> {
        referents::referents(&self.project(snapshot), spans)
    }

    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>> {
        check::syntax(&self.project(snapshot), path)
    }

    fn check_imports(&self, snapshot: &Snapshot, scope: Scope) -> Result<Vec<Fault>> {
        check::imports(&self.project(snapshot), scope)
    }

    fn is_affected_by(&self, path: &RelPath) -> bool {
        is_source(path) || is_settings(path)
    }

    fn capabilities(&self) -> Capabilities<'_> {
        Capabilities {
            renaming: Some(self),
            marking: Some(self),
            toolchain: Some(self),
            testing: Some(self),
            relocating: Some(self),
            signatures: Some(self),
            grouping: Some(self),
            merging: Some(self),
            publishing: Some(self),
            graphing: Some(self),
            watching: Some(self),
            loading: Some(self),
            transforming: Some(self),
            evaluating: Some(self),
            placing: Some(self),
            inlining: Some(self),
            replacing: Some(self),
            moving_members: Some(self),
            extracting: Some(self),
            ..Capabilities::default()
        }
    }
}

impl Renaming for TypeScript {
    fn check_name(&self, _snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()> {
        rename::check_name(symbol, name)
    }

    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>> {
        rename::collisions(self, &self.project(snapshot), census, name)
    }

    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
        rename::complete(&self.project(draft.snapshot()), census, name, draft)
    }

    fn tidy_rename(&self, snapshot: &Snapshot, census: &Census, name: &str, plan: Plan) -> Result<Plan> {
        rename::shorten(&self.project(snapshot), census, name, plan)
    }
}

impl Loading for TypeScript {
    fn load_steps(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadStep>>> {
        let project = self.project(snapshot);
        paths.par_iter().map(|path| loading::steps(&project, path)).collect()
    }

    fn load_acts(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadAct>>> {
        let project = self.project(snapshot);
        paths.par_iter().map(|path| loading::acts(&project, path)).collect()
    }

    fn add_load(&self, path: &RelPath, module: &Module, at: LoadPlace, draft: &mut Draft) -> Result<()> {
        imports::add_load(&self.project(draft.snapshot()), path, module, at, draft)
    }
}

impl Watching for TypeScript {
    fn probe(&self, snapshot: &Snapshot, census: &Census, watched: &[usize]) -> Result<Option<Probe>> {
        probe::probe(&self.project(snapshot), census, watched)
    }

    fn read_probe(&self, snapshot: &Snapshot, census: &Census, log: &[String]) -> Result<Vec<(usize, Observation)>> {
        let project = self.project(snapshot);
        probe::read(&Analysis::bound(&project, &self.engine, &census.symbols, &census.sites)?, census, log)
    }
}

impl Toolchain for TypeScript {
    fn compile(&self, snapshot: &Snapshot, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        self.engine.compile(&self.project(snapshot), scope, bench)
    }

    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>> {
        Ok(manifest::packages(snapshot, &self.project(snapshot).resolver.manifests))
    }

    fn engines(&self, snapshot: &Snapshot) -> Vec<EngineStatus> {
        vec![self.engine.status(snapshot)]
    }

    fn install_engine(&self, snapshot: &Snapshot) -> Result<()> {
        self.engine.install(snapshot.monitor())
    }
}
