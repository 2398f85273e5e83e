"""Reads a cell as IPython does: margins and prompts first, then cell magics, then each line."""

import re

from leaklint.sources import magics, scanning
from leaklint.sources.escapes import TIMED_SCOPE, python_lines
from leaklint.sources.source import Line, Section, joined, numbered

# Searched for after a line end. It errs towards a match, and cells without one are left as they are.
_SPECIAL = re.compile(
    r"[\n=?_](?:(?<=\n)[ \t]*+(?:[%!?,;/]|>>>|(?:\[\w+\] )?In \[|\.\.\.+:)"
    r"|(?<==)[ \t]*+[%!]|(?<=\?)[ \t]*+$|(?<=_)ipython\(\))",
    re.MULTILINE,
)
_ODD_START = re.compile(r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+(?:[ \t]|\w++[ \t]++[^\n=(][^\n]*+\s*+\Z)")
_AUTOMAGIC = re.compile(r"(\w+)[ \t]++(?![-+*/%&|^<>!]*=|[(,:\[#]|[-+*/%<>]+ +\w|(?:in|is|if|and|or|not) )\S")
_CELL_MAGIC = re.compile(r"[ \t]*(%%?)([\w.!-]+)(.*)")
_PROMPTS = (
    (re.compile(r"[ \t]*>>>"), re.compile(r"[ \t]*(?:>>>|\.\.\.)[ \t]?")),
    (
        re.compile(r"(?:\[\w+\] | )?In \[\d+\]: |[ \t]*\.{3,}:"),
        re.compile(r"(?:\[\w+\] | )?In \[\d+\]: |[ \t]*\.{3,}: ?"),
    ),
)


def read_cell(text: str, first_line: int = 1) -> tuple[Section, ...]:
    """The Python that a cell runs, which is none if the cell is in another language."""
    if not _SPECIAL.search("\n" + text) and not _ODD_START.match(text):
        return (Section(text, first_line),)
    return read_lines(numbered(text, first_line))


def read_lines(lines: list[Line]) -> tuple[Section, ...]:
    lines = dedented(_without_prompts(dedented(lines)))
    written = [index for index, line in enumerate(lines) if _is_code(line)]
    body = [index for index in written if not lines[index].code.startswith("%%")]
    if len(body) == 1:  # `%%capture` runs its body as a cell of its own
        only = lines[body[0]]
        if (word := _AUTOMAGIC.match(only.code)) and word[1] in magics.AUTOMAGICS:
            lines[body[0]] = only.without(0, "%")

    headers: dict[str, int] = {}
    tentative = False
    for index in written:  # Colab allows comments, such as its `#@title`, above a cell magic.
        if not (header := _CELL_MAGIC.match(lines[index].code)):
            break
        percents, name, arguments = header.groups()
        if percents == "%" and name != "python":
            if name in magics.LANGUAGES and not (name == "sql" and arguments.strip()):
                return ()
            tentative |= name == "sql"  # JupySQL's line magic, or the start of a Databricks query.
            break
        if percents == "%%" and name in magics.FOREIGN_CELLS:
            return ()
        tentative |= name not in magics.RUN_PYTHON and name != "python"
        headers[name] = index
        lines[index] = lines[index]._replace(code="")

    lines = python_lines(dedented(lines), _read_embedded)
    if "timeit" in headers:
        lines = _in_own_scope(lines, headers["timeit"])
    return (Section.of(lines, displays_last="capture" not in headers, tentative=tentative),)


def dedented(lines: list[Line]) -> list[Line]:
    """Take the indentation of the first statement off every line that has it."""
    indent = next((line.indent for line in lines if _is_code(line)), "")
    if not indent:
        return list(lines)
    return [line.without(len(indent)) if line.code.startswith(indent) else line for line in lines]


def _is_code(line: Line) -> bool:
    return line.code.lstrip()[:1] not in ("", "#")


def _without_prompts(lines: list[Line]) -> list[Line]:
    for opening, prompt in _PROMPTS:
        if any(opening.match(line.code) for line in lines):
            text = joined(lines)
            # A prompt inside a docstring is only text.
            if any(opening.match(text, start) for start, _ in scanning.statements(text)):
                lines = [line.without(m.end()) if (m := prompt.match(line.code)) else line for line in lines]
    return lines


def _in_own_scope(lines: list[Line], header: int) -> list[Line]:
    body = lines[header + 1 :]
    if not any(map(_is_code, body)):
        return lines
    return [
        *lines[:header],
        lines[header]._replace(code=TIMED_SCOPE),
        *(line.without(0, " ") for line in body),
    ]


def _read_embedded(text: str) -> list[str]:
    return [code for section in read_cell(text) if not section.tentative for code in section.code.split("\n")]
