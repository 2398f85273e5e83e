"""The table of Python's own functions and methods, by full name."""

from collections.abc import Callable
from typing import NamedTuple

from leaklint.values.calls import Handler
from leaklint.vocabulary import Entry, Kind


class Builtin(NamedTuple):
    entry: Entry
    handler: Handler


BUILTINS: dict[str, Builtin] = {}


def builtin(
    *names: str, parameters: tuple[str, ...] = (), holds_arguments: bool = False
) -> Callable[[Handler], Handler]:
    """Define the functions of these names. Builtins, and their methods, need no module."""

    def define(handler: Handler) -> Handler:
        entry = Entry(names, Kind.HANDLER, parameters, holds_arguments=holds_arguments)
        for name in names:
            is_bare = name.partition(".")[0] in (name, "str", "list", "dict", "property")
            BUILTINS[f"builtins.{name}" if is_bare else name] = Builtin(entry, handler)
        return handler

    return define
