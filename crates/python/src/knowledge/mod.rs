//! What libraries do with the names and the values that they are given.
//!
//! Each library has one file of rows. A row is a module, some names in it, and what holds for each of them:
//!
//! ```text
//! ("functools", "cache lru_cache", &[Wrapper]),
//! ```
//!
//! A module that ends in `.*` stands for any module of that package, and the name `*` for every name of the module.
//! A method's module is its class, as in `builtins.str`. Whatever has no row is unknown, and so may do anything.

mod attrs;
mod builtins;
mod celery;
mod click;
mod declared;
pub(crate) mod django;
mod fact;
mod factory_boy;
mod fastapi;
mod fire;
mod flask;
mod hosts;
mod libcst;
mod loading;
mod marshmallow;
mod mcp;
mod mock;
mod msgspec;
mod pydantic;
mod pytest;
mod rest_framework;
mod rq;
mod six;
pub(crate) mod sqlalchemy;
mod standard;
mod table;
mod typer;
mod wtforms;
mod yaml;
mod zope;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use fact::KnowledgeRows;

pub(crate) use builtins::{CONTAINERS, IMMUTABLE, UNTYPED};
pub use declared::Treatment;
pub(crate) use fact::{Fact, NameForm, OutsideNaming, Schema, Service, Store};
pub(crate) use hosts::{ARGUMENT_MAPPINGS, FOUND_BY_NAME, LOADED_NAMES, READ_BY_NAME};
pub(crate) use loading::loads_quietly;
pub(crate) use pytest::{MODULE_SET_UP, RUNNER_NAMES};
pub(crate) use standard::{
    BINDING_METHODS, CARRIERS, DISPATCHING, DUCK_METHODS, DUCK_TYPED, NAME_MAPPINGS, OPTION_PARSERS, PLAIN_MODULES,
    SIGNATURE_READERS, STREAM_METHODS,
};
pub use table::{known_names, outside_name_table};

const LIBRARIES: &[KnowledgeRows] = &[
    attrs::ROWS,
    builtins::ROWS,
    celery::ROWS,
    click::ROWS,
    django::ROWS,
    factory_boy::ROWS,
    fastapi::ROWS,
    fire::ROWS,
    flask::ROWS,
    libcst::ROWS,
    marshmallow::ROWS,
    mcp::ROWS,
    mock::ROWS,
    msgspec::ROWS,
    pydantic::ROWS,
    pytest::ROWS,
    rest_framework::ROWS,
    rq::ROWS,
    six::ROWS,
    sqlalchemy::ROWS,
    standard::ROWS,
    typer::ROWS,
    wtforms::ROWS,
    yaml::ROWS,
    zope::ROWS,
];

/// Packages that offer another's names, each with that other.
const TWINS: &[(&str, &str)] = &[
    ("_pytest", "pytest"),
    ("attr", "attrs"),
    ("mock", "unittest.mock"),
    ("posixpath", "os.path"),
    ("pytest_asyncio", "pytest"),
    ("typing_extensions", "typing"),
];

#[derive(Default)]
struct FactTable {
    by_name: FxHashMap<String, Vec<Fact>>,
    by_last_word: FxHashMap<&'static str, Vec<Fact>>,
    packages: FxHashSet<&'static str>,
}

static TABLE: LazyLock<FactTable> = LazyLock::new(|| {
    let mut table = FactTable::default();
    for (module, name, facts) in rows() {
        table.by_name.entry(format!("{module}.{name}")).or_default().extend(facts);
        table.by_last_word.entry(name).or_default().extend(facts);
        table.packages.extend(module.split('.').next());
    }
    table
});

/// Each name that has a row, with its module and what that row says.
pub(crate) fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static [Fact])> {
    let all = LIBRARIES.iter().copied().flatten();
    all.flat_map(|&(module, names, facts)| names.split_whitespace().map(move |name| (module, name, facts)))
}

/// The last words of the names for which `fact` holds.
pub(crate) fn names_with(fact: Fact) -> impl Iterator<Item = &'static str> {
    rows().filter(move |(.., facts)| facts.contains(&fact)).map(|(_, name, _)| name)
}

/// What is known of a qualified name. A built-in goes by its plain name.
pub(crate) fn facts(name: &str) -> &'static [Fact] {
    let (package, rest) = name.split_once('.').unwrap_or(("builtins", name));
    let package = TWINS.iter().find(|(twin, _)| *twin == package).map_or(package, |(_, own)| own);
    let name = format!("{package}.{rest}");
    let (module, last) = name.rsplit_once('.').unwrap_or_default();
    let keys = [name.clone(), format!("{module}.*"), format!("{package}.*.{last}")];
    keys.iter().find_map(|key| TABLE.by_name.get(key)).map_or(&[], Vec::as_slice)
}

/// What is known of anything that is called `word`, in whichever library.
pub(crate) fn facts_of_namesakes(word: &str) -> &'static [Fact] {
    TABLE.by_last_word.get(word).map_or(&[], Vec::as_slice)
}

/// Whether the rows speak for the package of `name`, so that its lack of a row means something.
pub(crate) fn covers(name: &str) -> bool {
    let package = name.split_once('.').map_or("builtins", |(package, _)| package);
    TABLE.packages.contains(package) || ruff_python_stdlib::sys::is_known_standard_library(12, package)
}

#[cfg(test)]
mod tests {
    use crate::knowledge::{Fact, facts};

    #[test]
    fn a_name_is_found_under_a_twin_and_a_wildcard() {
        assert!(facts("typing_extensions.cast").contains(&Fact::TakesType));
        assert!(facts("django.db.models.fields.related.ForeignKey").contains(&Fact::NamesClass));
        assert!(facts("pytest.mark.slow").contains(&Fact::Marker));
        assert!(!facts("pytest.mark.parametrize").contains(&Fact::Marker));
        assert_eq!(facts("sqlalchemy.cast"), []);
    }
}
