"""The user's own functions, classes, instances and modules, as library handlers see them."""

from collections.abc import Mapping, Sequence

from leaklint.values.values import Value, Variable

Keywords = Mapping[str, Value]


class Routine(Value):
    """A function or lambda of the user's."""

    __slots__ = ()
    decorators: frozenset[str] = frozenset()

    def call(self, arguments: Sequence[Value], keywords: Keywords) -> Value:
        raise NotImplementedError


class Bound(Routine):
    """A callable with some of its arguments given."""

    def __init__(
        self, routine: Routine, arguments: Sequence[Value], keywords: Keywords | None = None
    ) -> None:
        self.routine = routine
        self.arguments = arguments
        self.keywords = keywords or {}

    def call(self, arguments: Sequence[Value], keywords: Keywords) -> Value:
        return self.routine.call([*self.arguments, *arguments], {**self.keywords, **keywords})


class Namespace(Value):
    """Something whose attributes the user's code defines."""

    def __init__(self) -> None:
        self.members: dict[str, Variable] = {}

    def variable(self, name: str) -> Variable:
        return self.members.get(name) or self.members.setdefault(name, Variable())

    def own(self, name: str) -> Value | None:
        variable = self.members.get(name)
        return variable.value if variable else None

    def find(self, name: str) -> Value | None:
        raise NotImplementedError


class Class(Namespace):
    def __init__(self, name: str, bases: Sequence[Value]) -> None:
        super().__init__()
        self.name = name
        self.fields: list[str] = []
        """The annotated attributes, in order, as a dataclass takes them."""
        self.lineage: list[Class] = [self]
        self.foreign_bases: list[Value] = []
        for base in bases:
            if isinstance(base, Class):
                self.lineage += [ancestor for ancestor in base.lineage if ancestor not in self.lineage]
                self.foreign_bases += base.foreign_bases
            else:
                self.foreign_bases.append(base)

    def find(self, name: str) -> Value | None:
        return self.find_for(self, name, self.lineage)

    def find_for(self, receiver: Value, name: str, lineage: Sequence["Class"]) -> Value | None:
        member = next(filter(None, (ancestor.own(name) for ancestor in lineage)), None)
        if not isinstance(member, Routine) or "staticmethod" in member.decorators:
            return member
        if "classmethod" in member.decorators:
            return Bound(member, [self])
        if receiver is self:
            return member
        if member.decorators & {"property", "cached_property"}:
            return member.call([receiver], {})
        return Bound(member, [receiver])


class Instance(Namespace):
    def __init__(self, of: Class) -> None:
        super().__init__()
        self.of = of
        self.stand_in: Value | None = None
        """The library object that plays its part where its own code shows nothing."""

    @property
    def parts(self) -> Sequence[Value]:
        return [variable.value for variable in self.members.values() if variable.value]

    def find(self, name: str) -> Value | None:
        return self.own(name) or self.of.find_for(self, name, self.of.lineage)

    def copy(self) -> "Instance":
        copy = Instance(self.of)
        copy.members = {name: Variable(variable.value) for name, variable in self.members.items()}
        return copy


class Super(Namespace):
    def __init__(self, instance: Instance, above: Class) -> None:
        super().__init__()
        self.instance = instance
        lineage = instance.of.lineage
        self.lineage = lineage[lineage.index(above) + 1 :] if above in lineage else []

    def find(self, name: str) -> Value | None:
        return self.instance.of.find_for(self.instance, name, self.lineage)
