"""The report of `subtypes`."""

from functools import partial

import pandas as pd

from omicsieve.document.page import (
    Bullets,
    Fact,
    Figure,
    Item,
    Page,
    Section,
    Table,
    account_section,
)
from omicsieve.document.style import with_id
from omicsieve.protocol.model_file import ModelFile, needs
from omicsieve.report.figures.predictions import survival_curves
from omicsieve.report.figures.samples import sample_map
from omicsieve.report.subtypes import figures
from omicsieve.report.subtypes.methods import methods_paragraphs, references
from omicsieve.studies.subtypes import views
from omicsieve.studies.subtypes.clustering import DENSEST_GAP
from omicsieve.studies.subtypes.panel import Agreement
from omicsieve.studies.subtypes.recurrence import PER_GROUP, RECURS
from omicsieve.studies.subtypes.study import Subtypes, SubtypesSummary
from omicsieve.studies.subtypes.verdict import STABLE

_MOST_TIES, _MARKERS_LISTED = 15, 8


def subtypes_page(found: Subtypes) -> Page:
    summary = found.summary
    facts = [
        Fact(
            "Groups",
            str(summary.clusters),
            "as asked" if summary.clusters_given else "chosen by the test",
        ),
        Fact(
            "p-value", f"{summary.p_value:.2g}", f"against {summary.references} single populations"
        ),
    ]
    sections = [_number(found), _firmness(found)]
    if found.model and found.markers is not None and (agreement := summary.agreement):
        weakest = min(summary.groups, key=lambda group: group.stability)
        interval = f"95% interval {agreement.low:.0%} to {agreement.high:.0%}"
        facts += [
            Fact(
                "Lowest stability", f"{weakest.stability:.2f}", f"Jaccard index of {weakest.name}"
            ),
            Fact("Held-out agreement of the panel", f"{agreement.estimate:.0%}", interval),
        ]
        sections += [_markers(found, found.markers), _ties(found), _panel(found.model, agreement)]
    sections += [
        Section("Methods", [*methods_paragraphs(found), Bullets(references(found))]),
        account_section(summary.account, summary.decisions),
    ]
    if summary.finding == "none":
        return Page("Subtypes", summary.verdict, sections, facts)
    is_good = summary.finding == "found" and not summary.caveats
    return Page(
        "Subtypes",
        summary.verdict,
        sections,
        facts,
        summary.warnings,
        "good" if is_good else "caution",
    )


def _number(found: Subtypes) -> Section:
    summary = found.summary
    data = pd.DataFrame([candidate.model_dump() for candidate in summary.candidates])
    evidence = Figure(
        "evidence",
        "Evidence for each number",
        "How empty it is between the two closest groups. Bars hold 90% of simulated single "
        "populations, on which the whole search was repeated.",
        data,
        figures.evidence,
    )
    shown = (
        "The first two components."
        if summary.clusters == 1
        else "The two components in which the groups differ most."
    )
    caveat = "Judge gaps by the test: a map shows some that are chance, and hides others."
    points = Figure(
        "map", "Map of the samples", f"{shown} {caveat}", views.sample_map(found), sample_map
    )
    rows = [
        (
            c.clusters,
            f"{c.evidence:.1f}",
            f"{c.reference_middle:.1f}",
            f"{c.density:.2f}",
            c.smallest,
            f"{c.p_value:.2g}",
        )
        for c in summary.candidates
    ]
    headings = [
        "Groups",
        "Evidence",
        "In one population",
        "Density in the gap",
        "Smallest group",
        "p-value",
    ]
    caption = (
        f"The density is relative to the emptier group's centre. Above {DENSEST_GAP}, or with a "
        f"group of fewer than {found.grouping.clustering.view.points.least} patients, or if no "
        "component stands out from noise, there is no gap and the p-value is 1. "
        "The table is of the search on all patients; the consensus of "
        "the subsamples may draw other borders."
    )
    table = Table(pd.DataFrame(rows, columns=headings), caption)
    return Section("Is there more than one group?", [evidence, points, table])


