"""Dresses the same blocks as a flat script, functions, a class, two modules or a notebook."""

import ast
import re
from textwrap import indent

from tests.oracle.data import MEASUREMENTS
from tests.oracle.program import Program
from tests.oracle.splits import OWN_FOLDS
from tests.oracle.writing import Writer

EXPORTS = {
    "category_encoders": "MEstimateEncoder",
    "imblearn.over_sampling": "SMOTE RandomOverSampler",
    "imblearn.under_sampling": "RandomUnderSampler",
    "scipy.stats": "zscore",
    "sklearn.cluster": "KMeans",
    "sklearn.compose": "ColumnTransformer",
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis",
    "sklearn.feature_extraction.text": "TfidfVectorizer",
    "sklearn.feature_selection": "RFE SelectFromModel SelectKBest SelectPercentile f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "Lasso LogisticRegression Ridge RidgeClassifier",
    "sklearn.metrics": "accuracy_score mean_absolute_error",
    "sklearn.model_selection": """GridSearchCV GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut
        RepeatedKFold ShuffleSplit StratifiedKFold TimeSeriesSplit cross_val_predict cross_val_score
        cross_validate train_test_split""",
    "sklearn.naive_bayes": "GaussianNB",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": """Binarizer FunctionTransformer KBinsDiscretizer LabelEncoder MaxAbsScaler
        MinMaxScaler Normalizer OneHotEncoder OrdinalEncoder PolynomialFeatures QuantileTransformer
        RobustScaler StandardScaler TargetEncoder scale""",
    "sklearn.tree": "DecisionTreeRegressor",
    "sklearn.utils": "resample",
}
MODULES = {"imblearn": "import imblearn.pipeline", "np": "import numpy as np", "pd": "import pandas as pd"}


def generate(recipe):
    dress = {
        "script": _script,
        "functions": _functions,
        "class": _class,
        "modules": _modules,
        "notebook": _notebook,
    }
    return dress[recipe.dressing](Writer(recipe).blocks)


def preamble(code):
    """The imports, constants and helpers that `code` needs."""
    helpers = [OWN_FOLDS] if "own_folds" in code else []
    used = set(re.findall(r"(?<![.\w])\w+", "\n".join([code, *helpers])))
    lines = [line for name, line in MODULES.items() if name in used]
    for module, names in EXPORTS.items():
        if wanted := [name for name in names.split() if name in used]:
            lines.append(f"from {module} import {', '.join(wanted)}")
    if "MEASUREMENTS" in used:
        lines.append(f"MEASUREMENTS = {MEASUREMENTS}")
    return "\n".join(lines + helpers)


def module_of(*pieces):
    code = "\n\n".join(pieces)
    return f"{preamble(code)}\n\n{code}\n".lstrip()


def _define(header, *lines):
    return f"{header}:\n" + indent("\n".join(lines), "    ")


def _interfaces(blocks):
    """For each block: a name, its text, what it takes from earlier blocks and leaves to later ones."""

    def names(block, context):
        nodes = ast.walk(ast.parse(block.text))
        return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context)}

    read = [names(block, ast.Load) for block in blocks]
    written = [names(block, ast.Store) for block in blocks]
    for n, block in enumerate(blocks):
        takes, leaves = read[n] & set().union(*written[:n]), written[n] & set().union(*read[n + 1 :])
        yield f"{block.purpose}_{n}", block.text, sorted(takes), sorted(leaves)


def definitions_and_calls(blocks, prefix=""):
    definitions, calls = [], []
    for name, text, takes, leaves in _interfaces(blocks):
        call, results = f"{name}({', '.join(takes)})", ", ".join(leaves)
        definitions.append(_define(f"def {call}", text, *([f"return {results}"] if leaves else [])))
        calls.append(f"{results} = {prefix}{call}" if leaves else prefix + call)
    return definitions, calls


def _script(blocks):
    return Program.script(module_of("\n".join(block.text for block in blocks)))


def _functions(blocks):
    definitions, calls = definitions_and_calls(blocks)
    start = _define('if __name__ == "__main__"', "main()")
    return Program.script(module_of(*definitions, _define("def main()", *calls), start))


def _modules(blocks):
    definitions, calls = definitions_and_calls(blocks, "stages.")
    entry = module_of("import stages", "\n".join([*calls[:-1], blocks[-1].text]))
    return Program({"train.py": entry, "stages.py": module_of(*definitions[:-1])})


def _class(blocks):
    interfaces = list(_interfaces(blocks))
    shared = {name for *_, leaves in interfaces for name in leaves}

    class KeepOnSelf(ast.NodeTransformer):
        def visit_Name(self, node):
            return ast.Attribute(ast.Name("self"), node.id) if node.id in shared else node

    methods = [
        _define(f"def {name}(self)", ast.unparse(KeepOnSelf().visit(ast.parse(text))))
        for name, text, *_ in interfaces
    ]
    run = _define("def run(self)", *(f"self.{name}()" for name, *_ in interfaces))
    return Program.script(module_of(_define("class Experiment", *methods, run), "Experiment().run()"))


def _notebook(blocks):
    cells = [block.text for block in blocks]
    return Program.notebook(["# An experiment", "%matplotlib inline\n" + preamble("\n".join(cells)), *cells])
