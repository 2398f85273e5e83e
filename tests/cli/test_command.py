"""Input, output and exit statuses."""

import json
import os
import signal
import subprocess
import sys

import pytest

import leaklint
from leaklint.cli import terminal
from leaklint.cli.options import command
from leaklint.gate import checking
from leaklint.reports import FORMATS
from tests.programs import CALLER, CLEAN, HELPER, RESAMPLED, SCALE, SCALED, notebook, program
from tests.user import CHECKOUT, COMMAND


def test_version(here):
    assert here.run("--version").stdout == f"leaklint {leaklint.__version__}\n"


def test_every_flag_is_documented():
    manual = "".join(path.read_text("utf-8") for path in (CHECKOUT / "docs").glob("*.md"))
    flags = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
    assert [flag for flag in flags if f"`{flag}" not in manual] == []


@pytest.mark.parametrize("format", FORMATS)
def test_the_status_and_the_report_are_the_same_in_a_file(here, format):
    here.write("a.py", CLEAN)
    assert here.run("--format", format).exit_code == 0
    here.write("é.py", SCALED)
    shown, saved = here.run("--format", format), here.run("--format", format, "-o", "out/report")
    assert (shown.exit_code, saved.exit_code, saved.stdout) == (1, 1, "")
    assert "LK101" in shown.stdout
    assert (here.root / "out/report").read_text("utf-8") == shown.stdout


def test_statistics(here):
    for name, text in {"a.py": RESAMPLED, "b.py": SCALED, "c.py": SCALED}.items():
        here.write(name, text)
    result = here.run("--statistics")
    assert result.exit_code == 1
    assert [line.split()[:2] for line in result.stdout.splitlines()[:2]] == [["2", "LK101"], ["1", "LK201"]]


@pytest.mark.parametrize(("text", "leaks"), [(SCALED, True), (CLEAN, False)], ids=["leaky", "sound"])
def test_the_graph_marks_leaking_paths(here, text, leaks):
    here.write("a.py", text)
    assert here.run("a.py", "--graph", "a.dot").exit_code == leaks
    edges = [line for line in (here.root / "a.dot").read_text("utf-8").splitlines() if " -> " in line]
    assert edges
    assert any("color" in edge for edge in edges) == leaks


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("a.py missing.py", "missing.py: no such file"),
        ("--graph flow.dot", "found no file that one script hands to another"),
        ("--graph a.py b.py", "will not write over a.py"),
        ("--output-file a.py", "will not write over a.py"),
        ("--write-baseline a.py", "will not write over a.py"),
        ("--output-file a.py/report.txt", "cannot write a.py/report.txt"),
        ("--write-baseline known.json --since main", "cannot be used with --since"),
        ("--write-baseline known.json --statistics", "prints no report"),
        ("--statistics --format sarif", "cannot be used with --format sarif"),
        ("--stdin-filename a.py b.py", "give `-` as a path"),
        ("--select=", "name at least one rule"),
        ("--jobs 0", "--jobs"),
        ("--explain lk3", "name one of LK301, LK302, LK303"),
        ("check a.py", "leaklint has no subcommands"),
    ],
)
def test_wrong_usage_is_refused(here, arguments, advice):
    here.write("a.py", SCALED)
    here.write("b.py", SCALED)
    assert advice in here.refusal(*arguments.split())
    assert (here.root / "a.py").read_text() == SCALED


def test_an_empty_folder_passes_with_a_warning(here):
    result = here.run()
    assert result.exit_code == 0
    assert "no scripts or notebooks" in result.stderr


def test_standard_input(here):
    assert here.found("-", stdin=SCALED) == ["<stdin> LK101"]
    assert here.found("-", stdin=notebook(SCALED)) == ["<stdin>.ipynb LK101"]
    assert here.found("-", stdin=b"\xff\xfe") == ["<stdin> LK001"]
    assert here.found("-", stdin=program(f"{SCALE}  # noqa: LK101")) == []


def test_standard_input_stands_in_for_the_named_file(here):
    here.write("src/helper.py", HELPER)
    here.write("src/train.py", CLEAN)
    named = ("--stdin-filename", "src/train.py")
    assert here.found(*named, stdin=CALLER) == ["src/helper.py LK101"]
    assert here.found(*named, "--force-exclude", "--exclude", "src", "-", stdin=SCALED) == []


def test_jobs_and_the_cache_change_no_finding(here):
    here.write("a.py", SCALED)
    here.write("b.py", RESAMPLED)
    cache = here.root.parent / "cache"
    uncached = here.findings("--no-cache", "--jobs", "2")
    assert not cache.exists()
    assert here.findings("--jobs", "1") == here.findings() == uncached != []
    assert cache.exists()


def test_an_internal_error_names_its_file_and_loses_no_other(here, failing_analysis):
    here.write("a.py", SCALED)
    here.write("cursed.py", SCALED)
    result = here.run("--format", "json", "--fail-on", "never", "--jobs", "1")
    assert result.exit_code == 2
    assert "internal error in cursed.py" in result.stderr
    assert [finding["path"] for finding in json.loads(result.stdout)["findings"]] == ["a.py"]


def test_a_fault_outside_the_engine_is_no_finding(here, monkeypatch):
    here.write("a.py", SCALED)
    monkeypatch.setattr(checking.Workspace, "analyse", lambda *_arguments, **_options: {}[1])
    result = here.run()
    assert (result.exit_code, result.stdout, result.stderr) == (2, "", "error: internal error: KeyError: 1\n")


