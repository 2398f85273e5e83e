"""Values remember what the author called them: for messages, and as a last resort as evidence."""

from leaklint.flow.events import Score
from leaklint.flow.frames import Frame
from leaklint.flow.names import Role, role_of
from leaklint.flow.rows import Part, SplitKind
from leaklint.flow.taints import is_prediction
from leaklint.libraries.frames.table import Table
from leaklint.values.values import Seq, Unknown, Value

_MOST_NAMES = 8


def give_name(value: Value, name: str, *, is_key: bool = False) -> None:
    """A key, as in `results["train"]`, names a score but not a table."""
    value = value.resolved
    if isinstance(value, Table) and value.frame.rows:
        if not is_key:
            value.name_as(name)
            value.cell.value = _taken_back(value.frame, name)
            _name_rows(value.frame, name)
        return
    if not is_key and isinstance(value, Unknown | Seq):
        value.name = value.name or name
    for taint in value.own_taints:
        if isinstance(taint, Score):
            _note(taint.names, name)


def _taken_back(frame: Frame, name: str) -> Frame:
    """Parts that were joined are taken to be parted again by a selector that could not be followed."""
    if len(frame.rows) < 2 or not (role := role_of(name)) or not all(map(_ends_opaquely, frame.rows)):
        return frame
    before = [Part(origin, cuts[:-1]) for origin, cuts in frame.rows]
    named = tuple(part for part in before if part.role is role)
    return (
        frame._replace(rows=named)
        if 0 < len(named) < len(before) and all(part.role for part in before)
        else frame
    )


def _ends_opaquely(part: Part) -> bool:
    return any(not cut.names and (cut.is_incidental or cut.is_by_equality) for cut in part.cuts[-1:])


def _name_rows(frame: Frame, name: str) -> None:
    if (
        frame.is_summary
        or frame.is_one_row
        or frame.mask
        or (frame.is_array and is_prediction(frame.columns.taints))
    ):
        return
    origin = frame.rows[0].origin
    if frame.rows == (Part(origin),) and not origin.is_known:
        origin.name = origin.name or name
    origin.root.has_training_part |= role_of(name) is Role.TRAINING
    last_cuts = {part.cuts[-1] if part.cuts else None for part in frame.rows}
    if len(last_cuts) == 1 and (cut := last_cuts.pop()):
        is_splitters_index = frame.is_positions and cut.split.kind in (SplitKind.FOLDS, SplitKind.HOLDOUT)
        if not is_splitters_index:
            _note(cut.names, name)


def _note(names: list[str], name: str) -> None:
    if len(names) < _MOST_NAMES and name not in (*names, "_"):
        names.append(name)
