"""Builds the trees that are timed, from the user's folder, which is only read."""

import json
import subprocess
from pathlib import Path

from leaklint.sources.discovery import discover
from leaklint.sources.imports import python_in
from leaklint.sources.reading import is_notebook, read

PLAIN_MODULE = "services/area_0/handler_5.py"
HELPER = "experiment/scaling.py"
_MODULES_PER_PACKAGE = 20

_HELPER = """\
from sklearn.preprocessing import StandardScaler


def scaled(table):
    return StandardScaler().fit_transform(table)
"""
_EXPERIMENT = """\
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from scaling import scaled

table = pd.read_csv("customers.csv")
X, y = scaled(table.drop(columns="churn")), table["churn"]
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))
"""
_FUNCTION = '''

def handle_{number}(request, retries={number}):
    """Answer one kind of request."""
    body = json.loads(request.body)
    for attempt in range(retries):
        if body.get("ready"):
            return {{"attempt": attempt, "items": sorted(body["items"])}}
        logging.warning("not ready: %s", request.path)
    return None
'''

_HOOK = """\
repos:
  - repo: local
    hooks:
      - id: leaklint
        name: leaklint
        entry: leaklint --force-exclude
        language: system
        types_or: [python, jupyter]
        require_serial: true
"""


def files_in(folder: Path) -> list[Path]:
    return [path for path in discover([folder], lambda _: False) if path.is_file()]


def copy(folder: Path, target: Path, mark: str = "") -> Path:
    """Copy the scripts and notebooks. A `mark` makes the text of every script and cell distinct."""
    for path in files_in(folder):
        data = path.read_bytes()
        _write(target / path.relative_to(folder), _marked(data, path, mark) if mark else data)
    return target


def multiplied(folder: Path, target: Path, times: int) -> Path:
    for number in range(times):
        copy(folder, target / f"copy_{number}", mark=f"copy {number}")
    return target


def typical_notebook(folder: Path) -> Path | None:
    """The one with the median amount of code, among those that fit something."""
    code = {path: python_in(read(path)) for path in files_in(folder) if is_notebook(path)}
    fitting = sorted((path for path in code if ".fit(" in code[path]), key=lambda path: len(code[path]))
    return fitting[len(fitting) // 2] if fitting else None


def repository(folder: Path, target: Path, size: int) -> Path:
    """A git repository of the folder's files, one experiment with a helper, and modules with no ML."""
    copy(folder, target / "research")
    _write(target / HELPER, _HELPER.encode())
    _write(target / "experiment/train.py", _EXPERIMENT.encode())
    for number in range(max(_MODULES_PER_PACKAGE, size - len(files_in(target)))):
        package, place = divmod(number, _MODULES_PER_PACKAGE)
        text = "import json\nimport logging\n"
        if place % 4:  # chains of four modules, each importing the one before
            text += f"\nfrom services.area_{package} import handler_{number - 1}\n"
        text += "".join(_FUNCTION.format(number=count) for count in range(12))
        _write(target / f"services/area_{package}/handler_{number}.py", text.encode())
    _write(target / ".gitignore", b"__pycache__/\n*.pyc\n/build/\n/data/\n.venv/\n")
    _write(target / ".pre-commit-config.yaml", _HOOK.encode())
    return committed(target)


def committed(target: Path) -> Path:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for step in (
        ["init"],
        ["add", "."],
        [*identity, "commit", "--no-gpg-sign", "--no-verify", "-m", "Start"],
    ):
        subprocess.run(["git", *step], cwd=target, check=True, capture_output=True)
    return target


def grown(kind: str, size: int, target: Path) -> Path:
    """A program with `size` lines, filters, experiments or modules, which ends in a leak."""
    load, _, experiment = _EXPERIMENT.partition("X, y =")
    experiment = "X, y =" + experiment
    repeated = {
        "lines": "count_{at} = len(table) + {at}\n",
        "filters": "table = table[table['column_{at}'] > 0]\n",
        "experiments": experiment,
        "modules": "from step_{at} import step\ntable = step(table)\n",
    }[kind]
    for at in range(size if kind == "modules" else 0):
        _write(target / f"step_{at}.py", f"def step(table):\n    return table.assign(c{at}=1)\n".encode())
    _write(target / "scaling.py", _HELPER.encode())
    _write(
        target / "train.py",
        "".join([load, *(repeated.format(at=at) for at in range(size)), experiment]).encode(),
    )
    return target


def edit(path: Path) -> None:
    """Give the file contents that no cache has seen."""
    with path.open("a", encoding="utf-8") as file:
        file.write("edited = True\n")


def _marked(data: bytes, path: Path, mark: str) -> bytes:
    comment = f"\n# {mark}"
    if not is_notebook(path):
        return data + comment.encode()
    try:
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            cell["source"] += [comment] if isinstance(cell["source"], list) else comment
    except (ValueError, KeyError, TypeError):
        return data  # a broken notebook is timed as it is
    return json.dumps(notebook, indent=1).encode()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
