//! What a module does while it loads: an ES module runs its imports first, CommonJS each `require` in its turn.

use std::{collections::HashSet, fs, ops::Range, path::Path};

use super::{
    anatomy,
    modules::{
        ImportKind, ResolvedTarget, Route,
        links::{LinkEntry, LinkVerb, ModuleLink, own_export},
    },
    project::{JsProject, Reached},
};
use crate::{
    knowledge::{JsBehaviour, JsQualifiedName, package_name},
    syntax::{
        Parsed, is_declaration_file, is_source, is_typed,
        tree::{dotted, range},
    },
};
use globset::Glob;
use oxc_ast::ast::{Declaration, Expression, Statement};
use oxc_span::GetSpan;
use regraft_model::{
    loading::{self, LoadAct, LoadStep},
    relocate::{Anatomy, Origin, Read, Time},
};
use regraft_plan::{RelPath, Result, Span};
use serde_json::Value;

/// Stands for the object that a CommonJS module puts in the place of its first `exports`.
const WHOLE: &str = "module.exports";

pub(crate) fn steps(project: &JsProject, path: &RelPath) -> Result<Vec<LoadStep>> {
    if !is_runnable(project, path)? {
        return Ok(Vec::new());
    }
    project.parse(path, |parsed| {
        LoadingRun { project, parsed, anatomy: anatomy::of(project, parsed)?, steps: Vec::new() }.all()
    })?
}

/// The top-level statements that read or change something outside the module.
pub(crate) fn acts(project: &JsProject, path: &RelPath) -> Result<Vec<LoadAct>> {
    if !is_runnable(project, path)? {
        return Ok(Vec::new());
    }
    let manifest = project.resolver.manifests_of(path).next();
    let is_declared_quiet =
        manifest.is_some_and(|it| declares_quiet(&it.json, path.below(&it.folder).unwrap_or_default()));
    project.parse(path, |parsed| {
        let act = |statement: &Statement| {
            let mut effects = project.load_effects(parsed, statement.node_id());
            // The package vouches for the calls that make its values. A statement that makes none is there for its effects.
            if is_declared_quiet
                && effects.unknown.is_some()
                && (statement.is_declaration() || statement.is_module_declaration())
            {
                effects.writes_shared = false;
            }
            let at = parsed.span(parsed.full_span(statement.node_id()));
            (effects.reads_shared || effects.writes_shared).then_some(LoadAct { at, effects, registers_as: None })
        };
        // A template runs for each instance, and so does a script whose names it shares.
        let runs_now = |statement: &&Statement| {
            parsed.component.is_none_or(|it| !it.shares_scope && it.in_script(statement.span().start as usize))
                && !is_main_block(parsed, statement)
        };
        parsed.program.body.iter().filter(runs_now).filter_map(act).collect()
    })
}

fn is_runnable(project: &JsProject, path: &RelPath) -> Result<bool> {
    Ok(is_source(path) && !is_declaration_file(path) && project.snapshot.try_text(path)?.is_some())
}

/// `if (require.main === module) ..` and `if (import.meta.main) ..`.
fn is_main_block(parsed: &Parsed, statement: &Statement) -> bool {
    let Statement::IfStatement(branch) = statement else { return false };
    let is_main = match &branch.test {
        Expression::BinaryExpression(test) if matches!(test.operator.as_str(), "==" | "===") => {
            [&test.left, &test.right].iter().any(|side| dotted(side) == ["require", "main"])
        }
        test => parsed.source(test.span()) == "import.meta.main",
    };
    is_main && branch.alternate.is_none()
}

/// Whether a manifest's `sideEffects` says that loading the file at `inner`, a path in its package, does nothing.
fn declares_quiet(manifest: &Value, inner: &str) -> bool {
    let covers = |pattern: &Value| {
        let pattern = format!("**/{}", pattern.as_str().unwrap_or("*").trim_start_matches("./"));
        Glob::new(&pattern).map_or(true, |glob| glob.compile_matcher().is_match(inner))
    };
    match &manifest["sideEffects"] {
        Value::Array(patterns) => !patterns.iter().any(covers),
        other => *other == false,
    }
}

