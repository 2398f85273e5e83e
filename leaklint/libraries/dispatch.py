"""Sends each call to the user's code, to a library's handler, or to the treatment of the unknown."""

from abc import ABC
from collections.abc import Sequence

from leaklint.flow.events import Evaluation
from leaklint.flow.taints import of_kind
from leaklint.libraries.call import Call, handlers
from leaklint.libraries.catalogue import Catalogue
from leaklint.libraries.frames.coercion import as_table, known_frame
from leaklint.libraries.frames.expressions import Expression, deferred, expression_method
from leaklint.libraries.frames.indexing import write_through
from leaklint.libraries.frames.rowwise import combine
from leaklint.libraries.frames.table import Table, new_table
from leaklint.libraries.frames.time_series import Accessor
from leaklint.libraries.learning.estimator import Estimator, estimator
from leaklint.libraries.learning.estimator_methods import FITS, PREDICTS, SCORES, USES_DATA, estimator_method
from leaklint.libraries.learning.modelling import unknown_model
from leaklint.libraries.learning.networks import ForwardPass, backward, forward, optimiser_step
from leaklint.libraries.learning.splitting import fold_positions
from leaklint.libraries.python.attributes import get_attribute
from leaklint.libraries.python.dictionaries import dict_method
from leaklint.libraries.python.items import get_item
from leaklint.libraries.python.lists import list_method
from leaklint.libraries.python.strings import string_method
from leaklint.libraries.showing import show
from leaklint.libraries.unknown import derived_unknown, escape, unknown_call
from leaklint.values.machine import Machine
from leaklint.values.objects import Class, Instance, Keywords, Namespace, Routine
from leaklint.values.values import NONE, Const, Dict, External, Method, OneOf, Seq, Unknown, Value, Variable
from leaklint.vocabulary import CLASSES, Entry, Kind

_CONVENTIONS = {
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib",
    "sns": "seaborn",
    "xgb": "xgboost",
    "lgb": "lightgbm",
}
_SKLEARN_MODULES = ("metrics", "model_selection", "preprocessing", "linear_model", "ensemble", "svm", "tree")
_LOGGING = frozenset(
    {"info", "debug", "warning", "write", "writelines", "writerow", "log", "add_scalar", "success"}
)
_RANDOM_METHODS = frozenset(
    {"permutation", "shuffle", "choice", "rand", "random", "uniform", "normal", "random_sample"}
)
_COMMON_METHODS = frozenset(
    {"append", "get", "items", "join", "pop", "insert", "count", "format", "split", "update"}
)


