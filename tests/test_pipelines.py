"""Leaks that only the whole project shows: settings, files between stages, and orchestrators."""

from textwrap import dedent, indent

import pytest

import leaklint
from tests.oracle.program import Program

IMPORTS = """\
import joblib
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
STUDY = """
df = pd.read_csv("houses.csv")
X_train, X_test, y_train, y_test = train_test_split(df[{features}], df[{target}])
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""
ENCODE = 'df["city"] = df.groupby("city")["price"].transform("mean")'
PREPARE = """
df = pd.read_csv("houses.csv")
{step}
train, test = train_test_split(df)
train.to_csv({train})
test.to_csv({test})
"""
TRAIN = """
train, test = pd.read_csv({train}), pd.read_csv({test})
model = Ridge().fit(train.drop(columns="price"), train["price"])
print(model.score(test.drop(columns="price"), test["price"]))
"""
PARTS = {"train": '"data/train.csv"', "test": '"data/test.csv"'}


def notebook(*cells):
    return Program.notebook([IMPORTS, *cells]).files["train.ipynb"]


def write(here, files):
    for name, text in files.items():
        here.write(name, IMPORTS + dedent(text) if name.endswith(".py") else text)


def found(here, files):
    write(here, files)
    return here.found("--no-cache")


def verdicts(here):
    return {str(each.verdict) for each in leaklint.audit(here.root, cache=False).evaluations}


def reasons(here):
    return {gap.reason for each in leaklint.audit(here.root, cache=False).evaluations for gap in each.gaps}


def study(features='["age", "price"]', target="target"):
    return STUDY.format(features=features, target=target)


def in_function(header, *after):
    return "\n".join([header, indent(study(), "    "), *after])


# Options and settings

OPTIONS = {
    "argparse": "import argparse\np = argparse.ArgumentParser()\n"
    "p.add_argument('-t', '--target', default='$')\n" + study(target="p.parse_args().target"),
    "click": in_function(
        "import click\n@click.command()\n@click.option('--target', default='$')\ndef main(target):", "main()"
    ),
    "click group": in_function(
        "import click\n@click.group()\ndef cli(): pass\n"
        "@cli.command()\n@click.option('-t', 'target', default='$')\n"
        "@click.pass_context\ndef fit(ctx, target):",
        "cli()",
    ),
    "typer": in_function(
        "import typer\napp = typer.Typer()\n@app.command()\ndef main(target=typer.Option('$')):", "app()"
    ),
    "fire": in_function("import fire\ndef main(target='$'):", "fire.Fire(main)"),
    "tyro": "import dataclasses, tyro\n@dataclasses.dataclass\nclass Options:\n    target: str = '$'\n"
    + study(target="tyro.cli(Options).target"),
    "pydantic": "from pydantic_settings import BaseSettings\n"
    "class Settings(BaseSettings):\n    target: str = '$'\n" + study(target="Settings().target"),
    "environment": "import os\n" + study(target="os.environ.get('TARGET', '$')"),
}


@pytest.mark.parametrize("script", OPTIONS.values(), ids=OPTIONS)
def test_a_default_names_the_target(here, script):
    assert found(here, {"train.py": script.replace("$", "price")}) == ["train.py LK204"]
    assert found(here, {"train.py": script.replace("$", "rent")}) == []
    assert verdicts(here) == {"verified"}


@pytest.mark.parametrize(
    "test", ["options.scale", "options.mode == 'all'", "options.mode in ('all', 'both')"]
)
def test_a_default_prunes_no_branch(here, test):
    script = f"""
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--scale", action="store_true")
        parser.add_argument("--mode", default="parts")
        options = parser.parse_args()
        df = pd.read_csv("houses.csv")
        X = df.drop(columns="price")
        if {test}:
            X = StandardScaler().fit_transform(X)
        X_train, X_test, y_train, y_test = train_test_split(X, df["price"])
        print(Ridge().fit(X_train, y_train).score(X_test, y_test))
    """
    write(here, {"train.py": script})
    (finding,) = here.findings()
    is_traced = "this setting decides whether that code runs" in [
        note["message"] for note in finding["trace"]
    ]
    assert (finding["code"], is_traced) == ("LK101", True)


