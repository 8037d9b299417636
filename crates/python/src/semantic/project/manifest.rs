//! What `pyproject.toml`, `setup.cfg`, `setup.py` and pytest's settings say of a package.

use std::sync::LazyLock;

use regex::Regex;
use regraft_plan::{RelPath, Snapshot, pattern};
use ruff_python_ast::PythonVersion;
use toml::Value;

#[derive(Default)]
pub(super) struct PythonManifest {
    pub name: Option<String>,
    pub requires: Vec<String>,
    /// Import roots, relative to the package.
    pub roots: Vec<String>,
    pub oldest_version: Option<PythonVersion>,
}

/// In a key path, `*` stands for every entry of a table or an array.
const ROOT_KEYS: &[&[&str]] = &[
    &["tool", "setuptools", "package-dir", ""],
    &["tool", "setuptools", "packages", "find", "where", "*"],
    &["tool", "poetry", "packages", "*", "from"],
    &["tool", "pdm", "build", "package-dir"],
    &["tool", "maturin", "python-source"],
    &["tool", "uv", "build-backend", "module-root"],
    &["tool", "hatch", "build", "targets", "wheel", "sources", "*"],
    &["tool", "pytest", "ini_options", "pythonpath", "*"],
    &["tool", "pytest", "pythonpath", "*"],
    &["tool", "ty", "environment", "root", "*"],
    &["tool", "pyright", "extraPaths", "*"],
];
const REQUIREMENT_KEYS: &[&[&str]] = &[
    &["project", "dependencies", "*"],
    &["project", "optional-dependencies", "*", "*"],
    &["dependency-groups", "*", "*"],
];

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)(?:^|\bsetup\(\s*)name\s*=\s*["']?([\w.-]+)"#));
static PACKAGE_DIR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)package_dir\s*=\s*(?:=|\{\s*["']{2}\s*:)\s*["']?([\w./-]+)"#));
/// pytest's setting, whose value goes on in the indented lines that follow. In `pytest.toml` it is an array.
static PYTHONPATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^pythonpath[ \t]*[=:](.*(?:\n(?:[ \t#;].*|\r?$))*)"));
/// One folder of that value, or a comment.
static FOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[#;].*|"([^"]*)"|'([^']*)'|([^\s\[\],]+)"#));
static PYTHON_REQUIRES: LazyLock<Regex> = LazyLock::new(|| pattern(r"python_requires\s*=\s*(.+)"));
static LOWER_BOUND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:^|>=?|[~=]=|[~^"'])\s*(\d+\.\d+)"#));

impl PythonManifest {
    /// A manifest that cannot be read says nothing: a broken file elsewhere must not stop a change.
    pub fn read(snapshot: &Snapshot, folder: &RelPath) -> Self {
        let text = |name: &str| snapshot.try_text(&folder.join(name).ok()?).ok().flatten();
        let project = text("pyproject.toml").and_then(|text| toml::from_str::<Value>(&text).ok());
        let mut manifest = project.as_ref().map(Self::of_pyproject).unwrap_or_default();
        for text in ["setup.cfg", "setup.py", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"]
            .into_iter()
            .filter_map(text)
        {
            let first = |pattern: &Regex| Some(pattern.captures(&text)?.get(1)?.as_str());
            manifest.name = manifest.name.or_else(|| first(&NAME).map(normalise));
            manifest.oldest_version = manifest.oldest_version.or_else(|| first(&PYTHON_REQUIRES).and_then(version));
            manifest.roots.extend(first(&PACKAGE_DIR).map(String::from));
            manifest.roots.extend(first(&PYTHONPATH).into_iter().flat_map(folders).map(String::from));
        }
        manifest
    }

    fn of_pyproject(project: &Value) -> Self {
        let strings = |keys: &[&[&str]]| -> Vec<&str> {
            keys.iter().flat_map(|key| select(project, key)).filter_map(Value::as_str).collect()
        };
        let poetry = [&["tool", "poetry", "dependencies"][..], &["tool", "poetry", "group", "*", "dependencies"]];
        let poetry = poetry.into_iter().flat_map(|key| select(project, key)).filter_map(Value::as_table);
        let requires = poetry.flat_map(|table| table.keys().map(String::as_str)).chain(strings(REQUIREMENT_KEYS));
        let wheel_packages = strings(&[&["tool", "hatch", "build", "targets", "wheel", "packages", "*"]]);
        let wheel_roots = wheel_packages.into_iter().filter_map(|package| Some(package.rsplit_once('/')?.0));
        let pythonpath = strings(&[&["tool", "pytest", "ini_options", "pythonpath"]]).into_iter().flat_map(folders);
        let python = strings(&[&["project", "requires-python"], &["tool", "poetry", "dependencies", "python"]]);
        Self {
            name: strings(&[&["project", "name"], &["tool", "poetry", "name"]]).first().map(|name| normalise(name)),
            requires: requires.map(normalise).collect(),
            roots: strings(ROOT_KEYS).into_iter().chain(wheel_roots).chain(pythonpath).map(String::from).collect(),
            oldest_version: python.into_iter().find_map(version),
        }
    }
}

fn folders(value: &str) -> impl Iterator<Item = &str> {
    FOLDER.captures_iter(value).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

fn select<'a>(value: &'a Value, key: &[&str]) -> Vec<&'a Value> {
    let Some((first, rest)) = key.split_first() else { return vec![value] };
    let children: Vec<&Value> = match (*first, value) {
        ("*", Value::Array(items)) => items.iter().collect(),
        ("*", Value::Table(table)) => table.values().collect(),
        (name, _) => value.get(name).into_iter().collect(),
    };
    children.into_iter().flat_map(|child| select(child, rest)).collect()
}

/// The name that starts a requirement, in the form in which names are compared.
fn normalise(requirement: &str) -> String {
    let name = requirement.trim().chars().take_while(|c| c.is_alphanumeric() || "-_.".contains(*c));
    name.map(|c| if c.is_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect()
}

/// A version such as `3.9`, or the lower bound of a range such as `>=3.9,<4`.
pub(super) fn version(text: &str) -> Option<PythonVersion> {
    let (major, minor) = LOWER_BOUND.captures(text)?.get(1)?.as_str().split_once('.')?;
    Some(PythonVersion { major: major.parse().ok()?, minor: minor.parse().ok()? })
}
