"""Rewrites of a script that mean the same, and so must give the same findings."""

import ast
import re
from itertools import count
from pathlib import Path

from tests.oracle.program import Program

FIXTURES = Path(__file__).parents[2] / "fixtures"
SCRIPTS = sorted([*FIXTURES.glob("examples/*.py"), *FIXTURES.glob("rules/**/*.py")])

# The rules let these words count, where they are the author's claim or the only evidence.
TELLING = re.compile(
    r"train|test|val|dev|hold|held|fold|oob|sample|(^|_)(tr|te|trn|tst|x|y)(_|\d|$)|target|label|date|time|self|^_",
    re.IGNORECASE,
)


def reformatted(tree):
    """Other quotes, brackets and line breaks, tabs for indentation, and no comments."""
    lines = ast.unparse(tree).splitlines()
    return Program.script(
        "\n\n".join(re.sub(r"^( {4})+", lambda m: "\t" * (len(m[0]) // 4), n) for n in lines)
    )


def renamed(tree):
    """Variables and parameters get meaningless names."""
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    # A name that is also spelt some other way (`f(name=...)`, `thing.name`, "@name") would lose its link.
    for node in nodes:
        if not isinstance(node, ast.Name | ast.arg):
            spelt = (value for _, field in ast.iter_fields(node) for value in _listed(field))
            bound -= {word for value in spelt if isinstance(value, str) for word in re.findall(r"\w+", value)}
    names = {name: f"thing{n}" for n, name in enumerate(sorted(bound)) if not TELLING.search(name)}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
    return _script(tree)


def _listed(field):
    return field if isinstance(field, list) else [field]


def with_dotted_imports(tree):
    """`from a.b import C` becomes `import a.b`, and `C` becomes `a.b.C`."""
    taken = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    taken |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return _reimported(
        tree,
        lambda module, name: (
            (f"import {module}", f"{module}.{name}")
            if module.partition(".")[0] not in taken
            else (f"from {module} import {name}", name)
        ),
    )


def with_aliased_imports(tree):
    aliases = (f"imported{n}" for n in count())
    return _reimported(
        tree, lambda module, name: (f"from {module} import {name} as {(new := next(aliases))}", new)
    )


def _reimported(tree, restyle):
    """Rewrite each top-level `from` import whose names are bound nowhere else."""
    nodes = list(ast.walk(tree))
    bindings = [n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)]
    bindings += [n.asname or n.name for n in nodes if isinstance(n, ast.alias)]
    bindings += [n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    bindings += [n.arg for n in nodes if isinstance(n, ast.arg)]
    body, spellings = [], {}
    for statement in tree.body:
        plain = isinstance(statement, ast.ImportFrom) and not statement.level and not _must_lead(statement)
        if plain and all(bindings.count(alias.asname or alias.name) == 1 for alias in statement.names):
            for alias in statement.names:
                line, spellings[alias.asname or alias.name] = restyle(statement.module, alias.name)
                body += ast.parse(line).body
        else:
            body.append(statement)
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = spellings.get(node.id, node.id)
    return _script(ast.Module(body, []))


def _must_lead(statement):
    """Whether this import is legal only at the top level."""
    return isinstance(statement, ast.ImportFrom) and (
        statement.module == "__future__" or statement.names[0].name == "*"
    )


def wrapped_in_main(tree):
    """Imports and definitions stay where they are, and the rest moves into a function."""
    outside = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    kept = [statement for statement in tree.body if isinstance(statement, outside)]
    moved = [statement for statement in tree.body if not isinstance(statement, outside)]
    used_outside = {
        node.id for statement in kept for node in ast.walk(statement) if isinstance(node, ast.Name)
    }
    assigned = {
        node.id
        for statement in moved
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    name = "main_program" if "main" in ast.unparse(tree) else "main"
    main, start = ast.parse(f'def {name}():\n    pass\nif __name__ == "__main__":\n    {name}()').body
    shared = sorted(assigned & used_outside)
    main.body = [*([ast.Global(shared)] if shared else []), *moved] or main.body
    return _script(ast.Module([*kept, main, start], []))


def as_notebook(tree):
    """One cell for each statement. A semicolon keeps a cell from showing a value that the script does not."""
    return Program.notebook([ast.unparse(s) + (";" if isinstance(s, ast.Expr) else "") for s in tree.body])


def with_swapped_arms(tree):
    """`if c: a` / `else: b` becomes `if not c: b` / `else: a`, in statements and in expressions."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.If | ast.IfExp):
            node.test = ast.UnaryOp(ast.Not(), node.test)
            node.body, node.orelse = node.orelse or [ast.Pass()], node.body
    return _script(tree)


def _script(tree):
    return Program.script(ast.unparse(tree))


VARIANTS = [reformatted, renamed, with_dotted_imports, with_aliased_imports, wrapped_in_main, as_notebook]
