"""The settings that an analysis depends on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from leaklint.vocabulary import Entry


@dataclass(unsafe_hash=True)
class Options:
    codes: frozenset[str] = field(compare=False)
    models: "tuple[Entry, ...]" = field(default=(), compare=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        self.key = repr((sorted(self.codes), self.models))

    @classmethod
    def combined(cls, several: Iterable["Options"]) -> "Options":
        """All their rules and models. Where two declare one name, the first wins."""
        distinct = dict.fromkeys(several)
        codes = frozenset[str]().union(*(options.codes for options in distinct))
        return cls(codes, tuple(model for options in distinct for model in options.models))
