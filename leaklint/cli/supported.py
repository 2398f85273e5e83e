"""The list of supported libraries in docs/libraries.md, which is generated from the tables."""

import re
import sys
from importlib import import_module
from pathlib import Path

from leaklint import libraries
from leaklint.libraries.tables import packages_in

_MARKER = "<!-- Generated from the tables by: python -m leaklint.cli.supported docs/libraries.md -->\n\n"
_NO_LIBRARIES = {*sys.stdlib_module_names, "unknown"}


def listing() -> str:
    """A Markdown table with a row for each family of tables, which its package's docstring describes."""
    rows = ["| Family | Packages |\n|---|---|\n"]
    for folder in sorted({table.parent for table in Path(libraries.__file__).parent.glob("*/*.toml")}):
        family = import_module(f"{libraries.__name__}.{folder.name}").__doc__ or ""
        packages = sorted(packages_in(folder) - _NO_LIBRARIES, key=lambda name: (name.lower(), name))
        rows.append(
            f"| {family.splitlines()[0].rstrip('.')} | {', '.join(f'`{name}`' for name in packages)} |\n"
        )
    return "".join(rows)


if __name__ == "__main__":
    page = Path(sys.argv[1])
    text = re.sub(rf"{re.escape(_MARKER)}(\|.*\n)*", lambda _: _MARKER + listing(), page.read_text("utf-8"))
    page.write_text(text, "utf-8")
