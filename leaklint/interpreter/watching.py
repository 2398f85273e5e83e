"""An interpreter that also notes what one variable holds, each time that it passes one place."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from leaklint.findings import Location
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap
from leaklint.flow.steps import Context
from leaklint.interpreter.assignments import last_name
from leaklint.interpreter.sites import CodeSite
from leaklint.interpreter.state import Exit, Interpreter
from leaklint.sources.project import Project
from leaklint.syntax import Block
from leaklint.values.base import Value
from leaklint.values.estimators import Estimator, Fitted
from leaklint.values.hooks import Libraries
from leaklint.values.unknown import Unknown


class Sighting(NamedTuple):
    site: CodeSite
    context: Context
    state: Frame | Fitted | Gap | None
    """Of a table, an estimator or data that was lost, as it was then. None for anything else."""


class WatchingInterpreter(Interpreter):
    """A subclass, so that an ordinary run pays nothing for it."""

    def __init__(
        self, project: Project, libraries: Libraries, block: Block, name: str, written_at: Location
    ) -> None:
        super().__init__(project, libraries, block)
        self._name, self._written_at = name, written_at
        self.sightings: list[Sighting] = []

    def evaluate(self, node: cst.CSTNode) -> Value:
        value = super().evaluate(node)
        if self._is_watched(node):
            site = self.site()._replace(node=node)
            options = [option.value for option in value.resolved.options] or [value]
            self.sightings += (
                Sighting(site, self.context, self._snapshot(each.resolved)) for each in options
            )
        return value

    def execute(self, body: Sequence[cst.CSTNode]) -> Exit | None:
        """Python never reads a target or a parameter where it is bound, so that is done here."""
        statement, earlier = self.statement, len(self.sightings)
        if isinstance(statement, cst.For | cst.FunctionDef) and body is statement.body.body:
            self._read_bound(statement, earlier)
        ending = super().execute(body)
        if isinstance(statement, cst.SimpleStatementLine) and body is statement.body:
            self._read_bound(statement, earlier)
        return ending

    def _read_bound(self, statement: cst.CSTNode, earlier: int) -> None:
        if not self._is_in_the_cell():
            return
        if isinstance(statement, cst.FunctionDef):
            given = statement.params
            bound: list[cst.CSTNode] = [
                each.name for each in (*given.posonly_params, *given.params, *given.kwonly_params)
            ]
        else:
            bound = [target.node for target in self.site().assigned]
        for node in filter(self._is_watched, bound):
            del self.sightings[earlier:]  # `df[column] = ...` has read `df` as it was before
            self.evaluate(node)

    def _is_in_the_cell(self) -> bool:
        return (self.block.path, self.block.cell.number) == self._written_at[:2]

    def _is_watched(self, node: cst.CSTNode) -> bool:
        if last_name(node) != self._name or not self._is_in_the_cell():
            return False
        # `self.X` ends where `X` does.
        return self.block.locate(node, self.statement)[4:] == self._written_at[4:]

    def _snapshot(self, value: Value) -> Frame | Fitted | Gap | None:
        if isinstance(value, Estimator):
            return value.fitted
        if isinstance(value, Unknown):
            return value.gap if value.has_many_rows else None
        return value.known_frame(self)
