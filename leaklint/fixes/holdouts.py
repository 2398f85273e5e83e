"""A step before `train_test_split`: split first, fit on the training part, and transform both parts."""

import libcst as cst

from leaklint.fixes.chains import Chain
from leaklint.fixes.displays import is_print
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.pipelines import wrap_folds
from leaklint.fixes.places import Place, Statement, in_order
from leaklint.fixes.refusal import only, require
from leaklint.fixes.validations import require_shares, selection_name
from leaklint.fixes.variables import Variables

ADVICE = "split first, then fit on the training rows alone"
_COUNTS = ("shape", "value_counts", "bincount")


def parts_of(code: Variables, split: Place) -> dict[Place, tuple[str, str]]:
    """The names of the training and the held-out part of each table that is split."""
    require(selection_name(code, split) == "train_test_split", "it is scikit-learn's split")
    target, value = require(split.statement.assignment, "the parts are assigned")
    names = [require(element.name, "each part has a name") for element in target.elements]
    require(value == split and len(names) == 2 * len(split.positional), "each part has a name")
    require(all(names.count(name) == 1 for name in names if name != "_"), "each part has its own name")
    return dict(zip(split.positional, zip(names[::2], names[1::2], strict=True), strict=True))


def plan(chain: Chain, split: Place, validations: set[Place]) -> Fix:
    """`validations` holds the calls that make folds of the same result."""
    code, statement, patch = chain.code, split.statement, Patch()
    parts = parts_of(code, split)
    if not chain.last.precedes(statement):
        later = (statement.dominates(read.statement) for read in chain.worker_reads)
        require(all(later), "the step is needed only where the split has run")
    features = only(filter(chain.holds_output, parts), "the result is split as it is")
    taken, labels = [features, *wrap_folds(chain, patch, in_order(validations))], ""
    if chain.final_labels:
        given = only((table for table in parts if chain.holds_labels(table)), "the same labels are split")
        labels = parts[given][0]
        if chain.resamples:
            require(len(parts) == 2, "nothing else has a row for each resampled one")
            require_shares(code, split)
            stratum = split.keywords.get("stratify")
            taken += [given, *([stratum] if stratum and chain.holds_labels(stratum) else [])]

    training, held_out = parts[features]
    lines = chain.refitted(training, [held_out], labels)
    results = [read for read in chain.result_reads if read not in taken]
    if chain.resamples:
        lines += _moved_counts(chain, patch, results, statement, training, labels)
        results = []
    require(
        all(read.statement.order > statement.order for read in chain.worker_reads), "it is not needed sooner"
    )
    require(all(map(chain.is_glance, results)), "nothing else needs the transformed data")
    users = (statement, *(call.statement for call in validations))
    require(all(chain.is_at_hand(user, once_removed=True) for user in users), "the data is unchanged")
    require("_" not in (training, held_out, labels), "the parts are kept")
    lines[:0] = chain.take_out(patch, taken + results)
    patch.insert_after(statement, lines)
    return patch.finish("split first, then resample the training rows alone" if chain.resamples else ADVICE)


def _moved_counts(
    chain: Chain, patch: Patch, reads: list[Place], split: Statement, training: str, labels: str
) -> list[str]:
    """Prints of the resampled rows follow the resampling, and tell of the training rows."""
    lines = []
    for statement in sorted({read.statement for read in reads}, key=lambda each: each.order):
        action = require(statement.action if type(statement.action) is cst.Expr else None, "it is a display")
        require(chain.last.precedes(statement) and statement.precedes(split), "it comes before the split")
        shown = Place(statement, action.value)
        own = [read for read in reads if read.statement is statement]
        require(all(chain.holds_output(read) or chain.holds_labels(read) for read in own), "it is the result")
        others = (name for name in shown.names if name not in own)
        require(all(chain.code.is_steady(name, split) for name in others), "the rest of it is unchanged")
        text = shown.text_with({read: training if chain.holds_output(read) else labels for read in own})
        if not is_print(shown):
            # Only the last expression of a cell shows itself.
            require(shown.member in _COUNTS or chain.code.called(shown).endswith("Counter"), "it is a count")
            text = f"print({text})"
        lines += [*patch.remove(statement), text]
    return lines
