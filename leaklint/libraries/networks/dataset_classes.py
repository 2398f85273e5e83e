"""The user's own data set classes, read as the table of their items."""

from collections.abc import Hashable, Sequence

from leaklint.flow.events import Learning
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Reason
from leaklint.flow.names import (
    HELD_OUT,
    Role,
    names_dataset,
    names_development,
    names_presentation,
    role_of,
    role_of_flag,
)
from leaklint.flow.relations import contain
from leaklint.flow.rows import Part, Rows, counted_by, length, union
from leaklint.flow.samples import steps_reaching, without_own_statistics
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taints, of_kind
from leaklint.libraries.learning.splitting import oversampled
from leaklint.libraries.networks.items import columns_of, pieces_of
from leaklint.libraries.registry import handler
from leaklint.values.base import Const, Value, taints_of
from leaklint.values.calls import Call
from leaklint.values.dictionaries import Dict
from leaklint.values.estimators import Estimator
from leaklint.values.hooks import DECLINED
from leaklint.values.machine import Machine
from leaklint.values.numbers import amount_of
from leaklint.values.objects import Instance
from leaklint.values.sequences import Seq
from leaklint.values.tables import Table, frame_of, known_frame
from leaklint.values.unknown import Unknown
from leaklint.values.unknown_calls import name_part


def instance_frame(machine: Machine, instance: Instance) -> Frame:
    """Its rows are those that an item is taken from, or else those that its length counts."""
    if isinstance(instance.base_object, Table) and not _changes_its_base(instance):
        return instance.base_object.frame
    start = len(machine.flow.steps)
    items = instance.iterate(machine)
    row = _current_row(machine, items.values)
    is_looked_up = row and not any(cut.split.moves for cut in row.frame.rows[0].cuts)
    if is_looked_up and not items.over and _counted_list(instance, machine):
        row = None  # as in `self.labels[self.files[at]]`, where the files are the samples
    one = items._replace(values=(row,), listed=()) if row else items._replace(values=(Unknown(),))
    listed = Seq(one, loops=len(machine.context.loops))
    if row and not any(cut.split.moves for cut in row.frame.rows[0].cuts):
        listed = Seq(listed.items._replace(over=items.over or row.frame.rows), loops=listed.loops)
    frame = frame_of(machine, listed if row or items.over else _counted_list(instance, machine) or listed)
    if not row and items.over:
        frame = frame._replace(rows=_rows_held(machine, instance, frame.rows))
    elif not row and _are_unexplained(frame.rows):
        frame = frame._replace(rows=_counted_rows(instance, machine) or frame.rows)

    def is_inside(step: Step) -> bool:
        return step.index >= start

    made_by = [*filter(None, [frame.step]), *(step for item in items.values for step in item.steps)]
    columns = columns_of(items.values).each(
        lambda column: column._replace(taints=without_own_statistics(column.taints, frame.rows, is_inside))
    )
    step = machine.step(*steps_reaching([each for each in made_by if each is not machine.current], is_inside))
    frame = frame._replace(columns=columns.tainted(items.taints), step=step, is_array=True)
    if _are_unexplained(frame.rows) and _reads_its_own_data(instance) and _was_set_up(instance):
        return frame._replace(rows=_own_rows(machine, instance), name="").tainted(_fitted_within(instance))
    _name_own_cut(machine, instance, frame)
    is_untraced = all(part.origin.root.gap and not part.origin.root.is_lost for part in frame.rows)
    given = _tables_given(machine, instance) if is_untraced else []
    if given and not (row and all(each.rows == frame.rows for each in given)):
        machine.step(*(each.step for each in given))
        return frame._replace(rows=machine.regrouped(union(*(each.rows for each in given))), name="")
    return oversampled(machine, [frame])[0] if _serves_rows_again(machine, instance, frame.rows) else frame


def _name_own_cut(machine: Machine, instance: Instance, frame: Frame) -> None:
    """The slice that `Scans(root, split="val")` takes of its own files is the part that was asked for."""
    if any(part.cuts and not part.role for part in frame.rows) and _reads_its_own_data(instance):
        arguments = _arguments_of(machine, instance).items()
        roles = {role for name, value in arguments if (role := _role_given(name, value))}
        if len(roles) == 1:
            name_part(frame, roles.pop().value)


