"""The report of `validate`."""

from omicsieve.document.page import (
    Bullets,
    Fact,
    Item,
    Page,
    Section,
    account_section,
    cohort_section,
)
from omicsieve.document.style import with_id
from omicsieve.errors import counted, joined
from omicsieve.report.by_batch import PREDICTION_INTERVAL, batch_items
from omicsieve.report.comparisons import comparison_methods, comparison_sections
from omicsieve.report.figures.estimates import forest_figure
from omicsieve.report.figures.predictions import prediction_figures
from omicsieve.report.hazards import hazards_methods, hazards_section
from omicsieve.report.markdown import sections_markdown
from omicsieve.report.metrics import estimate_fact, locked_rate_facts, metrics_table
from omicsieve.studies.validate.study import Validation
from omicsieve.studies.validate.verdict import MARGIN


def validation_page(validation: Validation) -> Page:
    summary, outcome = validation.summary, validation.outcome
    metric, several = outcome.metric_title, len(summary.models) > 1
    facts = [estimate_fact(f"{metric} in this cohort", summary.performance)]
    shown = {"this cohort": summary.performance}
    if summary.discovery is not None:
        facts.append(estimate_fact(f"{metric} at discovery", summary.discovery))
        shown["at discovery"] = summary.discovery
    if summary.difference is not None:
        facts.append(estimate_fact("Change from discovery", summary.difference, "+"))
    if summary.gain is not None:
        facts.append(estimate_fact("Gain over the covariates", summary.gain, "+"))
    if (ratio := summary.hazard_ratio) is not None:
        facts.append(estimate_fact("Hazard ratio per SD", ratio))
    facts += locked_rate_facts(outcome, summary.metrics)
    # That the calls are no worse than the scores says nothing if those are not confirmed.
    if not summary.calls_hold or summary.performance.low > outcome.chance:
        calls = "hold" if summary.calls_hold else "fail"
        facts.append(Fact("Locked calls", calls, "by the rule that was fixed in training"))
    seen = summary.training_samples_left_out
    left_out = f"; {seen:,} left out as training samples" * bool(seen)
    facts.append(Fact("Samples", f"{summary.samples:,}", outcome.tally + left_out))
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
    names, _, use = validation.model.model.link.formula()
    rule = f"It computes the {joined(names)}. {use}"
    sections = [
        Section("Agreement", [figure]),
        Section("Performance", items),
        *filter(None, [hazards_section(summary)]),
        *comparison_sections(summary, outcome),
        *[Section("Batches", batch_items(outcome, summary.by_batch, summary.new_batch))]
        * (len(summary.by_batch) > 1),
        Section("The model", [_model_line(validation), Bullets([*validation.model.about, rule])]),
        cohort_section(validation.cohort_table),
        account_section(summary.account),
        Section("Methods", methods_paragraphs(validation)),
    ]
    confirmed = (
        summary.performance.low > outcome.chance
        and summary.calls_hold
        and not summary.caveats
        and summary.agreement in ("agrees", "better", "unknown")
    )
    title = f"Validation of a model of {outcome.subject}"
    return Page(
        title,
        summary.verdict,
        sections,
        facts,
        summary.warnings,
        "good" if confirmed else "caution",
    )


def _model_line(validation: Validation) -> str:
    summary, markers = validation.summary, validation.model.model.markers
    panel = joined(map(with_id, markers.labels, markers.ids, strict=True))
    return (
        f"The model was {summary.best_model} (checksum {summary.model_checksum}), with "
        f"{counted(len(markers), 'marker')}: {panel}."
    )


def methods_paragraphs(validation: Validation) -> list[str]:
    summary, outcome = validation.summary, validation.outcome
    applied = (
        "Each marker was given its training mean and spread within this cohort, without the "
        "outcome; the panel, weights and threshold were unchanged."
        if summary.standardised
        else "It was applied unchanged, one sample at a time, with the threshold fixed in training."
    )
    seen = summary.training_samples_left_out
    data = [
        f"The validation cohort had {counted(summary.samples, 'sample')}"
        + (f", after leaving out {seen:,} that the model was trained on." if seen else "."),
        outcome.describe(),
    ]
    judged = [f"The main measure was the {outcome.metric_title}, with a 95% interval."]
    if summary.difference is not None:
        judged.append(
            "Its difference from the discovery estimate has Newcombe's interval, and agreement "
            f"required that to rule out a fall of {MARGIN:g}. The locked calls were judged apart "
            "from the ranking."
        )
    judged += [*outcome.purpose_methods(), *hazards_methods(summary)]
    if summary.gain is not None:
        judged.append(
            "The gain is the paired difference from a model of the covariates alone, which was "
            "locked on the same training samples."
        )
    judged += comparison_methods(summary, resampled=False)
    if len(summary.models) > 1:
        judged.append(
            f"It was the best of {len(summary.models)} models, and its estimate was lowered by a "
            "bootstrap estimate of the advantage of being picked."
        )
    if len(summary.by_batch) > 1:
        judged.append(f"Each of {len(summary.by_batch)} batches was also measured on its own.")
    if summary.new_batch is not None:
        judged.append(PREDICTION_INTERVAL)
    software = f"The analysis used omicsieve {summary.omicsieve_version}."
    return [f"{_model_line(validation)} {applied}", " ".join(data), " ".join(judged), software]


def validation_methods(validation: Validation) -> str:
    summary = validation.summary
    result = [summary.verdict, *summary.warnings]
    return sections_markdown({"Methods": methods_paragraphs(validation), "Result": result})
