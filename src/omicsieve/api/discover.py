"""Finding a panel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omicsieve.api.model import SignatureModel
from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort, require_cohort
from omicsieve.document.page import Page
from omicsieve.ontology.ontology import Ontology, load_ontology
from omicsieve.protocol.file import load_protocol, protocol_text
from omicsieve.protocol.spec import Protocol
from omicsieve.report.discover.methods import methods_markdown
from omicsieve.report.discover.page import discovery_page
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover import study


class DiscoverResult(Result):
    """Beside the keys of result.json: `model`, `predictions`, and `tables["signature"]`."""

    def __init__(self, discovery: study.Discovery) -> None:
        tables = {"signature": discovery.signature, "predictions": discovery.predictions}
        if discovery.enrichment is not None:
            tables["enrichment"] = discovery.enrichment.table
        super().__init__(discovery.summary, tables)
        self._discovery, self.model = discovery, SignatureModel(discovery.model)

    @property
    def methods(self) -> str:
        """The text of methods.md."""
        return methods_markdown(self._discovery)

    def page(self) -> Page:
        return discovery_page(self._discovery)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        self.model.save(folder / "model.json")
        (folder / "protocol.toml").write_text(protocol_text(self._discovery.protocol), "utf-8")
        (folder / "methods.md").write_text(self.methods, "utf-8")


def discover(
    cohort: Cohort,
    protocol: str | Path | Protocol = "standard",
    *,
    max_size: int | None = None,
    panel_only: bool = False,
    integration: str | Sequence[str] | None = None,
    permutations: int | None = None,
    prevalence: float | None = None,
    ontology: str | Path | Ontology | None = None,
    go_annotations: str | Path | None = None,
    go: str | None = None,
    runs_on_cohort: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoints: str | Path | None = None,
) -> DiscoverResult:
    """Find a short panel, and estimate how well the whole procedure predicts in new samples.

    `integration` limits how blocks are combined: "together", "vote" or "stack".
    Predictive values are also given at `prevalence`. With `ontology` and `go_annotations`, or the
    species `go`, the report lists the panel's enriched terms. `runs_on_cohort` counts the analyses
    tried so far, this one included, for methods.md.

    `scheduler` is a Dask client or address. Finished work is kept in the folder `checkpoints`,
    and the same call takes it up again.
    """
    require_cohort(cohort)
    chosen = load_protocol(protocol).adjusted(
        max_size=max_size,
        panel_only=panel_only,
        integration=integration,
        permutations=permutations,
        prevalence=prevalence,
    )
    workers = Workers(jobs, scheduler, checkpoints)
    workers.start()
    terms = load_ontology(ontology, go_annotations, go=go)
    return DiscoverResult(study.discover(cohort, chosen, seed, workers, terms, runs_on_cohort))
