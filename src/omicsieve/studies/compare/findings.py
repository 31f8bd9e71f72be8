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
from omicsieve.studies.confounding import design_caveats
from omicsieve.studies.summary import headline

_POOR_STABILITY = 0.4  # of Nogueira's index


def caveats(summary: ComparisonSummary, cohort: Cohort, curves: pd.DataFrame) -> list[str]:
    lines, best, functional = design_caveats(cohort), summary.best, summary.functional
    if isnan(best.low) or best.low <= cohort.outcome.chance:
        lines.append("the accuracy cannot be told from chance, so the lists may be noise")
    elif _stabilities(summary, curves).max() < _POOR_STABILITY:
        lines.append("no method gives a stable list from subsample to subsample")
    if functional and functional.p_value < 0.05 and not functional.distinct_p_value < 0.05:
        lines.append(
            "without the genes that they share, their lists are not shown to be more alike in "
            "function than random lists"
        )
    return lines


def verdict(summary: ComparisonSummary, cohort: Cohort, curves: pd.DataFrame) -> str:
    best, overlap = summary.best, summary.overlap
    beside = "" if cohort.covariates is None else " beside the covariates"
    accuracy = (
        f"The best {cohort.outcome.metric_title}{beside} is {best.corrected:.2f}, once corrected "
        "for having been picked as the best"
    )
    own = curves.set_index(["method", "size"]).at[(best.method, best.size), "nogueira"]
    source = (
        f"Uncorrected it is {best.apparent:.2f}, from {best.method} with "
        f"{counted(best.size, 'feature')}{'' if isnan(own) else f' and a stability of {own:.2f}'}."
    )
    if isnan(overlap.mean):
        return f"{headline(accuracy, summary.caveats)} {source}"
    real = 0.0 if isnan(overlap.unpadded) else overlap.unpadded
    extent = "little" if real < 0.2 else "in part" if real < 0.6 else "well"
    padded = abs(real - overlap.mean) >= 0.005
    aside = f", or {real:.2f} without the features that only fill a list up" if padded else ""
    claim = f"The {len(summary.methods)} methods agree {extent}"
    evidence = f"their top {overlap.top} lists have a mean overlap of {overlap.mean:.2f}{aside}"
    sentences = [headline(claim, summary.caveats, evidence)]
    if summary.functional and not isnan(summary.functional.chance):
        sentences.append(_function_in_brief(summary.functional))
    if (stability := _stabilities(summary, curves)).nunique() > 1:
        sentences.append(f"{_extremes(stability, summary.unbeaten_size)}.")
    return " ".join([*sentences, f"{accuracy}.", source])


def _stabilities(summary: ComparisonSummary, curves: pd.DataFrame) -> pd.Series:
    rows = curves[
        (curves["size"] == summary.unbeaten_size) & curves["method"].isin(summary.methods)
    ]
    return rows.set_index("method")["nogueira"].dropna()


def _extremes(stability: pd.Series, size: int) -> str:
    return (
        f"With {counted(size, 'feature')}, {stability.idxmax()} is the most stable method "
        f"({stability.max():.2f}) and {stability.idxmin()} the least ({stability.min():.2f})"
    )


def _against_random(value: float, chance: float, p_value: float) -> str:
    relation = "above" if p_value < 0.05 else "below" if value < chance else "not clearly above"
    return f"{value:.2f}, which is {relation} the chance level of {chance:.2f}"


def _without_shared(functional: Functional) -> str:
    return _against_random(
        functional.distinct_mean, functional.distinct_chance, functional.distinct_p_value
    )


def _function_in_brief(functional: Functional) -> str:
    if isnan(functional.distinct_chance):
        whole = _against_random(functional.mean, functional.chance, functional.p_value)
        return f"Their functional similarity, shared genes included, is {whole}."
    return f"Without shared genes, their functional similarity is {_without_shared(functional)}."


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
    whole = _against_random(functional.mean, functional.chance, functional.p_value)
    sentence = (
        f"The lists' functional similarity is {whole} (p = {functional.p_value:.2g} against random "
        "lists from this table). Shared genes raise that figure by themselves."
    )
    if isnan(functional.distinct_chance):
        return sentence
    meaning = "have" if functional.distinct_p_value < 0.05 else "are not shown to have"
    return (
        f"{sentence} Without them it is {_without_shared(functional)} "
        f"(p = {functional.distinct_p_value:.2g}), so the lists' different genes {meaning} similar "
        "functions."
    )


def _on_stability(summary: ComparisonSummary, curves: pd.DataFrame, outcome: Outcome) -> list[str]:
    size, title = summary.unbeaten_size, outcome.metric_title
    rows = curves[(curves["size"] == size) & curves["method"].isin(summary.methods)]
    stability = _stabilities(summary, curves)
    lines, at = [], f"With {counted(size, 'feature')}"
    if stability.nunique() > 1:
        lines.append(
            f"{_extremes(stability, size)}. The methods' {title} runs "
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
