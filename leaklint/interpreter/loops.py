"""Loops and comprehensions. Short known collections are unrolled; otherwise one pass stands for all."""

from collections.abc import Callable
from functools import partial

import libcst as cst

from leaklint.flow import limits
from leaklint.flow.events import selection_in
from leaklint.flow.names import role_of
from leaklint.flow.steps import Loop, PathCondition
from leaklint.interpreter.assignments import assign
from leaklint.interpreter.branches import fork
from leaklint.interpreter.carrying import carries_data
from leaklint.interpreter.conditions import conditions_of
from leaklint.interpreter.counters import bind_counters, forget_step_counts, only_repeats
from leaklint.interpreter.name_filters import note_names_appended, note_names_kept
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.state import Exit, Interpreter, evaluates, executes
from leaklint.values.base import NONE, Const, Items, Value
from leaklint.values.dictionaries import Dict
from leaklint.values.heap import ALWAYS, Branch, Guard
from leaklint.values.joining import OneOf, join_all
from leaklint.values.numbers import Among, Range, turn_in
from leaklint.values.sequences import Seq
from leaklint.values.unknown import Unknown

Body = Callable[[], Exit | None]


def _repeat(it: Interpreter, node: cst.For | cst.CompFor, body: Body, iterable: Value) -> Exit | None:
    it.begin(node.iter, iterable)
    if not isinstance(iterable, OneOf):
        return _repeat_over(it, node, iterable, body)
    endings: set[Exit | None] = set()
    it.any_of(iterable, lambda option: endings.add(_repeat_over(it, node, option, body)))
    return endings.pop() if len(endings) == 1 else None


