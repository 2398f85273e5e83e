"""Rewrites the functions of a pandas fixture as a Polars user would write them."""

import ast
import copy

import pandas as pd
import polars as pl

RENAMED = {
    "astype": "cast",
    "copy": "clone",
    "cumsum": "cum_sum",
    "drop_duplicates": "unique",
    "dropna": "drop_nulls",
    "fillna": "fill_null",
    "isin": "is_in",
    "isna": "is_null",
    "merge": "join",
    "notna": "is_not_null",
    "sort_values": "sort",
    "tolist": "to_list",
}
KEYWORDS = {"frac": "fraction", "replace": "with_replacement", "random_state": "seed", "periods": "n"}
FILLS = {"bfill": "backward", "ffill": "forward"}
IN_POLARS = {*dir(pl.DataFrame), *dir(pl.Expr), *dir(pl.Series), "agg"}
ONLY_IN_PANDAS = {*dir(pd.DataFrame), *dir(pd.Series)} - IN_POLARS - {"transform"}
PANDAS_KEYWORDS = {"axis", "inplace", "method", "level", "indicator", "subset"}


def code(template, *parts):
    return ast.parse(template.format(*(ast.unparse(p) if isinstance(p, ast.AST) else p for p in parts))).body[
        0
    ]


def expression(template, *parts):
    return code(template, *parts).value


def listed(call):
    return ", ".join(map(ast.unparse, [*call.args, *call.keywords]))


class Columns(ast.NodeTransformer):
    """`df["a"]` becomes `pl.col("a")`, and what is done group by group gets an `over`."""

    def __init__(self, table):
        self.table = ast.unparse(table)

    def visit_Call(self, node):
        match node.func:
            case ast.Attribute(ast.Subscript(ast.Call(ast.Attribute(table, "groupby"), [key]), name), method):
                if ast.unparse(table) != self.table:
                    return node
                match method, node.args:
                    case "transform", [ast.Constant(statistic)]:
                        return expression("pl.col({}).{}().over({})", name, statistic, key)
                    case "shift" | "diff" | "cumsum", _:
                        return expression("pl.col({}).{}({}).over({})", name, method, listed(node), key)
            case ast.Attribute(_, "fit_transform" | "transform" | "predict" | "fit_predict" | "map"):
                pass
            case ast.Attribute():
                return self.generic_visit(node)
        return node

    def visit_Subscript(self, node):
        is_column = ast.unparse(node.value) == self.table and isinstance(node.slice, ast.Constant | ast.Name)
        return expression("pl.col({})", node.slice) if is_column else self.generic_visit(node)


