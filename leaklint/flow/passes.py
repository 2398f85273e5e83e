"""A network's passes over a batch, which become its training once a loss of them is minimised."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from leaklint.flow import limits
from leaklint.flow.events import Evaluation
from leaklint.flow.frames import Frame
from leaklint.flow.rows import Rows, join_rows, take
from leaklint.flow.steps import Step
from leaklint.flow.taints import Taint, of_kind


@dataclass(eq=False, slots=True)
class ForwardPass(Taint):
    step: Step
    network: object
    batch: Frame
    evaluations: list[Evaluation]
    is_prediction = reaches_scores = True

    def on(self, rows: Rows) -> "ForwardPass":
        """The pass, as far as it concerns these of its rows."""
        taken = take(self.batch.rows, rows)
        return self if taken == self.batch.rows else replace(self, batch=self.batch._replace(rows=taken))


def with_passes_on(frame: Frame, rows: Rows) -> Frame:
    """A network sees a whole graph, but `loss(output[mask], labels[mask])` trains it on the masked rows."""
    passes = of_kind(frame.columns.taints, ForwardPass)
    if not passes:
        return frame
    narrowed = frozenset(each.on(rows) for each in _few(passes))
    columns = frame.columns.each(lambda column: column._replace(taints=column.taints.difference(passes)))
    return frame._replace(columns=columns.tainted(narrowed))


def _few(passes: list[ForwardPass]) -> Iterator[ForwardPass]:
    """Masked pieces of one output are often put together again, which doubles its passes each time."""
    pieces: dict[tuple[Step, object], list[ForwardPass]] = {}
    for each in passes:
        pieces.setdefault((each.step, each.network), []).append(each)
    for alike in pieces.values():
        if len(alike) <= limits.OPTIONS:
            yield from alike
        else:
            rows = reduce(join_rows, (each.batch.rows for each in alike))
            yield replace(alike[0], batch=alike[0].batch._replace(rows=rows))
