"""Loops and comprehensions. Short known collections are unrolled; otherwise one pass stands for all."""

from collections.abc import Callable
from functools import partial

import libcst as cst

from leaklint.flow.events import selection_in
from leaklint.flow.steps import Loop
from leaklint.interpreter.assignments import assign
from leaklint.interpreter.branches import fork
from leaklint.interpreter.scopes import Scope
from leaklint.interpreter.state import Exit, Interpreter, evaluates, executes
from leaklint.libraries.python.dictionaries import set_dict_item
from leaklint.libraries.python.iteration import items_of, passes_over
from leaklint.libraries.python.lists import extend
from leaklint.libraries.python.operators import truth
from leaklint.values.values import Const, Dict, Items, Seq, Unknown, Value, join_all

_MOST_REPEATS = 48
_STEPS_TO_UNROLL = 1500
"""Once a loop has cost this much, one last pass stands for the rest of its items."""


def _repeat(it: Interpreter, node: cst.For | cst.CompFor, body: Callable[[], Exit | None]) -> Exit | None:
    iterable = it.evaluate(node.iter)
    it.begin(node.iter, iterable)
    statement, repeats, control_taints = it.statement, it.repeats, it.control_taints
    items = passes_over(it, iterable, _MOST_REPEATS // repeats)
    it.repeats *= len(items.values)
    it.control_taints |= selection_in(items.taints)
    ending = None
    loop = Loop(items.is_exact, items.over, items.values)
    with it.looping(loop):
        waiting, allowed_until = list(reversed(items.values)), it.steps_left - _STEPS_TO_UNROLL
        while waiting and ending in (None, Exit.JUMP):
            if it.steps_left < allowed_until:
                waiting = [join_all(reversed(waiting))]
            it.statement = statement
            item = waiting.pop()
            assign(it, node.target, item, names_it=False)
            loop.is_in_doubt = isinstance(item, Const) and not items.is_exact and item.value not in items.sure
            ending = _one_pass(
                it, partial(fork, it, node.iter, Unknown(), body) if loop.is_in_doubt else body
            )
    it.statement, it.repeats, it.control_taints = statement, repeats, control_taints
    return ending if ending is Exit.RETURN and items.is_exact else None


def _one_pass(it: Interpreter, body: Callable[[], Exit | None]) -> Exit | None:
    outer, it.jumped = it.jumped, []
    context, control_taints = it.context, it.control_taints
    ending = body()
    for changes in it.jumped:
        it.heap.join([{}, changes])
    it.jumped, it.context, it.control_taints = outer, context, control_taints
    return ending


@executes(cst.For)
def _for(it: Interpreter, node: cst.For) -> Exit | None:
    ending = _repeat(it, node, lambda: it.execute(node.body.body))
    return ending or it.execute(node.orelse.body.body if node.orelse else ())


@executes(cst.While)
def _while(it: Interpreter, node: cst.While) -> None:
    it.evaluate(node.test)
    with it.looping(Loop(unrolled=False)):
        _one_pass(it, lambda: it.execute(node.body.body))


@evaluates(cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp)
def _comprehension(
    it: Interpreter, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
) -> Value:
    sequence, dictionary = Seq(Items(()), loops=len(it.context.loops)), Dict({})

    def add(is_certain: bool) -> None:
        if isinstance(node, cst.DictComp):
            set_dict_item(it, dictionary, it.evaluate(node.key), it.evaluate(node.value))
        else:
            extend(it, sequence, Items((it.evaluate(node.elt),), is_certain))

    def one_pass(clause: cst.CompFor, is_certain: bool = True) -> None:
        for test in (it.evaluate(condition.test) for condition in clause.ifs):
            if truth(test) is False:
                return
            if truth(test) is None:
                taints = sequence.items.taints | selection_in(test.taints)
                it.heap.set(sequence.cell, sequence.items._replace(is_partial=True, taints=taints))
                is_certain = False
        if inner := clause.inner_for_in:
            _repeat(it, inner, lambda: one_pass(inner, is_certain))
        else:
            add(is_certain)

    outer, it.scope = it.scope, Scope(it.scope)
    _repeat(it, node.for_in, lambda: one_pass(node.for_in))
    it.scope = outer
    return dictionary if isinstance(node, cst.DictComp) else sequence


@evaluates(cst.Yield)
def _yield(it: Interpreter, node: cst.Yield) -> Value:
    activation = it.activation
    activation.is_generator = True
    if isinstance(node.value, cst.From):
        extend(it, activation.yielded, items_of(it, it.evaluate(node.value.item)))
    elif node.value:
        extend(it, activation.yielded, Items((it.evaluate(node.value),)))
    return activation.yielded
