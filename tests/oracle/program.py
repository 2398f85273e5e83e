"""A program under test, and how it is run with every call watched."""

import ast
import builtins
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import NamedTuple


class Site(NamedTuple):
    """The first line of a statement."""

    file: str
    cell: int | None
    line: int

    def __str__(self):
        return f"{self.file}:{f'cell {self.cell}:' if self.cell else ''}{self.line}"


@dataclass(frozen=True)
class Program:
    files: dict[str, str]
    """Text by file name. The first is the entry point, a script or a notebook."""

    @classmethod
    def script(cls, text):
        return cls({"train.py": text})

    @classmethod
    def notebook(cls, cells):
        """Cells that start with `# ` are markdown."""
        code = {"cell_type": "code", "execution_count": None, "outputs": []}
        cells = [
            {**({"cell_type": "markdown"} if text.startswith("# ") else code), "metadata": {}, "source": text}
            for text in cells
        ]
        document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return cls({"train.ipynb": json.dumps(document, indent=1)})

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8")

    def reread(self, folder):
        """The same files as they now stand in `folder`, for instance after `--fix`."""
        return Program({name: (folder / name).read_text(encoding="utf-8") for name in self.files})

    @cached_property
    def cells(self):
        """Source text by file name and cell number."""
        found = {}
        for name, text in self.files.items():
            if not name.endswith(".ipynb"):
                found[name, None] = text
                continue
            for number, cell in enumerate(json.loads(text)["cells"], 1):
                if cell["cell_type"] == "code":
                    found[name, number] = "".join(cell["source"])
        return found

    def line(self, site):
        return self.cells[site.file, site.cell].splitlines()[site.line - 1].strip()

    def run(self, watch, script=None):
        """Run the program, calling `watch(function, site)` in place of each function that it calls."""

        def load(file, name):
            module = ModuleType(name)
            module.__builtins__, module.__file__ = surroundings, file
            for code in self._compiled[file]:
                exec(code, vars(module))
            return module

        def import_module(name, *arguments):
            return load(f"{name}.py", name) if f"{name}.py" in self.files else __import__(name, *arguments)

        surroundings = vars(builtins) | {
            "__import__": import_module,
            "_watch": lambda function, *site: watch(function, Site(*site)),
            "print": lambda *_, **__: None,
        }
        load(script or next(iter(self.files)), "__main__")

    @cached_property
    def _compiled(self):
        compiled = {name: [] for name in self.files}
        for (name, cell), text in self.cells.items():
            if name.endswith(".yaml"):
                continue
            python = "\n".join("" if line.startswith(("%", "!")) else line for line in text.splitlines())
            tree = ast.fix_missing_locations(_WatchCalls(name, cell).visit(ast.parse(python)))
            compiled[name].append(compile(tree, name, "exec"))
        return compiled

    def __str__(self):
        return "\n".join(
            f"# --- {Path(name)}{f', cell {cell}' if cell else ''}\n{text.rstrip()}"
            for (name, cell), text in self.cells.items()
        )


class _WatchCalls(ast.NodeTransformer):
    """Turns `f(x)` into `_watch(f, file, cell, line)(x)`."""

    def __init__(self, file, cell):
        self.site = Site(file, cell, 0)

    def visit(self, node):
        if isinstance(node, ast.stmt):
            self.site = self.site._replace(line=node.lineno)
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            node.func = ast.Call(
                ast.Name("_watch", ast.Load()), [node.func, *map(ast.Constant, self.site)], []
            )
        return node
