"""The options of commands that use the Gene Ontology."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from omicsieve.ontology.ontology import Ontology


def _option(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Gene Ontology")


@dataclass(frozen=True)
class GeneOntology:
    go: Annotated[
        str | None, _option("Download the files of human, mouse, rat...", "--go", metavar="SPECIES")
    ] = None
    ontology: Annotated[Path | None, _option("The terms, as go-basic.obo.", metavar="OBO")] = None
    go_annotations: Annotated[Path | None, _option("The genes' terms.", metavar="GAF")] = None
    go_aspect: Annotated[
        str | None, _option("function (the default), process or component.", metavar="NAME")
    ] = None
    go_evidence: Annotated[
        str | None, _option("Only these evidence codes, or 'experimental'.", metavar="A,B")
    ] = None
    go_drop_evidence: Annotated[
        str | None, _option("Not these evidence codes, such as IEA.", metavar="A,B")
    ] = None
    go_refresh: Annotated[bool, _option("Download the files again.", "--go-refresh")] = False

    def load(self) -> Ontology | None:
        """None if no option asks for it."""
        if self == GeneOntology():
            return None
        from omicsieve.ontology.ontology import load_ontology

        return load_ontology(**asdict(self))
