"""The `leaklint` command: its options, what it prints, and the files that it writes."""

from leaklint.cli.options import main

__all__ = ["main"]
