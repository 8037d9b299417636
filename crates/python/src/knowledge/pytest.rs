//! pytest and pytest-mock.

use super::fact::{Fact::*, KnowledgeRows};

/// Names that pytest or unittest looks up in the modules and classes of tests.
pub(crate) const RUNNER_NAMES: &str = "pytestmark pytest_plugins collect_ignore collect_ignore_glob setup_module \
    teardown_module setup_function teardown_function setup_class teardown_class setup_method teardown_method \
    setUpModule tearDownModule load_tests";

/// Those of them that apply to every test of their module.
pub(crate) const MODULE_SET_UP: &str =
    "pytestmark setup_module teardown_module setup_function teardown_function setUpModule tearDownModule";

pub(super) const ROWS: KnowledgeRows = &[
    ("pytest.*", "fixture yield_fixture", &[Filler, Defers, CalledByOthers, Fixture]),
    ("pytest.mark", "*", &[Constant, Marker, KeepsClass, CalledByOthers]),
    ("pytest.mark", "parametrize", &[Constant, Filler, KeepsClass, CalledByOthers]),
    ("pytest.mark", "usefixtures", &[Constant, Marker, KeepsClass, CalledByOthers, NamesFixture]),
    ("pytest", "approx param", &[Constant, MakesObject]),
    ("pytest", "raises warns", &[OnlyLooksAtFirst]),
    ("pytest", "importorskip", &[ImportsByName]),
    ("pytest", "lazy_fixture", &[NamesFixture]),
    ("pytest.FixtureRequest", "getfixturevalue", &[NamesFixture]),
    ("pytest.MonkeyPatch", "delattr setattr", &[WritesMember, PatchesPath]),
    ("pytest_lazy_fixtures", "lf", &[NamesFixture]),
    ("pytest_mock.MockerFixture", "spy", &[WritesMember]),
];
