//! What a module does while it loads: it runs from the top down, class bodies too.

use std::collections::HashMap;

use regraft_model::loading::{LoadAct, LoadStep, LoadedModule};
use regraft_plan::{RelPath, Result};
use ruff_python_ast::{
    self as ast, Expr, Stmt,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    knowledge::loads_quietly,
    semantic::{
        address::{address, file_at},
        program::Program,
        project::is_package,
        reads::has_lazy_annotations,
    },
    syntax::{
        ImportEntry, ImportSource, Module, ScopeId, entries, is_import, never_runs_on_import, span_of,
        warns_of_deprecation,
    },
};

pub(crate) fn steps(program: &Program, path: &RelPath) -> Result<Vec<LoadStep>> {
    if path.extension() == "pyi" || program.snapshot.try_text(path)?.is_none() {
        return Ok(Vec::new());
    }
    let module = program.module(path)?;
    let packages = address(path).ancestors().take_while(|up| !up.is_root() && is_package(program.snapshot, up));
    let mut steps: Vec<LoadStep> =
        packages.filter_map(|up| file_at(program.snapshot, &up)).map(LoadStep::Within).collect();
    steps.reverse();
    let functions =
        module.body().iter().filter_map(Stmt::as_function_def_stmt).map(|it| (it.name.as_str(), it)).collect();
    let lazy_annotations = has_lazy_annotations(module);
    let mut run = LoadWalk { program, module, path, steps, modules: HashMap::new(), functions, lazy_annotations };
    let mut binders = module.outline.binders.iter().filter(|binder| binder.scope == ScopeId::MODULE).peekable();
    for statement in module.body() {
        run.visit_stmt(statement);
        while let Some(binder) = binders.next_if(|binder| binder.range.start() < statement.end()) {
            let is_lazy = statement.as_function_def_stmt().is_some_and(|it| it.name.range != binder.range);
            run.steps.extend((!is_lazy).then(|| LoadStep::Define(binder.name.to_string())));
        }
    }
    Ok(run.steps)
}

/// The top-level statements of the file at `path` that change or read what other modules can.
pub(crate) fn acts(program: &Program, path: &RelPath) -> Result<Vec<LoadAct>> {
    if path.extension() == "pyi" || program.snapshot.try_text(path)?.is_none() {
        return Ok(Vec::new());
    }
    let module = program.module(path)?;
    program.memo.keeps_to_near_callers.set(true);
    let act = |statement| LoadAct {
        effects: program.effects_of_loading(module, statement),
        at: span_of(path, statement.range()),
        registers_as: program.registered_as(module, statement),
    };
    // Nobody misses the warning of a deprecated module, or its giving its name to its successor.
    let only_forwards = |it: &&Stmt| {
        warns_of_deprecation(module, it)
            || module.text()[it.range()].trim_start_matches('_').starts_with("sys.modules[__name__] =")
    };
    Ok(module
        .body()
        .iter()
        .filter(|it| !only_forwards(it))
        .map(act)
        .filter(|act| act.effects.reads_shared || act.effects.writes_shared)
        .collect())
}

struct LoadWalk<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    path: &'p RelPath,
    steps: Vec<LoadStep>,
    /// The addresses of the project's modules that names are bound to so far.
    modules: HashMap<String, RelPath>,
    /// The module's own functions that loading has not called yet.
    functions: HashMap<&'a str, &'a ast::StmtFunctionDef>,
    lazy_annotations: bool,
}

impl LoadWalk<'_, '_> {
    fn import(&mut self, statement: &Stmt, entry: &ImportEntry, range: TextRange) {
        let at = span_of(self.path, statement.range());
        let Some(address) = self.program.address_of(self.module, &entry.source) else {
            let is_submodule = self.program.import_files(self.module, 0, &entry.dotted()).is_some();
            let name = if is_submodule { entry.dotted() } else { entry.source.module.clone() };
            let is_quiet = loads_quietly(&entry.source.module) && loads_quietly(&entry.dotted());
            return self
                .steps
                .extend((!is_quiet).then_some(LoadStep::Import { module: LoadedModule::Library(name), at }));
        };
        let step = |path| LoadStep::Import { module: LoadedModule::Project(path), at: at.clone() };
        self.steps.extend(file_at(self.program.snapshot, &address).map(step));
        let bound = match (&entry.member, &entry.alias) {
            (Some(member), _) => self.take(&address, member, range),
            (None, Some(_)) => Some(address),
            (None, None) => self.program.address_of(self.module, &ImportSource::new(0, entry.bound())),
        };
        if let (Some(bound), Some(_)) = (&bound, &entry.member) {
            self.steps.extend(file_at(self.program.snapshot, bound).map(step));
        }
        self.modules.extend(bound.map(|address| (entry.bound().into(), address)));
    }

    /// Reads `name` of the module at `address`, and gives its address if it is a submodule.
    fn take(&mut self, address: &RelPath, name: &str, range: TextRange) -> Option<RelPath> {
        let submodule = address.join(name).ok().filter(|it| file_at(self.program.snapshot, it).is_some());
        if let (None, Some(module)) = (&submodule, file_at(self.program.snapshot, address)) {
            self.steps.push(LoadStep::Need { module, name: name.into(), at: span_of(self.path, range) });
        }
        submodule
    }

    fn evaluate(&mut self, expression: &Expr) -> Option<RelPath> {
        match expression {
            Expr::Name(name) => self.modules.get(name.id.as_str()).cloned(),
            Expr::Attribute(it) => {
                self.evaluate(&it.value).and_then(|module| self.take(&module, &it.attr, it.attr.range))
            }
            _ => None,
        }
    }
}

impl<'a> Visitor<'a> for LoadWalk<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            _ if is_import(statement) => entries(statement)
                .iter()
                .filter(|(entry, _)| !entry.is_lazy)
                .for_each(|(entry, range)| self.import(statement, entry, *range)),
            Stmt::FunctionDef(function) => {
                function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.visit_parameters(&function.parameters);
                function.returns.iter().for_each(|returns| self.visit_annotation(returns));
            }
            Stmt::If(block) if never_runs_on_import(self.module, &block.test) => {
                block.elif_else_clauses.iter().for_each(|it| self.visit_body(&it.body))
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        if !self.lazy_annotations {
            self.visit_expr(annotation);
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if expression.is_lambda_expr() {
            return;
        }
        self.evaluate(expression);
        visitor::walk_expr(self, expression);
        let callee = expression.as_call_expr().and_then(|call| call.func.as_name_expr());
        if let Some(function) = callee.and_then(|name| self.functions.remove(name.id.as_str())) {
            self.visit_body(&function.body);
        }
    }
}
