"""Finds held-out rows that are built just as the training rows beside them are.

An example is `val_loader = DataLoader(train_set)` after `train_loader = DataLoader(train_set)`. Both must be
used whole and never changed, since a sampler or a switch of mode could still tell them apart.
"""

from collections.abc import Hashable, Iterator

import libcst as cst

from leaklint.flow import names
from leaklint.flow.events import ClaimedTwin
from leaklint.flow.names import HELD_OUT, Role, role_of
from leaklint.interpreter.claims.forms import parts_asked_for, path_of_a_part
from leaklint.interpreter.claims.history import History, Write
from leaklint.interpreter.claims.lineage import Lineage
from leaklint.interpreter.claims.reading import (
    asks_for_a_part,
    keywords_of,
    stores_in,
    walk,
    word_of,
    words_in,
)
from leaklint.interpreter.claims.uses import Uses
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.state import Execution


def claimed_twins(history: History) -> Iterator[ClaimedTwin]:
    for at in history.executions:
        for name, write in (*_named_by(at), *_passed_by_name(at, history)):
            role = names.held_out_rows_called(name) or names.held_out_path_called(name)
            if role and _may_be_misbuilt(write, role, history):
                yield from _twin_of(write, name, role, history)
            elif names.names_training_rows(name) and _may_be_held_out_rows(write):
                yield from _held_out_twin_of(write, history)


def validation_rows_tested(history: History) -> Iterator[tuple[tuple[Scope, str], Execution]]:
    """Each variable of validation rows that are built as the test rows are, and where those are scored."""
    scored = Uses(history, trains=False)
    named = (each for at in history.executions for each in _named_by(at))
    for test in (rows for name, rows in named if names.held_out_rows_called(name) is Role.TEST):
        sources = set(scored.sources(test))
        for name, rows in _beside(test, history) if sources else ():
            is_validation = names.held_out_rows_called(name) is Role.VALIDATION and not rows.at.excludes(
                test.at
            )
            is_a_twin = is_validation and not sources.isdisjoint([rows, *scored.sources(rows)])
            if is_a_twin and (scoring := next(scored.of(test), None)):
                yield (rows.at.scope, name), scoring.at


def _passed_by_name(at: Execution, history: History) -> Iterator[tuple[str, Write]]:
    """As in `fit(rows, validation_data=rows)`."""
    for argument in (each for call in history.calls_in(at.node) for each in call.args):
        if (
            argument.keyword
            and type(argument.value) is cst.Name
            and names.names_watched(argument.keyword.value)
        ):
            yield argument.keyword.value, Write(at, argument.value)


def _may_be_misbuilt(held: Write, role: Role, history: History) -> bool:
    return (
        _may_be_training_rows(held)
        or _is_given_a_training_path(held, history)
        or _asks_for_validation(held, role)
    )


def _named_by(at: Execution) -> Iterator[tuple[str, Write]]:
    """What a statement assigns, puts under a key or, as in Lightning's `val_dataloader`, hands over."""
    match at.node:
        case cst.Assign(value=cst.Dict(elements=elements), targets=[whole]):
            for entry in (each for each in elements if isinstance(each, cst.DictElement)):
                yield f"{word_of(whole.target)}[{word_of(entry.key)!r}]", Write(at, entry.value)
        case cst.Assign():
            for target, value, taken in stores_in(at.node):
                name = word_of(target)
                if isinstance(target, cst.Subscript):
                    name = f"{word_of(target.value)}[{name!r}]"
                yield name, Write(at, value, taken)
        case cst.Return(value=value) if value and (function := at.activation.function):
            if function.name.value in ("train_dataloader", "val_dataloader", "test_dataloader"):
                yield function.name.value, Write(at, value)


def _may_be_training_rows(rows: Write) -> bool:
    """A quick look that spares most programs the search."""
    value = rows.value
    callee = word_of(value) if isinstance(value, cst.Call) else ""
    if rows.taken and callee:
        return names.names_rows(callee) and not names.names_drawing(callee) and "split" not in callee
    roles = {role_of(word) for word in words_in(value) if not names.names_a_setting(word)}
    is_built = isinstance(value, cst.Call) and (names.names_rows(callee) or "train" in keywords_of(value))
    return roles.isdisjoint(HELD_OUT) and (Role.TRAINING in roles or is_built)


