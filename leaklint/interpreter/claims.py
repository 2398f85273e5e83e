"""Results that the author presents as test scores, for when the rows behind them could not be followed."""

from collections.abc import Sequence

import libcst as cst

from leaklint.flow.events import ClaimedScore
from leaklint.flow.names import Role, names_development, names_scoring, roles_in
from leaklint.interpreter.state import Interpreter
from leaklint.values.base import Value
from leaklint.values.tables import Table
from leaklint.values.unknown import Unknown


def note_claims(it: Interpreter, call: cst.Call, target: cst.BaseExpression, since: int) -> None:
    """Mark what `test_acc = evaluate(net)` or `acc = evaluate(net, test_loader)` has just bound in a loop.

    Only values made after the time `since` are marked. Any word of another part withdraws the claim.
    """
    callee, arguments = _name(call.func), [_name(argument.value) for argument in call.args]
    is_unpacked = isinstance(target, cst.Tuple | cst.List)
    for each in [element.value for element in target.elements] if is_unpacked else [target]:  # type: ignore[attr-defined]
        name = _name(each)
        if _claims_test_score(name, callee, arguments):
            it.begin(call)
            _mark(it, ClaimedScore(it.step()), it.evaluate(each), since)


def _name(node: cst.BaseExpression) -> str:
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name | cst.SimpleString) else ""


def _claims_test_score(name: str, callee: str, arguments: Sequence[str]) -> bool:
    words = [name] if roles_in(name) and names_scoring(name) else [name, callee, *arguments]
    roles = {role for word in words for role in roles_in(word)}
    is_a_score = names_scoring(name) or names_scoring(callee) or callee == "test"
    # A function called `test` is as often given validation rows, under any name.
    is_named = any(roles_in(word) for word in words if word is not callee)
    is_development = any(map(names_development, (name, *arguments)))
    return bool(name) and roles == {Role.TEST} and is_a_score and is_named and not is_development


def _mark(it: Interpreter, claim: ClaimedScore, value: Value, since: int) -> None:
    for part in value.walk():
        if isinstance(part, Unknown) and part.born > since:
            part.own_taints |= {claim}
            for member in part.members.values():
                if member.value:
                    _mark(it, claim, member.value, since)
        elif isinstance(part, Table) and part.cell.born > since and not part.has_many_rows:
            it.heap.set(part.cell, part.frame.tainted(frozenset({claim})))
