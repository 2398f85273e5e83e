"""OmegaConf: merging, and `${a.b}` in place of a value."""

import re
from collections.abc import Sequence
from functools import reduce

from leaklint.flow import limits
from leaklint.flow.gaps import Reason
from leaklint.libraries.registry import handler
from leaklint.libraries.settings.command_lines import typed
from leaklint.libraries.settings.files import load_settings
from leaklint.values.base import Const, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Section, derived
from leaklint.values.unknown import Unknown

_FIELD = re.compile(r"\$\{([^{}]*)\}")
_WORKING_FOLDER = ("hydra:runtime.cwd", "oc.env:PROJECT_ROOT", "oc.env:PWD")
_MISSING = "???"


class _Unresolved(Unknown):
    """It refers to something that a later merge may supply."""

    __slots__ = ("template",)

    def __init__(self, machine: Machine, template: Const) -> None:
        super().__init__(gap=machine.gap(Reason.RUN_TIME_INPUT), text=_FIELD.sub(" ", template.text))
        self.template = template


def merged(base: Value, over: Value) -> Value:
    if not (isinstance(base, Dict) and isinstance(over, Dict)):
        return over
    entries = dict(base.entries)
    for at, (key, value) in over.entries.items():
        entries[at] = key, merged(entries[at][1], value) if at in entries else value
    return Section(entries)


def nested(keys: Sequence[str], value: Value) -> Value:
    return reduce(lambda inner, key: Section(Dict.of({key: inner}).entries), reversed(keys), value)


def overridden(settings: Value, words: Sequence[Value]) -> Value:
    """With words such as `data.target=churned` from the command line."""
    for word in words:
        dotted, _, text = word.text.lstrip("+").partition("=")
        if text and not dotted.startswith(("-", "~")):
            items = [derived(item.strip(), [word]) for item in text.strip("[]").split(",")]
            value = Seq.of(*items) if text.startswith("[") else typed(derived(text, [word]))
            settings = merged(settings, nested(dotted.split("."), value))
    return settings


class _Interpolation:
    def __init__(self, machine: Machine, root: Value) -> None:
        self._machine, self._root = machine, root
        self._done: dict[Value, Value] = {}

    def of(self, value: Value, parents: tuple[Value, ...] = ()) -> Value:
        """Each value is resolved once, so references neither multiply nor lead in a circle."""
        if value not in self._done:
            self._done[value] = Unknown()
            self._done[value] = self._resolved(value, parents)
        return self._done[value]

    def _resolved(self, value: Value, parents: tuple[Value, ...]) -> Value:
        inside = (*parents, value)
        if isinstance(value, Dict):
            return Section({at: (key, self.of(each, inside)) for at, (key, each) in value.entries.items()})
        if isinstance(value, Seq):
            return value.holding(value.items._replace(values=tuple(self.of(v, inside) for v in value.parts)))
        template = value.template if isinstance(value, _Unresolved) else value
        if not isinstance(template, Const) or ("${" not in template.text and template.text != _MISSING):
            return value
        pieces = _FIELD.split(template.text)
        fields = [self._field(field.strip(), parents) for field in pieces[1::2]]
        if pieces[::2] == ["", ""] and fields[0]:
            return fields[0]
        pieces[1::2] = (str(field.value) if isinstance(field, Const) else "${" for field in fields)
        text = "".join(pieces)
        is_resolved = fields and "${" not in text and len(text) <= limits.TEXT
        return derived(text, [template]) if is_resolved else _Unresolved(self._machine, template)

    def _field(self, field: str, parents: tuple[Value, ...]) -> Value | None:
        if field in _WORKING_FOLDER:
            return Const(self._machine.surroundings.folder.as_posix())
        if field.startswith("oc.env:"):
            return Const(default) if (default := field.partition(",")[2].strip(" '\"")) else None
        upwards = len(field) - len(field.lstrip("."))
        trail = list(parents[: len(parents) + 1 - upwards] if upwards else ()) or [self._root]
        for key in field.lstrip(".").split("."):
            owner = trail[-1] if isinstance(trail[-1], Dict) else self.of(trail[-1], tuple(trail[:-1]))
            if not (isinstance(owner, Dict) and key in owner.entries):
                return None
            trail.append(owner.entries[key][1])
        return self.of(trail[-1], tuple(trail[:-1]))


def interpolated(machine: Machine, settings: Value) -> Value:
    return _Interpolation(machine, settings).of(settings)


@handler
def load_config(call: Call) -> Value:
    return interpolated(call.machine, load_settings(call))


@handler
def merge_configs(call: Call) -> Value:
    return interpolated(
        call.machine, reduce(merged, [each.resolved for each in call.arguments] or [Section({})])
    )


@handler
def config_from_command_line(call: Call) -> Value:
    return overridden(Section({}), call.machine.surroundings.arguments)
