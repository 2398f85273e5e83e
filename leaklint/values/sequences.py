"""Lists, tuples, sets and generators."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from leaklint.flow import limits
from leaklint.flow.choices import take_first
from leaklint.flow.copies import Alteration, Multiplied, alterations_in
from leaklint.flow.events import selection_in
from leaklint.flow.frames import Frame
from leaklint.flow.linear import LinearExpr, cursor_in
from leaklint.flow.relations import share_origin
from leaklint.flow.rows import Rows, are_real, join_rows, length, union
from leaklint.flow.steps import Loop, PathCondition, earliest
from leaklint.flow.taints import NO_TAINTS, Taints, is_prediction, of_kind
from leaklint.values.base import BUILTIN_TYPES, Const, Items, Keywords, Slice, Value
from leaklint.values.heap import Guards, HeapCell
from leaklint.values.hooks import LibraryObject
from leaklint.values.joining import join, join_all
from leaklint.values.numbers import Count, amount_of, mark_windows, note_pick, note_starts, note_windows
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown, tainted_item
from leaklint.vocabulary import described_by

if TYPE_CHECKING:
    from leaklint.values.machine import Machine

_COLLECTIONS = ("builtins.list", "builtins.set", "builtins.tuple")


def bounded(items: Items) -> Items:
    """The same items, with the oldest joined into one if there are too many."""
    if len(items.values) <= limits.ITEMS:
        return items
    cut = len(items.values) - limits.ITEMS // 2
    values = (join_all(dict.fromkeys(items.values[:cut])), *items.values[cut:])
    return items._replace(values=values, is_exact=False, sure=items.certain)


def join_items(first: Items, second: Items, guards: Guards) -> Items:
    taints, shuffled = first.taints | second.taints, earliest(first.shuffled, second.shuffled)
    is_as_long = len(first.values) == len(second.values)
    if is_as_long and first.is_exact and second.is_exact:
        pairs = zip(first.values, second.values, strict=True)
        return Items(tuple(join(a, b, guards) for a, b in pairs), True, taints, shuffled=shuffled)
    values = tuple(dict.fromkeys(first.values + second.values))
    if first.over and second.over and first.over != second.over and is_as_long and len(values) == 2:
        values = (join(values[0], values[1], guards),)  # the current row of one table or of the other
    is_partial = first.is_partial or second.is_partial or not is_as_long
    over = join_rows(first.over, second.over) if first.over and second.over else first.over or second.over
    sure, windows = first.certain & second.certain, earliest(first.windows, second.windows)
    under = _always_under(first, second)
    listed = None if first.listed is None or second.listed is None else union(first.listed, second.listed)
    return bounded(Items(values, False, taints, over, is_partial, shuffled, sure, windows, under, listed))


def _listed_after(machine: Machine, items: Items, added: Items, loops: Sequence[Loop]) -> Rows | None:
    """A second item for the same file, such as an augmented copy, ends the match of items and files."""
    repeating = [loop for loop in loops if not loop.unrolled]
    is_filtered = items.is_partial and added.listed == ()  # as in a comprehension with a condition
    more = repeating[-1].listed if repeating and (added.is_exact or is_filtered) else added.listed
    around = more or next((loop.listed for loop in reversed(repeating) if loop.listed), None)
    if items.listed is None or not around:
        return None
    is_one_each = len(added.values) == 1 or not added.is_exact
    # A loop makes one pass for each of the things that its items may be.
    is_another_pass = bool(repeating) and len(items.values) < len(repeating[-1].items)
    rows = union(items.listed, around)
    is_matched = more and is_one_each and (is_another_pass or set(items.listed).isdisjoint(more))
    return rows if is_matched else machine.regrouped(rows)


def is_of_pass(value: Value, loop: Loop) -> bool:
    """Whether a loop's current pass was handed this value, or made it."""
    value = value.resolved
    born = (
        value.cell.born if isinstance(value, Table | Seq) else value.born if isinstance(value, Unknown) else 0
    )
    return born > loop.began or any(value in item.walk() for item in loop.items if isinstance(item, Value))


