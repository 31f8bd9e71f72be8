from types import SimpleNamespace

import pytest

import omicsieve as sv
from omicsieve.app.findings import note_findings
from tests import support


@pytest.mark.parametrize(("effect", "doubtful"), [(0.0, True), (2.0, False)])
def test_a_later_run_of_a_model_without_signal_is_doubtful(effect, doubtful, tmp_path):
    model = sv.discover(support.cohort(effect=effect), support.protocol(), jobs=1).model
    sv.recalibrate(model, support.cohort(effect=effect, seed=1), out=tmp_path / "out", jobs=1)
    run = SimpleNamespace()
    note_findings(run, {"result.json": tmp_path / "out/result.json"}, "")
    assert run.is_doubtful is doubtful
