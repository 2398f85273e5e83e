"""The list of supported libraries in docs/libraries.md, which is generated from the tables."""

import re
import sys
from pathlib import Path

from leaklint.libraries.tables import tables
from leaklint.vocabulary import Entry, Kind

_MARKER = "<!-- Generated from the tables by: python -m leaklint.cli.supported docs/libraries.md -->\n\n"
_SHOWN = "output"
_WORDS = {
    Kind.READER: "reading",
    Kind.LOADER: "data sets",
    Kind.TRANSFORMER: "transformers",
    Kind.RESAMPLER: "resamplers",
    Kind.RELEVANCE: "feature scores",
    Kind.STATISTIC: "statistics",
    Kind.NORMALISER: "statistics",
    Kind.PIPELINE: "pipelines",
    Kind.UNION: "pipelines",
    Kind.HOLDOUT: "splits",
    Kind.SPLITTER: "splits",
    Kind.PREDICTOR: "models",
    Kind.CALLBACK: "callbacks",
    Kind.SEARCH: "searches",
    Kind.METRIC: "metrics",
    Kind.REPORT: _SHOWN,
}
_TRAINING, _OTHER = "training or validation", "other calls"
_ORDER = list(dict.fromkeys([*_WORDS.values(), _TRAINING, _OTHER]))


def _word_for(entry: Entry) -> str:
    if entry.handler == "draw":
        return _SHOWN
    return _WORDS.get(entry.kind, _TRAINING if entry.trains else _OTHER)


def listing() -> str:
    """A Markdown table, in which packages that have the same kinds of entry share a row."""
    words: dict[str, set[str]] = {}
    for entry in tables().models:
        for name in entry.names:
            words.setdefault(name.partition(".")[0], set()).add(_word_for(entry))
    rows: dict[str, list[str]] = {}
    for package in sorted(words.keys() - {*sys.stdlib_module_names, "unknown"}, key=str.lower):
        described = ", ".join(sorted(words[package], key=_ORDER.index))
        rows.setdefault(described.capitalize(), []).append(f"`{package}`")
    ranked = sorted(rows.items(), key=lambda row: -row[0].count(","))
    lines = [f"| {', '.join(packages)} | {described} |\n" for described, packages in ranked]
    return "".join(["| Packages | What the tables describe |\n|---|---|\n", *lines])


def with_listing(page: str) -> str:
    return re.sub(rf"{re.escape(_MARKER)}(\|.*\n)*", lambda _: _MARKER + listing(), page)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_listing(path.read_text(encoding="utf-8")), encoding="utf-8")
