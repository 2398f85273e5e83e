"""Terminal colours."""

from typing import NamedTuple

import click

from leaklint.findings import Severity

_SEVERITY_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.ADVICE: "cyan"}


class Palette(NamedTuple):
    enabled: bool

    def strong(self, text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, bold=True) if self.enabled else text

    def alarm(self, text: str, severity: Severity) -> str:
        return self.strong(text, _SEVERITY_COLOURS[severity])

    def aside(self, text: str) -> str:
        return self.strong(text, "blue")
