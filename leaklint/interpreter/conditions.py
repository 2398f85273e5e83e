"""Tests, and what each outcome of one says about the run."""

from collections.abc import Callable, Hashable

from leaklint.flow.steps import TRUTHY, PathCondition, are_exclusive, meeting_of
from leaklint.values.base import FALSE, TRUE, Const, Option, Value
from leaklint.values.heap import ALWAYS, Guard
from leaklint.values.joining import agreed, common_guard, join
from leaklint.values.machine import Machine
from leaklint.values.settings import Setting
from leaklint.values.unknown import Unknown


class TypeOf(Unknown):
    """`type(value)`, for a value that is of no class of the user's."""

    __slots__ = ("subject",)

    def __init__(self, subject: Value) -> None:
        super().__init__()
        self.subject = subject

    def is_exactly(self, kind: Value) -> Value:
        def holds(value: Value) -> bool | None:
            is_flag = isinstance(value, Const) and isinstance(value.value, bool)
            return False if is_flag and kind.identity == "builtins.int" else value.is_instance(kind)

        return tested(self.subject, holds, question("type", self.subject, kind.identity))


def conditions_of(test: Value, outcome: bool) -> Guard:
    """What holds wherever the test came out so."""
    own, implied = PathCondition(test, TRUTHY, True), ALWAYS
    if isinstance(test, Unknown):
        own, implied = test.condition or own, test.implies[outcome]
    possible = (option for option in test.options if option.value.truth in (None, outcome))
    return implied | common_guard(possible) | {own if outcome else own.negated}


def truth_on_path(machine: Machine, test: Value) -> bool | None:
    """Whether a test holds, if its value or an enclosing branch on the same thing says so."""
    known, path = test.truth, machine.context.conditions
    if known is None and path and isinstance(test, Unknown | Setting):  # other objects may have changed
        return agreed(
            outcome for outcome in (True, False) if not are_exclusive(conditions_of(test, outcome), path)
        )
    return known


def tested(value: Value, holds: Callable[[Value], bool | None], condition: PathCondition) -> Value:
    """The outcome of asking a question of each thing that a value may be. `condition` is what yes means."""
    answers = [(holds(option.value.resolved), option) for option in value.options or [Option(value)]]
    if (known := agreed(answer for answer, _ in answers)) is not None:
        return TRUE if known else FALSE
    test = Unknown(value.taints)
    test.condition = condition
    if_false, if_true = (
        common_guard(o for answer, o in answers if answer is not other) for other in (True, False)
    )
    test.implies = if_false, if_true
    return test


def is_equal(subject: Value, constant: Hashable) -> PathCondition:
    if isinstance(constant, bool):
        return PathCondition(subject, TRUTHY, constant)
    return PathCondition(subject, constant, True)


def question(*asked: Hashable) -> PathCondition:
    """The condition of a test that comes out alike whenever it is asked of the same things."""
    return PathCondition(asked, TRUTHY, True)


def negated(operand: Value) -> Value:
    if (known := operand.truth) is not None:
        return FALSE if known else TRUE
    own, gap = (operand.condition, operand.gap) if isinstance(operand, Unknown) else (None, None)
    value = Unknown(operand.taints, operand.step, gap=gap)
    value.condition = (own or PathCondition(operand, TRUTHY, True)).negated
    value.implies = conditions_of(operand, True), conditions_of(operand, False)
    return value


def either(left: Value, right: Value, *, settles_on: bool) -> Value:
    """`left or right` if it `settles_on` True, and otherwise `left and right`."""
    if left.truth is not None:
        return left if left.truth is settles_on else right
    if right is (FALSE if settles_on else TRUE):
        return left
    if not (isinstance(left, Unknown) and isinstance(right, Const | Unknown)):
        return join(left, right, (conditions_of(left, settles_on), conditions_of(left, not settles_on)))
    if right is (TRUE if settles_on else FALSE):
        return right
    value = Unknown(left.taints | right.taints, meeting_of(left.step, right.step), gap=left.gap)
    both = conditions_of(left, not settles_on) | conditions_of(right, not settles_on)
    value.implies = (both, ALWAYS) if settles_on else (ALWAYS, both)
    return value
