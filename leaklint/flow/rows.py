"""Which rows a value is made of: an origin, and the sides of the splits taken since."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from leaklint.flow import limits
from leaklint.flow.gaps import Gap, Reason
from leaklint.flow.linear import ONE, ZERO, LinearExpr
from leaklint.flow.names import Role, names_positions, role_of
from leaklint.flow.steps import Site, Step


@dataclass(eq=False, slots=True)
class Origin:
    """A file, a data set, or a value that nothing explains.

    What is learnt about it later is a fact about the data, true in every branch, and so is not in the heap.
    """

    name: str
    is_known: bool
    site: Site
    gap: Gap | None = None
    """Why it is not known where these rows come from."""
    is_lost: bool = False
    """It was computed from other tables, so its rows may be any of theirs."""
    is_named_by_variable: bool = False
    """Neither its path nor an argument gave it a name."""
    is_generated: bool = False
    is_noise: bool = False
    """Its values are random numbers, so a comparison of them draws a random mask."""
    loops: int = 0
    """How many loops were running where it began. Each of their passes has a table of its own."""
    folder: tuple[str, ...] = ()
    """If its rows are the files under a path that is known, the pieces of that path. They may be patterns."""
    same_as: "Origin | None" = None
    stands_beside: "Rows" = ()
    """The rows of another table, with which its own were lined up one for one."""
    has_training_part: bool = False
    """Whether some of its rows were ever named for training."""
    is_stacked_with_training: bool = False
    """Whether it was ever stacked with a file that is named for training."""

    @property
    def root(self) -> "Origin":
        return self if self.same_as is None else self.same_as.root

    @property
    def role(self) -> Role | None:
        return role_of(self.name)

    @property
    def in_words(self) -> str:
        return f"`{self.name.strip() or self.site.text}`"


class SplitKind(Enum):
    """How a split tells its sides apart."""

    HOLDOUT = auto()
    FOLDS = auto()
    SAMPLE = auto()
    POSITION = auto()
    VALUE = auto()
    FILTER = auto()
    UNKNOWN = auto()


_SPLITTERS = (SplitKind.HOLDOUT, SplitKind.FOLDS)
EACH_GROUP = "each group"


class Interval(NamedTuple):
    start: LinearExpr
    stop: LinearExpr


class Condition(NamedTuple):
    """`column < value` if `is_bound`, and otherwise `column == value`."""

    is_bound: bool
    value: Hashable


@dataclass(eq=False, slots=True)
class Split:
    kind: SplitKind
    step: Step
    splitter: Step | None = None
    """Where the splitter was made, if there is one."""
    is_random: bool = False
    respects_time: bool | None = False
    """None where that is not known, as for the next two. Only False is grounds for a finding."""
    respects_groups: bool | None = False
    is_stratified: bool | None = False
    is_internal: bool = False
    """Made inside the call that also fits the model."""
    moves: bool = False
    """Where it cuts depends on a loop."""
    stride: LinearExpr = ONE
    """For a range of positions, how far apart they are."""
    windows: Step | None = None
    """Where overlapping windows were cut at the positions that it had dealt out."""
    regroups: bool = False
    """The table was built by hand from these rows, and any number of its own may come of one of them."""
    column: Hashable = None
    """The column each of whose values lies wholly on one side."""
    seed: Hashable = None
    has_unread_seed: bool = False
    """It has a fixed seed whose value is not known, and so may be any other split's."""
    key: Hashable = None
    """Splits with one key hold out the same rows."""
    names: dict[tuple[Hashable, bool], list[str]] = field(default_factory=dict)
    optional: frozenset["Cut"] = frozenset()
    """If it stands for the filters that only some branches applied, those filters."""
    _joins: dict[frozenset["Cut"], "Split"] = field(default_factory=dict)

    def standing_for(self, cuts: frozenset["Cut"]) -> "Cut":
        """The one opaque cut for these optional ones, of which this split made the first."""
        joined = self._joins.setdefault(cuts, Split(SplitKind.FILTER, self.step, optional=cuts))
        return joined.held_out

    @property
    def edited_at(self) -> Step:
        return self.splitter or self.step

    @property
    def is_blind(self) -> bool:
        """Whether it picks rows with no regard to any other cut: a splitter, a sample or a shuffled slice."""
        if self.kind is SplitKind.POSITION:
            return self.seed is not None and not self.moves
        return self.kind in (SplitKind.HOLDOUT, SplitKind.FOLDS, SplitKind.SAMPLE)

    @property
    def is_a_fold(self) -> bool:
        """Whether it is one of several over the same rows: from a splitter, or made by hand in a loop."""
        return self.kind is SplitKind.FOLDS or self.moves

    @property
    def training(self) -> "Cut":
        return Cut(self, 1, False)

    @property
    def held_out(self) -> "Cut":
        return Cut(self, 1, True)


