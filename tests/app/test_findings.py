"""What the page says of a finished run, and which step it offers first."""

from datetime import UTC, datetime

import pytest

import omicsieve as sv
from omicsieve.app.choices import Choices
from omicsieve.app.findings import note_findings
from omicsieve.app.next_steps import next_steps
from omicsieve.app.runs import Run
from tests.support import simulate


def validation(model):
    arguments, choices = ["validate", model], Choices(study="validate")
    return Run(number=1, created=datetime.now(UTC), choices=choices, arguments=arguments)


@pytest.mark.parametrize("holds", [True, False])
def test_a_model_that_does_not_hold_is_marked_and_not_offered_for_use_first(tmp_path, holds):
    values, y = simulate(n=120, p=20, effect=2)
    model = sv.discover(sv.Cohort(values[:60], y[:60]), "quick", jobs=1).model
    labels = y[60:] if holds else y[60:].sample(frac=1, random_state=0).set_axis(y.index[60:])
    sv.validate(model, sv.Cohort(values[60:], labels), out=tmp_path / "out")
    note_findings(run := validation("file.json"), {"result.json": tmp_path / "out/result.json"}, "")
    assert run.is_doubtful == ("worse than at discovery" in run.finding) == (not holds)
    assert next(iter(next_steps(run, []))) == ("predict" if holds else "recalibrate")


def test_a_published_signature_is_not_offered_for_recalibration():
    assert list(next_steps(validation("file.csv"), [])) == ["predict"]
