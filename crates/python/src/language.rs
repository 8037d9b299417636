//! Python's answers to the questions of [`Language`].

use regraft_model::{
    Binding, Capabilities, Census, Definition, EngineStatus, Language, Observation, Package, Probe, Referent, Renaming,
    Scope, Site, Toolchain, Watching, Workbench,
    effects::{Effects, Evaluating, Region},
    loading::{LoadAct, LoadPlace, LoadStep, LoadedModule, Loading},
    placing::{Fragment, OuterName, Placing, Spot},
};
use regraft_plan::{Draft, Fault, Note, RelPath, Result, Snapshot, Span};
use ruff_python_ast::PySourceType;
use ruff_python_parser::parse_unchecked_source;

use crate::{
    check, edit,
    ops::{outside, rename},
    runner::probe,
    semantic::{
        Python,
        census::{CensusSurvey, variables_at},
        effects::effects_of_example,
        loading,
        project::{VirtualEnvironment, is_python},
        referents,
    },
    syntax::{Outline, range_of},
};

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

    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>> {
        self.visit(snapshot, |program| referents::definition_of(program, span))
    }

    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding> {
        self.visit(snapshot, |program| {
            let seeds = variables_at(program, symbols.iter().map(|symbol| &symbol.span))?;
            CensusSurvey::new(program, seeds, sites)?.classify(sites)
        })
    }

    fn scoped_names(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Span>> {
        Ok(referents::scoped_names(path, &snapshot.text(path)?))
    }

    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>> {
        self.visit(snapshot, |program| referents::resolve(program, spans))
    }

    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| check::syntax_errors(program, path))
    }

    fn check_syntax_of_all(&self, snapshot: &Snapshot, paths: &[&RelPath]) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| {
            Ok(program.in_parallel(paths, |one, path| check::syntax_errors(one, path))?.concat())
        })
    }

    fn check_imports(&self, snapshot: &Snapshot, scope: Scope) -> Result<Vec<Fault>> {
        self.visit(snapshot, |program| check::unresolved_imports(program, scope))
    }

    fn capabilities(&self) -> Capabilities<'_> {
        Capabilities {
            renaming: Some(self),
            frameworks: Some(self),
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

impl Evaluating for Python {
    fn effects(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Effects>> {
        self.visit(snapshot, |program| {
            let effects = |span: &Span| match is_python(&span.path) {
                true => Ok(program.effects_within(program.module(&span.path)?, range_of(span))),
                false => Ok(effects_of_example(&snapshot.text(&span.path)?[span.range()], span.clone())),
            };
            spans.iter().map(effects).collect()
        })
    }

    fn regions(&self, snapshot: &Snapshot, from: &Span, to: &[Span]) -> Result<Vec<Option<Region>>> {
        self.visit(snapshot, |program| {
            let module = program.module(&from.path)?;
            let region =
                |to: &Span| (to.path == from.path).then(|| program.region(module, range_of(from), range_of(to)))?;
            Ok(to.iter().map(region).collect())
        })
    }
}

impl Loading for Python {
    fn load_steps(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadStep>>> {
        self.visit(snapshot, |program| program.in_parallel(paths, loading::steps))
    }

    fn load_acts(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadAct>>> {
        self.visit(snapshot, |program| program.in_parallel(paths, loading::acts))
    }

    fn add_load(&self, path: &RelPath, module: &LoadedModule, at: LoadPlace, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| edit::add_load(program, path, module, at, draft))
    }
}

impl Placing for Python {
    fn place(&self, fragment: &Fragment, spot: &Spot, draft: &mut Draft) -> Result<String> {
        self.visit(draft.snapshot(), |program| edit::place(program, fragment, spot, draft))
    }

    fn reach(&self, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>> {
        self.visit(draft.snapshot(), |program| edit::reach(program, names, spot, draft))
    }

    fn are_expressions(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<bool>> {
        self.visit(snapshot, |program| {
            spans.iter().map(|span| Ok(edit::is_expression(program.module(&span.path)?, range_of(span)))).collect()
        })
    }
}

impl Renaming for Python {
    fn check_name(&self, _: &Snapshot, symbol: &Definition, name: &str) -> Result<()> {
        rename::check_name(symbol, name)
    }

    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>> {
        self.visit(snapshot, |program| rename::collisions(program, census, name))
    }

    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| outside::keep_names(program, census, Some(name), draft))?;
        rename::follow_mangled(census, name, draft)
    }

    fn complete_deletion(&self, census: &Census, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| outside::keep_names(program, census, None, draft))
    }
}

impl Watching for Python {
    fn probe(&self, snapshot: &Snapshot, census: &Census, watched: &[usize]) -> Result<Option<Probe>> {
        self.visit(snapshot, |program| probe::instrument(program, census, watched))
    }

    fn read_probe(&self, snapshot: &Snapshot, census: &Census, log: &[String]) -> Result<Vec<(usize, Observation)>> {
        self.visit(snapshot, |program| probe::read(program, census, log))
    }
}

impl Toolchain for Python {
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
                VirtualEnvironment { interpreter: Some(path), version, .. } => {
                    (Some(version.map_or("unknown".into(), |it| it.to_string())), path.display().to_string())
                }
                _ => (None, "only tests need it: activate an environment, or set `python.environment`".into()),
            },
        };
        vec![ty, EngineStatus { name: "python".into(), version, detail }]
    }
}