/// Whether Node has the library built in, a table lists it, or its own manifest says that it loads quietly.
fn is_quiet_library(project: &JsProject, from: &RelPath, specifier: &str, target: &ResolvedTarget) -> bool {
    let by_manifest = |file: &Path| {
        let folder = file
            .ancestors()
            .find(|folder| folder.ends_with(Path::new("node_modules").join(package_name(specifier))))?;
        let manifest = serde_json::from_str(&fs::read_to_string(folder.join("package.json")).ok()?).ok()?;
        Some(declares_quiet(&manifest, file.strip_prefix(folder).ok()?.to_str()?))
    };
    project.is_built_in(from, specifier)
        || JsQualifiedName::exported(specifier, &[]).has(JsBehaviour::LoadsQuietly)
        || matches!(target, ResolvedTarget::Library(Some(file)) if by_manifest(file) == Some(true))
}

struct LoadingRun<'p, 'a> {
    project: &'p JsProject,
    parsed: &'p Parsed<'a>,
    anatomy: Anatomy,
    steps: Vec<LoadStep>,
}

impl LoadingRun<'_, '_> {
    fn all(mut self) -> Result<Vec<LoadStep>> {
        let (body, path) = (&self.parsed.program.body, self.parsed.path);
        let links: Vec<Option<ModuleLink>> =
            body.iter().map(|statement| ModuleLink::read(self.parsed, statement)).collect();
        let table = self.project.module_of(self.parsed);
        // Test runners compile TypeScript to code in which a function is exported only once the imports have run.
        if !is_typed(path) && !table.is_commonjs {
            self.steps.extend(body.iter().filter_map(function_name).map(|name| LoadStep::Define(name.into())));
        }
        let config = self.project.resolver.config(path);
        let drops_unused =
            is_typed(path) && config.is_none_or(|it| it.compiler_options.verbatim_module_syntax != Some(true));
        for link in links.iter().flatten().filter(|link| matches!(link.verb, LinkVerb::Import | LinkVerb::Export)) {
            if runs(link, drops_unused, &self.anatomy.reads) {
                self.import(link);
            }
        }
        let mut called = HashSet::new();
        for (statement, link) in body.iter().zip(&links) {
            let extent = range(self.parsed.full_span(statement.node_id()));
            if let Some(link) = link.as_ref().filter(|link| matches!(link.verb, LinkVerb::Require | LinkVerb::Equals)) {
                self.require(link);
            } else if !is_main_block(self.parsed, statement) {
                for import in
                    table.imports.iter().filter(|it| it.kind == ImportKind::Require && extent.contains(&it.span.start))
                {
                    self.require_within(&import.specifier, &import.span);
                }
            }
            self.evaluate(self.reads_in(&extent, Time::Load), &mut called)?;
            let items = &self.anatomy.items;
            let item = items.get(items.partition_point(|it| it.extent.end <= extent.start));
            let item = item.filter(|it| it.extent.contains(&extent.start));
            let defined: Vec<String> = match statement {
                Statement::ExpressionStatement(it) if own_export(&it.expression) == Some(None) => vec![WHOLE.into()],
                _ => item.filter(|_| !table.is_commonjs).map(|item| item.names.clone()).unwrap_or_default(),
            };
            let assigned = if table.is_commonjs { &table.exports[..] } else { &[] };
            let exported = assigned.iter().filter(|it| extent.contains(&it.span.start));
            self.steps.extend(defined.into_iter().chain(exported.map(|it| it.name.clone())).map(LoadStep::Define));
        }
        Ok(self.steps)
    }

    fn import(&mut self, link: &ModuleLink) -> Option<RelPath> {
        self.load(link.specifier()?, link.range.clone(), link.entries.is_empty())
    }

