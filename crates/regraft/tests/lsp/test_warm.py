"""A server that has run for long answers as a new process does."""

import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from editor import Editor, Json

Project = Callable[[dict[str, str]], Path]
Start = Callable[..., Editor]
STEPS = ["save", "save", "type", "type", "discard", "switch", "switch", "move"]
GIT = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "commit.gpgsign=false"]


@dataclass(frozen=True)
class Language:
    """Two types have a `total`. Each user calls it on what `choice` gives, so the answer rests on three files."""

    fixed: dict[str, str]
    types: str
    choice: tuple[str, str]
    user: tuple[str, str]
    comment: str
    # A cold answer costs seconds in some, so several steps are taken between two of them.
    rounds: int
    steps: int


PYTHON = Language(
    {"cart.py": "class Cart:\n    def total(self): ...\n\n\nclass Page:\n    def total(self): ...\n"},
    "cart.py",
    ("choice.py", "from cart import Cart, Page\n\n\ndef choose() -> KIND:\n    return KIND()\n"),
    ("user{}.py", "from choice import choose\nfrom cart import Cart, Page\n\nchoose().total()\nKIND().total()\n"),
    "#",
    rounds=20,
    steps=2,
)
TYPESCRIPT = Language(
    {"tsconfig.json": "{}", "cart.ts": "export class Cart { total() {} }\nexport class Page { total() {} }\n"},
    "cart.ts",
    ("choice.ts", 'import { Cart, Page } from "./cart";\nexport const choose = () => new KIND();\n'),
    (
        "user{}.ts",
        'import { choose } from "./choice";\nimport { Cart, Page } from "./cart";\n'
        "choose().total();\nnew KIND().total();\n",
    ),
    "//",
    rounds=8,
    steps=3,
)
RUST = Language(
    {
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.0.0"\nedition = "2021"\n',
        "src/lib.rs": "pub struct Cart;\nimpl Cart { pub fn total(&self) {} }\n"
        "pub struct Page;\nimpl Page { pub fn total(&self) {} }\n"
        "mod choice;\n" + "".join(f"mod user{number};\n" for number in range(3)),
    },
    "src/lib.rs",
    ("src/choice.rs", "pub fn choose() -> crate::KIND { crate::KIND }\n"),
    ("src/user{}.rs", "pub fn run() {\n    crate::choice::choose().total();\n    crate::KIND.total();\n}\n"),
    "//",
    rounds=1,
    steps=8,
)


class Session:
    def __init__(self, language: Language, project: Project, start: Start, seed: int) -> None:
        self.language, self.random = language, random.Random(seed)
        self.branches = itertools.cycle(["one", "two"])
        self.deck: list[str] = []
        self.root = project(language.fixed)
        self.git("init", "-qb", "one")
        for branch in ("one", "two"):
            self.git("checkout", "-qB", branch)
            project({path: self.draw(path) for path in self.paths()})
            self.git("add", "-A")
            self.git("commit", "-qm", branch, "--allow-empty")
        self.editor = start(self.root, panel=True)

    def git(self, *args: str) -> None:
        subprocess.run([*GIT, *args], cwd=self.root, check=True)

    def paths(self) -> list[str]:
        return [self.language.choice[0], *(self.language.user[0].format(number) for number in range(3))]

    def draw(self, path: str) -> str:
        _, text = self.language.choice if path == self.language.choice[0] else self.language.user
        return f"{self.language.comment} é\n" * self.random.randrange(3) + text.replace(
            "KIND", self.random.choice(["Cart", "Page"])
        )

    def step(self) -> None:
        editor, path = self.editor, self.random.choice(self.paths())
        self.deck = self.deck or self.random.sample(STEPS, len(STEPS))
        match self.deck.pop():
            case "save":
                (self.root / path).write_text(self.draw(path))
            case "type":
                editor.type(path, self.draw(path))
            case "discard" if editor.buffers:
                editor.discard(self.random.choice(list(editor.buffers)))
            case "switch":
                self.git("checkout", "-qf", next(self.branches))
                self.git("clean", "-qf")
            case "move" if (self.root / path).exists() and self.language is not RUST:
                (self.root / path).rename(self.root / self.language.user[0].format(self.random.randrange(5)))

    def warm(self) -> str:
        return essence(preview(self.editor, self.language.types, "Cart.total", "amount"))

    def cold(self) -> str:
        copy = self.root.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.root, copy, ignore=shutil.ignore_patterns(".git"))
        for path, text in self.editor.buffers.items():
            (copy / path).write_text(text)
        command = [os.environ["REGRAFT_BIN"], "--json", "-C", copy, "rename", "Cart.total", "amount", "--dry-run"]
        return essence(json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout))

    def engines(self) -> list[int]:
        """The server's children that are language servers."""
        # Not from the threads' lists of children: a child moves between those when the thread that started it ends.
        parent = f"\nPPid:\t{self.editor.server.pid}\n"
        children = [
            int(pid) for pid in os.listdir("/proc") if pid.isdigit() and parent in read(Path(f"/proc/{pid}/status"))
        ]
        return [pid for pid in children if re.search("--lsp|rust-analyzer", read(Path(f"/proc/{pid}/cmdline")))]


