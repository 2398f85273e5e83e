"""A finding's trace as a Mermaid flowchart."""

import re
from collections.abc import Iterator, Sequence

from leaklint.findings import Note
from leaklint.reports.text import position, printable

WIDEST_ROW = 4
"""A page shrinks a row of more steps than this until it cannot be read."""

# Labels are read as Mermaid, then Markdown, then HTML, so only what is plain in all three stays.
_MARKUP = re.compile(
    r"[^\w ,./]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore, unless it is inside a word
    r"|\.(?= )|(?<=www)\."  # a numbered list, a link
    r"|(?<=direction) "  # a keyword even between quotes
)


def flowchart(trace: Sequence[Note]) -> Iterator[str]:
    yield f"flowchart {'LR' if len(trace) <= WIDEST_ROW else 'TD'}"
    steps = [f"step{number}" for number, _ in enumerate(trace, 1)]
    for step, note in zip(steps, trace, strict=True):
        message = re.sub(r"`([^`]+)`", r"\1", printable(note.message))
        # Folders would widen each box, and so shrink the row. The excerpt below it has them.
        place = position(note.location, note.location.path.parent)
        yield f'    {step}["<b>{_label(place)}</b><br>{_label(message)}"]'
    yield f"    {' --> '.join(steps)}"
    yield f"    style {steps[0]} stroke:#cf222e,stroke-width:3px"


def _label(text: str) -> str:
    # Mermaid finds `$$maths$$`, `\n` and `fa:fa-icon` even in entities, so an invisible mark parts them.
    text = re.sub(r"\$(?=\$)|\\(?=n)|:(?=fa-)", "\\g<0>\N{WORD JOINER}", text)
    return _MARKUP.sub(lambda match: f"#{ord(match[0])};", text)
