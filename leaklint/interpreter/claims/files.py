"""Which part a data set holds, going by the names of the files that its constructor mentions."""

from collections.abc import Iterator

import libcst as cst

from leaklint.flow import names
from leaklint.flow.names import Role
from leaklint.interpreter.claims.history import History
from leaklint.interpreter.claims.reading import operands, spelling, word_of
from leaklint.interpreter.state import Execution
from leaklint.values.base import Value
from leaklint.values.dictionaries import Dict


class FilesRead:
    def __init__(self, history: History) -> None:
        self._history = history
        self._files: dict[Execution, set[str]] = {}

    def are_the_test_ones(self, call: cst.Call, at: Execution) -> bool:
        """As for `Photos("val")`, if that opens `test.txt` where `Photos("train")` opens `train.txt`."""
        first = self._history.constructions.get((at, call))
        if first is None or Role.TEST not in _roles_of(own := self._files_from(first)):
            return False
        twins = (each for each in self._history.constructions.values() if each.node is first.node)
        return any(
            _roles_of(own - other) == {Role.TEST} and _roles_of(other - own) == {Role.TRAINING}
            for other in map(self._files_from, twins)
        )

    def _files_from(self, first: Execution) -> set[str]:
        """The pieces of paths that name a part. A statement may put a path together from several texts."""
        if first not in self._files:
            said = (list(self._texts_in(at.node, at)) for at in self._history.rest_of_call(first))
            paths = (texts for texts in said if any(map(names.names_a_file, texts)))
            self._files[first] = {names.part_of_path(text) for texts in paths for text in texts}
        return self._files[first]

    def _texts_in(self, node: cst.CSTNode, at: Execution) -> Iterator[str]:
        if isinstance(node, cst.Dict):
            return  # a table of every part's file, of which only the entry that is looked up counts
        if isinstance(node, cst.SimpleString | cst.FormattedStringText):
            yield word_of(node)
        elif entry := self._entry_looked_up(node, at):
            yield entry.text
            return
        elif spelling(node) and (held := self._history.steady_value(node, at)):
            yield held.text
        for inner in self._history.arms_run(node, at) if isinstance(node, cst.IfExp) else operands(node):
            yield from self._texts_in(inner, at)

    def _entry_looked_up(self, node: cst.CSTNode, at: Execution) -> Value | None:
        match node:
            case cst.Subscript(owner, [cst.SubscriptElement(cst.Index(index))]):
                table, key = self._history.value_of(owner, at), self._history.steady_value(index, at)
                if isinstance(table, Dict) and key and key.value in table.entries:
                    return table.entries[key.value][1]
        return None


def _roles_of(files: set[str]) -> set[Role]:
    return {role for file in files for role in names.roles_in(file)}
