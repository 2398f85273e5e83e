"""Bodies whose statements are parsed when first asked for. To other code they are ordinary LibCST trees."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import libcst as cst

from leaklint.syntax.extents import Extent
from leaklint.syntax.positions import Statement, Tree

Parser = Callable[[str], cst.Module]

_OPENING = "if 1:\n"
"""Lets a method be parsed with the indentation that it has."""


class Piece:
    def __init__(self, extent: Extent, tree: Tree, parser: Parser, inside: tuple[str, ...]) -> None:
        self.extent = extent
        self._tree, self._parser, self._inside = tree, parser, inside

    @cached_property
    def statements(self) -> Sequence[Statement]:
        extent, code = self.extent, self._tree.code
        if not extent.members:
            statements = self._parsed(code[extent.start : extent.end])
            self._tree.add(statements, extent.start, extent.end, self._inside)
            return statements
        end = extent.members[0].start
        line = code[end : extent.members[0].end].partition("\n")[0]
        (header,) = self._parsed(code[extent.start : end] + line.removesuffix(line.lstrip()) + "pass")
        assert isinstance(header, cst.ClassDef)
        body = DeferredBody(extent.members, self._tree, self._parser, (*self._inside, extent.name))
        whole = header.with_changes(body=header.body.with_changes(body=body))
        self._tree.add([whole], extent.start, end, self._inside)
        return [whole]

    def _parsed(self, code: str) -> Sequence[Statement]:
        if not self._inside:
            return self._parser(code).body
        opening: Any = self._parser(_OPENING + code).body[0]
        return opening.body.body  # type: ignore[no-any-return]


class DeferredBody(Sequence[Statement]):
    """The statements of a module or a class."""

    def __init__(
        self, extents: Sequence[Extent], tree: Tree, parser: Parser, inside: tuple[str, ...] = ()
    ) -> None:
        self.pieces = [Piece(extent, tree, parser, inside) for extent in extents]

    def __iter__(self) -> Iterator[Statement]:
        return chain.from_iterable(piece.statements for piece in self.pieces)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._whole)

    def __getitem__(self, index: Any) -> Any:
        return self._whole[index]

    @cached_property
    def _whole(self) -> list[Statement]:
        return list(iter(self))


def deferred_tree(code: str, extents: Sequence[Extent], parser: Parser) -> Tree:
    tree = Tree(code, cst.Module(()))
    tree.module = cst.Module(DeferredBody(extents, tree, parser))
    return tree
