import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import fields

import leaklint
from leaklint.interpreter.builtins import BUILTINS
from leaklint.libraries.catalogue import Catalogue, training_words
from leaklint.libraries.tables import parse_entry, tables
from leaklint.vocabulary import CLASSES, Entry, Kind, Learns, Scheme, Task

CLIPPER = {"names": ["acme.features.Clipper"], "kind": "transformer", "learns": "rows"}


def own(*raw):
    return tuple(map(parse_entry, raw))


def test_no_name_is_listed_twice():
    counts = Counter(name for entry in tables().models for name in entry.names)
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        ("sklearn.svm.SVC", "sklearn.svm.SVC"),
        ("sklearn.grid_search.GridSearchCV", "sklearn.model_selection.GridSearchCV"),
        ("sklearn.cross_validation.train_test_split", "sklearn.model_selection.train_test_split"),
        ("sklearn.model_selection._split.KFold", "sklearn.model_selection.KFold"),
        ("sklearn.cross_validation.KFold", "sklearn.cross_validation.KFold"),
        ("scipy.special.boxcox", "scipy.special.boxcox"),
        ("scipy.stats.mstats.zscore", "scipy.stats.zscore"),
        ("tensorflow.keras.Sequential", "keras.models.Sequential"),
        ("tensorflow.python.keras.callbacks.EarlyStopping", "keras.callbacks.EarlyStopping"),
        ("tf_keras.layers.Normalization", "keras.layers.Normalization"),
        ("feature_engine.encoding.OrdinalEncoder", "feature_engine.encoding.OrdinalEncoder"),
    ],
)
def test_a_name_is_found_under_any_path_in_its_package(written, listed):
    assert listed in Catalogue().find(written).names


@pytest.mark.parametrize("name", ["acme.StandardScaler", "sklearn.svm.Nothing", "StandardScaler", ""])
def test_other_names_are_unknown(name):
    assert Catalogue().find(name) is None


def test_a_wildcard_covers_what_is_left_of_its_package():
    catalogue = Catalogue(
        own(CLIPPER, {"names": ["acme.*"], "kind": "inert"}, {"names": ["acme.io.*"], "kind": "reader"})
    )
    assert catalogue.find("acme.features.Clipper").kind is Kind.TRANSFORMER
    assert catalogue.find("acme.io.csv.read").kind is Kind.READER
    assert catalogue.find("acme.iota.draw").kind is Kind.INERT
    assert catalogue.find("acme_tools.draw") is None


def test_a_teams_entry_overrides_a_built_in_one():
    catalogue = Catalogue(own({**CLIPPER, "names": ["sklearn.decomposition.PCA"], "learns": "nothing"}))
    assert catalogue.find("sklearn.decomposition.PCA").learns is Learns.NOTHING
    assert Catalogue().find("sklearn.decomposition.PCA").learns is Learns.ROWS


def test_only_a_teams_entries_are_declared():
    catalogue = Catalogue(own(CLIPPER))
    assert catalogue.declared("acme.Clipper").learns is Learns.ROWS
    assert catalogue.declared("sklearn.svm.SVC") is None


@pytest.mark.parametrize(
    ("bare", "dotted"),
    [
        ("KFold", "sklearn.model_selection.KFold"),
        ("OneHotEncoder", "sklearn.preprocessing.OneHotEncoder"),
        ("Pipeline", "sklearn.pipeline.Pipeline"),
        ("SMOTE", "imblearn.over_sampling.SMOTE"),
        ("Tokenizer", "keras.preprocessing.text.Tokenizer"),
        ("Clipper", "acme.features.Clipper"),
        ("download", None),
        ("date", None),
        ("sqrt", "numpy.sqrt"),
        ("never_heard_of", None),
    ],
)
def test_a_bare_name_means_the_best_known_library(bare, dotted):
    assert Catalogue(own(CLIPPER)).spelled(bare) == dotted


def test_a_bare_name_means_what_a_star_import_brings():
    assert Catalogue().spelled("sqrt", ["pyspark.sql.functions"]) == "pyspark.sql.functions.sqrt"
    assert Catalogue().spelled("my_helper", ["darts.models"]) is None


def test_training_words_name_what_splits_trains_or_scores():
    words = training_words()
    assert {"fit", "KFold", "train_test_split", "accuracy_score", "SMOTE", "GridSearchCV"} <= words
    assert words.isdisjoint({"Model", "download", "read_csv", "zscore", "print"})


