"""The test rows choose the model that they then score.

## Why it matters
Early stopping, or keeping the best of several parameters, epochs, seeds, blends or thresholds, fits
the choice to the test rows. So does a threshold taken from how their predictions are spread, and a
learning rate that falls when their score stalls (`ReduceLROnPlateau`). Their
score is then a training score of that choice. Test rows stay so under a later validation name, and a
validation score beside them is no excuse. Where the rows cannot be followed, they are test rows if the
first variable, flag or file name that names their part says so, or if they are built just as the test
rows are.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    model = XGBClassifier(early_stopping_rounds=10)
    model.fit(X_train, y_train, eval_set=[(X_test, y_test)])
    print(model.score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train)
    model = XGBClassifier(early_stopping_rounds=10)
    model.fit(X_fit, y_fit, eval_set=[(X_val, y_val)])
    print(model.score(X_test, y_test))

## Not reported
Rows that the program only calls validation, dev or fold rows. Rows that are only watched. A few models
scored side by side, with no choice made in code. An inner "test" part, when untouched rows are scored.
A "test" part that is cut from validation rows, if every report calls it validation.
"""

from collections.abc import Iterator

from leaklint.flow.events import Choice, ClaimedChoice, Evaluation, Fit, Score
from leaklint.flow.names import Role, role_of
from leaklint.flow.relations import contain, overlap
from leaklint.flow.steps import Step
from leaklint.queries.choices import (
    are_test_rows,
    evaluations_behind,
    has_untouched_score,
    is_overruled,
    is_the_same_choice,
    may_be_final,
    reports_on,
)
from leaklint.queries.claims import is_called_test
from leaklint.queries.facts import Facts, held_out_side
from leaklint.rules.advice import validation_split
from leaklint.rules.held_out import held_out_rows, rows_of
from leaklint.rules.leaks import Leak, Trace
from leaklint.rules.wording import argument, place

_WATCHED = ("eval_set", "validation_data", "valid_sets", "evals")
_KEPT = "the best is kept here"
_ON_VALIDATION_ROWS = (
    "choose on a validation part cut from {}the training rows, and keep the test rows for the final score"
)


def check(facts: Facts) -> Iterator[Leak]:
    found: dict[object, Choice] = {}
    for choice in (each for each in facts.flow.choices if not each.sets_rate):
        # The same models may be ranked again by another metric, or in a summary.
        contest = choice.candidates, choice.stops_early
        if choice.is_kept and contest not in found and (leak := _leak(choice, facts)):
            found[contest] = choice
            yield leak
    claims = [each for each in facts.flow.claimed_choices if not is_overruled(each, facts)]
    for claimed in claims:
        is_found = any(claimed.sets_rate or is_the_same_choice(claimed, each) for each in found.values())
        if not is_found:
            yield _leak_by_claim(claimed, facts)
    for choice in (each for each in facts.flow.choices if each.sets_rate):
        # Where the same rows also pick the model, one validation part mends both.
        is_found = bool(claims) or any(overlap(choice.rows, each.rows) for each in found.values())
        if not is_found and (leak := _leak(choice, facts)):
            found[choice] = choice
            yield leak


def _leak(choice: Choice, facts: Facts) -> Leak | None:
    if not any(isinstance(each, Fit) or each.evaluations for each in choice.candidates):
        return _leak_of_unseen_model(choice, facts)
    reported = next((e for e in facts.estimates if reports_on(e, choice, facts)), None)
    if reported is None:
        return _leak_of_validation_called_test(choice, facts)
    if has_untouched_score(choice, reported, facts):
        return None
    trace = _trace(choice, next(score for score in reported.scores if score.reports).reports[0].step, facts)
    at = trace[0][0]
    rows = held_out_rows(reported, at)
    return Leak(
        _message(choice, rows if contain(choice.rows, reported.rows) else f"some of {rows}"),
        _help(reported, at, facts),
        trace,
        reported,
        focus=argument(at.site, *_WATCHED),
    )


