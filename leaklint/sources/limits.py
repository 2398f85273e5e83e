"""Limits on input. LibCST's parser recurses in native code, so these are checked before it runs."""

import re

from leaklint.sources import scanning
from leaklint.sources.source import Unreadable

NOTEBOOK_BYTES = 250_000_000
CODE_SIZE = 2_000_000
BRACKET_DEPTH = 200
INDENT_DEPTH = 100
CHAIN_LENGTH = 10_000
ELIF_BRANCHES = 2_000

_SIMPLIFY = "break it into smaller parts, or exclude the file"
_LINK = re.compile(r"\*\*|//|<<|>>|[-+*/%@&|^~.,;]|\b(?:and|or|not|if|await|yield|lambda|for)\b")
_LEADING = re.compile(r"([ \t\f]*)(elif\b)?")


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise Unreadable(f"this file is over the limit of {limit:,} {unit}", _SIMPLIFY)


def check_shape(code: str) -> None:
    """Raise `Unreadable` at the first statement that nests or chains too deeply."""
    # Nothing shorter can break a limit: a staircase of blocks is the most compact of the other ways.
    if len(code) < INDENT_DEPTH**2 // 2 and sum(map(code.count, "([{")) <= BRACKET_DEPTH:
        return
    blocks = [[0, 0]]  # The indentation of each open block, and its current run of `elif`s.
    for start, end in scanning.statements(code):
        excess = _enter(blocks, code, start)
        if not excess and end - start > BRACKET_DEPTH:
            excess = _excess_within(code, start)
        if excess:
            raise Unreadable(
                f"this statement is over the limit of {excess}", _SIMPLIFY, code.count("\n", 0, start) + 1
            )


def _enter(blocks: list[list[int]], code: str, start: int) -> str | None:
    leading = _LEADING.match(code, start)
    assert leading
    indent = len(leading[1])
    while indent < blocks[-1][0]:
        blocks.pop()
    if indent > blocks[-1][0]:
        blocks.append([indent, 0])
        if len(blocks) > INDENT_DEPTH + 1:
            return f"{INDENT_DEPTH} levels of indentation"
    if leading[2]:
        blocks[-1][1] += 1
        if sum(branches for _, branches in blocks) > ELIF_BRANCHES:
            return f"{ELIF_BRANCHES:,} `elif` branches"
    elif blocks[-1][1] and not code.startswith("else", leading.end()):
        blocks[-1][1] = 0
    return None


class _Chain:
    """An upper bound on the depth of the tree for what is inside one pair of brackets."""

    def __init__(self) -> None:
        self.links = 0
        self.clauses = 0  # `lambda` and `for` nest across commas.
        self.inner = 0
        self.longest = 0

    def add(self, link: str) -> None:
        if link in (",", ";"):
            self.longest, self.links, self.inner = self.length, 0, 0
        elif link in ("lambda", "for"):
            self.clauses += 1
        else:
            self.links += 1

    @property
    def length(self) -> int:
        return max(self.longest, self.links + self.clauses + self.inner)


def _excess_within(code: str, position: int) -> str | None:
    chains = [_Chain()]
    for start, end, depth in scanning.tokens(code, position):
        for link in _LINK.findall(code, position, start):
            chains[-1].add(link)
        position = end
        if depth > BRACKET_DEPTH:
            return f"{BRACKET_DEPTH} nested brackets"
        if depth == len(chains):
            chains[-1].add("(")
            chains.append(_Chain())
        elif code.startswith(("'", '"'), start):  # Adjacent strings nest too.
            chains[-1].add('"')
        while depth < len(chains) - 1:
            inner = chains.pop().length
            chains[-1].inner = max(chains[-1].inner, inner)
        if chains[-1].length > CHAIN_LENGTH:
            return f"{CHAIN_LENGTH:,} chained operations"
    return None
