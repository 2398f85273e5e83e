"""Small programs, and ways to run leaklint on them."""

import json
import os
import subprocess
import sys

from leaklint.workspace import Workspace
from leaklint.workspace.cache import open_cache
from leaklint.workspace.options import Options

CODES = frozenset({"LK001", "LK101", "LK104"})

SCALING = """\
from sklearn.preprocessing import StandardScaler


def prepare(X):
    return StandardScaler().fit_transform(X)
"""
FILLING = "def prepare(X):\n    return X.fillna(X.mean())\n"
HARMLESS = "def prepare(X):\n    return X\n"


def training(header="from helper import prepare"):
    """Leaks if `prepare`, which `header` supplies, learns from the rows."""
    return f"""\
{header}
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

table = pd.read_csv("customers.csv")
X, y = prepare(table.drop(columns="churn")), table["churn"]
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))
"""


LEAKY = training(SCALING)


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


def workspace(codes=CODES, models=(), cache=True, **arguments):
    options = Options(codes, models)
    return Workspace(lambda _: options, cache=open_cache() if cache else None, **arguments)


def findings(files, codes=CODES, progress=None, skip=True, **arguments):
    outcome = workspace(codes, **arguments).check(files, progress, skip=skip)
    assert outcome.errors == []
    return outcome.findings


def places(found):
    return [(finding.code, finding.location.path.name) for finding in found]


def python(script, *arguments, folder, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


def command_line(*arguments, folder, prelude="", **environment):
    script = f"{prelude}\nfrom leaklint.cli import main\nmain()"
    return python(script, *arguments, folder=folder, **environment)
