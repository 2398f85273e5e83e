"""Says what a variable holds at one place: which rows, and what was fitted on the way."""

from collections.abc import Iterable, Iterator

from leaklint.findings import Holding, Location
from leaklint.flow.events import Learning
from leaklint.flow.frames import Frame
from leaklint.flow.gaps import Gap
from leaklint.flow.lineage import learnings_behind, learnings_in
from leaklint.flow.rows import Part
from leaklint.flow.steps import Site
from leaklint.flow.taints import of_kind
from leaklint.interpreter.entry import interpret
from leaklint.interpreter.watching import Sighting, WatchingInterpreter
from leaklint.libraries.hooks import Hooks
from leaklint.queries.facts import Facts
from leaklint.queries.verification import origins_of
from leaklint.rules.gaps import explained
from leaklint.rules.wording import actor, place_of
from leaklint.sources.project import Project
from leaklint.sources.source import Source
from leaklint.syntax import parse
from leaklint.values.estimators import Fitted
from leaklint.verdicts import learnt_in_words, part_by_origin
from leaklint.vocabulary import Entry


def holdings(
    entry: Source, project: Project, models: tuple[Entry, ...], name: str, written_at: Location
) -> list[Holding] | None:
    """Each different table or estimator that the name stands for there. None if `entry` never gets there."""
    program = parse(entry)
    if not program.blocks:
        return None
    it = WatchingInterpreter(project, Hooks(models), program.blocks[0], name, written_at)
    interpret(it, program)
    if not it.sightings:
        return None
    facts = Facts(it.flow)
    real = [each for each in it.sightings if each.context.uncalled not in it.called]
    return list(dict.fromkeys(filter(None, (_holding(sighting, facts) for sighting in real))))


def _holding(sighting: Sighting, facts: Facts) -> Holding | None:
    site, context, state = sighting
    match state:
        case Frame(rows=rows) if rows:
            summary = f"{_extent(state)} {_rows(state, site)}"
            learnings, frames = learnings_in(state, None), [state]
        case Frame() if learnings := learnings_in(state, None):
            summary, frames = "is computed from many rows", [state]
        case Fitted(fits=fits) if fits:
            frames = [fit.features for fit in fits]
            summary = f"is trained on {' or '.join(dict.fromkeys(_rows(each, site) for each in frames))}"
            learnings = [learning for fit in fits for learning in learnings_behind(fit)]
        case Fitted() if own := of_kind(state.learnings, Learning):
            frames = [learning.data for learning in own]
            summary = f"is fitted on {' and '.join(dict.fromkeys(_rows(each, site) for each in frames))}"
            learnings = [learning for each in frames for learning in learnings_in(each, None)]
        case Gap():
            return Holding(site.text, "is not followed", (_lost(state, site),), context.uncalled)
        case _:
            return None
    doubted = facts.graph.doubts_behind(frame.step for frame in frames)
    origins = origins_of(*(frame.rows for frame in frames))
    gaps = [*(origin.gap for origin in origins if origin.gap), *(step.gap for step in doubted if step.gap)]
    details = [
        *(_lost(gap, site) for gap in gaps),
        *_learnt(learnings, site),
        *(f"assumes that {step.assumption}" for step in doubted if step.assumption),
    ]
    return Holding(site.text, summary, tuple(dict.fromkeys(details)), context.uncalled)


def _extent(frame: Frame) -> str:
    if frame.is_summary:
        return "summarises"
    if frame.is_positions:
        return "holds the positions of"
    return "holds a row or batch of" if frame.is_one_row else "holds"


def _rows(frame: Frame, seen_from: Site) -> str:
    def placed(part: Part) -> str:
        cut = part.side or next(reversed(part.cuts), None)
        made_at = cut.split.step.site if cut else part.origin.site
        return f"{part_by_origin(part)} ({place_of(made_at, seen_from)})"

    return " and ".join(dict.fromkeys(map(placed, frame.rows))) or "rows that were not identified"


def _learnt(learnings: Iterable[Learning], seen_from: Site) -> Iterator[str]:
    for learning in learnings:
        site = learning.step.site
        yield f"{actor(site)} {learnt_in_words(learning)} ({place_of(site, seen_from)})"


def _lost(gap: Gap, seen_from: Site) -> str:
    return f"the track is lost on {place_of(gap.site, seen_from)}: {explained(gap).message}"
