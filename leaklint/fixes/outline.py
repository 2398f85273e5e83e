"""One file's statements in order, with its imports and the places where each variable is named."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import libcst as cst
from libcst.helpers import get_full_name_for_node

from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import require
from leaklint.flow.steps import Step
from leaklint.interpreter.sites import CodeSite
from leaklint.libraries.catalogue import Catalogue
from leaklint.libraries.vocabulary import Entry
from leaklint.sources import scanning
from leaklint.syntax import Block


class Import(NamedTuple):
    statement: Statement
    alias: cst.ImportAlias
    module: str
    """What follows `from`, if anything."""
    member: str

    @property
    def spelling(self) -> str:
        return self.alias.evaluated_alias or self.member

    @property
    def dotted(self) -> str:
        return f"{self.module}.{self.member}" if self.module else self.member


class Outline:
    def __init__(self, blocks: Sequence[Block], *, is_complete: bool) -> None:
        self.is_complete = is_complete
        """False if some of the file could not be parsed, and so may use any variable."""
        self.statements: list[Statement] = []
        self._by_block: dict[Block, list[Statement]] = {}
        self._lines: dict[Block, list[str]] = {}
        self._mentions: dict[str, list[Place]] = {}
        for block in blocks:
            first = len(self.statements)
            self._add(block, block.body, None, None)
            self._by_block[block] = self.statements[first:]

    def _add(self, block: Block, body: Any, parent: Statement | None, scope: Statement | None) -> None:
        for node in body:
            statement = Statement(block, node, len(self.statements), parent, scope, len(self.statements))
            self.statements.append(statement)
            if type(node) is cst.SimpleStatementLine:
                continue
            if type(node) is cst.Match:
                self._add(block, node.cases, statement, scope)
            elif type(node.body) is cst.IndentedBlock:
                is_scope = type(node) in (cst.FunctionDef, cst.ClassDef)
                self._add(block, node.body.body, statement, statement if is_scope else scope)
            statement.last = len(self.statements) - 1
            clauses = (
                *getattr(node, "handlers", ()),
                *(getattr(node, f, None) for f in ("orelse", "finalbody")),
            )
            self._add(block, filter(None, clauses), parent, scope)

    @cached_property
    def text(self) -> str:
        return "\n".join({id(block.cell): block.cell.text for block in self._by_block}.values())

    def place(self, step: Step) -> Place:
        site = require(step.site if isinstance(step.site, CodeSite) else None, "it is in the author's code")
        found = (each for each in self._by_block.get(site.block, ()) if each.node is site.enclosing)
        place = Place(require(next(found, None), "it is in this file"), site.node)
        require(id(site.node) in place.statement.index[0], "it is in the statement that ran")
        return place

    def mentions(self, name: str) -> list[Place]:
        """Wherever a variable of this name appears. Only the statements whose text has the word are walked."""
        if name not in self._mentions:
            has_word = re.compile(rf"{name}\b(?<!\w{name})").search
            self._mentions[name] = [
                Place(statement, node)
                for block, statements in self._by_block.items()
                if name in block.cell.text and has_word(block.cell.text)
                for statement, line in zip(statements, self._logical_lines(block), strict=True)
                if name in line and has_word(line)
                for node in statement.index[1]
                if node.value == name
            ]
        return self._mentions[name]

    def _logical_lines(self, block: Block) -> list[str]:
        """Each statement's text, or the whole cell's where the two cannot be paired."""
        if block not in self._lines:
            count, sections = len(self._by_block[block]), block.cell.sections
            code = sections[0].code if len(sections) == 1 else ""
            lines = [code[start:end] for start, end in scanning.statements(code)]
            self._lines[block] = lines if len(lines) == count else [block.cell.text] * count
        return self._lines[block]

    def fresh(self, *wishes: str) -> str:
        """The first of these names that nothing in the file has."""
        numbered = (f"{wishes[0]}_{number}" for number in range(2, len(self.statements) + 3))
        taken = {each.spelling.partition(".")[0] for each in self.imports}
        return next(name for name in (*wishes, *numbered) if name not in taken and not self.mentions(name))

    @cached_property
    def imports(self) -> list[Import]:
        return [found for statement in self.statements for found in _imports(statement)]

    def dotted(self, place: Place) -> str:
        """The full name of something from a library, or nothing."""
        root, dot, rest = (get_full_name_for_node(place.node) or "").partition(".")
        if not root or not _is_path(place.node) or any(each.is_target for each in self.mentions(root)):
            return ""
        binding = [each for each in self.imports if each.spelling.partition(".")[0] == root]
        earlier = [each for each in binding if each.statement.order < place.statement.order] or binding
        if not earlier:
            return (Catalogue().spelled(root) or root) + dot + rest
        return (root if "." in earlier[-1].spelling else earlier[-1].dotted) + dot + rest

    def called(self, place: Place | None) -> str:
        """The full name of what a call calls."""
        return self.dotted(place.callee) if place and type(place.node) is cst.Call else ""

    def entry(self, call: Place) -> Entry | None:
        return Catalogue().find(dotted) if (dotted := self.called(call)) else None


def is_at(step: Step | None, place: Place) -> bool:
    site = step.site if step else None
    return isinstance(site, CodeSite) and site.node is place.node and site.block is place.statement.block


def _is_path(node: cst.CSTNode) -> bool:
    return _is_path(node.value) if type(node) is cst.Attribute else type(node) is cst.Name


def _imports(statement: Statement) -> Iterator[Import]:
    for node in statement.node.body if type(statement.node) is cst.SimpleStatementLine else ():
        if type(node) is cst.Import:
            yield from (Import(statement, alias, "", alias.evaluated_name) for alias in node.names)
        elif type(node) is cst.ImportFrom and not isinstance(node.names, cst.ImportStar):
            module = "." * len(node.relative) + ((node.module and get_full_name_for_node(node.module)) or "")
            yield from (Import(statement, alias, module, alias.evaluated_name) for alias in node.names)
