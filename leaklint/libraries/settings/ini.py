"""configparser."""

from collections.abc import Sequence

from leaklint.libraries.registry import handler
from leaklint.libraries.settings.command_lines import typed
from leaklint.libraries.settings.files import load_settings
from leaklint.values.base import NONE, Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.machine import Machine
from leaklint.values.settings import Section, derived
from leaklint.values.unknown import Unknown

_READS = ("get", "getint", "getfloat", "getboolean")


class _Options(Section):
    """A section, whose keys are in lower case and whose values are strings."""

    __slots__ = ()

    def look_up(self, machine: Machine, key: Value) -> Value | None:
        return super().look_up(machine, key) or super().look_up(machine, Const(key.text.lower()))

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name not in _READS or not arguments:
            return super().call_method(machine, name, arguments, keywords)
        value = self.get_item(machine, arguments[0].resolved)
        if name == "getboolean" and isinstance(value, Const):
            return derived(value.text.lower() in ("1", "yes", "true", "on"), [value])
        return value if name == "get" else typed(value)


class _Parser(Section):
    __slots__ = ("_made_by", "_unread")

    def __init__(self, made_by: Call) -> None:
        super().__init__({})
        self._made_by = made_by
        self._unread = Dict({})

    def get_item(self, machine: Machine, key: Value) -> Value:
        found = self.look_up(machine, key) or self._unread.look_up(machine, NONE)
        return found or super().get_item(machine, key)

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name in _READS and arguments[1:]:
            return machine.call_method(self.get_item(machine, arguments[0].resolved), name, arguments[1:])
        if name not in ("read", "read_file") or not arguments:
            return Unknown()
        for path in arguments[0].parts or arguments[:1]:
            read = load_settings(self._made_by._replace(arguments=[path]))
            if not isinstance(read, Dict):
                self._unread.set_item(machine, NONE, read)
                continue
            for key, section in read.entries.values():
                self.set_item(
                    machine, key, _Options(section.entries) if isinstance(section, Dict) else section
                )
        return Unknown()


@handler
def ini_parser(call: Call) -> Value:
    return _Parser(call)