def _multiplied(machine: Machine, loops: Sequence[Loop]) -> Taints:
    """A loop over a batch's own rows, or over windows, is followed and so is left out."""
    for outer, inner in pairwise(loops):
        is_followed = inner.unrolled or inner.over or inner.listed or inner.windows
        if outer.over and not is_followed and all(isinstance(item, Unknown) for item in inner.items):
            return frozenset({Multiplied(machine.step(), outer.over)})
    return NO_TAINTS


def _repeated(machine: Machine, added: Items, loops: Sequence[Loop]) -> Taints:
    """The taint of a list that takes a loop's current row several times over, as it stands.

    A label or a key is also repeated for each piece of a sample, so only a row of features counts.
    """
    samples = next((loop for loop in loops if are_real(loop.over)), None)
    row = added.values[0].resolved if samples and len(added.values) == 1 else None
    if not (samples and isinstance(row, Table) and row.frame.is_one_row and row.frame.columns.only is None):
        return NO_TAINTS
    is_multiplied = loops[-1] is samples and not (added.is_exact or added.is_partial or added.over)
    is_added_again = loops[-1].only_repeats and loops[-2:-1] == (samples,)
    if (
        (is_multiplied or is_added_again)
        and share_origin(samples.over, row.frame.rows)
        and not row.frame.timeline
    ):
        return frozenset({Alteration(machine.step(), samples, is_a_copy=True)})
    return NO_TAINTS


def _note_copies(items: Items, added: Items, loops: Sequence[Loop]) -> None:
    """Mark the alterations by which a list gets several versions of a loop's current sample.

    Either two items of one pass were prepared in different ways, or an inner loop alters it again and again.
    """
    for at, loop in enumerate(loops):
        if not loop.alters:
            continue
        versions = [item.taints for item in items.values if is_of_pass(item, loop)]
        are_unlike = len(set(map(alterations_in, versions))) > 1
        is_added_again = at + 1 < len(loops) or len(added.values) > 1 or not added.is_exact
        for alteration in of_kind(NO_TAINTS.union(*versions), Alteration):
            if alteration.samples is loop:
                is_made_again = alteration.is_drawn_anew or alteration.step.context.loops[-1] is not loop
                alteration.is_a_copy |= are_unlike or (is_made_again and is_added_again)


def _always_under(first: Items, second: Items) -> frozenset[PathCondition]:
    return first.under & second.under if first.values and second.values else first.under | second.under


