"""Messages and suggestions quote the author's code whole, or name its lines."""

import json
import re
from textwrap import dedent

import pytest

import leaklint
from tests.test_fixtures import FIXTURES, assert_as_marked, marks

PROGRAMS = FIXTURES / "suggestions"

# For each program: words of the message, words of the suggestion's prose, and its last line of code.
EXPECTED = {
    "chained_fit_model_name": ("`trend` is scored", "after line 9", "cross_val_score(trend, X, y).mean()"),
    "cross_val_predict_time_folds": ("`cross_val_predict`", "loop over `TimeSeriesSplit(5).split(X)`", None),
    "folds_named_before_test_split": ("as `X_test` on line 16", "split before `choose` runs", None),
    "held_out_named_by_metric_parameter": (
        "folds of `TimeSeriesSplit(4)` on line 17",
        "inside the loop",
        None,
    ),
    "keras_cross_val_score": ("`net` is scored", "hold some rows out of the training on line 11", None),
    "labels_replaced_by_features": (
        "folds of `KFold(5)`",
        "inside the loop over the folds from line 20",
        None,
    ),
    "names_from_another_scope": (
        "`frame.mean()`",
        "before `centre` runs (the split is now on line 12, in `judge`)",
        None,
    ),
    "nested_score_arguments": (
        "`search.best_score_`",
        "after line 12",
        "cross_val_score(search, table[columns], table[goal]).mean()",
    ),
    "rejoined_and_split_again": (
        "some of the rows held out by the folds",
        "joined and split again, so inside the loop",
        None,
    ),
    "resample_result_dropped": (
        "`copier`",
        "after the split on line 16",
        "X_train, y_train = copier.fit_resample(X_train, y_train)",
    ),
    "selection_dropped_from_arguments": (
        "`line`",
        "after line 8",
        'cross_val_score(line, shop[["area"]], shop.sales).mean()',
    ),
    "statistic_column_gone": ('`cars["fuel"].mode()`', "split first (the split is now on line 11)", None),
    "step_on_some_columns": ("all of `boats[sizes]`", "fit `reduce` on the training rows alone", None),
    "step_on_windows": ("all of `level`", "fit `squeeze` on the training rows alone", None),
    "test_cut_from_training_rows": (
        "as `X_test` on line 10",
        "the split on line 10 cuts the held-out rows out of",
        None,
    ),
    "training_value_already_scaled": (
        "`fresh.mean()`",
        "from the training rows before they are changed",
        None,
    ),
    "validation_shuffles_series": (
        "as `X_test` on line 8",
        "after line 8",
        "X_train, X_val, y_train, y_val = train_test_split(X_train, y_train, shuffle=False)",
    ),
}

TABLE = 'df = pd.read_csv("churn.csv")\nX, y = df.drop(columns="churned"), df["churned"]\n'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "print(SVC().fit(X_train, y_train).score(X_test, y_test))\n"
STOPPING = (
    "model = XGBClassifier(early_stopping_rounds=5)\n"
    "model.fit(X_train, y_train, eval_set=[(X_test, y_test)])\n"
    "print(model.score(X_test, y_test))\n"
)


@pytest.fixture(autouse=True)
def no_fixes(monkeypatch):
    """A finding that can be fixed shows its fix instead."""
    monkeypatch.setattr("leaklint.fixes.Fixer.propose", lambda *_: None)


