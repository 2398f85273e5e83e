"""Checks leaklint's verdicts against what programs really do. See docs/verification.md."""
