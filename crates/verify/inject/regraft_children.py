"""Keeps a Python process that a test starts with an environment of its own on the shadow."""

from __future__ import annotations

import os
import sys

import regraft_shadow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_SUPPORT = os.fsencode(regraft_shadow.SUPPORT)
_OWN_VARIABLES = [name for name in os.environ if name.startswith("REGRAFT_") or name == "PYTHONPYCACHEPREFIX"]
_ARGUMENTS, _ENVIRONMENT = 0, 5


def _starts_python(words: list[str]) -> bool:
    scripts = os.path.dirname(sys.executable)
    if os.path.basename(words[0]).startswith("python"):
        return True
    return sys.prefix != sys.base_prefix and os.path.isfile(os.path.join(scripts, os.path.basename(words[0])))


def _entries(variables: Mapping[Any, Any]) -> list[bytes]:
    return [os.fsencode(name) + b"=" + os.fsencode(value) for name, value in variables.items()]


def _variables(entries: list[bytes]) -> dict[bytes, bytes]:
    return dict(entry.partition(b"=")[::2] for entry in entries)


def _with_support(entries: list[bytes]) -> list[bytes]:
    variables = _variables(entries)
    folders = [folder for folder in variables.get(b"PYTHONPATH", b"").split(b":") if folder]
    if _SUPPORT not in folders:
        variables[b"PYTHONPATH"] = b":".join([_SUPPORT, *folders])
    for name in map(os.fsencode, [*_OWN_VARIABLES, regraft_shadow.IN_TEST]):
        if name in os.environb:
            variables.setdefault(name, os.environb[name])
    return _entries(variables)


def _ignores_environment(words: list[str]) -> bool:
    for word in words[1:]:
        if not word.startswith("-") or word.startswith(("--", "-c", "-m", "-W", "-X")):
            return False
        if "I" in word or "E" in word:
            return True
    return False


def _environment_for(command: object, given: list[bytes] | None) -> list[bytes] | None:
    """The variables to start `command` with, or `None` to leave them as `given`, where `None` means our own."""
    words = [os.fsdecode(word) for word in command] if isinstance(command, (list, tuple)) else []
    if not words or not _starts_python(words):
        return None
    if os.path.basename(words[0]).startswith("python") and _ignores_environment(words):
        regraft_shadow.log("isolated", words[0])
    if given is None and _SUPPORT in os.environb.get(b"PYTHONPATH", b""):
        return None
    return _with_support(_entries(os.environ) if given is None else given)


def _watch_fork_exec() -> None:
    import _posixsubprocess

    original = _posixsubprocess.fork_exec

    def fork_exec(*given: Any) -> int:
        arguments = list(given)
        arguments[_ENVIRONMENT] = _environment_for(given[_ARGUMENTS], given[_ENVIRONMENT]) or given[_ENVIRONMENT]
        return original(*arguments)

    _posixsubprocess.fork_exec = fork_exec
    # A `.pth` file may have imported `subprocess`, which keeps a reference of its own.
    if hasattr(sys.modules.get("subprocess"), "_fork_exec"):
        vars(sys.modules["subprocess"])["_fork_exec"] = fork_exec


def _watch_posix_spawn() -> None:
    """`subprocess` takes this way when it can, which since Python 3.13 is most of the time."""
    original = os.posix_spawn

    def posix_spawn(path: Any, command: Any, variables: Any, /, **options: Any) -> int:
        entries = _environment_for(command, None if variables is None else _entries(variables))
        return original(path, command, _variables(entries) if entries else variables, **options)

    os.posix_spawn = posix_spawn


def install() -> None:
    if sys.platform != "win32":
        _watch_fork_exec()
    if hasattr(os, "posix_spawn"):
        _watch_posix_spawn()
