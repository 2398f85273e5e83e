"""Cutting joined tables apart again: `concat([a, b])[:len(a)]` is `a`."""

from itertools import accumulate

from leaklint.flow.linear import ZERO, LinearExpr
from leaklint.flow.names import Role
from leaklint.flow.rows import Length, Part, Rows

_A_GLANCE = 50
"""A constant slice this short is a look at the first rows, not the seam between two files."""


def parts_between(rows: Rows, start: LinearExpr, stop: LinearExpr) -> Rows:
    """The whole parts that lie between two positions, or none if either is not at a seam."""
    if len(rows) < 2:
        return ()
    first, last = _seam(rows, start), _seam(rows, stop)
    return () if first is None or last is None else rows[first:last]


def _seam(rows: Rows, position: LinearExpr) -> int | None:
    """How many of the joined parts come before `position`, if it lies between two of them."""
    seams = list(accumulate((part.length for part in rows), LinearExpr.plus, initial=ZERO))
    if position in seams:
        return seams.index(position)
    counted = [seam.only(Length) for seam in seams]
    is_near_end = position.constant > -_A_GLANCE
    if position.only(Length).terms and position.only(Length) in counted[1 : None if is_near_end else -1]:
        return counted.index(position.only(Length))
    is_train_and_test = [part.role for part in rows] == [Role.TRAINING, Role.TEST]
    is_a_share = any(weight != 1 for _, weight in position.terms)
    is_a_glance = any(
        not gap.terms and gap.constant < _A_GLANCE for gap in (position, seams[-1].minus(position))
    )
    return 1 if is_train_and_test and not is_a_share and not is_a_glance else None


def without_run_up(rows: Rows) -> Rows:
    """The last few rows of a part, put before the next to fill its first window, are not that part's."""
    is_few = len(rows) == 2 and not rows[0].length.only(Length).terms and rows[1].length.only(Length).terms
    return rows[1:] if is_few else rows


def rejoined(rows: Rows) -> Rows:
    """These rows, and the whole of any table that has both its sides among them."""
    wholes = (
        Part(origin, cuts[:-1])
        for origin, cuts in rows
        if cuts and Part(origin, (*cuts[:-1], cuts[-1].complement)) in rows
    )
    return tuple(dict.fromkeys((*rows, *wholes)))
