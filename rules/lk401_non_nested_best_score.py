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
from leaklint.flow.steps import Step
from leaklint.queries.facts import Facts
from leaklint.rules.advice import nested_score_of
from leaklint.rules.held_out import rows_of
from leaklint.rules.leaks import Leak
from leaklint.rules.wording import place, quoted


def check(facts: Facts) -> Iterator[Leak]:
    settled = {search for search, _ in facts.retested_searches}
    for best in facts.flow.best_scores:
        search = best.search
        reports = [report for report in best.reports if not report.is_drawn]
        if reports and search not in settled and not _is_checked(search, facts):
            settled.add(search)
            site = best.step.site
            score = quoted(site) if site.member.startswith("best_") else ""
            yield Leak(
                f"{score or 'a score picked from the results'} is reported, but the same folds "
                f"chose and scored the winner of the search on {place(search.step, best.step)}",
                _help(search, best.step, facts),
                [
                    (best.step, "not a score on unseen rows"),
                    (search.step, "the winner is chosen here"),
                ],
                learning=search,
            )


def _is_checked(search: Learning, facts: Facts) -> bool:
    return facts.has_untouched_score(search.rows, after=search.step) or facts.is_nested(search)


def _help(search: Learning, at: Step, facts: Facts) -> str:
    side, where = search.rows[0].side, place(search.step, at)
    if side and side.is_training and len(search.rows) == 1 and not side.split.is_internal:
        return f"report the winner's score on {rows_of(side.complement, at)}"
    if code := nested_score_of(search, facts):
        return f"report a nested score of the whole search, computed after {where}:\n{code}"
    rows = "the latest rows" if search.data.timeline else "some rows"
    return f"hold {rows} out of the search on {where}, and report the winner's score on those"