def test_two_empty_defaults_are_not_one_file(here):
    options = "import os\ntrain_file, test_file = os.getenv('TRAIN', ''), os.getenv('TEST', '')"
    assert found(here, {"train.py": options + TRAIN.format(train="train_file", test="test_file")}) == []


FORMATS = {
    "params.yaml": (
        "data:\n  target: price\n  features:\n    - age\n    - $\n",
        5,
        "yaml.safe_load(open(path))",
    ),
    "params.json": ('{"data": {"target": "price",\n"features": ["age",\n"$"]}}', 3, "json.load(open(path))"),
    "params.toml": (
        '[data]\ntarget = "price"\nfeatures = ["age", "$"]\n',
        3,
        "tomllib.loads(pathlib.Path(path).read_text())",
    ),
    "merged.yml": (
        "base: &base\n  target: price\ndata:\n  <<: *base\n  features: [age, $]\n",
        5,
        "omegaconf.OmegaConf.load(path)",
    ),
}


def reading(name, load="yaml.safe_load(open(path))"):
    start = f"import json, omegaconf, pathlib, tomllib, yaml\npath = '{name}'\ndata = {load}['data']"
    return start + study('data["features"]', 'data["target"]')


@pytest.mark.parametrize("name", FORMATS)
def test_a_finding_shows_the_line_of_its_setting(here, name):
    text, line, load = FORMATS[name]
    write(here, {name: text.replace("$", "price"), "src/train.py": reading(name, load)})
    (finding,) = here.findings()
    assert (name, line) in [(note["path"], note["line"]) for note in finding["trace"]]
    assert f"{name}:{line}" in here.run().stdout
    assert found(here, {name: text.replace("$", "size")}) == []
    assert verdicts(here) == {"verified"}


def test_ini(here):
    script = "import configparser\nini = configparser.ConfigParser()\nini.read('run.ini')\n" + study(
        "ini['data']['Features'].split(',')", "ini.get('data', 'target')"
    )
    files = {"run.ini": "[data]\ntarget = price\nfeatures = age,price\n", "train.py": script}
    assert found(here, files) == ["train.py LK204"]


def test_pydantic_validates_a_file(here):
    model = "import pydantic\nclass Run(pydantic.BaseModel):\n    data: dict\n"
    script = model + reading("params.yaml", "vars(Run.model_validate(yaml.safe_load(open(path))))")
    files = {"params.yaml": "data: {target: price, features: [age, price]}", "train.py": script}
    assert found(here, files) == ["train.py LK204"]


LAUGHS = "a0: &a0 {x: 1, y: 2}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(12)
)
BROKEN = {
    "syntax": "data: [",
    "aliases": LAUGHS,
    "circle": "data: &own [*own]",
    "deep": "[" * 5000,
    "large": "# padding\n" * 30_000,
    "binary": "\0\1",
    "bad tag": "data: !!bool maybe",
}


@pytest.mark.parametrize("text", BROKEN.values(), ids=BROKEN)
def test_broken_settings_are_a_gap(here, text):
    assert found(here, {"params.yaml": text, "train.py": reading("params.yaml")}) == []
    assert "unreadable-settings" in reasons(here)


def test_a_tag_runs_nothing(here):
    text = "data: {target: price, features: [price, age]}\nrun: !!python/object/apply:os.mkdir [made]"
    assert found(here, {"params.yaml": text, "train.py": reading("params.yaml")}) == ["train.py LK204"]
    assert not (here.root / "made").exists()


@pytest.mark.parametrize("default", [", default='configs/a.yaml'", ""])
def test_each_settings_file_is_a_run(here, default):
    options = f"import argparse\np = argparse.ArgumentParser()\np.add_argument('--config'{default})\n"
    files = {
        "train.py": options + reading("", "yaml.safe_load(open(p.parse_args().config))"),
        "configs/a.yaml": "data: {target: price, features: [age, size]}",
    }
    assert found(here, files) == []
    assert found(here, {"configs/b.yaml": "data: {target: price, features: [age, price]}"}) == [
        "train.py LK204"
    ]


