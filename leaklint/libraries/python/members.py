"""The items and attributes of a value that nothing explains."""

from collections.abc import Callable

from leaklint.flow.names import role_of
from leaklint.values.values import Unknown, Value, Variable, identity


class Member(Unknown):
    __slots__ = ()


def member_of(whole: Unknown, key: Value, as_part_of_table: Callable[[], Value]) -> Value:
    """An item or attribute of an unknown value: a column of it, unless its key names a part of the rows."""
    at = identity(key)
    if (known := whole.members.get(at)) and known.value:
        return known.value
    name = at if isinstance(at, str) else ""
    is_own_table = isinstance(at, int) or role_of(name) is not None or "df" in name.split("_")
    member = Member(
        whole.taints | key.taints, whole.step, name=name, reveal=None if is_own_table else as_part_of_table
    )
    whole.members[at] = Variable(member)
    return member
