"""Splitting, sampling and shuffling rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import pairwise

from leaklint.flow.columns import Column, Columns, Field
from leaklint.flow.events import IgnoredGroups, Learning, LearningKind
from leaklint.flow.frames import Frame
from leaklint.flow.linear import ONE, ZERO
from leaklint.flow.rows import (
    Cut,
    Length,
    Origin,
    Part,
    Split,
    SplitKind,
    are_real,
    counted_by,
    identity_of,
    length,
    narrow,
    share_rows,
)
from leaklint.libraries.frames.altering import altered
from leaklint.libraries.frames.coercion import with_rows
from leaklint.libraries.frames.columns import name_of
from leaklint.libraries.frames.rowwise import recast
from leaklint.libraries.learning.seeds import is_unread_seed, seed_of, shuffling
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Const, Items, Slice, Value, constant_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.machine import Machine
from leaklint.values.numbers import Range, amount_of
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, as_table, change, frame_of, known_frame, new_table
from leaklint.values.unknown import Unknown, derived_unknown
from leaklint.values.unknown_calls import gap_of_call
from leaklint.vocabulary import Kind, Scheme


def aligned_frames(machine: Machine, values: list[Value]) -> list[Frame]:
    """The frames of tables that are passed together, and so share their rows and their place in time."""
    frames = [_as_data(machine, value) for value in values or [Unknown()]]
    for frame in frames[1:]:
        share_rows(frames[0].rows, frame.rows)
    timeline = next(filter(None, (frame.timeline for frame in frames)), None)
    return [frame.as_data._replace(timeline=timeline, groups=None) for frame in frames]


def _as_data(machine: Machine, value: Value) -> Frame:
    """A table that was filled cell by cell has rows of its own, once it is fitted on or split."""
    table = as_table(machine, value)
    if not table.frame.rows and not table.frame.is_summary:
        machine.heap.set(table.cell, with_rows(machine, table.frame, table))
    return table.frame


def side_of(frame: Frame, cut: Cut) -> Frame:
    return frame.unmasked.all_rows._replace(rows=narrow(frame.rows, cut), name="")


def _given(value: Value | None) -> Hashable:
    return value.identity if value else None


@handler
def holdout(call: Call) -> Value:
    machine = call.machine
    frames = aligned_frames(machine, list(call.arguments) or [call.first])
    shuffles = call.constant("shuffle", call.entry.shuffles)
    is_stratified = call.get("stratify") is not None
    random_state = call.get("random_state", "seed")
    seed = seed_of(machine, random_state)
    sizes = (_given(call.get("test_size")), _given(call.get("train_size")))
    split = Split(
        SplitKind.HOLDOUT,
        machine.step(),
        is_random=shuffles is True or frames[0].shuffled is not None,
        respects_time=None if shuffles is ... else False,
        is_stratified=is_stratified,
        seed=None if seed is None and shuffles else (seed, is_stratified),
        has_unread_seed=is_unread_seed(machine, random_state),
    )
    split.key = split.seed and (identity_of(frames[0].rows), split.seed, sizes, shuffles)
    return Seq.of(
        *(
            new_table(machine, side_of(frame, cut))
            for frame in frames
            for cut in (split.training, split.held_out)
        )
    )


@handler
def split_by_name(call: Call) -> Value:
    """Hugging Face's `train_test_split` method."""
    training, test = holdout(call._replace(arguments=call.arguments[:1])).parts
    return Dict.of({"train": training, "test": test})


@handler
def split_at_random(call: Call) -> Value:
    """As many random parts as there are shares. The first is for training."""
    machine, shares = call.machine, call.get("shares", "lengths", "weights")
    frame = call.frame
    count = len(shares.items.values) if isinstance(shares, Seq) and shares.items.is_exact else 2
    count += shares is not None and call.is_set("with_the_rest")
    split = Split(
        SplitKind.HOLDOUT, machine.step(), is_random=True, seed=_given(call.get("seed", "generator"))
    )
    return Seq.of(*(new_table(machine, side_of(frame, Cut(split, piece))) for piece in range(count)))


class Folds(Value):
    """Any number of pieces of a table. A loop holds out one, and a collection of them is the others."""

    is_lazy = True

    def __init__(self, frame: Frame, split: Split, piece: Callable[[Frame], Table] = Table) -> None:
        self.frame = frame
        self.split = split
        self.piece = piece
        self.one = piece(side_of(frame, split.held_out))
        self.others = piece(side_of(frame, split.training))

    def get_item(self, machine: Machine, key: Value) -> Value:
        if isinstance(key, Const) and not machine.context.loops:
            return self.piece(side_of(self.frame, Cut(self.split, key.value)))
        return Seq.many(self.others) if isinstance(key, Slice) else self.one

    def iterate(self, machine: Machine) -> Items:
        return Items((self.one,), False)

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        split = replace(self.split, kind=SplitKind.HOLDOUT, respects_time=not self.split.is_random)
        return [self.piece(side_of(self.frame, Cut(split, at))) for at in range(len(names))]


