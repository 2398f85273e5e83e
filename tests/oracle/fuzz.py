"""Feeds the interpreter mutated fixtures: `python -m tests.oracle.fuzz --seconds 600`.

A mutant is valid Python but rarely makes sense, and it is never run. Any finding will do; an internal
error will not.
"""

import ast
import faulthandler
import re
import time
from copy import deepcopy
from functools import cache
from random import Random

import click

import leaklint
from tests.oracle.variants import FIXTURES, SCRIPTS

# `_` stands for the expression or statement that is replaced, and `other` for an expression from elsewhere.
EXPRESSIONS = """\
None; True; 0; -1; 0.5; 1e999; 10 ** 30; 1j; ''; 'label'; b'x'; ...; []; (); {}; undefined; other; other
other; [_]; (_, other); {_}; {'a': _}; {_: other}; {**_}; [*_]; [_, *other]; -_; ~_; not _; _ + other
_ * other; _ / 0; _ % other; _ @ other; _ ** other; _ == other; _ < other < _; _ in other; _ and other
_ or other; _ if other else other; _[0]; _[-1]; _[99]; _[other]; _[:]; _[::0]; _[::-1]; _[other:]
_[:other]; _[:, other]; _[()]; _[..., None]; _.T; _.iloc; _.loc[other]; _.loc[other, other]
_.iloc[other]; _.values; _.index; _.shape[1]; _.columns; _(); _(other); other(_); other(*_); other(**_)
_.fit(other); _.fit(); _.predict(other); _.mean(); _.split(other); _.groupby(other); _.drop(other)
_.shift(other); _.rolling(other); _.apply(other); _.merge(other); len(_); list(_); dict(_); range(_)
zip(_, other); enumerate(_); max(_); sorted(_, key=other); next(_); int(_); getattr(_, other)
super().fit(_); lambda: _; (lambda a, *b, c=_: a)(other); [a for a in _]; (walrus := _)
(a for a, b in _ if other); {a: other for a in _}; f'{_!r:>{other}}'; '{} {x}'.format(_); '%d' % _"""
STATEMENTS = [
    *("pass", "_\n_", "return other", "raise other", "yield other", "del X", "global X", "assert other"),
    *("X = other", "X, *y = other", "X[other] = other", "X.a = other", "X += other", "X: int = other"),
    *("if other:\n _", "if other:\n _\nelse:\n X = other", "while other:\n _", "while True:\n _\n break"),
    *("for X in other:\n _", "for X, y in other:\n _\n continue", "with other as X:\n _"),
    *("try:\n _\nexcept other as X:\n pass\nfinally:\n _", "match other:\n case [X, *y]:\n  _"),
    *("def f(X=other):\n _\n return f(X)\nf()", "@other\ndef f():\n _", "async def f():\n _\n await other"),
    *("class C(other):\n _\nX = C(other)", "from . import X", "from sklearn import *"),
    # Whatever doubles with each statement or branch runs out of time or memory here.
    *("_\n" * 40, "if undefined():\n _\n" * 40, "for X in undefined():\n _\n" * 40),
]
LONGEST_SECONDS = 60


@cache
def _fixtures():
    paths = [*SCRIPTS, *sorted(FIXTURES.glob("libraries/*.py")), *sorted(FIXTURES.glob("idioms/*.py"))]
    return [ast.parse(path.read_text(encoding="utf-8")) for path in paths]


def _expressions(tree):
    return [
        n for n in ast.walk(tree) if isinstance(n, ast.expr) and not isinstance(n, ast.Starred | ast.Slice)
    ]


def _statements(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


class _Replace(ast.NodeTransformer):
    def __init__(self, replace):
        self.replace = replace

    def visit(self, node):
        replacement = self.replace(node)
        return self.generic_visit(node) if replacement is None else replacement


def _filled(template, original, random, tree):
    def fill(node):
        if isinstance(original, ast.stmt) and isinstance(node, ast.Expr) and ast.unparse(node) == "_":
            return deepcopy(original)
        if isinstance(node, ast.Name) and node.id in {"_", "other"}:
            return deepcopy(original if node.id == "_" else random.choice(_expressions(tree)))
        return None

    return _Replace(fill).visit(ast.parse(template)).body


def _mutate(tree, random):
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    donor = list(ast.walk(random.choice(_fixtures())))
    kind = random.choice(["expression"] * 3 + ["statement", "graft", "arguments", "attribute"])
    if kind == "arguments" and calls:
        call = random.choice(calls)
        call.args = random.sample(call.args, random.randint(0, len(call.args)))
        keywords = [node for node in donor if isinstance(node, ast.keyword)]
        call.keywords = deepcopy(random.sample(keywords, min(len(keywords), random.randint(0, 2))))
    elif kind == "attribute":
        ours, theirs = ([n for n in side if isinstance(n, ast.Attribute)] for side in (nodes, donor))
        if ours and theirs:
            random.choice(ours).attr = random.choice(theirs).attr
    elif kind == "graft":
        statement = random.choice([node for node in donor if isinstance(node, ast.stmt)])
        tree.body.insert(random.randint(0, len(tree.body)), deepcopy(statement))
    else:
        if kind == "statement":
            old = random.choice(_statements(tree))
            new = _filled(random.choice(STATEMENTS), old, random, tree)
        else:
            old = random.choice(_expressions(tree))
            new = _filled(random.choice(re.split("; |\n", EXPRESSIONS)), old, random, tree)[0].value
        _Replace(lambda node: new if node is old else None).visit(tree)


def mutants(seed):
    """An endless stream of scripts, the same for the same seed and fixtures."""
    random = Random(seed)
    while True:
        text = ast.unparse(random.choice(_fixtures()))
        for _ in range(random.randint(1, 5)):
            tree = ast.parse(text)
            if _expressions(tree):
                _mutate(tree, random)
            text = _valid_text(tree) or text
        yield text


def _valid_text(tree):
    try:
        text = ast.unparse(ast.fix_missing_locations(tree))
        ast.parse(text)
    except (SyntaxError, ValueError):
        return None
    return text


def crash(text):
    """The internal error that checking `text` ends in, if any."""
    try:
        leaklint.check_source(text, select="LK")
    except leaklint.AnalysisError as error:
        return error.errors[0][1]
    return None


def minimised(text):
    """`text` without the statements that its crash does not need."""
    error = crash(text)
    for position in range(len(_statements(ast.parse(text)))):
        tree = ast.parse(text)
        shorter = _valid_text(_without(tree, _statements(tree)[position]))
        if shorter and crash(shorter) == error:
            return minimised(shorter)
    return text


def _without(tree, statement):
    return _Replace(lambda node: [] if node is statement else None).visit(tree)


@click.command()
@click.option("--seconds", default=60, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(seconds, seed):
    """Check mutated fixtures, and print a small program for each distinct internal error."""
    deadline, errors, checked = time.monotonic() + seconds, set(), 0
    for text in mutants(seed):
        if time.monotonic() > deadline:
            break
        checked += 1
        faulthandler.dump_traceback_later(LONGEST_SECONDS, exit=True)
        if (error := crash(text)) and error not in errors:
            errors.add(error)
            click.echo(f"=== {error}\n{minimised(text)}\n")
    click.echo(f"{checked} mutants: {len(errors)} distinct internal errors")
    raise SystemExit(bool(errors))


if __name__ == "__main__":
    main()