def _repeat_over(it: Interpreter, node: cst.For | cst.CompFor, iterable: Value, body: Body) -> Exit | None:
    statement, repeats, control = it.statement, it.repeats, it.control_taints
    items = _passes_over(it, iterable, limits.UNROLLED_PASSES // repeats, node)
    it.repeats *= len(items.values) or 1
    it.control_taints |= selection_in(items.taints)
    loop = Loop(items.is_exact, items.over, items.values, windows=items.windows, listed=items.listed)
    loop.under = items.under if items.listed else frozenset()
    loop.only_repeats = isinstance(iterable, Range) and isinstance(node, cst.For) and only_repeats(node)

    def run(item: Value) -> Exit | None:
        it.statement = statement
        it.begin(node.iter, item)
        assign(it, node.target, item, names_it=False)
        loop.is_in_doubt = isinstance(item, Const) and not items.is_exact and item.value not in items.sure
        return _one_pass(it, partial(fork, it, node.iter, Unknown(), body) if loop.is_in_doubt else body)

    ending = None
    if not items.is_exact and isinstance(node, cst.For):
        forget_step_counts(it, node.body)
    _begin_loop(it)
    with it.looping(loop):
        waiting, allowed_until = list(reversed(items.values)), it.steps_left - limits.STEPS_TO_UNROLL
        while waiting and ending in (None, Exit.JUMP):
            if it.steps_left < max(allowed_until, it.nest_unrolled_until):
                waiting = [join_all(reversed(waiting))]
            a_pass = partial(run, waiting.pop())
            ending = (
                a_pass() if items.is_exact or isinstance(node, cst.CompFor) else _twice_if_carried(it, a_pass)
            )
    it.statement, it.repeats, it.control_taints = statement, repeats, control
    return ending if ending is Exit.RETURN and items.is_exact else None


def _begin_loop(it: Interpreter) -> None:
    if not it.context.loops:
        it.nest_unrolled_until = it.steps_left - limits.STEPS_TO_UNROLL_A_NEST


def _passes_over(it: Interpreter, iterable: Value, most: int, node: cst.For | cst.CompFor) -> Items:
    """The items for which a loop's body is run: each of a few, or one that stands for many."""
    items = it.items_of(iterable)
    if isinstance(iterable, Range) and not items.is_exact and _names_a_column(node):
        items = iterable.listed(limits.UNROLLED_LAGS) or items
    if not items.values and items.is_exact and not it.context.uncalled:
        return items  # but without its caller, a function may not have seen the list being filled
    are_numbers = all(isinstance(item.identity, int | float) for item in items.values)
    if are_numbers and len(items.values) > limits.UNROLLED_NUMBERS and not _names_a_column(node):
        most = 1
    if 0 < len(items.values) <= max(1, most):
        return items
    return items.some()._replace(values=(join_all(items.values),))


def _names_a_column(node: cst.CSTNode) -> bool:
    """Whether a loop writes to `df[f"mean_{days}"]`, so that each of its numbers matters."""
    match node:
        case cst.For(body=cst.IndentedBlock(lines)) | cst.If(body=cst.IndentedBlock(lines)):
            return any(map(_names_a_column, lines))
        case cst.For(body=cst.SimpleStatementSuite(statements)) | cst.SimpleStatementLine(statements):
            return any(map(_names_a_column, statements))
        case cst.Assign([cst.AssignTarget(cst.Subscript(slice=[cst.SubscriptElement(cst.Index(key))]))]):
            return type(key) is cst.FormattedString
    return False


def _twice_if_carried(it: Interpreter, a_pass: Body) -> Exit | None:
    """Run a pass that stands for many, and once more if it leaves the next one other data to train on."""
    if it.steps_left < it.nest_unrolled_until:
        return a_pass()
    start, fits = len(it.flow.steps), len(it.flow.fits)
    with it.heap.speculate() as changes:
        ending = a_pass()
    is_carried = ending is None and carries_data(it.flow, start, it.flow.fits[fits:], changes)
    it.heap.join([Branch(changes)])
    return a_pass() if is_carried else ending


def _one_pass(it: Interpreter, body: Callable[[], Exit | None]) -> Exit | None:
    outer, it.jumped = it.jumped, []
    context, control_taints = it.context, it.control_taints
    ending = body()
    it.rejoin(it.jumped)
    it.jumped, it.context, it.control_taints = outer, context, control_taints
    return ending


@executes(cst.For)
def _for(it: Interpreter, node: cst.For) -> Exit | None:
    iterable = it.evaluate(node.iter)
    ending = _repeat(it, node, lambda: it.execute(node.body.body), iterable)
    if isinstance(iterable, Seq) and iterable.items.sure:
        note_names_appended(it, node, iterable)
    return ending or it.execute(node.orelse.body.body if node.orelse else ())


@executes(cst.While)
def _while(it: Interpreter, node: cst.While) -> None:
    if it.evaluate(node.test).truth is False:
        return
    over = bind_counters(it, node)
    forget_step_counts(it, node.body)
    _begin_loop(it)
    with it.looping(Loop(unrolled=False, over=over)):
        fits = len(it.flow.fits)
        _twice_if_carried(it, partial(_one_pass, it, lambda: it.execute(node.body.body)))
        if it.flow.fits[fits:] and isinstance(node.test, cst.Comparison | cst.BooleanOperation):
            it.evaluate(node.test)  # it may now read a score, as in `while accuracy < goal`


@evaluates(cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp)
def _comprehension(
    it: Interpreter, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
) -> Value:
    sequence, dictionary = Seq(Items(()), loops=len(it.context.loops)), Dict({})

    dealt: list[Guard] = []

    def add(is_certain: bool) -> None:
        if isinstance(node, cst.DictComp):
            dictionary.set_item(it, it.evaluate(node.key), it.evaluate(node.value))
        else:
            sequence.extend(it, Items((it.evaluate(node.elt),), is_certain))

    def one_pass(clause: cst.CompFor, is_certain: bool = True, under: Guard = ALWAYS) -> None:
        for test in (it.evaluate(condition.test) for condition in clause.ifs):
            if test.truth is False:
                return
            if test.truth is None:
                taints = sequence.items.taints | selection_in(test.taints)
                it.heap.set(sequence.cell, sequence.items._replace(is_partial=True, taints=taints))
                under |= frozenset(filter(_deals_rows, conditions_of(test, True)))
                is_certain = False
        if inner := clause.inner_for_in:
            _repeat(it, inner, lambda: one_pass(inner, is_certain, under), it.evaluate(inner.iter))
        else:
            dealt.append(under)
            add(is_certain)

    outer, it.scope = it.scope, Scope(it.scope)
    iterable = it.evaluate(node.for_in.iter)
    _repeat(it, node.for_in, lambda: one_pass(node.for_in), iterable)
    if always := dealt and frozenset.intersection(*dealt):
        it.heap.set(sequence.cell, sequence.items._replace(under=sequence.items.under | always))
    if isinstance(iterable, Seq) and not isinstance(node, cst.DictComp):
        note_names_kept(it, node, iterable, sequence)
    it.scope = outer
    return dictionary if isinstance(node, cst.DictComp) else sequence


def _deals_rows(condition: PathCondition) -> bool:
    """Whether it is like `at % 5 != fold`, `row["split"] == "test"` or `row not in held_out`."""
    is_named = isinstance(condition.value, str) and condition.holds and role_of(condition.value)
    return bool(turn_in(condition.subject) or is_named or isinstance(condition.subject, Among))


@evaluates(cst.Yield)
def _yield(it: Interpreter, node: cst.Yield) -> Value:
    activation = it.activation
    if activation.yielded is None:
        activation.yielded = Seq(Items(()), loops=len(activation.called_in.loops))
        activation.yielded.cell.born = it.scope.born  # so that it is there in the other branches too
    if isinstance(node.value, cst.From):
        activation.yielded.extend(it, it.items_of(it.evaluate(node.value.item)))
    else:
        activation.yielded.extend(it, Items((it.evaluate(node.value) if node.value else NONE,)))
    return Unknown()
