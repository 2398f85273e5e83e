"""A file that is written and read back keeps its value, in one script or from one stage to the next."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from leaklint.flow.events import SavedPart
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap
from leaklint.flow.names import names_only_a_part, role_of, role_of_path, roles_in
from leaklint.flow.taints import is_prediction
from leaklint.flow.windows import gathered
from leaklint.values.base import NONE, Const, Items, Keywords, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import cloned
from leaklint.values.joining import OneOf
from leaklint.values.machine import Machine
from leaklint.values.sequences import Seq
from leaklint.values.settings import Setting, ordinarily
from leaklint.values.tables import Table, new_table
from leaklint.values.unknown import Unknown


class OpenFile(Unknown):
    """Also its whole text, so that `json.loads(file.read())` is `json.load(file)`."""

    __slots__ = ("is_written", "path")

    def __init__(self, path: Value) -> None:
        super().__init__(text=path.text)
        self.path = path
        self.is_written = False

    def call_method(
        self, machine: Machine, name: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        is_whole = name == "read" or (name == "readlines" and role_of(file_name(self)))
        return self if is_whole else super().call_method(machine, name, arguments, keywords)

    def iterate(self, machine: Machine) -> Items:
        """The lines of a file that is named for a part are that part's rows."""
        lines, name = super().iterate(machine), file_name(self)
        if role_of(name) is None:
            return lines
        return lines._replace(over=self._revealed(machine).rows)

    def _revealed(self, machine: Machine) -> Frame:
        """Its lines, or its characters, are counted or cut."""
        name, is_known = file_name(self), bool(self.text or role_of(file_name(self)))
        return machine.source((file_key(machine, self),), name, is_known=is_known)._replace(is_array=True)


def path_in(given: Value) -> Value:
    return ordinarily((given.path if isinstance(given, OpenFile) else given).resolved)


def file_key(machine: Machine, given: Value) -> Hashable:
    """Equal for paths that name one file."""
    path = path_in(given)
    return machine.surroundings.locate(path.text) if isinstance(path, Const) and path.text else path.identity


def file_name(given: Value) -> str:
    """With its folder, or the name of its setting, if only that says which part it holds.

    So `test/inputs.npy` keeps its folder, and a file given by `--test-file` goes by that.
    """
    path = path_in(given)
    *folders, words = (piece.strip() for piece in path.text.replace("\\", "/").split("/"))
    if folders and words and names_only_a_part(folders[-1]) and not roles_in(words):
        return f"{folders[-1]}/{words}"
    if isinstance(path, Setting) and not role_of(words) and role_of(path.definition.name):
        return path.definition.name
    return words or (path.name if isinstance(path, Unknown) else "")


def stored(machine: Machine, given: Value, *, may_run_writer: bool = True) -> Value | None:
    """What was saved in a file, here or by another script. `NONE` if it is one of several things."""
    key, path = file_key(machine, given), path_in(given)
    file = machine.state(("file", key))
    if file.value is None and may_run_writer and (gap := _run_writer(machine, key, path)):
        machine.lose_track(gap)
    if (value := file.value) is None or value is NONE:
        return value
    if isinstance(value, OneOf) and value.known_frame(machine):
        value = value.as_table(machine)
    if isinstance(key, Path):
        machine.stage_log.loads[machine.step(*value.steps)] = key
        _take_back(machine, key)
    return _copy(machine, value)


def _run_writer(machine: Machine, key: Hashable, path: Value) -> Gap | None:
    if isinstance(key, Path):
        is_named_in_code = not isinstance(path, Setting) or path.definition.is_in_code
        return machine.surroundings.produce(key, is_named_in_code=is_named_in_code)
    if Path(name := file_name(path)).suffix:
        machine.surroundings.note_unlocated(name)
    return None


def _take_back(machine: Machine, file: Path) -> None:
    """Rows that an earlier stage handed on are in sight again, so their use need not be guessed."""
    log, escapes = machine.stage_log, machine.flow.escapes
    saves = [step for step, path in log.saves.items() if path == file and log.is_upstream(step)]
    escapes[:] = [escape for escape in escapes if escape.step not in saves]


def note_saved_part(machine: Machine, frame: Frame, place: str) -> None:
    """A loop that saves its current row saves all that it passes over."""
    role = role_of_path(place)
    if role and frame.holds_data and not is_prediction(frame.columns.taints):
        saved = gathered(frame) if frame.is_one_row else frame
        machine.flow.saved_parts.append(SavedPart(role, saved, machine.step(frame.step)))


def store(machine: Machine, given: Value, value: Value) -> None:
    key = file_key(machine, given)
    if isinstance(given, OpenFile):
        value, given.is_written = NONE if given.is_written else value, True
    machine.heap.set(machine.state(("file", key)), _copy(machine, value))
    if isinstance(key, Path):
        machine.surroundings.note_saved(key)
    machine.stage_log.saves[machine.step()] = key if isinstance(key, Path) else Path(file_name(given))


def _copy(machine: Machine, value: Value, depth: int = 2) -> Value:
    """Later changes to the value do not reach the file, nor do those to what is loaded."""
    value = value.resolved
    if isinstance(value, Table):
        return new_table(machine, value.frame._replace(name=""))
    if depth and type(value) is Dict:
        copy = Dict({at: (key, _copy(machine, each, depth - 1)) for at, (key, each) in value.entries.items()})
        copy.is_filled = value.is_filled
        return copy
    if depth and isinstance(value, Seq) and value.items.is_exact:
        parts = tuple(_copy(machine, part, depth - 1) for part in value.parts)
        return value.holding(value.items._replace(values=parts))
    return cloned(value, keeps_fit=True)
