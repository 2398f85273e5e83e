"""The handlers that tables name."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from leaklint.values.calls import Handler

_HANDLERS: dict[str, Handler] = {}


def handler(function: Handler) -> Handler:
    """Let tables name this function, as their `handler` or their `kind`."""
    if _HANDLERS.setdefault(function.__name__, function) is not function:
        raise ValueError(f"two handlers are named `{function.__name__}`")
    return function


@cache
def handlers() -> Mapping[str, Handler]:
    """Every handler in the modules beside and below this one."""
    for module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        import_module(module.name)
    return _HANDLERS
