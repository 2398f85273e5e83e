"""What the author calls rows and scores, for when the rows themselves could not be followed.

Research code loses its rows in data set classes, registries and trainers, but it still calls them
`test_loader` or `split="test"`. After a run, such words are followed backwards through the statements that
ran. The rules use the result only where the flow of rows does not contradict it.
"""

import re

from leaklint.flow.events import Flow
from leaklint.interpreter.claims.choices import claimed_choices
from leaklint.interpreter.claims.history import History
from leaklint.interpreter.claims.horizons import claimed_horizons
from leaklint.interpreter.claims.idle import scores_in_place_of_idle_loaders
from leaklint.interpreter.claims.twins import claimed_twins
from leaklint.interpreter.state import Interpreter

_HORIZON_WORD = re.compile(r"\+ *[\w.]*(horizon|pred|forecast|future)", re.IGNORECASE)
_HELD_OUT_WORD = re.compile(r"test|val(?!ue)", re.IGNORECASE)


def note_claims(it: Interpreter) -> None:
    # The subclasses run a program again, for a fix or a hover, and ask no rule.
    if type(it) is not Interpreter:
        return
    texts = {at.block.cell.text for at in it.executions}
    may_train_unseen = not it.flow.fits and any("best" in text or ".backward(" in text for text in texts)
    if (may_train_unseen or not _is_all_followed(it.flow)) and any(map(_HELD_OUT_WORD.search, texts)):
        history = History(it)
        it.flow.claimed_choices += claimed_choices(history)
        it.flow.claimed_twins += [*claimed_twins(history), *scores_in_place_of_idle_loaders(history)]
        if it.flow.fits and any(map(_HORIZON_WORD.search, texts)):
            it.flow.claimed_horizons += claimed_horizons(history)


def _is_all_followed(flow: Flow) -> bool:
    """Only classifiers and regressors, on known rows. A network's loop often loses its scores."""
    return (
        not (flow.loose_ends or flow.unexplained_scores)
        and all(fit.is_classifier or fit.is_regressor for fit in flow.fits)
        and all(part.origin.root.is_known for each in flow.evaluations for part in each.rows)
    )
