"""Inner functions that score a model and were never run, such as the methods that a framework calls."""

import re

from leaklint.flow.gaps import Reason
from leaklint.interpreter.functions import Function
from leaklint.interpreter.state import Activation, Interpreter
from leaklint.sources.scanning import masked

_SCORING = re.compile(r"(?:\.evaluate|[._]score)\(")


def note_unreached(it: Interpreter) -> None:
    """They cannot be run alone, since the variables around them are gone. Each is left as a gap."""
    for function in {each.key: each for each in it.inner if isinstance(each, Function)}.values():
        if function.key in it.called:
            continue
        if _SCORING.search(masked(function.block.code_for(function.node)).partition(":")[2]):
            with it.elsewhere(function.block, function.closure, Activation()):
                it.statement = function.statement
                it.begin(function.statement)
                it.leave_loose(it.gap(Reason.UNREACHED_CODE, function.name))