def _may_be_held_out_rows(rows: Write) -> bool:
    roles = {role_of(word) for word in words_in(rows.value) if not names.names_a_setting(word)} - {None}
    is_whole = isinstance(rows.value, cst.Call | cst.Name) and not rows.taken
    return is_whole and bool(roles) and roles.issubset(HELD_OUT)


def _beside(rows: Write, history: History) -> Iterator[tuple[str, Write]]:
    """What the same function or class names."""
    scope = rows.at.scope
    for at in history.executions:
        if at.scope is scope or (at.scope.of_class and at.scope.of_class is scope.of_class):
            yield from _named_by(at)


def _twin_of(held: Write, name: str, role: Role, history: History) -> Iterator[ClaimedTwin]:
    scored, trained = Uses(history, trains=False), Uses(history, trains=True)
    sources = set(scored.sources(held))
    siblings = _beside(held, history) if sources else ()
    for twin in (write for other, write in siblings if role_of(other) is Role.TRAINING):
        shared = sources.intersection([twin, *trained.sources(twin)])
        if not shared or not (_is_said_to_train(held, history) or _asks_for_validation(held, role)):
            continue
        if any(isinstance(each, Write) for each in shared) and not _has_other_rows(shared, scored, history):
            continue
        if found := _used_as_both(held, twin, name, role, history):
            yield found
            return


def _held_out_twin_of(training: Write, history: History) -> Iterator[ClaimedTwin]:
    """As with `train_loader = DataLoader(test_set)`. Under a flag of its own, that is a stand-in."""
    scored, sources = Uses(history, trains=False), set(Uses(history, trains=True).sources(training))
    for name, held in _beside(training, history) if sources else ():
        role = names.held_out_rows_called(name)
        is_for_every_run = set(training.at.context.conditions) <= set(held.at.context.conditions)
        is_shared = role and is_for_every_run and not sources.isdisjoint([held, *scored.sources(held)])
        if role and is_shared and (found := _used_as_both(held, training, name, role, history)):
            yield found._replace(is_training_misbuilt=True)
            return


def _used_as_both(held: Write, twin: Write, name: str, role: Role, history: History) -> ClaimedTwin | None:
    training = Uses(history, trains=True).first_of(twin)
    scoring = training and Uses(history, trains=False).first_of(held, beside=training)
    if not (training and scoring) or scoring.excludes(training):
        return None
    return ClaimedTwin(
        name, role, history.step(held.at, held.value), history.step(twin.at, twin.value), scoring
    )


def _is_said_to_train(held: Write, history: History) -> bool:
    """Two loaders of a whole graph, or of data to cluster, are told apart later or need not be."""
    claim = Lineage(history).claim(held.value, held.at, held.taken)
    said = claim.roles | parts_asked_for(held.value)
    return Role.TRAINING in said or _is_given_a_training_path(held, history)


def _is_given_a_training_path(rows: Write, history: History) -> bool:
    """As by `args.val_dir`, where that option is `data/train`."""
    paths = (path_of_a_part(each, rows.at, history) for each in walk(rows.value))
    return any(names.role_of_path(path) is Role.TRAINING for path in paths)


def _asks_for_validation(rows: Write, role: Role) -> bool:
    """Rows to cluster are called test rows, but nobody means to validate on what was trained on."""
    return (
        role is Role.VALIDATION
        and isinstance(rows.value, cst.Call)
        and any(map(asks_for_a_part, rows.value.args))
    )


def _has_other_rows(shared: set[Hashable], scored: Uses, history: History) -> bool:
    """A program with one data set may serve it twice by design, as unmixing and clustering do."""
    named = (each for at in history.executions for each in _named_by(at))
    return any(
        names.held_out_rows_called(name) and shared.isdisjoint(scored.sources(rows)) for name, rows in named
    )
