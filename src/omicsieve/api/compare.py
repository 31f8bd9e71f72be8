"""Comparing selection methods."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort, require_cohort
from omicsieve.document.page import Page
from omicsieve.ontology.ontology import Ontology, load_ontology
from omicsieve.report.compare import comparison_page
from omicsieve.runtime.workers import Workers
from omicsieve.studies.compare import study


class CompareResult(Result):
    """Beside the keys of result.json: `rankings` and `curves`. `tables` has every CSV file, such
    as `tables["overlap"]`, `tables["functional"]` and `tables["consensus"]`."""

    def __init__(self, comparison: study.Comparison) -> None:
        super().__init__(comparison.summary, comparison.tables)
        self._comparison = comparison

    def page(self) -> Page:
        return comparison_page(self._comparison)


def compare(
    cohort: Cohort,
    methods: Any = None,
    *,
    top: int = 10,
    sizes: Iterable[int] | str | None = None,
    subsamples: int = 20,
    fraction: float = 0.9,
    ontology: str | Path | Ontology | None = None,
    go_annotations: str | Path | None = None,
    go: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoints: str | Path | None = None,
) -> CompareResult:
    """Compare selection methods by overlap, biological function, stability and accuracy.

    `methods` is a list, or a dict by label, of selectors' names, scikit-learn selectors, and
    functions of X and y that score each feature. "default" stands for the usual ones: the eight
    classic rankers, or for a continuous or survival outcome, four that support it.

    Function needs `ontology` and `go_annotations` (an OBO and a GAF file), a species as `go`, or
    the result of `load_ontology` as `ontology`.
    """
    require_cohort(cohort)
    design = study.CompareOptions(methods, top, _listed(sizes), subsamples, fraction)
    workers = Workers(jobs, scheduler, checkpoints)
    loaded = load_ontology(ontology, go_annotations, go=go)
    return CompareResult(study.compare(cohort, design, loaded, seed, workers))


def _listed(sizes: Any) -> tuple[Any, ...]:
    if sizes is None:
        return study.DEFAULT_SIZES
    if isinstance(sizes, str):
        return tuple(int(w) if w.isdecimal() else w for w in sizes.replace(",", " ").split())
    return tuple(sizes) if isinstance(sizes, Iterable) else (sizes,)
