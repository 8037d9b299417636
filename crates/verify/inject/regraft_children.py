"""Keeps a Python process that a test starts with an environment of its own on the shadow."""

from __future__ import annotations

import os
import sys

import regraft_shadow

_SUPPORT = os.fsencode(regraft_shadow.SUPPORT)
_OWN_VARIABLES = [name for name in os.environ if name.startswith("REGRAFT_") or name == "PYTHONPYCACHEPREFIX"]
_ARGUMENTS, _ENVIRONMENT = 0, 5


def _starts_python(words: list[str]) -> bool:
    scripts = os.path.dirname(sys.executable)
    if os.path.basename(words[0]).startswith("python"):
        return True
    return sys.prefix != sys.base_prefix and os.path.isfile(os.path.join(scripts, os.path.basename(words[0])))


def _with_support(entries: list[bytes]) -> list[bytes]:
    variables = dict(entry.partition(b"=")[::2] for entry in entries)
    folders = [folder for folder in variables.get(b"PYTHONPATH", b"").split(b":") if folder]
    if _SUPPORT not in folders:
        variables[b"PYTHONPATH"] = b":".join([_SUPPORT, *folders])
    for name in map(os.fsencode, [*_OWN_VARIABLES, regraft_shadow.IN_TEST]):
        if name in os.environb:
            variables.setdefault(name, os.environb[name])
    return [b"=".join(pair) for pair in variables.items()]


def _ignores_environment(words: list[str]) -> bool:
    for word in words[1:]:
        if not word.startswith("-") or word.startswith(("--", "-c", "-m", "-W", "-X")):
            return False
        if "I" in word or "E" in word:
            return True
    return False


def install() -> None:
    if sys.platform == "win32":
        return
    import _posixsubprocess

    original = _posixsubprocess.fork_exec

    def fork_exec(*given: object) -> int:
        arguments = list(given)
        command, entries = arguments[_ARGUMENTS], arguments[_ENVIRONMENT]
        words = [os.fsdecode(word) for word in command] if isinstance(command, (list, tuple)) else []
        if words and _starts_python(words):
            if os.path.basename(words[0]).startswith("python") and _ignores_environment(words):
                regraft_shadow.log("isolated", words[0])
            if isinstance(entries, list):
                arguments[_ENVIRONMENT] = _with_support(entries)
            elif _SUPPORT not in os.environb.get(b"PYTHONPATH", b""):
                arguments[_ENVIRONMENT] = _with_support([b"=".join(pair) for pair in os.environb.items()])
        return original(*arguments)  # type: ignore[arg-type]

    _posixsubprocess.fork_exec = fork_exec
    # A `.pth` file may have imported `subprocess`, which keeps a reference of its own.
    if hasattr(sys.modules.get("subprocess"), "_fork_exec"):
        vars(sys.modules["subprocess"])["_fork_exec"] = fork_exec
