"""The peak memory of all the processes that a piece of work starts, read from Linux's /proc."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

INTERVAL = 0.002


def peak_megabytes(run: Callable[[], object]) -> int:
    """Looking so often takes a core, so `run` must not be timed by the clock meanwhile."""
    peaks, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(INTERVAL):
            peaks.append(_kilobytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        run()
    finally:
        done.set()
        watcher.join()
    return round(max(peaks) * 1024 / 1e6)


def _kilobytes() -> int:
    """What all hold now, or the most that one of them has held."""
    # Until a child starts its program, it shows this process's memory.
    started = [pid for pid in _descendants(os.getpid()) if _read(pid, "cmdline") != _read(os.getpid(), "cmdline")]
    statuses = "".join(_read(pid, "status") for pid in started)
    now, most = ([int(size) for size in re.findall(rf"{field}:\s+(\d+)", statuses)] for field in ("VmRSS", "VmHWM"))
    return max([sum(now), *most])


def _descendants(pid: int) -> Iterator[int]:
    try:
        tasks = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return
    for child in (int(child) for task in tasks for child in _read(pid, f"task/{task}/children").split()):
        yield child
        yield from _descendants(child)


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""
