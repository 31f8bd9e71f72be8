"""The sections of the report, the verdict and the panel first."""

from functools import partial

import numpy as np
import pandas as pd

from omicsieve.data.outcomes import Outcome
from omicsieve.document.page import (
    Bullets,
    Fact,
    Figure,
    Item,
    Page,
    Section,
    Table,
    account_section,
    cohort_section,
)
from omicsieve.errors import counted
from omicsieve.report.by_batch import batch_items, effects_figure
from omicsieve.report.comparisons import comparison_sections
from omicsieve.report.discover.formula import formula_items
from omicsieve.report.discover.methods import methods_paragraphs, references
from omicsieve.report.discover.q_values import established, q_text
from omicsieve.report.discover.tripod import tripod_table
from omicsieve.report.enrichment import enrichment_section
from omicsieve.report.figures import estimates, samples
from omicsieve.report.figures.predictions import prediction_figures
from omicsieve.report.metrics import estimate_fact, locked_rate_facts, metrics_table
from omicsieve.report.tables import repeats
from omicsieve.studies.discover.outer import ACROSS_BATCHES, ALL_FEATURES, BATCH_ALONE
from omicsieve.studies.discover.signature import LEAST_SUBSTITUTE_CORRELATION
from omicsieve.studies.discover.study import Discovery, DiscoverySummary
from omicsieve.studies.discover.verdict import signed

_MOST_MARKERS_DRAWN = 20
_UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def discovery_page(discovery: Discovery) -> Page:
    summary, outcome = discovery.summary, discovery.cohort.outcome
    sections = [
        _panel(discovery),
        _performance(discovery),
        _comparisons(summary, outcome),
        *comparison_sections(summary, outcome),
        _batches(discovery),
        _samples(discovery),
        *_assay_sections(discovery),
        discovery.enrichment and enrichment_section(discovery.enrichment),
        cohort_section(discovery.cohort_table),
        Section("The model", formula_items(discovery.model)),
        account_section(summary.account, summary.decisions),
        Section("Methods", [*methods_paragraphs(discovery), Bullets(references(discovery))]),
        Section("TRIPOD+AI", [tripod_table(BATCH_ALONE in summary.alternatives, summary, outcome)]),
    ]
    return Page(
        f"Markers of {outcome.subject}",
        summary.verdict,
        [section for section in sections if section],
        _facts(discovery),
        summary.warnings,
        "good" if summary.signal == "found" and not summary.caveats else "caution",
    )


def _assay_sections(discovery: Discovery) -> list[Section]:
    sections = {block: found.section for block, found in discovery.findings.items()}
    if len(sections) < 2:
        return list(sections.values())
    return [Section(f"{one.title}: {block}", one.items) for block, one in sections.items()]


def _facts(discovery: Discovery) -> list[Fact]:
    summary, cohort, test = discovery.summary, discovery.cohort, discovery.summary.permutation
    facts = [estimate_fact(f"{cohort.outcome.metric_title} in new samples", summary.performance)]
    if (new := summary.new_batch) is not None:
        detail = f"95% prediction interval {new.low:.2f} to {new.high:.2f}"
        facts.append(Fact("At a new site", f"{new.estimate:.2f}", detail))
    if summary.gain is not None:
        facts.append(estimate_fact("Gain over the covariates", summary.gain, "+"))
    facts += locked_rate_facts(cohort.outcome, summary.metrics)
    p_value = Fact("Permutation p", "none", test.reason or "")
    if test.p_value is not None:
        p_value = Fact(
            "Permutation p",
            f"{test.p_value:.2g}",
            f"from {test.count:,} permutations",
        )
    stability = "" if summary.stability is None else f"stability {summary.stability:.2f} out of 1"
    return [
        *facts,
        p_value,
        Fact(
            "Markers",
            str(len(summary.signature)),
            ", ".join(filter(None, [_kinds(discovery.signature), stability])),
        ),
        Fact("Samples", f"{len(cohort):,}", cohort.outcome.tally),
    ]


def _kinds(signature: pd.DataFrame) -> str:
    """How many genes the features stand for, and how many are references, where that is news."""
    genes, references = (
        _marker_labels(signature).nunique(),
        (signature["role"] == "reference").sum(),
    )
    parts = [counted(genes, "gene")] * (genes < len(signature))
    return ", ".join(parts + [f"with {counted(references, 'reference')}"] * bool(references))


