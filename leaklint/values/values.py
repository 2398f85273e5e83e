"""Abstract values: what is known of a Python object without running the code."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from leaklint.flow.linear import LinearExpr
from leaklint.flow.rows import Rows
from leaklint.flow.steps import PathCondition, Step
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.values.heap import HeapCell

_MOST_OPTIONS = 8
_MOST_ITEMS = 200


class Value:
    __slots__ = ()

    @property
    def own_taints(self) -> Taints:
        return NO_TAINTS

    @property
    def step(self) -> Step | None:
        """The operation that produced it, if it is part of the dataflow graph."""
        return None

    @property
    def parts(self) -> Sequence["Value"]:
        return ()

    @property
    def taints(self) -> Taints:
        return (
            NO_TAINTS.union(*(value.own_taints for value in self.walk())) if self.parts else self.own_taints
        )

    @property
    def steps(self) -> list[Step]:
        """The operations that produced it and its contents."""
        value = self.resolved
        if value.parts:
            return [step for part in value.walk() if (step := part.step)]
        return [step] if (step := value.step) else []

    def walk(self) -> list["Value"]:
        """The value and everything inside it."""
        found: dict[Value, None] = {}
        waiting = [self]
        while waiting:
            value = waiting.pop().resolved
            if value not in found:
                found[value] = None
                if parts := value.parts:
                    waiting += parts[::-1]
        return list(found)

    @property
    def resolved(self) -> "Value":
        return self

    def tainted(self, taints: Taints) -> "Value":
        """The value, made to depend on these too, as far as its kind can."""
        return self

    def name_as(self, name: str) -> None:
        """Note the name under which the value is being used, for messages."""

    def joined(self, other: "Value") -> "Value":
        """One value that stands for either."""
        options = list(dict.fromkeys((*_options(self), *_options(other))))
        return OneOf(options[:_MOST_OPTIONS])


class Const(Value):
    __slots__ = ("is_literal", "value")

    # Most values are constants, and a class attribute is several times as fast as a property.
    parts = ()
    step = None
    taints = own_taints = NO_TAINTS

    def __init__(self, value: Hashable) -> None:
        self.value = value
        self.is_literal = True

    def name_as(self, name: str) -> None:
        self.is_literal = self in (NONE, TRUE, FALSE)


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


class Unknown(Value):
    """A value that nothing explains. How it is used may show it to be a table or a model."""

    __slots__ = ("_step", "_taints", "amount", "became", "condition", "members", "name", "reveal", "text")

    def __init__(
        self,
        taints: Taints = NO_TAINTS,
        step: Step | None = None,
        *,
        name: str = "",
        text: str = "",
        amount: LinearExpr | None = None,
        reveal: Callable[[], Value] | None = None,
    ) -> None:
        self._taints = taints
        self._step = step
        self.name = name
        self.text = text
        """If it is a string, the pieces of it that are known."""
        self.amount = amount
        self.reveal = reveal
        """Gives the table that it is, should it be used as one."""
        self.condition: PathCondition | None = None
        """What its being true means."""
        self.became: Value | None = None
        self.members: dict[Hashable, Variable] = {}

    @property
    def own_taints(self) -> Taints:
        return self._taints

    @property
    def step(self) -> Step | None:
        return self._step

    @property
    def resolved(self) -> Value:
        return self.became or self


class External(Value):
    """A module, class or function that is not the user's, by its dotted name."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Method(Value):
    """An attribute of a library object, which may yet be called."""

    __slots__ = ("name", "receiver")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver
        self.name = name


class Slice(Value):
    __slots__ = ("start", "stop", "stride")

    def __init__(self, start: Value, stop: Value, stride: Value = NONE) -> None:
        self.start = start
        self.stop = stop
        self.stride = stride

    @property
    def is_everything(self) -> bool:
        return self.start is NONE and self.stop is NONE


class OneOf(Value):
    """One of a few objects, depending on a branch."""

    __slots__ = ("options",)

    def __init__(self, options: Sequence[Value]) -> None:
        self.options = options

    @property
    def parts(self) -> Sequence[Value]:
        return self.options


class Items(NamedTuple):
    values: tuple[Value, ...]
    is_exact: bool = True
    """If not, each value stands for any number of its like."""
    taints: Taints = NO_TAINTS
    """What decided which items there are."""
    over: Rows = ()
    """The rows that it has an item for."""
    is_partial: bool = False
    """Some items were added under a condition."""
    shuffled: Step | None = None
    sure: frozenset[Hashable] = frozenset()
    """The constants that are in it even if it is not exact."""

    @property
    def certain(self) -> frozenset[Hashable]:
        constants = (item.value for item in self.values if isinstance(item, Const))
        return frozenset(constants) if self.is_exact else self.sure

    def at_most(self, most: int = _MOST_ITEMS) -> "Items":
        if len(self.values) <= most:
            return self
        return self._replace(values=self.values[-most:], is_exact=False, sure=self.certain)

    def place_of(self, position: object) -> int | None:
        """`position`, if it surely names one of the items."""
        count = len(self.values)
        return (
            position if self.is_exact and isinstance(position, int) and -count <= position < count else None
        )

    def some(self) -> "Items":
        """Some of these items, with no telling which."""
        return self._replace(is_exact=False, sure=frozenset())

    def joined(self, other: "Items") -> "Items":
        taints = self.taints | other.taints
        if self.is_exact and other.is_exact and len(self.values) == len(other.values):
            return Items(tuple(map(join, self.values, other.values)), True, taints)
        values = tuple(dict.fromkeys(self.values + other.values))
        is_partial = self.is_partial or other.is_partial or len(self.values) != len(other.values)
        over, sure = self.over or other.over, self.certain & other.certain
        return Items(values, False, taints, over, is_partial, self.shuffled, sure).at_most()