HYDRA = {
    "src/train.py": in_function(
        "import hydra\n@hydra.main(config_path='../conf', config_name='main')\n"
        "def main(cfg):\n    target, features = cfg.target, cfg.data.features",
        "main()",
    ).replace('["age", "price"]', "features"),
    "conf/main.yaml": "defaults:\n  - data: plain\n  - _self_\ntarget: price\nextra: size\n",
    "conf/data/plain.yaml": "features: [age, '${extra}']\n",
}


@pytest.mark.parametrize(
    "change",
    [
        {"conf/data/plain.yaml": "features: [age, '${target}']"},
        {"conf/data/rich.yaml": "features: [age, price]"},
        {"conf/data/rich.yaml": "# @package _global_\ndata: {features: [age, price]}"},
        {"dvc.yaml": "stages: {train: {cmd: python src/train.py extra=price}}"},
    ],
    ids=["interpolation", "other option", "package", "override"],
)
def test_hydra(here, change):
    assert found(here, HYDRA) == []
    assert verdicts(here) == {"verified"}
    assert found(here, change) == ["src/train.py LK204"]


def test_references_in_a_circle_end(here):
    assert found(here, HYDRA | {"conf/main.yaml": "target: ${data}\ndata: {features: '${target}'}"}) == []


# Saved files


def stages(writer="prepare.py", reader="train.py", step=ENCODE, start="", **paths):
    return {
        writer: start + PREPARE.format(step=step, **(paths or PARTS)),
        reader: TRAIN.format(**PARTS),
    }


@pytest.mark.parametrize(
    ("start", "path"),
    [
        ("", '"./data/{}.csv"'),
        ("", '"../../data/{}.csv"'),
        ("from pathlib import Path", 'Path(__file__).resolve().parents[2] / "data" / "{}.csv"'),
        ("from pathlib import Path", 'Path("data").joinpath("{}.txt").with_suffix(".csv")'),
        ("from os.path import dirname, join", 'join(dirname(__file__), "..", "..", "data", "{}.csv")'),
        ("from pyprojroot import here", 'here("data") / "{}.csv"'),
        ("from paths import DATA", 'f"{{DATA}}/{}.csv"'),
        ("import yaml\nparams = yaml.safe_load(open('params.yaml'))", 'params["{}"]'),
    ],
)
def test_paths_that_name_one_file(here, start, path):
    paths = {part: path.format(part) for part in PARTS}
    files = stages("src/data/prepare.py", "src/models/train.py", start=start, **paths)
    files |= {"paths.py": "DATA = 'data'", "params.yaml": "train: data/train.csv\ntest: data/test.csv"}
    assert found(here, files) == ["src/data/prepare.py LK103"]


def test_a_trace_across_stages_is_one_story(here):
    write(here, stages())
    (finding,) = here.findings()
    assert [note["message"] for note in finding["trace"]][1:] == [
        "`test` is held out here",
        "saved as `test.csv`",
        "`test.csv` is read back here",
        "scored on those rows here",
    ]


def test_projects_side_by_side_are_not_linked(here):
    here.git("init")
    assert found(here, stages("churn/prepare.py", "fraud/train.py")) == ["churn/prepare.py LK104"]


def test_a_file_of_the_same_name_elsewhere_is_not_linked(here):
    assert found(here, stages(train='"old/train.csv"', test='"old/test.csv"')) == ["prepare.py LK104"]


def test_a_later_stage_overrules_the_names_of_the_parts(here):
    files = stages(step="", train=PARTS["test"], test=PARTS["train"])
    encode = 'rate = train.groupby("city")["price"].mean()\ntrain["rate"] = train["city"].map(rate)\nmodel = '
    files["train.py"] = files["train.py"].replace("model = ", encode)
    assert found(here, files) == []


