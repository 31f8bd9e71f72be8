"""Standard output that is not UTF-8, is full or is closed."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import omicsieve as sv
from omicsieve.cli import main
from tests.support import protocol, simulate, write_study

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
every_command = pytest.mark.parametrize("name", ["predict", "rank", "inspect", "validate", "help"])


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stdout")

    def study(name, seed):
        table, y = (part[48 * seed : 48 * (seed + 1)] for part in simulate(n=96))
        table = table.rename(columns={"g0": "TNF-α"}).add_prefix(f"α-{name}-", axis=0)
        return table, y.set_axis(table.index).replace({"case": "α-case"})

    sv.discover(sv.Cohort(*study("old", 0)), protocol(), jobs=1).save(folder / "result")
    model, new = folder / "result/model.json", write_study(folder, *study("new", 1))
    return {
        "predict": ["predict", model, new[0]],
        "rank": ["rank", *new, "--method", "test"],
        "inspect": ["inspect", *new],
        "validate": ["validate", model, *new, "--jobs", 1, "--out", folder / "out", "--overwrite"],
        "help": ["--help"],
    }


def run(arguments, stdout):
    with redirect_stdout(stdout), pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.mark.parametrize("name", ["predict", "rank", "inspect"])
def test_it_is_utf8_with_plain_line_ends_as_on_linux_so_on_windows(commands, name):
    stdout = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    assert not run(commands[name], stdout)
    written = stdout.buffer.getvalue().decode()
    assert "α" in written
    assert "\r" not in written


@needs_full_device
@every_command
def test_a_full_one_gives_one_message(commands, name, capsys):
    with open("/dev/full", "w") as stdout:
        assert run(commands[name], stdout) == 2
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("Error: Cannot write to stdout: No space left")


@every_command
def test_a_closed_one_is_refused_before_any_work(commands, name, capsys):
    assert run(commands[name], None) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: Cannot write to stdout, which is closed")


def version_to(stdout):
    command = [sys.executable, "-m", "omicsieve", "--version"]
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)


@needs_full_device
def test_python_adds_nothing_at_exit():
    with open("/dev/full", "w") as stdout:
        ended = version_to(stdout)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
def test_a_reader_that_has_left_ends_the_command_in_silence():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as stdout:
        ended = version_to(stdout)
    assert (ended.returncode, ended.stderr) == (1, b"")
