"""Values that come from the command line or a settings file.

Each is what it would be in an ordinary run, so it can name a column or a file. Since it can be changed
without touching the code, a test on it prunes no branch.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from leaklint.findings import Note
from leaklint.flow.gaps import Reason
from leaklint.flow.steps import TRUTHY, PathCondition
from leaklint.values.base import NONE, Const, Keywords, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.heap import Guards
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown

if TYPE_CHECKING:
    from leaklint.values.machine import Machine


class Definition(NamedTuple):
    """Where a setting gets its value."""

    name: str
    note: Callable[[str], Note]
    is_in_code: bool = True


def defined_here(machine: Machine, name: str) -> Definition:
    return Definition(name, machine.site().note)


class Setting(Const):
    def __init__(self, value: Hashable, definition: Definition) -> None:
        super().__init__(value)
        self.definition = definition

    @property
    def truth(self) -> bool | None:
        return None

    @cached_property
    def undecided(self) -> Unknown:
        return _Undecided(self)

    @property
    def join_key(self) -> Hashable:
        return Setting, type(self.value), self.value


class _Undecided(Unknown):
    """A setting as a test sees it."""

    __slots__ = ("setting",)

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting


def derived(value: Hashable, sources: Iterable[Value]) -> Const:
    """A constant that was computed from others, and so is a setting if any of them is."""
    definitions = [source.definition for source in sources if type(source) is Setting]
    if not definitions:
        return Const(value)
    return Setting(value, min(reversed(definitions), key=lambda definition: definition.is_in_code))


def as_setting(machine: Machine, value: Value | None, definition: Definition) -> Value:
    """A default. None and an empty string only hold the place of a value that has to be given."""
    value = value.resolved if value else NONE
    if isinstance(value, Const) and value.value in (None, "", ...):
        return Unknown(name=definition.name, gap=machine.gap(Reason.RUN_TIME_INPUT))
    if isinstance(value, Seq) and value.items.is_exact:
        items = tuple(as_setting(machine, item, definition) for item in value.parts)
        return value.holding(value.items._replace(values=items)) if items else Unknown(name=definition.name)
    is_plain = isinstance(value, Const) and type(value).get_attribute is Const.get_attribute
    return Setting(value.identity, definition) if is_plain and type(value) is not Setting else value


def as_tested(machine: Machine, operands: Sequence[Value]) -> Sequence[Value]:
    """The operands of a comparison, with a setting made unknown where the comparison chooses a mode.

    It does not where it picks rows or items, as in `[c for c in columns if c != args.target]`.
    """
    if NONE in operands or not all(isinstance(each, Const | Seq | Dict) or each.options for each in operands):
        return operands
    if any(operand in loop.items for loop in machine.context.loops for operand in operands):
        return operands
    return [each.undecided if isinstance(each, Setting) else each for each in operands]


def settings_tested_by(condition: PathCondition) -> list[Setting]:
    asked = condition.subject if type(condition.subject) is tuple else (condition.subject,)
    return list(filter(None, map(_setting_of, asked)))


def _setting_of(subject: object) -> Setting | None:
    if isinstance(subject, _Undecided):
        return subject.setting
    return subject if isinstance(subject, Setting) else None


def ordinarily(value: Value) -> Value:
    """What branches on settings leave of a value if no setting is changed."""
    left = [option for option in value.options if all(map(_holds_ordinarily, option.guard))]
    return left[0].value if len(left) == 1 else value


def _holds_ordinarily(condition: PathCondition) -> bool:
    if not (setting := _setting_of(condition.subject)):
        return True
    outcome = bool(setting.value) if condition.value is TRUTHY else setting.value == condition.value
    return outcome == condition.holds


class Section(Dict):
    """Parsed options, or a mapping in a settings file. It is read by key or by attribute."""

    __slots__ = ()

    def merged(self, other: Value, guards: Guards) -> Value:
        joined = super().merged(other, guards)
        assert isinstance(joined, Dict)
        return Section(joined.entries)

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self if name == "__dict__" else self.get_item(machine, Const(name))

    def get_item(self, machine: Machine, key: Value) -> Value:
        found = self.look_up(machine, key)
        if found is None:  # set out of sight, and the same each time that it is read
            found = machine.symbol((self, key.identity), Reason.DYNAMIC_LOOKUP)
            found.name = key.text
        return found

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name == "get" and arguments[1:] and not self.look_up(machine, arguments[0].resolved):
            return as_setting(machine, arguments[1], defined_here(machine, arguments[0].text))
        if name in ("copy", "to_dict", "as_dict"):
            return Section(self.entries)
        return super().call_method(machine, name, arguments, keywords)
