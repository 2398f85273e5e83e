"""What every abstract value can be asked, and the values that hold nothing else."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from leaklint.flow.gaps import Reason
from leaklint.flow.records import Record
from leaklint.flow.rows import Rows
from leaklint.flow.steps import PathCondition, Step
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.values.heap import ALWAYS, Guard, Guards
from leaklint.vocabulary import described_by

if TYPE_CHECKING:
    from leaklint.flow.frames import Frame
    from leaklint.values.machine import Machine
    from leaklint.values.tables import Table

Keywords = Mapping[str, "Value"]
_TEXT = described_by("text")


class Option(NamedTuple):
    """One of the things that a value may be, and when."""

    value: Value
    guard: Guard = ALWAYS


class Value:
    """What is known of a Python object without running the code.

    The defaults are those of an object that supports no operation: the result is unknown.
    """

    __slots__ = ()
    operator_priority: ClassVar[int] = 0
    """Of two operands, the one with the higher priority is asked to `operate`. At 0, Python's rules apply."""
    is_collection: ClassVar[bool] = False
    """Whether it is a list, a tuple or the like."""
    is_lazy: ClassVar[bool] = False
    """Whether it says more than a list of its items would, so that `list()` of it is left as it is."""

    # What it is made of

    @property
    def resolved(self) -> Value:
        """What it has turned out to be."""
        return self

    @property
    def identity(self) -> Hashable:
        """Equal for values that are certainly equal."""
        return self

    @property
    def text(self) -> str:
        """The words in it that can be read without running the program."""
        return ""

    @property
    def options(self) -> Sequence[Option]:
        """What it may be, if branches left it one of a few things."""
        return ()

    @property
    def parts(self) -> Sequence[Value]:
        return ()

    def walk(self) -> list[Value]:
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

    # What it depends on

    @property
    def own_taints(self) -> Taints:
        return NO_TAINTS

    @property
    def taints(self) -> Taints:
        return NO_TAINTS.union(*(part.own_taints for part in self.walk())) if self.parts else self.own_taints

    def tainted(self, taints: Taints) -> Value:
        """The value, made to depend on these too, as far as its kind can."""
        return self

    @property
    def step(self) -> Step | None:
        """The operation that produced it, if it is part of the dataflow graph."""
        return None

    @property
    def steps(self) -> list[Step]:
        """The operations that produced it and its contents."""
        value = self.resolved
        if value.parts:
            return [step for part in value.walk() if (step := part.step)]
        return [step] if (step := value.step) else []

    @property
    def has_many_rows(self) -> bool:
        """Whether it may itself be many rows at once, which a call could learn from, split or copy."""
        return False

    def read_as(self, name: str) -> Value:
        """The value, read from a variable. Tables and estimators note the name, for messages."""
        return self

    # Where branches meet

    @property
    def join_key(self) -> Hashable:
        """Values with one key are merged into one. Any others are kept as options."""
        return self.identity

    def merged(self, other: Value, guards: Guards) -> Value:
        """One value that stands for this one and another with the same `join_key`."""
        return self

    # Python's protocols

    @property
    def truth(self) -> bool | None:
        return None

    def is_instance(self, kind: Value) -> bool | None:
        return None

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return machine.unknown_call([*arguments, *keywords.values()])

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return machine.unknown_call([*arguments, *keywords.values()])

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return Method(self, name)

    def set_attribute(self, machine: Machine, name: str, value: Value) -> None:
        return None

    def has_attribute(self, name: str) -> bool | None:
        return None

    def bound_to(self, instance: Value | None, owner: Value) -> Value:
        """What this member of a class is when it is read through the class or one of its instances."""
        return self

    def get_item(self, machine: Machine, key: Value) -> Value:
        return machine.unknown([self, key], Reason.DYNAMIC_LOOKUP)

    def set_item(self, machine: Machine, key: Value, value: Value) -> None:
        return None

    def delete_item(self, machine: Machine, key: Value) -> None:
        return None

    def iterate(self, machine: Machine) -> Items:
        """What a loop over the value sees."""
        return Items((machine.unknown([self]),), False)

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        """The values for a row of targets, which have these names where they are plain."""
        return [machine.unknown([self]) for _ in names]

    def length(self, machine: Machine) -> Value:
        return machine.unknown()

    def enter(self, machine: Machine) -> Value:
        """What `with` binds."""
        return self

    def exit(self, machine: Machine) -> None:
        return None

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value | None:
        """The result of an operator of which this is an operand, or None to leave it to Python's rules."""
        return None

    def passed_to(self, machine: Machine, function: Value, arguments: Sequence[Value]) -> Value | None:
        """The result of a library's function, if this argument takes over, as with `__array_function__`."""
        return None

    # As data

    def known_frame(self, machine: Machine) -> Frame | None:
        """Its frame, if it has already shown itself to be a table."""
        return None

    def as_table(self, machine: Machine) -> Table:
        """The value, now that it is used as a table."""
        return machine.libraries.tabulate(machine, self)


