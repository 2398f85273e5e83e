"""Follows rows that are handed on whole, from where they are used back to where they were built."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from leaklint.flow import limits, names
from leaklint.flow.names import Role, role_of
from leaklint.flow.steps import Step
from leaklint.interpreter.claims.forms import form_of, is_identifiable, only_presents
from leaklint.interpreter.claims.history import History, Write
from leaklint.interpreter.claims.reading import (
    Key,
    calls_in,
    key_of,
    keywords_of,
    operands,
    piece_of,
    spelling,
    stores_in,
    word_of,
    words_in,
)
from leaklint.interpreter.state import Execution

_Path = tuple[Key, ...]
_TAKE_ALL = ("None", "DistributedSampler", "RandomSampler", "SequentialSampler")
_ITERATORS = ("tqdm", "enumerate", "iter", "ProgIter", "log_every", "cycle", "islice")


class Uses(NamedTuple):
    """The loops and calls that train on rows, or else those that score them."""

    history: History
    trains: bool

    def first_of(self, rows: Write, beside: Step | None = None) -> Step | None:
        """The first use of these rows, in a run that also takes the step `beside`."""
        steps = (self.history.step(use.at, use.value) for use in self.of(rows))
        return next((step for step in steps if not (beside and step.excludes(beside))), None)

    def of(self, rows: Write) -> Iterator[Write]:
        if isinstance(rows.at.node, cst.Return):  # to the framework that asks for them
            return iter([rows])
        uses = self.among(self.history.executions[rows.at.index :])
        return (use for use in uses if rows == use or rows in self.sources(use, in_any_arm=True))

    def among(self, executions: Iterable[Execution]) -> Iterator[Write]:
        for at in executions:
            given = list(self._given(at.node))
            if given and self._is_for_it(at):
                yield from (Write(at, node) for node in given if not names.names_a_setting(word_of(node)))

    def _given(self, statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
        if isinstance(statement, cst.For):
            yield statement.iter
        for call in calls_in(statement):
            trains, judges = names.names_training(word_of(call)), names.names_judging(word_of(call))
            trains |= {Role.TRAINING, Role.VALIDATION} <= _loaders_named(call)
            judges |= any(names.names_a_judge(word_of(target)) for target, _, _ in stores_in(statement))
            for argument in call.args:
                if trains if self.trains else judges or (trains and _is_watched(argument, call)):
                    yield argument.value

    def _is_for_it(self, at: Execution) -> bool:
        if not isinstance(at.node, cst.For):
            return True
        words = {word for each in self.history.inside(at) for word in words_in(each.node)}
        if self.trains or "backward" in words:
            return self.trains and "backward" in words
        following = self.history.next_after(at)
        return any(map(names.names_a_score, words.union(*(words_in(each.node) for each in following))))

    def sources(self, rows: Write, *, in_any_arm: bool = False) -> Iterator[Hashable]:
        """What identifies these very rows, at each step back through variables, loaders and calls.

        Where the arms of a branch give different rows, the search ends, unless one arm is enough.
        """
        waiting = [Write(*rows[:3])]
        for _ in range(limits.CLAIM_DEPTH):
            if not waiting:
                return
            identities, earlier = self._step_back(*waiting.pop()[:3])
            yield from identities
            yield from earlier if in_any_arm else ()
            if len(earlier) == 1 or in_any_arm:
                waiting += earlier

    def _step_back(self, at: Execution, node: cst.CSTNode, path: _Path) -> tuple[list[Hashable], list[Write]]:
        identities: list[Hashable] = []
        earlier: list[Write] = []
        if self.history.variable(node, at):
            earlier = self._unchanged(node, at, path[:1])
            path = path[len(earlier[0].under) if earlier else 0 :]
            if earlier and not path:
                identities = [earlier[0]._replace(under=()) if len(earlier) == 1 else tuple(earlier)]
        elif path and (piece := piece_of(node, path[0])):
            earlier, path = [Write(at, piece)], path[1:]
            identities = [] if path else [*earlier]
        elif whole := self._served_by(node, at):
            earlier = [Write(at, whole)]
        else:
            if is_identifiable(node, at, self.history):
                identities = [(form_of(node, at, self.history), path)]
            if isinstance(node, cst.Call):
                earlier = self.history.returned(node, at)
            elif isinstance(node, cst.Subscript) and (key := key_of(node)) is not None:
                earlier, path = [Write(at, node.value)], (key, *path)
        return identities, [Write(each.at, each.value, (*each.taken, *path)) for each in earlier]

    def _unchanged(self, variable: cst.CSTNode, at: Execution, key: _Path) -> list[Write]:
        """Where it was assigned, unless any statement changes it in place. A progress bar may change."""
        reaching = self.history.writes(variable, at)
        if key and (entries := [each for each in reaching if each.under[:1] == key]):
            return entries if all(each.under == key and not each.adds for each in entries) else []
        writes = [each for each in reaching if each.replaces]
        if any(isinstance(each.at.node, cst.For) and each.value is each.at.node.iter for each in writes):
            return []
        is_a_bar = all(word_of(each.value) in _ITERATORS for each in writes)
        is_fixed = all(
            each.replaces or _keeps_the_rows(each) for each in self.history.all_writes(variable, at)
        )
        return [each for each in writes if word_of(each.value) != "None"] if is_a_bar or is_fixed else []

    def _served_by(self, node: cst.CSTNode, at: Execution) -> cst.CSTNode | None:
        """The rows that a loader serves all of. It is enough to train on some."""
        if isinstance(node, cst.Subscript) and _picks_columns(node):
            return node.value
        if not isinstance(node, cst.Call) or not node.args:
            return None
        if not word_of(node).endswith("DataLoader") and word_of(node) not in _ITERATORS:
            return _wrapped_by(node)
        samplers = (each.value for each in node.args if each.keyword and each.keyword.value == "sampler")
        may_sample = self.trains or all(takes_every_row(each, at, self.history) for each in samplers)
        allowed: tuple[str, ...] = ("dataset", "sampler") if may_sample else ("dataset",)
        allowed += ("batch_sampler",) if self.trains else ()
        takes_all = all(each in allowed or names.names_presentation(each) for each in keywords_of(node))
        takes_all &= not any(each.star and role_of(word_of(each.value)) for each in node.args)
        return node.args[0].value if takes_all or word_of(node) in _ITERATORS else None


def _loaders_named(call: cst.Call) -> set[Role | None]:
    """Whatever takes a `train_loader=` and a `val_loader=` is a trainer."""
    return {role_of(keyword) for keyword in keywords_of(call) if "loader" in keyword}


def _is_watched(argument: cst.Arg, training: cst.Call) -> bool:
    """As in `fit(x, validation_data=rows)`, or `Trainer(model, train_loader, val_loader)`."""
    if argument.keyword and names.names_watched(argument.keyword.value):
        return True
    is_a_pair = any(role_of(word_of(each.value)) is Role.TRAINING for each in training.args)
    return is_a_pair and names.held_out_rows_called(word_of(argument.value)) is not None


def _keeps_the_rows(change: Write) -> bool:
    """As `dataset.cuda()`, `loader.sampler.set_epoch(epoch)` and `dataset.transform = flip` do."""
    match change.at.node:
        case cst.Expr(value=cst.Call() as call):
            return bool(names.names_upkeep(word_of(call)))
    return bool(change.under) and names.names_presentation(str(change.under[-1]))


def _wrapped_by(call: cst.Call) -> cst.CSTNode | None:
    """The part in `Batches(samples=val_samples, config=config)`, if nothing else could pick some of it."""
    given = [each for each in call.args if not only_presents(each)]
    parts = [each for each in given if role_of(word_of(each.value)) and spelling(each.value)]
    others = [each for each in given if each not in parts[:1]]
    said = (word_of(node) for each in others for node in (each.keyword, each.value) if node)
    may_pick = any(
        names.names_a_selector(word) or names.names_picking(word) or role_of(word) for word in said
    )
    are_general = all(
        (spelling(each.value) not in ("", "True", "False") and each.keyword)
        or names.names_a_setting(word_of(each.value))
        for each in others
    )
    is_a_wrapper = (
        names.names_rows(word_of(call)) or word_of(call).endswith("Folder")
    ) and not names.names_picking(word_of(call))
    return parts[0].value if parts and is_a_wrapper and are_general and not may_pick else None


def takes_every_row(selector: cst.CSTNode, at: Execution, history: History) -> bool:
    """Whether it is None, or a sampler that only orders the rows or shares them among processes."""
    if isinstance(selector, cst.IfExp):
        return all(takes_every_row(arm, at, history) for arm in operands(selector))
    writes = history.writes(selector, at)
    if writes and all(write.replaces and not write.taken for write in writes):
        return all(takes_every_row(write.value, write.at, history) for write in writes)
    return word_of(selector) in _TAKE_ALL


def _picks_columns(node: cst.Subscript) -> bool:
    first = node.slice[0].slice
    return isinstance(first, cst.Slice) and not (first.lower or first.upper or first.step)
