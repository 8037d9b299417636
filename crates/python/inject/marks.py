"""The logger of one marked file. A mark is `__regraft__[number]`, where `__regraft__` is this module's `hits`.

Regraft fills in the two settings and has the marked file execute this text, so a process needs no set-up for it.
"""

from __future__ import annotations

# Bound now, because tests replace these with fakes.
from os import O_APPEND, O_CREAT, O_WRONLY, close, environ, write
from os import open as open_file

LOG = ""
NAMES_TESTS = False

_logged: set[str] = set()


class Hits(dict):  # type: ignore[type-arg]
    """After its first hit, a mark costs one look-up in a dictionary."""

    def __missing__(self, mark: int) -> None:
        if not NAMES_TESTS:
            self[mark] = None
        line = f"{mark}\t{environ.get('REGRAFT_TEST', '')}\n"
        if line in _logged:
            return
        _logged.add(line)
        try:
            # Written at once, since a worker may be killed.
            descriptor = open_file(LOG, O_WRONLY | O_APPEND | O_CREAT, 0o600)
            write(descriptor, line.encode("utf-8", "replace"))
            close(descriptor)
        except OSError:
            pass


hits = Hits()