def _leak_of_unseen_model(choice: Choice, facts: Facts) -> Leak | None:
    """The predictions were read from a file, or could not be followed, but the labels are test labels."""
    others = [*(e.rows for e in facts.estimates), *(truth.rows for truth, _ in facts.flow.unexplained_scores)]
    if not are_test_rows(choice.rows) or any(may_be_final(rows, choice) for rows in others):
        return None
    scores = (each for each in choice.candidates if isinstance(each, Score))
    reports = [report.step for score in scores for report in score.reports if not report.is_drawn]
    later = [step for step in (*reports, *choice.shown_at) if step.index >= choice.picked_at.index]
    if not later:
        return None
    side = choice.rows[0].side
    rows = rows_of(side, choice.step) if side else f"the test rows in {choice.rows[0].origin.in_words}"
    shown = min(later, key=lambda step: step.index)
    return Leak(_message(choice, rows), _ON_VALIDATION_ROWS.format(""), _trace(choice, shown, facts))


def _leak_of_validation_called_test(choice: Choice, facts: Facts) -> Leak | None:
    """The rows that picked the best epoch are scored once more, and that is shown as the test score."""
    scored = [each for each in facts.estimates if each.scores]
    if not all(contain(choice.rows, e.rows) for e in scored) or any(
        p.side and p.side.split.is_a_fold for p in choice.rows
    ):
        return None
    for evaluation in (each for each in scored if each.fit in choice.candidates):
        for score in evaluation.scores:
            is_afterwards = score.step.index > choice.picked_at.index and choice.step.repeats_without(
                score.step
            )
            if is_afterwards and score.reports and is_called_test(score):
                at = score.step.as_called_from(choice.picked_at)
                return Leak(
                    "this is presented as a test score, "
                    f"but its rows picked the model on {place(choice.picked_at, at)}",
                    "score the chosen model on test rows that chose nothing",
                    [(at, "is given the validation rows"), (choice.picked_at, _KEPT)],
                    evaluation,
                )
    return None


def _leak_by_claim(claimed: ClaimedChoice, facts: Facts) -> Leak:
    """The rows could not be followed to the choice, so what the author calls them decides."""
    is_one_place = claimed.scored_at.site == claimed.kept_at.site
    return Leak(
        _message(claimed, "what the code calls test rows"),
        _ON_VALIDATION_ROWS.format(""),
        [
            (claimed.scored_at, "the test rows are consulted here"),
            *([] if is_one_place else [(claimed.kept_at, "applied here" if claimed.sets_rate else _KEPT)]),
            (claimed.shown_at, "reported as if it were unseen"),
        ],
        next(iter(evaluations_behind(claimed, facts)), None),
        is_by_claim=True,
    )


def _message(choice: Choice | ClaimedChoice, rows: str) -> str:
    best = (
        "round of training" if isinstance(choice, Choice) and choice.stops_early else "of several candidates"
    )
    act = (
        "a threshold is taken from the predictions for"
        if choice.sets_threshold
        else f"the best {best} is picked on"
    )
    if choice.sets_rate:
        act = "the learning rate is set by the score on"
    return f"{act} {rows}, and the score on them is then reported"


def _trace(choice: Choice, report: Step, facts: Facts) -> Trace:
    """A helper that scores what it is given is not at fault: the call that gives it test rows is."""
    fits = [each.step for each in choice.candidates if each in facts.flow.fits]
    at = choice.step.as_called_from(choice.picked_at)
    given = {role_of(name) for each in at.site.arguments.values() for name in each.names}
    if (
        Role.TEST not in given
        or at.site.function != choice.picked_at.site.function
        or "trial" in at.site.names
    ):
        at = choice.step.as_called_from(choice.picked_at, *fits)
    calls = [] if at is choice.step else [(choice.step, "scored here")]
    kept = "applied here" if choice.sets_threshold or choice.sets_rate else _KEPT
    picked = [] if choice.picked_at is choice.step else [(choice.picked_at, kept)]
    return [
        (at, "the test rows are consulted here"),
        *calls,
        *picked,
        (report, "reported as if it were unseen"),
    ]


def _help(evaluation: Evaluation, at: Step, facts: Facts) -> str:
    side, is_series = held_out_side(evaluation), evaluation.fit.features.timeline is not None
    if side and at.context.loops and at.context.loops[-1] in side.split.step.context.loops:
        return (
            f"the split on {place(side.split.step, at)} is made again for each candidate: if its seed "
            "varies, report the mean score and not the best; otherwise choose on a validation part "
            "cut from the training rows"
        )
    if side and (code := validation_split(side.split, evaluation.fit, facts)):
        return (
            f"split off a validation part after {place(side.split.step, at)}, choose on that, "
            f"and keep the test rows for the final score:\n{code}"
        )
    return _ON_VALIDATION_ROWS.format("the end of " if is_series else "")
