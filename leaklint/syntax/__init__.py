"""Parses sources with LibCST, and says where a node was written."""

from leaklint.syntax import libcst_internals  # noqa: F401  (it must be the first to import LibCST)
from leaklint.syntax.blocks import Block
from leaklint.syntax.deferred import DeferredBody, Piece
from leaklint.syntax.parsing import Program, parse
from leaklint.syntax.stack import with_deep_stack

__all__ = ["Block", "DeferredBody", "Piece", "Program", "parse", "with_deep_stack"]
