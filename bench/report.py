"""The results as the tables and the chart of docs/benchmarks.md."""

import math
import re
from collections import Counter
from html import escape
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent.parent / "docs"
LANGUAGES = {"python": "Python", "js": "JavaScript", "rust": "Rust"}


def publish(results: dict[str, Any]) -> None:
    for page, name, render in [
        (DOCS / "benchmarks.md", "speed", _speed),
        (DOCS / "benchmarks.md", "sweeps", _sweeps),
        (DOCS / "benchmarks.md", "blind", _sweeps),
        (DOCS / "benchmarks.md", "chains", _chains),
        (DOCS / "benchmarks.md", "trips", _trips),
        (DOCS / "benchmarks.md", "faults", _faults),
        (DOCS / "benchmarks.md", "replay", _replay),
        (DOCS / "benchmarks.md", "marks", _marks),
        (DOCS / "benchmarks.md", "old-names", _old_names),
        (DOCS / "python-applications.md", "applications", _applications),
        (DOCS / "web.md", "web", _web),
        (DOCS / "transforms.md", "reach", _reach),
        (DOCS / "graph.md", "trials", _trials),
    ]:
        if section := results.get(name):
            marked = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
            page.write_text(marked.sub(rf"\g<1>{render(section)}\n\2", page.read_text()))
    (DOCS / "benchmarks.svg").write_text(
        _chart([work for name, work in results["speed"].items() if "preview" in name.lower()])
    )