def _marker_labels(signature: pd.DataFrame) -> pd.Series:
    return signature["symbol"].fillna(signature["feature"])


def _panel(discovery: Discovery) -> Section:
    signature = discovery.signature
    if signature.empty:
        return Section("The panel", ["No marker was selected."])
    table = pd.DataFrame(
        {
            "Marker": _marker_labels(signature),
            "Feature": signature["feature"],
            "Block": signature["block"],
            "Direction": signature["direction"].mask(signature["role"] == "reference", "reference"),
            "Weight": signature["weight"].map(lambda w: "" if np.isnan(w) else f"{w:+.2g}"),
            "Selected": signature["frequency"].map("{:.0%}".format),
            "q": signature["q_value"].map(q_text),
            "Substitutes": signature["substitutes"].replace(" = ", _UNBROKEN_EQUALS, regex=True),
        }
    )
    needless = {
        "Feature": repeats(table["Marker"], table["Feature"]),
        "Block": len(discovery.cohort.blocks) == 1,
    }
    score = "that class's" if discovery.cohort.outcome.targets.shape[1] > 1 else "the model's"
    reference = "; a reference only shows the sample's overall level"
    meanings = {
        "Direction": f"of the marker on its own{reference * any(signature['role'] == 'reference')}",
        "Weight": f"the change in {score} score for one standard deviation of the marker, given "
        "the others",
        "Selected": "the share of the resampled analyses that chose it too",
        "Substitutes": "features that would serve about as well (correlation of "
        f"{LEAST_SUBSTITUTE_CORRELATION} or more)",
    }
    caption = " ".join(
        f"{name}: {meaning}." for name, meaning in meanings.items() if any(table[name].fillna(""))
    )
    items: list[Item] = [
        Table(table.drop(columns=[name for name in needless if needless[name]]), caption),
        established(signature["q_value"]),
    ]
    if discovery.summary.signal != "found":
        items.insert(
            0,
            "A search always returns a list. This one is shown for the record; it is not a "
            "finding.",
        )
    return Section("The panel", items)


def _performance(discovery: Discovery) -> Section:
    summary, outcome = discovery.summary, discovery.cohort.outcome
    test = summary.permutation
    figures = prediction_figures(discovery.curves)
    if test.null and test.observed is not None and test.mean is not None:
        label = f"Gain in {outcome.metric_title}" if test.of_gain else outcome.metric_title
        repeated = (
            "The whole search" if test.statistic == "search" else "A weighted sum of all features"
        )
        reading = (
            f"{repeated}, cross-validated with the link to the outcome shuffled away. A real "
            "signal puts the observed value to the right of nearly all of them. That value is the "
            "test's own, so it differs somewhat from the estimate."
        )
        marks = {"Observed": test.observed, "Mean when shuffled": test.mean}
        figures.insert(
            1,
            estimates.null_figure(
                "permutations", "Permutation test", reading, test.null, label, marks
            ),
        )
    if summary.by_size and ALL_FEATURES in summary.alternatives:
        sizes = {str(size): one for size, one in summary.by_size.items()}
        sizes[ALL_FEATURES] = summary.alternatives[ALL_FEATURES]
        reading = (
            "The best recipe of each size, with 95% intervals, and a ridge regression on all "
            "features. Picking a size from this figure would make its estimate too high."
        )
        draw = partial(estimates.by_panel_size, metric=outcome.metric_title, chance=outcome.chance)
        table = estimates.estimates_table(sizes, "size")
        figures.insert(2, Figure("panel_size", "Performance by panel size", reading, table, draw))
    opening = (
        "Every figure here comes from samples that the model had not seen, by "
        f"{discovery.estimator.describe()}. Counts are the mean over the repeats. Curves pool all "
        "folds and batches, so they can look somewhat worse than an estimate made within each."
    )
    table_of_metrics = metrics_table(outcome, summary.metrics, discovery.protocol.prevalence)
    return Section("Performance", [opening, *figures, table_of_metrics])


