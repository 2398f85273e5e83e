"""Which rules are on, given `select`, `extend-select` and `ignore`."""

from collections.abc import Iterable

from leaklint.errors import UsageError, unknown
from leaklint.rules import UNREADABLE, Rule, rules


def default_codes() -> frozenset[str]:
    return frozenset(code for code, rule in rules().items() if rule.on_by_default)


def rule_named(word: str) -> Rule:
    """The one rule with this code or name."""
    spellings = {spelling: rule for rule in rules().values() for spelling in (rule.code, rule.name)}
    if rule := spellings.get(word.upper()) or spellings.get(word.lower()):
        return rule
    if codes := _codes_starting(word):
        raise UsageError(f"incomplete rule `{word}`; name one of {', '.join(codes)}")
    raise UsageError(unknown("rule", word, spellings))


def codes_of(selector: str) -> frozenset[str]:
    """The rules meant by a code, a prefix of codes, a name or `ALL`."""
    return frozenset(_codes_starting(_as_prefix(selector)))


def choose(
    inherited: frozenset[str],
    select: Iterable[str] | None,
    extend_select: Iterable[str],
    ignore: Iterable[str],
) -> frozenset[str]:
    """Apply one layer of settings. The more specific selector wins, and `ignore` wins a tie."""
    # Choosing rules must not let unreadable code pass as clean: only `ignore` turns that off.
    chosen = inherited if select is None else inherited & {UNREADABLE}
    steps = [(_as_prefix(selector), False) for selector in (*(select or ()), *extend_select)]
    steps += [(_as_prefix(selector), True) for selector in ignore]
    for prefix, removes in sorted(steps, key=lambda step: (len(step[0]), step[1])):
        chosen = chosen - codes_of(prefix) if removes else chosen | codes_of(prefix)
    return chosen


def _as_prefix(selector: str) -> str:
    prefix = selector.upper()
    if prefix == "ALL":
        return "LK"
    return prefix if _codes_starting(prefix) else rule_named(selector).code


def _codes_starting(word: str) -> list[str]:
    prefix = word.upper()
    return [code for code in rules() if code.startswith(prefix)] if prefix.startswith("LK") else []