class Seq(LibraryObject):
    """A list, tuple, set or generator. One with an item for each row of a table stands for that table."""

    __slots__ = ("cell", "is_tuple", "loops", "name")
    entry = described_by("list")
    is_collection = True
    options = ()

    def __init__(self, items: Items, *, is_tuple: bool = False, loops: int = 0) -> None:
        self.cell = HeapCell(items, join_items)
        self.is_tuple = is_tuple
        self.name = ""
        self.loops = loops
        """How many loops enclosed its making. An append from deeper inside happens many times."""

    @staticmethod
    def of(*values: Value) -> Seq:
        return Seq(Items(values), is_tuple=True)

    @staticmethod
    def many(*values: Value, taints: Taints = NO_TAINTS) -> Seq:
        return Seq(Items(values, False, taints))

    def holding(self, items: Items) -> Seq:
        """Another sequence of this kind."""
        return Seq(items, is_tuple=self.is_tuple, loops=self.loops)

    @property
    def items(self) -> Items:
        return self.cell.value

    @property
    def parts(self) -> Sequence[Value]:
        return self.cell.value.values

    @property
    def identity(self) -> Hashable:
        items = self.cell.value
        if not items.is_exact:
            return self
        return tuple(item.value if isinstance(item, Const) else item for item in items.values)

    @property
    def own_taints(self) -> Taints:
        return self.cell.value.taints

    def tainted(self, taints: Taints) -> Value:
        items = self.items
        return self if taints <= items.taints else self.holding(items._replace(taints=items.taints | taints))

    @property
    def has_many_rows(self) -> bool:
        return bool(self.items.over)

    @property
    def is_row_list(self) -> bool:
        if self.items.is_exact:
            return False
        if self.parts and all(map(_holds_lists_of_rows, self.parts)):
            return False
        is_row = (isinstance(part, Table) and part.frame.is_one_row for part in self.walk())
        return bool(self.items.over) or any(is_row)

    @property
    def join_key(self) -> Hashable:
        return Seq, len(self.parts) if self.is_tuple and self.items.is_exact else None

    def merged(self, other: Value, guards: Guards) -> Value:
        assert isinstance(other, Seq)
        items = join_items(self.items, other.items, guards)
        return Seq(items, is_tuple=self.is_tuple and other.is_tuple, loops=min(self.loops, other.loops))

    @property
    def truth(self) -> bool | None:
        """A list that seems empty may have been filled out of sight."""
        return True if self.items.is_exact and self.items.values else None

    def is_instance(self, kind: Value) -> bool | None:
        """A set of known items passes for a list."""
        if kind.identity == "builtins.list" and self.items.is_exact and not self.is_tuple:
            return True
        return False if kind.identity in BUILTIN_TYPES and kind.identity not in _COLLECTIONS else None

    def extend(self, machine: Machine, added: Items) -> None:
        items, loops = self.items, machine.context.loops[self.loops :]
        is_exact = items.is_exact and added.is_exact and all(loop.unrolled for loop in loops)
        more = next((loop.over for loop in loops if loop.over), added.over)
        over = items.over if not more or share_origin(items.over, more) else union(items.over, more)
        values = (*items.values, *(storable(value, self) for value in added.values))
        # A condition that only keeps or drops a row does not shape its values.
        are_codes = all(isinstance(value, Const) for value in added.values)
        control = machine.control_taints if are_codes else selection_in(machine.control_taints)
        sure = frozenset() if is_exact else items.certain | added.certain
        taints = items.taints | added.taints | control
        grown = items._replace(values=values, is_exact=is_exact, taints=taints, over=over, sure=sure)
        if not is_exact:
            note_starts(machine, added.values)
            _note_copies(grown, added, loops)
            windows = items.windows or next((loop.windows for loop in loops if loop.windows), added.windows)
            within = machine.context.conditions[loops[0].outer_conditions :] if loops else ()
            under = frozenset(within).union(*[loop.under for loop in loops if loop.listed][-1:])
            under = _always_under(items, added._replace(under=under))
            listed = _listed_after(machine, items, added, loops)
            taints |= _multiplied(machine, loops) | _repeated(machine, added, loops)
            grown = grown._replace(windows=windows, under=under, listed=listed, taints=taints)
        machine.heap.set(self.cell, bounded(grown))

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        own = machine.call_builtin(f"builtins.list.{name}", [self, *arguments], keywords)
        return own or super().call_method(machine, name, arguments, keywords)

    def get_item(self, machine: Machine, key: Value) -> Value:
        items, position = self.items, key.identity
        note_windows(machine, key)
        if items.listed:
            self._note_reading(machine, key)
        if self.is_row_list and (frame := self.as_table(machine).frame).rows:
            return Table(frame._replace(is_array=True)).get_item(machine, key)
        is_an_end = position in (0, -1) or (isinstance(key, Slice) and _takes_a_few(key))
        best = take_first(machine, items.taints) if is_an_end else NO_TAINTS
        taints = items.taints | key.taints | best
        if isinstance(key, Slice):
            are_frames = any(isinstance(item, Table) and not item.frame.is_array for item in items.values)
            is_table = items.listed and not are_frames
            return self._share_of_listing(machine, key) if is_table else self._sliced(key)
        if (place := items.place_of(position)) is not None:
            return tainted_item(items.values[place], taints)
        is_mask = isinstance(key, Table | Seq) or (isinstance(key, Unknown) and key.condition)
        if is_mask and not any(item.step for item in items.values):
            return Seq.many(*items.values, taints=taints)
        item = join_all(items.values)
        note_pick(machine, key, item)
        if isinstance(item, Unknown) and isinstance(key, Const) and not item.reveal:
            return Unknown(item.taints | taints, item.step, gap=item.gap, text=item.text)  # each its own
        if isinstance(item, Table) and item.frame.holds_data and not items.is_exact:  # with its own rows
            return Table(
                item.frame._replace(rows=machine.opaque_subset(item.frame.rows, key=("item", position)))
            )
        return tainted_item(item, taints)

    def _note_reading(self, machine: Machine, key: Value) -> None:
        """A loop that counts this list's items and reads them goes over them. Any other may stray."""
        cursor = cursor_in(amount_of(key))
        is_counted = cursor is not None and Count(self) in cursor.stop.symbols()
        for loop in (loop for loop in machine.context.loops if loop.listed == self.items.listed):
            loop.under = self.items.under if is_counted else loop.under & self.items.under

    def _share_of_listing(self, machine: Machine, key: Slice) -> Value:
        """Its bounds are put in terms of the listing, so that they compare with those of another reading."""
        table, count = self.as_table(machine), Count(self)

        def restated(bound: Value) -> Value:
            if not (isinstance(bound, Unknown) and bound.amount and count in bound.amount.symbols()):
                return bound
            return Unknown(amount=bound.amount.substituted(count, length(table.frame.rows)))

        return table.get_item(machine, Slice(restated(key.start), restated(key.stop), key.stride))

    def _sliced(self, key: Slice) -> Seq:
        items = self.items
        bounds: list[Any] = [bound.identity for bound in (key.start, key.stop, key.stride)]
        if items.is_exact and all(isinstance(bound, int | None) for bound in bounds) and bounds[2] != 0:
            return Seq(items._replace(values=items.values[slice(*bounds)]), is_tuple=self.is_tuple)
        return Seq(items.some())

    def set_item(self, machine: Machine, key: Value, value: Value) -> None:
        if (place := self.items.place_of(key.identity)) is None:
            self.extend(machine, Items((value,), False))
            return
        values = list(self.items.values)
        values[place] = storable(value, self)
        machine.heap.set(self.cell, self.items._replace(values=tuple(values)))

    def delete_item(self, machine: Machine, key: Value) -> None:
        machine.heap.set(self.cell, self.items.some())

    def iterate(self, machine: Machine) -> Items:
        return self.cell.value

    def unpack(self, machine: Machine, names: Sequence[str], starred: int | None) -> Sequence[Value]:
        values, count = self.items.values, len(names)
        if values and not self.items.is_exact and not self.items.over:
            item = join_all(values)
            if isinstance(item, Unknown) and item.is_stored:  # each from a file of its own
                return item.unpack(machine, names, starred)
            return [item] * count
        if self.items.is_exact and starred is not None and len(values) >= count - 1:
            after = len(values) - (count - starred - 1)
            return [*values[:starred], Seq(Items(values[starred:after])), *values[after:]]
        if self.items.is_exact and len(values) == count:
            return values
        return [machine.unknown([self]) for _ in names]

    def length(self, machine: Machine) -> Value:
        if self.items.is_exact:
            return Const(len(self.items.values))
        frame = self.known_frame(machine)
        if frame and frame.rows and not frame.is_one_row:
            return Table(frame).length(machine)
        return Unknown(amount=LinearExpr.of(Count(self)))

    def known_frame(self, machine: Machine) -> Frame | None:
        items = self.items
        is_table = (
            items.over
            or items.shuffled
            or items.windows
            or any(isinstance(part, Table) for part in self.walk())
        )
        return self.as_table(machine).frame if is_table else None


