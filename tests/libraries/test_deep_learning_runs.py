"""Verdicts agree with what happens when a leaky program and its twin run under the real library.

These libraries are too heavy for CI, where every case is skipped. Each row's first feature is its number,
and a hook notes which rows reach a layer while the model is being trained, and which reach it afterwards.
"""

import inspect
import runpy
from pathlib import Path

import pytest

import leaklint

from .test_other_libraries import require

pytestmark = pytest.mark.filterwarnings("ignore")

PROGRAMS = Path(__file__).parents[2] / "fixtures" / "libraries"
LEAKY = {
    "torch": "pytorch_samplers_overlap",
    "lightning": "lightning_setup_splits_again",
    "transformers": "trainer_keeps_best_on_test",
}
ROWS = 200


def rows_seen_by(program):
    """The rows that trained or chose the model, and those that then judged it."""
    import torch

    shaping, judging = set(), set()

    def note(layer, inputs):
        if isinstance(layer, torch.nn.Linear):
            frames = {frame.function for frame in inspect.stack(0)}
            is_training = torch.is_grad_enabled() or not frames.isdisjoint(("fit", "train"))
            (shaping if is_training else judging).update(inputs[0][:, 0].int().tolist())

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        runpy.run_path(str(program))
    return shaping, judging


@pytest.mark.parametrize("twin", ["", "_sound"])
@pytest.mark.parametrize("package", LEAKY)
def test_the_verdict_is_what_happens(package, twin, tmp_path, monkeypatch):
    require(package)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    lines = (f"{number},{number % 7},{number % 2}\n" for number in range(ROWS))
    Path("rows.csv").write_text("number,size,label\n" + "".join(lines))
    program = PROGRAMS / f"{LEAKY[package]}{twin}.py"

    shaping, judging = rows_seen_by(program)

    assert shaping
    assert judging
    verdicts = {str(evaluation.verdict) for evaluation in leaklint.audit(program, cache=False).evaluations}
    assert verdicts == {"leaking" if shaping & judging else "verified"} == {"verified" if twin else "leaking"}
