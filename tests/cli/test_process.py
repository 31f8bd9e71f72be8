"""The command line as a real process: start-up, signals and a full disk."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import omicsieve as sv
from omicsieve.errors import WORDING
from omicsieve.options.commands import as_flag
from tests.support import simulate, write_study

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


def command(*arguments):
    return [sys.executable, "-m", "omicsieve", *map(str, arguments)]


def test_help_imports_no_numerical_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "omicsieve", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "discover" in run.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "sklearn", "matplotlib"}


def test_kernels_compile_once_under_a_message(tmp_path):
    code = (
        "import logging, numpy; logging.basicConfig(level='INFO')\n"
        "from omicsieve.stats.columns import constant_columns\n"
        "constant_columns(numpy.ones((2, 2)), numpy.arange(2))"
    )
    settings = {"env": {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True}
    runs = [subprocess.run([sys.executable, "-c", code], check=True, **settings) for _ in range(2)]
    assert [b"Compiling" in run.stderr for run in runs] == [True, False]


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_output_and_resumes(how, cli, tmp_path):
    table, y = simulate(p=30)
    slow = tmp_path / "slow.toml"
    slow.write_text('format_version = 2\nextends = "quick"\npermutation_statistic = "search"')
    arguments = ["discover", *write_study(tmp_path, table, y), "--protocol", slow]
    arguments += ["--permutations", 39, "--out", tmp_path / "out"]
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        while len(list(tmp_path.glob("out.partial/*.journal"))) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate()[1]
    assert not (tmp_path / "out").exists()
    code, _, err = cli(*arguments)
    assert (code, "resuming" in err) == (0, True)
    assert not (tmp_path / "out.partial").exists()
    cohort = sv.read(tmp_path / "data.csv", samples=tmp_path / "samples.csv", outcome="class")
    with WORDING.set(as_flag):
        unbroken = sv.discover(cohort, slow, permutations=39, jobs=1).summary.model_dump_json()
    assert json.loads((tmp_path / "out/result.json").read_text()) == json.loads(unbroken)


@posix_only
def test_a_disk_that_fills_gives_one_message_and_spoils_nothing(cli, tmp_path):
    import resource

    arguments = ["discover", *write_study(tmp_path, *simulate()), "--protocol", "quick"]
    arguments += ["--jobs", 1, "--overwrite", "--out", tmp_path / "out"]
    assert cli(*arguments).code == 0
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}
    run = subprocess.run(
        command(*arguments, "--seed", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith("Error: Cannot write")
    after = (path for path in (tmp_path / "out").rglob("*.*") if ".partial" not in str(path))
    assert before == {path: path.read_bytes() for path in after}


@pytest.mark.parametrize(
    ("kind", "panel_only"),
    [("binary", True), ("multiclass", False), ("continuous", True), ("survival", False)],
)
def test_a_linear_model_predicts_without_numba_or_scipys_modules(tmp_path, kind, panel_only):
    table, y = simulate(kind, 60, 200, 1.0, 0)
    loading = np.random.default_rng(0).normal(size=(60, 1))
    table = 2 ** (table + loading + np.linspace(5, 12, 200))
    table.iloc[::7, ::3] = np.nan
    cohort = sv.Cohort(table, y)
    sv.discover(cohort, "quick", panel_only=panel_only, jobs=1).model.save(tmp_path / "model.json")
    table.iloc[:12].to_csv(tmp_path / "new.csv")
    code = (
        "import atexit, sys; from omicsieve.cli import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
        "main(['predict', 'model.json', 'new.csv'])"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert len(run.stdout.splitlines()) == 13, run.stderr
    imported = set(run.stderr.split())
    assert "pandas" in imported
    assert not imported & {"numba", "scipy.special", "scipy.linalg", "scipy.sparse", "sklearn"}
