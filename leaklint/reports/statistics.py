"""How many findings each rule has, most first."""

from collections import Counter

from leaklint.reports import Report
from leaklint.reports.palette import Palette
from leaklint.reports.text import closing_line, joined


def render(report: Report) -> str:
    palette = Palette(report.colour)
    counts = Counter((finding.code, finding.name, finding.severity) for finding in report.findings)
    fixable = Counter(finding.code for finding in report.findings if finding.fix)
    digits = len(str(max(counts.values(), default=0)))
    lines = []
    for (code, name, severity), count in sorted(counts.items(), key=lambda row: (-row[1], row[0])):
        remark = f" ({fixable[code]} fixable)" if fixable[code] else ""
        lines.append(f"{count:>{digits}}  {palette.alarm(code, severity)}  {severity:<7}  {name}{remark}")
    return joined([*lines, closing_line(report)])