def _serves_rows_again(machine: Machine, instance: Instance, rows: Rows) -> bool:
    """Whether it has several items for each row, as when its length is `4 * len(self.files)`.

    Held-out rows that are all served as often, such as in four crops, keep their weights in a score.
    """
    if not instance.find("__len__") or any(part.role in HELD_OUT for part in rows):
        return False
    count = amount_of(instance.length(machine))
    counted = (counted_by(count.scaled(1 / times)) for _, times in count.terms if times >= 2)
    return any(contain(each, rows) for each in counted)


def _tables_given(machine: Machine, instance: Instance) -> list[Frame]:
    """However a data set cuts its items, it cuts them from the tables that it was given."""
    given = [part for value in instance.made_with.values() for part in _shallow(value)]
    if not instance.find("__getitem__") or any(
        isinstance(each, Unknown) and each.has_many_rows for each in given
    ):
        return []
    frames = (known_frame(machine, each) for each in given if isinstance(each, Table) or each.has_many_rows)
    return [frame for frame in frames if frame and frame.holds_data]


def _rows_held(machine: Machine, instance: Instance, counted: Rows) -> Rows:
    """Rows that were picked opaquely are counted as all of them, so the table that it holds must tell."""
    held = (part.resolved for part in instance.parts)
    frames = (known_frame(machine, each) for each in held if isinstance(each, Table | Seq))
    picked = (f.rows for f in frames if f and contain(counted, f.rows) and not contain(f.rows, counted))
    return next((rows for rows in picked if length(rows) == length(counted)), counted)


def _counted_list(instance: Instance, machine: Machine) -> Seq | None:
    """The list of samples whose length is its own, if that was built from a folder or a file."""
    count = instance.length(machine).identity
    lists = (part for part in instance.parts if isinstance(part, Seq) and part.items.listed)
    return next((each for each in lists if each.length(machine).identity == count), None)


def _counted_rows(instance: Instance, machine: Machine) -> Rows:
    """The table whose length is its own, such as a share of a folder's files."""
    count = amount_of(instance.length(machine))
    held = (part.resolved for part in instance.parts)
    frames = (part.frame for part in held if isinstance(part, Table) and part.frame.holds_data)
    return next((each.rows for each in frames if length(each.rows) == count), ())


def _changes_its_base(instance: Instance) -> bool:
    """Whether a subclass of a library's data set may hold other rows than that does."""
    holds_lists = any(
        isinstance(part, Seq) or (isinstance(part, Table | Unknown) and part.step) for part in instance.parts
    )
    return holds_lists or instance.find("__len__") is not None


def _current_row(machine: Machine, items: Sequence[Value]) -> Table | None:
    """The first piece of an item that is a row of some table, or was computed from one."""
    batches = []
    for piece in (part for item in items for each in pieces_of(item).values() for part in each.walk()):
        if isinstance(piece, Table) or (isinstance(piece, Unknown) and piece.reveal and piece.step):
            frame = frame_of(machine, piece)
            if frame.rows and frame.is_one_row:
                return Table(frame)
            if frame.rows and all(part.cuts and part.cuts[-1].split.moves for part in frame.rows):
                # A batch, as in `X[at * size : (at + 1) * size]`.
                whole = tuple(Part(origin, cuts[:-1]) for origin, cuts in frame.rows)
                batches.append(Table(frame._replace(rows=whole).one_row))
    return batches[0] if batches else None


def _are_unexplained(rows: Rows) -> bool:
    return all(
        part.origin.root.gap and not part.origin.root.is_lost and all(cut.is_incidental for cut in part.cuts)
        for part in rows
    )


def _reads_its_own_data(instance: Instance) -> bool:
    """Whether it is a data set that was given only paths and settings."""
    is_a_dataset = instance.find("__getitem__") or any(map(names_dataset, instance.of.base_names))
    given = (part for value in instance.made_with.values() for part in _shallow(value))
    return bool(is_a_dataset) and not any(
        part.has_many_rows or (isinstance(part, Seq) and not part.items.is_exact) for part in given
    )


