"""A file or cell could not be analysed.

## Why it matters
Code that was not analysed may hold any leak, so it must not pass as clean. The message names the
cause: a syntax error, Python 2, a damaged notebook, or a size limit that was passed. The other cells of
a notebook are still analysed.

## Leaky
    model.fit(X_train, y_train

## Sound
    model.fit(X_train, y_train)

## Not reported
Magics, shell lines, cells and notebooks in other languages, and syntax errors in a file that has
nothing to do with training a model.
"""

from collections.abc import Iterator

from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak


def check(facts: Facts) -> Iterator[Leak]:
    """Unreadable code leaves no facts. Whatever fails to read it reports it, as a `Problem`."""
    return iter(())