def test_training_words_include_a_teams_own():
    extra = own(CLIPPER, {"names": ["acme.cut", "acme.halves.*"], "kind": "holdout"})
    assert training_words(extra) - training_words() == {"cut", "halves"}


def test_module_prefixes_the_names():
    raw = {
        "module": "acme.cv",
        "names": ["A", "B"],
        "kind": "splitter",
        "parameters": ["k"],
        "shuffles": True,
    }
    assert parse_entry(raw) == Entry(
        ("acme.cv.A", "acme.cv.B"), Kind.SPLITTER, ("k",), shuffles=True, holds_arguments=True
    )


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({**CLIPPER, "lerns": "rows"}, "unknown key `lerns`; did you mean `learns`?"),
        ({**CLIPPER, "kind": "transformr"}, "did you mean `transformer`?"),
        ({**CLIPPER, "learns": ["rows"]}, "did you mean `rows`?"),
        ({**CLIPPER, "names": "acme.Clipper"}, "`names` must be a list of strings"),
        ({**CLIPPER, "names": [1]}, "`names` must be a list of strings"),
        ({**CLIPPER, "keeps_columns": "yes"}, "`keeps_columns` must be true or false"),
        ({**CLIPPER, "stateless_when": ["k"]}, "`stateless_when` must be a table"),
        ({**CLIPPER, "names": []}, "`names` is missing"),
        ({**CLIPPER, "names": ["Clipper"]}, "`Clipper` is not a dotted name"),
        ({**CLIPPER, "names": ["acme/features.py"]}, "is not a dotted name"),
        ({**CLIPPER, "handler": "anything"}, "unknown handler `anything`"),
        ({"names": ["acme.f"]}, "`kind` is missing"),
        ({"names": ["acme.f"], "kind": "handler"}, "`handler` is missing"),
        ({"names": ["acme.Clipper"], "kind": "transformer"}, "a transformer needs `learns`"),
    ],
)
def test_a_wrong_entry_says_what_to_change(raw, message):
    with pytest.raises(ValueError) as error:
        parse_entry(raw)
    assert message in str(error.value)


MANUAL = (Path(__file__).parents[2] / "docs" / "libraries.md").read_text(encoding="utf-8")


def test_the_manuals_example_is_valid():
    example = MANUAL.split("```toml")[1].split("```")[0]
    catalogue = Catalogue(own(*tomllib.loads(example)["tool"]["leaklint"]["model"]))
    assert catalogue.declared("acme.features._clip.Clipper").learns is Learns.ROWS


def test_the_manual_explains_the_whole_vocabulary():
    words = [*Kind, *Learns, *Scheme, *Task, *(key.name for key in fields(Entry))]
    assert [word for word in words if f"`{word}`" not in MANUAL] == []


@pytest.mark.parametrize(
    "entry", [e for e in tables().models if e.kind not in CLASSES], ids=lambda e: e.names[0]
)
def test_a_function_survives_any_one_argument(entry):
    name = entry.names[0].replace("*", "anything")
    assert_survives(f"import {name.partition('.')[0]}", name, entry)


@pytest.mark.parametrize("name", BUILTINS)
def test_a_builtin_survives_any_one_argument(name):
    assert_survives(f"import {name.partition('.')[0]}", name, BUILTINS[name].entry)


RECEIVERS = {"frame": "df", "list": "[df]", "dict": "{'a': df}", "unknown": "thing"}
METHODS = [
    (of, name, entries[0]) for of, listing in tables().methods.items() for name, entries in listing.items()
]


@pytest.mark.parametrize(
    ("of", "name", "entry"), [each for each in METHODS if each[1].isidentifier() and each[1][0] != "_"]
)
def test_a_method_survives_any_one_argument(of, name, entry):
    makers = (e.names[0] for e in tables().models if of in (e.kind, *e.interfaces) and e.kind in CLASSES)
    maker = re.sub(r"\[.*|\*", "Any", next(makers, "sklearn.svm.SVC"))
    assert_survives(f"import {maker.partition('.')[0]}", f"{RECEIVERS.get(of, f'{maker}()')}.{name}", entry)


def assert_survives(imports, callee, entry):
    arguments = ["", "*[]", "df", "[]", "1e999", *(f"{parameter}=df" for parameter in entry.parameters)]
    calls = "".join(f"{callee}({argument})\n" for argument in arguments)
    program = f'{imports}\ndf = pd.read_csv("a.csv")\n{calls}'
    leak = "print(cross_val_score(SVC(), scale(X), y))"
    assert "LK104" in [finding.code for finding in leaklint.check_source(program + leak)]
