"""LK105: apply to the held-out rows what was learnt from the training rows."""

import re
from collections.abc import Iterator

from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import only, require
from leaklint.fixes.steps import FITS, worker_of
from leaklint.fixes.twins import recipe, require_same_operands, reuse_statistics
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables
from leaklint.flow.events import Evaluation, Lesson
from leaklint.flow.facts import Facts, learnings_in, target_of
from leaklint.flow.leaks import Leak
from leaklint.flow.relations import apart, share_origin
from leaklint.flow.roles import Role, role_of
from leaklint.flow.steps import Step


def plan(code: Variables, leak: Leak, facts: Facts) -> Fix:
    learning, evaluation = (
        require(leak.learning, "the step is known"),
        require(leak.evaluation, "it is scored"),
    )
    runs = [step for step in facts.flow.steps if step.site == learning.step.site]
    is_held_out = runs == [learning.step] or set(runs) <= _held_out_steps(facts, evaluation)
    require(is_held_out, "no caller gives it training rows")
    site = code.place(learning.step)
    trained = [
        code.place(each.step)
        for each in learnings_in(evaluation.fit.features, target_of(evaluation.fit))
        if each.is_fitted == learning.is_fitted and each.step.site.path == learning.step.site.path
        if each.lesson is learning.lesson and not apart(each.rows, evaluation.training_rows)
    ]
    if learning.is_fitted:
        return _reuse_step(code, site, trained)
    # One finding stands for all the statistics of a statement, such as a mean and a deviation.
    own = [
        each
        for each in learnings_in(evaluation.rows_given, None)
        if each.step.site.path == learning.step.site.path and apart(each.rows, evaluation.training_rows)
        if code.place(each.step).statement is site.statement
    ]
    require(all(each.lesson is Lesson.STATISTIC for each in own), "each is one value for a column")
    are_alike = share_origin(learning.rows, evaluation.training_rows)
    return reuse_statistics(code, [code.place(each.step) for each in own], trained, are_alike=are_alike)


def _held_out_steps(facts: Facts, evaluation: Evaluation) -> set[Step]:
    """The steps that learn from held-out rows alone."""
    learnings = (each for other in facts.held_out for each in learnings_in(other.rows_given, None))
    return {each.step for each in learnings if apart(each.rows, evaluation.training_rows)}


def _features(fit: Place) -> Place:
    return require(fit.argument(0, "X"), "it is given features")


def _reuse_step(code: Variables, refit: Place, trained: list[Place]) -> Fix:
    require(refit.member == "fit_transform", "it is fitted and applied at once")
    worker = worker_of(code, refit)
    fits = [fit for fit in trained if fit.member in FITS and fit.owner]
    same = [fit for fit in fits if worker.place.name and _holder(fit) == worker.place.name]
    alike = same or [fit for fit in fits if worker_of(code, fit).maker.text == worker.maker.text]
    fit = only(alike, "one such step was fitted on the training rows")
    original = worker_of(code, fit)
    require(original.maker.text == worker.maker.text, "both steps have the same settings")
    data, rows = _features(fit), _features(refit)
    require(recipe(data) == recipe(rows), "both take the same columns")
    require_same_operands(code, data, rows)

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
            is_held_out = _is_sibling(_features(call), rows)
            is_twin = (
                is_held_out and call.member == "fit_transform" and recipe(_features(call)) == recipe(data)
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
    """Whether it is another held-out part of the same data, as `X_val` is beside `X_test`."""
    names = table.root.name, held_out.root.name
    stems = {re.sub(r"valid(ation)?|val|test|dev", "", name.lower()) for name in names}
    return len(stems) == 1 and role_of(names[0]) in (Role.TEST, Role.VALIDATION)


def _holder(fit: Place) -> str:
    """The variable that holds a step once it is fitted."""
    named = assigned_name(fit) if fit.member == "fit" else None
    return named.name if named else fit.owner.name if fit.owner else ""
