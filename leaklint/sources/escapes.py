"""Turns line magics, shell lines and help queries into Python that has the same effect on variables."""

import re
from collections.abc import Callable

from leaklint.sources import magics, scanning
from leaklint.sources.source import Line, joined

# `%timeit` runs its code in a function, so what it assigns is not kept.
TIMED_SCOPE = "def _timeit():"
_UNKNOWN_VALUE = "get_ipython()"

_ESCAPE = re.compile(r"[ \t]*[%!?,;/]")
_ASSIGNED_ESCAPE = re.compile(r"=[ \t]*(?=!|%[ \t]*[^\W\d])")
_HELP = re.compile(r"[\w*\]]\?\??[ \t]*\Z")
_MAGIC = re.compile(r"%(\w+)[ \t]+(?=[^\s#])")
_OPTION = re.compile(r"(?:--[\w-]*|-[A-Za-z]*?([A-Za-z])|-[A-Za-z][\d.]+)(?:[ \t]+|\Z)")
_WORD = re.compile(r"\S*[ \t]*")
_ASSIGNS = re.compile(r"[^(=]*(?<![!<>])=(?!=)|(?:for|while|with|if|try)\b")
_BLOCK = re.compile(r"(?:for|while|with|if|try)\b")
_RUN_SCRIPT = re.compile(
    r"""%run[ \t]+(?:-[in][ \t]+)*["']?(?:\./)?((?:[A-Za-z_]\w*/)*[A-Za-z_]\w*)\.py["']?\s*\Z"""
)
_RUN_NOTEBOOK = re.compile(r"""%run[ \t]+(?:-[in][ \t]+)*["']?([\w./ -]+\.ipynb)["']?\s*\Z""")
_STORE = re.compile(r"%store[ \t]+(-r[ \t]+)?((?:[A-Za-z_]\w*+[ \t]*+)++)\Z")
# `%store` keeps a pickle of each variable.
_STORING = '__import__("pickle").dump({0}, ".ipython/{0}.stored")'
_RESTORING = '{0} = __import__("pickle").load(".ipython/{0}.stored")'

# nbconvert writes these strings on one line, and jupyterlab-lsp puts a cell in triple quotes.
_LITERAL = r"""u?("{3}(?:[^"\\]|\\[\s\S]|"(?!""\s*[^"]))*+"{3}|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_EXPORTED = re.compile(
    r"([ \t]*)([\w, ]+=[ \t]*)?get_ipython\(\)\.(run_cell_magic|run_line_magic|magic)"
    rf"\(\s*{_LITERAL}(?:,\s*{_LITERAL})?(?:,\s*{_LITERAL})?,?\s*\)[ \t]*(?:#.*)?\Z"
)
_STRING_ESCAPE = re.compile(r"""\\(?:[\\'"nt]|x[0-9a-f]{2}|u(?!d[89a-f])[0-9a-f]{4})""")


def python_lines(lines: list[Line], read_embedded: Callable[[str], list[str]]) -> list[Line]:
    """Translate each logical line. `read_embedded` reads a cell that nbconvert put in a string."""
    text = joined(lines)
    result: list[Line] = []
    index = start = 0
    while index < len(lines):
        escape = _escape_column(lines[index].code)
        if escape is None:
            end = scanning.statement_end(text, start)
            count = text.count("\n", start, end) + 1
            result += _statement(lines[index : index + count], text[start:end], read_embedded)
        else:
            # Quotes and brackets mean nothing here: only a backslash continues the line.
            count = 1
            while lines[index + count - 1].code.endswith("\\") and index + count < len(lines):
                count += 1
            result += _escaped(lines[index : index + count], escape)
        start += sum(len(line.code) + 1 for line in lines[index : index + count])
        index += count
    return result


def _escape_column(code: str) -> int | None:
    if escape := _ESCAPE.match(code):
        return escape.end() - 1
    if _ASSIGNED_ESCAPE.search(code) and (escape := _ASSIGNED_ESCAPE.search(bare := scanning.masked(code))):
        target = bare[: escape.start()]
        if sum(map(target.count, "([{")) == sum(map(target.count, ")]}")):
            return escape.end()
    return None


def _statement(lines: list[Line], text: str, read_embedded: Callable[[str], list[str]]) -> list[Line]:
    if "?" in text and _HELP.search(scanning.masked(text)):
        return _replaced(lines, lines[0].indent + "pass")
    if exported := _EXPORTED.match(text):
        indent, target, method, *literals = exported.groups("")
        name, arguments, body = map(_contents, literals)
        if name.partition(" ")[0] in magics.RUN_PYTHON:
            percents = "%%" if method == "run_cell_magic" else target + "%"
            code = read_embedded(f"{percents}{name} {arguments}\n{body}")
            if any(line.strip()[:1] not in ("", "#") for line in code):
                return [Line(indent + line, lines[0].number, None) for line in code]
    return lines


def _contents(literal: str) -> str:
    quotes = 3 if literal.startswith('"""') else 1
    return _STRING_ESCAPE.sub(_unescaped, literal[quotes:-quotes])


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")


def _escaped(lines: list[Line], column: int) -> list[Line]:
    first = lines[0]
    target = first.code[:column]
    start, names = _python_argument(first.code, column)
    argument = first.code[start:]
    if names and argument and not _ESCAPE.match(argument) and not _HELP.search(scanning.masked(argument)):
        if target.strip():
            if not _ASSIGNS.match(scanning.masked(argument)) and "timeit" not in names:
                return [first._replace(code=target.ljust(start) + argument), *lines[1:]]
        elif "timeit" not in names or not _ASSIGNS.match(scanning.masked(argument)):
            return [first.without(start, target), *lines[1:]]
        elif not _BLOCK.match(argument):
            return [first.without(start, target + TIMED_SCOPE), *lines[1:]]
    if target.strip():
        return _replaced(lines, target + _UNKNOWN_VALUE)
    if script := _RUN_SCRIPT.match(first.code, column):
        return _replaced(lines, f"{target}from {script[1].replace('/', '.')} import *")
    if notebook := _RUN_NOTEBOOK.match(first.code, column):
        return _replaced(lines, f'{target}__import__("IPython").run_notebook("{notebook[1]}")')
    if stored := _STORE.match(first.code, column):
        code = _RESTORING if stored[1] else _STORING
        return _replaced(lines, target + "; ".join(code.format(name) for name in stored[2].split()))
    return _replaced(lines, target + "pass")


def _python_argument(code: str, position: int) -> tuple[int, set[str]]:
    """Where the code starts that `%time` and the like run, past their options, and which of them do."""
    names = set()
    while (magic := _MAGIC.match(code, position)) and magic[1] in magics.RUN_PYTHON:
        names.add(magic[1])
        position = magic.end()
        while option := _OPTION.match(code, position):
            position = option.end()
            if (
                option[1]
                and option[1] in magics.RUN_PYTHON[magic[1]]
                and (value := _WORD.match(code, position))
            ):
                position = value.end()
    return position, names


def _replaced(lines: list[Line], code: str) -> list[Line]:
    return [lines[0]._replace(code=code), *(line._replace(code="") for line in lines[1:])]
