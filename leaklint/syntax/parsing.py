"""Parses each section of a source on its own, so that one broken cell does not hide the others."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import libcst as cst
from cachetools import LRUCache, cached

from leaklint import process
from leaklint.sources import limits
from leaklint.sources.source import Cell, Problem, Section, Source, Unreadable
from leaklint.syntax.blocks import Block, written_position
from leaklint.syntax.deferred import deferred_tree
from leaklint.syntax.errors import explained
from leaklint.syntax.extents import cut
from leaklint.syntax.libcst_internals import lean_nodes
from leaklint.syntax.positions import Tree
from leaklint.syntax.respelling import respelt
from leaklint.syntax.shape import check_shape, count_tokens
from leaklint.syntax.stack import with_deep_stack

# Short cells repeat, within a notebook and between its copies, and modules are imported. These
# bound the memory that they hold.
_LONGEST_REMEMBERED = 1_000
_CELLS_REMEMBERED = 512
_MODULE_CHARACTERS_REMEMBERED = 1_000_000

SHORTEST_DEFERRED = 2_000
"""In characters. Parsing a shorter module whole costs less than cutting it up."""

_REFUSALS = (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, TypeError, ValueError)


class Program(NamedTuple):
    path: Path
    blocks: tuple[Block, ...]
    """In running order. Blocks with the same text may share their nodes."""
    problems: tuple[Problem, ...]


def parse(source: Source) -> Program:
    """A module is remembered for a while, since its neighbours are about to import it."""
    return with_deep_stack(_remembered_module if len(source.cells) == 1 else _parse, source)


def _parse(source: Source) -> Program:
    blocks = []
    problems = list(source.problems)
    sections = [(cell, section) for cell in source.cells for section in cell.sections]
    may_be_too_long = sum(len(section.code) + 1 for _, section in sections) > limits.TOKENS
    spent = 0
    for cell, section in sections:
        tokens = count_tokens(section.code) + 1 if may_be_too_long else 0
        if spent + tokens > limits.TOKENS:
            problems.append(
                _problem(limits.exceeded("file", limits.TOKENS, "tokens"), source.path, cell, section)
            )
            if tokens > limits.TOKENS:  # One huge cell, and the others may still fit.
                continue
            break
        spent += tokens
        try:
            tree = _tree_of(section)
        except Unreadable as error:
            if not section.tentative:
                problems.append(_problem(error, source.path, cell, section))
        else:
            if tree.module.body:
                blocks.append(Block(source.path, cell, section, tree))
    return Program(source.path, tuple(blocks), tuple(problems))


def _characters(program: Program) -> int:
    return 1 + sum(len(block.cell.text) for block in program.blocks[:1])


_remembered_module = cached(LRUCache(_MODULE_CHARACTERS_REMEMBERED, _characters), lock=threading.Lock())(
    _parse
)


def _tree_of(section: Section) -> Tree:
    code = section.code
    if len(code) >= SHORTEST_DEFERRED and not section.displays_last and "def " in code:
        check_shape(code)
        if extents := cut(code):
            return deferred_tree(code, extents, lambda piece: with_deep_stack(_module, piece))
    return (_remembered if len(code) <= _LONGEST_REMEMBERED else _tree)(code)


def _tree(code: str) -> Tree:
    """The tree's positions come from `code`, so they stay true if it is respelt."""
    check_shape(code)
    return Tree(code, _module(code))


def _module(code: str) -> cst.Module:
    spelling = code
    while True:
        try:
            with lean_nodes():
                return cst.parse_module(spelling + "\n")
        except _REFUSALS as error:
            if isinstance(error, cst.CSTValidationError):
                process.require_ours()
            if spelling != code or (spelling := respelt(code)) == code:
                raise explained(error, code) from None


_remembered = lru_cache(_CELLS_REMEMBERED)(_tree)


def _problem(error: Unreadable, path: Path, cell: Cell, section: Section) -> Problem:
    error.line, column = written_position(section, error.line, error.column)
    error.column = column or 1
    return error.problem(path, cell.number, cell.lines[error.line - 1])
