"""Terminal colours."""

from typing import NamedTuple

import click

from leaklint.findings import Severity, Verdict

Tone = Severity | Verdict

_COLOURS: dict[Tone, str] = {
    Severity.ERROR: "red",
    Severity.WARNING: "yellow",
    Severity.ADVICE: "cyan",
    Verdict.LEAKING: "red",
    Verdict.UNVERIFIED: "yellow",
    Verdict.VERIFIED: "green",
}


class Palette(NamedTuple):
    enabled: bool

    def strong(self, text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, bold=True) if self.enabled else text

    def alarm(self, text: str, tone: Tone) -> str:
        return self.strong(text, _COLOURS[tone])

    def aside(self, text: str) -> str:
        return self.strong(text, "blue")
