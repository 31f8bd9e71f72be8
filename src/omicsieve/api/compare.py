"""Comparing selection methods."""

from typing import Any, Unpack

import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.read import Data, cohort_of
from omicsieve.api.results import KeysOf, Result
from omicsieve.document.page import Page
from omicsieve.ontology.ontology import load_ontology
from omicsieve.options.commands import Compare, Subsampling
from omicsieve.options.groups import only
from omicsieve.options.shared import GeneOntology
from omicsieve.report.compare import comparison_page
from omicsieve.studies.compare import study
from omicsieve.studies.compare.summary import ComparisonSummary


class CompareResult(Result, KeysOf[ComparisonSummary]):
    """The result of `compare`. `tables` has every CSV file, such as `tables["overlap"]`.

    Attributes:
        rankings: Each feature's rank by each method.
        curves: The stability and accuracy of each method at each panel size.
    """

    rankings: pd.DataFrame
    curves: pd.DataFrame

    def __init__(self, comparison: study.Comparison) -> None:
        super().__init__(comparison.summary, comparison.tables)
        self._comparison = comparison

    def page(self) -> Page:
        return comparison_page(self._comparison)


@with_options
def compare(cohort: Data, methods: Any = None, **options: Unpack[Compare]) -> CompareResult:
    """Compare selection methods by overlap, biological function, stability and accuracy.

    To compare biological function, give `ontology` and `go_annotations`, or a species as `go`.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        Each method's `rankings` and accuracy `curves`, their `overlap`, and the `findings`.

    Examples:
        >>> result = sv.compare(sv.demo_cohort(), ["test", "chi2"], sizes=[5], subsamples=3)
        >>> result.methods[:2]
        ['test', 'chi2']
    """
    cohort = cohort_of(cohort, options)
    design = study.CompareOptions(methods, **only(Subsampling, options))
    terms = load_ontology(**only(GeneOntology, options))
    return CompareResult(study.compare(cohort, design, terms, options["seed"], workers_of(options)))
