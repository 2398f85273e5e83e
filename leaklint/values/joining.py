"""What a variable holds where branches meet.

`join` is commutative, associative and an upper bound. Values of one kind are merged. Others, such as the
two sides of a split, stay apart as options, each with the conditions under which it is the one.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import reduce
from itertools import combinations
from typing import TYPE_CHECKING

from leaklint.flow import limits
from leaklint.flow.frames import Frame, join_frames
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.steps import PathCondition, are_exclusive, meeting_of
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.values.base import NONE, Const, Items, Keywords, Option, Value, taints_of
from leaklint.values.heap import ALWAYS, UNGUARDED, Guard, Guards, HeapCell
from leaklint.values.hooks import External
from leaklint.values.tables import Table, frame_of
from leaklint.values.unknown import Unknown

if TYPE_CHECKING:
    from leaklint.values.machine import Machine


def join(first: Value, second: Value, guards: Guards = UNGUARDED) -> Value:
    first, second = first.resolved, second.resolved
    return first if first is second else join_options([Option(first, guards[0]), Option(second, guards[1])])


def join_all(values: Iterable[Value]) -> Value:
    """Any one of these. Tables that were listed together, as in `[(train, test), ...]`, stay together."""
    which = object()
    return join_options(
        [Option(value, frozenset({PathCondition(which, str(at), True)})) for at, value in enumerate(values)]
    )


def join_options(given: Sequence[Option]) -> Value:
    if len(given) < 2:
        return given[0].value if given else Unknown()
    by_key: dict[Hashable, Option] = {}
    picked_by = NO_TAINTS
    for value, guard in given:
        value = value.resolved
        if value.options:
            picked_by |= value.own_taints
        for inner, inner_guard in value.options or (Option(value),):
            _add(by_key, Option(inner.resolved, inner_guard | guard))
    if picked_by and (len(by_key) > limits.OPTIONS or not _are_constants(by_key.values())):
        _add(by_key, Option(Unknown(picked_by)))
    options = _absorbed(by_key)
    if (len(options) > 1 or picked_by) and _are_constants(options):
        varying = Unknown(picked_by, text=" ".join(sorted(filter(None, (o.value.text for o in options)))))
        varying.options = options
        return varying
    if len(options) == 1:
        return options[0].value
    constants = [option for option in options if isinstance(option.value, Const)]
    if len(options) - len(constants) > limits.OPTIONS:
        options = _by_role(options)
    if len(options) - len(constants) > limits.OPTIONS or any(isinstance(o.value, TooMany) for o in options):
        return TooMany([option.value for option in options])
    return OneOf(options)


def _are_constants(options: Iterable[Option]) -> bool:
    return all(isinstance(option.value, Const) for option in options)


def _by_role(options: Sequence[Option]) -> list[Option]:
    """Fewer options: one table stands for the same part of all the data sets that a switch picks from."""
    by_key: dict[Hashable, Option] = {}
    for option in options:
        frame = option.value.frame if type(option.value) is Table else None
        roles = frozenset(part.role for part in frame.rows) if frame else None
        _add(by_key, option, (roles, frame.extent, frame.is_positions) if frame and roles else None)
    return list(by_key.values())


def _add(by_key: dict[Hashable, Option], option: Option, key: Hashable = None) -> None:
    key = key or option.value.join_key
    if old := by_key.get(key):
        guards = old.guard, option.guard
        value = old.value if old.value is option.value else old.value.merged(option.value, guards)
        option = Option(value, old.guard & option.guard)
    by_key[key] = option


def _absorbed(by_key: dict[Hashable, Option]) -> list[Option]:
    """The options that remain once an unknown value takes in the constants, and data a placeholder."""
    constants = [key for key, option in by_key.items() if isinstance(option.value, Const)]
    if constants and (Unknown in by_key or len(constants) > limits.OPTIONS):
        for value, guard in map(by_key.pop, constants):
            known = by_key.get(Unknown)
            _add(by_key, Option(known.value if known and value is NONE else Unknown(text=value.text), guard))
    # A tuple's key holds its length, and an empty one is no placeholder.
    lists = ((key, value) for key, (value, _) in by_key.items() if isinstance(key, tuple) and None in key)
    placeholders = (key for key, value in lists if value.is_collection and not value.parts)
    empty_key = (Table, ()) if (Table, ()) in by_key else next(placeholders, None)
    empty = by_key.get(empty_key)
    filled = [key for key, (value, _) in by_key.items() if isinstance(value, Table) and value.frame.rows]
    if empty and filled and not empty.value.taints:
        del by_key[empty_key]
        by_key.update({key: Option(by_key[key].value, by_key[key].guard & empty.guard) for key in filled})
    return list(by_key.values())


class TooMany(Unknown):
    """More options than are kept apart. It takes in whatever it is joined with."""

    __slots__ = ()

    def __init__(self, values: Sequence[Value]) -> None:
        step = reduce(meeting_of, (step for value in values for step in value.steps), None)
        has_many_rows = any(part.has_many_rows for value in values for part in value.walk())
        super().__init__(taints_of(values), step, has_many_rows=has_many_rows)
        if step:
            self.gap = Gap(Reason.LIMIT, step.site, f"{limits.OPTIONS} alternatives for one value")

    @property
    def join_key(self) -> Hashable:
        return self


class OneOf(Value):
    """One of a few objects, depending on the branches taken. An operation is done on each in turn."""

    __slots__ = ("options",)
    options: Sequence[Option]
    operator_priority = 4

    def __init__(self, options: Sequence[Option]) -> None:
        if not all(are_exclusive(a.guard, b.guard) for a, b in combinations(options, 2)):
            which = object()
            options = [
                Option(value, guard | {PathCondition(which, str(at), True)})
                for at, (value, guard) in enumerate(options)
            ]
        self.options = options

    @property
    def parts(self) -> Sequence[Value]:
        return [option.value for option in self.options]

    @property
    def objects(self) -> Sequence[Option]:
        """The options worth operating on: not a placeholder such as `None`, or `-inf` beside a score."""
        objects = [option for option in self.options if not isinstance(option.value, Const)]
        if any(isinstance(value, Table) and not value.frame.rows for value, _ in objects):
            return [o for o in objects if o.value.taints or not isinstance(o.value, Unknown | External)]
        return objects or self.options

    def changed(self, change: Callable[[Value], Value]) -> OneOf:
        return OneOf([Option(change(value), guard) for value, guard in self.options])

    def tainted(self, taints: Taints) -> Value:
        return self.changed(lambda value: value.tainted(taints)) if taints else self

    def read_as(self, name: str) -> Value:
        for value in self.parts:
            value.read_as(name)
        return self

    @property
    def truth(self) -> bool | None:
        return agreed(value.truth for value in self.parts)

    def is_instance(self, kind: Value) -> bool | None:
        return agreed(value.resolved.is_instance(kind) for value in self.parts)

    def has_attribute(self, name: str) -> bool | None:
        return agreed(value.resolved.has_attribute(name) for value in self.parts)

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return machine.any_of(self, lambda value: value.call(machine, arguments, keywords))

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        return machine.any_of(self, lambda value: value.call_method(machine, name, arguments, keywords))

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return machine.any_of(self, lambda value: value.get_attribute(machine, name))

    def set_attribute(self, machine: Machine, name: str, value: Value) -> None:
        machine.any_of(self, lambda owner: owner.set_attribute(machine, name, value))

    def bound_to(self, instance: Value | None, owner: Value) -> Value:
        return self.changed(lambda value: value.bound_to(instance, owner))

    def get_item(self, machine: Machine, key: Value) -> Value:
        return machine.any_of(self, lambda value: machine.item(value, key))

    def set_item(self, machine: Machine, key: Value, value: Value) -> None:
        machine.any_of(self, lambda owner: owner.set_item(machine, key, value))

    def delete_item(self, machine: Machine, key: Value) -> None:
        machine.any_of(self, lambda owner: owner.delete_item(machine, key))

    def iterate(self, machine: Machine) -> Items:
        items = machine.any_of(self, lambda value: machine.sequence(value.iterate(machine)))
        return items.iterate(machine)

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        def unpacked(value: Value) -> Value:
            return machine.sequence(Items(tuple(value.unpack(machine, names, starred))))

        return machine.any_of(self, unpacked).parts

    def length(self, machine: Machine) -> Value:
        return machine.any_of(self, lambda value: value.length(machine))

    def enter(self, machine: Machine) -> Value:
        return machine.any_of(self, lambda value: value.enter(machine))

    def operate(self, machine: Machine, operator: str, operands: Sequence[Value]) -> Value | None:
        return machine.any_of(
            self, lambda value: machine.operate(operator, *(value if o is self else o for o in operands))
        )

    def known_frame(self, machine: Machine) -> Frame | None:
        frames = [frame for value, _ in self.live(machine) if (frame := value.resolved.known_frame(machine))]
        return reduce(join_frames, frames) if frames else None

    def as_table(self, machine: Machine) -> Table:
        return Table(reduce(join_frames, (frame_of(machine, value) for value, _ in self.live(machine))))

    def live(self, machine: Machine) -> Sequence[Option]:
        """The objects that it can be on the current path."""
        return _possible(self.objects, machine.context.conditions)


def narrowed(value: Value, conditions: Collection[PathCondition]) -> Value:
    """A value without the options that these conditions rule out."""
    options = _possible(value.options, conditions)
    if len(options) == len(value.options) or value.own_taints:
        return value
    return options[0].value.resolved if len(options) == 1 else join_options(options)


def _possible(options: Sequence[Option], conditions: Collection[PathCondition]) -> Sequence[Option]:
    return [option for option in options if not are_exclusive(option.guard, conditions)] or options


def agreed(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None


def common_guard(options: Iterable[Option]) -> Guard:
    guards = [option.guard for option in options]
    return frozenset.intersection(*guards) if guards else ALWAYS


def _join_bindings(first: Value | None, second: Value | None, guards: Guards) -> Value | None:
    return join(first, second, guards) if first and second else first or second


class Variable(HeapCell[Value | None]):
    """A name or an attribute, which is None while it is unbound. It is as old as what holds it."""

    __slots__ = ()

    def __init__(self, value: Value | None, born: int) -> None:
        self.value = value
        self.join = _join_bindings
        self.born = born
