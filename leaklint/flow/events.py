"""What a program did that bears on leakage."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from leaklint.flow.columns import Field
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap
from leaklint.flow.linear import ZERO, LinearExpr
from leaklint.flow.names import Role
from leaklint.flow.rows import Rows, Split
from leaklint.flow.steps import Loop, Step
from leaklint.flow.taints import NO_TAINTS, Taint, Taints

WHOLE_SERIES = LinearExpr(math.inf)
"""The reach of a two-sided filter or a decomposition."""


class LearningKind(Enum):
    TRANSFORM = auto()
    SELECTION = auto()
    TARGET_ENCODING = auto()
    STATISTIC = auto()
    GROUP_STATISTIC = auto()
    CORRELATION = auto()
    RESAMPLING = auto()
    LOOK_AHEAD = auto()
    SEARCH = auto()
    UNSURE = auto()  # perhaps only a list of categories, so it makes a gap and never a finding


@dataclass(eq=False, slots=True)
class Learning(Taint):
    """Something taken from a set of rows as a whole."""

    kind: LearningKind
    step: Step
    data: Frame
    subjects: frozenset[Hashable] | None = None
    """The names of the columns that were summarised, or None for whichever is picked from the result."""
    reach: LinearExpr = ZERO
    """How many rows ahead it reads."""
    is_fitted: bool = False
    """Learnt by a library's transformer or sampler, not by hand."""
    is_stacked: bool = False
    """Learnt by a model whose predictions are features of the next."""
    picks_columns: bool = False
    """It is applied by keeping some columns, though it saw no labels."""
    blends_columns: bool = False
    """Each column that it gives back may take in every one that it was given."""
    spans_folds: bool = False
    """Learnt once for each fold, with the pieces written back to make a whole column."""
    trials: "tuple[Evaluation, ...]" = ()
    """For a search, the evaluations by which it chose."""

    @property
    def rows(self) -> Rows:
        return self.data.rows

    @property
    def needs_certainty(self) -> bool:
        """A lead is usually the target, which a selection that cannot be followed most likely leaves out."""
        return self.kind is LearningKind.LOOK_AHEAD and self.reach != WHOLE_SERIES


def resamplings_in(taints: Taints) -> Taints:
    """These taints belong to whole rows: they go with positions, and not with values."""
    return frozenset(
        taint for taint in taints if isinstance(taint, Learning) and taint.kind is LearningKind.RESAMPLING
    )


@dataclass(eq=False, slots=True)
class Fit:
    step: Step
    features: Frame
    labels: Frame | None = None
    settings: Taints = NO_TAINTS
    """What the model's parameters came from."""
    is_supervised: bool = True
    is_classifier: bool = False
    is_regressor: bool = False
    shows_progress: bool = False
    """It prints the score of the rows that it watches after each epoch."""
    model: str = ""
    kept: "KeptWeights | None" = None
    algorithm: str = ""
    """What was called to make the model, such as `SVC`."""
    learnings: dict[LearningKind, Learning] = field(default_factory=dict)

    def as_learning(self, kind: LearningKind) -> Learning:
        """What it is to another model, which takes its predictions for features."""
        if kind not in self.learnings:
            self.learnings[kind] = Learning(kind, self.step, self.features, is_fitted=True, is_stacked=True)
        return self.learnings[kind]


class KeptWeights(NamedTuple):
    """A model that trains on from its last weights was made before a loop that hands out folds."""

    model: object
    loop: Loop
    split: Split | None
    """None if each fold is read from files of its own."""
    is_a_part: bool = False
    """The model is new, but a network inside it is not."""
    learnt: Rows = ()
    """The files that the pass before trained on, and this one leaves out."""


class Restart(NamedTuple):
    """A model's weights may have been put back to where they started."""

    model: object
    step: Step


class Report(NamedTuple):
    step: Step
    text: str
    is_drawn: bool


@dataclass(eq=False, slots=True)
class Evaluation(Taint):
    """A fitted model applied to rows. Its predictions carry it."""

    fit: Fit
    rows_given: Frame
    step: Step
    is_assumed: bool = False
    """The parts were saved or handed on, and no model was seen."""
    is_thresholded: bool = False
    """Its predictions were compared with a cut-off, which a loop could tune."""
    is_forecast: bool = False
    """It was asked for a number of steps, so its rows show only when they are scored."""
    scores: list["Score"] = field(default_factory=list)
    is_prediction = True

    @property
    def rows(self) -> Rows:
        return self.rows_given.rows

    @property
    def training_rows(self) -> Rows:
        return self.fit.features.rows

    @property
    def is_reported(self) -> bool:
        return any(score.reports for score in self.scores)


@dataclass(eq=False, slots=True)
class Score(Taint):
    step: Step
    evaluations: tuple[Evaluation, ...]
    is_curve: bool = False
    """One score for each of several thresholds."""
    is_monitored: bool = False
    """Worked out on the side, by a search or a training loop."""
    is_read_out: bool = False
    """Such a score after each epoch, which the author asked for, as in `history["val_loss"]`."""
    is_of_residuals: bool = False
    """The author's own difference of predictions and truth, or a summary of it."""
    names: list[str] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    compared_at: list[Step] = field(default_factory=list)
    means: list[Step] = field(default_factory=list)
    has_spread: bool = False
    truth: Rows = ()
    """The rows of the labels, if the predictions that they were set against could not be followed."""

    @property
    def rows(self) -> Rows:
        return self.evaluations[0].rows if self.evaluations else self.truth


