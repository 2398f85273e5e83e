"""Writes a recipe out as blocks of statements, each of which a dressing may make a function or a cell."""

from textwrap import indent
from typing import NamedTuple

from tests.oracle import splits
from tests.oracle.data import MEASUREMENTS
from tests.oracle.steps import CLASSES, FILLS, PRICES

MODELS = {
    CLASSES: [
        ("GaussianNB()", "var_smoothing"),
        ("LogisticRegression()", "C"),
        ("RidgeClassifier()", "alpha"),
    ],
    PRICES: [("Ridge()", "alpha"), ("Lasso()", "alpha"), ("DecisionTreeRegressor(max_depth=2)", "ccp_alpha")],
}
METRICS = {CLASSES: "accuracy_score", PRICES: "mean_absolute_error"}
MISLEADING = ["train_only", "target_encoder", "fitted_on_test", "leaky", "pipeline", "safe", "scaler", "best"]


class Names(NamedTuple):
    frame: str
    X: str
    y: str


def _called(word):
    return Names(word, f"X_{word}", f"y_{word}")


NAMES = {
    "usual": (Names("df", "X", "y"), _called("train"), _called("test")),
    "neutral": (Names("table", "inputs", "outputs"), _called("first"), _called("second")),
    "whole called train": (_called("train"), _called("tr"), _called("val")),
    "swapped": (_called("holdout"), _called("test"), _called("train")),
}


def _naming(recipe):
    """A score on rows that the model has seen is only at fault if they are presented as held out."""
    overlaps = recipe.model_sees == "all" or recipe.split in [*splits.OVERLAPPING, splits.SAMPLED_TWICE]
    unclear = recipe.naming == "swapped" or (recipe.naming == "neutral" and not recipe.split.options)
    return "usual" if recipe.model_sees == "test" or (overlaps and unclear) else recipe.naming


class Block(NamedTuple):
    purpose: str
    text: str


