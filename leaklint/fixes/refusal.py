"""A rewrite is planned as a proof: the first thing that cannot be shown ends it."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class NoFix(Exception):
    """Says what could not be shown."""


def require(value: T | None, claim: str) -> T:
    if not value:
        raise NoFix(claim)
    return value


def only(items: Iterable[T], claim: str) -> T:
    distinct = list(dict.fromkeys(items))
    require(len(distinct) == 1, claim)
    return distinct[0]