def _was_set_up(instance: Instance) -> bool:
    """If it reads attributes that nothing set, its constructor was not followed and may do anything."""
    inherits_some = not all(name.endswith((".Dataset", ".Sequence")) for name in instance.of.base_names)
    members = ((name, instance.own(name)) for name in instance.members)
    gaps = ((name, own.gap) for name, own in members if isinstance(own, Unknown) and own.gap)
    return inherits_some or not any(
        gap.reason is Reason.DYNAMIC_LOOKUP and gap.subject == name for name, gap in gaps
    )


def _fitted_within(instance: Instance) -> Taints:
    """Untraced items may come from any of its tables, and so from what was fitted to those."""
    held = taints_of(part for value in instance.parts for part in _shallow(value) if isinstance(part, Table))
    return frozenset(each for each in of_kind(held, Learning) if each.is_fitted)


def _shallow(value: Value) -> Sequence[Value]:
    value = value.resolved
    return [value, *(part.resolved for part in value.parts)]


def _own_rows(machine: Machine, instance: Instance) -> Rows:
    """A source of its own, named by the arguments, as in `Scans(root, split="test")`.

    Two are taken to hold different rows only if they are named for different parts, by arguments that the
    class uses. With the same arguments, they hold the same rows if those are constants, and otherwise the
    relation is not known.
    """
    given = _arguments_of(machine, instance)
    state = [
        (name, own.identity) for name in instance.members if isinstance(own := instance.own(name), Const)
    ]
    key = instance.of.home, *((name, value.identity) for name, value in given.items()), *state
    first = machine.state(key)
    is_constant = all(isinstance(value, Const) for value in given.values())
    if first.value not in (None, instance) and not is_constant:
        return machine.source(instance, "", is_known=False, gap=machine.gap(Reason.UNTRACKED_ROWS)).rows
    machine.heap.set(first, instance)
    claims = {str(name): role for name, value in given.items() if (role := _role_given(name, value))}
    idle = {name for name in claims if machine.surroundings.is_idle(instance.of, name)}
    roles = {role for name, role in claims.items() if name not in idle}
    # Nothing else tells it from the last one, so what its variable is called must not do so either.
    rest = (each for each in given.items() if each[0] not in idle and not names_presentation(str(each[0])))
    alike = machine.state((Instance, instance.of, *((name, value.identity) for name, value in rest)))
    if idle and alike.value not in (None, instance):
        return machine.source(
            key, instance.of.name, is_known=False, gap=machine.gap(Reason.UNTRACKED_ROWS)
        ).rows
    machine.heap.set(alike, instance)
    name = f"{instance.of.name} {roles.pop().value}" if len(roles) == 1 else ""
    return machine.source(key, name if role_of(name) else "", is_known=False).rows


def _arguments_of(machine: Machine, instance: Instance) -> dict[Hashable, Value]:
    """By the names of the constructor's parameters."""
    initialiser = instance.of.find("__init__")
    signature = machine.attribute(initialiser, "__signature__") if initialiser else None
    parameters = list(signature.entries) if isinstance(signature, Dict) else []
    names: dict[Hashable, Hashable] = dict(enumerate(parameters[1:]))
    return {names.get(at, at): value.resolved for at, value in instance.made_with.items()}


def _role_given(name: Hashable, value: Value) -> Role | None:
    if isinstance(value, Const) and isinstance(value.value, bool):
        return role_of_flag(str(name), value.value)
    if isinstance(value, Unknown) and not value.text:
        return None if value.step else role_of(value.name)
    if not isinstance(value, Const | Unknown):
        return None
    return role_of(value.text) or (Role.VALIDATION if names_development(value.text) else None)


@handler
def iterate_base_dataset(call: Call) -> Value:
    """A subclass of a library's loader or data set yields what that does."""
    base = call.first.base_object if isinstance(call.first, Instance) else None
    return Seq(base.iterate(call.machine)) if isinstance(base, Table) else DECLINED


@handler
def inherited_attribute(call: Call) -> Value:
    """What a library's data set or trainer was given, read from a subclass of it."""
    base = call.first.base_object if isinstance(call.first, Instance) else None
    is_known = isinstance(base, Table) or (isinstance(base, Estimator) and base.setting(call.name))
    return call.machine.attribute(base, call.name) if base and is_known else DECLINED
