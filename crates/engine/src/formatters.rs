//! Which formatter a project uses for a file, and how it is called.

use std::{cell::LazyCell, collections::HashMap, path::PathBuf};

use regraft_model::{Languages, Package};
use regraft_plan::{RelPath, Result, Snapshot};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum FormatterTool {
    Ruff,
    Black,
    Prettier,
    Biome,
    Rustfmt { edition: String },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Formatter {
    tool: FormatterTool,
    pub program: PathBuf,
    /// Where it runs, so that it finds its configuration.
    pub folder: RelPath,
}

/// How a formatter is given its files.
pub(crate) enum FormatterCall {
    /// It rewrites the files that are named after these arguments.
    InPlace(&'static [&'static str]),
    /// It formats standard input.
    Filter(Vec<String>),
}

impl Formatter {
    pub fn call(&self) -> FormatterCall {
        match &self.tool {
            FormatterTool::Ruff => FormatterCall::InPlace(&["format", "--no-cache", "--force-exclude"]),
            FormatterTool::Black => FormatterCall::InPlace(&["--quiet", "--fast"]),
            FormatterTool::Prettier => FormatterCall::InPlace(&["--write"]),
            FormatterTool::Biome => FormatterCall::InPlace(&["format", "--write"]),
            // Given a file, it would go on into the file's modules.
            FormatterTool::Rustfmt { edition } => {
                FormatterCall::Filter(vec!["--quiet".into(), format!("--edition={edition}")])
            }
        }
    }
}

/// The formatter of each of `paths` that has one: configured by the project, and installed.
pub(crate) fn detect<'p>(
    languages: &Languages,
    snapshot: &Snapshot,
    paths: impl Iterator<Item = &'p RelPath>,
) -> Result<Vec<(&'p RelPath, Formatter)>> {
    let python = || {
        languages.iter().find(|language| language.name() == "python")?.capabilities().toolchain?.packages(snapshot).ok()
    };
    let python_packages = LazyCell::new(|| python().unwrap_or_default());
    let mut known = HashMap::new();
    let mut found = Vec::new();
    for path in paths {
        let Some(language) = languages.of(path).map(|language| language.name()) else { continue };
        let near = Near { snapshot, path };
        let formatter = known.entry((language, path.parent())).or_insert_with(|| match language {
            "python" => near.python(|| &python_packages),
            "typescript" => near.script(),
            "rust" => near.rust(),
            _ => None,
        });
        found.extend(formatter.clone().map(|formatter| (path, formatter)));
    }
    Ok(found)
}

/// The folders above one file.
struct Near<'a> {
    snapshot: &'a Snapshot,
    path: &'a RelPath,
}

impl Near<'_> {
    fn python<'p>(&self, packages: impl FnOnce() -> &'p [Package]) -> Option<Formatter> {
        let hook = |id: &str| self.holding(&[".pre-commit-config.yaml"], id);
        let black = self
            .holding(&["pyproject.toml"], "[tool.black")
            .or_else(|| hook("id: black"))
            .map(|folder| (FormatterTool::Black, "black", folder));
        let ruff = self
            .holding(&["ruff.toml", ".ruff.toml"], "")
            .or_else(|| self.holding(&["pyproject.toml"], "[tool.ruff"))
            .or_else(|| hook("id: ruff-format"));
        // A project that configures both lints with Ruff and formats with Black.
        let (tool, name, folder) = black.or(ruff.map(|folder| (FormatterTool::Ruff, "ruff", folder)))?;
        let package = packages()
            .iter()
            .filter(|package| self.path.starts_with(&package.folder))
            .max_by_key(|package| package.folder.as_str().len());
        let beside =
            package.and_then(|package| which::which_in(name, package.interpreter.as_ref()?.parent(), "/").ok());
        Some(Formatter { tool, program: beside.or_else(|| which::which(name).ok())?, folder })
    }

    fn script(&self) -> Option<Formatter> {
        let is_prettier_config = |file: &RelPath| {
            file.file_name().starts_with(".prettierrc") || file.file_name().starts_with("prettier.config.")
        };
        let configured = |folder: &RelPath| {
            self.snapshot.files_under(folder).iter().any(|file| is_prettier_config(file) && file.parent() == *folder)
        };
        let prettier =
            self.path.ancestors().find(configured).or_else(|| self.holding(&["package.json"], "\"prettier\""));
        let biome =
            self.holding(&["biome.json", "biome.jsonc"], "").map(|folder| (FormatterTool::Biome, "biome", folder));
        let prettier = prettier.map(|folder| (FormatterTool::Prettier, "prettier", folder));
        let installed = |name: &str| {
            let mut bins = self.path.ancestors().map(|up| up.under(self.snapshot.root()).join("node_modules/.bin"));
            bins.find_map(|bin| which::which_in(name, Some(bin), "/").ok()).or_else(|| which::which(name).ok())
        };
        let mut tools = biome.into_iter().chain(prettier);
        tools.find_map(|(tool, name, folder)| Some(Formatter { tool, program: installed(name)?, folder }))
    }

    /// rustfmt needs no configuration to be a project's formatter: a file that it leaves unchanged shows that it is.
    fn rust(&self) -> Option<Formatter> {
        let edition = |folder: RelPath| {
            let manifest: toml::Table = self.snapshot.text(&folder.join("Cargo.toml").ok()?).ok()?.parse().ok()?;
            let of = |table: &toml::Table| Some(table.get("package")?.get("edition")?.as_str()?.to_owned());
            of(&manifest).or_else(|| of(manifest.get("workspace")?.as_table()?))
        };
        let tool = FormatterTool::Rustfmt { edition: self.path.ancestors().find_map(edition).unwrap_or("2015".into()) };
        let folder = self.holding(&["rustfmt.toml", ".rustfmt.toml"], "").unwrap_or_default();
        Some(Formatter { tool, program: which::which("rustfmt").ok()?, folder })
    }

    /// The nearest folder in which one of the files `names` holds `text`.
    fn holding(&self, names: &[&str], text: &str) -> Option<RelPath> {
        let holds = |folder: &RelPath, name: &str| {
            folder.join(name).and_then(|file| self.snapshot.text(&file)).is_ok_and(|content| content.contains(text))
        };
        self.path.ancestors().find(|folder| names.iter().any(|name| holds(folder, name)))
    }
}
