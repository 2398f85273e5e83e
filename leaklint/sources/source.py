"""A script or notebook once it is read: what the author wrote, and the Python that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from leaklint.findings import UNREADABLE, Finding, Location, Severity

_LONGEST_EXCERPT = 500


class Problem(NamedTuple):
    """Why some code could not be analysed."""

    location: Location
    message: str
    excerpt: str
    remedy: str = "correct it, or exclude the file; leaks in this code cannot be found until then"

    def finding(self) -> Finding:
        return Finding(
            code=UNREADABLE,
            name="unreadable-code",
            severity=Severity.WARNING,
            location=self.location,
            message=self.message,
            suggestion=self.remedy,
            excerpt=self.excerpt,
            statement=self.location,
        )


class Unreadable(Exception):
    """Raised where the text is at hand but not the file that it came from."""

    def __init__(self, message: str, remedy: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.message, self.remedy, self.line, self.column = message, remedy, line, column

    def problem(self, path: Path, cell: int | None = None, excerpt: str = "") -> Problem:
        location = Location(path, cell, self.line, self.column, self.line, self.column + 1)
        return Problem(location, self.message, excerpt[:_LONGEST_EXCERPT], self.remedy)


class Line(NamedTuple):
    """A line of Python, and where the author wrote it."""

    code: str
    number: int
    margin: int | None = 0
    """What to add to a column of `code` to get the written one. None if the code was inside a string."""

    def without(self, prefix_length: int, replacement: str = "") -> "Line":
        margin = None if self.margin is None else self.margin + prefix_length - len(replacement)
        return Line(replacement + self.code[prefix_length:], self.number, margin)

    @property
    def indent(self) -> str:
        return self.code[: len(self.code) - len(self.code.lstrip(" \t"))]


def numbered(text: str, first_line: int = 1) -> list[Line]:
    return [Line(code, number) for number, code in enumerate(text.split("\n"), first_line)]


def joined(lines: Sequence[Line]) -> str:
    return "\n".join([line.code for line in lines])


class Section(NamedTuple):
    """Python that is parsed and run in one go: a notebook cell, a script, or one cell of a script."""

    code: str
    first_line: int = 1
    lines: tuple[Line, ...] = ()
    """Empty when `code` is just what was written, from `first_line` on."""
    displays_last: bool = True
    tentative: bool = False
    """It may be another language, so a syntax error is no problem."""

    @classmethod
    def of(cls, lines: Sequence[Line], *, displays_last: bool = True, tentative: bool = False) -> "Section":
        return cls(joined(lines), lines[0].number, tuple(lines), displays_last, tentative)


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell, or a whole script, whose `number` is None."""

    number: int | None
    text: str
    """As written, with LF line ends."""
    sections: tuple[Section, ...]
    """In running order. There are none if the cell is in another language."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def code(self) -> str:
        """`text` as Python, line for line and with its comments. Only `sections` says what runs."""
        if len(self.sections) == 1 and self.sections[0].code is self.text:
            return self.text
        code = list(self.lines) if self.sections else [""] * len(self.lines)
        for section in self.sections:
            for line in section.lines or numbered(section.code, section.first_line):
                if line.margin is not None:
                    code[line.number - 1] = line.code
        return "\n".join(code)


class Source(NamedTuple):
    path: Path
    cells: tuple[Cell, ...] = ()
    problems: tuple[Problem, ...] = ()
