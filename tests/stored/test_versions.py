"""Files of every released format version still open, whole, and predict as they did."""

import json
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import omicsieve as sv
from tests.support import needs_reader


def predict_in(folder):
    blocks = {path.stem: path for path in sorted((folder / "blocks").iterdir())}
    return sv.load_model(folder).predict(blocks, samples=folder / "samples.csv", batch="batch")


@pytest.fixture(
    scope="module",
    params=sorted(Path(__file__).parent.glob("version_*.zip")),
    ids=lambda path: path.stem,
)
def files(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(request.param, folder)
    return folder


def holds(now, then):
    """Whether all that was stored is still there. A later release may add keys."""
    if isinstance(then, dict):
        now = now if isinstance(now, dict) else vars(now)
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=True))
    return now == then


@pytest.mark.parametrize(("from_vcf", "least"), [(False, 21), (True, 1)])
def test_models(files, from_vcf, least):
    folders = [f for f in files.glob("models/*") if any(f.glob("blocks/*.vcf")) == from_vcf]
    assert len(folders) >= least
    for folder in folders:
        needs_reader(*folder.glob("blocks/*"))
        expected = pd.read_csv(folder / "predictions.csv", dtype={"sample": str})
        predicted = predict_in(folder)[expected.columns]
        pd.testing.assert_frame_equal(predicted, expected, check_dtype=False, rtol=1e-6)
        stored = json.loads((folder / "model.json").read_text("utf-8"))
        del stored["checksum"]
        assert holds(sv.load_model(folder).stored.model_dump(mode="json"), stored), folder.name


def test_protocols_and_results(files):
    protocols, results = list(files.glob("*.toml")), list(files.glob("*.json"))
    assert min(len(protocols), len(results)) >= 4
    for path in protocols:
        loaded = sv.load_protocol(path).model_dump(mode="json")
        assert holds(loaded, tomllib.loads(path.read_text("utf-8"))), path.name
    for path in results:
        assert holds(sv.load_result(path), json.loads(path.read_text("utf-8"))), path.name
