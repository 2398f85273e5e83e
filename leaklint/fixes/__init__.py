"""Rewrites that mend a leak. Planning one reads the trees that the analysis has already, and runs nothing."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from leaklint.fixes.refusal import NoFix
from leaklint.interpreter.sites import CodeSite
from leaklint.queries.facts import Facts
from leaklint.rules.leaks import Leak
from leaklint.sources.source import Problem, Source
from leaklint.syntax import Block

if TYPE_CHECKING:
    from leaklint.fixes.patch import Fix
    from leaklint.fixes.variables import Variables

_PLANNERS = {
    "LK101": "early_fits",
    "LK102": "early_fits",
    "LK103": "early_fits",
    "LK105": "refits",
    "LK201": "early_fits",
    "LK205": "group_splits",
    "LK301": "time_splits",
    "LK302": "time_splits",
    "LK401": "nested_scores",
}

MOST_PLANNED = 100
"""For one entry point, since each plan reads the whole file. The others follow once these are applied."""


class Fixer:
    """Plans the fixes of one entry point."""

    def __init__(
        self, entry: Source, blocks: Sequence[Block], problems: Sequence[Problem], facts: Facts
    ) -> None:
        self._entry = entry
        self._blocks = blocks
        self._problems = problems
        self._facts = facts
        self._attempts = 0
        self._files: dict[Block, Variables] = {}

    def propose(self, code: str, leak: Leak) -> "Fix | None":
        self._attempts += code in _PLANNERS
        try:
            return self.plan(code, leak) if self._attempts <= MOST_PLANNED else None
        except NoFix:
            return None

    def plan(self, code: str, leak: Leak) -> "Fix":
        """Raises `NoFix`, with what could not be shown."""
        site = leak.at.site
        if code not in _PLANNERS or not isinstance(site, CodeSite):
            raise NoFix("the rule has a rewrite")
        planner = import_module(f"{__name__}.{_PLANNERS[code]}")
        file = self._file_of(site.block)
        file.proposed.clear()
        fix: Fix = planner.plan(file, leak, self._facts)
        file.reserved |= file.proposed
        return fix

    def _file_of(self, block: Block) -> "Variables":
        from leaklint.fixes.variables import Variables

        is_entry = block.path == self._blocks[0].path
        blocks = self._blocks if is_entry else (block,)
        if not is_entry and len(block.cell.sections) > 1:
            raise NoFix("the whole module is at hand")
        if block.cell.number is None and "marimo.App(" in block.cell.text:
            raise NoFix("cells may assign a name again")
        if blocks[0] not in self._files:
            is_complete = all(problem.location.path != block.path for problem in self._problems)
            text = "\n".join(cell.text for cell in (self._entry.cells if is_entry else [block.cell]))
            self._files[blocks[0]] = Variables(blocks, text, is_complete=is_complete)
        return self._files[blocks[0]]
