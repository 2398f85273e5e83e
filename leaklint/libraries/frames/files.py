"""Reading and writing data. A file that is written and read back keeps its value."""

import posixpath
from collections.abc import Hashable

from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.libraries.frames.columns import keys_in, select_columns
from leaklint.libraries.frames.joining import relabelled
from leaklint.libraries.frames.time_series import as_series, is_date
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.joining import OneOf
from leaklint.values.sequences import Seq
from leaklint.values.showing import show
from leaklint.values.tables import Table, new_table
from leaklint.values.unknown import Unknown
from leaklint.values.unknown_calls import escape


class OpenFile(Unknown):
    __slots__ = ("is_written", "path")

    def __init__(self, path: Value) -> None:
        super().__init__(text=path.text)
        self.path = path
        self.is_written = False


@handler
def open_file(call: Call) -> Value:
    return OpenFile(call.first)


def _key(path: Value) -> Hashable:
    key = (path.path if isinstance(path, OpenFile) else path).identity
    return posixpath.normpath(key.replace("\\", "/")) if isinstance(key, str) else key


def _file_name(path: Value) -> str:
    words = path.text.replace("\\", "/").rpartition("/")[2].strip()
    return words or (path.name if isinstance(path, Unknown) else "")


def _stored(call: Call, path: Value) -> Value | None:
    machine, value = call.machine, call.machine.state(("file", _key(path))).value
    if isinstance(value, OneOf):
        value = value.as_table(machine) if value.known_frame(machine) else value
    return call.returning(value.frame._replace(name="")) if isinstance(value, Table) else value


@handler
def reader(call: Call) -> Value:
    machine, path = call.machine, call.first
    stored = _stored(call, path)
    if isinstance(stored, Table):
        frame = stored.frame._replace(is_array=False)
    else:
        sheet = call.get("sheet_name", "key")
        key = (_key(path), *(part.identity for part in (sheet, call.get("skiprows")) if part))
        frame = machine.source(key, _file_name(sheet or path), is_known=bool(path.text))
    if isinstance(header := call.get("names"), Seq) and not call.get("usecols", "index_col"):
        frame = frame._replace(columns=relabelled(frame, header))
    frame = _with_dates(call, frame)
    if isinstance(names := call.get("usecols"), Seq) and all(
        isinstance(name, str) for name in keys_in(names)
    ):
        frame = select_columns(machine, frame, names)
    return new_table(machine, frame._replace(is_array=call.entry.returns_array))


def _with_dates(call: Call, frame: Frame) -> Frame:
    dates, index, columns = call.get("parse_dates"), call.get("index_col"), frame.columns
    names = [name for name in keys_in(dates) if isinstance(name, str)] if dates else []
    for name in names:
        columns = columns.assign(name, columns.get(name)._replace(is_date=True))
    if index is None or index.identity is False:
        return frame._replace(columns=columns)
    indexed = keys_in(index)
    parses_index = call.constant("parse_dates") is True or (
        bool(dates)
        and call.constant("parse_dates") is not False
        and isinstance(next(iter(indexed), None), int)
    )
    if any(is_date(columns, name) for name in indexed) or (parses_index and len(names) < 2):
        frame = as_series(call.machine, frame)
        if len(indexed) == 1 and (indexed[0] in names or call.constant("parse_dates") is True):
            call.machine.flow.indexed_by_date.add(call.machine.step())
    return frame._replace(columns=columns.drop([name for name in indexed if isinstance(name, str)]))


@handler
def load_object(call: Call) -> Value:
    """A pickle may hold anything, so its use must show what it is."""
    machine, path = call.machine, call.first

    whole = machine.source((_key(path),), _file_name(path), is_known=bool(path.text))

    stored = _stored(call, path)
    return (
        machine.unknown(reason=Reason.DYNAMIC_LOOKUP)
        if stored is NONE
        else stored or Unknown(reveal=lambda: Table(whole))
    )


@handler
def loader(call: Call) -> Value:
    machine = call.machine
    asked = [
        value for name, value in [*enumerate(call.arguments), *call.keywords.items()] if name not in _FORMS
    ]
    is_drawn_anew = call.entry.generated and not call.get("random_state")
    key = machine.step() if is_drawn_anew else (call.name, *(each.identity for each in asked))
    part = call.get("subset", "split")
    frame = machine.source(key, part.text if part else "", is_known=True)
    frame.rows[0].origin.is_generated = call.entry.generated
    table = new_table(machine, as_series(machine, frame) if call.entry.timed else frame)
    if call.is_set("return_X_y"):
        parts = (machine.attribute(table, name) for name in ("data", "target"))
        return Seq.of(
            *(part if call.is_set("as_frame") else machine.call_method(part, "to_numpy") for part in parts)
        )
    return table


_FORMS = ("return_X_y", "as_frame")


@handler
def save(call: Call) -> Value:
    machine, value = call.machine, call.get("self", "obj", "arr") or Seq.of(*call.values[1:])
    path = call.get("path", "file", "filename", "path_or_buf", "f")
    show(machine, [value])
    escape(machine, [value])
    if isinstance(path, OpenFile) and path.is_written:  # one of several, which are not told apart
        machine.heap.set(machine.state(("file", _key(path))), NONE)
    elif path and isinstance(value, Table | Seq | Dict | Estimator):
        machine.heap.set(
            machine.state(("file", _key(path))), Table(value.frame) if isinstance(value, Table) else value
        )
    if isinstance(path, OpenFile):
        path.is_written = True
    return NONE
