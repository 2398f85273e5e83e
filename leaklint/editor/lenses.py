"""The verdict above each evaluation."""

from lsprotocol import types

from leaklint.editor.places import Places
from leaklint.findings import Evaluation
from leaklint.reports import audit
from leaklint.reports.text import printable


def lenses(uri: str, places: Places) -> list[types.CodeLens]:
    titles = {
        (evaluation.location, _title(evaluation)): None
        for evaluation in places.view.result.evaluations
        if (piece := places.piece(evaluation.location)) and piece.uri == uri
    }
    # With no command, a lens is a label.
    return [types.CodeLens(places.of(at).range, types.Command(title, "")) for at, title in titles]


def _title(evaluation: Evaluation) -> str:
    if codes := ", ".join(dict.fromkeys(code for code, _ in evaluation.leaks)):
        return f"{evaluation.verdict} ({codes}): {audit.headline(evaluation)}"
    account = printable(evaluation.gaps[0].message) if evaluation.gaps else audit.headline(evaluation)
    return f"{evaluation.verdict}: {account}"
