"""Whose process this is. leaklint tunes its own, and leaves as it is a host that imports the API.

This module comes before any other import, so it uses only what Python has loaded by itself.
"""

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from typing import ParamSpec, TypeVar

    P = ParamSpec("P")
    T = TypeVar("T")

HOME = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
"""The folder that holds this package."""

_is_ours = False


class OwnProcessNeededError(Exception):
    """The work must be done again in a process of leaklint's own."""


def claim() -> None:
    """Allow what affects the whole process: patching LibCST, tuning the collector, and deep recursion."""
    global _is_ours
    _is_ours = True


def is_ours() -> bool:
    return _is_ours


def require_ours() -> None:
    """Call this on meeting a limit that only a host has, so that a host gets the same results."""
    if not _is_ours:
        raise OwnProcessNeededError


def trusted_path() -> list[str]:
    """`sys.path` without the working directory and the script's folder, where the checked code is."""
    script = getattr(sys.modules.get("__main__"), "__file__", None) or ""
    nearby = {os.path.realpath(os.curdir), os.path.dirname(os.path.realpath(script)) if script else ""}
    nearby -= {HOME, os.path.realpath(os.path.dirname(os.__file__))}
    return [
        entry
        for entry in sys.path
        if os.path.isabs(entry)
        and (entry.endswith(("-packages", "lib-dynload")) or os.path.realpath(entry) not in nearby)
    ]


class TrustedImports:
    """In this block or decorated function, a thread imports only from `trusted_path`.

    So a checked `random.py` never runs. A host's `sys.path` is not ours to change, so this is a finder,
    which is idle in other threads.
    """

    def __init__(self) -> None:
        self._depths: dict[int, int] = {}
        self._lock = _thread.allocate_lock()

    def __enter__(self) -> None:
        with self._lock:
            self._depths[_thread.get_ident()] = self._depths.get(_thread.get_ident(), 0) + 1
            if self not in sys.meta_path:
                names = [getattr(finder, "__name__", "") for finder in sys.meta_path]
                sys.meta_path.insert(names.index("PathFinder") if "PathFinder" in names else len(names), self)

    def __exit__(self, *_: object) -> None:
        if depth := self._depths.pop(_thread.get_ident()) - 1:
            self._depths[_thread.get_ident()] = depth

    def __call__(self, function: "Callable[P, T]") -> "Callable[P, T]":
        from functools import wraps

        @wraps(function)
        def guarded(*arguments: "P.args", **keywords: "P.kwargs") -> "T":
            with self:
                return function(*arguments, **keywords)

        return guarded

    def find_spec(
        self, name: str, path: "Sequence[str] | None", _target: object = None
    ) -> "ModuleSpec | None":
        if path is not None or _thread.get_ident() not in self._depths:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            is_by_path = getattr(finder, "__name__", "") == "PathFinder"
            if hasattr(finder, "find_spec") and (
                spec := finder.find_spec(name, trusted_path() if is_by_path else None)
            ):
                return spec
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


trusted_imports = TrustedImports()