class Twin(ast.NodeTransformer):
    def visit_Assign(self, node):
        match node.targets:
            case [ast.Subscript(ast.Name() as table, ast.Constant(str()) | ast.JoinedStr() as name)]:
                value = self.visit(Columns(table).visit(node.value))
                if isinstance(value, ast.Constant):
                    value = expression("pl.lit({})", value)
                column = "({1}).alias({2})" if "pl." in ast.unparse(value) else "pl.Series({2}, {1})"
                return code("{0} = {0}.with_columns(" + column + ")", table, value, name)
        return self.generic_visit(node)

    def visit_Subscript(self, node):
        match node:
            case ast.Subscript(table, ast.List() as names, ast.Load()):
                return expression("{}.select({})", self.visit(table), names)
            case ast.Subscript(ast.Name() as table, ast.Compare() as mask, ast.Load()):
                condition = self.visit(Columns(table).visit(copy.deepcopy(mask)))
                return (
                    expression("{}.filter({})", table, condition) if "pl." in ast.unparse(condition) else node
                )
            case ast.Subscript(ast.Attribute(table, "iloc"), key, ast.Load()):
                return expression("{}[{}]", self.visit(table), ast.unparse(key).strip("()"))
        return self.generic_visit(node)

    def visit_Attribute(self, node):
        self.generic_visit(node)
        return expression("{}.to_numpy()", node.value) if node.attr == "values" else node

    def visit_Call(self, node):
        if not isinstance(node.func, ast.Attribute):
            return self.generic_visit(node)
        node.func.value = self.visit(node.func.value)
        node.args = list(map(self.visit, node.args))
        node.keywords = list(map(self.visit, node.keywords))
        given = {keyword.arg: keyword.value for keyword in node.keywords}
        if ast.unparse(node.func.value) == "pd":
            return self.function(node, given)
        return self.method(node, given)

    def function(self, node, given):
        match node.func.attr, node.args, sorted(given):
            case "read_csv", [path], []:
                return expression("pl.read_csv({})", path)
            case "read_csv", [path], ["parse_dates"]:
                return expression("pl.read_csv({}, try_parse_dates=True)", path)
            case "read_csv", [path], ["index_col", "parse_dates"]:
                return expression("pl.read_csv({}, try_parse_dates=True).sort({})", path, given["index_col"])
            case "concat", [tables], [] | ["ignore_index"]:
                return expression("pl.concat({})", tables)
            case "get_dummies", [table], []:
                return expression("{}.to_dummies()", table)
            case "to_datetime", [column], []:
                return expression("{}.str.to_datetime()", column)
            case "qcut" | "cut", [column, bins], _:
                return expression("{}.{}({})", column, node.func.attr, bins)
            case "merge_asof", [left, right], _:
                strategy = given.get("direction", "'backward'")
                return expression("{}.join_asof({}, on={}, strategy={})", left, right, given["on"], strategy)
        return node

    def method(self, node, given):
        receiver, name = node.func.value, node.func.attr
        match receiver, name:
            case ast.Call(ast.Attribute(column, "rolling")), _:
                arguments = listed(receiver).replace("window=", "window_size=")
                return expression("{}.rolling_{}({})", column, name, arguments)
            case ast.Subscript(ast.Call(ast.Attribute(table, "groupby"), [key]), column), "mean" | "median":
                return expression(
                    "dict({}.group_by({}).agg(pl.col({}).{}()).iter_rows())", table, key, column, name
                )
            case _, "map" if isinstance(node.args[0], ast.Name | ast.Dict):
                return expression("{}.replace_strict({})", receiver, node.args[0])
            case _, "reset_index" if "drop" in given:
                return receiver
            case _, "drop" if "columns" in given and len(given) == 1:
                return expression("{}.drop({})", receiver, given["columns"])
            case _, "rename" if "columns" in given and len(given) == 1:
                return expression("{}.rename({})", receiver, given["columns"])
            case _, "bfill" | "ffill":
                return expression("{}.fill_null(strategy={!r})", receiver, FILLS[name])
        if name in ("sample", "shift"):
            for keyword in node.keywords:
                keyword.arg = KEYWORDS.get(keyword.arg, keyword.arg)
            node.keywords += [ast.keyword("shuffle", ast.Constant(True))] if name == "sample" else []
        node.func.attr = RENAMED.get(name, name)
        return node


def is_pandas(node):
    match node:
        case ast.Name("pd") | ast.Subscript(ctx=ast.Store()):
            return True
        case ast.Attribute(owner, name):
            return name in ONLY_IN_PANDAS and ast.unparse(owner) != "np"
    return isinstance(node, ast.keyword) and node.arg in PANDAS_KEYWORDS


def in_polars(source):
    """The program, with each function rewritten that can be in full, and the names of those functions."""
    module, rewritten = ast.parse(source), []
    for position, function in enumerate(module.body):
        if isinstance(function, ast.FunctionDef):
            twin = Twin().visit(copy.deepcopy(function))
            if ast.dump(twin) != ast.dump(function) and not any(map(is_pandas, ast.walk(twin))):
                module.body[position] = twin
                rewritten.append(function.name)
    return "import polars as pl\n" + ast.unparse(module), rewritten
