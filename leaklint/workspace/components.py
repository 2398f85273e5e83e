"""The strongly connected components of a graph that is found while it is walked.

networkx needs the whole graph first, and a run that is skipped or cached must not pay for importing it.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def components(start: T, successors: Callable[[T], Iterable[T]], done: Container[T]) -> Iterator[list[T]]:
    """Each comes after all that it leads to, and the caller adds it to `done`. Gabow's path-based method."""
    stack, place, boundaries = [start], {start: 0}, [0]
    path = [(start, iter(successors(start)))]
    while path:
        node, remaining = path[-1]
        for successor in remaining:
            if successor in done:
                continue
            if successor not in place:
                place[successor] = len(stack)
                boundaries.append(len(stack))
                stack.append(successor)
                path.append((successor, iter(successors(successor))))
                break
            while boundaries[-1] > place[successor]:
                boundaries.pop()
        else:
            path.pop()
            if boundaries[-1] == place[node]:
                first = boundaries.pop()
                yield stack[first:]
                del stack[first:]
