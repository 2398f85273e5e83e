"""Counts what keeps evaluations from being verified, to show which calls to model next.

    python benchmarks/gaps.py FOLDER...

Each folder is checked as a project of its own. Causes are ranked by the projects that they hold back, so that
one large repository does not set the list.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

QUOTED = re.compile(r"`([^`]+)`")


def evaluations_in(folder: Path) -> list[dict]:
    command = [sys.executable, "-m", "leaklint", ".", "--format", "json", "--no-cache", "--jobs", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        print(f"{folder}: {done.stderr.strip()}", file=sys.stderr)
    return json.loads(done.stdout)["evaluations"] if done.stdout else []


def cause_of(gap: dict) -> tuple[str, str]:
    """Its reason and, for a call, what is called."""
    subject = QUOTED.search(gap["message"]) if gap["reason"] == "unknown-call" else None
    return gap["reason"], subject[1] if subject else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--top", type=int, default=40, help="how many causes to list")
    options = parser.parse_args()
    verdicts, held_back = Counter(), Counter()
    examples = defaultdict(dict)
    for folder in options.folders:
        for evaluation in evaluations_in(folder):
            verdicts[evaluation["verdict"]] += 1
            causes = {
                cause_of(gap): gap for gap in evaluation["gaps"] if evaluation["verdict"] == "unverified"
            }
            held_back.update(causes.keys())
            for cause, gap in causes.items():
                examples[cause].setdefault(
                    folder, f"{folder / gap['path']}:{gap['cell'] or ''}:{gap['line']}"
                )
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    print("projects evaluations reason subject example")
    for cause in sorted(examples, key=lambda each: (-len(examples[each]), -held_back[each]))[: options.top]:
        print(f"{len(examples[cause]):8} {held_back[cause]:11}", *cause, next(iter(examples[cause].values())))


if __name__ == "__main__":
    main()
