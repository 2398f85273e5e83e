"""The oracle itself, on programs whose leaks are plain to see. leaklint takes no part."""

import re
from dataclasses import replace

import pytest

from tests.oracle import splits, steps
from tests.oracle.dressings import generate, preamble
from tests.oracle.program import Program
from tests.oracle.recipes import DRESSINGS, Recipe
from tests.oracle.truth import UNEXPLAINED, truth

CHURN = 'df = pd.read_csv("churn.csv")\nX, y = df[MEASUREMENTS], df["label"]\nmodel = GaussianNB()'
HOUSES = 'df = pd.read_csv("houses.csv")\nX, y = df[MEASUREMENTS], df["price"]\nmodel = Ridge()'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"
SCORE = "print(model.fit(X_train, y_train).score(X_test, y_test))"
FOLDS = "print(cross_val_score(model, X, y, cv=2))"
INNER_FOLDS = "print(cross_val_score(model, X_train, y_train, cv=2))"
APPLY = "X_train, X_test = step.transform(X_train), step.transform(X_test)"

PROGRAMS = {
    "scaler first": [CHURN, "X = StandardScaler().fit_transform(X)  # LK101", SPLIT, SCORE],
    "scaler on the training part": [CHURN, SPLIT, "step = StandardScaler().fit(X_train)", APPLY, SCORE],
    "scaler on everything afterwards": [
        CHURN,
        SPLIT,
        "step = StandardScaler().fit(X)  # LK101",
        APPLY,
        SCORE,
    ],
    "scaler in the pipeline": [CHURN, "model = make_pipeline(StandardScaler(), model)", FOLDS],
    "scaler only printed": [CHURN, "print(StandardScaler().fit_transform(X))", SPLIT, SCORE],
    "step that learns nothing": [CHURN, "X = Normalizer().fit_transform(X)", FOLDS],
    "list of categories": [CHURN, 'X["code"] = LabelEncoder().fit_transform(df["city"])', FOLDS],
    "two causes": [CHURN, "X = scale(X)  # LK104", "X = PCA(2).fit_transform(X)  # LK101", FOLDS],
    "sound step after a leaky one": [
        *(CHURN, "X = X - X.mean()  # LK104", SPLIT),
        *("step = StandardScaler().fit(X_train)", APPLY, SCORE),
    ],
    "selection": [CHURN, "X = SelectKBest(k=2).fit_transform(X, y)  # LK102", FOLDS],
    "correlation": [HOUSES, "X = X[X.corrwith(y).nlargest(2).index]  # LK102", FOLDS],
    "group mean of the target": [
        HOUSES,
        'X["m"] = df.groupby("city")["price"].transform("mean")  # LK103',
        FOLDS,
    ],
    "group mean of a feature": [HOUSES, 'X["m"] = df.groupby("city")["a"].transform("mean")  # LK104', FOLDS],
    "target encoder": [CHURN, 'X = TargetEncoder().fit_transform(df[["city"]], y)  # LK103', SPLIT, SCORE],
    "scaler before inner folds": [
        *(CHURN, SPLIT, "step = StandardScaler().fit(X_train)"),
        *(APPLY, INNER_FOLDS, SCORE),
    ],
    "selection before inner folds": [
        *(CHURN, SPLIT, "step = SelectKBest(k=2).fit(X_train, y_train)  # LK102"),
        *(APPLY, INNER_FOLDS, SCORE),
    ],
    "synthetic rows": [CHURN, "X, y = SMOTE().fit_resample(X, y)  # LK201", SPLIT, SCORE],
    "copied rows": [CHURN, "X, y = RandomOverSampler().fit_resample(X, y)  # LK201", SPLIT, SCORE],
    "fewer rows": [CHURN, "X, y = RandomUnderSampler().fit_resample(X, y)", SPLIT, SCORE],
    "resampled training part": [
        CHURN,
        SPLIT,
        "X_train, y_train = SMOTE().fit_resample(X_train, y_train)",
        SCORE,
    ],
    "fitted on everything": [HOUSES, SPLIT, "model.fit(X, y)  # LK202", "print(model.score(X_test, y_test))"],
    "group median, one row held out": [
        HOUSES,
        'X["m"] = df.groupby("city")["price"].transform("median")  # LK103',
        "print(cross_val_score(model, X, y, cv=LeaveOneOut()))",
    ],
    "final search on repeated rows": [
        *(HOUSES, SPLIT, SCORE),
        'GridSearchCV(model, {"alpha": [1]}, cv=2).fit(pd.concat([X, X]), pd.concat([y, y]))',
    ],
    "final refit": [HOUSES, SPLIT, SCORE, "model.fit(X, y)"],
}


def script(*lines):
    code = "\n".join(lines)
    return Program.script(f"{preamble(code)}\n{code}\n")


@pytest.mark.parametrize("name", PROGRAMS)
def test_running_a_program_shows_its_leaks_and_no_others(name):
    program = script(*PROGRAMS[name])
    lines = enumerate(program.files["train.py"].splitlines(), 1)
    marked = {(mark[1], number) for number, line in lines if (mark := re.search(r"# (LK\d+)", line))}
    assert {(code, site.line) for code, site in truth(program, trials=3).leaks} == marked


def test_a_leak_through_a_call_that_is_not_watched_still_shows():
    assert truth(script(CHURN, "X = X / np.linalg.norm(X)", SPLIT, SCORE), trials=1).codes == {UNEXPLAINED}


def test_a_program_that_holds_nothing_out_is_not_called_sound():
    with pytest.raises(ValueError, match="scored no model"):
        truth(script(CHURN, "model.fit(X, y)"))


@pytest.mark.parametrize("dressing", DRESSINGS)
def test_the_order_of_steps_decides_in_every_dressing(dressing):
    scaler = next(step for step in steps.MATRIX_STEPS if step.estimator == "StandardScaler()")
    sound = Recipe(steps.PRICES, (scaler,), splits.RANDOM, dressing=dressing)
    assert truth(generate(sound), trials=1).codes == set()
    assert truth(generate(replace(sound, before=1)), trials=1).codes == {"LK101"}


def test_a_rewritten_program_can_be_judged_again(tmp_path):
    leaky = script(*PROGRAMS["scaler on everything afterwards"])
    leaky.write(tmp_path)
    (tmp_path / "train.py").write_text(leaky.files["train.py"].replace(".fit(X)", ".fit(X_train)"))
    assert truth(leaky, trials=1).codes == {"LK101"}
    assert truth(leaky.reread(tmp_path), trials=1).codes == set()
