"""The rules' own documentation. `python -m leaklint.cli.manual > docs/rules.md` renews the reference."""

from leaklint.reports.explanations import as_markdown, standing
from leaklint.rules import Rule, rules


def listing() -> str:
    width = max(len(rule.name) for rule in rules().values())
    return "".join(
        f"{rule.code}  {rule.name:{width}}  {rule.severity:7}  {rule.summary}"
        f"{'' if rule.on_by_default else ' (off by default)'}\n"
        for rule in rules().values()
    )


def reference() -> str:
    rows = "".join(
        f"| [{rule.code}](#{rule.code.lower()}-{rule.name}) | {rule.name} "
        f"| {standing(rule)} | {rule.summary} |\n"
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


def _section(rule: Rule) -> str:
    return f"\n## {rule.code} {rule.name}\n\n{as_markdown(rule.manual, demoted_by=1)}\n"


if __name__ == "__main__":
    print(reference(), end="")
