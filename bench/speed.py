"""Each piece of work, done by Regraft and by its peers."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import agent
from generated import GENERATORS, OPERATIONS, one_file
from measure import Sample, interleaved, timed
from projects import DJANGO, EFFECT, HOME, JINJA, SEMVER, Project
from servers import NODE_PEERS, PYTHON_PEERS, Server, rust_analyzer, ty, typescript

HERE = Path(__file__).resolve().parent
Results = Iterator[dict[str, Any]]
AUTOESCAPE = "src/jinja2/utils.py::select_autoescape"
GATED = {
    "a function's rename": ["rename", AUTOESCAPE, "renamed_anew"],
    "a class's rename": ["rename", "src/jinja2/exceptions.py::TemplateNotFound", "renamed_anew"],
    "a method's rename": [
        "rename",
        "src/jinja2/environment.py::Environment.get_template",
        "renamed_anew",
        "--leave-undecided",
    ],
    "a move": ["move", AUTOESCAPE, "src/jinja2/defaults.py"],
    "a new parameter": ["change-signature", AUTOESCAPE, "--add", "extra=1"],
}


@dataclass(frozen=True)
class Bench:
    binary: Path
    rounds: int

    def regraft(self, project: Project, *args: str, cache: Path | None = None) -> Sample:
        env = project.env | ({"REGRAFT_CACHE_DIR": str(cache)} if cache else {})
        return timed([self.binary, "--json", "-C", ".", *args], project.root, env)

    def preview(self, project: Project, target: str, least_edits: int) -> Sample:
        sample = self.regraft(
            project, "rename", target, "Renamed" if target.split("::")[-1][0].isupper() else "renamed", "--dry-run"
        )
        if (edits := len(json.loads(sample.output)["plan"]["edits"])) < least_edits:
            raise RuntimeError(f"Regraft gave only {edits} edits")
        return sample

    def python(self) -> Results:
        DJANGO.reset()
        path = "django/core/exceptions.py"
        before = (DJANGO.root / path).read_text().partition("ImproperlyConfigured(")[0][-80:]
        pyright = Server(
            [NODE_PEERS / ".bin/pyright-langserver", "--stdio"],
            "python",
            is_ready=lambda message: message.get("method") == "textDocument/publishDiagnostics",
        )
        contenders = {
            "Regraft": lambda: self.preview(DJANGO, f"{path}::ImproperlyConfigured", 376),
            "ty server": lambda: ty().rename(DJANGO, path, before, 376),
            "Pyright": lambda: pyright.rename(DJANGO, path, before, 376),
            "Rope": lambda: timed([sys.executable, HERE / "peer_rope.py", path, before], DJANGO.root, DJANGO.env),
        }
        yield interleaved("Rename preview, Django", contenders, self.rounds)

    def server(self) -> Results:
        DJANGO.reset()
        target = "django/core/exceptions.py::ImproperlyConfigured"
        pending: list[Sample] = []

        def second() -> Sample:
            pending[:] = agent.previews(self.binary, DJANGO, target, ["Misconfigured", "BadlyConfigured"])
            return pending.pop()

        contenders: dict[str, Callable[[], Sample]] = {"the second": second, "the first": pending.pop}
        # Rounds are short here, and a few of them give ratios that differ by a sixth.
        yield interleaved("Two renames in one MCP server, Django", contenders, 10 * self.rounds)

    def typescript(self) -> Results:
        EFFECT.reset()
        path, name = "src/Function.ts", "constVoid"
        before = (EFFECT.root / path).read_text().partition(f"{name}: LazyArg")[0][-80:]
        env = EFFECT.env | {"NODE_PATH": str(NODE_PEERS)}
        contenders = {
            "Regraft": lambda: self.preview(EFFECT, f"{path}::{name}", 20),
            "TypeScript 7": lambda: typescript().rename(EFFECT, path, before, 20),
            "ts-morph": lambda: timed(["node", HERE / "peer_ts_morph.cjs", path, name], EFFECT.root, env),
        }
        yield interleaved("Rename preview, effect", contenders, self.rounds)

    def rust(self) -> Results:
        SEMVER.reset()
        before = (SEMVER.root / "src/lib.rs").read_text().partition("Comparator {\n    pub op")[0][-80:]
        contenders = {
            "Regraft": lambda: self.preview(SEMVER, "src/lib.rs::Comparator", 20),
            "rust-analyzer": lambda: rust_analyzer().rename(SEMVER, "src/lib.rs", before, 20),
        }
        yield interleaved("Rename preview, semver", contenders, self.rounds)

    def verified(self) -> Results:
        JINJA.reset()
        names = (f"choose_autoescape_{number}" for number in range(1000))

        def rename(cache: Path) -> Sample:
            # A new name each time, or the changed tree's own result would come from the cache.
            sample = self.regraft(JINJA, "rename", AUTOESCAPE, next(names), cache=cache)
            JINJA.reset()
            return sample

        def suite() -> Sample:
            return timed(JINJA.test.split(), JINJA.root, JINJA.env)

        with tempfile.TemporaryDirectory(dir=HOME) as folder:
            warm, cold = Path(folder, "warm"), Path(folder, "cold")

            def first_use() -> Sample:
                shutil.rmtree(cold, ignore_errors=True)
                return rename(cold)

            suite()
            rename(warm)
            yield interleaved(
                "Verified rename, cached baseline, Jinja",
                {"Regraft": lambda: rename(warm), "pytest alone": suite},
                self.rounds,
            )
            yield interleaved(
                "Verified rename, first use, Jinja", {"Regraft": first_use, "pytest alone": suite}, self.rounds
            )

    def gates(self) -> Results:
        JINJA.reset()
        for change, args in GATED.items():
            run = partial(self.regraft, JINJA, *args)
            contenders = {"Regraft": partial(run, "--check", "--skip-tests"), "the preview": partial(run, "--dry-run")}
            yield interleaved(f"Gates 1 and 2 on {change}, Jinja", contenders, self.rounds)

    def transforms(self) -> Results:
        DJANGO.reset()
        files = DJANGO.must("git ls-files '*.py'").splitlines()

        ruff: list[str | Path] = [
            PYTHON_PEERS / "ruff",
            "check",
            "--isolated",
            "--no-cache",
            "--select=UP",
            "--target-version=py310",
            "--diff",
        ]
        contenders = {
            "Regraft": lambda: self.regraft(DJANGO, "transform", "--dry-run"),
            "Ruff": lambda: timed([*ruff, *files], DJANGO.root, DJANGO.env, ok=(0, 1)),
        }
        yield interleaved("Preview of the default transforms, Django", contenders, self.rounds)

    def dead_code(self) -> Results:
        DJANGO.reset()
        with tempfile.TemporaryDirectory(dir=HOME) as folder:
            cache = Path(folder, "cache")

            def first_run() -> Sample:
                shutil.rmtree(cache, ignore_errors=True)
                return self.regraft(DJANGO, "dead-code", cache=cache)

            contenders = {
                "Regraft": first_run,
                "Vulture": lambda: timed([PYTHON_PEERS / "vulture", "."], DJANGO.root, DJANGO.env, ok=(0, 1, 3)),
                "Regraft again": lambda: self.regraft(DJANGO, "dead-code", cache=cache),
            }
            yield interleaved("Dead code, Django", contenders, self.rounds)

    def growth(self) -> Results:
        """Each operation on a generated project, and on one of ten times the size."""
        for language, operations in OPERATIONS.items():
            with tempfile.TemporaryDirectory(dir=HOME) as folder:
                small, large = Path(folder, "small"), Path(folder, "large")
                GENERATORS[language](small, 500, 0)
                GENERATORS[language](large, 5000, 0)
                for args in operations:
                    yield self.tenfold(f"`{args[0]}`, 500 files of {language}", small, large, [*args, "--dry-run"])
                small, large = Path(folder, "short"), Path(folder, "long")
                one_file(language, small, 3000)
                one_file(language, large, 30000)
                yield self.tenfold(
                    f"`rename`, 3,000 uses in one file of {language}", small, large, [*operations[0], "--dry-run"]
                )

    def writing(self) -> Results:
        with tempfile.TemporaryDirectory(dir=HOME) as folder:
            names = (f"total_{number}" for number in range(1000))

            def sized(files: int) -> Callable[[], Sample]:
                root = Path(folder, str(files))
                GENERATORS["TypeScript"](root, files, 0)
                (root / "tsconfig.json").unlink()
                args = ["rename", "src/price.ts:1:14"]
                return lambda: timed([self.binary, "-C", root, *args, next(names), "--skip-tests"], root, os.environ)

            contenders = {"ten times that": sized(20000), "that size": sized(2000)}
            yield interleaved("A rename that is written, 2,000 files of TypeScript", contenders, self.rounds)

    def tenfold(self, work: str, small: Path, large: Path, args: list[str]) -> dict[str, Any]:
        def at(root: Path) -> Callable[[], Sample]:
            return lambda: timed([self.binary, "-C", root, *args], root, os.environ)

        return interleaved(work, {"ten times that": at(large), "that size": at(small)}, self.rounds)

    def scale(self) -> Results:
        for name in GENERATORS:
            with tempfile.TemporaryDirectory(dir=HOME) as folder:

                def sized(users: int, bystanders: int, folder: str = folder, name: str = name) -> Callable[[], Sample]:
                    root = Path(folder, f"{users}-{bystanders}")
                    args = GENERATORS[name](root, users, bystanders)
                    return lambda: timed([self.binary, "-C", root, *args, "--dry-run"], root, os.environ)

                contenders = {
                    "1,000 that spell the name": sized(1000, 0),
                    "100 files": sized(100, 0),
                    "900 more that do not": sized(100, 900),
                }
                yield interleaved(f"Ten times the files, {name}", contenders, self.rounds)


WORK: list[Callable[[Bench], Results]] = [
    Bench.python,
    Bench.server,
    Bench.typescript,
    Bench.rust,
    Bench.verified,
    Bench.gates,
    Bench.transforms,
    Bench.dead_code,
    Bench.scale,
    Bench.growth,
    Bench.writing,
]
