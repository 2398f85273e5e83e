"""Places where the analysis lost track, and why."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from leaklint.flow.steps import Site


class Reason(StrEnum):
    UNKNOWN_CALL = "unknown-call"
    UNREADABLE_MODULE = "unreadable-module"
    UNDEFINED_NAME = "undefined-name"
    NO_CALLER = "no-caller"  # a parameter of a function that nothing calls
    UNREACHED_CODE = "unreached-code"  # an inner function that scores a model was never run
    DYNAMIC_LOOKUP = "dynamic-lookup"
    RUN_TIME_INPUT = "run-time-input"
    UNREADABLE_SETTINGS = "unreadable-settings"
    AMBIGUOUS_FILE = "ambiguous-file"  # several stages save it
    LIMIT = "limit"
    UNTRACKED_ROWS = "untracked-rows"  # a table was built in a way that is not followed row by row
    SAME_ROWS = "same-rows"  # the only score that was found is on the training rows
    UNRELATED_ROWS = "unrelated-rows"  # the training and the judged rows may or may not overlap
    UNRELATED_LEARNING = "unrelated-learning"  # so may the judged rows and those that a step learnt from
    UNCONNECTED_SCORE = "unconnected-score"
    UNCONNECTED_TRAINING = "unconnected-training"
    UNCONNECTED_SPLIT = "unconnected-split"
    FORGOTTEN_SPLIT = "forgotten-split"  # what one part's labels chose is saved for all rows
    UNSEEN_MODEL = "unseen-model"
    UNSEEN_SCORE = "unseen-score"
    UNEXPLAINED_COMPARISON = "unexplained-comparison"  # a loop compares a test score, to no known end
    UNTYPED_TARGET = "untyped-target"  # it is among the features if it is a number
    UNTRACKED_LEAD = "untracked-lead"  # a column that reads ahead may or may not be among the features
    UNTRACKED_RELATIVES = "untracked-relatives"  # several samples come of one row, and are split at random
    UNTRACKED_WINDOWS = "untracked-windows"  # overlapping windows were cut on the way to a random split

    @property
    def is_about_overlap(self) -> bool:
        return self in (Reason.SAME_ROWS, Reason.UNRELATED_ROWS, Reason.UNRELATED_LEARNING)


class Gap(NamedTuple):
    reason: Reason
    site: "Site"
    subject: str = ""
    """What it is about, where the site does not say: a dotted name, a parameter or a limit."""
    is_at_source: bool = False
    """Whether the rows start here, as opposed to passing through."""
    loops: int = 0
    """For a call, how many loops were running where the oldest of the tables that it was given began."""
    is_optional: bool = False
    """Whether unseen code may leave it out: a parameter with a default, or a key read by `get`."""
