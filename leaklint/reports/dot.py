"""A program's dataflow graph, or a project's stages, as Graphviz DOT, with the leaking paths in red."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from leaklint.findings import Note
from leaklint.reports.text import cut, joined, position, printable_code

LONGEST_LINE = 80
_LEAKING_NODE = ', color="#cf222e", fillcolor="#ffebe9", penwidth=2'
_LEAKING_EDGE = ' [color="#cf222e", penwidth=2]'
# Graphviz reads `\N` and `&lt;` even in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def render(nodes: Iterable[tuple[Note, bool]], edges: Iterable[tuple[int, int, bool]], cwd: Path) -> str:
    """Edges name nodes by index. The last item of a node or an edge says whether it leaks."""
    lines = ['node [shape=box, style="rounded,filled", fillcolor=white, fontname=monospace, fontsize=10];']
    for index, (note, leaks) in enumerate(nodes):
        lines.append(f'n{index} [label="{_label(note, cwd)}"{_LEAKING_NODE if leaks else ""}];')
    for tail, head, leaks in edges:
        lines.append(f"n{tail} -> n{head}{_LEAKING_EDGE if leaks else ''};")
    return _digraph(lines)


def render_stages(nodes: Sequence[Path], edges: Iterable[tuple[Path, Path, bool]], cwd: Path) -> str:
    """Scripts are boxes, and the files between them are notes."""
    lines, number = (
        ["rankdir=LR;", "node [fontname=monospace, fontsize=10];"],
        {p: n for n, p in enumerate(nodes)},
    )
    for path in nodes:
        name = printable_code(os.path.relpath(path, cwd)).translate(_ESCAPES)
        shape = "box" if path.suffix in (".py", ".ipynb") else "note"
        lines.append(f'n{number[path]} [label="{name}", shape={shape}];')
    for tail, head, leaks in edges:
        lines.append(f"n{number[tail]} -> n{number[head]}{_LEAKING_EDGE if leaks else ''};")
    return _digraph(lines)


def _digraph(lines: Iterable[str]) -> str:
    return joined(["digraph leaklint {", *(f"    {line}" for line in lines), "}"])


def _label(note: Note, cwd: Path) -> str:
    code = note.excerpt.partition("\n")[0].strip()
    lines = [cut(note.message, LONGEST_LINE, 0), cut(code, LONGEST_LINE, 0), position(note.location, cwd)]
    return "".join(f"{printable_code(line).translate(_ESCAPES)}\\l" for line in lines if line)
