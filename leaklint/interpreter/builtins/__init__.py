"""The builtins, and the parts of the standard library that are about Python's own values."""

import builtins

from leaklint.interpreter.builtins import dictionaries, iterables, lists, numbers, objects, strings
from leaklint.interpreter.builtins.registry import BUILTINS

__all__ = [
    "BUILTINS",
    "builtin_spelled",
    "dictionaries",
    "iterables",
    "lists",
    "numbers",
    "objects",
    "strings",
]

_IMPORTED = {dotted.rpartition(".")[2]: dotted for dotted in BUILTINS if not dotted.startswith("builtins.")}


def builtin_spelled(name: str) -> str | None:
    """What a name that nothing defined means in Python, allowing for an import that is out of sight."""
    is_builtin = name in vars(builtins) or f"builtins.{name}" in BUILTINS
    return f"builtins.{name}" if is_builtin and name != "_" else _IMPORTED.get(name)