@handler
def cut_into_pieces(call: Call) -> Value:
    machine, at = call.machine, call.given("indices_or_sections")
    table = new_table(machine, call.frame)
    if call.along_columns:
        return Seq.many(Table(table.frame._replace(columns=table.frame.columns.uncertain())))
    if isinstance(at, Seq) and at.items.is_exact:
        bounds = [NONE, *at.items.values, NONE]
        return Seq.of(*(machine.item(table, Slice(start, stop)) for start, stop in pairwise(bounds)))
    is_random = table.frame.shuffled is not None
    return Folds(
        table.frame, Split(SplitKind.FOLDS, machine.step(), is_random=is_random, respects_time=not is_random)
    )


def folds_of(
    machine: Machine, cv: Value | None, frame: Frame, groups: Value | None, *, stratifies: bool
) -> Split:
    """The split that a `cv` argument makes of a table."""
    split = Split(SplitKind.FOLDS, machine.step(), is_random=frame.shuffled is not None)
    if cv is None or isinstance(cv, Const):
        split.is_stratified = stratifies
        split.key = (frame.rows, constant_of(cv), stratifies)
    elif isinstance(cv, Estimator) and cv.entry.kind is Kind.SPLITTER:
        _configure(split, cv, frame)
    else:
        split.respects_time = split.respects_groups = split.is_stratified = None
        machine.lose_track(gap_of_call(machine, cv))
    is_optional = isinstance(groups, Unknown) and groups.gap and groups.gap.is_optional
    if groups and groups.resolved is not NONE and not is_optional and split.respects_groups is False:
        machine.flow.ignored_groups.append(IgnoredGroups(machine.step(), split))
    elif groups and (labels := known_frame(machine, groups)):
        split.column = name_of(labels)
    return split


def _configure(split: Split, splitter: Estimator, frame: Frame) -> None:
    entry = splitter.entry
    shuffles = constant_of(splitter.setting("shuffle"), entry.shuffles)
    split.splitter = splitter.step
    split.is_random |= shuffles is True
    split.respects_time = entry.scheme is not Scheme.FOLDS or (None if shuffles is ... else False)
    split.respects_groups = entry.scheme in (Scheme.GROUPS, Scheme.GIVEN)
    split.is_stratified = entry.stratifies
    if entry.shuffles and constant_of(splitter.setting("n_splits")) == 1:
        split.kind = SplitKind.HOLDOUT
    seed = _given(splitter.setting("random_state"))
    if seed is not None or not shuffles:
        split.seed = (seed, entry.stratifies)
        split.key = (frame.rows, entry.names, tuple(each.identity for each in splitter.settings.parts))


def fold_positions(machine: Machine, splitter: Value, data: list[Value], groups: Value | None) -> Seq:
    """What `splitter.split(X, y)` yields."""
    frames = aligned_frames(machine, data)
    is_stratified = isinstance(splitter, Estimator) and splitter.entry.stratifies
    if is_stratified and groups and any(groups.resolved is labels.resolved for labels in data[1:]):
        groups = None  # no class can be both spread over the folds and kept in one
    split = folds_of(machine, splitter, frames[0], groups, stratifies=False)
    positions = frames[0].positions._replace(renumbered=split.step)
    return Seq.many(
        Seq.of(*(new_table(machine, side_of(positions, cut)) for cut in (split.training, split.held_out)))
    )


def oversampled(machine: Machine, frames: list[Frame], *, is_fitted: bool = False) -> list[Frame]:
    copies = frozenset({Learning(LearningKind.RESAMPLING, machine.step(), frames[0], is_fitted=is_fitted)})
    return [frame.with_values(frame.columns.tainted(copies)) for frame in frames]


def _sampled(call: Call, frames: list[Frame], *, replaces: bool, is_everything: bool) -> Value:
    machine = call.machine
    if is_everything and not replaces:
        step = shuffling(call, frames[0].shuffled)
        frames = [frame._replace(shuffled=step) for frame in frames]
    else:
        seed = seed_of(machine, call.get("random_state", "seed"))
        split = Split(SplitKind.SAMPLE, machine.step(), is_random=True, seed=seed)
        if seed is not None and not replaces:  # the same draw again
            split.key = frames[0].rows, frames[0].thinned, seed, _given(call.get("n", "frac", "n_samples"))
        drawn = [side_of(frame, Cut(split, 0)) for frame in frames]
        frames = (
            oversampled(machine, [drawn[0]._replace(name=frames[0].name), *drawn[1:]]) if replaces else drawn
        )
    tables = [new_table(machine, frame._replace(groups=None)) for frame in frames]
    return tables[0] if len(tables) == 1 else Seq.of(*tables)


def _population(call: Call) -> Frame | None:
    """The rows to draw from: those of a table, or positions up to a number."""
    data = call.first
    if isinstance(data, Const) or (isinstance(data, Unknown) and data.amount):
        data = Range(ZERO, amount_of(data))
    return (
        frame_of(call.machine, data) if isinstance(data, Range | Unknown) else known_frame(call.machine, data)
    )