def test_a_test_score_in_a_later_stage_settles_a_guess(here):
    prepare = """
        df = pd.read_csv("houses.csv")
        first, second = train_test_split(df)
        mean = first["age"].mean()
        first, second = first.fillna({"age": mean}), second.fillna({"age": mean})
        print(cross_val_score(Ridge(), first.drop(columns="price"), first["price"]))
        first.to_csv("data/train.csv")
        second.to_csv("data/test.csv")
    """
    assert found(here, {"prepare.py": prepare}) == ["prepare.py LK104"]
    assert found(here, {"train.py": TRAIN.format(**PARTS)}) == []
    assert verdicts(here) == {"verified"}


def test_two_writers_are_a_gap_until_dvc_names_one(here):
    assert found(here, stages() | stages("other.py", step="")) == ["prepare.py LK104"]
    assert "ambiguous-file" in reasons(here)
    declared = "stages: {prepare: {cmd: python prepare.py, outs: [data]}}"
    assert found(here, {"dvc.yaml": declared}) == ["prepare.py LK103"]


def test_stages_in_a_circle_end(here):
    files = stages(step=f'df = pd.read_csv("again.csv")\n{ENCODE}')
    files["train.py"] += 'train.to_csv("again.csv")'
    assert "prepare.py LK103" in found(here, files)
    assert "ambiguous-file" in reasons(here)


@pytest.mark.parametrize(("seed", "expected"), [(1, []), (2, ["fit.py LK202"])])
def test_two_scripts_that_split_for_themselves(here, seed, expected):
    split = """
        df = pd.read_csv("houses.csv")
        X_train, X_test, y_train, y_test = train_test_split(df[["age"]], df["price"], random_state={})
        {}
    """
    files = {
        "fit.py": split.format(1, 'joblib.dump(Ridge().fit(X_train, y_train), "model.joblib")'),
        "evaluate.py": split.format(seed, 'print(joblib.load("model.joblib").score(X_test, y_test))'),
    }
    assert found(here, files) == expected
    assert verdicts(here) == {"leaking" if expected else "verified"}


@pytest.mark.parametrize(
    ("saving", "loading"),
    [
        ('df.to_sql("houses_2", db)', 'df = pd.read_sql("SELECT * FROM houses_2", db)'),
        (
            'df.to_hdf("all.h5", key="a")\nother.to_hdf("all.h5", key="b")',
            'df = pd.read_hdf("all.h5", key="a")',
        ),
        ('joblib.dump({"rows": df}, "all.pkl")', 'df = joblib.load("all.pkl")["rows"]'),
        ('import torch\ntorch.save(df, "all.pt")', 'import torch\ndf = torch.load("all.pt")'),
        ('import numpy\nnumpy.savez("all.npz", rows=df)', 'import numpy\ndf = numpy.load("all.npz")["rows"]'),
        ('import numpy\nnumpy.save("all", df)', 'import numpy\ndf = numpy.load("all.npy")'),
        ("%store df", "%store -r df"),
        ("", "%run prepare.ipynb"),
    ],
)
def test_ways_from_one_notebook_to_the_next(here, saving, loading):
    files = {
        "prepare.ipynb": notebook('df = pd.read_csv("houses.csv")', ENCODE, saving),
        "train.ipynb": notebook(loading, study('["city"]', '"price"').partition('.csv")')[2]),
    }
    assert found(here, files) == ["prepare.ipynb LK103"]
    assert here.found("prepare.ipynb") == ["prepare.ipynb LK103"]


@pytest.mark.parametrize(
    ("library", "made", "saving", "loading"),
    [
        ("keras", "Sequential([])", "save", 'model = keras.models.load_model("model.bin")'),
        (
            "xgboost",
            "XGBRegressor()",
            "save_model",
            'model = xgboost.XGBRegressor()\nmodel.load_model("model.bin")',
        ),
    ],
)
def test_a_model_that_saves_itself(here, library, made, saving, loading):
    start = f'import {library}\ndf = pd.read_csv("houses.csv")\n'
    files = {
        "fit.py": f"{start}model = {library}.{made}\n"
        f'model.fit(df[["age"]], df.price)\nmodel.{saving}("model.bin")',
        "evaluate.py": f"{start}{loading}\ntrain, test = train_test_split(df)\n"
        'print(r2_score(test.price, model.predict(test[["age"]])))',
    }
    assert found(here, files) == ["fit.py LK202"]


