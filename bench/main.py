"""Run the benchmark, or a part of it, and rewrite its tables and chart in docs/."""

import argparse
import itertools
import json
import re
from pathlib import Path
from typing import Any

import applications
import dead
import extractions
import faults
import marks_cost
import old_names
import reach
import replay
import report
import speed
import sweep
import warm
import web
from projects import OLD, Language

RESULTS = Path(__file__).resolve().with_name("results.json")
LANGUAGES: tuple[Language, ...] = ("python", "js", "rust")


def record(section: str, name: str, result: dict[str, Any]) -> None:
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {"speed": {}, "sweeps": {}}
    results.setdefault(section, {})[name] = result
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    report.publish(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument(
        "--only", default="", help="a regular expression on parts, such as speed-python or sweep-js-move$"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--count", type=int, help="cases in each sweep, faults in each project, or commits of each clone"
    )
    parser.add_argument("--clones", type=Path, nargs="+", default=[], help="git clones whose commits to replay")
    args = parser.parse_args()
    binary = args.bin.resolve()

    for work in speed.WORK:
        if re.search(args.only, f"speed-{work.__name__}"):
            for result in work(speed.Bench(binary, args.rounds)):
                record("speed", result["work"], result)
    for name in warm.SYMBOLS:
        if re.search(args.only, f"warm-{name}"):
            for result in warm.measure(binary, name, args.rounds):
                record("speed", result["work"], result)
    for project in OLD:
        if re.search(args.only, f"reach-{project.name}"):
            record("reach", project.name, reach.reach(binary, project))
    for case in dead.TRIALS:
        if re.search(args.only, f"trial-{case.project.name}"):
            record("trials", case.project.name, dead.trial(binary, case))
    for project in faults.PROJECTS:
        if re.search(args.only, f"faults-{project.name}"):
            record("faults", project.name, faults.seeded(binary, project, args.seed, args.count))
    for project in marks_cost.PROJECTS:
        if re.search(args.only, f"marks-{project.name}"):
            record("marks", project.name, marks_cost.cost(binary, project, args.seed, args.rounds))
    for project in old_names.PROJECTS:
        if re.search(args.only, f"old-names-{project.name}"):
            record("old-names", project.name, old_names.trial(binary, project, args.seed))
    for project in extractions.ROUND_TRIPS:
        if re.search(args.only, f"trip-{project.name}"):
            record("trips", project.name, extractions.round_trip(binary, project))
    for clone in args.clones:
        if re.search(args.only, f"replay-{(name := replay.project_of(clone).name)}"):
            record("replay", name, replay.replay(binary, clone.resolve(), args.count))
    for name in applications.APPLICATIONS:
        if re.search(args.only, f"applications-{name}"):
            record("applications", name, applications.applications(binary, name, args.seed, args.count))
    for app in web.APPLICATIONS:
        if re.search(args.only, f"web-{app.name}"):
            record("web", app.name, web.sweep(binary, app, args.seed, args.count))
    for language in LANGUAGES:
        for operation in sweep.COUNTS:
            if re.search(args.only, name := f"sweep-{language}-{operation}"):
                record("sweeps", name, sweep.sweep(binary, language, operation, args.seed, args.count))
        for operation in sweep.BLIND_OPERATIONS:
            if re.search(args.only, name := f"blind-{language}-{operation}"):
                record("blind", name, sweep.blind_sweep(binary, language, operation, args.seed, args.count))
        for operation, tool in itertools.product(("extract", "inline"), extractions.TOOLS[language]):
            if re.search(args.only, name := f"chain-{language}-{operation}-{tool.lower()}"):
                record("chains", name, extractions.sweep(binary, language, operation, tool, args.seed, args.count))


if __name__ == "__main__":
    main()
