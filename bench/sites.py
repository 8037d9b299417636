"""The sites of the default transforms' rules, found with tree-sitter, and which of them a tool has rewritten."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

ALIASES = {"List", "Dict", "Set", "FrozenSet", "Tuple", "Type", "DefaultDict", "Deque"}
NAMES = {"Optional": "unions", "Union": "unions", "lru_cache": "cache", "utc": "UTC"}
NAMES |= dict.fromkeys(ALIASES, "generics")
STRINGS = {"string", "concatenated_string", "template_string"}


class Token(NamedTuple):
    line: int
    text: str
    rule: str | None
    """Set on the one token of a site that no rewrite under that rule leaves."""


def tokens(source: str, grammar: str) -> list[Token]:
    rule = _python_rule if grammar == "python" else _js_rule
    return [Token(it.range().start.line, it.text(), rule(it)) for it in _leaves(SgRoot(source, grammar).root())]


def rewritten(before: list[Token], after: list[Token]) -> set[int]:
    """The indices of the sites that are gone. Whole lines are matched first, and then the tokens of the rest."""
    old, new = _lines(before), _lines(after)
    old_lines = [tuple(before[at].text for at in line) for line in old]
    new_lines = [tuple(after[at].text for at in line) for line in new]
    gone: set[int] = set()
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old_lines, new_lines, False).get_opcodes():
        if tag != "equal":
            indices = [at for line in old[start:end] for at in line]
            texts = [text for line in new_lines[new_start:new_end] for text in line]
            blocks = SequenceMatcher(None, [before[at].text for at in indices], texts, False).get_matching_blocks()
            gone |= set(indices) - {at for block in blocks for at in indices[block.a : block.a + block.size]}
    return {at for at in gone if before[at].rule}


def _lines(all_tokens: list[Token]) -> list[list[int]]:
    lines: dict[int, list[int]] = {}
    for at, token in enumerate(all_tokens):
        lines.setdefault(token.line, []).append(at)
    return list(lines.values())


def _leaves(node: SgNode) -> Iterator[SgNode]:
    if node.is_leaf() or node.kind() in ("string", "template_string"):
        yield node
    else:
        for child in node.children():
            yield from _leaves(child)


def _is_string(node: SgNode | None) -> bool:
    while node and node.kind() == "parenthesized_expression":
        node = node.child(1)
    return node is not None and node.kind() in STRINGS


def _python_rule(leaf: SgNode) -> str | None:
    text, around = leaf.text(), leaf.ancestors()
    if not around or any(up.kind().startswith("import") for up in around):
        return None
    if text in ("%", "format") and _is_string(around[0].child(0)):
        return "f-strings"
    if text == "," and around[0].kind() == "argument_list" and (callee := around[0].prev()):
        return "super" if callee.text() == "super" else None
    return NAMES.get(text)


def _js_rule(leaf: SgNode) -> str | None:
    text, parent = leaf.text(), leaf.parent()
    if leaf.kind() == "var":
        return "var"
    if text == "indexOf":
        return "includes"
    if text == "assign" and parent and parent.text() == "Object.assign":
        return "spread"
    if leaf.kind() != "string":
        return None
    chain = leaf
    while (up := chain.parent()) and _is_sum(up):
        chain = up
    operands = list(_operands(chain))
    strings = [it for it in operands if _is_string(it)]
    return "templates" if len(strings) < len(operands) and strings[0].range() == leaf.range() else None


def _is_sum(node: SgNode) -> bool:
    return node.kind() == "binary_expression" and any(child.kind() == "+" for child in node.children())


def _operands(node: SgNode) -> Iterator[SgNode]:
    if _is_sum(node):
        for side in (node.field("left"), node.field("right")):
            yield from _operands(side) if side else ()
    else:
        yield node
