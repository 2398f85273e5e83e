"""Measures code before it is parsed. Too deep a tree makes LibCST's native code kill the process."""

import re

from leaklint.sources import scanning
from leaklint.sources.limits import BRACKET_DEPTH, CHAIN_LENGTH, ELIF_BRANCHES, INDENT_DEPTH, exceeded

_Limit = tuple[int, str]

# F-strings are left in, as their fields are code.
_WITHOUT_CODE = re.compile(
    rf"(?P<kept>\b(?i:r?[ft]r?)(?:{scanning.STRING}))|{scanning.STRING}|#[^\n]*+", re.DOTALL
)
_TOKEN = re.compile(r"\w++|[^ \t]")
_LINK = re.compile(r"\*\*|//|<<|>>|[-+*/%@&|^~.,;]|\b(?:and|or|not|if|await|yield|lambda|for)\b")
_LEADING = re.compile(r"([ \t\f]*)(elif\b)?")


def count_tokens(code: str) -> int:
    """Roughly how many words, signs and line ends there are. A string or a comment is one."""
    return _TOKEN.subn("", _WITHOUT_CODE.sub(lambda match: match["kept"] or "#", code))[1]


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
            raise exceeded("statement", *excess, line=code.count("\n", 0, start) + 1)


def _enter(blocks: list[list[int]], code: str, start: int) -> _Limit | None:
    leading = _LEADING.match(code, start)
    assert leading
    indent = len(leading[1])
    while indent < blocks[-1][0]:
        blocks.pop()
    if indent > blocks[-1][0]:
        blocks.append([indent, 0])
        if len(blocks) > INDENT_DEPTH + 1:
            return INDENT_DEPTH, "levels of indentation"
    if leading[2]:
        blocks[-1][1] += 1
        if sum(branches for _, branches in blocks) > ELIF_BRANCHES:
            return ELIF_BRANCHES, "`elif` branches"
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


def _excess_within(code: str, position: int) -> _Limit | None:
    chains = [_Chain()]
    for start, end, depth in scanning.tokens(code, position):
        for link in _LINK.findall(code, position, start):
            chains[-1].add(link)
        position = end
        if depth > BRACKET_DEPTH:
            return BRACKET_DEPTH, "nested brackets"
        if depth == len(chains):
            chains[-1].add("(")
            chains.append(_Chain())
        elif code.startswith(("'", '"'), start):  # Adjacent strings nest too.
            chains[-1].add('"')
        while depth < len(chains) - 1:
            inner = chains.pop().length
            chains[-1].inner = max(chains[-1].inner, inner)
        if chains[-1].length > CHAIN_LENGTH:
            return CHAIN_LENGTH, "chained operations"
    return None
