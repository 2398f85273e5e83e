"""A search's best score is reported as the result.

## Why it matters
The best of many noisy scores is biased upwards, since the same folds both chose the winner and
scored it. The wider the search, the larger the bias.

## Leaky
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    search = GridSearchCV(SVC(), {"C": [0.1, 1, 10]}).fit(X, y)
    print(search.best_score_)

## Sound
    df = pd.read_csv("churn.csv")
    X, y = df.drop(columns="churned"), df["churned"]
    search = GridSearchCV(SVC(), {"C": [0.1, 1, 10]})
    print(cross_val_score(search, X, y).mean())

## Not reported
Nested cross-validation, a search on the training part with a test score anywhere after it, a score
that is only compared, and a search that LK403 reports.
"""

from collections.abc import Iterator

from leaklint.flow.events import Learning
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import called, cross_validated


def check(facts: Facts) -> Iterator[Leak]:
    settled = {search for search, _ in facts.retested_searches}
    for best in facts.flow.best_scores:
        search = best.search
        reports = [report for report in best.reports if not report.is_drawn]
        if reports and search not in settled and not _is_checked(search, facts):
            settled.add(search)
            name = search.step.site.subject
            yield Leak(
                f"`{best.step.site.text}` is reported, "
                f"but the same folds of {called(search.data)} chose and scored the winner",
                f"report a nested score of the whole search:\n{cross_validated(name, search.data)}",
                [
                    (best.step, "the best of many scores is too good"),
                    (search.step, "the winner is chosen here"),
                ],
                learning=search,
            )


def _is_checked(search: Learning, facts: Facts) -> bool:
    return facts.has_untouched_score(search.rows, after=search.step) or facts.is_nested(search)
