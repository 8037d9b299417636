"""A cold rename on a language server, timed from its start to its answer."""

import itertools
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Sample
from projects import Project
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

Message = dict[str, Any]
PATIENCE = 300


@dataclass(frozen=True)
class Server:
    command: Sequence[str | Path]
    language_id: str
    options: Message = field(default_factory=dict)
    # Some servers answer wrongly until they have sent a certain notification.
    is_ready: Callable[[Message], bool] | None = None

    def rename(self, project: Project, path: str, before: str, least_edits: int) -> Sample:
        """Rename the name that follows the text `before`, which must give at least `least_edits`."""
        file = project.root / path
        text = file.read_text()
        lines = text[: text.index(before) + len(before)].split("\n")
        document = {"uri": file.as_uri()}
        start = time.perf_counter()
        connection = Connection(self.command, project)
        root = project.root.as_uri()
        connection.request(
            "initialize",
            processId=os.getpid(),
            rootUri=root,
            workspaceFolders=[{"uri": root, "name": project.name}],
            capabilities={"experimental": {"serverStatusNotification": True}, "workspace": {"configuration": True}},
            initializationOptions=self.options,
        )
        connection.notify("initialized")
        connection.notify(
            "textDocument/didOpen",
            textDocument={**document, "languageId": self.language_id, "version": 1, "text": text},
        )
        if self.is_ready:
            connection.until(self.is_ready)
        position = {"line": len(lines) - 1, "character": len(lines[-1])}
        edit = connection.request("textDocument/rename", textDocument=document, position=position, newName="renamed")
        seconds = time.perf_counter() - start
        connection.close()
        lists = [*edit.get("changes", {}).values(), *(change["edits"] for change in edit.get("documentChanges", []))]
        if (edits := sum(map(len, lists))) < least_edits:
            raise RuntimeError(f"{self.command[0]} gave only {edits} edits")
        return Sample(seconds)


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
        self.child.kill()
        self.child.wait()
