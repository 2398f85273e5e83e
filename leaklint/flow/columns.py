"""Lineage, column by column: a leaky column matters only if it reaches the features."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from leaklint.flow.names import prefix_of_an_answer
from leaklint.flow.records import Record
from leaklint.flow.rows import Origin, Rows
from leaklint.flow.taints import NO_TAINTS, Taints, surviving_doubt

UNNAMED = object()
"""Stands for the name of any column whose name is not known."""

ENCODED = object()
"""As the name of a source: every other column of that table, perhaps one-hot encoded under longer names."""


class Field(NamedTuple):
    """The identity of a column's values, which survives renaming, casting and rescaling."""

    table: object
    name: Hashable

    @staticmethod
    def fresh() -> "Field":
        return Field(object(), None)

    @property
    def key(self) -> Hashable:
        """Columns of one name are taken to mean the same in every table."""
        return self if self.name is None else self.name


class Blend:
    """The `table` of a field that is computed from several others, row by row, and from nothing else."""


class FileNames:
    """The `table` of the one field of a folder's listing. That is a list, so `+` and `*` make it longer."""


class OneHot:
    """The `table` of a source whose every category has a column. With no name, any that holds text."""


class NameTest(NamedTuple):
    """A test of a column's name, such as `"_change" in name` or `not name.startswith("id")`."""

    pattern: str
    """A regular expression to search for."""
    is_found: bool = True

    def passes(self, name: Hashable) -> bool:
        return isinstance(name, str) and bool(re.search(self.pattern, name)) == self.is_found


class AllBut(NamedTuple):
    """Among a list's names: all those of a table that are not known, but for some."""

    table: object
    excluded: frozenset[Hashable] = frozenset()
    only_numbers: bool = False
    only_named: tuple[NameTest, ...] = ()

    def takes_in(self, name: str) -> bool:
        is_wanted = name not in self.excluded and all(test.passes(name) for test in self.only_named)
        return is_wanted and not self.only_numbers


class Span(NamedTuple):
    """A range of column positions in a table whose names are not known."""

    layout: object
    start: Hashable = 0
    stop: Hashable = None

    def covers(self, position: int) -> bool:
        if not isinstance(self.start, int) or not isinstance(self.stop, int | None):
            return False
        if position < 0:
            return self.stop is None or position < self.stop < 0
        return 0 <= self.start <= position and (self.stop is None or position < self.stop)


class Column(Record, frozen=True):
    taints: Taints = NO_TAINTS
    field: Field | None = None
    sources: frozenset[Field] = frozenset()
    """The other fields that it is computed from, row by row."""
    is_certain: bool = True
    """False if a selection that could not be followed may have left it out."""
    is_date: bool = False
    constants: tuple[tuple[Hashable, Rows], ...] = ()
    """For a flag column, the rows that hold each value."""
    is_from_dates: bool = False
    """It is computed from dates and nothing else."""
    is_number: bool = False
    """It came of arithmetic."""
    if_numeric: bool = False
    """It is not certain, but only because the columns were chosen for holding numbers."""
    if_named: tuple[NameTest, ...] = ()
    """For an open rest that is not certain, the tests of a name by which its columns were chosen."""
    left_by: object = None
    """The drop of unknown names that left it. Whatever is read from what a drop left was not dropped."""

    @property
    def is_calendar(self) -> bool:
        """Whether it is known in advance, as a weekday or a holiday is."""
        return self.is_date or self.is_from_dates

    @property
    def fields(self) -> frozenset[Field]:
        return self.sources | {self.field} if self.field else self.sources

    @property
    def doubted(self) -> "Column":
        if not (self.is_certain or self.if_numeric or self.if_named or self.left_by):
            return self
        return self._replace(is_certain=False, if_numeric=False, if_named=(), left_by=None)

    @property
    def among_numbers(self) -> "Column":
        """What is known of it once only the columns of numbers are kept."""
        return (
            self._replace(is_certain=False, if_numeric=True)
            if self.is_certain and not self.is_number
            else self
        )

    def among_named(self, tests: tuple[NameTest, ...]) -> "Column":
        """What is known of an open rest once only the columns whose names pass these tests are kept."""
        is_known = self.is_certain or self.if_named
        return self.doubted._replace(if_named=self.if_named + tests) if is_known else self.doubted

    def is_certain_as(self, name: Hashable) -> bool:
        return self.is_certain or (bool(self.if_named) and all(test.passes(name) for test in self.if_named))

    def tainted(self, taints: Taints) -> "Column":
        return self if taints <= self.taints else self._replace(taints=self.taints | taints)