    /// `is_bare` says that the statement takes nothing, so that its author wants what loading does.
    fn load(&mut self, specifier: &str, statement: Range<usize>, is_bare: bool) -> Option<RelPath> {
        let (path, target) = (self.parsed.path, self.project.resolve(self.parsed.path, specifier));
        let module = match &target {
            ResolvedTarget::File(file) => loading::LoadedModule::Project(file.clone()),
            _ if specifier.starts_with('.') || !is_bare && is_quiet_library(self.project, path, specifier, &target) => {
                return None;
            }
            _ => loading::LoadedModule::Library(specifier.into()),
        };
        self.steps.push(LoadStep::Import { module, at: Span::new(path, statement) });
        if let ResolvedTarget::File(file) = target { Some(file) } else { None }
    }

    /// A `require` in a statement that does more than bind its names.
    fn require_within(&mut self, specifier: &str, token: &Span) {
        let parsed = self.parsed;
        let node = parsed.node_at(token).id();
        let statement = parsed.nodes().ancestor_ids(node).find(|up| parsed.kind(*up).is_statement());
        if let Some(statement) = statement.filter(|_| !parsed.in_function(node)) {
            let is_bare = parsed.user(parsed.parent(node).id()).id() == statement;
            self.load(specifier, parsed.own_range(statement), is_bare);
        }
    }

    fn require(&mut self, link: &ModuleLink) {
        let Some(module) = self.import(link) else { return };
        for (entry, range) in &link.entries {
            let (name, at) = (entry.name().unwrap_or(WHOLE).into(), Span::new(self.parsed.path, range.clone()));
            self.steps.push(LoadStep::Need { module: module.clone(), name, at });
        }
    }

    fn reads_in(&self, extent: &Range<usize>, time: Time) -> Vec<Read> {
        self.anatomy.reads_in(extent).iter().filter(|read| read.time <= time).cloned().collect()
    }

    /// Runs `reads`, and the bodies of this file's functions that they call.
    fn evaluate(&mut self, mut reads: Vec<Read>, called: &mut HashSet<String>) -> Result<()> {
        let text = self.parsed.program.source_text;
        while let Some(read) = reads.pop() {
            let need = match (self.anatomy.import(&read.name).map(|import| &import.origin), &read.member) {
                (Some(Origin::Item(module, name)), _) => Some((module.clone(), name.clone())),
                (Some(Origin::Module(module)), Some(member)) => {
                    match self.project.follow(module, &Route::default().then(&text[member.clone()]))? {
                        Reached::Item(span) => Some((span.path, text[member.clone()].into())),
                        _ => None,
                    }
                }
                _ => None,
            };
            let at = Span::new(self.parsed.path, read.range.clone());
            self.steps.extend(need.map(|(module, name)| LoadStep::Need { module, name, at }));
            let is_call = text[read.range.end..].starts_with('(') && !text[..read.range.start].ends_with("new ");
            if is_call && called.insert(read.name.clone()) {
                let items = self.anatomy.items_of(&read.name);
                reads.extend(items.flat_map(|item| self.reads_in(&item.extent, Time::Call)));
            }
        }
        Ok(())
    }
}

fn function_name<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => &export.declaration,
        other => other.as_declaration()?,
    };
    let Declaration::FunctionDeclaration(function) = declaration else { return None };
    function.id.as_ref().map(|id| id.name.as_str())
}

/// Whether `link` survives compilation: TypeScript drops an import that only types use.
fn runs(link: &ModuleLink, drops_unused: bool, reads: &[Read]) -> bool {
    let is_used = |(entry, _): &(LinkEntry, Range<usize>)| {
        reads.iter().any(|read| read.name == entry.given && read.time != Time::Types)
    };
    !link.is_type
        && (link.verb != LinkVerb::Import
            || !drops_unused
            || link.entries.is_empty()
            || link.entries.iter().any(is_used))
}
