"""argparse, environment variables, and `sys.argv`."""

from collections.abc import Sequence

from leaklint.flow.gaps import Reason
from leaklint.libraries.registry import handler
from leaklint.libraries.settings.command_lines import Parameter, bound, name_for
from leaklint.values.base import FALSE, NONE, TRUE, Const, Items, Keywords, Slice, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import External
from leaklint.values.joining import join
from leaklint.values.machine import Machine
from leaklint.values.objects import Class, DefaultFactory, Instance
from leaklint.values.sequences import Seq
from leaklint.values.settings import Section, as_setting, defined_here
from leaklint.values.unknown import Unknown

_SWITCHES = {"store_true": (FALSE, TRUE), "store_false": (TRUE, FALSE)}
_PARTS = ("add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")


class _Parser(Value):
    """Its groups and subcommands are all this one parser."""

    def __init__(self, classes: Sequence[Class] = ()) -> None:
        self.parameters = Dict({})
        self.overrides = Dict({})
        self.classes = classes
        """The dataclasses whose fields are its options."""

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name in ("add_argument", "add"):
            self.parameters.set_item(machine, Unknown(), _declared(machine, arguments, keywords))
        elif name == "set_defaults":
            for key, value in keywords.items():
                earlier = self.overrides.look_up(machine, Const(key))  # that of another subcommand
                self.overrides.set_item(machine, Const(key), join(earlier, value) if earlier else value)
        elif name == "parse_args_into_dataclasses":
            return Seq.of(*(filled_in(machine, each) for each in self.classes), Unknown())
        elif name.startswith("parse_"):
            options = self._parsed(machine, keywords.get("args") or next(iter(arguments), None))
            return Seq.of(options, Unknown()) if "known" in name else options
        return self if name in _PARTS else Unknown()

    def _parsed(self, machine: Machine, words: Value | None) -> Section:
        parameters = [part for part in self.parameters.parts if isinstance(part, Parameter)]
        names = [parameter.definition.name for parameter in parameters]
        listed = words.resolved if words else NONE
        given = listed.parts if isinstance(listed, Seq) else machine.surroundings.arguments
        values = bound(machine, parameters, given)
        defaults = [(each.definition.name, each.default and each.default.identity) for each in parameters]
        for name in names:  # subcommands may disagree
            if len({default for other, default in defaults if other == name}) > 1:
                values[name] = as_setting(machine, None, defined_here(machine, name))
        for key, value in self.overrides.entries.values():
            values[key.text] = as_setting(machine, value, defined_here(machine, key.text))
        return Section(Dict.of(values).entries)


def _declared(machine: Machine, spellings: Sequence[Value], keywords: Keywords) -> Parameter:
    words = [spelling.text for spelling in spellings]
    action, count = keywords.get("action", NONE), keywords.get("nargs", NONE).identity
    default, if_given = _SWITCHES.get(action.text, (None, keywords.get("const")))
    return Parameter(
        defined_here(machine, keywords.get("dest", NONE).text or name_for(words)),
        _converted(machine, keywords.get("default", default), keywords.get("type")),
        [word for word in words if word.startswith("-")],
        if_given if count is None else None,
        takes_many=count not in (None, "?") or action.text == "append",
    )


def _converted(machine: Machine, default: Value | None, kind: Value | None) -> Value | None:
    """argparse gives a default that is a string to the option's `type`."""
    if not (default and default.text and kind) or kind.identity in ("builtins.str", "pathlib.Path"):
        return default
    return None if isinstance(kind, External) else machine.invoke(kind, [default])


@handler
def argument_parser(call: Call) -> Value:
    parser = _Parser([part for part in call.first.walk() if isinstance(part, Class)])
    for parent in call.given("parents").parts:
        if isinstance(parent, _Parser):
            parser.parameters.update(call.machine, parent.parameters.entries)
    return parser


def filled_in(machine: Machine, settings: Class) -> Value:
    """An instance of a dataclass whose fields are options."""
    instance = Instance(settings)
    parameters = [
        Parameter(defined_here(machine, name), _default_of(machine, settings, name), [f"--{name}"])
        for name in settings.all_fields
    ]
    for name, value in bound(machine, parameters, machine.surroundings.arguments).items():
        instance.variable(name).value = value
    instance.special(machine, "__post_init__")
    return instance


def _default_of(machine: Machine, settings: Class, name: str) -> Value | None:
    default = settings.find(name)
    return machine.invoke(default.factory) if isinstance(default, DefaultFactory) else default


@handler
def environment_variable(call: Call) -> Value:
    if default := call.get("default"):
        return as_setting(call.machine, default, defined_here(call.machine, call.first.text))
    return call.machine.symbol(("os.environ", call.first.identity), Reason.RUN_TIME_INPUT)


@handler
def command_line_word(call: Call) -> Value:
    """`sys.argv[1]` or `sys.argv[1:]`."""
    words, position = call.machine.surroundings.arguments, call.first.identity
    if words and isinstance(call.first, Slice):
        return call.machine.item(Seq(Items((Unknown(), *words))), call.first)
    if isinstance(position, int) and 0 < position <= len(words):
        return words[position - 1]
    return call.machine.symbol(("sys.argv", position), Reason.RUN_TIME_INPUT)