BY_ARGUMENT = {
    "prepare.py": "import sys" + PREPARE.format(step=ENCODE, train="sys.argv[1]", test="sys.argv[2]"),
    "train.py": "import sys\n_, a, b = sys.argv" + TRAIN.format(train="a", test="b"),
}


def test_dvc_gives_the_arguments(here):
    declared = """
        stages:
          prepare: {cmd: "python prepare.py ${out}/a.csv ${out}/b.csv", outs: ["${out}"]}
          train: {cmd: python -m train parts/a.csv parts/b.csv}
    """
    files = BY_ARGUMENT | {"dvc.yaml": dedent(declared), "params.yaml": "out: parts"}
    assert found(here, files) == ["prepare.py LK103"]


def test_one_script_is_several_stages(here):
    prepare, train = PREPARE.format(step=ENCODE, **PARTS), TRAIN.format(**PARTS)
    script = f"import fire\ndef prepare():{indent(prepare, ' ')}def fit():{indent(train, ' ')}"
    files = {
        "cli.py": script + 'fire.Fire({"prepare": prepare, "fit": fit})',
        "dvc.yaml": "stages: {a: {cmd: python cli.py prepare, outs: [data]}, b: {cmd: python cli.py fit}}",
    }
    assert found(here, files) == ["cli.py LK103"]


def test_a_declared_writer_that_cannot_be_followed_is_a_gap(here):
    files = stages(step="", train="input()", test="input()")
    write(here, files | {"dvc.yaml": "stages: {prepare: {cmd: python prepare.py, outs: [data]}}"})
    assert "ambiguous-file" in reasons(here)


def test_a_script_runs_the_stages_in_a_loop(here):
    runner = """
        import subprocess, sys
        for stage in ["prepare.py", "train.py"]:
            subprocess.run([sys.executable, stage, "a.csv", "b.csv"], check=True)
    """
    assert found(here, BY_ARGUMENT | {"run.py": runner}) == ["prepare.py LK103"]


# Orchestrators

STEPS = """
{decorator}
def houses():
    df = pd.read_csv("houses.csv")
    {step}
    return df

{decorator}
def parts(houses):
    return train_test_split(houses)

{decorator}
def score(parts):
    train, test = parts
    model = Ridge().fit(train.drop(columns="price"), train["price"])
    print(model.score(test.drop(columns="price"), test["price"]))
"""
METAFLOW = """
from metaflow import FlowSpec, step
class Prices(FlowSpec):
    @step
    def end(self):
        pass
    @step
    def start(self):
        df = pd.read_csv("houses.csv")
        {step}
        self.train, self.test = train_test_split(df)
        self.next(self.fit, self.rest)
    @step
    def fit(self):
        self.model = Ridge().fit(self.train.drop(columns="price"), self.train["price"])
        self.next(self.join)
    @step
    def rest(self):
        self.next(self.join)
    @step
    def join(self, inputs):
        self.merge_artifacts(inputs)
        print(inputs.fit.model.score(self.test.drop(columns="price"), self.test["price"]))
        self.next(self.end)
Prices()
"""


def wired(imports, decorator, wiring=""):
    return f"from {imports}\n{STEPS.replace('{decorator}', decorator)}\n{wiring}"