def only_finding(text):
    (finding,) = leaklint.check_source(text)
    return finding


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("*.py")), ids=lambda path: path.stem)
def test_a_program_gets_advice_that_suits_it(path):
    (finding,) = leaklint.check(path, cache=False)
    assert_as_marked([finding], marks([path]))
    message, advice, last_line = EXPECTED[path.stem]
    prose, *code = finding.suggestion.split("\n")
    assert message in finding.message
    assert advice in prose
    assert code[-1:] == ([last_line] if last_line else [])


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rules/*.py")), ids=lambda path: path.stem)
def test_what_a_message_or_label_quotes_is_in_the_program(path):
    text = path.read_text("utf-8")
    for finding in leaklint.check(path, extend_select="LK5", cache=False):
        for words in (finding.message, *(note.message for note in finding.trace)):
            assert [code for code in re.findall("`(.*?)`", words) if code not in text] == [], words


@pytest.mark.parametrize(
    ("before", "between", "shows_code"),
    [
        ("", "", True),
        ("", "X_train = np.log(X_train)\nX_test = np.log(X_test)\n", False),
        ("", 'X_train["area"] = X_train["side"] ** 2\n', False),
        ("X_val = X.head()\n", "", False),
    ],
)
def test_a_validation_split_is_shown_only_if_it_can_be_pasted(before, between, shows_code):
    finding = only_finding(TABLE + before + SPLIT + between + STOPPING)
    assert finding.code == "LK402"
    assert ("\n" in finding.suggestion) == shows_code


def test_a_resampling_is_not_moved_past_a_change_to_its_rows():
    finding = only_finding(TABLE + "X, y = SMOTE().fit_resample(X, y)\nX = np.log(X)\n" + SPLIT + SCORE)
    assert finding.suggestion.startswith("split first (the split is now on line 5)")
    assert "\n" not in finding.suggestion


def test_long_code_is_named_and_not_cut_off():
    columns = '["monthly_charges", "total_charges", "months_as_a_customer"]'
    finding = only_finding(TABLE + f"X = X - X[{columns}].median()\n" + SPLIT + SCORE)
    assert finding.message.startswith("the `median` call is computed over")


def test_a_study_is_not_cross_validated():
    program = """
        def objective(trial):
            return cross_val_score(SVC(C=trial.suggest_float("C", 1, 9)), X, y).mean()
        study = optuna.create_study()
        study.optimize(objective)
        print(study.best_value)
    """
    finding = only_finding("import optuna\n" + TABLE + dedent(program))
    assert (
        finding.suggestion
        == "hold some rows out of the search on line 8, and report the winner's score on those"
    )


def test_a_search_at_the_end_of_a_pipeline_is_turned_inside_out():
    program = """
        search = GridSearchCV(SVC(), {"C": [1, 2]})
        steps = make_pipeline(SelectKBest(), search).fit(X, y)
        print(search.cv_results_["mean_test_score"].mean())
    """
    (finding,) = leaklint.check_source(TABLE + dedent(program), select="LK102")
    assert finding.message.startswith("an early step of `steps` chooses")
    assert finding.suggestion.startswith("put the pipeline inside the search")


def test_a_function_is_named_as_it_was_defined():
    program = """
        def centre(table):
            return table - table.mean()
        for step in [centre]:
            X = step(X)
    """
    assert "before `centre` runs" in only_finding(TABLE + dedent(program) + SPLIT + SCORE).suggestion


def test_a_place_names_its_cell_and_file(tmp_path):
    (tmp_path / "prepare.py").write_text("def centre(table):\n    return table - table.mean()\n")
    texts = ["from prepare import centre\n" + TABLE, "X = centre(X)\n" + SPLIT + SCORE]
    cells = [{"cell_type": "code", "source": text} for text in texts]
    (tmp_path / "study.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}))
    (finding,) = leaklint.check(tmp_path, cache=False)
    assert finding.message.endswith("held out as `X_test` on line 2 of cell 2 of study.ipynb")


def test_a_choice_among_splits_is_not_sent_to_a_validation_part():
    program = """
        scores = []
        for seed in range(100):
            X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
            scores.append(SVC().fit(X_train, y_train).score(X_test, y_test))
        print(max(scores))
    """
    suggestion = only_finding(TABLE + dedent(program)).suggestion
    assert "if its seed varies, report the mean score" in suggestion
    assert "\n" not in suggestion


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ("ffill().bfill()", "remove the backward fill"),
        ("shift(-1)", "use a positive period"),
        ("rolling(5, center=True).mean()", "remove `center`"),
    ],
)
def test_a_look_ahead_gets_the_remedy_for_its_kind(step, advice):
    program = f"""
        prices = pd.read_csv("prices.csv", parse_dates=["date"], index_col="date")
        prices["next"] = prices["close"].{step}
        print(cross_val_score(Ridge(), prices[["next"]], prices["volume"], cv=TimeSeriesSplit()))
    """
    assert only_finding(dedent(program)).suggestion.startswith(advice)


@pytest.mark.parametrize(
    ("cv", "is_nested"),
    [("5", True), ("KFold(5)", True), ("[(early, late)]", False), ("PredefinedSplit(folds)", False)],
)
def test_a_search_over_fixed_positions_is_not_nested(cv, is_nested):
    search = f'search = GridSearchCV(SVC(), {{"C": [1, 2]}}, cv={cv})\n'
    finding = only_finding(TABLE + search + "search.fit(X, y)\nprint(search.best_score_)\n")
    assert ("cross_val_score(search, X, y)" in finding.suggestion) == is_nested


def test_a_search_that_keeps_no_model_is_not_nested():
    search = 'search = GridSearchCV(SVC(), {"C": [1, 2]}, refit=False)\n'
    finding = only_finding(TABLE + search + "search.fit(X, y)\nprint(search.best_score_)\n")
    assert finding.suggestion.startswith("hold some rows out of the search")


def test_the_outer_test_rows_are_named_before_a_validation_split():
    program = """
        from keras.models import Sequential
        X = X - X.mean()
        X_train, X_test, y_train, y_test = train_test_split(X, y)
        net = Sequential()
        net.fit(X_train, y_train, validation_split=0.1)
        print(net.evaluate(X_test, y_test))
    """
    assert "held out as `X_test`" in only_finding(TABLE + dedent(program)).message
