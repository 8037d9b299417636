"""Public names of published libraries are renamed with --keep-old, and the old tests stand in for the users.

The old tests must pass on the renamed library. `inline --deprecated` then migrates them, and they must pass with
deprecation warnings as errors.
"""

import random
import re
import shlex
from pathlib import Path
from typing import Any

from projects import SWEPT, Project
from sweep import count_passed, new_name, passing_tests, regraft
from symbols import Symbol, symbols

COUNTS = {
    "sqlparse": 9,
    "h11": 9,
    "voluptuous": 9,
    "itsdangerous": 9,
    "tinydb": 9,
    "@tanstack-form-core": 2,
    "strsim": 4,
}
PROJECTS = [project for project in SWEPT if project.name in COUNTS]
TEST_FILE = re.compile(r"(^|/)tests?/.*\.(py|md|ts|rs)$")
STRING = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""")
OUTPUT = re.compile(r"^ {4}(?!>>> |\.\.\. ).+", re.MULTILINE)
# A project may make every warning an error in its own tests, as its users need not.
LENIENT = {"python": "{} -W default::DeprecationWarning"}
# TypeScript's aliases do not warn as they run, so there the count of migrated names is the only evidence.
STRICT = {"python": "{} -W error::DeprecationWarning", "js": "{}", "rust": "RUSTFLAGS='-D deprecated' {}"}


def trial(binary: Path, project: Project, seed: int) -> dict[str, Any]:
    project.reset()
    tests = [path for path in project.must("git ls-files").splitlines() if TEST_FILE.search(path)]
    before = passing_tests(project)
    renamed, declined = _rename(binary, project, tests, random.Random(seed))

    project.must(shlex.join(["git", "checkout", "--", *tests]))
    with_aliases = _passing(project, LENIENT.get(project.language, "{}").format(project.test))
    reply = regraft(binary, project, "inline", "--deprecated", "--skip-tests")
    print(f"{project.name}: {reply['status']}: {reply['summary']}", flush=True)
    migrated = _passing(project, STRICT[project.language].format(project.test))
    now_spelled = _words(project, tests)
    return {
        "package": project.package,
        "renamed": len(renamed),
        "declined": declined,
        "tests": before,
        "with_aliases": with_aliases,
        "names_migrated": sum(name in now_spelled for name in renamed),
        "strict": migrated,
    }


def _rename(binary: Path, project: Project, tests: list[str], chance: random.Random) -> tuple[list[str], int]:
    """Rename public items and methods that the tests spell. Give their new names, and how many were declined."""
    spelled = _words(project, tests) - _beyond_aliases(project, tests)
    candidates = sorted({_key(symbol) for symbol in symbols(project) if _is_public(symbol) and symbol.name in spelled})
    chance.shuffle(candidates)
    renamed: list[str] = []
    declined = 0
    for key in candidates:
        # Each alias moves the lines below it.
        symbol = next((symbol for symbol in symbols(project) if _key(symbol) == key), None)
        if symbol is None or new_name(symbol) in renamed:
            continue
        reply = regraft(binary, project, "rename", symbol.target, new_name(symbol), "--keep-old")
        print(f"{reply['status']:9}{project.name}: {symbol.target} {symbol.name}  {reply['summary'][:200]}", flush=True)
        if reply["status"] == "applied":
            renamed.append(new_name(symbol))
        else:
            declined += 1
        if len(renamed) == COUNTS[project.name]:
            break
    return renamed, declined


def _beyond_aliases(project: Project, tests: list[str]) -> set[str]:
    """The names that the tests override, or expect in printed text. No alias can keep those."""
    found: set[str] = set()
    for path in tests:
        text = (project.root / path).read_text()
        printed = OUTPUT.findall(text) if path.endswith(".md") else STRING.findall(text)
        found.update(re.findall(r"\w+", " ".join(printed)), re.findall(r"\bdef (\w+)", text))
    return found


def _key(symbol: Symbol) -> tuple[str, str, str]:
    return symbol.path, symbol.name, symbol.kind


def _is_public(symbol: Symbol) -> bool:
    return (symbol.top_level or symbol.kind == "method") and not symbol.name.startswith("_")


def _words(project: Project, paths: list[str]) -> set[str]:
    return {word for path in paths for word in re.findall(r"\w+", (project.root / path).read_text())}


def _passing(project: Project, command: str) -> int:
    """How many tests pass, also if some fail."""
    output = project.shell(command.replace(" -x", "")).stdout
    print(*re.findall(r"^(?:FAILED|ERROR) .*", output, re.MULTILINE)[:10], sep="\n", flush=True)
    return count_passed(output)
