from leaklint.reports import costs
from leaklint.rules import rules
from tests.user import CHECKOUT


def test_the_documented_table_is_the_stored_one():
    assert costs.table(costs.measured()) in (CHECKOUT / "docs/verification.md").read_text("utf-8")


def test_explain_gives_each_rule_its_own_experiment(here):
    by_code = {code: cost for cost in costs.measured() for code in cost.rules}
    assert by_code.keys() < rules().keys()
    for code in rules():
        account = here.run("--explain", code).stdout.partition("## What it cost\n")[2]
        if cost := by_code.get(code):
            assert account.startswith(cost.leak)
            assert f"with the leak  {cost.reported:.2f} ±" in account
            assert f"without it     {cost.honest:.2f} ±" in account
        else:
            assert account == ""


def test_a_leak_that_gained_nothing_is_not_said_to_have():
    assert "made no score" in " ".join(costs.section("LK101").split())
    assert "made no score" not in " ".join(costs.section("LK102").split())