FRAMEWORKS = {
    "prefect": wired(
        "prefect import flow, task",
        "@task(retries=2)",
        "@flow\ndef main():\n    score.submit(parts.submit(houses.submit()), wait_for=[])\nmain.serve()",
    ),
    "airflow": wired(
        "airflow.decorators import dag, task",
        "@task()",
        "@dag(schedule=None)\ndef main():\n    score.override(task_id='s')(parts(houses()))\nmain()",
    ),
    "zenml": wired(
        "zenml import pipeline, step",
        "@step",
        "@pipeline\ndef main():\n    score(parts.with_options()(houses()))\nmain.with_options()()",
    ),
    "older zenml": wired(
        "zenml import pipeline, step",
        "@step",
        "@pipeline\ndef main(a, b, c):\n    c(b(a()))\nmain(houses(), parts(), c=score()).run()",
    ),
    "dagster assets": wired("dagster import asset", "@asset"),
    "dagster ops": wired("dagster import job, op", "@op", "@job\ndef main():\n    score(parts(houses()))"),
    "metaflow": METAFLOW,
}


@pytest.mark.parametrize("script", FRAMEWORKS.values(), ids=FRAMEWORKS)
def test_a_framework_wires_its_steps(here, script):
    assert found(here, {"flow.py": script.replace("{step}", ENCODE)}) == ["flow.py LK103"]
    assert found(here, {"flow.py": script.replace("{step}", "")}) == []
    assert verdicts(here) == {"verified"}


def kedro(nodes):
    return f"""
        from kedro.pipeline import node, pipeline
        from shop.nodes import *
        def create_pipeline(**_):
            return {nodes}
    """


def test_kedro_joins_its_pipelines_by_catalog_and_parameters(here):
    files = {
        "src/shop/nodes.py": "def clean(df, options):\n    return df[options['columns']]\n"
        "def fit(df):\n" + indent(study('["age", "rate"]', '"price"').partition('.csv")')[2], "    ") + "\n"
        "def rate(df, by):\n    return df.assign(rate=df.groupby('city')[by].transform('mean'))",
        "src/shop/prepare/pipeline.py": kedro(
            "pipeline([node(rate, ['clean', 'params:by'], 'rated')], namespace='a', inputs='clean',"
            " outputs={'rated': 'table'}) + pipeline([node(clean, ['houses', 'params:cleaning'], 'clean')])"
        ),
        "src/shop/model/pipeline.py": kedro("pipeline([node(fit, {'df': 'table@pandas'}, None)])"),
        "conf/base/catalog.yml": "houses: {type: pandas.CSVDataset, filepath: data/houses.csv}",
        "conf/base/parameters_prepare.yml": "a: {by: price}\ncleaning: {columns: [age, city, price]}",
    }
    assert found(here, files) == ["src/shop/nodes.py LK103"]


@pytest.mark.parametrize(("layer", "verdict"), [("01_raw", "verified"), ("05_model_input", "unverified")])
def test_a_derived_kedro_data_set_that_no_node_makes_is_a_gap(here, layer, verdict):
    files = {
        "src/shop/nodes.py": "def fit(df):\n" + indent(study(target='"rent"').partition('.csv")')[2], "    "),
        "src/shop/model/pipeline.py": kedro("pipeline([node(fit, 'table', None)])"),
        "conf/base/catalog.yml": f"table: {{type: pandas.CSVDataset, filepath: data/{layer}/table.csv}}",
    }
    assert found(here, files) == []
    assert verdicts(here) == {verdict}


def handed_over(saved_in, read_from):
    start = "from pathlib import Path\nfrom site_settings import home\n"
    saved, read = ({part: f'{at} / "{part}.csv"' for part in PARTS} for at in (saved_in, read_from))
    return {
        "prepare.py": start + PREPARE.format(step=ENCODE, **saved),
        "train.py": start + TRAIN.format(**read),
    }


def test_the_working_folder_may_be_asked_of_a_path(here):
    assert found(here, handed_over("Path().cwd()", "Path(__file__).parent")) == ["prepare.py LK103"]


@pytest.mark.parametrize("folders", [("home()", "Path()"), ("Path()", "home()"), ("home()", "home()")])
def test_a_shared_file_name_in_an_unknown_folder_is_a_gap(here, folders):
    write(here, handed_over(*folders))
    assert "verified" not in verdicts(here)
    assert "ambiguous-file" in reasons(here)


