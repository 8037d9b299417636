"""Random refactorings of published projects, judged afterwards by each project's own tests.

A plain sweep gives no extra flags. A blind one gives --skip-tests, so that the plan must be right by itself.
"""

import json
import random
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from projects import SEMVER, SWEPT, Language, Project
from symbols import GRAMMARS, Symbol, source_files, symbols

COUNTS = {"rename": 40, "move": 30, "move-file": 15, "add-parameter": 30}
PYTHON_RENAMES = 100
BLIND_OPERATIONS = ("rename", "move", "delete", "add-parameter", "remove-parameter", "reorder", "inline")
# Of each operation. Fewer where a case takes longer.
BLIND_COUNTS = {"python": 30, "js": 18, "rust": 8}
BLIND_PYTHON_RENAMES = 70
PARAMETERS = {".py": ("swept: bool = False", "True"), ".rs": ("_swept: bool", "true"), ".ts": ("swept = false", "true")}
# Refusing is the right answer to these, so they count neither for nor against.
TRUE_REFUSALS = {"outside-project", "still-used"}


@dataclass(frozen=True)
class Case:
    project: Project
    args: tuple[str, ...]
    inverse: tuple[str, ...] = ()


def sweep(binary: Path, language: Language, operation: str, seed: int, count: int | None) -> dict[str, Any]:
    count = count or (PYTHON_RENAMES if (language, operation) == ("python", "rename") else COUNTS[operation])
    return _sweep(binary, language, operation, seed, count, is_blind=False)


def blind_sweep(binary: Path, language: Language, operation: str, seed: int, count: int | None) -> dict[str, Any]:
    count = count or (BLIND_PYTHON_RENAMES if (language, operation) == ("python", "rename") else BLIND_COUNTS[language])
    return _sweep(binary, language, operation, seed, count, is_blind=True)


def _sweep(binary: Path, language: Language, operation: str, seed: int, count: int, is_blind: bool) -> dict[str, Any]:
    projects = [project for project in SWEPT if project.language == language]
    if (language, operation) == ("rust", "move-file"):
        projects.append(SEMVER)  # The others have too few modules.
    for project in projects:
        project.reset()
    passing = {project: _baseline(project) for project in projects}
    if red := [project.name for project in projects if not passing[project]]:
        raise RuntimeError(f"red before any change: {red}")

    tally: Counter[str] = Counter()
    for case in _draw(projects, operation, random.Random(seed), count):
        asked = Case(case.project, (*case.args, "--skip-tests")) if is_blind else case
        outcome, detail = _judge(binary, asked, passing[case.project])
        case.project.reset()
        tally[outcome] += 1
        print(f"{outcome:8}{case.project.name}: {shlex.join(case.args)}  {detail[:300]}", flush=True)
    counts = {outcome: tally[outcome] for outcome in ("right", "missed", "refused", "wrong")}
    return {"language": language, "operation": operation, "seed": seed, **counts}


def _draw(projects: list[Project], operation: str, chance: random.Random, count: int) -> list[Case]:
    """Take turns over the projects and, within each, over the kinds of symbol."""
    piles: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for project in projects:
        for kind, case in cases(project, operation):
            piles[kind, project.name].append(case)
    turns = []
    for key in sorted(piles):
        chance.shuffle(piles[key])
        turns += [(turn, chance.random(), case) for turn, case in enumerate(piles[key])]
    return [case for _, _, case in sorted(turns, key=lambda turn: turn[:2])[:count]]


