"""The rules' own documentation. `python -m leaklint.cli.manual > docs/rules.md` renews the reference."""

import re
from textwrap import dedent

from leaklint.reports import costs
from leaklint.rules import Rule, rules


def listing() -> str:
    width = max(len(rule.name) for rule in rules().values())
    return "".join(
        f"{rule.code}  {rule.name:{width}}  {rule.severity:7}  {rule.summary}"
        f"{'' if rule.on_by_default else ' (off by default)'}\n"
        for rule in rules().values()
    )


def explanation(rule: Rule) -> str:
    return f"# {rule.code} {rule.name} ({_standing(rule)})\n\n{rule.manual}\n{costs.section(rule.code)}"


def reference() -> str:
    rows = "".join(
        f"| [{rule.code}](#{rule.code.lower()}-{rule.name}) | {rule.name} "
        f"| {_standing(rule)} | {rule.summary} |\n"
        for rule in rules().values()
    )
    return (
        "# Rules\n\n"
        "<!-- Generated from rules/ by: python -m leaklint.cli.manual > docs/rules.md -->\n\n"
        "`error`: held-out labels or rows reach the model. `warning`: only unlabelled statistics do, or a\n"
        "number is optimistic. Both fail the run by default.\n"
        "`leaklint --explain CODE` prints a rule's section.\n\n"
        f"| Code | Name | Severity | Reports |\n|---|---|---|---|\n{rows}"
        + "".join(map(_section, rules().values()))
    )


def _standing(rule: Rule) -> str:
    return rule.severity if rule.on_by_default else f"{rule.severity}, off by default"


def _section(rule: Rule) -> str:
    def fenced(example: re.Match[str]) -> str:
        code = dedent(example[2]).strip("\n")
        return f"{example[1]}\n```python\n{code}\n```\n\n"

    text = re.sub(r"(?m)^(## (?:Leaky|Sound)\n)((?:    .*\n|\n)+)", fenced, rule.manual + "\n")
    text = re.sub(r"(?m)^(## .*)\n+", r"#\1\n\n", text)
    return f"\n## {rule.code} {rule.name}\n\n{text.rstrip()}\n"


if __name__ == "__main__":
    print(reference(), end="")
