"""The code of a project that its tests run, as ranges to extract and places to inline.

It is found with tree-sitter and marks of its own, so that the sample owes nothing to Regraft.
"""

import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ast_grep_py import SgNode, SgRoot
from projects import Project
from symbols import FUNCTIONS, GRAMMARS, source_files, symbols

BLOCKS = {"block", "statement_block"}
CALLS = {"call", "call_expression"}
VALUES = CALLS | {"binary_operator", "comparison_operator", "boolean_operator", "binary_expression", "subscript"}
LITERALS = {"string", "integer", "number", "string_literal", "integer_literal"}
# An expression directly in one of these has a name already, or no use for one.
NAMING = {"expression_statement", "assignment", "variable_declarator", "let_declaration", "block", "type", "decorator"}
LONGEST_RUN = 5
# How many of ten extractions are of each kind.
MIX = ["function"] * 6 + ["variable"] * 3 + ["constant"]
# A statement that makes the file `{mark}`, cheaply once it has.
MARKS = {
    "python": '__import__("os").access("{mark}", 0) or open("{mark}", "w").close()\n{margin}',
    "js": ';globalThis["{mark}"] ??= (process.getBuiltinModule("fs").writeFileSync("{mark}", ""), 1); ',
    "rust": "{{ extern crate std; static RAN: std::sync::Once = std::sync::Once::new();"
    ' RAN.call_once(|| std::fs::write("{mark}", "").unwrap()); }} ',
}


@dataclass(frozen=True)
class Draw:
    """`kind` is what to extract, or `inline`. Lines and columns count from 0, and the end is excluded."""

    kind: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int

    def shifted(self, lines: int) -> "Draw":
        return replace(self, line=self.line + lines, end_line=self.end_line + lines)

    def overlaps(self, other: "Draw") -> bool:
        return self.path == other.path and self.line <= other.end_line and other.line <= self.end_line

    def __str__(self) -> str:
        start = f"{self.path}:{self.line + 1}:{self.column + 1}"
        return start if self.kind == "inline" else f"{start}-{self.end_line + 1}:{self.end_column + 1}"


def draws(project: Project, operation: str, chance: random.Random, count: int) -> list[Draw]:
    """Up to `count`, no two of which share a line."""
    run = list(_statements_run(project))
    piles: dict[str, list[Draw]] = {}
    for kind, draw in _extractions(run) if operation == "extract" else _inlinings(project, run):
        piles.setdefault(kind, []).append(draw)
    for pile in piles.values():
        chance.shuffle(pile)
    turns = MIX if operation == "extract" else sorted(piles)
    drawn: list[Draw] = []
    for turn in range(count):
        pile = piles.get(turns[turn % len(turns)], [])
        while pile and any(pile[-1].overlaps(other) for other in drawn):
            pile.pop()
        drawn += pile[-1:]
    chance.shuffle(drawn)
    return drawn


def parts_of_longest(project: Project) -> list[Draw]:
    """The function with the most statements of its own that run, in parts of three. The last few stay."""
    bodies: dict[tuple[str, int], list[SgNode]] = {}
    for path, statement in _statements_run(project):
        body, function = statement.ancestors()[:2]
        if function.kind() in FUNCTIONS:
            bodies.setdefault((path, body.range().start.index), []).append(statement)
    (path, _), run = max(bodies.items(), key=lambda body: len(body[1]))
    return [_between("function", path, run[first], run[first + 2]) for first in range(0, len(run) - 3, 3)]


def _extractions(run: list[tuple[str, SgNode]]) -> Iterator[tuple[str, Draw]]:
    has_run = {(path, node.range().start.index) for path, node in run}
    for path, first in run:
        for last in [first, *filter(_is_statement, first.next_all())][:LONGEST_RUN]:
            if (path, last.range().start.index) not in has_run:
                break
            if last.range().end.line > first.range().start.line:
                yield "function", _between("function", path, first, last)
        for node in _own_parts(first):
            parent = node.parent()
            if parent and parent.kind() not in NAMING and node.kind() in VALUES | LITERALS:
                kind = "variable" if node.kind() in VALUES else "constant"
                if kind == "variable" or not node.find(kind="interpolation" if path.endswith(".py") else "identifier"):
                    yield kind, _between(kind, path, node, node)


