"""Seeded generators. Two splits that each follow a fresh seeding with one number hold out the same rows."""

from collections.abc import Hashable

from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.machine import Machine
from leaklint.values.unknown import Unknown

_GLOBAL = "the global generator"


@handler
def seed_generator(call: Call) -> Value:
    machine, generator = call.machine, call.first if call.entry.is_member else None
    machine.heap.set(machine.state(("seed", generator or _GLOBAL)), call.given("seed"))
    return generator or call.given("seed")


class Generator(Unknown):
    """NumPy's generator. It is no seed: it moves on with each draw."""

    __slots__ = ()


@handler
def make_generator(call: Call) -> Value:
    generator = Generator()
    call.machine.heap.set(call.machine.state(("seed", generator)), call.get("seed") or NONE)
    return generator


def seed_of(machine: Machine, random_state: Value | None) -> Hashable:
    if isinstance(random_state, Generator):
        return draw_seed(machine, random_state)
    return random_state.identity if random_state else None


def draw_seed(machine: Machine, generator: Value | None) -> Hashable:
    """The seed that a draw starts from, if none came since the seeding. The next draw starts elsewhere."""
    state = machine.state(("seed", generator or _GLOBAL))
    seed = state.value
    machine.heap.set(state, NONE)
    return None if seed is None or seed is NONE else ("seed", seed.identity)
