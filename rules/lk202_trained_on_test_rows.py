"""A model is scored on held-out rows that it was fitted on.

## Why it matters
The score is presented as one on unseen rows, but it measures how well the model remembers. The
parts may come from two different splits, or the "test" score from the training loader, file or flag.
Filters by year or date may overlap: `df.loc[:"2020"]` and `df.loc["2020":]` both hold that year.
A walk forward may train on `rows[: at + 1]` and then predict `rows[at]`.
A script that prepares the data may save the same rows as `train.csv` and as `test.csv`.
Where the rows cannot be followed, two loaders that are written alike hold the same rows.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X, y).score(X_test, y_test))

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))

## Not reported
A final refit on everything that is not scored, slices that share one boundary row, and the run-up
that a window takes from the training rows.
"""

from collections.abc import Iterator

from leaklint.flow.events import ClaimedTwin, Evaluation
from leaklint.flow.linear import ZERO
from leaklint.flow.names import role_of
from leaklint.flow.relations import apart, border, contain, share_origin, surely_overlap
from leaklint.flow.rows import SplitKind, length
from leaklint.flow.stacking import rejoined
from leaklint.flow.steps import Site, Step
from leaklint.flow.windows import is_last_trained_row
from leaklint.queries.claims import misnamed_scores, scores_of_a_fit_on_test
from leaklint.queries.facts import Facts, held_out_side, is_monitored
from leaklint.queries.saved_parts import rows_saved_twice
from leaklint.rules.held_out import held_out_rows, through_split
from leaklint.rules.leaks import Leak, Trace
from leaklint.rules.wording import features_given, fitted_object, place, quoted

_CHECK_THE_SOURCE = "check the variable, file or flag that selects them"


def check(facts: Facts) -> Iterator[Leak]:
    trained = [
        *_trained_on_held_out_rows(facts),
        *_walks_one_row_too_far(facts),
        *_fitted_on_a_test_table(facts),
    ]
    # Where the wrong rows are saved or built says more than where they are scored.
    built = [] if trained else list(_saved_as_both_parts(facts)) or list(_built_from_training_rows(facts))
    yield from (*trained, *(built or _scored_on_training_rows(facts)))


def _trained_on_held_out_rows(facts: Facts) -> Iterator[Leak]:
    for evaluation in facts.held_out:
        fit = evaluation.fit
        if (
            (evaluation.is_assumed or not is_monitored(evaluation) or _is_shown_each_epoch(evaluation, facts))
            and facts.is_presented_as_held_out(evaluation.rows, evaluation.step)
            and _shares_rows(evaluation)
        ):
            yield _split_again_in_a_hook(evaluation) or Leak(
                _message(evaluation),
                _help(evaluation),
                [
                    (fit.step, "trains on held-out rows"),
                    *((loss, "this loss takes them in") for loss in _losses_of(fit.step)),
                    *through_split(evaluation, "scored on rows that it has seen"),
                ],
                evaluation,
                focus=features_given(fit.step.site),
            )


def _split_again_in_a_hook(evaluation: Evaluation) -> Leak | None:
    """Each method of a data module hands its own part on, so the second split is what must go."""
    runs = {each.context.uncalled for each in (evaluation.fit.step, evaluation.step)}
    own, side = evaluation.training_rows[0].side, held_out_side(evaluation)
    if not (evaluation.is_assumed and len(runs - {None}) == 2 and own and side):
        return None
    first, second = own.split.step, side.split.step
    return Leak(
        f"this draws held-out rows anew, and takes some that {place(first, second)} drew for training",
        "split once, or give both splits the same seed",
        [(second, "held out here"), (first, "the training rows")],
        evaluation,
    )


def _walks_one_row_too_far(facts: Facts) -> Iterator[Leak]:
    """A model that is refitted for each row of a series is there to forecast that row."""
    tested = {each.fit for each in facts.estimates if apart(each.training_rows, each.rows)}
    for evaluation in facts.flow.evaluations:
        fit = evaluation.fit
        is_judged = evaluation.is_reported and fit.is_supervised and fit not in tested
        if is_judged and is_last_trained_row(evaluation.training_rows, evaluation.rows):
            yield Leak(
                f"the training rows end with the very row that {place(evaluation.step, fit.step)} predicts",
                "end the training slice at the row before it",
                [(fit.step, "trains on the row to be predicted"), (evaluation.step, "predicted here")],
                evaluation,
                focus=features_given(fit.step.site),
            )


def _fitted_on_a_test_table(facts: Facts) -> Iterator[Leak]:
    for evaluation in scores_of_a_fit_on_test(facts):
        fit, table = evaluation.fit.step, evaluation.rows_given.name
        yield Leak(
            f"{quoted(fitted_object(fit.site), 'the model')} is trained on `{table}`, and scored on it",
            "train the model that is scored on the training rows",
            [(fit, "trains on held-out rows"), (evaluation.scores[0].step, "scored on the same rows")],
            evaluation,
            focus=features_given(fit.site),
        )


def _is_shown_each_epoch(evaluation: Evaluation, facts: Facts) -> bool:
    """Keras prints the score of its `validation_data`. A refit after a true score only shows its progress."""
    fit = evaluation.fit
    is_shown = fit.shows_progress or any(score.is_read_out and score.reports for score in evaluation.scores)
    return is_shown and not any(
        other.scores and other.step.index < fit.step.index and apart(other.training_rows, other.rows)
        for other in facts.held_out
        if share_origin(other.training_rows, evaluation.rows)
    )


