"""A call into a library, and the registry of the handlers that tables name."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from leaklint.libraries.vocabulary import Entry
from leaklint.runtime.machine import Machine
from leaklint.runtime.objects import Keywords
from leaklint.runtime.values import NONE, Const, Unknown, Value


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
            return self.arguments[0].settled
        return self.get(*self.entry.parameters[:1]) or next(iter(self.keywords.values()), Unknown()).settled

    def get(self, *names: str) -> Value | None:
        """The first of these arguments that was given, and is not None."""
        for name in names:
            value = self.keywords.get(name)
            if value is None and name in self.entry.parameters:
                position = self.entry.parameters.index(name)
                value = self.arguments[position] if position < len(self.arguments) else None
            if value is not None and value is not NONE:
                return value.settled
        return None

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
HANDLERS: dict[str, Handler] = {}


def handler(function: Handler) -> Handler:
    """Let tables name this function, as their `handler` or their `kind`."""
    HANDLERS[function.__name__] = function
    return function
