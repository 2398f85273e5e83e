"""Decides which rows are for training ahead of the steps that learn, and has the split take the same ones."""

import re
from collections.abc import Sequence
from itertools import pairwise

import libcst as cst

from leaklint.fixes.hoisting import Hoist
from leaklint.fixes.holdouts import parts_of
from leaklint.fixes.imports import spelling
from leaklint.fixes.patch import Patch
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import only, require
from leaklint.fixes.validations import require_shares, selection_name
from leaklint.fixes.variables import Variables
from leaklint.tracing.forms import Container
from leaklint.tracing.operations import counted_table
from leaklint.tracing.records import Run
from leaklint.values.estimators import Estimator
from leaklint.values.numbers import amount_of

_SIZED = re.compile(r"(arange|linspace|ones|range|reshape|zeros)$")
_SUBSCRIPTED = (Container.ARRAY, Container.MATRIX, Container.LIST, Container.INDEX)
_LEAST_COUNT = 20
"""A smaller number in such a call is more likely a width than a number of rows."""


class TrainingRows:
    """One set of rows, and the edits that every step which takes them shares."""

    def __init__(self, code: Variables, data: Place, splits: Sequence[Place]) -> None:
        """`data` is what the first step learns from. Each of the `splits` holds out the same rows."""
        self.code, self.patch, self.first_data, self.splits = code, Patch(), data, splits
        require(code.is_complete, "the whole file can be read")
        self.by_label = False
        self.test = ""
        drawn_from = _numbered_table(code, splits[0])
        if drawn_from:
            self._reuse(data, only(splits, "one split draws them"), *drawn_from)
            return
        self.anchor, self.callers = _meeting_point(code, data, splits)
        spans = require(code.spans(self.anchor), "the step runs")
        times = pairwise([*(span.start for span in spans), float("inf")])
        self.passes = [
            (Hoist(code, self.patch, self.anchor, span, runs[0]), start, end)
            for span, (start, end) in zip(spans, times, strict=True)
            if (runs := _between(code.runs(data), start, end))
        ]
        self.forms = [hoist.form for hoist, _, _ in require(self.passes, "the step runs")]
        self.is_a_prefix = only((type(each.node) is cst.Subscript for each in splits), "the splits are alike")
        lines = self._cut() if self.is_a_prefix else self._draw()
        moved = only((tuple(hoist.lines) for hoist, _, _ in self.passes), "every pass is alike")
        self.patch.insert_above(_with_its_setup(code, self.anchor), [*moved, *lines])

    def of(self, table: Place, *, is_labels: bool = False) -> str:
        """Code for a table's training rows. Labels go row for row with their features."""
        runs = require(self.code.runs(table), "the step runs")
        if self.by_label:
            sources = {form.labels for form in self.forms}
            require(all(sources & run.form.labelled_by for run in runs), "its rows keep their labels")
            if any(run.form.labels not in sources for run in runs):
                whole = (
                    table.root
                    if self.code.first_run(table.root).form.layout == runs[0].form.layout
                    else table
                )
                return f"{table.atom}[{whole.atom}.index.isin({self.training})]"
        elif not is_labels:
            layouts = {form.layout for form in self.forms}
            require(all(run.form.layout in layouts for run in runs), "it has the rows that are split")
        return self._pick(table, f":{self.training}" if self.is_a_prefix else self.training)

    def pass_to(self, patch: Patch, place: Place, names: Sequence[str] = ()) -> None:
        """Hand the rows down through the calls that lead to a step or a split in a helper."""
        names = [name for name in names or [self.training] if name.isidentifier()]
        if place.statement.scope is self.anchor.scope or not names:
            require(self.anchor.order <= place.statement.order or not names, "the rows are known by then")
            return
        route = _route(self.code, place, self.callers)
        require(self.anchor.order <= route[0].statement.order, "the rows are known by then")
        for call, inside in pairwise(route):
            helper = require(inside.statement.scope, "it is in a function")
            name = call.callee.name
            require(
                self.code.is_only_called(name) and len(self.code.mentions(name)) == 2, "it has one caller"
            )
            is_known = (each.statement is helper for each in self.code.mentions(name))
            require(any(is_known), "it is called directly")
            taken = (each for name in names for each in self.code.mentions(name) if each.scope is helper)
            if not any(taken):
                patch.add_parameters(helper, call, names)

    def _pick(self, table: Place, rows: str) -> str:
        kinds = (
            Container.PANDAS if run.form.is_pandas else run.form.container for run in self.code.runs(table)
        )
        match only(kinds, "it has one type"):
            case Container.PANDAS:
                return f"{table.atom}.{'loc' if self.by_label else 'iloc'}[{rows}]"
            case Container.SPARSE:
                return f"{table.atom}.tocsr()[{rows}]"
            case Container.LIST if not self.is_a_prefix:
                return f"[{require(table.name, 'the list has a name')}[row] for row in {rows}]"
            case kind:
                require(kind in _SUBSCRIPTED and not self.by_label, "its type is known")
                return f"{table.atom}[{rows}]"

    def _each_pass(self, place: Place) -> list[tuple[Hoist, Run]]:
        runs = self.code.runs(place)
        found = [(hoist, run) for hoist, start, end in self.passes for run in _between(runs, start, end)]
        return require(found if len(found) == len(runs) else None, "the split always follows the step")

    def _hoisted(self, place: Place) -> str:
        return only((hoist.text(run) for hoist, run in self._each_pass(place)), "it is always the same")

    def _reuse(self, data: Place, split: Place, table: list[Run], by_label: bool) -> None:
        """The split is of row numbers or labels already."""
        code, self.by_label, self.is_a_prefix = self.code, by_label, False
        self.training, self.test = only(parts_of(code, split).values(), "it splits nothing else")
        self.anchor, self.forms = split.statement, [run.form for run in table]
        self.callers = len(code.first_run(split).context.callers)
        name = require(split.statement.assignment, "the parts are assigned")[0].elements[0]
        first = _route(code, data, self.callers)[0] if data.statement.scope is not name.scope else data
        require(split.statement.dominates(first.statement), "the rows are known by then")
        require(code.is_steady(name, first.statement, [split.statement]), "they are as they were drawn")
        picks = (
            read.parent.parent.parent.owner
            for read in code.reads(name)
            if type(read.parent.node) is cst.Index
        )
        layouts = {
            run.form.layout for picked in picks if picked for run in code.runs(picked) if run.form.container
        }
        require(by_label or layouts <= {form.layout for form in self.forms}, "the rows stay in place")

    def _cut(self) -> list[str]:
        """`table[:n]`. The first `n` rows of a series are also in none of its windows from `n` on."""
        bounds = set()
        for split in self.splits:
            rows = split.node.slice[0].slice  # type: ignore[attr-defined]
            require(
                type(rows) is cst.Slice and rows.upper and not rows.step, "the training rows end somewhere"
            )
            require(rows.lower is None or split.at(rows.lower).text == "0", "the training rows come first")
            table = require(
                split.owner if split.owner and split.owner.member != "loc" else None, "it counts rows"
            )
            for (hoist, run), (_, bound) in zip(
                self._each_pass(table), self._each_pass(split.at(rows.upper)), strict=True
            ):
                require(not bound.value.text, "the boundary is a number")
                if run.form.layout != hoist.form.layout:
                    hoist.windows(run)
                    require(not amount_of(bound.value).is_negative, "the boundary is counted from the start")
            bounds.add(self._hoisted(split.at(rows.upper)))
        self.training = bound_text = only(bounds, "one boundary serves every model")
        if re.fullmatch(r"-\d+|\w+", bound_text):
            return []
        self.training = self.code.fresh("train_size", "n_training_rows")
        return [f"{self.training} = {bound_text}"]

    def _draw(self) -> list[str]:
        """With the same options, `train_test_split` draws the same positions from any table as long."""
        code, hoist = self.code, self.passes[0][0]
        for split in self.splits:
            require(selection_name(code, split) == "train_test_split", "it is scikit-learn's split")
        tables = [(each, run) for split in self.splits for each, run in self._each_pass(split.positional[0])]
        self.by_label = any(run.form.layout != each.form.layout for each, run in tables)
        self.training, self.test = code.fresh("train_rows"), code.fresh("test_rows")
        options = only(map(self._options, self.splits), "every split has the same options")
        function = self._splitting_function()
        for split in self.splits:
            self._take_rows(split)
        numpy = next(
            (
                each
                for each in code.imports
                if each.dotted == "numpy" and each.statement.dominates(self.anchor)
            ),
            None,
        )
        only((each.count for each, _, _ in self.passes), "every pass is alike")
        rows = f"{numpy.spelling}.arange({hoist.count})" if numpy else f"range({hoist.count})"
        if self.by_label:
            require(hoist.form.is_pandas, "the table has an index")
            rows = f"{hoist.name}.index"
        return [f"{self.training}, {self.test} = {function}({', '.join([rows, *options])})"]

    def _splitting_function(self) -> str:
        """If the author imports it further down, that import moves up."""
        code, split = self.code, self.splits[0]
        named = code.first_run(split.callee.root)
        if (
            all(binding.time < self.passes[0][1] for binding in named.bindings)
            and split.scope is self.anchor.scope
        ):
            return split.callee.text
        function = spelling(code, self.patch, code.called(split), self.anchor)
        for late in code.importing(function) if self.patch.imported and not self.anchor.parent else ():
            is_alone = sum(each.statement is late.statement for each in code.imports) == 1
            if is_alone and self.anchor.precedes(late.statement) and not late.statement.has_comment:
                self.patch.remove(late.statement)
        return function

    def _options(self, split: Place) -> tuple[str, ...]:
        code, given = self.code, split.keywords
        runs, start = code.runs(split), code.spans(self.anchor)[0]
        seeds = {run.option("random_state") for run in runs}
        if None in seeds and {run.option("shuffle") for run in runs} != {False}:
            is_once = len(self.splits) == 1 and all(
                len(run.context.loops) == len(start.context.loops) for run in runs
            )
            seeding = (call for call in code.trace.calls if start.start < call.time < runs[-1].time)
            require(is_once and not any("seed" in call.site.member for call in seeding), "it is drawn once")
        if "random_state" in given and len(runs) > len(self.passes):
            require(... not in seeds, "the seed is a number")
        if "stratify" in given:
            is_sure = all(len(run.context.conditions) <= len(start.context.conditions) for run in runs)
            require(not self.by_label and (is_sure or len(self.passes) > 1), "the classes are known by then")
            for hoist, run in self._each_pass(given["stratify"]):
                require(run.form.layout == hoist.form.layout, "the classes are those of the same rows")
        return tuple(
            sorted(
                (f"{key}={self._hoisted(value)}" for key, value in given.items()),
                key=lambda text: not text.startswith("t"),
            )
        )

    def _take_rows(self, split: Place) -> None:
        code, training, test, lines = self.code, self.training, self.test, []
        self.pass_to(self.patch, split, [training, test])
        if type(split.parent.node) is cst.Return and not self.by_label:
            for table in split.positional:
                table.require_repeatable()
            picked = (self._pick(table, rows) for table in split.positional for rows in (training, test))
            return self.patch.replace(split, f"[{', '.join(picked)}]")
        parts = parts_of(code, split)
        if self.by_label:
            self._require_any_number(split)
            index = f"{split.positional[0].root.name}.index"
            lines = [f"{rows} = {rows}[{rows}.isin({index})]" for rows in (training, test)]
        assigned: set[str] = set()
        targets = iter(require(split.statement.assignment, "the parts are assigned")[0].elements)
        for table, names in parts.items():
            table.require_repeatable()
            require(assigned.isdisjoint(name.name for name in table.names), "no part hides a later table")
            assigned.update(names)
            # Older pandas warns when a selection is written to.
            is_written = [
                code.is_mutated(next(targets)) and code.container(table) is Container.FRAME for _ in names
            ]
            picks = (
                self._pick(table, rows) + ".copy()" * each
                for rows, each in zip((training, test), is_written, strict=True)
            )
            if set(names) != {"_"}:
                lines.append(f"{', '.join(names)} = {', '.join(picks)}")
        return self.finish_split(split, lines)

    def finish_split(self, split: Place, lines: list[str]) -> None:
        forms = (run.form for table in split.positional for run in self.code.runs(table))
        require(not self.by_label or not any(form.has_repeats for form in forms), "each label names one row")
        self.patch.rewrite(split.statement, lines)

    def _require_any_number(self, split: Place) -> None:
        """Rows are dropped on the way, so the parts hold other rows than before, and not quite as many."""
        code, run = self.code, only(self.code.runs(split), "it is split once")
        require_shares(code, split)
        require(len(self.splits) == 1 and run.option("shuffle", default=True) is True, "one split shuffles")
        tables = [code.first_run(each).form for each in (*split.positional, split.positional[0].root)]
        require(
            all(self.forms[0].labels in form.labelled_by for form in tables), "the rows keep their labels"
        )
        layout = only((form.layout for form in tables), "the tables have the same rows")
        for call in code.trace.calls:
            first = call.argument(0)
            is_twin = call.called == run.called and first and first.form.layout == layout
            require(call is run or not is_twin, "no other split counts on the same rows")
            is_sized = (
                call.time > run.time
                and _SIZED.search(call.site.member)
                and call not in code.trace.iterables.values()
            )
            sizes = (
                (part.identity for each in call.arguments.values() for part in each.value.walk())
                if is_sized
                else ()
            )
            require(
                not any(type(size) is int and size >= _LEAST_COUNT for size in sizes), "no size is spelt out"
            )


