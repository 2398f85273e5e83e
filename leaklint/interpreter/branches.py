"""Branches, which fork the heap and join it again."""

from collections.abc import Callable, Sequence

import libcst as cst

from leaklint.flow.events import selection_in
from leaklint.interpreter.assignments import assign
from leaklint.interpreter.state import Exit, Interpreter, evaluates, executes
from leaklint.libraries.learning.choosing import decide, passed_on_by, picked_under
from leaklint.libraries.python.operators import compare, condition_of, truth
from leaklint.values.values import Unknown, Value, join_all

Arm = Callable[[], Exit | None]


def _nothing() -> None:
    return None


def fork(
    it: Interpreter,
    node: cst.CSTNode,
    test: Value,
    then: Arm,
    otherwise: Arm = _nothing,
    values: Sequence[Value] = (),
) -> Exit | None:
    """`values` is where the arms of a conditional expression leave theirs."""
    if (known := truth(test)) is not None:
        return then() if known else otherwise()
    statement, control_taints, returned = it.statement, it.control_taints, len(it.activation.returned)
    yes = condition_of(test)
    conditions = (yes, yes._replace(holds=not yes.holds))
    arms = []
    it.control_taints = control_taints | passed_on_by(test)
    for condition, arm in zip(conditions, (then, otherwise), strict=True):
        with it.assuming(condition) as changes:
            arms.append((arm(), changes, condition))
    it.statement, it.control_taints = statement, control_taints
    it.begin(node, test)
    decide(it, test, arms[0][1], [*values, *it.activation.returned[returned:]])
    going_on = [(changes, condition) for ending, changes, condition in arms if ending is None]
    jumping, returning = (
        [changes for ending, changes, _ in arms if ending is way] for way in (Exit.JUMP, Exit.RETURN)
    )
    it.heap.join([changes for changes, _ in going_on] or jumping or returning)
    if going_on or jumping:
        it.activation.left_early += returning
    if not going_on:
        return Exit.JUMP if jumping else Exit.RETURN if returning else Exit.RAISE
    if jumping:
        it.jumped += jumping
        it.control_taints |= selection_in(test.taints)
    if jumping or returning:
        it.context = it.context._replace(conditions=(*it.context.conditions, going_on[0][1]))
    return None


@executes(cst.If)
def _if(it: Interpreter, node: cst.If) -> Exit | None:
    orelse = node.orelse
    rest = [orelse] if isinstance(orelse, cst.If) else orelse.body.body if orelse else ()
    return fork(
        it, node.test, it.evaluate(node.test), lambda: it.execute(node.body.body), lambda: it.execute(rest)
    )


@evaluates(cst.IfExp)
def _conditional(it: Interpreter, node: cst.IfExp) -> Value:
    values: list[Value] = []
    test = it.evaluate(node.test)
    fork(
        it,
        node,
        test,
        lambda: values.append(it.evaluate(node.body)),
        lambda: values.append(it.evaluate(node.orelse)),
        values,
    )
    return picked_under(passed_on_by(test), join_all(values))


@executes(cst.Match)
def _match(it: Interpreter, node: cst.Match) -> Exit | None:
    subject = it.evaluate(node.subject)

    def first_of(cases: Sequence[cst.MatchCase]) -> Exit | None:
        if not cases:
            return None
        case = cases[0]
        test: Value = Unknown()
        if isinstance(case.pattern, cst.MatchAs) and not case.pattern.pattern and not case.guard:
            return it.execute(case.body.body)
        it.statement = node
        if isinstance(case.pattern, cst.MatchValue) and not case.guard:
            value = it.evaluate(case.pattern.value)
            it.begin(node.subject, subject)
            test = compare(it, "==", subject, value)
        return fork(it, node.subject, test, lambda: it.execute(case.body.body), lambda: first_of(cases[1:]))

    return first_of(node.cases)


@executes(cst.Try, cst.TryStar)
def _try(it: Interpreter, node: cst.Try | cst.TryStar) -> Exit | None:
    """The body is taken to succeed. A handler is another way to go, which may hold the real work."""

    def succeed() -> Exit | None:
        return it.execute(node.body.body) or it.execute(node.orelse.body.body if node.orelse else ())

    handlers = [handler.body.body for handler in node.handlers if _does_work(handler.body.body)]
    ending = fork(it, node, Unknown(), succeed, lambda: it.execute(handlers[0])) if handlers else succeed()
    if ending is Exit.RAISE and node.handlers:
        ending = None
    return it.execute(node.finalbody.body.body if node.finalbody else ()) or ending


def _does_work(body: Sequence[cst.CSTNode]) -> bool:
    """Whether a handler does more than pass, print or give up."""
    lines = [line.body if isinstance(line, cst.SimpleStatementLine) else [line] for line in body]
    kinds = {type(statement) for line in lines for statement in line}
    return bool(kinds - {cst.Pass, cst.Expr, cst.Continue, cst.Break, cst.Return}) and cst.Raise not in kinds


@executes(cst.With)
def _with(it: Interpreter, node: cst.With) -> Exit | None:
    for item in node.items:
        value = it.evaluate(item.item)
        if item.asname:
            assign(it, item.asname.name, value, names_it=False)
    return it.execute(node.body.body)


@executes(cst.Raise)
def _raise(it: Interpreter, node: cst.Raise) -> Exit:
    return Exit.RAISE


@executes(cst.Break, cst.Continue)
def _jump(it: Interpreter, node: cst.Break | cst.Continue) -> Exit:
    return Exit.JUMP
