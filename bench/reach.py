"""How many of the sites that other fixers rewrite the default transforms rewrite too, in old releases."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import timed
from projects import Project
from servers import NODE_PEERS, PYTHON_PEERS
from sites import rewritten, tokens

FLOORS = {
    "python": (".refactronrc.json", {"pythonVersion": "3.11"}),
    "js": ("jsconfig.json", {"compilerOptions": {"target": "es2022"}}),
}
ESLINT_RULES = ("no-var", "prefer-template", "prefer-object-spread")
Site = tuple[str, int]
Sources = dict[str, str]


def reach(binary: Path, project: Project) -> dict[str, Any]:
    project.reset()
    project.must(project.test)
    grammar, glob = ("python", "*.py") if project.language == "python" else ("javascript", "*.js")
    files = project.must(f"git ls-files '{glob}'").splitlines()
    old = _read(project, files)
    before = {path: tokens(source, grammar) for path, source in old.items()}

    def sites(new: Sources) -> set[Site]:
        return {(path, at) for path in new for at in rewritten(before[path], tokens(new[path], grammar))}

    def changed_by(fix: Callable[[Project, list[str]], None]) -> Sources:
        project.reset()
        fix(project, files)
        return {path: source for path, source in _read(project, files).items() if source != old[path]}

    def regraft(project: Project, _: list[str]) -> None:
        name, floor = FLOORS[project.language]
        (project.root / name).write_text(json.dumps(floor))
        timed([binary, "transform", "--test-cmd", project.test], project.root, project.env)
        project.must(project.test)

    ours, theirs, broken = sites(changed_by(regraft)), set[Site](), []
    for peer in [_pyupgrade] if project.language == "python" else [_eslint, _lebab]:
        new = changed_by(peer)
        faulty = [] if _passes(project, new) else [path for path in new if not _passes(project, {path: new[path]})]
        broken += [f"{peer.__name__.strip('_')}: {path}" for path in faulty]
        theirs |= sites({path: source for path, source in new.items() if path not in faulty})
    project.reset()

    def by_rule(found: set[Site]) -> dict[str, int]:
        return dict(sorted(Counter(str(before[path][at].rule) for path, at in found).items()))

    for label, found in {"only theirs": theirs - ours, "only ours": ours - theirs}.items():
        for path, at in sorted(found):
            print(f"{project.name} {label}: {before[path][at].rule} {path}:{before[path][at].line + 1}")
    counts = {"theirs": by_rule(theirs), "both": by_rule(theirs & ours), "only_ours": by_rule(ours - theirs)}
    return {"package": project.package, "language": project.language, **counts, "broken": broken}


def _read(project: Project, files: list[str]) -> Sources:
    return {path: (project.root / path).read_text() for path in files}


def _passes(project: Project, new: Sources) -> bool:
    project.reset()
    for path, source in new.items():
        (project.root / path).write_text(source)
    return project.shell(project.test).returncode == 0


def _pyupgrade(project: Project, files: list[str]) -> None:
    timed([PYTHON_PEERS / "pyupgrade", "--py311-plus", *files], project.root, project.env, ok=(0, 1))


def _eslint(project: Project, files: list[str]) -> None:
    flags = ["--fix", "--no-config-lookup", "--no-inline-config", "--parser-options=sourceType:commonjs"]
    rules = [f"--rule={rule}: 1" for rule in ESLINT_RULES]
    timed([NODE_PEERS / ".bin/eslint", *flags, *rules, *files], project.root, project.env)


def _lebab(project: Project, files: list[str]) -> None:
    for path in files:
        flags = ["--replace", path, "--transform", "let,template,includes"]
        timed([NODE_PEERS / ".bin/lebab", *flags], project.root, project.env)
