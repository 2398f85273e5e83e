"""Findings and evaluations built by hand, so that the reports are tested apart from the analysis."""

import json
from dataclasses import replace

from leaklint.findings import Edit, Evaluation, Finding, Gap, Location, Note, Severity, Suppressed, Verdict
from leaklint.reports import Report

CHURN = """\
from imblearn.over_sampling import SMOTE
from sklearn.model_selection import train_test_split


def leaky(model, X, y):
    X, y = SMOTE().fit_resample(X, y)
    X_a, X_b, y_a, y_b = train_test_split(X, y)
    return model.fit(X_a, y_a).score(X_b, y_b)
"""
TRAIN = """\
X, y = features(pd.read_csv("churn.csv"))
X = acme.whiten(X)
X_train, X_test, y_train, y_test = train_test_split(
    X, y
)
model.fit(X_train, y_train)
print(model.score(X_test, y_test))
"""
HELPER = "def scale(X):\n    return StandardScaler().fit_transform(X)\n"
CELLS = {
    2: "df = pd.read_csv('sales.csv')\nX = scaler.fit_transform(\n    df[columns],\n)",
    3: "X_train, X_test = train_test_split(X)",
    4: "model.fit(X_train)\nmodel.score(X_test)",
}


def note(path, text, marked, message="", cell=None):
    """Point at the first `marked` in `text`."""
    start = text.index(marked)
    before, through = text[:start].split("\n"), text[: start + len(marked)].split("\n")
    location = Location(path, cell, len(before), len(before[-1]) + 1, len(through), len(through[-1]) + 1)
    return Note(location, message, "\n".join(text.split("\n")[len(before) - 1 : len(through)]))


def finding(cause, *later, **fields):
    defaults = {
        "code": "LK101",
        "name": "fit-before-split",
        "severity": Severity.WARNING,
        "location": cause.location,
        "statement": cause.location,
        "excerpt": cause.excerpt,
        "message": "`scaler` is fitted on all of `X`, including the rows held out as `X_test`",
        "suggestion": "fit it on `X_train` alone",
        "trace": (cause, *later),
    }
    return Finding(**(defaults | fields))


def write_notebook(path):
    cells = [{"cell_type": "markdown", "source": ["# Sales"]}]
    cells += [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in CELLS.values()]
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1))


def typical(folder):
    """A script, a broken file, a trace across cells and a trace across files."""
    script, helper, notebook = folder / "churn.py", folder / "lib/prepare.py", folder / "sales.ipynb"
    write_notebook(notebook)
    fit = note(notebook, CELLS[2], "scaler.fit_transform(\n    df[columns],\n)", "learns from every row", 2)
    split = note(notebook, CELLS[3], "train_test_split(X)", "`X_test` is held out afterwards", 3)
    score = note(notebook, CELLS[4], "score(X_test)", "scored on rows that shaped its features", 4)
    findings = [
        finding(
            note(folder / "broken.py", "x = (1,\ny = = 2", "= 2"),
            code="LK001",
            name="unreadable-code",
            message="invalid syntax",
            suggestion="",
            trace=(),
        ),
        finding(
            note(script, CHURN, "SMOTE().fit_resample(X, y)", "new rows are blended from all of `X`"),
            note(script, CHURN, "train_test_split(X, y)", "`X_b` is held out afterwards"),
            note(script, CHURN, "score(X_b, y_b)", "scored on relatives of its training rows"),
            code="LK201",
            name="resample-before-split",
            severity=Severity.ERROR,
            message="`SMOTE` oversamples rows that are later held out",
            suggestion="split first, then resample only the training rows",
        ),
        finding(
            note(helper, HELPER, "StandardScaler().fit_transform(X)", "learns from every row"), split, score
        ),
        finding(
            fit,
            split,
            score,
            suggestion="split first:\nscaler.fit(X_train)\nX_test = scaler.transform(X_test)",
            fix=(Edit(fit.location, "df[columns]"),),
        ),
    ]
    return Report(findings, 5, folder)


def evaluation(verdict, score, *provenance, **fields):
    names = {"model": "model", "training_rows": "X_train", "judged_rows": "X_test"}
    return Evaluation(verdict, score.location, score.excerpt, provenance=provenance, **(names | fields))


def gap(lost, remedy=""):
    return Gap(lost.location, "unknown-call", lost.message, remedy, lost.excerpt)


def audited(folder):
    """Each verdict, a gap that two evaluations share, and a leak that is reported or hidden in each way."""
    _, resampled, helper, scaled = typical(folder).findings
    script = folder / "train.py"
    read = note(script, TRAIN, 'pd.read_csv("churn.csv")', "reads the rows of `churn.csv`")
    split = note(script, TRAIN, "train_test_split(\n    X, y\n)", "holds out `X_test` from `X_train`")
    fit = note(script, TRAIN, "model.fit(X_train, y_train)", "fits `model` on `X_train`")
    score = note(script, TRAIN, "model.score(X_test, y_test)")
    lost = gap(
        note(script, TRAIN, "acme.whiten(X)", "`acme.whiten` is not understood, and could learn from `X`"),
        'describe it in pyproject.toml:\n[[tool.leaklint.model]]\nnames = ["acme.whiten"]',
    )
    leaks = (*((each.code, each.location) for each in (resampled, helper, scaled)), ("LK101", fit.location))
    evaluations = [
        evaluation(Verdict.VERIFIED, score, read, split, fit, assumptions=("`churn.csv` repeats no row",)),
        evaluation(Verdict.LEAKING, scaled.trace[-1], *scaled.trace[:2], leaks=leaks),
        evaluation(Verdict.UNVERIFIED, score, split, fit, judged_rows="the folds of `X`", gaps=(lost,)),
        evaluation(Verdict.UNVERIFIED, score, model="", training_rows="", judged_rows="", gaps=(lost,)),
    ]
    suppressed = [Suppressed(helper, helper.location, "the sensor's range is fixed")]
    return Report(
        [resampled], 5, folder, evaluations=evaluations, suppressed=suppressed, accepted=[scaled], audit=True
    )


def saying(text, folder, audit=False):
    """A report with `text` in every place that an author's words can reach."""
    step = note(folder / f"{text}.py", f"fit({text})", "fit", text)
    found = finding(step, step, message=text, suggestion=f"{text}\n{text}")
    if not audit:
        return Report([found], 1, folder)
    hidden = replace(found, code="LK201")
    elsewhere = note(folder / f"{text}.ipynb", f"fit({text})", f"fit({text})", text, cell=1)
    said = evaluation(
        Verdict.LEAKING,
        step,
        elsewhere,
        **dict.fromkeys(["model", "training_rows", "judged_rows"], text),
        assumptions=(text,),
        gaps=(gap(step, found.suggestion),),
        leaks=((found.code, step.location), (hidden.code, step.location)),
    )
    suppressed = [Suppressed(hidden, step.location, text)]
    return Report([found], 1, folder, evaluations=[said, said], suppressed=suppressed, audit=True)
