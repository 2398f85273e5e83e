"""Gives a search a pipeline in place of its model, and keeps its grid and its users in step."""

import libcst as cst

from leaklint.fixes.chains import Chain
from leaklint.fixes.imports import spelling
from leaklint.fixes.patch import Patch
from leaklint.fixes.places import Place, Statement
from leaklint.fixes.refusal import require
from leaklint.fixes.validations import assigned_name
from leaklint.fixes.variables import Variables

_MODEL = "model"
_PREDICTIONS = ("predict", "predict_proba", "decision_function", "score")
_UNAFFECTED = ("best_score_", "best_index_", "classes_", "n_splits_", "refit_time_")
_DISPLAYS = ("print", "display")


def pipeline_module(chain: Chain) -> str:
    return "imblearn.pipeline" if chain.resamples else "sklearn.pipeline"


def workers_at(chain: Chain, user: Statement) -> list[str]:
    """How a statement can name each step."""
    for step in chain.steps:
        is_made = step.worker.maker.statement.dominates(user)
        require(is_made or not step.variable, "the step exists by then")
        require(is_made or not step.worker.maker.names[1:], "its settings exist by then")
        is_nested = step.worker.entry.kind == "pipeline" and chain.resamples
        require(not is_nested, "imbalanced-learn accepts the step")
    return [(step.variable or step.worker.place).text for step in chain.steps]


def wrap(chain: Chain, patch: Patch, maker: Place, fit: Place) -> None:
    code = chain.code
    require(len(fit.positional) <= 2 and set(fit.keywords) <= {"X", "y", "groups"}, "it takes only the data")
    model = require(maker.argument(0, "estimator"), "it is given a model")
    grid = maker.argument(1, "param_grid") or maker.keywords.get("param_distributions")
    keys = _keys(code, require(grid, "it is given a grid"))
    for key in keys:
        _prefix(patch, key)
    quote = next((key.text[-1] for key in keys if key.string), '"')

    workers = workers_at(chain, maker.statement)
    names = [
        worker if worker.isidentifier() else step.worker.kind.lower()
        for worker, step in zip(workers, chain.steps, strict=True)
    ]
    require(len({*names, _MODEL}) > len(names) and "__" not in "".join(names), "each step has its own name")
    steps = "".join(
        f"({quote}{name}{quote}, {worker}), " for name, worker in zip(names, workers, strict=True)
    )
    pipeline = spelling(code, patch, f"{pipeline_module(chain)}.Pipeline", maker.statement)
    patch.surround(model, f"{pipeline}([{steps}({quote}{_MODEL}{quote}, ", ")])")

    holders = {name for name in (assigned_name(maker), assigned_name(fit)) if name}
    require(holders, "the search has a name")
    for read in {read for holder in holders for read in code.reads(holder)} - {fit.owner}:
        _adapt(chain, patch, read)


def _keys(code: Variables, grid: Place) -> list[Place]:
    """The keys of a grid that is written out, and that nothing else uses."""
    value = code.value(grid)
    if grid.name:
        reads = code.reads(require(assigned_name(value), "the grid has a name"))
        require(all(read == grid or _is_shown(read) for read in reads), "only this search uses the grid")
    keys = []
    for part in value.elements:
        if type(part.node) is cst.Dict:
            for item in part.node.elements:
                key = part.at(getattr(item, "key", item))
                keys.append(require(key if key.string else None, "each key is spelt out"))
        else:
            require(part.callee.name == "dict" and not part.positional, "the grid is written out")
            keys += [part.at(given.parent.node.keyword) for given in part.keywords.values()]  # type: ignore[attr-defined]
    return keys


def _prefix(patch: Patch, key: Place) -> None:
    name = key.string or key.name
    patch.replace(key, key.text.replace(name, f"{_MODEL}__{name}", 1), is_shown=False)


def _adapt(chain: Chain, patch: Patch, search: Place) -> None:
    """Keep a use of the search, or of its best estimator, working now that it holds a pipeline."""
    if _is_shown(search):
        return
    access = require(search.access, "every use of the search is known")
    key = access.access.key if access.access else None
    if access.member in _UNAFFECTED or (
        not access.member.startswith("fit") and access.member not in _PREDICTIONS and _is_shown(access)
    ):
        require(
            access.member.endswith("_") and access.member not in ("coef_", "feature_importances_"),
            "it is the search's own",
        )
    elif access.member in _PREDICTIONS:
        if not all(step.resamples for step in chain.steps):
            given = require(access.argument(0, "X"), "it is given features")
            patch.supplanted.add(given)
            patch.replace(given, _untransformed(chain, given).text)
    elif access.member == "best_params_":
        _prefix(patch, require(key if key and key.string else None, "each parameter is read by name"))
    elif access.member == "cv_results_":
        require(key and key.string and key.string.endswith("_score"), "only scores are read")
    else:
        require(access.member == "best_estimator_", "every use of the search is known")
        name = assigned_name(access)
        for read in chain.code.reads(name) if name and not access.access else [access]:
            _adapt(chain, patch, read)


def _untransformed(chain: Chain, given: Place) -> Place:
    """The rows that the step was applied to, which the pipeline now does itself."""
    code, step = chain.code, chain.steps[0]
    value = code.value(given)
    owner, variable = value.owner, step.variable
    is_applied = value.member == "transform" and owner and variable and owner.name == variable.name
    require(is_applied and len(chain.steps) == 1, "the rows went through the same step")
    raw = require(value.argument(0, "X"), "it is given features")
    require(given == value or code.is_steady(raw, given.statement), "the raw rows are unchanged")
    require(
        given == value or code.is_steady(assigned_name(value), given.statement, [value.statement]),
        "unchanged",
    )
    return raw


def _is_shown(value: Place) -> bool:
    """Whether a value is printed whole, or ends a cell."""
    call, outer = value.receiving_call, value.parent
    if call and call.member == "format":
        return True
    if type(outer.node) is cst.Element and type(outer.parent.node) is cst.Tuple:
        return _is_shown(outer.parent)
    if type(outer.node) is cst.BinaryOperation and type(outer.node.operator) is cst.Modulo:
        return outer.at(outer.node.left).string is not None
    is_printed = bool(call and call.callee.name in _DISPLAYS and not getattr(outer.node, "star", ""))
    return is_printed or type(outer.node) in (cst.Expr, cst.FormattedStringExpression)
