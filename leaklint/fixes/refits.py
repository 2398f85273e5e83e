"""LK105: apply to the held-out rows what was learnt from the training rows."""

import re
from collections.abc import Iterator

import libcst as cst

from leaklint.fixes.outline import is_at
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import only, require
from leaklint.fixes.steps import FITS, worker_of
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables
from leaklint.flow.events import Learning, Lesson
from leaklint.flow.facts import Facts, learnings_in, target_of
from leaklint.flow.leaks import Leak
from leaklint.flow.relations import apart, share_origin
from leaklint.flow.roles import Role, role_of

_SUMMARIES = frozenset({"mean", "median", "mode", "min", "max", "std", "quantile"})


def plan(code: Variables, leak: Leak, facts: Facts) -> Fix:
    learning, evaluation = (
        require(leak.learning, "the step is known"),
        require(leak.evaluation, "it is scored"),
    )
    site = code.place(learning.step)
    given = {id(each.rows_given.columns): each for each in facts.held_out}.values()
    learnt = {learning for each in given for learning in learnings_in(each.rows_given, target_of(each.fit))}
    held_out = [each for each in learnt if apart(each.rows, evaluation.training_rows)]
    runs = {step for step in facts.flow.steps if is_at(step, site)}
    require(runs <= {each.step for each in held_out}, "no caller gives it training rows")
    trained = [
        code.place(each.step)
        for each in learnings_in(evaluation.fit.features, target_of(evaluation.fit))
        if each.is_fitted == learning.is_fitted and each.step.site.path == learning.step.site.path
        if each.lesson is learning.lesson and not apart(each.rows, evaluation.training_rows)
    ]
    if learning.is_fitted:
        return _reuse_step(code, site, trained, held_out)
    require(learning.lesson is Lesson.STATISTIC, "it is one value for each column")
    return _reuse_statistic(
        code, site, trained, are_alike=share_origin(learning.rows, evaluation.training_rows)
    )


def _features(fit: Place) -> Place:
    return require(fit.argument(0, "X"), "it is given features")


def _table_in(expression: Place) -> Place:
    return require(expression.root if expression.root.name else None, "it starts from a variable")


def _recipe(expression: Place) -> str:
    """The code, whichever table it starts from."""
    return re.sub(r"\s", "", expression.text.removeprefix(_table_in(expression).name)).replace('"', "'")


def _require_same_operands(code: Variables, earlier: Place, later: Place) -> None:
    """Apart from the table, the variables in two expressions of one recipe must hold the same."""
    require(earlier.statement.dominates(later.statement), "the training rows come first")
    require(earlier.statement.scope is later.statement.scope, "both are in one function")
    require(not earlier.is_deferred and not later.is_deferred, "each runs once in its statement")
    names = {name.name: name for name in later.names}
    for name in earlier.names:
        if name != _table_in(earlier) and not code.is_steady(name, later.statement):
            first, second = code.value(name), code.value(names[name.name])
            require(first.text == second.text and code.strings(name), "they take the same columns")


def _reuse_step(code: Variables, refit: Place, trained: list[Place], held_out: list[Learning]) -> Fix:
    require(refit.member == "fit_transform", "it is fitted and applied at once")
    worker = worker_of(code, refit)
    fits = [fit for fit in trained if fit.member in FITS and fit.owner]
    same = [fit for fit in fits if worker.place.name and _holder(fit) == worker.place.name]
    alike = same or [fit for fit in fits if worker_of(code, fit).maker.text == worker.maker.text]
    fit = only(alike, "one such step was fitted on the training rows")
    original = worker_of(code, fit)
    require(original.maker.text == worker.maker.text, "both steps have the same settings")
    data, rows = _features(fit), _features(refit)
    require(_recipe(data) == _recipe(rows), "both take the same columns")
    _require_same_operands(code, data, rows)

    patch, name, refits = Patch(), _holder(fit), [refit]
    remade = assigned_name(worker.maker) if worker.maker != original.maker else None
    if remade:
        require(remade.statement.precedes(refit.statement) and not worker.maker.access, "it is made for this")
        require(
            remade.name == name or code.reads(remade) == [worker.place], "nothing else uses the second step"
        )
        if comments := patch.remove(remade.statement):
            patch.insert_before(refit.statement, comments, is_shown=False)
    if name:
        variable = (assigned_name(fit) if fit.member == "fit" else None) or original.place
        gone = [fit.statement, *([remade.statement] if remade else [])]
        require(code.is_steady(variable, refit.statement, gone), "it is the same step")
        for call in _fits_between(code, variable, fit, refit):
            is_held_out = any(is_at(each.step, call) for each in held_out) or _is_sibling(
                _features(call), rows
            )
            is_twin = (
                is_held_out and call.member == "fit_transform" and _recipe(_features(call)) == _recipe(data)
            )
            require(is_twin, "it is not fitted on anything else first")
            refits.append(call)
    else:
        name = original.new_name(code)
        patch.insert_before(fit.statement, [f"{name} = {original.place.text}"])
        patch.replace(original.place, name)
    for call in refits:
        patch.replace(call, f"{name}.transform({_features(call).text})")
    return patch.finish("apply the step that was fitted on the training rows")


