"""Whether two expressions are written so that they must give the same rows."""

from collections.abc import Hashable

import libcst as cst

from leaklint.flow import names
from leaklint.flow.names import Role, role_of
from leaklint.interpreter.claims.history import History
from leaklint.interpreter.claims.reading import (
    calls_in,
    keywords_of,
    operands,
    spelling,
    walk,
    word_of,
    words_in,
)
from leaklint.interpreter.state import Execution
from leaklint.values.settings import Setting


def is_identifiable(node: cst.CSTNode, at: Execution, history: History) -> bool:
    """Whether it gives the same rows each time. A call that names no part and no file may draw new ones."""
    return bool(parts_asked_for(node)) or (isinstance(node, cst.Call) and reads_files(node, at, history))


def parts_asked_for(node: cst.CSTNode) -> set[Role]:
    """As by `rows[train_index]` and `load(split="test")`."""
    if not isinstance(node, cst.Call):
        return set() if any(calls_in(node)) else set(filter(None, map(role_of, words_in(node))))
    said = [word_of(each) for each in walk(node) if isinstance(each, cst.SimpleString)]
    said += (word for word in words_in(node) if names.names_a_path(word) or names.names_path_of_part(word))
    said += [word_of(each.keyword) for each in node.args if each.keyword and word_of(each.value) == "True"]
    return set() if _draws(node) else {role for text in said if (role := role_of(names.part_of_path(text)))}


def reads_files(call: cst.Call, at: Execution, history: History) -> bool:
    """Whether it makes a data set, and is given a path or is seen to open one."""
    first = history.constructions.get((at, call))
    if _draws(call) or not (names.names_rows(word_of(call)) or (first and history.serves_items(first))):
        return False
    given = (word_of(node) for each in call.args for node in (each.keyword, each.value) if node)
    called = (call for each in history.rest_of_call(first) for call in calls_in(each.node)) if first else ()
    return any(map(names.names_a_path, given)) or any(names.names_opening(word_of(each)) for each in called)


def _draws(call: cst.Call) -> bool:
    is_read = names.names_reading(word_of(call))
    return any(map(names.names_drawing, ("" if is_read else word_of(call), *keywords_of(call))))


def only_presents(argument: cst.Arg) -> bool:
    """As `shuffle=True` and `transforms["val"]` do."""
    words = [argument.keyword.value] if argument.keyword else spelling(argument.value).split(".")
    return any(map(names.names_presentation, (*words, "" if argument.keyword else word_of(argument.value))))


def path_of_a_part(node: cst.CSTNode, at: Execution, history: History) -> str:
    """The path that a variable or an option holds, if that is like `data/train`."""
    value = history.value_of(node, at) if names.names_a_path(word_of(node)) else None
    if not isinstance(value, Setting) or history.all_writes(node, at):
        value = value and history.steady_value(node, at)
    return value.text if value and names.names_a_file(value.text) and names.role_of_path(value.text) else ""


def form_of(node: cst.CSTNode, at: Execution, history: History) -> Hashable:
    """Equal for expressions that differ only in how they present their rows, or in a flag that is ignored."""
    if path := path_of_a_part(node, at, history):
        return path
    if variable := history.variable(node, at):
        writes = history.writes(node, at)
        is_passed = len(writes) == 1 and writes[0].at.scope is not at.scope and type(node) is cst.Name
        if is_passed and not history.all_writes(node, at):
            return form_of(writes[0].value, writes[0].at, history)
        return variable, *writes
    if isinstance(node, cst.Call):
        idle = history.idle_flags(node, at)
        given = (each for each in node.args if not only_presents(each) and each not in idle)
        forms = ((each.keyword and each.keyword.value, form_of(each.value, at, history)) for each in given)
        return form_of(node.func, at, history), *forms
    if isinstance(node, cst.Attribute | cst.Subscript | cst.SubscriptElement | cst.Index):
        return word_of(node), *(form_of(each, at, history) for each in operands(node))
    if isinstance(node, cst.SimpleString):
        return node.raw_value
    if isinstance(node, cst.Slice):
        return tuple(each and form_of(each, at, history) for each in (node.lower, node.upper, node.step))
    variables = (form_of(each, at, history) for each in walk(node) if history.variable(each, at))
    return at.block.code_for(node), *variables
