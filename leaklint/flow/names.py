"""Every guess from a name. A guess counts only where the code gives no other evidence."""

import re
from collections.abc import Callable
from enum import Enum
from functools import lru_cache


class Role(Enum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


HELD_OUT = (Role.TEST, Role.VALIDATION)

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# "In-sample" is one word, and so is `X_ts`, since `ts` alone is a time series.
_GAP_IN_A_WORD = re.compile(r"(?i)(?<=\bin)[-_ ](?=sample)|(?<=\b[xy])_(?=ts\b)")
_DATE = re.compile(r"(.*[_ ])?(date|datetime|date_time|timestamp)|time|ds|.*[a-z](?-i:Date)", re.IGNORECASE)
_PART_OF_BUNDLE = re.compile(r"^[xy]|_[xy]$|data|label|image|input|feature|target", re.IGNORECASE)
_HARMLESS_STEP = re.compile(
    r"(label|onehot|ordinal)?enc(ode|oders?|oding)?|le|lb|mlb|oe|ohe|hot|onehot|ordinal|label|cat|categorical"
    r"|binari[sz]er|dumm(y|ies)|indexer|poly(nomial)?|hash(er|ing)|column|frame|drop(per)?|clean(er)?|date(time)?"
    r"|masker|smoother|validator|reshaper|resizer"
)
_SCORING = re.compile(
    r"acc\w*|a(u|uro|upr)c|ap|bleu|dice|err(or)?|eval(uate|uation)?|hits?|m?iou|loss|r?m[as]e|map|metrics?|mrr"
    r"|ndcg|perf(ormance)?|ppl|prec(ision)?|psnr|recall|results?|rouge|scores?|ssim|top|wer|aupr|dsc|mcc|mpjpe|plcc|srocc"
)
_PLACES = ("file", "path", "dir", "folder", "list", "csv", "json", "txt", "data", "set", "split")
_CLAIMS = {
    Role.VALIDATION: re.compile(
        r"[xy]?(val|vali|va|vl|vld|valid\w*|eval|cv|folds?|oof)(set|data|dir|root|x|y)?"
    ),
    Role.TEST: re.compile(r"(df|[xy])?(test\w*|tst|te|holdout|held\w*|unseen)|[xy]ts"),
    Role.TRAINING: re.compile(r"(df|[xy])?(train\w*|trn|tr|insample)"),
}


@lru_cache(maxsize=4096)
def roles_in(text: str) -> frozenset[Role]:
    words = [word.lower() for word in _WORDS.findall(_GAP_IN_A_WORD.sub("", text))]
    return frozenset(role for role, claim in _CLAIMS.items() if any(map(claim.fullmatch, words)))


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """The one role that a name claims: `train_test` claims none."""
    roles = roles_in(name)
    return next(iter(roles)) if len(roles) == 1 else None


def names_scoring(name: str) -> bool:
    """Whether a name is that of a score, such as `top1_acc`, or of a function that gives one."""
    return any(_SCORING.fullmatch(word.lower()) for word in _WORDS.findall(name))


def names_development(name: str) -> bool:
    """`dev` is no test part, though it may be either of the others."""
    return any(word.lower() in ("dev", "xdev", "devset") for word in _WORDS.findall(name))


def names_part(name: str) -> bool:
    """Whether a name says which part of the data it holds, as `x_test` and `dev.tsv` do."""
    return role_of(name) is not None or names_development(name)


def names_only_a_part(folder: str) -> bool:
    """As `test` does, and `test_project` does not."""
    return bool(re.fullmatch(r"train(ing)?|val(id(ation)?)?|test(ing)?", folder.lower()))


def names_training_with_validation(name: str) -> bool:
    """Whether a name is like `trainval`, which holds both parts."""
    return bool(re.search(r"train[_+-]?val", name, re.IGNORECASE))


def names_path_of_part(name: str) -> bool:
    """Whether a setting is like `test_file` or `val_dir`, and so says which part is read from there."""
    return names_part(name) and any(word.lower() in _PLACES for word in _WORDS.findall(name))


def names_features(name: str) -> bool:
    """Whether a name is like `X_train`, as the output of a split is."""
    return any(word.lower() in ("x", "xtrain", "trainx") for word in _WORDS.findall(name))


@lru_cache(maxsize=4096)
def names_part_features(name: str) -> bool:
    """Whether a name is like `X_train` or `test_data`, and not like `y_train` or `test_ids`."""
    is_labels = names_labels(name) or name.lower().startswith("y")
    return role_of(name) is not None and not (is_labels or names_positions(name))


def names_date(column: str) -> bool:
    """Whether a column is like `order_date`. If wrong, sorting by it makes a series of a plain table."""
    return bool(_DATE.fullmatch(column))


def names_row_selector(name: str) -> bool:
    """Whether an unknown key picks rows, as in `df[train_idx]`, and not columns, as in `df[train_cols]`."""
    lowered = name.lower()
    says_rows = any(word in lowered for word in ("idx", "ind", "mask", "msk", "rows", "perm"))
    says_columns = any(word in lowered for word in ("col", "feat", "var"))
    return (says_rows or role_of(name) is not None) and not says_columns


def names_positions(name: str) -> bool:
    return name.endswith(("_id", "_ids", "_idx", "_index", "_indices"))


def names_indices(name: str) -> bool:
    """Whether a table is like `idx_train` or `val_mask`, and so picks rows of another."""
    return any(word.lower() in ("idx", "idxs", "index", "indices", "mask") for word in _WORDS.findall(name))


def names_own_table(member: str) -> bool:
    """Whether `data.train` or `data["raw_df"]` is a table of its own, and not a column of `data`."""
    return names_part(member) or "df" in member.split("_")


def names_bundled_part(key: str) -> bool:
    """Whether a key is like `Xval` or `test_labels` in `loadmat(path)[key]`: a part's features or labels."""
    return bool(_PART_OF_BUNDLE.search(key)) and role_of(key) is not None


def names_archive(file: str) -> bool:
    """Whether a file is of a kind that may hold several arrays under names."""
    return file.endswith((".npy", ".npz", ".mat", ".h5", ".hdf5", ".pkl", ".pickle", ".pt"))


def role_of_flag(parameter: str, value: bool) -> Role | None:
    """The part that an argument like `is_train=False` or `test=True` asks for."""
    role = role_of(parameter)
    return role if value else {Role.TRAINING: Role.TEST, Role.TEST: Role.TRAINING}.get(role) if role else None


def names_labels(key: str) -> bool:
    """Whether a piece of a batch is like `labels`, and so is no input."""
    return any(word.lower() in ("y", "label", "labels", "target", "targets") for word in _WORDS.findall(key))


def names_target_column(column: object) -> bool:
    """Whether a column is called just `target` or `label`. A `y` may be a coordinate."""
    return isinstance(column, str) and column.lower() in ("label", "labels", "target", "targets")


def prefix_of_an_answer(column: str) -> str:
    """`churn_` for `churn_Yes`, which one-hot encoding must have made. Otherwise empty."""
    prefix, _, category = column.rpartition("_")
    return f"{prefix}_" if prefix and category.lower() in ("yes", "no", "true", "false") else ""


def names_loss(name: str) -> bool:
    """Whether a piece of a network's output is like `loss`, and so is a score and no prediction."""
    return "loss" in name.lower() or name in ("metrics", "acc", "accuracy")


def names_regression_loss(loss: str) -> bool:
    """Whether a loss is like `"mse"`, so that the target is taken to be a number."""
    return loss.lower() in ("mse", "mae", "mape", "msle", "huber") or loss.startswith(
        ("mean_squared", "mean_absolute")
    )


def names_training_progress(monitor: str) -> bool:
    """Whether what a callback monitors is like `train_loss` or `step`, and so is no held-out score."""
    return role_of(monitor) is Role.TRAINING or monitor in ("loss", "epoch", "step", "global_step")


def names_mask(name: str) -> bool:
    return "mask" in name.lower()


def names_dataset(base_class: str) -> bool:
    return "dataset" in base_class.lower()


def names_unit_test(function: str) -> bool:
    return function.lstrip("_").startswith("test_")


def names_test_case(base_class: str) -> bool:
    return base_class.endswith("TestCase")


def names_harmless_step(name: str) -> bool:
    """Whether an unknown transformer is called like one that learns nothing, or only a list of categories."""
    return any(_HARMLESS_STEP.fullmatch(word.lower()) for word in _WORDS.findall(name))


def names_categorical_columns(code: str) -> bool:
    return any(word.lower() in ("cat", "cats", "categorical", "categories") for word in _WORDS.findall(code))


def _having(pattern: str) -> Callable[[str], bool]:
    """A test of whether a name has one of these words."""
    return lru_cache(maxsize=4096)(
        lambda name: any(re.fullmatch(pattern, word.lower()) for word in _WORDS.findall(name))
    )


_is_a_size = _having(r"len|size|shape|num|count|time|range|ceil")
names_picking = _having(
    r"split\w*|subsets?|(sub)?sampler?|choice|take|skip|select|filter|drop|partition|divide"
)
"""Whether a function keeps only some rows, as `Subset` does."""
names_a_selector = _having(r"sampler|ind(ex|ices|exes)|idxs?|ids|mask|nodes|start|end|ratio|frac")
"""Whether a keyword picks some rows, as `sampler=` does."""
names_rows = _having(r"\w*loaders?|\w*data\w*|\w*sets?|iter|dl|ds|gen|generator|batch|split")
"""As `test_loader` and `get_test_data` do."""
names_presentation = _having(
    r"shuffle|size|workers?|memory|last|collate|transforms?|tfms?|aug\w*|download|verbose"
)
"""Whether a keyword changes how rows are served, and not which."""
names_drawing = _having(r"rand\w*|sample\w*|generate\w*|next|make|simulate|batch|length|samples|seed")
names_reading = re.compile(r"_?(get|load|read)_\w*from_\w+").fullmatch
"""Whether a function is like `get_samples_from_file`, whose samples are not drawn."""
names_opening = re.compile(r"open|File|load(txt|mat)?|read_\w+|i?glob|listdir").fullmatch
names_upkeep = re.compile(r"cuda|cpu|to|reset|close|set_epoch\w*|\w*seed").fullmatch
"""Whether a method of a data set or a loader leaves it with the same rows."""
names_a_judge = _having(r"evaluator|tester|validator")
names_end_of_epoch = re.compile(r"(on_)?(validation_)?epoch_end").fullmatch
names_a_path = _having(r"file\w*|\w*path|\w*dir|root|folder|csv|list|manifest")
names_own_weights = _having(
    r"path|dir|out|outputs?|results?|saved?|checkpoints?|ckpt|best|final|trained|models"
)
"""Whether a pretrained model is read from a place like `output/best`, and is no published one."""
names_a_file = re.compile(r"\S*(\.[a-z]\w{1,4}|/\S*)").fullmatch
names_keeping = _having(r"save|keep|update|checkpoint|best|stop(ping)?")
names_a_checkpoint = re.compile(r"state_dict|save_(model|weights|checkpoint|pretrained)").fullmatch
names_a_history = _having(r"lookback|back|hist(ory)?|context|ctx|past|seq|input")
names_a_horizon = _having(r"horizon|pred(ict(ion)?)?|forecast|future")
names_columns = _having(r"features?|col(umn)?s")
names_a_curve = _having(r"curve")
names_improvement = _having(r"best|better|improve\w*|learned")
names_a_verdict = _having(r"best|better|improve\w*|learned|save|update")
"""Whether a flag may hold the outcome of a comparison with the best so far."""
names_training = _having(r"train\w*|fit|backward|step|minimize|optimize|restore|state|weights")
"""Whether a call changes a model's weights, as `loss.backward()` and `load_state_dict` do."""
names_reporting = _having(
    r"[cp]?print\w*|log\w*|info|debug|warning|critical|echo|write\w*|scalars?|save\w*|dump|report|format|csv"
    r"|description|postfix"
)
names_a_threshold = _having(r"thresh\w*|thres|thr|cutoff")
names_predictions = _having(
    r"pred\w*|probs?|probas?|scores?|err(or)?s?|loss(es)?|m[as]e|energy|dists?|distances?|logits"
)
names_a_ranking = _having(r"k|topk")
"""As `precision_at_k` does, whose cut-off is a part of the metric."""
names_a_drawing = re.compile(r"plt|sns|fig|ax(es|s|\d)?").fullmatch
names_cross_validation = re.compile(r"cv|cross_val\w*").fullmatch
names_a_metric = _having(r"accuracy|precision|recall|f|fscore|confusion|classification|matthews")
"""Whether a function scores decisions, as `f1_score` does, so that a threshold bears on it."""
names_a_candidate = _having(r"n?epochs?|ep|thresh\w*|thr|cutoffs?")
names_a_training_step = _having(r"episodes?|iter(ation)?s?|itr|steps?|rounds?")
names_a_fold = _having(r"k?folds?")
names_folds = _having(r"k?folds?|[sk]?kf|splits?|cv")
names_other_data = _having(
    r"k?folds?|[sk]?kf|splits?|cv|datasets|subjects?|subs?|tasks?|class(es)?|categor\w+|clients?"
)
"""Whether a loop goes over folds, classes or the like, so that its passes are scored on different rows."""

_is_a_setting = _having(
    r"args?|opts?|cfg|conf|configs?|params|flags|model|net|network|device|criterion|optimizer|scheduler|logger"
    r"|writer|size|shape|len|num|n|ratio|frac|every|interval|freq|time|transforms?|tfms?|aug\w*|workers|bs|fold"
    r"|epochs?|seed|collate|only|is|do|use"
)
_is_a_score = _having(rf"(?!eval|result|map|top)({_SCORING.pattern})|correct|losses|meter")
_is_judging = _having(r"test\w*|validat\w+|valid|val|curve")
names_predicting = _having(r"predict\w*|infer\w*")
_is_a_loss = _having(r"loss(es)?|err(ors?)?|r?m[as]e|ppl|wer|eer|mpjpe")
_is_a_maximum, _is_a_minimum = (_having(rf"(nan)?(a|arg|idx)?{end}(imum)?") for end in ("max", "min"))


def names_a_score(name: str) -> bool:
    return _is_a_score(name) or bool(re.search(r"(?i:f1|top_?[15k])|mAP|IoU", name))


def names_a_size(function: str) -> bool:
    """As `count_parameters` does, and `count_correct` does not."""
    return _is_a_size(function) and not names_a_score(function)


def names_a_result(name: str) -> bool:
    return names_a_score(name) or names_scoring(name) or names_improvement(name) or bool(_is_a_maximum(name))


def names_watched(parameter: str) -> bool:
    """As `validation_data` and `eval_set` do."""
    return role_of(parameter) is Role.VALIDATION and names_rows(parameter)


def names_a_setting(name: str) -> bool:
    """Whether a name is like `test_batch_size` or `model`, and so is neither rows nor a score of them."""
    last = _WORDS.findall(name)[-1:]
    return _is_a_setting(name) and not names_a_score(name) and not any(map(names_rows, last))


def names_judging(function: str) -> bool:
    """Whether a function is like `evaluate` or `test`, and not like `get_test_loader`."""
    is_about_data = (names_rows(function) and not function.startswith("evaluate")) or len(
        roles_in(function)
    ) > 1
    is_another_word = function in ("eval", "map")  # a network's mode, and no mean average precision
    return (names_scoring(function) or _is_judging(function)) and not (is_about_data or is_another_word)


def names_only_evaluation(name: str) -> bool:
    """Whether a name is like `eval_log`, which says that rows are scored, and not which."""
    return "eval" in name.lower() and not names_rows(name)


def names_early_stopping(name: str) -> bool:
    return bool(re.search(r"early_?stop|stopper", name, re.IGNORECASE))


def names_the_worst(words: str) -> bool:
    """Whether the words are like `max_loss` or `min(accuracies)`."""
    is_worst = _is_a_maximum if _is_a_loss(words) else _is_a_minimum
    is_best = _is_a_minimum if _is_a_loss(words) else _is_a_maximum
    return "worst" in words or (is_worst(words) and not is_best(words) and "best" not in words)


def part_called(name: str) -> Role | None:
    """The role that a name claims, with `dev` taken for validation rows. A fold has every part."""
    return Role.VALIDATION if names_development(name) else role_of(re.sub(r"[Ff]olds?|\btests\b", "", name))


def part_of_path(text: str) -> str:
    """The last piece of a path or a flag that claims a role. A sentence claims none."""
    pieces = [] if " " in text.strip() else text.split("/")
    return next((piece for piece in reversed(pieces) if roles_in(piece) or names_development(piece)), "")


def role_of_path(path: str) -> Role | None:
    """That of its last piece with one, so `train/val_3.png` holds validation rows."""
    return next(filter(None, map(role_of, reversed(path.split("/")))), None)


def held_out_rows_called(name: str) -> Role | None:
    """The role of a name like `val_loader`. An `eval_loader` may well serve the training rows."""
    role = role_of(name)
    is_listed = name.endswith(("_samples", "_examples"))
    is_rows = role in HELD_OUT and (
        names_rows(name) or names_features(name) or "loader" in name.lower() or is_listed
    )
    return role if is_rows and "eval" not in name.lower() and not names_a_setting(name) else None


def held_out_path_called(name: str) -> Role | None:
    """The role of a name like `val_dir`."""
    role = role_of(name)
    return role if role in HELD_OUT and names_a_path(name) and "eval" not in name.lower() else None


def names_training_rows(name: str) -> bool:
    return role_of(name) is Role.TRAINING and names_rows(name) and not names_a_setting(name)


FITTING_METHODS = ("fit", "_fit", "fit_transform", "partial_fit")


def names_sampling(method: str) -> bool:
    return any(word in ("sample", "resample", "sampling") for word in method.split("_"))
