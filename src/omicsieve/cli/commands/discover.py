from pathlib import Path
from typing import Annotated

import typer

import omicsieve
from omicsieve.cli.ontology_options import GeneOntology
from omicsieve.cli.options import (
    Data,
    Permutations,
    Prevalence,
    ProtocolName,
    Reading,
    Running,
    Seed,
    command,
    told,
)

RunsOnCohort = Annotated[
    int | None, typer.Option(min=1, help="Analyses tried so far, with this one, for methods.md.")
]


@command
def discover(
    data: Data,
    reading: Reading,
    running: Running,
    gene_ontology: GeneOntology,
    protocol: ProtocolName = "standard",
    max_size: Annotated[int | None, typer.Option(help="The most markers to allow.")] = None,
    panel_only: Annotated[
        bool, typer.Option("--panel-only", help="Only recipes that need nothing but the markers.")
    ] = False,
    integration: Annotated[
        str | None, typer.Option(metavar="A,B", help="Combine blocks by together, vote or stack.")
    ] = None,
    permutations: Permutations = None,
    prevalence: Prevalence = None,
    runs_on_cohort: RunsOnCohort = None,
) -> None:
    """Find a panel, estimate its accuracy honestly, and write a model and a report."""
    chosen = omicsieve.load_protocol(protocol).adjusted(
        max_size=max_size,
        panel_only=panel_only,
        integration=integration,
        permutations=permutations,
        prevalence=prevalence,
    )
    running.run(
        "discover",
        lambda **how: omicsieve.discover(
            reading.read(data),
            chosen,
            ontology=gene_ontology.load(),
            runs_on_cohort=runs_on_cohort,
            **how,
        ),
    )


@command
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")] = Path(
        "demo-result"
    ),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier result.")
    ] = False,
    protocol: ProtocolName = "standard",
    permutations: Permutations = None,
    seed: Seed = 0,
    jobs: Annotated[int | None, typer.Option(help="Cores to use; all by default.")] = None,
    scheduler: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run discover on a bundled, real leukaemia cohort."""
    Running(out, overwrite, seed, jobs, scheduler).run(
        "discover",
        lambda **how: omicsieve.discover(
            told(omicsieve.demo_cohort()), protocol, permutations=permutations, **how
        ),
    )
