"""Logs what the watched sites of one name reach while the tests run.

Regraft appends the watched name to a copy of this file, and rewrites each site in the shadow to call it.
Every line of the log holds this module's name, the site's number, an event and its details, separated by tabs.
"""

from __future__ import annotations

import os
import sys
from _thread import _local
from opcode import opname
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, write
from os import open as open_file
from types import FrameType, ModuleType, SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

NAME = ""
# Setting a profiler is slow, so one place that passes a keyword on is only followed so many times.
MOST_CALLS_FOLLOWED = 200
MOST_PARAMETERS_KEPT = 16

_folder = os.environ.get("REGRAFT_PROBE_LOG")
_logged: set[str] = set()
_unwritten: list[str] = []
_seen: set[tuple[int, int, bool]] = set()
_followed: dict[tuple[int, int, int], int] = {}
_keys: dict[int, Key] = {}
# Holding an object keeps another from taking its id.
_held: dict[int, object] = {}
_thread = _local()


def _log(site: int, event: str, *details: str) -> None:
    global _folder
    line = "\t".join((__name__, str(site), event, *details)) + "\n"
    if line in _logged:
        return
    _logged.add(line)
    _unwritten.append(line)
    # A test may have emptied the environment when this module was first imported.
    _folder = _folder or os.environ.get("REGRAFT_PROBE_LOG")
    if _folder:
        file = open_file(f"{_folder}/python-{getpid()}.log", O_WRONLY | O_APPEND | O_CREAT, 0o600)
        while _unwritten:
            write(file, _unwritten.pop().encode("utf-8", "replace"))
        close(file)


def _bases(cls: type) -> tuple[type, ...]:
    bases: tuple[type, ...] = vars(type)["__mro__"].__get__(cls)
    return bases


def _members(cls: type) -> Any:
    return vars(type)["__dict__"].__get__(cls)


def _describe(cls: type) -> str:
    module = str(_members(cls).get("__module__", ""))
    file = _own_members(sys.modules.get(module)).get("__file__") or ""
    return "|".join((vars(type)["__qualname__"].__get__(cls), module, str(file)))


def _own_members(value: object) -> Any:
    try:
        return object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}


def _classes(receiver: Any) -> tuple[type, ...]:
    """The classes in which a member is looked up, found without running any of their code."""
    cls = type(receiver)
    if cls is super:
        order = _bases(receiver.__self_class__)
        return order[order.index(receiver.__thisclass__) + 1 :] + (receiver.__thisclass__,)
    return (_bases(receiver) if issubclass(cls, type) else ()) + _bases(cls)


def _watch(site: int, receiver: Any) -> None:
    cls = type(receiver)
    is_own = NAME in _own_members(receiver)
    subject = receiver.__self_class__ if cls is super else receiver if issubclass(cls, (type, ModuleType)) else cls
    if (site, id(subject), is_own) in _seen:
        return
    _held[id(subject)] = subject
    classes = _classes(receiver)
    is_present = is_own or any(NAME in _members(base) for base in classes)
    if issubclass(cls, ModuleType):
        _log(site, "module", str(_own_members(receiver).get("__file__") or ""))
    elif issubclass(cls, SimpleNamespace) or any("_mock_add_spec" in _members(base) for base in classes):
        made(site, receiver)
        spec = _own_members(receiver).get("_spec_class")
        if isinstance(spec, type):
            _log(site, "member", *map(_describe, _bases(spec)))
        return
    elif not is_present and any("__getattr__" in _members(base) for base in classes):
        # A proxy hides its target, unless it also lends the target's class.
        lent = receiver.__class__
        if lent is not cls:
            _log(site, "member", *map(_describe, _bases(lent)))
            return
        _log(site, "proxy", *map(_describe, classes))
    else:
        _log(site, "member" if is_present else "absent", *map(_describe, classes))
    _seen.add((site, id(subject), is_own))


def at(site: int, receiver: T) -> T:
    """Stands around the receiver of an attribute."""
    try:
        _watch(site, receiver)
    except Exception:  # noqa: BLE001, S110 - watching must never fail a test
        pass
    return receiver


def made(site: int, value: T) -> T:
    """Stands around a call that makes a mock, which is known by its identity and not by its class."""
    _held[id(value)] = value
    _log(site, "object", f"{getpid()}:{id(value)}")
    return value


class Getter:
    """Stands around an `attrgetter` or a `methodcaller`."""

    def __init__(self, site: int, getter: Any) -> None:
        self.site, self.getter = site, getter

    def __call__(self, receiver: object) -> Any:
        return self.getter(at(self.site, receiver))


class Key(str):
    """The name as a keyword or a key. To bind a keyword, Python compares it with each parameter's name in turn."""

    site: int
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        equal = str.__eq__(self, other)
        if isinstance(other, Key):
            _log(self.site, "met", str(other.site))
        elif type(other) is str:
            _compared(self.site, other, sys._getframe(1))
        return equal

    def __reduce_ex__(self, protocol: object) -> tuple[type[str], tuple[str]]:
        return str, (NAME,)

    def __copy__(self) -> Key:
        return self

    def __deepcopy__(self, memo: object) -> Key:
        return self


def key(site: int) -> str:
    """Stands in place of a keyword's label, or of a string that is a mapping's key."""
    if site not in _keys:
        tag = Key(NAME)
        tag.site = site
        _keys[site] = tag
        _log(site, "ran")
    return _keys[site]


def _compared(site: int, parameter: str, caller: FrameType) -> None:
    instruction = opname[caller.f_code.co_code[caller.f_lasti]]
    if "CALL" not in instruction:
        return
    place = (site, id(caller.f_code), caller.f_lasti)
    passed: list[str] = _thread.passed if getattr(_thread, "place", None) == place else []
    if parameter != NAME:
        _thread.place, _thread.passed = place, [*passed, parameter][-MOST_PARAMETERS_KEPT:]
        return
    _thread.place = None
    # With no earlier parameter and no `**`, this is a lookup such as `kwargs.get(...)`.
    if passed or instruction == "CALL_FUNCTION_EX":
        _followed[place] = _followed.get(place, 0) + 1
        if _followed[place] <= MOST_CALLS_FOLLOWED:
            _follow(site, passed, caller)


def _follow(site: int, passed: list[str], caller: FrameType) -> None:
    """Catches the entry into the function whose parameter has just matched."""

    def entered(frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if frame.f_globals is globals():
            return
        sys.setprofile(None)
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        if event != "call" or frame.f_back is not caller or NAME not in parameters:
            # A generator or a coroutine is not entered yet, so only its earlier parameters are known.
            _log(site, "bound", *passed)
            return
        is_constructor = code.co_name in ("__init__", "__new__", "<lambda>")
        classes = _classes(frame.f_locals[parameters[0]]) if is_constructor else ()
        _log(site, "call", code.co_filename, str(code.co_firstlineno), code.co_name, *map(_describe, classes))

    if sys.getprofile() is None:
        sys.setprofile(entered)
    else:
        _log(site, "bound", *passed)
