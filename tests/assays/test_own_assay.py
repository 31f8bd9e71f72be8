"""The architecture page's example adds an assay with one file."""

import re
import runpy

import numpy as np
import pandas as pd

import omicsieve as sv
from omicsieve.assays.base import ASSAYS
from tests.support import ROOT, simulate, write_study


def test_an_assay_from_one_file_is_read_discovered_reported_and_predicted(
    cli, tmp_path, monkeypatch
):
    page = (ROOT / "docs/architecture.md").read_text("utf-8").partition("add an assay")[2]
    (tmp_path / "titres.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    monkeypatch.setattr(ASSAYS, "_classes", ASSAYS.classes())
    runpy.run_path(tmp_path / "titres.py")
    table, y = simulate(effect=2)
    study = write_study(tmp_path, 10 * 2 ** np.rint(table - 4).clip(0).add_prefix("titre "), y)

    code, _, notes = cli(
        "discover", *study, "--protocol=quick", "--jobs=1", "--out", tmp_path / "d"
    )
    assert (code, "antibody titres" in notes) == (0, True)
    assert "The titres" in (tmp_path / "d/report.html").read_text("utf-8")
    model = sv.load_model(tmp_path / "d")
    assert model.stored.model.branches[0].assay == "titres"
    calls = model.predict(pd.read_csv(study[0], index_col=0))["prediction"]
    assert np.mean(calls.to_numpy() == y.to_numpy()) > 0.9
