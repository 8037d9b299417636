"""Random refactorings of published applications, with --skip-tests, judged from outside.

Each application first gets a database from its published code. After a change, a script in `visits/` migrates a copy of
that database, asks for the pages and the API's replies, and must print what it printed before. The scripts share no
code with Regraft, and name nothing of an application but the way to start it.
"""

import random
import re
import shlex
import shutil
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from ledger import Ledger, Outcome
from projects import Project
from sweep import TRUE_REFUSALS, Case, cases, regraft

VISITS = Path(__file__).resolve().with_name("visits")
COUNT = 170
# How many of every ten cases are of each operation.
SHARES = {"rename": 6, "move": 1, "move-file": 1, "add-parameter": 1, "delete": 1}
# Old migrations, settings, and the names by which the judge starts an application.
NOT_DRAWN = re.compile(r"migrations/|settings|manage\.py|wsgi|todo_site/|^(create_app|app)$")
BARE_MANIFEST = (
    r"""printf '[project]\nname = "app"\nversion = "0"\n[tool.setuptools]\npy-modules = []\n' > pyproject.toml"""
)


def only(folder: str) -> str:
    """The command that makes `folder` of a source distribution the whole project."""
    return f"mv {folder} ../app && find . -mindepth 1 -delete && cp -a ../app/. . && rm -f setup.* && {BARE_MANIFEST}"


DJANGO = "django==5.2.20"
FLASK = "flask==3.1.3"
APPLICATIONS = {
    "todo": Project(
        "python",
        "django-todo==2.7.0",
        needs=(DJANGO, "bleach", "factory-boy", "html2text", "titlecase"),
        prepare=f"mkdir kept && mv todo kept && {only('kept')} && cp -r {shlex.quote(str(VISITS))}/todo_site ."
        " && mv todo_site/manage.py .",
    ),
    "snippets": Project(
        "python",
        "drf-yasg==1.21.18",
        needs=(
            DJANGO,
            "djangorestframework==3.16.1",
            "drf-yasg==1.21.18",
            "dj-database-url",
            "django-cors-headers",
            "django-filter",
            "django-oauth-toolkit",
            "djangorestframework-camel-case",
            "djangorestframework-recursive",
            "pillow",
            "user-agents",
        ),
        prepare=f"""{only("testproj")} && echo 'SECRET_KEY = "bench"' >> testproj/settings/local.py""",
    ),
    "flaskr": Project(
        "python", "flask-sqlalchemy==2.5.1", needs=(FLASK, "flask-sqlalchemy==3.1.1"), prepare=only("examples/flaskr")
    ),
    "heroes": Project(
        "python",
        "sqlmodel==0.0.59",
        needs=("sqlmodel==0.0.59", "fastapi==0.170.4", "httpx"),
        prepare=f"{only('docs_src/tutorial/fastapi/relationships')} && rm __init__.py && mv tutorial001.py main.py",
    ),
    "tasks": Project("python", FLASK, needs=(FLASK, "celery==5.7.0"), prepare=only("examples/celery/src")),
}


def applications(binary: Path, name: str, seed: int, count: int | None) -> dict[str, Any]:
    project = APPLICATIONS[name]
    project.reset()
    stored = project.root.with_name("stored.sqlite")
    stored.unlink(missing_ok=True)
    project.must(_visit(name, "fill", stored))
    before = _shown(name, project)
    if before.startswith("failed") or before != _shown(name, project):
        raise RuntimeError(f"{name} does not answer alike twice:\n{before[-2000:]}")
    project.reset()

    ledger, tally = Ledger(binary, f"applications-{name}"), Counter[str]()
    for case in _draw(project, random.Random(seed), count or COUNT // len(APPLICATIONS)):
        tally[ledger.outcome(shlex.join(case.args), partial(_judge, binary, name, case, before))["outcome"]] += 1
        project.reset()
    counts = {outcome: tally[outcome] for outcome in ("right", "missed", "refused", "wrong")}
    return {"package": project.package, "seed": seed, **counts}


def _draw(project: Project, chance: random.Random, count: int) -> list[Case]:
    """Locals are left out, since no framework knows them. An operation with too few cases gives way to renames."""
    piles: dict[str, list[Case]] = {}
    for operation in SHARES:
        # A framework calls most of these functions, so a new parameter gets its default and no value.
        drawn = [Case(project, case.args[:4]) for kind, case in cases(project, operation) if kind != "local"]
        piles[operation] = [case for case in drawn if not any(map(NOT_DRAWN.search, _names(case)))]
        chance.shuffle(piles[operation])
    turns = [operation for operation, share in SHARES.items() for _ in range(share)]
    chance.shuffle(turns)
    chosen = []
    for turn in range(count):
        if pile := piles[turns[turn % len(turns)]] or piles["rename"]:
            chosen.append(pile.pop())
    return chosen


def _names(case: Case) -> list[str]:
    """The file that the case is about, and the name at its position."""
    path, *position = case.args[1].split(":")
    if not position:
        return [path, "app" if path == "main.py" else ""]
    line = (case.project.root / path).read_text().splitlines()[int(position[0]) - 1]
    return [path, re.split(r"\W", line[int(position[1]) - 1 :])[0]]


def _judge(binary: Path, name: str, case: Case, before: str) -> Outcome:
    project, subject = case.project, _names(case)[1]
    reply = regraft(binary, project, *case.args, "--skip-tests")
    if reply["status"] != "applied":
        error = reply.get("error", {"code": "", "message": reply["summary"]})
        # A route or a hook that nothing names is still served.
        is_registered = error["code"] == "side-effects" and "  @" in error["message"]
        outcome = "refused" if is_registered or error["code"] in TRUE_REFUSALS | {"outside-name"} else "missed"
        outcome = "wrong" if project.must("git status --porcelain") else outcome
        if outcome == "missed" and _breaks_when_forced(binary, name, case, reply, before):
            outcome = "refused"
        return {"name": subject, "outcome": outcome, "detail": " ".join(error["message"].split())}
    after = _shown(name, project)
    differences = (new for old, new in zip(before.splitlines(), after.splitlines(), strict=False) if old != new)
    return {"name": subject, "outcome": "right" if after == before else "wrong", "detail": next(differences, "")}


def _breaks_when_forced(binary: Path, name: str, case: Case, reply: Any, before: str) -> bool:
    """Whether the application breaks both with all the undecided sites left out, and with all of them changed."""
    doubts = [site["site"] for site in reply.get("plan", {}).get("undecided", [])]

    def is_broken_by(*flags: str) -> bool:
        status = regraft(binary, case.project, *case.args, "--skip-tests", *flags)["status"]
        is_broken = status != "applied" or _shown(name, case.project) != before
        case.project.reset()
        return is_broken

    including = [part for site in doubts for part in ("--include", site)]
    return bool(doubts) and is_broken_by("--leave-undecided") and is_broken_by(*including)


def _visit(name: str, step: str, database: Path) -> str:
    return shlex.join(["env", "PYTHONPATH=.", "python", str(VISITS / "visit.py"), name, step, str(database)])


def _shown(name: str, project: Project) -> str:
    """What the application shows with a copy of the stored database."""
    copy = project.root.with_name("visited.sqlite")
    shutil.copy(project.root.with_name("stored.sqlite"), copy)
    done = project.shell(_visit(name, "show", copy))
    return f"failed: {done.stderr.strip().splitlines()[-1]}\n{done.stderr}" if done.returncode else done.stdout
