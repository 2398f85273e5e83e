"""The steps that generated programs prepare their data with. None says whether it leaks.

In the templates, `{t}` is a table, `{y}` its targets, `{v}` what was learnt, `{target}` the target's
column and `{k}` one less than the number of features.
"""

from dataclasses import dataclass, field

CLASSES, PRICES = "label", "price"


@dataclass(frozen=True)
class Step:
    learn: str = ""
    apply: str = ""
    at_once: str = ""
    """Learns and applies in one go. Unless it sets `{v}`, nothing is left to apply to another table."""
    estimator: str = ""
    """The step as a member of a pipeline."""
    adds: str = ""
    """A new feature column."""
    width: int | None = None
    """How many features come out, or -1 for one fewer than went in."""
    target: str = ""
    """The only target that it works with."""
    gives_array: bool = False
    needs_frame: bool = False
    changes_rows: bool = False
    resamples: bool = False
    on_frame: bool = field(default=True, repr=False)
    """Works on named columns, before features and target are taken apart."""


def _fitted(estimator, given, into, *, labels="", pick="", **traits):
    return Step(
        learn=f"{{v}} = {estimator}.fit({given}{labels})",
        apply=f"{into} = {{v}}.transform({given}){pick}",
        at_once=f"{{v}} = {estimator}\n{into} = {{v}}.fit_transform({given}{labels}){pick}",
        **traits,
    )


def _on_columns(estimator, columns="MEASUREMENTS"):
    return _fitted(estimator, f"{{t}}[{columns}]", f"{{t}}[{columns}]")


def _encoder(estimator, given='{t}[["city"]]', **traits):
    return _fitted(estimator, given, '{t}["code"]', adds="code", **traits)


def _by_hand(statistic, use, **traits):
    """`use` holds `{v}` where the statistic goes, by name or written out."""
    return Step(f"{{v}} = {statistic}", use, use.replace("{v}", statistic), **traits)


def _on_matrix(learn="", apply="", at_once="", **traits):
    return Step(learn, apply, at_once, on_frame=False, **traits)


def _transformer(estimator, **traits):
    return _fitted(estimator, "{t}", "{t}", on_frame=False, gives_array=True, **traits)


def _piped(estimator, **traits):
    return Step(**vars(_transformer(estimator, **traits)) | {"estimator": estimator})


def _selector(estimator, target, width=-1):
    return _piped(estimator, labels=", {y}", target=target, width=width)


def _sampler(estimator):
    resample = f"{{t}}, {{y}} = {estimator}.fit_resample({{t}}, {{y}})"
    return _on_matrix(at_once=resample, estimator=estimator, target=CLASSES, resamples=True)


def _upsampling(text):
    return Step(at_once=text, target=CLASSES, resamples=True)


FILLS = [
    Step(apply="{t} = {t}.fillna(0)"),
    Step(apply="{t} = {t}.dropna()", changes_rows=True),
    _by_hand("{t}.mean(numeric_only=True)", "{t} = {t}.fillna({v})"),
    _by_hand("{t}[MEASUREMENTS].median()", "{t}[MEASUREMENTS] = {t}[MEASUREMENTS].fillna({v})"),
    _by_hand("{t}[MEASUREMENTS].mean()", "{t}.fillna({v}, inplace=True)"),
    Step(at_once="for column in MEASUREMENTS:\n    {t}[column] = {t}[column].fillna({t}[column].mean())"),
    _on_columns("SimpleImputer()"),
    _on_columns('SimpleImputer(strategy="median")'),
    _on_columns('SimpleImputer(strategy="constant", fill_value=0)'),
]

