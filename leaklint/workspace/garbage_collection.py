"""Collecting garbage between files, when nearly all of it is dead, and not in the middle of a parse.

In a host, the collector is left alone.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from leaklint import process

_OBJECTS_WITHIN_A_FILE = 2_000_000
_FILES_BETWEEN_DEEPER_COLLECTIONS = 100


@contextmanager
def deferred() -> Iterator[None]:
    """The usual settings come back afterwards, since a language server lives on."""
    if not process.is_ours():
        yield
        return
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_WITHIN_A_FILE)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def import_for_good(*modules: str) -> None:
    """Import large modules straight into the oldest generation, which `collect` never walks.

    That also leaves their pages shared with forked workers. It happens once: each `freeze` resets the
    collector's counts, so a program that checks again and again would never get a full collection.
    """
    if modules[-1] not in sys.modules:
        for module in modules:
            import_module(module)
        if process.is_ours() and gc.get_freeze_count() == 0:
            gc.freeze()
            gc.unfreeze()


def collect() -> None:
    """After a file nearly all that is new is dead, and still in the processor's cache."""
    if process.is_ours():
        gc.collect(1 if gc.get_count()[1] >= _FILES_BETWEEN_DEEPER_COLLECTIONS else 0)
