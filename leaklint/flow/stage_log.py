"""How files and settings entered a run."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

from leaklint.flow.steps import Step


@dataclass
class StageLog:
    saves: dict[Step, Path] = field(default_factory=dict)
    loads: dict[Step, Path] = field(default_factory=dict)
    """The steps that read back what was saved."""
    upstream: list[tuple[Path, range]] = field(default_factory=list)
    """The scripts that were run for the files that they save, each with the indexes of its steps."""
    launched: list[tuple[Path, range]] = field(default_factory=list)
    """Likewise, those that the code itself starts."""
    has_cycle: bool = False
    """A script needed a file of one that was waiting for it."""
    settings: dict[Step, list[Hashable]] = field(default_factory=dict)
    """The settings that named the columns which a step selects."""

    def is_upstream(self, step: Step) -> bool:
        return any(step.index in steps for _, steps in self.upstream)
