import pytest

from tests.programs import CALLER, HELPER, IMPORTS, LOAD, SCALE, SCALED, SCORE, SPLIT, notebook, program

IGNORE = "# leaklint: ignore[LK101]"
IGNORE_FILE = "# leaklint: ignore-file[LK101]"


@pytest.mark.parametrize(
    "step",
    [
        f"{SCALE}  {IGNORE}",
        f"{SCALE}  {IGNORE} the sensor's range is fixed [by design]",
        f"{SCALE}  #leaklint:ignore[LK201, fit-before-split]",
        f"{SCALE}  # type: ignore  {IGNORE}",
        f"{SCALE}  # noqa: LK101",
        f"{SCALE}  # NOQA:E501,lk101 as agreed",
        f"{SCALE}  # noqa: E501 LK101",
        f"X = (  {IGNORE}\n    StandardScaler().fit_transform(X)\n)",
        f"X = StandardScaler().fit_transform(\n    {IGNORE}\n    X\n)",
        f"X = StandardScaler().fit_transform(\n    X\n)  {IGNORE}",
        f'''note = """it's "quoted"\n# """; quote = "\\""\n{SCALE}  {IGNORE}''',
        f"{SCALE}\n{IGNORE_FILE} a lecture",
    ],
)
def test_silenced(here, step):
    here.write("a.py", program(step))
    result = here.run("--select", "LK101", "--unused-suppressions")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "step",
    [
        f"{SCALE}  # noqa",
        f"{SCALE}  # noqa: E501",
        f"{SCALE}  # noqa: E501 but LK101 is real",
        f"{SCALE}  # noqa: LK102",
        f"{IGNORE}\n{SCALE}",
        f"{SCALE}\npass  {IGNORE}",
        f"if len(X):  {IGNORE}\n    {SCALE}",
        f'{SCALE}; note = "{IGNORE}"',
        f"{SCALE}; note = rf'\\' # noqa: LK101'",
        f'"""\n{IGNORE_FILE}\n"""\n{SCALE}',
    ],
)
def test_not_silenced(here, step):
    here.write("a.py", program(step))
    assert here.found() == ["a.py LK101"]


@pytest.mark.parametrize(
    ("comment", "advice"),
    [
        ("# leaklint: ignore[LK110]", "did you mean `LK101`"),
        ("# noqa: LK1O1", "did you mean `LK101`"),
        ("# noqa: LK10", "incomplete rule `LK10`; name one of LK101"),
        ("# leaklint: ignore", "silences nothing"),
        ("# leaklint: ignore[]", "silences nothing"),
        ("# leaklint: ignore[LK101", "silences nothing"),
        ("# leaklint: disable[LK101]", "silences nothing"),
    ],
)
def test_a_mistake_is_reported_and_silences_nothing(here, comment, advice):
    here.write("a.py", program(f"{SCALE}  {comment}"))
    result = here.run()
    assert result.exit_code == 1
    assert result.stderr.startswith("warning: a.py:8:40: ")
    assert advice in result.stderr


def test_a_mistake_is_reported_in_a_file_with_no_findings(here):
    here.write("a.ipynb", notebook("pass", "\nx = 1  # noqa: LK999"))
    assert "a.ipynb:cell 2:2:8: this suppression names an unknown rule" in here.run().stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("cells", "silenced"),
    [
        ([f"%time {SCALE}  {IGNORE}"], True),
        ([IGNORE_FILE, SCALE], True),
        ([f"pass  {IGNORE}", SCALE], False),
        ([f"%%bash\n{IGNORE_FILE}", SCALE], False),
    ],
)
def test_in_a_notebook(here, cells, silenced, encoding):
    (here.root / "a.ipynb").write_text(notebook(IMPORTS, LOAD, *cells, SPLIT, SCORE), encoding)
    assert here.found() == ([] if silenced else ["a.ipynb LK101"])


def test_unreadable_code_can_be_silenced(here):
    here.write("a.py", SCALED + "x = 1 +* 2  # noqa: LK001\n")
    assert here.found() == []


def test_a_comment_in_a_helper_counts_when_only_its_caller_is_checked(here):
    here.write("helper.py", HELPER.replace(SCALE, f"{SCALE}  {IGNORE}"))
    here.write("train.py", CALLER)
    for path in ("train.py", "helper.py"):
        assert here.run(path, "--unused-suppressions").exit_code == 0


def test_unused_suppressions_are_listed_on_request(here):
    here.write("a.py", program(f"{SCALE}  # noqa: LK101, LK201\n# leaklint: ignore-file[LK301]"))
    assert (here.run().exit_code, here.run().stderr) == (0, "")
    result = here.run("--unused-suppressions")
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        "warning: a.py:8:40: the suppression of LK201 is no longer needed",
        "warning: a.py:9:1: the suppression of LK301 is no longer needed",
    ]


def test_a_suppression_that_could_not_be_judged_is_not_called_unused(here):
    here.write("off.py", program("pass  # noqa: LK502"))
    here.write("broken.py", program(f"{SCALE}  {IGNORE}") + "def (")
    assert here.run("--unused-suppressions").stderr == ""
