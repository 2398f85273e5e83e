"""What the running Python's own parser makes of some code. It runs nothing, and is far quicker than LibCST.

Code that it accepts is valid. Code that it rejects may only be newer, so LibCST has the last word.
"""

import ast
import warnings

from leaklint.sources.source import Source


def python_tree(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def is_valid_python(source: Source) -> bool:
    sections = (section for cell in source.cells for section in cell.sections)
    return not source.problems and all(section.tentative or python_tree(section.code) for section in sections)
