"""Every rule. Each has a module, named for its code and name, that holds its manual and its `check`.

What settings need to know of a rule is stated here, so that a run which the cache answers imports none.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from leaklint.findings import UNREADABLE as UNREADABLE
from leaklint.findings import Severity

if TYPE_CHECKING:
    from leaklint.queries.facts import Facts
    from leaklint.rules.leaks import Leak

UNVERIFIED = "LK002"
Check = Callable[["Facts"], Iterable["Leak"]]


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    severity: Severity
    _: KW_ONLY
    on_by_default: bool = True
    supersedes: tuple[str, ...] = ()
    """The rules that stay silent on a statement which this one reports."""

    @property
    def module_name(self) -> str:
        return f"{__name__}.{self.code.lower()}_{self.name.replace('-', '_')}"

    @property
    def check(self) -> Check:
        check: Check = resolve_name(f"{self.module_name}:check")
        return check

    @property
    def manual(self) -> str:
        """The rule's page in Markdown, starting with its summary."""
        return inspect.cleandoc(resolve_name(f"{self.module_name}:__doc__") or "")

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())


_EARLY_LEARNING = ("LK101", "LK102", "LK103", "LK104", "LK201")

_RULES = (
    Rule(UNREADABLE, "unreadable-code", Severity.WARNING),
    Rule(UNVERIFIED, "unverified-evaluation", Severity.WARNING, on_by_default=False),
    Rule("LK101", "fit-before-split", Severity.WARNING),
    Rule("LK102", "selection-before-split", Severity.ERROR, supersedes=("LK101", "LK104")),
    Rule("LK103", "target-encoding-before-split", Severity.ERROR, supersedes=("LK101", "LK104", "LK105")),
    Rule("LK104", "statistic-before-split", Severity.WARNING),
    Rule("LK105", "fit-on-test", Severity.WARNING, supersedes=("LK101", "LK104")),
    Rule("LK201", "resample-before-split", Severity.ERROR),
    Rule("LK202", "trained-on-test-rows", Severity.ERROR, supersedes=("LK203", *_EARLY_LEARNING)),
    Rule("LK203", "scored-on-training-rows", Severity.WARNING),
    Rule("LK204", "target-in-features", Severity.ERROR, supersedes=("LK303",)),
    Rule("LK205", "groups-ignored", Severity.ERROR),
    Rule("LK206", "resampled-test-rows", Severity.WARNING),
    Rule("LK207", "model-kept-across-folds", Severity.ERROR),
    Rule("LK301", "shuffled-time-split", Severity.ERROR),
    Rule("LK302", "unordered-time-folds", Severity.WARNING),
    Rule("LK303", "look-ahead-feature", Severity.ERROR),
    Rule("LK401", "non-nested-best-score", Severity.WARNING),
    Rule("LK402", "tuned-on-test", Severity.ERROR),
    Rule("LK403", "tuned-before-split", Severity.ERROR, supersedes=("LK202", *_EARLY_LEARNING)),
    Rule("LK501", "unstratified-split", Severity.ADVICE, on_by_default=False),
    Rule("LK502", "score-without-spread", Severity.ADVICE, on_by_default=False),
    Rule("LK503", "entity-across-split", Severity.ADVICE, on_by_default=False),
)


@cache
def rules() -> Mapping[str, Rule]:
    """Every rule by its code, in order."""
    return {rule.code: rule for rule in _RULES}
