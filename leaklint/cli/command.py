"""What the command does once its options are read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from pathlib import Path

from leaklint import reports
from leaklint.cli.terminal import progress_bar, show, tell, wants_colour
from leaklint.config.settings import Configuration, Overrides
from leaklint.errors import UsageError
from leaklint.gate.changes import check_named, check_since
from leaklint.gate.checking import Checker, Result, absolute, unsaved_path
from leaklint.reports.text import counted, position
from leaklint.sources.reading import from_bytes

STDIN = "-"
MOST_RECORDS_NAMED = 5


class Exit(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    ERROR = 2


@dataclass(frozen=True)
class Request(Overrides):
    """The command line: the settings that it overrides, and what it asks for."""

    paths: tuple[str, ...] = ()
    stdin_filename: str | None = None
    since: str | None = None
    pre_commit: bool = False
    write_baseline: Path | None = None
    unused_suppressions: bool = False
    fix: bool = False
    diff: bool = False
    format: str = "full"
    output_file: Path | None = None
    statistics: bool = False
    audit: bool = False
    graph: Path | None = None
    jobs: int | None = None
    no_cache: bool = False
    lsp: bool = False


def execute(request: Request) -> Exit:
    if request.lsp:
        return _serve(request)
    _refuse_conflicts(request)
    checker = Checker(Configuration(request), jobs=request.jobs, cache=not request.no_cache)
    paths = _paths(request, checker)
    files = checker.find_files(paths)
    if request.graph:
        _write_graph(request.graph, files, checker)
    result = _check(request, checker, paths, files)
    if request.write_baseline:
        return _write_baseline(absolute(request.write_baseline), result, checker)
    accepted = checker.drop_accepted(result)
    is_written = True
    if request.fix or request.diff:
        from leaklint.cli.fixing import mend

        is_written = mend(checker, result, write=request.fix)
    if request.fix:
        checker = replace(checker)  # with a fresh view of the files
        result = _check(request, checker, paths, files)
        accepted = checker.drop_accepted(result)
        # Whatever could be fixed has been.
        result.findings = [replace(finding, fix=()) for finding in result.findings]
    if not request.diff:
        _report(request, result)
    if accepted:
        tell(f'The baseline hides {counted(accepted, "finding")}; use --baseline="" to set it aside.')
    _tell_stale_records(checker, paths, result)
    _tell_problems(result, request.unused_suppressions)
    if result.errors or not is_written:
        return Exit.ERROR
    failed = any(map(checker.configuration.fails, result.findings))
    return Exit.FINDINGS if failed or (request.unused_suppressions and result.unused) else Exit.CLEAN


def _serve(request: Request) -> Exit:
    from importlib.util import find_spec

    settings = {key.name: getattr(request, key.name) for key in fields(Overrides)}
    if request != Request(**settings, unused_suppressions=request.unused_suppressions, lsp=True):
        raise UsageError("--lsp takes no paths, and only the flags that choose which findings count")
    if find_spec("pygls") is None:
        raise UsageError('--lsp needs the `lsp` extra; in a clone of leaklint, run: pip install ".[lsp]"')
    from leaklint.editor.server import serve

    serve(request, unused_too=request.unused_suppressions)
    return Exit.CLEAN


def _refuse_conflicts(request: Request) -> None:
    if request.fix and request.diff:
        raise UsageError("--diff shows what --fix would do, so give only one of them")
    if (request.fix or request.diff) and (
        request.write_baseline or request.stdin_filename or STDIN in request.paths
    ):
        raise UsageError("--fix and --diff work on saved files, not with standard input or --write-baseline")
    if request.diff and (request.output_file or request.statistics or request.format != "full"):
        raise UsageError(
            "--diff prints a patch and no report; leave out --format, --output-file and --statistics"
        )
    if request.write_baseline and request.since is not None:
        raise UsageError("--write-baseline records whole files, so it cannot be used with --since")
    if request.write_baseline and (request.output_file or request.statistics):
        raise UsageError("--write-baseline prints no report; leave out --output-file and --statistics")
    if request.statistics and request.format not in ("full", "concise"):
        raise UsageError(f"--statistics prints a table, so it cannot be used with --format {request.format}")
    if request.audit and (request.diff or request.write_baseline or request.statistics):
        raise UsageError(
            "--audit adds to the report, which --diff, --write-baseline and --statistics replace"
        )
    if request.stdin_filename and request.paths and STDIN not in request.paths:
        raise UsageError("--stdin-filename names standard input, so give `-` as a path")
    # `leaklint --graph train.py` is an easy slip, and would cost the user their program.
    for target in (request.output_file, request.graph, request.write_baseline):
        if target and target.suffix.lower() in (".py", ".ipynb"):
            raise UsageError(f"will not write over {target}: name the file to write, then the code to check")


def _paths(request: Request, checker: Checker) -> list[Path]:
    """The paths to check. Standard input goes into the checker's overlay."""
    names = request.paths or ((STDIN,) if request.stdin_filename else (".",))
    if request.pre_commit and not request.paths:
        return []
    if names[0] == "check" and not Path("check").exists():  # a habit from `ruff check`
        raise UsageError("check: no such file or folder; leaklint has no subcommands, so leave it out")
    paths = [absolute(name) for name in names if name != STDIN]
    if STDIN in names:
        data, name = sys.stdin.buffer.read(), request.stdin_filename
        path = absolute(name) if name else unsaved_path("<stdin>", data.decode(errors="replace"))
        checker.overlay = {path: from_bytes(data, path)}
        paths.append(path)
    return paths


