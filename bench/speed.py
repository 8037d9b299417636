"""Each piece of work, done by Regraft and by its peers."""

import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import agent
from generated import GENERATORS
from measure import Sample, interleaved, processor_time, timed
from projects import DJANGO, EFFECT, HOME, JINJA, SEMVER, Project
from servers import NODE_PEERS, PYTHON_PEERS, Server, rust_analyzer, ty, typescript

HERE = Path(__file__).resolve().parent
Results = Iterator[dict[str, Any]]
# code-review-graph's dead-code call on Django has not been seen to end.
PEER_SECONDS = 30
AUTOESCAPE = "src/jinja2/utils.py::select_autoescape"
GATED = {
    "a function's rename": ["rename", AUTOESCAPE, "renamed_anew"],
    "a class's rename": ["rename", "src/jinja2/exceptions.py::TemplateNotFound", "renamed_anew"],
    "a method's rename": ["rename", "src/jinja2/environment.py::Environment.get_template", "renamed_anew"],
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

        def pyupgrade() -> Sample:
            sample = timed([PYTHON_PEERS / "pyupgrade", "--py310-plus", *files], DJANGO.root, DJANGO.env, ok=(0, 1))
            DJANGO.reset()
            return sample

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
            "pyupgrade": pyupgrade,
            "Ruff": lambda: timed([*ruff, *files], DJANGO.root, DJANGO.env, ok=(0, 1)),
        }
        yield interleaved("Preview of the default transforms, Django", contenders, self.rounds)

    def dead_code(self, project: Project = DJANGO) -> Results:
        project.reset()

        def review_graph() -> Sample:
            with tempfile.TemporaryDirectory(dir=HOME) as folder:
                # It notes each data folder in the user's home.
                env, flags = project.env | {"HOME": folder}, ["--repo", ".", "--data-dir", f"{folder}/graph"]
                peer = PYTHON_PEERS / "code-review-graph"
                built = timed([peer, "build", *flags], project.root, env)
                limited: list[str | Path] = ["prlimit", f"--cpu={PEER_SECONDS}", peer, "dead-code", "--json", *flags]
                found = timed(limited, project.root, env, ok=(0, -signal.SIGKILL))
            if found.seconds < PEER_SECONDS and '"qualified_name"' not in found.output:
                raise RuntimeError(f"code-review-graph found nothing:\n{found.output[-2000:]}")
            return Sample(built.seconds + found.seconds)

        contenders = {
            "Regraft": lambda: processor_time(lambda: self.regraft(project, "dead-code")),
            f"code-review-graph, its query stopped at {PEER_SECONDS} s": lambda: processor_time(review_graph),
        }
        yield interleaved(f"Dead code, CPU time, {project.name.title()}", contenders, self.rounds)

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
]
