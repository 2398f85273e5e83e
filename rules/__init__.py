"""One module a rule. Codes and names come from the file names, so listing them imports none."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from leaklint.findings import Severity

UNREADABLE = "LK001"
_RULE_FILE = re.compile(r"(lk\d{3})_(\w+)\.py")


@dataclass(frozen=True)
class Rule:
    code: str
    name: str

    @property
    def module(self) -> ModuleType:
        return import_module(f"leaklint.rules.{self.code.lower()}_{self.name.replace('-', '_')}")

    @property
    def severity(self) -> Severity:
        return Severity(self.module.SEVERITY)

    @property
    def supersedes(self) -> tuple[str, ...]:
        """The rules that stay silent on a statement which this one reports."""
        return getattr(self.module, "SUPERSEDES", ())

    @property
    def manual(self) -> str:
        """The rule's page in Markdown, starting with its summary."""
        return inspect.cleandoc(self.module.__doc__ or "")

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())

    @property
    def on_by_default(self) -> bool:
        return not self.code.startswith("LK5")


@cache
def rules() -> Mapping[str, Rule]:
    """Every rule by its code, in order."""
    files = sorted(Path(__file__).parent.iterdir())
    matches = filter(None, (_RULE_FILE.fullmatch(file.name) for file in files))
    found = (Rule(match[1].upper(), match[2].replace("_", "-")) for match in matches)
    return {rule.code: rule for rule in found}
