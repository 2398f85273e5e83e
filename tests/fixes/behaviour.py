"""Runs a program before and after its fix, and compares the variables whose names start with `result`."""

import contextlib
import io
import runpy
import sys
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from threadpoolctl import ThreadpoolController

ROWS = 240
_THREAD_POOLS = ThreadpoolController()


@cache
def _table():
    """Easy to learn, and far from unit scale, so that raw values cannot pass for transformed ones."""
    random = np.random.default_rng(0)
    is_yes = random.permutation(ROWS) % 3 == 0
    signal = {"a": 9, "b": -6, "c": 1, "d": 0}
    spread = {"a": 1, "b": 1, "c": 2, "d": 1}
    columns = {
        name: 1000 + 50 * (weight * is_yes + spread[name] * random.normal(size=ROWS))
        for name, weight in signal.items()
    }
    words = np.where(is_yes, "good fine", "bad late")
    return pd.DataFrame(
        columns
        | {
            "note": [f"{start} w{row % 4}" for row, start in enumerate(words)],
            "date": pd.date_range("2020-01-01", periods=ROWS)[::-1].strftime("%m/%d/%Y"),
            "store": np.arange(ROWS) % 6,
            "price": columns["a"] + random.normal(size=ROWS),
            "label": np.where(is_yes, "yes", "no"),
        }
    )


def results(program):
    """Any CSV file that the program reads holds the same table, newest row first."""
    read_csv, text = pd.read_csv, _table().to_csv(index=False)
    with (
        TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        _THREAD_POOLS.limit(limits=1),
        patch.object(sys, "path", [folder, *sys.path]),
        patch.object(pd, "read_csv", lambda _, **options: read_csv(io.StringIO(text), **options)),
    ):
        program.write(Path(folder))
        np.random.seed(0)
        try:
            names = runpy.run_path(next(iter(program.files)), run_name="__main__")
        finally:
            for file in program.files:
                sys.modules.pop(Path(file).stem, None)
    return {name: value for name, value in names.items() if name.startswith("result")}


def require_unharmed(program, mended, *, same_rows=True):
    """A fix that resamples or splits otherwise gives other rows, so then only types and widths must agree."""
    try:
        before, after = results(program), results(mended)
        assert before and before.keys() == after.keys()
        for name in before:
            assert _layout(before[name], same_rows) == _layout(after[name], same_rows), name
            assert not same_rows or _are_close(before[name], after[name]), name
    except Exception as error:
        error.add_note(f"{program}\n=== became\n{mended}")
        raise


def _layout(value, same_rows):
    kind = float if isinstance(value, float) else type(value)
    shape = getattr(value, "shape", ()) or ((len(value),) if isinstance(value, list) else ())
    columns = list(getattr(value, "columns", value if isinstance(value, dict) else ()))
    has_gaps = not issparse(value) and bool(np.any(pd.isna(value)))
    index = list(value.index) if isinstance(value, pd.DataFrame | pd.Series) else None
    return (kind, shape, columns, has_gaps, index) if same_rows else (kind, shape[1:], columns, has_gaps)


def _are_close(before, after):
    """Fitting on fewer rows moves values a little. Other units or other rows move them a lot."""
    if isinstance(before, dict | str):
        return True
    if isinstance(before, pd.DataFrame) and before.dtypes.nunique() > 1:
        return all(_are_close(before.iloc[:, at], after.iloc[:, at]) for at in range(before.shape[1]))
    old, new = (value.toarray() if issparse(value) else np.asarray(value) for value in (before, after))
    if old.dtype == object:  # Aligning a mask with other rows gives floats this type.
        with contextlib.suppress(ValueError, TypeError):
            old, new = old.astype(float), new.astype(float)
    if old.dtype.kind != "f":
        return np.mean(old == new) > 0.9
    if np.isnan(old).all():
        return np.isnan(new).all()
    change = np.nanmean(np.abs(np.atleast_1d(old - new)), axis=0)
    return np.all(change <= 0.25 * (np.nanstd(old) or np.abs(old).max()) + 0.02)
