"""One file's statements in order, with its imports and the places where each variable is named."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import libcst as cst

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
    spelling: str
    dotted: str

    @classmethod
    def of(cls, statement: Statement, alias: cst.ImportAlias, module: str) -> "Import":
        member = _path(alias.name)
        spelling = _path(alias.asname.name) if alias.asname else member
        return cls(statement, alias, module, member, spelling, f"{module}.{member}" if module else member)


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
        """Wherever a variable of this name appears. Only statements with the word in them are walked."""
        if name not in self._mentions:
            self._mentions[name] = [
                Place(statement, node)
                for block, statements in self._by_block.items()
                if name in block.cell.text and _has_word(block.cell.text, name)
                for statement, line in zip(statements, self._logical_lines(block), strict=True)
                if name in line and _has_word(line, name)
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
        return next(
            name for name in (*wishes, *numbered) if not self.importing(name) and not self.mentions(name)
        )

    @cached_property
    def imports(self) -> list[Import]:
        return [found for statement in self.statements for found in _imports(statement)]

    def importing(self, name: str) -> list[Import]:
        """The imports that bind a variable."""
        return self._imports_by_name.get(name, [])

    @cached_property
    def _imports_by_name(self) -> dict[str, list[Import]]:
        found: dict[str, list[Import]] = {}
        for each in self.imports:
            found.setdefault(each.spelling.partition(".")[0], []).append(each)
        return found

    def dotted(self, place: Place) -> str:
        """The full name of something from a library, or nothing."""
        root, dot, rest = _path(place.node).partition(".")
        if not root or any(each.is_target for each in self.mentions(root)):
            return ""
        binding = self.importing(root)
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


def _path(node: cst.CSTNode | None) -> str:
    """`a.b.c`, or nothing for any other kind of expression."""
    if type(node) is cst.Attribute:
        return (owner := _path(node.value)) and f"{owner}.{node.attr.value}"
    return node.value if type(node) is cst.Name else ""


def _has_word(text: str, word: str) -> bool:
    """Compiling a pattern for each name would cost more than all the rest."""
    start = text.find(word)
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(word) : start + len(word) + 1]
        if not (before.isidentifier() or (after and f"_{after}".isidentifier())):
            return True
        start = text.find(word, start + 1)
    return False


def _imports(statement: Statement) -> Iterator[Import]:
    for node in statement.node.body if type(statement.node) is cst.SimpleStatementLine else ():
        if type(node) is cst.Import:
            yield from (Import.of(statement, alias, "") for alias in node.names)
        elif type(node) is cst.ImportFrom and not isinstance(node.names, cst.ImportStar):
            module = "." * len(node.relative) + _path(node.module)
            yield from (Import.of(statement, alias, module) for alias in node.names)
