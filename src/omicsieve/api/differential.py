"""Testing each feature against the outcome."""

from pathlib import Path
from typing import Unpack

import pandas as pd

from omicsieve.api.command import with_options
from omicsieve.api.read import Data, cohort_of
from omicsieve.api.results import KeysOf, Result
from omicsieve.document.page import Page
from omicsieve.ontology.ontology import load_ontology
from omicsieve.options.commands import Differential
from omicsieve.options.groups import only
from omicsieve.options.shared import GeneOntology
from omicsieve.readers.cohort.gene_sets import read_gene_sets
from omicsieve.report.differential.methods import methods_markdown
from omicsieve.report.differential.page import differential_page
from omicsieve.studies.differential import study
from omicsieve.studies.differential.summary import DifferentialSummary


class DifferentialResult(Result, KeysOf[DifferentialSummary]):
    """The result of `differential`. Where they apply, `tables` also has "contrasts", "studies" and
    "gene_sets"."""

    def __init__(self, analysis: study.Differential) -> None:
        super().__init__(analysis.summary, analysis.tables)
        self._analysis = analysis

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self._analysis.summary.caution}"

    @property
    def table(self) -> pd.DataFrame:
        """The content of differential.csv, with a row for each feature, the strongest first."""
        return self.tables["differential"]

    @property
    def methods(self) -> str:
        """The text of methods.md."""
        return methods_markdown(self._analysis)

    def page(self) -> Page:
        return differential_page(self._analysis)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        (folder / "methods.md").write_text(self.methods, "utf-8")


@with_options
def differential(cohort: Data, **options: Unpack[Differential]) -> DifferentialResult:
    """Test each feature against the outcome, allowing for covariates, batches and groups.

    The list is chosen with the outcomes, so never give it to `discover` on the same samples.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The `table` of effects, intervals, p-values and false discovery rates.

    Examples:
        >>> result = sv.differential(sv.demo_cohort())
        >>> result.table["symbol"][0]
        'ABL1'
    """
    given = options["gene_sets"]
    sets = None if given is None else read_gene_sets(given)
    cohort = cohort_of(cohort, options)
    terms = load_ontology(**only(GeneOntology, options))
    analysis = study.differential(
        cohort,
        [collection for collection in (sets, terms) if collection is not None],
        fdr=options["fdr"],
        normalise=options["normalise"],
        skew_correction=options["skew_correction"],
        seed=options["seed"],
    )
    return DifferentialResult(analysis)
