"""A methods section, written from what ran."""

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import MethodsNote
from omicsieve.data.outcomes.metrics import PairMetric
from omicsieve.errors import counted, joined
from omicsieve.learners.base import Learner
from omicsieve.protocol.model_file import needs
from omicsieve.report.by_batch import PREDICTION_INTERVAL
from omicsieve.report.comparisons import comparison_methods
from omicsieve.report.discover.q_values import q_value_method
from omicsieve.report.markdown import sections_markdown, software
from omicsieve.resampling.performance import compared_within
from omicsieve.selectors.base import Selector
from omicsieve.selectors.univariate import as_run
from omicsieve.steps.base import Step
from omicsieve.studies.discover import q_values
from omicsieve.studies.discover.outer import ACROSS_BATCHES
from omicsieve.studies.discover.permutation import ENOUGH_REACHED
from omicsieve.studies.discover.study import Discovery

_PERMUTATION = "Ojala M, Garriga GC (2010). J Mach Learn Res 11:1833-1863."
_SEQUENTIAL = "Besag J, Clifford P (1991). Biometrika 78:301-304."
_STATISTICS = {
    "search": "one 5-fold repeat of the whole procedure",
    "weighted_sum": (
        "the 5-fold cross-validated performance of a sum of all features, each weighted by a power "
        "of its z score in the training folds,"
    ),
}
_SURVIVAL_SCORES = (
    "Any least-squares fit was to the martingale residuals, and a Cox model of the held-out scores "
    "turned the score into a log relative hazard."
)
_STABILITY = "Nogueira S, Sechidis K, Brown G (2018). J Mach Learn Res 18(174):1-54."


def references(discovery: Discovery) -> list[str]:
    return [f"[{number}] {source}" for number, source in enumerate(_sources(discovery), 1)]


def _sources(discovery: Discovery) -> list[str]:
    kinds = (Step, Selector, Learner)
    methods = [m for kind in kinds for m in discovery.methods if isinstance(m, kind)]
    sources = [as_run(method, discovery.cohort.outcome)[1] for method in methods]
    sources += [discovery.estimator.source, _STABILITY]
    sources += [_PERMUTATION] * (discovery.summary.permutation.p_value is not None)
    sources += [_SEQUENTIAL] * discovery.summary.permutation.stopped_early
    sources += [q_values.SOURCE] * _has_q_values(discovery)
    return [source for source in dict.fromkeys(sources) if source]


def _has_q_values(discovery: Discovery) -> bool:
    return bool(discovery.signature["q_value"].notna().any())


def _block(block: Block, named: bool) -> str:
    name = f" in the block {block.name!r}" if named else ""
    if not block.measured.all():
        name += f", for {block.measured.sum():,} of the samples"
    if not block.is_table:
        return f"{assay_of(block).title}{name}"
    return f"{counted(len(block.features), 'feature')}{name} ({assay_of(block).title})"


def methods_paragraphs(discovery: Discovery) -> list[str]:
    cohort, summary, protocol = discovery.cohort, discovery.summary, discovery.protocol
    sources, rule, outcome = _sources(discovery), protocol.search, cohort.outcome

    def cite(source: str) -> str:
        return f" [{sources.index(source) + 1}]" if source else ""

    def tried(kind: type) -> str:
        named = (as_run(m, outcome) for m in discovery.methods if isinstance(m, kind))
        return joined(description + cite(source) for description, source in named)

    blocks = joined(_block(block, len(cohort.blocks) > 1) for block in cohort.blocks)
    data = [f"We analysed {counted(len(cohort), 'sample')} with {blocks}.", outcome.describe()]
    data += [note for note in cohort.notes if isinstance(note, MethodsNote)]
    if (units := len(np.unique(cohort.units))) < len(cohort):
        data.append(
            f"The samples formed {units} groups, none of which was ever split between training "
            "and testing."
        )
    if cohort.covariates is not None:
        data.append(
            f"The covariates {joined(cohort.covariates.features.ids)} were in every model, and "
            "markers were selected for what they added."
        )
    criterion = (
        "the correlation of held-out scores with the outcome"
        if rule.criterion == "smooth"
        else f"the {outcome.metric_title}"
    )
    sizes = sorted(
        {min(s, rule.max_size or s) for e in protocol.candidates_for(outcome.kind) for s in e.sizes}
    )
    advice = needs(discovery.model.model)
    search = [
        f"An inner {rule.folds}-fold cross-validation chose among the recipes of the protocol "
        f"{protocol.name!r} by {criterion}, with a charge of {rule.size_penalty:g} for each "
        f"doubling of the panel. The recipes drew on these steps: {tried(Step)}; these selectors: "
        f"{tried(Selector)}; panels of {joined(map(str, sizes))} markers; and these learners: "
        f"{tried(Learner)}.",
        "Predictions were calibrated on the inner held-out scores, and any threshold was fixed "
        "in training.",
        *[_SURVIVAL_SCORES] * (outcome.risk_sets is not None),
        *outcome.purpose_methods(),
        "The final model is the result of that search on all samples.",
        *(line for line in summary.decisions if line not in advice),
    ]
    estimator, test = discovery.estimator, summary.permutation
    judged = [
        f"Performance was estimated by {estimator.describe()}{cite(estimator.source)}, stratified "
        "on the outcome. Every step that learns from more than one sample, from preprocessing to "
        "calibration, was repeated within each training set. Intervals allow both for the test "
        "samples and for the dependence between folds, and refer to the final model's performance "
        f"in the population. The stability of the panel is Nogueira's index{cite(_STABILITY)}."
    ]
    if compared_within(cohort) is not None and isinstance(outcome.metrics()[0], PairMetric):
        judged.append(f"The {outcome.metric_title} compares samples of the same batch only.")
    if cohort.batches is not None and ACROSS_BATCHES in summary.alternatives:
        judged.append(
            f"Each of the {len(summary.by_batch)} batches ({cohort.batches.name}) was also "
            "predicted by repeating the whole procedure without it."
        )
    if summary.new_batch is not None:
        judged.append(PREDICTION_INTERVAL)
    judged += comparison_methods(summary, resampled=True)
    if test.p_value is not None:
        whose = "the features'" if test.statistic == "search" else "the outcome's"
        moved = f"{whose} residuals given the covariates" if test.of_gain else "the outcome"
        within = "" if cohort.batches is None else f" within each batch ({cohort.batches.name})"
        judged.append(
            f"The p-value compares {_STATISTICS[test.statistic]} with the same after "
            f"each of {test.count} permutations of {moved}{within}{cite(_PERMUTATION)}."
        )
        if test.stopped_early:
            judged.append(
                f"Permuting stopped once {ENOUGH_REACHED} had reached the observed value, and the "
                f"p-value allows for that{cite(_SEQUENTIAL)}."
            )
        if units < len(cohort):
            judged.append("Permutations moved whole groups, or samples within a group.")
    else:
        judged.append(f"There was no permutation test. {test.reason}")
    if _has_q_values(discovery):
        judged.append(q_value_method(cohort, cite(q_values.SOURCE)))
    if summary.runs_on_cohort is not None:
        judged.append(
            f"This was analysis number {summary.runs_on_cohort} of this cohort and outcome. The "
            "estimate is not corrected for a choice among analyses."
        )
    return [" ".join(data), " ".join(search), " ".join(judged), software(summary.seed)]


def methods_markdown(discovery: Discovery) -> str:
    summary = discovery.summary
    parts = {
        "Methods": methods_paragraphs(discovery),
        "Result": [summary.verdict, *summary.warnings],
        "References": references(discovery),
    }
    return sections_markdown(parts)
