"""Interprets one script or notebook from the top, and then the functions that nothing called."""

import re
from collections import Counter

from leaklint.flow.steps import Context
from leaklint.interpreter import branches, loops  # noqa: F401  (they register statements)
from leaklint.interpreter.functions import Function
from leaklint.interpreter.modules import Module
from leaklint.interpreter.state import Activation, Interpreter
from leaklint.sources.scanning import masked
from leaklint.syntax import Program
from leaklint.values.objects import Class, Instance
from leaklint.values.values import External, Value

_CALL = re.compile(r"(?<!def )(\.?\b\w++)\(")


def interpret(it: Interpreter, program: Program) -> None:
    module = it.modules[program.path] = Module(it, program.path, "__main__")
    module.run(program)
    defined = [variable.value for variable in module.members.values()]
    routines = [*defined, *(method for value in defined for method in _methods_of(value))]
    if all(routine.key in it.called for routine in routines if isinstance(routine, Function)):
        return
    code = masked("\n".join(dict.fromkeys(block.cell.text for block in program.blocks)))
    calls = Counter(_CALL.findall(code))
    for function in defined:
        # One that is called somewhere is reached from there with real arguments, or else switched off.
        if isinstance(function, Function) and not calls[function.name]:
            with it.heap.speculate():
                _run_alone(it, function, None)
    for value in defined:
        if isinstance(value, Class) and not _is_test_case(value):
            _run_methods(it, value, calls)


def _methods_of(defined: Value | None) -> list[Function]:
    members = defined.members.values() if isinstance(defined, Class) else ()
    return [member.value for member in members if isinstance(member.value, Function)]


def _is_test_case(defined: Class) -> bool:
    bases = (base.name for base in defined.foreign_bases if isinstance(base, External))
    return any(name.endswith("TestCase") for name in bases)


def _run_methods(it: Interpreter, defined: Class, calls: Counter[str]) -> None:
    methods = _methods_of(defined)
    if all(method.key in it.called for method in methods):
        return
    instance = Instance(defined)
    with it.heap.speculate():
        # A method that another calls should be reached from there, with real arguments.
        for method in sorted(methods, key=lambda m: (m.name != "__init__", calls[f".{m.name}"] > 0)):
            _run_alone(it, method, None if "staticmethod" in method.decorators else instance)


def _run_alone(it: Interpreter, function: Function, receiver: Value | None) -> None:
    is_needed = function.name == "__init__" or function.key not in it.called
    if not is_needed or function.name.lstrip("_").startswith("test_"):
        return
    with it.elsewhere(function.block, function.closure, Activation()):
        it.context = Context(uncalled=function.key)
        it.statement = function.statement
        it.begin(function.statement)
        value = function.call([receiver] if receiver else [], function.unknown_flags())
        it.begin(function.statement, value)
        if value is not receiver:
            it.returned_to_nobody(value)
