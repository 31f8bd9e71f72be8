"""The public names are typed, documented and lazy, and do what the commands do."""

import ast
import doctest
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.api.read import DEMO
from tests.ontology import toy
from tests.support import ROOT, simulate

every_name = pytest.mark.parametrize("name", sv.__all__)


def test_type_checkers_see_the_names_that_load():
    tree = ast.parse(Path(sv.__file__).read_text("utf-8"))
    typed = {
        alias.asname: node.module.removeprefix("omicsieve.")
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    assert typed == sv._HOMES


@every_name
def test_the_parameters_and_the_result_are_documented(name):
    public = getattr(sv, name)
    text = inspect.getdoc(public)
    described = re.findall(r"^    (\w+): \S", text, re.M)
    assert inspect.signature(public).parameters.keys() - set(described) == set()
    assert inspect.isclass(public) or "\nReturns:\n" in text


@every_name
def test_the_example_runs(name, tmp_path):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    obo, gaf = toy.write(tmp_path)
    shutil.move(obo, tmp_path / "go-basic.obo")
    shutil.move(gaf, tmp_path / "goa_human.gaf")
    names = {"sv": sv, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(getattr(sv, name).__doc__, names, name, None, 0)
    with chdir(tmp_path):
        failed, tried = doctest.DocTestRunner(verbose=False).run(example)
    assert tried
    assert not failed


def test_mypy_sees_results_and_keywords_from_outside(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "mine.py").write_text(
        "import omicsieve as sv\n"
        "cohort = sv.read('a.csv', outcome='class')\n"
        "reveal_type(sv.discover(cohort).performance.estimate)\n"
        "reveal_type(sv.audit(len, cohort).overfits)\n"
        "sv.discover(cohort, max_size='ten')\n"
        "sv.discover(cohort, maxsize=10)\n"
        "sv.discover(cohort).performanse\n"
        "sv.discovre\n"
    )
    options = ["--follow-imports=silent", f"--cache-dir={ROOT / '.mypy_cache/outside'}"]
    said = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "mine.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    ).stdout
    assert re.findall(r'Revealed type is "(?:builtins\.)?(\w+)"', said) == ["float", "bool"]
    assert re.findall(r"mine.py:(\d+): error", said) == ["5", "6", "7", "8"]


def test_a_function_given_files_does_what_its_command_does(cli, write, tmp_path):
    values, outcome = simulate(n=30, p=20, effect=2)
    data, sheet = write(values.to_csv()), write(outcome.to_csv(), "sheet.csv")
    reading = {"samples": sheet, "outcome": "class"}
    flags = [data, "--samples", sheet, "--outcome", "class"]
    here, there = tmp_path / "python", tmp_path / "command"

    sv.discover(data, "quick", max_size=3, jobs=1, out=here, **reading)
    cli("discover", *flags, "--protocol=quick", "--max-size=3", "--jobs=1", "--out", there)
    first, second = (json.loads((out / "result.json").read_text()) for out in (here, there))
    assert first["performance"] == second["performance"]
    assert (here / "predictions.csv").read_bytes() == (there / "predictions.csv").read_bytes()

    predicted = sv.predict(here, data)
    printed = cli("predict", there / "model.json", data).out.splitlines()[1:]
    assert [line.split(",")[1] for line in printed] == list(predicted["prediction"])
    lines = sv.inspect(data, **reading)
    assert cli("inspect", *flags).out.splitlines()[-1] == lines[-1]
    assert not any("--" in line for line in (*lines, *first["warnings"]))


def test_reading_options_are_refused_for_a_cohort_that_is_read_already():
    with pytest.raises(sv.InputError, match="`where` says how to read files"):
        sv.discover(sv.Cohort(*simulate()), where="sex=f")
