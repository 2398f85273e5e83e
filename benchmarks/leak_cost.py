"""What a leak costs: the accuracy that each kind reports on data with nothing to learn.

Labels are drawn independently of the features, and accuracy is balanced, so the truth is always 0.50.
Prints the table in docs/verification.md.
"""

import json

import click
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from leaklint.reports import costs

ROWS = 200
SCORING = "balanced_accuracy"
FOLDS = KFold(5, shuffle=True, random_state=0)
NEIGHBOURS = {"n_neighbors": [1, 3, 5, 9, 15], "p": [1, 2]}


def noise(random, columns=10, positives=0.5):
    return random.normal(size=(ROWS, columns)), random.permutation(np.arange(ROWS) < ROWS * positives)


def validated(model, X, y, cv=FOLDS, **options):
    return cross_val_score(model, X, y, cv=cv, scoring=SCORING, **options).mean()


def tested(model, X, y):
    return balanced_accuracy_score(y, model.predict(X))


def before_and_within_folds(step, model, X, y):
    return validated(model, step.fit_transform(X, y), y), validated(make_pipeline(step, model), X, y)


def scaling(random):
    """LK101, LK104 | Scaling before the folds"""
    return before_and_within_folds(StandardScaler(), LogisticRegression(), *noise(random))


def selection(random):
    """LK102 | Keeping the best 20 of 2,000 features before the folds"""
    return before_and_within_folds(SelectKBest(k=20), LogisticRegression(), *noise(random, columns=2000))


def target_encoding(random):
    """LK103 | Mean target of 100 categories, before the split"""
    rows = pd.DataFrame({"category": random.integers(100, size=ROWS), "label": noise(random)[1]})
    train, test = train_test_split(rows, random_state=0)

    def score(known):
        rates = known.groupby("category")["label"].mean()
        X_train, X_test = (part["category"].map(rates).fillna(0.5).to_frame() for part in (train, test))
        return tested(LogisticRegression().fit(X_train, train["label"]), X_test, test["label"])

    return score(rows), score(train)


def oversampling(random):
    """LK201 | SMOTE on a 20% minority, before the folds"""
    X, y = noise(random, positives=0.2)
    sampler, model = SMOTE(random_state=0), KNeighborsClassifier(1)
    return validated(model, *sampler.fit_resample(X, y)), validated(make_pipeline(sampler, model), X, y)


def overlap(random):
    """LK202, LK203 | Scoring a tree on rows that it was fitted on"""
    X, y = noise(random)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    tree = DecisionTreeClassifier(random_state=0)
    return tested(tree.fit(X, y), X_test, y_test), tested(tree.fit(X_train, y_train), X_test, y_test)


def target_in_features(random):
    """LK204 | The target left among the features"""
    X, y = noise(random)
    return validated(LogisticRegression(), np.column_stack([X, y]), y), validated(LogisticRegression(), X, y)


def groups(random):
    """LK205 | Four similar rows a patient, in plain folds"""
    X, y = noise(random)
    patients = np.arange(ROWS) // 4
    X, y, model = X[patients] + random.normal(scale=0.3, size=X.shape), y[patients], KNeighborsClassifier(1)
    return validated(model, X, y), validated(model, X, y, GroupKFold(5), groups=patients)


def shuffled_time(random):
    """LK301 | Shuffled folds on unrelated series that drift"""
    X = noise(random)[0].cumsum(axis=0)
    y = np.repeat(random.permutation(np.arange(ROWS // 5) % 2), 5)
    return validated(KNeighborsClassifier(1), X, y), validated(
        KNeighborsClassifier(1), X, y, TimeSeriesSplit(3)
    )


def look_ahead(random):
    """LK303 | A centred window, to predict a random walk's next step"""
    moves = pd.Series(random.normal(size=ROWS))
    rises = moves.shift(-1) > 0

    def score(center):
        trend = moves.rolling(3, center=center, min_periods=1).mean().to_frame()
        return validated(LogisticRegression(), trend, rises, TimeSeriesSplit(3))

    return score(center=True), score(center=False)


def best_score(random):
    """LK401, LK403 | The best score of a search over 10 settings"""
    X, y = noise(random)
    search = GridSearchCV(KNeighborsClassifier(), NEIGHBOURS, cv=KFold(3), scoring=SCORING)
    return search.fit(X, y).best_score_, validated(search, X, y, KFold(3))


def tuning_on_test(random):
    """LK402 | The best of 30 seeds, chosen on the test rows"""
    X, y = noise(random)
    train, validation, test = np.split(np.arange(ROWS), [ROWS // 2, ROWS * 3 // 4])
    trees = [
        DecisionTreeClassifier(splitter="random", random_state=n).fit(X[train], y[train]) for n in range(30)
    ]

    def score(chosen_on):
        return tested(max(trees, key=lambda tree: tested(tree, X[chosen_on], y[chosen_on])), X[test], y[test])

    return score(test), score(validation)


EXPERIMENTS = [
    *(scaling, selection, target_encoding, oversampling, overlap, target_in_features),
    *(groups, shuffled_time, look_ahead, best_score, tuning_on_test),
]


def measure(experiment, repeats):
    with threadpool_limits(1):
        scores = pd.DataFrame(experiment(np.random.default_rng(seed)) for seed in range(repeats))
    (reported, honest), margins = scores.mean().round(6), (2 * scores.sem()).round(6)
    codes, leak = experiment.__doc__.split(" | ")
    return costs.Cost(codes.split(", "), leak, reported, margins[0], honest, margins[1], repeats, ROWS)


@click.command(help=__doc__)
@click.option(
    "--repeats", type=click.IntRange(2), default=50, show_default=True, help="Data sets to average."
)
@click.option("--save", is_flag=True, help="Store the figures as those that `leaklint --explain` prints.")
def main(repeats, save):
    measured = [measure(experiment, repeats) for experiment in EXPERIMENTS]
    click.echo(costs.table(measured), nl=False)
    if save:
        costs.FIGURES.write_text(json.dumps([cost._asdict() for cost in measured], indent=2) + "\n")


if __name__ == "__main__":
    main()