def blend(columns: Iterable[Column]) -> Column:
    """The column computed from these, row by row."""
    columns = list(columns)
    certain = [column for column in columns if column.is_certain]
    fields = {column.field for column in certain if column.field}
    sources = frozenset[Field]().union(*(column.fields for column in certain))
    field = next(iter(fields)) if len(fields) == 1 else Field(Blend(), None) if fields else None
    is_date = len(certain) == 1 and certain[0].is_date
    is_from_dates = bool(certain) and all(column.is_calendar for column in certain)
    return Column(_taints_of(columns), field, sources, is_date=is_date, is_from_dates=is_from_dates)


def _taints_of(columns: Collection[Column]) -> Taints:
    """Many columns share one set, so each set is looked at once."""
    certain = NO_TAINTS.union(*{column.taints for column in columns if column.is_certain})
    doubted = NO_TAINTS.union(*{column.taints for column in columns if not column.is_certain})
    return certain | surviving_doubt(doubted - certain) if doubted else certain


class Columns(Record, frozen=True):
    """Columns under a name, a symbol for a name, or an anonymous key; and an open rest."""

    named: Mapping[Hashable, Column]
    rest: Column | None = None
    """Stands for every other column. Its field's `table` is where they come from."""
    dropped: frozenset[Hashable] = frozenset()
    span: Span | None = None

    @staticmethod
    def open(table: object, taints: Taints = NO_TAINTS) -> "Columns":
        return Columns({}, Column(taints, Field(table, None)))

    @staticmethod
    def single(column: Column, name: Hashable = None) -> "Columns":
        return Columns({object() if name is None else name: column})

    @property
    def all(self) -> list[Column]:
        return [*self.named.values(), self.rest] if self.rest else list(self.named.values())

    @property
    def taints(self) -> Taints:
        taints = self.rest.taints if self.rest else NO_TAINTS
        return taints.union(*[column.taints for column in self.named.values()]) if self.named else taints

    @property
    def only(self) -> Column | None:
        """The column, if there is exactly one."""
        certain = [column for column in self.named.values() if column.is_certain]
        return certain[0] if len(certain) == 1 and not (self.rest and self.rest.is_certain) else None

    @property
    def choice(self) -> Hashable:
        """Which ones were picked. A model takes the same each time, so tables that differ hold other rows.

        They may be a bundle's items, or samples along the second axis, as in `x[:, :n]` and `x[:, n:]`.
        """
        names = frozenset(name for name in self.named if isinstance(name, str))
        return names, self.span and (self.span.start, self.span.stop)

    @property
    def blended(self) -> Column:
        if self.rest is None and len(self.named) == 1 and self.only:
            return self.only
        rest = [self.rest._replace(field=Field.fresh())] if self.rest and self.rest.is_certain else []
        return blend([*self.named.values(), *rest] if rest else self.all)

    def each(self, change: Callable[[Column], Column]) -> "Columns":
        named = {name: change(column) for name, column in self.named.items()}
        return Columns(named, self.rest and change(self.rest), self.dropped, self.span)

    def tainted(self, taints: Taints) -> "Columns":
        if taints and not self.named and not self.rest:
            return Columns.open(object(), taints)
        return self.each(lambda column: column.tainted(taints)) if taints else self

    def uncertain(self) -> "Columns":
        """Some of these columns, with no telling which."""
        return self.each(lambda column: column.doubted)._replace(span=None)

    def numbers(self) -> "Columns":
        return self.each(lambda column: column.among_numbers)._replace(span=None)

    def mixed(self) -> "Columns":
        """New columns, each of which may be made of any of these."""
        blended = self.blended
        return Columns({}, Column(blended.taints, Field.fresh(), blended.sources))

    def get(self, name: Hashable) -> Column:
        if column := self.named.get(name):
            return column if column.is_certain else column._replace(is_certain=True)
        if self.rest and self.rest.field:
            return Column(self.rest.taints, Field(self.rest.field.table, name), left_by=self.rest.left_by)
        return Column(_taints_of(self._anonymous.values() or self.all), Field(object(), name))

    @property
    def _anonymous(self) -> dict[Hashable, Column]:
        return {key: column for key, column in self.named.items() if not isinstance(key, str)}

    def select(self, names: Sequence[Hashable]) -> "Columns":
        """A name that is only a symbol may stand for any of the columns."""
        chosen = {name: self.get(name) for name in names if name is not UNNAMED}
        if any(not isinstance(name, str | int) and name not in self.named for name in chosen):
            others = self.uncertain()
        elif UNNAMED in names:
            others = self._replace(named=self._anonymous).uncertain()
        else:
            return Columns(chosen)
        return Columns({**others.named, **chosen}, others.rest, self.dropped)

    def drop(self, names: Sequence[Hashable]) -> "Columns":
        named = {name: column for name, column in self.named.items() if name not in names}
        left = Columns(named, self.rest, self.dropped.union(names))
        followed = all(name in self.named or (self.rest and isinstance(name, str)) for name in names)
        if followed:
            return left
        left = left.uncertain()
        return left._replace(rest=left.rest and left.rest._replace(left_by=object()))

    def assign(self, name: Hashable, column: Column) -> "Columns":
        return Columns({**self.named, name: column}, self.rest, self.dropped)

    def written_through(self, taints: Taints) -> "Columns":
        """After a write to columns that are not known, which adds lineage and replaces none."""
        return self.tainted(surviving_doubt(taints - self.taints))

    def tainted_where_unnamed(self, taints: Taints) -> "Columns":
        tainted = self.tainted(taints)
        return tainted._replace(named={**self.named, **tainted._anonymous})

    def beside(self, other: "Columns") -> "Columns":
        """Both tables' columns. Only one open rest can answer to names: the one with less lineage."""
        main, extra = self, other
        if other.rest and (not self.rest or len(other.rest.taints) < len(self.rest.taints)):
            main, extra = other, self
        named = dict(self.named)
        for name, column in other.named.items():
            named[object() if name in named else name] = column
        if extra.rest:
            named[object()] = extra.rest
        return Columns(named, main.rest, main.dropped)

    def stacked_on(self, other: "Columns") -> "Columns":
        """The columns when another table's rows are put below. This one says which field each is."""
        return self._merged(other, _stacked)

    def joined(self, other: "Columns") -> "Columns":
        """The columns of a table that is either of two."""
        return self if self is other else self._merged(other, _joined)

    def _merged(self, other: "Columns", merge: Callable[[Column, Column], Column]) -> "Columns":
        named = {}
        for name, column in {**self.named, **other.named}.items():
            if column is self.named.get(name) is other.named.get(name):
                named[name] = column
                continue
            first, *second = [
                side.named.get(name) or side.get(name)
                for side in sorted((self, other), key=lambda side: name not in side.named)
                if name in side.named or (side.rest and name not in side.dropped)
            ]
            named[name] = merge(first, second[0]) if second else first._replace(is_certain=False)
        rest = merge(self.rest, other.rest) if self.rest and other.rest else self.rest or other.rest
        return Columns(
            named, rest, self.dropped | other.dropped, self.span if self.span == other.span else None
        )

    def holds_if_numeric(self, field: Field) -> bool:
        """Whether this field is here under its own name, should it hold numbers."""
        column = self.named.get(field.name) or self.rest
        if column is None or not column.if_numeric:
            return False
        if field.name in self.named:
            return column.field == field
        return self._replace(rest=column._replace(is_certain=True))._rest_holds(field)

    def were_left_with(self, column: Column) -> bool:
        """Whether a column is here because it was read from the table that these came from."""
        rest = self.rest
        if not (rest and column.field and column.left_by and rest.left_by is column.left_by):
            return False
        return self._replace(rest=rest._replace(is_certain=True))._rest_holds(column.field)

    def holds_other_categories_of(self, name: str) -> bool:
        """Whether `churn_No` is surely here, where `churn_Yes` was dropped."""
        encoded = (each.name for c in self.all if c.is_certain for each in c.sources if each.table is OneHot)
        prefixes = {f"{each}_" if each else prefix_of_an_answer(name) for each in encoded} - {""}
        return any([n for n in self.dropped if str(n).startswith(each)] == [name] for each in prefixes)

    def holds_unchanged(self, field: Field) -> bool:
        """Whether a field is certainly here as it is, and not only mixed into another."""
        return self.each(lambda column: column._replace(sources=frozenset())).holds(field)

    def holds(self, field: Field) -> bool:
        """Whether a field, or a column computed from it row by row, is certainly here."""
        if any(column.is_certain and field in column.fields for column in self.all):
            return True
        if self.span and field.table is self.span.layout and isinstance(field.name, int):
            return self.span.covers(field.name)
        return self._rest_holds(field)

    def _rest_holds(self, field: Field) -> bool:
        if not (self.rest and self.rest.is_certain_as(field.name)):
            return False
        if Field(field.table, ENCODED) in self.rest.sources:
            if any(str(name).startswith(f"{field.name}_") for name in self.dropped):
                return False
        elif self.rest.field != Field(field.table, None):
            return False
        is_untouched = field.name not in self.dropped and field.name not in self.named
        return is_untouched and (isinstance(field.name, str) or not self.dropped)


