"""Follows an expression back to the words that say which part of the data it comes from."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import libcst as cst

from leaklint.flow import limits, names
from leaklint.flow.names import Role
from leaklint.interpreter.claims.files import FilesRead
from leaklint.interpreter.claims.history import History, Write, around
from leaklint.interpreter.claims.reading import (
    Key,
    key_of,
    keys_of,
    keywords_of,
    operands,
    piece_of,
    spelling,
    word_of,
    words_in,
)
from leaklint.interpreter.claims.uses import takes_every_row
from leaklint.interpreter.state import Execution
from leaklint.values.base import NONE, Const, Value
from leaklint.values.hooks import External
from leaklint.values.joining import Variable
from leaklint.values.settings import Setting

Path = tuple[Key, ...]
"""The piece of a value that is asked about, such as `(1, "acc")` for `value[1]["acc"]`."""

_CONVERSIONS = ("array", "asarray", "tensor")


class Claim(NamedTuple):
    roles: frozenset[Role] = frozenset()
    rows_called: frozenset[str] = frozenset()
    """The words for held-out rows on the way."""
    way: tuple[Write, ...] = ()
    """The statements that lead back to the word for the held-out rows, nearest first."""
    is_cut: bool = False
    """Some of the rows were picked since they were named, so a new name may be for another part."""
    is_score: bool = False

    @property
    def held_out(self) -> Role | None:
        """Training rows may take part in a held-out score, as the neighbours of a k-NN probe do."""
        roles = self.roles - {Role.TRAINING}
        return next(iter(roles)) if len(roles) == 1 else None

    def cut(self, is_cut: bool = True) -> "Claim":
        """A piece of a score is still of all the rows."""
        return self._replace(is_cut=True) if is_cut and not self.is_score else self

    def scored(self) -> "Claim":
        return self._replace(is_score=True, is_cut=False) if self.roles else self

    def called(self, word: str) -> "Claim":
        """The first name decides: `val_set = test_set` are test rows, and `test_set = val_set` are not.

        A later name counts where the earlier ones disagree, or rows were picked in between.
        """
        role, is_score = names.part_called(word), names.names_a_score(word)
        claim = self.scored() if is_score else self
        if role is None:
            return claim
        if self.held_out is not Role.VALIDATION and (len(self.roles) != 1 or claim.is_cut):
            claim = claim._replace(roles=frozenset({role}), is_cut=False)
        if is_score:
            return claim.scored()
        rows_called = claim.rows_called if role is Role.TRAINING else claim.rows_called | {word}
        return claim._replace(rows_called=rows_called, is_score=claim.is_score and not names.names_rows(word))


NO_CLAIM = Claim()


def _merged(claims: Iterable[Claim]) -> Claim:
    named = [claim for claim in claims if claim.roles]
    if len(named) < 2:
        return named[0] if named else NO_CLAIM
    held_out = [claim for claim in named if claim.held_out] or named
    return Claim(
        frozenset().union(*(claim.roles for claim in named)),
        frozenset().union(*(claim.rows_called for claim in named)),
        max(held_out, key=lambda claim: bool(claim.rows_called)).way,
        any(claim.is_cut for claim in named),
        any(claim.is_score for claim in held_out),
    )


def _either(claims: list[Claim], at: Execution) -> Claim:
    """Each arm of a branch is a run of its own, so it is enough that one hands the test rows over."""
    tests = [each for each in claims if each.roles == {Role.TEST} and not each.is_cut]
    return _merged(claims if at.context.uncalled else tests or claims)


def _item_mapped(node: cst.CSTNode, position: Key) -> cst.CSTNode | None:
    """What an item of `[DataLoader(part) for part in (train, test)]`, or of such a `map`, is made of."""
    match node:
        case cst.ListComp(for_in=clause) | cst.GeneratorExp(for_in=clause):
            return None if clause.ifs or clause.inner_for_in else piece_of(clause.iter, position)
        case cst.Call(func=cst.Name(value="map"), args=[_, items]):
            return piece_of(items.value, position)
    return None


def _is_a_library(variable: Hashable) -> bool:
    """As `cv2` is, whose name would otherwise claim cross-validation."""
    return isinstance(variable, Variable) and isinstance(variable.value, External)


def _is_a_number(value: Value | None) -> bool:
    """As the option `--test_way 5` is, which is about the test rows and holds none."""
    return isinstance(value, Setting) and isinstance(value.value, int | float)


def _is_a_flag(argument: cst.CSTNode, claim: Claim) -> bool:
    """Whether it is a word like `"test"`, written here or handed down."""
    written = claim.way[-1].value if claim.way else argument
    return isinstance(written, cst.SimpleString) and written.raw_value.isalpha() and bool(claim.roles)


def _is_a_selector(argument: cst.Arg) -> bool:
    return argument.keyword is not None and names.names_a_selector(argument.keyword.value)


def _is_the_same_for_every_part(argument: cst.Arg) -> bool:
    """As `args`, `data_root` and `transform=...` are."""
    word = word_of(argument.value)
    is_presentation = argument.keyword is not None and names.names_presentation(argument.keyword.value)
    return is_presentation or names.names_a_setting(word) or word.lower().endswith("root")


def _particular(call: cst.Call, flag: cst.Arg) -> list[str]:
    """How the arguments are spelled that could, beside a flag, say which rows a call is for."""
    given = (each.value for each in call.args if each is not flag and not _is_the_same_for_every_part(each))
    return [each.value if isinstance(each, cst.Integer) else spelling(each) for each in given]


def _picks_a_piece(path: Path) -> bool:
    return any(key is not None for key in path)


class Lineage:
    def __init__(self, history: History) -> None:
        self._history = history
        self._known: dict[tuple[cst.CSTNode, Execution, Path], Claim] = {}
        self._depth = 0
        self._files = FilesRead(history)

    def claim(self, node: cst.CSTNode, at: Execution, path: Path = ()) -> Claim:
        asked = node, at, path
        if asked not in self._known and self._depth < limits.CLAIM_DEPTH:
            self._known[asked] = NO_CLAIM
            self._depth += 1
            self._known[asked] = self._claim(node, at, path)
            self._depth -= 1
        return self._known.get(asked, NO_CLAIM)

    def _claim(self, node: cst.CSTNode, at: Execution, path: Path) -> Claim:
        word = word_of(node)
        if not isinstance(
            node, cst.Call | cst.SimpleString | cst.FormattedStringText
        ) and names.names_a_setting(word):
            return NO_CLAIM
        if isinstance(node, cst.Attribute) and _is_a_number(self._history.value_of(node, at)):
            return NO_CLAIM
        if variable := self._history.variable(node, at):
            return NO_CLAIM if _is_a_library(variable) else self._of_variable(node, at, path)
        if isinstance(node, cst.Name):
            return self._of_variable(node, at, path)
        match node:
            case cst.SimpleString() | cst.FormattedStringText():
                return NO_CLAIM.called(names.part_of_path(word))
            case cst.Attribute() | cst.Subscript() if setting := self._of_setting(node, at):
                return setting
            case cst.Attribute(value=owner):
                writes = self._history.writes_by_its_class(node, at)
                claim = _merged(self._of_write(write, path) for write in writes if write.replaces)
                return (claim if claim.roles else self.claim(owner, at, (word, *path))).called(word)
            case cst.Subscript():
                return self._of_item(node, at, path)
            case cst.Call() if not (path and _item_mapped(node, path[0])):
                return self._of_call(node, at, path)
            case cst.IfExp():
                arms = [self.claim(arm, at, path) for arm in self._history.arms_run(node, at)]
                is_a_fallback = any(map(names.held_out_rows_called, words_in(node.test)))
                return _merged(arms) if is_a_fallback else _either(arms, at)
            case cst.BooleanOperation(left, cst.Or(), right) if self._history.value_of(left, at) is NONE:
                return self.claim(right, at, path)
        if path and (source := _item_mapped(node, path[0])):
            return self.claim(source, at).cut(any(names.names_picking(word) for word in words_in(node)))
        if path and (piece := piece_of(node, path[0])):
            return self.claim(piece, at, path[1:])
        return _merged(self.claim(operand, at) for operand in operands(node)).cut(_picks_a_piece(path))

    def _of_setting(self, node: cst.CSTNode, at: Execution) -> Claim | None:
        """As `--val_path`, whose value is `data/test.txt`, or `--split`, whose value is `test`."""
        word = word_of(node)
        may_say_which = names.part_called(word) is Role.VALIDATION or word in ("split", "subset")
        value = self._history.value_of(node, at) if may_say_which else None
        written = names.part_of_path(value.text) if isinstance(value, Const) else ""
        return NO_CLAIM.called(written).called(word) if names.role_of(written) is Role.TEST else None

    def _of_variable(self, node: cst.CSTNode, at: Execution, path: Path) -> Claim:
        writes = [
            write
            for write in self._history.writes(node, at)
            if all(None in keys or keys[0] == keys[1] for keys in zip(write.under, path, strict=False))
        ]
        claims = [self._of_write(write, path[len(write.under) :]) for write in writes]
        claim = _either(claims, at) if all(write.replaces for write in writes) else _merged(claims)
        return (claim if claim.way else claim._replace(way=tuple(writes[:1]))).called(word_of(node))

    def _of_write(self, write: Write, path: Path) -> Claim:
        at = write.at
        is_whole = not (write.adds or isinstance(at.node, cst.For))
        claim = self.claim(write.value, at, (*write.taken, *path) if is_whole else ())
        if write.adds and not claim.roles:  # as in `hits += 1`
            loop = next((each for each in around(at) if isinstance(each.node, cst.For)), None)
            if loop and isinstance(loop.node, cst.For) and loop.scope is at.scope:
                claim = _merged([claim, self._of_write(Write(loop, loop.node.iter), ())])
        return claim._replace(way=(write, *claim.way)).cut(write.adds or None in write.under)

    def _of_item(self, node: cst.Subscript, at: Execution, path: Path) -> Claim:
        if (key := key_of(node)) is not None:
            return self.claim(node.value, at, (key, *path)).called(word_of(node))
        whole, first = self.claim(node.value, at, (*keys_of(node), *path)), node.slice[0].slice
        if isinstance(first, cst.Slice):
            return whole.cut(bool(first.lower or first.upper))
        if whole.held_out is Role.VALIDATION and whole.is_score:
            return whole
        selector = self.claim(first, at)  # as in `loaders[split]` or `logits[test_mask]`
        is_a_part = selector.roles and (
            len(whole.roles) > 1 or not (selector.is_score or (whole.held_out and not selector.held_out))
        )
        return selector.cut(len(whole.roles) == 1) if is_a_part else whole.cut()

    def _of_call(self, call: cst.Call, at: Execution, path: Path) -> Claim:
        """What a function returns says more than what it is given, which may be every part."""
        callee = word_of(call)
        if names.names_a_size(callee):
            return NO_CLAIM
        if names.names_cross_validation(callee):  # its `test_score` is that of folds
            return NO_CLAIM.called(Role.VALIDATION.value).scored()
        if callee in _CONVERSIONS and call.args:
            return self.claim(call.args[0].value, at, path)
        if callee == "prepare" and path and isinstance(path[0], int) and path[0] < len(call.args):
            return self.claim(call.args[path[0]].value, at, path[1:])  # Accelerate returns them in order
        claim = _merged(self._of_write(write, path) for write in self._history.returned(call, at))
        given = self._given_to(call, at)
        if given.held_out is not Role.TEST and self._files.are_the_test_ones(call, at):
            given = Claim(frozenset({Role.TEST}))
        # `test(model, val_loader)` gives a validation score, whatever that is called inside.
        own_rows = claim.rows_called - {"val"}  # which is as often short for "value"
        is_of_the_given = claim.is_score and (not own_rows or given.rows_called <= own_rows)
        if not claim.roles or (is_of_the_given and given.held_out not in (None, claim.held_out)):
            claim = given.cut(_picks_a_piece(path))
        if names.names_picking(callee) or any(self._picks_rows(each, at) for each in call.args):
            claim = claim.cut()
        if not claim.roles and names.names_rows(callee):  # as in `get_test_loader()`
            return claim.called(callee)
        return claim.scored() if names.names_judging(callee) else claim

    def _picks_rows(self, argument: cst.Arg, at: Execution) -> bool:
        return _is_a_selector(argument) and not takes_every_row(argument.value, at, self._history)

    def _given_to(self, call: cst.Call, at: Execution) -> Claim:
        """Beside other data, as in `Corpus(path, train_vocabulary)`, a training name is not of the rows."""
        data = [each for each in call.args if not names.names_a_setting(word_of(each.value))]
        claims = [self.claim(each, at) for each in operands(call.func)]
        if isinstance(call.func, cst.Name) and not names.names_a_setting(call.func.value):
            # As `judge(model)` after `judge = Evaluator(test_loader)`.
            claims += (self._of_write(each, ()) for each in self._history.writes(call.func, at))
        given = {argument: self._of_argument(argument, call, at) for argument in call.args}
        flags = _merged(claim for each, claim in given.items() if _is_a_flag(each.value, claim))
        is_asked_for_test = flags.roles == {Role.TEST} and not flags.is_cut
        if is_asked_for_test and any(claim.roles == {Role.VALIDATION} for claim in given.values()):
            # As in `Episode(val_folders, split="test")`, which takes the queries from validation rows.
            given = {each: claim for each, claim in given.items() if not _is_a_flag(each.value, claim)}
        for argument, claim in given.items():
            if is_asked_for_test and claim.roles == {Role.TRAINING}:
                continue  # as in `Photos(train_mean, split="test")`
            is_an_aside = argument not in data[:1] and not isinstance(argument.value, cst.SimpleString)
            claims.append(claim.cut(is_an_aside and claim.roles == {Role.TRAINING}))
        return _merged(claims)

    def _of_argument(self, argument: cst.Arg, call: cst.Call, at: Execution) -> Claim:
        keyword, value = word_of(argument.keyword) if argument.keyword else "", word_of(argument.value)
        if value in ("True", "False"):
            # Only in a public benchmark is that which is not for training surely the test part.
            is_benchmark = "download" in keywords_of(call)
            role = names.role_of_flag(keyword, value == "True")
            is_asked_for = keyword == "test" and value == "True" and not _particular(call, argument)
            return NO_CLAIM.called(role.value) if role and (is_benchmark or is_asked_for) else NO_CLAIM
        takes_all = _is_a_selector(argument) and takes_every_row(argument.value, at, self._history)
        if takes_all or names.names_a_setting(keyword):
            return NO_CLAIM
        # `mode="test"` may only switch the augmentation off, if something else can say which rows.
        is_a_switch = keyword in ("mode", "phase") and not self._alone_tells_the_part(argument, call, at)
        return self.claim(argument.value, at).cut(is_a_switch)

    def _alone_tells_the_part(self, flag: cst.Arg, call: cst.Call, at: Execution) -> bool:
        """Whether the other arguments are general ones, or are those of a training twin beside it."""
        others = _particular(call, flag)
        beside = (each for each in self._history.executions if each.scope is at.scope) if others else ()
        twins = (
            _particular(twin, asked)
            for each in beside
            for twin in self._history.calls_in(each.node)
            if twin.func.deep_equals(call.func)
            for asked in twin.args
            if asked.keyword and names.role_of(word_of(asked.value)) is Role.TRAINING
            if isinstance(asked.value, cst.SimpleString)
        )
        is_fixed = all(names.names_a_setting(each.partition(".")[0]) or each.isdigit() for each in others)
        return not others or (is_fixed and others in twins)
