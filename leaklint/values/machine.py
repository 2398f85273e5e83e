"""Where the interpreter is, and what library handlers may ask of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from leaklint.flow.events import Flow
from leaklint.flow.rows import Origin
from leaklint.flow.steps import Context, Loop, PathCondition, Site, Step
from leaklint.flow.taints import NO_TAINTS, Taints
from leaklint.values.heap import Changes, Heap
from leaklint.values.objects import Keywords
from leaklint.values.values import Const, External, Unknown, Value, join_all

T = TypeVar("T")
_INERT = (Const, External)


class Machine(ABC):
    def __init__(self) -> None:
        self.flow = Flow()
        self.heap = Heap()
        self.context = Context()
        self.control_taints: Taints = NO_TAINTS
        """What the enclosing conditions pass on to what is listed or returned under them."""
        self.operands: Sequence[Value] = ()
        self.current: Step | None = None
        self.heading: tuple[Sequence[Value], int] = ((), 0)
        """What was last shown without a score, and how many fits came before it."""
        self.next_update: Callable[[], None] | None = None
        """The training that the latest gradients will do."""
        self.files: dict[Hashable, Value] = {}
        self.origins: dict[Hashable, Origin] = {}
        self._symbols: dict[Hashable, Unknown] = {}

    @abstractmethod
    def site(self) -> Site: ...

    @abstractmethod
    def spend(self) -> None:
        """Count one step against the budget."""

    @abstractmethod
    def invoke(
        self, callee: Value, arguments: Sequence[Value] = (), keywords: Keywords | None = None
    ) -> Value: ...

    @abstractmethod
    def attribute(self, value: Value, name: str) -> Value: ...

    @abstractmethod
    def item(self, value: Value, key: Value) -> Value: ...

    @abstractmethod
    def call_method(
        self, receiver: Value, method: str, arguments: Sequence[Value] = (), keywords: Keywords | None = None
    ) -> Value: ...

    def step(self, *also_uses: Step | None) -> Step:
        """The current operation's node in the graph, made when first asked for."""
        step = self.current
        if step is None:
            inputs = [step for given in self.operands if type(given) not in _INERT for step in given.steps]
            step = self.current = Step(self.site(), len(self.flow.steps), inputs, self.context)
            self.flow.steps.append(step)
        for used in also_uses:
            if used and used is not step and used not in step.inputs:
                step.inputs.append(used)
        return step

    def symbol(self, key: Hashable, text: str = "") -> Unknown:
        """The same unknown value whenever it is made in the same way."""
        return self._symbols.get(key) or self._symbols.setdefault(key, Unknown(text=text))

    @contextmanager
    def looping(self, loop: Loop) -> Iterator[None]:
        outer = self.context
        self.context = outer._replace(loops=(*outer.loops, loop))
        try:
            yield
        finally:
            self.context = outer

    @contextmanager
    def assuming(self, condition: PathCondition) -> Iterator[Changes]:
        outer = self.context
        self.context = outer._replace(conditions=(*outer.conditions, condition))
        try:
            with self.heap.speculate() as changes:
                yield changes
        finally:
            self.context = outer

    def any_of(self, options: Sequence[T], act: Callable[[T], Value]) -> Value:
        """Act on each option as if it were the only one."""
        results, branches, operands = [], [], self.operands
        for number, option in enumerate(options):
            self.current, self.operands = None, operands
            with self.assuming(PathCondition(options, str(number), True)) as changes:
                results.append(act(option))
            branches.append(changes)
        done = {cell: value for changes in branches for cell, value in changes.items()}
        # What is done to one option need not be weighed against the runs in which it is not the one.
        self.heap.join([{**done, **changes} for changes in branches])
        return join_all(results)
