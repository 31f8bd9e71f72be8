"""The report of `compare`."""

from functools import partial
from math import isnan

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
from omicsieve.document.style import short, with_id
from omicsieve.errors import counted, joined, option
from omicsieve.report.enrichment import enrichment_items
from omicsieve.report.figures import agreement, curves
from omicsieve.studies.compare.function import Functions
from omicsieve.studies.compare.study import Comparison
from omicsieve.studies.compare.subsample import takes_values_as_given

_MOST_ROWS, _MOST_PAIRS = 60, 28


def comparison_page(comparison: Comparison) -> Page:
    summary = comparison.summary
    sections = [Section("Findings", [Bullets(summary.findings)])]
    if summary.consensus:
        sections.append(_agreement(comparison, summary.consensus.family_likeness))
    sections += [_stability(comparison), _features(comparison)]
    if comparison.functions is not None:
        sections.append(_functions(comparison, comparison.functions))
    sections.append(account_section(summary.account, _decisions(comparison)))
    return Page(
        "Comparison of selection methods",
        summary.verdict,
        sections,
        _facts(comparison),
        summary.warnings,
        "caution" if summary.caveats else "neutral",
    )


def _facts(comparison: Comparison) -> list[Fact]:
    summary, title = comparison.summary, comparison.job.cohort.outcome.metric_title
    overlap, functional, best, facts = summary.overlap, summary.functional, summary.best, []
    if not isnan(overlap.mean):
        detail = f"top {overlap.top}; chance {overlap.chance:.2g}"
        facts.append(Fact("Mean overlap", f"{overlap.mean:.2f}", detail))
    if functional and not isnan(functional.chance):
        detail = f"chance {functional.chance:.2f}; p = {functional.p_value:.2g}"
        facts.append(Fact("Functional similarity", f"{functional.mean:.2f}", detail))
    if functional and not isnan(functional.distinct_chance):
        detail = f"chance {functional.distinct_chance:.2f}; p = {functional.distinct_p_value:.2g}"
        facts.append(Fact("Without shared genes", f"{functional.distinct_mean:.2f}", detail))
    interval = "" if isnan(best.low) else f"90% interval {best.low:.2f} to {best.high:.2f}; "
    detail = f"{interval}{best.apparent:.2f} before correction"
    return [*facts, Fact(f"Best {title}, corrected", f"{best.corrected:.2f}", detail)]


def _agreement(comparison: Comparison, alike: float) -> Section:
    summary, tables = comparison.summary, comparison.tables
    items: list[Item] = [
        Figure(
            "overlap",
            f"Overlap of the top {summary.overlap.top}",
            "The features that two lists share, as a part of all that they hold (Jaccard index).",
            tables["overlap"],
            partial(agreement.heat_map, label="Jaccard index"),
        )
    ]
    if functional := summary.functional:
        chance = 0.0 if isnan(functional.chance) else min(functional.chance, 0.9)
        level = f" Random lists score {functional.chance:.2f}, which is white." if chance else ""
        items.append(
            Figure(
                "functional_similarity",
                "Functional similarity",
                f"How alike two lists' Gene Ontology terms are, from 0 to 1.{level} Shared genes "
                "count here, so lists that overlap are always alike.",
                tables["functional"],
                partial(agreement.heat_map, label="Similarity", floor=chance),
            )
        )
    items += [
        Figure(
            "dendrogram",
            "Families of methods",
            "Methods that join left of the dashed line are near-copies, and share one vote in "
            "the consensus.",
            comparison.dendrogram,
            partial(agreement.dendrogram, alike=alike),
        ),
        Figure(
            "overlap_by_size",
            "Overlap by length of list",
            "The mean over all pairs of methods, beside that of random lists.",
            tables["overlap_by_size"],
            agreement.overlap_by_size,
        ),
    ]
    if functional is None:
        items.append(
            "To see whether different genes have similar functions, add "
            f"{option('go', 'SPECIES')}, or {option('ontology')} and {option('go_annotations')}."
        )
    return Section("Agreement", items)


def _stability(comparison: Comparison) -> Section:
    summary, table = comparison.summary, comparison.tables["curves"]
    outcome, size = comparison.job.cohort.outcome, summary.unbeaten_size
    metric, title, at_size = outcome.metric, outcome.metric_title, table[table["size"] == size]
    limits = zip(at_size["nogueira_low"], at_size["nogueira_high"], strict=True)
    shown = pd.DataFrame(
        {
            "Method": at_size["method"].map(short),
            "Jaccard": at_size["jaccard"].map(_two_decimals),
            "Kuncheva": at_size["kuncheva"].map(_two_decimals),
            "Nogueira": at_size["nogueira"].map(_two_decimals),
            "95% interval": ["" if isnan(a) else f"{a:.2f} to {b:.2f}" for a, b in limits],
            title: at_size[metric].map("{:.3f}".format),
            "Unbeaten": at_size["unbeaten"].map({True: "yes", False: ""}),
        }
    )
    items: list[Item] = [
        Figure(
            "stability",
            "Stability",
            "How alike one method's lists are from subsample to subsample: 1 if identical, 0 by "
            "chance. Bands are 95% intervals.",
            table[["method", "size", "nogueira", "nogueira_low", "nogueira_high"]],
            partial(curves.by_size, column="nogueira", label=curves.STABILITY),
        ),
        Figure(
            metric,
            f"{title} in the samples left out",
            "No point is biased by itself. The highest is partly luck: "
            f"{summary.best.apparent:.3f} becomes {summary.best.corrected:.3f} once corrected.",
            table[["method", "size", metric]],
            partial(curves.by_size, column=metric, label=title),
        ),
        Figure(
            "trade_off",
            f"Stability against {title}, with {counted(size, 'feature')}",
            "Up and to the right is better. No method beats a ringed one on both. Bars are 95% "
            "intervals of stability.",
            at_size,
            partial(curves.trade_off, column=metric, label=title),
        ),
        Table(shown, f"With {counted(size, 'feature')}. curves.csv has every size."),
    ]
    return Section(f"Stability and {title}", items)


