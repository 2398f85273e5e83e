"""The `leaklint` command: its options, what it prints, and the files that it writes."""

import sys

from leaklint import process

INTERRUPTED = 130


def main() -> None:
    """Imports come last: they must not find the checked code, and take long enough to be interrupted."""
    try:
        sys.path[:] = process.trusted_path()
        process.claim()
        from leaklint.cli.options import run

        run()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)
