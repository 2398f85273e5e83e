"""A step before `train_test_split`: split first, fit on the training part, and transform both parts."""

from leaklint.fixes.chains import Chain
from leaklint.fixes.patch import Fix, Patch
from leaklint.fixes.places import Place
from leaklint.fixes.refusal import only, require
from leaklint.fixes.validations import selection_name
from leaklint.fixes.variables import Variables

ADVICE = "split first, then fit on the training rows alone"


def parts_of(code: Variables, split: Place) -> dict[Place, tuple[str, str]]:
    """The names of the training and the held-out part of each table that is split."""
    require(selection_name(code, split) == "train_test_split", "it is scikit-learn's split")
    target, value = require(split.statement.assignment, "the parts are assigned")
    names = [require(element.name, "each part has a name") for element in target.elements]
    require(value == split and len(set(names)) == 2 * len(split.positional), "each part has its own name")
    return dict(zip(split.positional, zip(names[::2], names[1::2], strict=True), strict=True))


def plan(chain: Chain, split: Place) -> Fix:
    code, statement = chain.code, split.statement
    parts = parts_of(code, split)
    require(chain.last.precedes(statement), "the split is in the same block")
    features = only(filter(chain.holds_output, parts), "the result is split as it is")
    taken, labels = [features], ""
    if chain.final_labels:
        given = only((table for table in parts if chain.holds_labels(table)), "the same labels are split")
        labels = parts[given][0]
        if chain.resamples:
            require(len(parts) == 2, "nothing else has a row for each resampled one")
            stratum = split.keywords.get("stratify")
            taken += [given, *([stratum] if stratum and chain.holds_labels(stratum) else [])]

    results = [read for read in chain.result_reads if read not in taken]
    early = [read for read in chain.worker_reads if read.statement.order <= statement.order]
    patch = Patch()
    if not early and all(map(chain.is_glance, results)):
        require(chain.is_at_hand(statement, once_removed=True), "the raw data is unchanged")
        comments = chain.take_out(patch, taken + results)
    else:
        # The author looks at the transformed data first. That fit stays, and feeds nothing else.
        require(not chain.resamples, "counts of the resampled rows would no longer be of the training data")
        require(code.are_only_shown(results + early, before=statement), "its other uses are displays")
        require(chain.is_at_hand(statement, once_removed=False), "the raw data is unchanged")
        chain.bypass(patch, taken)
        comments = []
    training, held_out = parts[features]
    patch.insert_after(statement, comments + chain.refitted(training, [held_out], labels))
    return patch.finish("split first, then resample the training rows alone" if chain.resamples else ADVICE)
