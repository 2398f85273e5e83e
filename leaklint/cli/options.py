"""The command line."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from leaklint import __version__
from leaklint.cli.command import Exit, Request, execute
from leaklint.cli.terminal import show, tell
from leaklint.config.selection import rule_named
from leaklint.config.settings import FAIL_LEVELS
from leaklint.errors import UsageError
from leaklint.reports import FORMATS

_Command = Callable[..., None]
_FILE = click.Path(dir_okay=False, path_type=Path)
_EPILOG = """Settings also go in [tool.leaklint] in pyproject.toml; flags win.

Exit status: 0 if nothing fails the run, 1 on findings, 2 on wrong usage or an internal error."""


def _list_option(name: str, metavar: str, description: str) -> Callable[[_Command], _Command]:
    """An option that may be repeated, and takes values separated by commas."""

    def split(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
        values = [value.strip() for text in given for value in text.split(",") if value.strip()]
        if given and not values and name == "--select":
            raise click.BadParameter("name at least one rule")
        return values if given else None

    return click.option(name, metavar=metavar, multiple=True, callback=split, help=description)


@click.command(epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", nargs=-1)
@_list_option("--select", "RULES", "Run only these rules: codes, prefixes or names, separated by commas.")
@_list_option("--extend-select", "RULES", "Also run these rules.")
@_list_option("--ignore", "RULES", "Do not run these rules.")
@click.option("--strict/--no-strict", default=None, help="Report unverified evaluations as findings (LK002).")
@click.option("--fail-on", type=click.Choice(FAIL_LEVELS), help="Least failing severity. [default: warning]")
@_list_option("--exclude", "GLOBS", "Pass over these files and folders.")
@click.option("--force-exclude/--no-force-exclude", default=None, help="Exclude even paths that are named.")
@click.option("--stdin-filename", metavar="NAME", help="The file that standard input stands for.")
@click.option(
    "--baseline", type=_FILE, help='Report only findings that this file does not record; "" for none.'
)
@click.option("--write-baseline", type=_FILE, help="Record today's findings in this file.")
@click.option(
    "--since", metavar="REF", help="Report only findings that touch or come from changes since a git ref."
)
@click.option(
    "--pre-commit", is_flag=True, help="For the hook: check only PATHS, and what the commit brings about."
)
@click.option("--unused-suppressions", is_flag=True, help="List, and fail on, needless suppressions.")
@click.option("--fix", is_flag=True, help="Rewrite the leaks that can be mended, and report the rest.")
@click.option("--diff", is_flag=True, help="Print the patch that --fix would apply, and write nothing.")
@click.option("--format", "--output-format", type=click.Choice(FORMATS), default="full", show_default=True)
@click.option("-o", "--output-file", type=_FILE, help="Write the report to this file.")
@click.option("--audit", is_flag=True, help="Set out each evaluation: its verdict, rows and gaps.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule.")
@click.option("--graph", type=_FILE, help="Draw a program's dataflow, or a folder's stages, as DOT.")
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes. [default: all cores]")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached results.")
@click.option("--lsp", is_flag=True, help="Serve an editor over standard input and output.")
@click.option("--list-rules", is_flag=True, help="List the rules and exit.")
@click.option("--explain", metavar="RULE", help="Print a rule's manual and exit.")
@click.version_option(__version__, "-V", "--version", message="leaklint %(version)s")
def command(list_rules: bool, explain: str | None, **options: Any) -> None:
    """Find train/test leakage in Python scripts and notebooks, without running them.

    PATHS are files or folders, by default the working directory. `-` reads standard input.
    """
    try:
        status = _teach(explain) if list_rules or explain is not None else execute(Request(**options))
    except (UsageError, OSError) as error:
        tell(f"error: {error}")
        status = Exit.ERROR
    except Exception as error:
        # Python's own status for a crash is 1, which would read as "findings".
        tell(f"error: internal error: {type(error).__name__}: {error}")
        status = Exit.ERROR
    sys.exit(int(status))


def run() -> None:
    """Left to itself, click answers Ctrl-C with status 1, which would read as "findings"."""
    try:
        sys.exit(command.main(prog_name="leaklint", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        raise KeyboardInterrupt from None
    finally:
        gc.freeze()  # so that Python does not search every tree for garbage on its way out


def _teach(rule: str | None) -> Exit:
    from leaklint.cli import manual
    from leaklint.reports.explanations import explanation

    show(manual.listing() if rule is None else explanation(rule_named(rule)))
    return Exit.CLEAN
