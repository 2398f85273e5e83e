"""Scripts that run other scripts, and notebooks that run other notebooks."""

from collections.abc import Iterable

from leaklint.libraries.registry import handler
from leaklint.sources.dvc import Command, commands_in, script_in
from leaklint.values.base import Const, Value
from leaklint.values.calls import Call
from leaklint.values.settings import Setting, defined_here
from leaklint.values.unknown import Unknown


def _run(call: Call, commands: Iterable[Command | None]) -> Value:
    definition = defined_here(call.machine, "")
    for script, words in filter(None, commands):
        arguments = [Setting(word, definition) if word else Unknown() for word in words]
        call.machine.surroundings.run_script(script, arguments)
    return Unknown()


@handler
def run_command(call: Call) -> Value:
    command = call.first
    if not command.is_collection:
        return _run(call, commands_in(command.text) if isinstance(command, Const) else ())
    words = [word.resolved for word in command.parts]
    return _run(call, [script_in([str(word.value) if isinstance(word, Const) else "" for word in words])])


@handler
def run_file(call: Call) -> Value:
    return _run(call, [Command(call.first.text, ())] if isinstance(call.first, Const) else ())


@handler
def include_notebook(call: Call) -> Value:
    """What `%run other.ipynb` is read as."""
    call.machine.surroundings.run_script(call.first.text, (), is_included=True)
    return Unknown()
