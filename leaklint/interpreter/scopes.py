"""Where names live."""

from leaklint.values.base import Value
from leaklint.values.heap import now
from leaklint.values.joining import Variable
from leaklint.values.objects import Class, Namespace


class Scope:
    def __init__(self, parent: "Scope | None" = None, members: dict[str, Variable] | None = None) -> None:
        self.parent = parent
        self.born = now() if parent else 0  # a module is there for good, wherever it is first needed
        self.variables: dict[str, Variable] = {} if members is None else members
        self.starred: list[Namespace] = []
        """The user's modules that were imported with `*`."""
        self.of_class: Class | None = None

    @property
    def module(self) -> "Scope":
        return self if self.parent is None else self.parent.module

    @property
    def is_class_body(self) -> bool:
        return self.of_class is not None and self.variables is self.of_class.members

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or self.variables.setdefault(name, Variable(None, self.born))

    def look_up(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope:
            variable = scope.variables.get(name)
            if variable and variable.value:
                return variable.value
            for module in reversed(scope.starred):
                if value := module.find(name):
                    return value
            scope = scope.parent
        return None

    def share(self, name: str, *, is_global: bool) -> None:
        """Make a local name mean the variable of an outer scope."""
        outer = self.module if is_global else self.parent
        while outer and outer.parent and name not in outer.variables:
            outer = outer.parent
        if outer:
            self.variables[name] = outer.variable(name)
