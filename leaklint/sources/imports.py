"""What a file imports, found by a text scan that costs a small part of a parse.

The scan may take a line of a docstring for an import. It must never miss a real one.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.sources.source import Source

# Both searches start with a literal, which lets `re` leap over the text between matches.
_IMPORTED = re.compile(r"import\b[ \t\f]*(\((?:[\w\s,]|#.*)*+|[^\n;#]*)")
_PATH_CHANGE = re.compile(r"sys\.path(?:\.(?:append|insert|extend)\b|\s*\+=)([^\n;#]*)")
_FROM = re.compile(r"\s*(?:from\b([\w.\s]+))?")
_COMMENT = re.compile(r"#.*")
_COMMENT_WITH_BACKSLASH = re.compile(r"#[^#\n]*\\$", re.MULTILINE)
_STRING = re.compile(r"""["']([^"']*)["']""")


class Import(NamedTuple):
    module: str
    level: int = 0
    names: tuple[str, ...] = ()
    """What follows `import` in a `from` statement."""

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    def modules(self) -> list[str]:
        """Every dotted name that this statement may load: the parents, the module and its submodules."""
        parts = self.module.split(".") if self.module else []
        parents = [".".join(parts[:end]) for end in range(0 if self.level else 1, len(parts) + 1)]
        return parents + [".".join([*parts, name]) for name in self.names if name != "*"]


class Binding(NamedTuple):
    """A name that an import defines, or `*`."""

    name: str
    module: str
    level: int
    member: str
    """Empty if it is the module itself."""


class Outline(NamedTuple):
    imports: tuple[Import, ...]
    search_paths: tuple[str, ...]
    """The literal parts of what the file adds to `sys.path`, such as `../lib`."""


def python_in(source: Source) -> str:
    return "\n".join([section.code for cell in source.cells for section in cell.sections])


def outline(source: Source) -> Outline:
    code = _unwrapped(python_in(source))
    return Outline(tuple(dict.fromkeys(_imports(code))), tuple(dict.fromkeys(_search_paths(code))))


def bindings(code: str) -> Iterator[Binding]:
    for origin, items in _statements(_unwrapped(code)):
        for name, *renaming in items:
            if origin:
                yield Binding([name, *renaming][-1], origin.module, origin.level, name)
            else:
                module = name if renaming else name.partition(".")[0]
                yield Binding([module, *renaming][-1], module, 0, "")


def _unwrapped(code: str) -> str:
    """A backslash at the end of a comment continues nothing."""
    return _COMMENT_WITH_BACKSLASH.sub("", code).replace("\\\n", " ") if "\\\n" in code else code


def _imports(code: str) -> Iterator[Import]:
    for origin, items in _statements(code):
        names = tuple(words[0] for words in items)
        if origin:
            yield origin._replace(names=names)
        else:
            yield from (Import(name) for name in names if name.replace(".", "").isidentifier())


def _statements(code: str) -> Iterator[tuple[Import | None, list[list[str]]]]:
    """What follows `from`, if anything, and the words of each item that follows `import`."""
    position = 0
    while found := _IMPORTED.search(code, position):
        before = code[max(position, code.rfind("\n", position, found.start()) + 1) : found.start()]
        head = _FROM.fullmatch(before.rpartition(";")[2].rpartition(":")[2])
        if not head or before.lstrip().startswith("#"):
            position = found.start() + len("import")
            continue
        # A bracket that is never closed must not swallow the imports after it.
        position = found.start(1) if found[1].startswith("(") else found.end()
        items = _COMMENT.sub("", found[1]).lstrip("(").split(",")
        dotted = "".join((head[1] or "").split())
        module = dotted.lstrip(".")
        origin = None if head[1] is None else Import(module, len(dotted) - len(module))
        yield origin, list(filter(None, map(str.split, items)))


def _search_paths(code: str) -> Iterator[str]:
    for change in _PATH_CHANGE.finditer(code):
        if parts := [part for part in _STRING.findall(change[1]) if part != "__file__"]:
            yield "/".join(parts).replace("\\", "/")