@handler
def sample(call: Call) -> Value:
    frame = _population(call)
    if frame is None or not frame.rows:
        return call.first
    if call.along_columns:
        return call.returning(frame._replace(columns=frame.columns.uncertain()))
    size = call.get("n", "size", "k")
    counted = counted_by(amount_of(size)) if size else ()
    is_everything = call.constant("frac") == 1 or set(counted) == set(frame.rows)
    # Spark takes the flag first.
    replaces = any(call.constant(name) is True for name in ("n", "replace"))
    replaces |= call.entry.copies_rows and not call.get("replace")
    return _sampled(call, [frame], replaces=replaces, is_everything=is_everything)


@handler
def choice(call: Call) -> Value:
    """One value, unless a number of them is asked for."""
    return sample(call) if call.get("size", "k") else Unknown()


@handler
def resample(call: Call) -> Value:
    frames = aligned_frames(call.machine, list(call.arguments))
    replaces = call.constant("replace", True) is True
    return _sampled(call, frames, replaces=replaces, is_everything=not call.get("n_samples"))


@handler
def shuffled(call: Call) -> Value:
    return _sampled(
        call, aligned_frames(call.machine, list(call.arguments)), replaces=False, is_everything=True
    )


@handler
def permutation(call: Call) -> Value:
    frame = _population(call)
    return _sampled(call, [frame], replaces=False, is_everything=True) if frame else call.first


@handler
def shuffle_in_place(call: Call) -> Value:
    machine, data = call.machine, call.first
    if isinstance(data, Seq):
        machine.heap.set(data.cell, data.items._replace(shuffled=shuffling(call, data.items.shuffled)))
    else:
        table = as_table(machine, data)
        change(machine, table, table.frame.unmasked._replace(shuffled=shuffling(call, table.frame.shuffled)))
    return NONE


@handler
def noise(call: Call) -> Value:
    """Random numbers: one for each row of a table, to draw a mask with, or else a data set."""
    size = call.get("size") or call.first
    size = size.items.values[0] if isinstance(size, Seq) and size.items.values else size
    if rows := counted_by(amount_of(size)):
        return new_table(
            call.machine,
            Frame(
                rows,
                Columns.single(Column(field=Field.fresh())),
                shuffled=call.machine.step(),
                is_array=True,
            ),
        )
    # Gaussian noise that is drawn in a loop over samples is taken to be added to the current one.
    loops = (loop for loop in reversed(call.machine.context.loops) if loop.listed or are_real(loop.over))
    samples = next(loops, None) if call.name.endswith(("normal", "randn")) else None
    return altered(call.machine, samples, _as_drawn(call.machine, generated(call)))


@handler
def random_start(call: Call) -> Value:
    """`randint(0, len(series) - width)`, again and again, draws where windows of one series start."""
    machine, bound = call.machine, amount_of(call.get("second", "high") or call.first)
    rows = () if call.get("size") else counted_by(bound)
    is_short = bound.minus(length(rows)).plus(ONE).is_negative
    is_one_series = rows and all(part.origin.root.loops < len(machine.context.loops) for part in rows)
    if is_one_series and is_short:
        return new_table(machine, Frame(rows, Columns({})).positions.one_row)
    return noise(call) if call.name.startswith("numpy") else random_number(call)


@handler
def random_number(call: Call) -> Value:
    return _as_drawn(call.machine, call.machine.unknown(call.values))


def _as_drawn(machine: Machine, number: Value) -> Value:
    if machine.context.loops:
        machine.flow.draws[number] = machine.step()
    return number


@handler
def generated(call: Call) -> Value:
    """Numbers that the program makes up. They are a data set of their own, should they be used as one."""
    machine, value = call.machine, derived_unknown(call.machine, call.values)
    if not (value.gap or value.has_many_rows):
        origin = Origin("", False, machine.site(), loops=len(machine.context.loops))
        origin.is_noise = call.entry.handler == noise.__name__
        value.reveal = lambda: Table(Frame((Part(origin),), Columns.open(origin), is_array=True))
    return value


@handler
def sample_everything(call: Call) -> Value:
    return _sampled(call, [call.frame], replaces=False, is_everything=True)


@handler
def tile(call: Call) -> Value:
    """`np.tile(X, (3, 1))` repeats the rows. A plain number repeats those of a single column."""
    counts, frame = call.given("reps"), call.frame
    down = counts.parts[0].identity != 1 if len(counts.parts) > 1 else bool(frame.columns.only)
    given = {"repeats": (counts.parts or [counts])[0], "axis": Const(0 if down else 1)}
    return repeat(call._replace(keywords=given))


@handler
def repeat(call: Call) -> Value:
    machine, frame = call.machine, known_frame(call.machine, call.first)
    is_padding = frame and length(frame.rows) == ONE  # as in `np.repeat(rows[-1:], short, axis=0)`
    is_spread = amount_of(call.given("repeats")).only(Length).terms  # once for each row of another table
    if (
        frame
        and Table(frame).has_many_rows
        and not (is_padding or is_spread)
        and (frame.is_positions or call.constant("axis") == 0)
    ):
        return new_table(machine, oversampled(machine, [frame])[0])
    return recast(call)
