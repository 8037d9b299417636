//! The rows of `knowledge/` against the libraries as they are installed, and against the manual.

use std::{collections::BTreeMap, env, fs, path::Path};

use regraft_python::{known_names, outside_name_table};
use ruff_python_stdlib::sys::is_known_standard_library;

/// Names that an older version of their library has.
const OLDER: &str = "pydantic.BaseSettings pytest.lazy_fixture";

fn source_under(path: &Path, source: &mut String) {
    if path.extension().is_some_and(|extension| extension == "py" || extension == "pyi") {
        source.extend(fs::read_to_string(path));
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten().filter(|entry| entry.file_name() != "locale");
    entries.for_each(|entry| source_under(&entry.path(), source));
}

#[test]
fn every_row_names_something_that_its_library_defines() {
    let versions = fs::read_dir(regraft_testkit::repository().join(".tools/python/lib")).unwrap();
    let installed = versions.flatten().next().unwrap().path().join("site-packages");
    let others = regraft_testkit::repository().join(".tools/libraries");
    let (mut sources, mut missing) = (BTreeMap::new(), Vec::new());
    for (module, name) in known_names().into_iter().filter(|(_, name)| *name != "*") {
        let package = module.split('.').next().unwrap();
        let is_standard = is_known_standard_library(8, package) || is_known_standard_library(12, package);
        if is_standard || regraft_model::lists(OLDER, &format!("{package}.{name}")) {
            continue;
        }
        let source = sources.entry(package).or_insert_with(|| {
            let (mut source, twins) =
                (String::new(), [format!("_{package}"), format!("{package}.py"), package.trim_end_matches('s').into()]);
            for name in twins.into_iter().chain([package.into()]) {
                [&installed, &others].into_iter().for_each(|folder| source_under(&folder.join(&name), &mut source));
            }
            source
        });
        let definitions = [
            format!("def {name}("),
            format!(" as {name}"),
            format!("class {name}"),
            format!("{name} = "),
            format!("{name}: "),
            format!("\"{name}\""),
        ];
        if !definitions
            .iter()
            .any(|definition| memchr::memmem::find(source.as_bytes(), definition.as_bytes()).is_some())
        {
            missing.push(format!("{module}.{name}"));
        }
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_manual_has_the_table_of_outside_names() {
    let path = regraft_testkit::repository().join("docs/python-applications.md");
    let (page, table) = (fs::read_to_string(&path).unwrap(), outside_name_table());
    let start = page.find("| Library | Through |").unwrap();
    let end = page[start..].find("\n\n").map_or(page.len(), |length| start + length + 1);
    if env::var_os("UPDATE_EXPECT").is_some() {
        return fs::write(&path, [&page[..start], &table, &page[end..]].concat()).unwrap();
    }
    assert_eq!(page[start..end], table, "UPDATE_EXPECT=1 rewrites it");
}
