"""Measure recall with no labels: plant a leak in each real experiment under a folder, and look for it.

    python benchmarks/planted_leaks.py FOLDER [--only KIND] [--verbose]

Each kind of leak is one line, added to a copy of the folder after a statement that the experiment already
has. It counts as found if the file gains a finding of that kind's rule. A few programs never use the
variable again, so 100% is out of reach: read the misses.
"""

import argparse
import ast
import json
import re
import shutil
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import leaklint

Assignments = list[ast.Assign]
Planting = tuple[ast.Assign, str] | None
"""The statement after which to plant, and the line to add."""

_SCORES = r"\.score\(|\.evaluate\(|_(score|error|report|matrix)\(|cross_validate\("
_TABULAR = (r"\b(train_test_split|cross_val_score|cross_validate)\(", r"\.fit\(|cross_val", _SCORES)
_VALIDATION = r"(?<![a-z])(val|valid|validation|dev)(?![a-z])"
_PYTORCH = (r"\.backward\(", r"\.eval\(\)|no_grad")


def _calls(assignments: Assignments, function: str) -> Assignments:
    return [
        each
        for each in assignments
        if isinstance(each.value, ast.Call) and re.search(rf"\b{function}$", ast.unparse(each.value.func))
    ]


def _after(function: str, targets: int, line: str) -> Callable[[Assignments], Planting]:
    """Plant after a file's only call of a function. `line` names that statement's targets by number."""

    def planting(assignments: Assignments) -> Planting:
        if len(calls := _calls(assignments, function)) != 1:
            return None
        target = calls[0].targets[0]
        names = list(map(ast.unparse, target.elts if isinstance(target, ast.Tuple) else [target]))
        return (calls[0], line.format(*names)) if len(names) == targets else None

    return planting


def _swapped_loader(replaced: str, by: str) -> Callable[[Assignments], Planting]:
    """Once both loaders are made, put one in the place of the other."""

    def planting(assignments: Assignments) -> Planting:
        loaders = _calls(assignments, "DataLoader")
        old, new = ([a for a in loaders if word in ast.unparse(a.targets[0])] for word in (replaced, by))
        if len(old) != 1 or len(new) != 1 or old[0].col_offset != new[0].col_offset:
            return None
        last = max(old[0], new[0], key=loaders.index)
        return last, f"{ast.unparse(old[0].targets[0])} = {ast.unparse(new[0].targets[0])}"

    return planting


def _validation_built_from(part: str) -> Callable[[Assignments], Planting]:
    """Build the validation rows again, with another part's word in the file, flag or setting."""

    def planting(assignments: Assignments) -> Planting:
        for each in assignments:
            target, value = ast.unparse(each.targets[0]), ast.unparse(each.value)
            is_rows = re.search(_VALIDATION, target) and re.search("data|set|loader|gen|ds", target)
            says_part = re.search(rf"""(['"]|(args|opt|cfg|config)\.)[\w./]*{_VALIDATION}""", value)
            if is_rows and says_part and isinstance(each.value, ast.Call) and "," not in target:
                asked = re.sub(_VALIDATION, part, says_part.group())
                return each, f"{target} = {value.replace(says_part.group(), asked)}"
        return None

    return planting


class Kind(NamedTuple):
    code: str
    signs: tuple[str, ...]
    """Patterns that a file must all have to be an experiment which this leak would spoil."""
    planting: Callable[[Assignments], Planting]


_READ, _SPLIT = "read_(csv|excel|parquet|table|json)", "train_test_split"
KINDS = {
    "statistic": Kind("LK104", _TABULAR, _after(_READ, 1, "{0} = {0}.fillna({0}.mean())")),
    "oversampling": Kind("LK201", _TABULAR, _after(_READ, 1, "{0} = {0}.sample(9999, replace=True)")),
    "fit-on-test": Kind("LK105", _TABULAR, _after(_SPLIT, 4, "{1} = {1} - {1}.mean(axis=0)")),
    "trained-on-test": Kind("LK202", _TABULAR, _after(_SPLIT, 4, "{0}, {2} = {1}, {3}")),
    "torch-tested-on-training": Kind("LK202", _PYTORCH, _swapped_loader("test", "train")),
    "torch-trained-on-test": Kind("LK202", _PYTORCH, _swapped_loader("train", "test")),
    "torch-best-epoch-on-test": Kind("LK402", (*_PYTORCH, r"[<>]=? *best"), _swapped_loader("val", "test")),
    "torch-validation-from-training": Kind("LK202", _PYTORCH, _validation_built_from("train")),
    "torch-validation-from-test": Kind("LK402", (*_PYTORCH, r"[<>]=? *best"), _validation_built_from("test")),
}


def _assignments_in(code: str) -> Iterator[ast.Assign]:
    try:
        tree = ast.parse(re.sub(r"(?m)^(\s*?)[%!].*", r"\1pass", code))
    except (SyntaxError, ValueError, RecursionError):
        return
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    yield from sorted(assignments, key=lambda node: node.lineno)


def plant(file: Path, kind: Kind) -> bool:
    """Rewrite the file, if it is an experiment with a place for this leak."""
    try:
        text = file.read_text("utf-8")
        notebook = json.loads(text) if file.suffix == ".ipynb" else None
        cells = [c for c in notebook["cells"] if c["cell_type"] == "code"] if notebook else [{"source": text}]
        sources = ["".join(cell["source"]) for cell in cells]
    except (ValueError, KeyError, TypeError):
        return False
    if not all(re.search(sign, "\n".join(sources)) for sign in kind.signs):
        return False
    cell_of = {node: number for number, code in enumerate(sources) for node in _assignments_in(code)}
    if (planting := kind.planting(list(cell_of))) is None:
        return False
    statement, line = planting
    lines = sources[cell_of[statement]].split("\n")
    indent = lines[statement.lineno - 1][: statement.col_offset]
    if indent.strip():
        return False
    lines.insert(statement.end_lineno or statement.lineno, indent + line)
    cells[cell_of[statement]]["source"] = "\n".join(lines)
    file.write_text(json.dumps(notebook) if notebook else "\n".join(lines), "utf-8")
    return True


def _counts(root: Path, files: list[Path], code: str) -> Counter[Path]:
    """For each file, the findings of a rule that touch it."""
    findings = leaklint.check([root / file for file in files], cache=False) if files else []
    return Counter(path.relative_to(root) for f in findings if f.code == code for path in f.paths)


def measure(folder: Path, kind: Kind) -> dict[Path, bool]:
    """For each experiment, whether its planted leak was found."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy").resolve()
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(".*"))
        programs = sorted(file for file in copy.rglob("*") if file.suffix in (".py", ".ipynb"))
        planted = [file.relative_to(copy) for file in programs if file.is_file() and plant(file, kind)]
        after = _counts(copy, planted, kind.code)
        for file in planted:
            shutil.copy(folder / file, copy / file)
        before = _counts(copy, planted, kind.code)
    return {file: after[file] > before[file] for file in planted}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=KINDS, action="append", help="plant just this kind")
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # those of parsing the experiments
    for name in options.only or KINDS:
        found = measure(options.folder, KINDS[name])
        print(f"{name}: {sum(found.values())} of {len(found)} found")
        for file in (file for file, is_found in found.items() if options.verbose and not is_found):
            print(f"  missed in {file}")


if __name__ == "__main__":
    main()
