from pathlib import Path

from leaklint.cli.supported import listing

PAGE = Path(__file__).parents[2] / "docs" / "libraries.md"


def test_the_list_of_libraries_is_current():
    remedy = "run: python -m leaklint.cli.supported docs/libraries.md"
    assert f"\n\n{listing()}\n" in PAGE.read_text(encoding="utf-8"), remedy


def test_the_list_names_packages_and_not_the_standard_library():
    assert "`sklearn`" in listing()
    assert "`pickle`" not in listing()