def _fits_between(code: Variables, step: Place, fit: Place, refit: Place) -> Iterator[Place]:
    """The calls that may fit a step again before `refit` runs."""
    start, end = fit.statement, refit.statement
    last = max([end.order, *(loop.last for loop in end.loops if loop.order > start.order)])
    for read in code.variable(step):
        here = read.statement
        if read.is_target or not (start.order <= here.order <= last or here.scope is not start.scope):
            continue
        if not read.access:
            user = read.receiving_call
            is_harmless = user and (user.member or user.callee.name) in ("dump", "print")
            require(is_harmless or here.order >= last, "nothing else can fit it first")
        elif read.accessed.startswith(("fit", "partial_fit")) and read.access not in (fit, refit):
            yield read.access


def _is_sibling(table: Place, held_out: Place) -> bool:
    """A part that is prepared and never scored is known only by its name: `X_val` beside `X_test`."""
    names = table.root.name, held_out.root.name
    stems = {re.sub(r"valid(ation)?|val|test|dev", "", name.lower()) for name in names}
    return len(stems) == 1 and role_of(names[0]) in (Role.TEST, Role.VALIDATION)


def _holder(fit: Place) -> str:
    """The variable that holds a step once it is fitted."""
    named = assigned_name(fit) if fit.member == "fit" else None
    return named.name if named else fit.owner.name if fit.owner else ""


def _reuse_statistic(code: Variables, statistic: Place, trained: list[Place], *, are_alike: bool) -> Fix:
    source = require(statistic.owner if statistic.member in _SUMMARIES else None, "it is a plain summary")
    if source.member == "dropna" and source.owner and not source.positional:
        source = source.owner
    require(source.name or (source.owner and source.owner.name), "it summarises a table or its columns")
    table = _table_in(source)
    require(not code.dotted(table) or not code.entry(statistic), "it is a method of the table")
    twins = [
        each for each in trained if each.member == statistic.member and _recipe(each) == _recipe(statistic)
    ]
    twin = only(twins, "the training rows have one such summary")
    _require_same_operands(code, twin, statistic)
    require(twin.statement.loops == statistic.statement.loops, "both are in the same loop")
    require(
        twin.statement.action and _table_in(twin).name != table.name, "the training rows have their own name"
    )
    require(not any(type(outer) is cst.IfExp for outer in twin.ancestors), "it is always worked out")
    # Arithmetic with the summary of a whole frame would bring in the columns that only the other one has.
    user = statistic.receiving_call
    require(not source.name or are_alike or (user and user.member == "fillna"), "the columns are the same")

    if (
        twin.access
        and statistic.access
        and _recipe(twin.access) == _recipe(statistic.access) == f"{_recipe(twin)}[0]"
    ):
        value, reuse = twin.access, statistic.access
    else:
        value, reuse = twin, statistic
    column = source.key.string if source.key else None
    subject = re.sub(r"\W+", "_", column).strip("_").lower() if column else ""
    subject = subject if subject.isidentifier() else "train"
    name = code.fresh(f"{subject}_{statistic.member}", f"training_{subject}_{statistic.member}")

    patch = Patch()
    patch.insert_before(twin.statement, [f"{name} = {value.text}"])
    patch.replace(value, name)
    patch.replace(reuse, name)
    return patch.finish("apply the training rows' value to both parts")