COLUMN_STEPS = [
    Step(apply='{t}["a"] = np.log1p({t}["a"].abs())'),
    Step(apply='{t}["product"] = {t}["a"] * {t}["b"]', adds="product"),
    Step(apply='{t}["level"] = {t}[MEASUREMENTS].mean(axis=1)', adds="level"),
    Step(apply='{t}["b"] = {t}["b"].clip(-3, 3)'),
    Step(apply='{t}["c"] = {t}["c"].apply(lambda value: value / 10)'),
    Step(at_once='{t} = {t}[{t}["weight"] < {t}["weight"].quantile(0.97)]', changes_rows=True),
    _by_hand('{t}["a"].mean()', '{t}["a"] = {t}["a"] - {v}'),
    _by_hand('{t}["b"].std()', '{t}["b"] /= {v}'),
    _by_hand('{t}["c"].abs().max()', '{t} = {t}.assign(c={t}["c"] / {v})'),
    _by_hand('{t}["d"].quantile(0.8)', '{t}["d"] = {t}["d"].clip(upper={v})'),
    _by_hand('{t}["a"].mean()', '{t}["high"] = ({t}["a"] > {v}).astype(float)', adds="high"),
    _by_hand('{t}.groupby("city")["b"].mean()', '{t}["usual"] = {t}["city"].map({v})', adds="usual"),
    _by_hand('{t}["d"].mean()', '{t}["unused"] = {t}["d"] - {v}'),
    Step(at_once='{t}["gap"] = {t}["c"] - {t}.groupby("city")["c"].transform("mean")', adds="gap"),
    Step(at_once='{t}["band"] = pd.qcut({t}["b"], 3, labels=False, duplicates="drop")', adds="band"),
    _on_columns("StandardScaler()"),
    _on_columns("MinMaxScaler()", '["a", "b"]'),
    _fitted("StandardScaler()", '{t}[["c"]]', '{t}["spare"]'),
    _fitted("Binarizer()", '{t}[["d"]]', '{t}["sign"]', adds="sign"),
    _fitted(
        'KBinsDiscretizer(3, encode="ordinal", strategy="uniform")', '{t}[["a"]]', '{t}["bin"]', adds="bin"
    ),
    _fitted("TfidfVectorizer()", '{t}["note"]', '{t}["tone"]', pick=".toarray()[:, 0]", adds="tone"),
    Step(
        learn="{v} = KMeans(2, n_init=1, random_state=0).fit({t}[MEASUREMENTS])",
        apply='{t}["cluster"] = {v}.predict({t}[MEASUREMENTS])',
        adds="cluster",
    ),
]

_LOOK_UP = '{t}["code"] = {t}["city"].map({v})'
ENCODINGS = [
    Step(apply='{t}["code"] = pd.get_dummies({t}["city"], dtype=float).iloc[:, 0]', adds="code"),
    _encoder("LabelEncoder()", '{t}["city"]'),
    _encoder("OrdinalEncoder()"),
    _encoder("OneHotEncoder(sparse_output=False)", pick="[:, 0]"),
    _by_hand('{t}["city"].value_counts()', _LOOK_UP, adds="code"),
    _by_hand('{t}.groupby("city")["price"].mean()', _LOOK_UP, adds="code", target=PRICES),
    _by_hand('{t}.groupby("city")["price"].agg("median").to_dict()', _LOOK_UP, adds="code", target=PRICES),
    _by_hand(
        '{t}.groupby("city")["price"].mean().rename("code").reset_index()',
        '{t} = {t}.merge({v}, on="city", how="left")',
        adds="code",
        target=PRICES,
    ),
    Step(at_once='{t}["code"] = {t}.groupby("city")["price"].transform("mean")', adds="code", target=PRICES),
    _encoder("TargetEncoder(cv=2)", labels=", {y}"),
    _encoder("MEstimateEncoder()", labels=", {y}", target=PRICES),
]

_MINORITY = '{v} = {t}[{t}["label"] == "yes"]\n'
UPSAMPLINGS = [
    _upsampling(
        _MINORITY + "{v} = resample({v}, n_samples=30, random_state=0)\n"
        '{t} = pd.concat([{t}[{t}["label"] == "no"], {v}], ignore_index=True)'
    ),
    _upsampling(
        _MINORITY + "{v} = {v}.sample(16, replace=True, random_state=0)\n"
        "{t} = pd.concat([{t}, {v}], ignore_index=True)"
    ),
    _upsampling(_MINORITY + '{t} = pd.concat([{t}, {v}.assign(a={v}["a"] + 0.01)], ignore_index=True)'),
]

