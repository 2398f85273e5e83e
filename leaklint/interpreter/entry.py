"""Interprets one script or notebook from the top, and then the functions that nothing called."""

import re
from collections import Counter

from leaklint import process
from leaklint.flow import limits
from leaklint.flow.gaps import Reason
from leaklint.flow.names import names_test_case, names_unit_test
from leaklint.flow.steps import Context
from leaklint.interpreter import classes, loops, patterns  # noqa: F401  (they register statements)
from leaklint.interpreter.builtins.objects import Unbound
from leaklint.interpreter.functions import Function
from leaklint.interpreter.modules import Module
from leaklint.interpreter.state import Activation, Interpreter, OutOfSteps
from leaklint.sources.scanning import masked
from leaklint.sources.source import Unreadable
from leaklint.syntax import Program
from leaklint.values.base import Value
from leaklint.values.objects import Class, Instance
from leaklint.values.showing import show
from leaklint.values.unknown_calls import escape

_CALL = re.compile(r"(?<!def )(\.?\b\w++)\(")


def interpret(it: Interpreter, program: Program) -> None:
    """Fill `it.flow`. Passing a limit ends the run with a gap, and keeps what was recorded."""
    try:
        module = it.modules[program.path] = Module(it, program.path, "__main__")
        module.run(program)
        _run_uncalled(it, program)
    except Unreadable:  # a definition that Python accepts, and LibCST does not
        _cut_short(it, Reason.UNREADABLE_MODULE, "a definition")
    except (OutOfSteps, RecursionError) as error:
        if isinstance(error, RecursionError):
            process.require_ours()
        limit = f"{limits.STEPS:,} steps" if isinstance(error, OutOfSteps) else "nested code"
        _cut_short(it, Reason.LIMIT, limit)


def _cut_short(it: Interpreter, reason: Reason, subject: str) -> None:
    it.current, it.operands = None, ()
    it.flow.cut_short = it.gap(reason, subject)
    it.leave_loose(it.flow.cut_short)


def _run_uncalled(it: Interpreter, program: Program) -> None:
    for scope, name, definition in it.deferred:
        if scope.variables[name].value is definition:
            definition.resolved  # noqa: B018
    # Of two definitions of one name, as in a notebook, the last counts.
    functions = {each.key: each for each in it.defined if isinstance(each, Function)}.values()
    if all(function.key in it.called for function in functions):
        return
    code = masked("\n".join(dict.fromkeys(block.cell.text for block in program.blocks)))
    calls = Counter(_CALL.findall(code))
    methods: dict[Class, list[Function]] = {}
    for function in functions:
        if function.of_class:
            methods.setdefault(function.of_class, []).append(function)
        elif not calls[function.name]:  # else it is reached from its caller, or is switched off
            with it.heap.speculate():
                _run_alone(it, function, None)
    for defined, own in methods.items():
        if not any(map(names_test_case, defined.base_names)) and any(m.key not in it.called for m in own):
            _run_methods(it, defined, own, calls)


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
    is_needed = function.name == "__init__" or function.key not in it.called
    if not is_needed or names_unit_test(function.name):
        return
    with it.elsewhere(function.block, function.closure, Activation()):
        it.context = Context(uncalled=function.key)
        it.statement = function.statement
        it.begin(function.statement)
        value = function.call(it, [receiver] if receiver else [], function.unknown_flags())
        it.begin(function.statement, value)
        if value is not receiver:
            show(it, [value])
            escape(it, [value])
