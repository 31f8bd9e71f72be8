"""The report of `validate` for a published signature."""

import pandas as pd

from omicsieve.document.page import (
    Fact,
    Item,
    Page,
    Section,
    Table,
    account_section,
    cohort_section,
)
from omicsieve.errors import counted
from omicsieve.report.by_batch import PREDICTION_INTERVAL, batch_items
from omicsieve.report.comparisons import comparison_methods, comparison_sections
from omicsieve.report.figures.estimates import null_figure
from omicsieve.report.figures.predictions import prediction_figures
from omicsieve.report.hazards import hazards_methods, hazards_section
from omicsieve.report.markdown import sections_markdown
from omicsieve.report.metrics import estimate_fact, metrics_table
from omicsieve.studies.validate.published import SignatureValidation


def signature_page(validation: SignatureValidation) -> Page:
    summary, outcome = validation.summary, validation.outcome
    metric, weights = outcome.metric_title, validation.signature.weights
    facts = [estimate_fact(f"{metric} in this cohort", summary.performance)]
    items: list[Item] = [*prediction_figures(validation.curves)]
    if (random := summary.random_signatures) is not None:
        detail = f"{random.count} of them, median {metric} {random.median:.2f}"
        facts.append(Fact("p against random signatures", f"{random.p_value:.2g}", detail))
        reading = (
            "Where much of the table follows the outcome, almost any features predict it. A "
            "signature says something of its own only if it lies to the right of nearly all."
        )
        marks = {"This signature": summary.performance.estimate, "Random, median": random.median}
        items.append(
            null_figure(
                "random_signatures",
                "Random signatures",
                reading,
                random.null,
                metric,
                marks,
                "Signatures",
            )
        )
    if summary.hazard_ratio is not None:
        facts.append(estimate_fact("Hazard ratio per SD", summary.hazard_ratio))
    facts.append(Fact("Features", f"{len(summary.signature):,}", f"of {len(weights):,} listed"))
    facts.append(Fact("Samples", f"{summary.samples:,}", outcome.tally))
    table = metrics_table(outcome, summary.metrics, None).data
    items.append(Table(table, "A signature has no locked calls or probabilities to judge."))
    found = set(summary.signature)
    rows = [(name, f"{w:+.4g}", "yes" if name in found else "no") for name, w in weights.items()]
    sections = [
        Section("Performance", items),
        *filter(None, [hazards_section(summary)]),
        *comparison_sections(summary, outcome),
        *[Section("Batches", batch_items(outcome, summary.by_batch, summary.new_batch))]
        * (len(summary.by_batch) > 1),
        Section(
            "The signature", [Table(pd.DataFrame(rows, columns=["Feature", "Weight", "Used"]))]
        ),
        cohort_section(validation.cohort_table),
        account_section(summary.account),
        Section("Methods", _methods(validation)),
    ]
    confirmed = summary.performance.low > outcome.chance and not summary.caveats
    title = f"Validation of a signature of {outcome.subject}"
    tone = "good" if confirmed else "caution"
    return Page(title, summary.verdict, sections, facts, summary.warnings, tone)  # type: ignore[arg-type]


def _methods(validation: SignatureValidation) -> list[str]:
    summary, outcome = validation.summary, validation.outcome
    scored = [
        f"We scored {counted(len(summary.signature), 'feature')} of {validation.signature.name} in "
        f"{counted(summary.samples, 'sample')}, as the weighted sum of their standard scores after "
        "the assay's default steps, without using the outcome.",
        summary.warnings[0],
        outcome.describe(),
    ]
    judged = [f"The main measure was the {outcome.metric_title}, with a 95% interval."]
    if outcome.squared_loss:
        judged.append("It is that of a rising line fitted to the score in this cohort.")
    if (random := summary.random_signatures) is not None:
        judged.append(
            f"It was compared with that of {random.count} signatures of as many random features, "
            "with the same sizes of weight and the signs of their first principal component, each "
            "taken in the direction that follows the outcome."
        )
    if summary.hazard_ratio is not None:
        judged += ["Risk groups were cut at the median score.", *hazards_methods(summary)]
    judged += comparison_methods(summary, resampled=False)
    if summary.versus is not None and summary.versus.net_benefit:
        judged.append("For net benefit, the signature too was calibrated in this cohort.")
    judged += [PREDICTION_INTERVAL] * (summary.new_batch is not None)
    software = f"The analysis used omicsieve {summary.omicsieve_version} with seed {summary.seed}."
    return [" ".join(scored), " ".join(judged), software]


def signature_methods(validation: SignatureValidation) -> str:
    summary = validation.summary
    result = [summary.verdict, *summary.warnings[1:]]
    return sections_markdown({"Methods": _methods(validation), "Result": result})
