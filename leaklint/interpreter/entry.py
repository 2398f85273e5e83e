"""Interprets one script or notebook from the top, and then the functions that nothing called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from leaklint import process
from leaklint.flow import limits
from leaklint.flow.gaps import Reason
from leaklint.flow.loaded_models import link_to_later_training
from leaklint.flow.names import FITTING_METHODS, names_test_case, names_unit_test, role_of
from leaklint.flow.steps import Context
from leaklint.interpreter import classes, loops, patterns  # noqa: F401  (they register statements)
from leaklint.interpreter.builtins.objects import Unbound
from leaklint.interpreter.claims import note_claims
from leaklint.interpreter.functions import Function
from leaklint.interpreter.stages import ORDINARY, Stages, Variant
from leaklint.interpreter.state import Activation, Interpreter, OutOfSteps
from leaklint.interpreter.unreached import note_unreached
from leaklint.sources.project import Standing
from leaklint.sources.scanning import masked
from leaklint.sources.source import Unreadable
from leaklint.syntax import Program
from leaklint.values.base import Value
from leaklint.values.objects import Class, Instance
from leaklint.values.showing import show
from leaklint.values.unknown_calls import escape

_CALL = re.compile(r"(?<!def )(\.?\b\w++)\(")


def interpret(it: Interpreter, program: Program, variant: Variant = ORDINARY) -> Sequence[Variant]:
    """Fill `it.flow`, and name the other runs that the project has settings for."""
    it.surroundings = stages = Stages(it, variant)
    with within_limits(it, limits.STEPS):
        stages.run_entry(program)
        link_to_later_training(it.flow)
        run_uncalled(it, program)
        note_unreached(it)
    stages.doubt_unlocated()
    note_claims(it)
    return stages.other_variants


@contextmanager
def within_limits(it: Interpreter, steps: int) -> Iterator[None]:
    """Passing a limit ends the block with a gap, and keeps what was recorded."""
    it.steps_left, context = steps, it.context
    state = it.repeats, it.control_taints, it.jumped
    try:
        yield
        return
    except Unreadable:  # a definition that Python accepts, and LibCST does not
        gap = it.gap(Reason.UNREADABLE_MODULE, "a definition")
    except OutOfSteps:
        gap = it.gap(Reason.LIMIT, f"{steps:,} steps")
    except RecursionError:
        process.require_ours()
        gap = it.gap(Reason.LIMIT, "nested code")
    it.repeats, it.control_taints, it.jumped = state
    it.current, it.execution, it.operands, it.context = None, None, (), context
    it.flow.cut_short.add(context.uncalled)
    it.leave_loose(gap)


def run_uncalled(it: Interpreter, program: Program) -> None:
    for scope, name, definition in it.deferred:
        if scope.variables[name].value is definition and _may_evaluate(it, scope.of_class, name):
            definition.resolved  # noqa: B018
    # Of two definitions of one name, as in a notebook, the last counts.
    defined = {each.key: each for each in it.defined if isinstance(each, Function)}.values()
    functions = [each for each in defined if _may_evaluate(it, each.of_class, each.name)]
    if all(function.key in it.called for function in functions):
        return
    code = masked("\n".join(dict.fromkeys(block.cell.text for block in program.blocks)))
    calls = Counter(_CALL.findall(code))
    methods: dict[Class, list[Function]] = {}
    for function in functions:
        if function.of_class:
            methods.setdefault(function.of_class, []).append(function)
        elif function.was_refused or not calls[function.name]:  # else it has a caller, or is switched off
            with it.heap.speculate():
                _run_alone(it, function, None)
    for owner, own in methods.items():
        if not any(map(names_test_case, owner.base_names)) and any(m.key not in it.called for m in own):
            _run_methods(it, owner, own, calls)


def _standing(it: Interpreter, owner: Class | None, name: str) -> Standing:
    return it.project.standing(it.entry_path, f"{owner.name}.{name}" if owner else name)


def _may_evaluate(it: Interpreter, owner: Class | None, name: str) -> bool:
    # No test runner collects a class that has a constructor, so its `test_train_split` is no test.
    is_test = names_unit_test(name) and not (owner and owner.own("__init__"))
    return not is_test and Standing.MAY_EVALUATE in _standing(it, owner, name)


def _run_methods(it: Interpreter, defined: Class, methods: list[Function], calls: Counter[str]) -> None:
    with it.heap.speculate():
        instance = Instance(defined)
        # A method that another calls should be reached from there, with real arguments.
        written = list(defined.members).index
        methods.sort(key=lambda m: (m.name != "__init__", calls[f".{m.name}"] > 0, written(m.name)))
        for method in methods:
            member = (defined.own(method.name) or method).resolved
            receiver = (defined if member.takes_class else None) if isinstance(member, Unbound) else instance
            _run_alone(it, method, receiver)


def _run_alone(it: Interpreter, function: Function, receiver: Value | None) -> None:
    if function.name != "__init__" and function.key in it.called:
        return
    before = max(it.steps_left, limits.STEPS_ALONE)
    is_in_library = Standing.USES_LIBRARY in _standing(it, function.of_class, function.name)
    allowed = limits.STEPS_ALONE_IN_LIBRARY if is_in_library else before
    is_in_estimator = bool(function.of_class and any(map(function.of_class.own, FITTING_METHODS)))
    is_a_step_of_a_fit = is_in_estimator and function.name.startswith("_")
    with it.elsewhere(function.block, function.closure, Activation()):
        it.context = Context(uncalled=function.key, is_in_estimator=is_in_estimator)
        it.statement = function.statement
        with within_limits(it, allowed):
            it.begin(function.statement)
            value = function.call(it, [receiver] if receiver else [], function.unknown_flags())
            it.begin(function.statement, value)
            it.surroundings.finish()
            if value is not receiver and not is_a_step_of_a_fit:
                show(it, [value])
                escape(it, [value])
            if isinstance(receiver, Instance):
                escape(it, _parts_kept(receiver, function))
    it.steps_left = max(before - (allowed - it.steps_left), limits.STEPS_ALONE)


def _parts_kept(instance: Instance, method: Function) -> list[Value]:
    """What a method leaves in `self.X_train` and `self.X_test` is there for whoever called it."""
    kept = (own for name in instance.members if role_of(name) and (own := instance.own(name)))
    return [own for own in kept if any(step.context.uncalled == method.key for step in own.steps)]