def _stacked(first: Column, second: Column) -> Column:
    return Column(
        first.taints | second.taints,
        first.field,
        first.sources,
        first.is_certain and second.is_certain,
        first.is_date,
        tuple(dict.fromkeys(first.constants + second.constants)),
        is_number=first.is_number and second.is_number,
        if_numeric=first.if_numeric and second.if_numeric,
        if_named=first.if_named if first.if_named == second.if_named else (),
        left_by=first.left_by if first.left_by is second.left_by else None,
    )


def _joined(first: Column, second: Column) -> Column:
    if first == second:
        return first
    fields = [field for field in (first.field, second.field) if field]
    # Of two fields the one that was read under a name, since the other is usually computed from it.
    field = min(
        fields, key=lambda f: (f.name is None, type(f.table) is not Origin, str(f.name)), default=None
    )
    sources = first.sources | second.sources if first.field == second.field else first.fields | second.fields
    return _stacked(first, second)._replace(
        field=field, sources=sources, is_date=first.is_date or second.is_date
    )


def renewed(columns: Columns) -> Columns:
    """Columns that are computed from these, but no longer hold the same values."""
    return columns.each(
        lambda column: Column(
            column.taints, Field.fresh(), column.fields, column.is_certain, is_from_dates=column.is_calendar
        )
    )


def detached(columns: Columns) -> Columns:
    """Columns whose values come from other rows, or from who knows where."""
    return columns.each(lambda column: Column(column.taints, Field.fresh(), is_certain=column.is_certain))


def as_numbers(columns: Columns) -> Columns:
    return columns.each(lambda column: column if column.is_number else column._replace(is_number=True))


def determined_by(columns: Iterable[Column]) -> Column:
    """A new column whose value in each row follows from these, and from nothing else."""
    return blend(columns)._replace(field=Field(Blend(), None), is_date=False)
