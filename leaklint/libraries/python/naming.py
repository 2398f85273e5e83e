"""Values remember what the author called them: for messages, and as a last resort as evidence."""

from leaklint.flow.events import Score
from leaklint.flow.frames import Frame
from leaklint.flow.roles import Role, role_of
from leaklint.flow.rows import By, Part
from leaklint.libraries.frames.table import Table
from leaklint.libraries.learning.scoring import is_prediction
from leaklint.runtime.values import Seq, Unknown, Value

_MOST_NAMES = 8


def give_name(value: Value, name: str, *, is_key: bool = False) -> None:
    """A key, as in `results["train"]`, names a score but not a table."""
    value = value.settled
    if isinstance(value, Table) and value.frame.rows:
        if not is_key:
            value.go_by(name)
            _name_rows(value.frame, name)
        return
    if not is_key and isinstance(value, Unknown | Seq):
        value.name = value.name or name
    for mark in value.own_marks:
        if isinstance(mark, Score):
            _note(mark.names, name)


def _name_rows(frame: Frame, name: str) -> None:
    if (
        frame.is_summary
        or frame.is_one_row
        or frame.mask
        or (frame.is_array and is_prediction(frame.columns.marks))
    ):
        return
    origin = frame.rows[0].origin
    if frame.rows == (Part(origin),) and not origin.is_known:
        origin.name = origin.name or name
    origin.root.has_training_part |= role_of(name) is Role.TRAINING
    last_cuts = {part.cuts[-1] if part.cuts else None for part in frame.rows}
    if len(last_cuts) == 1 and (cut := last_cuts.pop()):
        is_splitters_index = frame.is_positions and cut.split.by in (By.FOLDS, By.HOLDOUT)
        if not is_splitters_index:
            _note(cut.names, name)


def _note(names: list[str], name: str) -> None:
    if len(names) < _MOST_NAMES and name not in (*names, "_"):
        names.append(name)
