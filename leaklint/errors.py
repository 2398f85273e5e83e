"""Mistakes that the user can mend."""

from collections.abc import Iterable


class UsageError(ValueError):
    """A wrong option, setting, baseline or git reference. The message says how to mend it."""


def unknown(kind: str, word: str, valid: Iterable[str]) -> str:
    """Say that `word` is not valid, and name the nearest word that is."""
    return f"unknown {kind} `{word}`; did you mean `{nearest(word, valid)}`?"


def nearest(word: str, valid: Iterable[str], least_likeness: float = 0) -> str | None:
    from difflib import SequenceMatcher

    def likeness(candidate: str) -> tuple[float, float]:
        matcher = SequenceMatcher(None, word.lower(), candidate.lower())
        # The second measure ignores order, so swapped characters break a tie.
        return matcher.ratio(), matcher.quick_ratio()

    return max((each for each in valid if likeness(each)[0] >= least_likeness), key=likeness, default=None)
