"""Timing commands side by side."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory import peak_megabytes


@dataclass(frozen=True)
class Sample:
    seconds: float
    output: str = ""


def timed(command: Sequence[str | Path], folder: Path, env: Mapping[str, str], ok: Sequence[int] = (0,)) -> Sample:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.run(command, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read().decode(errors="replace")
    if child.returncode not in ok:
        raise RuntimeError(f"{command[:6]} ended with {child.returncode}:\n{text[-2000:]}")
    return Sample(seconds, text)


def interleaved(work: str, contenders: Mapping[str, Callable[[], Sample]], rounds: int) -> dict[str, Any]:
    """Run each contender once a round, so that all meet the same load. The second is the yardstick."""
    megabytes = {name: peak_megabytes(run) for name, run in contenders.items()}
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            samples[name].append(run())
    rows = [_summary(name, runs) | {"megabytes": megabytes[name]} for name, runs in samples.items()]
    print(work, *(f"\n  {row}" for row in rows), flush=True)
    return {"work": work, "rounds": rounds, "rows": rows}


def _summary(name: str, runs: list[Sample]) -> dict[str, Any]:
    seconds = [run.seconds for run in runs]
    return {
        "name": name,
        "median": round(statistics.median(seconds), 3),
        "least": round(min(seconds), 3),
        "most": round(max(seconds), 3),
    }
