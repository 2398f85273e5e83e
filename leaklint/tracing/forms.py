"""What is certain of a table: its type, and which rows it has in which order."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple


class Container(Enum):
    FRAME = auto()
    SERIES = auto()
    PANDAS = auto()  # either of the two
    ARRAY = auto()  # or a tensor
    MATRIX = auto()  # an array or compressed sparse rows, which have no `len`
    SPARSE = auto()  # in any format, so perhaps one that cannot be indexed
    LIST = auto()
    # These stand for a table, and give one with the same rows.
    INDEX = auto()
    GROUPS = auto()
    ACCESSOR = auto()  # `.str`, `.dt`, `.rolling(3)`
    BUNCH = auto()  # one of scikit-learn's data sets
    BINS = auto()  # `.resample("D")`, which gives a row for each period instead


PANDAS = (Container.FRAME, Container.SERIES, Container.PANDAS)
NUMBERED = "0, 1, 2, ..."


class Form(NamedTuple):
    container: Container | None
    layout: Hashable
    """Equal for tables that have the same rows in the same order. Usually the run that arranged them."""
    index_token: Hashable = None
    """Equal for tables of one layout that have the same index. None if it is not known."""
    labelled_by: frozenset[Hashable] = frozenset()
    """The `labels` of the tables with a unique index whose labels these rows still bear."""
    has_repeats: bool = False
    is_column: bool = False
    """It has one value for each row."""
    is_oldest_first: bool = False
    is_indexed_by_date: bool = False

    @property
    def labels(self) -> Hashable:
        return self.layout, self.index_token

    @property
    def is_pandas(self) -> bool:
        return self.container in PANDAS

    @property
    def is_table(self) -> bool:
        return self.is_pandas or self.container in (Container.ARRAY, Container.MATRIX)

    def as_a(self, container: Container | None) -> "Form":
        """The same rows in another type."""
        if container in (Container.ARRAY, Container.MATRIX, Container.SPARSE, Container.LIST, None):
            return self.indexed(None)._replace(container=container)
        return self._replace(container=container, is_column=container is Container.SERIES)

    def indexed(self, index: Hashable) -> "Form":
        labels = frozenset({(self.layout, index)} if index is NUMBERED else ())
        return self._replace(
            index_token=index, labelled_by=labels, has_repeats=False, is_indexed_by_date=False
        )

    def rearranged(self, layout: Hashable, *, keeps_order: bool = False) -> "Form":
        """Some or all of these rows, each with its label and none of them twice."""
        return self._replace(
            layout=layout,
            index_token=layout,
            labelled_by=_also(self.labelled_by, (layout, layout), has_repeats=self.has_repeats),
            is_oldest_first=self.is_oldest_first and keeps_order,
        )

    def joined(self, other: "Form", _: object = None) -> "Form":
        """What holds of a table that is one or the other."""
        if self == other:
            return self
        either = Container.PANDAS if self.is_pandas and other.is_pandas else None
        layout = self.layout if self.layout == other.layout else object()
        index = self.index_token if self.index_token == other.index_token else object()
        has_repeats = self.has_repeats or other.has_repeats
        return Form(
            self.container if self.container is other.container else either,
            layout,
            index,
            _also(self.labelled_by & other.labelled_by, (layout, index), has_repeats=has_repeats),
            has_repeats,
            self.is_column and other.is_column,
            self.is_oldest_first and other.is_oldest_first,
            self.is_indexed_by_date and other.is_indexed_by_date,
        )


def _also(sources: frozenset[Hashable], own: Hashable, *, has_repeats: bool) -> frozenset[Hashable]:
    """Some rows of a table with a unique index have a unique index too."""
    return sources | {own} if sources and not has_repeats else sources