def test_ctrl_c(here):
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-"], preexec_fn=listen, **pipes) as process:
        # More than a pipe holds, so this returns only once leaklint is reading.
        process.stdin.write(b"\n" * 1_000_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"\nInterrupted.\n")
    assert process.returncode == 130


@pytest.mark.parametrize("moment", ["import", "options"])
def test_ctrl_c_during_start_up(here, moment):
    interruptions = {
        "import": "sys.addaudithook(lambda event, it: event == 'import' and it[0] == 'click' and stop())",
        "options": "import click; click.Command.parse_args = stop",
    }
    script = f"import sys\ndef stop(*_): raise KeyboardInterrupt\n{interruptions[moment]}\n"
    script += "import leaklint.cli\nleaklint.cli.main()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted.")


@pytest.mark.parametrize(("flag", "status"), [("--version", 0), ("--help", 0), ("--no-such-flag", 2)])
def test_the_statuses_of_click_s_own_answers(flag, status):
    done = subprocess.run([*COMMAND, flag], capture_output=True, text=True)
    assert (done.returncode, "leaklint" in done.stdout + done.stderr) == (status, True)


@pytest.mark.parametrize("flag", ["--diff", "--fix"])
def test_closing_both_outputs_keeps_the_status(here, flag):
    here.write("a.py", SCALED)
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*COMMAND, flag], stdout=writer, stderr=writer).returncode == int(flag == "--diff")
    os.close(writer)


def test_a_terminal_gets_a_patch_as_text(here, monkeypatch):
    here.write("a.py", SCALED.replace("(X, y)", "(X, y)  # \x1b]0;title\a\tend"))
    assert "# \\x1b]0;title\\x07\tend" in on_a_terminal(monkeypatch, "stdout", "--diff")
    assert b"# \x1b]0;title\a\tend" in here.run("--diff").stdout_bytes


def test_a_failed_write_is_summed_up_as_one(here, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    here.write("a.py", SCALED)
    monkeypatch.setattr(os, "fsync", full)
    result = here.run("--fix")
    assert result.exit_code == 2
    assert result.stderr.splitlines()[1:] == ["Could not write the fix for 1 finding."]
    assert [(path.name, path.read_text()) for path in here.root.iterdir()] == [("a.py", SCALED)]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can give a file away")
def test_a_fixed_file_keeps_its_owner_and_mode_and_looks_edited(here):
    path = here.write("a.py", SCALED)
    os.chown(path, 1234, 5678)
    path.chmod(0o750)
    os.utime(path, (1, 1))
    assert here.run("--fix").exit_code == 0
    status = path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o750)
    assert status.st_mtime > 1


@pytest.mark.parametrize("arguments", [[], ["src/a.py"], ["--since", "HEAD"]])
def test_a_pipe_called_gitignore_stalls_nothing(here, arguments):
    here.git("init")
    here.write("src/a.py", CLEAN)
    here.commit()
    here.write("src/a.py", SCALED)
    os.mkfifo(".gitignore")
    os.mkfifo("src/.gitignore")
    assert subprocess.run([*COMMAND, *arguments], capture_output=True, timeout=60).returncode == 1


def test_messages_show_control_characters_as_text(here):
    here.write("a.py", "x = 1  # leaklint: ignore[\x1bc]\n")
    assert "`\\x1bc`" in here.run().stderr


@pytest.mark.parametrize(("text", "status"), [(CLEAN, 0), (SCALED, 1)], ids=["sound", "leaky"])
def test_a_closed_pipe_keeps_the_status(here, text, status):
    here.write("a.py", text)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


def test_an_output_encoding_that_lacks_a_character(here, monkeypatch):
    here.write("模型.py", SCALED)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = subprocess.run(COMMAND, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "模型.py".encode() in done.stdout


def on_a_terminal(monkeypatch, stream, *arguments):
    """What a run writes to `stream` when that is a terminal."""
    screen, device = os.openpty()
    with os.fdopen(device, "w") as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        with pytest.raises(SystemExit):
            command(list(arguments))
        print("end", file=file, flush=True)
        written = b""
        while not written.endswith(b"end\r\n"):
            written += os.read(screen, 65536)
    os.close(screen)
    return written.removesuffix(b"end\r\n").decode()


def test_colour_is_for_terminals_only(here, monkeypatch):
    here.write("a.py", SCALED)
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" in on_a_terminal(monkeypatch, "stdout", "--format", "concise")
    assert "\x1b[" not in here.run().stdout
    on_a_terminal(monkeypatch, "stdout", "--output-file", "report")
    assert "\x1b[" not in (here.root / "report").read_text("utf-8")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in on_a_terminal(monkeypatch, "stdout", "--format", "concise")


def test_a_long_run_on_a_terminal_shows_a_bar_and_wipes_it(here, monkeypatch):
    here.write("a.py", SCALED)
    here.write("b.py", RESAMPLED)
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 1e9)
    assert on_a_terminal(monkeypatch, "stderr", "--no-cache") == ""
    monkeypatch.setattr(terminal, "QUIET_SECONDS", 0)
    *_, half, whole, wiped, rest = on_a_terminal(monkeypatch, "stderr", "--no-cache").split("\r")
    assert (half[-3:], whole[-3:], wiped, rest) == ("1/2", "2/2", " " * len(whole), "")
    assert here.run("--no-cache").stderr == ""


def test_code_that_trains_nothing_loads_no_parser(here):
    here.write("util.py", "import os\n")
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:]], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "leaklint.cli" in imported
    assert imported.isdisjoint({"libcst", "networkx", "multiprocessing", "leaklint.queries", "leaklint.api"})