def _check(request: Request, checker: Checker, paths: list[Path], files: list[Path]) -> Result:
    if paths and not files and not request.force_exclude:
        tell("warning: no scripts or notebooks were found")
    with progress_bar() as checker.progress:
        if request.since is None:
            return check_named(checker, paths, files, is_hook=request.pre_commit)
        return check_since(checker, paths, files, request.since)


def _report(request: Request, result: Result) -> None:
    colour = not request.output_file and wants_colour()
    report = reports.Report.of(result, colour=colour, audit=request.audit)
    report = report._replace(is_job_summary=_is_job_summary(request.output_file))
    # Not refused: the GitHub action gives the same flags to each format that it writes.
    if request.audit and request.format in reports.FINDINGS_ONLY:
        tell(f"warning: --format {request.format} has no audit; --strict makes findings of the unverified")
    if request.statistics:
        from leaklint.reports import statistics

        text = statistics.render(report)
    else:
        text = reports.render(request.format, report)
    if request.output_file:
        _save(request.output_file, text)
    else:
        show(text)


def _is_job_summary(output_file: Path | None) -> bool:
    try:
        target = output_file.stat() if output_file else os.fstat(sys.stdout.fileno())
        return os.path.samestat(target, Path(os.environ["GITHUB_STEP_SUMMARY"]).stat())
    except (KeyError, OSError):
        return False


def _tell_stale_records(checker: Checker, paths: list[Path], result: Result) -> None:
    """A record that is left behind would let its leak come back unnoticed."""
    for path, stale in checker.stale_records(result, paths).items():
        named = ", ".join(f"{code} in {name}" for name, code in stale[:MOST_RECORDS_NAMED])
        tell(
            f"warning: {path} has {counted(len(stale), 'record')} with no finding any more "
            f"({named}{', ...' if stale[MOST_RECORDS_NAMED:] else ''}); renew it with --write-baseline"
        )


def _tell_problems(result: Result, unused_too: bool) -> None:
    for notice in dict.fromkeys([*result.mistakes, *(result.unused if unused_too else ())]):
        tell(f"warning: {position(notice.location, Path.cwd())}: {notice.message}")
    for path, message in result.errors:
        tell(f"error: internal error in {path}: {message}")


def _write_baseline(path: Path, result: Result, checker: Checker) -> Exit:
    from leaklint.gate import baseline

    _tell_problems(result, unused_too=False)
    if result.errors:
        raise UsageError("the baseline was not written, because not every file could be checked")
    checked = {file: checker.configuration.of(file).codes_for(file) for file in result.files}
    with _writing(path):
        baseline.write(path, checked, result.findings, checker.source)
    tell(f"Recorded {counted(len(result.findings), 'finding')} in {path}.")
    return Exit.CLEAN


def _write_graph(target: Path, files: list[Path], checker: Checker) -> None:
    from leaklint.analysis import diagram
    from leaklint.reports import dot
    from leaklint.syntax import with_deep_stack

    if len(files) != 1:
        from leaklint.workspace.stage_graph import stage_graph

        graph = stage_graph(files, checker.workspace, lambda path: checker.configuration.of(path).options)
        if not graph:
            raise UsageError(
                "--graph found no file that one script hands to another; name one program to draw"
            )
        _save(target, dot.render_stages(list(graph), graph.edges(data="leaks", default=False), Path.cwd()))
        return
    settings = checker.configuration.of(files[0])
    project = checker.workspace.project
    nodes, edges = with_deep_stack(diagram, project.read(files[0]), project, settings.codes, settings.models)
    _save(target, dot.render(nodes, edges, Path.cwd()))


def _save(path: Path, text: str) -> None:
    with _writing(path):
        path.write_text(text, encoding="utf-8", errors="backslashreplace")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
