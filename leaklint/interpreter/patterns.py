"""The `match` statement."""

from collections.abc import Sequence
from functools import reduce

import libcst as cst

from leaklint.interpreter.branches import fork
from leaklint.interpreter.conditions import either
from leaklint.interpreter.state import Exit, Interpreter, executes
from leaklint.values.base import TRUE, Value
from leaklint.values.hooks import External
from leaklint.values.unknown import Unknown


@executes(cst.Match)
def _match(it: Interpreter, node: cst.Match) -> Exit | None:
    subject = it.evaluate(node.subject)

    def first_of(cases: Sequence[cst.MatchCase]) -> Exit | None:
        if not cases:
            return None
        case = cases[0]
        it.statement = node
        test = _matches(it, case.pattern, it.on_this_path(subject))
        if case.guard and test.truth is not False:
            test = _both(test, it.evaluate(case.guard))
        return fork(it, node.subject, test, lambda: it.execute(case.body.body), lambda: first_of(cases[1:]))

    return first_of(node.cases)


def _both(first: Value, second: Value) -> Value:
    return either(first, second, settles_on=False)


def _matches(it: Interpreter, pattern: cst.CSTNode, subject: Value) -> Value:
    """Whether the subject matches. Names that the pattern captures are bound."""
    match pattern:
        case cst.MatchValue(value=value) | cst.MatchSingleton(value=value):
            wanted = it.evaluate(value)
            it.begin(value, subject)
            return it.operate("==" if isinstance(pattern, cst.MatchValue) else "is", subject, wanted)
        case cst.MatchOr():
            tests = (_matches(it, option.pattern, subject) for option in pattern.patterns)
            return reduce(lambda first, second: either(first, second, settles_on=True), tests)
        case cst.MatchAs() | cst.MatchStar():
            if pattern.name:
                it.bind(pattern.name.value, subject)
            inner = pattern.pattern if isinstance(pattern, cst.MatchAs) else None
            return _matches(it, inner, subject) if inner else TRUE
        case cst.MatchClass():
            test = it.invoke(External("builtins.isinstance"), [subject, it.evaluate(pattern.cls)])
            parts = [(part.pattern, it.attribute(subject, part.key.value)) for part in pattern.kwds]
            parts += [
                (part.value, subject if len(pattern.patterns) == 1 else it.unknown([subject]))
                for part in pattern.patterns
            ]
            return reduce(_both, (_matches(it, *part) for part in parts), test)
        case cst.MatchList() | cst.MatchTuple():
            elements = [part if isinstance(part, cst.MatchStar) else part.value for part in pattern.patterns]
            starred = next((at for at, part in enumerate(elements) if isinstance(part, cst.MatchStar)), None)
            values = subject.resolved.unpack(it, [""] * len(elements), starred)
            fits: Value = TRUE if list(values) == list(subject.parts) else Unknown()
            return reduce(_both, (_matches(it, *part) for part in zip(elements, values, strict=True)), fits)
        case cst.MatchMapping():
            for element in pattern.elements:
                _matches(it, element.pattern, it.item(subject, it.evaluate(element.key)))
    return Unknown()
