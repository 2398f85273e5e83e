"""Layouts that Python accepts and LibCST does not, written so that it does. Lines and columns stay."""

import re

from leaklint.sources import scanning

_IDLE_CONTINUATION = re.compile(r"^[ \t]*\\$", re.MULTILINE)
_INDENTATION = re.compile(r"[ \t]*")


def respelt(code: str) -> str:
    code = _IDLE_CONTINUATION.sub("", code)
    return _indented_with_spaces(code) if "\t" in code else code


def _indented_with_spaces(code: str) -> str:
    """LibCST wants a block's indentation to start with its parent's, where Python compares their widths.

    Python accepts code that means the same whether a tab is one column or eight, so one will do.
    Any other code is left as it is.
    """
    characters = list(code)
    blocks = [(0, 0)]
    for start, _ in scanning.statements(code):
        indentation = _INDENTATION.match(code, start)
        assert indentation
        wide, narrow = len(indentation[0].expandtabs(8)), len(indentation[0])
        if wide > blocks[-1][0] and narrow > blocks[-1][1]:
            blocks.append((wide, narrow))
        elif (wide, narrow) in blocks:
            del blocks[blocks.index((wide, narrow)) + 1 :]
        else:
            return code
        characters[start : indentation.end()] = " " * narrow
    return "".join(characters)
