"""A network's passes over a batch, which become its training once a loss of them is minimised."""

from dataclasses import dataclass, replace

from leaklint.flow.events import Evaluation
from leaklint.flow.frames import Frame
from leaklint.flow.rows import Rows, take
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
        return replace(self, batch=self.batch._replace(rows=take(self.batch.rows, rows)))


def with_passes_on(frame: Frame, rows: Rows) -> Frame:
    """A network sees a whole graph, but `loss(output[mask], labels[mask])` trains it on the masked rows."""
    passes = of_kind(frame.columns.taints, ForwardPass)
    if not passes:
        return frame
    narrowed = frozenset(each.on(rows) for each in passes)
    columns = frame.columns.each(lambda column: column._replace(taints=column.taints.difference(passes)))
    return frame._replace(columns=columns.tainted(narrowed))