class Latest(Seq):
    """A `deque` with a `maxlen`. If a loop adds each row to it, it is a window that slides along them."""

    __slots__ = ()

    def extend(self, machine: Machine, added: Items) -> None:
        loops = machine.context.loops
        is_a_row = any(isinstance(part, Table) and part.frame.is_one_row for part in Seq(added).walk())
        if is_a_row and len(loops) > self.loops and loops[-1].over and not is_prediction(Seq(added).taints):
            mark_windows(machine, len(loops))
        super().extend(machine, added)


def _takes_a_few(key: Slice) -> bool:
    """As `[:3]` and `[-3:]` do."""
    start, stop = key.start.identity, key.stop.identity
    return (isinstance(start, int) and start < 0) or (isinstance(stop, int) and stop > 0 and not start)


def _holds_lists_of_rows(item: Value) -> bool:
    """Whether it is like a fold's `(train.tolist(), test.tolist())`, and so no row itself."""
    is_tuple = isinstance(item, Seq) and item.is_tuple and bool(item.parts)
    return is_tuple and all(isinstance(part, Seq) and part.items.over for part in item.parts)


def storable(value: Value, container: Value) -> Value:
    """No container holds itself, so whatever looks inside one comes to an end."""
    is_nested = isinstance(value, LibraryObject) and value.parts and container in value.walk()
    return Unknown(value.taints) if is_nested or value is container else value
