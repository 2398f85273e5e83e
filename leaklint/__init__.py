"""Find train/test leakage in Python ML scripts and notebooks, without running them."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "AnalysisError",
    "Audit",
    "Evaluation",
    "Finding",
    "Gap",
    "Location",
    "Note",
    "Severity",
    "Suppressed",
    "UsageError",
    "Verdict",
    "audit",
    "audit_source",
    "check",
    "check_source",
    "load_ipython_extension",
    "unload_ipython_extension",
]

if TYPE_CHECKING:
    from leaklint.api import (
        AnalysisError,
        Audit,
        Evaluation,
        Finding,
        Gap,
        Location,
        Note,
        Severity,
        Suppressed,
        UsageError,
        Verdict,
        audit,
        audit_source,
        check,
        check_source,
    )
    from leaklint.editor.jupyter import load_ipython_extension, unload_ipython_extension
else:

    def __getattr__(name: str) -> object:
        # Every run of the command imports this package, so it loads nothing until asked.
        if name not in __all__:
            raise AttributeError(f"module 'leaklint' has no attribute {name!r}")
        home = "editor.jupyter" if name.endswith("_ipython_extension") else "api"
        return getattr(import_module(f"leaklint.{home}"), name)
