from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures" / "fixes"
PAIRS = sorted(path.name.removesuffix(".before.py") for path in FIXTURES.glob("*.before.py"))
REFUSED = sorted((FIXTURES / "refused").glob("*.py"))
RULES_WITH_FIXES = {
    "LK101",
    "LK102",
    "LK103",
    "LK104",
    "LK105",
    "LK201",
    "LK205",
    "LK207",
    "LK301",
    "LK302",
    "LK401",
    "LK402",
}


def before(name):
    return (FIXTURES / f"{name}.before.py").read_text(encoding="utf-8")


def after(name):
    return (FIXTURES / f"{name}.after.py").read_text(encoding="utf-8")
