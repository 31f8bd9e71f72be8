"""The report of `validate`."""

from omicsieve.document.page import Fact, Item, Page, Section, account_section, cohort_section
from omicsieve.report.figures.estimates import forest_figure
from omicsieve.report.figures.predictions import prediction_figures
from omicsieve.report.metrics import estimate_fact, metrics_table
from omicsieve.studies.validate import Validation


def validation_page(validation: Validation) -> Page:
    summary, outcome = validation.summary, validation.outcome
    metric, several = outcome.metric_title, len(summary.models) > 1
    facts = [estimate_fact(f"{metric} in this cohort", summary.performance)]
    shown = {"this cohort": summary.performance}
    if summary.discovery is not None:
        facts.append(estimate_fact(f"{metric} at discovery", summary.discovery))
        shown["at discovery"] = summary.discovery
    left_out = f"{summary.training_samples_left_out} left out as training samples"
    facts.append(Fact("Samples", f"{summary.samples:,}", left_out))
    reading = "With 95% intervals; the dotted line is chance."
    if several:
        shown |= {f"{name}, as measured": one for name, one in summary.models.items()}
        reading += (
            f" The best model's estimate is lowered by {summary.optimism:.3f}, the advantage of "
            "being picked on these samples."
        )
    figure = forest_figure(
        "agreement", "Discovery and validation", reading, shown, metric, outcome.chance
    )
    items: list[Item] = [
        *prediction_figures(validation.curves),
        metrics_table(outcome, summary.metrics, summary.prevalence),
    ]
    if several:
        items.insert(
            0, f"These are the figures of {summary.best_model} as measured, without the correction."
        )
    if summary.delong is not None:
        items.append(
            f"DeLong's interval for the AUC is {summary.delong.low:.3f} to "
            f"{summary.delong.high:.3f}. The one above starts from the same variance, but does "
            "not become too narrow on few samples or near an AUC of 1."
        )
    sections = [
        Section("Agreement", [figure]),
        Section("Performance", items),
        cohort_section(validation.cohort_table),
        account_section(summary.account),
    ]
    confirmed = summary.performance.low > outcome.chance and summary.agreement != "worse"
    title = f"Validation of a model of {outcome.subject}"
    return Page(
        title,
        summary.verdict,
        sections,
        facts,
        summary.warnings,
        "good" if confirmed else "caution",
    )
