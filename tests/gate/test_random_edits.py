"""After any edit to one file of a project, the hook and --since report what a full run newly does.

To try many more projects: LEAKLINT_FUZZ_EXAMPLES=2000 pytest tests/gate/test_random_edits.py
"""

import os
import shutil

from hypothesis import HealthCheck, Phase, event, given, settings
from hypothesis import strategies as st

from tests.programs import IMPORTS, RESAMPLE, SCALE, SCORE, SPLIT, notebook, program

KEEPS = "def prepare(X):\n    return X\n"
SCALES = f"{IMPORTS}def prepare(X):\n    {SCALE}\n    return X\n"
PREPARES = [
    KEEPS,
    SCALES,
    "def prepare(X):\n    return X.fillna(X.mean())\n",
    "from lib.steps import prepare\n",
    f"{IMPORTS}import config\ndef prepare(X):\n    if config.SCALE:\n        {SCALE}\n    return X\n",
    "from factory import make\ndef prepare(X):\n    return make().fit_transform(X)\n",
    program(RESAMPLE) + KEEPS,
    "def prepare(:\n",
]
STEPS = [
    "pass",
    f"import config, helper\nprint(config.SCALE, helper.prepare)\n{SCALE}",
    "from helper import prepare\nX = prepare(X)",
    "from lib import steps\nX = steps.prepare(X)",
    "from lib import prepare\nX = prepare(X)",
    "from config import FEATURES\nX = df[FEATURES]",
    f"from config import *\nif SCALE:\n    {SCALE}",
    "import factory\nX = factory.make().fit_transform(X)",
    "from study import study\nstudy(X, y, False)",
]
SCRIPTS = [program(f"{step}\n{other}") for step in STEPS for other in (STEPS[0], *STEPS[5:8])]
STUDY = f"{IMPORTS}def study(X, y, scale):\n    if scale:\n        {SCALE}\n    {SPLIT}    {SCORE}"
VERSIONS = {
    "config.py": [
        f"FEATURES = {features}\nSCALE = {flag}\n"
        for features in (["a"], ["a", "label"])
        for flag in (False, True)
    ],
    "factory.py": [
        f"from sklearn.preprocessing import {name}\ndef make():\n    return {name}()\n"
        for name in ("FunctionTransformer", "StandardScaler")
    ],
    "study.py": [STUDY],
    "helper.py": PREPARES,
    "src/helper.py": [KEEPS, SCALES],
    "jobs/helper.py": [KEEPS, SCALES],
    "jobs/__init__.py": [""],
    "lib/__init__.py": ["", KEEPS, "from .steps import prepare\n"],
    "lib/steps.py": [KEEPS, SCALES, "from helper import prepare\n"],
    "train.py": SCRIPTS,
    "jobs/train.py": SCRIPTS,
    "explore.ipynb": list(map(notebook, SCRIPTS)),
}
TEXTS = {name: st.sampled_from([*texts, None]) for name, texts in VERSIONS.items()}
"""None stands for no such file."""
EDITED = st.sampled_from([*["config.py", "factory.py"] * 3, *VERSIONS])
"""Most often the files that are on no trace."""


def save(here, name, text):
    if text is None:
        (here.root / name).unlink(missing_ok=True)
    else:
        here.write(name, text)


def leaks(findings):
    """The files on the way to each leak, by its code and place."""
    return {
        (each["code"], each["path"], each["line"]): {each["path"], *(note["path"] for note in each["trace"])}
        for each in findings
    }


def compare(here, edited, before):
    after = leaks(here.findings())
    new = after.keys() - before.keys()
    event("a new leak away from the edit", any(edited not in after[leak] for leak in new))
    named = [edited] if (here.root / edited).exists() else []
    for arguments in (["--since", "HEAD"], ["--pre-commit", "--force-exclude", *named]):
        reported = leaks(here.findings(*arguments))
        assert new <= reported.keys() <= after.keys(), arguments
        old = [leak for leak, files in reported.items() if before.get(leak) == files and edited not in files]
        # A changed script answers for a helper that cannot be read.
        assert [leak for leak in old if leak[0] != "LK001"] == [], arguments


@settings(
    max_examples=int(os.environ.get("LEAKLINT_FUZZ_EXAMPLES", "8")),
    derandomize="LEAKLINT_FUZZ_EXAMPLES" not in os.environ,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # shrinking would take minutes
    suppress_health_check=list(HealthCheck),
)
@given(project=st.fixed_dictionaries(TEXTS), data=st.data())
def test_the_gate_reports_what_an_edit_brought_about_and_no_other_old_leak(here, project, data):
    for entry in here.root.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    here.git("init")
    here.write("README.md", "")
    for name, text in project.items():
        save(here, name, text)
    here.commit()
    before = leaks(here.findings())
    for edited in data.draw(st.lists(EDITED, min_size=4, max_size=4)):
        save(
            here,
            edited,
            data.draw(st.sampled_from([t for t in [*VERSIONS[edited], None] if t != project[edited]])),
        )
        here.git("add", "--all")
        compare(here, edited, before)
        save(here, edited, project[edited])
