"""Programs that could make the interpreter hang or fill the memory. Each ends in its leak or a limit."""

import json
import resource
import subprocess
import sys

import pytest

import leaklint

LOAD = 'df = pd.read_csv("a.csv")\nX, y = df.drop(columns="t"), df["t"]\n'
LEAK = "X = StandardScaler().fit_transform(X)\nprint(cross_val_score(SVC(), X, y))\n"
FOUND, REFUSED, CUT_SHORT = "LK101", "LK001", "LK002"


def doubling(argument):
    calls = (f"def f{n}(a):\n    return f{n + 1}(a) + f{n + 1}(a)\n" for n in range(40))
    return "".join(calls) + f"def f40(a):\n    return a\nf0({argument})\n"


PROGRAMS = {
    "huge_sum": ("a = " + "+".join("b" * 200_000) + "\n", REFUSED),
    "brackets": ("a = " + "(" * 5_000 + ")" * 5_000 + "\n", REFUSED),
    "long_sum_of_columns": ("a = " + "+".join(f"df.c{n}" for n in range(3_000)) + "\n", FOUND),
    "elifs": (
        "if k == 0:\n    a = X\n" + "".join(f"elif k == {n}:\n    a = X + {n}\n" for n in range(1, 900)),
        FOUND,
    ),
    "branches": ("".join(f"if k{n}:\n    X = X + {n}\n" for n in range(3_000)), FOUND),
    "flag_column_under_branches": (
        "df['part'] = 'a'\n" + "".join(f"if k{n}:\n    df['c{n}'] = 0\n" for n in range(100)),
        FOUND,
    ),
    "early_returns": (
        "def f(X):\n" + "".join(f"    if k{n}:\n        return X\n" for n in range(3_000)),
        FOUND,
    ),
    "masked_pieces_of_an_output": (
        "import torch\nout = torch.nn.Linear(2, 2)(torch.tensor(X.values))\n"
        + "".join(f"out = out[out > {n}] + out[out < -{n}.5]\n" for n in range(40)),
        FOUND,
    ),
    "mutual_recursion": ("def a(X):\n    return b(X)\ndef b(X):\n    return a(X) + a(X)\na(X)\n", FOUND),
    "doubling_numbers": (doubling("1"), FOUND),
    "doubling_tables": (doubling("X"), CUT_SHORT),
    "doubling_lambdas": (
        "f0 = lambda a: a\n"
        + "".join(f"f{n + 1} = lambda a: f{n}(a) + f{n}(a)\n" for n in range(30))
        + "f30(X)\n",
        CUT_SHORT,
    ),
    "doubling_expressions": (
        "import polars as pl\ne = pl.col('a')\n" + "e = e + e\n" * 40 + "df.with_columns(e)\n",
        CUT_SHORT,
    ),
    "doubling_stars": ("a = [1]\n" + "a = [*a, *a]\n" * 60, FOUND),
    "pipeline_within_itself": (
        "steps = []\np = Pipeline(steps)\nsteps.append(('p', p))\np.fit(X, y)\n",
        CUT_SHORT,
    ),
    "power_tower": (
        "a = 9 ** 9 ** 9\nb = 1 << 10 ** 12\nc = 'a' * 10 ** 12\nd = [0] * 1000000000000\n",
        FOUND,
    ),
    "huge_range": ("for i in range(10 ** 12):\n    a = X[i]\nb = list(range(1000000000000))\n", FOUND),
    "doubling_values": (
        "s, l, n = 'ab', [1], 3\n" + "s = s + s\nl = l + l\nl += l\nn = n * n\nl = [l, l]\n" * 60,
        FOUND,
    ),
    "self_containing": (
        "a = []\na.append(a)\nb = {}\nb['b'] = b\nprint(a, b)\npd.DataFrame(a), pd.DataFrame(b)\n",
        FOUND,
    ),
    "nested_loops": (
        "".join(" " * n + f"for a{n} in ['p', 'q', 'r']:\n" for n in range(60)) + " " * 60 + "X[a0]\n",
        FOUND,
    ),
    "many_columns": (
        "".join(f"df['c{n}'] = df['c{n}'].fillna(df['c{n}'].mean())\n" for n in range(3_000)),
        FOUND,
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("name", PROGRAMS)
def test_ends_in_a_result_and_spares_the_other_files(name, tmp_path):
    code, expected = PROGRAMS[name]
    (tmp_path / "hard.py").write_text(LOAD + code + LEAK)
    (tmp_path / "other.py").write_text(LOAD + LEAK)
    command = [
        sys.executable,
        "-m",
        "leaklint",
        "--no-cache",
        "--format",
        "json",
        *["--strict"] * (expected == CUT_SHORT),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=capped)
    findings = json.loads(run.stdout)["findings"]
    assert (run.returncode, run.stderr) == (1, "")
    assert [(f["path"], f["code"]) for f in findings] == [("hard.py", expected), ("other.py", FOUND)]
    assert expected == FOUND or "limit" in findings[0]["message"]


def test_findings_made_before_the_step_limit_are_kept(monkeypatch):
    monkeypatch.setattr("leaklint.flow.limits.STEPS", 500)
    audit = leaklint.audit_source(LOAD + LEAK + doubling("df"))
    assert [finding.code for finding in audit.findings] == [FOUND]
    assert [gap.reason for evaluation in audit.evaluations for gap in evaluation.gaps] == ["limit"]


def test_many_undecided_arguments_cost_few_steps_and_leave_a_gap(monkeypatch):
    monkeypatch.setattr("leaklint.flow.limits.STEPS", 2_000)
    choices = "".join(f"c{at} = df[['a']] if flag{at} else [df['b']]\n" for at in range(14))
    audit = leaklint.audit_source(
        LOAD + choices + f"X = pd.concat([{', '.join(f'c{at}' for at in range(14))}], axis=1)\n" + LEAK
    )
    messages = [gap.message for evaluation in audit.evaluations for gap in evaluation.gaps]
    assert [finding.code for finding in audit.findings] == [FOUND]
    assert any("combinations of arguments" in message for message in messages)
