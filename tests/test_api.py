import re

import pytest

import leaklint
from tests.programs import CALLER, CLEAN, HELPER, RESAMPLED, SCALE, SCALED, STEP_LINE, notebook, program
from tests.user import CHECKOUT

pytestmark = pytest.mark.usefixtures("in_a_host")


def codes(findings):
    return [finding.code for finding in findings]


def test_check(here):
    path = here.write("a.py", SCALED)
    (finding,) = leaklint.check("a.py")
    assert isinstance(finding, leaklint.Finding)
    assert (finding.code, finding.severity) == ("LK101", leaklint.Severity.WARNING)
    assert finding.location[:3] == (path, None, STEP_LINE)
    assert leaklint.check() == leaklint.check(path) == leaklint.check(here.root.glob("*.py")) == [finding]
    assert leaklint.check([]) == []


def test_keywords_settings_and_baselines_apply(here):
    here.write("a.py", SCALED)
    here.write("b.py", RESAMPLED)
    assert codes(leaklint.check(select="LK1, LK2")) == ["LK101", "LK201"]
    assert codes(leaklint.check(ignore=["LK2"])) == codes(leaklint.check(exclude="b.py")) == ["LK101"]
    here.run("--write-baseline", "known.json", "a.py")
    assert codes(leaklint.check(baseline="known.json")) == ["LK201"]
    here.configure('ignore = ["LK101"]')
    assert codes(leaklint.check()) == ["LK201"]


def test_check_source(here):
    assert codes(leaklint.check_source(SCALED)) == codes(leaklint.check_source(notebook(SCALED))) == ["LK101"]
    assert codes(leaklint.check_source(CLEAN, extend_select=["LK501"])) == ["LK501"]
    assert codes(leaklint.check_source(SCALED + "def (")) == ["LK001"]
    assert leaklint.check_source(CLEAN) == leaklint.check_source("") == []
    helper = here.write("src/helper.py", HELPER)
    assert [f.location.path for f in leaklint.check_source(CALLER, "src/unsaved.py")] == [helper]


def test_an_audit_agrees_with_the_command(here):
    here.write("a.py", SCALED)
    here.write("b.py", program(f"{SCALE}  # noqa: LK101 a fixed range"))
    audit = leaklint.audit()
    assert audit.findings == leaklint.check()
    assert [(each.finding.code, each.reason) for each in audit.suppressed] == [("LK101", "a fixed range")]
    assert f"{audit}\n" == here.run("--audit").stdout
    assert audit._repr_markdown_() == here.run("--audit", "--format", "markdown").stdout
    assert audit.render("json") == here.run("--format", "json").stdout


def test_mistakes(here):
    with pytest.raises(leaklint.UsageError, match="no such file"):
        leaklint.check("missing")
    with pytest.raises(leaklint.UsageError, match="did you mean `LK101`"):
        leaklint.check_source("", select=["LK110"])
    with pytest.warns(UserWarning, match="did you mean `LK101`") as warned:
        leaklint.check_source(program(f"{SCALE}  # noqa: LK110"))
    assert warned[0].filename == __file__
    with pytest.raises(TypeError, match="selct"):
        leaklint.audit(selct="LK101")
    assert not hasattr(leaklint, "chekc")


def test_an_internal_error_is_raised_with_the_other_findings(here, failing_analysis):
    here.write("a.py", SCALED)
    here.write("cursed.py", SCALED)
    with pytest.raises(leaklint.AnalysisError, match=r"cursed\.py") as raised:
        leaklint.check()
    assert codes(raised.value.findings) == ["LK101"]


def test_the_documented_example(here, capsys):
    here.write("src/a.py", SCALED)
    here.write("notebooks/b.ipynb", notebook(CLEAN))
    exec(re.search(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs/api.md").read_text("utf-8"))[1])
    assert f"a.py {STEP_LINE} LK101 " in capsys.readouterr().out