def _with_its_setup(code: Variables, statement: Statement) -> Statement:
    """Nothing should come between `scaler = StandardScaler()` and the fit on the next line."""
    above = code.preceding(statement)
    if not (above and above.assignment and above.location.end_line + 1 == statement.location.line):
        return statement
    makes_a_step = any(
        isinstance(run.value, Estimator) and run.called for run in code.runs(above.assignment[1])
    )
    return _with_its_setup(code, above) if makes_a_step else statement


def _between(runs: list[Run], start: float, end: float) -> list[Run]:
    return [run for run in runs if start < run.time < end]


def _numbered_table(code: Variables, split: Place) -> tuple[list[Run], bool] | None:
    """`df` where `np.arange(len(df))` or `df.index` is split, and whether it is the index."""
    given = code.runs(split.positional[0]) if type(split.node) is cst.Call and split.positional else []
    if given and all(run.form.container is Container.INDEX and run.form.labelled_by for run in given):
        return given, True
    sizes = (
        run.argument(0) if _SIZED.search(run.called) and len(run.arguments) == 1 else None for run in given
    )
    tables = [size and counted_table(size) for size in sizes]
    return (list(filter(None, tables)), False) if tables and all(tables) else None


def _route(code: Variables, place: Place, shared: int) -> list[Place]:
    """The calls that lead to a place, after the first few, and then the place itself."""
    callers = only((run.context.callers[shared:] for run in code.runs(place)), "one call leads to it")
    return [*map(code.place_of, callers), place]


def _meeting_point(code: Variables, data: Place, splits: Sequence[Place]) -> tuple[Statement, int]:
    """What holds the step in the innermost block that holds the splits too, and its depth in calls."""
    stacks = [run.context.callers for each in (data, *splits) for run in code.runs(each)]
    shared = sum(len(set(callers)) == 1 for callers in zip(*stacks, strict=False))
    if any(each.statement.scope is not data.statement.scope for each in splits):
        data, *splits = (_route(code, each, shared)[0] for each in (data, *splits))
    holders = (
        each for each in data.statement.lineage if all(each.beside(split.statement) for split in splits)
    )
    anchor = code.opening(require(next(holders, None), "the step and the split are in one function"))
    require(anchor.scope is data.statement.scope, "the step and the split are in one function")
    require(all(anchor.order <= split.statement.order for split in splits), "the split follows the step")
    return anchor, shared
