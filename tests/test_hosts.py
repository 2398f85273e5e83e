"""A program that imports the API is left as it is, and gets the findings that the command gives."""

import gc
import subprocess
import sys

import libcst as cst
import pytest

import leaklint
from leaklint import process
from leaklint.workspace import scheduling, workers
from tests.programs import SCALE, SCALED, program
from tests.user import CHECKOUT


def shared_state():
    collector = gc.get_threshold(), gc.get_freeze_count()
    return sys.getrecursionlimit(), collector, cst.CSTNode.__post_init__, cst.SimpleWhitespace


@pytest.mark.parametrize("is_ours", [False, True])
def test_only_our_own_process_is_tuned(monkeypatch, is_ours):
    monkeypatch.setattr(process, "_is_ours", is_ours)
    seen, parse_module, before = [], cst.parse_module, shared_state()
    monkeypatch.setattr(cst, "parse_module", lambda code: seen.append(shared_state()) or parse_module(code))
    assert leaklint.check_source(f"{SCALED}# {is_ours}, so that it is parsed anew")
    assert [now != then for now, then in zip(seen[0], before, strict=True)] == [is_ours] * len(before)
    assert shared_state() == before


@pytest.mark.parametrize(
    "code", ["a = b if c else(d if e else f)", "a = " + "+".join("b" * 3000)], ids=["refused layout", "deep"]
)
def test_what_needs_the_tuning_is_done_in_a_process_of_our_own(in_a_host, monkeypatch, code):
    handed_over, in_own_process = [], workers.in_own_process
    monkeypatch.setattr(
        workers, "in_own_process", lambda *job: handed_over.append(job) or in_own_process(*job)
    )
    found = leaklint.check_source(program(f"{code}\n{SCALE}  # in a host"))
    assert ([finding.code for finding in found], len(handed_over)) == (["LK101"], 1)


def test_a_host_leaves_a_long_run_to_a_worker(in_a_host, here, monkeypatch):
    monkeypatch.setattr(scheduling, "WORK_PER_FORKED_PROCESS", 1)
    monkeypatch.setattr(scheduling, "WORK_PER_SPAWNED_PROCESS", 1)
    parsed_here, parse_module = [], cst.parse_module
    monkeypatch.setattr(cst, "parse_module", lambda code: parsed_here.append(code) or parse_module(code))
    here.write("a.py", f"{SCALED}# in a worker")
    assert (len(leaklint.check(jobs=1)), parsed_here) == (1, [])


def test_a_host_and_the_command_agree_on_the_examples(in_a_host, here, monkeypatch):
    monkeypatch.setattr(scheduling, "WORK_PER_FORKED_PROCESS", 10**9)  # all of it in this process
    folder = CHECKOUT / "fixtures/examples"
    report = leaklint.audit(folder, cache=False).render("json")
    assert "LK101" in report
    command = [sys.executable, "-m", "leaklint", "--format=json", "--no-cache", folder]
    assert subprocess.run(command, capture_output=True, text=True).stdout == report