class Seq(Value):
    """A list, tuple, set or generator."""

    __slots__ = ("cell", "is_tuple", "loops", "name")

    def __init__(self, items: Items, *, is_tuple: bool = False, loops: int = 0) -> None:
        self.cell = HeapCell(items, Items.joined)
        self.is_tuple = is_tuple
        self.name = ""
        self.loops = loops
        """How many loops enclosed its making. An append from deeper inside happens many times."""

    @staticmethod
    def of(*values: Value) -> "Seq":
        return Seq(Items(values), is_tuple=True)

    @staticmethod
    def many(*values: Value, taints: Taints = NO_TAINTS) -> "Seq":
        return Seq(Items(values, False, taints))

    @property
    def items(self) -> Items:
        return self.cell.value

    @property
    def own_taints(self) -> Taints:
        return self.cell.value.taints

    @property
    def parts(self) -> Sequence[Value]:
        return self.cell.value.values

    def tainted(self, taints: Taints) -> Value:
        if taints <= self.items.taints:
            return self
        return Seq(
            self.items._replace(taints=self.items.taints | taints), is_tuple=self.is_tuple, loops=self.loops
        )

    def joined(self, other: Value) -> Value:
        if isinstance(other, Seq):
            return Seq(self.items.joined(other.items), is_tuple=self.is_tuple, loops=self.loops)
        return other.joined(self) if other.step else self


Entries = Mapping[Hashable, tuple[Value, Value]]
"""Each key and value, under the key's constant or, failing that, its identity."""


def _join_entries(first: Entries, second: Entries) -> Entries:
    shared = {
        key: (name, join(value, second[key][1])) for key, (name, value) in first.items() if key in second
    }
    return {**first, **second, **shared}


class Dict(Value):
    __slots__ = ("cell", "factory", "is_one_of_two")

    def __init__(self, entries: Entries, factory: Value | None = None) -> None:
        self.cell = HeapCell(entries, _join_entries)
        self.factory = factory
        """What makes the value of a missing key."""
        self.is_one_of_two = False
        """It has the keys of both, so any of them may be missing."""

    @staticmethod
    def of(values: Mapping[Any, Value]) -> "Dict":
        return Dict({name: (Const(name), value) for name, value in values.items()})

    @property
    def entries(self) -> Entries:
        return self.cell.value

    @property
    def keys(self) -> Items:
        keys = Items(tuple(key for key, _ in self.entries.values()))
        is_exact = all(isinstance(key, Const) for key in keys.values)
        return keys._replace(is_exact=is_exact, sure=keys.certain)

    @property
    def parts(self) -> Sequence[Value]:
        return [part for entry in self.cell.value.values() for part in entry]

    def joined(self, other: Value) -> Value:
        if not isinstance(other, Dict):
            return self
        either = Dict(_join_entries(self.entries, other.entries))
        either.is_one_of_two = True
        return either


def _join_bindings(first: Value | None, second: Value | None) -> Value | None:
    return join(first, second) if first and second else first or second


class Variable(HeapCell[Value | None]):
    __slots__ = ()

    def __init__(self, value: Value | None = None) -> None:
        self.value = value
        self.join = _join_bindings
        self.born = 0


def identity(value: Value) -> Hashable:
    """Equal for values that are certainly equal."""
    if isinstance(value, Const):
        return value.value
    if isinstance(value, Seq) and value.items.is_exact:
        return tuple(item.value if isinstance(item, Const) else item for item in value.items.values)
    if isinstance(value, Unknown) and value.amount:
        return value.amount
    return value.name if isinstance(value, External) else value


def join(first: Value, second: Value) -> Value:
    """What a variable holds where two branches meet. The more telling value wins."""
    first, second = first.resolved, second.resolved
    if first is second:
        return first
    if isinstance(first, Const | Unknown) and isinstance(second, Const | Unknown):
        if isinstance(first, Const) and isinstance(second, Const) and first.value == second.value:
            return first
        if isinstance(first, Unknown) and (second is NONE or isinstance(second, Unknown)):
            if second.taints <= first.taints:
                return first
            if first.taints <= second.taints:
                return second
        if isinstance(second, Unknown) and first is NONE:
            return second
        return Unknown(first.taints | second.taints, first.step or second.step)
    if isinstance(first, Const | Unknown):
        first, second = second, first
    return first.tainted(second.taints) if isinstance(second, Const | Unknown) else first.joined(second)


def join_all(values: Iterable[Value]) -> Value:
    joined: Value | None = None
    for value in values:
        joined = value if joined is None else join(joined, value)
    return joined or Unknown()


def taints_of(values: Iterable[Value]) -> Taints:
    return NO_TAINTS.union(*(value.taints for value in values))


def _options(value: Value) -> Sequence[Value]:
    return value.options if isinstance(value, OneOf) else (value,)
