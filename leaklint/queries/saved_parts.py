"""Parts that are saved under one name, and hold the rows of another."""

from collections.abc import Iterator
from typing import NamedTuple

from leaklint.flow.columns import FileNames
from leaklint.flow.events import SavedPart
from leaklint.flow.frames import Frame
from leaklint.flow.names import HELD_OUT, Role
from leaklint.flow.relations import contain, share_origin, surely_overlap
from leaklint.queries.facts import Facts


class SavedTwice(NamedTuple):
    training: SavedPart
    held_out: SavedPart

    @property
    def is_training_misfiled(self) -> bool:
        """Whether the held-out file is as its split made it, so that the other one is at fault."""
        is_as_made = all(part.role in HELD_OUT for part in self.held_out.frame.rows)
        return is_as_made and any(part.role is not Role.TRAINING for part in self.training.frame.rows)


def rows_saved_twice(facts: Facts) -> Iterator[SavedTwice]:
    """A script may also save its training rows before it cuts more off, so each such file must overlap."""
    saved = [each for each in facts.flow.saved_parts if _is_read_from_its_rows(each.frame)]
    for held in (each for each in saved if each.role in HELD_OUT):
        trained = [each for each in saved if each.role is Role.TRAINING and _are_a_pair(each, held)]
        if trained and all(_hold_the_same_rows(each, held, facts) for each in trained):
            yield SavedTwice(trained[-1], held)


def _is_read_from_its_rows(frame: Frame) -> bool:
    """As opposed to made-up numbers, or to the files that a loop opens, one for each row of an index."""
    origins = {part.origin for part in frame.rows}
    tables = {field.table for column in frame.columns.all for field in column.fields}
    are_read = all(each.is_known and not (each.is_generated or each.same_as) for each in origins)
    return are_read and not frame.is_positions and not tables.isdisjoint((*origins, FileNames))


def _are_a_pair(training: SavedPart, held: SavedPart) -> bool:
    is_one_run = training.step.context.uncalled == held.step.context.uncalled
    is_one_run &= not training.step.excludes(held.step)
    return is_one_run and share_origin(training.frame.rows, held.frame.rows)


def _hold_the_same_rows(training: SavedPart, held: SavedPart, facts: Facts) -> bool:
    """With no split in sight, two versions of a whole table may differ by entries that were blanked."""
    first, second = training.frame, held.frame
    are_two_draws = not (contain(first.rows, second.rows) or contain(second.rows, first.rows))
    return (
        (are_two_draws or any(part.role for part in (*first.rows, *second.rows)))
        and first.columns.choice == second.columns.choice
        and surely_overlap(first.rows, second.rows)
        and not facts.graph.doubts_behind([training.step, held.step])
    )
