"""Parses each section of a source on its own, so that one broken cell does not hide the others."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import libcst as cst

from leaklint.sources import limits, scanning
from leaklint.sources.source import Cell, Problem, Section, Source, Unreadable
from leaklint.syntax.blocks import Block, written_position
from leaklint.syntax.positions import Tree
from leaklint.syntax.stack import with_deep_stack

# Short cells repeat, within a notebook and between its copies. These two bound the memory that they hold.
_LONGEST_REMEMBERED = 1_000
_CELLS_REMEMBERED = 512

_PARSER_JARGON = re.compile(r"^(?:parser|tokenizer) error: | at byte range \d+\.\.\d+$")
_PYTHON_2 = re.compile(
    r"""(?:^|[:;])[ \t]*+(?:(?:print|exec)(?:[ \t]++[\w"'\[{]|[ \t]*+(?:["']|>>))|raise [\w.]++ *+,)"""
    r"""|\bur["']|\b\d++L\b|(?<![\w.])0[0-7]{3}\b|\w *+<> *+[\w"']""",
    re.MULTILINE,
)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_LONGEST_REASON = 200


class Program(NamedTuple):
    path: Path
    blocks: tuple[Block, ...]
    """In running order. Blocks with the same text may share their nodes."""
    problems: tuple[Problem, ...]


def parse(source: Source) -> Program:
    return with_deep_stack(_parse, source)


def _parse(source: Source) -> Program:
    blocks = []
    problems = list(source.problems)
    for cell in source.cells:
        for section in cell.sections:
            try:
                tree = (_remembered if len(section.code) <= _LONGEST_REMEMBERED else _tree)(section.code)
            except Unreadable as error:
                if not section.tentative:
                    problems.append(_problem(error, source.path, cell, section))
            else:
                if tree.module.body:
                    blocks.append(Block(source.path, cell, section, tree))
    return Program(source.path, tuple(blocks), tuple(problems))


def _tree(code: str) -> Tree:
    limits.check_shape(code)
    try:
        return Tree(code, cst.parse_module(code + "\n"))
    except cst.ParserSyntaxError as error:
        raise _syntax_error(code, error.message, error.raw_line, error.raw_column) from None
    except (cst.CSTValidationError, cst.CSTLogicError, TypeError, ValueError) as error:
        raise _syntax_error(code, str(error), 1, 0) from None


_remembered = lru_cache(_CELLS_REMEMBERED)(_tree)


def _syntax_error(code: str, message: str, line: int, column: int) -> Unreadable:
    lines = code.split("\n")
    line = max(1, min(line, code.rstrip().count("\n") + 1))
    column = min(column, len(lines[line - 1])) + 1
    if _CONFLICT.match(lines[line - 1]):
        return Unreadable("this code has merge conflict markers", "resolve the conflict", line)
    if _PYTHON_2.search(scanning.masked(lines[line - 1])):
        return Unreadable(
            "this is Python 2, which cannot be analysed",
            "port it to Python 3, or exclude the file",
            line,
            column,
        )
    reason = _PARSER_JARGON.sub("", message)[:_LONGEST_REASON]
    remedy = "correct the syntax; leaks in this code cannot be found until then"
    return Unreadable(f"syntax error: {reason[:1].lower()}{reason[1:]}", remedy, line, column)


def _problem(error: Unreadable, path: Path, cell: Cell, section: Section) -> Problem:
    error.line, column = written_position(section, error.line, error.column)
    error.column = column or 1
    return error.problem(path, cell.number, cell.lines[error.line - 1])
