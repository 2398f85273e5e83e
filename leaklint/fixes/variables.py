"""Where a variable's value comes from and where it goes.

The flow records only the operations that bear on leakage, on the paths that were taken. Moving code needs
every use, so these questions are put to the text.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from enum import Enum, auto
from functools import cached_property
from math import inf
from typing import NamedTuple

import libcst as cst

from leaklint.fixes.outline import Outline
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import only, require

_MUTATORS = frozenset(
    {"add", "append", "clear", "extend", "fill", "insert", "pop", "put", "remove", "resize", "reverse"}
    | {"set_output", "set_params", "setdefault", "sort", "update"}
)
_LASTING = r"dump|save|write|\blog_|\.to_(?!string|frame|list|numpy)|fit|append|extend|inplace"
_ESCAPE = re.compile(r"(?m)^[ \t]*(?:!|%(?!%?(?:time|timeit|capture|matplotlib|pip)\b)).*|@\w+(?=.*[\"'])")
_ARRAY_MAKERS = re.compile(
    r"numpy\.(\w*array|\w*stack|concatenate|load|loadtxt|genfromtxt|random\.(rand\w*|normal|uniform))$"
    r"|sklearn\.datasets\.(make|load)_"
)
_FRAME_MAKERS = re.compile(r"pandas\.(read_|DataFrame|get_dummies|concat)")
_KIND_KEEPERS = frozenset({"astype", "copy", "data", "target", "fillna", "iloc", "loc", "replace", "reshape"})
_FRAME_METHODS = frozenset(
    {"drop", "dropna", "select_dtypes", "reset_index", "drop_duplicates"}
    | {"set_index", "sort_index", "sort_values"}
)
_VIEWS = ("T", "iloc", "loc", "ravel", "reshape", "values")
_FILLERS = ("copyto", "fill_diagonal", "place", "put", "putmask", "shuffle")
_INDEX_KEEPERS = ("astype", "copy", "drop", "fillna", "map", "replace", "select_dtypes")
_LIST_MAKERS = ("list", "sorted", "tuple")
_LISTING_METHODS = ("apply", "astype", "fillna", "readlines", "splitlines", "to_dict", "to_list", "tolist")
_BY_NAME = ("eval", "exec", "globals", "locals", "vars")


class Container(Enum):
    ARRAY = auto()
    FRAME = auto()


def _scope(mention: Place) -> Statement | None:
    is_parameter = type(mention.statement.node) is cst.FunctionDef and type(mention.parent.node) is cst.Param
    return mention.statement if is_parameter and mention.is_target else mention.statement.scope


class _Uses(NamedTuple):
    """The mentions of one variable, each list in order."""

    stores: list[Place]
    sure_stores: list[Place]
    reads: list[Place]
    is_in_one_scope: bool


def _first_from(order: float, mentions: list[Place]) -> int:
    return bisect_left(mentions, order, key=lambda mention: mention.statement.order)


class Variables(Outline):
    def variable(self, name: Place) -> list[Place]:
        """The mentions that mean the same variable as `name`, in order."""
        key = require(name.name, "it is a plain variable"), _scope(name)
        if key not in self._variables:
            self._variables[key] = self._resolve(name)
        return self._variables[key]

    @cached_property
    def _variables(self) -> dict[tuple[str, Statement | None], list[Place]]:
        return {}

    def _resolve(self, name: Place) -> list[Place]:
        mentions = self.mentions(name.name)
        if not any(map(_scope, mentions)):
            return mentions
        shared = {_scope(each) for each in mentions if type(each.parent.node) is cst.NameItem}
        local = {_scope(each) for each in mentions if each.is_target} - shared

        def home(mention: Place) -> Statement | None:
            scope = _scope(mention)
            while scope and scope not in local:
                scope = scope.scope
            return scope

        own = home(name)
        return [mention for mention in mentions if home(mention) is own]

    def bindings(self, name: Place) -> list[Place]:
        """The assignments whose value `name` may hold."""
        here, uses = name.statement, self._uses(name)
        earlier = reversed(uses.sure_stores[: _first_from(here.order, uses.sure_stores)])
        last = next((store for store in earlier if store.statement.dominates(here)), None)
        if not last or last.statement.scope is not here.scope:
            return list(uses.stores)
        stores = uses.stores
        if uses.is_in_one_scope and not here.loops:
            stores = stores[_first_from(last.statement.order, stores) : _first_from(here.order, stores)]
        return [last, *(store for store in stores if _may_run_between(store, last.statement, here))]

    def _uses(self, name: Place) -> _Uses:
        mentions = self.variable(name)
        if mentions[0] not in self._sorted_uses:
            stores = [each for each in mentions if each.is_target]
            self._sorted_uses[mentions[0]] = _Uses(
                stores,
                list(filter(_is_unconditional, stores)),
                reads := list(filter(_is_read, mentions)),
                len({each.statement.scope for each in mentions}) == 1 and not any(map(_runs_later, reads)),
            )
        return self._sorted_uses[mentions[0]]

    @cached_property
    def _sorted_uses(self) -> dict[Place, _Uses]:
        return {}

    def values(self, expression: Place) -> list[Place]:
        """The expressions that a variable was assigned. Anything else stands for itself."""
        if not expression.name:
            return [expression]
        stores = require(self.bindings(expression), "it is assigned in this file")
        return [require(_assigned(store), "it is plainly assigned") for store in stores]

    def value(self, expression: Place) -> Place:
        return only(self.values(expression), "it has one definition")

    def makers(self, estimator: Place, depth: int = 0) -> list[Place]:
        """The calls that may have made an estimator. `fit` returns its receiver."""
        require(depth < 4, "it is made nearby")
        return [
            maker
            for value in self.values(estimator)
            for maker in (
                self.makers(value.owner, depth + 1) if value.owner and value.member == "fit" else [value]
            )
        ]

    def reads(self, name: Place) -> list[Place]:
        """Every mention that may see what `name` holds once its statement has run."""
        require(self.is_complete, "the whole file can be read")
        require(not self._may_be_looked_up(name.name), "every use of it is plain Python")
        here, uses = name.statement, self._uses(name)
        reads, sure = uses.reads, uses.sure_stores
        if uses.is_in_one_scope and not here.loops:  # then only those up to the next assignment matter
            sure = sure[_first_from(here.order + 1, sure) :]
            end = next((each.statement.order for each in sure if here.precedes(each.statement)), inf)
            reads = reads[_first_from(here.order, reads) : _first_from(end + 1, reads)]
            sure = sure[: _first_from(end + 1, sure)]
        stores = [each.statement for each in sure]

        def may_see(read: Statement) -> bool:
            if read.scope is not here.scope:
                return True
            if read.order > here.order:
                return not any(
                    here.order < store.order < read.order and (store.dominates(read) or here.precedes(store))
                    for store in stores
                )
            return any(
                loop.order <= read.order
                and not any(loop.order <= store.order and store.dominates(read) for store in stores)
                for loop in here.loops
            )

        return [each for each in reads if may_see(each.statement) or _runs_later(each)]

    def _may_be_looked_up(self, name: str) -> bool:
        """Whether a variable may be read by its name: in `%store X`, `query("@X")` or `globals()`."""
        return name in self._words_in_escapes or self._has_dynamic_lookup

    @cached_property
    def _words_in_escapes(self) -> set[str]:
        return set(re.findall(r"\w+", " ".join(_ESCAPE.findall(self.text))))

    @cached_property
    def _has_dynamic_lookup(self) -> bool:
        uses = (each for name in _BY_NAME if not self.is_assigned(name) for each in self.mentions(name))
        return any(not (use.name == "vars" and use.parent.text != "vars()") for use in uses)

    def is_steady(
        self, expression: Place | None, until: Statement, ignoring: Collection[Statement] = ()
    ) -> bool:
        """Whether the expression would give the same just before `until` as where it stands."""
        if expression is None:
            return True
        start = expression.statement
        return not any(
            mention.statement not in ignoring
            and (mention.statement is start or _may_run_between(mention, start, until))
            and self.changes(mention)
            for name in expression.names
            if not self._is_module(name)
            for mention in self._with_aliases(name)
        )

    def _with_aliases(self, name: Place) -> list[Place]:
        """A variable's mentions, and those that may change its value under another name."""
        mentions = self.variable(name)
        if mentions[0] not in self._aliased:
            others = (each for alias in self.aliases(name) for each in self.variable(alias))
            self._aliased[mentions[0]] = mentions + list(filter(self.is_mutated, others))
        return self._aliased[mentions[0]]

    def aliases(self, name: Place) -> list[Place]:
        """The variables that may share memory with this one, after `a = b` or `a = b[:, 1:]`."""
        assignments = filter(None, dict.fromkeys(each.statement.assignment for each in self.variable(name)))
        pairs = ((target, _viewed(value)) for target, value in assignments)
        sharing = (
            pair
            for pair in pairs
            if all(side.name for side in pair) and name.name in (side.name for side in pair)
        )
        return [side for pair in sharing for side in pair if side.name != name.name]

    @cached_property
    def _aliased(self) -> dict[Place, list[Place]]:
        return {}

    def is_mutated(self, mention: Place) -> bool:
        """Whether a mention may alter the value in place, as opposed to assigning another."""
        return _is_read(mention) and self.changes(mention)

    def _is_module(self, name: Place) -> bool:
        return bool(self.importing(name.name) and self.dotted(name))

    def changes(self, mention: Place, depth: int = 0) -> bool:
        """Whether a mention assigns to the variable, or may alter its value in place."""
        place = mention
        while access := place.access:
            if type(access.node) is cst.Call:
                keywords = [item.keyword.value for item in access.node.args if item.keyword]
                return access.member in _MUTATORS or "inplace" in keywords
            place = access
        if place.is_target:
            return True
        call = mention.receiving_call
        if call is None or type(call.node) is not cst.Call:
            return False
        if call.callee.name and self.is_assigned(call.callee.name):
            return depth > 2 or self._is_changed_by(call, mention, depth + 1)
        if (
            "out" in (keywords := [item.keyword.value for item in call.node.args if item.keyword])
            or "copy" in keywords
        ):
            return True
        function = self.called(call)
        return (function.rpartition(".")[2] or call.member) in _FILLERS and not function.startswith(
            "sklearn."
        )

    def _is_changed_by(self, call: Place, argument: Place, depth: int) -> bool:
        """Whether the author's own function may alter what it is given, or keep it to alter later."""
        definitions = [each for each in self.mentions(call.callee.name) if each.is_target]
        function = definitions[0].statement.node
        if len(definitions) > 1 or type(function) is not cst.FunctionDef or function.decorators:
            return True
        parameters = [*function.params.posonly_params, *function.params.params]
        given = (each for at, each in enumerate(parameters) if call.argument(at, each.name.value) == argument)
        if not (parameter := next(given, None)):
            return True
        return any(
            self.changes(use, depth) or not (use.access or use.receiving_call)
            for use in self.variable(definitions[0].at(parameter.name))
            if _is_read(use)
        )

    def are_only_shown(self, reads: Iterable[Place], before: Statement, depth: int = 0) -> bool:
        """Whether these reads, and whatever is made from them, end in a display ahead of a statement."""
        for statement in dict.fromkeys(read.statement for read in reads):
            if statement.order >= before.order or statement.scope is not before.scope or depth > 3:
                return False
            assignment = statement.assignment
            if not (assignment[0].name if assignment else type(statement.action) is cst.Expr):
                return False
            if re.search(
                _LASTING, statement.block.code_for(require(statement.action, "it is a simple line"))
            ):
                return False
            if assignment and not self.are_only_shown(self.reads(assignment[0]), before, depth + 1):
                return False
        return True

    def container(self, table: Place, depth: int = 0) -> Container | None:
        """What kind of table an expression gives, where the code says so."""
        if depth > 8:
            return None
        if table.name:
            values = [_assigned(store, unpacked=True) for store in self.bindings(table)]
            kinds = {self.container(value, depth + 1) if value else None for value in values}
            return kinds.pop() if len(kinds) == 1 else None
        if _FRAME_MAKERS.match(called := self.called(table)) or table.member in _FRAME_METHODS:
            return Container.FRAME
        if _ARRAY_MAKERS.match(called):
            return None if "as_frame" in table.keywords else Container.ARRAY
        is_call = type(table.node) is cst.Call  # `values()` is a dictionary's
        if table.member in (("to_numpy", "toarray") if is_call else ("values",)):
            return Container.ARRAY
        is_kept = table.member in _KIND_KEEPERS or type(table.node) is cst.Subscript
        return self.container(table.owner, depth + 1) if table.owner and is_kept else None

    def index_source(self, table: Place) -> Place:
        """The table whose index another has, as `df` is for `df["y"]` and `df.drop(columns="y")`."""
        if table.name:
            stores = self.bindings(table)
            if len(stores) != 1 or stores[0].statement.order >= table.statement.order:
                return table
            value = _assigned(stores[0])
            return self.index_source(value) if value else stores[0]
        keeps_index = type(table.node) in (cst.Subscript, cst.Attribute) or table.member in _INDEX_KEEPERS
        return self.index_source(table.owner) if table.owner and keeps_index else table

    def is_sequence(self, data: Place) -> bool:
        """Whether data can be counted and indexed, unlike a generator, a file or `map(...)`."""
        return self.container(data) is not None or all(
            isinstance(value.node, cst.List | cst.ListComp | cst.Subscript | cst.Attribute)
            or self.called(value) in _LIST_MAKERS
            or value.member in _LISTING_METHODS
            or self.container(value) is not None
            for value in self.values(data)
        )

    def strings(self, expression: Place) -> set[str]:
        """The column names in a literal, or in a variable that holds one."""
        value = self.value(expression)
        if expression.name:
            target = only(self.bindings(expression), "it has one definition")
            changes = (read for read in self.reads(target) if self.changes(read))
            require(not any(changes), "the list of columns stays as written")
        return {require(element.string, "the columns are spelt out") for element in value.elements}


