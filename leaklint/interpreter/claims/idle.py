"""Finds a held-out loader that nothing uses, while the training rows are scored in its place.

A score of the training rows counts only if it is called test or validation, or if it comes after the training
and straight after that loader is built.
"""

import re
from collections.abc import Iterator

import libcst as cst

from leaklint.flow import names
from leaklint.flow.events import ClaimedTwin
from leaklint.flow.names import Role
from leaklint.interpreter.claims.history import History, Write
from leaklint.interpreter.claims.reading import stores_in, word_of, words_in
from leaklint.interpreter.claims.uses import Uses
from leaklint.interpreter.state import Execution


def scores_in_place_of_idle_loaders(history: History) -> Iterator[ClaimedTwin]:
    for at in history.executions:
        for target, value, _ in stores_in(at.node) if type(at.node) is cst.Assign else ():
            name = target.value if type(target) is cst.Name else ""
            role = "loader" in name.lower() and names.held_out_rows_called(name)
            if role and _is_idle(name, at, history):
                yield from _score_in_place_of(Write(at, value), role, history)


def _is_idle(name: str, made: Execution, history: History) -> bool:
    cells = {at.block.cell.text for at in history.executions if at.block.path == made.block.path}
    return sum(len(re.findall(rf"(?<!len\()\b{name}\b", text)) for text in cells) == 1


def _score_in_place_of(idle: Write, role: Role, history: History) -> Iterator[ClaimedTwin]:
    scored, trained = Uses(history, trains=False), Uses(history, trains=True)
    own = [at for at in history.executions if idle.at.scope in (at.scope, at.scope.parent)]
    for number, scoring in enumerate(scored.among(at for at in own if at.index > idle.at.index)):
        sources = set(scored.sources(scoring))
        training = next((each for each in trained.among(own) if sources & set(trained.sources(each))), None)
        if not training or training.at is scoring.at or training.at.excludes(scoring.at):
            continue
        said = _roles_said(scoring, history)
        is_its_section = (
            number == 0
            and scoring.at.scope is idle.at.scope
            and training.at.index < idle.at.index
            and not names.role_of(word_of(scoring.value))
        )
        if said == {role} or (not said and is_its_section):
            here, there = history.step(scoring.at, scoring.value), history.step(training.at, training.value)
            yield ClaimedTwin(word_of(scoring.value) or here.site.text, role, here, there, here)
            return


def _roles_said(scoring: Write, history: History) -> set[Role]:
    """Those in the names of its function and of what it works out, and `train` in a later caption."""
    own = (at for at in history.inside(scoring.at) if at.scope is scoring.at.scope)
    words = {word_of(target) for at in own for target, _, _ in stores_in(at.node)}
    if function := scoring.at.activation.function:
        words.add(function.name.value)
    said = {role for word in words for role in names.roles_in(word)}
    following = (word for at in (scoring.at, *history.next_after(scoring.at)) for word in words_in(at.node))
    is_captioned = any(" " in word and Role.TRAINING in names.roles_in(word) for word in following)
    return said or ({Role.TRAINING} if is_captioned else set())