def cases(project: Project, operation: str) -> Iterator[tuple[str, Case]]:
    if operation == "move-file":
        for path in map(PurePosixPath, source_files(project)):
            if path.stem not in ("__init__", "__main__", "lib", "main", "mod", "build"):
                for to in (path.with_stem(f"{path.stem}_swept"), path.parent / "swept" / path.name):
                    yield "file", Case(project, ("move-file", str(path), str(to)))
        return
    spellings = _spellings(project) if operation == "delete" else Counter()
    for symbol in symbols(project):
        suffix = PurePosixPath(symbol.path).suffix
        if operation == "rename":
            yield symbol.kind, Case(project, ("rename", symbol.target, new_name(symbol)), (symbol.path, symbol.name))
        elif operation == "move" and symbol.top_level:
            to = PurePosixPath(symbol.path).with_name(f"swept{suffix}")
            yield symbol.kind, Case(project, ("move", symbol.target, str(to)))
        elif operation == "add-parameter" and symbol.kind in ("function", "method"):
            parameter, value = PARAMETERS.get(suffix, PARAMETERS[".ts"])
            yield symbol.kind, Case(project, ("change-signature", symbol.target, "--add", parameter, "--value", value))
        elif operation == "remove-parameter" and symbol.unread:
            yield symbol.kind, Case(project, ("change-signature", symbol.target, "--remove", symbol.unread[0]))
        elif operation == "reorder" and len(symbol.parameters) > 1:
            order = ",".join(reversed(symbol.parameters))
            yield symbol.kind, Case(project, ("change-signature", symbol.target, "--order", order))
        elif operation == "delete" and symbol.kind != "parameter" and spellings[symbol.name] == 1:
            yield symbol.kind, Case(project, ("delete", symbol.target))
        elif operation == "inline" and symbol.kind == "local" and symbol.spellings == 2:
            yield symbol.kind, Case(project, ("inline", symbol.target))


def _spellings(project: Project) -> Counter[str]:
    """How many lines of code spell each word, leaving out imports, lists of exports and comments."""
    paths = [path for path in project.must("git ls-files").splitlines() if PurePosixPath(path).suffix in GRAMMARS]
    lines = (line for path in paths for line in (project.root / path).read_text().splitlines())
    only_names = re.compile(r"""\s*(import |from \S+ import |(pub )?use |export \{|#|//|/?\*|["']\w+["'],$)""")
    return Counter(word for line in lines if not only_names.match(line) for word in set(re.findall(r"\w+", line)))


def new_name(symbol: Symbol) -> str:
    if symbol.name.isupper():
        return f"{symbol.name}_SWEPT"
    return f"{symbol.name}_swept" if symbol.name.islower() else f"{symbol.name}Swept"


def _judge(binary: Path, case: Case, passing: int) -> tuple[str, str]:
    project = case.project
    reply = regraft(binary, project, *case.args)
    if reply["status"] != "applied":
        if _changed(project):
            return "wrong", f"{reply['status']}, but the tree changed"
        error = reply.get("error", {"code": "", "message": reply["summary"]})
        return "refused" if error["code"] in TRUE_REFUSALS else "missed", " ".join(error["message"].split())
    if case.args[0] == "delete":  # A Rust item takes the examples in its documentation along.
        passing -= len(re.findall(r"^-\s*/// ```", project.must("git diff"), re.MULTILINE)) // 2
    if (now := passing_tests(project)) != passing:
        return "wrong", f"{now} tests pass, and {passing} did"
    if case.inverse:
        back = regraft(binary, project, "rename", _position_after(case), case.inverse[1])
        if back["status"] != "applied":
            return "missed", f"renaming back: {back.get('error', {}).get('message')}"
        if changed := _changed(project):
            return "wrong", f"renaming back does not restore {changed}"
    return "right", ""


def _position_after(case: Case) -> str:
    """Where the new name now stands on the definition's line. An added attribute can push that line down."""
    path, line, _ = case.args[1].rsplit(":", 2)
    lines = (case.project.root / path).read_text().splitlines()
    for number in range(int(line), len(lines) + 1):
        if found := re.search(rf"(?<![\w$]){re.escape(case.args[2])}\b", lines[number - 1]):
            return f"{path}:{number}:{found.start() + 1}"
    return case.args[2]


def regraft(binary: Path, project: Project, *args: str) -> Any:
    return json.loads(project.shell(shlex.join([str(binary), "--json", "-C", ".", *args])).stdout)


def _changed(project: Project) -> list[str]:
    return project.must("git status --porcelain").splitlines()


@cache
def _baseline(project: Project) -> int:
    return passing_tests(project)


def passing_tests(project: Project) -> int:
    # Python would take bytecode for current after a change of the same size in the same second, as a reordering is.
    done = project.shell(f"export PYTHONDONTWRITEBYTECODE=1; {project.test}")
    return 0 if done.returncode else count_passed(done.stdout)


def count_passed(output: str) -> int:
    counts = re.findall(r"^(?!\s*Test Files).*?(\d+) pass(?:ed|ing)|^# pass +(\d+)", output, re.MULTILINE)
    return sum(int(first or second) for first, second in counts)
