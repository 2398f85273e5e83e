"""What to tell the author about each kind of gap."""

from leaklint import findings
from leaklint.flow.gaps import Gap, Reason
from leaklint.rules.wording import is_fitting, operation

_WORDS = {
    Reason.UNREADABLE_MODULE: ("{code} comes from {subject}, which could not be read", "mend that file"),
    Reason.UNDEFINED_NAME: (
        "{subject} is not defined in any code that was read",
        "import it by name, or define it before it is used",
    ),
    Reason.NO_CALLER: (
        "nothing is seen to pass {subject}, so what was done to its rows before is not known",
        "check the code that calls this function in the same run",
    ),
    Reason.UNREACHED_CODE: (
        "{subject} scores a model, and nothing is seen to call it",
        "if an installed package calls it, define it at the top level of the module",
    ),
    Reason.DYNAMIC_LOOKUP: (
        "{code} is looked up or set in a way that could not be followed",
        "use a plain attribute, or a key that is written in the code",
    ),
    Reason.RUN_TIME_INPUT: (
        "{code} is known only when the program runs",
        "read the data with a function that leaklint knows, or declare yours as a `reader`",
    ),
    Reason.UNREADABLE_SETTINGS: ("the settings could not be read: {limit}", "mend that file"),
    Reason.AMBIGUOUS_FILE: (
        "it is not known what {code} reads: {limit}",
        "give each stage's output a name of its own, or list it under one stage's `outs` in dvc.yaml",
    ),
    Reason.LIMIT: ("the analysis reached a limit here: {limit}", "split the program into smaller ones"),
    Reason.UNTRACKED_ROWS: (
        "the rows in {code} could not be traced to a file or data set",
        "load the data as one table, and select from that by position, mask or split",
    ),
    Reason.SAME_ROWS: (
        "the model is only seen to be scored on the rows that it was trained on",
        "score it on held-out rows too",
    ),
    Reason.UNRELATED_ROWS: (
        "the rows that {code} is given may or may not be among those that trained the model",
        "take both parts from one split, such as a mask and its complement",
    ),
    Reason.UNRELATED_LEARNING: (
        "{code} learns from rows that may include the judged ones",
        "compute it from the training part alone",
    ),
    Reason.UNCONNECTED_SCORE: (
        "{code} scores predictions that could not be traced to a trained model",
        "if an installed package makes them, declare its class as a `predictor`",
    ),
    Reason.UNCONNECTED_TRAINING: (
        "{code} trains a model on data that could not be followed",
        "if an installed package does the training, declare its class and methods",
    ),
    Reason.UNCONNECTED_SPLIT: (
        "a model is trained on one side of this split, but no score on the other could be found",
        "if an installed package scores it, declare that function as a `metric`",
    ),
    Reason.FORGOTTEN_SPLIT: (
        "{code} learns from the labels of one part, and its result is saved for all rows, to be split anew",
        "save the parts separately, or fit this step in the code that splits and scores",
    ),
    Reason.UNSEEN_MODEL: (
        "the model that {code} uses is trained out of sight",
        "check the code that trains and saves it in the same run",
    ),
    Reason.UNEXPLAINED_COMPARISON: (
        "{code} compares a test score in a loop, which may stop the training or pick a model",
        "compare a validation score, and score the test rows once, after the loop",
    ),
    Reason.UNTRACKED_RELATIVES: (
        "{code} lists several samples for each row, which a random split may put on both sides",
        "split the rows first, or split the samples by the row that they come from",
    ),
    Reason.UNTRACKED_WINDOWS: (
        "{code} cuts overlapping windows, which may be the rows that are split at random",
        "split the recordings, or the series by time, before the windows are cut",
    ),
    Reason.UNTRACKED_LEAD: (
        "{code} reads ahead, and it is not known whether its column is among the features",
        "drop that column by name, or list the features",
    ),
    Reason.UNTYPED_TARGET: (
        "{code} takes every numeric column, and so the target too if that is a number",
        "drop the target before the numeric columns are picked",
    ),
    Reason.UNSEEN_SCORE: (
        "the held-out rows are handed on in {code}, and are scored out of sight",
        "check the code that scores them in the same run",
    ),
}


def explained(gap: Gap) -> findings.Gap:
    message, remedy = _unknown_call(gap) if gap.reason is Reason.UNKNOWN_CALL else _WORDS[gap.reason]
    words = message.format(
        code=operation(gap.site), subject=f"`{gap.subject}`", limit=gap.subject or "repeated calls"
    )
    place = gap.site.note("")
    return findings.Gap(place.location, str(gap.reason), words, remedy, place.excerpt, gap.site.statement)


def _unknown_call(gap: Gap) -> tuple[str, str]:
    """The entry to paste leaves out what only its author can know, so that pasting alone verifies nothing."""
    if gap.is_at_source:
        message = "the rows come from {code}, which is not understood, and may already have learnt from them"
    elif gap.subject and gap.site.member not in gap.subject.split("."):
        message = "{code} uses {subject}, which is not understood, and could learn from rows or split them"
    else:
        message = "{code} is not understood, and could learn from rows, split them or copy them"
    if "." not in gap.subject or gap.subject.startswith("."):
        return message, "call a function whose source is in the project, or declare the class that it is of"
    if gap.is_at_source:
        keys = 'kind = ""  # reader, if it is given a path, or else loader'
    elif gap.site.member in gap.subject.split("."):
        keys = 'kind = ""  # rowwise, statistic, normaliser, holdout, metric or inert'
    elif is_fitting(gap.site) or gap.site.member == "transform":
        keys = 'kind = "transformer"\nlearns = ""  # nothing, categories, rows, selection or target'
    else:
        keys = 'kind = ""  # transformer, predictor or splitter'
    entry = f'[[tool.leaklint.model]]\nnames = ["{gap.subject}"]\n{keys}'
    return message, f"say what it does in pyproject.toml:\n{entry}"
