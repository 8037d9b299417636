"""What an editor waits for once its servers are running: `regraft lsp` beside each language's own server."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from measure import Sample, interleaved
from projects import DJANGO, EFFECT, SEMVER, Project
from servers import Cursor, Server, rust_analyzer, ty, typescript


@dataclass(frozen=True)
class Symbol:
    project: Project
    path: str
    # The text that starts with its name.
    code: str
    least_edits: int
    comment: str

    def open(self, server: Server) -> closing[Cursor]:
        before = (self.project.root / self.path).read_text().partition(self.code)[0][-80:]
        return closing(server.open(self.project, self.path, before))


SYMBOLS = {
    "python": Symbol(DJANGO, "django/core/exceptions.py", "ImproperlyConfigured(", 376, "#"),
    "typescript": Symbol(EFFECT, "src/Function.ts", "constVoid: LazyArg", 20, "//"),
    "rust": Symbol(SEMVER, "src/lib.rs", "Comparator {\n    pub op", 20, "//"),
}
# An editor that shows progress, and can ask about an undecided site.
EDITOR = {
    "window": {"workDoneProgress": True},
    "workspace": {"configuration": True, "workspaceEdit": {"documentChanges": True, "changeAnnotationSupport": {}}},
}
PEERS = {
    "python": ("ty server", ty),
    "typescript": ("TypeScript 7", typescript),
    "rust": ("rust-analyzer", rust_analyzer),
}


def measure(binary: Path, language: str, rounds: int) -> Iterator[dict[str, Any]]:
    """Each request follows a keystroke, so that no server can give an answer that it has kept."""
    symbol, (peer_name, peer) = SYMBOLS[language], PEERS[language]
    symbol.project.reset()
    regraft = Server([binary, "lsp"], language, {"skipTests": True}, capabilities=EDITOR)
    names = (f"Renamed{number}" for number in itertools.count())
    with symbol.open(regraft) as ours, symbol.open(peer()) as theirs:

        def rename(cursor: Cursor) -> Sample:
            cursor.type(symbol.comment)
            sample = cursor.rename(next(names), symbol.least_edits)
            if cursor is ours:
                stop_the_gates(cursor)
            return sample

        def actions(cursor: Cursor) -> Sample:
            cursor.type(symbol.comment)
            sample = cursor.actions()
            if cursor is ours and "refactor.move" not in sample.output:
                raise RuntimeError(f"Regraft offered only {sample.output}")
            return sample

        rename(ours)
        rename(theirs)
        works = (
            {"Warm rename": rename, "Warm code actions": actions} if language == "python" else {"Warm rename": rename}
        )
        for work, run in works.items():
            contenders = {"Regraft": partial(run, ours), peer_name: partial(run, theirs)}
            # Both servers run all the time, so the peak of memory is neither's own.
            result = interleaved(f"{work}, {symbol.project.name}", contenders, 5 * rounds)
            yield result | {"rows": [row | {"megabytes": 0} for row in result["rows"]]}


def stop_the_gates(cursor: Cursor) -> None:
    """They run in the background after an edit, and would take the processor from the next contender."""
    connection = cursor.connection
    token = connection.until(lambda message: message.get("method") == "$/progress")["params"]["token"]
    connection.notify("window/workDoneProgress/cancel", token=token)
    connection.until(lambda message: message.get("params") == {"token": token, "value": {"kind": "end"}})
