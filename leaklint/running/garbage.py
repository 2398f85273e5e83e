"""Collecting garbage between files, when nearly all of it is dead, and not in the middle of a parse."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_FILES = 200_000
_OBJECTS_WITHIN_A_FILE = 2_000_000
_ROUNDS_BETWEEN_FULL_COLLECTIONS = 8


@contextmanager
def deferred() -> Iterator[None]:
    """The caller's own settings come back afterwards, since it may be a long-lived program."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_WITHIN_A_FILE)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def frozen() -> Iterator[None]:
    """Keep the collector off what exists now, which also leaves its pages shared with forked workers."""
    was_frozen = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()


def collect_if_due() -> None:
    young, rounds, _ = gc.get_count()
    if young > _OBJECTS_BETWEEN_FILES:
        gc.collect(2 if rounds >= _ROUNDS_BETWEEN_FULL_COLLECTIONS else 0)
