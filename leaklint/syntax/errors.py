"""Words LibCST's refusals for the author of the code."""

import re

import libcst as cst

from leaklint.sources import limits, scanning
from leaklint.sources.source import Unreadable

_JARGON = re.compile(
    r"^(?:parser error|tokenizer error|unsupported syntax on line \d+): | at byte range [\d.]+$"
)
_LONGEST_REASON = 200
_LIBCST_LIMIT = 3_000
_LIMITED_BY_LIBCST = {
    "shorter concatenated string": "adjacent strings",
    "shallower comprehension": "`for` clauses",
}

# These three are searched for in masked code.
_PYTHON_2_STATEMENT = re.compile(
    r"""^[ \t]*+(?:(?:print|exec)(?:[ \t]++(?!(?:if|in|is|or|and)\b)\w|[ \t]*+["'])|raise [\w.]++ *+,)""",
    re.MULTILINE,
)
_PYTHON_2_EXPRESSION = re.compile(
    r"""\bprint +[\w"'\[{]|\bur["']|\b\d++L\b|(?<![\w.])0[0-7]{3}\b|<>|= *`[^`]+`"""
)


def explained(error: Exception, code: str) -> Unreadable:
    bare = scanning.masked(code)
    if isinstance(error, cst.ParserSyntaxError):
        message, line, column = error.message, error.raw_line, error.raw_column
    else:  # A node refused what it was given, and nodes have no position.
        message, line, column = str(error), 1, 0

    lines = code.rstrip(" \t\n").split("\n")
    line = max(1, min(line, len(lines)))
    text = lines[line - 1]
    column = min(column, len(text)) + 1
    reason = _JARGON.sub("", message)[:_LONGEST_REASON].rstrip(".")
    if reason in _LIMITED_BY_LIBCST:
        return limits.exceeded("statement", _LIBCST_LIMIT, _LIMITED_BY_LIBCST[reason], line)
    if text.startswith("<<<<<<< "):
        return Unreadable("this code has merge conflict markers", "resolve the conflict", line)
    if _PYTHON_2_STATEMENT.search(bare) or _PYTHON_2_EXPRESSION.search(scanning.masked(text)):
        remedy = "port it to Python 3, or exclude the file"
        return Unreadable("this is Python 2, which cannot be analysed", remedy, line, column)
    if (character := text[column - 1 : column]) and not character.isascii() and "unexpected token" in reason:
        reason = f"invalid character U+{ord(character):04X}"
    remedy = "correct the syntax; leaks in this code cannot be found until then"
    return Unreadable(f"syntax error: {reason[:1].lower()}{reason[1:]}", remedy, line, column)