def _two_decimals(value: float) -> str:
    return "" if isnan(value) else f"{value:.2f}"


def _features(comparison: Comparison) -> Section:
    summary, top = comparison.summary, comparison.summary.overlap.top
    rankings, consensus = comparison.tables["rankings"], comparison.tables["consensus"]
    listed = (consensus["methods"] > 0) | (consensus["rank"].fillna(top + 1) <= top)
    rows = rankings[listed].head(_MOST_ROWS)
    columns = {"Feature": list(map(with_id, rows["symbol"], rows["feature"], strict=True))}
    if summary.consensus:
        columns["consensus"] = list(rows["consensus"])
    for method in summary.methods:
        columns[method] = ["" if rank > top else str(rank) for rank in rows[method].fillna(top + 1)]
    shown = pd.DataFrame(columns).rename(columns=short)
    part = f"The first {len(rows)} of {listed.sum():,}. " if len(rows) < listed.sum() else ""
    caption = f"{part}Each method's rank, where it is in the top {top}. rankings.csv has them all."
    return Section("Features by method", [Table(shown, caption, dense=True)])


def _functions(comparison: Comparison, functions: Functions) -> Section:
    items: list[Item] = []
    if comparison.summary.consensus:
        items += _pairs(functions)
    owner = "the consensus" if comparison.summary.consensus else "the list"
    panel = f"the top {comparison.summary.overlap.top} of {owner}"
    return Section("Functions", [*enrichment_items(functions.enrichment, panel), *items])


def _pairs(functions: Functions) -> list[Item]:
    rarest = functions.shared.drop_duplicates(["first", "second"])
    pairs = functions.pairs.merge(rarest, "left").sort_values("similarity", ascending=False)
    part = f"The {_MOST_PAIRS} most alike of {len(pairs)} pairs. " * (len(pairs) > _MOST_PAIRS)
    shown = [
        {
            "Lists": f"{short(pair.first)}, {short(pair.second)}",
            "Similarity": _two_decimals(pair.similarity),
            "Chance": _two_decimals(pair.chance),
            "p": "" if isnan(pair.p_value) else f"{pair.p_value:.2g}",
            "Without shared genes (chance)": ""
            if isnan(pair.distinct_chance)
            else f"{pair.distinct_similarity:.2f} ({pair.distinct_chance:.2f})",
            "A function in both": ""
            if pd.isna(pair.name)
            else f"{pair.name} ({_genes_with_term(pair.first_genes, pair.second_genes)})",
        }
        for pair in pairs.head(_MOST_PAIRS).itertuples()
    ]
    lead = (
        "Below is each pair of lists, with the rarest function that the two hold through different "
        "genes, or else through the same."
    )
    caption = (
        f"{part}The p-values include shared genes, and are not corrected for the number of pairs. "
        "shared_functions.csv has more functions."
    )
    return [lead, Table(pd.DataFrame(shown), caption)]


def _genes_with_term(first: str, second: str) -> str:
    """The genes that only one list or the other has, or else the common ones."""
    ours, theirs = set(first.split(", ")), set(second.split(", "))
    sides = [ours - theirs, theirs - ours] if ours - theirs and theirs - ours else [ours & theirs]
    return " | ".join(", ".join(sorted(side)[:3]) + "…" * (len(side) > 3) for side in sides)


def _decisions(comparison: Comparison) -> list[str]:
    job, settings = comparison.job, comparison.summary.settings
    lines = [
        f"The lists come from all samples. Stability and accuracy come from {settings.subsamples} "
        f"stratified subsamples, with groups kept whole, that leave out "
        f"{round(settings.mean_left_out, 1):g} of the {len(job.cohort):,} samples on average. "
        f"In each, every method ranks anew, and a learner scores the rest: {settings.learner}."
    ]
    if prepared := [name for name, m in job.lineup.items() if not takes_values_as_given(m)]:
        lines.append(
            f"The assay's default steps, fitted in each subsample, precede {joined(prepared)}."
        )
    if job.cohort.covariates is not None:
        lines.append(
            "Features are ranked after adjusting for the covariates, which are also in every "
            "model. The accuracy therefore includes what the covariates predict by themselves."
        )
    return [*lines, *(f"{label}: {method.describe()}." for label, method in job.lineup.items())]
