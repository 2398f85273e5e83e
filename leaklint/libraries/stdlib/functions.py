"""Functions of the standard library that need a handler."""

from leaklint.libraries.frames.statistics import statistic
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import External
from leaklint.values.sequences import Seq
from leaklint.values.tables import known_frame
from leaklint.values.unknown import Unknown


@handler
def summed(call: Call) -> Value:
    """`sum`, `min` or `max`: a statistic of a table, but of a list of sizes only another size."""
    data = call.first
    if isinstance(data, Seq) and data.parts and all(map(_is_a_length, data.parts)):
        return Unknown()
    return statistic(call) if known_frame(call.machine, data) or data.taints else call.machine.unknown([data])


def _is_a_length(value: Value) -> bool:
    """As in `max(len(text) for text in texts)`, which gives the width to pad to."""
    symbols = (
        [symbol for symbol, _ in value.amount.terms] if isinstance(value, Unknown) and value.amount else []
    )
    return any(isinstance(symbol, tuple) and symbol[0] == "length" for symbol in symbols)


@handler
def run_in_parallel(call: Call) -> Value:
    """joblib's `Parallel()(tasks)` gives the results of its tasks, which have already been run."""
    return External("builtins.list")
