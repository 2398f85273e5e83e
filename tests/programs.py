"""Small programs with known findings."""

import json

IMPORTS = """\
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = 'df = pd.read_csv("data.csv")\nX, y = df.drop(columns="label"), df["label"]\n'
SCALE = "X = StandardScaler().fit_transform(X)"
RESAMPLE = "X, y = SMOTE().fit_resample(X, y)"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))\n"
STEP_LINE = 8


def experiment(step):
    return f"{LOAD}{step}\n{SPLIT}{SCORE}"


def program(step):
    """A script with `step` on `STEP_LINE`, before the split."""
    return IMPORTS + experiment(step)


def notebook(*texts):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": text} for text in texts]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


CLEAN = program("pass")
SCALED = program(SCALE)  # LK101, a warning
RESAMPLED = program(RESAMPLE)  # LK201, an error
HELPER = f"{IMPORTS}def prepare(X):\n    {SCALE}\n    return X\n"
CALLER = program("from helper import prepare\nX = prepare(X)")  # LK101, placed in helper.py
