import json
from pathlib import Path

import jsonschema
import pytest

from leaklint.findings import Severity, Suppressed
from leaklint.reports import Report, render

from .samples import finding, note, saying

pytestmark = pytest.mark.usefixtures("short_manuals")

SCHEMA = json.loads((Path(__file__).with_name("schema") / "sarif-schema-2.1.0.json").read_bytes())


def sarif_run(report):
    log = json.loads(render("sarif", report))
    jsonschema.Draft4Validator(SCHEMA).validate(log)
    assert log["$schema"] == SCHEMA["id"]
    return log["runs"][0]


def test_json_loses_nothing(tmp_path):
    text = "a\x1b\udcff##[x] 数据"
    (found,) = json.loads(render("json", saying(text, tmp_path)))["findings"]
    assert (found["path"], found["message"], found["trace"][1]["message"]) == (f"{text}.py", text, text)


def test_sarif_of_a_clean_run(tmp_path):
    run = sarif_run(Report([], 1, tmp_path))
    assert run["results"] == []
    assert run["invocations"][0]["executionSuccessful"]


def test_sarif_owns_up_to_internal_errors(tmp_path):
    (invocation,) = sarif_run(Report([], 1, tmp_path, errors=[(tmp_path / "a.py", "KeyError")]))[
        "invocations"
    ]
    assert not invocation["executionSuccessful"]
    assert invocation["toolExecutionNotifications"][0]["message"]["text"] == "KeyError"


def test_a_code_flow_follows_the_lines_of_the_notebook_file(report):
    lines = (report.cwd / "sales.ipynb").read_text().splitlines()
    steps = sarif_run(report)["results"][-1]["codeFlows"][0]["threadFlows"][0]["locations"]
    for step, (cell, code) in zip(steps, [(2, "fit_transform"), (3, "split"), (4, "score")], strict=True):
        region = step["location"]["physicalLocation"]["region"]
        assert code in lines[region["startLine"] - 1]
        assert region["endColumn"] == len(lines[region["endLine"] - 1]) + 1
        assert step["location"]["message"]["text"].startswith(f"cell {cell}, ")


def test_github_and_gitlab_point_at_the_line_of_the_notebook_file(report):
    text = (report.cwd / "sales.ipynb").read_text()
    line = text[: text.index("fit_transform")].count("\n") + 1
    assert f"file=sales.ipynb,line={line},endLine={line + 2},title=" in render("github", report)
    issue = json.loads(render("gitlab", report))[-1]
    assert issue["location"]["lines"] == {"begin": line, "end": line + 2}
    assert "cell 2, line 2" in issue["description"]


def test_a_notebook_that_is_not_on_disk_is_still_reported(report):
    (report.cwd / "sales.ipynb").unlink()
    assert sarif_run(report)["results"][-1]["message"]["text"].startswith("cell 2, line 2: ")


@pytest.mark.parametrize("format", ["sarif", "github", "gitlab"])
def test_hosts_get_paths_from_the_root_of_the_repository(format, report):
    (report.cwd / ".git").mkdir()
    assert render(format, report._replace(cwd=report.cwd / "lib")) == render(format, report)


def test_sarif_encodes_file_names(tmp_path):
    (result,) = sarif_run(saying("c:é #1%\udcff", tmp_path))["results"]
    assert (
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "c%3A%C3%A9%20%231%25%FF.py"
    )


@pytest.mark.parametrize(
    ("text", "escaped"), [("df[0]", "df[0]"), ("{0}", "{{0}}"), ("steps[a](1)", r"steps\[a\](1)")]
)
def test_sarif_messages_hold_no_links_or_placeholders(text, escaped, tmp_path):
    (result,) = sarif_run(saying(text, tmp_path))["results"]
    assert result["message"]["text"].splitlines() == [escaped, f"help: {escaped}", escaped]


def test_github_escapes_properties_and_messages(tmp_path):
    (command,) = render("github", saying("a,line=9::%0A", tmp_path)).splitlines()
    _, properties, message = command.split("::", 2)
    assert properties.startswith("warning file=a%2Cline=9%3A%3A%250A.py,line=1,endLine=1,col=1,endColumn=4,")
    assert message.startswith("a,line=9::%250A.py:1:1: a,line=9::%250A%0A")


def test_advice_takes_each_hosts_mildest_level(tmp_path):
    report = Report(
        [finding(note(tmp_path / "a.py", "KFold()", "KFold"), severity=Severity.ADVICE)], 1, tmp_path
    )
    assert sarif_run(report)["results"][0]["level"] == "note"
    assert render("github", report).startswith("::notice ")
    assert json.loads(render("gitlab", report))[0]["severity"] == "info"


def test_sarif_carries_suppressed_findings_with_their_reasons(tmp_path):
    above, below, other = (note(tmp_path / "a.py", text, "fit") for text in ("fit", "\nfit", "\n\nfit"))
    comment = note(tmp_path / "a.py", "fit  # noqa", "# noqa").location
    suppressed = [
        Suppressed(finding(above), comment, "a fixed range"),
        Suppressed(finding(other, code="LK201"), comment, ""),
    ]
    report = Report([finding(below)], 1, tmp_path)
    run = sarif_run(report._replace(suppressed=suppressed))
    live, explained, unexplained = run["results"]
    assert [live] == sarif_run(report)["results"]
    assert live["suppressions"] == []
    assert live["partialFingerprints"] != explained["partialFingerprints"]
    (suppression,) = explained["suppressions"]
    assert (suppression["kind"], suppression["justification"]) == ("inSource", "a fixed range")
    assert suppression["location"]["physicalLocation"]["region"]["startColumn"] == 6
    assert "justification" not in unexplained["suppressions"][0]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["LK101", "LK201"]
