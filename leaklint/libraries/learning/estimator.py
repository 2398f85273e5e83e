"""A library object that can be fitted or configured: a model, transformer, splitter or search."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from leaklint.flow.events import Fit, Learning, LearningKind, Score
from leaklint.flow.steps import Step
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.libraries.call import Call, constant_of, handler
from leaklint.values.heap import HeapCell
from leaklint.values.objects import Instance
from leaklint.values.values import NONE, Dict, Items, OneOf, Seq, Unknown, Value
from leaklint.vocabulary import Entry, Kind, Learns, Task

UNKNOWN_MODEL = Entry(("unknown",), Kind.PREDICTOR)


class Fitted(NamedTuple):
    """What fitting left in an estimator. A refit replaces all of it."""

    learnings: Taints = NO_TAINTS
    fits: tuple[Fit, ...] = ()
    """More than one if branches fitted it differently."""
    parts: tuple[tuple[Value, Value], ...] = ()
    """Fitted copies of other estimators, each with the columns that it takes."""
    score: Score | None = None
    step: Step | None = None

    def joined(self, other: "Fitted") -> "Fitted":
        fits = tuple(dict.fromkeys(self.fits + other.fits))[:4]
        return (self if self.step else other)._replace(learnings=self.learnings | other.learnings, fits=fits)


class Estimator(Value):
    def __init__(self, entry: Entry, settings: Dict, made_at: Step | None) -> None:
        self.entry = entry
        self.settings = settings
        self.made_at = made_at
        self.name = ""
        self.cell = HeapCell(Fitted(), Fitted.joined)

    @property
    def fitted(self) -> Fitted:
        return self.cell.value

    @property
    def step(self) -> Step | None:
        return self.fitted.step or self.made_at

    @property
    def own_taints(self) -> Taints:
        """The searches that chose its parameters."""
        taints = self.settings.taints
        return frozenset(
            taint for taint in taints if isinstance(taint, Learning) and taint.kind is LearningKind.SEARCH
        )

    @property
    def importances(self) -> Taints:
        """What a fitted model says of its columns, which it learnt with the labels."""
        kind = LearningKind.TRANSFORM if self.entry.task is Task.UNSUPERVISED else LearningKind.SELECTION
        return frozenset(Learning(kind, fit.step, fit.features) for fit in self.fitted.fits)

    @property
    def learnings(self) -> Taints:
        """What it applies. A selector may be given a model that is already fitted."""
        model = self.setting("estimator") if self.setting("prefit") else None
        return model.importances if isinstance(model, Estimator) else self.fitted.learnings

    def chosen_by(self, searches: Taints) -> None:
        """Take on the parameters that these searches found."""
        if not searches <= self.own_taints:
            self.settings.cell.value = {**self.settings.entries, searches: (NONE, Unknown(searches))}

    def parts_within(self) -> Iterator["Estimator"]:
        """The estimators among its settings, and among theirs."""
        waiting, seen = [self], {self}
        while waiting:
            for part in waiting.pop().settings.walk():
                if isinstance(part, Estimator) and part not in seen:
                    seen.add(part)
                    waiting.append(part)
                    yield part

    def name_as(self, name: str) -> None:
        self.name = name

    @property
    def learns(self) -> Learns:
        wanted = self.entry.stateless_when.items()
        is_off = wanted and all(constant_of(self.setting(name)) == value for name, value in wanted)
        return Learns.NOTHING if is_off or self.setting(self.entry.given_by) else self.entry.learns

    def setting(self, *names: str) -> Value | None:
        entries = self.settings.entries
        return next(
            (entries[name][1].resolved for name in names if name in entries and entries[name][1] is not NONE),
            None,
        )

    @property
    def members(self) -> list[Value]:
        """The steps of a pipeline or union, as they were given."""
        listed = self.setting(*self.entry.parameters[:1])
        if listed:
            return list(listed.items.values) if isinstance(listed, Seq) else [listed]
        return [value for key, (_, value) in self.settings.entries.items() if isinstance(key, int)]


def settings_of(call: Call) -> Dict:
    names = [*call.entry.parameters, *range(len(call.arguments))]
    given = [*zip(names, call.arguments, strict=False), *call.keywords.items()]
    return Dict.of(dict(given))


def estimator(call: Call) -> Estimator:
    return Estimator(call.entry, settings_of(call), call.machine.step())


def cloned(value: Value, within: Iterable[Value] = (), *, keeps_fit: bool = False) -> Value:
    """An unfitted copy, as cross-validation makes one, or else a deep copy."""
    value = value.resolved
    if value in within:
        return value
    part = partial(cloned, within=(*within, value), keeps_fit=keeps_fit)
    if isinstance(value, Estimator):
        settings = {name: (key, part(given)) for name, (key, given) in value.settings.entries.items()}
        copy = Estimator(value.entry, Dict(settings), value.made_at)
        copy.name = value.name
        copy.cell.value = value.fitted if keeps_fit else Fitted()
        return copy
    if isinstance(value, Seq):
        return Seq(Items(tuple(map(part, value.items.values)), *value.items[1:]), is_tuple=value.is_tuple)
    if isinstance(value, OneOf):
        return OneOf(list(map(part, value.options)))
    return value.copy() if isinstance(value, Instance) else value


@handler
def clone(call: Call) -> Value:
    return cloned(call.first)
