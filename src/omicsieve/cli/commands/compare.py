from typing import TYPE_CHECKING, Annotated, Any

import typer

import omicsieve
from omicsieve.cli.ontology_options import GeneOntology
from omicsieve.cli.options import Data, Reading, Running, command

if TYPE_CHECKING:
    from omicsieve.api.results import Result


@command
def compare(
    data: Data,
    reading: Reading,
    running: Running,
    gene_ontology: GeneOntology,
    methods: Annotated[
        str, typer.Option(metavar="A,B", help="Selectors; 'default' is the eight classic rankers.")
    ] = "default",
    top: Annotated[int, typer.Option(help="The length of the lists to compare.")] = 10,
    sizes: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Panel sizes of the curves; by default 1 to 100."),
    ] = None,
    subsamples: Annotated[int, typer.Option(help="How many subsamples to draw.")] = 20,
    fraction: Annotated[float, typer.Option(help="The share of samples in each.")] = 0.9,
) -> None:
    """Compare selection methods by overlap, biological function, stability and accuracy."""

    def study(**how: Any) -> Result:
        return omicsieve.compare(  # type: ignore[no-any-return]
            reading.read(data),
            methods,
            top=top,
            sizes=sizes,
            subsamples=subsamples,
            fraction=fraction,
            ontology=gene_ontology.load(),
            **how,
        )

    running.run("compare", study)