def _speed(speed: dict[str, Any]) -> str:
    lines = [
        "| Work | Rounds | By | Median, s | Range, s | Peak MB | Ratio |",
        "| --- | ---: | --- | ---: | ---: | ---: | ---: |",
    ]
    for work in speed.values():
        yardstick = work["rows"][1]["median"]
        for index, row in enumerate(work["rows"]):
            cells = [
                "" if index else work["work"],
                "" if index else work["rounds"],
                row["name"],
                _seconds(row["median"]),
                f"{_seconds(row['least'])} to {_seconds(row['most'])}",
                row["megabytes"] or "",
                f"{row['median'] / yardstick:.2f}",
            ]
            lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def _web(applications: dict[str, Any]) -> str:
    outcomes = ("applied", "true refusal", "not applied", "wrong")
    lines = [
        "| Starter | Seed | Cases | Applied and right | True refusals | Not applied | Wrong |",
        "| --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    for app in applications.values():
        counts = [app["outcomes"].get(outcome, 0) for outcome in outcomes]
        lines.append(f"| `{app['starter']}` | {' | '.join(map(str, [app['seed'], sum(counts), *counts]))} |")
    return "\n".join(lines)


def _seconds(seconds: float) -> str:
    return f"{seconds:.3f}" if seconds < 0.1 else f"{seconds:.2f}"


def _sweeps(sweeps: dict[str, Any]) -> str:
    lines = [
        "| Language | Operation | Seed | Right | Missed | Wrong | Rightly refused | Applied |",
        "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    drawn = (row for _, row in sorted(sweeps.items()) if row["right"] + row["missed"] + row["wrong"] + row["refused"])
    for row in drawn:
        share = row["right"] / max(1, row["right"] + row["missed"] + row["wrong"])
        counts = " | ".join(str(row[key]) for key in ("operation", "seed", "right", "missed", "wrong", "refused"))
        lines.append(f"| {LANGUAGES[row['language']]} | {counts} | {share:.0%} |")
    return "\n".join(lines)


def _chains(chains: dict[str, Any]) -> str:
    lines = [
        "| Language | Operation | By | Seed | Right | Declined | Does not build | Fails afterwards | Right, of all |",
        "| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    outcomes = ("right", "declined", "broken", "wrong")
    for _, row in sorted(chains.items()):
        share = row["right"] / max(1, sum(row[key] for key in outcomes))
        cells = " | ".join(str(row[key]) for key in ("operation", "tool", "seed", *outcomes))
        lines.append(f"| {LANGUAGES[row['language']]} | {cells} | {share:.0%} |")
    return "\n".join(lines)


def _trips(trips: dict[str, Any]) -> str:
    lines = [
        "| Project | Lines | Parts | Extracted | Inlined again | Passes both times |",
        "| --- | --- | ---: | ---: | ---: | --- |",
    ]
    for row in trips.values():
        cells = " | ".join(str(row[key]) for key in ("lines", "parts", "extracted", "inlined"))
        lines.append(f"| {re.sub('==|@', ' ', row['package'])} | {cells} | {'yes' if row['passes'] else 'no'} |")
    return "\n".join(lines)


def _applications(results: dict[str, Any]) -> str:
    lines = [
        "| Application | From | Seed | Right | Missed | Wrong | Rightly refused | Applied |",
        "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    for name, row in sorted(results.items()):
        share = row["right"] / max(1, row["right"] + row["missed"] + row["wrong"])
        counts = " | ".join(str(row[key]) for key in ("package", "seed", "right", "missed", "wrong", "refused"))
        lines.append(f"| {name} | {counts} | {share:.0%} |")
    return "\n".join(lines)


def _by_language(results: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    rows = list(results.values())
    groups = [(title, [row for row in rows if row["language"] == name]) for name, title in LANGUAGES.items()]
    return [*groups, ("All", rows)]


def _sums(rows: list[Any], *keys: str) -> str:
    return " | ".join(str(sum(row.get(key, 0) for row in rows)) for key in keys)


def _faults(faults: dict[str, Any]) -> str:
    lines = [
        "| Language | Not run | Verified | Run | Rejected | Unproven | Verified | With `--mutants` |",
        "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    keys = ("unrun", "unrun_verified", "run", "run_rejected", "run_unproven", "run_verified", "verified_with_mutants")
    return "\n".join(lines + [f"| {title} | {_sums(rows, *keys)} |" for title, rows in _by_language(faults)])


def _replay(replay: dict[str, Any]) -> str:
    lines = ["| Language | Verified | Unproven | Rejected | Reasons |", "| --- | ---: | ---: | ---: | --- |"]
    for title, rows in _by_language(replay):
        reasons = sum((Counter[str](row["reasons"]) for row in rows), Counter[str]())
        named = ", ".join(f"`{code}` {count}" for code, count in reasons.most_common())
        lines.append(f"| {title} | {_sums(rows, 'verified', 'unproven', 'rejected')} | {named} |")
    return "\n".join(lines)


def _marks(marks: dict[str, Any]) -> str:
    lines = [
        "| Project | Marked places that ran | Suite, s | Rounds | Ratio, median | Range |",
        "| --- | ---: | ---: | ---: | ---: | ---: |",
    ]
    for row in marks.values():
        name, spread = re.sub("==|@", " ", row["package"]), f"{row['least']:.2f} to {row['most']:.2f}"
        lines.append(f"| {name} | {row['ran']} | {row['seconds']} | {row['rounds']} | {row['ratio']:.2f} | {spread} |")
    return "\n".join(lines)


def _old_names(trials: dict[str, Any]) -> str:
    columns = ("renamed", "declined", "tests", "with_aliases", "names_migrated", "strict")
    rows = [[re.sub(r"==|(?<=.)@", " ", row["package"]), *(row[key] for key in columns)] for row in trials.values()]
    rows.append(["All", *(sum(row[key] for row in trials.values()) for key in columns)])
    head = [
        "| Project | Renamed | Declined | Tests | Pass with the aliases | Names migrated | Pass once migrated |",
        "| --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    return "\n".join(head + [f"| {' | '.join(map(str, row))} |" for row in rows])


def _reach(reach: dict[str, Any]) -> str:
    lines = [
        "| Project | Theirs | Ours too | Share | By rule | Only ours |",
        "| --- | ---: | ---: | ---: | --- | --- |",
    ]
    for row in reach.values():
        theirs, both = sum(row["theirs"].values()), sum(row["both"].values())
        rules = ", ".join(f"{rule} {row['both'].get(rule, 0)} of {count}" for rule, count in row["theirs"].items())
        extra = ", ".join(f"{rule} {count}" for rule, count in row["only_ours"].items())
        name = re.sub("==|@", " ", row["package"])
        lines.append(f"| {name} | {theirs} | {both} | {both / theirs:.0%} | {rules} | {extra} |")
    return "\n".join(lines)


def _trials(trials: dict[str, Any]) -> str:
    lines = [
        "| Project | Reported and deleted | Found of 20 planted | Peer | It reports | It finds of 20 |",
        "| --- | ---: | ---: | --- | ---: | ---: |",
    ]
    for row in trials.values():
        peer = f"{row['peer']} | {row['peer_reported']} | {row['peer_planted_found']}" if row["peer"] else "| |"
        lines.append(f"| {re.sub('==|@', ' ', row['package'])} | {row['reported']} | {row['planted_found']} | {peer} |")
    return "\n".join(lines)


def _chart(works: list[dict[str, Any]]) -> str:
    """Bars on a logarithmic scale that starts at 10 ms."""
    parts, y = [], 8
    for work in works:
        y += 26
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(work["work"])}</text>')
        for row in work["rows"]:
            y += 22
            width = max(2, round(110 * math.log10(max(row["median"], 0.01) / 0.01)))
            colour = "#1a7f37" if row["name"] == "Regraft" else "#8c959f"
            parts.append(f'<text x="120" y="{y}" text-anchor="end">{escape(row["name"])}</text>')
            parts.append(f'<rect x="128" y="{y - 13}" width="{width}" height="16" fill="{colour}"/>')
            parts.append(f'<text x="{134 + width}" y="{y}">{row["median"]:.2f} s</text>')
    parts.append(f'<text x="12" y="{y + 28}" fill="#57606a">Median wall time, logarithmic scale</text>')
    size = f'width="640" height="{y + 42}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
