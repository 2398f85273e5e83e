"""The nodes of the dataflow graph: one operation, run once, at one place in the code."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from leaklint.findings import Location, Note
from leaklint.flow.gaps import Gap
from leaklint.flow.records import Record

if TYPE_CHECKING:
    from leaklint.flow.rows import Rows


class Site(Protocol):
    """A piece of the author's code. Everything here is worked out on demand."""

    @property
    def path(self) -> Path: ...

    @property
    def location(self) -> Location: ...

    @property
    def statement(self) -> Location: ...

    @property
    def code(self) -> str:
        """Exactly as it was written."""

    @property
    def text(self) -> str:
        """The code on one line, cut short if it is long: a label, and nothing to quote."""

    @property
    def subject(self) -> str:
        """Who acts, as such a label: `scaler` in `scaler.fit(X)`, and `scale` in `scale(X)`."""

    @property
    def member(self) -> str:
        """The last name of a variable, an attribute or what a call calls: `fit` in `scaler.fit(X)`."""

    @property
    def package(self) -> str:
        """The library that a call most likely calls, going by that name alone."""

    @property
    def is_variable(self) -> bool:
        """Whether it is like `X` or `self.X`."""

    @property
    def receiver(self) -> "Site | None":
        """`scaler` in `scaler.fit(X)`."""

    @property
    def arguments(self) -> "Mapping[int | str, Site]":
        """A call's arguments by position or keyword. From a `*rest` on, each goes by its own code."""

    @property
    def targets(self) -> "Sequence[Site]":
        """What this very value is assigned or unpacked to."""

    @property
    def assigned(self) -> "Sequence[Site]":
        """All that the statement assigns to, and `X` for `X[column] = ...`."""

    @property
    def names(self) -> frozenset[str]:
        """Every identifier in it."""

    @property
    def function(self) -> str:
        """The function that it is written in, such as `prepare` or `Loader.load`, if any."""

    @property
    def comments(self) -> str:
        """Those on the statement's lines, and just above them."""

    def note(self, message: str) -> Note: ...


TRUTHY = object()
"""As the value of a path condition: any that is true."""


class PathCondition(NamedTuple):
    """A branch taken: whether `subject == value` held."""

    subject: Hashable
    value: Hashable
    holds: bool

    @property
    def negated(self) -> "PathCondition":
        return PathCondition(self.subject, self.value, not self.holds)

    def contradicts(self, other: "PathCondition") -> bool:
        if self.subject != other.subject:
            return False
        if self.value == other.value:
            return self.holds != other.holds
        is_compatible = TRUTHY in (self.value, other.value) and self.value and other.value
        return self.holds and other.holds and not is_compatible


def are_exclusive(first: Collection[PathCondition], second: Collection[PathCondition]) -> bool:
    """Whether no single run of the program meets both sets of conditions."""
    if not (first and second):
        return False
    subjects = {condition[0] for condition in first}
    return any(a.contradicts(b) for b in second if b[0] in subjects for a in first)


@dataclass(eq=False, slots=True)
class Loop:
    """One run of a loop statement. Unless it is unrolled, one pass stands for all."""

    unrolled: bool
    over: "Rows" = ()
    """The rows that it visits one by one."""
    items: tuple[object, ...] = ()
    is_in_doubt: bool = False
    """Whether the current pass is for a name that may have been filtered out."""
    picked: set[object] = field(default_factory=set)
    """The items of lists that its counter has indexed."""
    windows: "Step | None" = None
    """Where each pass cuts a window that overlaps the last one's."""
    alters: bool = False
    """Whether its current sample has been augmented."""
    only_repeats: bool = False
    """Whether nothing tells its passes apart, as in `for _ in range(copies)`."""
    outer_conditions: int = 0
    """How many path conditions already held when it began."""
    outer_calls: int = 0
    """How many calls were under way when it began."""
    listed: "Rows | None" = ()
    """The files of a folder, or lines of a file, that it visits."""
    under: frozenset[PathCondition] = frozenset()
    """What held of each of those when it was put in the list that the loop goes over."""
    began: int = 0
    ended: int = 0
    """By the heap's clock, which tells whether an object was made before the loop, in it or after it."""


class Context(Record, frozen=True):
    """How the program came to be where it is."""

    conditions: tuple[PathCondition, ...] = ()
    loops: tuple[Loop, ...] = ()
    callers: tuple[Site, ...] = ()
    uncalled: str | None = None
    is_in_estimator: bool = False
    """What runs alone is a method of a class that has `fit`, so its arguments are anybody's rows."""
    lost_test: Gap | None = None
    """A limit hid the test of a library's branch around here, so the program may never come this way."""


@dataclass(eq=False, slots=True, repr=False)
class Step:
    site: Site
    index: int
    inputs: list["Step"]
    context: Context
    gap: Gap | None = None
    assumption: str = ""

    def excludes(self, other: "Step") -> bool:
        """Whether no single run of the program takes both steps."""
        return are_exclusive(self.context.conditions, other.context.conditions)

    def repeats_without(self, other: "Step | None") -> bool:
        """Whether this step is in a loop that `other` is outside."""
        return any(other is None or loop not in other.context.loops for loop in self.context.loops)

    def as_called_from(self, *others: "Step") -> "Step":
        """The call that leads to this step from the code that it shares with the others, or else the step."""
        shared = {site for other in others for site in (other.site, *other.context.callers)}
        own = [caller for caller in self.context.callers if caller not in shared]
        return Step(own[0], self.index, [self], self.context) if own else self


def earliest(first: Step | None, second: Step | None) -> Step | None:
    return min(first, second, key=lambda step: step.index) if first and second else first or second


def latest(first: Step | None, second: Step | None) -> Step | None:
    return max(first, second, key=lambda step: step.index) if first and second else first or second


def meeting_of(first: Step | None, second: Step | None) -> Step | None:
    """The node where two branches' values meet, like a phi node. It stands where the later one does."""
    if first is None or second is None or first is second:
        return first or second
    later = max(first, second, key=lambda step: step.index)
    shared = set(second.context.conditions)
    conditions = tuple(condition for condition in first.context.conditions if condition in shared)
    return Step(later.site, later.index, [first, second], later.context._replace(conditions=conditions))
