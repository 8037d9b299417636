//! The [`Language`] for TypeScript and JavaScript.

use rayon::prelude::*;
use regraft_model::{
    Binding, Capabilities, Census, Definition, EngineStatus, Language, Observation, Package, Probe, Referent, Renaming,
    Scope, Site, Toolchain, Watching, Workbench,
    loading::{LoadAct, LoadPlace, LoadStep, LoadedModule, Loading},
    whole_words,
};
use regraft_plan::{Draft, Fault, Note, Plan, RelPath, Result, Snapshot, Span};

use crate::{
    check,
    edit::imports,
    ops::rename,
    runner::probe,
    semantic::{
        TypeScript,
        bind::NameAnalysis,
        components::spellings::{other_spellings, respelled},
        family::escaped::escaped_uses,
        held, keys, literals, loading,
        modules::manifest,
        referents,
    },
    syntax::{
        component::Facet,
        definitions::{definitions, literals as literal_definitions},
        is_settings, is_source,
        stylesheet::{class_definitions, is_css_module},
    },
};

impl Language for TypeScript {
    fn name(&self) -> &'static str {
        "typescript"
    }

    fn owns(&self, path: &RelPath) -> bool {
        is_source(path)
    }

    fn reads(&self, path: &RelPath) -> bool {
        is_css_module(path)
    }

    fn continues_name(&self, c: char) -> bool {
        oxc_syntax::identifier::is_identifier_part(c)
    }

    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        match is_css_module(path) {
            true => Ok(class_definitions(path, &snapshot.text(path)?)),
            false => self.project(snapshot).parse(path, definitions),
        }
    }

    fn literals(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        self.project(snapshot).parse(path, literal_definitions)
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
        if literals::is_literal(&project, &symbols[0]) {
            return literals::bind(&project, &self.engine, symbols, sites);
        }
        let wanted = |path: &RelPath| !symbols[0].kind.is_local() || *path == symbols[0].span.path;
        let derived = other_spellings(&project, symbols[0].name(), wanted)?;
        let mut all: Vec<Site> = sites.iter().cloned().chain(derived.iter().cloned().map(Site::unclassed)).collect();
        all.sort_by(|a, b| a.span.cmp(&b.span));
        let analysis = NameAnalysis::bound(&project, &self.engine, symbols, &all)?;
        let mut binding = analysis.classify(&mut all);
        binding.derived_sites = all.extract_if(.., |site| derived.binary_search(&site.span).is_ok()).collect();
        sites.clone_from_slice(&all);
        held::add(&analysis, &mut binding)?;
        if !symbols[0].kind.is_local() {
            keys::doubt_strings(&project, symbols[0].name(), sites)?;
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
    fn check_name(&self, snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()> {
        let (project, path) = (self.project(snapshot), &symbol.span.path);
        let is_event = path.extension() == "vue" && symbol.names[0] == Facet::Events.name();
        let is_text = is_event || is_css_module(path) || literals::is_literal(&project, symbol);
        if is_text { rename::check_text(name) } else { rename::check_name(symbol, name) }
    }

    fn spell(&self, census: &Census, text: &str, site: &Site, new: &str) -> String {
        respelled(text, site, census.name(), new)
    }

    fn names_of_file(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Option<(String, Vec<Definition>)>> {
        rename::files::names_of(&self.project(snapshot), path).map(Some)
    }

    fn files_named_after(
        &self,
        snapshot: &Snapshot,
        home: &RelPath,
        old: &str,
        new: &str,
    ) -> Result<Vec<(RelPath, RelPath)>> {
        rename::files::named_after(&self.project(snapshot), home, old, new)
    }

    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>> {
        rename::collisions(self, &self.project(snapshot), census, name)
    }

    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
        let project = self.project(draft.snapshot());
        rename::complete(&project, census, name, draft)?;
        rename::outside_names::account(&project, &self.engine, census, name, draft)
    }

    fn complete_deletion(&self, census: &Census, draft: &mut Draft) -> Result<()> {
        rename::outside_names::give_up(&self.project(draft.snapshot()), &self.engine, census, draft)
    }

    fn tidy_rename(&self, snapshot: &Snapshot, census: &Census, name: &str, plan: Plan) -> Result<Plan> {
        let project = self.project(snapshot);
        let plan = rename::shorten(&project, &Vec::from_iter(census.references()), name, plan)?;
        rename::locals::follow(self, &project, census, name, plan)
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

    fn add_load(&self, path: &RelPath, module: &LoadedModule, at: LoadPlace, draft: &mut Draft) -> Result<()> {
        imports::add_load(&self.project(draft.snapshot()), path, module, at, draft)
    }
}

impl Watching for TypeScript {
    fn probe(&self, snapshot: &Snapshot, census: &Census, watched: &[usize]) -> Result<Option<Probe>> {
        probe::probe(&self.project(snapshot), census, watched)
    }

    fn read_probe(&self, snapshot: &Snapshot, census: &Census, log: &[String]) -> Result<Vec<(usize, Observation)>> {
        let project = self.project(snapshot);
        probe::read(&NameAnalysis::bound(&project, &self.engine, &census.symbols, &census.sites)?, census, log)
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
