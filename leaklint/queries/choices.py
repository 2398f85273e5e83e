"""Whether the rows that picked a model are test rows, and whether their score is then the result."""

from leaklint.flow.events import Choice, ClaimedChoice, Evaluation, Score
from leaklint.flow.names import Role, names_development, role_of
from leaklint.flow.relations import apart, share_origin
from leaklint.flow.rows import Part, Rows, SplitKind
from leaklint.queries.facts import Facts, is_in_a_sampler, is_monitored


def are_test_rows(rows: Rows) -> bool:
    return all(map(_is_test_part, rows))


def _is_test_part(part: Part) -> bool:
    """The first name that claims a role decides. A later one, such as `val_set = test_set`, does not."""
    side = part.side
    if side is None:
        return part.role is Role.TEST
    claim = next((name for name in side.names if role_of(name) or names_development(name)), "")
    is_of_a_fold = any(cut.split.kind is SplitKind.FOLDS and cut.inside for cut in part.cuts)
    is_fold = is_of_a_fold or side.split.is_a_fold or side.split.is_internal
    return part.role is Role.TEST and not is_fold and not names_development(claim)


def reports_on(evaluation: Evaluation, choice: Choice, facts: Facts) -> bool:
    """Whether it shows the chosen model's score on the test rows that chose it."""
    is_all_of_them = facts.contain(choice.rows, evaluation.rows) and are_test_rows(choice.rows)
    is_cut_from_them = facts.contain(evaluation.rows, choice.rows) and are_test_rows(evaluation.rows)
    if not (is_all_of_them or is_cut_from_them) or _is_a_piece_of_validation(evaluation):
        return False
    is_chosen = evaluation.fit in choice.candidates or not choice.stops_early
    if not (is_chosen or facts.graph.reaches(choice.step, evaluation.fit.step)):
        return False  # another model, which owes nothing to the one that was stopped
    return any(
        score.reports
        and (
            not score.is_monitored
            or (score.step is choice.step and (_is_quoted(score) or not choice.stops_early))
        )
        and not score.step.excludes(choice.picked_at)
        and (score.step.index >= choice.step.index)
        for score in evaluation.scores
    )


def _is_quoted(score: Score) -> bool:
    """A learning curve that is only drawn claims no result, unless its best point is picked out."""
    return score.is_read_out and (score.has_spread or not all(report.is_drawn for report in score.reports))


def _is_a_piece_of_validation(evaluation: Evaluation) -> bool:
    """Whether a helper cut its `test` part from validation rows, and that gives only a validation score."""
    shown = [report.text for score in evaluation.scores for report in score.reports]
    return all(role_of(text) is Role.VALIDATION for text in shown) and all(
        Role.VALIDATION in (part.origin.role, *(cut.role for cut in part.cuts)) for part in evaluation.rows
    )


def has_untouched_score(choice: Choice, reported: Evaluation, facts: Facts) -> bool:
    """Whether other rows are the true test set, so that those which chose are only an inner part."""
    return any(_is_untouched(other, choice, reported, facts) for other in facts.estimates)


def _is_untouched(evaluation: Evaluation, choice: Choice, reported: Evaluation, facts: Facts) -> bool:
    """Rows that were scored before the choice count only if they chose nothing themselves."""
    is_later = any(score.step.index > choice.picked_at.index for score in evaluation.scores)
    is_a_result = evaluation.is_reported and not is_monitored(evaluation)
    return (
        (is_later or (is_a_result and not facts.may_choose(evaluation.rows)))
        and may_be_final(evaluation.rows, choice)
        and apart(reported.training_rows, evaluation.rows)
        and share_origin(reported.training_rows, evaluation.training_rows)
        and not evaluation.step.excludes(reported.step)
    )


def may_be_final(rows: Rows, choice: Choice) -> bool:
    """Whether other rows are the true test set. Validation rows are, only if they were set aside first."""
    if not apart(choice.rows, rows) or rows[0].role is Role.TRAINING:
        return False
    own, chosen = rows[0].side, choice.rows[0].side
    is_outer = chosen is not None and (own is None or own.split.step.index < chosen.split.step.index)
    is_for_development = any(map(names_development, own.names if own else [rows[0].origin.name]))
    return is_outer or not (rows[0].role is Role.VALIDATION or is_for_development)


def evaluations_behind(claimed: ClaimedChoice, facts: Facts) -> list[Evaluation]:
    """What could be followed of a score that the author calls a test score."""
    return [each for each in facts.flow.evaluations if each.step.index in claimed.scoring]


def is_overruled(claimed: ClaimedChoice, facts: Facts) -> bool:
    """Whether the flow of rows knows better than the names: they are other rows, or all was followed."""
    if is_in_a_sampler(claimed.kept_at):
        return True
    searches = (best.search.step.site.statement for best in facts.flow.best_scores)
    if claimed.kept_at.site.statement in searches:
        return True  # a search over folds, whose library calls them test
    if claimed.is_cut_from_test:
        return False
    scored = [each for each in evaluations_behind(claimed, facts) if each.scores or _is_followed(each)]
    return bool(scored) and all(
        all(map(_is_no_test_part, each.rows))
        or _is_followed(each)
        or has_untouched_score(
            Choice(claimed.scored_at, each.rows, claimed.kept_at, frozenset()), each, facts
        )
        for each in scored
    )


def _is_no_test_part(part: Part) -> bool:
    origin = part.origin.root
    return part.role in (Role.TRAINING, Role.VALIDATION) and origin.is_known and origin.role is not Role.TEST


def _is_followed(evaluation: Evaluation) -> bool:
    """A library's model on known rows. What a network's loop does with a score is often lost."""
    fit = evaluation.fit
    is_by_a_library = fit.is_classifier or fit.is_regressor or evaluation.step is fit.step
    return is_by_a_library and all(part.origin.root.is_known for part in evaluation.rows)


def is_the_same_choice(claimed: ClaimedChoice, choice: Choice) -> bool:
    kept = claimed.kept_at
    is_by_its_score = claimed.scoring.start <= choice.step.index < kept.index <= choice.picked_at.index
    is_by_its_score |= choice.sets_threshold and choice.step.index in claimed.scoring
    return is_by_its_score or choice.picked_at.site.statement == kept.site.statement
