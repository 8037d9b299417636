"""The tools that the sweep of extractions and inlinings runs: Regraft, and Rope and rust-analyzer as its peers."""

import itertools
import json
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from projects import Project
from ranges import Draw
from rope.base.project import Project as RopeProject
from rope.refactor.extract import ExtractMethod, ExtractVariable
from rope.refactor.inline import create_inline
from servers import rust_analyzer

CODE_ACTIONS = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["refactor"]}}}}
}


class Extractor(Protocol):
    def apply(self, draw: Draw, name: str) -> str | None:
        """Change the project's files, or give the reason for declining."""

    def close(self) -> None: ...


class Regraft:
    """One session over MCP, so that the engines start only once."""

    def __init__(self, binary: Path, project: Project) -> None:
        command = [str(binary), "-C", str(project.root), "mcp", "--allow-skip-tests"]
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(command, env=project.env, stdin=pipe, stdout=pipe, text=True)
        self.ids = itertools.count()
        client = {"name": "bench", "version": "0"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def apply(self, draw: Draw, name: str) -> str | None:
        extraction = {"op": "extract", "range": str(draw), "name": name, "as": draw.kind}
        return self.run({"op": "inline", "target": str(draw)} if draw.kind == "inline" else extraction)

    def run(self, operation: dict[str, Any]) -> str | None:
        arguments = {"operations": [operation], "skip_tests": True}
        result = self._request("tools/call", name="refactor", arguments=arguments)
        is_applied = result.get("structuredContent", {}).get("status") == "applied"
        return None if is_applied else " ".join(result["content"][0]["text"].split())

    def close(self) -> None:
        self.child.communicate()

    def _send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.child.stdin, flush=True)

    def _request(self, method: str, **params: Any) -> Any:
        self._send(id=(number := next(self.ids)), method=method, params=params)
        replies = map(json.loads, self.child.stdout or [])
        return next(reply for reply in replies if reply.get("id") == number)["result"]


def _offset(text: str, line: int, column: int) -> int:
    return sum(len(row) + 1 for row in text.split("\n")[:line]) + column


class Rope:
    def __init__(self, project: Project) -> None:
        self.project = RopeProject(str(project.root), ropefolder=None, ignore_syntax_errors=True)

    def apply(self, draw: Draw, name: str) -> str | None:
        self.project.validate()
        resource = self.project.get_resource(draw.path)
        text = resource.read()
        start, end = _offset(text, draw.line, draw.column), _offset(text, draw.end_line, draw.end_column)
        try:
            if draw.kind == "inline":
                is_call = not text[start:].partition("\n")[0].partition("(")[0].count("=")
                options = {"remove": False, "only_current": True} if is_call else {}
                changes = create_inline(self.project, resource, start).get_changes(**options)
            else:
                extraction = ExtractMethod if draw.kind == "function" else ExtractVariable
                extracting = extraction(self.project, resource, start, end)
                changes = extracting.get_changes(name, global_=draw.kind == "constant")
        except Exception as error:  # Some of its refusals are crashes.
            return repr(error)
        self.project.do(changes)
        return None

    def close(self) -> None:
        self.project.close()


class RustAnalyzer:
    """It chooses the new name itself, and takes care that it is free."""

    def __init__(self, project: Project) -> None:
        self.root, self.versions = project.root, itertools.count(2)
        self.connection = replace(rust_analyzer(), capabilities=CODE_ACTIONS).open(project, "src/lib.rs", "").connection
        self.opened = {"src/lib.rs"}

    def apply(self, draw: Draw, name: str) -> str | None:
        for path in self.opened | {draw.path}:
            self._show(path)
        file = self.root / draw.path
        start = {"line": draw.line, "character": draw.column}
        span = {"start": start, "end": {"line": draw.end_line, "character": draw.end_column}}
        offered = self.connection.request(
            "textDocument/codeAction", textDocument={"uri": file.as_uri()}, range=span, context={"diagnostics": []}
        )
        title = "Inline" if draw.kind == "inline" else f"Extract into {draw.kind}"
        action = next((action for action in offered or [] if action["title"].startswith(title)), None)
        if not action:
            return "it offers no such action"
        text = file.read_text()
        edits = [edit for change in action["edit"]["documentChanges"] for edit in change["edits"]]
        for edit in reversed(sorted(edits, key=lambda edit: tuple(edit["range"]["start"].values()))):
            first, last = (_offset(text, *edit["range"][end].values()) for end in ("start", "end"))
            text = text[:first] + edit["newText"] + text[last:]
        file.write_text(text)
        return None

    def _show(self, path: str) -> None:
        document, text = (
            {"uri": (self.root / path).as_uri(), "version": next(self.versions)},
            (self.root / path).read_text(),
        )
        if path in self.opened:
            self.connection.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.connection.notify("textDocument/didOpen", textDocument=document | {"languageId": "rust", "text": text})
            self.opened.add(path)

    def close(self) -> None:
        self.connection.close()
