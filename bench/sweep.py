"""Random refactorings of published projects, with no extra flags, judged by each project's own tests."""

import json
import random
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from projects import SEMVER, SWEPT, Language, Project
from symbols import Symbol, source_files, symbols

COUNTS = {"rename": 40, "move": 30, "move-file": 15, "add-parameter": 30}
PYTHON_RENAMES = 100
PARAMETERS = {".py": ("swept: bool = False", "True"), ".rs": ("_swept: bool", "true"), ".ts": ("swept = false", "true")}
# Refusing is the right answer to these, so they count neither for nor against.
TRUE_REFUSALS = {"outside-project"}


@dataclass(frozen=True)
class Case:
    project: Project
    args: tuple[str, ...]
    inverse: tuple[str, ...] = ()


def sweep(binary: Path, language: Language, operation: str, seed: int, count: int | None) -> dict[str, Any]:
    count = count or (PYTHON_RENAMES if (language, operation) == ("python", "rename") else COUNTS[operation])
    projects = [project for project in SWEPT if project.language == language]
    if (language, operation) == ("rust", "move-file"):
        projects.append(SEMVER)  # The others have too few modules.
    for project in projects:
        project.reset()
    passing = {project: _passing(project) for project in projects}
    if red := [project.name for project in projects if not passing[project]]:
        raise RuntimeError(f"red before any change: {red}")

    tally: Counter[str] = Counter()
    for case in _draw(projects, operation, random.Random(seed), count):
        outcome, detail = _judge(binary, case, passing[case.project])
        case.project.reset()
        tally[outcome] += 1
        print(f"{outcome:8}{case.project.name}: {shlex.join(case.args)}  {detail[:300]}", flush=True)
    counts = {outcome: tally[outcome] for outcome in ("right", "missed", "refused", "wrong")}
    return {"language": language, "operation": operation, "seed": seed, **counts}


def _draw(projects: list[Project], operation: str, chance: random.Random, count: int) -> list[Case]:
    """Take turns over the projects and, within each, over the kinds of symbol."""
    piles: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for project in projects:
        for kind, case in _cases(project, operation):
            piles[kind, project.name].append(case)
    turns = []
    for key in sorted(piles):
        chance.shuffle(piles[key])
        turns += [(turn, chance.random(), case) for turn, case in enumerate(piles[key])]
    return [case for _, _, case in sorted(turns, key=lambda turn: turn[:2])[:count]]


def _cases(project: Project, operation: str) -> Iterator[tuple[str, Case]]:
    if operation == "move-file":
        for path in map(PurePosixPath, source_files(project)):
            if path.stem not in ("__init__", "__main__", "lib", "main", "mod", "build"):
                for to in (path.with_stem(f"{path.stem}_swept"), path.parent / "swept" / path.name):
                    yield "file", Case(project, ("move-file", str(path), str(to)))
        return
    for symbol in symbols(project):
        suffix = PurePosixPath(symbol.path).suffix
        if operation == "rename":
            yield symbol.kind, Case(project, ("rename", symbol.target, _new_name(symbol)), (symbol.path, symbol.name))
        elif operation == "move" and symbol.top_level:
            to = PurePosixPath(symbol.path).with_name(f"swept{suffix}")
            yield symbol.kind, Case(project, ("move", symbol.target, str(to)))
        elif operation == "add-parameter" and symbol.kind in ("function", "method"):
            parameter, value = PARAMETERS.get(suffix, PARAMETERS[".ts"])
            yield symbol.kind, Case(project, ("change-signature", symbol.target, "--add", parameter, "--value", value))


def _new_name(symbol: Symbol) -> str:
    if symbol.name.isupper():
        return f"{symbol.name}_SWEPT"
    return f"{symbol.name}_swept" if symbol.name.islower() else f"{symbol.name}Swept"


def _judge(binary: Path, case: Case, passing: int) -> tuple[str, str]:
    project = case.project
    reply = _regraft(binary, project, *case.args)
    if reply["status"] != "applied":
        if _changed(project):
            return "wrong", f"{reply['status']}, but the tree changed"
        error = reply.get("error", {"code": "", "message": reply["summary"]})
        return "refused" if error["code"] in TRUE_REFUSALS else "missed", " ".join(error["message"].split())
    if (now := _passing(project)) != passing:
        return "wrong", f"{now} tests pass, and {passing} did"
    if case.inverse:
        back = _regraft(binary, project, "rename", _position_after(case), case.inverse[1])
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


def _regraft(binary: Path, project: Project, *args: str) -> Any:
    return json.loads(project.shell(shlex.join([str(binary), "--json", "-C", ".", *args])).stdout)


def _changed(project: Project) -> list[str]:
    return project.must("git status --porcelain").splitlines()


def _passing(project: Project) -> int:
    done = project.shell(project.test)
    counts = re.findall(r"^(?!\s*Test Files).*?(\d+) pass(?:ed|ing)|^# pass +(\d+)", done.stdout, re.MULTILINE)
    return 0 if done.returncode else sum(int(first or second) for first, second in counts)
