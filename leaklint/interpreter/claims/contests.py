"""The ways in which code keeps the best of several scores."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from leaklint.flow import names
from leaklint.interpreter.claims.history import History
from leaklint.interpreter.claims.reading import (
    calls_in,
    key_of,
    operands,
    spelling,
    statements_in,
    stores_in,
    variables_in,
    walk,
    word_of,
    words_in,
)
from leaklint.interpreter.state import Execution

_ORDERINGS = (cst.GreaterThan, cst.GreaterThanEqual, cst.LessThan, cst.LessThanEqual)
_EXTREMES = frozenset(
    {"maximum", "minimum"}
    | {kind + end for kind in ("", "a", "arg", "idx", "nan", "nanarg") for end in ("max", "min")}
)

_Store = tuple[cst.CSTNode, cst.CSTNode]


class Contest(NamedTuple):
    at: Execution
    node: cst.CSTNode
    score: cst.CSTNode
    best: cst.CSTNode | None = None
    """The variable that outlives the passes. None for the top of a list or a curve."""

    @property
    def keeps_the_worst(self) -> bool:
        words = [word_of(self.node), *words_in(self.score), spelling(self.best or self.score)]
        return names.names_the_worst(" ".join(words))


def contests_in(at: Execution, history: History) -> Iterator[Contest]:
    node, function = at.node, at.activation.function
    is_repeated = at.context.loops or (function and names.names_end_of_epoch(function.name.value))
    if is_repeated and type(node) is cst.If:
        yield from _branches(at, node, history)
    elif is_repeated and type(node) is cst.Assign and type(node.value) is cst.IfExp:
        yield from _guarded(at, node.value.test, [(node.targets[0].target, node.value)], history)
    elif is_repeated and type(node) is cst.Assign and type(node.value) is cst.Call:
        yield from _kept_by_a_helper(at, node.value)
    for call in history.calls_in(node):
        if word_of(call) in _EXTREMES:
            yield from _extremes(at, call)
        elif call.args and at.context.loops and _stops_early(call, at, history):
            yield Contest(at, call, call.args[0].value, call.func)
        elif word_of(call) in ("sort", "sorted"):
            yield from _ends_of_sorted(at)


def _stops_early(call: cst.Call, at: Execution, history: History) -> bool:
    """As `early_stopping(loss)` does, and `watch.step(loss)` after `watch = EarlyStopping()`."""
    if names.names_early_stopping(spelling(call.func)):
        return True
    owner = call.func.value if isinstance(call.func, cst.Attribute) else call.func
    is_given_a_score = names.names_a_score(word_of(call.args[0].value))
    made = history.all_writes(owner, at) if is_given_a_score else []
    return any(each.replaces and names.names_early_stopping(word_of(each.value)) for each in made)


def _kept_by_a_helper(at: Execution, call: cst.Call) -> Iterator[Contest]:
    """As in `best_metric, best_epoch = saver.save_checkpoint(epoch, metric=top1)`."""
    best = next((target for target, _, _ in stores_in(at.node) if "best" in word_of(target).lower()), None)
    if best and word_of(call) not in _EXTREMES and names.names_keeping(word_of(call)):
        given = (each for each in call.args if "best" not in spelling(each.value).lower())
        scores = (each.value for each in given if names.names_a_score(word_of(each.keyword or each.value)))
        yield from (Contest(at, call, score, best) for score in scores)


def plateaus_in(history: History) -> Iterator[Contest]:
    """Only a scheduler that waits for a plateau is given a score, as in `scheduler.step(loss)`."""
    for at in (each for each in history.executions if each.context.loops):
        match at.node:
            case cst.Expr(cst.Call(func=cst.Attribute(value=owner) as step, args=[score]) as call):
                if word_of(step) == "step" and "sched" in word_of(owner).lower():
                    yield Contest(at, call, score.value, step)


def _branches(at: Execution, node: cst.If, history: History) -> Iterator[Contest]:
    """As in `if acc > best: best = acc`.

    One pass stands for all, so what follows `if best is None` did not run, and is looked at too.
    """
    inner = (each for each in statements_in(node) if type(each) is cst.If)
    is_first_pass = "None" in words_in(node.test) or "best" in spelling(node.test).lower()
    for branch in (node, *inner) if is_first_pass else (node,):
        if not any(_comparisons(branch.test, at, history)):
            continue
        guarded = list(statements_in(branch))
        if any(isinstance(each, cst.Continue | cst.Break | cst.Return) for each in guarded) and at.within:
            guarded += (
                each.node
                for each in history.inside(at.within)
                if each.within is at.within and each.index > at.index
            )
        stores = [(target, value) for each in guarded for target, value, _ in stores_in(each)]
        stores += [
            (call.func.value, call)
            for each in guarded
            if isinstance(each, cst.Expr)
            for call in calls_in(each)
            if isinstance(call.func, cst.Attribute) and word_of(call) == "update"
        ]
        calls = (call for each in guarded if isinstance(each, cst.Expr) for call in calls_in(each))
        if not stores and any(names.names_a_checkpoint(word) for call in calls for word in words_in(call)):
            # The best so far is kept elsewhere, such as in a file.
            stores = [
                (each, each) for name, each in variables_in(branch.test).items() if "best" in name.lower()
            ]
        yield from _guarded(at, branch.test, stores, history)


def _guarded(at: Execution, test: cst.CSTNode, stores: list[_Store], history: History) -> Iterator[Contest]:
    for first, second in _comparisons(test, at, history):
        for score, best in (first, second), (second, first):
            if isinstance(best, cst.Call) and word_of(best) in _EXTREMES and len(_operands(best)) == 1:
                yield Contest(at, test, score, _operands(best)[0])  # as in `acc > max(earlier)`
            rivals, kept = variables_in(score), variables_in(best) | _looked_up_in(best, at, history)
            for target, value in stores:
                name = spelling(target)
                is_kept = name not in rivals and any(f"{each}.".startswith(f"{name}.") for each in kept)
                if is_kept and ("best" in name.lower() or rivals.keys() & variables_in(value).keys()):
                    yield Contest(at, test, score, target)


def _looked_up_in(best: cst.CSTNode, at: Execution, history: History) -> dict[str, cst.CSTNode]:
    """Where a function has its own name for the best from, as in `best = self.records.get(name, 0)`."""
    writes = history.writes(best, at) if at.activation.function else []
    match [each.value for each in writes if each.at.scope is at.scope and each.replaces]:
        case [cst.Call(cst.Attribute(record, cst.Name("get")), [key, *_])] if spelling(record):
            return {f"{spelling(record)}.{key_of(key.value) or ''}": record}
        case [kept] if spelling(kept):
            return variables_in(kept)
    return {}


def _comparisons(
    test: cst.CSTNode, at: Execution, history: History
) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    while isinstance(test, cst.UnaryOperation):
        test = test.expression
    for node in walk(test):
        match node:
            case cst.Comparison(left=left, comparisons=[right]):
                if isinstance(right.operator, _ORDERINGS) or word_of(right.comparator) in _EXTREMES:
                    yield left, right.comparator
                    if isinstance(left, cst.BinaryOperation) and isinstance(left.operator, cst.Subtract):
                        yield left.left, left.right  # as in `acc - best > margin`
            case cst.Call(args=[first, second, *_]) if names.names_improvement(word_of(node)):
                yield first.value, second.value
            case cst.Name(value=flag) if node is test and names.names_a_verdict(flag):
                for write in history.writes(node, at):
                    if write.at.scope is at.scope:
                        yield from _comparisons(write.value, write.at, history)


def _operands(extreme: cst.Call) -> list[cst.CSTNode]:
    return [each.value for each in extreme.args if not each.keyword] or operands(extreme.func)


def _extremes(at: Execution, call: cst.Call) -> Iterator[Contest]:
    """As in `best = max(best, acc)`, or `max(accuracies)`."""
    given = _operands(call)
    if any(
        key_of(each.value) != 0
        for each in call.args
        if each.keyword and each.keyword.value in ("axis", "dim")
    ):
        return
    if len(given) == 1 and isinstance(given[0], cst.List | cst.Tuple):
        given = [each.value for each in given[0].elements]
    if len(given) == 1:
        yield Contest(at, call, given[0])
    for target, _, _ in stores_in(at.node) if len(given) > 1 else ():
        scores = [each for each in given if spelling(each) != spelling(target)]
        if len(scores) == len(given) - 1:
            yield from (Contest(at, call, score, target) for score in scores)


def _ends_of_sorted(at: Execution) -> Iterator[Contest]:
    """As in `sorted(accuracies)[-1]`."""
    for node in walk(at.node):
        match node:
            case cst.Subscript(cst.Call(args=[scores, *_]) as call, [cst.SubscriptElement(cst.Index(end))]):
                if word_of(call) in ("sort", "sorted") and at.block.code_for(end) in ("0", "-1"):
                    yield Contest(at, call, scores.value)


def compares_with(node: cst.CSTNode, variables: set[str]) -> bool:
    """As `probabilities > cutoff` does."""
    comparisons = (each for each in walk(node) if isinstance(each, cst.Comparison))
    return any(
        isinstance(each.comparisons[0].operator, _ORDERINGS)
        and word_of(each.comparisons[0].comparator) in variables
        for each in comparisons
    )
