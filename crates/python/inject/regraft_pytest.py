"""A pytest plugin that reports each test, keeps the run going to its end, and runs a selection when there is one."""

from __future__ import annotations

import os
from json import dumps

import pytest
from regraft_shadow import IN_TEST, SHADOW, TEST_ID, append, setting

# Options of pytest and of snapshot plugins that would cut the run short or rewrite what it expects.
_OVERRIDES: dict[str, object] = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "stepwise": False,
    "stepwise_skip": False,
    "usepdb": False,
    "tbstyle": "native",
    "update_snapshots": False,
    "snapshot_update": False,
    "force_regen": False,
    "regen_all": False,
}


def _emit(**record: object) -> None:
    append("reports", "jsonl", dumps(record) + "\n")


def _is_doctest(subject: pytest.Item | pytest.TestReport | pytest.CollectReport) -> bool:
    if isinstance(subject, pytest.Item):
        return hasattr(subject, "dtest")
    return str((getattr(subject, "location", None) or [""])[-1]).startswith("[doctest]")


class Namer:
    """Tells the code under test which test is running."""

    def __init__(self, config: pytest.Config) -> None:
        self.root = str(getattr(config, "rootpath", None) or vars(config)["rootdir"])

    def split(self, nodeid: str) -> tuple[str, str]:
        path, _, name = nodeid.partition("::")
        return os.path.normpath(os.path.join(self.root, path)), name

    def test_id(self, nodeid: str) -> str:
        """The id by which Regraft knows a test: its file's path from the project root, `::`, and its name."""
        file, name = self.split(nodeid)
        return f"{os.path.relpath(file, SHADOW).replace(os.sep, '/')}::{name}"

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        os.environ[TEST_ID] = self.test_id(nodeid).replace("\0", "")

    def pytest_runtest_logfinish(self) -> None:
        os.environ.pop(TEST_ID, None)


class Recorder:
    def __init__(self, namer: Namer) -> None:
        self.split = namer.split
        self.test_id = namer.test_id
        self.selection = set(setting("select"))
        self.files = {test.partition("::")[0] for test in self.selection}
        self.running: dict[str, list[pytest.TestReport]] = {}
        self.finished = 0
        self.is_cut_short = False

    def record(self, nodeid: str, status: str, report: pytest.TestReport | pytest.CollectReport) -> None:
        file, name = self.split(nodeid)
        failed = status == "failed"
        crash = getattr(report.longrepr, "reprcrash", None)
        reason = report.longrepr[2] if isinstance(report.longrepr, (tuple, list)) else ""
        _emit(
            kind="test",
            file=file,
            name=name,
            status=status,
            message=crash.message if failed and crash else reason,
            trace=str(report.longrepr) if failed else "",
            doctest=_is_doctest(report),
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.record(report.nodeid, report.outcome, report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        reports = self.running.setdefault(report.nodeid, [])
        reports.append(report)
        # A worker of xdist that crashes reports no phase.
        if report.when not in ("setup", "call"):
            self.finish(report.nodeid)

    def finish(self, nodeid: str) -> None:
        self.finished += 1
        reports = self.running.pop(nodeid)
        failed = [report for report in reports if report.failed]
        calls = [report for report in reports if report.when == "call"]
        if failed:
            self.record(nodeid, "failed", failed[0])
        else:
            self.record(nodeid, "passed" if calls and calls[-1].passed else "skipped", reports[-1])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.is_cut_short = self.finished < session.testscollected and not session.config.option.collectonly

    def pytest_unconfigure(self) -> None:
        if not self.is_cut_short:
            _emit(kind="finished")

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        _emit(kind="deselected", count=len(items))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        def is_selected(item: pytest.Item) -> bool:
            test = self.test_id(item.nodeid)
            return test in self.selection or test.partition("::")[0] in self.selection

        if self.selection:
            items[:] = filter(is_selected, items)


class Presumer:
    """Reports as passed, without running them, those of the collected tests that pass after the change."""

    def __init__(self, namer: Namer, presumed: set[str]) -> None:
        self.namer = namer
        self.presumed = presumed

    # Last, so that a test which the project deselects is not reported.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        left = []
        for item in items:
            if self.namer.test_id(item.nodeid) in self.presumed:
                file, name = self.namer.split(item.nodeid)
                _emit(
                    kind="test", file=file, name=name, status="passed", message="", trace="", doctest=_is_doctest(item)
                )
            else:
                left.append(item)
        items[:] = left


class Pruner:
    """Spares a selection the cost of importing the other test files."""

    def __init__(self, files: set[str]) -> None:
        self.files = {os.path.normpath(os.path.join(SHADOW, file)) for file in files}

    def pytest_ignore_collect(self, collection_path: os.PathLike[str]) -> bool | None:
        path = os.fspath(collection_path)
        unwanted = os.path.isfile(path) and path not in self.files and not path.endswith("__init__.py")
        return unwanted or None


def _override(config: pytest.Config, options: dict[str, object]) -> None:
    vars(config.option).update({name: value for name, value in options.items() if hasattr(config.option, name)})


def _pass_on_to_workers(config: pytest.Config) -> None:
    """A worker of xdist parses the arguments and `addopts` anew, so it has to load this plugin too."""
    if getattr(config.option, "numprocesses", None) or getattr(config.option, "tx", None):
        given = config.invocation_params
        object.__setattr__(given, "args", ("-p", __name__, *given.args))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if hasattr(config, "workerinput"):
        _override(config, _OVERRIDES)
        config.pluginmanager.register(Namer(config))
        return
    if IN_TEST in os.environ:
        return
    plugins = os.environ.pop("PYTEST_PLUGINS", "")
    others = ",".join(name for name in plugins.split(",") if name != __name__)
    os.environ.update({IN_TEST: "1", **({"PYTEST_PLUGINS": others} if others else {})})

    def restore() -> None:
        os.environ.pop(IN_TEST, None)
        os.environ["PYTEST_PLUGINS"] = plugins

    config.add_cleanup(restore)
    namer = Namer(config)
    recorder = Recorder(namer)
    presumed = set(setting("presume"))
    _override(config, {**_OVERRIDES, "dist": "no", "tx": []} if recorder.selection or presumed else _OVERRIDES)
    _pass_on_to_workers(config)
    config.pluginmanager.register(namer)
    config.pluginmanager.register(recorder)
    if presumed:
        config.pluginmanager.register(Presumer(namer, presumed))
    if recorder.selection and int(pytest.__version__.partition(".")[0]) >= 7:
        config.pluginmanager.register(Pruner(recorder.files))
    _emit(kind="started")