class Cut(NamedTuple):
    """One side of a split: the rows inside or outside one of its pieces."""

    split: Split
    piece: Hashable
    inside: bool = True

    @property
    def complement(self) -> "Cut":
        return Cut(self.split, self.piece, not self.inside)

    @property
    def names(self) -> list[str]:
        """What the author called this side, first name first."""
        return self.split.names.setdefault((self.piece, self.inside), [])

    @property
    def role(self) -> Role | None:
        """What the rows are presented as: by their name, or else by their place in a splitter's result."""
        if not self.split.names and self.split.kind not in _SPLITTERS:
            return None
        names = self.names[:1] if self.is_incidental or self.is_by_equality else self.names
        if len(names) > 1 and self.split.kind is SplitKind.POSITION:
            names = sorted(names, key=names_positions)  # `test_data` says more than its `spare_train_ids`
        if named := next(filter(None, map(role_of, names)), None):
            return named
        if self.inside and isinstance(self.piece, Condition):
            return None  # the rows of one city may be a fold, or that city's whole data set
        if self.split.kind in _SPLITTERS:
            return Role.TEST if self.inside and self.piece else Role.TRAINING
        return None

    @property
    def is_training(self) -> bool:
        """Whether it is presented as the training part or, having no name, is the first share of a table."""
        if self.role is None and isinstance(self.piece, Interval):
            return self.piece.start == ZERO and any(
                weight < 1 for _, weight in self.piece.stop.terms if weight > 0
            )
        return self.role is Role.TRAINING

    @property
    def is_a_group(self) -> bool:
        """Whether it is the rows that share a value, as in a loop over the groups."""
        return self.role is None and ((self.is_by_equality and self.inside) or self.split.key == EACH_GROUP)

    @property
    def is_before_the_current_row(self) -> bool:
        return self.split.moves and self.inside and isinstance(self.piece, Condition) and self.piece.is_bound

    @property
    def is_by_equality(self) -> bool:
        return isinstance(self.piece, Condition) and not self.piece.is_bound

    @property
    def is_incidental(self) -> bool:
        return self.split.kind in (SplitKind.FILTER, SplitKind.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Length:
    """The symbol for the number of rows in a part."""

    part: "Part"


class Part(NamedTuple):
    origin: Origin
    cuts: tuple[Cut, ...] = ()

    @property
    def length(self) -> LinearExpr:
        cuts = self.cuts
        while cuts and cuts[-1].split.kind is SplitKind.UNKNOWN:
            cuts = cuts[:-1]
        if cuts and isinstance(interval := cuts[-1].piece, Interval) and cuts[-1].inside:
            return interval.stop.minus(interval.start)
        return LinearExpr.of(Length(Part(self.origin, cuts)))

    @property
    def side(self) -> Cut | None:
        """The last cut that made this a training or a held-out part. A batch of such a part is none."""
        for at, cut in reversed(list(enumerate(self.cuts))):
            if cut.role:
                return cut
            if cut.split.kind is SplitKind.POSITION:
                whole = Part(self.origin, self.cuts[:at])
                return whole.side if cut.split.moves and whole.role else cut
        return None

    @property
    def role(self) -> Role | None:
        return side.role if (side := self.side) else self.origin.role

    def narrowed(self, cuts: Iterable[Cut]) -> "Part":
        return Part(self.origin, (*self.cuts, *(cut for cut in dict.fromkeys(cuts) if cut not in self.cuts)))


Rows = tuple[Part, ...]
"""The parts, in the order in which they were joined. A summary has none."""


def union(*all_rows: Rows) -> Rows:
    parts = tuple(dict.fromkeys(part for rows in all_rows for part in rows))
    if len(parts) <= limits.PARTS or (len(parts) <= limits.FOLDERS and all(p.origin.folder for p in parts)):
        return parts
    site = parts[-1].origin.site
    gap = Gap(Reason.LIMIT, site, f"{limits.PARTS} stacked tables")
    return (*parts[: limits.PARTS - 1], Part(Origin("", False, site, gap, is_lost=True)))


def join_rows(first: Rows, second: Rows) -> Rows:
    """The rows of a table that holds one or the other. Cuts that only one has become one opaque cut."""
    if first == second:
        return first
    alike: dict[Hashable, list[Part]] = {}
    for part in dict.fromkeys((*first, *second)):
        alike.setdefault((part.origin.root, tuple(cut for cut in part.cuts if cut.role)), []).append(part)
    return union(tuple(map(_join_parts, alike.values())))


def _join_parts(parts: list[Part]) -> Part:
    shared = tuple(cut for cut in parts[0].cuts if all(cut in part.cuts for part in parts))
    differing = (cut for part in parts for cut in part.cuts if cut not in shared)
    optional = frozenset(each for cut in differing for each in cut.split.optional or (cut,))
    if not optional:
        return parts[0]
    first = min(optional, key=lambda cut: cut.split.step.index)
    return Part(parts[0].origin, (*shared, first.split.standing_for(optional)))


def identity_of(rows: Rows) -> Hashable:
    """Equal for rows that were cut by the same splits, also if those were made again."""
    return tuple(
        (origin, tuple((cut.split.key or cut.split, cut.piece, cut.inside) for cut in cuts))
        for origin, cuts in rows
    )


def narrow(rows: Rows, *cuts: Cut) -> Rows:
    return tuple(part.narrowed(cuts) for part in rows)


def are_real(rows: Rows) -> bool:
    """Points that are scattered around made-up centres are generated data, and no copies."""
    origins = (part.origin.root for part in rows)
    return any((origin.is_known or origin.gap) and not origin.is_generated for origin in origins)


def regroupings_of(rows: Rows) -> list[Split]:
    return [cut.split for part in rows for cut in part.cuts if cut.split.regroups]


def take(rows: Rows, positions: Rows) -> Rows:
    """The rows that `positions` name. Positions counted on another table cut every part alike."""
    is_shared = not {part.origin.root for part in rows}.isdisjoint(part.origin.root for part in positions)
    taken: list[Part] = []
    for named in positions:
        parts = [part for part in rows if not is_shared or part.origin.root is named.origin.root]
        counted_on = [part for part in parts if part.cuts and part.cuts == named.cuts[: len(part.cuts)]]
        for part in counted_on or parts:
            further = named.cuts[len(part.cuts) :] if counted_on else named.cuts
            if not any(cut.complement in part.cuts for cut in further):
                taken.append(part.narrowed(further))
    return union(tuple(taken)) or positions


def complement(rows: Rows, removed: Rows) -> Rows | None:
    """What is left of `rows` without `removed`, if that can be told."""
    if set(removed) < set(rows):
        return tuple(part for part in rows if part not in removed)
    own = {cut for part in rows for cut in part.cuts}
    last = [next((cut for cut in reversed(part.cuts) if cut not in own), None) for part in removed]
    cuts = [cut.complement for cut in last if cut]
    return narrow(rows, *cuts) if cuts and len(cuts) == len(last) else None


def length(rows: Rows) -> LinearExpr:
    """One slice of several stacked parts is counted once."""
    total, slices = ZERO, set[Cut]()
    for part in rows:
        if slices.isdisjoint(part.cuts[-1:]):
            total = total.plus(part.length)
            slices.update(cut for cut in part.cuts[-1:] if cut.inside and isinstance(cut.piece, Interval))
    return total


def counted_by(amount: LinearExpr) -> Rows:
    """The rows whose number is `amount`, give or take a few."""
    counted = [symbol.part for symbol, weight in amount.terms if isinstance(symbol, Length) and weight == 1]
    if len(counted) != len(amount.only(Length).terms):
        return ()
    return tuple(sorted(counted, key=_in_a_steady_order))


def _in_a_steady_order(part: Part) -> tuple[str, int, list[tuple[int, bool]]]:
    return part.origin.name, len(part.cuts), [(cut.split.step.index, cut.inside) for cut in part.cuts]


def note_stacking(rows: Rows) -> None:
    """Record that the parts were put in one table."""
    if any(part.origin.role is Role.TRAINING for part in rows):
        for part in rows:
            part.origin.is_stacked_with_training = True


def share_rows(first: Rows, second: Rows) -> None:
    """Record that two tables were passed together, and so describe the same rows."""
    if len(first) == len(second) == 1 and first[0].cuts == second[0].cuts:
        kept, other = first[0].origin.root, second[0].origin.root
        if kept is not other and (kept.role is other.role or None in (kept.role, other.role)):
            other.same_as = kept
    elif (
        len(second) == 1
        and not second[0].cuts
        and second[0].origin.root not in (p.origin.root for p in first)
    ):
        second[0].origin.stands_beside = first


def before(rows: Rows, split: Split) -> Rows:
    """The rows that a split cut these from."""
    return union(tuple(Part(origin, tuple(c for c in cuts if c.split is not split)) for origin, cuts in rows))
