"""Finds a window that is said to reach into its horizon, and is centred on a statistic of all of it.

    window = series[start : start + lookback + horizon]
    window = (window - window.mean()) / window.std()

A model that predicts each next step cuts no target off, so only the words show that the end is the future.
"""

from collections.abc import Iterator

import libcst as cst

from leaklint.flow import limits, names
from leaklint.flow.events import ClaimedHorizon
from leaklint.interpreter.claims.history import History, Write
from leaklint.interpreter.claims.reading import operands, piece_of, spelling, walk, word_of
from leaklint.interpreter.state import Execution

_CONVERSIONS = ("values", "astype", "to_numpy", "copy", "float", "array", "asarray", "tensor")


def claimed_horizons(history: History) -> Iterator[ClaimedHorizon]:
    for at in (each for each in history.executions if type(each.node) is cst.Assign and each.context.callers):
        for node in walk(at.node):
            if type(node) is cst.BinaryOperation and type(node.operator) is cst.Subtract:
                statistic = _statistic_of(node.left, Write(at, node.right), history)
                if statistic and (window := _window_behind(Write(at, node.left), history)):
                    steps = (history.step(each.at, each.value) for each in (statistic, window))
                    yield ClaimedHorizon(*steps)


def _statistic_of(rows: cst.CSTNode, centre: Write, history: History) -> Write | None:
    """The call, if what is taken from `rows` is their own mean or minimum."""
    found = (_assigned(centre, history) or centre) if type(rows) is cst.Name else None
    if found and isinstance(call := found.value, cst.Call) and word_of(call) in ("mean", "min"):
        subjects = (*operands(call.func), *(each.value for each in call.args[:1]))
        is_of_them = any(type(each) is cst.Name and each.value == spelling(rows) for each in subjects)
        return found if is_of_them and found.at.scope is centre.at.scope else None
    return None


def _assigned(variable: Write, history: History) -> Write | None:
    match history.writes(variable.value, variable.at):
        case [write] if write.replaces and not write.taken:
            return write
        case [write] if write.replaces and (piece := piece_of(write.value, write.taken[0])):
            return Write(write.at, piece)
    return None


def _window_behind(rows: Write, history: History) -> Write | None:
    """The last slice that was taken, if it is as wide as a history and a horizon together."""
    for _ in range(limits.CLAIM_DEPTH):
        at, node = rows.at, rows.value
        match node:
            case cst.Subscript(slice=[cst.SubscriptElement(cst.Slice(lower, upper)), *_]):
                width = _words_behind(upper, at, history) - _words_behind(lower, at, history)
                has_both = any(map(names.names_a_history, width)) and any(map(names.names_a_horizon, width))
                return rows if has_both else None
            case cst.Subscript(value=whole, slice=[_]) if _lists_columns(node):
                rows = Write(at, whole)
            case cst.Attribute() | cst.Call() if word_of(node) in _CONVERSIONS:
                rows = Write(at, _converted(node))
            case _ if earlier := _assigned(rows, history):
                rows = earlier
            case _:
                break
    return None


def _lists_columns(node: cst.Subscript) -> bool:
    return any(names.names_columns(word_of(each)) for each in walk(node.slice[0]))


def _converted(node: cst.Attribute | cst.Call) -> cst.CSTNode:
    """The `rows` of `rows.values`, `rows.astype(float)` or `np.array(rows)`."""
    if isinstance(node, cst.Attribute):
        return node.value
    is_a_function = word_of(node) in ("array", "asarray", "tensor") and node.args
    return node.args[0].value if is_a_function else node.func


def _words_behind(amount: cst.CSTNode | None, at: Execution, history: History, depth: int = 3) -> set[str]:
    """Those of a sum's terms, and of the sums that they were set to."""
    if isinstance(amount, cst.BinaryOperation):
        terms = (amount.left, amount.right) if type(amount.operator) is cst.Add else (amount.left,)
        return {word for term in terms for word in _words_behind(term, at, history, depth)}
    earlier = _assigned(Write(at, amount), history) if amount and depth else None
    if earlier and isinstance(earlier.value, cst.BinaryOperation):
        return _words_behind(earlier.value, earlier.at, history, depth - 1)
    return {word_of(amount)} if amount else set()
