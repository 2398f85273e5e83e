"""Where in the author's code an operation is."""

from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import libcst as cst

from leaklint.findings import Location, Note
from leaklint.syntax import Block

_LONGEST_SUBJECT = 60


class CodeSite(NamedTuple):
    block: Block
    enclosing: cst.CSTNode
    """The statement that holds the node."""
    node: cst.CSTNode

    @property
    def path(self) -> Path:
        return self.block.path

    @property
    def location(self) -> Location:
        return self.block.locate(self.node, self.enclosing)

    @property
    def statement(self) -> Location:
        return self.block.locate_statement(self.enclosing)

    @property
    def text(self) -> str:
        return self._text(self.node)

    @property
    def subject(self) -> str:
        if not isinstance(self.node, cst.Call):
            return self.text
        callee = self.node.func
        # `scaler.fit` acts through its receiver, while `np.mean` is a name.
        is_method = isinstance(callee, cst.Attribute) and callee.attr.value.startswith(
            ("fit", "partial_fit", "adapt", "split", "optimize", "score", "evaluate", "predict")
        )
        return self._text(callee.value if isinstance(callee, cst.Attribute) and is_method else callee)

    @property
    def comments(self) -> str:
        lines, statement = self.block.cell.lines, self.statement
        above = takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[: statement.line - 1]))
        own = lines[statement.line - 1 : statement.end_line]
        return " ".join(line.partition("#")[2] for line in (*above, *own))

    def note(self, message: str) -> Note:
        location = self.location
        return Note(location, message, self.block.excerpt(location))

    def _text(self, node: cst.CSTNode) -> str:
        text = " ".join(self.block.code_for(node).split())
        return text if len(text) <= _LONGEST_SUBJECT else f"{text[: _LONGEST_SUBJECT - 3]}..."
