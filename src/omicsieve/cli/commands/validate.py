from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import omicsieve
from omicsieve.cli.options import Data, Prevalence, Reading, Running, Standardise, command, told

if TYPE_CHECKING:
    from omicsieve.api.results import Result


@command
def validate(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model.json. Further .json files are rivals.")
    ],
    data: Data,
    reading: Reading,
    running: Running,
    standardise: Standardise = False,
    prevalence: Prevalence = None,
) -> None:
    """Test a locked model on an independent cohort."""
    rivals = [item for item in data if item.lower().endswith(".json")]
    tables = [item for item in data if item not in rivals]
    models = {str(path): omicsieve.load_model(path) for path in (model, *rivals)}
    first = models[str(model)]
    if reading.outcome is None:
        outcome, *event = first.stored.outcome
        reading = replace(reading, outcome=outcome, event=reading.event or next(iter(event), None))

    def study(seed: int, **_: Any) -> Result:
        cohort = first.read(*tables, **asdict(reading))
        # Unless it is stated, the positive class is the model's, whichever is the rarer here.
        link = first.stored.model.link.facing(cohort.outcome)
        told(cohort.replace(outcome=link.match(cohort.outcome)))
        result: Result = omicsieve.validate(
            models, cohort, standardise=standardise, prevalence=prevalence, seed=seed
        )
        return result

    running.run("validate", study)
