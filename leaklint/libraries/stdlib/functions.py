"""Functions of the standard library that need a handler."""

from leaklint.libraries.frames.statistics import statistic
from leaklint.libraries.registry import handler
from leaklint.values.base import Value
from leaklint.values.calls import Call
from leaklint.values.hooks import External
from leaklint.values.tables import known_frame


@handler
def summed(call: Call) -> Value:
    """`sum`, `min` or `max`: a statistic of a table, but of a list of sizes only another size."""
    data = call.first
    return statistic(call) if known_frame(call.machine, data) or data.taints else call.machine.unknown([data])


@handler
def run_in_parallel(call: Call) -> Value:
    """joblib's `Parallel()(tasks)` gives the results of its tasks, which have already been run."""
    return External("builtins.list")
