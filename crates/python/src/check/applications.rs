//! Finding the applications in a tree, and asking their frameworks in the shadow.

use std::{collections::BTreeSet, fs};

use regraft_model::{Frameworks, Process, Surface, Workbench, is_test_path, lists};
use regraft_plan::{Errand, Error, RelPath, Result, Snapshot};
use ruff_python_ast::Expr;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    semantic::{Python, entities::Function, program::Program},
    syntax::{Module, expressions},
};

const SCRIPTS: [(&str, &str); 4] = [
    ("regraft_application.py", include_str!("../../inject/regraft_application.py")),
    ("regraft_migrations.py", include_str!("../../inject/regraft_migrations.py")),
    ("regraft_offline.py", include_str!("../../inject/regraft_offline.py")),
    ("regraft_surface.py", include_str!("../../inject/regraft_surface.py")),
];
/// The classes whose instance is an application.
const APPLICATIONS: [&str; 3] = ["Celery", "FastAPI", "Flask"];
/// Folders whose applications are not the project's own.
const ASIDE: &str = "doc docs docs_src example examples";
/// A tree with more holds samples, and loading each would cost more than its tests.
const MOST_APPLICATIONS: usize = 4;

struct FoundApplication {
    /// Django's `manage.py`, or the module that makes the application.
    file: RelPath,
    /// What the script needs to load it.
    entry: Value,
    /// The folder that it is started in.
    folder: RelPath,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ApplicationAnswer {
    names: BTreeSet<(String, String)>,
    complaints: BTreeSet<String>,
    files: Vec<(RelPath, String)>,
    failure: Option<String>,
}

impl Frameworks for Python {
    fn surfaces(&self, snapshot: &Snapshot, bench: &dyn Workbench) -> Result<Vec<Surface>> {
        let read = |application: FoundApplication| {
            snapshot.monitor().step(format!("Loading {}", application.file));
            let ApplicationAnswer { names, complaints, failure, .. } =
                self.ask(snapshot, &application, Value::Null, bench)?;
            Ok(Surface { application: application.file, names, complaints, failure })
        };
        self.applications(snapshot)?.into_iter().map(read).collect()
    }

    fn run_errands(
        &self,
        snapshot: &Snapshot,
        errands: &[&Errand],
        bench: &dyn Workbench,
    ) -> Result<Vec<(RelPath, String)>> {
        let requests: Vec<Value> =
            errands.iter().filter_map(|errand| serde_json::from_str(&errand.request).ok()).collect();
        let mut projects = self.applications(snapshot)?;
        projects.retain(|it| it.file.file_name() == "manage.py");
        projects.sort_by_key(|it| !errands.iter().any(|errand| errand.path.starts_with(&it.folder)));
        let answer = match projects.first() {
            Some(project) => self.ask(snapshot, project, requests.clone().into(), bench)?,
            None => ApplicationAnswer { failure: Some("there is no manage.py".into()), ..ApplicationAnswer::default() },
        };
        let needed = errands.iter().zip(&requests).find(|(_, request)| request["is_needed"] == true);
        match answer.failure.zip(needed) {
            None => Ok(answer.files),
            Some((failure, (errand, _))) => Err(Error::unproven(
                "no-migration",
                format!("the change needs {}, and Django could not write it: {failure}", errand.summary),
                "make `manage.py check` pass; tests.pass-env in regraft.toml hands it the secrets that it needs",
            )),
        }
    }
}

impl Python {
    fn applications(&self, snapshot: &Snapshot) -> Result<Vec<FoundApplication>> {
        let is_own = |path: &RelPath| {
            path.extension() == "py" && !is_test_path(path) && !path.parts().any(|part| lists(ASIDE, part))
        };
        let mut found = Vec::new();
        for file in snapshot.files().iter().filter(|path| path.file_name() == "manage.py" && is_own(path)) {
            if snapshot.try_text(file)?.is_some_and(|text| text.contains("django")) {
                found.push(FoundApplication {
                    file: file.clone(),
                    entry: json!({"manage": file.file_name()}),
                    folder: file.parent(),
                });
            }
        }
        let calls = APPLICATIONS.map(|class| format!("{class}("));
        let files = snapshot.containing_any(&calls.each_ref().map(String::as_str), is_own)?;
        // Django loads its own Celery application, which would not load without it.
        if found.is_empty() && !files.is_empty() {
            found = self.visit(snapshot, |program| {
                Ok(program.modules(&files)?.into_iter().filter_map(|it| made_in(program, it)).collect())
            })?;
        }
        Ok(if found.len() > MOST_APPLICATIONS { Vec::new() } else { found })
    }

    /// Loads the application, and asks for its surface or, given `requests`, for migrations.
    fn ask(
        &self,
        snapshot: &Snapshot,
        application: &FoundApplication,
        requests: Value,
        bench: &dyn Workbench,
    ) -> Result<ApplicationAnswer> {
        let layout = self.layout(snapshot)?;
        let package = layout.package_of(&application.file);
        let Some(interpreter) = package.environment.interpreter.clone() else {
            return Ok(ApplicationAnswer {
                failure: Some("no Python was found".into()),
                ..ApplicationAnswer::default()
            });
        };
        let (root, folder) = (bench.root()?, bench.scratch("applications")?);
        for (name, text) in SCRIPTS {
            fs::write(folder.join(name), text).map_err(|cause| Error::io("write", folder.join(name), &cause))?;
        }
        let roots: Vec<_> =
            [&application.folder].into_iter().chain(layout.roots_seen_by(package)).map(|it| it.under(root)).collect();
        let question = json!({"root": root, "import_roots": roots, "entry": application.entry, "requests": requests});
        let output = bench.run(&Process {
            program: interpreter,
            args: vec![folder.join(SCRIPTS[0].0).into()],
            folder: application.folder.clone(),
            env: Vec::new(),
            input: Some(question.to_string().into()),
        })?;
        let last_words =
            || output.stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it ended early").into();
        Ok(serde_json::from_str(&output.stdout)
            .unwrap_or_else(|_| ApplicationAnswer { failure: Some(last_words()), ..ApplicationAnswer::default() }))
    }
}

/// The application that `module` makes as it loads, or in a function that needs no arguments.
fn made_in<'a>(program: &Program<'a>, module: &'a Module) -> Option<FoundApplication> {
    let is_application = |callee: &Expr| {
        let name = program.named_variable_of(module, callee).filter(|it| it.module.is_own()).is_none();
        name && module.outline.original_name(callee).is_some_and(|name| APPLICATIONS.contains(&name))
    };
    let made = expressions(module).into_iter().filter_map(Expr::as_call_expr).filter(|call| is_application(&call.func));
    let factories: Vec<Option<Function>> =
        made.map(|call| Function::around(module, ruff_text_size::Ranged::range(call))).collect();
    let needs_nothing = |it: &&Function| {
        it.class().is_none() && it.node.parameters.iter_non_variadic_params().all(|it| it.default.is_some())
    };
    let factory = match factories.iter().any(Option::is_none) {
        true => None,
        false => Some(factories.iter().flatten().find(needs_nothing)?.name()),
    };
    let file = module.path.clone()?;
    let entry = json!({"module": program.module_names(&file).into_iter().next()?, "factory": factory});
    Some(FoundApplication { folder: program.root_of(&file), file, entry })
}