@dataclass(eq=False, slots=True)
class BestScore(Taint):
    """A read of the score with which a search's winner won."""

    step: Step
    search: Learning
    reports: list[Report] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Choice(Taint):
    """The best of several candidates, judged on `rows`, was picked."""

    step: Step
    rows: Rows
    picked_at: Step
    candidates: frozenset[Fit | Score]
    """The models, and the curves of thresholds, that competed."""
    is_kept: bool = True
    """False for a bare maximum or a threshold, until a score that comes of it is shown."""
    stops_early: bool = False
    sets_threshold: bool = False
    """No candidates competed: a cut-off was taken from how the predictions on `rows` are spread."""
    sets_rate: bool = False
    """No model is kept: the score says when the learning rate falls."""
    is_a_crossing: bool = False
    """It only finds where a curve's two rates meet. Their equal error rate is a metric, and no choice."""
    shown_at: list[Step] = field(default_factory=list)
    """Where a score that comes of it is reported."""
    reaches_scores = True


class ClaimedChoice(NamedTuple):
    """The best of what the author calls test scores is kept, whatever could be followed of their rows."""

    scored_at: Step
    kept_at: Step
    shown_at: Step
    scoring: range
    """The indices of the steps that work the score out."""
    sets_threshold: bool = False
    sets_rate: bool = False
    is_cut_from_test: bool = False
    """The rows go by a validation name, but were drawn from test rows that are later scored whole."""


class ClaimedTwin(NamedTuple):
    """Rows that the author scores as held-out ones are, as far as the words tell, the training rows."""

    name: str
    role: Role
    built_at: Step
    training_built_at: Step
    scored_at: Step
    is_training_misbuilt: bool = False
    """They are held-out rows, and it is the training rows that were built from the wrong ones."""


class ClaimedHorizon(NamedTuple):
    """A window is centred on a statistic of all of it, though its width is said to include the horizon."""

    statistic: Step
    window: Step


class Escape(NamedTuple):
    """A table was saved, returned, or given to a model or to code that cannot be seen."""

    frame: Frame
    step: Step


class SavedPart(NamedTuple):
    """Rows were written to a file, a folder or a key that is named for a part."""

    role: Role
    frame: Frame
    step: Step


class LooseEnd(NamedTuple):
    """Training or scoring was seen, and could not be connected to the rest."""

    step: Step
    gap: Gap
    fitted_at: Step | None = None
    """Where its model was fitted, if that was seen. It does not count if that fit is evaluated elsewhere."""


class IgnoredGroups(NamedTuple):
    step: Step
    split: Split


class Grouping(NamedTuple):
    step: Step
    rows: Rows
    column: str


@dataclass
class Flow:
    """Everything recorded while one entry point was interpreted."""

    steps: list[Step] = field(default_factory=list)
    fits: list[Fit] = field(default_factory=list)
    evaluations: list[Evaluation] = field(default_factory=list)
    training_passes: set[Evaluation] = field(default_factory=set)
    """Those of the evaluations that turned out to be a network's predictions on a batch that trains it."""
    products_of_errors: list[tuple[Taints, Taints]] = field(default_factory=list)
    """What the two sides carried, wherever one scored table was multiplied by another."""
    best_scores: list[BestScore] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    claimed_choices: list[ClaimedChoice] = field(default_factory=list)
    claimed_twins: list[ClaimedTwin] = field(default_factory=list)
    claimed_horizons: list[ClaimedHorizon] = field(default_factory=list)
    restarts: list[Restart] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    named_parts: list[Escape] = field(default_factory=list)
    """The features that were put in a variable which is named for a part."""
    saved_parts: list[SavedPart] = field(default_factory=list)
    unexplained_scores: list[Escape] = field(default_factory=list)
    """Labels that were set against predictions which could not be followed."""
    ignored_groups: list[IgnoredGroups] = field(default_factory=list)
    groupings: list[Grouping] = field(default_factory=list)
    loose_ends: list[LooseEnd] = field(default_factory=list)
    cut_short: set[str | None] = field(default_factory=set)
    """The uncalled functions that a limit ended, or None for the top level. The rest may hold any score."""
    orders: dict[Step, Hashable] = field(default_factory=dict)
    """The shuffles whose seeds are known. Equal values mean one order, and others are independent."""
    oldest_first: set[Step] = field(default_factory=set)
    """The steps whose result is surely in the order of time. A date that is still text may sort otherwise."""
    numbers: set[Field] = field(default_factory=set)
    """The columns that were cast to floats or compared with a number as they stood, and so hold numbers."""
    window_cuts: set[Step] = field(default_factory=set)
    """The slices that cut overlapping windows."""
    draws: dict[Hashable, Step] = field(default_factory=dict)
    """The random numbers that a loop draws anew in each pass, and where."""
    indexed_by_date: set[Step] = field(default_factory=set)
    """The steps that give a table an index of parsed dates."""

    @property
    def is_about_no_model(self) -> bool:
        """If so, no rule can find anything."""
        parts = self.escapes or self.named_parts or self.saved_parts
        claims = self.claimed_choices or self.claimed_twins
        return not (self.fits or parts or self.ignored_groups or self.choices or claims)


_ABOUT_COLUMNS = (LearningKind.SELECTION, LearningKind.CORRELATION)


def selection_in(taints: Taints) -> Taints:
    """The taints that can make a list of columns depend on the labels."""
    return frozenset(
        taint
        for taint in taints
        if isinstance(taint, Learning) and (taint.picks_columns or taint.kind in _ABOUT_COLUMNS)
    )
