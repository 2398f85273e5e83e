"""Models that keep their weights when they are trained again, and the folds that they are kept across."""

from leaklint.flow.events import KeptWeights
from leaklint.flow.frames import Frame
from leaklint.flow.linear import Cursor, LinearExpr
from leaklint.flow.rows import Condition, Cut, Interval, SplitKind
from leaklint.flow.steps import Loop
from leaklint.values.base import Keywords, Value, constant_of
from leaklint.values.estimators import Estimator
from leaklint.values.machine import Machine
from leaklint.values.tables import Table


def kept_weights(
    machine: Machine, model: Estimator, features: Frame, options: Keywords, *, has_labels: bool
) -> KeptWeights | None:
    """The loop over folds, if any, whose earlier passes trained the weights that this fit starts from."""
    born = model.cell.born
    if not born or not _trains_on(model, options, has_labels=has_labels):
        return None
    for depth, loop in enumerate(machine.context.loops, 1):
        for cut in (cut for part in features.rows for cut in part.cuts) if born < loop.began else ():
            if (
                _varies_with(cut, loop, depth)
                and not _is_the_same_tail(cut, loop, features)
                and not _is_one_of_many(machine, born)
                and not _is_picked_by(loop, model)
            ):
                return KeptWeights(model, loop, cut.split)
    return None


def _trains_on(model: Estimator, options: Keywords, *, has_labels: bool) -> bool:
    """A model of no known kind is a network if it is trained by its gradients or for `epochs`."""
    if constant_of(options.get("warm_start") or model.setting("warm_start")) is True:
        return True
    is_network = "torch" in model.entry.interfaces and (not has_labels or "epochs" in options)
    return is_network or model.entry.returns_history


def _is_one_of_many(machine: Machine, born: int) -> bool:
    """As in `models = [build() for _ in folds]`, where one object stands for a model for each fold."""
    return any(loop.began < born < loop.ended for loop in machine.ended_loops)


def _is_picked_by(loop: Loop, model: Estimator) -> bool:
    """As in `models[number]`, which is another model in each pass. An unrolled loop shows each of them."""
    if loop.unrolled:
        trained = model.fitted.step
        return not (trained and loop in trained.context.loops)
    return any(model in item.walk() for item in loop.picked if isinstance(item, Value))


def _is_the_same_tail(cut: Cut, loop: Loop, features: Frame) -> bool:
    """`validation_split` takes the last rows, which change only if each pass shuffles them."""
    is_reshuffled = features.shuffled is not None and loop in features.shuffled.context.loops
    return cut.split.kind is SplitKind.HOLDOUT and cut.split.is_internal and not is_reshuffled


def _varies_with(cut: Cut, loop: Loop, depth: int) -> bool:
    """Whether each pass of the loop takes other rows by this cut."""
    split, piece = cut.split, cut.piece
    if split.kind is SplitKind.HOLDOUT and split.step.context.loops[-1:] == (loop,):
        return split.is_random and split.seed is None
    items = [part for item in (*loop.items, *loop.picked) if isinstance(item, Value) for part in item.walk()]
    handed_out = [part for item in items if isinstance(item, Table) for part in item.frame.rows]
    if split.kind is SplitKind.FOLDS and any(cut in part.cuts for part in handed_out):
        # A loop over one fold's batches is handed only that side.
        return any(cut.complement in part.cuts for part in handed_out)
    bounds = piece if isinstance(piece, Interval | Condition) else ()
    symbols = (symbol for bound in bounds if isinstance(bound, LinearExpr) for symbol in bound.symbols())
    return split.is_a_fold and any(isinstance(each, Cursor) and each.depth == depth for each in symbols)
