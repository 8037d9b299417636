"""Seeded extractions and inlinings in code that the tests run, judged afterwards by the tests and the type checker.

Running the tests after each case would take hours, so many cases are applied to one tree, which is judged once.
"""

import difflib
import random
import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from extractors import Extractor, Regraft, Rope, RustAnalyzer
from projects import HOME, SWEPT, Language, Project
from ranges import Draw, draws, parts_of_longest
from sweep import passing_tests
from symbols import GRAMMARS

TOOLS = {"python": ("Regraft", "Rope"), "js": ("Regraft",), "rust": ("Regraft", "rust-analyzer")}
COUNTS = {"extract": {"python": 200, "js": 120, "rust": 75}, "inline": {"python": 110, "js": 70, "rust": 45}}
ROUND_TRIPS = [project for project in SWEPT if project.name in ("sqlparse", "light-my-request", "strsim")]
LONGEST_CHAIN = 40
# A wrong change can make a test endless.
PATIENCE = 300

# The text of each source file.
Tree = dict[str, str]


@dataclass(frozen=True)
class Step:
    draw: Draw
    tree: Tree


def sweep(binary: Path, language: Language, operation: str, tool: str, seed: int, count: int | None) -> dict[str, Any]:
    projects = [project for project in SWEPT if project.language == language]
    chance, tally = random.Random(seed), Counter[str]()
    left = count or COUNTS[operation][language]
    log = HOME / "chains" / f"{language}-{operation}-{tool.lower()}.diff"
    log.parent.mkdir(exist_ok=True)
    log.write_text("")
    # The small projects come first, so that what they cannot supply is left to the large ones.
    for number, project in enumerate(sorted(projects, key=_size)):
        share = left // (len(projects) - number)
        chain = Chain(project, log)
        with closing(_start(tool, binary, project)) as extractor:
            while share > 0 and (drawn := draws(project, operation, chance, min(share, LONGEST_CHAIN))):
                share, left = share - LONGEST_CHAIN, left - len(drawn)
                for outcome, draw, detail in chain.run(extractor, drawn):
                    tally[outcome] += 1
                    print(f"{outcome:9}{project.name}: {draw.kind} {draw}  {detail[:400]}", flush=True)
    counts = {outcome: tally[outcome] for outcome in ("right", "declined", "broken", "wrong")}
    return {"language": language, "operation": operation, "tool": tool, "seed": seed, **counts}


def _start(tool: str, binary: Path, project: Project) -> Extractor:
    if tool == "Regraft":
        return Regraft(binary, project)
    return Rope(project) if tool == "Rope" else RustAnalyzer(project)


def _size(project: Project) -> int:
    project.reset()
    return sum(map(len, read_tree(project).values()))


def read_tree(project: Project) -> Tree:
    paths = [path for path in project.must("git ls-files").splitlines() if Path(path).suffix in GRAMMARS]
    return {path: (project.root / path).read_text() for path in paths}


class Judge:
    """Compares the project as it is with the project as it was when this was made."""

    def __init__(self, project: Project) -> None:
        self.project = replace(project, test=f"timeout {PATIENCE} {project.test}")
        self.passing, self.faults = passing_tests(self.project), self._type_faults()
        if not self.passing:
            raise RuntimeError(f"{project.name} is red before any change")

    def complaint(self) -> str:
        now = self._type_faults()
        more = Counter(code for code, _ in now) - Counter(code for code, _ in self.faults)
        # A body that is inlined at one use is copied, with the faults that it had.
        if new := [fault for fault in now if fault[0] in more and fault not in self.faults]:
            return f"the type checker finds {new}"
        passing = passing_tests(self.project)
        return "" if passing == self.passing else f"{passing} tests pass, and {self.passing} did"

    def _type_faults(self) -> list[tuple[str, str]]:
        """The code of each, and the text of its line. The compiler of Rust runs with the tests."""
        if self.project.language == "python":
            done = self.project.shell(f"{Path(sys.executable).with_name('ty')} check --output-format concise")
            found = re.findall(r"(?m)^(.+?):(\d+):\d+: error\[([\w-]+)\]", done.stdout)
        elif (self.project.root / "tsconfig.json").exists():
            found = re.findall(r"(?m)^(.+?)\((\d+),\d+\): error (TS\d+)", self.project.shell("npx tsc -p .").stdout)
        else:
            found = []
        faults = [(code, self._line(path, int(number))) for path, number, code in found]
        # These name mypy's codes, so ty does not heed them.
        return [(code, line) for code, line in faults if "# type: ignore" not in line]

    def _line(self, path: str, number: int) -> str:
        return (self.project.root / path).read_text().split("\n")[number - 1].strip()


