"""Timing the requests of a language server."""

import itertools
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Sample
from projects import HOME, Project
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

Message = dict[str, Any]
PATIENCE = 300
PYTHON_PEERS = Path(sys.executable).parent
NODE_PEERS = HOME / "peers" / "node_modules"
CAPABILITIES = {"experimental": {"serverStatusNotification": True}, "workspace": {"configuration": True}}


@dataclass(frozen=True)
class Server:
    command: Sequence[str | Path]
    language_id: str
    options: Message = field(default_factory=dict)
    # Some servers answer wrongly until they have sent a certain notification.
    is_ready: Callable[[Message], bool] | None = None
    capabilities: Message = field(default_factory=dict)

    def open(self, project: Project, path: str, before: str) -> "Cursor":
        """Start the server, and put the cursor after the text `before`."""
        file = project.root / path
        text = file.read_text()
        lines = text[: text.index(before) + len(before)].split("\n")
        document = {"uri": file.as_uri()}
        connection = Connection(self.command, project)
        root = project.root.as_uri()
        connection.request(
            "initialize",
            processId=os.getpid(),
            rootUri=root,
            workspaceFolders=[{"uri": root, "name": project.name}],
            capabilities=CAPABILITIES | self.capabilities,
            initializationOptions=self.options,
        )
        connection.notify("initialized")
        connection.notify(
            "textDocument/didOpen",
            textDocument={**document, "languageId": self.language_id, "version": 1, "text": text},
        )
        if self.is_ready:
            connection.until(self.is_ready)
        return Cursor(connection, document, {"line": len(lines) - 1, "character": len(lines[-1])}, text)

    def rename(self, project: Project, path: str, before: str, least_edits: int) -> Sample:
        """A rename on a new server, timed from its start to its answer."""
        start = time.perf_counter()
        with closing(self.open(project, path, before)) as cursor:
            cursor.rename("renamed", least_edits)
            return Sample(time.perf_counter() - start)


def ty() -> Server:
    return Server([PYTHON_PEERS / "ty", "server"], "python")


def typescript() -> Server:
    [native] = NODE_PEERS.glob("@typescript/typescript-*/lib/tsc")
    return Server([native, "--lsp", "--stdio"], "typescript")


def rust_analyzer() -> Server:
    return Server(
        [os.environ["REGRAFT_RUST_ANALYZER"]],
        "rust",
        {"cargo": {"sysrootSrc": os.environ["RUST_SRC_PATH"]}, "checkOnSave": False, "cachePriming": {"enable": False}},
        lambda message: message.get("method") == "experimental/serverStatus" and message["params"]["quiescent"],
    )


@dataclass
class Cursor:
    connection: "Connection"
    document: Message
    position: Message
    text: str
    version: int = 1

    def rename(self, name: str, least_edits: int) -> Sample:
        start = time.perf_counter()
        edit = self.connection.request(
            "textDocument/rename", textDocument=self.document, position=self.position, newName=name
        )
        seconds = time.perf_counter() - start
        lists = [*edit.get("changes", {}).values(), *(change["edits"] for change in edit.get("documentChanges", []))]
        if (edits := sum(map(len, lists))) < least_edits:
            raise RuntimeError(f"{self.connection.child.args!r} gave only {edits} edits")
        return Sample(seconds)

    def actions(self) -> Sample:
        start = time.perf_counter()
        found = self.connection.request(
            "textDocument/codeAction",
            textDocument=self.document,
            range={"start": self.position, "end": self.position},
            context={"diagnostics": []},
        )
        return Sample(time.perf_counter() - start, str(found))

    def type(self, comment: str) -> None:
        """Change the buffer below the cursor, without saving it."""
        self.version += 1
        self.connection.notify(
            "textDocument/didChange",
            textDocument={**self.document, "version": self.version},
            contentChanges=[{"text": f"{self.text}{comment} {self.version}\n"}],
        )

    def close(self) -> None:
        self.connection.close()


class Connection:
    def __init__(self, command: Sequence[str | Path], project: Project) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(
            command, cwd=project.root, env=project.env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        self.writer = JsonRpcStreamWriter(self.child.stdin)
        self.messages: queue.Queue[Message] = queue.Queue()
        self.ids = itertools.count()
        threading.Thread(
            target=JsonRpcStreamReader(self.child.stdout).listen, args=[self.messages.put], daemon=True
        ).start()

    def notify(self, method: str, **params: Any) -> None:
        self.writer.write({"jsonrpc": "2.0", "method": method, "params": params})

    def request(self, method: str, **params: Any) -> Any:
        number = next(self.ids)
        self.writer.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        reply = self.until(lambda message: "method" not in message and message.get("id") == number)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def until(self, wanted: Callable[[Message], bool]) -> Message:
        while not wanted(message := self.messages.get(timeout=PATIENCE)):
            if "method" in message and "id" in message:
                items = message.get("params", {}).get("items")
                settings = (
                    None
                    if items is None
                    else [
                        {"disableAutomaticTypeAcquisition": True} if item.get("section") == "js/ts" else None
                        for item in items
                    ]
                )
                self.writer.write({"jsonrpc": "2.0", "id": message["id"], "result": settings})
        return message

    def close(self) -> None:
        self.child.terminate()
        self.child.wait()