def _scored_on_training_rows(facts: Facts) -> Iterator[Leak]:
    tables: set[object] = set()
    for evaluation, score, claim in misnamed_scores(facts):
        table = evaluation.rows, evaluation.rows_given.name
        if table in tables and role_of(evaluation.rows_given.name) is claim:  # several models score it
            continue
        tables.add(table)
        at = score.step.as_called_from(evaluation.fit.step)
        model = quoted(fitted_object(evaluation.fit.step.site), "the model")
        yield Leak(
            f"this score is presented as a {claim.value} score, "
            f"but takes in the rows that {place(evaluation.fit.step, at)} trains {model} on",
            f"score it on the {claim.value} rows: {_CHECK_THE_SOURCE}",
            [(at, "is given the training rows"), (evaluation.fit.step, "trained on the same rows here")],
            evaluation,
        )


def _saved_as_both_parts(facts: Facts) -> Iterator[Leak]:
    scored = next((evaluation for evaluation, _, _ in misnamed_scores(facts)), None)
    for pair in {each.held_out.role: each for each in reversed(list(rows_saved_twice(facts)))}.values():
        wrong, other = pair if pair.is_training_misfiled else reversed(pair)
        yield Leak(
            f"this saves as {wrong.role.value} rows "
            f"some that {place(other.step, wrong.step)} saves as {other.role.value} rows",
            "save each side of one split under its own name",
            [(wrong.step, "is given the wrong rows"), (other.step, "the same rows are saved here")],
            scored,
            is_by_claim=True,
        )


def _built_from_training_rows(facts: Facts) -> Iterator[Leak]:
    """The rows could not be followed to the score, but the two parts are written alike."""
    reported: set[Site] = set()
    for twin in facts.flow.claimed_twins:
        if twin.scored_at.site not in reported:
            reported.add(twin.scored_at.site)
            leak = (
                _misbuilt_training_rows(twin) if twin.is_training_misbuilt else _misbuilt_held_out_rows(twin)
            )
            yield Leak(*leak, next((evaluation for evaluation, _, _ in misnamed_scores(facts)), None))


def _misbuilt_held_out_rows(twin: ClaimedTwin) -> tuple[str, str, Trace]:
    return (
        f"`{twin.name}` is scored as {twin.role.value} rows, "
        f"but holds the training rows from {place(twin.training_built_at, twin.built_at)}",
        f"build it from the {twin.role.value} rows: {_CHECK_THE_SOURCE}",
        [
            (twin.built_at, "is given the training rows"),
            (twin.training_built_at, "the model is trained on the same rows"),
            *([] if twin.scored_at is twin.built_at else [(twin.scored_at, "scored here")]),
        ],
    )


def _misbuilt_training_rows(twin: ClaimedTwin) -> tuple[str, str, Trace]:
    at = twin.training_built_at
    return (
        f"the model is trained on the {twin.role.value} rows "
        f"that {place(twin.built_at, at)} puts in `{twin.name}`",
        f"build this from the training rows: {_CHECK_THE_SOURCE}",
        [
            (at, "is given the held-out rows"),
            (twin.built_at, "the same rows"),
            (twin.scored_at, "scored here"),
        ],
    )


def _losses_of(training: Step) -> list[Step]:
    """What `loss.backward()` trains on, where another statement computes it."""
    losses = training.inputs[:1] if training.site.receiver and not training.site.arguments else []
    return [loss for loss in losses if loss.site.statement != training.site.statement]


def _shares_rows(evaluation: Evaluation) -> bool:
    trained, held = evaluation.training_rows, evaluation.rows
    if evaluation.fit.features.is_one_row:  # its rows could not be followed
        return False
    if length(held) == ZERO:  # a share of nothing switches validation off
        return False
    may_be_a_run_up = evaluation.rows_given.timeline or evaluation.is_assumed
    return surely_overlap(rejoined(trained), held) or (border(trained, held) and not may_be_a_run_up)


def _message(evaluation: Evaluation) -> str:
    at = evaluation.fit.step
    model, held = quoted(fitted_object(at.site), "the model"), held_out_rows(evaluation, at)
    if evaluation.is_assumed:
        return f"the training rows that are handed on here include some of {held}"
    data = quoted(features_given(at.site))
    if contain(evaluation.rows, evaluation.training_rows):
        return f"{model} is trained on {held}"
    share = "" if contain(evaluation.training_rows, evaluation.rows) else "some of "
    return (
        f"{model} is trained on {f'{data}, which includes' if data else 'data that includes'} {share}{held}"
    )


def _help(evaluation: Evaluation) -> str:
    at, trained = evaluation.fit.step, evaluation.training_rows
    side, own = held_out_side(evaluation), trained[0].side
    if side is None or contain(evaluation.rows, trained):
        return "train the model that is scored on the training rows, and on none of the held-out ones"
    where = place(side.split.step, at)
    if own is None or len(trained) > 1:
        return (
            f"train it on the other side of the split on {where} alone; "
            "if you want a model of all the rows, refit after scoring"
        )
    other = place(own.split.step, at)
    if own in evaluation.rows[0].cuts:
        return (
            f"the split on {where} cuts the held-out rows out of the training rows from {other}: "
            "cut them from rows that the model does not train on, or train on what that split leaves"
        )
    if own.split.kind is side.split.kind is SplitKind.POSITION:
        return (
            f"the training slice on {other} overlaps the held-out slice on {where}: cut both at the same row"
        )
    return (
        f"the training rows come from the split on {other}, and the held-out rows from another on {where}: "
        "take both from one split"
    )