class Chain:
    def __init__(self, project: Project, log: Path) -> None:
        self.project, self.log = project, log
        self.published, self.judge = read_tree(project), Judge(project)

    def run(self, extractor: Extractor, drawn: list[Draw]) -> Iterator[tuple[str, Draw, str]]:
        """The outcome of each draw, but for one whose lines an earlier case has changed."""
        good = self.published
        while drawn:
            steps: list[Step] = []
            yield from self._apply_all(extractor, good, drawn, steps)
            first_bad = len(steps)
            if steps and self._complaint(steps[-1]):
                first_bad = bisect_left(steps, True, hi=len(steps) - 1, key=lambda step: bool(self._complaint(step)))
            yield from (("right", step.draw, "") for step in steps[:first_bad])
            yield from (("wrong", step.draw, self._complaint(step)) for step in steps[first_bad : first_bad + 1])
            good = steps[first_bad - 1].tree if first_bad else good
            drawn = [step.draw for step in steps[first_bad + 1 :]]
        self._write(self.published)

    def _apply_all(
        self, extractor: Extractor, tree: Tree, drawn: list[Draw], steps: list[Step]
    ) -> Iterator[tuple[str, Draw, str]]:
        """Add the cases that are applied to `steps`, and give the outcomes of the others."""
        for draw in drawn:
            self._write(tree)
            if not (now := _followed(draw, self.published[draw.path], tree[draw.path])):
                continue
            name = f"part{draw.line}x{draw.column}"
            reason = extractor.apply(now, name.upper() if draw.kind == "constant" else name)
            after = read_tree(self.project)
            if reason:
                yield "declined" if after == tree else "wrong", draw, reason
            elif not isinstance(extractor, Regraft) and not self._builds(after[draw.path]):
                yield "broken", draw, ""
            else:
                self._record(draw, tree, after)
                steps.append(Step(draw, tree := after))

    def _builds(self, text: str) -> bool:
        """For a peer, which has no gates. It saves a bisection."""
        if self.project.language == "rust":
            return self.project.shell("cargo check --offline -q").returncode == 0
        try:
            compile(text, "changed", "exec")
        except SyntaxError:
            return False
        return True

    def _complaint(self, step: Step) -> str:
        self._write(step.tree)
        return self.judge.complaint()

    def _write(self, tree: Tree) -> None:
        for path, text in tree.items():
            if (self.project.root / path).read_text() != text:
                (self.project.root / path).write_text(text)

    def _record(self, draw: Draw, before: Tree, after: Tree) -> None:
        with self.log.open("a") as log:
            print(f"=== {self.project.name}: {draw.kind} {draw}", file=log)
            for path in before:
                log.writelines(
                    difflib.unified_diff(before[path].splitlines(True), after[path].splitlines(True), path, path)
                )


def _followed(draw: Draw, published: str, now: str) -> Draw | None:
    """Where the lines of `draw` are now, if they are still as they were."""
    blocks = difflib.SequenceMatcher(None, published.split("\n"), now.split("\n"), False).get_matching_blocks()
    same = (block for block in blocks if block.a <= draw.line and draw.end_line < block.a + block.size)
    return next((draw.shifted(block.b - block.a) for block in same), None)


def round_trip(binary: Path, project: Project) -> dict[str, Any]:
    """Cut the longest function that the tests run into parts, judge it, inline the parts again, and judge that."""
    project.reset()
    published, judge, cuts = read_tree(project), Judge(project), parts_of_longest(project)
    with closing(Regraft(binary, project)) as regraft:
        names = []
        for number, cut in enumerate(cuts):
            now = _followed(cut, published[cut.path], read_tree(project)[cut.path])
            reason = regraft.apply(now, f"stage{number}") if now else "its lines have changed"
            print(f"{project.name}: extract {cut}  {reason or ''}", flush=True)
            names += [] if reason else [f"stage{number}"]
        complaints = [judge.complaint()]
        reasons = [regraft.run({"op": "inline", "target": f"{cuts[0].path}::{name}"}) for name in names]
        complaints.append(judge.complaint())
    print(*filter(None, [*reasons, *complaints]), project.must("git diff"), sep="\n", flush=True)
    result = {
        "package": project.package,
        "lines": f"{cuts[0].path}:{cuts[0].line + 1}-{cuts[-1].end_line + 1}",
        "parts": len(cuts),
        "extracted": len(names),
        "inlined": reasons.count(None),
        "passes": not any(complaints),
    }
    project.reset()
    return result
