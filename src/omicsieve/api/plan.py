"""Planning a study from pilot data."""

from pathlib import Path
from typing import Any

from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort, require_cohort
from omicsieve.document.page import Page
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.spec import Protocol
from omicsieve.report.plan import plan_page
from omicsieve.runtime.workers import Workers
from omicsieve.studies import plan as study


class PlanResult(Result):
    def __init__(self, plan: study.Plan) -> None:
        super().__init__(plan.summary, {"learning_curve": plan.curve})
        self._plan = plan

    def page(self) -> Page:
        return plan_page(self._plan)


def plan(
    cohort: Cohort,
    protocol: str | Path | Protocol = "standard",
    *,
    interval_width: float = 0.1,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoints: str | Path | None = None,
) -> PlanResult:
    """Extrapolate the learning curve, and size a validation cohort for a 95% interval that wide."""
    require_cohort(cohort)
    workers = Workers(jobs, scheduler, checkpoints)
    return PlanResult(study.plan(cohort, load_protocol(protocol), interval_width, seed, workers))
