"""How `make` chooses a Python and keeps `.venv`, tried with stand-ins for the interpreters."""

import os
import shutil
import subprocess

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

# It names itself, makes a .venv that points to it, and logs each install.
PYTHON = """#!/bin/sh
case "$1 $2" in
  "-m venv") rm -rf .venv; mkdir -p .venv/bin; touch .venv/pyvenv.cfg
             for name in python pip omicsieve; do ln -s {path} .venv/bin/$name; done ;;
  "-m pip") echo {path} >> installs ;;
  -c*) {condition} && echo {path} ;;
esac
"""


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("Makefile", "pyproject.toml", "constraints.txt", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    for tool in ("make", "sh", "rm", "mkdir", "touch", "ln"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def install(clone, name, condition="true"):
    path = clone / "bin" / name
    path.write_text(PYTHON.format(path=path, condition=condition))
    path.chmod(0o755)


def make(clone, *settings):
    environment = {"PATH": str(clone / "bin")}
    command = ["make", "demo", *settings]
    return subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)


def installs(clone):
    return [os.path.basename(line) for line in (clone / "installs").read_text().splitlines()]


def test_a_venv_is_kept_for_its_own_python_and_rebuilt_for_another(clone):
    install(clone, "python3.14")
    install(clone, "python3.15")
    for settings in ([], [], ["PYTHON=python3.15"], ["PYTHON=python3.15"], []):
        assert make(clone, *settings).returncode == 0
    assert installs(clone) == ["python3.14", "python3.15", "python3.14"]


def test_an_old_python3_is_passed_over(clone):
    install(clone, "python3", condition="false")
    assert "no Python 3.14 or later" in make(clone).stderr
    install(clone, "python3.15")
    assert "PYTHON=python3 does not run" in make(clone, "PYTHON=python3").stderr
    assert make(clone).returncode == 0
    assert installs(clone) == ["python3.15"]


def test_pyenv_need_not_have_the_version_that_the_project_names(clone):
    install(clone, "python3", condition="[ ! -e .python-version ]")
    assert make(clone).returncode == 0
    assert installs(clone) == ["python3"]
