"""Finding a panel."""

from pathlib import Path
from typing import Unpack

import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.model import SignatureModel
from omicsieve.api.read import Data, check_data, cohort_of, demo_cohort, note_account
from omicsieve.api.results import KeysOf, Result
from omicsieve.document.page import Page
from omicsieve.ontology.ontology import load_ontology
from omicsieve.options.commands import PROTOCOL, Demo, Discover, ProtocolChanges
from omicsieve.options.groups import only
from omicsieve.options.shared import GeneOntology
from omicsieve.protocol.file import load_protocol, protocol_text
from omicsieve.protocol.spec import Protocol
from omicsieve.report.discover.methods import methods_markdown
from omicsieve.report.discover.page import discovery_page
from omicsieve.studies.comparisons.questions import Questions
from omicsieve.studies.discover import study


class DiscoverResult(Result, KeysOf[study.DiscoverySummary]):
    """The result of `discover`, with keys such as `signature` and `performance`.

    Attributes:
        model: The model that was trained on all samples.
        predictions: Each sample's cross-validated prediction.
    """

    model: SignatureModel
    predictions: pd.DataFrame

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


@with_options
def discover(
    cohort: Data, protocol: str | Path | Protocol = PROTOCOL.default, **options: Unpack[Discover]
) -> DiscoverResult:
    """Find a short panel, and estimate how well the whole procedure predicts in new samples.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The panel as `signature`, its `performance`, the `permutation` test and the `model`.

    Examples:
        >>> result = sv.discover(sv.demo_cohort(), "quick", max_size=5)
        >>> len(result.signature) <= 5 and result.performance.estimate > 0.8
        True
    """
    check_data(cohort, options)
    chosen = load_protocol(protocol).adjusted(**only(ProtocolChanges, options))
    workers = workers_of(options)
    workers.start()
    cohort = cohort_of(cohort, options)
    terms = load_ontology(**only(GeneOntology, options))
    return DiscoverResult(
        study.discover(
            cohort,
            chosen,
            options["seed"],
            workers,
            terms,
            options["runs_on_cohort"],
            Questions.of(options),
        )
    )


@with_options
def demo(
    protocol: str | Path | Protocol = PROTOCOL.default, **options: Unpack[Demo]
) -> DiscoverResult:
    """Run `discover` on `demo_cohort()`.

    Args:

    Returns:
        The result of `discover`.

    Examples:
        >>> sv.demo("quick").performance.estimate > 0.8
        True
    """
    note_account(cohort := demo_cohort())
    return discover(cohort, protocol, **options)
