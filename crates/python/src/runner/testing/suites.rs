//! Finding pytest, unittest and Django's runner.

use std::{collections::BTreeSet, env};

use regraft_model::{
    Package,
    testing::{Ground, Suite, is_aside, is_sample, nested, own_files, quote, with_enclosing},
};
use regraft_plan::{RelPath, Result};

use super::interpreter::Interpreter;

const PYTEST_FILES: &[&str] = &["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const PYTEST_SECTIONS: &[(&str, &str)] =
    &[("pyproject.toml", "[tool.pytest"), ("tox.ini", "[pytest]"), ("setup.cfg", "[tool:pytest]")];

pub(super) fn find(
    language: &'static str,
    ground: &Ground,
    all: &[Package],
    chosen: &[&Package],
) -> Result<Vec<Suite>> {
    let mut suites = Vec::new();
    for package in with_enclosing(all, chosen).filter(|package| stands_alone(ground, all, package)) {
        let packages: Vec<Package> = nested(all, package).filter(|it| stands_alone(ground, all, it)).cloned().collect();
        let files: Vec<&RelPath> = own_files(ground.tree, &packages, package).collect();
        if !files.iter().any(|file| is_test_file(file)) && !configures_pytest(ground, &package.folder) {
            continue;
        }
        let Some(interpreter) = Interpreter::of(ground, all, package)? else { continue };
        let homes = inner_homes(ground, &package.folder, &files);
        for folder in [&package.folder].into_iter().chain(&homes) {
            let apart = packages.iter().map(|it| &it.folder).chain(&homes);
            let apart: Vec<&RelPath> = apart.filter(|it| *it != folder && it.starts_with(folder)).collect();
            let is_own = |file: &&RelPath| file.starts_with(folder) && !apart.iter().any(|it| file.starts_with(it));
            let tests: Vec<&RelPath> = files.iter().copied().filter(is_own).filter(|it| is_test_file(it)).collect();
            if tests.is_empty() && !configures_pytest(ground, folder) {
                continue;
            }
            let Some((name, arguments)) = runner(ground, folder, &interpreter, &tests, &apart) else { continue };
            let commands = arguments.iter().map(|it| interpreter.command(it)).collect();
            let reads = |file: &RelPath| matches!(file.extension(), "py" | "ipynb" | "md" | "rst" | "txt");
            let is_pytest = name == "pytest";
            let mut suite = Suite {
                selects: is_pytest,
                presumes: is_pytest,
                reads,
                ..Suite::new(folder, name, Some(language), commands)
            };
            interpreter.serve(&mut suite);
            suites.push(suite);
        }
    }
    Ok(suites)
}

/// The folders inside a package whose tests have a runner of their own, such as one that holds Django's `manage.py`.
fn inner_homes(ground: &Ground, package: &RelPath, files: &[&RelPath]) -> Vec<RelPath> {
    if configures_pytest(ground, package) || ground.has(package, "conftest.py") || is_django(ground, package) {
        return Vec::new();
    }
    let is_mark = |name: &str| name == "manage.py" || name == "tox.ini" || PYTEST_FILES.contains(&name);
    let marked: BTreeSet<RelPath> = files.iter().filter(|it| is_mark(it.file_name())).map(|it| it.parent()).collect();
    let is_home = |folder: &&RelPath| {
        let mut parts = folder.below(package).unwrap_or_default().split('/');
        let is_own_code = *folder != package && !parts.any(|it| is_aside(it) || it == "test" || it == "tests");
        is_own_code && (is_django(ground, folder) || configures_pytest(ground, folder))
    };
    marked.iter().filter(is_home).cloned().collect()
}

/// Other frameworks have a `manage.py` too.
fn is_django(ground: &Ground, folder: &RelPath) -> bool {
    ground.text(folder, "manage.py").to_lowercase().contains("django")
}

/// Whether a package's tests are run from its own folder, and not as part of an enclosing package's.
fn stands_alone(ground: &Ground, all: &[Package], package: &Package) -> bool {
    let covers = |outer: &Package| {
        let inner = package.folder.below(&outer.folder).filter(|inner| !inner.is_empty());
        let is_test_data = inner.is_some_and(|inner| inner.starts_with("tests/") || inner.starts_with("test/"));
        let shares_setup = inner.is_some() && outer.interpreter == package.interpreter;
        is_test_data
            || shares_setup && configures_pytest(ground, &outer.folder) && !configures_pytest(ground, &package.folder)
    };
    !is_sample(package) && !all.iter().any(covers)
}

fn configures_pytest(ground: &Ground, folder: &RelPath) -> bool {
    PYTEST_FILES.iter().any(|name| ground.has(folder, name))
        || PYTEST_SECTIONS.iter().any(|(name, section)| ground.text(folder, name).contains(section))
}

fn is_test_file(file: &RelPath) -> bool {
    let stem = file.stem();
    file.extension() == "py" && (stem.starts_with("test") || stem.ends_with("_test") || stem.ends_with("_tests"))
}

/// The runner's name, and the interpreter's arguments for each time that it is started.
fn runner(
    ground: &Ground,
    folder: &RelPath,
    interpreter: &Interpreter,
    tests: &[&RelPath],
    apart: &[&RelPath],
) -> Option<(&'static str, Vec<String>)> {
    let is_configured = configures_pytest(ground, folder) || ground.has(folder, "conftest.py");
    if !(is_configured && interpreter.has("pytest")) {
        // With no settings named to it, pytest-django sets nothing up.
        let pytest_knows_django = interpreter.has("pytest_django") && env::var_os("DJANGO_SETTINGS_MODULE").is_some();
        if ground.has(folder, "manage.py") && interpreter.has("django") && !pytest_knows_django {
            return Some(("django", vec!["manage.py test --noinput".into()]));
        }
        if let Some(script) = ["runtests.py", "tests/runtests.py"].into_iter().find(|it| ground.has(folder, it)) {
            return Some(("unittest", vec![script.into()]));
        }
    }
    let is_found = tests.iter().any(|file| file.stem().starts_with("test_") || file.stem().ends_with("_test"));
    if interpreter.has("pytest") && (is_configured || is_found) {
        let ignored = apart.iter().map(|it| format!(" {}", quote(&format!("--ignore={}", it.relative_to(folder)))));
        return Some(("pytest", vec![format!("-m pytest{}", ignored.collect::<String>())]));
    }
    discoveries(ground, folder, tests).map(|arguments| ("unittest", arguments))
}

/// The runs of unittest that reach all of `tests` between them, unless some are written for pytest.
fn discoveries(ground: &Ground, folder: &RelPath, tests: &[&RelPath]) -> Option<Vec<String>> {
    let (mut starts, mut has_cases) = (BTreeSet::<RelPath>::new(), false);
    for file in tests {
        let source = ground.text(&RelPath::root(), file.as_str());
        let spells = |words: &[&str]| words.iter().any(|word| source.contains(*word));
        let is_unittest = spells(&["unittest", "TestCase"]);
        has_cases |= is_unittest;
        if file.below(folder).is_some_and(|inner| inner.split('/').any(is_aside)) {
            continue;
        }
        let has_functions = file.stem().starts_with("test_") && spells(&["\ndef test_"]);
        if spells(&["import pytest", "from pytest "]) || has_functions && !is_unittest {
            return None;
        }
        if spells(&["def test", "load_tests", "TestCase"]) {
            // Discovery enters only folders that are packages.
            starts.extend(file.ancestors().find(|up| up == folder || !ground.has(up, "__init__.py")));
        }
    }
    if starts.is_empty() {
        starts.insert(folder.clone());
    }
    let named_last = tests.iter().any(|file| !file.stem().starts_with("test"));
    let pattern = if named_last { format!(" -p {}", quote("*test*.py")) } else { String::new() };
    let discovery = |start: &RelPath| {
        let start = if start == folder { String::new() } else { format!(" -s {}", quote(&start.relative_to(folder))) };
        format!("-m unittest discover{start}{pattern}")
    };
    has_cases.then(|| starts.iter().map(discovery).collect())
}
