"""A call into a library, and the registry of the handlers that tables name."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import NamedTuple

from leaklint.flow.frames import Frame
from leaklint.libraries.frames.coercion import frame_of
from leaklint.libraries.frames.table import Table, change, new_table
from leaklint.values.machine import Machine
from leaklint.values.objects import Keywords
from leaklint.values.values import NONE, Const, Unknown, Value
from leaklint.vocabulary import Entry


class Call(NamedTuple):
    """A method's receiver is its first argument, so `x.mean()` and `np.mean(x)` are alike."""

    machine: Machine
    entry: Entry
    name: str
    arguments: Sequence[Value]
    keywords: Keywords

    @property
    def values(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values()]

    @property
    def first(self) -> Value:
        if self.arguments:
            return self.arguments[0].resolved
        return self.get(*self.entry.parameters[:1]) or next(iter(self.keywords.values()), Unknown()).resolved

    def get(self, *names: str) -> Value | None:
        """The first of these arguments that was given, and is not None."""
        for name in names:
            value = self.keywords.get(name)
            if value is None and name in self.entry.parameters:
                position = self.entry.parameters.index(name)
                value = self.arguments[position] if position < len(self.arguments) else None
            if value is not None and value is not NONE:
                return value.resolved
        return None

    def given(self, *names: str) -> Value:
        return self.get(*names) or Unknown()

    @property
    def frame(self) -> Frame:
        """The first argument, as a table."""
        return frame_of(self.machine, self.first)

    def returning(self, frame: Frame) -> Value:
        """Return the new frame or, given `inplace=True`, store it."""
        if "inplace" in self.keywords and self.is_set("inplace") and isinstance(table := self.first, Table):
            change(self.machine, table, frame)
            return NONE
        return new_table(self.machine, frame)

    def constant(self, name: str, default: Hashable = None) -> Hashable:
        """An argument's value: `default` if it is not given, and `...` if it is not known."""
        return constant_of(self.get(name), default)

    def is_set(self, name: str) -> bool:
        return self.constant(name, False) not in (False, ...)

    @property
    def along_columns(self) -> bool:
        return self.constant("axis") in (1, -1, "columns")


def constant_of(value: Value | None, default: Hashable = None) -> Hashable:
    if value is None or value is NONE:
        return default
    return value.value if isinstance(value, Const) else ...


Handler = Callable[[Call], Value]
_HANDLERS: dict[str, Handler] = {}


def handler(function: Handler) -> Handler:
    """Let tables name this function, as their `handler` or their `kind`."""
    _HANDLERS[function.__name__] = function
    return function


@cache
def handlers() -> Mapping[str, Handler]:
    """Every handler in the modules beside and below this one."""
    for module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        import_module(module.name)
    return _HANDLERS
