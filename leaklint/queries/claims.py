"""What the author says that a score is, set against the rows that it is computed on."""

from collections.abc import Iterator

from leaklint.flow.events import Evaluation, Fit, Score
from leaklint.flow.linear import ONE
from leaklint.flow.names import HELD_OUT, Role, names_archive, role_of, roles_in
from leaklint.flow.relations import contain, overlap
from leaklint.flow.rows import Interval, Part, SplitKind
from leaklint.queries.facts import Facts, is_monitored


def misnamed_scores(facts: Facts) -> Iterator[tuple[Evaluation, Score, Role]]:
    """The first score of each model that takes in its training rows, and is called test or validation."""
    seen = set()
    for evaluation in facts.flow.evaluations:
        if evaluation.fit in seen or not _is_on_training_rows(evaluation, facts):
            continue
        for score in evaluation.scores:
            is_shown = score.reports and (score.is_read_out or not score.is_monitored) and not score.step.gap
            if is_shown and (claim := _claim_of(score, evaluation, facts)):
                seen.add(evaluation.fit)
                yield evaluation, score, claim
                break


def scores_of_a_fit_on_test(facts: Facts) -> Iterator[Evaluation]:
    """Where the rows were lost, `fit(X_test, y_test)` still passes over the `X_train` that stands by."""
    idle = [each for each in facts.flow.named_parts if role_of(each.frame.name) is Role.TRAINING]
    for evaluation in facts.flow.evaluations if idle else ():
        fit, rows = evaluation.fit, evaluation.rows
        is_called_test = role_of(evaluation.rows_given.name) is Role.TEST and not any(p.role for p in rows)
        if not (is_called_test and fit.is_supervised and evaluation.is_reported):
            continue
        others = (each for each in facts.flow.evaluations if each.fit is fit and each.scores)
        beside = (each for each in idle if each.step.context.uncalled == fit.step.context.uncalled)
        if all(map(_is_the_same_table, others)) and any(
            not overlap(each.frame.rows, rows) for each in beside
        ):
            yield evaluation


def is_called_test(score: Score) -> bool:
    """Whether it is shown as a test score and as nothing else, and no name of it says otherwise."""
    captions = {role for report in score.reports for role in roles_in(report.text)}
    return captions == {Role.TEST} and all(roles_in(name) <= captions for name in score.names)


def _is_on_training_rows(evaluation: Evaluation, facts: Facts) -> bool:
    """Past a gap, two tables that seem to have the same rows may have been told apart out of sight."""
    fit, rows = evaluation.fit, evaluation.rows
    return (
        bool(evaluation.scores)
        and (fit.is_supervised or fit.labels is None)
        and (contain(evaluation.training_rows, rows) or contain(rows, evaluation.training_rows))
        and (_is_the_same_table(evaluation) or all(_is_one_part(part, fit) for part in rows))
        and not (evaluation.rows_given.is_one_row or any(map(_is_inside_one_element, rows)))
        and evaluation.rows_given.columns.choice == fit.features.columns.choice
        and not facts.is_presented_as_held_out(rows, evaluation.step)
        and (
            all(part.side and part.side.is_training for part in rows)
            or not facts.graph.doubts_behind([evaluation.step])
        )
    )


def _is_inside_one_element(part: Part) -> bool:
    """As with `graph = dataset[0]`. The real rows are its nodes, and what parts them was not followed."""
    pieces = (cut.piece for cut in part.cuts if cut.inside and not cut.split.moves)
    return any(isinstance(piece, Interval) and piece.stop.minus(piece.start) == ONE for piece in pieces)


def _is_the_same_table(evaluation: Evaluation) -> bool:
    """An unknown object that is both fitted and scored with no labels may hold both parts."""
    fit = evaluation.fit
    has_labels = fit.labels is not None and bool(fit.labels.rows)
    is_a_table = has_labels or all(part.origin.root.is_known or part.role for part in evaluation.rows)
    return is_a_table and evaluation.rows_given.step is fit.features.step


def _is_one_part(part: Part, fit: Fit) -> bool:
    """A whole archive, or data of unknown origin, may hold several parts that were taken for one table."""
    if any(cut.split.moves and cut.split.kind is SplitKind.POSITION for cut in part.cuts):
        return False  # pieces that a loop cut, of which each table may have gathered others
    if part.side:
        return part.side.is_training or part.origin.root.is_known
    is_labelled = fit.is_supervised or bool(part.origin.folder)
    is_a_table = is_labelled and not names_archive(part.origin.name.removesuffix(".gz"))
    return part.origin.root.is_known and (part.role is Role.TRAINING or is_a_table)


def _claim_of(score: Score, evaluation: Evaluation, facts: Facts) -> Role | None:
    """The role that every name and caption of a score agrees on.

    A helper that calls every score `test_loss` claims nothing if the model has a true held-out score too.
    """
    if len(score.evaluations) > 1 and not all(_is_on_training_rows(e, facts) for e in score.evaluations):
        return None
    named = {role for name in (*score.names, evaluation.rows_given.name) for role in roles_in(name)}
    captioned = {role for report in score.reports for role in roles_in(report.text)}
    said = {role for name in score.names if (role := role_of(name))} or captioned
    if not said and all(part.origin.role is Role.TRAINING and not part.cuts for part in evaluation.rows):
        said = named  # as in `test_texts = fetch(subset="train")`
    if not said or not said.issubset(HELD_OUT) or (Role.TRAINING in captioned and not named <= said):
        return None
    if any(Role.TRAINING in roles_in(name) for name in score.names):
        return None
    true_scores = (
        e
        for e in facts.flow.evaluations
        if not is_monitored(e) and e.fit.step.site == evaluation.fit.step.site
    )
    if any(not overlap(e.training_rows, e.rows) and e.rows[0].role in (*said, None) for e in true_scores):
        return None
    return min(said, key=lambda role: role.value)