class Writer:
    def __init__(self, recipe):
        self.recipe, self.split, self.target = recipe, recipe.split, recipe.target
        self.whole, self.train, self.test = NAMES[_naming(recipe)]
        self.columns = list(MEASUREMENTS)
        self.width = 0
        self.taken_apart = self.arrays = self.target_is_array = False
        self.whole_is_current = True
        self.blocks = []
        self._write()

    def _write(self):
        before, after, piped = self._placed_steps()
        self._load()
        if self.recipe.dead_code and (self.target == CLASSES or '"label"' not in self.recipe.dead_code):
            self._add("explore", self.recipe.dead_code, self.whole)
        for step in before:
            self._prepare(step, [self.whole], self.whole)
        needs_frame = any(step.on_frame for step in after) or self.split in splits.FRAME_SPLITS
        if self.split.cv or not (needs_frame or self.recipe.splits_frame):
            self._take_apart([self.whole])
        if self.split.cv:
            self._cross_validate(self._model(piped))
        else:
            self._hold_out(after, piped, joined=bool(before))

    def _hold_out(self, after, piped, joined):
        start = len(self.blocks)
        self._split(joined)
        for index, step in enumerate(after):
            self._prepare(step, [self.train, self.test], self.train, index == self.recipe.learns_from_all)
            self.whole_is_current = False
        self._take_apart([self.train, self.test])
        self._fit_and_score(self._model(piped))
        if self.split.loops:
            body = "\n".join(block.text for block in self.blocks[start + 1 :])
            self.blocks[start:] = [Block("validate", f"{self.blocks[start].text}\n{indent(body, '    ')}")]

    def _placed_steps(self):
        steps = list(self.recipe.steps)
        piped = []
        while steps and steps[-1].estimator and len(piped) < self.recipe.piped:
            piped.insert(0, steps.pop())
        count = len(steps) if self.split.cv else self.recipe.before
        if self.split in splits.FRAME_SPLITS:
            count = min(count, sum(step.on_frame for step in steps))

        def suits(step):
            if step.resamples:
                return self.split.at_random
            return not (step.changes_rows and self.split == splits.TWO_FILES)

        # What can only be done to one table at a time is passed over after the split, unless it is first.
        if steps and steps[0].on_frame and not (steps[0].apply or steps[0].resamples):
            count = max(count, 1)
        self.has_gaps = bool(steps) and steps[0] in FILLS and (count == 0 or suits(steps[0]))
        after = [step for step in steps[count:] if step.apply or step.resamples]
        return list(filter(suits, steps[:count])), after, piped

    def _table(self, names):
        return names.X if self.taken_apart else names.frame

    def _targets(self, names):
        return names.y if self.taken_apart else f'{names.frame}["{self.target}"]'

    def _fill_in(self, template, names, **more):
        known = {"t": self._table(names), "y": self._targets(names), "frame": self.whole.frame}
        return template.format(**known | {"target": self.target, "k": max(self.width - 1, 1)} | more)

    def _add(self, purpose, template, names, **more):
        self.blocks.append(Block(purpose, self._fill_in(template, names, **more)))

    def _load(self):
        name = ("churn" if self.target == CLASSES else "houses") + ("_raw" if self.has_gaps else "")
        reader = self.recipe.reader

        def read(part=""):
            return f'pd.{reader}("{name}{part}.{reader.removeprefix("read_").replace("excel", "xlsx")}")'

        if self.split != splits.TWO_FILES:
            return self._add("load", f"{{t}} = {read()}", self.whole)
        lines = [f"known = {read('_train')}", f"unseen = {read('_test')}", "boundary = len(known)"]
        return self._add(
            "load", "\n".join([*lines, "{t} = pd.concat([known, unseen], ignore_index=True)"]), self.whole
        )

    def _take_apart(self, parts):
        if self.taken_apart:
            return
        style = self.recipe.picks_features
        features = str(self.columns).replace("'", '"')
        template = f"{{X}} = {{t}}[{features}]\n{{name}} = {{y}}"
        if style == "as arrays":
            template = f"{{X}} = {{t}}[{features}].to_numpy()\n{{name}} = {{y}}.values"
        elif style == "by dropping":
            others = ["city", "note", "site", "fold", "clinic", "weight", "unused", "spare", self.target]
            dropped = str(others).replace("'", '"')
            template = f'{{name}} = {{y}}\n{{X}} = {{t}}.drop(columns={dropped}, errors="ignore")'
        text = "\n".join(self._fill_in(template, part, X=part.X, name=part.y) for part in parts)
        self.blocks.append(Block("pick_features", text))
        self.taken_apart, self.width = True, len(self.columns)
        self.arrays = self.target_is_array = style == "as arrays"
        self.whole_is_current = parts == [self.whole]

    def _both_parts(self):
        """The table and targets of all rows, as the parts now stand."""
        if self.whole_is_current:
            return {"t": self._table(self.whole), "y": self._targets(self.whole)}

        def joined(name, is_array):
            parts = f"[{name(self.train)}, {name(self.test)}]"
            return f"np.concatenate({parts})" if is_array else f"pd.concat({parts}, ignore_index=True)"

        return {"t": joined(self._table, self.arrays), "y": joined(self._targets, self.target_is_array)}

    def _prepare(self, step, parts, source, from_all=False):
        if not step.on_frame:
            self._take_apart(parts)
        if step.needs_frame and (self.arrays or self.target_is_array):
            return
        number = len(self.blocks)
        learnt = f"step{number}" if self.recipe.naming == "usual" else f"{MISLEADING[number % 8]}_{number}"
        reusable = "{v}" in step.at_once or len(parts) == 1
        if step.resamples:
            lines = [self._fill_in(step.at_once, source, v=learnt)]
        elif step.at_once and (not step.apply or (self.recipe.at_once and reusable and not from_all)):
            lines = [self._fill_in(step.at_once, source, v=learnt)]
            lines += [self._fill_in(step.apply, part, v=learnt) for part in parts[1:]]
        else:
            lines = [self._fill_in(step.learn, source, v=learnt, **(self._both_parts() if from_all else {}))]
            lines += [self._fill_in(step.apply, part, v=learnt) for part in parts]
        self.blocks.append(Block("prepare", "\n".join(filter(None, lines))))
        self.columns += [step.adds] if step.adds else []
        self.arrays |= step.gives_array
        self._narrow(step)

    def _narrow(self, step):
        self.width = {None: self.width, -1: self.width - 1}.get(step.width, step.width)

    def _split(self, joined):
        split, whole, train, test = self.split, self.whole, self.train, self.test
        tables = {"X": self.arrays, "y": self.target_is_array} if self.taken_apart else {"frame": False}
        lines = []
        if split == splits.TWO_FILES and not (joined or self.taken_apart):
            lines = [f"{train.frame}, {test.frame} = known, unseen"]
        elif split.options:
            parts = ", ".join(getattr(part, table) for table in tables for part in (train, test))
            given = ", ".join(getattr(whole, table) for table in tables)
            lines = [f"{parts} = train_test_split({given}, {split.options})"]
        elif split.train:
            for table, is_array in tables.items():
                rows = getattr(whole, table) + ("" if is_array or split.by_mask else ".iloc")
                parts = f"{getattr(train, table)}, {getattr(test, table)}"
                lines.append(f"{parts} = {rows}[{split.train}], {rows}[{split.test}]")
        pieces = [split.setup, "\n".join(lines)]
        for piece in pieces if split.loops else ["\n".join(filter(None, pieces))]:
            self._add("split", piece, whole, train=train.frame, test=test.frame)

    def _model(self, piped):
        if self.recipe.model_sees == "test" and not self.split.cv:
            # So few rows may hold one class alone, which the other models and steps refuse.
            return MODELS[self.target][0][0]
        model, parameter = MODELS[self.target][self.recipe.model]
        if piped:
            members = []
            for step in piped:
                members.append(self._fill_in(step.estimator, self.whole))
                self._narrow(step)
            parameter = f"{model.partition('(')[0].lower()}__{parameter}"
            maker = "imblearn.pipeline.make_pipeline" if piped[-1].resamples else "make_pipeline"
            model = f"{maker}({', '.join(members)}, {model})"
        if self.recipe.tuned:
            model = f'GridSearchCV({model}, {{{{"{parameter}": [0.1, 1.0]}}}}, cv=2)'
        return model

    def _cross_validate(self, model):
        arguments = f"model, {{t}}, {{y}}, {self.split.cv}"
        scoring = self.recipe.scoring
        if self.recipe.tuned and scoring == "metric" and "groups" not in self.split.cv:
            model = f"{model.removesuffix('cv=2)')}{self.split.cv})"
            text = "model.fit({t}, {y})\nprint(model.best_score_)"
        elif scoring == "stored predictions" and not any(name in arguments for name in ["Time", "Repeated"]):
            text = (
                f"predicted = cross_val_predict({arguments})\nprint({METRICS[self.target]}({{y}}, predicted))"
            )
        elif scoring == "metric":
            text = f'results = cross_validate({arguments})\nprint(results["test_score"].mean())'
        else:
            text = f"print(cross_val_score({arguments}).mean())"
        self._add("build", f"model = {model}", self.whole)
        self._add("evaluate", text, self.whole)

    def _fit_and_score(self, model):
        extra = "" if self.split.loops or self.recipe.model_sees != "train" else self.recipe.extra
        train = self.train
        self._add("build", f"model = {model}", train)
        if extra == "inner folds":
            self._add("validate", "print(cross_val_score(model, {t}, {y}, cv=2).mean())", train)
        if extra == "validation part":
            cut = "X_fit, X_dev, y_fit, y_dev = train_test_split({t}, {y}, random_state=0)"
            self._add("validate", f"{cut}\nprint(model.fit(X_fit, y_fit).score(X_dev, y_dev))", train)
        seen = {"train": {}, "all": self._both_parts(), "test": {"t": self.test.X, "y": self.test.y}}
        self._add("fit", "model.fit({t}, {y})", train, **seen[self.recipe.model_sees])
        if extra == "training score":
            self._add("report", 'print("training score", model.score({t}, {y}))', train)
        metric = METRICS[self.target]
        scorings = {
            "method": "print(model.score({t}, {y}))",
            "metric": f"print({metric}({{y}}, model.predict({{t}})))",
            "stored predictions": f"predicted = model.predict({{t}})\nprint({metric}({{y}}, predicted))",
        }
        self._add("evaluate", scorings[self.recipe.scoring], self.test)
        if extra == "rival":
            rival = f"rival = {MODELS[self.target][0][0]}.fit({train.X}, {train.y})"
            self._add("compare", f"{rival}\nprint(rival.score({{t}}, {{y}}))", self.test)
        if extra == "final refit":
            self._add("refit", "model.fit({t}, {y})", train, **self._both_parts())
