"""Values remember what the author called them: for messages, and as a last resort as evidence."""

from leaklint.flow.events import Score
from leaklint.flow.rows import By
from leaklint.libraries.estimator import Estimator
from leaklint.libraries.table import Table
from leaklint.runtime.values import Seq, Unknown, Value

_MOST_NAMES = 8


def give_name(value: Value, name: str, *, is_key: bool = False) -> None:
    """A key, as in `results["train"]`, names a score but not a table."""
    value = value.settled
    if name == "_":
        return
    if isinstance(value, Table) and not is_key:
        _name_table(value, name)
    elif not is_key and (
        isinstance(value, Estimator) or (isinstance(value, Unknown | Seq) and not value.name)
    ):
        value.name = name
    if not isinstance(value, Table) or not value.frame.rows:
        for mark in value.own_marks:
            if isinstance(mark, Score):
                _note(mark.names, name)


def _name_table(table: Table, name: str) -> None:
    frame = table.box.value = table.frame._replace(name=name)
    if frame.is_summary or frame.is_one_row or frame.mask:
        return
    for part in frame.rows:
        if not part.cuts and not part.origin.is_known and not part.origin.role and len(frame.rows) == 1:
            part.origin.name = part.origin.name or name
    last_cuts = {part.cuts[-1] if part.cuts else None for part in frame.rows}
    if len(last_cuts) == 1 and (cut := last_cuts.pop()):
        is_splitters_index = frame.is_positions and cut.split.by in (By.FOLDS, By.HOLDOUT)
        if not is_splitters_index:
            _note(cut.names, name)


def _note(names: list[str], name: str) -> None:
    if len(names) < _MOST_NAMES and name not in names:
        names.append(name)
