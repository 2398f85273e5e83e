"""How two sets of rows lie to each other. An unknown relation never makes a finding."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import product, starmap

from leaklint.flow.bounds import distance, point_of
from leaklint.flow.linear import ONE
from leaklint.flow.names import Role, names_part, names_training_with_validation
from leaklint.flow.rows import Condition, Cut, Interval, Length, Origin, Part, Rows, Split, SplitKind


class Relation(Enum):
    SAME = auto()
    CONTAINS = auto()
    WITHIN = auto()
    OVERLAPS = auto()
    CROSSES = auto()  # they meet, unless a step that could not be followed keeps them apart
    BORDERS = auto()  # slices that share a few rows, as a window's run-up does
    APART = auto()
    UNKNOWN = auto()


_SURELY_SHARING = (Relation.SAME, Relation.CONTAINS, Relation.WITHIN, Relation.OVERLAPS)
_SHARING = (*_SURELY_SHARING, Relation.CROSSES)
_CONTAINING = (Relation.SAME, Relation.CONTAINS)
_SEPARATE = (Relation.APART, Relation.BORDERS)
_DAYS_OF_A_RUN_UP = 180


def overlap(first: Rows, second: Rows) -> bool:
    return any(_meets(part, second, _SHARING) for part in first)


def surely_overlap(first: Rows, second: Rows) -> bool:
    return any(_meets(part, second, _SURELY_SHARING) for part in first)


def _meets(part: Part, rows: Rows, relations: tuple[Relation, ...]) -> bool:
    """Only parts of one origin can share rows, and that is quick to rule out."""
    root = part.origin.root
    return any(other.origin.root is root and relate(part, other) in relations for other in rows)


def apart(first: Rows, second: Rows) -> bool:
    return bool(first and second) and all(relate(a, b) in _SEPARATE for a in first for b in second)


def apart_across_runs(first: Rows, second: Rows) -> bool:
    """Two scripts may spell one path in two ways, so two sources count only if named for different parts."""

    def are_told_apart(a: Origin, b: Origin) -> bool:
        are_named = all(names_part(each.name) and not each.is_named_by_variable for each in (a, b))
        return a is b or (are_named and a.role is not b.role)

    pairs = ((a.origin.root, b.origin.root) for a in first for b in second)
    return apart(first, second) and all(starmap(are_told_apart, pairs))


def are_proved_apart(first: Rows, second: Rows) -> bool:
    """Whether they are apart whatever the data holds, as opposed to by a likely reading of their bounds."""
    pairs = (product(_unshared(a, b), _unshared(b, a)) for a in first for b in second)
    return all(any(starmap(_are_opposite, cuts)) for cuts in pairs)


def _unshared(part: Part, other: Part) -> list[Cut]:
    theirs = set(other.cuts)
    return [cut for cut in part.cuts if cut not in theirs]


def _are_opposite(first: Cut, second: Cut) -> bool:
    if _relate_cuts(first, second) is not Relation.APART:
        return False
    a, b = first.piece, second.piece
    if isinstance(a, Interval) and isinstance(b, Interval):
        return b.start.at_least(a.stop) or a.start.at_least(b.stop)
    if a != b and isinstance(a, Condition) and isinstance(b, Condition):
        if a.is_bound and b.is_bound:
            shared = distance(b.value, a.value) if first.inside else distance(a.value, b.value)
            return shared is not None and shared <= 0
        return not (a.is_bound or b.is_bound) and all(isinstance(c.value, str | int) for c in (a, b))
    return True


def border(first: Rows, second: Rows) -> bool:
    return any(relate(a, b) is Relation.BORDERS for a in first for b in second)


def contain(whole: Rows, inner: Rows) -> bool:
    roots = [(part, part.origin.root) for part in whole]
    return bool(inner) and all(
        any(root is b.origin.root and relate(a, b) in _CONTAINING for a, root in roots) for b in inner
    )


def share_origin(first: Rows, second: Rows) -> bool:
    return not {part.origin.root for part in first}.isdisjoint(part.origin.root for part in second)


def separating_cut(training: Rows, held_out: Rows) -> Cut | None:
    """The side of the split that keeps `held_out` from `training`."""
    others = {cut for part in training for cut in part.cuts}
    for part in held_out:
        for cut in part.cuts:
            if cut not in others and any(_relate_cuts(other, cut) in _SEPARATE for other in others):
                return cut
    return None


def relate(first: Part, second: Part) -> Relation:
    if first == second:
        return Relation.SAME
    only_first, only_second = _unshared(first, second), _unshared(second, first)
    pairs = [(a, b, _relate_cuts(a, b)) for a, b in _of_one_split(only_first, only_second)]
    for relation in _SEPARATE:
        if any(found is relation for _, _, found in pairs):
            return relation
    if first.origin.root is not second.origin.root:
        return _relate_origins(first, second)
    for a, b, found in pairs:
        if found in (Relation.SAME, Relation.CONTAINS) and a in only_first:
            only_first.remove(a)
        if found in (Relation.SAME, Relation.WITHIN) and b in only_second:
            only_second.remove(b)
    if not only_first:
        return Relation.CONTAINS if only_second else Relation.SAME
    if not only_second:
        return Relation.WITHIN
    if all(_relate_cuts(a, b) is Relation.OVERLAPS for a in only_first for b in only_second):
        return Relation.OVERLAPS
    if _drawn_blindly(only_first, only_second) or _drawn_blindly(only_second, only_first):
        sides = (only_first, only_second)
        is_opaque = any(cut.is_incidental for cuts in sides for cut in cuts)
        are_both_narrowed = all(any(not cut.split.is_blind for cut in cuts) for cuts in sides)
        return Relation.CROSSES if is_opaque or are_both_narrowed else Relation.OVERLAPS
    return Relation.UNKNOWN


def _of_one_split(ours: list[Cut], theirs: list[Cut]) -> Iterable[tuple[Cut, Cut]]:
    """At least the pairs that cut alike. Trying every pair would be slow after a long chain of filters."""
    if len(ours) < 3 or len(theirs) < 3:
        return product(ours, theirs)
    alike = defaultdict(list)
    for cut in theirs:
        alike[cut.split.key or cut.split].append(cut)
    return [(cut, other) for cut in ours for other in alike.get(cut.split.key or cut.split, ())]


def _relate_origins(first: Part, second: Part) -> Relation:
    """Two files are assumed to hold different rows. So are two tables that are named for different parts."""
    a, b = first.origin.root, second.origin.root
    if a.is_lost or b.is_lost:
        differ = bool(first.role and second.role) and first.role is not second.role
    elif a.loops and b.loops and a.name == b.name:
        differ = False  # two loops may read the same files
    elif _may_hold(a, b) or _may_hold(b, a):
        differ = False
    else:
        are_identified = all(each.is_known or names_part(each.name) for each in (a, b))
        differ = (a.is_known and b.is_known) or (are_identified and a.role is not b.role)
    return Relation.APART if differ else Relation.UNKNOWN


def _may_hold(whole: Origin, other: Origin) -> bool:
    """As `data` holds `data/test`, and `trainval.txt` holds `val.txt`."""
    if 0 < len(whole.folder) <= len(other.folder) and all(map(fnmatchcase, other.folder, whole.folder)):
        return True
    return other.role is Role.VALIDATION and names_training_with_validation(whole.name)


def _drawn_blindly(drawn: list[Cut], others: list[Cut]) -> bool:
    """Whether a split among `drawn` takes no notice of `others`, and so must take some of their rows."""
    splits = (cut.split for cut in drawn if not isinstance(cut.piece, Condition) or cut.split.is_random)
    blind = [split for split in splits if split.is_blind]
    return any(
        all(
            other.split.kind is not SplitKind.UNKNOWN
            and other.split is not split
            and not (split.kind is other.split.kind and other.split.is_random and not other.split.is_blind)
            and (
                split.is_random
                or other.split.is_random
                or other.split.kind in (SplitKind.FILTER, SplitKind.VALUE)
            )
            and not split.step.excludes(other.split.step)
            and not _may_share_a_seed(split, other.split)
            and (split.key is None or split.key != other.split.key)
            for other in others
        )
        for split in blind
    )


def _may_share_a_seed(first: Split, second: Split) -> bool:
    if first.seed is None or second.seed is None:
        return False
    is_unread = first.has_unread_seed or second.has_unread_seed
    return first.seed == second.seed or (is_unread and first.is_stratified == second.is_stratified)


def _relate_cuts(first: Cut, second: Cut) -> Relation:
    a, b = first.split, second.split
    if a is not b and (a.key is None or a.key != b.key):
        return Relation.UNKNOWN
    if first.piece == second.piece:
        return Relation.SAME if first.inside == second.inside else Relation.APART
    if isinstance(first.piece, Condition) and isinstance(second.piece, Condition):
        return _relate_conditions(first, second, first.piece, second.piece)
    if not (first.inside and second.inside):
        return Relation.UNKNOWN
    if isinstance(first.piece, Interval) and isinstance(second.piece, Interval):
        return _relate_intervals(first.piece, second.piece)
    return Relation.APART


def _relate_conditions(first: Cut, second: Cut, a: Condition, b: Condition) -> Relation:
    if a.is_bound and b.is_bound:
        if first.inside != second.inside:
            return _relate_across(*((a.value, b.value) if first.inside else (b.value, a.value)))
        if not (wider := distance(b.value, a.value)):
            return Relation.UNKNOWN
        return Relation.CONTAINS if (wider > 0) == first.inside else Relation.WITHIN
    if not ((first.inside or a.is_bound) and (second.inside or b.is_bound)):
        return Relation.UNKNOWN
    if b.is_bound:
        mirrored = _relate_conditions(second, first, b, a)
        return Relation.WITHIN if mirrored is Relation.CONTAINS else mirrored
    listed = b.value if type(b.value) is tuple else (b.value,)
    shared = [_admits(first, a, value) for value in listed]
    return Relation.APART if not any(shared) else Relation.CONTAINS if all(shared) else Relation.OVERLAPS


def _admits(cut: Cut, condition: Condition, value: Hashable) -> bool:
    """Whether rows with this value are surely on that side. Where in its day a date falls is not known."""
    if not condition.is_bound:
        listed = condition.value if isinstance(condition.value, tuple) else (condition.value,)
        return isinstance(value, int | str) and value in listed
    below = distance(value, condition.value)
    return below is not None and (below > 0 if cut.inside else below < (not isinstance(value, str)))


def _relate_across(upper: Hashable, lower: Hashable) -> Relation:
    """The rows below one bound, and those from another on. One shared value counts only if it is a year."""
    shared, point = distance(lower, upper), point_of(lower)
    if not (shared and point) or shared < (1 if point.is_year else 2):
        return Relation.APART
    return Relation.BORDERS if point.is_date and shared < _DAYS_OF_A_RUN_UP else Relation.OVERLAPS


def _relate_intervals(a: Interval, b: Interval) -> Relation:
    """Slices of one table are taken to be apart unless their bounds show otherwise."""
    if a.start == a.stop or b.start == b.stop:  # as before the first fold and after the last
        return Relation.APART
    if a.start != b.start and a.start.at_least(b.start):
        mirrored = _relate_intervals(b, a)
        return Relation.WITHIN if mirrored is Relation.CONTAINS else mirrored
    if a.start == b.start:
        if a.stop.at_least(b.stop):
            return Relation.CONTAINS
        return Relation.WITHIN if b.stop.at_least(a.stop) else Relation.UNKNOWN
    shared = a.stop.minus(b.start)
    is_within = a.stop.at_least(b.stop) and b.start.at_least(a.start)
    if not shared.at_least(ONE) or (ONE.at_least(shared) and not (is_within and a.stop == b.stop)):
        return Relation.APART
    if is_within:
        return Relation.CONTAINS
    if shared.terms:
        return Relation.OVERLAPS if shared.only(Length) == shared._replace(constant=0) else Relation.APART
    return Relation.BORDERS
