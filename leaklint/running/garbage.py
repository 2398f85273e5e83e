"""Collecting garbage between files, when nearly all of it is dead, and not in the middle of a parse."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_OBJECTS_WITHIN_A_FILE = 2_000_000
_OBJECTS_BETWEEN_COLLECTIONS = 700_000
_COLLECTIONS_BETWEEN_DEEPER_ONES = 2


@contextmanager
def deferred() -> Iterator[None]:
    """The caller's own settings come back afterwards, since it may be a long-lived program."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_WITHIN_A_FILE)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def import_for_good(module: str) -> None:
    """Import a large module straight into the oldest generation, which `collect` never walks.

    That also leaves its pages shared with forked workers. It happens once: each `freeze` resets the
    collector's counts, so a program that checks again and again would never get a full collection.
    """
    if module not in sys.modules:
        import_module(module)
        if gc.get_freeze_count() == 0:
            gc.freeze()
            gc.unfreeze()


def collect() -> None:
    """Between files nearly everything is dead. A short run ends before it has to collect at all."""
    new_objects, collections, _ = gc.get_count()
    if new_objects > _OBJECTS_BETWEEN_COLLECTIONS:
        gc.collect(1 if collections >= _COLLECTIONS_BETWEEN_DEEPER_ONES else 0)
