"""Gives the parameters of a command their values: from its command line if that is known, else defaults."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from leaklint.values.base import Items, Value
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Definition, as_setting, defined_here, derived


@dataclass(eq=False)
class Parameter(Value):
    definition: Definition
    default: Value | None = None
    flags: Sequence[str] = ()
    """Its spellings, such as `--test-size`. With none, it is positional."""
    if_given: Value | None = None
    """The value of a flag that takes no word."""
    takes_many: bool = False
    takes_position: bool = False
    """It may be given by position as well as by its flags."""


def name_for(flags: Sequence[str]) -> str:
    """`test_size` for `-t` and `--test-size`."""
    longest = next((flag for flag in flags if flag.startswith("--")), flags[0] if flags else "")
    return longest.lstrip("-").replace("-", "_")


def bound(machine: Machine, parameters: Iterable[Parameter], words: Sequence[Value]) -> dict[str, Value]:
    parameters = list(parameters)
    given = _given(machine, parameters, words)
    values = {}
    for parameter in parameters:
        own = [*map(typed, given.get(parameter, ()))]
        value = Seq(Items(tuple(own))) if own and parameter.takes_many else own[-1] if own else None
        values[parameter.definition.name] = as_setting(
            machine, value or parameter.default, parameter.definition
        )
    return values


def _given(
    machine: Machine, parameters: Sequence[Parameter], words: Sequence[Value]
) -> dict[Parameter, list[Value]]:
    stray = Parameter(defined_here(machine, ""))  # takes the word after a flag that nothing declared
    by_flag = {flag.replace("_", "-"): parameter for parameter in parameters for flag in parameter.flags}
    positional = [each for each in parameters if each.takes_position or not each.flags]
    given: dict[Parameter, list[Value]] = {}
    taker: Parameter | None = None
    for word in words:
        if _is_flag(word.text):
            flag, _, attached = word.text.partition("=")
            taker = by_flag.get(flag.replace("_", "-")) or stray
            if value := taker.if_given or (derived(attached, [word]) if attached else None):
                given.setdefault(taker, []).append(value)
                taker = None
        elif taker := taker or next((each for each in positional if each not in given), None):
            given.setdefault(taker, []).append(word)
            taker = taker if taker.takes_many else None
    return given


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word.lstrip("-")[:1].isalpha()


def typed(word: Value) -> Value:
    """A word that spells a number is that number."""
    number = _number_in(word.text)
    return word if number is None else derived(number, [word])


def _number_in(text: str) -> Hashable:
    if text[-1:].isdigit() and len(text) < 16:
        for kind in (int, float):
            with suppress(ValueError):
                return kind(text)
    return None
