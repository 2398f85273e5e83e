"""The table that programs read, and the ways of changing some of its rows.

Rows are recognised by their targets, which no step rewrites: every `price` is different, and every
`label` is a string that remembers its row.
"""

from functools import cache

import numpy as np
import pandas as pd

ROWS = 48
TRAINING_FILE_ROWS = 32
MEASUREMENTS = ["a", "b", "c", "d"]
CITIES = ["Oslo", "Lima", "Pune"]
WORDS = ["bad", "fine", "good", "late"]


class Label(str):
    """A class name, with the rows that its row was made from and the resampling that made it."""

    def __new__(cls, text, rows=frozenset(), made_at=None):
        label = super().__new__(cls, text)
        label.rows, label.made_at = rows, made_at
        return label


class Data:
    def __init__(self, table):
        self.table = table
        self._by_price = {price: Label(price, frozenset({row})) for row, price in enumerate(table["price"])}

    def read(self, path):
        """`churn` has a `label`, `houses` a `price`. `_raw` adds gaps; `_train` and `_test` are parts."""
        table = self.table.drop(columns="price" if "churn" in path else "label")
        if "raw" in path:
            for column in MEASUREMENTS:
                values = table[column].to_numpy(copy=True)
                values[1::5] = np.nan
                table[column] = values
        if "train" in path:
            return table[:TRAINING_FILE_ROWS]
        return table[TRAINING_FILE_ROWS:].reset_index(drop=True) if "test" in path else table

    def identify(self, targets):
        return [t if isinstance(t, Label) else self._by_price[t] for t in np.ravel(targets)]

    def with_other_prices(self, rows, seed, around=100):
        prices = self.table["price"].to_numpy(copy=True)
        prices[rows] = np.random.default_rng(seed).normal(around, 30, len(rows))
        return Data(self.table.assign(price=prices))

    def with_other_rows(self, rows, seed):
        """Far-off values in `rows`. Class labels and the columns that decide a split stay as they are."""
        random = np.random.default_rng(seed)
        changed = {
            column: self.table[column].to_numpy(copy=True) for column in [*MEASUREMENTS, "city", "note"]
        }
        for column in MEASUREMENTS:
            changed[column][rows] = random.normal(random.choice([-30, 30]), 20, len(rows))
        # One row of each city stays, or a fold that trains on these rows would meet a city it has not seen.
        moved = np.compress(self.table["city"][rows].duplicated(), rows) if len(rows) > 1 else rows
        changed["city"][moved] = CITIES[seed % len(CITIES)]
        changed["note"][rows] = WORDS[seed % len(WORDS)]
        return Data(self.with_other_prices(rows, seed).table.assign(**changed))


@cache
def sample(seed):
    random = np.random.default_rng(seed)
    row = np.arange(ROWS)

    def spread(values):
        """Every stretch of rows holds every value, so that no part of a split lacks one."""
        return np.concatenate([random.permutation(values) for _ in range(ROWS // len(values))])

    classes = spread(["no", "no", "yes"])
    columns = {column: random.normal(size=ROWS) for column in MEASUREMENTS} | {
        "city": spread([CITIES[0], *CITIES]),
        "note": [" ".join(random.choice(WORDS, 3)) for _ in row],
        "site": np.where(row // 6 % 3 == 2, "south", "north"),
        "fold": row // 3 % 3,
        "clinic": row // 12,
        "weight": random.uniform(50, 100, ROWS),
        "price": random.normal(size=ROWS),
        "label": pd.Series([Label(name, frozenset({n})) for n, name in enumerate(classes)], dtype=object),
    }
    return Data(pd.DataFrame(columns))