class Dispatcher(Machine, ABC):
    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue = catalogue

    def never_imported(self, name: str) -> Value:
        """What a name means that nothing defined: a builtin, or the library's name of that spelling."""
        dotted = _CONVENTIONS.get(name) or self.catalogue.spelled(name)
        if name in _SKLEARN_MODULES:
            dotted = f"sklearn.{name}"
        return External(dotted) if dotted else Unknown(name=name)

    def attribute(self, value: Value, name: str) -> Value:
        if isinstance(value, External):
            return External(f"{value.name}.{name}")
        return get_attribute(self, value, name)

    def item(self, value: Value, key: Value) -> Value:
        return get_item(self, value, key)

    def invoke(
        self, callee: Value, arguments: Sequence[Value] = (), keywords: Keywords | None = None
    ) -> Value:
        callee, keywords = callee.resolved, keywords or {}
        if isinstance(callee, Routine):
            return callee.call(arguments, keywords)
        if isinstance(callee, External):
            return self._call_library(callee, arguments, keywords)
        if isinstance(callee, Class):
            return self._instantiate(callee, arguments, keywords)
        if isinstance(callee, Method):
            return self.call_method(callee.receiver, callee.name, arguments, keywords)
        if isinstance(callee, OneOf):
            return self.any_of(callee.options, lambda option: self.invoke(option, arguments, keywords))
        if (
            isinstance(callee, Instance)
            and (method := callee.find("__call__"))
            and not callee.find("forward")
        ):
            return self.invoke(method, arguments, keywords)
        if isinstance(callee, Instance | Estimator) and arguments:
            return self._call_object(callee, arguments, keywords)
        return unknown_call(self, [*arguments, *keywords.values()])

    def _call_library(self, callee: External, arguments: Sequence[Value], keywords: Keywords) -> Value:
        entry = self.catalogue.find(callee.name)
        takes_expressions = entry is not None and entry.handler == "column_expression"
        if not takes_expressions and Expression in map(type, arguments):
            return deferred(self, arguments, lambda values: combine(self, values))
        if entry is None:
            return unknown_call(self, [*arguments, *keywords.values()])
        return self._handle(entry, callee.name.rpartition(".")[2], arguments, keywords)

    def _call_object(
        self, callee: Instance | Estimator, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        """A layer transforms, a network predicts, and a loss scores."""
        if isinstance(callee, Estimator) and callee.entry.kind is Kind.TRANSFORMER:
            return self.call_method(callee, "transform", arguments)
        if of_kind(arguments[0].taints, ForwardPass) and len(arguments) > 1:
            return unknown_call(self, [*arguments, *keywords.values()])
        return forward(self, self._stand_in(callee) if isinstance(callee, Instance) else callee, arguments[0])

    def _handle(self, entry: Entry, name: str, arguments: Sequence[Value], keywords: Keywords) -> Value:
        call = Call(self, entry, name, arguments, keywords)
        return estimator(call) if entry.kind in CLASSES else handlers()[entry.handler or entry.kind](call)

    def _instantiate(self, of: Class, arguments: Sequence[Value], keywords: Keywords) -> Instance:
        instance = Instance(of)
        if initialiser := instance.find("__init__"):
            self.invoke(initialiser, arguments, keywords)
            return instance
        fields = [name for ancestor in reversed(of.lineage) for name in ancestor.fields]
        given = {**dict(zip(fields, arguments, strict=False)), **keywords}
        instance.members = {name: Variable(value) for name, value in given.items()}
        if finisher := instance.find("__post_init__"):
            self.invoke(finisher)
        return instance

    def _stand_in(self, instance: Instance) -> Estimator:
        if not isinstance(instance.stand_in, Estimator):
            names = (base.name for base in instance.of.foreign_bases if isinstance(base, External))
            entry = next(
                (e for name in names if (e := self.catalogue.find(name)) and e.kind in CLASSES), None
            )
            instance.stand_in = Estimator(entry, Dict({}), None) if entry else unknown_model()
        return instance.stand_in

    def call_method(
        self, receiver: Value, method: str, arguments: Sequence[Value] = (), keywords: Keywords | None = None
    ) -> Value:
        receiver, keywords = receiver.resolved, keywords or {}
        if method == "backward" and not isinstance(receiver, Instance):
            return backward(self, arguments[0] if arguments and not receiver.taints else receiver)
        if method == "step" and isinstance(receiver, Unknown):
            return optimiser_step(self)
        if isinstance(receiver, Table):
            return self._send_to_table(receiver, method, arguments, keywords)
        if isinstance(receiver, Estimator):
            return estimator_method(self, receiver, method, arguments, keywords)
        if isinstance(receiver, Instance):
            return self._send_to_instance(receiver, method, arguments, keywords)
        if isinstance(receiver, External | Namespace):
            return self.invoke(self.attribute(receiver, method), arguments, keywords)
        if isinstance(receiver, Unknown):
            return self._send_to_unknown(receiver, method, arguments, keywords)
        if isinstance(receiver, Seq):
            value = list_method(self, receiver, method, arguments, keywords)
            return value or self._send_to_table(as_table(self, receiver), method, arguments, keywords)
        if isinstance(receiver, Dict):
            return dict_method(self, receiver, method, arguments, keywords)
        if isinstance(receiver, Const):
            return string_method(self, receiver, method, arguments, keywords)
        if isinstance(receiver, OneOf):
            return self.any_of(
                receiver.options, lambda option: self.call_method(option, method, arguments, keywords)
            )
        if isinstance(receiver, Expression):
            return expression_method(self, receiver, method, arguments, keywords)
        if isinstance(receiver, Accessor):
            return new_table(self, receiver.frame)
        if isinstance(receiver, Method):
            return self.call_method(receiver.receiver, receiver.name, arguments, keywords)
        return unknown_call(self, [*arguments, *keywords.values()])

    def _send_to_table(
        self, table: Table, method: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        entry = self.catalogue.find(f"frame.{method}")
        if entry is None:
            if method in USES_DATA:
                return estimator_method(self, unknown_model(), method, arguments, keywords)
            return unknown_call(self, [table, *arguments, *keywords.values()])
        before = table.frame
        value = self._handle(entry, method, [table, *arguments], keywords)
        if value is NONE and table.frame.columns is not before.columns:
            write_through(self, table)
        return value

    def _send_to_instance(
        self, instance: Instance, method: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        own = instance.find(method)
        if own is None and method == "fit_transform" and instance.find("transform"):
            self.call_method(instance, "fit", arguments, keywords)
            return self.call_method(instance, "transform", arguments[:1])
        if own is None:
            value = estimator_method(self, self._stand_in(instance), method, arguments, keywords)
            return instance if value is instance.stand_in else value
        fits = len(self.flow.fits)
        value = self.invoke(own, arguments, keywords)
        # A model that is written from scratch shows no fit and no prediction of its own.
        if method in FITS and arguments and instance.find("predict") and len(self.flow.fits) == fits:
            estimator_method(self, self._stand_in(instance), method, arguments, keywords)
        elif (
            method in PREDICTS | SCORES
            and arguments
            and instance.stand_in
            and not of_kind(value.taints, Evaluation)
        ):
            return estimator_method(self, self._stand_in(instance), method, arguments, keywords)
        return value

    def _send_to_unknown(
        self, receiver: Unknown, method: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        values = [*arguments, *keywords.values()]
        takes_data = bool(values) and isinstance(values[0].resolved, Table | Unknown | Seq)
        if takes_data and method in USES_DATA and method != "search":
            return self._use_unknown_estimator(receiver, method, arguments, keywords)
        if method == "split" and takes_data and (len(values) > 1 or known_frame(self, values[0])):
            return fold_positions(self, receiver, values[:2], None)
        if method in _LOGGING or method.startswith("log_"):
            show(self, values)
        elif method == "copy":
            return Unknown(receiver.taints, receiver.step, reveal=lambda: receiver)
        elif method == "get" and arguments and isinstance(arguments[0], Const):
            return self.item(receiver, arguments[0])
        elif method in _RANDOM_METHODS and values:
            return self.invoke(External(f"numpy.random.{method}"), arguments, keywords)
        elif method not in _COMMON_METHODS and not receiver.text and self.catalogue.find(f"frame.{method}"):
            return self._send_to_table(as_table(self, receiver), method, arguments, keywords)
        if not any(isinstance(value.resolved, Table) for value in values):
            return derived_unknown(
                self, [receiver, *values], receiver if receiver.reveal and not values else None
            )
        return unknown_call(self, [receiver, *values])

    def _use_unknown_estimator(
        self, receiver: Unknown, method: str, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        if "transform" in method:
            return unknown_call(self, [*arguments, *keywords.values()][:1])
        if (
            len(arguments) > 2
            and len({frame.rows for value in arguments if (frame := known_frame(self, value))}) > 1
        ):
            return unknown_call(self, arguments)  # it is given both parts, and scores for itself
        receiver.became = model = unknown_model()
        model.name = receiver.name
        model.settings = Dict.of({"given": Unknown(receiver.taints)})
        return estimator_method(self, model, method, arguments, keywords)

    def returned_to_nobody(self, value: Value) -> None:
        show(self, [value])
        escape(self, [value])
