//! pytest and unittest are read per test.

use regraft_testkit::Project;

use super::change::{PRICE, breaking, change, harmless, runs, shop, tally, unittest};

const TESTS: &str = "import pytest\n\nimport price\n\n\n@pytest.mark.parametrize('n', [0, 2])\n\
                     def test_total(n):\n    assert price.total(n) in (0, 2, 4)\n";

fn pytest(options: &str) -> Project {
    let config = format!("[pytest]\naddopts = {options}\n");
    Project::new(&[("price.py", PRICE), ("test_price.py", TESTS), ("pytest.ini", &config)])
}

#[test]
fn every_failure_is_named_with_its_innermost_frame_despite_exitfirst() {
    let project = pytest("-x --tb=no");
    let reply = change(&project).edit("price.py", "n * 2", "n.twice()").is("rejected").says("has no attribute 'twice'");
    reply.names(&["test_price.py::test_total[0]", "test_price.py::test_total[2]"]).points_at("price.py:2");
}

#[test]
fn a_test_file_that_no_longer_loads_is_named() {
    let project = pytest("");
    let reply = change(&project).edit("price.py", "def", "int('x')\ndef").is("rejected");
    reply.names(&["test_price.py"]).says("ValueError").points_at("price.py:1");
}

#[test]
fn xdist_is_read_through_a_command_of_the_users() {
    let project = pytest("");
    project.write("check.sh", "pytest -q -n 1\n");
    let failing = change(&project).edit("price.py", "n * 2", "n * 3").args(&["--test-cmd", "sh check.sh"]);
    failing.is("rejected").names(&["test_price.py::test_total[2]"]).points_at("test_price.py:8");
}

#[test]
fn a_run_that_tests_nothing_proves_nothing() {
    let project = pytest("");
    let filtered = breaking(&project).env("PYTEST_ADDOPTS", "-k nothing");
    filtered.is("unproven").code("no-tests").says("2 skipped or deselected");
    breaking(&project).args(&["--test-cmd", "pytest --collect-only"]).is("unproven").code("no-tests");
}

#[test]
fn snapshots_are_not_updated() {
    let project = pytest("--snapshot-update");
    project
        .write("test_price.py", "import price\n\n\ndef test_total(snapshot):\n    assert price.total(3) == snapshot\n");
    project.write("__snapshots__/test_price.ambr", "# serializer version: 1\n# name: test_total\n  6\n# ---\n");
    harmless(&project).is("rejected").names(&["test_price.py::test_total"]);
}

#[test]
fn a_runner_that_a_test_starts_is_not_the_projects() {
    let project = pytest("");
    project.write(
        "sample.py",
        "import unittest\n\nclass Red(unittest.TestCase):\n    def test_red(self):\n        self.fail()\n",
    );
    project.write(
        "test_price.py",
        "import subprocess, sys, pytest\n\ndef test_nested():\n    assert pytest.main(['sample.py']) == 1\n    \
         assert subprocess.call([sys.executable, '-m', 'unittest', 'sample']) == 1\n",
    );
    harmless(&project).args(&["--allow-untested"]).is("verified").says("\"1 passed;");
}

#[test]
fn a_doctest_may_go_with_its_function_but_not_alone() {
    let project = pytest("--doctest-modules");
    let doctest = "    '''\n    >>> half(2)\n    1\n    '''\n";
    let half = format!("def half(n):\n{doctest}    return n // 2\n");
    project.write("price.py", format!("{PRICE}{half}"));
    change(&project).edit("price.py", &half, "").is("verified");
    change(&project).edit("price.py", doctest, "").is("unproven").names(&["price.py::price.half"]);
}

#[test]
fn unittest_names_a_failing_subtest_and_a_module_that_does_not_load() {
    let project = shop("with self.subTest(n=3):\n    self.assertEqual(price.total(3), 6)");
    harmless(&project).is("rejected").names(&["tests.py::Price::test_total"]).points_at("tests.py:9");
    change(&project).edit("price.py", "def", "int('x')\ndef").is("rejected").says("ValueError").points_at("price.py:1");
}

#[test]
fn unittest_reaches_tests_in_folders_that_are_no_packages() {
    let tests = unittest("price", "");
    let project = Project::new(&[("price.py", PRICE), ("tests.py", &tests), ("checks/unit/tests.py", &tests)]);
    breaking(&project)
        .is("rejected")
        .names(&["checks/unit/tests.py::Price::test_total", "tests.py::Price::test_total"]);
}

#[test]
fn django_runs_its_own_tests() {
    let manage = "import sys\nfrom django.conf import settings\nfrom django.core.management import execute_from_command_line\n\n\
                  settings.configure()\nexecute_from_command_line(sys.argv)\n";
    let tests = "from django.test import SimpleTestCase\n\nimport price\n\nclass Price(SimpleTestCase):\n    \
                 def test_total(self):\n        self.assertEqual(price.total(2), 4)\n";
    let project = Project::new(&[("price.py", PRICE), ("manage.py", manage), ("test_price.py", tests)]);
    breaking(&project).is("rejected").names(&["test_price.py::Price::test_total"]);
}

#[test]
fn ahead_of_a_long_suite_the_tests_that_last_reached_the_change_reject_it() {
    let project = pytest("");
    project.shell("mv test_price.py test_till.py");
    let slow = format!(
        "import time, pytest\n\n@pytest.mark.parametrize('n', range(15))\ndef test_slow(n):\n    {}\n    time.sleep(1)\n",
        tally(&project)
    );
    project.write("test_slow.py", slow);
    harmless(&project).is("verified");
    assert_eq!(runs(&project), 15, "the baseline runs none of the tests that pass after the change");
    change(&project).edit("price.py", "n * 2", "n * 3").is("rejected").names(&["test_till.py::test_total[2]"]);
    assert_eq!(runs(&project), 15, "the slow tests do not run again");
}

#[test]
fn a_short_baseline_still_shows_lost_tests_and_old_failures() {
    let project = pytest("");
    harmless(&project).edit("test_price.py", "[0, 2]", "[0]").is("unproven").code("tests-lost").says("test_total[2]");
    // This change mends the test, so nothing shows that it was red. The next must not be blamed for it.
    project.write("test_odd.py", "import price\n\ndef test_odd():\n    assert price.total(0) == 2\n");
    harmless(&project).is("verified");
    change(&project).edit("price.py", "n * 2", "2 * n").is("unproven").code("red-baseline");
}

#[test]
fn a_known_failure_does_not_stop_the_workers_of_xdist() {
    let project = pytest("-x -n 1");
    project.write("test_a.py", "def test_red():\n    assert False\n");
    let changed = change(&project).edit("price.py", "n * 2", "n * 3").args(&["--allow-failing-baseline"]);
    changed.is("rejected").names(&["test_price.py::test_total[2]"]);
}

#[test]
fn a_run_that_ends_early_on_both_sides_is_unproven() {
    let project = pytest("");
    project
        .write("test_a.py", "import pytest\n\ndef test_fine():\n    pass\n\ndef test_end():\n    pytest.exit('', 0)\n");
    breaking(&project).is("unproven").code("tests-unfinished");
}