def test_an_unknown_folder_is_no_gap_if_nothing_saves_that_name(here):
    write(here, {"train.py": handed_over("home()", "home()")["train.py"]})
    assert verdicts(here) == {"verified"}


@pytest.mark.parametrize(("last", "expected"), [("train", []), ("test", ["fit.py LK202"])])
def test_a_later_score_on_the_other_part_shows_that_the_names_are_swapped(here, last, expected):
    rows = 'rows = pd.read_csv("data/{}.csv")\nX, y = rows[["age"]], rows["price"]\n'.format
    files = {
        "prepare.py": PREPARE.format(step="", **PARTS),
        "fit.py": rows("test") + 'joblib.dump(Ridge().fit(X, y), "fitted.pkl")',
        "check.py": rows("test")
        + 'model = joblib.load("fitted.pkl")\nprint(model.score(X, y))\njoblib.dump(model, "checked.pkl")',
        "score.py": rows(last) + 'print(joblib.load("checked.pkl").score(X, y))',
    }
    assert found(here, files) == expected


# The gate

HOOK = ("--pre-commit", "--force-exclude")


def committed(here, files):
    here.git("init")
    write(here, files)
    here.commit()
    assert here.found() == []


@pytest.mark.parametrize(
    ("files", "name", "text"),
    [
        ({"train.py": reading("params.yaml")}, "params.yaml", FORMATS["params.yaml"][0]),
        (HYDRA, "conf/data/plain.yaml", "features: [age, $]"),
    ],
    ids=["plain", "hydra"],
)
def test_committing_the_target_into_a_feature_list_fails_the_hook(here, files, name, text):
    committed(here, files | {name: text.replace("$", "size")})
    here.write(name, text.replace("$", "price"))
    here.git("add", "--all")
    assert here.run(*HOOK).exit_code == 1
    assert here.found(*HOOK) == here.found("--since", "HEAD") == here.found() != []


def test_an_unrelated_settings_file_interprets_nothing(here, monkeypatch):
    committed(here, {"train.py": reading("params.yaml"), "params.yaml": "data: {}", "compose.yaml": "a: 1"})
    here.write("compose.yaml", "a: 2")
    here.git("add", "--all")
    monkeypatch.setattr("leaklint.analysis.analyse", None)
    assert here.run("--no-cache", *HOOK).exit_code == 0


def test_the_hook_follows_a_change_downstream(here):
    committed(here, stages(step=""))
    write(here, stages())
    assert here.found(*HOOK, "prepare.py") == here.found("--since", "HEAD") == ["prepare.py LK103"]


def test_the_cache_notices_a_new_writer(here):
    files = stages()
    write(here, {"train.py": files["train.py"], "prepare.py": ""})
    assert here.found() == []
    write(here, files)
    assert here.found() == ["prepare.py LK103"]


def test_the_graph_of_a_folder_shows_its_stages(here):
    write(here, stages())
    here.run("--graph", "stages.dot", ".")
    drawn = (here.root / "stages.dot").read_text()
    assert all(name in drawn for name in ("prepare.py", "train.py", "test.csv"))
    assert drawn.count("->") == 4


def test_rows_saved_as_both_parts_are_reported_once_where_they_are_saved(tmp_path):
    (tmp_path / "prepare.py").write_text(
        "import pandas as pd\n"
        "from sklearn.model_selection import train_test_split\n"
        'train, test = train_test_split(pd.read_csv("all.csv"))\n'
        'train.to_csv("train.csv")\n'
        'train.to_csv("test.csv")\n'
    )
    (tmp_path / "train.py").write_text(
        "import pandas as pd\n"
        "from sklearn.svm import SVC\n"
        'a, b = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n'
        'print("test score", SVC().fit(a[["x"]], a["y"]).score(b[["x"]], b["y"]))\n'
    )
    findings = leaklint.check(tmp_path, cache=False)
    assert [(f.code, f.location.path.name, f.location.line) for f in findings] == [("LK202", "prepare.py", 5)]
