"""A program's dataflow graph as Graphviz DOT, with the leaking paths in red."""

from collections.abc import Iterable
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
    return joined(["digraph leaklint {", *(f"    {line}" for line in lines), "}"])


def _label(note: Note, cwd: Path) -> str:
    code = note.excerpt.partition("\n")[0].strip()
    lines = [cut(note.message, LONGEST_LINE, 0), cut(code, LONGEST_LINE, 0), position(note.location, cwd)]
    return "".join(f"{printable_code(line).translate(_ESCAPES)}\\l" for line in lines if line)