class Items(Record, frozen=True):
    """What a list holds, or a loop sees."""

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
    windows: Step | None = None
    """If it has an item for each of some overlapping windows, where those were cut."""
    under: frozenset[PathCondition] = frozenset()
    """What held, within its loop, whenever an item was added."""
    listed: Rows | None = ()
    """The files of a folder, or lines of a file, that its items were made from. None if it has others too."""

    @property
    def certain(self) -> frozenset[Hashable]:
        constants = (item.value for item in self.values if isinstance(item, Const))
        return frozenset(constants) if self.is_exact else self.sure

    def place_of(self, position: object) -> int | None:
        """`position`, if it surely names one of the items."""
        count = len(self.values)
        is_sure = self.is_exact and isinstance(position, int) and -count <= position < count
        return position if is_sure and isinstance(position, int) else None

    def some(self) -> Items:
        """Some of these items, with no telling which."""
        return self._replace(is_exact=False, sure=frozenset())


class Const(Value):
    __slots__ = ("value",)

    # Most values are constants, and a class attribute is several times as fast as a property.
    parts = options = ()
    step = None
    taints = own_taints = NO_TAINTS

    def __init__(self, value: Hashable) -> None:
        self.value = value

    @property
    def identity(self) -> Hashable:
        return self.value

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def join_key(self) -> Hashable:
        return type(self.value), self.value

    @property
    def truth(self) -> bool | None:
        return bool(self.value)

    def is_instance(self, kind: Value) -> bool | None:
        if kind.identity in BUILTIN_TYPES:
            return any(f"builtins.{base.__name__}" == kind.identity for base in type(self.value).__mro__)
        return False if self is NONE else None

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        known = machine.call_builtin(f"builtins.str.{name}", [self, *arguments], keywords)
        known = known or machine.hook(
            machine.libraries.methods(_TEXT, name), name, [self, *arguments], keywords
        )
        return known or machine.unknown(arguments)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return machine.hook(machine.libraries.attributes(_TEXT, name), name, [self], {}) or Method(self, name)


class Literal(Const):
    """A number that is written where it is used: a bound in `max(score, 0)`, unlike `max(score, best)`."""

    __slots__ = ()

    def read_as(self, name: str) -> Value:
        return Const(self.value)


def is_written_zero(value: Value) -> bool:
    return isinstance(value, Literal) and value.value == 0


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)
BUILTIN_TYPES = frozenset(
    f"builtins.{name}" for name in ("bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple")
)


class Method(Value):
    """An attribute of a library object, which may yet be called."""

    __slots__ = ("name", "receiver")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver
        self.name = name

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return machine.call_method(self.receiver, self.name, arguments, keywords)

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        """`df.plot.bar()` is taken for `df.plot()`."""
        return self.call(machine, arguments, keywords)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self


class Slice(Value):
    __slots__ = ("start", "stop", "stride")

    def __init__(self, start: Value, stop: Value, stride: Value = NONE) -> None:
        self.start = start
        self.stop = stop
        self.stride = stride

    @property
    def is_everything(self) -> bool:
        return self.start is NONE and self.stop is NONE

    @property
    def steps(self) -> list[Step]:
        return [*self.start.steps, *self.stop.steps]


def taints_of(values: Iterable[Value]) -> Taints:
    return NO_TAINTS.union(*(value.taints for value in values))


def constant_of(value: Value | None, default: Hashable = None) -> Hashable:
    """A value's constant: `default` if it is missing or None, and `...` if it is not known."""
    if value is None or value is NONE:
        return default
    return value.value if isinstance(value, Const) else ...
