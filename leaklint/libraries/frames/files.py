"""Reading and writing data."""

import re

from leaklint.flow.events import LearningKind
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.lineage import learnings_in
from leaklint.flow.names import names_date
from leaklint.flow.relations import contain
from leaklint.libraries.frames.columns import keys_in, select_columns
from leaklint.libraries.frames.current_file import note_reading
from leaklint.libraries.frames.joining import relabelled
from leaklint.libraries.frames.saving import (
    OpenFile,
    file_key,
    file_name,
    note_saved_part,
    path_in,
    store,
    stored,
)
from leaklint.libraries.frames.time_series import as_series, is_date
from leaklint.libraries.registry import handler
from leaklint.values.base import NONE, Const, Value
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import derived
from leaklint.values.showing import show
from leaklint.values.tables import Table, frame_of, known_frame, new_table
from leaklint.values.unknown import Unknown
from leaklint.values.unknown_calls import escape, name_part

_ROW_OPTIONS = (
    "skiprows",
    "skip_header",
    "skip_rows",
    "skip_rows_after_header",
    "filters",
    "params",
    "where",
)
"""With other values for these, a reader takes other rows from the same file or query."""
_ORDER = re.compile(r"(?i)\border\s+by\s+(?!.*\bdesc\b)([\w.,\s]+);?\s*$", re.DOTALL)
_WHOLE_TABLE = re.compile(r"""(?i)\s*(?:select\s+\*\s+from\s+)?["`]?(\w+)["`]?\s*;?\s*""")


@handler
def open_file(call: Call) -> Value:
    note_reading(call.machine, call.first)
    return OpenFile(call.first)


@handler
def reader(call: Call) -> Value:
    machine, path = call.machine, call.first
    saved, sheet = stored(machine, path), call.get("sheet_name", "key")
    if isinstance(saved, Dict) and sheet:
        saved = saved.look_up(machine, sheet)
    elif isinstance(saved, Dict) and saved.entries and (len(saved.entries) == 1 or call.name == "read_excel"):
        _, saved = next(iter(saved.entries.values()))  # the only table, or a workbook's first sheet
    if isinstance(saved, Table) or (isinstance(saved, Unknown) and saved.step):
        frame = frame_of(machine, saved)._replace(is_array=False)
    else:
        asked = (sheet, *map(call.get, _ROW_OPTIONS))
        key = (file_key(machine, path), *(option.identity for option in asked if option))
        frame = machine.source(key, file_name(sheet or path), is_known=bool(path.text))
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
    if any(mode.text in ("w", "w-", "x") for mode in call.values[1:2]):  # an HDF5 file, for `create_dataset`
        return path
    whole = machine.source((file_key(machine, path),), file_name(path), is_known=bool(path.text))

    is_array = call.entry.returns_array
    if (saved := stored(machine, path)) is NONE:
        return machine.unknown(reason=Reason.DYNAMIC_LOOKUP)
    contents = Unknown(step=machine.current, reveal=lambda: Table(whole._replace(is_array=is_array)))
    contents.is_stored = True
    return saved or contents


@handler
def loader(call: Call) -> Value:
    machine = call.machine
    given = (*enumerate(call.arguments), *call.keywords.items())
    asked = frozenset((name, value.identity) for name, value in given if name not in _FORMS)
    is_drawn_anew = call.entry.generated and not call.get("random_state")
    key = machine.step() if is_drawn_anew else (call.name, asked)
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
    machine, path = call.machine, call.get("path", "file", "filename", "path_or_buf", "f", "fp", "stream")
    named = {name: value for name, value in call.keywords.items() if name not in ("file", "suffix")}
    if isinstance(path, Const) and not path.text.endswith(suffix := call.given("suffix").text):
        path = derived(path.text + suffix, [path])
    value = call.get("self", "obj", "arr", "value") or (Dict.of(named) if named else Seq.of(*call.values[1:]))
    show(machine, [value])
    for table in (part for part in value.walk() if path and isinstance(part, Table)):
        name_part(table.frame, file_name(path or NONE))
    escape(machine, [value])
    _note_saved_parts(machine, value, path_in(path).text if path else "")
    if isinstance(value, Table):
        _note_forgotten_split(machine, value.frame)
    if path and (sheet := call.get("sheet_name", "key")):  # one of several tables in the file
        path = path_in(path)  # an open workbook takes one table after another
        sheets = stored(machine, path, may_run_writer=False)
        value = Dict({**(sheets.entries if isinstance(sheets, Dict) else {}), sheet.identity: (sheet, value)})
    if path:
        store(machine, path, NONE if call.constant("mode") == "a" and isinstance(value, Table) else value)
    return NONE


def _note_saved_parts(machine: Machine, value: Value, place: str) -> None:
    """A key, as in `np.savez(path, x_test=rows)`, says more than the file's name."""
    value = value.resolved
    if isinstance(value, Table):
        note_saved_part(machine, value.frame, place)
    elif isinstance(value, Dict):
        for key, entry in value.entries.values():
            _note_saved_parts(machine, entry, f"{place}/{key.text}")
    elif isinstance(value, Seq) and value.is_tuple and value.parts:
        _note_saved_parts(machine, value.parts[0], place)  # the rest are its labels


@handler
def save_sample(call: Call) -> Value:
    _note_saved_parts(call.machine, call.given("img"), call.given("filename").text)
    return NONE


@handler
def save_rows(call: Call) -> Value:
    rows = known_frame(call.machine, call.last)
    given = {"path": call.first, "obj": Table(rows) if rows else call.last}
    return save(call._replace(arguments=[], keywords=given))


@handler
def save_in_archive(call: Call) -> Value:
    if (data := call.keywords.get("data")) is None:
        return DECLINED
    name = call.keywords.get("name") or call.last
    escape(call.machine, [Dict.of({name.text: data})])
    return save(call._replace(arguments=[], keywords={"path": call.first, "key": name, "obj": data}))


def _note_forgotten_split(machine: Machine, frame: Frame) -> None:
    """Features that the labels of one part chose are saved for all rows, and a reader may split them anew."""
    for learning in learnings_in(frame, None):
        is_supervised = learning.kind in (LearningKind.SELECTION, LearningKind.TARGET_ENCODING)
        is_of_a_part = bool(learning.rows) and all(part.side for part in learning.rows)
        is_for_all = not any(part.side for part in frame.rows) and contain(frame.rows, learning.rows)
        if is_supervised and is_of_a_part and is_for_all and not learning.spans_folds:
            machine.leave_loose(Gap(Reason.FORGOTTEN_SPLIT, learning.step.site), learning.step)


def _table_path(name: Value) -> Value:
    """A table in a database is taken for a file, if it is written or read whole."""
    whole = _WHOLE_TABLE.fullmatch(name.text) if isinstance(name, Const) else None
    return derived(f"SQL/{whole[1]}", [name]) if whole else name


@handler
def read_sql(call: Call) -> Value:
    """A query that ends in `ORDER BY date` gives a series. A descending one may only want the latest rows."""
    rows, order = reader(call._replace(arguments=[_table_path(call.first)])), _ORDER.search(call.first.text)
    if order and isinstance(rows, Table) and any(map(names_date, re.findall(r"\w+", order[1]))):
        return new_table(call.machine, as_series(call.machine, rows.frame))
    return rows


@handler
def save_sql(call: Call) -> Value:
    mode = Const("a") if call.constant("if_exists") == "append" else NONE
    keywords = {"path": _table_path(call.given("name")), "mode": mode}
    return save(call._replace(arguments=call.arguments[:1], keywords=keywords))
