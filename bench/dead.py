"""Deleting all that `dead-code` reports, and finding planted definitions, with vulture's and knip's counts beside."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import timed
from projects import BYTES, CLICK, ZOD, Project
from servers import NODE_PEERS, PYTHON_PEERS

# Each is planted in four files, with `N` a number. Together they hold five unused definitions.
PYTHON = """

_PLANTED_LIMIT_N = 3


def _planted_countdown_N(n):
    return _planted_countdown_N(n - 1) if n else _PLANTED_LIMIT_N


def _planted_ping_N():
    return _PlantedPongN()


class _PlantedPongN:
    def back(self):
        return _planted_ping_N()


def _planted_plain_N():
    return None
"""
TYPESCRIPT = """
const PLANTED_LIMIT_N = 3;
function plantedCountdownN(n: number): number { return n ? plantedCountdownN(n - 1) : PLANTED_LIMIT_N; }
function plantedPingN(): PlantedPongN { return new PlantedPongN(); }
class PlantedPongN { back(): PlantedPongN { return plantedPingN(); } }
interface PlantedShapeN { side: number }
"""
RUST = """
const PLANTED_LIMIT_N: u8 = 3;
fn planted_countdown_N(n: u8) -> u8 { if n > 0 { planted_countdown_N(n - 1) } else { PLANTED_LIMIT_N } }
fn planted_ping_N() -> PlantedPongN { PlantedPongN }
struct PlantedPongN;
impl PlantedPongN { fn back(&self) -> Self { planted_ping_N() } }
pub(crate) trait PlantedShapeN {}
"""


@dataclass(frozen=True)
class Trial:
    project: Project
    planted: str
    files: tuple[str, ...]


TRIALS = [
    Trial(CLICK, PYTHON, tuple(f"src/click/{name}.py" for name in ("core", "utils", "_compat", "types"))),
    Trial(
        ZOD, TYPESCRIPT, tuple(f"src/{name}.ts" for name in ("v3/types", "v3/errors", "v4/core/util", "v4/core/api"))
    ),
    Trial(BYTES, RUST, tuple(f"src/{name}.rs" for name in ("lib", "bytes", "bytes_mut", "buf/chain"))),
]


def trial(binary: Path, case: Trial) -> dict[str, Any]:
    project = case.project
    project.reset()

    def dead() -> list[str]:
        reply = json.loads(timed([binary, "--json", "dead-code"], project.root, project.env).output)
        return [row["target"] for row in reply["dead"]]

    reported, peers = dead(), _peer_findings(project)
    print(project.name, *reported, sep="\n  ", flush=True)
    if reported:
        timed([binary, "delete", "--skip-tests", *reported], project.root, project.env)
        project.must(project.test)

    project.reset()
    for number, path in enumerate(case.files):
        with (project.root / path).open("a") as file:
            file.write(re.sub(r"N\b", str(number), case.planted))
    found, peers_found = _planted(dead()), _planted(_peer_findings(project))
    project.reset()
    return {
        "package": project.package,
        "reported": len(reported),
        "planted_found": found,
        "peer": {"python": "vulture", "js": "knip"}.get(project.language),
        "peer_reported": len(peers),
        "peer_planted_found": peers_found,
    }


def _planted(findings: list[str]) -> int:
    return sum("planted" in finding.lower() for finding in findings)


def _peer_findings(project: Project) -> list[str]:
    """With their default settings; of knip's findings only those about definitions."""
    if project.language == "python":
        return timed(
            [PYTHON_PEERS / "vulture", "src", "tests"], project.root, project.env, ok=(0, 3)
        ).output.splitlines()
    if project.language == "rust":
        return []
    knip: list[str | Path] = [NODE_PEERS / ".bin/knip", "--exports", "--reporter", "json", "--no-exit-code"]
    issues = json.loads(timed(knip, project.root, project.env).output.splitlines()[-1])["issues"]
    kinds = ("exports", "types", "nsExports", "nsTypes", "enumMembers", "namespaceMembers")
    return [found["name"] for issue in issues for kind in kinds for found in issue.get(kind, [])]