MATRIX_STEPS = [
    _on_matrix(apply="{t} = {t} / 255"),
    _on_matrix(apply="{t} = np.arcsinh({t})"),
    _on_matrix(apply="{t} = np.asarray({t})", gives_array=True),
    _on_matrix(apply="{t} = {t} / (1 + np.abs(np.asarray({t})).max(axis=1, keepdims=True))"),
    _piped("Normalizer()"),
    _piped("FunctionTransformer(np.asarray)"),
    _piped("PolynomialFeatures(1, include_bias=False)"),
    _piped("StandardScaler()"),
    _piped("MinMaxScaler()"),
    _piped("RobustScaler()"),
    _piped("MaxAbsScaler()"),
    _piped("QuantileTransformer(n_quantiles=8)"),
    _piped("PCA(3)", width=3),
    _piped("TruncatedSVD(3, random_state=0)", width=3),
    _piped('ColumnTransformer([("scaled", StandardScaler(), [0, 1])], remainder="passthrough")'),
    _transformer("make_pipeline(Normalizer(), StandardScaler())"),
    _on_matrix(
        "{v} = {t}.mean(axis=0)\n{v}_spread = {t}.std(axis=0) + 0.1",
        "{t} = ({t} - {v}) / {v}_spread",
        "{t} = ({t} - {t}.mean(axis=0)) / ({t}.std(axis=0) + 0.1)",
    ),
    _on_matrix(
        "{v}, {v}_top = {t}.min(axis=0), {t}.max(axis=0)",
        "{t} = ({t} - {v}) / ({v}_top - {v} + 0.1)",
        "{t} = ({t} - {t}.min(axis=0)) / ({t}.max(axis=0) - {t}.min(axis=0) + 0.1)",
    ),
    _by_hand("np.percentile({t}, 75, axis=0)", "{t} = {t} - {v}", on_frame=False),
    _on_matrix(at_once="{t} = scale({t})", gives_array=True),
    _on_matrix(at_once="{t} = np.nan_to_num(zscore({t}))", gives_array=True),
]

_KEEP_STRONGEST = "{t} = np.asarray({t})[:, np.argsort({v})[1:]]"
SELECTIONS = [
    _selector("SelectKBest(k={k})", CLASSES),
    _selector("SelectKBest(f_regression, k={k})", PRICES),
    _selector("SelectPercentile(f_regression, percentile=80)", PRICES),
    _selector("RFE(Ridge(), n_features_to_select={k})", PRICES),
    _selector("SelectFromModel(Ridge(), threshold=-np.inf, max_features={k})", PRICES),
    _selector("LinearDiscriminantAnalysis()", CLASSES, width=1),
    _on_matrix("{v}, _ = f_classif({t}, {y})", _KEEP_STRONGEST, target=CLASSES, gives_array=True),
    _on_matrix("{v} = np.abs(Ridge().fit({t}, {y}).coef_)", _KEEP_STRONGEST, target=PRICES, gives_array=True),
    _on_matrix(
        "{v} = {t}.corrwith({y}).abs().nlargest({k}).index", "{t} = {t}[{v}]", target=PRICES, needs_frame=True
    ),
]

SAMPLERS = [
    _sampler("SMOTE(k_neighbors=1, random_state=0)"),
    _sampler("RandomOverSampler(random_state=0)"),
    _sampler("RandomUnderSampler(random_state=0)"),
]

DEAD_CODE = [
    "print({t}[MEASUREMENTS].mean(), {t}[MEASUREMENTS].std())",
    "X_scaled = StandardScaler().fit_transform({t}[MEASUREMENTS])",
    "view = PCA(2).fit_transform({t}[MEASUREMENTS].fillna(0))\nprint(view[:3])",
    'print({t}.groupby("city")["{target}"].count())',
    "preview = {t}.copy()\npreview[MEASUREMENTS] = MinMaxScaler().fit_transform(preview[MEASUREMENTS])",
    'print(SelectKBest(k=2).fit({t}[MEASUREMENTS].fillna(0), {t}["label"]).scores_)',
    "RESCALE = False\nif RESCALE:\n    {t}[MEASUREMENTS] = scale({t}[MEASUREMENTS])",
    'todo = "X = StandardScaler().fit_transform(X)"',
]
