"""Finds held-out rows that are built just as the training rows beside them are.

An example is `val_loader = DataLoader(train_set)` after `train_loader = DataLoader(train_set)`. Both must be
used whole and never changed, since a sampler or a switch of mode could still tell them apart.
"""

from collections.abc import Hashable, Iterator

import libcst as cst

from leaklint.flow import names
from leaklint.flow.events import ClaimedTwin
from leaklint.flow.names import HELD_OUT, Role, role_of
from leaklint.interpreter.claims.history import History, Write
from leaklint.interpreter.claims.lineage import Lineage
from leaklint.interpreter.claims.reading import keywords_of, stores_in, word_of, words_in
from leaklint.interpreter.claims.uses import Uses, asks_for_training_rows
from leaklint.interpreter.state import Execution


def claimed_twins(history: History) -> Iterator[ClaimedTwin]:
    for at in history.executions:
        for name, write in _named_by(at) if type(at.node) in (cst.Assign, cst.Return) else ():
            role = names.held_out_rows_called(name)
            if role and _may_be_training_rows(write):
                yield from _twin_of(write, name, role, history)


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


def _twin_of(held: Write, name: str, role: Role, history: History) -> Iterator[ClaimedTwin]:
    scored, trained = Uses(history, trains=False), Uses(history, trains=True)
    sources = set(scored.sources(held))
    siblings = (
        write
        for at in (history.executions if sources else ())
        if at.scope is held.at.scope or (at.scope.of_class and at.scope.of_class is held.at.scope.of_class)
        for other, write in _named_by(at)
        if role_of(other) is Role.TRAINING
    )
    for twin in siblings:
        shared = sources.intersection([twin, *trained.sources(twin)])
        if not shared or not _is_said_to_train(held, history):
            continue
        if any(isinstance(each, Write) for each in shared) and not _has_other_rows(shared, scored, history):
            continue
        scoring, training = scored.first_of(held), trained.first_of(twin)
        if scoring and training and not scoring.excludes(training):
            built, other = history.step(held.at, held.value), history.step(twin.at, twin.value)
            yield ClaimedTwin(name, role, built, other, scoring)
            return


def _is_said_to_train(held: Write, history: History) -> bool:
    """Two loaders of a whole graph, or of data to cluster, are told apart later or need not be."""
    claim = Lineage(history).claim(held.value, held.at, held.taken)
    return Role.TRAINING in claim.roles or asks_for_training_rows(held.value)


def _has_other_rows(shared: set[Hashable], scored: Uses, history: History) -> bool:
    """A program with one data set may serve it twice by design, as unmixing and clustering do."""
    named = (each for at in history.executions for each in _named_by(at))
    return any(
        names.held_out_rows_called(name) and shared.isdisjoint(scored.sources(rows)) for name, rows in named
    )
