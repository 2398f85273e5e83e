"""Each fixture gives the findings that its comments mark, and no others.

`# expect: CODE` marks a finding, `# todo: CODE` a known miss and `# todo-false: CODE` a known false alarm.
A `todo` of either kind fails once the gap closes. `oracle/test_invariance.py` holds the examples and the
rules' fixtures to the same findings when they are wrapped in `main()` or cut into cells.

A script or project whose name ends in `_sound` must also have evaluations, all of them verified. In any
other script, `# verdict: verified` or `# verdict: unverified` on a line asserts that of its evaluations.
"""

import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

import leaklint
from leaklint.rules import rules
from leaklint.sources.reading import read

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = ("examples", "rules", "libraries", "idioms", "semantics")
SCRIPTS = sorted(path for kind in KINDS for path in FIXTURES.glob(f"{kind}/*.py"))
PROJECTS = sorted(FIXTURES.glob("projects/*/"))
MARK = re.compile(r"# (expect|todo|todo-false): (LK\d{3}(?:, LK\d{3})*)")

VERDICT = re.compile(r"# verdict: (\w+)")


class Site(NamedTuple):
    path: Path
    cell: int | None
    line: int
    code: str

    def __str__(self):
        cell = f"cell {self.cell}:" if self.cell else ""
        return f"{self.path.name}:{cell}{self.line}: {self.code}"


def marks(paths):
    return {
        Site(path, cell.number, number, code): kind
        for path in paths
        for cell in read(path).cells
        for number, line in enumerate(cell.text.split("\n"), 1)
        for kind, codes in MARK.findall(line)
        for code in codes.split(", ")
    }


def site(finding):
    return Site(*finding.location[:3], finding.code)


def disagreements(findings, marked):
    found = Counter(map(site, findings))
    problems = [f"{place} is reported twice" for place, count in found.items() if count > 1]
    problems += [f"{site(f)} is not marked: {f.message}" for f in findings if site(f) not in marked]
    for place, kind in marked.items():
        if kind == "expect" and place not in found:
            problems.append(f"{place} is missed")
        elif kind == "todo" and place in found:
            problems.append(f"{place} is now found: change `todo` to `expect`")
        elif kind == "todo-false" and place not in found:
            problems.append(f"{place} is no longer reported: remove `todo-false`")
    return problems


def assert_as_marked(findings, marked):
    problems = disagreements(findings, marked)
    assert not problems, "\n".join(problems)


def check_script(path):
    """A file named after a rule turns it on, so advice is checked only in its own file."""
    own_rule = re.findall(r"^LK\d{3}", path.name.upper())
    return leaklint.check(path, extend_select=own_rule, cache=False)


def programs(folder):
    return sorted([*folder.rglob("*.py"), *folder.rglob("*.ipynb")])


@pytest.fixture(params=PROJECTS, ids=lambda folder: folder.name)
def project(request, tmp_path, monkeypatch):
    """A copy that is its own repository, so that nothing around it imports its modules."""
    root = shutil.copytree(request.param, tmp_path.resolve() / request.param.name)
    (root / ".git").mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def path(request, tmp_path):
    """A copy that is alone in its repository, so that no other fixture saves a file that it reads."""
    (tmp_path / ".git").mkdir()
    return Path(shutil.copy(request.param, tmp_path.resolve()))


@pytest.mark.parametrize(
    "path", SCRIPTS, indirect=True, ids=lambda path: path.relative_to(FIXTURES).as_posix()
)
def test_a_script_gives_its_marked_findings(path):
    assert_as_marked(check_script(path), marks([path]))


@pytest.mark.parametrize(
    "path", [p for p in SCRIPTS if p.stem.endswith("_sound")], indirect=True, ids=lambda path: path.stem
)
def test_a_sound_script_is_verified(path):
    assert_verified(path)


@pytest.mark.parametrize(
    "project", [p for p in PROJECTS if p.name.endswith("_sound")], indirect=True, ids=str
)
def test_a_sound_project_is_verified(project):
    assert_verified(project)


def assert_verified(path):
    evaluations = leaklint.audit(path, cache=False).evaluations
    assert {e.verdict for e in evaluations} == {"verified"}, [gap for e in evaluations for gap in e.gaps]


@pytest.mark.parametrize(
    "path", [p for p in SCRIPTS if VERDICT.search(p.read_text())], indirect=True, ids=lambda path: path.stem
)
def test_a_script_gives_its_marked_verdicts(path):
    evaluations = leaklint.audit(path, cache=False).evaluations
    lines = enumerate(path.read_text().split("\n"), 1)
    marked = {number: {mark[1]} for number, line in lines if (mark := VERDICT.search(line))}
    assert {n: {str(e.verdict) for e in evaluations if e.location.line == n} for n in marked} == marked


def test_a_project_gives_its_marked_findings(project):
    assert_as_marked(leaklint.check(project, cache=False), marks(programs(project)))


def test_one_file_of_a_project_gives_the_findings_that_touch_it(project):
    whole = leaklint.check(project, cache=False)
    crosses_files = any(len(finding.paths) > 1 for finding in whole)
    assert crosses_files or project.name.endswith("_sound"), "no leak here crosses files"
    for path in programs(project):
        alone = leaklint.check(path, cache=False)
        assert [f for f in whole if path in f.paths or f in alone] == alone, path.name


def test_every_rule_about_leaks_or_advice_has_a_fixture_that_it_reports():
    marked = marks(FIXTURES.glob("rules/*.py"))
    assert {place.code for place, kind in marked.items() if kind == "expect"} == set(rules()) - {"LK001"}


@pytest.mark.parametrize(
    ("step", "mark", "problem"),
    [
        ("StandardScaler", "# expect: LK101", None),
        ("StandardScaler", "# todo-false: LK101", None),
        ("StandardScaler", "", "LK101 is not marked"),
        ("StandardScaler", "# todo: LK101", "LK101 is now found"),
        ("StandardScaler", "# expect: LK101, LK102", "LK102 is missed"),
        ("Normalizer", "# todo: LK101", None),
        ("Normalizer", "# expect: LK101", "LK101 is missed"),
        ("Normalizer", "# todo-false: LK101", "LK101 is no longer reported"),
    ],
)
def test_a_mark_holds_only_while_it_is_true(tmp_path, step, mark, problem):
    path = tmp_path.resolve() / "program.py"
    path.write_text(f"X = {step}().fit_transform(X)  {mark}\nprint(cross_val_score(SVC(), X, y))\n")
    problems = disagreements(check_script(path), marks([path]))
    assert [problem in text for text in problems] == ([True] if problem else [])
