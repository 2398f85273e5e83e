"""Works out an expression sooner than the author does: ahead of the step that needs the training rows."""

import libcst as cst

from leaklint.fixes.patch import Patch
from leaklint.fixes.places import Statement
from leaklint.fixes.refusal import NoFix, only, require
from leaklint.fixes.variables import Variables
from leaklint.flow.windows import window_cut
from leaklint.tracing.changes import columns_in
from leaklint.tracing.forms import Container
from leaklint.tracing.operations import counted_table
from leaklint.tracing.records import Binding, Run, Span
from leaklint.values.hooks import External

_ARITHMETIC = ("int", "round", "ceil", "floor", "min", "max", "float", "array", "asarray")
_CONVERSIONS = ("astype", "copy", "ravel", "to_numpy")


class Hoist:
    def __init__(self, code: Variables, patch: Patch, anchor: Statement, span: Span, data: Run) -> None:
        """`data` is what a step learns from, at or after this `span` of the `anchor`."""
        self._code, self._patch, self._anchor, self._span = code, patch, anchor, span
        self.lines: list[str] = []
        """The author's assignments that move up."""
        self.table = self._named_before(data)
        """A variable that has the rows of `data` already."""
        self.name = self.table.site.code
        self.form = span_form = self.table.form
        late = (write for write in self.table.held.writes if span.start < write.time < data.time)
        require(not any(write.moves_rows for write in late), "the rows are the same ahead of the step")
        has_length = span_form.container not in (Container.MATRIX, Container.SPARSE)
        self.count = f"len({self.name})" if has_length else f"{self.name}.shape[0]"

    def _is_set(self, binding: Binding) -> bool:
        return binding.time < self._span.start and binding.scope in (
            self._span.scope,
            self._span.scope.module,
        )

    def _named_before(self, run: Run) -> Run:
        require(run.form.container, "the type of the data is known")
        if run.bindings and all(map(self._is_set, run.bindings)):
            return run
        # After `X[c] = ...` in a loop or `X = X.fillna(0)` in a branch, any of the values leads to the table.
        inputs = (
            *run.operands.values(),
            *(each.source for each in sorted(run.bindings, key=lambda b: b.time)),
        )
        alike = (each for each in inputs if each and each.form.layout == run.form.layout)
        return self._named_before(require(next(alike, None), "its rows are known ahead of the step"))

    def text(self, run: Run, column: frozenset[object] | None = None) -> str:
        """Code for the same value. Of a table, only a `column` may be needed."""
        node, owner = run.node, run.owner
        if isinstance(node, cst.Integer | cst.Float | cst.SimpleString) or (
            type(node) is cst.Name
            and not run.bindings
            and (node.value in ("True", "False", "None") or isinstance(run.value, External))
        ):
            return run.site.code
        if type(node) is cst.Name:
            return self._variable(run, column)
        if table := counted_table(run):
            return self._count(table)
        if isinstance(node, cst.BinaryOperation | cst.UnaryOperation):
            symbol = run.site.block.code_for(node.operator).strip()
            operands = [self._operand(each) for each in run.operands.values()]
            return f" {symbol} ".join(operands) if len(operands) > 1 else symbol + operands[0]
        if owner and column and run.member in ("drop", "copy") and run.form.layout == owner.form.layout:
            return self.text(owner, column)
        is_no_dummy = column and "_" not in "".join(map(str, column)) and not run.argument("prefix_sep")
        if run.called == "pandas.get_dummies" and is_no_dummy:
            return self.text(require(run.argument(0, "data"), "it is given a table"), column)
        if owner and type(node) is cst.Attribute:
            is_column = run.form.container is Container.SERIES
            return f"{self.text(owner, frozenset({run.member}) if is_column else None)}.{run.member}"
        if owner and len(run.keys) == 1 and (named := columns_in(run.keys[0])):
            return f"{self.text(owner, named if owner.form.is_pandas else None)}[{self.text(run.keys[0])}]"
        is_pure = run.called.rpartition(".")[2] in _ARITHMETIC or run.member in _CONVERSIONS
        require(is_pure and all(type(key) is int for key in run.arguments), "it can be worked out sooner")
        target, *arguments = map(self.text, run.operands.values())
        return f"{target}{run.member and '.'}{run.member}({', '.join(arguments)})"

    def _operand(self, run: Run) -> str:
        text = self.text(run)
        is_loose = type(cst.parse_expression(text)) is cst.BinaryOperation
        return (
            f"({text})" if is_loose and (type(run.node) is not cst.BinaryOperation or run.node.lpar) else text
        )

    def _variable(self, run: Run, column: frozenset[object] | None) -> str:
        name, bindings = run.site.code.strip("()"), self._code.trace.reaching(run)
        for write in run.held.writes:
            is_beside = column and write.columns is not None and column.isdisjoint(write.columns)
            is_between = write.time > self._span.start and (write.time < run.time or run.context.loops)
            require(not is_between or (is_beside and not write.moves_rows), "it is not changed on the way")
        if bindings and all(map(self._is_set, bindings)):
            return name
        binding = only(bindings, "it has one definition")
        if isinstance(run.value, External):
            raise NoFix("its library is imported by then")
        text = self.text(require(binding.source, "it is plainly assigned"), column)
        return name if not run.has_many_rows and self._move(binding, name, text) else text

    def _move(self, binding: Binding, name: str, text: str) -> bool:
        """Bring `size = ...` up, if nothing on the way reads or assigns `size`."""
        code, anchor = self._code, self._anchor
        if binding.scope is not self._span.scope or not binding.source or f"{name} = {text}" in self.lines:
            return f"{name} = {text}" in self.lines
        statement = code.place_of(binding.source.site).statement
        if not (anchor.precedes(statement) and statement.assignment and statement.assignment[0].name == name):
            return False
        on_the_way = (
            each for each in code.variable(statement.assignment[0]) if each.statement is not statement
        )
        for each in on_the_way:
            times = (run.time for run in code.runs(each))
            if (each.scope is anchor.scope and anchor.order <= each.statement.order < statement.order) or any(
                self._span.start < time < binding.time for time in times
            ):
                return False
        self.lines += [*self._patch.remove(statement), f"{name} = {text}"]
        return True

    def _count(self, table: Run) -> str:
        if table.form.layout == self.form.layout:
            return self.count
        if table.bindings and all(map(self._is_set, table.bindings)):
            return (
                f"len({self._variable(table, None)})"
                if table.form.is_pandas
                else f"{self._variable(table, None)}.shape[0]"
            )
        *start, stop = self.windows(table).arguments.values()
        return (
            f"{self.text(stop)} - {self._operand(start[0])}"
            if start and start[0].value.identity
            else self.text(stop)
        )

    def windows(self, table: Run) -> Run:
        """The `range` of the loop that fills a table with one window of the data in each pass."""
        filling = table.form.layout
        if not isinstance(filling, Run) or not (
            filling.member == "append" or type(filling.node) is cst.ListComp
        ):
            raise NoFix("the split takes the rows that the step learnt from")
        if filling.owner:
            window, empty = filling.argument(0), only(filling.owner.bindings, "the list is made once").source
            require(empty and type(empty.node) is cst.List and not empty.operands, "the list starts empty")
            only((write.site for write in filling.owner.held.writes), "one statement fills the list")
        else:
            require(len(filling.operands) == 2, "every pass adds a window")
            empty, window = filling.operands.values()
        window = require(window, "it adds a window")
        loop = require(window.context.loops, "a loop fills the list")[-1]
        counter = require(self._code.trace.iterables.get(loop), "the loop is known")
        require(counter.called == "builtins.range" and len(counter.arguments) <= 2, "it counts its passes")
        require(counter.context.conditions == filling.context.conditions, "every pass adds a window")
        require(empty and empty.context.loops == counter.context.loops, "the loop runs once")
        window = only(window.bindings, "it is cut once").source or window if window.bindings else window
        is_sliding = window.frame and window_cut(window.frame) and window.keys
        require(window.owner and window.owner.form.layout == self.form.layout, "they are cut from the data")
        require(is_sliding, "each window starts a row later")
        return counter
