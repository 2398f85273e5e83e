"""Cuts the same blocks into scripts that are joined by files and settings, and runs those in turn."""

import ast
import io
import random
from dataclasses import dataclass
from itertools import pairwise

from tests.oracle import dressings
from tests.oracle.data import MEASUREMENTS
from tests.oracle.program import Program
from tests.oracle.steps import CLASSES, PRICES
from tests.oracle.writing import NAMES, Writer

STAGES = "stages"
MOST_STAGES = 4
TABLES = {names.frame for naming in NAMES.values() for names in naming} | {"known", "unseen"}
# Each way to name a file: what the script starts with, and the expression for a path.
PATHS = [
    ("", '"data/{name}"'),
    ('from pathlib import Path\nDATA = Path(__file__).resolve().parent / "data"', 'DATA / "{name}"'),
    ("import os", 'os.path.join(params["folder"], "{name}")'),
    ("", 'params["files"]["{name}"]'),
    (
        "import argparse\nparser = argparse.ArgumentParser()\n"
        'parser.add_argument("--folder", default="data")\noptions = parser.parse_args([])',
        'f"{{options.folder}}/{name}"',
    ),
]
SETTINGS = 'import yaml\nparams = yaml.safe_load(open("params.yaml"))'


@dataclass(frozen=True)
class Pipeline(Program):
    """Its files are kept in memory as the objects that were saved, since a label's id tells its row."""

    def run(self, watch):
        disk = {}

        def place(path):
            return str(path).rpartition("data/")[2]

        def with_files(function, site):
            name, owner = function.__name__, getattr(function, "__self__", None)
            if name == "open":
                return lambda path: io.StringIO(self.files[path])
            if name in ("dump", "to_parquet"):
                return lambda *given: disk.update({place(given[-1]): given[0] if name == "dump" else owner})
            if name in ("load", "read_parquet"):
                return lambda path: disk[place(path)] if "data/" in str(path) else watch(function, site)(path)
            return watch(function, site)

        for script in self._compiled:
            if script.endswith(".py"):
                Program.run(self, with_files, script)


def generate(recipe):
    """The recipe's program, in any dressing."""
    return _staged(recipe) if recipe.dressing == STAGES else dressings.generate(recipe)


def _staged(recipe):
    blocks = Writer(recipe).blocks
    choose = random.Random(str(blocks))
    cuts = sorted(choose.sample(range(1, len(blocks)), choose.randrange(1, min(MOST_STAGES, len(blocks)))))
    texts = ["\n".join(block.text for block in blocks[a:b]) for a, b in pairwise([0, *cuts, len(blocks)])]
    in_settings = choose.random() < 0.5
    saved, every_file, scripts = {}, [], {}
    for number, text in enumerate(texts):
        start, path = choose.choice(PATHS)
        used, later = _names(text), set().union(*map(_names, texts[number + 1 :]))
        lines = [_loading(name, path.format(name=saved[name])) for name in sorted(used & saved.keys())]
        lines.append(_with_settings(text) if in_settings else text)
        for name in sorted(later & (_names(text, ast.Store) | used & saved.keys())):
            saved[name] = f"{name}_{number}.{'parquet' if name in TABLES else 'joblib'}"
            every_file.append(saved[name])
            lines.append(_saving(name, path.format(name=saved[name])))
        pieces = ["import joblib", SETTINGS * ("params[" in "".join(lines)), start, "\n".join(lines)]
        scripts[f"stage_{number}.py"] = dressings.module_of(*filter(None, pieces))
    settings = [f"target: {recipe.target}", f"measurements: {MEASUREMENTS}", "folder: data", "files:"]
    settings += (f"  {name}: data/{name}" for name in every_file)
    return Pipeline({**scripts, "params.yaml": "\n".join(settings) + "\n"})


def _names(text, context=ast.expr_context):
    """The variables of a script. Those of its comprehensions and lambdas are their own."""
    nodes = list(ast.walk(ast.parse(text)))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.comprehension)}
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context)} - own


def _with_settings(text):
    for target in (CLASSES, PRICES):
        text = text.replace(f'"{target}"', 'params["target"]')
    return text.replace(str(MEASUREMENTS).replace("'", '"'), 'params["measurements"]')


def _loading(name, path):
    return f"{name} = {'pd.read_parquet' if name in TABLES else 'joblib.load'}({path})"


def _saving(name, path):
    return f"{name}.to_parquet({path})" if name in TABLES else f"joblib.dump({name}, {path})"
