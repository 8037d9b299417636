"""A small editor on `regraft lsp`: it holds buffers, makes the edits that it is given, and keeps what it is told."""

import itertools
import os
import queue
import re
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter

Json = Any
PATIENCE = int(os.environ.get("PATIENCE", 120))
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class RefusedError(Exception):
    pass


class Editor:
    def __init__(self, root: Path, encoding: str = "utf-16", confirms: bool = False, **options: bool) -> None:
        self.root, self.encoding = root, encoding
        self.buffers: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.marks: dict[str, list[Json]] = {}
        self.told: list[Json] = []
        self.answers: list[str] = []
        self.ids = itertools.count()
        self.incoming: queue.Queue[Json] = queue.Queue()
        self.server = subprocess.Popen(
            [os.environ["REGRAFT_BIN"], "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root.anchor
        )
        self.writer = JsonRpcStreamWriter(self.server.stdin)
        listen = JsonRpcStreamReader(self.server.stdout).listen
        threading.Thread(target=listen, args=[self.incoming.put], daemon=True).start()
        edits = {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]}
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True},
            "workspace": {"workspaceEdit": edits | ({"changeAnnotationSupport": {}} if confirms else {})},
            "textDocument": {"codeAction": {"disabledSupport": True, "resolveSupport": {"properties": ["edit"]}}},
        }
        greeting = self.request(
            "initialize", rootUri=root.as_uri(), capabilities=capabilities, initializationOptions=options
        )
        assert greeting["capabilities"]["positionEncoding"] == encoding
        self.notify("initialized")

    def close(self) -> None:
        self.request("shutdown")
        self.notify("exit")
        assert self.server.wait(PATIENCE) == 0

    def notify(self, method: str, **params: Json) -> None:
        self.writer.write({"jsonrpc": "2.0", "method": method, "params": params})

    def send(self, method: str, **params: Json) -> int:
        number = next(self.ids)
        self.writer.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    def answer_to(self, number: int) -> Json:
        reply = self.until(lambda message: "method" not in message and message["id"] == number)
        if "error" in reply:
            raise RefusedError(reply["error"]["message"])
        return reply["result"]

    def request(self, method: str, **params: Json) -> Json:
        return self.answer_to(self.send(method, **params))

    def until(self, wanted: Callable[[Json], bool]) -> Json:
        while True:
            message = self.incoming.get(timeout=PATIENCE)
            if "method" in message:
                self.handle(message)
            if wanted(message):
                return message

    def handle(self, message: Json) -> None:
        method, params, result = message["method"], message["params"], None
        self.told.append(message)
        if method == "textDocument/publishDiagnostics":
            self.marks[self.path(params["uri"])] = params["diagnostics"]
        elif method == "workspace/applyEdit":
            self.apply(params["edit"])
            result = {"applied": True}
        elif method == "regraft/input":
            result = self.answers.pop(0)
        if "id" in message:
            self.writer.write({"jsonrpc": "2.0", "id": message["id"], "result": result})

    def message(self, pattern: str) -> str:
        """The first message that matches and has not been asked for yet. It waits for one."""

        def matches(message: Json) -> bool:
            return message.get("method") == "window/showMessage" and bool(
                re.search(pattern, message["params"]["message"])
            )

        found = next(filter(matches, self.told), None) or self.until(matches)
        self.told.remove(found)
        return found["params"]["message"]

    def verdict(self) -> str:
        return self.message("its checks|is unproven|passes only")

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def path(self, uri: str) -> str:
        return os.path.relpath(unquote(urlparse(uri).path), self.root)

    def text(self, path: str) -> str:
        return self.buffers[path] if path in self.buffers else (self.root / path).read_bytes().decode("utf-8-sig")

    def type(self, path: str, text: str) -> None:
        """Gives the buffer of `path` this text, opening it if need be."""
        self.versions[path] = self.versions.get(path, 0) + 1
        document = {"uri": self.uri(path), "version": self.versions[path]}
        if path in self.buffers:
            self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.notify("textDocument/didOpen", textDocument=document | {"languageId": "", "text": text})
        self.buffers[path] = text

    def discard(self, path: str) -> None:
        del self.buffers[path]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(path)})

    def save_all(self) -> None:
        for path, text in self.buffers.items():
            (self.root / path).write_bytes(text.encode())

    def position(self, text: str, offset: int) -> Json:
        codec, width = CODECS[self.encoding]
        lines = text[:offset].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // width}

    def offset(self, text: str, position: Json) -> int:
        codec, width = CODECS[self.encoding]
        lines = text.split("\n")
        before = lines[position["line"]].encode(codec)[: position["character"] * width].decode(codec)
        return sum(len(line) + 1 for line in lines[: position["line"]]) + len(before)

    def select(self, path: str, marked: str) -> Json:
        """The range of `marked` in the file, where one `|` is the cursor and two enclose a selection."""
        text = self.text(path)
        if path not in self.buffers:
            self.type(path, text)
        before, *selected, _ = marked.split("|")
        start = text.index(marked.replace("|", "")) + len(before)
        return {"start": self.position(text, start), "end": self.position(text, start + len("".join(selected)))}

    def at(self, path: str, marked: str) -> Json:
        return {"textDocument": {"uri": self.uri(path)}, "position": self.select(path, marked)["start"]}

    def rename(self, path: str, marked: str, name: str) -> Json:
        return self.request("textDocument/rename", **self.at(path, marked), newName=name)

    def actions(self, path: str, marked: str, **context: Json) -> dict[str, Json]:
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(path)},
            range=self.select(path, marked),
            context={"diagnostics": self.marks.get(path, []), **context},
        )
        return {action["title"]: action for action in found}

    def pick(self, path: str, marked: str, title: str) -> None:
        action = self.actions(path, marked)[title]
        if "command" in action:
            command = action["command"]
            self.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
        else:
            self.apply(self.request("codeAction/resolve", **action)["edit"])

    def edited(self, change: Json, accept: bool = True) -> tuple[str, str]:
        path = self.path(change["textDocument"]["uri"])
        assert change["textDocument"]["version"] == (self.versions[path] if path in self.buffers else None)
        old = new = self.text(path)
        for edit in reversed(change["edits"]):
            start, end = (self.offset(old, edit["range"][side]) for side in ("start", "end"))
            if accept or "annotationId" not in edit:
                new = new[:start] + edit["newText"] + new[end:]
        return path, new

    def apply(self, edit: Json, accept: bool = True) -> None:
        for change in edit.get("documentChanges", []):
            match change.get("kind"):
                case None:
                    self.type(*self.edited(change, accept))
                case "create":
                    created = self.root / self.path(change["uri"])
                    created.parent.mkdir(parents=True, exist_ok=True)
                    created.write_text("")
                case "rename":
                    self.move(self.path(change["oldUri"]), self.path(change["newUri"]))
                case _:
                    (self.root / self.path(change["uri"])).unlink()

    def move(self, old: str, new: str) -> None:
        """As Helix and VS Code do it, also for a move that the server itself asked for."""
        files = [{"oldUri": self.uri(old), "newUri": self.uri(new)}]
        self.apply(self.request("workspace/willRenameFiles", files=files) or {})
        os.renames(self.root / old, self.root / new)
        for path in [path for path in self.buffers if Path(path).is_relative_to(old)]:
            text = self.buffers[path]
            self.discard(path)
            self.type(new + path.removeprefix(old), text)
