"""Libraries that make a command of a function: click, typer, fire and their like."""

from collections.abc import Callable, Sequence

from leaklint.libraries.registry import handler
from leaklint.libraries.settings.command_lines import Parameter, bound, name_for
from leaklint.libraries.settings.parsers import filled_in
from leaklint.values.base import FALSE, TRUE, Const, Keywords, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.machine import Machine
from leaklint.values.objects import Bound, Class, Routine
from leaklint.values.settings import as_setting, defined_here
from leaklint.values.unknown import Unknown


class Decorator(Routine):
    def __init__(self, decorate: Callable[[Value], Value]) -> None:
        self._decorate = decorate

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return self._decorate(arguments[0].resolved) if arguments else self


def decorating(given: Sequence[Value], decorate: Callable[[Value], Value]) -> Value:
    """Serves both `@command` and `@command(name="train")`."""
    first = given[0].resolved if given else None
    return decorate(first) if isinstance(first, Routine | Class) else Decorator(decorate)


class _Command(Routine):
    """Calling a group runs each of its commands in turn, unless the command line names one."""

    def __init__(self, function: Value | None, parameters: Sequence[Parameter] = ()) -> None:
        self.function = function
        self.parameters = parameters
        self.commands = Dict({})

    def call(self, machine: Machine, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if self.function and arguments and not arguments[0].resolved.is_collection:
            return machine.invoke(self.function, arguments, keywords)
        return self.run(machine, arguments[0].resolved.parts if arguments else machine.surroundings.arguments)

    def run(self, machine: Machine, words: Sequence[Value]) -> Value:
        commands = {name: each for name, (_, each) in self.commands.entries.items()}
        named = commands.get(name_for([words[0].text])) if words else None
        if self.function:
            machine.invoke(self.function, (), bound(machine, self.parameters, () if commands else words))
        for command in [named] if named else commands.values():
            if isinstance(command, _Command) and command is not self:
                command.run(machine, words[1:] if named else words if len(commands) == 1 else ())
        return Unknown()

    def get_attribute(self, machine: Machine, name: str) -> Value:
        return self.function if self.function and name == "callback" else super().get_attribute(machine, name)

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if name in ("command", "group", "add_command", "add_typer"):
            return decorating(arguments, lambda function: self.add(machine, function))
        if name == "callback" and self.function:
            return machine.invoke(self.function, arguments, keywords)
        return self.call(machine, (), {}) if name == "main" else Unknown()

    def add(self, machine: Machine, function: Value) -> Value:
        command = _command_of(machine, function)
        name = machine.attribute(command.function, "__name__") if command.function else Unknown()
        self.commands.set_item(machine, name if isinstance(name, Const) else Unknown(), command)
        # typer leaves the function as it is, where click puts the command in its place.
        return command if self.function else function


def parameters_of(machine: Machine, function: Value) -> dict[str, Value]:
    """Each with its default, or None."""
    signature = machine.attribute(function, "__signature__")
    return (
        {key.text: value for key, value in signature.entries.values()} if isinstance(signature, Dict) else {}
    )


def _command_of(machine: Machine, function: Value) -> _Command:
    """A function that no decorator has given options takes its own parameters as such."""
    if isinstance(function, _Command):
        return function
    signature = parameters_of(machine, function)
    parameters = [
        Parameter(
            defined_here(machine, name),
            default,
            [f"--{name}"],
            TRUE if default and default.identity is False else None,
            takes_position=True,
        )
        for name, default in signature.items()
    ]
    return _Command(function, parameters)


@handler
def click_command(call: Call) -> Value:
    return decorating(call.arguments, lambda function: _command_of(call.machine, function))


@handler
def click_parameter(call: Call) -> Value:
    spellings = [argument.text.partition("/")[0] for argument in call.arguments]
    flags = [word for word in spellings if word.startswith("-")]
    name = name_for([word for word in spellings if word not in flags] or flags).lower()
    is_switch = call.is_set("is_flag") or any("/" in argument.text for argument in call.arguments)
    parameter = Parameter(
        defined_here(call.machine, name),
        None if call.get("callback") else call.get("default") or (FALSE if is_switch else None),
        flags,
        TRUE if is_switch else None,
        takes_many=call.is_set("multiple") or call.constant("nargs", 1) != 1,
    )

    def decorate(function: Value) -> Value:
        if isinstance(function, _Command):
            return _Command(function.function, [parameter, *function.parameters])
        return _Command(function, [parameter])

    return Decorator(decorate)


@handler
def pass_context(call: Call) -> Value:
    given = call.first
    if isinstance(given, _Command) and given.function:
        return _Command(Bound(given.function, [Unknown()]), given.parameters)
    return _Command(Bound(given, [Unknown()]))


@handler
def command_group(call: Call) -> Value:
    return _Command(None)


@handler
def option_default(call: Call) -> Value:
    """`typer.Option(0.2)`. A first argument such as `"--size"` is a spelling, and no default."""
    default = call.get("default")
    is_spelling = default is not None and default.text.startswith("-")
    return as_setting(call.machine, None if is_spelling else default, defined_here(call.machine, ""))


@handler
def run_as_command(call: Call) -> Value:
    machine, given = call.machine, call.first
    if isinstance(given, Class):
        return filled_in(machine, given) if given.all_fields else Unknown()
    group = _Command(None)
    for function in given.parts[1::2] if isinstance(given, Dict) else [given]:
        if isinstance(function.resolved, Routine):
            group.add(machine, function.resolved)
    return group.run(machine, machine.surroundings.arguments)
