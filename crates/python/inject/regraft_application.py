"""Loads an application in the shadow, and answers one question about it in JSON.

The question comes on standard input. It asks for the application's surface or, with `requests`, for migrations.
"""

from __future__ import annotations

import faulthandler
import importlib
import json
import os
import runpy
import sys
import traceback
from typing import Any

import regraft_offline
import regraft_surface

# An application that waits for a service which it cannot reach may try for ever.
MOST_SECONDS = 60


class Configured(BaseException):
    """Stops `manage.py` once it has set Django up, before it runs a command."""


def load_django(script: str) -> None:
    """Run `manage.py`, since only it knows which settings and paths the project needs."""

    def stop(*arguments: object) -> None:
        raise Configured

    importlib.import_module("django.core.management").ManagementUtility.execute = stop
    sys.argv = [script, "check"]
    try:
        runpy.run_path(script, run_name="__main__")
    except Configured:
        pass
    importlib.import_module("django").setup()


def answer(question: dict[str, Any]) -> dict[str, Any]:
    entry, made = question["entry"], []
    if "manage" in entry:
        load_django(entry["manage"])
    else:
        module = importlib.import_module(entry["module"])
        made = [getattr(module, entry["factory"])()] if entry["factory"] else list(vars(module).values())
    if question["requests"]:
        return {"files": importlib.import_module("regraft_migrations").write(question["requests"], question["root"])}
    return regraft_surface.read(made, is_django="manage" in entry)


def main() -> None:
    question = json.load(sys.stdin)
    # What the application prints must not get into the answer.
    reply = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    sys.path[:0] = question["import_roots"]
    regraft_offline.install()
    try:
        found = answer(question)
    except BaseException as error:
        said = traceback.format_exception_only(type(error), error)[-1].strip().splitlines()[0]
        found = {"failure": said.replace(question["root"] + os.sep, "")}
    json.dump(found, reply)
    reply.flush()
    # A thread that the application started would keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
