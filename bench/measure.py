"""Timing commands side by side."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float
    output: str


def finish(child: "subprocess.Popen[bytes]") -> float:
    """Wait for `child`, and give the peak memory of the largest process in its tree, in MB."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / 1000


def timed(command: Sequence[str | Path], folder: Path, env: Mapping[str, str], ok: Sequence[int] = (0,)) -> Sample:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        megabytes = finish(child)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read().decode(errors="replace")
    if child.returncode not in ok:
        raise RuntimeError(f"{command[:6]} ended with {child.returncode}:\n{text[-2000:]}")
    return Sample(seconds, megabytes, text)


def processor_time(run: Callable[[], Sample]) -> Sample:
    """What `run` gives, with the CPU time of all the processes that it waited for in place of the wall time."""
    before = os.times()
    sample = run()
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Sample(seconds, sample.megabytes, sample.output)


def interleaved(work: str, contenders: Mapping[str, Callable[[], Sample]], rounds: int) -> dict[str, Any]:
    """Run each contender once a round, so that all meet the same load. The second is the yardstick."""
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            samples[name].append(run())
    rows = [_summary(name, runs) for name, runs in samples.items()]
    print(work, *(f"\n  {row}" for row in rows), flush=True)
    return {"work": work, "rounds": rounds, "rows": rows}


def _summary(name: str, runs: list[Sample]) -> dict[str, Any]:
    seconds = [run.seconds for run in runs]
    return {
        "name": name,
        "median": round(statistics.median(seconds), 3),
        "least": round(min(seconds), 3),
        "most": round(max(seconds), 3),
        "megabytes": round(max(run.megabytes for run in runs)),
    }