def _assigned(store: Place, *, unpacked: bool = False) -> Place | None:
    """The expression that a variable is given or, if `unpacked` will do, the one that it is a part of."""
    if not store.statement.assignment:
        return None
    target, value = store.statement.assignment
    if target == store:
        return value
    if store in target.elements and len(target.elements) == len(value.elements):
        return value.elements[target.elements.index(store)]
    return value if unpacked and type(value.node) is cst.Call else None


def _viewed(value: Place) -> Place:
    """The array that an expression may be a view of."""
    is_sliced = type(value.node) is cst.Subscript and all(
        type(each.slice) is cst.Slice for each in value.node.slice
    )
    return _viewed(value.owner) if value.owner and (is_sliced or value.member in _VIEWS) else value


def _is_read(mention: Place) -> bool:
    return not mention.is_target or type(mention.parent.node) is cst.AugAssign or _is_deleted(mention)


def _runs_later(mention: Place) -> bool:
    """A lambda or a generator that is kept looks its variables up whenever it is used."""
    return any(type(outer) in (cst.Lambda, cst.GeneratorExp) for outer in mention.ancestors)


def _is_deleted(mention: Place) -> bool:
    return any(type(outer) is cst.Del for outer in mention.ancestors)


def _is_unconditional(store: Place) -> bool:
    return type(store.statement.action) is cst.Assign and not store.is_deferred


def _may_run_between(mention: Place, start: Statement, end: Statement) -> bool:
    statement = mention.statement
    if statement.scope is not start.scope and statement.scope is not end.scope:
        # Code in a function runs when it is called. Code outside has run before the function is.
        return statement.scope is not None and (statement.order < end.order or end.scope is not None)
    if start.order < statement.order < end.order:
        return True
    return any(start.order < loop.order <= statement.order <= loop.last for loop in end.loops)
