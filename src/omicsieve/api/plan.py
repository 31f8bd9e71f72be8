"""Planning a study from pilot data."""

from pathlib import Path
from typing import Unpack

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.read import Data, check_data, cohort_of
from omicsieve.api.results import KeysOf, Result
from omicsieve.document.page import Page
from omicsieve.options.commands import PROTOCOL, Plan
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.spec import Protocol
from omicsieve.report.plan import plan_page
from omicsieve.studies import plan as study


class PlanResult(Result, KeysOf[study.PlanSummary]):
    """The result of `plan`, with keys such as `forecast` and `validation_samples`."""

    def __init__(self, plan: study.Plan) -> None:
        super().__init__(plan.summary, {"learning_curve": plan.curve})
        self._plan = plan

    def page(self) -> Page:
        return plan_page(self._plan)


@with_options
def plan(
    cohort: Data, protocol: str | Path | Protocol = PROTOCOL.default, **options: Unpack[Plan]
) -> PlanResult:
    """Extrapolate the learning curve of pilot data, and size a validation cohort.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The `learning_curve`, its `forecast`, and the `validation_samples` that are needed.

    Examples:
        >>> sv.plan(sv.demo_cohort(), "quick", interval_width=0.2).validation_samples > 10
        True
    """
    check_data(cohort, options)
    chosen, cohort = load_protocol(protocol), cohort_of(cohort, options)
    return PlanResult(
        study.plan(cohort, chosen, options["interval_width"], options["seed"], workers_of(options))
    )