def _comparisons(summary: DiscoverySummary, outcome: Outcome) -> Section | None:
    aside = (ALL_FEATURES, BATCH_ALONE, ACROSS_BATCHES)
    others = {name: one for name, one in summary.alternatives.items() if name not in aside}
    if not others:
        return None
    items: list[Item] = []
    if summary.gain is not None:
        p_value = summary.permutation.p_value
        answer = {"found": "Yes.", "none": "Not that these samples can show."}.get(
            summary.signal, "That is unclear."
        )
        items.append(
            f"Do the markers add anything to the covariates? {answer} With them, the "
            f"{outcome.metric_title} changes by {signed(summary.gain)}"
            + ("." if p_value is None else f", permutation p = {p_value:.2g}.")
        )
    if summary.block_shares:
        rows = [(name, f"{share:.0%}") for name, share in summary.block_shares.items()]
        caption = (
            "What each block contributes: its share of the markers that the resampled analyses "
            "chose."
        )
        items.append(Table(pd.DataFrame(rows, columns=["Block", "Share of the markers"]), caption))
    reading = (
        "All on the same folds, with 95% intervals; the dotted line is chance. A block alone is "
        "judged on the samples that have it."
    )
    shown = {"the whole search": summary.performance, **others}
    figure = estimates.forest_figure(
        "comparison",
        "Parts and their combinations",
        reading,
        shown,
        outcome.metric_title,
        outcome.chance,
    )
    return Section("What each part adds", [*items, figure])


def _batches(discovery: Discovery) -> Section | None:
    summary, outcome = discovery.summary, discovery.cohort.outcome
    if not summary.by_batch:
        return None
    shown = {"usual estimate": summary.performance}
    shown |= {
        name: summary.alternatives[name]
        for name in (ACROSS_BATCHES, BATCH_ALONE)
        if name in summary.alternatives
    }
    reading = (
        "Across batches, each batch is predicted by a model that never saw it, as a new site's "
        "samples would be. The better the batch alone predicts, the more of the usual estimate "
        "it may explain. Well balanced batches score below chance, which is no finding."
    )
    items: list[Item] = [
        estimates.forest_figure(
            "batches", "Batches", reading, shown, outcome.metric_title, outcome.chance
        )
    ]
    items[:0] = batch_items(outcome, summary.by_batch, summary.new_batch)
    if discovery.effects_by_batch.shape[1] > 1:
        names = _marker_labels(discovery.signature).head(_MOST_MARKERS_DRAWN)
        items.append(effects_figure(list(names), discovery.effects_by_batch))
    if ACROSS_BATCHES not in shown:
        items.append(
            "There is no estimate across batches: no batch can be held out with different "
            "outcomes both in it and in the rest."
        )
    return Section("Batches", items)


def _samples(discovery: Discovery) -> Section:
    cohort, figures = discovery.cohort, []
    bands = cohort.outcome.bands
    signature = discovery.signature.head(_MOST_MARKERS_DRAWN)
    if len(signature):
        labels = _marker_labels(signature)
        names = labels.where(
            ~labels.duplicated(keep=False), labels + " (" + signature["feature"] + ")"
        )
        data = pd.DataFrame(discovery.marker_scores[:, : len(signature)], columns=names)
        data.insert(0, "group", bands, allow_duplicates=True)
        data.insert(0, "sample", cohort.sample_ids, allow_duplicates=True)
        reading = (
            "Each point is a sample and each bar a median. These samples chose the markers, so the "
            "groups look further apart than they will in new ones."
        )
        if len(signature) < len(discovery.signature):
            reading += f" The first {len(signature)} markers are shown."
        count = len(bands.categories)
        height = 1.1 + len(signature) * max(0.3, 0.09 * count) + 0.08 * count
        figures.append(
            Figure(
                "markers",
                "Each marker by outcome",
                reading,
                data,
                samples.markers_by_group,
                (8.6 if max(map(len, [*names, *bands.categories])) > 16 else 4.6, height),
            )
        )
    colourings = {"outcome": bands}
    if cohort.batches is not None:
        colourings["batch"] = pd.Categorical(cohort.batches.labels)
    for name, groups in colourings.items() if discovery.sample_map.shape[1] == 3 else ():
        reading = (
            "Principal components of the most variable features, found without the outcome. Close "
            "points are alike; look for outliers, and for clusters that the study did not plan."
        )
        data = discovery.sample_map.assign(group=groups[discovery.sample_map.index])
        figures.append(
            Figure(
                f"map_by_{name}",
                f"Map of the samples, by {name}",
                reading,
                data,
                samples.sample_map,
            )
        )
    return Section("Markers and samples", figures)
