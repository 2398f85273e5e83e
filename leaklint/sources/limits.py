"""Limits on input, each far above what people write. docs/inputs.md lists them."""

from leaklint.sources.source import Unreadable

NOTEBOOK_BYTES = 250_000_000
CODE_SIZE = 2_000_000
TOKENS = 300_000
BRACKET_DEPTH = 200
INDENT_DEPTH = 100
CHAIN_LENGTH = 10_000
ELIF_BRANCHES = 2_000


def exceeded(subject: str, limit: int, unit: str, line: int = 1) -> Unreadable:
    message = f"this {subject} is over the limit of {limit:,} {unit}"
    return Unreadable(message, "break it into smaller parts, or exclude the file", line)


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise exceeded("file", limit, unit)
