"""Find train/test leakage in Python ML scripts and notebooks, without running them."""

from leaklint import process

TYPE_CHECKING = False  # `typing` is not imported, since a checked file could go by that name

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
        with process.trusted_imports:
            from importlib import import_module

            return getattr(import_module(f"leaklint.{home}"), name)
