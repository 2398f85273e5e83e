"""What competes where the best of some scores is kept, and which statement scores it."""

import libcst as cst

from leaklint.flow import names
from leaklint.flow.names import Role
from leaklint.interpreter.claims.contests import Contest, compares_with
from leaklint.interpreter.claims.history import History, Write, around
from leaklint.interpreter.claims.lineage import Claim, Lineage
from leaklint.interpreter.claims.reading import (
    calls_in,
    header_of,
    operands,
    statements_in,
    stores_in,
    walk,
    word_of,
    words_in,
)
from leaklint.interpreter.state import Execution

_READS = ("read", "readline", "read_text")


class Rivals:
    def __init__(self, history: History, lineage: Lineage) -> None:
        self._history = history
        self._lineage = lineage

    def claim_of(self, contest: Contest) -> Claim:
        """Where one loop serves every part, a test like `phase == "test"` says which one is compared."""
        claim = self._lineage.claim(contest.score, contest.at)
        if any(calls_in(contest.score)):  # it is scored where it is compared
            claim = claim._replace(way=(Write(contest.at, contest.score), *claim.way))
        only_evaluates = claim.rows_called and all(map(names.names_only_evaluation, claim.rows_called))
        if contest.best and claim.way and (only_evaluates or not claim.roles):
            return self._of_the_only_rows_visited(contest, claim)
        inner = contest.at
        for at in (contest.at, *around(contest.at)) if len(claim.roles) > 1 else ():
            if isinstance(at.node, cst.If) and at.scope is contest.at.scope:
                is_in_else = at.node.orelse and inner.node in statements_in(at.node.orelse)
                phases = (word_of(each) for each in walk(at.node.test) if isinstance(each, cst.SimpleString))
                if not is_in_else and (phase := next(filter(names.part_called, phases), None)):
                    return claim.called(phase)
            inner = at
        return claim

    def _of_the_only_rows_visited(self, contest: Contest, score: Claim) -> Claim:
        """A score that comes by way of files is of the test rows, if each epoch ends on them alone."""
        epochs = next(
            (at for at in around(contest.at) if any(map(names.names_a_candidate, header_of(at.node)))), None
        )
        word = word_of(contest.score)
        if not (epochs and names.names_a_score(word)) or names.names_loss(word):
            return score
        passed = [at for at in self._history.inside(epochs)[1:] if at.index < score.way[0].at.index]
        visits = [at for at in passed if self._visits_rows(at)]
        roles = {
            names.part_called(word) for at in passed for word in words_in(at.node) if names.names_rows(word)
        }
        later = (
            call for at in passed for call in calls_in(at.node) if visits and at.index > visits[-1].index
        )
        if not visits or Role.VALIDATION in roles or any(word_of(call) == "backward" for call in later):
            return score
        rows = self._lineage.claim(visits[-1].node, visits[-1])
        return rows._replace(way=(*score.way, *rows.way)).scored()

    def tried_by(self, contest: Contest, claim: Claim) -> Execution | None:
        return self._outlived(contest, contest.best, claim) if contest.best else self._listed(claim)

    def _outlived(self, contest: Contest, best: cst.CSTNode, claim: Claim) -> Execution | None:
        """The loop through whose passes the best score is kept. A framework has that of a callback."""
        since = self._first_set(best, contest.at)
        function = contest.at.activation.function
        if function and names.names_end_of_epoch(function.name.value):
            return self._history.caller_of(contest.at) or contest.at
        loops = (at for at in around(contest.at) if at.index > since)
        return next((at for at in loops if self._tries_candidates(at, claim)), None)

    def _first_set(self, best: cst.CSTNode, at: Execution) -> int:
        """When it was given its starting value. A helper is only passed it, and a file only keeps it."""
        writes = [
            write
            for write in self._history.writes(best, at)
            if write.replaces and not any(word_of(call) in _READS for call in calls_in(write.value))
        ]
        passed = (
            write
            for write in writes
            if write.at.scope is not at.scope and isinstance(write.value, cst.Name | cst.Attribute)
        )
        return min(
            (
                *(write.at.index for write in writes),
                *(self._first_set(write.value, write.at) for write in passed),
            ),
            default=-1,
        )

    def _listed(self, claim: Claim) -> Execution | None:
        """The loop that fills a list with scores, or the statement that scores every threshold at once."""
        for write in claim.way:
            if names.names_a_curve(word_of(write.value)) or any(map(_tries_thresholds, walk(write.value))):
                return write.at
            if (
                not self._lineage.claim(write.value, write.at, write.taken).is_score
                and write is not claim.way[-1]
            ):
                return None
            if not write.replaces:
                loop = next((at for at in around(write.at) if isinstance(at.node, cst.For | cst.While)), None)
                return loop if loop and self._tries_candidates(loop, claim) else None
        return None

    def _tries_candidates(self, loop: Execution, claim: Claim) -> bool:
        """Each pass trains, loads or thresholds another model, and scores it on the same rows."""
        header = header_of(loop.node)
        if not isinstance(loop.node, cst.For | cst.While) or any(map(names.names_other_data, header)):
            return False
        inside = self._history.inside(loop)
        if self._visits_rows(loop) or not any(write.at in inside for write in claim.way):
            return False
        if any(map(names.names_a_candidate, header)):
            return True
        if any(map(names.names_a_training_step, header)) and self._trains_on(loop, inside):
            return True
        # Rows that are made anew in each pass are other rows, and those that an inner loop slices are folds.
        own = [at for at in inside if at.scope is loop.scope or _slices_in_a_loop(at, within=loop)]
        if not claim.rows_called.isdisjoint(
            word_of(target) for at in own for target, _, _ in stores_in(at.node)
        ):
            return False
        counters = {word_of(target) for target, _, _ in stores_in(loop.node)}
        tuned = (write.value for write in claim.way)
        return any(compares_with(each, counters) or _weighs_by(each, counters) for each in tuned) or any(
            _trains(call) for at in inside for call in calls_in(at.node)
        )

    def _trains_on(self, loop: Execution, inside: list[Execution]) -> bool:
        """Whether the loop itself takes a gradient step in each pass, so that no pass starts afresh."""
        own = (at for at in inside if at.within is loop)
        return any(word_of(call) == "backward" for at in own for call in calls_in(at.node))

    def _visits_rows(self, at: Execution) -> bool:
        if not isinstance(at.node, cst.For):
            return False
        claim = self._lineage.claim(at.node.iter, at)
        return claim.roles == {Role.TEST} and not claim.is_score

    def visit_of_rows(self, claim: Claim) -> Execution | None:
        """The loop over the test rows that adds the score up."""
        return next((write.at for write in claim.way if self._visits_rows(write.at)), None)

    def scored_by(self, contest: Contest, claim: Claim, among: Execution) -> tuple[Execution, cst.CSTNode]:
        """The call that scores a candidate, or else, where that is written out, the comparison."""
        if curves := [call for call in calls_in(among.node) if names.names_a_curve(word_of(call))]:
            return among, curves[0]
        inside = set(self._history.inside(among)[1:])
        for write in claim.way:
            if write.at not in inside or any(map(self._visits_rows, (write.at, *around(write.at)))):
                break
            for call in calls_in(write.value):
                if self._scores(call, write.at) or (write is claim.way[-1] and call is write.value):
                    return write.at, call
        return contest.at, contest.node

    def _scores(self, call: cst.Call, at: Execution) -> bool:
        given = (self._lineage.claim(argument.value, at) for argument in call.args)
        return names.names_judging(word_of(call)) or any(
            each.held_out and not each.is_score for each in given
        )


def _weighs_by(node: cst.CSTNode, variables: set[str]) -> bool:
    """As `logits + weight * other_logits` does."""
    products = (each for each in walk(node) if isinstance(each, cst.BinaryOperation))
    factors = (side for each in products if type(each.operator) is cst.Multiply for side in operands(each))
    return any(isinstance(each, cst.Name) and each.value in variables for each in factors)


def _trains(call: cst.Call) -> bool:
    """As `loss.backward()` and `session.run(train_op)` do."""
    fetched = words_in(call.args[0].value) if word_of(call) == "run" and call.args else ()
    return any(map(names.names_training, (word_of(call), *fetched)))


def _tries_thresholds(node: cst.CSTNode) -> bool:
    """As in `[f1_score(y, p > cutoff) for cutoff in cutoffs]`."""
    return isinstance(node, cst.ListComp) and compares_with(node.elt, words_in(node.for_in.target))


def _slices_in_a_loop(at: Execution, *, within: Execution) -> bool:
    is_a_slice = isinstance(at.node, cst.Assign) and any(type(each) is cst.Slice for each in walk(at.node))
    return is_a_slice and len(at.context.loops) > len(within.context.loops) + 1
