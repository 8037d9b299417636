//! The project's own checkers, which know the types in templates: `vue-tsc`, `svelte-check` and Angular's `ngc`.

use std::{fs, path::PathBuf, sync::LazyLock};

use regex::Regex;
use regraft_lsp::engine_failed;
use regraft_model::{Process, Workbench, is_test_path};
use regraft_plan::{Fault, RelPath, Result, pattern};
use serde_json::Value;

use super::compile::{Diagnostic, run_compiler};
use crate::semantic::project::JsProject;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
static OF_NGC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:(?:Error: )?(\S.*?):(\d+):(\d+) - )?error ((?:NG|TS)-?\d+): (.*?)\r?$"));
static OF_SVELTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\d+ ERROR "(.*?)" (\d+):(\d+) ()"(.*)"\r?$"#));

#[derive(Clone, Copy)]
pub(super) enum FrameworkChecker {
    Angular,
    Svelte,
    Vue,
}

impl FrameworkChecker {
    /// The one that has more to say of `files` than `tsc` has.
    pub fn for_files(project: &JsProject, files: &[RelPath]) -> Result<Option<Self>> {
        let has = |extension: &str| files.iter().any(|file| file.extension() == extension);
        let is_angular = files.first().is_some_and(|file| project.depends_on(file, "@angular/core"))
            && project
                .directives()?
                .all()
                .iter()
                .any(|class| !is_test_path(&class.name.path) && files.contains(&class.name.path));
        Ok([(has("vue"), Self::Vue), (has("svelte"), Self::Svelte), (is_angular, Self::Angular)]
            .into_iter()
            .find(|it| it.0)
            .map(|it| it.1))
    }

    /// Its package, and its command.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Angular => ("@angular/compiler-cli", "ngc"),
            Self::Svelte => ("svelte-check", "svelte-check"),
            Self::Vue => ("vue-tsc", "vue-tsc"),
        }
    }

    /// `None` if it is not installed.
    pub fn run(self, project: &JsProject, config: &RelPath, bench: &dyn Workbench) -> Result<Option<Vec<Fault>>> {
        let (package, command) = self.names();
        let Some(mut process) = installed(project, config, package, command) else {
            bench.remark(format!("{command} is not installed, so the types in templates are unchecked"));
            return Ok(None);
        };
        project.snapshot.monitor().step(format!("Checking {config} with {command}"));
        bench.remark(format!("checked with {command}"));
        let (arguments, diagnostic): (&[&str], &Regex) = match self {
            Self::Vue => return run_compiler(process, project, config, bench).map(Some),
            Self::Angular => (&["--noEmit", "--project"], &OF_NGC),
            Self::Svelte => (&["--output", "machine", "--threshold", "error", "--tsconfig"], &OF_SVELTE),
        };
        // SvelteKit writes the types of its routes from their places.
        if let Some(mut sync) =
            installed(project, config, "@sveltejs/kit", "svelte-kit").filter(|_| matches!(self, Self::Svelte))
        {
            sync.args.push("sync".into());
            bench.run(&Process { folder: config.parent(), ..sync })?;
        }
        process.args.extend(arguments.iter().map(Into::into));
        process.args.push(format!("./{}", config.file_name()).into());
        let output = bench.run(&Process { folder: config.parent(), ..process })?;
        let said = COLOUR.replace_all(&format!("{}{}", output.stdout, output.stderr), "").into_owned();
        let reader = Diagnostic { project, shadow: bench.root()?, folder: config.parent(), config };
        let faults: Vec<Fault> = diagnostic.captures_iter(&said).map(|found| reader.fault(&found)).collect();
        if output.code != Some(0) && faults.is_empty() {
            let said: String = said.chars().take(600).collect();
            return Err(engine_failed(format!("{command} failed on {config}: {}", said.trim())));
        }
        Ok(Some(faults))
    }
}

/// How to start `command` of the `package` that is installed for `config`.
fn installed(project: &JsProject, config: &RelPath, package: &str, command: &str) -> Option<Process> {
    let script: PathBuf = config.under(project.snapshot.root()).ancestors().skip(1).find_map(|folder| {
        let home = folder.join("node_modules").join(package);
        let manifest: Value = serde_json::from_slice(&fs::read(home.join("package.json")).ok()?).ok()?;
        Some(home.join(manifest["bin"][command].as_str().or(manifest["bin"].as_str())?))
    })?;
    Some(Process { program: which::which("node").ok()?, args: vec![script.into()], ..Process::default() })
}
