"""The state of a table at one moment: a data frame, a series, an array or a list built row by row."""

from typing import NamedTuple

from leaklint.flow.columns import Columns
from leaklint.flow.rows import Rows
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taints


class Mask(NamedTuple):
    chosen: Rows
    others: Rows


class Frame(NamedTuple):
    rows: Rows
    columns: Columns
    step: Step | None = None
    """The operation that produced this state."""
    name: str = ""
    timeline: Step | None = None
    """Where the code showed that the rows are a sequence in time."""
    shuffled: Step | None = None
    thinned: Step | None = None
    """Where a few rows were last dropped, which leaves the rows' identity alone."""
    selected: Step | None = None
    """Where the columns were last chosen."""
    is_array: bool = False
    is_transposed: bool = False
    is_summary: bool = False
    """Computed from many rows. It has rows of its own only if it has one for each group."""
    is_grouped: bool = False
    grouped_by: frozenset[str] = frozenset()
    """The columns by which it was last grouped."""
    unique_by: frozenset[str] = frozenset()
    """The columns that tell its rows apart, if the code shows them."""
    grouped_by_date: Step | None = None
    is_one_row: bool = False
    """The current row or window of a loop, which stands for each of `rows` in turn."""
    is_positions: bool = False
    """Its values are the positions or labels of its rows."""
    mask: Mask | None = None

    @property
    def holds_data(self) -> bool:
        return bool(self.rows) and not self.is_summary

    def tainted(self, taints: Taints) -> "Frame":
        return self._replace(columns=self.columns.tainted(taints)) if taints else self
