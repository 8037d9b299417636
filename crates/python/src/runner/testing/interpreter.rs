//! A package's interpreter, and what is installed for it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regraft_model::{
    Package,
    testing::{Ground, Suite, is_sample, quote},
};
use regraft_plan::{RealPath, RelPath, Result};

pub(super) struct Interpreter {
    path: PathBuf,
    /// Of all the project's packages, the suite's own first.
    import_roots: Vec<RelPath>,
    /// The names under which the project's packages are installed, as their `.dist-info` folders spell them.
    distributions: BTreeSet<String>,
    /// Each folder outside the project from which one of its packages was installed, with that package's folder.
    checkouts: Vec<(PathBuf, RelPath)>,
    is_installed: bool,
    /// The import path and all that is installed on it, one to a line.
    listing: String,
}

impl Interpreter {
    pub fn of(ground: &Ground, all: &[Package], package: &Package) -> Result<Option<Self>> {
        let Some(path) = path_of(package) else { return Ok(None) };
        let question = format!("{} -B -c {}", word(&path), quote("import sys; print(*sys.path, sep=chr(10))"));
        let Some(mut listing) = (ground.ask)(&RelPath::root(), &question, &[])? else { return Ok(None) };

        let root = ground.tree.root();
        let (sites, others): (Vec<PathBuf>, Vec<PathBuf>) =
            listing.lines().map(PathBuf::from).partition(|folder| folder.to_string_lossy().ends_with("-packages"));
        let entries = sites.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let entries: BTreeSet<PathBuf> = entries.filter(|entry| !entry.ends_with("__pycache__")).collect();
        let (mut distributions, mut checkouts) = (BTreeSet::new(), Vec::new());
        for entry in entries {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if let Some((distribution, _)) = name.strip_suffix(".dist-info").and_then(|it| it.split_once('-')) {
                let distribution = normalised(distribution);
                let named =
                    all.iter().find(|it| it.name.as_deref().is_some_and(|name| normalised(name) == distribution));
                let source = source_folder(&entry);
                if named.is_some() || source.as_ref().is_some_and(|it| it.starts_with(root)) {
                    distributions.insert(distribution);
                }
                checkouts.extend(source.filter(|it| !it.starts_with(root)).zip(named.map(|it| it.folder.clone())));
            }
            listing.extend([&*name, "\n"]);
        }
        let is_linked = others
            .iter()
            .filter(|it| it.is_absolute())
            .flat_map(|it| it.real())
            .any(|folder| all.iter().flat_map(|package| &package.import_roots).any(|it| it.under(root) == folder));
        let others = all.iter().filter(|other| other.folder != package.folder && !is_sample(other));
        let import_roots = [package].into_iter().chain(others).flat_map(|it| it.import_roots.clone()).collect();
        let is_installed = is_linked || !distributions.is_empty();
        Ok(Some(Self { path, import_roots, distributions, checkouts, is_installed, listing }))
    }

    pub fn has(&self, module: &str) -> bool {
        self.listing.lines().any(|line| line == module)
    }

    pub fn command(&self, arguments: &str) -> String {
        format!("{} {arguments}", word(&self.path))
    }

    /// Gives `suite` what the injected code needs to know of this environment.
    pub fn serve(&self, suite: &mut Suite) {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        suite.tools += &self.listing;
        suite.is_installed |= self.is_installed;
        let settings = &mut suite.settings;
        settings.push(("interpreter", text(&self.path)));
        settings.extend(self.import_roots.iter().map(|root| ("import-root", root.as_str().to_owned())));
        settings.extend(self.distributions.iter().map(|name| ("package", name.clone())));
        for (other, own) in &self.checkouts {
            settings.extend([("checkout", text(other)), ("checkout-of", own.as_str().to_owned())]);
        }
        settings.extend(self.is_installed.then(|| ("installed", String::new())));
    }
}

pub(super) fn path_of(package: &Package) -> Option<PathBuf> {
    package.interpreter.clone().or_else(|| which::which("python3").or_else(|_| which::which("python")).ok())
}

pub(super) fn word(path: &Path) -> String {
    quote(&path.to_string_lossy())
}

fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}

fn source_folder(dist_info: &Path) -> Option<PathBuf> {
    let origin: serde_json::Value = serde_json::from_slice(&fs::read(dist_info.join("direct_url.json")).ok()?).ok()?;
    url::Url::parse(origin["url"].as_str()?).ok()?.to_file_path().ok()?.real().ok().filter(|it| it.is_dir())
}