def _inlinings(project: Project, run: list[tuple[str, SgNode]]) -> Iterator[tuple[str, Draw]]:
    """Locals that are used once, and single calls of functions and methods whose name the project defines once."""
    defined = symbols(project)
    functions = Counter(symbol.name for symbol in defined if symbol.kind in ("function", "method"))
    starts = {(path, node.range().start.line) for path, node in run}
    for symbol in defined:
        line, column = symbol.line - 1, symbol.column - 1
        if symbol.kind == "local" and symbol.spellings == 2 and (symbol.path, line) in starts:
            yield "variable", Draw("inline", symbol.path, line, column, line, column)
    for path, statement in run:
        for call in (node for node in _own_parts(statement) if node.kind() in CALLS):
            callee = call.field("function")
            named = re.fullmatch(r"(?:(?:self|this|Self)(?:\.|::))?(\w+)", callee.text()) if callee else None
            if callee and named and functions[named[1]] == 1:
                start = callee.range().start
                column = start.column + named.start(1)
                yield "call", Draw("inline", path, start.line, column, start.line, column)


def _between(kind: str, path: str, first: SgNode, last: SgNode) -> Draw:
    start, end = first.range().start, last.range().end
    return Draw(kind, path, start.line, start.column, end.line, end.column)


def _own_parts(node: SgNode) -> Iterator[SgNode]:
    """The nodes of a statement that are in none of its blocks, patterns or types."""
    for child in node.children():
        if not re.search("block|pattern|type|token_tree|attribute_item|switch_body", child.kind()):
            yield child
            yield from _own_parts(child)


def _is_statement(node: SgNode) -> bool:
    is_text = node.kind() == "expression_statement" and node.children()[0].kind() == "string"
    return node.is_named() and not is_text and not re.search("comment|_item$|label|use_declaration", node.kind())


def _statements(path: str, text: str) -> Iterator[SgNode]:
    def within(node: SgNode, is_in_function: bool) -> Iterator[SgNode]:
        name = node.field("name")
        if node.kind() == "mod_item" and name and name.text().startswith("test"):
            return
        for child in node.children():
            if is_in_function and node.kind() in BLOCKS and _is_statement(child):
                previous = child.prev()
                starts_line = not text[: child.range().start.index].rpartition("\n")[2].strip()
                if starts_line and not (previous and previous.kind() == "attribute_item"):
                    yield child
            yield from within(child, is_in_function or child.kind() in FUNCTIONS)

    return within(SgRoot(text, GRAMMARS[PurePosixPath(path).suffix]).root(), False)


def _statements_run(project: Project) -> Iterator[tuple[str, SgNode]]:
    found = {path: list(_statements(path, (project.root / path).read_text())) for path in source_files(project)}
    record = project.root.with_name("statements-run.json")
    if not record.exists():
        record.write_text(json.dumps(_marked_run(project, found)))
    ran = set(json.loads(record.read_text()))
    for number, (path, nodes) in enumerate(found.items()):
        yield from ((path, node) for index, node in enumerate(nodes) if f"{number}-{index}" in ran)


def _marked_run(project: Project, found: dict[str, list[SgNode]]) -> list[str]:
    """Run the tests with a mark before each statement, and give the marks that they reached."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (path, nodes) in enumerate(found.items()):
            text = (project.root / path).read_text()
            for index, node in sorted(enumerate(nodes), key=lambda pair: -pair[1].range().start.index):
                start = node.range().start
                margin = text[start.index - start.column : start.index]
                mark = MARKS[project.language].format(mark=f"{folder}/{number}-{index}", margin=margin)
                text = text[: start.index] + mark + text[start.index :]
            (project.root / path).write_text(text)
        done = project.shell(project.test)
        project.reset()
        if not (reached := [mark.name for mark in Path(folder).iterdir()]):
            raise RuntimeError(f"{project.name} ran no marked statement\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return reached