def _firmness(found: Subtypes) -> Section:
    summary, data = found.summary, views.consensus(found)
    reading = "How often two samples fall in one group when patients and features are redrawn."
    if len(data) < summary.patients:
        reading += f" It shows {len(data)} of {summary.patients:,} patients."
    if summary.clusters == 1:
        reading += (
            f" This is the best try, with {found.grouping.number.best} groups. One population also "
            "gives blocks, because a cut through a gradient falls in the same place each time."
        )
    matrix = Figure("consensus", "Consensus matrix", reading, data, figures.consensus)
    if summary.agreement is None:
        return Section("What clustering alone would show", [matrix])
    confidence = found.assignments.groupby("subtype")["confidence"]
    sure = confidence.apply(lambda own: (own >= 0.9).mean())
    rows = [
        (
            group.name,
            group.samples,
            f"{group.stability:.2f}",
            f"{sure[group.name]:.0%}",
            f"{share:.0%}",
        )
        for group, share in zip(summary.groups, summary.agreement.by_subtype, strict=True)
    ]
    headings = ["Subtype", "Samples", "Stability", "Confidence of 0.9 or more", "Panel agrees"]
    caption = (
        f"Stability is the mean Jaccard index over subsamples. From {STABLE}, a group is stable."
    )
    items: list[Item] = [matrix, Table(pd.DataFrame(rows, columns=headings), caption)]
    if summary.recurrence:
        items.append(_recurrence(summary))
    elif found.cohort.batches is not None:
        items.append(
            "Whether the groups recur across batches was not tested. That needs "
            f"{PER_GROUP * summary.clusters} patients in a batch, and as many in the others."
        )
    return Section("How firm are they?", items)


def _recurrence(summary: SubtypesSummary) -> Table:
    rows = [
        (
            s.batch,
            s.samples,
            f"{s.adjusted_rand:.2f}",
            *(f"{j:.2f}" for j in s.overlaps),
            "yes" if s.recurs else "no",
        )
        for s in summary.recurrence
    ]
    names = [group.name for group in summary.groups]
    return Table(
        pd.DataFrame(rows, columns=["Batch", "Patients", "Adjusted Rand index", *names, "Recur"]),
        "Each batch is clustered alone, and compared with the groups that the other batches give "
        f"its samples. They recur from an index of {RECURS}. Each subtype has its Jaccard index.",
    )


def _markers(found: Subtypes, markers: pd.DataFrame) -> Section:
    data, tracks = views.heat_map(found, markers)
    heat_map = Figure(
        "markers",
        "Markers",
        "Each column is a patient. Red is up to 2.5 standard deviations above a marker's mean, and "
        "blue as far below. In grey tracks, darker is higher.",
        data,
        partial(figures.heat_map, tracks=tracks),
        (8.5, 1.2 + 0.125 * data.shape[1]),
    )
    named = markers.assign(
        name=list(map(with_id, markers["symbol"], markers["feature"], strict=True))
    )
    rows = [
        (
            subtype,
            *(
                ", ".join(own["name"][side].head(_MARKERS_LISTED))
                for side in (own["effect"] > 0, own["effect"] < 0)
            ),
        )
        for subtype, own in named.groupby("subtype", sort=False)
    ]
    caption = (
        "markers.csv has more, with their differences. There are no p-values: the groups were made "
        "from these features, so a test would find them different even in one population."
    )
    table = Table(pd.DataFrame(rows, columns=["Subtype", "Higher", "Lower"]), caption)
    return Section("What are they?", [heat_map, table])


def _ties(found: Subtypes) -> Section:
    summary = found.summary
    rows = [
        (
            t.name,
            f"{t.share:.0%}",
            "" if t.p_value is None else _p_value(t.p_value),
            "yes" * t.strong,
        )
        for t in summary.ties[:_MOST_TIES]
    ]
    items: list[Item] = [
        Table(
            pd.DataFrame(rows, columns=["What", "Share explained", "p-value", "Strong"]),
            "The share of the variance in belonging to a subtype, for the subtype that each "
            "explains best. These p-values are not adjusted for the number of columns.",
        )
    ]
    if summary.outcome is not None:
        items.append(
            f"The groups explain {summary.outcome.share:.0%} of the variance in "
            f"{found.cohort.outcome.subject} (p = {summary.outcome.p_value:.2g}, by permutation "
            "within batches). The outcome had no part in forming them."
        )
        counts = views.outcome_counts(found).reset_index(names="Subtype", allow_duplicates=True)
        items.append(Table(counts, "Patients by subtype and outcome."))
        items += [
            Figure(name, "Survival by subtype", "Kaplan-Meier curves.", curve, survival_curves)
            for name, curve in views.outcome_curves(found).items()
        ]
    return Section("What do they go with?", items)


def _p_value(p: float) -> str:
    return f"{p:.2g}" if p >= 1e-10 else "below 1e-10"


def _panel(stored: ModelFile, agreement: Agreement) -> Section:
    markers = stored.model.markers
    names = ", ".join(map(with_id, markers.detail("symbol"), markers.ids, strict=True))
    return Section(
        "Assigning new samples",
        [
            f"omicsieve predict assigns a sample with model.json. Its markers: {names}.",
            f"With the clustering and the panel redone in training, {agreement.estimate:.0%} of "
            "held-out samples got the subtype that the full clustering gave them (adjusted Rand "
            f"index {agreement.adjusted_rand:.2f}). That shows how repeatable the groups are, and "
            "not that they are real.",
            *needs(stored.model),
        ],
    )