def preview(editor: Editor, path: str, target: str, name: str) -> Json:
    """What a panel is shown, which is the reply of `--dry-run`. No gate runs after it."""
    order = {"uri": editor.uri(path), "operation": {"op": "rename", "target": target, "to": name}, "preview": True}
    editor.request("workspace/executeCommand", command="regraft.run", arguments=[order])
    page = next(it["params"] for it in editor.told if it["method"] == "regraft/review")
    editor.told.clear()
    editor.notify("regraft/closeReview", id=page["id"])
    return page


def essence(reply: Json) -> str:
    return json.dumps([reply["gates"], reply["plan"] | {"id": None}], indent=1, sort_keys=True)


def read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


@pytest.mark.parametrize("language", [PYTHON, TYPESCRIPT, RUST], ids=["python", "typescript", "rust"])
def test_answers_equal_cold_ones_under_edits_moves_and_switches(
    project: Project, start: Start, language: Language
) -> None:
    session = Session(language, project, start, int(os.environ.get("SEED", 2)))
    answers = []
    for _ in range(language.rounds):
        for _ in range(language.steps):
            session.step()
            answers.append(session.warm())
        assert answers[-1] == session.cold()
    assert len(set(answers)) > 2


def test_an_engine_that_died_is_started_again(project: Project, start: Start) -> None:
    session = Session(TYPESCRIPT, project, start, seed=1)
    before = [session.warm(), session.warm()]
    [engine] = session.engines()
    os.kill(engine, signal.SIGKILL)
    while os.listdir(f"/proc/{engine}/task") != [str(engine)] or " Z " not in read(Path(f"/proc/{engine}/stat")):
        time.sleep(0.01)
    assert session.warm() == before[0]
    assert session.engines() not in ([], [engine])


def test_memory_stays_level_over_a_thousand_requests(project: Project, start: Start) -> None:
    editor = start(project({"a.py": "", "b.py": "from a import total\n\ntotal()\n"}), panel=True, skipTests=True)

    def megabytes_after(numbers: range) -> float:
        for number in numbers:
            # Each text is large, so that keeping one for each request would show.
            editor.type("a.py", f"def total():\n    name{number} = 1\n")
            editor.type("notes.txt", f"{number} {'x' * 200_000}")
            for marked in ("|total", "|name", "|def"):
                editor.actions("a.py", marked)
            editor.request("textDocument/prepareRename", **editor.at("b.py", "|total()"))
            if number % 5:
                preview(editor, "a.py", "total", f"total{number}")
            else:
                editor.rename("a.py", "|total", f"total{number}")
                editor.verdict()
        return int(re.findall(r"RssAnon:\s+(\d+)", read(Path(f"/proc/{editor.server.pid}/status")))[0]) / 1000

    early, late = megabytes_after(range(60)), megabytes_after(range(60, 200))
    assert late < early + 10
