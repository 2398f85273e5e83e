"""A rule's manual page, for a terminal and as Markdown."""

import re
from textwrap import dedent

from leaklint.reports import costs
from leaklint.rules import Rule


def explanation(rule: Rule) -> str:
    return f"# {rule.code} {rule.name} ({standing(rule)})\n\n{rule.manual}\n{costs.section(rule.code)}"


def standing(rule: Rule) -> str:
    return rule.severity if rule.on_by_default else f"{rule.severity}, off by default"


def as_markdown(page: str, demoted_by: int) -> str:
    """Fence the examples, and make the headings so many levels lower."""

    def fenced(example: re.Match[str]) -> str:
        code = dedent(example[2]).strip("\n")
        return f"{example[1]}\n```python\n{code}\n```\n\n"

    text = re.sub(r"(?m)^(## (?:Leaky|Sound)\n)((?:    .*\n|\n)+)", fenced, page + "\n")
    return re.sub(r"(?m)^((?:\A#|##) .*)\n+", "#" * demoted_by + r"\1\n\n", text).rstrip()
