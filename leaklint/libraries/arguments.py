"""Puts a call's arguments in the words that handlers know, as its entry says."""

from collections.abc import Sequence

from leaklint.flow.taints import NO_TAINTS
from leaklint.values.base import FALSE, TRUE, Const, Items, Value
from leaklint.values.calls import Call
from leaklint.values.sequences import Seq


def respelled(call: Call) -> Call:
    entry, arguments = call.entry, call.arguments
    keywords = {entry.synonyms.get(name, name): value for name, value in call.keywords.items()}
    if entry.variadic and len(arguments) >= len(entry.parameters):
        last = len(entry.parameters) - 1
        arguments = [*arguments[:last], listed(arguments[last:])]
    for name, value in entry.defaults.items():
        if name not in entry.parameters[: len(arguments)]:
            keywords.setdefault(name, TRUE if value is True else FALSE if value is False else Const(value))
    return call._replace(arguments=arguments, keywords=keywords)


def listed(values: Sequence[Value]) -> Seq:
    """One list for `f("a", "b")`, `f(["a", "b"])` and `f("a", ["b"])`."""
    given = [value.resolved for value in values]
    if len(given) == 1 and isinstance(given[0], Seq):
        return Seq(given[0].items)
    lists = [value.items if isinstance(value, Seq) else Items((value,)) for value in given]
    return Seq(
        Items(
            tuple(value for items in lists for value in items.values),
            all(items.is_exact for items in lists),
            NO_TAINTS.union(*(items.taints for items in lists)),
            sure=frozenset().union(*(items.certain for items in lists)),
        )
    )
