"""An evaluation could not be verified.

## Why it matters
No finding is not the same as no leak. Where the data passes through code that leaklint cannot follow,
that code may learn from the held-out rows, or mix them with the others. The message names the first
such gap and what would close it. `--strict` turns this rule on, and `--audit` shows every gap.

## Leaky
    import acme

    df = acme.clean(pd.read_csv("churn.csv"))
    X, y = df.drop(columns="churned"), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Sound
    df = pd.read_csv("churn.csv").dropna()
    X, y = df.drop(columns="churned"), df["churned"]
    print(cross_val_score(SVC(), X, y).mean())

## Not reported
A gap that no evaluation depends on, a model that is plainly never evaluated, and an evaluation that
another finding already bears on.
"""

from collections.abc import Iterator

from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak


def check(facts: Facts) -> Iterator[Leak]:
    """Its findings come from the verdicts, which are known only after every other rule has run."""
    return iter(())
