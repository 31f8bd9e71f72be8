"""What a comparison shows for this cohort, in sentences."""

from math import isnan

import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome
from omicsieve.errors import counted, joined, option
from omicsieve.studies.compare.function import Functional, Functions
from omicsieve.studies.compare.subsample import CompareJob, takes_values_as_given
from omicsieve.studies.compare.summary import Agreement, ComparisonSummary


def verdict(summary: ComparisonSummary, cohort: Cohort) -> str:
    best, overlap, outcome, sentences = summary.best, summary.overlap, cohort.outcome, []
    if not isnan(overlap.mean):
        real = 0.0 if isnan(overlap.unpadded) else overlap.unpadded
        extent = "little" if real < 0.2 else "in part" if real < 0.6 else "well"
        padded = abs(real - overlap.mean) >= 0.005
        aside = f", or {real:.2f} without the features that only fill a list up" if padded else ""
        sentences.append(
            f"The {len(summary.methods)} methods agree {extent}: their top {overlap.top} lists "
            f"have a mean overlap of {overlap.mean:.2f}{aside}."
        )
    if summary.functional and not isnan(summary.functional.chance):
        sentences.append(
            f"Their functional similarity is {summary.functional.mean:.2f}, against "
            f"{summary.functional.chance:.2f} by chance."
        )
    beside = "" if cohort.covariates is None else " beside the covariates"
    sentences.append(
        f"The best {outcome.metric_title} is {best.apparent:.2f} ({best.method}, "
        f"{counted(best.size, 'feature')}{beside}), or {best.corrected:.2f} once corrected for "
        "having been picked as the best."
    )
    if isnan(best.low) or best.low <= outcome.chance:
        sentences.append("These samples cannot tell that from chance, so the lists may be noise.")
    return " ".join(sentences)


def findings(
    summary: ComparisonSummary, tables: dict[str, pd.DataFrame], outcome: Outcome
) -> list[str]:
    lines = []
    if summary.consensus:
        lines += _on_overlap(summary, tables)
    if summary.functional and not isnan(summary.functional.chance):
        lines.append(_on_function(summary.functional))
    lines += _on_stability(summary, tables["curves"], outcome)
    if summary.consensus:
        lines += _on_consensus(summary.consensus, outcome)
    return lines


def _on_overlap(summary: ComparisonSummary, tables: dict[str, pd.DataFrame]) -> list[str]:
    votes, count = tables["consensus"]["methods"], len(summary.methods)
    lines = [
        f"The top {summary.overlap.top} lists hold {counted(int((votes > 0).sum()), 'feature')} "
        f"between them: {int((votes == count).sum())} in every list, and "
        f"{int((votes == 1).sum())} in one list only."
    ]
    matrix = tables["overlap"].set_index("method")
    pairs = pd.Series({(a, b): matrix.at[a, b] for a in matrix for b in matrix if a < b}).dropna()
    if pairs.nunique() > 1:
        lines.append(
            f"The lists of {joined(pairs.idxmax())} overlap most ({pairs.max():.2f}), and those of "
            f"{joined(pairs.idxmin())} least ({pairs.min():.2f})."
        )
    return lines


def _on_function(functional: Functional) -> str:
    relation = "more" if functional.p_value < 0.05 else "no more"
    sentence = (
        f"The lists are {relation} alike in function than random lists from this table: "
        f"{functional.mean:.2f} against {functional.chance:.2f} (p = {functional.p_value:.2g})."
    )
    if isnan(functional.distinct_chance):
        return sentence
    return (
        f"{sentence} Shared genes raise that figure by themselves. Without them it is "
        f"{functional.distinct_mean:.2f}, against {functional.distinct_chance:.2f} by chance."
    )


def _on_stability(summary: ComparisonSummary, curves: pd.DataFrame, outcome: Outcome) -> list[str]:
    size, title = summary.unbeaten_size, outcome.metric_title
    rows = curves[(curves["size"] == size) & curves["method"].isin(summary.methods)]
    stability = rows.set_index("method")["nogueira"].dropna()
    lines, at = [], f"With {counted(size, 'feature')}"
    if stability.nunique() > 1:
        lines.append(
            f"{at}, {stability.idxmax()} is the most stable method ({stability.max():.2f}) and "
            f"{stability.idxmin()} the least ({stability.min():.2f}). The methods' {title} runs "
            f"from {rows[outcome.metric].min():.2f} to {rows[outcome.metric].max():.2f}."
        )
    elif len(stability):
        lines.append(f"{at}, stability is {stability.max():.2f}, where 0 is chance and 1 the most.")
    if summary.consensus:
        lines.append(
            f"{at}, no method beats {joined(summary.unbeaten)} on both stability and {title}."
        )
    return lines


def _on_consensus(consensus: Agreement, outcome: Outcome) -> list[str]:
    copies = [joined(family) for family in consensus.families if len(family) > 1]
    plain, average = consensus.over_mean_rank, consensus.over_average_method
    title = outcome.metric_title
    return [
        f"Near-copies, which share one vote in the consensus: {'; '.join(copies)}."
        if copies
        else "No two methods are near-copies, so each has a whole vote in the consensus.",
        f"Averaged over the sizes, the consensus {_change(plain.stability)} in stability and "
        f"{_change(plain.performance)} in {title} against a plain mean of ranks. Against the "
        f"average method it {_change(average.stability)} in stability and "
        f"{_change(average.performance)} in {title}.",
    ]


def _change(difference: float) -> str:
    if not abs(difference) >= 0.0005:
        return "is level"
    return f"{'gains' if difference > 0 else 'loses'} {abs(difference):.3f}"


def depth_warnings(job: CompareJob) -> list[str]:
    as_given = [label for label, method in job.lineup.items() if takes_values_as_given(method)]
    return [
        f"The block {block.name!r} holds raw counts, so the ranks of {joined(as_given)} partly "
        "reflect library size. Give normalised values, such as log counts per million."
        for block in job.cohort.blocks
        if as_given and assay_of(block).depends_on_depth
    ]


def coverage_warnings(functions: Functions | None) -> list[str]:
    if functions is None:
        return []
    coverage, unannotated, warnings = functions.summary.coverage, functions.summary.unannotated, []
    if 4 * coverage.annotated_features < coverage.features:
        warnings.append(
            f"Only {coverage.annotated_features:,} of {coverage.features:,} features map to an "
            f"annotated gene, so functions rest on few genes. Check {option('annotation')} and "
            "the species."
        )
    if unannotated:
        warnings.append(
            f"No gene is annotated in the list of {joined(unannotated)}, which therefore has no "
            "functional similarity."
        )
    return warnings
